//! Draws where actors go, and what the selected one is after.

use sidle::Vec2;
use sidle::format::Color;

use super::{Ink, Painter, stretches};
use crate::looks::{WHITE, mix};
use crate::{PathKind, Selection};

const SENSE: Color = Color([255, 225, 130]);

fn faded(color: Color) -> Ink {
    Ink::new(mix(color, WHITE, 0.55), 0.9)
}

impl Painter<'_> {
    /// The past is a faint line and the future a bright arrow. What was before a save is dashed.
    pub(super) fn paths(&mut self) {
        for path in &self.scene.paths {
            let points = self.pixels(&path.points);
            match path.kind {
                PathKind::Former => self.dashes(&points, self.width(0.07), faded(path.color)),
                PathKind::Past => {
                    self.canvas.line(&points, self.width(0.12), Ink::new(path.color, 0.5))
                }
                PathKind::Future => {
                    self.canvas.line(&points, self.width(0.08), path.color.into());
                    self.arrowhead(&points, path.color.into());
                }
            }
        }
        for &(at, color) in &self.scene.ghosts {
            let (centre, radius) =
                (self.projection.pixel(at), (0.38 * self.projection.zoom).max(2.0));
            self.canvas.disc(centre, radius, Ink::new(color, 0.2));
            self.canvas.ring(centre, radius, self.width(0.06), faded(color));
        }
    }

    pub(super) fn zones(&mut self) {
        let Some(Selection { figure, eye, outlook }) = &self.scene.selection else { return };
        let hub = self.projection.pixel(figure.pose.at);
        let shift = hub - self.projection.pixel(*eye);
        for zone in &outlook.zones {
            let closed = zone.iter().chain(zone.first());
            let outline: Vec<_> = closed.map(|&at| self.projection.pixel(at) + shift).collect();
            self.canvas.fan(hub, &outline, Ink::new(SENSE, 0.1));
            self.canvas.line(&outline, 1.0, Ink::new(SENSE, 0.45));
        }
    }

    pub(super) fn aims(&mut self) {
        let Some(Selection { figure, outlook, .. }) = &self.scene.selection else { return };
        let (thin, faint) = (self.width(0.05), Ink::new(WHITE, 0.4));
        let mut route = self.pixels(&outlook.route);
        for (number, &point) in (1..).zip(&route) {
            self.canvas.ring(point, self.width(0.36), thin, faint);
            self.canvas.text(point, self.width(0.45), &format!("{number}"), Ink::new(WHITE, 0.8));
        }
        route.extend(route.first().copied().filter(|_| outlook.ends == sidle::Ends::Loop));
        self.dashes(&route, thin, faint);
        if self.scene.ground.is_side_on() {
            self.canvas.line(&self.pixels(&outlook.way), thin, Ink::new(SENSE, 0.7));
        }
        for cell in self.pixels(&outlook.way) {
            self.canvas.disc(cell, self.width(0.1), Ink::new(SENSE, 0.9));
        }
        let Some(target) = outlook.target.map(|at| self.projection.pixel(at)) else { return };
        if outlook.way.is_empty() {
            self.dashes(
                &[self.projection.pixel(figure.pose.at), target],
                thin,
                Ink::new(SENSE, 0.5),
            );
        }
        let radius = (0.65 * self.projection.zoom).max(5.0);
        self.canvas.ring(target, radius, thin, SENSE.into());
        for side in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let tick = [0.8, 1.35].map(|reach| target + side * radius * reach);
            self.canvas.line(&tick, thin, SENSE.into());
        }
    }

    /// A tail, which parts where it goes over the map's edge.
    pub(super) fn rope(&mut self, points: &[Vec2], radius: f32, color: Color) {
        let thickness = (2.0 * radius * self.projection.zoom).max(1.5);
        for stretch in stretches(points, 1.5_f32.max(4.0 * radius)) {
            for link in self.pixels(stretch).windows(2) {
                self.canvas.line(link, thickness, color.into());
            }
        }
    }

    fn arrowhead(&mut self, points: &[Vec2], ink: Ink) {
        let (Some(&tip), length) = (points.last(), self.width(0.34)) else { return };
        if let Some(&from) = points.iter().rfind(|point| point.distance(tip) > length) {
            let onward = (tip - from).normalize_or_zero() * length;
            let base = tip - onward * 0.5;
            let corners =
                [tip + onward * 0.5, base + onward.perp() * 0.55, base - onward.perp() * 0.55];
            self.canvas.fan(tip, &corners, ink);
        }
    }

    /// Only what is in the picture is cut into dashes, since a target may be far off the map.
    fn dashes(&mut self, points: &[Vec2], width: f32, ink: Ink) {
        let (dash, reach) = (3.0 * width.max(1.3), self.projection.size.length());
        let (period, mut travelled) = (1.9 * dash, 0.0);
        for link in points.windows(2) {
            let (way, length) = (link[1] - link[0]).normalize_and_length();
            let nearest = (self.projection.size / 2.0 - link[0]).dot(way);
            let (from, to) = ((nearest - reach).max(0.0), (nearest + reach).min(length));
            let first = from - (travelled + from) % period;
            for index in 0..((to - first) / period).ceil() as i32 {
                let start = first + index as f32 * period;
                let ends = [start.max(0.0), (start + dash).min(length)];
                if ends[0] < ends[1] {
                    self.canvas.line(&ends.map(|along| link[0] + way * along), width, ink);
                }
            }
            travelled += length;
        }
    }
}
