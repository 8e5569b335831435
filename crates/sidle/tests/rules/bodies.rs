//! Bodies, through the shipped zombie, boulder and worm.

use sidle::tooling::SimTools;
use sidle::{Compass, Input, Outcome, Vec2};

use crate::scene::{PLAYER, Scene, assert_near, counter};

const ZOMBIE: &str = r#""zombie""#;

fn field(width: usize, height: usize, marks: &[(char, usize, usize)]) -> String {
    let glyph =
        |x, y| marks.iter().find(|mark| (mark.1, mark.2) == (x, y)).map_or('.', |mark| mark.0);
    (0..height).map(|y| (0..width).map(|x| glyph(x, y)).collect::<String>() + " ").collect()
}

#[test]
fn a_zombie_is_as_fast_near_as_far() {
    for gap in [3, 60] {
        let mut scene = Scene::with(
            &field(61, 1, &[('z', 0, 0), ('P', gap, 0)]),
            &[('z', ZOMBIE), ('P', PLAYER)],
            "",
        );
        assert_near(scene.run(20).at("z"), (1.0, 0.0), 1e-4);
    }
}

#[test]
fn a_zombie_rests_against_its_target_blocked_and_still() {
    let mut scene = Scene::with("z... ...P", &[('z', ZOMBIE), ('P', PLAYER)], "");
    let rest = scene.run(500).at("z");
    assert_eq!(
        scene.ticks_when(50, |scene| scene.at("z").distance(rest) > 1e-4
            || !scene.actor("z").facts().blocked()),
        [0; 0]
    );
    assert_near(rest, (2.1, 1.0), 0.01);
}

#[test]
fn a_chaser_that_nothing_stops_lands_on_its_target_and_stays() {
    let mut scene = Scene::with(
        "z... ...P",
        &[
            ('z', "(body: Upright, move: Velocity(speed: 7, heading: Toward(Player)))"),
            ('P', PLAYER),
        ],
        "",
    );
    assert_near(scene.run(40).at("z"), (3., 1.), 1e-5);
    assert_eq!(
        scene.ticks_when(20, |scene| scene.actor("z").facts().moved()
            || scene.actor("z").facts().blocked()),
        [0; 0]
    );
}

