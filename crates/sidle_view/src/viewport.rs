//! The part of a map that is looked at.

use sidle::format::{Map, cell_of};
use sidle::{IVec2, Vec2};

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Viewport {
    /// Its top left cell.
    pub first: IVec2,
    /// Columns and rows.
    pub size: IVec2,
}

impl Viewport {
    /// All of a map.
    pub fn whole(map: &Map) -> Self {
        Self { first: map.origin(), size: map.size() }
    }

    /// At most `size` cells of a map, with `centre` as near to the middle as its edges allow.
    pub fn around(centre: Vec2, size: IVec2, map: &Map) -> Self {
        let (first, last) = map.corners();
        let size = size.clamp(IVec2::ZERO, last - first + 1);
        Self { first: (cell_of(centre) - size / 2).clamp(first, last + 1 - size), size }
    }

    /// The same view, moved only as far as keeps `at` in its middle third, which is calm to watch.
    pub fn following(self, at: Vec2, size: IVec2, map: &Map) -> Self {
        let (centred, slack) = (Self::around(at, size, map), self.size / 6);
        if centred.size != self.size {
            return centred;
        }
        let middle = (self.first + self.size / 2).clamp(cell_of(at) - slack, cell_of(at) + slack);
        Self::around(middle.as_vec2(), size, map)
    }

    /// Its bottom right cell.
    pub fn last(self) -> IVec2 {
        self.first + self.size - 1
    }

    /// A cell's place in the viewport's reading order, if it is inside.
    pub fn index(self, cell: IVec2) -> Option<usize> {
        let at = cell - self.first;
        (at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all())
            .then(|| (at.y * self.size.x + at.x) as usize)
    }

    /// Its cells, in reading order.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (0..self.size.y)
            .flat_map(move |y| (0..self.size.x).map(move |x| self.first + IVec2::new(x, y)))
    }

    /// Whether something of this radius may show in it.
    pub fn shows(self, at: Vec2, radius: f32) -> bool {
        let reach = radius + 0.5;
        at.cmpgt(self.first.as_vec2() - reach).all()
            && at.cmplt(self.last().as_vec2() + reach).all()
    }
}
