//! Zombies and boulders chasing one player, against general physics engines.

#[cfg(feature = "rapier")]
mod peers;
mod quality;

use glam::Vec3;
use sidle::{Form, Sim};

use crate::levels::{self, Arena};
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};
use quality::Quality;

/// A body, as any engine can describe it.
#[derive(Clone, Copy)]
struct Chaser {
    form: Form,
    radius: f32,
    /// Column, height and row of its middle.
    centre: Vec3,
}

trait Engine: Workload {
    fn name(&self) -> &'static str;
    fn chasers(&self) -> Vec<Chaser>;
}

impl Engine for Sim {
    fn name(&self) -> &'static str {
        "Sidle"
    }

    fn chasers(&self) -> Vec<Chaser> {
        let bodies = self.actors().filter_map(|actor| Some((actor.pose(), actor.body()?.physique)));
        Vec::from_iter(bodies.map(|(pose, physique)| Chaser {
            form: physique.form,
            radius: physique.radius,
            centre: Vec3::new(pose.at.x, pose.height + physique.tallness() / 2.0, pose.at.y),
        }))
    }
}

/// On 5% of the floor, from one second after they set off.
pub fn spread() -> MarkdownTable {
    run(0.05, 50)
}

/// On 60% of the floor at first, and then given 30 seconds to close in.
pub fn crowded() -> MarkdownTable {
    run(0.6, 1500)
}

fn run(occupied: f64, warm_up: u32) -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "bodies",
        "engine",
        "tick",
        "ratio",
        "worst overlap",
        "mean overlap",
        "jitter",
        "motion",
    ]);
    for count in [1_000, 10_000] {
        let mut engines = contestants(&Arena::new(count, occupied, 10), count);
        engines.iter_mut().for_each(|engine| engine.run_ticks(warm_up));
        let mut workloads: Vec<_> =
            engines.iter_mut().map(|e| &mut **e as &mut dyn Workload).collect();
        let times = timing::benchmark(&mut workloads, 10, 10);
        for (engine, &seconds) in engines.iter_mut().zip(&times) {
            let Quality { worst_overlap, mean_overlap, jitter, motion } =
                Quality::of(&mut **engine, 100);
            let lengths =
                [worst_overlap, mean_overlap, jitter, motion].map(|cells| format!("{cells:.5}"));
            let speed =
                [count.to_string(), engine.name().into(), time(seconds), ratio(seconds, times[0])];
            table.row(speed.into_iter().chain(lengths));
        }
    }
    table
}

/// Sidle first.
fn contestants(arena: &Arena, count: usize) -> Vec<Box<dyn Engine>> {
    let sim = levels::chasers(arena, count);
    #[cfg(feature = "rapier")]
    let peers = peers::all(arena, &sim.chasers());
    #[cfg(not(feature = "rapier"))]
    let peers = {
        eprintln!("Sidle runs alone; add `--features rapier` for its peers.");
        []
    };
    std::iter::once(Box::new(sim) as Box<dyn Engine>).chain(peers).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_engine_gathers_the_chasers_round_the_player() {
        let arena = Arena::new(20, 0.1, 0);
        for mut engine in contestants(&arena, 20) {
            engine.run_ticks(600);
            for Chaser { centre, .. } in engine.chasers() {
                let distance = arena.centre().as_vec2().distance([centre.x, centre.z].into());
                assert!((0.85..5.0).contains(&distance), "{}: {distance}", engine.name());
            }
        }
    }
}
