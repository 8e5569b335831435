//! The engine's calls on a world that the host owns.

use std::path::Path;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Diagnostics, Level, Loader, Map, Number, Outcome, TagSet};

use super::messages::Report;
use super::view::ActorView;
use super::{Host, custom, messages};
use crate::compile::Library;
use crate::eval::Extensions;
use crate::eval::custom::{Call, CustomWord};
use crate::eval::host_space::HostSpace;
use crate::model::{Run, Touch};
use crate::motors::host::poses;
use crate::persist::digest::StateHash;
use crate::persist::draft::Draft;
use crate::persist::snapshot::{RestoreError, Snapshot};
use crate::persist::{digest, saved, snapshot, state};

/// Sidle's calls on a [`World`]. Start, reload, save and restore between ticks.
pub trait SidleWorld {
    /// Reads a level from the disk and starts it, as [`Self::start_level`] does.
    fn load_level(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostics>;

    /// Starts a level at tick 0. Any actors that were there go, and your other entities stay.
    ///
    /// # Errors
    /// When a behaviour calls a `Custom` that isn't registered. Nothing then changes.
    fn start_level(&mut self, level: Level) -> Result<(), Diagnostics>;

    /// Carries on under a new version of the level, or starts it if none is running.
    /// The behaviours that you have added are read again too, and a map of your own stays unless
    /// the level comes [with another](Level::with_map). An error changes nothing.
    fn reload_level(&mut self, level: Level) -> Result<(), Diagnostics>;

    /// Puts the actors on a tile map of your own, in place of the level's. One that a new wall
    /// covers moves to the nearest free cell. With no level running, this starts an empty one.
    fn set_map(&mut self, map: Map) -> Result<(), Diagnostics>;

    /// Where actors and tags come from. If no level is running, this starts an empty one: open
    /// floor, 50 ticks a second, and behaviours looked up from the current folder.
    fn library(&mut self) -> Mut<'_, Library>;

    /// Every actor, in actor order.
    fn actors(&self) -> impl Iterator<Item = ActorView<'_>>;

    /// The actor with this name, such as `"zombie#2"`, if it is in the level now.
    fn actor(&self, name: &str) -> Option<ActorView<'_>>;

    /// The present value of a shared param, if the level has one of this name.
    fn shared(&self, name: &str) -> Option<f64>;

    /// Does as the action `Set` does to a shared param. Says whether there is one of this name,
    /// and the value is a number that it can hold.
    fn set_shared(&mut self, name: &str, value: f64) -> bool;

    /// One number for the state of all the actors, if a level is running.
    fn state_hash(&self) -> Option<StateHash>;

    /// The state of all the actors, if a level is running. Those just spawned join it first.
    fn save(&mut self) -> Option<Snapshot>;

    /// Goes back, or forward, to a saved state of this level. If its files have been edited since, the
    /// state is carried over as by [`Self::reload_level`].
    ///
    /// An actor that is there both now and then keeps its entity, with your components. One that
    /// wasn't there then is despawned, and one that has gone since comes back as a new entity.
    /// Entities that aren't actors are left as they are.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), RestoreError>;

    /// Has the engine write one kind of message. Each lasts two ticks, unless the world already
    /// had the queue, as after a Bevy app's `add_message`; it is then its owner's to clear.
    fn listen<M: Report>(&mut self) -> &mut Self;

    /// Has the engine write a [`Touch`] only when an actor meets something with one of these
    /// tags, which in a crowd costs less than hearing of them all.
    fn listen_for_touches(&mut self, tags: TagSet) -> &mut Self;

    /// Lets files use `Custom(name: …)` as a heading. The system gives a direction along the
    /// ground, or zero for none. One shorter than 1 slows a body, as a stick half over does.
    ///
    /// It may read anything but write nothing, since it runs for each actor whose behaviour
    /// names it, before Decide and before React, whether or not its answer is needed.
    fn add_heading<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, Vec2, M, System: ReadOnlySystem>,
    ) -> &mut Self;

    /// Lets files use `Custom(name: …)` as a condition. It runs when [headings](Self::add_heading) do.
    fn add_condition<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, bool, M, System: ReadOnlySystem>,
    ) -> &mut Self;

    /// Lets files use `Custom(name: …)` as an action. Those of a tick run in actor order, after
    /// the built-in actions and before despawned actors go. They may write anything.
    fn add_action<M>(&mut self, name: &str, system: impl IntoSystem<In<Call>, (), M>) -> &mut Self;

    /// Has actors sense your own scenery. Systems reach it with [`SpaceMut`](crate::SpaceMut).
    fn set_space(&mut self, space: impl HostSpace) -> &mut Self;

    /// What [`Self::set_space`] was given, if it has this type.
    fn space_mut<S: HostSpace>(&mut self) -> Option<&mut S>;
}

