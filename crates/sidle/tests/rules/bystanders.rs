//! Among a crowd, the engine looks only at those who are near or few. That gives what a look at all does.

use sidle::format::Stream;

use crate::properties::visible_state;
use crate::scene::{Scene, counter};

const PATROL: &str = "move: Step(speed: 7), rules: [(when: Blocked, do: [Turn(Right)])]";

/// A room with one of each actor and a dozen patrols, in places by the seed. Far off is a sealed hall.
fn room(actors: &[(char, &str)], seed: u64, crowd: bool) -> Scene {
    let mut cells = Vec::from_iter(actors.iter().map(|actor| actor.0));
    cells.extend(['e'; 12].into_iter().chain(['#'; 6]).chain(['^'; 4]).chain(['~'; 6]));
    cells.resize(12 * 8, '.');
    Stream::new(seed, "room", 1).shuffle(&mut cells);
    let hall = if crowd { "e." } else { ".." }.repeat(40);
    let row = |room: &[char]| format!("{}{}{hall} ", String::from_iter(room), "#".repeat(60));
    let patrol = format!("({PATROL})");
    let actors = [actors, &[('e', &patrol)]].concat();
    // So that the room's patrols have the same names either way, the hall comes after it.
    let rooms =
        cells.chunks(12).map(|room| format!("{}{} ", String::from_iter(room), "#".repeat(140)));
    let rows = String::from_iter(rooms.chain([row(&['#'; 12])].into_iter().cycle().take(16)));
    Scene::with(&rows, &actors, "tick_rate: 20, tiles: {'^': (height: 0.5), '~': (speed: 0.4)}")
}

fn plays_alike_with_a_far_crowd(actors: &[(char, &str)]) {
    for seed in 0..4 {
        let [mut alone, mut among] = [false, true].map(|crowd| room(actors, seed, crowd));
        assert!(among.sim.actors().count() > 600);
        for tick in 1..=80 {
            let [mut alone, among] =
                [&mut alone, &mut among].map(|it| visible_state(&it.run(1).sim));
            alone.pop();
            assert_eq!(alone, among[..alone.len()], "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn those_who_ask_about_the_crowds_tag() {
    let body = |heading| format!("(body: Upright, move: Velocity(speed: 3, heading: {heading}))");
    plays_alike_with_a_far_crowd(&[
        ('h', r#"(move: Step(speed: 6, heading: Toward(Nearest("enemy"))))"#),
        ('s', &body(r#"Separate(tag: "enemy", range: 3)"#)),
        ('c', &body(r#"Cohere(tag: "enemy", range: 4)"#)),
        ('t', &counter(r#"Touches("enemy")"#, "")),
    ]);
}

#[test]
fn doors_guards_and_limits() {
    let door = r#"(states: {
        "shut": (tags: ["wall"], rules: [(when: After(0.7), goto: "open")]),
        "open": (tags: [], rules: [(when: After(0.7), goto: "shut")]),
    })"#;
    let turns = r#"(states: {
        "wait": (rules: [(when: After(0.2), goto: "go")]),
        "go": (limit: 1, move: Step(speed: 5, heading: Path(Player)), rules: [(when: After(0.5), goto: "wait")]),
    })"#;
    plays_alike_with_a_far_crowd(&[
        ('p', &format!(r#"(tags: ["player"], {PATROL})"#)),
        ('d', door),
        ('a', turns),
        ('b', turns),
        ('g', &counter("Sees(range: 4)", "")),
        ('v', &counter(r#"Is("speed(Player) > 1")"#, "")),
    ]);
}

#[test]
fn boxes() {
    let walker = |speed| {
        format!(
            r#"(body: Box, params: {{"n": 0}}, move: Velocity(speed: {speed}), rules: [
                (when: Blocked, do: [Turn(Back), Jump(12)]), (when: Touches("enemy"), do: [Add("n", 1)]),
            ])"#
        )
    };
    plays_alike_with_a_far_crowd(&[('a', &walker(3)), ('b', &walker(9))]);
    plays_alike_with_a_far_crowd(&[('a', &walker(3)), ('b', &walker(60))]);
}

#[test]
fn a_spawn_with_params_of_its_own_senses_the_player() {
    let nest = r#"(params: { "sight": 40, "n": 0 }, blocked_by: [], states: {
        "first": (rules: [(when: Always, do: [Spawn(behaviour: "g", at: Player, state: "on", params: { "sight": 5 })], goto: "on")]),
        "on": (rules: [(when: Within(range: 3), do: [Add("n", 1)]), (when: All([Blocked, Sees(range: "sight")]), do: [Turn(Back)])]),
    })"#;
    let other = counter("Within(range: 1)", "");
    let mut scene = room(&[('p', r#"(tags: ["player"])"#), ('g', nest), ('o', &other)], 0, true);
    assert_eq!(scene.run(6).count("g#2"), 5.0);
}

#[test]
fn a_late_rule_senses_a_player_that_an_action_has_just_brought() {
    let mut scene = Scene::new(
        "p....c......x",
        &[
            (
                'p',
                r#"(tags: ["player"], rules: [(when: After(0.2), do: [Teleport(Cell(11, 0))])])"#,
            ),
            ('c', r#"(tags: ["coin"], rules: [(when: After(0.2), do: [Despawn])])"#),
            ('x', &counter(r#"All([Within(range: 2), Cleared("coin")])"#, "")),
        ],
    );
    assert_eq!(scene.run(2).count("x"), 1.0);
}

#[test]
fn asking_about_touches_changes_no_push() {
    let rows = "ab.c.ab.c.ab .c.ab.c.ab.c b.ca.b.ca.b. ".repeat(3);
    for body in ["Upright", "Box"] {
        let [mut plain, mut asking] = ["Blocked", r#"Touches("crate")"#].map(|word| {
            let mover = |word: &str| {
                format!(
                    r#"(body: {body}, blocked_by: ["crate"], move: Force(force: 20, heading: Toward(Cell(5, 4))),
                    rules: [(when: All([{word}, Is("0")]), do: [Lose])])"#
                )
            };
            let load = format!(r#"(body: {body}, tags: ["crate"], blocked_by: ["enemy"])"#);
            let actors = [('a', &*mover(word)), ('b', &*mover("Blocked")), ('c', &*load)];
            Scene::with(&rows, &actors, "tick_rate: 50")
        });
        let poses =
            |scene: &mut Scene| Vec::from_iter(scene.run(100).sim.actors().map(|it| it.pose()));
        assert_eq!(poses(&mut plain), poses(&mut asking), "{body}");
    }
}
