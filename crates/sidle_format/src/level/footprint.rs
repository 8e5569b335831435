//! The room that an actor takes up, and whether each has it at the start.

use glam::{IVec2, Vec2};

use super::{Level, Start, Template};
use crate::link::Faults;
use crate::{Catalog, Map, Mobility, Outline, TagSet, Value, cell_of};

pub(super) struct Footprint {
    outline: Outline,
    /// The side of a Cell actor's square.
    size: u8,
    pub tail: usize,
    climb: f32,
    tags: TagSet,
    blocked_by: TagSet,
}

impl Footprint {
    pub fn of(template: &Template, catalog: &Catalog) -> Self {
        let behaviour = &catalog[template.behaviour.id];
        let state = &behaviour.states[template.first_state().index()];
        let number = |value: &Value| template.number(value, catalog);
        let tail = usize::try_from(number(&behaviour.tail).truncated()).unwrap_or(usize::MAX);
        Self {
            outline: behaviour.body.outline(|value| number(value).to_f32()),
            size: behaviour.body.size(),
            tail,
            climb: number(&behaviour.climb).to_f32(),
            tags: state.tags | if tail > 0 { TagSet::TAIL } else { TagSet::NONE },
            blocked_by: state.blocked_by,
        }
    }

    pub fn is_cell(&self) -> bool {
        matches!(self.outline, Outline::Square(_))
    }

    pub fn cells(&self, at: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        self.outline.cells(at)
    }

    /// A cell whose tile would stop it from being at `at`, or that lies beyond the edge.
    pub fn obstacle(&self, at: Vec2, map: &Map) -> Option<IVec2> {
        let mobility = Mobility { size: self.size, ..Mobility::blocked_by(self.blocked_by) };
        let reach = mobility.ground(map, cell_of(at)) + self.climb;
        let stops = |tile| self.outline.is_stopped_by(tile, self.blocked_by, reach);
        self.cells(at).find(|&cell| map.tile(cell).is_none_or(stops))
    }

    fn blocks_or_is_blocked_by(&self, tags: TagSet, blocked_by: TagSet) -> bool {
        self.blocked_by.meets(tags) || blocked_by.meets(self.tags)
    }
}

/// Refuses actors that start in a tile, or in an actor, that blocks them.
pub(super) fn check(level: &Level, footprints: &[Footprint], faults: &mut Faults) {
    let (map, catalog, starts) = (level.map(), level.catalog(), level.starts());
    let footprint = |start: usize| &footprints[starts[start].template.index()];
    let name = |start: usize| catalog.actor_name(starts[start].name);
    let indexes =
        |start: usize| footprint(start).cells(starts[start].at).filter_map(|cell| map.index(cell));

    let mut users = vec![0_u8; map.cells().len()];
    for (start, &Start { at, .. }) in starts.iter().enumerate() {
        if let Some(cell) = footprint(start).obstacle(at, map) {
            faults.add(|| {
                let IVec2 { x, y } = cell;
                let trouble = match map.tile(cell) {
                    None => "partly outside the map".into(),
                    Some(tile) if tile.tags.meets(TagSet::WALL) => {
                        format!("in the wall at ({x}, {y})")
                    }
                    Some(tile) => {
                        format!("in the tile {:?} at ({x}, {y}), which blocks it", tile.glyph)
                    }
                };
                let place = level.place_of(start);
                let error = place.error(format!("`{}` starts {trouble}", name(start)));
                let move_it = level.editor_of(&place).map_or("move it".into(), |_| level.how_to_move(&place));
                let Vec2 { x, y } = at;
                error.hint(match footprint(start).outline {
                    _ if cell == cell_of(at) => level.how_to_move(&place),
                    Outline::Disc(radius) => format!("it is at ({x}, {y}), and its radius of {radius} reaches that far; {move_it}, or make it smaller"),
                    Outline::Square(size) => format!("it covers {size} × {size} cells, with ({x}, {y}) at the top left; {move_it}"),
                    Outline::Box(size) => format!("it is {} wide and {} high, with its feet at the bottom of ({x}, {y}); {move_it}, or make it smaller", size.x, size.y),
                })
            });
        }
        indexes(start).for_each(|index| users[index] = users[index].saturating_add(1));
    }

    let shared =
        |start| indexes(start).filter(|&index| users[index] > 1).map(move |index| (index, start));
    let mut sharers: Vec<_> = (0..starts.len()).flat_map(shared).collect();
    sharers.sort_unstable();
    for group in sharers.chunk_by(|a, b| a.0 == b.0) {
        if let Some((earlier, later)) =
            first_clash(group, |start| (starts[start].at, footprint(start)), map)
        {
            faults.add(|| {
                let message = format!(
                    "`{}` starts in `{}`, and one blocks the other",
                    name(later),
                    name(earlier)
                );
                let place = level.place_of(later);
                let there = level.editor_of(&place).map(|editor| format!(" in {editor}"));
                let there = there.unwrap_or_default();
                place
                    .error(message)
                    .hint(format!("move one of them{there}, or change `blocked_by`"))
            });
        }
    }
}

/// The first two of the actors in one cell that are in each other's way.
fn first_clash<'a>(
    group: &[(usize, usize)],
    actor: impl Fn(usize) -> (Vec2, &'a Footprint),
    map: &Map,
) -> Option<(usize, usize)> {
    let (mut tags, mut blocked_by) = (TagSet::NONE, TagSet::NONE);
    group.iter().enumerate().find_map(|(before, &(_, later))| {
        let (at, me) = actor(later);
        let worth_a_look = me.blocks_or_is_blocked_by(tags, blocked_by);
        (tags, blocked_by) = (tags | me.tags, blocked_by | me.blocked_by);
        let clashes = |&earlier: &usize| {
            let (there, other) = actor(earlier);
            let apart = match (me.outline, other.outline) {
                // Discs may be packed as tightly as a crowd packs itself.
                (Outline::Disc(a), Outline::Disc(b)) => {
                    at.distance(there) >= a + b - a.min(b) / 2.0
                }
                (Outline::Square(_), _) | (_, Outline::Square(_)) => false,
                (mine, theirs) => mine.separation(at, theirs, there) > -1e-3,
            };
            let above = (map.height(cell_of(at)) - map.height(cell_of(there))).abs() >= 1.0;
            me.blocks_or_is_blocked_by(other.tags, other.blocked_by) && !apart && !above
        };
        let mut earlier =
            group[..if worth_a_look { before } else { 0 }].iter().map(|&(_, start)| start);
        earlier.find(clashes).map(|earlier| (earlier, later))
    })
}
