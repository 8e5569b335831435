//! Lets a scene be painted with egui.

use eframe::egui::{
    self, Align2, Color32, ColorImage, FontId, Mesh, Painter, Pos2, Rect, TextureHandle,
    TextureOptions, pos2,
};
use sidle::Vec2;
use sidle::format::Color;
use sidle_view::{Bitmap, Canvas, Ink};

use crate::theme;

pub struct EguiCanvas<'a> {
    painter: &'a Painter,
    /// Kept from frame to frame, for the ground from afar.
    texture: &'a mut Option<TextureHandle>,
    /// Square blocks that have come one after another: a crowd is one mesh.
    blocks: Mesh,
}

impl<'a> EguiCanvas<'a> {
    /// The picture's top left is that of the painter's clip rectangle.
    pub fn new(painter: &'a Painter, texture: &'a mut Option<TextureHandle>) -> Self {
        Self { painter, texture, blocks: Mesh::default() }
    }

    fn point(&self, pixel: Vec2) -> Pos2 {
        self.painter.clip_rect().min + egui::vec2(pixel.x, pixel.y)
    }

    fn rect(&self, min: Vec2, max: Vec2) -> Rect {
        Rect::from_min_max(self.point(min), self.point(max))
    }

    /// The painter, once the blocks so far are down.
    fn next(&mut self) -> &'a Painter {
        if !self.blocks.is_empty() {
            self.painter.add(std::mem::take(&mut self.blocks));
        }
        self.painter
    }
}

impl Drop for EguiCanvas<'_> {
    fn drop(&mut self) {
        self.next();
    }
}

impl Canvas for EguiCanvas<'_> {
    fn block(&mut self, min: Vec2, max: Vec2, rounding: f32, ink: Ink) {
        let rect = self.rect(min, max);
        if rounding > 0.0 {
            // Snapped to pixels, slow motion would judder.
            let shape = egui::epaint::RectShape::filled(rect, rounding, color(ink));
            self.next().add(shape.with_round_to_pixels(false));
        } else {
            self.blocks.add_colored_rect(rect, color(ink));
        }
    }

    fn disc(&mut self, centre: Vec2, radius: f32, ink: Ink) {
        self.next().circle_filled(self.point(centre), radius, color(ink));
    }

    fn ring(&mut self, centre: Vec2, radius: f32, width: f32, ink: Ink) {
        self.next().circle_stroke(self.point(centre), radius - width / 2.0, (width, color(ink)));
    }

    fn fan(&mut self, hub: Vec2, outline: &[Vec2], ink: Ink) {
        if let &[a, b, c] = outline {
            // Only a convex shape gets smooth edges, and they want it clockwise.
            let corners = if (b - a).perp_dot(c - a) > 0.0 { [a, b, c] } else { [c, b, a] };
            let corners = corners.map(|corner| self.point(corner)).to_vec();
            self.next().add(egui::Shape::convex_polygon(corners, color(ink), egui::Stroke::NONE));
            return;
        }
        let (mut mesh, count) = (Mesh::default(), outline.len() as u32);
        for &corner in outline.iter().chain([&hub]) {
            mesh.colored_vertex(self.point(corner), color(ink));
        }
        (0..count).for_each(|corner| mesh.add_triangle(count, corner, (corner + 1) % count));
        self.next().add(mesh);
    }

    fn line(&mut self, points: &[Vec2], width: f32, ink: Ink) {
        // egui tapers a line to nothing where it turns right back, so there it is drawn as two.
        let turns_back = |three: &[Vec2]| (three[1] - three[0]).dot(three[2] - three[1]) < 0.0;
        let turns = (1..).zip(points.windows(3)).filter(|(_, three)| turns_back(three));
        let mut first = 0;
        for last in turns.map(|(index, _)| index).chain(points.len().checked_sub(1)) {
            let stretch = points[first..=last].iter().map(|&point| self.point(point)).collect();
            self.next().line(stretch, egui::Stroke::new(width, color(ink)));
            first = last;
        }
    }

    fn text(&mut self, centre: Vec2, size: f32, text: &str, ink: Ink) {
        // Each size is drawn into the font's atlas anew, so zooming keeps to whole ones.
        let font = FontId::monospace(size.round().clamp(1.0, 200.0));
        self.next().text(self.point(centre), Align2::CENTER_CENTER, text, font, color(ink));
    }

    fn bitmap(&mut self, min: Vec2, max: Vec2, bitmap: &Bitmap) {
        let pixels = bitmap.pixels.iter().map(|&pixel: &Color| theme::color(pixel)).collect();
        let image = ColorImage::new(bitmap.size.to_array().map(|side| side as usize), pixels);
        let (window, options) = (self.painter.ctx(), TextureOptions::NEAREST);
        let blank =
            || window.load_texture("ground", ColorImage::filled([1, 1], Color32::BLACK), options);
        let texture = self.texture.get_or_insert_with(blank);
        texture.set(image, options);
        let (id, whole) = (texture.id(), Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)));
        self.next().image(id, self.rect(min, max), whole, Color32::WHITE);
    }
}

fn color(ink: Ink) -> Color32 {
    theme::color(ink.color).gamma_multiply(ink.opacity)
}
