//! A level that runs by itself, for a program with no ECS of its own.

use std::path::Path;

use bevy_ecs::prelude::*;
use sidle_format::{Diagnostics, Input, Level, Loader, Number, Outcome};

use super::Host;
use super::schedule::{HostedDecide, HostedObserve, HostedReact};
use super::view::ActorView;
use super::world::SidleWorld;
use super::world::sealed::HasWorld;
use crate::compile::Library;
use crate::host::{arrivals, messages};
use crate::model::{Journal, Pose, Report, Run};
use crate::motors::host::poses;
use crate::persist::digest::StateHash;
use crate::persist::snapshot::{RestoreError, Snapshot};
use crate::persist::{digest, snapshot, state};
use crate::phases::Runner;
use crate::phases::movement::Move;

/// Owns a [`World`], and runs one level in it. It has every call of [`SidleWorld`] too, under the same name.
pub struct Sim {
    world: World,
    phases: Box<Phases>,
}

/// Nothing else runs between them, so they need no schedule.
#[derive(FromWorld)]
struct Phases {
    decide: HostedDecide,
    motors: Move,
    observe: HostedObserve,
    react: HostedReact,
}

impl HasWorld for Sim {
    type Saved = Snapshot;

    fn save_all(&mut self) -> Snapshot {
        Sim::save(self)
    }

    fn as_world(&self) -> &World {
        &self.world
    }

    fn as_world_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl Sim {
    /// Reads a level from the disk and starts it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::new(Loader::default().level(path)?)
    }

    /// Starts a level at tick 0.
    pub fn new(level: Level) -> Result<Self, Diagnostics> {
        Self::with(level, |_| {})
    }

    /// Starts a level, once `prepare` has registered what it needs through [`SidleWorld`].
    pub fn with(level: Level, prepare: impl FnOnce(&mut World)) -> Result<Self, Diagnostics> {
        let mut world = World::new();
        world.insert_resource(Host { is_sim: true, ..Host::default() });
        prepare(&mut world);
        world.start_level(level)?;
        let sim = Self { phases: Box::new(Phases::from_world(&mut world)), world };
        sim.standing().map(|_| sim)
    }

    /// Runs one tick, unless the run is over or [waits](Run::is_waiting) for an input, and says how it stands.
    ///
    /// # Errors
    /// When the run has a [fault](Run::fault), as when `Spawn` has gone over the limit on actors or a
    /// custom word's system couldn't run. It then stays stopped, until a restore, a reload or
    /// [`Run::take_fault`].
    pub fn tick(&mut self) -> Result<Outcome, Diagnostics> {
        self.tick_with(|_| {})
    }

    /// [`Self::tick`], with a call to `motor` after Decide. There you can read each [`Intent`](crate::Intent),
    /// and a [`Pose`] that you write is a move, not a teleport. Your own entities, and bodies with a
    /// [`HostMotor`](crate::HostMotor), touch all that is on their way; a Cell actor, what is where it arrives.
    pub fn tick_with(&mut self, motor: impl FnOnce(&mut World)) -> Result<Outcome, Diagnostics> {
        self.tick_unless(self.run().is_waiting(), motor)
    }

    pub(crate) fn tick_unless(
        &mut self,
        waits: bool,
        motor: impl FnOnce(&mut World),
    ) -> Result<Outcome, Diagnostics> {
        let outcome = self.standing()?;
        if waits || outcome != Outcome::Running {
            // Or the last tick's messages would seem to come again.
            messages::sweep(&mut self.world);
            return Ok(outcome);
        }
        let (world, phases) = (&mut self.world, &mut *self.phases);
        world.flush();
        world.check_change_ticks();
        // An app would do this on each frame. Without it, a note of every despawn is kept for ever.
        if world.removed_components().iter().next().is_some() {
            world.last_change_tick_scope(world.last_change_tick(), World::clear_trackers);
        }
        phases.decide.run(world);
        motor(world);
        phases.motors.run(world);
        phases.observe.run(world);
        phases.react.run(world);
        self.standing()
    }

    /// Sends an input, and runs ticks until a turn-based level [waits](Run::is_waiting) again or the
    /// run is over. In any other level that is one tick. To see each tick's messages or to draw it,
    /// [send](Self::send) and [tick](Self::tick) instead.
    ///
    /// # Errors
    /// As [`Self::tick`].
    pub fn take_turn(&mut self, input: impl Into<Input>) -> Result<Outcome, Diagnostics> {
        self.send(input);
        loop {
            let outcome = self.tick()?;
            if outcome != Outcome::Running || self.run().turn().is_none() || self.run().is_waiting()
            {
                return Ok(outcome);
            }
        }
    }

