//! The calls on a [`Sim`] that only tools need.

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle_format::{Diagnostics, Outcome, Probe, Tile};

use super::{Miss, Outlook, QuestionId};
use crate::compile::Library;
use crate::eval::Extensions;
use crate::eval::input_usage::InputUsage;
use crate::host::sim::Sim;
use crate::model::Touch;
use crate::persist::digest;
use crate::phases::react::questions;
use crate::phases::react::questions::{Question, Questions};
use crate::world::caches::Caches;
use crate::world::profiles;

/// What a solver, a test runner or a viewer asks of a [`Sim`].
pub trait SimTools {
    /// [`Sim::tick`] for a tool that counts ticks. Where a turn-based level would wait, this begins
    /// a turn in which the player does nothing.
    fn force_tick(&mut self) -> Result<Outcome, Diagnostics>;

    /// Whether an actor of this name is in the level or ever was.
    fn has_had(&self, name: &str) -> bool;

    /// Each cell whose tile play has changed, in reading order, with the tile that it has now.
    fn changed_tiles(&self) -> impl Iterator<Item = (IVec2, &Tile)>;

    /// Appends the words that the run's future depends on, for a search to know where it has been.
    /// Two states with the same words can go on in just the same ways. Unlike [`Sim::hash`] it
    /// leaves out what no behaviour can tell, such as time past every `After`, and it may change
    /// from one release to the next. It doesn't cover a host's own entities or words.
    fn search_key(&self, words: &mut Vec<u64>);

    /// Has [`Self::input_usage`] kept up from now on.
    fn track_input_usage(&mut self);

    /// What the latest tick asked of the player, after [`Self::track_input_usage`].
    fn input_usage(&self) -> Option<&InputUsage>;

    /// Whether to note why the rules of the [followed](Sim::follow) actor don't fire.
    fn track_misses(&mut self, is_wanted: bool);

    /// Those notes, since they were last taken.
    fn take_misses(&mut self) -> Vec<Miss>;

    /// What an actor is after and what it keeps an eye on. Asking changes nothing.
    fn outlook(&mut self, actor: Entity) -> Option<Outlook>;

    /// The latest tick's touches, in no order. It has at least those that a rule asks about.
    fn touches(&self) -> &[Touch];

    /// [`Sim::ask`] for many conditions in one go.
    fn ask_all<'a>(&mut self, all: impl IntoIterator<Item = (&'a str, Probe)>) -> Vec<QuestionId>;

    /// If the condition held when the latest tick's rules were read, a phrase for each value that it read, such as `"hp" is 3`.
    fn held_with_rules(&self, question: QuestionId) -> Option<&[String]>;

    /// Such phrases for the end of the latest tick.
    fn readings(&mut self, question: QuestionId) -> Vec<String>;

    /// Stops asking a question, which then takes no time and has no answer.
    fn forget_question(&mut self, question: QuestionId);

    /// Drops every question.
    fn forget_questions(&mut self);
}

impl SimTools for Sim {
    fn force_tick(&mut self) -> Result<Outcome, Diagnostics> {
        self.tick_unless(false, |_| {})
    }

    fn changed_tiles(&self) -> impl Iterator<Item = (IVec2, &Tile)> {
        let map = self.world().resource::<Library>().map();
        let cells = self.run().tiles.keys().map(|&index| map.cell(index as usize));
        cells.filter_map(|cell| Some((cell, map.tile(cell)?)))
    }

    fn has_had(&self, name: &str) -> bool {
        let (library, ordinals) = (self.world().resource::<Library>(), &self.run().ordinals);
        library.catalog().actor_named(name).is_some_and(|name| {
            let stem = library.catalog().stem(name.stem);
            let spawnable = library.catalog().behaviour_named(stem).is_some()
                || library.registry.base.catalog().actor_named(stem).is_none();
            library.placed(name).is_some()
                || self.world().resource::<Caches>().roster.named(name, library).is_some()
                || (spawnable
                    && ordinals.get(name.stem.index()).is_some_and(|&last| name.ordinal <= last))
        })
    }

    fn search_key(&self, words: &mut Vec<u64>) {
        digest::search_key(self.world(), words);
    }

    fn track_input_usage(&mut self) {
        let usage = InputUsage::new(self.level().catalog());
        self.world_mut().resource_mut::<Extensions>().usage = Some(usage);
    }

    fn input_usage(&self) -> Option<&InputUsage> {
        self.world().resource::<Extensions>().usage.as_ref()
    }

    fn track_misses(&mut self, is_wanted: bool) {
        self.world_mut().resource_mut::<Extensions>().misses = is_wanted.then(Mutex::default);
    }

    fn take_misses(&mut self) -> Vec<Miss> {
        let misses = self.world_mut().resource_mut::<Extensions>().into_inner().misses.as_mut();
        misses.and_then(|misses| misses.get_mut().ok()).map(std::mem::take).unwrap_or_default()
    }

    fn outlook(&mut self, actor: Entity) -> Option<Outlook> {
        profiles::refresh(self.world_mut());
        crate::host::refresh_indexes(self.world_mut());
        self.view(actor).map(|actor| actor.outlook())
    }

    fn touches(&self) -> &[Touch] {
        &self.world().resource::<Caches>().touches.all
    }

    fn ask_all<'a>(&mut self, all: impl IntoIterator<Item = (&'a str, Probe)>) -> Vec<QuestionId> {
        let level = self.level().clone();
        let questions = self.world_mut().get_resource_or_init::<Questions>().into_inner();
        let first = questions.asked;
        for (actor, probe) in all {
            questions
                .open
                .insert(questions.asked, Question::new(level.catalog().actor_named(actor), probe));
            questions.asked += 1;
        }
        let keys = first..questions.asked;
        profiles::refresh(self.world_mut());
        self.world_mut().run_system_cached_with(questions::read_at_end, first).ok();
        keys.map(QuestionId).collect()
    }

    fn held_with_rules(&self, question: QuestionId) -> Option<&[String]> {
        let question = self.question(question)?;
        (question.with_rules.holds == Some(true)).then_some(&question.readings)
    }

    fn readings(&mut self, QuestionId(key): QuestionId) -> Vec<String> {
        profiles::refresh(self.world_mut());
        self.world_mut().run_system_cached_with(questions::readings, key).unwrap_or_default()
    }

    fn forget_question(&mut self, QuestionId(key): QuestionId) {
        if let Some(mut questions) = self.world_mut().get_resource_mut::<Questions>() {
            questions.open.remove(&key);
        }
    }

    fn forget_questions(&mut self) {
        if let Some(mut questions) = self.world_mut().get_resource_mut::<Questions>() {
            questions.open.clear();
        }
    }
}
