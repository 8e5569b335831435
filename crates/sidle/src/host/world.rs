//! The engine's calls, on a world that the host owns and on a [`Sim`](crate::Sim) alike.

use std::path::Path;

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{CallKind, Diagnostics, Input, Level, Loader, Map, Number, TagSet, Tile};

use super::commands::{ActorCommands, Addressee};
use super::view::ActorView;
use super::{Host, arrivals, custom, lineage, messages, persistent};
use crate::compile::Library;
use crate::eval::Extensions;
use crate::eval::custom::{Answer, Call, CustomTarget};
use crate::eval::host_space::HostSpace;
use crate::model::{Journal, Pose, Report, Run, Touch};
use crate::motors::host::poses;
use crate::persist::digest::StateHash;
use crate::persist::draft::Draft;
use crate::persist::snapshot::{RestoreError, Snapshot};
use crate::persist::{digest, saved, snapshot, state};

pub(super) mod sealed {
    use bevy_ecs::world::World;

    use crate::persist::snapshot::Snapshot;

    pub trait HasWorld {
        /// A `Sim` always has a level to save.
        type Saved;

        fn save_all(&mut self) -> Self::Saved;
        fn as_world(&self) -> &World;
        fn as_world_mut(&mut self) -> &mut World;
    }

    impl HasWorld for World {
        type Saved = Option<Snapshot>;

        fn save_all(&mut self) -> Option<Snapshot> {
            super::save(self)
        }

        fn as_world(&self) -> &World {
            self
        }

        fn as_world_mut(&mut self) -> &mut World {
            self
        }
    }
}

impl<T: sealed::HasWorld> SidleWorld for T {}

/// Sidle's calls on a [`World`], and on a [`Sim`](crate::Sim). Start, reload, save and restore between ticks.
pub trait SidleWorld: sealed::HasWorld {
    /// Reads a level from the disk and starts it, as [`Self::start_level`] does.
    fn load_level(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostics> {
        self.start_level(Loader::default().level(path)?)
    }

    /// Starts a level at tick 0. The actors that were there go, unless they are
    /// [`Persistent`](crate::Persistent). Your other entities stay.
    ///
    /// # Errors
    /// When a behaviour calls a `Custom` that isn't registered, or that of a persistent actor can't be
    /// found from the new level. Nothing then changes.
    fn start_level(&mut self, level: Level) -> Result<(), Diagnostics> {
        persistent::start_level(self.as_world_mut(), level)
    }

    /// Carries on under a new version of the level, or starts it if none is running.
    /// The behaviours that you have added are read again too, and a map of your own stays unless
    /// the level comes [with another](Level::with_map). An error changes nothing.
    fn reload_level(&mut self, level: Level) -> Result<(), Diagnostics> {
        let world = self.as_world_mut();
        if !is_running(world) {
            return world.start_level(level);
        }
        let running = world.resource::<Library>().clone();
        let mut draft = Draft::new(world, level.keeping_map_of(&running.level)?)?;
        draft.add_all(&running.registry.additions)?;
        saved::reload(world, draft).map(|()| lineage::update(world))
    }

    /// Puts the actors on a tile map of your own, in place of the level's. One that a new wall
    /// covers moves to the nearest free cell. With no level running, this starts an empty one.
    fn set_map(&mut self, map: Map) -> Result<(), Diagnostics> {
        let draft = Draft::of(&self.library()).with_map(map);
        saved::reload(self.as_world_mut(), draft)
    }

    /// Does as `SetTile`, at the start of the next tick. The change is in snapshots, and lasts through a reload.
    ///
    /// The tile must be one of the map's [kinds](Map::kinds), as [`Tile::FLOOR`] and [`Tile::WALL`] are.
    /// Any other, or a cell outside the map, is the run's [fault](Run::fault).
    fn set_tile(&mut self, cell: IVec2, tile: Tile) -> &mut Self {
        self.as_world_mut().get_resource_or_init::<Extensions>().inbox.tiles.push((cell, tile));
        self
    }

    /// See [`ActorCommands::goto`].
    fn goto(&mut self, actor: Entity, state: impl AsRef<str>) -> &mut Self {
        Addressee(self.as_world_mut(), actor).goto(state);
        self
    }

    /// See [`ActorCommands::set_param`].
    fn set_param(
        &mut self,
        actor: Entity,
        name: impl AsRef<str>,
        value: impl Into<f64>,
    ) -> &mut Self {
        Addressee(self.as_world_mut(), actor).set_param(name, value);
        self
    }

    /// See [`ActorCommands::tell`].
    fn tell(&mut self, actor: Entity, signal: impl AsRef<str>) -> &mut Self {
        Addressee(self.as_world_mut(), actor).tell(signal);
        self
    }

    /// See [`ActorCommands::knock`].
    fn knock(&mut self, actor: Entity, cells: Vec2, seconds: impl Into<f64>) -> &mut Self {
        Addressee(self.as_world_mut(), actor).knock(cells, seconds);
        self
    }

    /// Teleports an actor, or an entity of your own, at once. Says whether it is there to be moved.
    fn set_pose(&mut self, entity: Entity, pose: Pose) -> bool {
        self.library();
        poses::teleport(self.as_world_mut(), entity, pose)
    }

    /// Gives the player's input, as [`Run::send`] does. With no level running, it is dropped.
    fn send(&mut self, input: impl Into<Input>) {
        if let Some(mut run) = self.as_world_mut().get_resource_mut::<Run>() {
            run.send(input);
        }
    }

    /// Where actors and tags come from. If no level is running, this starts an empty one: open
    /// floor, 50 ticks a second, and behaviours looked up from the current folder.
    fn library(&mut self) -> Mut<'_, Library> {
        let world = self.as_world_mut();
        if !is_running(world) {
            world.init_resource::<Library>();
            world.init_resource::<Host>();
            world.register_component::<lineage::SpawnedBy>();
            let library = world.resource::<Library>().clone();
            state::start(world, &library);
        }
        world.resource_mut()
    }

