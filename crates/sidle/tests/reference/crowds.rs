//! Giving way on the Moving AI Lab's multi-agent maps: against the cost that PIBT reaches, and with mixed actors.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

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

/// Each with its map and its place among that map's. Unless all are asked for, the first `few` of each small map.
fn cases(few: usize) -> Vec<(PathBuf, usize, Case)> {
    let runs_all = std::env::var("SIDLE_CROWDS").is_ok_and(|value| value == "all");
    let of_file = |file: PathBuf| {
        let Cases { map, cases } = read_json(&file);
        let map = file.with_file_name(map);
        cases.into_iter().enumerate().map(move |(index, case)| (map.clone(), index, case))
    };
    let all = files("crowds", "json", 6).into_iter().flat_map(of_file);
    all.filter(|(_, index, it)| runs_all || (*index < few && it.agents.len() <= MOST_AGENTS))
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Walker,
    Big,
    Wanderer,
    Post,
}

#[derive(Clone, Copy)]
struct Agent {
    kind: Kind,
    start: IVec2,
    goal: IVec2,
    /// Ticks to a step.
    period: u32,
}

impl Agent {
    fn plain(&[x, y, goal_x, goal_y]: &[i32; 4]) -> Self {
        let (start, goal) = (IVec2::new(x, y), IVec2::new(goal_x, goal_y));
        Self { kind: Kind::Walker, start, goal, period: 1 }
    }

    fn cells(self, at: IVec2) -> impl Iterator<Item = IVec2> {
        let square = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|offset| at + offset);
        square.into_iter().take(if self.kind == Kind::Big { 4 } else { 1 })
    }

    fn is_on_path(self) -> bool {
        matches!(self.kind, Kind::Walker | Kind::Big)
    }

    fn entry(self) -> String {
        let [at, goal] = [self.start, self.goal].map(<(i32, i32)>::from);
        let (name, speed) = (self.kind as u8, 60 / self.period);
        format!(
            r#"(behaviour: "{name}", at: {at:?}, player: Cell{goal:?}, params: {{"speed": {speed}}}),"#
        )
    }

    /// Whether it could get to where it covers its goal and none of the `goals`, with nobody else about.
    fn has_way(self, floor: &HashSet<IVec2>, goals: &HashSet<IVec2>) -> bool {
        let (mut open, mut seen) = (vec![self.start], HashSet::new());
        while let Some(at) = open.pop() {
            if self.cells(at).all(|cell| floor.contains(&cell)) && seen.insert(at) {
                if self.cells(at).filter(|cell| goals.contains(cell)).eq([self.goal]) {
                    return true;
                }
                open.extend([IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|way| at + way));
            }
        }
        false
    }
}

fn start(map: &Path, agents: &[Agent]) -> Sim {
    let fields = format!(
        r#"tick_rate: 60, actors: [{}], behaviours: {{
            "0": (params: {{"speed": 1}}, move: Step(speed: "speed", heading: Path(Player))),
            "1": (extends: "0", body: Cell(size: 2)),
            "2": (extends: "0", move: Step(speed: "speed", heading: Wander)),
            "3": (extends: "0", move: Stand),
        }}"#,
        String::from_iter(agents.iter().map(|agent| agent.entry()))
    );
    Sim::new(import(map, "", &fields).unwrap()).unwrap()
}

/// Runs until all on `Path` are at their goals, and checks that none overlaps, swaps or exceeds its speed.
/// Gives for each of those the tick of its last step, if it has ended on its goal.
fn arrivals(map: &Path, agents: &[Agent], ticks: u32) -> Vec<Option<u32>> {
    let mut sim = start(map, agents);
    let mut before = Vec::from_iter(agents.iter().map(|agent| agent.start));
    let (mut last_steps, mut arrivals) = (vec![0; agents.len()], Vec::new());
    for tick in 1..=ticks {
        sim.tick().unwrap();
        let after = Vec::from_iter(sim.actors().map(|actor| actor.pose().at.as_ivec2()));
        let mut holders = HashMap::new();
        for (me, agent) in agents.iter().enumerate() {
            let is_alone = agent.cells(after[me]).all(|cell| holders.insert(cell, me).is_none());
            assert!(is_alone, "two share a cell on tick {tick}");
        }
        let successors = |me: usize| {
            let holders = agents[me].cells(before[me]).filter_map(|it| holders.get(&it).copied());
            holders.filter(move |&other| other != me)
        };
        for me in (0..agents.len()).filter(|&me| before[me] != after[me]) {
            let waited = tick - std::mem::replace(&mut last_steps[me], tick);
            assert_eq!(before[me].distance_squared(after[me]), 1, "a leap on tick {tick}");
            assert!(waited >= agents[me].period, "a step too soon on tick {tick}");
            assert!(successors(me).flat_map(successors).all(|it| it != me), "a swap on {tick}");
        }
        before = after;
        let arrival = |(me, agent): (usize, &Agent)| {
            agent.cells(before[me]).any(|cell| cell == agent.goal).then_some(last_steps[me])
        };
        arrivals = agents.iter().enumerate().filter(|it| it.1.is_on_path()).map(arrival).collect();
        if arrivals.iter().all(Option::is_some) {
            break;
        }
    }
    arrivals
}

