//! The ground as it stays for a whole run, and how one kind of actor gets about on it.

use std::borrow::Cow;
use std::collections::HashMap;

use sidle::format::{Access, Behaviour, BehaviourId, Mobility, Template, Value, cells_covered};
use sidle::{IVec2, Map, TagSet, Tile};

use super::{actions, removes};
use crate::graph::without_platforms;
use crate::inventory::Inventory;

/// The map, with the actors that never move, change or leave made into tiles.
pub(super) struct Terrain<'a> {
    map: Cow<'a, Map>,
    /// The tiles alone, as far as they are sure to stop a box.
    side_on: Cow<'a, Map>,
}

impl<'a> Terrain<'a> {
    pub fn of(inventory: &Inventory<'a>) -> Self {
        let tiles = inventory.level.map();
        let map = with_fixtures(inventory).map_or(Cow::Borrowed(&**tiles), Cow::Owned);
        Self { map, side_on: without_platforms(tiles) }
    }

    pub fn map(&self) -> &Map {
        &self.map
    }
}

fn with_fixtures(inventory: &Inventory) -> Option<Map> {
    let (level, map) = (inventory.level, inventory.level.map());
    let blockers: TagSet =
        inventory.in_play().map(|(behaviour, _)| behaviour.blocked_by()).collect();
    let lasting_tags = |(id, behaviour): (BehaviourId, &Behaviour)| {
        let is_fixed = !behaviour.can_move()
            && !inventory.is_pushed(behaviour)
            && !actions(&inventory.nodes[id.index()]).any(removes);
        let always = behaviour.states.iter().fold(blockers, |tags, state| tags & state.tags);
        Some(always).filter(|&tags| is_fixed && tags != TagSet::NONE)
    };
    let lasting: Vec<_> = level.catalog().behaviours().map(lasting_tags).collect();
    let fixtures = level.starts().iter().filter_map(|start| {
        let id = level.behaviour_of(start);
        let tags = lasting[id.index()]?;
        let cells = cells_covered(start.at, None, level.catalog()[id].body.size());
        Some(cells.filter_map(move |cell| Some((map.index(cell)?, tags))))
    });
    let mut fixtures = fixtures.flatten().peekable();
    fixtures.peek()?;
    let (mut kinds, mut cells, mut known) =
        (map.kinds().to_vec(), map.cells().to_vec(), HashMap::new());
    for (index, tags) in fixtures {
        let kind = *known.entry((cells[index], tags)).or_insert_with(|| {
            let under = kinds[usize::from(cells[index])];
            kinds.push(Tile { tags: under.tags | tags, ..under });
            kinds.len() - 1
        });
        cells[index] = u16::try_from(kind).ok()?;
    }
    Map::new(map.size().x as usize, kinds, cells, map.wraps())
}

/// The most that an actor could do to get about, in any of its states.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Locomotion {
    pub mobility: Mobility,
    pub is_body: bool,
    pub is_box: bool,
    /// A body may pass over or under an actor, so only real tiles are sure to stop it.
    pub only_tiles: bool,
}

impl Locomotion {
    /// `None` if anything but its own move can put it elsewhere.
    pub fn of(template: &Template, inventory: &Inventory) -> Option<Self> {
        let (catalog, id) = (inventory.level.catalog(), template.behaviour.id);
        let behaviour = &catalog[id];
        let writes: Access =
            actions(&inventory.nodes[id.index()]).map(|it| it.effects().writes).collect();
        if writes.contains(Access::POSITION) || inventory.is_pushed(behaviour) {
            return None;
        }
        let is_box = behaviour.body.motor().is_side_on();
        let jumps = is_box || writes.contains(Access::VELOCITY);
        let is_body = !behaviour.body.is_cell();
        let climb = constant(&behaviour.climb, template, inventory).filter(|_| !jumps);
        let mobility = Mobility {
            blocked_by: behaviour
                .states
                .iter()
                .fold(TagSet::ALL, |tags, state| tags & state.blocked_by),
            climb: climb.unwrap_or(f32::INFINITY),
            diagonal: behaviour.moves().any(|movement| movement.is_diagonal()),
            wraps: !is_body && behaviour.body.size() == 1,
            size: behaviour.body.size(),
        };
        let only_tiles = is_body && (jumps || !inventory.level.map().is_flat());
        Some(Self { mobility, is_body, is_box, only_tiles })
    }

    /// The ground that is sure to stop it.
    pub fn ground<'a>(&self, inventory: &'a Inventory, terrain: &'a Terrain) -> &'a Map {
        match self {
            Self { is_box: true, .. } => &terrain.side_on,
            Self { only_tiles: true, .. } => inventory.level.map(),
            _ => terrain.map(),
        }
    }

    /// Whether the tiles let it step nowhere from a cell.
    pub fn is_shut_in(&self, cell: IVec2, map: &Map) -> bool {
        self.mobility.directions().all(|way| self.mobility.step(map, cell, way).is_none())
    }
}

/// A number of an actor's behaviour, unless play may change it.
pub(super) fn constant(value: &Value, template: &Template, inventory: &Inventory) -> Option<f32> {
    let catalog = inventory.level.catalog();
    let varies = catalog.is_written(&catalog[template.behaviour.id], value);
    (!varies).then(|| template.number(value, catalog).to_f32())
}