    /// As [`Library::tag_named`].
    fn tag_named(&self, name: &str) -> Option<TagSet> {
        self.as_world().get_resource::<Library>()?.tag_named(name)
    }

    /// Every actor, in actor order.
    fn actors(&self) -> impl Iterator<Item = ActorView<'_>> {
        ActorView::all(self.as_world())
    }

    /// The actor with this name, such as `"zombie#2"`, if it is in the level now.
    fn actor(&self, name: &str) -> Option<ActorView<'_>> {
        ActorView::named(self.as_world(), name)
    }

    /// The actor that an entity is, if it is one.
    fn view(&self, entity: Entity) -> Option<ActorView<'_>> {
        ActorView::of(self.as_world(), entity)
    }

    /// The present value of a shared param, if the level has one of this name.
    fn shared_param(&self, name: &str) -> Option<f64> {
        let world = self.as_world();
        world.get_resource::<Library>()?.shared(world.get_resource()?, name).map(Number::to_f64)
    }

    /// The name that [`Self::shared_param`] had in 0.1.
    #[doc(hidden)]
    fn shared(&self, name: &str) -> Option<f64> {
        self.shared_param(name)
    }

    /// Does as the action `Set` does to a shared param, at once. Says whether there is one of this name,
    /// and the value is a number that it can hold.
    fn set_shared(&mut self, name: &str, value: f64) -> bool {
        let world = self.as_world_mut();
        let mut set = || {
            let level = world.get_resource::<Library>()?.level.clone();
            let index = level.catalog().shared().iter().position(|param| &*param.name == name)?;
            let mut run = world.get_resource_mut::<Run>()?;
            run.cover_shared(level.catalog());
            run.shared[index] = Number::from_f64(value)?;
            Some(())
        };
        set().is_some()
    }

    /// One number for the state of all the actors, if a level is running.
    fn state_hash(&self) -> Option<StateHash> {
        is_running(self.as_world()).then(|| digest::hash(self.as_world()))
    }

    /// The state of all the actors: from a `World` an `Option<Snapshot>`, since it may have no level.
    /// Those just spawned join it first.
    fn save(&mut self) -> Self::Saved {
        self.save_all()
    }

    /// Goes back, or forward, to a saved state of this level. If its files have been edited since, the
    /// state is carried over as by [`Self::reload_level`].
    ///
    /// An actor that is there both now and then keeps its entity, with your components. One that
    /// wasn't there then is despawned, and one that has gone since comes back as a new entity.
    /// Entities that aren't actors are left as they are.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), RestoreError> {
        let world = self.as_world_mut();
        if !is_running(world) {
            return Err(RestoreError::NoLevel);
        }
        snapshot::restore(world, snapshot)?;
        let outcome = world.resource::<Run>().outcome;
        let host = world.resource_mut::<Host>().into_inner();
        host.told = outcome;
        // Like any actor spawned since, one that is still waiting is no part of that state.
        for entity in std::mem::take(&mut host.arrivals) {
            world.try_despawn(entity).ok();
        }
        lineage::update(world);
        Ok(())
    }

    /// Has the engine write one kind of message. Each lasts two ticks, unless the world already
    /// had the queue, as after a Bevy app's `add_message`; it is then its owner's to clear.
    /// An observer needs no such call.
    fn listen<M: Report>(&mut self) -> &mut Self {
        messages::listen::<M>(self.as_world_mut(), TagSet::ALL);
        self
    }

    /// Has the engine write a [`Touch`] only when an actor meets something with one of these
    /// tags, which in a crowd costs less than hearing of them all.
    fn listen_for_touches(&mut self, tags: TagSet) -> &mut Self {
        messages::listen::<Touch>(self.as_world_mut(), tags);
        self
    }

    /// The latest tick's messages of a kind that [`Self::listen`] has asked for.
    fn messages<M: Report>(&self) -> impl Iterator<Item = &M> {
        let queue = self.as_world().get_resource::<Messages<M>>();
        queue.into_iter().flat_map(Messages::iter_current_update_messages)
    }

    /// Has the [`Journal`] follow this actor from now on, or nobody.
    fn follow(&mut self, actor: Option<Entity>) {
        self.as_world_mut().get_resource_or_init::<Journal>().follow(actor);
    }

    /// Lets files use `Custom(name: …)` as a heading. The system gives a direction along the
    /// ground, or zero for none. One shorter than 1 slows a body, as a stick half over does.
    ///
    /// It may read anything but write nothing. It runs before Decide for each actor whose present move
    /// has it, and before React for each whose present rules have it.
    fn add_heading<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, Vec2, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        let system = IntoSystem::into_system(system);
        custom::add_reading(self.as_world_mut(), (CallKind::Heading, name), system, Answer::way);
        self
    }

    /// Lets files use `Custom(name: …)` as a condition. It runs when [headings](Self::add_heading) do.
    fn add_condition<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, bool, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        let system = IntoSystem::into_system(system);
        custom::add_reading(
            self.as_world_mut(),
            (CallKind::Condition, name),
            system,
            Answer::holds,
        );
        self
    }

    /// Lets files use `Custom(name: …)` as a target, which is missing where the system gives `None`.
    /// It runs when [headings](Self::add_heading) do.
    fn add_target<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, Option<CustomTarget>, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        let system = IntoSystem::into_system(system);
        custom::add_reading(self.as_world_mut(), (CallKind::Target, name), system, Answer::target);
        self
    }

    /// Lets formulas use `custom('name', …)`. A number that isn't finite counts as a missing target does.
    /// It runs when [headings](Self::add_heading) do.
    fn add_number<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<In<Call>, f32, M, System: ReadOnlySystem>,
    ) -> &mut Self {
        let system = IntoSystem::into_system(system);
        custom::add_reading(self.as_world_mut(), (CallKind::Number, name), system, Answer::number);
        self
    }

    /// Lets files use `Custom(name: …)` as an action. Those of a tick run in actor order, after
    /// the built-in actions and before despawned actors go. They may write anything.
    fn add_action<M>(&mut self, name: &str, system: impl IntoSystem<In<Call>, (), M>) -> &mut Self {
        custom::add_action(self.as_world_mut(), name, Box::new(IntoSystem::into_system(system)));
        self
    }

    /// Has actors sense your own scenery. Systems reach it with [`SpaceMut`](crate::SpaceMut).
    fn set_space(&mut self, space: impl HostSpace) -> &mut Self {
        self.as_world_mut().get_resource_or_init::<Extensions>().space = Some(Box::new(space));
        self
    }

    /// What [`Self::set_space`] was given, if it has this type.
    fn space_mut<S: HostSpace>(&mut self) -> Option<&mut S> {
        self.as_world_mut().get_resource_mut::<Extensions>()?.into_inner().space_mut()
    }
}

/// A world may have a [`Library`] before any level has started.
fn is_running(world: &World) -> bool {
    world.contains_resource::<Library>() && world.contains_resource::<Run>()
}

fn save(world: &mut World) -> Option<Snapshot> {
    world.flush();
    if world.get_resource::<Host>().is_some_and(|host| !host.arrivals.is_empty()) {
        world.library();
    }
    if !is_running(world) {
        return None;
    }
    poses::sync_teleports(world);
    arrivals::adopt(world);
    Some(snapshot::save(world))
}
