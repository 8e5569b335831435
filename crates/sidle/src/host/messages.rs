//! What the engine tells a host that listens.

use bevy_ecs::prelude::*;
use sidle_format::{Outcome, StateId, TagSet};

use super::Host;
use crate::compile::Library;
use crate::eval::{Extensions, Transition};
use crate::model::{ActorId, Facts, Run, Touch};
use crate::persist::draft;
use crate::support::system_state::with_state;
use crate::world::Actor;
use crate::world::caches::Caches;

/// An actor tried to move and didn't. Observe writes it, on each tick that this is so.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocked {
    /// The actor.
    pub actor: Entity,
}

/// An actor followed a `goto`, perhaps to the state that it was in. React writes it.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
pub struct StateChanged {
    /// The actor.
    pub actor: Entity,
    /// The name of the state that it left.
    pub from: Box<str>,
    /// The name of the one that it entered.
    pub to: Box<str>,
}

/// A rule has won or lost the run. React writes it, once.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ended {
    /// `Won` or `Lost`.
    pub outcome: Outcome,
}

/// A message that the engine writes: [`Touch`], [`Blocked`], [`StateChanged`] or [`Ended`].
pub trait Report: Message + sealed::Sealed {}

impl<M: Message + sealed::Sealed> Report for M {}

mod sealed {
    pub trait Sealed {
        const BIT: u8;
    }
}

impl sealed::Sealed for Touch {
    const BIT: u8 = 1;
}

impl sealed::Sealed for Blocked {
    const BIT: u8 = 2;
}

impl sealed::Sealed for StateChanged {
    const BIT: u8 = 4;
}

impl sealed::Sealed for Ended {
    const BIT: u8 = 8;
}

#[derive(Default)]
pub(crate) struct Subscriptions {
    wanted: u8,

    /// One for each queue that nothing else, such as a Bevy app, keeps short.
    sweepers: Vec<fn(&mut World)>,

    /// The outcome that the host knows of.
    pub told: Outcome,
}

impl Subscriptions {
    pub fn is_wanted(&self) -> bool {
        self.wanted != 0
    }

    fn wants<M: Report>(&self) -> bool {
        self.wanted & M::BIT != 0
    }
}

/// `felt` counts only for touches.
pub(super) fn listen<M: Report>(world: &mut World, felt: TagSet) {
    let is_new = !world.contains_resource::<Messages<M>>();
    world.init_resource::<Messages<M>>();
    let subscriptions = &mut world.get_resource_or_init::<Host>().into_inner().subscriptions;
    subscriptions.wanted |= M::BIT;
    if is_new {
        subscriptions.sweepers.push(|world| {
            world.get_resource_mut::<Messages<M>>().into_iter().for_each(|mut all| all.update())
        });
    }
    let mut extensions = world.get_resource_or_init::<Extensions>();
    if M::BIT == <StateChanged as sealed::Sealed>::BIT {
        extensions.transitions.get_or_insert_default();
    }
    if M::BIT == <Touch as sealed::Sealed>::BIT && extensions.felt | felt != extensions.felt {
        extensions.felt |= felt;
        draft::mark_stale(world);
    }
}

/// Drops the messages of the tick before last.
pub(crate) fn sweep(world: &mut World) {
    for index in 0..world.resource::<Host>().subscriptions.sweepers.len() {
        world.resource::<Host>().subscriptions.sweepers[index](world);
    }
}

/// Both kinds come in actor order.
pub(crate) fn after_observe(world: &mut World) {
    let subscriptions = &world.resource::<Host>().subscriptions;
    let blocks = subscriptions.wants::<Blocked>();
    if subscriptions.wants::<Touch>() {
        let felt = world.resource::<Extensions>().felt;
        let id = |entity| world.get::<Actor>(entity).map_or(ActorId::GUEST, |actor| actor.id);
        let mut touches = world.resource::<Caches>().touches.all.clone();
        touches.retain(|touch| touch.tags.meets(felt));
        touches.sort_by_cached_key(|Touch { actor, other, tags }| {
            (id(*actor), other.map(id), tags.0, *other)
        });
        touches.dedup();
        world.write_message_batch(touches);
    }
    if blocks {
        let mut blocked =
            with_state::<Query<(Entity, &Actor, &Facts)>, _>(world, |world, actors| {
                let blocked =
                    actors.get(world).into_iter().flatten().filter(|(.., facts)| facts.blocked());
                Vec::from_iter(blocked.map(|(entity, actor, _)| (actor.id, entity)))
            });
        blocked.sort_unstable();
        world.write_message_batch(blocked.into_iter().map(|(_, actor)| Blocked { actor }));
    }
}

pub(crate) fn after_react(world: &mut World) {
    if !world.resource::<Host>().subscriptions.is_wanted() {
        return;
    }
    let outcome = world.resource::<Run>().outcome;
    let subscriptions = &mut world.resource_mut::<Host>().into_inner().subscriptions;
    let is_news = std::mem::replace(&mut subscriptions.told, outcome) != outcome
        && subscriptions.wants::<Ended>();
    let transitions = world.resource_mut::<Extensions>().transitions.as_mut().map(std::mem::take);
    if let Some(transitions) = transitions.filter(|transitions| !transitions.is_empty()) {
        let level = world.resource::<Library>().level.clone();
        world.write_message_batch(transitions.into_iter().map(
            |Transition { actor, behaviour, from, to }| {
                let name =
                    |state: StateId| level.catalog()[behaviour].states[state.index()].name.clone();
                StateChanged { actor, from: name(from), to: name(to) }
            },
        ));
    }
    if is_news && outcome != Outcome::Running {
        world.write_message(Ended { outcome });
    }
}
