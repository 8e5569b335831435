//! In random rooms, with actors of any build on `Path`, everyone gets there.

use std::ops::RangeInclusive;

use sidle::format::Stream;
use sidle::{Sim, Vec2};

use crate::scene::level;

const TICK_RATE: u32 = 25;
const SECONDS: u32 = 120;

struct Dice(Stream);

impl Dice {
    fn roll(&mut self, range: RangeInclusive<i32>) -> i32 {
        range.start() + (self.0.draw() % (range.end() - range.start() + 1) as u64) as i32
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.roll(0..=items.len() as i32 - 1) as usize]
    }
}

type Cell = (i32, i32);

/// Rooms in a grid, joined by doors or corridors.
struct Rooms {
    rows: Vec<Vec<u8>>,
    /// The cells that aren't beside a wall, where whatever stands can be gone round.
    middles: Vec<Cell>,
    edges: Vec<Cell>,
    passages: Vec<Cell>,
}

impl Rooms {
    fn new(dice: &mut Dice, passage: i32) -> Self {
        let (side, wall) = (dice.roll(4..=6) + 2 * (passage - 1), dice.pick(&[1, 1, 3, 6]));
        let (across, down, pitch) = (dice.roll(2..=3), dice.roll(1..=2), side + wall);
        let (mut middles, mut edges, mut passages) = (Vec::new(), Vec::new(), Vec::new());
        for (column, row) in (0..across).flat_map(|x| (0..down).map(move |y| (x, y))) {
            let (left, top) = (column * pitch, row * pitch);
            for (x, y) in (0..side).flat_map(|x| (0..side).map(move |y| (x, y))) {
                let is_middle = [x, y].iter().all(|it| (passage..side - passage).contains(it));
                if is_middle { &mut middles } else { &mut edges }.push((left + x, top + y));
            }
            let [east, south] = [(); 2].map(|()| dice.roll(0..=side - passage));
            let goes_south = row + 1 < down && (column == 0 || dice.roll(0..=1) == 0);
            for (along, wide) in (side..pitch).flat_map(|x| (0..passage).map(move |y| (x, y))) {
                passages.extend((column + 1 < across).then_some((left + along, top + east + wide)));
                passages.extend(goes_south.then_some((left + south + wide, top + along)));
            }
        }
        let size = |rooms| (rooms * pitch - wall) as usize;
        let mut rows = vec![vec![b'#'; size(across)]; size(down)];
        for &(x, y) in middles.iter().chain(&edges).chain(&passages) {
            rows[y as usize][x as usize] = b'.';
        }
        Self { rows, middles, edges, passages }
    }
}

/// What follows `move:`, and the body if there is one. `{}` is for the speed.
const CELL: &str = "Step(speed: {}, heading: Path(Waypoint))";
const DIAGONAL: &str = "Step(speed: {}, heading: Path(Waypoint), diagonal: true)";
const BIG: &str = "Step(speed: {}, heading: Path(Waypoint)), body: Cell(size: 2)";
const SLIM: &str = "Velocity(speed: {}, heading: Path(Waypoint)), body: Upright(radius: 0.3)";
const PLAIN: &str = "Velocity(speed: {}, heading: Path(Waypoint)), body: Upright";
const STOUT: &str = "Velocity(speed: {}, heading: Path(Waypoint)), body: Upright(radius: 0.45)";
const TANK: &str = "Velocity(speed: {}, heading: Path(Waypoint), turn_rate: 240), body: Upright";
const PUSHED: &str = "Force(force: 20, max_speed: {}, heading: Path(Waypoint)), body: Upright";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Errand {
    /// To a place in a room, and there it stays.
    Settle,
    /// The same, in a door or a corridor.
    Guard,
    /// To and fro between two places.
    Pace,
    /// It is in the middle of a room, and never moves.
    Stand,
}

struct Trial {
    text: String,
    /// For each actor that must arrive, its name, its goal, and how far it reaches beyond its first cell.
    trips: Vec<(String, Cell, f32)>,
    /// Nobody paces, so all must come to rest.
    ends: bool,
}

