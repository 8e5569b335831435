//! Draws the actors.

use std::f32::consts::FRAC_PI_2;

use sidle::Vec2;
use sidle::format::Color;

use super::{Ink, Painter};
use crate::looks::{BLACK, WHITE, mix};
use crate::{Figure, Shape};

/// Smaller than this many pixels in radius, an actor is a plain dot.
const DETAIL_FROM: f32 = 4.0;
const SMALLEST: f32 = 2.0;

impl Painter<'_> {
    pub(super) fn figures(&mut self) {
        let scene = self.scene;
        scene.figures.iter().for_each(|figure| self.tail(figure));
        scene.figures.iter().for_each(|figure| self.figure(figure));
        if let Some(selection) = &scene.selection {
            let (centre, radius) = self.outline(&selection.figure);
            self.figure(&selection.figure);
            self.canvas.ring(centre, radius * 1.35 + 3.0, 1.5, WHITE.into());
        }
    }

    /// What is off the ground is drawn up the picture from its shadow, and nearer to the eye.
    fn outline(&self, figure: &Figure) -> (Vec2, f32) {
        let nearness = figure.aloft / (figure.aloft + 2.0);
        let centre = self.projection.pixel(figure.centre() - Vec2::Y * 1.6 * nearness);
        (centre, (radius(figure) * (1.0 + 0.5 * nearness) * self.projection.zoom).max(SMALLEST))
    }

    fn tail(&mut self, figure: &Figure) {
        if figure.tail.is_empty() {
            return;
        }
        let (radius, color) = (radius(figure) * 0.8, mix(figure.appearance.color, BLACK, 0.25));
        let joints = figure.tail.iter().map(|segment| segment.at);
        let joints: Vec<_> = [figure.pose.at].into_iter().chain(joints).collect();
        self.rope(
            &joints,
            if figure.shape == Shape::Square { radius } else { radius / 2.0 },
            color,
        );
        for joint in self.pixels(&joints[1..]) {
            self.canvas.disc(joint, (radius * self.projection.zoom).max(1.0), color.into());
        }
    }

    fn figure(&mut self, figure: &Figure) {
        let ((centre, radius), color) = (self.outline(figure), figure.appearance.color);
        if let Shape::Box(size) | Shape::Platform(size) = figure.shape {
            return self.rectangle(figure, centre, size * self.projection.zoom / 2.0);
        } else if radius < DETAIL_FROM {
            return self.canvas.disc(centre, radius, color.into());
        }
        // A big square's shadow and nose are a small one's, so that they stay out of the next cell.
        let trim = radius - growth(figure) * self.projection.zoom;
        let foot = self.projection.pixel(figure.centre()) + trim * 0.18;
        self.silhouette(figure, foot, radius, Ink::new(BLACK, 0.5));
        if let Shape::Ball(size) = figure.shape {
            return self.ball(centre, radius, figure.pose.at / size, color);
        }
        if figure.mobile {
            let ahead = figure.pose.facing * trim;
            let base = centre + figure.pose.facing.round() * (radius - trim);
            let nose =
                [ahead * 1.5, ahead * 0.7 + ahead.perp() * 0.6, ahead * 0.7 - ahead.perp() * 0.6];
            self.canvas.fan(base + ahead, &nose.map(|corner| base + corner), color.into());
        }
        self.silhouette(figure, centre, radius, color.into());
        self.glyph(figure, centre, radius);
    }

    /// A box is drawn at its true size, so that it is seen to stand on the ground. An eye shows its facing.
    fn rectangle(&mut self, figure: &Figure, centre: Vec2, half: Vec2) {
        let (half, color) = (half.max(Vec2::ONE), figure.appearance.color);
        let (min, max, radius) = (centre - half, centre + half, half.min_element());
        if let Shape::Platform(_) = figure.shape {
            let slab = (min.y + 0.3 * self.projection.zoom).min(max.y);
            self.canvas.block(min, max, 0.0, Ink::new(color, 0.12));
            return self.canvas.block(min, max.with_y(slab), 0.0, color.into());
        }
        self.canvas.block(min, max, 0.2 * radius, color.into());
        if figure.mobile && radius >= DETAIL_FROM {
            let eye = centre
                + Vec2::new(figure.pose.facing.x * (half.x - 0.3 * radius), 0.35 * radius - half.y);
            self.canvas.disc(eye, 0.24 * radius, WHITE.into());
            self.canvas.disc(eye + figure.pose.facing * 0.07 * radius, 0.12 * radius, BLACK.into());
        }
        self.glyph(figure, centre + Vec2::Y * 0.15 * radius, radius);
    }

    fn glyph(&mut self, figure: &Figure, centre: Vec2, radius: f32) {
        let (color @ Color([red, green, blue]), glyph) =
            (figure.appearance.color, figure.appearance.glyph);
        let is_pale = 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) > 1000;
        if radius >= 5.5 && !glyph.is_control() {
            let ink = mix(color, if is_pale { BLACK } else { WHITE }, 0.8).into();
            self.canvas.text(centre, radius * 1.5, glyph.encode_utf8(&mut [0; 4]), ink);
        }
    }

    fn silhouette(&mut self, figure: &Figure, centre: Vec2, radius: f32, ink: Ink) {
        match figure.shape {
            Shape::Square if figure.mobile || figure.size > 1 => {
                let rounding = radius * 0.4 / f32::from(figure.size);
                self.canvas.block(centre - radius, centre + radius, rounding, ink);
            }
            _ => self.canvas.disc(centre, radius, ink),
        }
    }

    /// Its spots turn by the angle that rolling to its place takes, so they rewind with it.
    fn ball(&mut self, centre: Vec2, radius: f32, turned: Vec2, color: Color) {
        const SPACING: f32 = 1.25;
        self.canvas.disc(centre, radius, mix(color, BLACK, 0.3).into());
        self.canvas.disc(centre - radius * 0.08, radius * 0.88, color.into());
        let phase = turned.rem_euclid(Vec2::splat(SPACING));
        for spot in (-2..2).flat_map(|x| (-2..2).map(move |y| Vec2::new(x as f32, y as f32))) {
            let (way, angle) = (phase + spot * SPACING).normalize_and_length();
            // A parabola is as good as a sine for a quarter turn, and a spot shrinks to the rim.
            let inside = 1.0 - angle / FRAC_PI_2;
            if inside > 0.0 {
                let size = 0.3 * radius * inside.sqrt();
                let out = (radius * (1.0 - inside * inside)).min(radius - size);
                self.canvas.disc(centre + way * out, size, mix(color, BLACK, 0.65).into());
            }
        }
    }
}

/// How much farther a big square reaches from its centre than one cell does.
fn growth(figure: &Figure) -> f32 {
    f32::from(figure.size.saturating_sub(1)) / 2.0
}

fn radius(figure: &Figure) -> f32 {
    match figure.shape {
        Shape::Square if figure.mobile => 0.4 + growth(figure),
        Shape::Square => 0.32 + growth(figure),
        Shape::Disc(radius) | Shape::Ball(radius) => radius,
        Shape::Box(size) | Shape::Platform(size) => size.max_element() / 2.0,
    }
}
