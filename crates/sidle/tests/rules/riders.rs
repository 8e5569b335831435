//! Boxes among actors: standing on them, riding with them, and being stopped by them.

use sidle::{Compass, Footing, Input, Vec2};

use crate::boxes::{footing, side};
use crate::scene::*;

const CRATE: &str = "(body: Box)";

fn lift(heading: &str) -> String {
    format!(
        r#"(body: Box(width: 1, height: 1, gravity: 0), blocked_by: ["wall"], move: Velocity(speed: 3, heading: {heading}))"#
    )
}

/// The rider's way from the carrier on each of so many ticks, as the least and the most on each axis.
fn offsets(scene: &mut Scene, ticks: u32) -> (Vec2, Vec2) {
    let offsets = (0..ticks).map(|_| scene.run(1).at("r") - scene.at("l"));
    offsets.fold((Vec2::MAX, Vec2::MIN), |(least, most), it| (least.min(it), most.max(it)))
}

#[test]
fn a_rider_neither_lags_nor_slips_in_either_actor_order() {
    for heading in ["East", "North", "South", "SouthWest", r#"Rotate(North, "time * 720")"#] {
        for order in [["l", "r"], ["r", "l"]] {
            let entry = |name| {
                format!(
                    r#"(behaviour: "{name}", name: "{name}", at: (4, {}))"#,
                    if name == "l" { 4 } else { 3 }
                )
            };
            let (rows, lift) = (vec!["........."; 9], lift(heading));
            let text = format!(
                r#"(map: {rows:?}, behaviours: {{ "l": {lift}, "r": {CRATE} }}, actors: [{}])"#,
                order.map(entry).join(", ")
            );
            let mut scene = Scene { sim: sidle::Sim::new(level(&text)).unwrap() };
            let (least, most) = offsets(&mut scene, 45);
            assert_near(least, (0.0, -1.0), 1e-5);
            assert_near(most, (0.0, -1.0), 1e-5);
            assert_eq!(footing(&scene, "r"), Footing::Actor);
        }
    }
}

#[test]
fn a_box_rides_on_a_cell_actor_and_on_a_disc() {
    for carrier in
        ["(move: Step(speed: 5))", "(body: Upright(radius: 0.5), move: Velocity(speed: 5))"]
    {
        let mut scene = side("r...... l...... .......", &[('r', CRATE), ('l', carrier)]);
        let (least, most) = offsets(&mut scene, 50);
        assert_near(least, (0.0, -1.0), 1e-4);
        assert_near(most, (0.0, -1.0), 1e-4);
        assert_near(scene.at("r"), (5.0, 0.0), 1e-3);
    }
}

#[test]
fn a_lift_stops_rather_than_press_its_rider_into_a_wall() {
    let mut scene = side("# . r l .", &[('r', CRATE), ('l', &lift("North"))]);
    assert_near(scene.run(50).at("l"), (0.0, 1.9), 1e-5);
    assert!(scene.actor("l").facts().blocked());
    let mut scene = side("r.#. l... ....", &[('r', CRATE), ('l', &lift("East"))]);
    assert_near(scene.run(50).at("l"), (1.1, 1.0), 1e-5);
}

#[test]
fn a_lift_leaves_its_rider_on_a_floor_that_it_sinks_through() {
    let lift = lift("South").replace(r#"["wall"]"#, "[]");
    let mut scene = side("r l . # . . .", &[('r', CRATE), ('l', &lift)]);
    assert_eq!((scene.run(100).at("r").y, footing(&scene, "r")), (2.0, Footing::Ground));
}

#[test]
fn walking_against_a_lift_is_not_being_blocked() {
    let rider = counter("Blocked", "body: Box, move: Velocity(speed: 3, heading: West)");
    let lift = lift("East").replace("width: 1", "width: 5");
    let mut scene = side("...r...... ...l...... ..........", &[('r', &rider), ('l', &lift)]);
    assert_near(scene.run(30).at("r"), (3.0, 0.0), 1e-5);
    assert_eq!(scene.count("r"), 0.0);
}

#[test]
fn a_one_way_lift_is_jumped_through_and_dropped_through() {
    let rider = r#"(body: Box, move: Velocity(speed: 5, heading: Input), states: { "s": (enter: [Jump(15)]) })"#;
    let mut scene = side(
        ". . . l r #",
        &[('r', rider), ('l', "(body: Box(gravity: 0, height: 1, one_way: true))")],
    );
    assert_near(scene.run(60).at("r"), (0.0, 2.0), 1e-5);
    assert_eq!(scene.send(&[Input::South]).run(40).at("r").y, 4.0);
}

#[test]
fn a_koopa_keeps_to_the_lift_that_it_is_on() {
    let lift = lift(r#"Rotate(North, "time * 360")"#).replace("width: 1", "width: 3");
    let mut scene = side(
        "....... ....... ...r... ...l... ....... .......",
        &[('r', r#""platformer/koopa""#), ('l', &lift)],
    );
    let (least, most) = offsets(&mut scene, 300);
    assert_near(least, (-1.12, -1.0), 0.03);
    assert_near(most, (1.12, -1.0), 0.03);
}

#[test]
fn a_stack_stands_still_and_goes_where_its_bottom_does() {
    let bottom = r#"(body: Box, script: [(until: After(2)), (move: Velocity(speed: 2))])"#;
    let names = ["a", "b", "c", "d"];
    let mut scene = side(
        "a.... b.... c.... d.... l.... #####",
        &[('a', CRATE), ('b', CRATE), ('c', CRATE), ('d', CRATE), ('l', bottom)],
    );
    let settled = names.map(|name| scene.run(10).at(name));
    assert_eq!(
        scene.ticks_when(59, |scene| names.iter().any(|name| scene.actor(name).facts().moved())),
        [0; 0]
    );
    assert_near(settled[3], (0.0, 3.1), 1e-5);
    assert_near(scene.run(51).at("a"), (2.0, 0.4), 1e-4);
}

#[test]
fn walkers_that_meet_both_turn() {
    let mut scene = side(
        "a......b ########",
        &[('a', r#""platformer/walker""#), ('b', r#""platformer/walker"; facing: West"#)],
    );
    scene.run(90);
    assert_eq!([scene.facing("a"), scene.facing("b")], [Compass::West, Compass::East]);
}

#[test]
fn a_box_stops_the_discs_and_the_cell_actors_that_it_blocks() {
    let slab = "(body: Box(width: 3, height: 1))";
    let mut scene = side(
        "d....b....c ###########",
        &[
            ('d', "(body: Upright, move: Velocity(speed: 9))"),
            ('b', slab),
            ('c', "(move: Step(speed: 9)); facing: West"),
        ],
    );
    assert_near(scene.run(60).at("d"), (3.1, 0.0), 1e-3);
    assert!(scene.actor("d").facts().blocked());
    assert_eq!((scene.at("b").x, scene.at("c").x), (5.0, 7.0));
}

#[test]
fn a_lift_pushes_a_box_that_it_meets_until_that_is_against_a_wall() {
    let mut scene = side("l.r..# ######", &[('r', CRATE), ('l', &lift("East"))]);
    assert_near(scene.run(100).at("r"), (4.1, 0.0), 1e-5);
    assert_near(scene.at("l"), (3.2, 0.0), 1e-5);
}
