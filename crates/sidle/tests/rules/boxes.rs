//! Boxes among tiles: walking, falling, jumping, ladders and platforms.

use sidle::format::MemoryFiles;
use sidle::{Compass, Footing, Input, Loader};

use crate::scene::*;

pub const TILES: &str = r#"tiles: { '=': (tags: ["wall"], one_way: true), 'H': (ladder: true), '~': (tags: ["wall", "mud"], speed: 0.5) }"#;
const WALKER: &str = r#""platformer/walker""#;
const STEERED: &str = r#"(body: Box, move: Velocity(speed: 5, heading: Input), rules: [(when: Pressed("a"), do: [Jump(15)])])"#;

pub fn side(rows: &str, actors: &[(char, &str)]) -> Scene {
    Scene::with(rows, actors, TILES)
}

pub fn footing(scene: &Scene, name: &str) -> Footing {
    scene.actor(name).body().unwrap().momentum.footing
}

fn press() -> [Input; 1] {
    [Input::Press("a".into())]
}

#[test]
fn a_box_stands_at_its_row_whatever_its_height() {
    for height in [0.2, 0.9, 1.0, 2.5] {
        let actor = format!("(body: Box(height: {height}))");
        assert_eq!(side(". . a . . #", &[('a', &actor)]).run(60).at("a").y, 4.0);
    }
}

#[test]
fn an_arc_is_the_closed_form_at_any_tick_rate() {
    let map = ["..........."; 14].join(" ") + " a.......... ###########";
    let actor = r#"(body: Box, states: { "s": (enter: [Jump(30)], move: Velocity(speed: 3)) })"#;
    for rate in [4, 10, 30, 50, 60, 144, 1000] {
        let mut scene = Scene::with(&map, &[('a', actor)], &format!("tick_rate: {rate}"));
        for tick in 1..=rate * 3 / 2 {
            let time = f64::from(tick) / f64::from(rate);
            // It reaches `max_fall`, 25, after 55 / 40 s.
            let free = time.min(55.0 / 40.0);
            let y = 14.0 - 30.0 * free + 20.0 * free * free + 25.0 * (time - free);
            assert_near(scene.run(1).at("a"), (3.0 * time as f32, y as f32), 1e-3);
        }
    }
}

#[test]
fn a_ceiling_ends_a_jump_even_between_two_ticks() {
    // The top of the arc, 1.25 up, comes in the middle of the first tick.
    let actor = r#"(body: Box, states: { "s": (enter: [Jump(10)]) })"#;
    assert_near(
        Scene::with("# . a #", &[('a', actor)], "tick_rate: 2").run(1).at("a"),
        (0.0, 0.9),
        1e-5,
    );
}

#[test]
fn a_walker_turns_at_walls_and_falls_off_ledges() {
    let mut scene = side("#a...# ###..# #....# ######", &[('a', WALKER)]);
    // Its side meets the wall when it is at 4.1, after 3.1 / 2 s.
    assert_eq!(scene.ticks_when(100, |scene| scene.actor("a").facts().blocked()), [79]);
    assert_eq!((scene.at("a").y, scene.facing("a")), (2.0, Compass::West));
}

