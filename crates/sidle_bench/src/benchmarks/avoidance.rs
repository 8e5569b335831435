//! Bodies that each make for the opposite point of a circle, against ORCA in the `dodgy_2d` crate.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions};
use glam::Vec2;
use sidle::Sim;
use sidle::format::Stream;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};

const BODIES: usize = 250;
const RADIUS: f32 = 0.4;
const SPEED: f32 = 2.0;
const TICK: f32 = 0.02;
const SIDE: i32 = 128;
/// The ticks that are timed, in which neither crowd has yet arrived.
const TIMED: u32 = 3500;
const LONGEST: u32 = 15_000;
const SEEDS: [u64; 9] = [1, 2, 3, 4, 5, 6, 7, 8, 9];

/// The peer heeds so many neighbours within `RANGE`, which is also the side of its grid's cells.
const NEIGHBOURS: usize = 10;
const RANGE: f32 = 4.0;
const COLUMNS: usize = SIDE as usize / RANGE as usize;

/// Starts and goals. The starts are a little uneven, since the peer never gets across an exact circle.
fn trips(seed: u64) -> Vec<(Vec2, Vec2)> {
    let (mut random, centre) = (Stream::new(seed, "circle", 0), Vec2::splat(SIDE as f32 / 2.0));
    let trip = |index| {
        let (sin, cos) = sidle::format::sin_cos_degrees(360.0 * index as f64 / BODIES as f64);
        let spoke = Vec2::new(cos as f32, sin as f32) * 0.2133 * BODIES as f32;
        (centre + spoke + Vec2::new(random.signed(), random.signed()) * 0.05, centre - spoke)
    };
    (0..BODIES).map(trip).collect()
}

fn level(fields: &str, seed: u64) -> Sim {
    let entry = |(at, goal): (Vec2, Vec2)| {
        let [at, goal] = [at, goal].map(|it| format!("({:.4}, {:.4})", it.x, it.y));
        format!(r#"(behaviour: "walker", at: {at}, route: [{goal}]),"#)
    };
    let actors = String::from_iter(trips(seed).into_iter().map(entry));
    Arena::with_side(SIDE, 0).start(&format!(
        r#"behaviours: {{ "walker": (body: Upright(radius: {RADIUS}), {fields}) }}, actors: [{actors}]"#
    ))
}

trait Crowd: Workload {
    fn places(&self) -> Vec<Vec2>;
}

impl Crowd for Sim {
    fn places(&self) -> Vec<Vec2> {
        self.actors().map(|actor| actor.pose().at).collect()
    }
}

struct DodgyPeer {
    agents: Vec<Agent>,
    goals: Vec<dodgy_2d::Vec2>,
    velocities: Vec<dodgy_2d::Vec2>,
    cells: Vec<Vec<usize>>,
}

impl DodgyPeer {
    fn new(seed: u64) -> Self {
        let theirs = |point: Vec2| dodgy_2d::Vec2::new(point.x, point.y);
        let agent = |at| Agent {
            position: theirs(at),
            velocity: dodgy_2d::Vec2::ZERO,
            radius: RADIUS,
            avoidance_responsibility: 1.0,
        };
        let (agents, goals) =
            trips(seed).into_iter().map(|(at, to)| (agent(at), theirs(to))).unzip();
        Self { agents, goals, velocities: Vec::new(), cells: vec![Vec::new(); COLUMNS * COLUMNS] }
    }

    /// Never on the grid's rim, so that it has eight neighbours.
    fn cell(agent: &Agent) -> usize {
        let [x, y] =
            agent.position.to_array().map(|it| ((it / RANGE) as usize).clamp(1, COLUMNS - 2));
        y * COLUMNS + x
    }
}

impl Workload for DodgyPeer {
    fn tick(&mut self) {
        let Self { agents, goals, velocities, cells } = self;
        let options = AvoidanceOptions {
            obstacle_margin: 0.0,
            time_horizon: 2.0,
            obstacle_time_horizon: 2.0,
        };
        cells.iter_mut().for_each(Vec::clear);
        for (index, agent) in agents.iter().enumerate() {
            cells[Self::cell(agent)].push(index);
        }
        velocities.clear();
        let (mut near, mut neighbours) = (Vec::new(), Vec::new());
        for (index, (agent, goal)) in agents.iter().zip(goals).enumerate() {
            let middle = Self::cell(agent);
            near.clear();
            for row in [middle - COLUMNS, middle, middle + COLUMNS] {
                for &other in cells[row - 1..=row + 1].iter().flatten() {
                    let squared = agents[other].position.distance_squared(agent.position);
                    if other != index && squared < RANGE * RANGE {
                        near.push((squared.to_bits(), other));
                    }
                }
            }
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable(NEIGHBOURS);
                near.truncate(NEIGHBOURS);
            }
            neighbours.clear();
            neighbours.extend(near.iter().map(|&(_, other)| Cow::Borrowed(&agents[other])));
            let wanted = ((*goal - agent.position) / TICK).clamp_length_max(SPEED);
            let velocity =
                agent.compute_avoiding_velocity(&neighbours, &[], wanted, SPEED, TICK, &options);
            velocities.push(velocity);
        }
        for (agent, &velocity) in agents.iter_mut().zip(&*velocities) {
            agent.velocity = velocity;
            agent.position += velocity * TICK;
        }
    }
}

