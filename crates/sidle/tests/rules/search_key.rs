//! States with one search key go on alike, as trying every input shows.

use std::collections::HashMap;

use sidle::tooling::SimTools;
use sidle::{Input, Snapshot};

use crate::scene::Scene;

const DEPTH: usize = 14;
const HERO: &str =
    r#"(tags: ["player"], blocked_by: ["wall"], move: Step(speed: 10, heading: Input))"#;

fn inputs() -> [Input; 3] {
    [Input::East, Input::West, Input::Release]
}

/// What can be seen after each of the next few ticks, under each input held and under each in turn.
fn futures(scene: &mut Scene, from: &Snapshot) -> Vec<String> {
    let mut seen = Vec::new();
    for (first, stride) in [(0, 0), (1, 0), (2, 0), (0, 1), (1, 2)] {
        scene.sim.restore(from).unwrap();
        for tick in 0..8 {
            scene.send(&[inputs()[(first + tick * stride) % 3].clone()]).run(1);
            let actors =
                scene.sim.actors().map(|it| (&it.behaviour().name, &it.state().name, it.pose()));
            seen.push(format!("{:?} {:?}", scene.outcome(), Vec::from_iter(actors)));
        }
    }
    seen
}

/// Every run of inputs up to `DEPTH`, going on from each hash once. Gives how many hashes and keys there were.
fn check(rows: &str, actors: &[(char, &str)]) -> (usize, usize) {
    let mut scene = Scene::new(rows, actors);
    let (mut frontier, mut hashes) = (vec![scene.sim.save()], Vec::new());
    let mut by_key = HashMap::new();
    for _ in 0..DEPTH {
        for (state, input) in std::mem::take(&mut frontier)
            .iter()
            .flat_map(|state| inputs().map(|input| (state, input)))
        {
            scene.sim.restore(state).unwrap();
            let hash = scene.send(&[input]).run(1).sim.hash();
            if hashes.contains(&hash) {
                continue;
            }
            hashes.push(hash);
            let (mut key, next) = (Vec::new(), scene.sim.save());
            scene.sim.search_key(&mut key);
            let future = futures(&mut scene, &next);
            assert_eq!(*by_key.entry(key).or_insert_with(|| future.clone()), future, "{rows}");
            frontier.push(next);
        }
    }
    (hashes.len(), by_key.len())
}

fn merges_soundly(rows: &str, actors: &[(char, &str)]) {
    let (hashes, keys) = check(rows, actors);
    assert!(4 < keys && keys < hashes, "{keys} keys for {hashes} hashes");
}

#[test]
fn with_timers() {
    let sentry = r#"(states: {
        "idle": (rules: [(when: Every(0.2), do: [Turn(Left)]), (when: All([After(0.3), Within(range: 1)]), goto: "alert")]),
        "alert": (script: [(move: Step(speed: 5, heading: South), until: Steps(1)), (until: Becomes(After(0.2)))], rules: [(when: Finished, goto: "idle")]),
    })"#;
    merges_soundly("h.s", &[('h', HERO), ('s', sentry)]);
}

#[test]
fn with_signals() {
    let plate = r#"(tags: ["plate"], blocked_by: [], shared: { "score": 0 }, rules: [(when: Becomes(Touches("player")), do: [Emit("on"), Add("score", 1)])])"#;
    let door = r#"(states: { "shut": (rules: [(when: Signal("on"), do: [Face(Toward(Sender("on")))], goto: "open")]), "open": (rules: [(when: After(0.2), goto: "shut")]) })"#;
    merges_soundly("php #d#", &[('h', HERO), ('p', plate), ('d', door)]);
}

#[test]
fn with_spawns() {
    let nest = r#"(tags: [], rules: [(when: Becomes(Within(range: 1)), do: [Spawn(behaviour: "m", facing: South)])])"#;
    let mote = r#"(tags: ["mote"], blocked_by: [], move: Step(speed: 5), rules: [(when: After(0.3), do: [Despawn])])"#;
    let judge = r#"(tags: [], rules: [(when: Within(range: 9, of: Named("m#3")), do: [Turn(Back)]), (when: Cleared("mote"), do: [Face(North)])])"#;
    merges_soundly("h.n# ##.# j##m", &[('h', HERO), ('n', nest), ('m', mote), ('j', judge)]);
}

#[test]
fn with_tiles_that_change() {
    let lever = r#"(tags: [], rules: [(when: Within(range: 1), do: [SetTile(tile: '.', at: Cell(0, 0))]), (when: Every(0.3), do: [SetTile(tile: '#', at: Cell(0, 0))])])"#;
    merges_soundly("#h.. ###l", &[('h', HERO), ('l', lever)]);
}