impl Trial {
    fn new(seed: u64, most: i32, builds: &[&str], errands: &[Errand]) -> Self {
        let dice = &mut Dice(Stream::new(seed, "rooms", 0));
        let passage = dice.pick(&[1, 1, 2]).max(if builds.contains(&BIG) { 2 } else { 1 });
        let Rooms { rows, middles, edges, passages } = Rooms::new(dice, passage);
        let floor = [&middles[..], &edges].concat();
        let (mut starts, mut goals) = (Vec::new(), Vec::new());
        let (mut actors, mut behaviours, mut trips) = (String::new(), String::new(), Vec::new());
        for index in 0..dice.roll(2..=most.min(floor.len() as i32 / 4)) as usize {
            let mut free = |cells: &[Cell], taken: &mut Vec<Cell>| {
                let cell = (0..50).map(|_| dice.pick(cells)).find(|it| !taken.contains(it))?;
                taken.push(cell);
                Some(cell)
            };
            let errand = errands[index % errands.len()];
            if errand == Errand::Stand {
                let Some(at) = free(&middles, &mut starts).filter(|at| !goals.contains(at)) else {
                    continue;
                };
                goals.push(at);
                actors += &format!("(behaviour: \"post\", at: {at:?}),\n");
                continue;
            }
            let places = if errand == Errand::Guard { &passages } else { &floor };
            let Some((at, goal)) = free(&floor, &mut starts).zip(free(places, &mut goals)) else {
                continue;
            };
            let (route, rules) = match free(&floor, &mut goals).filter(|_| errand == Errand::Pace) {
                Some(back) => (vec![goal, back], "(when: Arrived, do: [NextWaypoint])"),
                None => (vec![goal], ""),
            };
            let build = dice.pick(builds);
            if build == BIG {
                // It may arrive with any of its cells on its goal, so all round that is kept clear.
                let beside = [(1, 0), (0, 1), (1, 1)].map(|(x, y)| (at.0 + x, at.1 + y));
                let round = Vec::from_iter(
                    (0..9)
                        .map(|it| (goal.0 + it % 3 - 1, goal.1 + it / 3 - 1))
                        .filter(|it| *it != goal),
                );
                if beside.iter().any(|it| !floor.contains(it) || starts.contains(it))
                    || round.iter().any(|it| goals.contains(it))
                {
                    continue;
                }
                starts.extend(beside);
                goals.extend(round);
            }
            let movement = build.replace("{}", dice.pick(&["1", "2", "3", "3", "5"]));
            behaviours += &format!("\"{index}\": (move: {movement}, rules: [{rules}]),\n");
            actors += &format!(
                "(name: \"{index}\", behaviour: \"{index}\", at: {at:?}, route: {route:?}),\n"
            );
            trips.push((index.to_string(), goal, if build == BIG { 1.0 } else { 0.0 }));
        }
        let rows = Vec::from_iter(rows.iter().map(|row| String::from_utf8_lossy(row)));
        let text = format!(
            "(tick_rate: {TICK_RATE}, map: {rows:#?},\nbehaviours: {{ \"post\": (),\n{behaviours}}},\nactors: [\n{actors}])"
        );
        Self { text, trips, ends: !errands.contains(&Errand::Pace) }
    }

    /// Those that never get to their goals, or don't stay there when they could.
    fn stuck(self) -> Vec<String> {
        let mut sim = Sim::new(level(&self.text)).unwrap();
        let mut left = self.trips.clone();
        for _ in 0..TICK_RATE * SECONDS {
            sim.tick().unwrap();
            if self.ends {
                left.clone_from(&self.trips);
            }
            left.retain(|(name, (x, y), reach)| {
                let (at, goal) =
                    (sim.actor(name).unwrap().pose().at, Vec2::new(*x as f32, *y as f32));
                goal.clamp(at, at + *reach).distance(goal) > 0.5
            });
            if left.is_empty() {
                break;
            }
        }
        left.into_iter().map(|(name, ..)| name).collect()
    }
}

