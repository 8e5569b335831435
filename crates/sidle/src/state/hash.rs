//! One number for the whole state of a run.

use std::fmt;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Number, Stream};

use super::Run;
use super::caches::Caches;
use crate::actor::{Actor, Body, Clock, Facts, Memory, Pose, Tail};
use crate::library::Library;

/// Equal for equal states, on every platform. It leaves out the tick, so a run that repeats itself shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateHash(pub u64);

/// Sixteen hexadecimal digits.
impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Goldens store what this gives, so it can't be a library's hasher, which may change.
pub(super) struct Mixer(pub u64);

impl Mixer {
    #[inline]
    pub fn word(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = (product as u64 ^ (product >> 64) as u64).wrapping_add(0x2545_f491_4f6c_dd1d);
    }

    #[inline]
    pub fn pair(&mut self, high: u32, low: u32) {
        self.word(u64::from(high) << 32 | u64::from(low));
    }

    /// Adding 0 makes -0 into 0.
    #[inline]
    pub fn vector(&mut self, vector: Vec2) {
        self.pair((vector.x + 0.0).to_bits(), (vector.y + 0.0).to_bits());
    }

    pub fn words(&mut self, words: impl ExactSizeIterator<Item = u64>) {
        self.word(words.len() as u64);
        words.for_each(|word| self.word(word));
    }

    fn memory(&mut self, memory: &Memory) {
        self.pair(memory.state.ticks, memory.state.steps);
        self.pair(memory.stage.ticks, memory.stage.steps);
        self.pair(memory.waypoint, memory.last_moved.map_or(8, |way| way as u32));
        self.pair(
            memory.birth.map_or(0, |birth| birth.name.ordinal),
            (memory.drift + 0.0).to_bits(),
        );
        self.word(memory.stream.bits());
        self.vector(memory.course);
        self.words(memory.params.iter().map(|param| param.billionths() as u64));
        self.words(memory.edges.iter().map(|&edge| edge as u64));
        self.words(memory.presses.iter().map(|&press| press as u64));
        for spot in memory.remembered.iter() {
            self.vector(spot.at);
            self.vector(spot.facing);
        }
        memory.birth.iter().for_each(|birth| self.vector(birth.home));
    }
}

pub(crate) fn hash(world: &World) -> StateHash {
    let (library, run, roster) =
        (world.resource::<Library>(), world.resource::<Run>(), &world.resource::<Caches>().roster);
    let (catalog, mut mixer) = (library.catalog(), Mixer(1));
    // By name and in a sum, since their indexes depend on the order in which behaviours were loaded.
    let named =
        |name: &str, number: Number| Stream::new(number.billionths() as u64, name, 0).bits();
    // Merely loading another behaviour changes no hash.
    let own = library.annex.base.catalog().shared().len();
    let shared = (catalog.shared().iter().zip(&run.shared).enumerate())
        .filter(|&(index, (param, &value))| index < own || value != param.value)
        .map(|(_, (param, &value))| named(&param.name, value));
    let signals =
        run.signals.sent.iter().map(|sent| named(catalog.signal_name(sent.signal), Number::MAX));
    mixer.word(shared.chain(signals).fold(run.outcome as u64, u64::wrapping_add));
    mixer.vector(run.controls.stick);
    for entity in roster.entities().filter_map(|entity| world.get_entity(entity).ok()) {
        let Ok((actor, pose, facts)) = entity.get_components::<(&Actor, &Pose, &Facts)>() else {
            continue;
        };
        let mode = library.mode(actor.mode);
        mixer.pair(
            library.start(actor.id).map_or(u32::MAX, |_| actor.id.0),
            u32::from(facts.blocked()) << 1 | u32::from(facts.moved()),
        );
        mixer.pair(mode.state.index() as u32, mode.stage);
        mixer.vector(pose.at);
        mixer.vector(pose.facing);
        if let Some(clock) = entity.get::<Clock>() {
            mixer.word(clock.woken(mode.rate, *facts).significant_bits());
        } else if let Some(Body { momentum, .. }) = entity.get() {
            [
                momentum.velocity,
                momentum.spin,
                momentum.remainder,
                Vec2::new(pose.height, momentum.rise),
            ]
            .into_iter()
            .for_each(|vector| mixer.vector(vector));
        }
        if let Some(tail) = entity.get::<Tail>() {
            mixer.word(tail.segments.len() as u64);
            tail.segments().for_each(|segment| mixer.vector(segment.at));
        }
        entity.get::<Memory>().into_iter().for_each(|memory| mixer.memory(memory));
    }
    StateHash(mixer.0)
}
