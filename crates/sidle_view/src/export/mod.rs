//! Scenes as picture files.

mod animation;
mod caption;
mod palette;
mod raster;
mod svg;

use std::io;

use sidle::{IVec2, Vec2};

pub use self::animation::Animation;
pub use self::caption::Caption;
use self::raster::Raster;
use self::svg::Svg;
use crate::{BACKDROP, Canvas, Projection, Scene, Viewport, paint};

/// The layout of a picture: a part of the map, over a caption.
#[derive(Clone, Copy, Debug)]
pub struct Sheet {
    projection: Projection,
    size: IVec2,
}

impl Sheet {
    /// No side of the map is drawn longer than this, in pixels.
    pub const LONGEST: u16 = 8192;

    /// With no `width` in pixels, a cell gets as many as keep the picture to about a screenful,
    /// or else as keep it within `longest` on each side.
    pub fn new(area: Viewport, width: Option<u16>, longest: u16, caption: &Caption) -> Self {
        let cells = area.size.max(IVec2::ONE).as_vec2();
        let within = |pixels: u16| f32::from(pixels) / cells.max_element();
        let zoom = match width {
            Some(width) => (f32::from(width) / cells.x).min(within(Self::LONGEST)),
            None => within(1024).floor().clamp(1.0, 32.0).min(within(longest)),
        };
        let map = (cells * zoom).round().max(Vec2::ONE);
        let size = map.with_x(width.map_or(map.x.max(Caption::NARROWEST), f32::from).max(1.0));
        let projection = Projection { zoom, ..Projection::fitting(area, size) };
        Self { projection, size: (size + Vec2::Y * caption.height(size.x)).as_ivec2() }
    }

    /// Its width and height, in pixels.
    pub fn size(self) -> IVec2 {
        self.size
    }

    /// An SVG file.
    pub fn svg(self, scene: &Scene, caption: &Caption) -> String {
        let mut svg = Svg::new(self.size);
        self.draw(scene, caption, &mut svg);
        svg.finish()
    }

    /// A PNG file.
    pub fn png(self, scene: &Scene, caption: &Caption) -> io::Result<Vec<u8>> {
        let mut raster = Raster::new(self.size)?;
        self.draw(scene, caption, &mut raster);
        raster.png()
    }

    fn draw(self, scene: &Scene, caption: &Caption, canvas: &mut dyn Canvas) {
        let (top, size) = (self.projection.size.with_x(0.0), self.size.as_vec2());
        canvas.block(Vec2::ZERO, size, 0.0, BACKDROP.into());
        paint(scene, self.projection, canvas);
        canvas.block(top, size, 0.0, BACKDROP.into());
        caption.draw(top.y, size.x, canvas);
    }
}
