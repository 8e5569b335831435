//! A level being played, from a replay's inputs, a player's, or both.
//!
//! Invariant: the inputs that a session holds, given to its level from tick 0, lead to where it
//! is now. Only [`Session::reload`] breaks that.

use sidle::format::Replay;
use sidle::tooling::SimTools;
use sidle::{Diagnostics, Input, Level, Outcome, Sim};

/// A [`Sim`] with the inputs that it has had, and those still to come.
pub struct Session {
    sim: Sim,
    inputs: Vec<(u32, Input)>,
    /// How many of the inputs have arrived.
    arrived: usize,
}

impl Session {
    /// A level at tick 0, with no input yet.
    pub fn new(level: Level) -> Result<Self, Diagnostics> {
        Ok(Self { sim: Sim::new(level)?, inputs: Vec::new(), arrived: 0 })
    }

    /// A replay's level at tick 0, with its inputs to come.
    pub fn replaying(replay: &Replay) -> Result<Self, Diagnostics> {
        Self::scripted(replay.level.clone(), replay.inputs.clone())
    }

    /// A level at tick 0, with these inputs to come. They are sorted by tick.
    pub(crate) fn scripted(level: Level, inputs: Vec<(u32, Input)>) -> Result<Self, Diagnostics> {
        Ok(Self { inputs, ..Self::new(level)? })
    }

    /// The engine, to look at.
    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    /// The engine, to ask questions of or to follow an actor in.
    pub fn sim_mut(&mut self) -> &mut Sim {
        &mut self.sim
    }

    /// How many ticks have run.
    pub fn now(&self) -> u32 {
        self.sim.run().tick()
    }

    /// Whether a run of so many ticks has further to go.
    pub fn is_short_of(&self, ticks: u32) -> bool {
        self.now() < ticks && self.sim.run().outcome() == Outcome::Running
    }

    /// Whether a turn-based level is between turns, with no input to come.
    pub fn is_waiting(&self) -> bool {
        self.sim.run().is_waiting() && self.arrived == self.inputs.len()
    }

    /// Every input and its tick, earliest first.
    pub fn inputs(&self) -> &[(u32, Input)] {
        &self.inputs
    }

    /// Gives the player's input for the next tick. It takes over from a replay's later inputs.
    pub fn send(&mut self, input: impl Into<Input>) {
        let next = self.now().saturating_add(1);
        self.inputs.truncate(self.inputs.partition_point(|(tick, _)| *tick <= next));
        self.inputs.push((next, input.into()));
    }

    /// Runs one tick with its inputs, unless the run is over.
    pub fn tick(&mut self) -> Result<Outcome, Diagnostics> {
        if self.is_short_of(u32::MAX) {
            let next = self.now() + 1;
            for (_, input) in self.inputs[self.arrived..].iter().take_while(|(at, _)| *at <= next) {
                self.sim.send(input.clone());
                self.arrived += 1;
            }
        }
        self.sim.force_tick()
    }

    /// Runs until this tick, or until the run is over.
    pub fn run_to(&mut self, tick: u32) -> Result<(), Diagnostics> {
        while self.is_short_of(tick) {
            self.tick()?;
        }
        Ok(())
    }

    /// Carries on under a new version of the level. An error changes nothing.
    pub fn reload(&mut self, level: Level) -> Result<(), Diagnostics> {
        self.sim.reload(level)
    }
}
