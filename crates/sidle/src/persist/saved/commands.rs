//! Gives names to what a host has commanded, and takes them away again.

use bevy_ecs::entity::Entity;
use sidle_format::{Map, cell_of};

use super::form::{SavedCommand, SavedCommands, SavedKind, SavedSubject};
use super::shift::Shift;
use crate::model::{ActorCommand, ActorId};
use crate::persist::commanded::{Commanded, Subject};

impl SavedKind {
    pub fn of(map: &Map, kind: u16) -> Self {
        let (tile, later) = (map.kinds()[usize::from(kind)], &map.kinds()[usize::from(kind) + 1..]);
        let hidden_by = later.iter().filter(|other| other.glyph == tile.glyph).count() as u16;
        Self { glyph: tile.glyph, hidden_by }
    }

    pub fn find(self, map: &Map) -> Option<u16> {
        let kinds = map.kinds().iter().enumerate().rev();
        let mut alike = kinds.filter(|(_, tile)| tile.glyph == self.glyph);
        alike.nth(self.hidden_by.into()).map(|(kind, _)| kind as u16)
    }
}

impl SavedCommands {
    pub fn of(commanded: &Commanded, index: impl Fn(ActorId) -> usize, map: &Map) -> Self {
        let Commanded { paused, focused, waiting, tiles } = commanded;
        let subject = |subject| match subject {
            Subject::Actor(id) => SavedSubject::Actor(index(id)),
            Subject::Guest(entity) => SavedSubject::Guest(entity.to_bits()),
        };
        let command = |command| match command {
            ActorCommand::Goto(state) => SavedCommand::Goto(state),
            ActorCommand::SetParam(name, value) => SavedCommand::SetParam(name, value.to_bits()),
            ActorCommand::Tell(signal) => SavedCommand::Tell(signal),
            ActorCommand::Knock(way, seconds) => SavedCommand::Knock(way, seconds.to_bits()),
        };
        Self {
            paused: paused.iter().copied().map(&index).collect(),
            focused: focused.iter().map(|&(id, on)| (index(id), subject(on))).collect(),
            waiting: waiting.iter().map(|(id, it)| (index(*id), command(it.clone()))).collect(),
            tiles: tiles.iter().map(|&(cell, kind)| (cell, SavedKind::of(map, kind))).collect(),
        }
    }

    /// `new_ids` has the id that each of the saved actors has now.
    pub(super) fn import(
        &self,
        new_ids: &[Option<ActorId>],
        map: &Map,
        shift: &Shift,
    ) -> Commanded {
        let id = |index: usize| *new_ids.get(index)?;
        let subject = |subject| match subject {
            SavedSubject::Actor(index) => id(index).map(Subject::Actor),
            SavedSubject::Guest(bits) => Entity::try_from_bits(bits).map(Subject::Guest),
        };
        let command = |command| match command {
            SavedCommand::Goto(state) => ActorCommand::Goto(state),
            SavedCommand::SetParam(name, bits) => {
                ActorCommand::SetParam(name, f64::from_bits(bits))
            }
            SavedCommand::Tell(signal) => ActorCommand::Tell(signal),
            SavedCommand::Knock(way, bits) => ActorCommand::Knock(way, f64::from_bits(bits)),
        };
        let Self { paused, focused, waiting, tiles } = self;
        let tiles = tiles.iter().filter_map(|(cell, kind)| {
            Some((cell_of(shift.apply(cell.as_vec2())), kind.find(map)?))
        });
        Commanded {
            paused: paused.iter().copied().filter_map(id).collect(),
            focused: focused.iter().filter_map(|&(it, on)| id(it).zip(subject(on))).collect(),
            waiting: (waiting.iter())
                .filter_map(|(it, waiting)| Some((id(*it)?, command(waiting.clone()))))
                .collect(),
            tiles: tiles.collect(),
        }
    }
}
