//! Opens the snapshots of 0.1.1, which hold indexes and no names.
//!
//! The level is read again as that release would have read it, which gives each index its name.

mod fingerprint;
pub(super) mod layout;

use std::sync::Arc;

use sidle_format::{Access, ActorName, Diagnostics, Level, Map, Number, OtherBuiltIns, TagSet};

use self::layout::{OldBirth, OldMomentum, OldMotion, OldRecord, OldState, OldStride};
use super::digest::spawned_ordinals;
use super::saved::form::{SavedClock, SavedTail};
use super::snapshot::RestoreError;
use super::state::State;
use crate::compile::registry::{Addition, RuntimeRegistry};
use crate::compile::{Library, VariantId};
use crate::model::{
    ActorId, Blackboard, Clock, Controls, Elapsed, Emission, Facts, Momentum, Run, Signals,
    SpawnInfo, Stride, Tail,
};
use crate::world::record::{Motion, Record};
use crate::world::room::eviction::walls_on;

pub(crate) struct OldSnapshot {
    /// The level's fingerprint.
    pub level: u64,
    /// Each with the fingerprint of the behaviours that it brought in.
    pub additions: Vec<(Addition, u64)>,
    pub state: OldState,
}

fn released(name: &str) -> Option<&'static str> {
    let mut files =
        include_str!("built_ins.txt").split("\n=== ").filter_map(|file| file.split_once('\n'));
    Some(files.find(|(known, _)| known.trim_end() == name)?.1)
}

impl OldSnapshot {
    /// The version of the running level that its indexes are about, and the state.
    pub fn migrate(&self, running: &Library) -> Result<(Library, State), RestoreError> {
        let base = &running.registry.base;
        let as_released =
            |hide_files| base.with_built_ins(OtherBuiltIns { find: released, hide_files }).ok();
        // The project may since have made its own copy of a built-in behaviour.
        let versions = [as_released(false), as_released(true), Some(base.clone())];
        let compiled = versions.into_iter().flatten().map(|level| self.compile(level, running));
        // The first that is exact, or else the first that loads.
        let best =
            compiled.min_by_key(|version| (version.is_err(), !matches!(version, Ok((_, true)))));
        let (library, is_exact) =
            best.ok_or(RestoreError::OtherLevel)?.map_err(RestoreError::Behaviour)?;
        let state = self.state(&library).filter(|state| is_exact || fits(state, &library));
        Ok((
            library,
            state.ok_or(if is_exact { RestoreError::Damaged } else { RestoreError::OtherLevel })?,
        ))
    }

    /// With the host's additions, and whether every file is as it was.
    fn compile(&self, mut level: Level, running: &Library) -> Result<(Library, bool), Diagnostics> {
        let mut is_exact = fingerprint::of_level(&level) == self.level;
        let mut registry =
            RuntimeRegistry::new(level.clone(), running.registry.vocabulary.clone())?;
        for (addition, brought) in &self.additions {
            let known = level.catalog().behaviours().len();
            registry.add(&mut level, addition.clone())?;
            is_exact &= fingerprint::of_behaviours(level.catalog(), known) == *brought;
        }
        Ok((Library::compile(level, TagSet::NONE, Arc::new(registry)), is_exact))
    }

    /// `None` if some index is out of range.
    fn state(&self, library: &Library) -> Option<State> {
        let OldState { run, ids, actors } = &self.state;
        let sent = run.signals.sent.iter().map(|sent| Emission {
            signal: sent.signal,
            by: ActorId(sent.by.0),
            to: None,
            from: sent.from.into(),
        });
        let run = Run {
            tick: run.tick,
            outcome: run.outcome,
            ended_on: run.ended_on,
            shared: numbers(&run.shared),
            controls: Controls {
                waiting: run.controls.waiting.clone(),
                stick: run.controls.stick,
                ..Controls::default()
            },
            signals: Signals { sent: sent.collect(), heard: Vec::new() },
            seen: run.seen,
            ordinals: run.ordinals.clone(),
            ..Run::default()
        };
        let actors: Vec<_> =
            actors.iter().map(|old| record(old, library)).collect::<Option<_>>()?;
        actors.is_sorted_by(|a, b| a.id < b.id).then_some(State { run, ids: *ids, actors })
    }
}

