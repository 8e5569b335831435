//! Giving way, against the cost that PIBT reaches on the Moving AI Lab's multi-agent maps.

use std::path::Path;

use serde::Deserialize;
use sidle::{IVec2, Sim};

use crate::{files, import, read_json};

/// As many as PIBT was given.
const STEPS: u32 = 1000;
/// Larger cases take most of the time, so they run only with `SIDLE_CROWDS=all`.
const MOST_AGENTS: usize = 100;

#[derive(Deserialize)]
struct Cases {
    map: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    pibt_cost: Option<u32>,
    /// Each one's start, and its goal.
    agents: Vec<[i32; 4]>,
}

/// The sum of the steps after which each stays on its goal, if all get there.
fn cost(map: &Path, case: &Case) -> Option<u32> {
    let entry = |[x, y, goal_x, goal_y]: &[i32; 4]| {
        format!(r#"(behaviour: "walker", at: ({x}, {y}), player: Cell({goal_x}, {goal_y})),"#)
    };
    let walkers: String = case.agents.iter().map(entry).collect();
    let fields = format!(
        r#"behaviours: {{ "walker": (move: Step(speed: 50, heading: Path(Player))) }}, actors: [{walkers}]"#
    );
    let mut sim = Sim::new(import(map, "", &fields).unwrap()).unwrap();
    let goals: Vec<_> = case.agents.iter().map(|agent| IVec2::from_slice(&agent[2..])).collect();
    let mut cells: Vec<_> = case.agents.iter().map(|agent| IVec2::from_slice(agent)).collect();
    let mut last_steps = vec![0; cells.len()];
    for step in 1..=STEPS {
        sim.tick().unwrap();
        let now: Vec<_> = sim.actors().map(|actor| actor.pose().at.as_ivec2()).collect();
        let holders: std::collections::HashMap<_, _> = now.iter().zip(&cells).collect();
        assert_eq!(holders.len(), now.len(), "two share a cell on step {step}");
        for ((from, to), last_step) in cells.iter().zip(&now).zip(&mut last_steps) {
            if from != to {
                assert_eq!(from.distance_squared(*to), 1, "a leap on step {step}");
                assert_ne!(holders.get(from), Some(&to), "two swap on step {step}");
                *last_step = step;
            }
        }
        cells = now;
        if cells == goals {
            return Some(last_steps.iter().sum());
        }
    }
    None
}

#[test]
fn crowds_arrive_at_no_more_than_the_cost_of_pibt() {
    let runs_all = std::env::var("SIDLE_CROWDS").is_ok_and(|value| value == "all");
    let (mut tried, mut stuck) = (0, Vec::new());
    let (mut ours, mut theirs) = (0, 0);
    for file in files("crowds", "json", 6) {
        let Cases { map, cases } = read_json(&file);
        for (index, case) in cases.iter().enumerate() {
            if !runs_all && case.agents.len() > MOST_AGENTS {
                continue;
            }
            tried += 1;
            match (cost(&file.with_file_name(&map), case), case.pibt_cost) {
                (Some(cost), Some(pibt_cost)) => (ours, theirs) = (ours + cost, theirs + pibt_cost),
                (Some(_), None) => {}
                (None, _) => stuck.push(format!("{map} case {index}")),
            }
        }
    }
    println!("{} of {tried} arrive, at a cost of {ours} to PIBT's {theirs}", tried - stuck.len());
    assert!(stuck.len() <= 1, "not everyone arrives in {stuck:?}");
    assert!(ours <= theirs, "a cost of {ours}, to PIBT's {theirs}");
}
