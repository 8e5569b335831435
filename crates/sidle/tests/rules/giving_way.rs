//! Cell actors on `Path` give way to one another, and go round whatever stays put.

use std::collections::{HashMap, HashSet};

use sidle::format::Stream;
use sidle::{IVec2, Note, Sim};

use crate::scene::{PLAYER, Scene, level};

const CHASER: &str =
    r#"(blocked_by: ["wall", "enemy", "player"], move: Step(speed: 10, heading: Path(Player)))"#;

fn walker(speed: f32, goal: (i32, i32)) -> String {
    walker_with(speed, goal, "")
}

fn walker_with(speed: f32, goal: (i32, i32), fields: &str) -> String {
    format!("(move: Step(speed: {speed}, heading: Path(Cell{goal:?})), {fields})")
}

fn cells(sim: &Sim) -> Vec<IVec2> {
    sim.actors().map(|actor| actor.pose().at.as_ivec2()).collect()
}

/// Runs so many ticks, and then checks that nobody moves any more.
#[track_caller]
fn settle(scene: &mut Scene, ticks: u32) -> Vec<(i32, i32)> {
    let settled = cells(&scene.run(ticks).sim);
    for _ in 0..40 {
        assert_eq!(cells(&scene.run(1).sim), settled, "on tick {}", scene.sim.run().tick());
    }
    settled.into_iter().map(Into::into).collect()
}

#[test]
fn two_that_meet_in_a_room_pass_for_two_more_steps() {
    let actors = [('a', &*walker(10.0, (5, 1))), ('b', &*walker(10.0, (0, 1)))];
    let mut scene = Scene::new("...... a....b ......", &actors);
    assert_eq!(scene.walk("a", 5), [(1, 1), (2, 1), (3, 1), (4, 1), (5, 1)]);
    assert_eq!(settle(&mut scene, 2), [(5, 1), (0, 1)]);
}

#[test]
fn one_backs_out_of_a_corridor_at_any_two_speeds() {
    for (first, second) in [(10.0, 10.0), (10.0, 3.0), (2.0, 7.0), (4.0, 4.5)] {
        let actors = [('a', &*walker(first, (8, 1))), ('b', &*walker(second, (0, 1)))];
        for rows in ["#.####### a.......b", "#######.# a.......b"] {
            let settled = settle(&mut Scene::new(rows, &actors), 150);
            assert_eq!(settled, [(8, 1), (0, 1)], "at {first} and {second} in {rows}");
        }
    }
}

#[test]
fn on_a_ring_one_takes_the_other_way() {
    for (first, second) in [(10.0, 10.0), (10.0, 3.0), (2.0, 7.0)] {
        let actors = [('a', &*walker(first, (6, 0))), ('b', &*walker(second, (0, 0)))];
        let settled = settle(&mut Scene::new("a.....b .#####. .......", &actors), 120);
        assert_eq!(settled, [(6, 0), (0, 0)], "at {first} and {second}");
    }
}

#[test]
fn with_no_room_to_pass_both_stand_and_are_blocked() {
    let actors = [('a', &*walker(10.0, (5, 0))), ('b', &*walker(10.0, (0, 0)))];
    let mut scene = Scene::new("a....b", &actors);
    assert_eq!(settle(&mut scene, 2), [(2, 0), (3, 0)]);
    assert!(scene.actor("a").facts().blocked() && scene.actor("b").facts().blocked());
}

#[test]
fn a_line_moves_as_one_whatever_its_order() {
    let actors = [('a', &*walker(10.0, (3, 0))), ('b', &*walker(10.0, (4, 0)))];
    assert_eq!(Scene::new("ab...", &actors).walk("a", 3), [(1, 0), (2, 0), (3, 0)]);
}

#[test]
fn a_ring_turns_in_one_step() {
    let goals = [(1, 0), (1, 1), (0, 0), (0, 1)];
    let walkers = goals.map(|goal| walker(10.0, goal));
    let actors = Vec::from_iter("abcd".chars().zip(walkers.iter().map(String::as_str)));
    assert_eq!(settle(&mut Scene::new("ab cd", &actors), 1), goals);
}

