//! Reads the characters of a level's `map`.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::file::LevelFile;
use super::map_source::MapSource;
use crate::link::Faults;
use crate::{
    Access, Action, Behaviour, Catalog, Diagnostic, Level, Map, Node, Number, Place, Range, Tile,
    limits,
};

/// A character of the legend, where it stands in the map.
pub(super) struct LegendCell {
    pub cell: IVec2,
    /// Which entry of the legend it is.
    pub entry: u32,
}

#[derive(Clone, Copy)]
struct Meaning {
    kind: u16,
    entry: Option<u32>,
}

pub(super) fn read(
    map_source: &MapSource,
    file: &LevelFile,
    top: &Place,
    catalog: &mut Catalog,
    faults: &mut Faults,
) -> Option<(Map, Vec<LegendCell>)> {
    let (kinds, meanings) = alphabet(file, top, catalog, faults);
    let (rows, place) = (&map_source.rows, &map_source.place);
    let width = rows.first().map_or(0, |row| row.chars().count());
    if width == 0 {
        faults
            .add(|| place.error("the map is empty").hint("it needs at least one row of one cell"));
        return None;
    }
    if width.max(rows.len()) > limits::MAP_SIDE {
        faults.add(|| place.error(limits::too_wide(width, rows.len())));
        return None;
    }
    let ascii: [_; 128] =
        std::array::from_fn(|code| meanings.get(&char::from(code as u8)).copied());
    let (mut cells, mut legend_cells) = (Vec::with_capacity(width * rows.len()), Vec::new());
    let mut unknown = Vec::new();
    let widths: Vec<_> = rows.iter().map(|row| row.chars().count()).collect();
    let usual = usual_width(&widths);
    for (y, row) in rows.iter().enumerate() {
        if widths[y] != usual {
            let message =
                format!("this row is {} cells long, but other rows are {usual}", widths[y]);
            faults.add(|| {
                place.item(y).error(message).hint("every row of the map must have the same length")
            });
            continue;
        }
        for (x, glyph) in row.chars().enumerate() {
            match ascii
                .get(glyph as usize)
                .copied()
                .unwrap_or_else(|| meanings.get(&glyph).copied())
            {
                Some(Meaning { kind, entry }) => {
                    cells.push(kind);
                    legend_cells.extend(
                        entry.map(|entry| LegendCell {
                            cell: IVec2::new(x as i32, y as i32),
                            entry,
                        }),
                    );
                }
                None if faults.is_full() || unknown.contains(&glyph) => {}
                None => {
                    unknown.push(glyph);
                    faults.add(|| {
                        let error = place
                            .item(y)
                            .character(x)
                            .error(format!("unknown map character {glyph:?}"));
                        match meanings.keys().find(|known| known.eq_ignore_ascii_case(&glyph)) {
                            Some(known) => error
                                .hint(format!("did you mean {known:?}?"))
                                .replaced_by(known.to_string()),
                            None => error.hint(
                                "add it to `legend` or `tiles`; '#' is wall, and '.' is floor",
                            ),
                        }
                    });
                }
            }
        }
    }
    Some((Map::new(width, kinds, cells, file.wrap)?, legend_cells))
}

/// The width that most rows have, so that the odd one out gets the blame.
fn usual_width(widths: &[usize]) -> usize {
    let rows_of = |width: &&usize| widths.iter().filter(|other| other == width).count();
    match widths {
        [first, rest @ ..] if rest.iter().all(|width| width == first) => *first,
        _ => widths.iter().rev().max_by_key(rows_of).copied().unwrap_or(0),
    }
}

fn alphabet(
    file: &LevelFile,
    top: &Place,
    catalog: &mut Catalog,
    faults: &mut Faults,
) -> (Vec<Tile>, FxHashMap<char, Meaning>) {
    let mut kinds = vec![Tile::FLOOR, Tile::WALL];
    let mut tiles = FxHashMap::from_iter([('.', 0), (' ', 0), ('#', 1)]);
    for (index, (glyph, tile)) in file.tiles.iter().enumerate() {
        let place = top.field("tiles").item(index);
        let Ok(kind) = u16::try_from(kinds.len()) else {
            faults.add(|| place.error(format!("the limit is {} kinds of tile", u16::MAX)));
            break;
        };
        let speed = tile.speed.unwrap_or(Number::ONE);
        if let Some(demand) = Range::Positive.demand(speed, catalog.tick_rate()) {
            faults.add(|| {
                place.field("speed").error(format!("{speed} is out of range: it must be {demand}"))
            });
        }
        let tags = catalog.tag_set(&tile.tags, &place.field("tags"), faults);
        let (height, one_way, ladder) = (tile.height.to_f32(), tile.one_way, tile.ladder);
        kinds.push(Tile { glyph: *glyph, tags, height, speed, one_way, ladder });
        tiles.insert(*glyph, kind);
    }
    let mut meanings: FxHashMap<_, _> =
        tiles.iter().map(|(&glyph, &kind)| (glyph, Meaning { kind, entry: None })).collect();
    for (index, (glyph, actor)) in file.legend.iter().enumerate() {
        let legend = top.field("legend");
        if tiles.get(glyph).is_some_and(|&kind| kind > 1) {
            let error =
                || legend.key(index).error(format!("{glyph:?} is in both `tiles` and `legend`"));
            faults.add(|| {
                error()
                    .hint(format!("give the actor a character of its own, and `tile: {glyph:?}`"))
            });
        }
        let under = actor.tile.unwrap_or('.');
        let kind = tiles.get(&under).copied().unwrap_or_else(|| {
            let error =
                || legend.item(index).field("tile").error(format!("unknown tile {under:?}"));
            faults.add(|| error().hint("add it to `tiles`"));
            0
        });
        meanings.insert(*glyph, Meaning { kind, entry: Some(index as u32) });
    }
    (kinds, meanings)
}

/// Reports each `SetTile` of a tile that the level lacks.
pub(super) fn check_set_tiles(level: &Level, faults: &mut Faults) {
    let behaviours = level.catalog().behaviours().map(|(_, behaviour)| behaviour);
    let setters = behaviours.filter(|behaviour| behaviour.uses.effects.writes(Access::TILES));
    for (node, place) in setters.flat_map(Behaviour::nodes) {
        if let Node::Action(&Action::SetTile { tile, .. }) = node
            && level.map().kind_of(tile).is_none()
        {
            faults.add(|| level.map().unknown_tile(tile, &place.field("tile")));
        }
    }
}

impl Map {
    /// The error for a character that is none of its tiles.
    pub fn unknown_tile(&self, glyph: char, place: &Place) -> Diagnostic {
        const SHOWN: usize = 12;
        let known: Vec<_> =
            self.kinds().iter().take(SHOWN).map(|tile| format!("{:?}", tile.glyph)).collect();
        let hint = format!(
            "it has {}; a level adds one with `tiles: {{ {glyph:?}: (tags: []) }}`",
            known.join(", ")
        );
        place.error(format!("the map has no tile {glyph:?}")).hint(hint)
    }
}
