//! `SetTile`: the map changes in play, and everything follows.

use std::sync::Arc;

use sidle::format::{MemoryFiles, Stream};
use sidle::{IVec2, Library, Loader, Sim};

use crate::scene::{PLAYER, Scene, counter, drawn, level};

const TILES: &str =
    "tick_rate: 10, tiles: { '^': (height: 1), '~': (tags: [\"mud\"], speed: 0.5) }";

/// Sets a tile on one tick.
fn setter(tick: u32, tile: char, (x, y): (i32, i32)) -> String {
    let seconds = f64::from(tick) / 10.0;
    format!(
        "(tags: [], rules: [(when: Becomes(After({seconds})), do: [SetTile(tile: '{tile}', at: Cell({x}, {y}))])])"
    )
}

fn row(sim: &Sim, y: i32) -> String {
    let map = sim.world().resource::<Library>().map();
    (0..map.size().x).map(|x| map.tile(IVec2::new(x, y)).unwrap().glyph).collect()
}

#[test]
fn sight_and_paths_follow_from_the_next_tick() {
    let watcher = counter("Sees(range: 9)", "move: Step(speed: 10, heading: Path(Player))");
    let mut scene = Scene::new(
        "w.#.p ####s",
        &[('w', &watcher), ('p', PLAYER), ('s', &setter(3, '.', (2, 0)))],
    );
    assert_eq!(scene.walk("w", 5), [(1, 0), (1, 0), (1, 0), (2, 0), (3, 0)]);
    assert_eq!(scene.count("w"), 2.0);
}

#[test]
fn a_chaser_takes_another_way_at_once() {
    let chaser = "(move: Step(speed: 10, heading: Path(Player)))";
    let mut scene = Scene::new(
        "c...p .###. ....s",
        &[('c', chaser), ('p', PLAYER), ('s', &setter(1, '#', (3, 0)))],
    );
    assert_eq!(scene.walk("c", 4), [(1, 0), (0, 0), (0, 1), (0, 2)]);
}

#[test]
fn whoever_it_blocks_moves_to_the_nearest_free_cell() {
    for (actor, cell) in [("()", (2, 0)), ("(body: Upright)", (2, 0)), ("(blocked_by: [])", (1, 0))]
    {
        let mut scene = Scene::new("#a.s", &[('a', actor), ('s', &setter(1, '#', (1, 0)))]);
        assert_eq!(scene.run(1).cell("a"), cell, "{actor}");
    }
}

#[test]
fn ground_that_rises_lifts_those_on_it() {
    for actor in ["()", "(body: Ball(radius: 0.4))"] {
        let mut scene = Scene::with(".a.s", &[('a', actor), ('s', &setter(1, '^', (1, 0)))], TILES);
        assert_eq!(
            (scene.run(3).cell("a"), scene.actor("a").pose().height),
            ((1, 0), 1.0),
            "{actor}"
        );
    }
}

#[test]
fn it_is_the_actors_own_cell_unless_it_says_and_nothing_off_the_map() {
    let digger = "(move: Step(speed: 10), rules: [(when: Moved, do: [SetTile(tile: '~'), SetTile(tile: '#', at: Cell(-1, 0)), SetTile(tile: '#', at: Player)])])";
    // Its own mud slows each later step.
    assert_eq!(row(&Scene::with("d....", &[('d', digger)], TILES).run(5).sim, 0), ".~~~.");
}

#[test]
fn a_tile_that_the_level_lacks_is_an_error_in_its_place() {
    let text = drawn("s", &[('s', &setter(1, 'x', (0, 0)))], "");
    let errors = Loader::new(MemoryFiles::default().with("a.ron", text))
        .level("a.ron")
        .err()
        .unwrap()
        .to_string();
    assert!(
        errors.contains("a.ron:4:")
            && errors.contains("the map has no tile 'x'")
            && errors.contains("it has '.', '#'"),
        "{errors}"
    );
}

#[test]
fn changes_last_through_saves_and_reloads_unless_that_cell_was_edited() {
    let setters = [('s', setter(1, '#', (2, 0))), ('t', setter(1, '#', (3, 0)))];
    let text = |rows| drawn(rows, &[('s', &setters[0].1), ('t', &setters[1].1)], TILES);
    let mut scene = Scene { sim: Sim::new(level(&text("st..."))).unwrap() };
    let (before, after) = (scene.sim.save(), scene.run(1).sim.save());
    let stored = serde_json::from_str(&serde_json::to_string(&after).unwrap()).unwrap();
    for (saved, expected) in
        [(&before, "....."), (&after, "..##."), (&before, "....."), (&stored, "..##.")]
    {
        scene.sim.restore(saved).unwrap();
        assert_eq!(row(&scene.sim, 0), expected);
    }
    scene.sim.reload(level(&text("##### st.~."))).unwrap();
    assert_eq!(row(&scene.sim, 1), "..#~.");
}

#[test]
fn the_map_is_never_copied_in_play() {
    let blinker = "(script: [(do: [SetTile(tile: '#', at: Cell(1, 0))]), (do: [SetTile(tile: '.', at: Cell(1, 0))])])";
    let mut scene = Scene::new("b.", &[('b', blinker)]);
    let place = |sim: &Sim| Arc::as_ptr(sim.world().resource::<Library>().shared_map());
    let (first, mut saves) = (place(&scene.sim), Vec::new());
    for tick in 1..6 {
        saves.push(scene.run(1).sim.save());
        assert_eq!((place(&scene.sim), &*row(&scene.sim, 0)), (first, [".#", ".."][tick % 2]));
    }
    scene.sim.restore(&saves[1]).unwrap();
    assert_eq!((place(&scene.sim), &*row(&scene.sim, 0)), (first, ".#"));
}

/// Paths that were kept through many changes are those that a fresh search finds.
#[test]
fn kept_paths_agree_with_fresh_ones() {
    for seed in 0..12 {
        let mut stream = Stream::new(seed, "tiles", 1);
        let stage = |_| {
            let (tile, x, y) =
                (['#', '#', '.', '^'][stream.below(4)], stream.below(10), stream.below(18));
            format!("(do: [SetTile(tile: '{tile}', at: Cell({x}, {y}))]),")
        };
        let builder = format!(
            "(tags: [], blocked_by: [], script: [{}])",
            String::from_iter((0..150).map(stage))
        );
        let chaser = |more: &str| {
            format!(
                r#"({more}, rules: [(when: Any([Within(range: 1), Not(CanReach(Player))]), do: [Teleport(Home)])])"#
            )
        };
        let chasers = [
            chaser("move: Step(speed: 10, heading: Path(Player))"),
            chaser("climb: 1, move: Step(speed: 10, heading: Path(Player), diagonal: true)"),
            chaser("body: Upright(radius: 0.7), move: Velocity(speed: 5, heading: Path(Player))"),
        ];
        let rows =
            format!("a.......b. {} ..c....... .......... ....p....s", ".......... ".repeat(14));
        let actors = [
            ('a', &*chasers[0]),
            ('b', &chasers[1]),
            ('c', &chasers[2]),
            ('p', PLAYER),
            ('s', &builder),
        ];
        let [mut kept, mut fresh] = [(); 2]
            .map(|()| Scene::with(&rows, &actors, &format!("{TILES}, wrap: {}", seed % 2 == 0)));
        for tick in 0..150 {
            fresh.sim.drop_caches();
            assert_eq!(kept.run(1).sim.hash(), fresh.run(1).sim.hash(), "seed {seed}, tick {tick}");
        }
    }
}