#[test]
fn one_that_has_arrived_makes_room_and_returns() {
    let actors = [('a', &*walker(10.0, (4, 1))), ('b', &*walker(10.0, (2, 1)))];
    let mut scene = Scene::new("##.## a.b..", &actors);
    let [a, b] = ["a", "b"].map(|name| scene.actor(name).entity());
    scene.sim.follow(Some(b));
    assert_eq!(scene.walk("b", 2), [(2, 1), (2, 0)]);
    assert!(
        scene.sim.journal().notes().iter().any(|it| matches!(it, Note::GaveWay(to) if *to == a))
    );
    assert_eq!(settle(&mut scene, 2), [(4, 1), (2, 1)]);
}

#[test]
fn nobody_steps_aside_to_where_it_could_not_return_from() {
    let actors = [('a', &*walker(10.0, (4, 1))), ('b', &*walker(10.0, (2, 1)))];
    let mut scene =
        Scene::with("##x.# a.b..", &actors, "tick_rate: 10, tiles: {'x': (height: -1)}");
    assert_eq!(settle(&mut scene, 10), [(4, 1), (2, 1)]);
}

#[test]
fn a_quick_one_waits_for_a_slow_one_without_being_blocked() {
    let actors = [('a', &*walker(10.0, (4, 0))), ('b', &*walker(2.0, (5, 0)))];
    let mut scene = Scene::new("ab....", &actors);
    scene.run(5);
    assert_eq!(scene.ticks_when(15, |scene| scene.actor("a").facts().blocked()), [0; 0]);
    assert_eq!(settle(&mut scene, 0), [(4, 0), (5, 0)]);
}

#[test]
fn an_actor_on_any_other_heading_is_never_moved() {
    for other in ["()", "(move: Step(speed: 10, heading: Toward(Me)))", &walker(0.0, (0, 0))] {
        let mut scene = Scene::new("##.## a.b..", &[('a', &walker(10.0, (4, 1))), ('b', other)]);
        assert_eq!(settle(&mut scene, 1), [(1, 1), (2, 1)]);
        assert!(scene.actor("a").facts().blocked());
    }
}

#[test]
fn it_goes_round_whatever_stays_put() {
    let pressing = "(move: Step(speed: 10, heading: North))";
    for other in ["()", "(body: Upright)", pressing] {
        let mut scene = Scene::new("a.b.. .....", &[('a', &walker(10.0, (4, 0))), ('b', other)]);
        assert_eq!(settle(&mut scene, 6), [(4, 0), (2, 0)], "{other}");
    }
}

#[test]
fn it_takes_another_corridor_if_need_be() {
    let rows = "a...b.. .#####. .#####. .......";
    let mut scene = Scene::new(rows, &[('a', &walker(10.0, (6, 0))), ('b', "()")]);
    assert_eq!(scene.walk("a", 6), [(1, 0), (2, 0), (3, 0), (2, 0), (1, 0), (0, 0)]);
    assert_eq!(settle(&mut scene, 12), [(6, 0), (4, 0)]);
}

#[test]
fn a_second_chaser_takes_the_loop_round_the_back() {
    let mut scene = Scene::new("cc..p.. .#####. .......", &[('c', CHASER), ('p', PLAYER)]);
    assert_eq!(settle(&mut scene, 20), [(5, 0), (3, 0), (4, 0)]);
}

#[test]
fn chasers_spread_round_their_target_touch_it_and_rest() {
    let player = r#"(tags: ["player"], params: {"n": 0}, rules: [(when: Always, do: [Set("n", "touches('enemy')")])])"#;
    let rows =
        "cc......... cc......... cc......... cc.....p... cc......... cc......... ...........";
    let mut scene = Scene::new(rows, &[('c', CHASER), ('p', player)]);
    let steps = |(x, y): (i32, i32)| (x - 7).abs() + (y - 3).abs();
    let mut distances = Vec::from_iter(settle(&mut scene, 80).into_iter().map(steps));
    distances.sort_unstable();
    assert_eq!(distances[..5], [0, 1, 1, 1, 1]);
    assert!(distances[12] <= 3, "{distances:?}");
    assert_eq!(scene.count("p"), 4.0);
}

#[test]
fn chasers_of_all_speeds_come_to_rest_round_their_target() {
    let chaser = |step| CHASER.replace("speed: 10", step);
    let [slow, slower, aslant] = ["speed: 5", "speed: 3", "speed: 7, diagonal: true"].map(chaser);
    let actors = [('c', CHASER), ('s', &slow), ('t', &slower), ('d', &aslant), ('p', PLAYER)];
    let rows = "csd..#...... tcs..#..#... dtc......p.. sdt..#...#.. cst..#......";
    let settled = settle(&mut Scene::new(rows, &actors), 150);
    for side in [(9, 1), (8, 2), (10, 2)] {
        assert!(settled.contains(&side), "{settled:?}");
    }
}

