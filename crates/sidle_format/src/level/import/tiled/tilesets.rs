//! Tilesets: which parts each tile is in, and what it gives an object.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use glam::{BVec2, DVec2};
use rustc_hash::FxHashMap;

use super::data::tile_of;
use super::element::{Element, ElementKind};
use super::object_fields::{ObjectFields, Sprite};
use super::project::Project;
use crate::level::import::editor_map::{CellKind, CellKinds, SHAPES, parts_of};
use crate::level::import::open;
use crate::level::import::shape::Shape;
use crate::{Diagnostic, Loader};

/// Reads each tileset's file once.
pub(super) struct TilesetCache<'a> {
    /// The size of the map's cells.
    pub grid: DVec2,
    pub project: &'a Project,
    pub loader: &'a Loader,
    pub kinds: CellKinds,
    on_file: FxHashMap<PathBuf, Rc<Tileset>>,
}

/// Those of one file, by the number that it gives the first tile of each.
pub(super) struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

struct Tileset {
    usual: Tile,
    tiles: FxHashMap<u32, Tile>,
}

struct Tile {
    kind: CellKind,
    fields: ObjectFields,
}

impl<'a> TilesetCache<'a> {
    pub fn new(grid: DVec2, project: &'a Project, loader: &'a Loader) -> Self {
        Self { grid, project, loader, kinds: CellKinds::default(), on_file: FxHashMap::default() }
    }

    pub fn tilesets_of(&mut self, file: &Element) -> Result<Tilesets, Diagnostic> {
        let entries = file.all(ElementKind::Tileset);
        let tilesets = entries.map(|entry| Ok((entry.needed("firstgid")?, self.tileset(entry)?)));
        tilesets.collect::<Result<_, _>>().map(Tilesets)
    }

    fn tileset(&mut self, entry: &Element) -> Result<Rc<Tileset>, Diagnostic> {
        // A path that starts with `:/` is inside the editor itself.
        let Some(name) = entry.get("source").filter(|name| !name.starts_with(":/")) else {
            return self.read(entry).map(Rc::new);
        };
        let key = entry.source.path().with_file_name(name);
        if !self.on_file.contains_key(&key) {
            let source = open(name, &entry.place("tileset".into()), self.loader)?;
            let tileset = self.read(&Element::read(&source, ElementKind::Tileset)?)?;
            self.on_file.insert(key.clone(), Rc::new(tileset));
        }
        Ok(self.on_file[&key].clone())
    }

    fn read(&mut self, element: &Element) -> Result<Tileset, Diagnostic> {
        let alignment = element
            .get("objectalignment")
            .filter(|&word| word != "unspecified")
            .unwrap_or("bottomleft");
        let part = |low, high| match (alignment.contains(low), alignment.contains(high)) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => 0.5,
        };
        let offset = element.child(ElementKind::TileOffset).map(|offset| offset.vector("x", "y"));
        let sprite = Sprite {
            anchor: DVec2::new(part("left", "right"), part("top", "bottom")),
            size: element.vector("tilewidth", "tileheight")?,
            offset: offset.transpose()?.unwrap_or_default(),
            ..Sprite::default()
        };
        let is_fitted = element.get("tilerendersize") == Some("grid");
        let tiles = element.all(ElementKind::Tile);
        let tiles =
            tiles.map(|tile| Ok((tile.needed("id")?, self.tile(tile, &sprite, is_fitted)?)));
        let tiles = tiles.collect::<Result<_, Diagnostic>>()?;
        let fields = ObjectFields::default().drawn_as(sprite);
        Ok(Tileset { tiles, usual: Tile { kind: CellKind::PLAIN, fields } })
    }

    /// A tile that `is_fitted` is drawn at the size of a cell.
    fn tile(
        &mut self,
        tile: &Element,
        usual: &Sprite,
        is_fitted: bool,
    ) -> Result<Tile, Diagnostic> {
        // In a collection of images, each tile has a size of its own.
        let image = tile.child(ElementKind::Image).map(|image| image.vector("width", "height"));
        let sizes = [
            tile.vector("width", "height")?,
            image.unwrap_or_else(|| tile.vector("imagewidth", "imageheight"))?,
        ];
        let size = sizes.into_iter().find(|size| size.min_element() > 0.0).unwrap_or(usual.size);
        let (fields, collision) = (ObjectFields::of(tile)?, collision(tile)?);

        // A tile that is larger than its cell stands on the cell's bottom left corner.
        let cell_centre = DVec2::new(self.grid.x / 2.0, size.y - self.grid.y / 2.0);
        let covers = |point| collision.iter().any(|shape| shape.touches(point));
        let is_solid = covers(size / 2.0) || !is_fitted && covers(cell_centre);
        let class = fields.class.as_deref().unwrap_or_default();
        let defaults = self.project.defaults(class, &fields.properties);
        let parts = parts_of(class, fields.properties.iter().chain(defaults));
        let parts = parts.chain(is_solid.then_some(SHAPES)).map(String::from).collect();
        let kind = self.kinds.in_parts(parts).map_err(|why| tile.error(why))?;
        let sprite = Sprite { size, collision: collision.into(), ..usual.clone() };
        Ok(Tile { kind, fields: fields.drawn_as(sprite) })
    }
}

/// A tile's collision shapes, from its top left corner.
fn collision(tile: &Element) -> Result<Vec<Shape>, Diagnostic> {
    let mut shapes = Vec::new();
    for object in tile.all(ElementKind::ObjectLayer).flat_map(|it| it.all(ElementKind::Object)) {
        let fields = ObjectFields::of(object)?;
        let on_tile = fields.placement(object.vector("x", "y")?);
        shapes.extend(fields.shapes().iter().map(|shape| shape.mapped(on_tile)));
    }
    Ok(shapes)
}

impl ObjectFields {
    fn drawn_as(self, sprite: Sprite) -> Self {
        Self {
            width: Some(sprite.size.x),
            height: Some(sprite.size.y),
            sprite: Some(sprite),
            ..self
        }
    }
}

impl Tilesets {
    fn tile(&self, number: u32) -> Option<&Tile> {
        let (first, tileset) = self.0.range(..=number).next_back()?;
        Some(tileset.tiles.get(&(number - first)).unwrap_or(&tileset.usual))
    }

    /// The kind of each of these tiles.
    pub fn kinds_of(&self, numbers: &[u32]) -> Vec<CellKind> {
        let mut kinds = Vec::with_capacity(numbers.len());
        for run in numbers.chunk_by(u32::eq) {
            let kind = match run[0] {
                0 => CellKind::EMPTY,
                number => self.tile(number).map_or(CellKind::PLAIN, |tile| tile.kind),
            };
            kinds.resize(kinds.len() + run.len(), kind);
        }
        kinds
    }

    /// What an object's tile gives it, if it has one.
    pub fn fields_for(&self, object: &Element) -> Result<Option<ObjectFields>, Diagnostic> {
        let Some(gid) = object.parsed("gid")?.filter(|&gid| tile_of(gid) != 0) else {
            return Ok(None);
        };
        let mut fields = match self.tile(tile_of(gid)) {
            Some(tile) => tile.fields.clone(),
            None => {
                ObjectFields::default().drawn_as(Sprite { anchor: DVec2::Y, ..Sprite::default() })
            }
        };
        if let Some(sprite) = &mut fields.sprite {
            sprite.flips = BVec2::new(gid & 1 << 31 != 0, gid & 1 << 30 != 0);
        }
        Ok(Some(fields))
    }
}