#[test]
fn a_koopa_turns_where_the_ground_ends_at_its_leading_edge() {
    let mut scene = side("..a.... .#==H.. ....H.. #######", &[('a', r#""platformer/koopa""#)]);
    let places: Vec<_> = (0..400).map(|_| scene.run(1).at("a")).collect();
    assert!(places.iter().all(|at| at.y == 0.0));
    let farthest = |sign: f32| places.iter().map(|at| at.x * sign).fold(f32::MIN, f32::max) * sign;
    assert!((farthest(1.0) - 4.12).abs() < 0.03 && (farthest(-1.0) - 0.88).abs() < 0.03);
}

#[test]
fn a_heading_gives_the_full_speed_by_its_sign_and_never_passes_its_target() {
    let actor = "(body: Box, move: Velocity(speed: 5, heading: Toward(Cell(1.05, -20))))";
    let mut scene = side("....a #####", &[('a', actor)]);
    assert_near(scene.run(10).at("a"), (3.0, 0.0), 1e-5);
    assert_near(scene.run(40).at("a"), (1.05, 0.0), 1e-5);
    assert_eq!(scene.actor("a").pose().facing, -sidle::Vec2::X);
}

#[test]
fn a_force_pushes_along_x_up_to_its_max_speed() {
    let actor = "(body: Box, move: Force(force: 4, heading: NorthEast, max_speed: 2))";
    let mut scene = side("a....... ########", &[('a', actor)]);
    assert_near(scene.run(25).at("a"), (0.5, 0.0), 1e-4);
    assert_near(scene.run(50).at("a"), (2.5, 0.0), 1e-4);
}

#[test]
fn a_one_way_platform_is_jumped_through_from_below_and_dropped_through_from_above() {
    let mut scene = side(". . . = a #", &[('a', STEERED)]);
    assert_eq!(scene.send(&press()).run(60).at("a").y, 2.0);
    assert_eq!(scene.send(&[Input::East]).run(10).at("a").y, 2.0);
    assert_eq!(
        scene.send(&[Input::SouthEast]).run(1).send(&[Input::Release]).run(40).at("a").y,
        4.0
    );
}

#[test]
fn a_ladder_is_climbed_hung_from_stood_on_and_jumped_off() {
    let mut scene = side("... ... #H# .H. .H. aH. ###", &[('a', STEERED)]);
    scene.send(&[Input::East]).run(8).send(&[Input::North]).run(10);
    assert_near(scene.send(&[Input::Release]).run(50).at("a"), (0.8, 4.0), 1e-5);
    assert_eq!(footing(&scene, "a"), Footing::Ladder);
    // It is too far over for the hatch, and lines itself up.
    assert_eq!(scene.send(&[Input::North]).run(60).at("a").y, 1.0);
    assert_eq!(footing(&scene, "a"), Footing::Ground);
    assert_near(scene.send(&[Input::South]).run(10).at("a"), (scene.at("a").x, 2.0), 1e-5);
    scene.send(&[Input::North]).send(&press()).run(3);
    assert_eq!(footing(&scene, "a"), Footing::Air);
}

#[test]
fn a_box_without_ladders_stands_on_their_tops_and_no_more() {
    let actor = "(body: Box(ladders: false), move: Velocity(speed: 5, heading: Input))";
    let mut scene = side("a H H #", &[('a', actor)]);
    assert_eq!(scene.send(&[Input::South]).run(30).at("a").y, 0.0);
}

#[test]
fn climb_is_the_step_that_it_walks_up() {
    let walker = |climb| format!("(body: Box, climb: {climb}, move: Velocity(speed: 5))");
    let end = |climb| {
        side("...... ....## ....## a.#### ######", &[('a', &walker(climb))]).run(100).at("a")
    };
    assert_near(end(0.5), (1.1, 3.0), 1e-5);
    assert_near(end(1.0), (3.1, 2.0), 1e-5);
    assert_near(end(2.0), (5.1, 0.0), 1e-5);
}

#[test]
fn a_box_that_floats_goes_any_way_and_keeps_its_course() {
    let actor = "(body: Box(gravity: 0), move: Velocity(speed: 5), rules: [(when: Blocked, do: [Turn(Back)])]); facing: North";
    let mut scene = side("# . . a . #", &[('a', actor)]);
    assert_near(scene.run(10).at("a"), (0.0, 2.0), 1e-5);
    assert_eq!(scene.actor("a").pose().facing.y, 0.0);
    // Its top meets the ceiling after 21 ticks, and the next is blocked.
    assert_near(scene.run(22).at("a"), (0.0, 1.9), 1e-4);
}

#[test]
fn the_tile_that_it_stands_on_slows_it_and_is_felt() {
    let actor =
        counter(r#"All([OnTile("mud"), Touches("mud")])"#, "body: Box, move: Velocity(speed: 2)");
    let mut scene = side("a... ~~~~", &[('a', &actor)]);
    assert_near(scene.run(50).at("a"), (1.0, 0.0), 1e-5);
    assert_eq!(scene.count("a"), 50.0);
}

#[test]
fn the_bottom_of_the_map_is_an_edge() {
    let mut scene = side("a . .", &[('a', &counter("AtEdge", "body: Box"))]);
    // It falls 2 cells in √0.1 s.
    assert_eq!(scene.ticks_counted("a", 17), [16, 17]);
}

#[test]
fn a_knock_throws_it_and_it_still_falls() {
    let knocked = |heading| {
        format!(r#"(body: Box, states: {{ "s": (enter: [Knock(heading: {heading}, by: 2)]) }})"#)
    };
    assert_near(
        side("a... .... .... ####", &[('a', &knocked("East"))]).run(10).at("a"),
        (2.0, 0.8),
        1e-4,
    );
    assert_near(side(". . . a #", &[('a', &knocked("North"))]).run(10).at("a"), (0.0, 1.0), 1e-4);
}

#[test]
fn touches_go_by_the_true_shapes() {
    let touches = |other: &str, at: (f32, f32)| {
        let actor =
            counter(r#"Touches("it")"#, "body: Box(width: 1, height: 2), blocked_by: [\"wall\"]");
        let more = format!(r#"actors: [(behaviour: "it", at: {at:?})]"#);
        let text = drawn("..... ..... ..... ..a.. #####", &[('a', &actor)], &more);
        let text = text.replace(
            "behaviours: {",
            &format!(r#"behaviours: {{ "it": (tags: ["it"], blocked_by: [], {other}),"#),
        );
        Scene { sim: sidle::Sim::new(level(&text)).unwrap() }.run(1).count("a") == 1.0
    };
    // Its top right corner is at (2.5, 1.5).
    assert!(touches("body: Upright(radius: 0.5)", (2.8, 1.2)));
    assert!(!touches("body: Upright(radius: 0.5)", (2.9, 1.1)));
    assert!(touches("", (2.0, 2.0)) && !touches("", (2.0, 1.0)) && !touches("", (3.0, 3.0)));
    assert!(
        touches("body: Box(gravity: 0)", (2.85, 1.05))
            && !touches("body: Box(gravity: 0)", (2.85, 0.95))
    );
}

#[test]
fn a_fast_box_touches_what_it_passes() {
    let coin = r#"(tags: ["coin"], rules: [(when: Touches("enemy"), do: [Despawn])])"#;
    let mut scene = side(
        "a....c.... ##########",
        &[('a', "(body: Box, move: Velocity(speed: 400))"), ('c', coin)],
    );
    assert!(scene.run(1).sim.actor("c").is_none());
}

#[test]
fn a_box_that_grows_into_a_wall_comes_out() {
    let actor = r#"(params: { "w": 1 }, body: Box(width: "w"), rules: [(when: After(0.1), do: [Set("w", 2)])])"#;
    assert_near(side("#a... #####", &[('a', actor)]).run(20).at("a"), (1.5, 0.0), 1e-5);
}

#[test]
fn a_button_is_held_from_a_hold_until_a_let_go_and_through_a_saved_game() {
    let mut scene = Scene::new("a", &[('a', &counter(r#"Held("a")"#, ""))]);
    assert_eq!(scene.send(&press()).run(3).count("a"), 1.0);
    scene.send(&[Input::Hold("a".into())]).run(2);
    let stored = serde_json::to_string(&scene.sim.save()).unwrap();
    assert_eq!(scene.send(&[Input::LetGo("a".into())]).run(2).count("a"), 3.0);
    scene.sim.restore(&serde_json::from_str(&stored).unwrap()).unwrap();
    assert_eq!(scene.run(2).count("a"), 5.0);
}

#[test]
fn a_word_that_a_box_cannot_use_is_refused_at_load() {
    for (fields, message) in [
        ("move: Step(speed: 1)", "only for a `Cell`"),
        ("move: Velocity(speed: 1, heading: Closest(Player))", "only for a `Cell`"),
        ("rules: [(when: Steps(1), do: [Despawn])]", "only for a `Cell`"),
        ("move: Attach(Player)", "this is a `Box`"),
        ("tail: 2", "can't have a tail"),
        ("rules: [(when: Blocked, do: [Grow(1)])]", "can't have a tail"),
        ("rules: [(when: Blocked, do: [Turn(Left)])]", "only East or West"),
        ("move: Velocity(speed: 1, turn_rate: 90)", "no `turn_rate`"),
        ("move: Force(force: 1, heading: Path(Player))", "under `Force`"),
        ("move: Velocity(speed: 1, heading: Rotate(Flee(Player), 9))", "turned"),
        ("move: Velocity(speed: 1, heading: Blend([(1, Path(Player))]))", "blended"),
    ] {
        let text = drawn("a", &[('a', &format!("(body: Box, {fields})"))], "");
        let error = Loader::new(MemoryFiles::default().with("l.ron", text)).level("l.ron").err();
        let error = error.map(|error| error.to_string()).unwrap_or_default();
        assert!(error.contains(message), "{fields}: {error}");
    }
}
