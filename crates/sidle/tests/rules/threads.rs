//! Levels large enough to be shared among threads give the same bits on any number of them.

use sidle::format::Stream;
use sidle::{Compass, Sim, StateHash};

use crate::scene::level;

/// Cell actors and bodies of several kinds, enough of each for every phase to share them out.
fn multitude() -> String {
    let mut random = Stream::new(1, "walls", 0);
    let mut row =
        || String::from_iter((0..600).map(|_| if random.below(10) == 0 { '#' } else { '.' }));
    let rows = Vec::from_iter((0..500).map(|_| row()));
    format!(
        r#"(map: {rows:?}, tick_rate: 10,
        behaviours: {{
            "hare": (tags: ["player"], move: Step(speed: 10, heading: Input)),
            "hound": (
                move: Step(speed: 10, heading: If(Chance(0.8), Path(Player), Away(Nearest("bird")))),
                rules: [
                    (when: All([Free(Left), Chance(0.01)]), do: [Emit("bark"), Turn(Left)]),
                    (when: Becomes(Within(range: 3, of: Sender("bark"))), do: [Respawn]),
                    (when: Cleared("player"), do: [Win]),
                ],
            ),
            "bird": (
                tags: ["bird", "enemy"],
                body: Upright(radius: 0.3),
                move: Velocity(speed: 2, heading: Blend([(1, Wander), (1, Cohere(tag: "bird", range: 6)), (1, Path(Player))])),
            ),
        }},
        actors: [
            (behaviour: "hare", count: 2),
            (behaviour: "hound", count: 66000),
            (behaviour: "guard", count: 2000),
            (behaviour: "bird", count: 2100),
        ])"#
    )
}

#[track_caller]
fn assert_same_on_any_number(text: &str) {
    let level = level(text);
    let hashes = |threads: usize| -> Vec<StateHash> {
        let mut sim = Sim::new(level.clone()).unwrap();
        sim.send(Compass::East);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..3).map(|_| sim.tick().map(|_| sim.hash()).unwrap()).collect())
    };
    let alone = hashes(1);
    assert!(alone.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!([2, 7].map(hashes), [alone.clone(), alone]);
}

#[test]
fn headings_and_rules_are_read_the_same_on_any_number_of_threads() {
    assert_same_on_any_number(&multitude());
}

#[test]
fn patrols_are_observed_and_turned_the_same_on_any_number_of_threads() {
    let rows = vec![".".repeat(900); 900];
    let patrols = r#"(behaviour: "patrol_clockwise", count: 270000, params: { "speed": 50 })"#;
    assert_same_on_any_number(&format!("(map: {rows:?}, actors: [{patrols}])"));
}

#[test]
fn bodies_steer_round_one_another_the_same_on_any_number_of_threads() {
    let rows = vec![".".repeat(100); 100];
    let actors = r#"(behaviour: "post", count: 3), (behaviour: "hunter", count: 4000)"#;
    let post = r#"behaviours: { "post": (tags: ["player"]) }"#;
    assert_same_on_any_number(&format!("(map: {rows:?}, {post}, actors: [{actors}])"));
}
