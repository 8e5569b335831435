//! A canvas of pixels.

use std::io;

use sidle::format::Color;
use sidle::{IVec2, Vec2};
use tiny_skia::{
    FillRule, IntSize, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, Rect, Stroke, Transform,
};
use ttf_parser::{Face, OutlineBuilder};

use crate::{Bitmap, Canvas, Ink};

/// How far the foot of a line of text is below its middle, in font sizes.
pub(super) const BASELINE: f32 = 0.35;

pub(super) struct Raster {
    pixmap: Pixmap,
    /// Built in, so that a picture is the same on every machine.
    font: Face<'static>,
}

impl Raster {
    pub fn new(size: IVec2) -> io::Result<Self> {
        let pixmap = Pixmap::new(size.x as u32, size.y as u32);
        Ok(Self {
            pixmap: pixmap.ok_or_else(|| io::Error::other("a picture can't have this size"))?,
            font: Face::parse(epaint_default_fonts::HACK_REGULAR, 0).map_err(io::Error::other)?,
        })
    }

    /// Red, green, blue and alpha, in reading order.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.pixmap.data().as_chunks().0
    }

    pub fn png(&self) -> io::Result<Vec<u8>> {
        self.pixmap.encode_png().map_err(io::Error::other)
    }

    fn fill(&mut self, path: PathBuilder, ink: Ink, transform: Transform) {
        if let Some(path) = path.finish() {
            self.pixmap.fill_path(&path, &paint(ink), FillRule::Winding, transform, None);
        }
    }

    fn stroke(&mut self, path: PathBuilder, width: f32, ink: Ink) {
        let stroke = Stroke { width, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = path.finish() {
            self.pixmap.stroke_path(&path, &paint(ink), &stroke, Transform::identity(), None);
        }
    }
}

impl Canvas for Raster {
    fn block(&mut self, min: Vec2, max: Vec2, rounding: f32, ink: Ink) {
        if rounding > 0.0 {
            return self.fill(rounded(min, max, rounding), ink, Transform::identity());
        }
        if let Some(rect) = Rect::from_ltrb(min.x, min.y, max.x, max.y) {
            let paint = Paint { anti_alias: false, ..paint(ink) };
            self.pixmap.fill_rect(rect, &paint, Transform::identity(), None);
        }
    }

    fn disc(&mut self, centre: Vec2, radius: f32, ink: Ink) {
        self.fill(circle(centre, radius), ink, Transform::identity());
    }

    fn ring(&mut self, centre: Vec2, radius: f32, width: f32, ink: Ink) {
        self.stroke(circle(centre, radius), width, ink);
    }

    fn fan(&mut self, _: Vec2, outline: &[Vec2], ink: Ink) {
        self.fill(through(outline), ink, Transform::identity());
    }

    fn line(&mut self, points: &[Vec2], width: f32, ink: Ink) {
        self.stroke(through(points), width, ink);
    }

    fn text(&mut self, centre: Vec2, size: f32, text: &str, ink: Ink) {
        let (mut outliner, scale) =
            (GlyphOutliner::default(), size / f32::from(self.font.units_per_em()));
        for character in text.chars() {
            let glyph = self.font.glyph_index(character).unwrap_or_default();
            self.font.outline_glyph(glyph, &mut outliner);
            outliner.x += f32::from(self.font.glyph_hor_advance(glyph).unwrap_or_default());
        }
        let start = centre + Vec2::new(-outliner.x * scale / 2.0, size * BASELINE);
        let transform = Transform::from_row(scale, 0.0, 0.0, -scale, start.x, start.y);
        self.fill(outliner.path, ink, transform);
    }

    fn bitmap(&mut self, min: Vec2, max: Vec2, bitmap: &Bitmap) {
        let scale = (max - min) / bitmap.size.as_vec2();
        let transform = Transform::from_row(scale.x, 0.0, 0.0, scale.y, min.x, min.y);
        if let Some(source) = pixmap(bitmap) {
            let paint = PixmapPaint::default();
            self.pixmap.draw_pixmap(0, 0, source.as_ref(), &paint, transform, None);
        }
    }
}

pub(super) fn pixmap(bitmap: &Bitmap) -> Option<Pixmap> {
    let pixels = bitmap.pixels.iter().map(|&Color([red, green, blue])| [red, green, blue, 255]);
    let size = IntSize::from_wh(bitmap.size.x as u32, bitmap.size.y as u32)?;
    Pixmap::from_vec(pixels.collect::<Vec<_>>().into_flattened(), size)
}

fn paint(Ink { color: Color([red, green, blue]), opacity }: Ink) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0).round() as u8);
    paint
}

fn circle(centre: Vec2, radius: f32) -> PathBuilder {
    let mut path = PathBuilder::new();
    path.push_circle(centre.x, centre.y, radius);
    path
}

fn through(points: &[Vec2]) -> PathBuilder {
    let mut path = PathBuilder::new();
    points.iter().take(1).for_each(|first| path.move_to(first.x, first.y));
    points.iter().skip(1).for_each(|point| path.line_to(point.x, point.y));
    path
}

fn rounded(min: Vec2, max: Vec2, rounding: f32) -> PathBuilder {
    let mut path = through(&[min.midpoint(min.with_y(max.y))]);
    let corners = [min, min.with_x(max.x), max, min.with_y(max.y)];
    for (corner, onward) in corners.into_iter().zip([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]) {
        let (from, to) = (corner + onward.perp() * rounding, corner + onward * rounding);
        path.line_to(from.x, from.y);
        path.quad_to(corner.x, corner.y, to.x, to.y);
    }
    path
}

/// Gathers the outlines of a line of glyphs, in the font's units.
#[derive(Default)]
struct GlyphOutliner {
    path: PathBuilder,
    x: f32,
}

impl OutlineBuilder for GlyphOutliner {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + x1, y1, self.x + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + x1, y1, self.x + x2, y2, self.x + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
