//! Times several workloads on the same ticks.

#[cfg(not(unix))]
use std::time::Instant as Clock;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::system::ScheduleSystem;
// A slow workload is interrupted more often than a quick one, so wall time would flatter the quick.
// Other systems count a thread's time too coarsely for rounds this short.
#[cfg(unix)]
use cpu_time::ThreadTime as Clock;
use sidle::tooling::SimTools;
use sidle::{Outcome, Sim};

/// Something to time, a tick at a time.
pub trait Workload {
    fn tick(&mut self);

    fn run_ticks(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.tick());
    }
}

impl<F: FnMut()> Workload for F {
    fn tick(&mut self) {
        self();
    }
}

impl Workload for Sim {
    fn tick(&mut self) {
        let outcome = self.force_tick().expect("a benchmark stays within the limits");
        assert_eq!(outcome, Outcome::Running, "a finished run would tick for free");
    }
}

/// Systems that run on one thread, once a tick.
pub struct InEcs {
    pub world: World,
    schedule: Schedule,
}

impl InEcs {
    pub fn new<M>(systems: impl IntoScheduleConfigs<ScheduleSystem, M>) -> Self {
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new()).add_systems(systems);
        Self { world: World::new(), schedule }
    }
}

impl Workload for InEcs {
    fn tick(&mut self) {
        self.schedule.run(&mut self.world);
    }
}

/// Each workload's seconds a tick, in its quickest round.
///
/// The workloads take turns, so that a busy spell on the machine falls on all of them.
pub fn benchmark(workloads: &mut [&mut dyn Workload], rounds: u32, ticks_a_round: u32) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; workloads.len()];
    for _ in 0..rounds {
        for (workload, best) in workloads.iter_mut().zip(&mut best) {
            let start = Clock::now();
            workload.run_ticks(ticks_a_round);
            *best = best.min(start.elapsed().as_secs_f64() / f64::from(ticks_a_round));
        }
    }
    best
}

/// The seconds that something takes, once.
pub fn timed(work: impl FnOnce()) -> f64 {
    let start = Clock::now();
    work();
    start.elapsed().as_secs_f64()
}
