//! Those on `Path` who are held up for long get a plan that clears the jam.

use sidle::{Note, Sim, Snapshot, Vec2};

use crate::scene::{PLAYER, Scene, assert_near};

const CELL: &str = "(move: Step(speed: 3, heading: Path(Waypoint)))";
const BODY: &str = "(body: Upright, move: Velocity(speed: 3, heading: Path(Waypoint)))";

/// Two in a corridor, each of whom wants the other's cell. Both must go out to a room.
fn changing_places(builds: [&str; 2], tick_rate: u32) -> Scene {
    let [a, b] = [(builds[0], 6), (builds[1], 5)].map(|(it, x)| format!("{it}; route: [({x}, 1)]"));
    let rows = "...######... .....ab..... ...######...";
    Scene::with(rows, &[('a', &a), ('b', &b)], &format!("tick_rate: {tick_rate}"))
}

#[test]
fn two_change_places_in_a_corridor_and_come_to_rest() {
    for builds in [[CELL, CELL], [BODY, BODY], [CELL, BODY], [BODY, CELL]] {
        for rate in [10, 50, 240] {
            let mut scene = changing_places(builds, rate);
            assert_near(scene.run(20 * rate).at("a"), (6.0, 1.0), 0.01);
            assert_near(scene.at("b"), (5.0, 1.0), 0.01);
            let hash = scene.run(15 * rate).sim.hash();
            assert_eq!(scene.run(rate).sim.hash(), hash, "{builds:?} at {rate}");
        }
    }
}

#[test]
fn a_cell_actor_that_has_arrived_in_a_corridor_lets_a_body_by_and_returns() {
    let (guard, body) = (format!("{CELL}; route: [(5, 1)]"), format!("{BODY}; route: [(11, 1)]"));
    let rows = "...######... b....g...... ...######...";
    let mut scene = Scene::with(rows, &[('g', &guard), ('b', &body)], "");
    assert_near(scene.run(750).at("b"), (11.0, 1.0), 0.01);
    assert_eq!(scene.cell("g"), (5, 1));
}

#[test]
fn a_body_takes_another_corridor_round_whatever_stays_put() {
    let blockers = [
        r#"(tags: ["player", "enemy"])"#,
        "(body: Upright, move: Velocity(speed: 0, heading: Forward))",
        "(body: Upright(mass: 1000), move: Velocity(speed: 2, heading: North))",
        "(move: Step(speed: 2, heading: North))",
    ];
    let body = format!("{BODY}; route: [(8, 0)]");
    for blocker in blockers {
        let mut scene =
            Scene::with("b...x.... .#######. .........", &[('b', &body), ('x', blocker)], "");
        assert!(!scene.ticks_when(750, |it| it.cell("b") == (4, 2)).is_empty(), "{blocker}");
        assert_near(scene.at("b"), (8.0, 0.0), 0.01);
    }
}

#[test]
fn a_slow_body_gets_its_turn_at_a_corridor_that_another_paces() {
    let slow = "(body: Upright, move: Velocity(speed: 0.5, heading: Path(Cell(12, 1))))";
    let pacer = "(body: Upright, move: Velocity(speed: 5, heading: Path(Waypoint)),
        rules: [(when: Arrived, do: [NextWaypoint])]); route: [(1, 0), (11, 0)]";
    let mut scene =
        Scene::with("...#######.p. s............ ...#######...", &[('s', slow), ('p', pacer)], "");
    assert_near(scene.run(50 * 90).at("s"), (12.0, 1.0), 0.3);
}

#[test]
fn with_no_room_to_pass_nobody_sets_off() {
    let [a, b] = [5, 0].map(|x| format!("{CELL}; route: [({x}, 0)]"));
    let mut scene = Scene::new("a....b", &[('a', &a), ('b', &b)]);
    let cells = [scene.run(50).cell("a"), scene.cell("b")];
    assert_eq!(scene.ticks_when(300, |it| [it.cell("a"), it.cell("b")] != cells), [0; 0]);
}