#[test]
fn a_target_on_path_is_bumped_and_not_asked_to_make_room() {
    let player = walker_with(10.0, (2, 0), r#"tags: ["player"]"#);
    let mut scene = Scene::new("c.p. ....", &[('c', CHASER), ('p', &player)]);
    assert_eq!(settle(&mut scene, 1), [(1, 0), (2, 0)]);
    assert!(scene.actor("c").facts().blocked());
}

#[test]
fn big_actors_and_tails_get_past_each_other() {
    let big = "body: Cell(size: 2)";
    for (first, second) in [(big, big), (big, ""), ("", big), ("tail: 2", "tail: 2")] {
        let (a, b) = (walker_with(10.0, (9, 2), first), walker_with(5.0, (0, 2), second));
        let rows = ".......... .......... a.......b. .......... .......... ..........";
        let settled = settle(&mut Scene::new(rows, &[('a', &a), ('b', &b)]), 60);
        assert!(settled[0].0 >= 8 && settled[1].0 == 0, "{first} and {second}: {settled:?}");
    }
}

#[test]
fn big_actors_back_out_of_a_corridor_that_they_fill() {
    let big = "body: Cell(size: 2)";
    for (first, second, speed) in
        [(big, big, 10.0), (big, "", 10.0), ("", big, 3.0), (big, big, 4.0)]
    {
        let (a, b) = (walker_with(10.0, (13, 2), first), walker_with(speed, (0, 2), second));
        let rows = "##..########## ##..########## ......a...b... ..............";
        let settled = settle(&mut Scene::new(rows, &[('a', &a), ('b', &b)]), 120);
        assert!(settled[0].0 >= 12 && settled[1].0 == 0, "{first} and {second}: {settled:?}");
    }
}

#[test]
fn a_big_actor_stops_where_it_covers_nobody_elses_goal() {
    let (a, b) = (walker_with(10.0, (5, 0), "body: Cell(size: 2)"), walker(10.0, (4, 0)));
    let rows = "a...b..... .......... ##.####.## ##.####.##";
    assert_eq!(settle(&mut Scene::new(rows, &[('a', &a), ('b', &b)]), 60), [(5, 0), (4, 0)]);
}

#[test]
fn a_big_crowd_from_one_side_closes_up_round_its_target() {
    let mut rows = vec![format!("{}{}", "c".repeat(6), ".".repeat(44)); 31];
    rows[15].replace_range(30..31, "p");
    let mut scene = Scene::new(&rows.join(" "), &[('c', CHASER), ('p', PLAYER)]);
    let settled = settle(&mut scene, 300);
    // Packed tight, they would reach 10 cells out.
    let furthest = settled.iter().map(|(x, y)| (x - 30).abs() + (y - 15).abs()).max();
    assert!(furthest <= Some(13), "{furthest:?}");
    assert!([(29, 15), (31, 15), (30, 14), (30, 16)].iter().all(|side| settled.contains(side)));
}

#[test]
fn big_actors_with_no_room_to_pass_come_to_rest() {
    let [a, b] = [11, 0].map(|x| walker_with(10.0, (x, 0), "body: Cell(size: 2)"));
    settle(&mut Scene::new("..a.....b... ............", &[('a', &a), ('b', &b)]), 60);
}

/// Corridors two wide with no loop, between 6 by 6 junctions. Each walker's goal is a junction of its own.
fn maze(seed: u64, sizes: &[i32]) -> (Sim, Vec<IVec2>) {
    let mut random = Stream::new(seed, "maze", 0);
    let mut junctions = Vec::from_iter(square(IVec2::ZERO, 6).map(|cell| cell * 3));
    let (mut floor, mut joined) = (HashSet::new(), vec![IVec2::ZERO]);
    while joined.len() < junctions.len() {
        let from = joined[random.below(joined.len())];
        let way = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y][random.below(4)];
        if junctions.contains(&(from + way * 3)) && !joined.contains(&(from + way * 3)) {
            floor.extend((0..=3).flat_map(|step| square(from + way * step, 2)));
            joined.push(from + way * 3);
        }
    }
    random.shuffle(&mut junctions);
    random.shuffle(&mut joined);
    let entry = |(index, size): (usize, &i32)| {
        let (at, goal) = (<(i32, i32)>::from(junctions[index]), <(i32, i32)>::from(joined[index]));
        let speed = [10, 5, 10, 4][index % 4];
        format!(
            r#"(behaviour: "w{size}", at: {at:?}, player: Cell{goal:?}, params: {{"speed": {speed}}}),"#
        )
    };
    let entries = String::from_iter(sizes.iter().enumerate().map(entry));
    let glyph = |x, y| if floor.contains(&IVec2::new(x, y)) { '.' } else { '#' };
    let rows = Vec::from_iter((0..17).map(|y| String::from_iter((0..17).map(|x| glyph(x, y)))));
    let text = format!(
        r#"(map: {rows:?}, tick_rate: 10, actors: [{entries}], behaviours: {{
            "w1": (params: {{"speed": 1}}, move: Step(speed: "speed", heading: Path(Player))),
            "w2": (extends: "w1", body: Cell(size: 2)),
        }})"#
    );
    (Sim::new(level(&text)).unwrap(), joined)
}

