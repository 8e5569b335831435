//! The state of a run that belongs to no one actor.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use sidle_format::{
    ActorName, Catalog, Diagnostic, Input, Level, Number, Outcome, Place, StemId, TagSet,
};

use super::{ActorId, Controls, Encounters, Jams, Signals, Tail};

/// The kind of tile in each cell, by its place in reading order, that play has made differ from the level's.
pub(crate) type TileEdits = BTreeMap<u32, u16>;

/// How the run stands, and the way in for the player's input.
#[derive(Resource, Clone, Debug, Default)]
pub struct Run {
    pub(crate) tick: u32,
    pub(crate) outcome: Outcome,
    pub(crate) ended_on: Option<u32>,
    pub(crate) shared: Vec<Number>,
    pub(crate) controls: Controls,
    pub(crate) signals: Signals,
    pub(crate) encounters: Encounters,
    pub(crate) jams: Jams,
    /// Every tag that something has had, for `Cleared`.
    pub(crate) seen: TagSet,
    /// For each stem, the highest ordinal given so far.
    pub(crate) ordinals: Vec<u32>,
    pub(crate) tiles: TileEdits,
    pub(crate) fault: Option<Diagnostic>,
    pub(crate) ended_by: Option<(Entity, Place)>,
}

impl Run {
    /// `ordinals` are those of the level's own actors.
    pub(crate) fn new(level: &Level, ordinals: &[u32]) -> Self {
        let shared = level.catalog().shared().iter().map(|param| param.value).collect();
        Self {
            shared,
            controls: Controls::new(level),
            ordinals: ordinals.to_vec(),
            ..Self::default()
        }
    }

    /// How many ticks have run. The level as loaded is tick 0.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// How many turns have begun, if the level is turn-based.
    pub fn turn(&self) -> Option<u32> {
        self.controls.turns.map(|turns| turns.begun)
    }

    /// Whether a turn-based level is between turns, with no input to begin the next.
    /// No tick runs while it is.
    pub fn is_waiting(&self) -> bool {
        self.controls.is_between_turns() && self.controls.waiting.is_empty()
    }

    /// Won, lost, or neither yet. Once won or lost, it stays so.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Who won or lost the run, and by the rule, state or stage that is written where.
    /// A snapshot that has been serialised doesn't keep this.
    pub fn ended_by(&self) -> Option<(Entity, &Place)> {
        self.ended_by.as_ref().map(|(entity, place)| (*entity, place))
    }

    /// The first time that play went over a limit, or that a spawn, a command or a custom system of the
    /// host's failed. What was at fault was left out.
    pub fn fault(&self) -> Option<&Diagnostic> {
        self.fault.as_ref()
    }

    /// The same, and forgets it, so that the next one shows and a [`Sim`](crate::Sim) goes on.
    pub fn take_fault(&mut self) -> Option<Diagnostic> {
        self.fault.take()
    }

    /// Gives the player's input, which arrives at the next Decide.
    /// In a turn-based level each input is one turn, and waits for those sent before it.
    pub fn send(&mut self, input: impl Into<Input>) {
        self.controls.waiting.push(input.into());
    }

    /// Every actor that it refers to, some of whom may have gone.
    pub(crate) fn ids_mut(&mut self) -> impl Iterator<Item = &mut ActorId> {
        let sent = self.signals.sent.iter_mut();
        let ends = sent.flat_map(|sent| sent.to.iter_mut().chain([&mut sent.by]));
        ends.chain(self.encounters.ids_mut())
            .chain(self.jams.ids_mut())
            .filter(|id| **id != ActorId::GUEST)
    }

    pub(crate) fn note_fault(&mut self, fault: Option<Diagnostic>) {
        self.fault = self.fault.take().or(fault);
    }

    /// Takes in the shared params of behaviours that a host has added.
    pub(crate) fn cover_shared(&mut self, catalog: &Catalog) {
        let added = catalog.shared().iter().skip(self.shared.len());
        self.shared.extend(added.map(|param| param.value));
    }

    /// Within one tick, `Lost` beats `Won`.
    pub(crate) fn end(&mut self, outcome: Outcome, by: Entity, place: &Place) {
        if *self.ended_on.get_or_insert(self.tick) == self.tick && outcome > self.outcome {
            (self.outcome, self.ended_by) = (outcome, Some((by, place.clone())));
        }
    }

    pub(crate) fn note_tags(&mut self, tags: TagSet, tail: Option<&Tail>) {
        self.seen |= tags;
        if tail.is_some_and(|tail| !tail.segments.is_empty()) {
            self.seen |= TagSet::TAIL;
        }
    }

    pub(crate) fn note_name(&mut self, name: ActorName) {
        note_ordinal(&mut self.ordinals, name);
    }

    pub(crate) fn new_name(&mut self, stem: StemId) -> ActorName {
        let last = self.ordinals.get(stem.index()).copied().unwrap_or(0);
        let name = ActorName { stem, ordinal: last.saturating_add(1) };
        self.note_name(name);
        name
    }
}

/// Keeps the highest ordinal of each stem.
pub(crate) fn note_ordinal(ordinals: &mut Vec<u32>, ActorName { stem, ordinal }: ActorName) {
    if ordinals.len() <= stem.index() {
        ordinals.resize(stem.index() + 1, 0);
    }
    ordinals[stem.index()] = ordinal.max(ordinals[stem.index()]);
}