#[test]
fn crowds_arrive_at_no_more_than_the_cost_of_pibt() {
    let (cases, mut stuck) = (cases(usize::MAX), Vec::new());
    let (mut ours, mut theirs) = (0, 0);
    for (map, index, case) in &cases {
        let agents = Vec::from_iter(case.agents.iter().map(Agent::plain));
        match (arrivals(map, &agents, STEPS).into_iter().sum::<Option<u32>>(), case.pibt_cost) {
            (Some(cost), Some(pibt_cost)) => (ours, theirs) = (ours + cost, theirs + pibt_cost),
            (Some(_), None) => {}
            (None, _) => stuck.push(format!("{} case {index}", map.display())),
        }
    }
    let (tried, arrived) = (cases.len(), cases.len() - stuck.len());
    println!("{arrived} of {tried} arrive, at a cost of {ours} to PIBT's {theirs}");
    assert!(stuck.len() <= 1, "not everyone arrives in {stuck:?}");
    assert!(ours <= theirs, "a cost of {ours}, to PIBT's {theirs}");
}

/// At three speeds. Of each twenty, one wanders, one stands and four are big, where that leaves everyone a way.
fn mixed(map: &Path, case: &Case) -> Vec<Agent> {
    let text = std::fs::read_to_string(map).unwrap();
    let row = |(y, row): (i32, &str)| {
        let cells = (0..).zip(row.bytes()).filter(|&(_, glyph)| glyph == b'.');
        Vec::from_iter(cells.map(|(x, _)| IVec2::new(x, y)))
    };
    let mut floor = HashSet::from_iter((0..).zip(text.lines().skip(4)).flat_map(row));
    let mut agents = Vec::from_iter(case.agents.iter().map(Agent::plain));
    let mut starts = HashSet::<IVec2>::from_iter(agents.iter().map(|agent| agent.start));
    let goals = HashSet::from_iter(agents.iter().map(|agent| agent.goal));
    for me in (0..agents.len()).step_by(5) {
        let big = Agent { kind: Kind::Big, ..agents[me] };
        let has_room = big.cells(big.start).skip(1).all(|cell| !starts.contains(&cell));
        if has_room && big.has_way(&floor, &goals) {
            starts.extend(big.cells(big.start));
            agents[me] = big;
        }
    }
    for me in 0..agents.len() {
        agents[me].period = [1, 2, 3][me % 3];
        if me % 20 == 1 {
            agents[me].kind = Kind::Wanderer;
        } else if me % 20 == 2 {
            agents[me].kind = Kind::Post;
            floor.remove(&agents[me].start);
            if !agents.iter().all(|it| !it.is_on_path() || it.has_way(&floor, &goals)) {
                agents[me].kind = Kind::Walker;
                floor.insert(agents[me].start);
            }
        }
    }
    agents
}

#[test]
fn with_mixed_speeds_sizes_and_headings_99_in_100_arrive() {
    let (mut all, mut arrived) = (0, 0);
    for (map, index, case) in cases(1) {
        let agents = mixed(&map, &case);
        let arrivals = arrivals(&map, &agents, 3 * STEPS);
        let count = arrivals.iter().flatten().count();
        let big = agents.iter().filter(|it| it.kind == Kind::Big).count();
        let name = map.file_name().unwrap().display();
        println!("{name} case {index}: {count} of {} arrive, with {big} big", arrivals.len());
        (all, arrived) = (all + arrivals.len(), arrived + count);
    }
    assert!(arrived * 100 >= all * 99, "only {arrived} of {all} arrive");
}
