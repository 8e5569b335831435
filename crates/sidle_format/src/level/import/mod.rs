//! Reads a map that was drawn in another program.
//!
//! Each format gives an [`EditorMap`], in pixels. From there on the formats are alike: layers become the
//! rows that `map` would have, and objects the entries that `actors` would have.

mod actors;
mod editor_map;
mod json;
mod ldtk;
mod movingai;
mod paint;
mod tiled;

use std::path::Path;

use super::file::{ImportFile, LevelFile};
use super::map_source::MapSource;
use crate::link::Faults;
use crate::{Catalog, Diagnostic, Loader, Place, Source};

#[derive(Clone, Copy, PartialEq)]
enum MapFormat {
    Tiled,
    Ldtk,
    MovingAi,
}

impl MapFormat {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "tmx" | "tmj" | "json" | "xml" => Some(Self::Tiled),
            "ldtk" => Some(Self::Ldtk),
            "map" => Some(Self::MovingAi),
            _ => None,
        }
    }
}

/// `place` is where `import` is written.
pub(super) fn read(
    import: &ImportFile,
    level: &LevelFile,
    place: &Place,
    loader: &Loader,
    catalog: &mut Catalog,
    faults: &mut Faults,
) -> Result<MapSource, Diagnostic> {
    let Some(format) = MapFormat::of(import.file.as_ref()) else {
        let error = place
            .field("file")
            .error(format!("`{}` is no kind of map that can be imported", import.file));
        return Err(
            error.hint("the kinds are Tiled (.tmx, .tmj), LDtk (.ldtk) and MovingAI (.map)")
        );
    };
    if import.level.is_some() && format != MapFormat::Ldtk {
        let error = place.field("level").error("`level` picks one of an LDtk project's levels");
        return Err(error.hint("this file holds one map, so leave it out"));
    }
    let source = open(&import.file, &place.field("file"), loader)?;
    let whole = place.field("file").standing_for(import.file.clone());
    let editor_map = match format {
        MapFormat::Tiled => tiled::read(&source, loader)?,
        MapFormat::Ldtk => {
            ldtk::read(&source, import.level.as_deref(), &place.field("level"), loader)?
        }
        MapFormat::MovingAi => {
            paint::glyph_layers(&[], import, level, place)?;
            let rows = movingai::read(&source, level)?;
            return Ok(MapSource { rows, place: whole, objects: Vec::new() });
        }
    };
    let glyph_layers = paint::glyph_layers(&editor_map.layers, import, level, place)?;
    let cast = actors::actor_objects(&editor_map.objects, catalog, faults)?;
    let points = cast.iter().flat_map(|actor| actor.object.points());
    let pixel_grid = editor_map.pixel_grid(&glyph_layers, points, &whole)?;
    let objects = actors::entries(&cast, &pixel_grid, catalog, faults);
    Ok(MapSource { rows: paint::rows(&glyph_layers, &pixel_grid), place: whole, objects })
}

/// The file that is named at `asked`, by a path from the folder of the file that names it.
fn open(name: &str, asked: &Place, loader: &Loader) -> Result<Source, Diagnostic> {
    let path = asked.source().path().parent().unwrap_or(Path::new("")).join(name);
    let bytes = loader.bytes(&path).map_err(|cause| {
        let error = asked.error(format!("can't read `{}`: {cause}", path.display()));
        error.hint("a path starts from the folder of the file that holds it")
    })?;
    Source::decode(&path, &bytes)
}

/// The place of `part`, which is a slice of the source's text.
fn place_of(part: &str, source: &Source, title: String) -> Place {
    let (start, first) = (offset(part, source), part.split(char::is_whitespace).next());
    Place::pinned(source, start..start + first.map_or(0, str::len), title)
}

fn offset(part: &str, source: &Source) -> usize {
    let start = part.as_ptr().addr().wrapping_sub(source.text().as_ptr().addr());
    start.min(source.text().len())
}

/// An error that marks `part`, which is a slice of the source's text.
fn error_at(part: &str, source: &Source, message: impl Into<String>) -> Diagnostic {
    let start = offset(part, source);
    Diagnostic::at(source, start..start + part.len(), message)
}
