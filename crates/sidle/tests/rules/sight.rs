//! What stops sight, and what is measured across the edge of a map that wraps.

use crate::scene::{PLAYER, Scene, counter};

const SEES: &str = "Sees(range: 20)";
const DOOR: &str = r#"(tags: ["wall", "door"], rules: [(when: After(0.3), do: [Despawn])])"#;
const HILLS: &str = "tiles: {'1': (height: 1), '2': (height: 2), '5': (height: 5)}";

/// Whether a condition holds of `a` on the first tick.
fn holds(rows: &str, condition: &str, fields: &str, others: &[(char, &str)], more: &str) -> bool {
    let viewer = counter(condition, fields);
    let actors = [&[('a', &*viewer)], others].concat();
    Scene::with(rows, &actors, more).run(1).count("a") == 1.0
}

#[test]
fn a_wall_actor_stops_sight_until_it_goes() {
    for condition in [SEES, "InLine(range: 9)"] {
        let actors = [('a', &*counter(condition, "")), ('D', DOOR), ('P', PLAYER)];
        assert_eq!(Scene::new("a.D.P", &actors).ticks_counted("a", 5), [4, 5]);
    }
    let others = [('D', DOOR), ('P', PLAYER)];
    assert!(!holds("aD #P", SEES, "", &others, ""));
    assert!(holds("a...P ..D..", SEES, "", &others, ""));
    assert!(!holds("a...P ..D..", "Sees(range: 9, width: 1.2)", "", &others, ""));
    let pillar = [('D', r#"(tags: ["wall"], body: Upright(radius: 0.5))"#), ('P', PLAYER)];
    assert!(!holds("a.D.P", SEES, "", &pillar, ""));
}

#[test]
fn a_wall_actor_hides_neither_itself_nor_what_it_looks_at() {
    let gate = [('D', r#"(tags: ["wall"], body: Cell(size: 2))"#)];
    assert!(holds("D...a .....", r#"Sees(range: 9, of: Named("D"))"#, "", &gate, ""));
    assert!(holds(
        "a...P .....",
        SEES,
        r#"tags: ["wall"], body: Cell(size: 2)"#,
        &[('P', PLAYER)],
        ""
    ));
}

#[test]
fn ground_stops_sight_where_it_rises_above_the_line_between_two_heads() {
    let sees = |rows, player: &str, fields| holds(rows, SEES, fields, &[('P', player)], HILLS);
    assert!(sees("a.1.P", PLAYER, ""));
    assert!(!sees("a.2.P", PLAYER, ""));
    // Two tall balls look over it.
    let tall = r#"(tags: ["player"], body: Ball(radius: 1.1))"#;
    let rows = "......... .a..2..P. .........";
    assert!(sees(rows, tall, "body: Ball(radius: 1.1)"));
    assert!(!sees(rows, tall, ""));
    // From a tower 5 high the line falls by 1 a cell, to 1.5 at the far side of the fifth cell.
    let from_tower = |rows| holds(rows, "Sees(range: 9, of: Cell(0, 0))", "", &[], HILLS);
    assert!(from_tower("5..2.a"));
    assert!(!from_tower("5...2a"));
}

#[test]
fn under_wrap_a_cell_actor_measures_the_short_way_round_and_a_body_does_not() {
    let player = [('P', PLAYER)];
    let conditions =
        ["Within(range: 3)", "InBox(x: 3, y: 0)", "Sees(range: 3)", "InLine(range: 3)"];
    for condition in conditions.into_iter().chain([r#"Is("distance(Player) == 3")"#]) {
        assert!(holds(".a..#....P.", condition, "", &player, "wrap: true"), "{condition}");
        assert!(!holds(".a..#....P.", condition, "body: Upright", &player, "wrap: true"));
        assert!(!holds(".a..#....P.", condition, "", &player, ""));
    }
    assert!(!holds(".a.......P#", SEES, "", &player, "wrap: true"));
}

#[test]
fn under_wrap_toward_away_and_nearest_cross_the_edge_and_closest_does_not() {
    let step = |rows, heading: &str| {
        let mover = format!("(move: Step(speed: 10, heading: {heading}))");
        let actors = [('a', &*mover), ('P', PLAYER), ('Q', PLAYER)];
        let actors = &actors[..2 + usize::from(str::contains(rows, 'Q'))];
        Scene::with(rows, actors, "tick_rate: 10, wrap: true").run(1).cell("a").0
    };
    assert_eq!(step(".a.......P.", "Toward(Player)"), 0);
    assert_eq!(step(".a.......P.", "Away(Player)"), 2);
    assert_eq!(step(".a.......P.", "Flee(Player)"), 2);
    assert_eq!(step(".a.......P.", "Closest(Player)"), 2);
    assert_eq!(step(".a...Q...P.", "Toward(Player)"), 0);
}
