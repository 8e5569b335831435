//! Each action that has no file of its own.

use std::collections::HashSet;

use sidle::{Compass, IVec2, Sim, Vec2};

use crate::scene::{PLAYER, Scene, assert_near, drawn, level};

fn once(actions: &str, fields: &str) -> String {
    format!("(rules: [(when: Becomes(Always), do: [{actions}])], {fields})")
}

#[test]
fn targets_are_as_move_left_them_so_two_actors_can_trade_places() {
    let (a, b) = (
        once(r#"Teleport(Named("b"))"#, "blocked_by: []"),
        once(r#"Teleport(Named("a"))"#, "blocked_by: []"),
    );
    let mut scene = Scene::new("a..b", &[('a', &a), ('b', &b)]);
    assert_eq!((scene.run(1).cell("a"), scene.cell("b")), ((3, 0), (0, 0)));
}

#[test]
fn free_cells_are_as_each_action_finds_them() {
    let jumper = once("Teleport(Cell(3, 1))", "");
    let mut scene = Scene::new("aaa.. ..... .....", &[('a', &jumper)]);
    scene.run(1);
    assert_eq!(["a", "a#2", "a#3"].map(|name| scene.cell(name)), [(3, 1), (3, 0), (2, 1)]);
}

#[test]
fn a_teleport_into_a_wall_or_off_the_map_takes_the_nearest_free_cell_and_restacks_the_tail() {
    let mut scene = Scene::new(
        "a...##",
        &[('a', &once("Teleport(Cell(99, -5))", "tail: 2, move: Step(speed: 10)"))],
    );
    assert_eq!((scene.run(1).cell("a"), scene.tail("a")), ((3, 0), vec![(3., 0.); 2]));
}

#[test]
fn an_actors_own_actions_see_its_earlier_ones() {
    let mut scene = Scene::new(
        "a.. ..P",
        &[
            ('a', &once("Remember(Player), Teleport(Remembered), Face(North), Turn(Left)", "")),
            ('P', PLAYER),
        ],
    );
    assert_eq!((scene.run(1).cell("a"), scene.facing("a")), ((2, 1), Compass::West));
}

#[test]
fn respawn_finds_the_one_empty_cell_and_with_none_despawns() {
    let actors = [('a', &*once("Respawn", "blocked_by: []")), ('b', "(tags: [])")];
    assert_eq!(Scene::new("abbb#.", &actors).run(1).cell("a"), (5, 0));
    assert!(Scene::new("abbb##", &actors).run(1).sim.actor("a").is_none());
}

#[test]
fn a_spawn_starts_where_its_maker_is_and_moves_from_the_next_tick() {
    let maker = r#"(rules: [(when: Every(0.2), do: [Spawn(behaviour: "straight", facing: Back, params: {"speed": 10})])])"#;
    let mut scene = Scene::new("....m", &[('m', maker)]);
    assert_eq!(scene.run(2).cell("straight"), (4, 0));
    assert_eq!((scene.run(2).cell("straight"), scene.cell("straight#2")), ((2, 0), (4, 0)));
}

#[test]
fn a_spawn_runs_its_first_enter_at_once_and_a_despawned_maker_finishes_its_actions() {
    let egg =
        r#"(params: {"n": 0}, states: {"new": (enter: [Add("n", 5), Teleport(Cell(2, 0))])})"#;
    let mut scene =
        Scene::new("m..", &[('m', &once(r#"Despawn, Spawn(behaviour: "e")"#, "")), ('e', egg)]);
    assert_eq!((scene.run(1).count("e"), scene.cell("e")), (5.0, (2, 0)));
    assert!(scene.sim.actor("m").is_none());
}

#[test]
fn a_long_stream_of_spawns_keeps_its_names_and_order() {
    let spark = r#"(blocked_by: [], rules: [(when: After(0.2), do: [Emit("pop"), Despawn])])"#;
    let maker =
        r#"(rules: [(when: Always, do: [Spawn(behaviour: "s"), Remember(Sender("pop"))])])"#;
    let mut scene = Scene::new("m", &[('m', maker), ('s', spark)]);
    let names: Vec<_> =
        scene.run(3000).sim.actors().map(|actor| actor.name().to_string()).collect();
    assert_eq!(names, ["m", "s#2999", "s#3000"]);
    assert_eq!(scene.cell("s#2999"), (0, 0));
}

#[test]
fn growing_by_less_than_nothing_takes_segments_off_and_frees_their_cells() {
    let shedder =
        "(tail: 3, move: Step(speed: 10), rules: [(when: Becomes(Blocked), do: [Grow(-2)])])";
    let mut scene = Scene::new("ba...", &[('a', shedder), ('b', "(move: Step(speed: 10))")]);
    assert_eq!((scene.run(9).tail("a"), scene.cell("b")), (vec![(3., 0.)], (2, 0)));
}

#[test]
fn a_jump_needs_ground_underfoot() {
    let mut scene =
        Scene::with("a", &[('a', "(body: Upright, rules: [(when: Always, do: [Jump(4)])])")], "");
    let peak = (0..200).map(|_| scene.run(1).actor("a").pose().height).fold(0.0, f32::max);
    assert!((peak - 16.0 / (2.0 * 9.81)).abs() < 0.01, "{peak}");
    assert_near(scene.at("a"), (0., 0.), 0.0);
}

#[test]
fn runaway_growth_stops_at_the_limit_with_the_rule_at_fault() {
    let glutton = "(body: Cell, rules: [(when: Always, do: [Grow(2000000)])])";
    let mut sim = Sim::new(level(&drawn("a", &[('a', glutton)], ""))).unwrap();
    let error = sim.tick().unwrap_err().to_string();
    assert!(error.starts_with("level.ron:4:"), "{error}");
    assert!(
        error.contains("on tick 1, `Grow` made too many actors: the limit is 2,000,000"),
        "{error}"
    );
    assert!(sim.tick().is_err());
    assert_eq!(sim.run().tick(), 1);
}

#[test]
fn a_multitude_that_teleports_to_one_cell_each_take_the_nearest_that_is_left() {
    let (side, centre) = (40, IVec2::new(14, 22));
    let jumper = "(rules: [(when: Always, do: [Teleport(Cell(14, 22))])])";
    let more = format!(r#"behaviours: {{"j": {jumper}}}, actors: [(behaviour: "j", count: 1100)]"#);
    let text = format!("(map: {:?}, {more})", vec![".".repeat(side as usize); side as usize]);
    let mut sim = Sim::new(level(&text)).unwrap();
    let cells = |sim: &Sim| Vec::from_iter(sim.actors().map(|it| it.pose().at.as_ivec2()));

    let mut by_nearness = Vec::from_iter((0..side * side).map(|n| IVec2::new(n % side, n / side)));
    by_nearness.sort_by_key(|&cell| {
        let tie =
            Compass::TIE_ORDER.iter().position(|way| way.offset() == (cell - centre).signum());
        (cell.distance_squared(centre), tie)
    });
    let mut expected = cells(&sim);
    let mut taken: HashSet<_> = expected.iter().copied().collect();
    for cell in &mut expected {
        taken.remove(cell);
        *cell = *by_nearness.iter().find(|&&cell| taken.insert(cell)).unwrap();
    }
    sim.tick().unwrap();
    assert_eq!(cells(&sim), expected);
}

#[test]
fn a_multitude_that_respawns_with_one_cell_free_each_take_the_cell_that_the_last_left() {
    let row = format!(r#""{}","#, "r".repeat(40));
    let text = format!(
        r#"(map: [{} ".{}"], legend: {{'r': (behaviour: "r")}},
        behaviours: {{"r": (rules: [(when: Always, do: [Respawn])])}})"#,
        row.repeat(19),
        "r".repeat(39),
    );
    let mut sim = Sim::new(level(&text)).unwrap();
    let places = |sim: &Sim| Vec::from_iter(sim.actors().map(|it| it.pose().at));
    let mut expected = places(&sim);
    expected.insert(0, Vec2::new(0.0, 19.0));
    expected.pop();
    sim.tick().unwrap();
    assert_eq!(places(&sim), expected);
}
