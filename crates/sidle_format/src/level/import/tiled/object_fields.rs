//! An object's fields, which it may inherit from its template or its tile.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::element::{Element, ElementKind};
use super::properties::{self, PropertyTable};
use crate::Diagnostic;
use crate::level::import::shape::Shape;

#[derive(Clone, Default)]
pub(super) struct ObjectFields {
    pub class: Option<String>,
    pub name: Option<String>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// In degrees, clockwise.
    pub rotation: Option<f64>,
    /// A rectangle, if it has none.
    pub outline: Option<Outline>,
    pub sprite: Option<Sprite>,
    pub properties: PropertyTable,
}

#[derive(Clone)]
pub(super) enum Outline {
    Polyline(Vec<DVec2>),
    Polygon(Vec<DVec2>),
    Ellipse,
    Capsule,
    Marker,
}

/// How a tile is drawn as an object.
#[derive(Clone, Default)]
pub(super) struct Sprite {
    /// Where in its box the object's `x` and `y` are, from `(0, 0)` at the top left to `(1, 1)`.
    pub anchor: DVec2,
    /// The tile's own size, in which the rest is given. Zero if it is unknown.
    pub size: DVec2,
    /// How far from its place it is drawn.
    pub offset: DVec2,
    pub collision: Rc<[Shape]>,
    pub flips: BVec2,
}

impl ObjectFields {
    /// Those that an object or a tile has of its own.
    pub fn of(element: &Element) -> Result<Self, Diagnostic> {
        Ok(Self {
            class: element.get("type").or(element.get("class")).map(String::from),
            name: element.get("name").map(String::from),
            width: element.parsed("width")?,
            height: element.parsed("height")?,
            rotation: element.parsed("rotation")?,
            outline: element.children.iter().find_map(outline).transpose()?,
            sprite: None,
            properties: properties::of(element)?,
        })
    }

    /// About what they would take to write out.
    pub fn bytes(&self) -> usize {
        let collision = self.sprite.iter().flat_map(|sprite| sprite.collision.iter());
        let points = self.line().len() + collision.map(Shape::points).sum::<usize>();
        self.class.iter().chain(&self.name).map(String::len).sum::<usize>()
            + points * size_of::<DVec2>()
            + properties::bytes(&self.properties)
    }

    /// These, with what they leave out taken from `usual`.
    pub fn or(self, usual: &Self) -> Self {
        let mut usual = usual.clone();
        usual.properties.extend(self.properties);
        Self {
            class: self.class.or(usual.class),
            name: self.name.or(usual.name),
            width: self.width.or(usual.width),
            height: self.height.or(usual.height),
            rotation: self.rotation.or(usual.rotation),
            outline: self.outline.or(usual.outline),
            sprite: self.sprite.or(usual.sprite),
            properties: usual.properties,
        }
    }

    /// A tile object with no size has its tile's.
    pub fn size(&self) -> DVec2 {
        let size = DVec2::new(self.width.unwrap_or(0.0), self.height.unwrap_or(0.0));
        self.sprite.as_ref().filter(|_| size == DVec2::ZERO).map_or(size, |sprite| sprite.size)
    }

    /// The corners of a polyline or a polygon.
    pub fn line(&self) -> &[DVec2] {
        match &self.outline {
            Some(Outline::Polyline(corners) | Outline::Polygon(corners)) => corners,
            _ => &[],
        }
    }

    /// Takes a point from the top left of its box to the map, with the object at `origin`.
    pub fn placement(&self, origin: DVec2) -> impl Fn(DVec2) -> DVec2 + Copy + use<> {
        let (turn, size) = (turn(self.rotation.unwrap_or(0.0)), self.size());
        let top_left = self.sprite.as_ref().map_or(DVec2::ZERO, |sprite| {
            sprite.offset * sprite.scale_to(size) - sprite.anchor * size
        });
        move |inside| origin + turn.rotate(top_left + inside)
    }

    /// The area that it covers, from the top left of its box.
    pub fn shapes(&self) -> Vec<Shape> {
        let size = self.size();
        match &self.outline {
            Some(Outline::Polygon(corners)) => vec![Shape::Polygon(corners.clone())],
            Some(Outline::Polyline(corners)) if corners.first() == corners.last() => {
                vec![Shape::Polygon(corners.clone())]
            }
            Some(Outline::Polyline(_) | Outline::Marker) => Vec::new(),
            _ if size.min_element() <= 0.0 => Vec::new(),
            Some(Outline::Ellipse) => vec![Shape::ellipse(DVec2::ZERO, size)],
            Some(Outline::Capsule) => {
                let end = DVec2::splat(size.min_element());
                let inset = DVec2::select(size.cmpgt(end), end / 2.0, DVec2::ZERO);
                let ends = [Shape::ellipse(DVec2::ZERO, end), Shape::ellipse(size - end, size)];
                let middle = (size != end).then(|| Shape::rectangle(inset, size - inset));
                ends.into_iter().chain(middle).collect()
            }
            None => vec![Shape::rectangle(DVec2::ZERO, size)],
        }
    }

    /// Its tile's collision shapes, from the top left of its box.
    pub fn collision(&self) -> Option<Vec<Shape>> {
        let (sprite, size) = (self.sprite.as_ref()?, self.size());
        let in_box = |point| {
            let point = point * sprite.scale_to(size);
            DVec2::select(sprite.flips, size - point, point)
        };
        Some(sprite.collision.iter().map(|shape| shape.mapped(in_box)).collect())
    }
}

impl Sprite {
    fn scale_to(&self, size: DVec2) -> DVec2 {
        if self.size.min_element() > 0.0 { size / self.size } else { DVec2::ONE }
    }
}

fn outline(child: &Element) -> Option<Result<Outline, Diagnostic>> {
    Some(match child.kind {
        ElementKind::Polyline => corners(child).map(Outline::Polyline),
        ElementKind::Polygon => corners(child).map(Outline::Polygon),
        ElementKind::Ellipse => Ok(Outline::Ellipse),
        ElementKind::Capsule => Ok(Outline::Capsule),
        ElementKind::Marker => Ok(Outline::Marker),
        _ => return None,
    })
}

fn corners(line: &Element) -> Result<Vec<DVec2>, Diagnostic> {
    let corner = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(DVec2::new(x.parse().ok()?, y.parse().ok()?))
    };
    let corners: Option<_> =
        line.get("points").unwrap_or_default().split_whitespace().map(corner).collect();
    corners.ok_or_else(|| line.error("`points` must be pairs of numbers"))
}

/// A rotation that is the same on every platform, and exact for quarter turns.
fn turn(degrees: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    (DVec2::new(cos, sin) * 1e12).round() / 1e12
}
