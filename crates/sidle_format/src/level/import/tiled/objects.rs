//! Objects, filled in from their templates, tiles and classes.

use std::ops::Range;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::element::{Element, ElementKind};
use super::object_fields::ObjectFields;
use super::properties;
use super::tilesets::{TilesetCache, Tilesets};
use crate::level::import::editor_map::Object;
use crate::level::import::open;
use crate::level::import::shape::Shape;
use crate::{Diagnostic, limits};

pub(super) struct ObjectReader<'a> {
    pub cache: TilesetCache<'a>,
    /// The map's own.
    pub tilesets: Tilesets,
    pub read: Vec<Object>,
    templates: FxHashMap<String, ObjectTemplate>,
    /// The bytes that objects have inherited. Each has a copy, so a small file could
    /// otherwise ask for memory without bound.
    inherited: u64,
}

struct ObjectTemplate {
    own: ObjectFields,
    tile: Option<ObjectFields>,
}

impl<'a> ObjectReader<'a> {
    pub fn new(map: &Element, mut cache: TilesetCache<'a>) -> Result<Self, Diagnostic> {
        let tilesets = cache.tilesets_of(map)?;
        Ok(Self {
            cache,
            tilesets,
            read: Vec::new(),
            templates: FxHashMap::default(),
            inherited: 0,
        })
    }

    /// Reads a layer's objects, and says which of all that are read they are.
    pub fn layer(&mut self, layer: &Element, offset: DVec2) -> Result<Range<usize>, Diagnostic> {
        let first = self.read.len();
        for element in layer.all(ElementKind::Object) {
            let object = self.object(element, offset)?;
            self.read.push(object);
        }
        Ok(first..self.read.len())
    }

    fn object(&mut self, element: &Element, offset: DVec2) -> Result<Object, Diagnostic> {
        let fields = self.fields(element)?;
        let class = fields.class.clone().unwrap_or_default();
        let defaults = Vec::from_iter(self.cache.project.defaults(&class, &fields.properties));
        self.inherit(properties::bytes(defaults.iter().copied()), element)?;
        let defaults = defaults.into_iter().map(|(name, value)| (name.clone(), value.clone()));

        let on_map = fields.placement(offset + element.vector("x", "y")?);
        let placed = |shapes: Vec<Shape>| Vec::from_iter(shapes.iter().map(|it| it.mapped(on_map)));
        let line = Vec::from_iter(fields.line().iter().copied().map(on_map));
        let (size, cell_height) = (fields.size(), self.cache.grid.y);
        let mut at = line.first().copied().unwrap_or(on_map(size / 2.0));
        let (_, bottom_right) = Shape::rectangle(DVec2::ZERO, size).mapped(on_map).bounds();
        if fields.sprite.is_some() && size.max_element() > cell_height {
            at.y = at.y.max(bottom_right.y - cell_height / 2.0);
        }
        let feet = (line.is_empty() && size.y > 0.0).then_some(at.with_y(bottom_right.y));

        let name = fields.name.clone().unwrap_or_default();
        let id = element.get("id").map(|id| format!(" (id {id})")).unwrap_or_default();
        let title = format!("object `{}`{id}", if name.is_empty() { &class } else { &name });
        Ok(Object {
            id: element.get("id").and_then(|id| id.parse().ok()),
            place: element.place(title),
            class,
            name,
            at,
            cell: at,
            feet,
            shapes: placed(fields.shapes()),
            collision: fields.collision().map(placed),
            line,
            point_arrays: Vec::new(),
            defaults: defaults.collect(),
            properties: fields.properties.into_iter().collect(),
        })
    }

    /// Its own, then its template's, then its tile's.
    fn fields(&mut self, element: &Element) -> Result<ObjectFields, Diagnostic> {
        let mut fields = ObjectFields::of(element)?;
        let own_tile = self.tilesets.fields_for(element)?;
        let template =
            element.get("template").map(|name| self.template(name, element)).transpose()?;
        let tile = own_tile.as_ref().or(template.and_then(|template| template.tile.as_ref()));
        let mut inherited = 0;
        for usual in template.map(|template| &template.own).into_iter().chain(tile) {
            fields = fields.or(usual);
            inherited += usual.bytes();
        }
        self.inherit(inherited, element).map(|()| fields)
    }

    fn inherit(&mut self, bytes: usize, heir: &Element) -> Result<(), Diagnostic> {
        self.inherited += bytes as u64;
        if self.inherited > limits::FILE_BYTES {
            let error = heir.error(format!(
                "objects take too much from their templates, tiles and classes: the limit is {} MB in all",
                limits::FILE_BYTES >> 20
            ));
            return Err(error.hint("each object has its own copy of their properties and points"));
        }
        Ok(())
    }

    fn template(&mut self, name: &str, user: &Element) -> Result<&ObjectTemplate, Diagnostic> {
        if !self.templates.contains_key(name) {
            let source = open(name, &user.place("template".into()), self.cache.loader)?;
            let root = Element::read(&source, ElementKind::ObjectTemplate)?;
            let object = root.child(ElementKind::Object);
            let object = object.ok_or_else(|| root.error("this template has no object"))?;
            let template = ObjectTemplate {
                own: ObjectFields::of(object)?,
                tile: self.cache.tilesets_of(&root)?.fields_for(object)?,
            };
            self.templates.insert(name.into(), template);
        }
        Ok(&self.templates[name])
    }
}
