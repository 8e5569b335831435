//! Reads a map that was drawn in another program.
//!
//! Each format gives an [`EditorMap`], in pixels. From there on the formats are alike: layers become the
//! rows that `map` would have, and objects the entries that `actors` would have.

mod actors;
mod cast;
mod classes;
mod contents;
mod editor_map;
mod json;
mod ldtk;
mod movingai;
mod names;
mod paint;
mod routes;
mod selection;
mod shape;
mod tiled;
mod warnings;

use std::path::Path;

use self::actors::EntryMaker;
use self::cast::{ActorObject, Cast};
use self::classes::Classes;
pub use self::contents::{ClassContents, LayerContents, MapContents};
use self::editor_map::EditorMap;
use self::paint::{Canvas, PixelGrid};
use self::selection::Selection;
use self::warnings::Warnings;
use super::entries::ActorEntries;
use super::file::{ImportFile, LevelFile};
use super::imported::{Imported, MapObject};
use super::map_source::MapSource;
use crate::link::Faults;
use crate::{Catalog, Diagnostic, Diagnostics, Loader, Place, Source};

#[derive(Clone, Copy, PartialEq)]
enum MapFormat {
    Tiled,
    Ldtk,
    MovingAi,
}

impl MapFormat {
    /// By a file's name, or else the cause and the remedy.
    fn of(path: &Path) -> Result<Self, (String, &'static str)> {
        let extension = path.extension().map(|it| it.to_string_lossy().to_lowercase());
        let hint = match extension.as_deref() {
            Some("tmx" | "tmj" | "json" | "xml") => return Ok(Self::Tiled),
            Some("ldtk") => return Ok(Self::Ldtk),
            Some("map") => return Ok(Self::MovingAi),
            Some("ldtkl") => "give the project's .ldtk file, and pick this level with `level`",
            _ => "the kinds are Tiled (.tmx, .tmj), LDtk (.ldtk) and MovingAI (.map)",
        };
        Err((format!("`{}` is no kind of map that can be imported", path.display()), hint))
    }

    /// Both editors may save as `.json`.
    fn settled_by(self, source: &Source) -> Self {
        if self == Self::Tiled && ldtk::is_project(source) { Self::Ldtk } else { self }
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
) -> Result<MapSource, Diagnostics> {
    let file = place.field("file");
    let format = MapFormat::of(import.file.as_ref());
    let format = format.map_err(|(cause, remedy)| file.error(cause).hint(remedy))?;
    let source = open(&import.file, &file, loader)?;
    let format = format.settled_by(&source);
    if import.level.is_some() && format != MapFormat::Ldtk {
        let error = place.field("level").error("`level` picks one of an LDtk project's levels");
        return Err(error.hint("this file holds one map, so leave it out").into());
    }
    if import.project.is_some() && format != MapFormat::Tiled {
        let error = place.field("project").error("`project` names a Tiled map's project");
        return Err(error.hint("this is no Tiled map, so leave it out").into());
    }
    let wanted = selection::wanted(import, level, place)?;
    check_objects(import, level, &place.field("objects"), catalog, faults)?;
    let whole = file.standing_for(import.file.clone());
    let map = match format {
        MapFormat::Tiled => {
            let project = import.project.as_ref();
            let project = project.map(|name| open(name, &place.field("project"), loader));
            tiled::read(&source, project.transpose()?, loader)?
        }
        MapFormat::Ldtk => {
            ldtk::read(&source, import.level.as_deref(), &place.field("level"), loader)?
        }
        MapFormat::MovingAi => {
            return match wanted.first() {
                Some((name, _, asked)) => Err(selection::unknown_layer(name, &[], asked).into()),
                None => Ok(MapSource::drawn(movingai::read(&source, level)?, whole)),
            };
        }
    };
    let select = |(name, glyph, asked)| Selection::of(&map, name, glyph, asked);
    let mut selections: Vec<_> = wanted.into_iter().map(select).collect::<Result<_, _>>()?;
    let (mut classes, mut warnings) = (Classes::new(import), Warnings::default());
    let cast = Cast::of(&map, &mut classes, &mut selections, catalog, faults, &mut warnings)?;
    faults.check()?;
    classes.check_entries(&map, &place.field("objects"), &mut warnings);
    let points = cast.actors.iter().flat_map(ActorObject::points);
    let grid = PixelGrid::over(&map, &selections, points, &whole)?;
    let maker = EntryMaker { editor: map.editor, grid: &grid, catalog };
    let objects = maker.entries(&cast.actors, faults, &mut warnings);
    let rows = rows(&map, &selections, &cast.actors, &grid, &mut warnings);
    let kept = |ActorObject { object, .. }: &ActorObject| MapObject {
        class: object.class.clone(),
        properties: object.all_properties().cloned().collect(),
    };
    let imported = Imported {
        objects: cast.actors.iter().map(kept).collect(),
        unknown_classes: cast.unknown_classes.0,
        other_warnings: warnings.0,
        ..Imported::default()
    };
    Ok(MapSource { rows, place: whole, objects, editor: Some(map.editor), imported })
}

/// Checks the entries of `objects` where they are written, so that no object is blamed for them.
fn check_objects(
    import: &ImportFile,
    level: &LevelFile,
    table: &Place,
    catalog: &mut Catalog,
    faults: &mut Faults,
) -> Result<(), Diagnostics> {
    if import.objects.is_empty() {
        return Ok(());
    }
    for (index, (_, entry)) in import.objects.iter().enumerate() {
        if let Some(glyph) = entry.tile.filter(|&glyph| !level.has_tile(glyph)) {
            let place = table.item(index).field("tile");
            faults.add(|| place.error(format!("unknown tile {glyph:?}")).hint("add it to `tiles`"));
        }
    }
    let entries = import.objects.iter().map(|(_, entry)| entry.clone());
    ActorEntries::check_legend(entries.collect(), table, catalog, faults)
}

fn rows(
    map: &EditorMap,
    selections: &[Selection],
    actors: &[ActorObject],
    grid: &PixelGrid,
    warnings: &mut Warnings,
) -> Vec<String> {
    let mut canvas = Canvas::floor(grid);
    for selection in selections {
        if !canvas.paint(selection, map) && !selection.objects.is_empty() {
            warnings.add(|| {
                let warning = selection.asked.warning("these objects hold no cell's centre");
                warning.hint(format!(
                    "lines, points and thin shapes cover no cells; in {}, draw over the cells' centres",
                    map.editor
                ))
            });
        }
    }
    for actor in actors {
        if let Some(glyph) = actor.class.entry.and_then(|entry| entry.tile) {
            canvas.dot(actor.object.cell, glyph);
        }
    }
    canvas.rows()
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
