//! Tells a host what has happened: by message if it listens, and by event if it observes.
//!
//! Invariant: a report is built only for an actor that someone would hear it of.

use std::marker::PhantomData;

use bevy_ecs::event::EventKey;
use bevy_ecs::observer::CachedObservers;
use bevy_ecs::prelude::*;
use sidle_format::StateId;

use crate::compile::Library;
use crate::eval::Extensions;
use crate::model::{Deed, Emitted, Occurrence, Report, StateChanged};
use crate::motors::host::poses;
use crate::world::caches::Caches;

/// Who wants one kind of report.
#[derive(Clone, Copy)]
pub(crate) struct Audience<'w> {
    pub listens: bool,
    observers: Option<&'w CachedObservers>,
}

impl<'w> Audience<'w> {
    pub fn of<E: Report + Event>(world: &'w World) -> Self {
        let observers =
            world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key));
        Self { listens: world.resource::<Extensions>().listened.has::<E>(), observers }
    }

    pub fn is_empty(self) -> bool {
        !self.listens && !self.observes_all() && self.observed().next().is_none()
    }

    pub fn observes_all(self) -> bool {
        self.observers.is_some_and(|observers| !observers.global_observers().is_empty())
    }

    /// The entities that have observers of their own.
    pub fn observed(self) -> impl Iterator<Item = Entity> {
        self.observers.into_iter().flat_map(|it| it.entity_observers().keys().copied())
    }

    pub fn observes(self, entity: Entity) -> bool {
        self.observes_all()
            || self.observers.is_some_and(|it| it.entity_observers().contains_key(&entity))
    }
}

/// Says quickly that a kind of report has never had an observer.
pub(crate) struct Observers<E>(EventKey, PhantomData<E>);

impl<E: Event> FromWorld for Observers<E> {
    fn from_world(world: &mut World) -> Self {
        Self(world.register_event_key::<E>(), PhantomData)
    }
}

impl<E> Observers<E> {
    #[inline]
    pub fn may_exist(&self, world: &World) -> bool {
        world.observers().try_get_observers(self.0).is_some()
    }
}

/// Runs a host's own code in the midst of a tick, and obeys what it does to poses.
pub(crate) fn call_host(world: &mut World, call: impl FnOnce(&mut World)) {
    poses::mark_synced(world);
    call(world);
    world.flush();
    poses::sync_teleports(world);
}

enum News {
    StateChanged(StateChanged),
    Emitted(Emitted),
}

/// Tells of the `goto`s and the `Emit`s of the actions that have just been done, in their order.
pub(crate) fn announce_deeds(world: &mut World) {
    let occurrences = &world.resource::<Extensions>().occurrences;
    if occurrences.is_empty() {
        return;
    }
    let (changes, signals) = (Audience::of::<StateChanged>(world), Audience::of::<Emitted>(world));
    let (catalog, roster) =
        (world.resource::<Library>().catalog(), &world.resource::<Caches>().roster);
    let news = |&Occurrence { actor, entity, what }: &Occurrence| {
        let actor = roster.entity(actor).unwrap_or(entity);
        let audience = if let Deed::Goto { .. } = what { changes } else { signals };
        let is_observed = audience.observes(actor);
        let is_wanted = (is_observed || audience.listens) && actor != Entity::PLACEHOLDER;
        is_wanted.then(|| match what {
            Deed::Goto { behaviour, from, to } => {
                let name = |state: StateId| catalog[behaviour].states[state.index()].name.clone();
                let change = StateChanged { actor, from: name(from), to: name(to) };
                (News::StateChanged(change), is_observed)
            }
            Deed::Emit(signal) => {
                let signal = catalog.signal_name(signal).into();
                (News::Emitted(Emitted { actor, signal }), is_observed)
            }
        })
    };
    let is_heard = !(changes.is_empty() && signals.is_empty());
    let mut all =
        if is_heard { Vec::from_iter(occurrences.iter().filter_map(news)) } else { vec![] };
    let listens = (changes.listens, signals.listens);
    world.resource_mut::<Extensions>().occurrences.clear();
    for (news, _) in &all {
        match news {
            News::StateChanged(change) if listens.0 => _ = world.write_message(change.clone()),
            News::Emitted(signal) if listens.1 => _ = world.write_message(signal.clone()),
            _ => {}
        }
    }
    all.retain(|&(_, is_observed)| is_observed);
    if all.is_empty() {
        return;
    }
    call_host(world, |world| {
        for (news, _) in all {
            match news {
                News::StateChanged(change) => world.trigger(change),
                News::Emitted(signal) => world.trigger(signal),
            }
        }
    });
}