fn numbers(billionths: &[i64]) -> Vec<Number> {
    billionths.iter().copied().map(Number::from_billionths).collect()
}

fn record(old: &OldRecord, library: &Library) -> Option<Record> {
    let (id, variant) = (ActorId(old.id.0), VariantId(old.breed.0));
    let behaviour = &library.catalog()[library.tables.variants.get(variant.index())?.behaviour];
    behaviour.states.get(old.state.index())?.stages.get(old.stage as usize)?;
    let is_spawned = old.memory.as_ref().is_some_and(|memory| memory.birth.is_some());
    let is_itself = library
        .start(id)
        .map_or(is_spawned, |(start, _)| !is_spawned && library.variant_of_start(start) == variant);
    let motion = match &old.motion {
        OldMotion::Cell(OldStride { at, from, facing, .. }, clock) => {
            let cell = Map::open().clamp((*at).into());
            Motion::Cell(Stride { from: *from, ..Stride::standing(cell, *facing) }, Clock(clock.0))
        }
        &OldMotion::Body(OldMomentum { velocity, rise, spin, remainder }) => {
            Motion::Body(Momentum { velocity, rise, spin, remainder, ..Momentum::default() })
        }
    };
    let is_whole = behaviour.body.is_cell() == matches!(motion, Motion::Cell(..))
        && behaviour.has_tail() == old.tail.is_some();
    let tail = old
        .tail
        .as_ref()
        .map(|SavedTail { segments, path }| Tail::new(segments.clone(), path.clone()));
    let elapsed = |SavedClock { ticks, steps }| Elapsed { ticks, steps, seed: 0 };
    let blackboard = old.memory.as_ref().map(|old| Blackboard {
        state: elapsed(old.state),
        stage: elapsed(old.stage),
        stream: old.stream.into(),
        params: numbers(&old.params),
        remembered: old.remembered.map(Into::into),
        waypoint: old.waypoint,
        route: old.route.clone(),
        edges: old.edges.iter().map(|&edge| edge.into()).collect(),
        presses: old.presses.clone(),
        last_moved: old.last_moved,
        course: old.course,
        drift: old.drift,
        birth: old.birth.as_ref().map(|&OldBirth { name, home }| SpawnInfo::new(name, home)),
        ..Blackboard::default()
    });
    (is_itself && is_whole && old.pose.is_finite()).then(|| Record {
        id,
        variant,
        state: old.state,
        stage: old.stage,
        pose: old.pose,
        facts: Facts::BLOCKED.when(old.facts.0 & 1 != 0) | Facts::MOVED.when(old.facts.0 & 2 != 0),
        touched: old.touched,
        motion,
        knock: None,
        tail: tail.map(Box::new),
        blackboard: blackboard.map(Box::new),
    })
}

/// Such a snapshot doesn't name its level. One whose files have been edited is taken for the same
/// while nothing that it holds tells against that.
fn fits(state: &State, library: &Library) -> bool {
    let (catalog, ordinals) = (library.catalog(), &state.run.ordinals);
    let is_spawnable = |name: ActorName| {
        let stem = catalog.stem(name.stem);
        catalog.behaviour_named(stem).is_some()
            || library.registry.additions.contains(&Addition::Name(stem.into()))
    };
    let is_in_place = |record: &Record| {
        let behaviour = library.behaviour(library.mode(record.mode(library)));
        let may_move = behaviour.uses.effects.writes(Access::POSITION | Access::HOST);
        let at_home = library.start(record.id).is_none_or(|(start, _)| start.at == record.pose.at);
        (at_home || may_move) && walls_on(record, library, &state.run.shared) == 0
    };
    let spawns: u64 = spawned_ordinals(library, ordinals).map(|name| u64::from(name.ordinal)).sum();
    let placed = library.level.starts().len();
    (placed as u64..=placed as u64 + spawns).contains(&(state.ids as u64))
        && state.run.shared.len() == catalog.shared().len()
        && library
            .tables
            .ordinals
            .iter()
            .enumerate()
            .all(|(stem, last)| ordinals.get(stem) >= Some(last))
        && spawned_ordinals(library, ordinals).all(is_spawnable)
        && state.actors.iter().all(is_in_place)
}
