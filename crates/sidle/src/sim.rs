//! A level that runs by itself, for a program with no ECS of its own.

use std::path::Path;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, SingleThreadedExecutor};
use sidle_format::{Diagnostics, Input, Level, Loader, Number, Outcome, Probe};

use crate::inspect::questions::{self, Question, QuestionId, Questions};
use crate::state::{hash, snapshot};
use crate::{ActorView, Journal, Library, Phase, Run, Snapshot, StateHash, reload};

/// Owns a [`World`] and a [`Schedule`], and runs one level in them.
pub struct Sim {
    world: World,
    schedule: Schedule,
}

impl Sim {
    /// Reads a level from the disk and starts it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::new(Loader::default().level(path)?)
    }

    /// Starts a level at tick 0.
    pub fn new(level: Level) -> Result<Self, Diagnostics> {
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        let settings =
            ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() };
        schedule
            .set_executor(SingleThreadedExecutor::new())
            .set_build_settings(settings)
            .add_systems(crate::systems());
        refuse_custom(&level)?;
        snapshot::start(&mut world, level);
        let sim = Self { world, schedule };
        sim.standing().map(|_| sim)
    }

    /// Runs one tick, unless the run is over, and says how it stands.
    ///
    /// # Errors
    /// When `Spawn` or `Grow` has gone over the limit on actors. The run then stays stopped.
    pub fn tick(&mut self) -> Result<Outcome, Diagnostics> {
        if self.standing()? == Outcome::Running {
            self.schedule.run(&mut self.world);
        }
        self.standing()
    }

    fn standing(&self) -> Result<Outcome, Diagnostics> {
        let run = self.run();
        run.fault().map_or(Ok(run.outcome()), |fault| Err(fault.clone().into()))
    }

    /// Gives the player's input, which arrives on the next tick.
    pub fn send(&mut self, input: impl Into<Input>) {
        self.world.resource_mut::<Run>().send(input);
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

    /// Whether an actor of this name is in the level or ever was.
    pub fn has_had(&self, name: &str) -> bool {
        let (library, ordinals) = (self.world.resource::<Library>(), &self.run().ordinals);
        library.catalog().actor_named(name).is_some_and(|name| {
            let spawnable =
                library.catalog().behaviour_named(library.catalog().stem(name.stem)).is_some();
            library.placed(name).is_some()
                || (spawnable
                    && ordinals.get(name.stem.index()).is_some_and(|&last| name.ordinal <= last))
        })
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
    pub fn hash(&self) -> StateHash {
        hash::hash(&self.world)
    }

    /// The whole state, to come back to.
    pub fn save(&self) -> Snapshot {
        snapshot::save(&self.world)
    }

    /// Goes back, or forward, to a state saved under this version of the level.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        snapshot::restore(&mut self.world, snapshot);
    }

    /// Carries on under a new version of the level. An error changes nothing.
    pub fn reload(&mut self, level: Level) -> Result<(), Diagnostics> {
        refuse_custom(&level)?;
        reload::reload(&mut self.world, level);
        Ok(())
    }

    /// Rebuilds every index from components. No result may change, and tests use this to show it.
    pub fn drop_caches(&mut self) {
        snapshot::drop_caches(&mut self.world);
    }

    /// Asks a condition about the named actor, now and after every tick.
    /// The probe comes from this level's [`Catalog::probe`](sidle_format::Catalog::probe), before the level starts.
    pub fn ask(&mut self, actor: &str, probe: Probe) -> QuestionId {
        if !self.world.contains_resource::<Questions>() {
            let before = questions::answer_before_react.after(Phase::Observe).before(Phase::React);
            self.schedule.add_systems((before, (|| 0).pipe(questions::answer).after(Phase::React)));
        }
        let question = Question::new(self.level().catalog().actor_named(actor), probe);
        let mut questions = self.world.get_resource_or_init::<Questions>();
        questions.0.push(question);
        let index = questions.0.len() - 1;
        self.world.run_system_cached_with(questions::answer, index).ok();
        QuestionId(index)
    }

    /// Whether the condition held as the latest tick ended, or `None` if the actor wasn't there.
    /// For one that despawned in that tick, it is whether it held when its rules were read.
    pub fn answer(&self, question: QuestionId) -> Option<bool> {
        self.world.get_resource::<Questions>()?.0.get(question.0)?.answer
    }

    /// The notes on the actor that it follows.
    pub fn journal(&self) -> &Journal {
        self.world.resource()
    }

    /// Has the journal follow this actor from now on, or nobody.
    pub fn follow(&mut self, actor: Option<Entity>) {
        self.world.resource_mut::<Journal>().follow(actor);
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

fn refuse_custom(level: &Level) -> Result<(), Diagnostics> {
    match level.catalog().behaviours().flat_map(|(_, behaviour)| &behaviour.uses.calls).next() {
        Some(call) => {
            Err(call.place.error(format!("this program has no custom `{}`", call.name)).into())
        }
        None => Ok(()),
    }
}
