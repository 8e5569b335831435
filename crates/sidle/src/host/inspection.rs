//! What an inspector shows of an actor, with the feature `reflect`.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;

use super::view::ActorView;
use super::world::SidleWorld;
use crate::model::{Focus, Paused, Persistent, Pose, Radius};

/// An actor's state and params by name, for an inspector. It is on each actor of a world that has an
/// `AppTypeRegistry`, as a Bevy app's has, and is brought up to date after each tick.
///
/// An edit of `state` or of a param becomes the [command](crate::ActorCommands) that asks for it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Debug)]
pub struct ActorInfo {
    /// Such as `"zombie#2"`.
    pub name: String,
    /// Its behaviour's name.
    pub behaviour: String,
    /// Its state's name.
    pub state: String,
    /// Its own params.
    pub params: BTreeMap<String, f64>,
}

/// What the engine last wrote, to tell an edit by.
#[derive(Component)]
pub(super) struct Shown(ActorInfo);

impl ActorInfo {
    fn of(actor: ActorView) -> Self {
        Self {
            name: actor.name().to_string(),
            behaviour: actor.behaviour().name.to_string(),
            state: actor.state().name.to_string(),
            params: actor.params().map(|(name, value)| (name.into(), value.to_f64())).collect(),
        }
    }

    fn shows(&self, actor: ActorView) -> bool {
        *self.behaviour == *actor.behaviour().name
            && *self.state == *actor.state().name
            && self.params.len() == actor.behaviour().params.len()
            && actor.params().all(|(name, value)| self.params.get(name) == Some(&value.to_f64()))
    }
}

/// Before Decide.
pub(super) fn take_edits(
    world: &mut World,
    infos: &mut QueryState<(Entity, &mut ActorInfo, &Shown), Changed<ActorInfo>>,
) {
    let mut edits = Vec::new();
    for (entity, mut info, Shown(shown)) in infos.iter_mut(world) {
        if *info != *shown {
            edits.push((entity, std::mem::replace(&mut *info, shown.clone()), shown.clone()));
        }
    }
    for (entity, edited, shown) in edits {
        for (name, &value) in &edited.params {
            if shown.params.get(name) != Some(&value) {
                world.set_param(entity, name, value);
            }
        }
        if edited.state != shown.state {
            world.goto(entity, edited.state);
        }
    }
}

/// After React.
pub(super) fn show(world: &mut World, mut is_registered: Local<bool>) {
    let Some(registry) = world.get_resource::<AppTypeRegistry>() else { return };
    if !std::mem::replace(&mut *is_registered, true) {
        registry.write().register::<(ActorInfo, Pose, Radius, Focus, Paused, Persistent)>();
    }
    let is_stale =
        |actor: &ActorView| world.get(actor.entity()).is_none_or(|Shown(it)| !it.shows(*actor));
    let stale = ActorView::all(world).filter(is_stale).map(|actor| {
        let info = ActorInfo::of(actor);
        (actor.entity(), (Shown(info.clone()), info))
    });
    let stale = Vec::from_iter(stale);
    world.try_insert_batch(stale).ok();
}
