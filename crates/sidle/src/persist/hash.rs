//! One number for the whole state of a run.

use std::fmt;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Number, Stream};

use crate::compile::Library;
use crate::model::{Blackboard, Body, Clock, Facts, Pose, Run, Tail};
use crate::support::mixer::Mixer;
use crate::world::Actor;
use crate::world::caches::Caches;

/// Equal for equal states, on every platform. It leaves out the tick, so a run that repeats itself shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateHash(pub u64);

/// Sixteen hexadecimal digits.
impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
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
    let own = library.registry.base.catalog().shared().len();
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
        entity.get::<Blackboard>().into_iter().for_each(|blackboard| mixer.blackboard(blackboard));
    }
    StateHash(mixer.0)
}

impl Mixer {
    fn blackboard(&mut self, blackboard: &Blackboard) {
        self.pair(blackboard.state.ticks, blackboard.state.steps);
        self.pair(blackboard.stage.ticks, blackboard.stage.steps);
        self.pair(blackboard.waypoint, blackboard.last_moved.map_or(8, |way| way as u32));
        self.pair(
            blackboard.birth.map_or(0, |birth| birth.name.ordinal),
            (blackboard.drift + 0.0).to_bits(),
        );
        self.word(blackboard.stream.bits());
        self.vector(blackboard.course);
        self.words(blackboard.params.iter().map(|param| param.billionths() as u64));
        self.words(blackboard.edges.iter().map(|&edge| edge as u64));
        self.words(blackboard.presses.iter().map(|&press| press as u64));
        for spot in blackboard.remembered.iter() {
            self.vector(spot.at);
            self.vector(spot.facing);
        }
        blackboard.birth.iter().for_each(|birth| self.vector(birth.home));
    }
}
