//! Draws the tiles, lit from the top left so that heights read, and a crowd on them.

use sidle::format::{Color, cell_of};
use sidle::{IVec2, TagSet, Tile, Vec2};

use super::{Bitmap, Ink, Painter};
use crate::Viewport;
use crate::looks::{BLACK, TIMBER, TURF, WHITE, mix};

/// Below this zoom the ground is a bitmap.
const SHAPES_FROM: f32 = 7.0;
/// Below this zoom a crowd is part of that bitmap.
const SPECKS_FROM: f32 = 3.0;
const LABELS_FROM: f32 = 14.0;
/// A wall has no top, but throws the shadow of a rise this tall.
const WALL_HEIGHT: f32 = 1.0;

impl Painter<'_> {
    pub(super) fn terrain(&mut self) {
        let Self { scene, projection, .. } = *self;
        if scene.viewport.size.min_element() <= 0 {
            return;
        }
        if projection.zoom < SHAPES_FROM {
            self.overview();
        } else {
            self.tiles();
            self.grid();
            if scene.ground.is_side_on() {
                scene.viewport.cells().for_each(|cell| self.side_of(cell));
            } else {
                self.cliffs(IVec2::X);
                self.cliffs(IVec2::Y);
                self.labels();
            }
        }
        let half = Vec2::splat(0.4 * projection.zoom);
        for speck in scene.specks.iter().filter(|_| projection.zoom >= SPECKS_FROM) {
            let centre = projection.pixel(speck.at);
            self.canvas.block(centre - half, centre + half, 0.0, speck.color.into());
        }
    }

    /// Where a pixel holds several cells it samples their diagonal, so that no thin wall is missed.
    fn overview(&mut self) {
        let Self { scene, projection, .. } = *self;
        let (grain, last) = ((1.0 / projection.zoom).ceil().max(1.0) as i32, scene.viewport.last());
        let first = scene.viewport.first / grain;
        let area = Viewport { first, size: last / grain - first + 1 };
        let sample = |block: IVec2| {
            let mut sum = [0; 3];
            for step in 0..grain {
                let Color(color) = scene.ground.color((block * grain + step).min(last));
                (0..3).for_each(|channel| sum[channel] += i32::from(color[channel]));
            }
            Color(sum.map(|channel| (channel / grain) as u8))
        };
        let mut pixels = Vec::with_capacity(area.size.element_product() as usize);
        area.cells().for_each(|block| pixels.push(sample(block)));
        for speck in scene.specks.iter().filter(|_| projection.zoom < SPECKS_FROM) {
            if let Some(index) = area.index(cell_of(speck.at) / grain) {
                pixels[index] = speck.color;
            }
        }
        let (min, max) = (projection.corner(first * grain), projection.corner(last + 1));
        self.canvas.bitmap(min, max, &Bitmap { size: area.size, pixels });
    }

    fn tiles(&mut self) {
        let Self { scene, projection, .. } = *self;
        for (first, last, color) in runs(scene.viewport, IVec2::X, |cell| scene.ground.color(cell))
        {
            self.canvas.block(
                projection.corner(first),
                projection.corner(last + 1),
                0.0,
                color.into(),
            );
        }
    }

    /// Faint enough to count cells by, and no more.
    fn grid(&mut self) {
        let Self { scene, projection, .. } = *self;
        let Viewport { first, size } = scene.viewport;
        for (along, across) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
            for line in (1..size.dot(across)).filter(|_| projection.zoom >= LABELS_FROM) {
                let start = first + across * line;
                let end = projection.corner(start + size * along) + across.as_vec2();
                self.canvas.block(projection.corner(start), end, 0.0, Ink::new(WHITE, 0.035));
            }
        }
    }

    /// Where the ground steps down it throws a shadow as long as the drop, and where it steps up
    /// its edge catches the light.
    fn cliffs(&mut self, along: IVec2) {
        let Self { scene, projection, .. } = *self;
        let (across, rim) = (IVec2::ONE - along, self.width(0.06).round());
        let drop = |cell: IVec2| {
            let [from, to] = [cell - across, cell].map(|cell| scene.ground.tile(cell));
            match [from, to].map(|tile| tile.tags.meets(TagSet::WALL)) {
                [true, true] => 0.0,
                [true, false] => WALL_HEIGHT,
                [false, true] => -WALL_HEIGHT,
                [false, false] => from.height - to.height,
            }
        };
        for (first, last, drop) in runs(scene.viewport, along, drop).filter(|run| run.2 != 0.0) {
            let (start, end, inward) =
                (projection.corner(first), projection.corner(last + along), across.as_vec2());
            if drop > 0.0 {
                let length = (projection.zoom * 0.6 * drop / (drop + 1.5)).round().max(1.0);
                self.canvas.block(start, end + inward * length, 0.0, Ink::new(BLACK, 0.45));
            } else {
                self.canvas.block(start, end + inward * rim, 0.0, Ink::new(WHITE, 0.2));
            }
        }
    }

    /// Draws a ladder, a one-way platform, or the turf on top of a wall.
    fn side_of(&mut self, cell: IVec2) {
        let (tile, above) =
            (*self.scene.ground.tile(cell), self.scene.ground.tile(cell - IVec2::Y));
        let is_wall = |tile: &Tile| tile.tags.meets(TagSet::WALL) && !tile.one_way;
        let is_top = is_wall(&tile) && !is_wall(above);
        let (min, max) = (self.projection.corner(cell), self.projection.corner(cell + 1));
        let mut bar = |from: [f32; 2], to: [f32; 2], color: Color| {
            let [from, to] = [from, to].map(|it| (min + (max - min) * Vec2::from(it)).round());
            self.canvas.block(from, to.max(from + 1.0), 0.0, color.into());
        };
        if tile.ladder {
            let color = mix(TIMBER, BLACK, 0.25);
            [0.18, 0.72].into_iter().for_each(|x| bar([x, 0.0], [x + 0.1, 1.0], color));
            [0.0, 0.33, 0.67].into_iter().for_each(|y| bar([0.18, y], [0.82, y + 0.1], color));
        }
        if tile.one_way {
            bar([0.0, 0.0], [1.0, 0.24], TIMBER);
        } else if is_top {
            bar([0.0, 0.0], [1.0, 0.16], TURF);
        }
    }

    /// Writes the height of raised or sunken ground in each of its top left corners.
    fn labels(&mut self) {
        let Self { scene, projection, .. } = *self;
        for cell in scene.viewport.cells().filter(|_| projection.zoom >= LABELS_FROM) {
            let tile = scene.ground.tile(cell);
            let starts = |side| scene.ground.tile(cell - side) != tile;
            let is_wall = tile.tags.meets(TagSet::WALL);
            if tile.height != 0.0 && !is_wall && starts(IVec2::X) && starts(IVec2::Y) {
                let text = format!("{:+}", (tile.height * 100.0).round() / 100.0);
                let size = (projection.zoom * (1.5 / text.len() as f32).min(0.55)).min(16.0);
                let ink = mix(scene.ground.color(cell), WHITE, 0.6).into();
                self.canvas.text(projection.pixel(cell.as_vec2()), size, &text, ink);
            }
        }
    }
}

/// The first cell, the last cell and the value of each row's (or column's) runs of one value.
fn runs<T: PartialEq + Copy>(
    viewport: Viewport,
    along: IVec2,
    value: impl Fn(IVec2) -> T + Copy,
) -> impl Iterator<Item = (IVec2, IVec2, T)> {
    let across = IVec2::ONE - along;
    (0..viewport.size.dot(across)).flat_map(move |line| {
        let cell = move |step| viewport.first + across * line + along * step;
        let mut cells = (0..viewport.size.dot(along)).map(cell).peekable();
        std::iter::from_fn(move || {
            let first = cells.next()?;
            let shared = value(first);
            let rest = std::iter::from_fn(|| cells.next_if(|&cell| value(cell) == shared));
            Some((first, rest.last().unwrap_or(first), shared))
        })
    })
}
