//! One version of a level with one line of inputs, and all that is known of how it goes.
//!
//! Invariant: any number of engines may run one playthrough, and each has the same state at a tick.

use std::time::Instant;

use sidle::tooling::SimTools;
use sidle::{Diagnostics, Input, Level, Outcome, SidleWorld, Sim, StateChanged};

use super::checkpoints::Checkpoints;
use super::marks::MarkLog;

pub(super) struct Playthrough {
    pub level: Level,
    /// Earliest first.
    pub inputs: Vec<(u32, Input)>,
    pub checkpoints: Checkpoints,
    pub marks: MarkLog,
    /// The furthest tick that any engine has reached.
    pub explored: u32,
}

impl Playthrough {
    /// With an engine at its tick 0.
    pub fn new(
        level: Level,
        inputs: Vec<(u32, Input)>,
        budget: usize,
    ) -> Result<(Self, Sim), Diagnostics> {
        let (sim, mut marks) = (engine(&level)?, MarkLog::default());
        marks.note(&sim);
        Ok((
            Self { level, inputs, checkpoints: Checkpoints::new(&sim, budget), marks, explored: 0 },
            sim,
        ))
    }

    /// The engine in this slot, which is started the first time that it is needed.
    pub fn engine_in<'s>(&self, slot: &'s mut Option<Sim>) -> Option<&'s mut Sim> {
        if slot.is_none() {
            *slot = engine(&self.level).ok();
        }
        slot.as_mut()
    }

    /// The nearest tick to so many seconds.
    pub fn ticks(&self, seconds: f64) -> u32 {
        (seconds * f64::from(self.level.tick_rate())).round() as u32
    }

    pub fn seconds(&self, ticks: u32) -> f64 {
        f64::from(ticks) / f64::from(self.level.tick_rate())
    }

    /// This tick, or the last one if the run is known to end before it.
    pub fn within(&self, tick: u32) -> u32 {
        self.marks.ending().map_or(tick, |ending| ending.tick.min(tick))
    }

    /// Puts an engine at the latest saved state that is no later than `tick`.
    pub fn restore(&self, sim: &mut Sim, tick: u32) {
        // Every state here was saved under this level, so none is refused.
        sim.restore(self.checkpoints.before(tick)).ok();
    }

    /// The same, unless the engine is already between that state and `tick`.
    pub fn approach(&self, sim: &mut Sim, tick: u32) {
        if !(self.checkpoints.before(tick).tick()..=tick).contains(&sim.run().tick()) {
            self.restore(sim, tick);
        }
    }

    /// Runs an engine on to `tick`, or to the end. Says whether it got there by the deadline.
    pub fn run(
        &mut self,
        sim: &mut Sim,
        tick: u32,
        deadline: Instant,
        mut after_tick: impl FnMut(&mut Sim),
    ) -> bool {
        while sim.run().tick() < tick && !is_over(sim) {
            if Instant::now() >= deadline {
                return false;
            }
            self.tick(sim);
            after_tick(sim);
        }
        true
    }

    /// Drops the inputs that are due after the next tick, and what was known beyond `now`.
    pub fn branch(&mut self, now: u32) {
        self.inputs.retain(|(tick, _)| *tick <= now + 1);
        self.checkpoints.forget_after(now);
        self.marks.forget_after(now);
        self.explored = now;
    }

    /// Runs an engine one tick on.
    pub fn tick(&mut self, sim: &mut Sim) {
        let next = sim.run().tick() + 1;
        let due = |tick: u32| tick.max(1);
        let later = &self.inputs[self.inputs.partition_point(|(tick, _)| due(*tick) < next)..];
        for (_, input) in later.iter().take_while(|(tick, _)| due(*tick) == next) {
            sim.send(input.clone());
        }
        // The run keeps its own error.
        sim.force_tick().ok();
        if next > self.explored {
            self.explored = next;
            self.marks.note(sim);
            self.checkpoints.offer(sim);
        }
    }
}

pub(super) fn is_over(sim: &Sim) -> bool {
    sim.run().outcome() != Outcome::Running || sim.run().fault().is_some()
}

fn engine(level: &Level) -> Result<Sim, Diagnostics> {
    Sim::with(level.clone(), |world| _ = world.listen::<StateChanged>())
}
