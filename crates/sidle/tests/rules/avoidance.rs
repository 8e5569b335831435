//! Bodies on `Path` steer round one another, queue, and come to rest.

use std::ops::RangeInclusive;

use sidle::bevy_ecs::prelude::*;
use sidle::format::Stream;
use sidle::{HostMotor, Intent, Note, Pose, Sim, Vec2};

use crate::scene::{PLAYER, Scene, assert_near, drawn, level};

const RADIUS: f32 = 0.4;
const WALK: &str = "body: Upright(radius: 0.4), move: Velocity(speed: 2, heading: Path(Waypoint))";

/// Where a walker starts, and its goal.
type Trip = (Vec2, Vec2);

fn point(x: i32, y: i32) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}

fn map(width: i32, height: i32, is_wall: impl Fn(i32, i32) -> bool) -> Vec<String> {
    let row = |y| (0..width).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect();
    (0..height).map(row).collect()
}

fn scatter(count: usize, xs: RangeInclusive<i32>, ys: RangeInclusive<i32>, seed: u64) -> Vec<Vec2> {
    let mut random = Stream::new(seed, "places", 0);
    let mut cells = Vec::from_iter(xs.flat_map(|x| ys.clone().map(move |y| point(x, y))));
    cells.sort_by_cached_key(|_| random.draw());
    cells[..count].to_vec()
}

struct Crowd {
    sim: Sim,
    goals: Vec<Vec2>,
}

/// What a crowd did until it stood still.
#[derive(Debug, Default)]
struct Outcome {
    seconds: f32,
    worst_overlap: f32,
    /// How often a walker, on average, turned by more than a right angle from one move to its next.
    reversals: f32,
    /// How far a walker went, on average, beyond the straight lines between its places at each whole second.
    trembling: f32,
}

impl Crowd {
    fn new(map: &[String], trips: &[Trip]) -> Self {
        Self::of(WALK, map, trips, "")
    }