#[test]
fn big_actors_get_through_a_maze_that_is_no_wider_than_they_are() {
    let seeds = std::env::var("SIDLE_LEVELS").map_or(20, |count| count.parse().unwrap());
    let (mut all, mut arrived) = (0, 0);
    for seed in 0..seeds {
        let sizes = [&[2; 6][..], &[2, 2, 2, 1, 1, 1, 1, 1, 1, 1]][seed as usize % 2];
        let (mut sim, goals) = maze(seed, sizes);
        let count = |sim: &Sim| {
            let walkers = cells(sim).into_iter().zip(sizes).zip(&goals);
            walkers.filter(|&((at, &size), goal)| square(at, size).any(|it| it == *goal)).count()
        };
        while sim.run().tick() < 1500 && count(&sim) < sizes.len() {
            sim.tick().unwrap();
        }
        (all, arrived) = (all + sizes.len(), arrived + count(&sim));
    }
    println!("{arrived} of {all} arrive");
    assert!(arrived * 100 >= all * 99, "only {arrived} of {all} arrive");
}

#[test]
fn a_snapshot_carries_the_right_of_way() {
    let [mut first, mut second] = [(); 2].map(|()| maze(0, &[2; 6]).0);
    for _ in 0..60 {
        second.restore(&first.save()).unwrap();
        _ = [&mut first, &mut second].map(|sim| sim.tick().unwrap());
        assert_eq!(first.hash(), second.hash());
    }
}

#[test]
fn a_snapshot_carries_a_detour() {
    let actors = [('a', &*walker(10.0, (6, 0))), ('b', "()")];
    let [mut first, mut second] = [(); 2].map(|()| Scene::new("a...b.. .#####. .......", &actors));
    second.sim.restore(&first.run(5).sim.save()).unwrap();
    assert_eq!(second.walk("a", 2), [(0, 0), (0, 1)]);
}

const SIDE: i32 = 24;

struct Traveller {
    size: i32,
    /// Ticks to a step.
    period: u32,
    /// `None` for one that isn't on `Path`.
    goal: Option<IVec2>,
}

fn square(corner: IVec2, size: i32) -> impl Iterator<Item = IVec2> {
    (0..size * size).map(move |index| corner + IVec2::new(index % size, index / size))
}