#[test]
fn a_zombie_falls_off_a_step_and_cannot_climb_the_next() {
    let mut scene = Scene::with(
        "z...^.P",
        &[('z', r#""zombie"; tile: '^'"#), ('P', PLAYER)],
        "tiles: {'^': (height: 1)}",
    );
    assert_eq!(scene.run(17).actor("z").pose().height, 1.0);
    assert!((0.1..0.9).contains(&scene.run(15).actor("z").pose().height));
    assert_near(scene.run(100).at("z"), (3.1, 0.), 1e-3);
}

#[test]
fn the_patrols_rule_also_drives_a_body() {
    let roller = r#"(extends: "patrol_clockwise", body: Upright, move: Velocity(speed: "speed"))"#;
    let mut scene = Scene::with("a... .... ....", &[('a', roller)], "");
    let mut facings: Vec<_> = (0..150).map(|_| scene.run(1).facing("a")).collect();
    facings.dedup();
    assert_eq!(
        facings,
        [Compass::East, Compass::South, Compass::West, Compass::North, Compass::East]
    );
}

#[test]
fn a_boulder_overshoots_and_is_not_blocked_as_it_turns_round() {
    let ghost = r#""boulder"; player: Cell(10, 0)"#;
    let mut scene = Scene::with(&field(30, 1, &[('b', 2, 0)]), &[('b', ghost)], "");
    assert_near(scene.run(50).at("b"), (2.0 + 6.0 * 5.0 / 14.0, 0.), 0.01);
    let (mut furthest, mut blocked) = (0.0_f32, false);
    for _ in 0..1000 {
        (furthest, blocked) =
            (furthest.max(scene.run(1).at("b").x), blocked || scene.actor("b").facts().blocked());
    }
    assert!(furthest > 17.5 && !blocked, "{furthest} {blocked}");
}

#[test]
fn a_cell_actor_cannot_enter_a_cell_that_a_blocking_body_overlaps() {
    let rock = r#"actors: [(behaviour: "zombie", at: (3.3, 0))], tick_rate: 10"#;
    let mut scene = Scene::with(
        "....a",
        &[('a', "(blocked_by: [], move: Step(speed: 10)); facing: West")],
        &rock.replace("3.3", "1.3"),
    );
    assert_eq!(scene.run(9).cell("a"), (0, 0));
    let mut scene = Scene::with(
        "....a",
        &[('a', "(move: Step(speed: 10)); facing: West")],
        &rock.replace("3.3", "1.3"),
    );
    assert_eq!(scene.run(9).cell("a"), (3, 0));
}

#[test]
fn a_worm_is_no_faster_on_a_diagonal_and_half_as_fast_at_half_stick() {
    let speed = |input| {
        Scene::with(&field(9, 9, &[('w', 4, 4)]), &[('w', r#""worm""#)], "")
            .send(&[input])
            .run(50)
            .at("w")
            .distance(Vec2::splat(4.))
    };
    for (input, expected) in [
        (Input::East, 2.0),
        (Input::NorthWest, 2.0),
        (Input::stick(Vec2::new(0.3, 0.4)), 1.0),
        (Input::stick(Vec2::ONE), 2.0),
    ] {
        assert!((speed(input) - expected).abs() < 1e-3);
    }
}

#[test]
fn a_worms_segments_lie_one_diameter_apart_along_its_path_at_any_speed() {
    for (speed, ticks) in [(0.5, 200), (2., 50), (100., 1)] {
        let worm = format!(r#""worm"; params: {{"tail": 4, "speed": {speed}}}"#);
        let mut scene = Scene::with(&field(5, 5, &[('w', 1, 1)]), &[('w', &worm)], "");
        scene.send(&[Input::East]).run(ticks).send(&[Input::South]).run(ticks);
        for (segment, expected) in
            scene.tail("w").into_iter().zip([(3., 2.2), (3., 1.4), (2.6, 1.), (1.8, 1.)])
        {
            assert_near(segment.into(), expected, 0.01);
        }
    }
}

#[test]
fn a_worm_grows_on_food_and_wins_on_the_last() {
    let mut scene = Scene::with("w.o.o...o", &[('w', r#""worm""#), ('o', r#""food""#)], "");
    scene.send(&[Input::East]).run(150);
    assert_eq!(scene.tail("w").len(), 2);
    assert_near(scene.tail("w")[1].into(), (6.0 - 1.6, 0.), 0.01);
    assert_eq!(scene.run(30).outcome(), Outcome::Won);
}

#[test]
fn turn_rate_limits_how_fast_a_body_turns() {
    let missile = "(body: Upright, move: Velocity(speed: 1, heading: South, turn_rate: 90))";
    let mut scene = Scene::with(&field(5, 5, &[('a', 1, 1)]), &[('a', missile)], "");
    assert_near(scene.run(25).actor("a").pose().facing, Compass::SouthEast.unit().into(), 1e-3);
    assert_near(scene.run(50).actor("a").velocity(), (0., 1.), 1e-4);
}

#[test]
fn a_zombie_that_has_settled_against_its_target_stops_moving_for_good() {
    let mut scene = Scene::with("z... ...P", &[('z', ZOMBIE), ('P', PLAYER)], "");
    let moving = scene.ticks_when(600, |scene| scene.actor("z").facts().moved());
    assert!(moving.len() < 200 && moving.iter().copied().eq(1..=moving.len() as u32), "{moving:?}");
}

#[test]
fn a_body_that_drops_onto_a_blocker_touches_it_and_rests_on_it_until_it_leaves() {
    let fields = r#"body: Upright, blocked_by: ["player"], move: Velocity(speed: 9, heading: Toward(Cell(1, 0)))"#;
    let jumper = counter(r#"Touches("player")"#, fields) + "; tile: '^'";
    let player = r#"(tags: ["player"], blocked_by: [], move: Step(every: 2))"#;
    let mut scene =
        Scene::with("zP..", &[('z', &jumper), ('P', player)], "tiles: {'^': (height: 3)}");
    let touches = scene.run(60).count("z");
    assert_eq!(scene.run(10).count("z"), touches + 10.0);
    assert_eq!((scene.at("z"), scene.actor("z").pose().height), (Vec2::X, 1.0));
    assert_eq!(scene.run(80).actor("z").pose().height, 0.0);
}

#[cfg(feature = "threads")]
#[test]
fn a_large_crowd_moves_the_same_on_any_number_of_threads() {
    let feeler = counter(r#"Touches("enemy")"#, r#"extends: "boulder""#);
    let crowd = r#"actors: [(behaviour: "zombie", count: 24000), (behaviour: "f", count: 10000)]"#;
    let map = field(200, 200, &[('P', 90, 90), ('f', 0, 0), ('#', 70, 70)]);
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut scene = Scene::with(&map, &[('P', PLAYER), ('f', &feeler)], crowd);
            (scene.run(8).sim.hash(), scene.sim.touches().to_vec())
        })
    });
    assert!(!one.1.is_empty() && one == two && one == seven);
}

#[test]
fn tails_that_are_still_stacked_touch_nobody_between_them() {
    let worm = "(body: Upright, tail: 3, move: Velocity(speed: 2))";
    let bystander = counter(r#"Touches("tail")"#, "body: Upright");
    let map = field(9, 7, &[('a', 1, 0), ('c', 1, 3), ('b', 1, 6)]);
    let mut scene = Scene::with(&map, &[('a', worm), ('b', worm), ('c', &bystander)], "");
    assert_eq!(scene.run(100).count("c"), 0.0);
}