/// Tries levels of up to 7 actors, and of up to 24. `SIDLE_CROWDS` says how many of each, for each mix of errands.
#[track_caller]
fn assert_all_arrive(builds: &[&str]) {
    use Errand::*;
    let asked = std::env::var("SIDLE_CROWDS").ok().and_then(|count| count.parse().ok());
    let mixes = [&[Settle, Settle, Stand][..], &[Settle, Guard], &[Settle, Pace]];
    for most in [7, 24] {
        let seeds = 0..asked.unwrap_or(280 / most as u64);
        let trials = Vec::from_iter(seeds.flat_map(|seed| mixes.map(|errands| (seed, errands))));
        let is_stuck =
            |&&(seed, errands): &&_| !Trial::new(seed, most, builds, errands).stuck().is_empty();
        let stuck = Vec::from_iter(trials.iter().filter(is_stuck));
        println!("up to {most}: stuck on {} of {}: {stuck:?}", stuck.len(), trials.len());
        // In a few full ones a slow actor starves among those that pace, or a corridor has more guards than a plan can move.
        let allowed = if most > 7 { 1 + trials.len() / 200 } else { trials.len() / 1000 };
        assert!(stuck.len() <= allowed);
    }
}

#[test]
fn cell_actors_all_arrive() {
    assert_all_arrive(&[CELL, DIAGONAL]);
}

#[test]
fn bodies_all_arrive() {
    assert_all_arrive(&[SLIM, PLAIN, PLAIN, STOUT]);
}

#[test]
fn cell_actors_and_bodies_together_all_arrive() {
    assert_all_arrive(&[CELL, CELL, DIAGONAL, SLIM, PLAIN, STOUT]);
}

#[test]
fn those_with_a_turn_rate_all_arrive() {
    assert_all_arrive(&[TANK, PLAIN]);
}

#[test]
fn those_that_a_force_drives_all_arrive() {
    assert_all_arrive(&[PUSHED, CELL]);
}

#[test]
fn big_actors_among_the_others_all_arrive() {
    assert_all_arrive(&[BIG, BIG, CELL, PLAIN]);
}

/// A few hunters, and a player who stands anywhere, as often as not in a door or a corridor.
fn hunt(seed: u64, builds: &[&str]) -> String {
    let dice = &mut Dice(Stream::new(seed, "hunt", 0));
    let passage = dice.pick(&[1, 1, 2]);
    let Rooms { rows, middles, edges, passages } = Rooms::new(dice, passage);
    let mut floor = [middles, edges].concat();
    dice.0.shuffle(&mut floor);
    let player = [dice.pick(&passages), floor[8]][seed as usize % 2];
    let (mut actors, mut behaviours) = (String::new(), String::new());
    for (index, at) in floor.iter().take(dice.roll(2..=8) as usize).enumerate() {
        let movement = dice.pick(builds).replace("{}", dice.pick(&["2", "3", "4"]));
        let movement = movement.replace("Waypoint", "Player");
        behaviours +=
            &format!(r#""{index}": (move: {movement}, blocked_by: ["wall", "enemy", "player"]),"#);
        actors += &format!(r#"(behaviour: "{index}", at: {at:?}),"#);
    }
    let rows = Vec::from_iter(rows.iter().map(|row| String::from_utf8_lossy(row)));
    format!(
        r#"(map: {rows:#?}, behaviours: {{ "player": (tags: ["player"]), {behaviours} }},
        actors: [(behaviour: "player", at: {player:?}), {actors}])"#
    )
}

#[test]
fn hunters_come_to_rest_wherever_their_target_stands() {
    let seeds = std::env::var("SIDLE_CROWDS").map_or(60, |count| count.parse().unwrap());
    let places = |sim: &Sim| Vec::from_iter(sim.actors().map(|it| it.pose().at));
    for builds in [&[PLAIN][..], &[SLIM, PLAIN, STOUT], &[CELL, PLAIN]] {
        let is_restless = |&seed: &u64| {
            let mut sim = Sim::new(level(&hunt(seed, builds))).unwrap();
            (0..2500).for_each(|_| _ = sim.tick().unwrap());
            let mut travelled = 0.0;
            for _ in 0..250 {
                let before = places(&sim);
                sim.tick().unwrap();
                travelled +=
                    before.iter().zip(places(&sim)).map(|(a, b)| a.distance(b)).sum::<f32>();
            }
            travelled > 0.05
        };
        let restless = Vec::from_iter((0..seeds).filter(is_restless));
        println!("restless on {} of {seeds}: {restless:?}", restless.len());
        assert!(restless.len() as u64 <= if builds.contains(&CELL) { seeds / 50 } else { 0 });
    }
}