    /// `others` are more actors, which may be a `"post"`.
    fn of(walker: &str, map: &[String], trips: &[Trip], others: &str) -> Self {
        let entry = |(at, goal): &Trip| {
            let [at, goal] = [at, goal].map(|it| format!("({:.5}, {:.5})", it.x, it.y));
            format!(r#"(behaviour: "walker", at: {at}, route: [{goal}]),"#)
        };
        let walkers = String::from_iter(trips.iter().map(entry));
        let text = format!(
            r#"(map: {map:?}, behaviours: {{ "walker": ({walker}), "post": () }}, actors: [{walkers} {others}])"#
        );
        Self { sim: Sim::new(level(&text)).unwrap(), goals: trips.iter().map(|it| it.1).collect() }
    }

    fn circle(count: usize) -> Self {
        let radius = (0.2133 * count as f32).max(1.0);
        let middle = radius as i32 + 5;
        let trips = (0..count).map(|index| {
            let (sin, cos) = libm::sincosf(std::f32::consts::TAU * index as f32 / count as f32);
            let (centre, spoke) = (point(middle, middle), Vec2::new(cos, sin) * radius);
            (centre + spoke, centre - spoke)
        });
        Self::new(&map(2 * middle + 1, 2 * middle + 1, |_, _| false), &Vec::from_iter(trips))
    }

    fn entities(&self) -> Vec<Entity> {
        self.sim.actors().map(|actor| actor.entity()).collect()
    }

    fn places(&self) -> Vec<Vec2> {
        self.sim.actors().take(self.goals.len()).map(|actor| actor.pose().at).collect()
    }

    /// Runs until nobody has moved for a second, which must begin within so many.
    #[track_caller]
    fn settle(&mut self, seconds: u32) -> Outcome {
        self.settle_with(seconds, |sim| _ = sim.tick().unwrap())
    }

    #[track_caller]
    fn settle_with(&mut self, seconds: u32, tick: impl Fn(&mut Sim)) -> Outcome {
        let (mut outcome, mut before) = (Outcome::default(), self.places());
        let (mut moves, mut marks) = (vec![Vec2::ZERO; before.len()], before.clone());
        let mean_distance = |a: &[Vec2], b: &[Vec2]| {
            a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>() / a.len() as f32
        };
        for ticks in 1..=50 * (seconds + 1) {
            tick(&mut self.sim);
            let (now, places) = (ticks as f32 / 50.0, self.places());
            for ((at, before), last) in places.iter().zip(&before).zip(&mut moves) {
                let step = *at - *before;
                if step.length() > 2e-4 {
                    outcome.seconds = now;
                    outcome.reversals += f32::from(step.dot(*last) < 0.0) / places.len() as f32;
                    *last = step;
                }
            }
            outcome.trembling += mean_distance(&places, &before);
            if ticks % 50 == 0 {
                outcome.trembling -= mean_distance(&places, &marks);
                marks.clone_from(&places);
            }
            if ticks % 5 == 0 {
                outcome.worst_overlap = outcome.worst_overlap.max(overlap(&places));
            }
            if now >= outcome.seconds + 1.0 {
                println!("{} walkers: {outcome:?}", places.len());
                return outcome;
            }
            before = places;
        }
        panic!("still moving after {seconds} s: {outcome:?}");
    }

    #[track_caller]
    fn assert_all_arrived(&self) {
        for (at, goal) in self.places().into_iter().zip(&self.goals) {
            assert_near(at, (*goal).into(), 0.05);
        }
    }
}

impl Outcome {
    #[track_caller]
    fn assert_smooth(&self, reversals: f32) {
        assert!(self.worst_overlap < 0.05 && self.reversals <= reversals, "{self:?}");
    }
}

fn overlap(places: &[Vec2]) -> f32 {
    let nearest = |index: usize| places[..index].iter().map(move |it| it.distance(places[index]));
    2.0 * RADIUS - (0..places.len()).flat_map(nearest).fold(f32::MAX, f32::min)
}

/// More seeds, and the full crowds, with `SIDLE_CROWDS` set to how many.
fn seeds() -> (RangeInclusive<u64>, bool) {
    let asked = std::env::var("SIDLE_CROWDS").ok().and_then(|count| count.parse().ok());
    (1..=asked.unwrap_or(2), asked.is_some())
}

fn head_on() -> [Trip; 2] {
    [(point(1, 2), point(11, 2)), (point(11, 2), point(1, 2))]
}

#[test]
fn two_that_meet_head_on_each_keep_right_and_never_touch() {
    let mut crowd = Crowd::new(&map(13, 5, |_, _| false), &head_on());
    (0..125).for_each(|_| _ = crowd.sim.tick().unwrap());
    let places = crowd.places();
    assert!(places[0].y > 2.35 && places[1].y < 1.65, "{places:?}");

    let mut crowd = Crowd::new(&map(13, 5, |_, _| false), &head_on());
    let outcome = crowd.settle(6);
    assert_eq!((outcome.worst_overlap, outcome.reversals), (0.0, 0.0));
    crowd.assert_all_arrived();
}

#[test]
fn toward_stays_blind_and_so_do_those_that_dont_block_each_other() {
    let ghost = format!(r#"{WALK}, blocked_by: ["wall"]"#);
    for (walker, ends) in [(WALK.replace("Path", "Toward"), (5.6, 6.4)), (ghost, (11.0, 1.0))] {
        let mut crowd = Crowd::of(&walker, &map(13, 5, |_, _| false), &head_on(), "");
        crowd.settle(6);
        assert_near(crowd.places()[0], (ends.0, 2.0), 0.03);
        assert_near(crowd.places()[1], (ends.1, 2.0), 0.03);
    }
}

#[test]
fn one_with_nobody_near_goes_exactly_as_it_would_alone() {
    let map = map(20, 20, |x, y| x == 6 && y < 4);
    let trips = [(point(1, 1), point(12, 1)), (point(12, 18), point(1, 18))];
    let [mut alone, mut two] = [1, 2].map(|count| Crowd::new(&map, &trips[..count]));
    for _ in 0..400 {
        alone.sim.tick().unwrap();
        two.sim.tick().unwrap();
        assert_eq!(alone.places()[0], two.places()[0]);
    }
    two.assert_all_arrived();
}

#[test]
fn an_exact_circle_is_no_deadlock() {
    let counts: Vec<_> =
        if seeds().1 { (2..=60).collect() } else { (2..=16).chain([50]).collect() };
    for count in counts {
        let mut crowd = Crowd::circle(count);
        crowd.settle(6 + count as u32 / 2).assert_smooth(3.0);
        crowd.assert_all_arrived();
    }
}

#[test]
fn two_hundred_and_fifty_cross_a_circle_in_80_seconds() {
    let mut crowd = Crowd::circle(250);
    crowd.settle(80).assert_smooth(3.0);
    crowd.assert_all_arrived();
}

#[test]
fn a_crowd_queues_through_a_door_and_rests_round_its_target() {
    let (seeds, is_full) = seeds();
    let count = if is_full { 200 } else { 40 };
    let map = map(56, 21, |x, y| x == 20 && y != 10);
    for seed in seeds {
        let starts = scatter(count, 0..=18, 0..=20, seed);
        let trips = Vec::from_iter(starts.into_iter().map(|at| (at, point(48, 10))));
        let mut crowd = Crowd::of(WALK, &map, &trips, r#"(behaviour: "post", at: (48, 10))"#);
        let outcome = crowd.settle(30 + count as u32);
        outcome.assert_smooth(count as f32 / 16.0);
        assert!(outcome.trembling < 0.5 + count as f32 / 100.0, "{outcome:?}");
        assert!(crowd.places().iter().all(|at| at.x > 21.0), "seed {seed}");
    }
}

#[test]
fn those_with_goals_of_their_own_queue_at_a_door_without_shuffling() {
    let map = map(56, 21, |x, y| x == 20 && y != 10);
    for seed in seeds().0 {
        let (starts, goals) =
            (scatter(60, 0..=18, 0..=20, seed), scatter(60, 28..=55, 0..=20, !seed));
        let mut crowd = Crowd::new(&map, &Vec::from_iter(starts.into_iter().zip(goals)));
        crowd.settle(90).assert_smooth(6.0);
        crowd.assert_all_arrived();
    }
}

/// Two rooms and a corridor between them. Each walker changes places with one in the other room.
fn two_streams(each: usize, width: i32, seed: u64) -> Crowd {
    let map = map(50, 15, |x, y| (15..35).contains(&x) && (y - 7).abs() > width / 2);
    let (west, east) = (scatter(each, 0..=11, 0..=14, seed), scatter(each, 38..=49, 0..=14, !seed));
    let trips = west.into_iter().zip(east).flat_map(|(a, b)| [(a, b), (b, a)]);
    Crowd::new(&map, &Vec::from_iter(trips))
}

#[test]
fn two_streams_pass_in_a_corridor_3_wide() {
    let (seeds, is_full) = seeds();
    let each = if is_full { 100 } else { 25 };
    for seed in seeds {
        let mut crowd = two_streams(each, 3, seed);
        crowd.settle(40 + each as u32).assert_smooth(each as f32 / 2.0);
        crowd.assert_all_arrived();
    }
}

#[test]
fn two_queues_pass_in_a_corridor_3_wide() {
    let (seeds, is_full) = seeds();
    let each = if is_full { 100 } else { 25 };
    let map = map(70, 15, |x, y| (25..45).contains(&x) && (y - 7).abs() > 1);
    for seed in seeds {
        let west = scatter(each, 10..=21, 0..=14, seed).into_iter().map(|at| (at, point(64, 7)));
        let east = scatter(each, 48..=59, 0..=14, !seed).into_iter().map(|at| (at, point(5, 7)));
        let mut crowd = Crowd::new(&map, &Vec::from_iter(west.chain(east)));
        crowd.settle(60 + each as u32).assert_smooth(each as f32 / 2.0);
        assert!(crowd.places().iter().zip(&crowd.goals).all(|(at, to)| at.distance(*to) < 12.0));
    }
}

#[test]
fn in_a_corridor_1_wide_one_stream_backs_out() {
    for seed in seeds().0 {
        let mut crowd = two_streams(4, 1, seed);
        crowd.settle(90).assert_smooth(15.0);
        crowd.assert_all_arrived();
    }
}

#[test]
fn one_that_has_arrived_makes_room_and_returns() {
    let map = map(26, 7, |x, y| (8..=14).contains(&x) && y != 3);
    for (from, to) in [(1, 24), (24, 1)] {
        let trips = [(point(11, 3), point(11, 3)), (point(from, 3), point(to, 3))];
        let mut crowd = Crowd::new(&map, &trips);
        crowd.settle(30).assert_smooth(10.0);
        crowd.assert_all_arrived();
    }
}

#[test]
fn chasers_from_one_side_take_every_side_of_their_target() {
    let trips = Vec::from_iter((0..4).map(|x| (point(x, 4), point(9, 4))));
    let post = r#"(behaviour: "post", at: (9, 4))"#;
    let mut crowd = Crowd::of(WALK, &map(14, 9, |_, _| false), &trips, post);
    crowd.settle(15).assert_smooth(3.0);
    for side in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let place = point(9, 4) + side * 0.9;
        assert!(crowd.places().iter().any(|at| at.distance(place) < 0.1), "{:?}", crowd.places());
    }
}

#[test]
fn a_crowd_that_shares_a_goal_comes_to_rest_round_it() {
    for (seed, count) in seeds().0.flat_map(|seed| [(seed, 7), (seed, 30)]) {
        let starts = scatter(count, 0..=9, 0..=20, seed);
        let trips = Vec::from_iter(starts.into_iter().map(|at| (at, point(20, 10))));
        let mut crowd = Crowd::new(&map(30, 21, |_, _| false), &trips);
        crowd.settle(30).assert_smooth(5.0);
        let distances = || crowd.places().into_iter().map(|at| at.distance(point(20, 10)));
        assert!(distances().any(|it| it < 0.01) && distances().all(|it| it < 4.5));
    }
}

const HUNTER: &str = r#""hunter""#;

#[test]
fn a_hunter_goes_round_what_stays_put_without_touching_it() {
    for ally in ["()", "(body: Upright)", "(body: Ball)"] {
        let actors = [('h', HUNTER), ('a', ally), ('P', PLAYER)];
        let mut scene = Scene::with("........... h....a....P ...........", &actors, "");
        let bumps = scene.ticks_when(170, |scene| scene.actor("h").facts().blocked());
        assert_eq!(bumps, [0; 0]);
        assert_near(scene.run(100).at("h"), (9.1, 1.0), 0.05);
        assert_eq!(scene.at("a"), point(5, 1));
    }
}

#[test]
fn a_hunter_takes_another_corridor_or_goes_round_a_row() {
    let maps =
        ["h...a...P .#######. .........", "....a.... h...a...P ....a.... ...aa.... ........."];
    for (map, ally) in maps.into_iter().flat_map(|map| [(map, "()"), (map, "(body: Upright)")]) {
        let text = drawn(map, &[('h', HUNTER), ('a', ally), ('P', PLAYER)], "");
        let mut scene = Scene { sim: Sim::new(level(&text.replace(r#"name: "a","#, ""))).unwrap() };
        let allies = |scene: &Scene| {
            let allies = scene.sim.actors().filter(|actor| &*actor.behaviour().name == "a");
            Vec::from_iter(allies.map(|actor| actor.pose().at))
        };
        let before = allies(&scene);
        assert_near(scene.run(400).at("h"), scene.at("P").into(), 1.0);
        assert_eq!(allies(&scene), before);
    }
}

#[test]
fn a_hunter_makes_straight_for_its_target_and_is_blocked_by_it() {
    let actors = [('h', HUNTER), ('P', PLAYER)];
    let mut scene = Scene::with("....... h.....P .......", &actors, "");
    assert_eq!(scene.ticks_when(150, |scene| scene.at("h").y != 1.0), [0; 0]);
    assert!(scene.actor("h").facts().blocked());
}

#[test]
fn with_no_way_round_it_is_blocked() {
    let actors = [('h', HUNTER), ('a', "()"), ('P', PLAYER)];
    let mut scene = Scene::with("h...a..P", &actors, "");
    assert_near(scene.run(200).at("h"), (3.1, 0.0), 0.11);
    assert!(scene.actor("h").facts().blocked());
}

#[test]
fn it_is_the_intent_that_changes_so_a_hosts_motor_needs_no_collisions() {
    let mut crowd = Crowd::circle(12);
    for walker in crowd.entities() {
        crowd.sim.world_mut().entity_mut(walker).insert(HostMotor);
    }
    let motor = |world: &mut World| {
        for (intent, mut pose) in world.query::<(&Intent, &mut Pose)>().iter_mut(world) {
            if let Intent::Velocity(velocity) = intent {
                pose.at += *velocity * 0.02;
            }
        }
    };
    crowd.settle_with(12, |sim| _ = sim.tick_with(motor).unwrap()).assert_smooth(3.0);
    crowd.assert_all_arrived();
}

#[test]
fn bodies_of_other_moves_and_sizes_pass_too() {
    let walkers = [
        "body: Ball(radius: 0.4), move: Force(force: 8, max_speed: 3, heading: Path(Waypoint))",
        "body: Upright, move: Velocity(speed: 2, heading: Path(Waypoint), turn_rate: 180)",
        "body: Upright, move: Velocity(speed: 20, heading: If(Always, Path(Waypoint), North))",
        "body: Upright(radius: 0.1), move: Velocity(speed: 2, heading: Path(Waypoint))",
        "body: Upright(radius: 0.9), move: Velocity(speed: 2, heading: Path(Waypoint))",
    ];
    for walker in walkers {
        let mut crowd = Crowd::of(walker, &map(13, 5, |_, _| false), &head_on(), "");
        let has_passed = (0..400).any(|_| {
            crowd.sim.tick().unwrap();
            crowd.places()[0].x > 10.0 && crowd.places()[1].x < 2.0
        });
        assert!(has_passed, "{walker}: {:?}", crowd.places());
    }
}

#[test]
fn one_with_a_turn_rate_goes_only_where_it_faces_and_turns_no_faster() {
    let tank = WALK.replace("Waypoint)", "Waypoint), turn_rate: 120");
    let crossing = [(point(6, 0), point(6, 8)), (point(6, 8), point(6, 0))];
    let trips = [head_on().map(|(at, to)| (at + Vec2::Y * 2.0, to + Vec2::Y * 2.0)), crossing];
    let mut crowd = Crowd::of(&tank, &map(13, 9, |_, _| false), trips.as_flattened(), "");
    let poses = |sim: &Sim| Vec::from_iter(sim.actors().map(|actor| actor.pose()));
    let outcome = crowd.settle_with(20, |sim| {
        let before = poses(sim);
        sim.tick().unwrap();
        for (before, after) in before.iter().zip(poses(sim)) {
            assert!(before.facing.distance(after.facing) < 2.41_f32.to_radians());
            assert!((after.at - before.at).perp_dot(after.facing).abs() < 1e-3);
        }
    });
    outcome.assert_smooth(3.0);
    crowd.assert_all_arrived();
}

#[test]
fn nobody_sidesteps_off_a_ledge() {
    let rows = "xxxxxxxxxxxxx ...xxxxxxx... a...........b ...xxxxxxx... xxxxxxxxxxxxx";
    let [a, b] = [12, 0].map(|x| format!("({WALK}); route: [({x}, 2)]"));
    let mut scene = Scene::with(rows, &[('a', &a), ('b', &b)], "tiles: {'x': (height: -2)}");
    assert_near(scene.run(1500).at("a"), (12.0, 2.0), 0.05);
    assert_near(scene.at("b"), (0.0, 2.0), 0.05);
}

#[test]
fn one_backs_out_of_a_corridor_at_any_tick_rate() {
    let rows = "...#######... a...........b ...#######...";
    let [a, b] = [12, 0].map(|x| format!("({WALK}); route: [({x}, 1)]"));
    for rate in [20, 240] {
        let mut scene = Scene::with(rows, &[('a', &a), ('b', &b)], &format!("tick_rate: {rate}"));
        assert_near(scene.run(30 * rate).at("a"), (12.0, 1.0), 0.05);
        assert_near(scene.at("b"), (0.0, 1.0), 0.05);
    }
}

#[test]
fn the_journal_says_whom_it_steers_round() {
    let mut crowd = Crowd::new(&map(13, 5, |_, _| false), &head_on());
    let [me, other] = crowd.entities()[..] else { panic!("two walkers") };
    crowd.sim.follow(Some(me));
    let noted = Vec::from_iter((1..=300).filter(|_| {
        crowd.sim.tick().unwrap();
        let notes = crowd.sim.journal().notes();
        notes.iter().any(|note| matches!(note, Note::SteeredRound(it) if *it == other))
    }));
    assert!(noted.len() > 20 && noted.iter().all(|tick| (70..150).contains(tick)), "{noted:?}");
}

#[test]
fn a_heap_in_one_place_stays_finite() {
    let starts = scatter(700, 0..=29, 0..=29, 1);
    let trips = Vec::from_iter(starts.into_iter().map(|at| (at, point(9, 9))));
    let mut crowd = Crowd::new(&map(30, 30, |_, _| false), &trips);
    for walker in crowd.entities() {
        crowd.sim.set_pose(walker, Pose::at(5.0, 5.0));
    }
    (0..10).for_each(|_| _ = crowd.sim.tick().unwrap());
    assert!(crowd.places().iter().all(|at| at.is_finite()));
    assert!(crowd.places().iter().any(|at| at.distance(point(5, 5)) > 0.5));
}

#[test]
fn a_crowd_goes_on_the_same_from_a_snapshot() {
    let mut crowd = two_streams(20, 3, 1);
    let run = |sim: &mut Sim, ticks| {
        (0..ticks).for_each(|_| _ = sim.tick().unwrap());
        sim.hash()
    };
    run(&mut crowd.sim, 450);
    let mut other = two_streams(20, 3, 1);
    other.sim.restore(&crowd.sim.save()).unwrap();
    assert_eq!(run(&mut crowd.sim, 100), run(&mut other.sim, 100));
}

/// Two rooms with a door or a corridor between, and two actors that leave when they arrive.
/// Gives the seeds on which one is still there after 24 seconds.
fn stuck_at_a_door(kinds: [&str; 2], are_opposed: bool) -> Vec<u64> {
    let is_stuck = |&seed: &u64| {
        let length = 1 + 2 * (seed as i32 % 2);
        let map = map(8 + length, 4, |x, y| (4..4 + length).contains(&x) && y != 1);
        let [west, east] = [0, 5 + length].map(|x| scatter(2, x..=x + 2, 0..=3, seed + x as u64));
        let trips =
            [(west[0], east[0]), if are_opposed { (east[1], west[1]) } else { (west[1], east[1]) }];
        let [a, b] = kinds.map(|kind| format!("({kind}, rules: [(when: Arrived, do: [Despawn])])"));
        let [one, other] = [("a", trips[0]), ("b", trips[1])].map(|(name, (at, goal))| {
            format!(
                r#"(behaviour: "{name}", at: ({}, {}), route: [({}, {})])"#,
                at.x, at.y, goal.x, goal.y
            )
        });
        let text = format!(
            r#"(map: {map:?}, behaviours: {{ "a": {a}, "b": {b} }}, actors: [{one}, {other}])"#
        );
        let mut sim = Sim::new(level(&text)).unwrap();
        (0..1200).all(|_| sim.tick().is_ok() && sim.actors().count() > 0)
    };
    (0..20).filter(is_stuck).collect()
}

#[test]
fn two_of_any_build_pass_a_door() {
    let velocity =
        |body| format!("body: {body}, move: Velocity(speed: 3, heading: Path(Waypoint))");
    let (upright, ball, wide) =
        (velocity("Upright"), velocity("Ball"), velocity("Upright(radius: 0.48)"));
    let feeble = "body: Upright, move: Force(force: 8, max_speed: 3, heading: Path(Waypoint))";
    let cell = "move: Step(speed: 3, heading: Path(Waypoint))";
    for kinds in [[&*ball; 2], [&*wide; 2], [feeble; 2], [cell, &upright], [cell, feeble]] {
        for are_opposed in [false, true] {
            assert_eq!(stuck_at_a_door(kinds, are_opposed), [0; 0], "{kinds:?}, {are_opposed}");
        }
    }
}

#[test]
fn a_body_goes_round_a_cell_actor_that_has_arrived() {
    let body = "(body: Upright, move: Velocity(speed: 3, heading: Path(Cell(6, 1))))";
    let cell = "(move: Step(speed: 9, heading: Path(Cell(3, 1))))";
    let mut scene = Scene::new("...c... b...... .......", &[('b', body), ('c', cell)]);
    assert_near(scene.run(60).at("b"), (6.0, 1.0), 0.01);
}

#[test]
fn a_body_makes_no_room_for_the_cell_actor_that_it_hunts() {
    let hunter = crate::scene::counter(
        r#"Touches("player")"#,
        r#"body: Upright, blocked_by: ["player"], move: Velocity(speed: 3, heading: Path(Player))"#,
    );
    let prey = r#"(tags: ["player"], move: Step(speed: 2, heading: Path(Cell(7, 0))))"#;
    let mut scene = Scene::new("p.....h.", &[('h', &hunter), ('p', prey)]);
    assert!(scene.run(60).count("h") > 20.0 && scene.cell("p").0 < 3);
}

#[test]
fn a_body_keeps_to_a_bridge_whose_corner_its_way_cuts() {
    for (radius, speed) in [(0.4, 4), (0.4, 2), (0.1, 3), (0.5, 5)] {
        let text = format!(
            r#"(map: ["^^^.....^^^", "^^^^^^^^^^^", "^^^.....^^^"], tiles: {{ '^': (height: 1) }},
            behaviours: {{ "a": (body: Upright(radius: {radius}), move: Velocity(speed: {speed}, heading: Path(Cell(10, 0)))) }},
            actors: [(behaviour: "a", at: (4, 1))])"#
        );
        let mut sim = Sim::new(level(&text)).unwrap();
        (0..250).for_each(|_| _ = sim.tick().unwrap());
        assert_near(sim.actor("a").unwrap().pose().at, (10.0, 0.0), 0.01);
    }
}

#[test]
fn a_body_that_hangs_over_a_ledge_sets_out_from_the_ledge() {
    let actors = [('a', "(body: Upright, move: Velocity(speed: 3, heading: Path(Cell(5, 0))))")];
    let mut scene = Scene::with("a^^^^^ ......", &actors, "tiles: { '^': (height: 1) }");
    let body = scene.actor("a").entity();
    scene.sim.world_mut().get_mut::<Pose>(body).unwrap().at = Vec2::new(1.0, 0.7);
    scene.sim.world_mut().get_mut::<Pose>(body).unwrap().height = 1.0;
    assert_near(scene.run(150).at("a"), (5.0, 0.0), 0.01);
}