impl Crowd for DodgyPeer {
    fn places(&self) -> Vec<Vec2> {
        self.agents.iter().map(|agent| Vec2::new(agent.position.x, agent.position.y)).collect()
    }
}

/// How long it takes until all have arrived, and the worst overlap meanwhile, over several seeds.
fn quality<C: Crowd>(start: impl Fn(u64) -> C) -> [String; 2] {
    let mut nearest = 2.0 * RADIUS;
    let mut seconds = SEEDS.map(|seed| {
        let (mut crowd, trips) = (start(seed), trips(seed));
        let ticks = (1..=LONGEST).find(|_| {
            crowd.tick();
            let places = crowd.places();
            for (index, at) in places.iter().enumerate() {
                nearest = places[..index].iter().map(|it| it.distance(*at)).fold(nearest, f32::min);
            }
            places.iter().zip(&trips).all(|(at, (_, goal))| at.distance(*goal) < RADIUS)
        });
        ticks.map_or(f32::INFINITY, |ticks| ticks as f32 * TICK)
    });
    seconds.sort_by(f32::total_cmp);
    let [least, .., median, _, _, _, most] = seconds;
    [
        format!("{least:.0} to {most:.0} s, median {median:.0}"),
        format!("{:.3}", 2.0 * RADIUS - nearest),
    ]
}

pub fn run() -> MarkdownTable {
    const ROUND: u32 = 50;
    let steering =
        |seed| level(&format!("move: Velocity(speed: {SPEED}, heading: Path(Waypoint))"), seed);
    let (mut sidle, mut peer) = (steering(1), DodgyPeer::new(1));
    // The same paths and the same motor, for bodies that pass through one another.
    let mut blind = level(
        &format!(
            r#"blocked_by: ["wall"], move: Velocity(speed: {SPEED}, heading: Blend([(1, Path(Waypoint))]))"#
        ),
        1,
    );
    // The cost changes as the crowd thickens, so every round counts.
    let mut totals = [0.0; 3];
    for _ in 0..TIMED / ROUND {
        let times = timing::benchmark(&mut [&mut sidle, &mut blind, &mut peer], 1, ROUND);
        totals.iter_mut().zip(times).for_each(|(total, time)| *total += time);
    }
    let [whole, rest, theirs] = totals.map(|it| it / f64::from(TIMED / ROUND) / BODIES as f64);

    let mut table =
        MarkdownTable::new(&["engine", "all arrive in", "worst overlap", "an agent-step", "ratio"]);
    let [seconds, overlap] = quality(steering);
    table.row(["Sidle, a whole tick".into(), seconds, overlap, time(whole), ratio(theirs, whole)]);
    let (avoidance, none) = (whole - rest, String::new);
    table.row([
        "of which avoidance".into(),
        none(),
        none(),
        time(avoidance),
        ratio(theirs, avoidance),
    ]);
    let [seconds, overlap] = quality(DodgyPeer::new);
    table.row(["dodgy_2d".into(), seconds, overlap, time(theirs), none()]);
    table
}
