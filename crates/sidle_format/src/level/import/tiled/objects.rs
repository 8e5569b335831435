//! Objects, filled in from their templates and tiles.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::data::tile_of;
use super::element::{Element, ElementKind};
use super::object_fields::ObjectFields;
use crate::level::import::editor_map::Object;
use crate::level::import::open;
use crate::{Diagnostic, Loader, limits};

/// A map's tilesets and templates, each read once.
pub(super) struct AssetCache<'a> {
    loader: &'a Loader,
    tilesets: Tilesets,
    on_file: FxHashMap<PathBuf, Rc<Tileset>>,
    templates: FxHashMap<String, ObjectTemplate>,
    /// The bytes that objects have taken from those. Each has a copy, so a small file could
    /// otherwise ask for memory without bound.
    inherited: u64,
}

/// By the number that one file gives the first tile of each.
type Tilesets = BTreeMap<u32, Rc<Tileset>>;

struct Tileset {
    usual: ObjectFields,
    tiles: FxHashMap<u32, ObjectFields>,
}

struct ObjectTemplate {
    own: ObjectFields,
    tile: Option<ObjectFields>,
}

impl<'a> AssetCache<'a> {
    pub fn new(map: &Element, loader: &'a Loader) -> Result<Self, Diagnostic> {
        let (tilesets, on_file, templates) = Default::default();
        let mut assets = Self { loader, tilesets, on_file, templates, inherited: 0 };
        assets.tilesets = assets.tilesets_of(map)?;
        Ok(assets)
    }

    /// `offset` is that of its layer.
    pub fn object(&mut self, element: &Element, offset: DVec2) -> Result<Object, Diagnostic> {
        let mut fields = ObjectFields::of(element)?;
        let own_tile = tile(element, &self.tilesets)?;
        let template =
            element.get("template").map(|name| self.template(name, element)).transpose()?;
        let tile = own_tile.as_ref().or(template.and_then(|template| template.tile.as_ref()));
        let mut inherited = 0;
        for usual in template.map(|template| &template.own).into_iter().chain(tile) {
            fields = fields.or(usual);
            inherited += usual.bytes() as u64;
        }
        self.inherited += inherited;
        if self.inherited > limits::FILE_BYTES {
            let error = element.error(format!(
                "objects take too much from their templates and tiles: the limit is {} MB in all",
                limits::FILE_BYTES >> 20
            ));
            return Err(error.hint("each object has its own copy of their properties and points"));
        }
        let origin = offset + element.vector("x", "y")?;
        let turn = turn(fields.rotation.unwrap_or(0.0));
        let on_map = |inside: DVec2| origin + turn.rotate(inside);
        let route: Vec<_> = fields.line.into_iter().flatten().map(on_map).collect();
        let size = DVec2::new(fields.width.unwrap_or(0.0), fields.height.unwrap_or(0.0));
        let centre = on_map((0.5 - fields.anchor.unwrap_or_default()) * size);
        let (class, name) = (fields.class.unwrap_or_default(), fields.name.unwrap_or_default());
        let id = element.get("id").map(|id| format!(" (id {id})")).unwrap_or_default();
        let title = format!("object `{}`{id}", if name.is_empty() { &class } else { &name });
        Ok(Object {
            place: element.place(title),
            at: route.first().copied().unwrap_or(centre),
            properties: fields.properties.into_iter().collect(),
            class,
            name,
            route,
        })
    }

    fn template(&mut self, name: &str, user: &Element) -> Result<&ObjectTemplate, Diagnostic> {
        if !self.templates.contains_key(name) {
            let source = open(name, &user.place("template".into()), self.loader)?;
            let root = Element::read(&source, ElementKind::ObjectTemplate)?;
            let object = root
                .all(ElementKind::Object)
                .next()
                .ok_or_else(|| root.error("this template has no object"))?;
            let template = ObjectTemplate {
                own: ObjectFields::of(object)?,
                tile: tile(object, &self.tilesets_of(&root)?)?,
            };
            self.templates.insert(name.into(), template);
        }
        Ok(&self.templates[name])
    }

    fn tilesets_of(&mut self, file: &Element) -> Result<Tilesets, Diagnostic> {
        file.all(ElementKind::Tileset)
            .map(|entry| Ok((entry.needed("firstgid")?, self.tileset(entry)?)))
            .collect()
    }

    fn tileset(&mut self, entry: &Element) -> Result<Rc<Tileset>, Diagnostic> {
        // A path that starts with `:/` is inside the editor itself.
        let Some(name) = entry.get("source").filter(|name| !name.starts_with(":/")) else {
            return Tileset::of(entry).map(Rc::new);
        };
        let key = entry.source.path().with_file_name(name);
        if !self.on_file.contains_key(&key) {
            let source = open(name, &entry.place("tileset".into()), self.loader)?;
            let tileset = Tileset::of(&Element::read(&source, ElementKind::Tileset)?)?;
            self.on_file.insert(key.clone(), Rc::new(tileset));
        }
        Ok(self.on_file[&key].clone())
    }
}

impl Tileset {
    fn of(element: &Element) -> Result<Self, Diagnostic> {
        let alignment = element
            .get("objectalignment")
            .filter(|&word| word != "unspecified")
            .unwrap_or("bottomleft");
        let part = |low, high| match (alignment.contains(low), alignment.contains(high)) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => 0.5,
        };
        let usual = ObjectFields {
            width: element.parsed("tilewidth")?,
            height: element.parsed("tileheight")?,
            anchor: Some(DVec2::new(part("left", "right"), part("top", "bottom"))),
            ..ObjectFields::default()
        };
        let tiles = element
            .all(ElementKind::Tile)
            .map(|tile| Ok((tile.needed("id")?, ObjectFields::of(tile)?.or(&usual))));
        Ok(Self { tiles: tiles.collect::<Result<_, Diagnostic>>()?, usual })
    }
}

/// What an object's tile gives it, if it has one.
fn tile(object: &Element, tilesets: &Tilesets) -> Result<Option<ObjectFields>, Diagnostic> {
    let Some(number) = object.parsed("gid")?.map(tile_of).filter(|&number| number != 0) else {
        return Ok(None);
    };
    Ok(Some(match tilesets.range(..=number).next_back() {
        Some((first, tileset)) => {
            tileset.tiles.get(&(number - first)).unwrap_or(&tileset.usual).clone()
        }
        None => ObjectFields { anchor: Some(DVec2::Y), ..ObjectFields::default() },
    }))
}

/// A rotation that is the same on every platform, and exact for quarter turns.
fn turn(degrees: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    (DVec2::new(cos, sin) * 1e12).round() / 1e12
}