/// A world may have a [`Library`] before any level has started.
fn is_running(world: &World) -> bool {
    world.contains_resource::<Library>() && world.contains_resource::<Run>()
}

impl SidleWorld for World {
    fn load_level(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostics> {
        self.start_level(Loader::default().level(path)?)
    }

    fn start_level(&mut self, level: Level) -> Result<(), Diagnostics> {
        let library = Draft::new(self, level)?.finish(self)?;
        self.get_resource_or_init::<Host>().subscriptions.told = Outcome::Running;
        state::start(self, &library);
        Ok(())
    }

    fn reload_level(&mut self, level: Level) -> Result<(), Diagnostics> {
        if !is_running(self) {
            return self.start_level(level);
        }
        let running = self.resource::<Library>().clone();
        let mut draft = Draft::new(self, level.keeping_map_of(&running.level)?)?;
        draft.add_all(&running.registry.additions)?;
        saved::reload(self, draft)
    }

    fn set_map(&mut self, map: Map) -> Result<(), Diagnostics> {
        let draft = Draft::of(&self.library()).with_map(map);
        saved::reload(self, draft)
    }

    fn library(&mut self) -> Mut<'_, Library> {
        if !is_running(self) {
            self.init_resource::<Library>();
            self.init_resource::<Host>();
            let library = self.resource::<Library>().clone();
            state::start(self, &library);
        }
        self.resource_mut()
    }

    fn actors(&self) -> impl Iterator<Item = ActorView<'_>> {
        ActorView::all(self)
    }

    fn actor(&self, name: &str) -> Option<ActorView<'_>> {
        ActorView::named(self, name)
    }

    fn shared(&self, name: &str) -> Option<f64> {
        let params = self.get_resource::<Library>()?.catalog().shared();
        let index = params.iter().position(|param| &*param.name == name)?;
        Some(self.get_resource::<Run>()?.shared.get(index).unwrap_or(&params[index].value).to_f64())
    }

    fn set_shared(&mut self, name: &str, value: f64) -> bool {
        let mut set = || {
            let level = self.get_resource::<Library>()?.level.clone();
            let index = level.catalog().shared().iter().position(|param| &*param.name == name)?;
            let mut run = self.get_resource_mut::<Run>()?;
            run.cover_shared(level.catalog());
            run.shared[index] = Number::from_f64(value)?;
            Some(())
        };
        set().is_some()
    }

    fn state_hash(&self) -> Option<StateHash> {
        is_running(self).then(|| digest::hash(self))
    }

    fn save(&mut self) -> Option<Snapshot> {
        if self.get_resource::<Host>().is_some_and(|host| !host.arrivals.is_empty()) {
            self.library();
        }
        if !is_running(self) {
            return None;
        }
        poses::sync_teleports(self);
        super::arrivals::adopt(self);
        Some(snapshot::save(self))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), RestoreError> {
        if !is_running(self) {
            return Err(RestoreError::NoLevel);
        }
        snapshot::restore(self, snapshot)?;
        let outcome = self.resource::<Run>().outcome;
        let host = self.resource_mut::<Host>().into_inner();
        host.subscriptions.told = outcome;
        // Like any actor spawned since, one that is still waiting is no part of that state.
        for entity in std::mem::take(&mut host.arrivals) {
            self.try_despawn(entity).ok();
        }
        Ok(())
    }

    fn listen<M: Report>(&mut self) -> &mut Self {
        messages::listen::<M>(self, TagSet::ALL);
        self
    }

    fn listen_for_touches(&mut self, tags: TagSet) -> &mut Self {
        messages::listen::<Touch>(self, tags);
        self
    }

    fn add_heading<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, Vec2, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        custom::register(
            self,
            name,
            CustomWord::Heading(Box::new(IntoSystem::into_system(system))),
        );
        self
    }

    fn add_condition<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, bool, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        custom::register(
            self,
            name,
            CustomWord::Condition(Box::new(IntoSystem::into_system(system))),
        );
        self
    }

    fn add_action<M>(&mut self, name: &str, system: impl IntoSystem<In<Call>, (), M>) -> &mut Self {
        custom::register(self, name, CustomWord::Action(Box::new(IntoSystem::into_system(system))));
        self
    }

    fn set_space(&mut self, space: impl HostSpace) -> &mut Self {
        self.get_resource_or_init::<Extensions>().space = Some(Box::new(space));
        self
    }

    fn space_mut<S: HostSpace>(&mut self) -> Option<&mut S> {
        self.get_resource_mut::<Extensions>()?.into_inner().space_mut()
    }
}