/// A hall with pillars and turrets, two cells apart at least, and a wall across it with three doors.
fn crowded_level(seed: u64) -> (Sim, Vec<Traveller>) {
    let mut stream = Stream::new(seed, "", 0);
    let mut below = |bound: i32| stream.below(bound as usize) as i32;
    let is_door = |y| matches!(y, 3..=4 | 11..=13 | 19);
    let mut walls: HashSet<_> =
        (0..SIDE).filter(|&y| !is_door(y)).map(|y| IVec2::new(12, y)).collect();
    let (mut entries, mut travellers) = (String::new(), Vec::new());
    let mut taken = walls.clone();
    for cell in square(IVec2::ZERO, 7).map(|cell| cell * 3 + 3).filter(|cell| cell.x != 12) {
        match below(6) {
            0 => _ = walls.insert(cell),
            1 => {
                entries += &format!(r#"(behaviour: "turret", at: ({}, {})),"#, cell.x, cell.y);
                travellers.push(Traveller { size: 1, period: u32::MAX, goal: None });
            }
            _ => continue,
        }
        taken.insert(cell);
    }
    let mut goals = taken.clone();
    let mut place = |taken: &mut HashSet<IVec2>, size: i32| loop {
        let corner = IVec2::new(below(SIDE + 1 - size), below(SIDE + 1 - size));
        if square(corner, size).all(|cell| !taken.contains(&cell)) {
            taken.extend(square(corner, size));
            return corner;
        }
    };
    for index in 0..44 {
        let (behaviour, size) = match index {
            0..4 => ("big", 2),
            4..12 => ("diagonal", 1),
            12..16 => ("wanderer", 1),
            _ => ("walker", 1),
        };
        let at = place(&mut taken, size);
        // A big one may arrive with any of its cells on its goal, so all round that is kept clear.
        let goal = place(&mut goals, 2 * size - 1) + (size - 1);
        let period = [1, 2, 3, 5][(index + seed as usize) % 4];
        entries += &format!(
            r#"(behaviour: "{behaviour}", at: ({}, {}), player: Cell({}, {}), params: {{"every": {}}}),"#,
            at.x,
            at.y,
            goal.x,
            goal.y,
            f64::from(period) / 10.0,
        );
        travellers.push(Traveller {
            size,
            period,
            goal: (behaviour != "wanderer").then_some(goal),
        });
    }
    let glyph = |x, y| if walls.contains(&IVec2::new(x, y)) { '#' } else { '.' };
    let rows = Vec::from_iter((0..SIDE).map(|y| String::from_iter((0..SIDE).map(|x| glyph(x, y)))));
    let text = format!(
        r#"(map: {rows:?}, tick_rate: 10, seed: {seed}, actors: [{entries}], behaviours: {{
            "turret": (),
            "walker": (params: {{"every": 1}}, move: Step(every: "every", heading: Path(Player))),
            "big": (extends: "walker", body: Cell(size: 2)),
            "diagonal": (extends: "walker", move: Step(every: "every", heading: Path(Player), diagonal: true)),
            "wanderer": (extends: "walker", move: Step(every: "every", heading: Wander)),
        }})"#
    );
    (Sim::new(level(&text)).unwrap(), travellers)
}

#[test]
fn mixed_crowds_arrive_and_none_swaps_overlaps_or_exceeds_its_speed() {
    let seeds = std::env::var("SIDLE_LEVELS").map_or(20, |count| count.parse().unwrap());
    let (mut all, mut arrived) = (0, 0);
    for seed in 0..seeds {
        let (mut sim, travellers) = crowded_level(seed);
        let mut before = cells(&sim);
        let mut last_steps = vec![0; travellers.len()];
        let has_arrived = |(traveller, &cell): (&Traveller, &IVec2)| {
            Some(square(cell, traveller.size).any(|part| Some(part) == traveller.goal))
                .filter(|_| traveller.goal.is_some())
        };
        for tick in 1..=800 {
            sim.tick().unwrap();
            let after = cells(&sim);
            let mut holders = HashMap::new();
            for (index, traveller) in travellers.iter().enumerate() {
                for cell in square(after[index], traveller.size) {
                    assert_eq!(holders.insert(cell, index), None, "seed {seed}, tick {tick}");
                }
            }
            for (index, traveller) in travellers.iter().enumerate() {
                let (from, to) = (before[index], after[index]);
                if from == to {
                    continue;
                }
                let waited = tick - std::mem::replace(&mut last_steps[index], tick);
                assert!(from.distance_squared(to) <= 2, "seed {seed}, tick {tick}");
                assert!(waited >= traveller.period, "seed {seed}, tick {tick}");
                for &other in square(from, traveller.size).filter_map(|cell| holders.get(&cell)) {
                    let mut left = square(before[other], travellers[other].size);
                    let swaps =
                        other != index && left.any(|cell| holders.get(&cell) == Some(&index));
                    assert!(!swaps, "seed {seed}, tick {tick}");
                }
            }
            before = after;
            if travellers.iter().zip(&before).filter_map(has_arrived).all(|has| has) {
                break;
            }
        }
        for has in travellers.iter().zip(&before).filter_map(has_arrived) {
            (all, arrived) = (all + 1, arrived + u32::from(has));
        }
    }
    println!("{arrived} of {all} arrive");
    assert!(arrived * 100 >= all * 99, "only {arrived} of {all} arrive");
}
