//! Draws a scene with a few plain strokes.
//!
//! Invariant: how things look is decided here alone. A canvas only puts down what it is given.

mod figures;
mod paths;
mod terrain;

use sidle::format::Color;
use sidle::{IVec2, Vec2};

use crate::{Projection, Scene};

/// What lies beyond the map.
pub const BACKDROP: Color = Color([16, 16, 21]);

/// A colour, and how much it hides what is under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ink {
    /// Its colour.
    pub color: Color,
    /// From 0 to 1.
    pub opacity: f32,
}

impl Ink {
    /// Ink that lets what is under it show.
    pub const fn new(color: Color, opacity: f32) -> Self {
        Self { color, opacity }
    }
}

impl From<Color> for Ink {
    fn from(color: Color) -> Self {
        Self::new(color, 1.0)
    }
}

/// Solid pixels.
#[derive(Clone, Debug)]
pub struct Bitmap {
    /// Columns and rows.
    pub size: IVec2,
    /// In reading order.
    pub pixels: Vec<Color>,
}

/// Something to draw on. Everything is in pixels, from the top left.
pub trait Canvas {
    /// Fills a rectangle, with corners of radius `rounding`.
    fn block(&mut self, min: Vec2, max: Vec2, rounding: f32, ink: Ink);
    /// Fills a circle.
    fn disc(&mut self, centre: Vec2, radius: f32, ink: Ink);
    /// Draws round a circle.
    fn ring(&mut self, centre: Vec2, radius: f32, width: f32, ink: Ink);
    /// Fills an outline, all of which is in a straight line from `hub`.
    fn fan(&mut self, hub: Vec2, outline: &[Vec2], ink: Ink);
    /// Draws a line through points.
    fn line(&mut self, points: &[Vec2], width: f32, ink: Ink);
    /// Writes one line of text in a fixed-width font of this size.
    fn text(&mut self, centre: Vec2, size: f32, text: &str, ink: Ink);
    /// Stretches a bitmap over a rectangle, without blurring it.
    fn bitmap(&mut self, min: Vec2, max: Vec2, bitmap: &Bitmap);
}

/// Draws the ground, then paths, then actors, in as much detail as the zoom can show.
pub fn paint(scene: &Scene, projection: Projection, canvas: &mut dyn Canvas) {
    let mut painter = Painter { scene, projection, canvas };
    painter.terrain();
    painter.zones();
    painter.paths();
    painter.aims();
    painter.figures();
}

struct Painter<'a> {
    scene: &'a Scene,
    projection: Projection,
    canvas: &'a mut dyn Canvas,
}

impl Painter<'_> {
    /// So many cells in pixels, but never too few to see, nor so many as to be crude.
    fn width(&self, cells: f32) -> f32 {
        (cells * self.projection.zoom).clamp(1.0, cells * 40.0)
    }

    fn pixels(&self, points: &[Vec2]) -> Vec<Vec2> {
        points.iter().map(|&at| self.projection.pixel(at)).collect()
    }
}

/// The unbroken stretches of a line, which may step across the map's edge.
fn stretches(points: &[Vec2], longest_step: f32) -> impl Iterator<Item = &[Vec2]> {
    points.chunk_by(move |a, b| a.distance(*b) <= longest_step)
}
