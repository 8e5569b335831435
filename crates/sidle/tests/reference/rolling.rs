//! The shipped `boulder`, against trajectories from MuJoCo.

use serde::Deserialize;
use sidle::Vec2;

use crate::{files, read_json, start};

/// Open ground for the widest path.
const CELLS: usize = 140;

#[derive(Deserialize)]
struct Case {
    mass: f64,
    radius: f64,
    friction: f64,
    force: f64,
    start: (f64, f64),
    velocity: (f64, f64),
    target: (f64, f64),
    tolerance: f32,
    /// Time, position and velocity.
    samples: Vec<[f32; 5]>,
}

/// The target is a mere place, so that the boulder rolls through it.
fn level(Case { mass, radius, friction, force, start, velocity, target, .. }: &Case) -> String {
    let map = vec![".".repeat(CELLS); CELLS];
    format!(
        r#"(
            map: {map:?},
            behaviours: {{
                "sphere": (extends: "boulder", body: Ball(mass: {mass}, radius: {radius}, friction: {friction})),
            }},
            actors: [
                (behaviour: "sphere", at: {start:?}, velocity: {velocity:?}, params: {{ "force": {force} }}, player: Cell{target:?}),
            ],
        )"#
    )
}

#[test]
fn the_boulder_stays_within_tolerance_of_every_sample() {
    for file in files("rolling", "json", 5) {
        let case: Case = read_json(&file);
        let (mut sim, mut ticks) = (start(&level(&case)), 0);
        for [seconds, x, y, ..] in case.samples {
            while ticks < (seconds * sim.level().tick_rate() as f32).round() as u32 {
                sim.tick().unwrap();
                ticks += 1;
            }
            let error = sim.actor("sphere").unwrap().pose().at.distance(Vec2::new(x, y));
            assert!(error <= case.tolerance, "{error} off at {seconds} s in {}", file.display());
        }
    }
}
