//! The parts of a Tiled file that matter here, whichever way it is spelt.

use std::borrow::Cow;
use std::str::FromStr;

use glam::DVec2;

use super::{from_json, from_xml};
use crate::level::import::{error_at, place_of};
use crate::{Diagnostic, Place, Source, limits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ElementKind {
    Map,
    Tileset,
    ObjectTemplate,
    Tile,
    Group,
    TileLayer,
    ObjectLayer,
    ImageLayer,
    Chunk,
    Object,
    Property,
    /// Its `points` are `x,y x,y`.
    Polyline,
    Polygon,
    Ellipse,
    Capsule,
    /// A point or a text, which covers nothing.
    Marker,
    TileOffset,
    Image,
}

impl ElementKind {
    /// By its XML tag or its JSON `type`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "map" => Self::Map,
            "tileset" => Self::Tileset,
            "template" => Self::ObjectTemplate,
            "tile" => Self::Tile,
            "group" => Self::Group,
            "layer" | "tilelayer" => Self::TileLayer,
            "objectgroup" => Self::ObjectLayer,
            "imagelayer" => Self::ImageLayer,
            "chunk" => Self::Chunk,
            "object" => Self::Object,
            "property" | "item" => Self::Property,
            "polyline" => Self::Polyline,
            "polygon" => Self::Polygon,
            "ellipse" => Self::Ellipse,
            "capsule" => Self::Capsule,
            "point" | "text" => Self::Marker,
            "tileoffset" => Self::TileOffset,
            "image" => Self::Image,
            _ => return None,
        })
    }
}

/// Names and values.
pub(super) type Attributes<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

pub(super) struct Element<'a> {
    pub kind: ElementKind,
    pub attributes: Attributes<'a>,
    pub children: Vec<Element<'a>>,
    /// The cells of a layer or a chunk.
    pub text: Cow<'a, str>,
    pub source: &'a Source,
    /// Its opening, as a slice of the source.
    pub written: &'a str,
}

/// Makes the elements of one file, and counts them, so that it can't ask for memory without bound.
pub(super) struct ElementFactory<'a> {
    pub source: &'a Source,
    count: usize,
}

impl<'a> ElementFactory<'a> {
    /// Room for every actor to have a few properties.
    const MOST: usize = 4 * limits::POPULATION;

    pub fn element(
        &mut self,
        kind: ElementKind,
        written: &'a str,
        depth: usize,
    ) -> Result<Element<'a>, Diagnostic> {
        self.count += 1;
        if self.count > Self::MOST {
            let message = format!("the limit is {} objects, properties and layers", Self::MOST);
            return Err(error_at(written, self.source, message));
        }
        if depth > limits::NESTING {
            return Err(error_at(written, self.source, crate::text::too_deep()));
        }
        let (attributes, children, text) = Default::default();
        Ok(Element { kind, attributes, children, text, source: self.source, written })
    }
}

impl<'a> Element<'a> {
    /// The outermost element of a file, which must be of this kind.
    pub fn read(source: &'a Source, kind: ElementKind) -> Result<Self, Diagnostic> {
        let text = source.text().trim_start();
        let mut factory = ElementFactory { source, count: 0 };
        let root = if text.starts_with('{') {
            Some(from_json::element(text, kind, &mut factory, 0)?)
        } else {
            from_xml::read(factory)?
        };
        root.filter(|root| root.kind == kind).ok_or_else(|| {
            let kind = format!("{kind:?}").to_lowercase();
            error_at(&text[..0], source, format!("this is not a Tiled {kind}"))
        })
    }

    pub fn all(&self, kind: ElementKind) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.kind == kind)
    }

    pub fn child(&self, kind: ElementKind) -> Option<&Self> {
        self.all(kind).next()
    }

    /// An attribute, unless it is missing or empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(known, _)| known == name)?;
        Some(&**value).filter(|value| !value.is_empty())
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, Diagnostic> {
        let refuse = |value: &str| self.error(format!("`{name}` can't be `{value:.40}`"));
        self.get(name).map(|value| value.parse().map_err(|_| refuse(value))).transpose()
    }

    pub fn needed<T: FromStr>(&self, name: &str) -> Result<T, Diagnostic> {
        self.parsed(name)?.ok_or_else(|| self.error(format!("missing `{name}`")))
    }

    /// Two attributes, each 0 if it is missing.
    pub fn vector(&self, x: &str, y: &str) -> Result<DVec2, Diagnostic> {
        let vector = DVec2::new(self.parsed(x)?.unwrap_or(0.0), self.parsed(y)?.unwrap_or(0.0));
        vector
            .is_finite()
            .then_some(vector)
            .ok_or_else(|| self.error(format!("`{x}` and `{y}` must be numbers")))
    }

    pub fn place(&self, title: String) -> Place {
        place_of(self.written, self.source, title)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        error_at(self.written, self.source, message)
    }
}
