//! From cells to pixels, and back.

use sidle::format::cell_of;
use sidle::{IVec2, Map, Vec2};

use crate::Viewport;

/// Which part of the plane fills a picture, and how large it is there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The position in the middle of the picture.
    pub centre: Vec2,
    /// Pixels to a cell.
    pub zoom: f32,
    /// The picture's width and height, in pixels.
    pub size: Vec2,
}

impl Projection {
    /// As near as shows all of `area` in a picture of this size.
    pub fn fitting(area: Viewport, size: Vec2) -> Self {
        let zoom = (size.max(Vec2::ONE) / area.size.max(IVec2::ONE).as_vec2()).min_element();
        Self { centre: (area.first + area.last()).as_vec2() / 2.0, zoom, size }
    }

    /// Where a position is in the picture.
    #[inline]
    pub fn pixel(self, at: Vec2) -> Vec2 {
        (at - self.centre) * self.zoom + self.size / 2.0
    }

    /// The position at a point of the picture.
    pub fn position(self, pixel: Vec2) -> Vec2 {
        (pixel - self.size / 2.0) / self.zoom + self.centre
    }

    /// Nearer by `factor`, within reason, with what is at `pixel` staying there.
    pub fn zoomed(self, factor: f32, pixel: Vec2) -> Self {
        let nearer = Self { zoom: (self.zoom * factor).clamp(0.05, 240.0), ..self };
        Self { centre: self.centre + self.position(pixel) - nearer.position(pixel), ..nearer }
    }

    /// Moved only as far as keeps `at` in its middle third, which is calm to watch.
    pub fn following(self, at: Vec2) -> Self {
        let slack = self.size / self.zoom / 6.0;
        Self { centre: self.centre.clamp(at - slack, at + slack), ..self }
    }

    /// The cells of a map that show.
    pub fn viewport(self, map: &Map) -> Viewport {
        let (first, last) = map.corners();
        let first = cell_of(self.position(Vec2::ZERO)).max(first);
        let last = cell_of(self.position(self.size)).min(last);
        Viewport { first, size: (last - first + 1).max(IVec2::ZERO) }
    }

    /// The top left corner of a cell, on a whole pixel, so that tiles meet without seams.
    pub(crate) fn corner(self, cell: IVec2) -> Vec2 {
        self.pixel(cell.as_vec2() - 0.5).round()
    }
}
