//! The four cells round a corner, which are all that a disc no wider than a cell can touch.

use glam::{BVec2, IVec2, Vec2};
use sidle_format::TagSet;

use super::Disc;
use super::math::{larger, rounded};
use super::terrain::{LocalTerrain, StaticWorld, inner_radius};
use super::walls::Normals;

const CELLS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
/// The bits of the first column of those, and of the first row.
const WEST: u32 = 0b0101;
const NORTH: u32 = 0b0011;

#[derive(Clone, Copy)]
pub(super) struct NearbyTiles {
    /// Where the four cells meet.
    pub corner: Vec2,
    /// A bit for each solid cell, in reading order.
    pub solid: u32,
}

/// Where a disc's [`NearbyTiles`] lie, which is known without a look at the map.
#[derive(Clone, Copy)]
pub(super) struct TileCorner {
    pub corner: Vec2,
    /// The first of the four cells, on the map.
    pub first: IVec2,
    /// A bit for each cell that the disc overlapped when the step began.
    pub overlapped: u32,
}

impl TileCorner {
    /// Round the corner that is nearest to `shift`, for a disc that began the step `at`.
    #[inline(always)]
    pub fn near(at: Vec2, remainder: Vec2, radius: f32, shift: Vec2) -> Self {
        let (origin, centre) = rounded(at);
        let start = at - centre;
        let (first, centre) = rounded(start + shift - 0.5);
        let (offset, inner) = (start + remainder - centre, inner_radius(radius));
        let gap = |cell: i32, offset: f32| larger((cell as f32 - offset).abs() - 0.5, 0.0);
        let overlapped = bits(|cell| {
            Vec2::new(gap(cell.x, offset.x), gap(cell.y, offset.y)).length_squared()
                <= inner * inner
        });
        Self { corner: centre + 0.5 - start, first: origin + first, overlapped }
    }

    /// `feet` is the height of the disc's by now.
    #[inline(always)]
    pub fn tiles(self, world: StaticWorld, disc: &Disc, feet: f32) -> NearbyTiles {
        // In the usual case, tags alone say what is solid: the disc stands on flat ground inside the map, and
        // overlaps nothing that blocks it.
        let tagged = match feet == 0.0 && world.map.is_flat_near(self.first) {
            true => tagged(world, self.first, disc.blocked_by),
            false => None,
        };
        let solid = tagged.filter(|tagged| {
            tagged & self.overlapped == 0 && (*tagged == 0 || world.passable.is_empty())
        });
        let solid = solid.unwrap_or_else(|| solids(world, self.first, disc, feet));
        NearbyTiles { corner: self.corner, solid }
    }
}

#[inline(always)]
fn tagged(world: StaticWorld, first: IVec2, tags: TagSet) -> Option<u32> {
    let mut tagged = 0;
    for (index, &cell) in CELLS.iter().enumerate() {
        tagged |= u32::from(world.occupancy.look(first + cell)?.meets(tags)) << index;
    }
    Some(tagged)
}

#[inline(never)]
fn solids(world: StaticWorld, first: IVec2, disc: &Disc, feet: f32) -> u32 {
    let terrain = LocalTerrain { feet, ..LocalTerrain::new(world, disc) };
    bits(
        #[inline(always)]
        |cell| terrain.is_solid(first - terrain.origin + cell),
    )
}

#[inline(always)]
fn bits(test: impl Fn(IVec2) -> bool) -> u32 {
    let mut bits = 0;
    for (index, &cell) in CELLS.iter().enumerate() {
        bits |= u32::from(test(cell)) << index;
    }
    bits
}

impl LocalTerrain<'_> {
    /// The tiles round the corner that is nearest to `shift`.
    #[inline(always)]
    pub fn tiles(&self, shift: Vec2) -> NearbyTiles {
        let Disc { at, momentum, physique, .. } = *self.disc;
        TileCorner::near(at, momentum.remainder, physique.radius, shift)
            .tiles(self.world, self.disc, self.feet)
    }
}

impl NearbyTiles {
    /// Covers nothing, so that every move takes a full slide.
    pub const UNKNOWN: Self = Self { corner: Vec2::INFINITY, solid: 0 };

    #[inline]
    pub fn is_known(&self) -> bool {
        self.corner != Self::UNKNOWN.corner
    }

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
        let offset = (centre - self.corner).abs();
        (offset.x <= 0.5) & (offset.y <= 0.5)
    }

    /// Whether a point is in a solid cell.
    #[inline]
    pub fn buries(&self, point: Vec2) -> bool {
        let (column, row) = self.cell(point);
        self.is_solid(column, row)
    }

    /// The bits of the column and of the row that a point is in. Their inverses are the other two.
    #[inline]
    fn cell(&self, point: Vec2) -> (u32, u32) {
        let column = if point.x >= self.corner.x { !WEST } else { WEST };
        (column, if point.y >= self.corner.y { !NORTH } else { NORTH })
    }

    #[inline]
    fn is_solid(&self, column: u32, row: u32) -> bool {
        self.solid & column & row != 0
    }

    /// Where a disc ends up that moves from one of the free cells toward a point that is covered.
    #[inline(always)]
    pub fn hold(&self, from: Vec2, to: Vec2, radius: f32) -> (Vec2, Normals) {
        // One axis at a time, so that even a speck can't slip between cells that share a corner.
        let ((column, row), (to_column, to_row)) = (self.cell(from), self.cell(to));
        let column = if self.is_solid(to_column, row) { column } else { to_column };
        let row = if self.is_solid(column, to_row) { row } else { to_row };
        let column = if self.is_solid(to_column, row) { column } else { to_column };
        let side = |is_first: bool| if is_first { -1.0 } else { 1.0 };
        let (outward, offset) =
            (Vec2::new(side(column == WEST), side(row == NORTH)), to - self.corner);
        let beside = BVec2::new(self.is_solid(!column, row), self.is_solid(column, !row));
        // Beside a wall the corner is only a seam, and has no normal of its own.
        if self.is_solid(!column, !row)
            & !beside.any()
            & (offset.length_squared() < radius * radius)
        {
            let normal = offset.normalize_or(outward * std::f32::consts::FRAC_1_SQRT_2);
            return (self.corner + normal * radius, [normal, Vec2::ZERO]);
        }
        let held = Vec2::from(beside & (offset * outward).cmplt(Vec2::splat(radius)));
        let normal = outward * held;
        let end = (self.corner + outward * radius) * held + to * (1.0 - held);
        (end, [normal.with_y(0.0), normal.with_x(0.0)])
    }
}