#[test]
fn a_hunter_that_has_caught_its_prey_in_a_corridor_stays_on_it() {
    let mut scene =
        Scene::with("h.....P.. .#######. .........", &[('h', r#""hunter""#), ('P', PLAYER)], "");
    scene.run(150);
    assert_eq!(scene.ticks_when(600, |it| it.at("h").distance(Vec2::new(6.0, 0.0)) > 1.0), [0; 0]);
}

/// Runs until the journal says that `a` is moving by a plan.
fn in_a_plan() -> Scene {
    let mut scene = changing_places([BODY, CELL], 50);
    scene.sim.follow(Some(scene.actor("a").entity()));
    let is_noted =
        |sim: &Sim| sim.journal().notes().iter().any(|it| matches!(it, Note::ClearedJam));
    assert!((0..500).any(|_| is_noted(&scene.run(1).sim)));
    scene
}

#[test]
fn a_plan_goes_on_the_same_from_a_stored_save() {
    let (mut scene, mut other) = (in_a_plan(), changing_places([BODY, CELL], 50));
    let stored = serde_json::to_string(&scene.sim.save()).unwrap();
    other.sim.restore(&serde_json::from_str::<Snapshot>(&stored).unwrap()).unwrap();
    for _ in 0..400 {
        assert_eq!(scene.run(1).sim.hash(), other.run(1).sim.hash());
    }
}

#[test]
fn one_goes_on_alone_when_the_other_in_its_plan_is_gone() {
    let mut scene = in_a_plan();
    let gone = scene.actor("b").entity();
    scene.sim.world_mut().despawn(gone);
    let stored = serde_json::to_string(&scene.sim.save()).unwrap();
    let mut other = changing_places([BODY, CELL], 50);
    other.sim.restore(&serde_json::from_str::<Snapshot>(&stored).unwrap()).unwrap();
    assert_eq!(scene.sim.hash(), other.sim.hash());
    assert_near(scene.run(250).at("a"), (6.0, 1.0), 0.01);
    assert_eq!(scene.sim.hash(), other.run(250).sim.hash());
}

#[test]
fn bodies_that_have_arrived_beside_a_diagonal_step_make_room_for_it() {
    let stepper = "(move: Step(speed: 3, heading: Path(Cell(0, 1)), diagonal: true))";
    let [a, b] = [(0, 0), (1, 1)].map(|at| format!("{BODY}; route: [{at:?}]"));
    let mut scene = Scene::with("as.. .b.. ##..", &[('s', stepper), ('a', &a), ('b', &b)], "");
    assert_eq!(scene.run(750).cell("s"), (0, 1));
}

/// It counts the waypoints that it reaches.
fn patrol(fields: &str, route: &str) -> String {
    let rules = r#"rules: [(when: Arrived, do: [NextWaypoint, Add("laps", 1)])]"#;
    format!(r#"({fields}, params: {{"laps": 0}}, {rules}); route: [{route}]"#)
}

const STEP: &str = "move: Step(speed: 4, heading: Path(Waypoint))";
const WALK: &str = "body: Upright, move: Velocity(speed: 3, heading: Path(Waypoint))";

/// Each must reach a waypoint in every one of three minutes.
#[track_caller]
fn assert_all_patrol(mut scene: Scene) {
    let laps = |sim: &Sim| Vec::from_iter(sim.actors().map(|it| it.param("laps").unwrap()));
    for _ in 0..3 {
        let (before, after) = (laps(&scene.sim), laps(&scene.run(3000).sim));
        assert!(before.iter().zip(&after).all(|(old, new)| old < new), "{before:?}, {after:?}");
    }
}

#[test]
fn patrols_take_turns_at_a_dead_end() {
    let [stepper, walker] = [STEP, WALK].map(|it| patrol(it, "(9, 1), (0, 1)"));
    for rows in ["ss.####### .......... s..#######", "ss.####### .......... ww.#######"] {
        let kinds = [('s', &*stepper), ('w', &*walker)];
        let kinds = Vec::from_iter(kinds.into_iter().filter(|it| rows.contains(it.0)));
        assert_all_patrol(Scene::with(rows, &kinds, ""));
    }
}

#[test]
fn two_big_patrols_pass_with_a_body_between_them() {
    let big = "body: Cell(size: 2), move: Step(speed: 2, heading: Path(Waypoint))";
    let [a, b] = ["(13, 0), (0, 0)", "(0, 3), (13, 3)"].map(|route| patrol(big, route));
    let rows = "a...######...w .............. ............b. ....######....";
    let walker = patrol(WALK, "(0, 2), (13, 1)");
    assert_all_patrol(Scene::with(rows, &[('a', &a), ('b', &b), ('w', &walker)], ""));
}

#[test]
fn snakes_that_are_stopped_by_each_others_tails_move_on() {
    let snake = format!("tail: 4, {STEP}");
    let [a, b] = ["(8, 3), (0, 0)", "(0, 3), (8, 0)"].map(|route| patrol(&snake, route));
    let rows = "a.......b ......... ......... .........";
    assert_all_patrol(Scene::with(rows, &[('a', &a), ('b', &b)], ""));
}

#[test]
fn one_that_is_too_big_for_a_door_lets_the_others_through() {
    let big = "(body: Cell(size: 2), move: Step(speed: 4, heading: Path(Player)))";
    for fields in [STEP, WALK] {
        let small = format!("({})", fields.replace("Waypoint", "Player"));
        let rows = ".....#...... .ss..#...... .s.b......P. .....#......";
        let mut scene = Scene::with(rows, &[('b', big), ('s', &small), ('P', PLAYER)], "");
        scene.run(1500);
        let is_through = |name| scene.at(name).x > 6.0;
        assert!(["s", "s#2", "s#3"].into_iter().all(is_through), "{fields}");
    }
}

#[test]
fn bodies_get_out_of_a_nest_at_a_dead_end() {
    let nest = r#"(params: {"broods": 0}, rules: [(when: All([Every(0.5), Is("broods < 4")]), do: [
        Add("broods", 1), Spawn(behaviour: "hunter", params: {"speed": 4}), Spawn(behaviour: "hunter", params: {"speed": 2}),
    ])])"#;
    let rows = "######...... n..........P ######......";
    let mut scene = Scene::with(rows, &[('n', nest), ('P', PLAYER)], "");
    assert_eq!(scene.run(1000).sim.actors().filter(|it| it.pose().at.x > 6.0).count(), 9);
}

/// Players keep such files, so this one is never written again.
#[test]
fn a_stored_save_of_version_2_opens_with_its_plan() {
    let mut scene = changing_places([BODY, CELL], 50);
    let saved: Snapshot = serde_json::from_str(include_str!("../saves/version_2.json")).unwrap();
    scene.sim.restore(&saved).unwrap();
    scene.sim.follow(Some(scene.actor("a").entity()));
    assert!(scene.run(1).sim.journal().notes().iter().any(|it| matches!(it, Note::ClearedJam)));
    assert_near(scene.run(500).at("a"), (6.0, 1.0), 0.01);
}
