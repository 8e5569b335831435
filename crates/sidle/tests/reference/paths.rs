//! `Path`, against the optimal lengths of the Moving AI Lab's grid benchmarks.

use std::fs;
use std::path::Path;

use sidle::{IVec2, Level, Sim, TagSet};

use crate::{files, import};

/// The lengths in the files are rounded.
const TOLERANCE: f64 = 0.001;

/// So many walk at once, through one another. Each has a distance field of its own.
const WALKERS_A_LEVEL: usize = 20;

struct Scenario {
    from: IVec2,
    to: IVec2,
    length: f64,
}

fn scenarios(file: &Path) -> Vec<Scenario> {
    let scenario = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        let cell = |x: usize| IVec2::from([x, x + 1].map(|at| fields[at].parse::<i32>().unwrap()));
        Scenario { from: cell(4), to: cell(6), length: fields[8].parse().unwrap() }
    };
    fs::read_to_string(file).unwrap().lines().skip(1).map(scenario).collect()
}

fn level(map: &Path, scenarios: &[Scenario]) -> Level {
    let entry = |Scenario { from, to, .. }: &Scenario| {
        let (from, to) = ((from.x, from.y), (to.x, to.y));
        format!(r#"(behaviour: "walker", at: {from:?}, player: Cell{to:?}),"#)
    };
    let walkers: String = scenarios.iter().map(entry).collect();
    let fields = format!(
        r#"
            behaviours: {{
                "walker": (blocked_by: ["wall"], move: Step(speed: 50, heading: Path(Player), diagonal: true)),
            }},
            actors: [{walkers}],
        "#
    );
    import(map, "", &fields).unwrap()
}

/// The length that each walks, in steps to a neighbour that cut no corner.
fn walk(map: &Path, scenarios: &[Scenario]) -> Vec<f64> {
    let level = level(map, scenarios);
    let is_floor = |x, y| level.map().tile(IVec2::new(x, y)).unwrap().tags == TagSet::NONE;
    let mut sim = Sim::new(level.clone()).unwrap();
    let mut walks: Vec<_> = scenarios.iter().map(|scenario| (scenario.from, 0.0)).collect();
    // A cell a tick, with a little over in which to see that it stops.
    let longest = scenarios.iter().map(|scenario| scenario.length as u32).max().unwrap();
    for _ in 0..longest + 5 {
        sim.tick().unwrap();
        for (walker, (from, length)) in sim.actors().zip(&mut walks) {
            let to = walker.pose().at.as_ivec2();
            assert!(from.distance_squared(to) <= 2, "a leap from {from} to {to}");
            assert!(
                is_floor(to.x, to.y) && is_floor(from.x, to.y) && is_floor(to.x, from.y),
                "a wall or a corner between {from} and {to}"
            );
            *length += f64::from(from.distance_squared(to)).sqrt();
            *from = to;
        }
    }
    let arrived = |((at, length), Scenario { from, to, .. }): (_, &Scenario)| {
        assert_eq!(*to, at, "where the walker from {from} stopped");
        length
    };
    walks.into_iter().zip(scenarios).map(arrived).collect()
}

#[test]
fn every_scenario_is_walked_in_its_optimal_length() {
    for file in files("movingai", "scen", 4) {
        let (map, scenarios) = (file.with_extension(""), scenarios(&file));
        assert_eq!(scenarios.len(), 300);
        for group in scenarios.chunks(WALKERS_A_LEVEL) {
            for (walked, Scenario { from, to, length }) in walk(&map, group).iter().zip(group) {
                assert!(
                    (walked - length).abs() <= TOLERANCE,
                    "{walked} from {from} to {to}, where {} has {length}",
                    file.display()
                );
            }
        }
    }
}