    fn standing(&self) -> Result<Outcome, Diagnostics> {
        let run = self.run();
        run.fault().map_or(Ok(run.outcome()), |fault| Err(fault.clone().into()))
    }

    /// Gives the player's input, which arrives on the next tick, or in a turn-based level on the next free turn.
    pub fn send(&mut self, input: impl Into<Input>) {
        self.world.resource_mut::<Run>().send(input);
    }

    /// Where actors to [spawn](Self::spawn), and tags, come from.
    pub fn library(&mut self) -> Mut<'_, Library> {
        self.world.resource_mut()
    }

    /// Adds an actor from [`Library::actor`] at once, or a `(Pose, Tags)` of your own for actors
    /// to chase, see and touch.
    ///
    /// # Errors
    /// When an actor's place is outside the map, or it is over the limit on actors. The run goes on without it.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Result<Entity, Diagnostics> {
        let earlier = self.world.resource_mut::<Run>().fault.take();
        let entity = self.world.spawn(bundle).id();
        arrivals::adopt(&mut self.world);
        let fault = std::mem::replace(&mut self.world.resource_mut::<Run>().fault, earlier);
        fault.map_or(Ok(entity), |fault| {
            self.despawn(entity);
            Err(fault.into())
        })
    }

    /// Teleports an actor, or an entity of your own. Says whether it is there to be moved.
    pub fn set_pose(&mut self, entity: Entity, pose: Pose) -> bool {
        poses::teleport(&mut self.world, entity, pose)
    }

    /// Removes an actor, or an entity of your own. Says whether it was there.
    pub fn despawn(&mut self, entity: Entity) -> bool {
        self.world.try_despawn(entity).is_ok()
    }

    /// The latest tick's messages of a kind that [`SidleWorld::listen`] has asked for.
    pub fn messages<M: Report>(&self) -> impl Iterator<Item = &M> {
        self.world.messages()
    }

    /// The actor that an entity is, if it is one.
    pub fn view(&self, entity: Entity) -> Option<ActorView<'_>> {
        ActorView::of(&self.world, entity)
    }

    /// The tick and the outcome.
    pub fn run(&self) -> &Run {
        self.world.resource()
    }

    /// The level that is running.
    pub fn level(&self) -> &Level {
        self.world.resource::<Library>().level()
    }

    /// Every actor, in actor order.
    pub fn actors(&self) -> impl Iterator<Item = ActorView<'_>> {
        ActorView::all(&self.world)
    }

    /// The actor with this name, such as `"zombie#2"`, if it is in the level now.
    pub fn actor(&self, name: &str) -> Option<ActorView<'_>> {
        ActorView::named(&self.world, name)
    }

    /// The name and the present value of each shared param.
    pub fn shared(&self) -> impl Iterator<Item = (&str, Number)> {
        self.level()
            .catalog()
            .shared()
            .iter()
            .map(|param| &*param.name)
            .zip(self.run().shared.iter().copied())
    }

    /// One number for the whole state.
    pub fn state_hash(&self) -> StateHash {
        digest::hash(&self.world)
    }

    /// The name that [`Self::state_hash`] had in 0.1.
    #[doc(hidden)]
    pub fn hash(&self) -> StateHash {
        self.state_hash()
    }

    /// The whole state, to come back to.
    pub fn save(&self) -> Snapshot {
        snapshot::save(&self.world)
    }

    /// Goes back, or forward, to a saved state of this level, as
    /// [`SidleWorld::restore`] does.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), RestoreError> {
        self.world.restore(snapshot)
    }

    /// The name that [`SidleWorld::reload_level`] had here in 0.1.
    #[doc(hidden)]
    pub fn reload(&mut self, level: Level) -> Result<(), Diagnostics> {
        self.world.reload_level(level)
    }

    /// Rebuilds every index from components. No result may change, and tests use this to show it.
    pub fn drop_caches(&mut self) {
        let library = self.world.resource::<Library>().clone();
        state::rebuild(&mut self.world, &library);
    }

    /// The notes on the actor that it follows.
    pub fn journal(&self) -> &Journal {
        self.world.resource()
    }

    /// Has the journal follow this actor from now on, or nobody.
    pub fn follow(&mut self, actor: Option<Entity>) {
        self.world.resource_mut::<Journal>().follow(actor);
    }

    /// Bevy's `Commands`, which take effect before the next tick.
    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.world.commands()
    }

    /// As [`World::entity_mut`]: to insert a [`Focus`](crate::Focus), or to observe.
    ///
    /// # Panics
    /// As that does, if the entity has gone.
    pub fn entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world.entity_mut(entity)
    }

    /// The world, to query.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change as any host may.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
