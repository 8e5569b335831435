//! The part of a state that its future depends on.
//!
//! Invariant: states with equal words can go on in just the same ways, so leaving something out
//! needs a reason. Structs are taken apart in full, so that a new field can't be forgotten.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{ActorName, Behaviour, Number, ParamSpec, StemId, Value};

use crate::compile::{Library, Mode};
use crate::eval::input_usage::stick_lasts;
use crate::model::{
    Blackboard, Body, Clock, Elapsed, Facts, Location, Momentum, Pose, Run, SpawnInfo, Stride,
    Tail, Touches,
};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::roster::Roster;

struct Writer<'a> {
    words: &'a mut Vec<u64>,
    library: &'a Library,
    run: &'a Run,
}

pub(crate) fn write(world: &World, words: &mut Vec<u64>) {
    let Caches { roster, touches, .. } = world.resource();
    let mut writer = Writer { words, library: world.resource(), run: world.resource() };
    writer.run(world, roster);
    for entity in roster.entities().filter_map(|entity| world.get_entity(entity).ok()) {
        writer.actor(entity, touches);
    }
}

impl Writer<'_> {
    fn word(&mut self, word: u64) {
        self.words.push(word);
    }

    fn pair(&mut self, high: u32, low: u32) {
        self.word(u64::from(high) << 32 | u64::from(low));
    }

    fn vector(&mut self, vector: Vec2) {
        self.pair(vector.x.to_bits(), vector.y.to_bits());
    }

    fn spot(&mut self, Location { at, facing }: Location) {
        self.vector(at);
        self.vector(facing);
    }

    fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.word(items.len() as u64);
        items.for_each(|item| write(self, item));
    }

    /// A param that nothing reads, such as a score, changes nothing.
    fn params(&mut self, specs: &[ParamSpec], values: &[Number]) {
        self.list(specs.iter().zip(values), |writer, (spec, value)| {
            writer.word(if spec.is_read { value.billionths() as u64 } else { 0 })
        });
    }

    fn run(&mut self, world: &World, roster: &Roster) {
        let Run {
            outcome,
            shared,
            controls,
            signals,
            seen,
            ordinals,
            tick: _,
            ended_on: _,
            ended_by: _,
            fault: _,
        } = self.run;
        let catalog = self.library.catalog();
        self.word(*outcome as u64);
        self.word(seen.0);
        self.params(catalog.shared(), shared);
        // Otherwise it is never read, or can be pointed anywhere just before it is.
        self.vector(if stick_lasts(catalog) { controls.stick } else { Vec2::ZERO });
        self.list(signals.sent.iter(), |writer, sent| {
            // Ids only order actors, so a sender is known by how many come before it.
            let ids = roster.entities().filter_map(|entity| Some(world.get::<Actor>(entity)?.id));
            let rank = ids.take_while(|&id| id < sent.by).count() as u32;
            let is_there = roster.entity(sent.by).is_some();
            writer.pair(sent.signal.index() as u32, rank << 1 | u32::from(is_there));
            writer.spot(sent.from);
        });
        // The names that spawns will get.
        for (_, behaviour) in catalog.behaviours() {
            let stem = catalog.actor_named(&behaviour.name).unwrap_or_default().stem;
            let last = ordinals.get(stem.index()).copied().unwrap_or(0);
            self.word(if behaviour.uses.draws { last } else { self.ordinal(stem, last) }.into());
        }
    }

    /// Apart from seeding a stream, an ordinal matters only up to the last that a `Named` asks for.
    fn ordinal(&self, stem: StemId, ordinal: u32) -> u32 {
        let named = self.library.catalog().targeted().filter(|name| name.stem == stem);
        ordinal.min(named.map(|name| name.ordinal.saturating_add(1)).max().unwrap_or(0))
    }

    fn actor(&mut self, entity: EntityRef, touches: &Touches) {
        let Ok((actor, pose, facts)) = entity.get_components::<(&Actor, &Pose, &Facts)>() else {
            return;
        };
        let (mode, &Pose { at, height, facing }) = (self.library.mode(actor.mode), pose);
        let placed = self.library.start(actor.id).map_or(u32::MAX, |_| actor.id.0);
        self.pair(placed, actor.mode.index() as u32);
        self.spot(Location { at, facing });
        // An `If` in the next Decide may still ask about the latest tick.
        self.pair(height.to_bits(), (*facts & Facts::OBSERVED).case() as u32);
        self.word(if facts.has(Facts::TOUCHED) { touches.felt_by(entity.id()).0 } else { 0 });
        if let Ok((stride, clock)) = entity.get_components::<(&Stride, &Clock)>() {
            self.word(clock.woken(mode.rate, *facts).telling_bits());
            // `Steer` refuses to go back on its latest step.
            let went = stride.direction().filter(|_| self.library.behaviour(mode).uses.steers);
            self.word(went.map_or(u64::MAX, |way| way as u64));
        } else if let Some(Body { momentum, physique: _ }) = entity.get() {
            let &Momentum { velocity, rise, spin, remainder } = momentum;
            [velocity, spin, remainder].into_iter().for_each(|vector| self.vector(vector));
            self.word(rise.to_bits().into());
        }
        if let Some(Tail { segments, path }) = mode.has_tail.then(|| entity.get()).flatten() {
            for points in [segments, path] {
                self.list(points.iter(), |writer, point| {
                    writer.vector(point.at);
                    writer.word(point.height.to_bits().into());
                });
            }
        }
        if let Some(blackboard) = entity.get() {
            self.blackboard(blackboard, mode);
        }
    }

    fn blackboard(&mut self, blackboard: &Blackboard, mode: &Mode) {
        let Blackboard {
            state,
            stage,
            stream,
            params,
            remembered,
            waypoint,
            route,
            edges,
            presses,
            last_moved,
            course,
            drift,
            birth,
        } = blackboard;
        let behaviour = self.library.behaviour(mode);
        if behaviour.uses.timed {
            let own = self.library.params(mode, params);
            for spent in [state, stage] {
                let Elapsed { ticks, steps } = self.folded(*spent, behaviour, own);
                self.pair(ticks, steps);
            }
        }
        self.word(if behaviour.uses.draws { stream.bits() } else { 0 });
        self.params(&behaviour.params, params);
        self.list(remembered.iter().copied(), Self::spot);
        self.pair(*waypoint, drift.to_bits());
        self.list(route.iter().copied(), Self::vector);
        self.list(edges.iter(), |writer, &edge| writer.word(edge as u64));
        self.list(presses.iter(), |writer, &press| writer.word(press as u64));
        self.word(last_moved.map_or(u64::MAX, |way| way as u64));
        self.vector(*course);
        self.list(
            birth.iter(),
            |writer, &SpawnInfo { name: ActorName { stem, ordinal }, home }| {
                writer.pair(stem.index() as u32, writer.ordinal(stem, ordinal));
                writer.vector(home);
            },
        );
    }

    /// The least time and steps that every `After`, `Every` and `Steps` will always take for the same.
    fn folded(&self, spent: Elapsed, behaviour: &Behaviour, own: &[Number]) -> Elapsed {
        let (catalog, uses) = (self.library.catalog(), &behaviour.uses);
        let fixed = |value: &Value| {
            let changes = catalog.is_written(behaviour, value);
            (!changes).then(|| value.get(own, &self.run.shared).billionths() as u128)
        };
        let (unit, rate) = (Number::UNIT as u128, u128::from(catalog.tick_rate()));
        let longest = |values: &[Value]| {
            values.iter().try_fold(0, |longest, value| Some(fixed(value)?.max(longest)))
        };
        let ticks = || {
            // `Every` tells time 0 from its other multiples.
            let horizon = (longest(&uses.afters)? * rate).div_ceil(unit).max(1);
            let period = uses.everys.iter().try_fold(1_u128, |period, every| {
                let duration = fixed(every)? * rate;
                let own_period = duration / gcd(duration, unit);
                period.checked_mul(own_period / gcd(own_period, period))
            })?;
            Some(horizon + u128::from(spent.ticks).checked_sub(horizon)? % period)
        };
        let steps = longest(&uses.steps).map(|most| (most / unit).min(spent.steps.into()));
        Elapsed {
            ticks: ticks().map_or(spent.ticks, |ticks| ticks as u32),
            steps: steps.map_or(spent.steps, |steps| steps as u32),
        }
    }
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
