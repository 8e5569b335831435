//! Cell actors that cover a square.

use sidle::Loader;
use sidle::format::MemoryFiles;

use crate::scene::{PLAYER, Scene, assert_near, counter, drawn, level};

fn ogre(fields: &str) -> String {
    format!("(body: Cell(size: 2), {fields})")
}

#[test]
fn any_of_its_cells_stops_it() {
    let walker = ogre("move: Step(speed: 10)");
    for (rows, more, end) in
        [("a.... ....#", "", 2), ("a.... ...b.", "", 1), ("a.... .....", "wrap: true", 3)]
    {
        let mut scene =
            Scene::with(rows, &[('a', &walker), ('b', "()")], &format!("tick_rate: 10, {more}"));
        assert_eq!(scene.run(6).cell("a"), (end, 0));
        assert!(scene.actor("a").facts().blocked());
    }
    let slanting = ogre("move: Step(speed: 10, heading: SouthEast, diagonal: true)");
    assert_eq!(Scene::new("a.. ... ...", &[('a', &slanting)]).run(1).cell("a"), (1, 1));
    assert_eq!(Scene::new("a.# ... ...", &[('a', &slanting)]).run(1).cell("a"), (0, 0));
}

#[test]
fn any_of_its_cells_stops_others_and_is_touched() {
    let target = counter(r#"Touches("enemy")"#, "body: Cell(size: 2)");
    let comers = [
        ("(move: Step(speed: 10, heading: West))", 2.0),
        ("(body: Upright, move: Velocity(speed: 10, heading: West))", 1.9),
    ];
    for (comer, end) in comers {
        let mut scene = Scene::new("a... ...b", &[('a', &target), ('b', comer)]);
        assert_eq!(scene.ticks_counted("a", 3), [2, 3]);
        assert_near(scene.at("b"), (end, 1.0), 1e-3);
    }
}

#[test]
fn it_touches_what_it_covers_and_what_it_bumps() {
    let walker = |when| counter(when, "body: Cell(size: 2), move: Step(speed: 10)");
    let ticks = |rows, when| {
        Scene::new(rows, &[('a', &walker(when)), ('p', PLAYER), ('b', "(body: Upright)")])
            .ticks_counted("a", 4)
    };
    assert_eq!(ticks("a..... ...p..", r#"Touches("player")"#), [2, 3]);
    assert_eq!(ticks("a..... ....#.", r#"Touches("wall")"#), [3, 4]);
    assert_eq!(ticks("a..... ....b.", r#"Touches("enemy")"#), [3, 4]);
    assert_eq!(ticks("a..... ....#.", "Not(Free(Forward))"), [2, 3, 4]);
    assert_eq!(ticks("a.... .....", "AtEdge"), [4]);
}

#[test]
fn it_takes_the_wide_way_and_arrives_with_any_cell() {
    let rows = "a.#.. ....p ..#.. ..... .....";
    let chaser =
        counter("Arrived", "body: Cell(size: 2), move: Step(speed: 10, heading: Path(Player))");
    let mut scene = Scene::new(rows, &[('a', &chaser), ('p', PLAYER)]);
    let way = [(0, 1), (0, 2), (0, 3), (1, 3), (2, 3), (3, 3), (3, 2), (3, 1), (3, 1)];
    assert_eq!(scene.walk("a", 9), way);
    assert_eq!(scene.count("a"), 2.0);

    let asker = counter("CanReach(Player)", "body: Cell(size: 2)");
    let reaches = |rows| Scene::new(rows, &[('a', &asker), ('p', PLAYER)]).run(1).count("a");
    assert_eq!([reaches(rows), reaches("a.#.. ....p ..#..")], [1.0, 0.0]);
}

#[test]
fn toward_goes_by_its_nearest_cell() {
    let chaser = ogre("move: Step(speed: 10, heading: Toward(Player))");
    let mut scene = Scene::new("a... ..p. ....", &[('a', &chaser), ('p', PLAYER)]);
    assert_eq!(scene.walk("a", 2), [(1, 0), (1, 0)]);
}

#[test]
fn it_stands_on_its_highest_tile() {
    let more = "tick_rate: 10, tiles: {'^': (height: 1)}";
    let mut scene =
        Scene::with("a.... ..^..", &[('a', &ogre("climb: 1, move: Step(speed: 10)"))], more);
    assert_eq!([(); 3].map(|()| scene.run(1).actor("a").pose().height), [1.0, 1.0, 0.0]);
}

#[test]
fn teleports_spawns_and_reloads_find_room_for_all_of_it() {
    let jumper = ogre("rules: [(when: Always, do: [Teleport(Cell(4, 1))])]");
    assert_eq!(Scene::new("a.... .....", &[('a', &jumper)]).run(1).cell("a"), (3, 0));

    let sidler = ogre("rules: [(when: Always, do: [Teleport(Spot(near: Cell(2, 0), range: 2))])]");
    assert_eq!(Scene::new("a... ...#", &[('a', &sidler)]).run(1).cell("a"), (1, 0));

    let maker = r#"(tags: [], states: {"main": (enter: [Spawn(behaviour: "o")])})"#;
    assert_eq!(Scene::new("..a ...", &[('a', maker), ('o', &ogre(""))]).cell("o"), (1, 0));

    let walker = ogre("move: Step(speed: 10)");
    let mut scene = Scene::new("a..... ......", &[('a', &walker)]);
    scene
        .run(3)
        .sim
        .reload(level(&drawn("a..... ....#.", &[('a', &walker)], "tick_rate: 10")))
        .unwrap();
    assert_eq!(scene.cell("a"), (2, 0));
}

#[test]
fn a_size_that_cannot_be_is_refused() {
    let error = |rows, actor: &str| {
        let files =
            MemoryFiles::default().with("a.ron", drawn(rows, &[('a', actor), ('b', "()")], ""));
        Loader::new(files).level("a.ron").err().unwrap().to_string()
    };
    let cases = [
        ("a. .#", ogre(""), "starts in the wall at (1, 1)"),
        ("a. .b", ogre(""), "`b` starts in `a`"),
        (".a ..", ogre(""), "partly outside the map"),
        ("a. ..", ogre("tail: 1"), "can't have a tail"),
        ("a. ..", ogre("rules: [(when: Always, do: [Grow(1)])]"), "can't have a tail"),
        ("a", "(body: Cell(size: 9))".into(), "a whole number from 1 to 8"),
        ("a", r#"(params: {"n": 1}, body: Cell(size: "n"))"#.into(), "can't change its size"),
    ];
    for (rows, actor, message) in cases {
        let error = error(rows, &actor);
        assert!(error.contains(message), "{error}");
    }
}
