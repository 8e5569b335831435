//! A map that the host gives changes the map, and nothing else.

use std::fs;

use sidle::{IVec2, Map, SidleWorld, Tile};

use crate::{Game, level};

fn floor(width: i32) -> Map {
    Map::from_fn(IVec2::new(width, 1), |_| Tile::FLOOR).unwrap()
}

#[test]
fn setting_a_map_reads_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("behaviours/imp.ron");
    fs::create_dir(folder.path().join("behaviours")).unwrap();
    fs::write(&path, "(move: Step(speed: 50))").unwrap();
    let mut game = Game::new(sidle::Loader::default().empty_level(folder.path(), 50));
    game.spawn("imp", 0.0, 0.0);
    for (edit, x) in [("(move: Step(sped: 1))", 1.0), ("()", 2.0)] {
        fs::write(&path, edit).unwrap();
        game.world.set_map(floor(9)).unwrap();
        game.run(1);
        assert_eq!(game.at("imp").x, x);
    }
}

#[test]
fn an_actor_that_was_put_in_again_keeps_its_name_and_its_entity() {
    let text = r#"(map: ["b..."], legend: { 'b': (name: "bob", behaviour: "food") })"#;
    let mut game = Game::new(level(text));
    let (bob, first) = (game.entity("bob"), game.world.save().unwrap());
    let again = game.world.library().actor("sentry").unwrap().named("bob");
    game.world.entity_mut(bob).insert(again);
    game.run(1);
    game.world.set_map(floor(9)).unwrap();
    game.world.reload_level(level(text)).unwrap();
    assert_eq!((game.names(), game.entity("bob")), (vec!["bob".to_owned()], bob));
    game.world.restore(&first).unwrap();
    assert_eq!(
        (&*game.world.actor("bob").unwrap().behaviour().name, game.entity("bob")),
        ("food", bob)
    );
}

#[test]
fn its_tiles_keep_their_tags_through_a_reload() {
    let text = |tiles: &str| {
        format!(
            r#"(map: ["w....."], tiles: {{ {tiles} '~': (tags: ["water"]) }}, legend: {{ 'w': (behaviour: "w") }},
            behaviours: {{ "w": (blocked_by: ["water", "bog"], move: Step(speed: 50)) }})"#
        )
    };
    for tag in ["water", "bog"] {
        let mut game = Game::new(level(&text("")));
        let wet = Tile { tags: game.world.library().tag(tag).unwrap(), ..Tile::FLOOR };
        let map =
            Map::from_fn(IVec2::new(6, 1), |cell| if cell.x == 3 { wet } else { Tile::FLOOR });
        game.world.set_map(map.unwrap()).unwrap();
        game.world.reload_level(level(&text(r#"'!': (tags: ["fire", "ash"]),"#))).unwrap();
        game.run(9);
        assert_eq!(game.at("w").x, 2.0, "{tag}");
    }
}

#[cfg(feature = "import")]
#[test]
fn a_game_reads_its_own_properties_of_an_imported_actor() {
    let map = r#"<map width="2" height="1" tilewidth="8" tileheight="8"><objectgroup><object type="Ping Pong">
        <properties><property name="health" type="int" value="30"/></properties></object></objectgroup></map>"#;
    let files = sidle::format::MemoryFiles::default()
        .with("a.tmx", map)
        .with("a.ron", r#"(import: (file: "a.tmx"))"#);
    let mut game = Game::new(sidle::Loader::new(files).level("a.ron").unwrap());
    game.spawn("food", 1.0, 0.0);
    game.run(1);
    let object = game.world.actor("ping_pong").unwrap().map_object().unwrap();
    assert_eq!(object.class, "Ping Pong");
    assert_eq!(object.property("health").and_then(|it| it.as_number()), Some(30.0));
    assert!(game.world.actor("food").unwrap().map_object().is_none());
}

/// The same game on the same tiles, with the first cell at `origin`.
fn shifted_ways(origin: IVec2, behaviour: &str) -> Vec<sidle::Vec2> {
    use sidle::prelude::*;
    let text = r#"(wrap: true, tiles: { '~': (speed: 0.5) }, map: [
        "....#.............#.",
        "..#.#..~~~..####..#.",
        "..#....~~~.....#....",
        "..######..#....#.##.",
        "..........#.........",
        ".###################",
    ])"#;
    let level = crate::level_with(text, &[("it", behaviour), ("door", r#"(tags: ["wall"])"#)]);
    let map = Map::clone(level.map()).with_origin(origin).unwrap();
    let mut sim = Sim::new(level.with_map(map)).unwrap();
    let pose = |x, y| Pose { at: (origin + IVec2::new(x, y)).as_vec2(), ..Pose::default() };
    sim.spawn((pose(13, 2), Tags::PLAYER)).unwrap();
    let [it, door] = ["it", "door"].map(|name| sim.library().actor(name).unwrap());
    let all = [(0, 0), (3, 4), (8, 4)].map(|(x, y)| sim.spawn((it.clone(), pose(x, y))).unwrap());
    let mut ways = Vec::new();
    for tick in 0..200 {
        match tick {
            30 => _ = sim.set_tile(origin + IVec2::new(10, 4), Tile::FLOOR),
            60 => _ = sim.spawn((door.clone(), pose(11, 2))).unwrap(),
            90 => sim
                .reload_level(crate::level_with(
                    text,
                    &[("it", behaviour), ("door", r#"(tags: ["wall"])"#)],
                ))
                .unwrap(),
            _ => {}
        }
        sim.tick().unwrap();
        ways.extend(all.map(|actor| sim.view(actor).unwrap().pose().at - origin.as_vec2()));
    }
    ways
}

#[test]
fn a_map_plays_the_same_from_any_origin() {
    let mut faults = Vec::new();
    let turn = "rules: [(when: Blocked, do: [Turn(Back)])]";
    for (behaviour, tolerance) in [
        (format!("(move: Step(speed: 20), {turn})"), 0.0),
        ("(move: Step(speed: 10, heading: Path(Player)))".into(), 0.0),
        ("(move: Step(speed: 10, heading: Path(Player), diagonal: true), tail: 1)".into(), 0.0),
        ("(move: Step(speed: 10, heading: Flee(Player)))".into(), 0.0),
        ("(move: Step(speed: 10, heading: If(Sees(range: 9), Toward(Player), Wander)))".into(), 0.0),
        ("(rules: [(when: Every(0.1), do: [Respawn])])".into(), 0.0),
        (format!("(body: Upright, blocked_by: [\"wall\"], move: Velocity(speed: 3), {turn})"), 0.1),
        (r#"(body: Upright, blocked_by: ["wall"], move: Velocity(speed: 4, heading: Path(Player)))"#.into(), 0.1),
        (r#"(body: Upright, blocked_by: ["wall"], move: Velocity(speed: 4, heading: Flee(Player)))"#.into(), 0.1),
        (r#"(body: Box(jump: 16), blocked_by: ["wall"], move: Velocity(speed: 4, heading: Path(Player)))"#.into(), 0.1),
    ] {
        let usual = shifted_ways(IVec2::ZERO, &behaviour);
        assert_ne!(usual[..3], usual[usual.len() - 3..], "{behaviour}");
        for origin in [IVec2::new(-9, -3), IVec2::new(-70, -40), IVec2::new(5, 33)] {
            let ways = shifted_ways(origin, &behaviour);
            let apart = ways.iter().zip(&usual).position(|(a, b)| a.distance(*b) > tolerance);
            faults.extend(apart.map(|at| format!("{behaviour} from {origin}, at {at}: {} for {}", ways[at], usual[at])));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
