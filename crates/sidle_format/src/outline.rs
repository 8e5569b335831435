//! The shapes that actors have on the map.

use glam::{IVec2, Vec2};

use crate::{TagSet, Tile, cell_of};

/// The room that an actor takes up. Each is a rectangle with rounded corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline {
    /// A Cell actor's, with the cells along its side. Its position is its top left cell.
    Square(u8),
    /// An `Upright`'s or a `Ball`'s, with its radius. Its position is its centre.
    Disc(f32),
    /// A `Box`'s, with its width and height. Its position is half a cell above the middle of its feet.
    Box(Vec2),
}

impl Outline {
    /// From its position to its middle.
    #[inline]
    pub fn offset(self) -> Vec2 {
        match self {
            Self::Square(side) => Vec2::splat((f32::from(side) - 1.0) / 2.0),
            Self::Disc(_) => Vec2::ZERO,
            Self::Box(size) => Vec2::new(0.0, (1.0 - size.y) / 2.0),
        }
    }

    /// Half of each straight side.
    #[inline]
    pub fn half_sides(self) -> Vec2 {
        match self {
            Self::Square(side) => Vec2::splat(f32::from(side) / 2.0),
            Self::Disc(_) => Vec2::ZERO,
            Self::Box(size) => size / 2.0,
        }
    }

    /// The radius of its corners.
    #[inline]
    pub fn radius(self) -> f32 {
        match self {
            Self::Disc(radius) => radius,
            Self::Square(_) | Self::Box(_) => 0.0,
        }
    }

    /// How far any of it is from its position, along either axis.
    #[inline]
    pub fn reach(self) -> f32 {
        (self.offset().abs() + self.half_sides()).max_element() + self.radius()
    }

    /// The cells that it overlaps, in reading order. One that it merely rests against is left out.
    #[inline]
    pub fn cells(self, at: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        const GRAZE: f32 = 1e-3;
        let centre = at + self.offset();
        let half = (self.half_sides() - GRAZE).max(Vec2::ZERO);
        let radius = (self.radius() - GRAZE).max(self.radius() / 2.0);
        let (first, last) = (cell_of(centre - (half + radius)), cell_of(centre + (half + radius)));
        let row = move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y));
        (first.y..=last.y).flat_map(row).filter(move |cell| {
            let gap = ((centre - cell.as_vec2()).abs() - 0.5).max(Vec2::ZERO);
            radius == 0.0 || gap.length_squared() <= radius * radius
        })
    }

    /// The gap between it and another. It is negative where they overlap.
    #[inline]
    pub fn separation(self, at: Vec2, other: Self, there: Vec2) -> f32 {
        let between = (at + self.offset()) - (there + other.offset());
        let gaps = between.abs() - (self.half_sides() + other.half_sides());
        gaps.max(Vec2::ZERO).length() + gaps.max_element().min(0.0)
            - (self.radius() + other.radius())
    }

    /// Whether it can't be in a tile, given its `blocked_by` tags and the height that it can get up to.
    #[inline]
    pub fn is_stopped_by(self, tile: &Tile, blocked_by: TagSet, reach: f32) -> bool {
        match self {
            Self::Square(_) | Self::Disc(_) => tile.stops(blocked_by, reach),
            Self::Box(_) => tile.tags.meets(blocked_by) && !tile.one_way,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(outline: Outline, x: f32, y: f32) -> Vec<[i32; 2]> {
        outline.cells(Vec2::new(x, y)).map(|cell| cell.to_array()).collect()
    }

    #[test]
    fn a_box_grows_up_from_its_feet_and_a_square_down_from_its_first_cell() {
        assert_eq!(cells(Outline::Box(Vec2::new(1.0, 2.0)), 3.0, 7.0), [[3, 6], [3, 7]]);
        assert_eq!(cells(Outline::Box(Vec2::new(0.8, 0.2)), 3.2, 7.3), [[3, 8], [4, 8]]);
        assert_eq!(cells(Outline::Square(2), 3.0, 7.0), [[3, 7], [4, 7], [3, 8], [4, 8]]);
    }

    #[test]
    fn a_disc_is_farther_from_a_corner_than_its_square_would_be() {
        let (block, disc) = (Outline::Box(Vec2::ONE), Outline::Disc(1.0));
        assert_eq!(block.separation(Vec2::ZERO, disc, Vec2::new(3.5, 4.5)), 4.0);
        assert_eq!(block.separation(Vec2::ZERO, block, Vec2::new(0.75, 0.0)), -0.25);
    }
}
