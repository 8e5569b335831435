//! The four cells round a corner, which are all that a disc no wider than a cell can touch.

use glam::{BVec2, IVec2, Vec2, Vec4};

use super::lanes::{each_larger, rounded};
use super::terrain::{Scenery, Terrain, inner_radius};
use super::walls::Normals;

const CELLS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
/// From the corner toward each cell.
const OUTWARD: [Vec2; 4] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::ONE];

#[derive(Clone, Copy)]
pub(super) struct Nook {
    /// Where the four cells meet.
    corner: Vec2,
    /// A bit for each solid cell, in reading order.
    solid: u32,
}

impl Terrain<'_> {
    /// The nook round the corner that is nearest to `shift`.
    #[inline(always)]
    pub fn nook(&self, shift: Vec2) -> Nook {
        let (first, centre) = rounded(self.start + shift - 0.5);
        let solid = self.tagged(first, centre).unwrap_or_else(|| self.solids(first));
        Nook { corner: centre + 0.5 - self.start, solid }
    }

    /// In the usual case, tags alone say what is solid: the disc stands inside a flat map, and
    /// overlaps nothing that blocks it.
    #[inline(always)]
    fn tagged(&self, first: IVec2, centre: Vec2) -> Option<u32> {
        let (Scenery { map, occupancy }, place) = (self.scenery, self.origin + first);
        let inside = map.index(place).is_some() && map.index(place + 1).is_some();
        if !(inside && map.is_flat() && self.feet == 0.0) {
            return None;
        }
        let tagged = bits(|cell| occupancy.tags(place + cell).meets(self.disc.blocked_by));
        let gaps =
            |offset: f32, cells| each_larger((Vec4::from(cells) - offset).abs() - 0.5, Vec4::ZERO);
        let offset = self.exact_start() - centre;
        let (x, y) = (gaps(offset.x, [0.0, 1.0, 0.0, 1.0]), gaps(offset.y, [0.0, 0.0, 1.0, 1.0]));
        let inner = Vec4::splat(inner_radius(self.disc.physique.radius));
        ((x * x + y * y).cmple(inner * inner).bitmask() & tagged == 0).then_some(tagged)
    }

    #[inline(never)]
    fn solids(&self, first: IVec2) -> u32 {
        bits(|cell| self.is_solid(first + cell))
    }
}

#[inline(always)]
fn bits(test: impl Fn(IVec2) -> bool) -> u32 {
    (0..4).fold(0, |bits, index| bits | u32::from(test(CELLS[index])) << index)
}

impl Nook {
    /// Stands for open floor within half a cell of `centre`.
    pub fn clear_round(centre: Vec2) -> Self {
        Self { corner: centre, solid: 0 }
    }

    #[inline]
    pub fn is_clear(&self) -> bool {
        self.solid == 0
    }

    /// Whether a disc centred here is out of reach of any other cell.
    #[inline]
    pub fn covers(&self, centre: Vec2) -> bool {
        (centre - self.corner).abs().cmple(Vec2::splat(0.5)).all()
    }

    /// Whether a point is in a solid cell.
    #[inline]
    pub fn buries(&self, point: Vec2) -> bool {
        self.is_solid(self.cell(point))
    }

    #[inline]
    fn cell(&self, point: Vec2) -> u32 {
        point.cmpge(self.corner).bitmask()
    }

    #[inline]
    fn is_solid(&self, cell: u32) -> bool {
        self.solid >> cell & 1 != 0
    }

    /// Where a disc ends up that moves from one of the free cells toward a point that is covered.
    #[inline(always)]
    pub fn hold(&self, from: Vec2, to: Vec2, radius: f32) -> (Vec2, Normals) {
        // One axis at a time, so that even a speck can't slip between cells that share a corner.
        let cell = [1, 2, 1].into_iter().fold(self.cell(from), |cell, axis| {
            let next = cell ^ ((cell ^ self.cell(to)) & axis);
            if self.is_solid(next) { cell } else { next }
        });
        let (outward, offset) = (OUTWARD[cell as usize % 4], to - self.corner);
        let beside = BVec2::new(self.is_solid(cell ^ 1), self.is_solid(cell ^ 2));
        // Beside a wall the corner is only a seam, and has no normal of its own.
        if self.is_solid(cell ^ 3) & !beside.any() & (offset.length_squared() < radius * radius) {
            let normal = offset.normalize_or(outward * std::f32::consts::FRAC_1_SQRT_2);
            return (self.corner + normal * radius, [normal, Vec2::ZERO]);
        }
        let held = Vec2::from(beside & (offset * outward).cmplt(Vec2::splat(radius)));
        let normal = outward * held;
        let end = (self.corner + outward * radius) * held + to * (1.0 - held);
        (end, [normal.with_y(0.0), normal.with_x(0.0)])
    }
}
