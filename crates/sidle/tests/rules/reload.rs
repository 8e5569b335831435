//! What a reload keeps, and what it starts again.

use sidle::Compass;

use crate::scene::{Scene, assert_near, drawn, level};

const RUNNER: &str = "(move: Step(speed: 10))";

impl Scene {
    fn edit(&mut self, rows: &str, actors: &[(char, &str)]) -> &mut Self {
        self.sim.reload(level(&drawn(rows, actors, "tick_rate: 10"))).unwrap();
        self
    }
}

#[test]
fn an_edited_behaviour_takes_over_where_the_actor_stands() {
    let mut scene = Scene::new("a.....", &[('a', "(tail: 2, move: Step(speed: 10))")]);
    let entity = scene.run(3).actor("a").entity();
    scene.edit("a.....", &[('a', "(tail: 2, move: Step(speed: 5))")]);
    assert_eq!((scene.actor("a").entity(), scene.tail("a")), (entity, vec![(2., 0.), (1., 0.)]));
    assert_eq!(scene.walk("a", 2), [(3, 0), (4, 0)]);
}

#[test]
fn a_state_is_kept_by_name_or_else_is_the_first() {
    let with = |states: &str| format!("(states: {{{states}}})");
    let mut scene =
        Scene::new("a", &[('a', &with(r#""x": (rules: [(when: Always, goto: "y")]), "y": ()"#))]);
    assert_eq!(
        scene.run(1).edit("a", &[('a', &with(r#""w": (), "x": (), "y": ()"#))]).state("a"),
        "y"
    );
    assert_eq!(scene.edit("a", &[('a', &with(r#""w": (), "x": ()"#))]).state("a"), "w");
}

#[test]
fn a_param_that_play_changed_is_kept_unless_it_was_edited() {
    let with = |params: &str| {
        format!(r#"(params: {{{params}}}, rules: [(when: Always, do: [Add("n", 1)])])"#)
    };
    let mut scene = Scene::new("a", &[('a', &with(r#""n": 0"#))]);
    assert_eq!(scene.run(3).edit("a", &[('a', &with(r#""new": 9, "n": 0"#))]).count("a"), 3.0);
    assert_eq!(scene.edit("a", &[('a', &with(r#""n": 50"#))]).count("a"), 50.0);
}

#[test]
fn eaten_ones_stay_gone_although_names_shift() {
    let text = |row: &str| {
        format!(
            r#"(tick_rate: 10, map: ["{row}"], legend: {{'o': (behaviour: "food"), 's': (behaviour: "snake", params: {{"every": 0.1}})}})"#
        )
    };
    let mut scene = Scene { sim: sidle::Sim::new(level(&text(".s.o...o"))).unwrap() };
    scene.run(3).sim.reload(level(&text("os.o...o"))).unwrap();
    let food: Vec<_> = scene
        .sim
        .actors()
        .filter(|actor| &*actor.behaviour().name == "food")
        .map(|food| food.pose().at.x)
        .collect();
    assert_eq!((food, scene.cell("snake"), scene.tail("snake").len()), (vec![0., 7.], (4, 0), 3));
}

#[test]
fn a_changed_entry_restarts_that_actor_alone() {
    let mut scene = Scene::new("a... b... c...", &[('a', RUNNER), ('b', RUNNER), ('c', RUNNER)]);
    scene.run(2).edit(
        "a... b... d...",
        &[('a', RUNNER), ('b', &format!("{RUNNER}; facing: South")), ('d', RUNNER)],
    );
    assert_eq!(["a", "b", "d"].map(|name| scene.cell(name)), [(2, 0), (0, 1), (0, 2)]);
    assert_eq!(scene.facing("b"), Compass::South);
    assert!(scene.sim.actor("c").is_none());
}

#[test]
fn one_that_a_new_wall_covers_moves_to_the_nearest_free_cell() {
    let body = "(body: Upright, move: Velocity(speed: 10))";
    let mut scene = Scene::new("a..... ###### b.....", &[('a', RUNNER), ('b', body)]);
    scene.run(3).edit("a.##.. ###### b.##..", &[('a', RUNNER), ('b', body)]);
    assert_eq!(scene.cell("a"), (4, 0));
    assert_near(scene.at("b"), (4., 2.), 0.0);
    assert_eq!(scene.edit("a. ## b.", &[('a', RUNNER), ('b', body)]).run(1).cell("a"), (1, 0));
}

#[test]
fn a_new_actor_does_not_start_inside_one_that_has_walked_there() {
    let mut scene = Scene::new("a....", &[('a', RUNNER)]);
    scene.run(2).edit("a.b..", &[('a', RUNNER), ('b', "()")]);
    assert_eq!((scene.cell("a"), scene.cell("b")), ((2, 0), (1, 0)));
}

#[test]
fn an_actor_may_change_from_a_cell_to_a_body_and_back() {
    let mut scene = Scene::new("a.......", &[('a', RUNNER)]);
    scene.run(2).edit("a.......", &[('a', "(body: Upright, move: Velocity(speed: 7))")]);
    assert_near(scene.run(1).at("a"), (2.7, 0.), 1e-4);
    assert_eq!(scene.edit("a.......", &[('a', RUNNER)]).walk("a", 2), [(4, 0), (5, 0)]);
}

#[test]
fn spawned_actors_carry_on_under_their_edited_behaviour() {
    let maker = r#"(rules: [(when: Becomes(Always), do: [Spawn(behaviour: "s")])])"#;
    let mut scene = Scene::new("m.....", &[('m', maker), ('s', RUNNER)]);
    scene.run(3).edit("m.....", &[('m', maker), ('s', "(move: Step(speed: 10, heading: West))")]);
    assert_eq!((scene.walk("s", 1), scene.sim.actors().count()), (vec![(1, 0)], 2));
}

#[test]
fn a_spawn_that_overlaps_a_wall_stays_put_when_nothing_has_changed() {
    let text = r#"(map: ["...", "..."], actors: [(behaviour: "small", at: (-0.3, 0))], behaviours: {
        "small": (body: Ball(radius: 0.1), states: {"a": (enter: [Spawn(behaviour: "wide")])}),
        "wide": (body: Ball(radius: 0.5)),
    })"#;
    let mut sim = sidle::Sim::new(crate::scene::level(text)).unwrap();
    sim.reload(sim.level().clone()).unwrap();
    assert_eq!(sim.actor("wide").unwrap().pose().at.x, -0.3);
}

#[test]
fn a_game_moves_with_a_map_that_gains_or_loses_rows_and_columns() {
    let text = |rows: &str, listed: (i32, i32)| {
        format!(
            r#"(map: {:?}, tick_rate: 10, legend: {{ 's': (behaviour: "s"), 'o': (behaviour: "food") }},
            actors: [(behaviour: "brief", at: {listed:?}), (behaviour: "brief", count: 2)],
            behaviours: {{
                "s": (tags: ["player"], blocked_by: ["wall"], tail: 1, move: Step(speed: 10)),
                "brief": (rules: [(when: Always, do: [Despawn])]),
            }})"#,
            Vec::from_iter(rows.split_whitespace())
        )
    };
    let before = "######## #......# #s.o..o# #......# ########";
    let edits = [
        ("........ ######## #......# #s.o..o# #......# ########", (2, 4), (4, 3)),
        ("######## #......# #......# #s.o..o# #......# ########", (2, 3), (4, 3)),
        ("######## #......# #s.o..o# #......# #......# ########", (2, 3), (4, 2)),
        ("######## #s.o..o# #......# ########", (2, 2), (4, 1)),
        ("########## #........# #..s.o..o# #........# ##########", (4, 3), (6, 2)),
        ("######### #.......# #s..o..o# #.......# #########", (2, 3), (5, 2)),
        (
            ".......... .########. .#......#. .#s.o..o#. .#......#. .########. ..........",
            (3, 4),
            (5, 3),
        ),
    ];
    for (after, listed, (x, y)) in edits {
        let mut scene = Scene { sim: sidle::Sim::new(level(&text(before, (2, 3)))).unwrap() };
        scene.run(3).sim.reload(level(&text(after, listed))).unwrap();
        let names: Vec<_> = scene.sim.actors().map(|actor| actor.name().to_string()).collect();
        assert_eq!(names, ["s", "food#2"], "{after}");
        assert_eq!(
            (scene.cell("s"), scene.tail("s")),
            ((x, y), vec![(x as f32 - 1.0, y as f32)]),
            "{after}"
        );
    }
}

#[test]
fn an_actor_that_is_moved_as_the_map_grows_starts_again() {
    let mut scene = Scene::new("##### a.... b.... #####", &[('a', RUNNER), ('b', RUNNER)]);
    scene.run(2).edit("..... ##### a.... ...b. #####", &[('a', RUNNER), ('b', RUNNER)]);
    assert_eq!(["a", "b"].map(|name| scene.cell(name)), [(2, 2), (3, 3)]);
}

#[test]
fn a_speed_that_play_changed_holds_when_the_rule_that_wrote_it_is_gone() {
    let with = |action: &str| {
        format!(
            r#"(params: {{ "speed": 1, "hp": 3 }}, move: Step(speed: "speed"), rules: [(when: Always, do: [{action}])])"#
        )
    };
    let mut scene = Scene::new("a.....", &[('a', &with(r#"Set("speed", 10)"#))]);
    scene.run(1).edit("a.....", &[('a', &with(r#"Add("hp", 1)"#))]);
    assert_eq!(scene.walk("a", 3), [(1, 0), (2, 0), (3, 0)]);
}
