//! Each kind of expectation passes when it is true, and says what happened when it isn't.

use sidle::format::{Loader, MemoryFiles};
use sidle_harness::{Failure, verify_file};

/// The snake steps on ticks 8, 15, 23 and 30. It eats on tick 8 and wins on tick 30.
const LANE: &str = r#"(
    map: ["So..o", "....."],
    legend: { 'S': (behaviour: "snake"), 'o': (behaviour: "food") },
)"#;

fn failures(fields: &str) -> Vec<Failure> {
    let replay = format!(r#"(level: "lane.ron", {fields})"#);
    let files = MemoryFiles::default().with("lane.ron", LANE).with("lane.replay.ron", replay);
    verify_file(&Loader::new(files), "lane.replay.ron".as_ref()).unwrap().failures
}

#[test]
fn true_expectations_pass() {
    let failures = failures(
        r#"expect: [
            (tick: 0, actor: "snake", at: (0, 0), height: 0, facing: East, state: "main", tail: 2),
            (tick: 8, actor: "snake", at: (1.1, 0), within: 0.1, tail: 3, holds: Moved),
            (tick: 7, actor: "food", gone: false),
            (tick: 8, actor: "food", gone: true),
            (actor: "food", never: Moved),
            (actor: "food", eventually: Touches("player")),
            (actor: "snake", never: Moved, from: 9, to: 14),
            (actor: "snake", eventually: Moved, from: 15, to: 15),
            (tick: 29, outcome: Running),
            (outcome: Won),
        ]"#,
    );
    assert!(failures.is_empty(), "{}", failures[0]);
}

#[test]
fn false_expectations_say_what_happened() {
    let cases = [
        (r#"tick: 8, actor: "snake", at: (1.002, 0)"#, "at (1, 0), which is 0.002 away"),
        (r#"actor: "snake", height: 1"#, "height 0"),
        (r#"actor: "snake", facing: NorthEast"#, "facing East"),
        (r#"actor: "snake", tail: 2"#, "tail 4"),
        (r#"tick: 9, actor: "snake", holds: Moved"#, "it doesn't hold, at (1, 0)"),
        (r#"actor: "snake", gone: true"#, "still there, at (4, 0)"),
        (r#"actor: "food", gone: false"#, "`food` is gone"),
        (r#"tick: 8, actor: "food", holds: Always"#, "`food` is gone"),
        (r#"actor: "fod", gone: true"#, "there has been no actor `fod`; did you mean `food`?"),
        (r#"actor: "food#3", gone: true"#, "there has been no actor `food#3`"),
        (r#"outcome: Lost"#, "Won"),
        (r#"tick: 31, outcome: Won"#, "the run ended on tick 30, won"),
        (r#"actor: "snake", never: Moved, from: 9"#, "it holds on tick 15, at (2, 0)"),
        (r#"actor: "food", never: Touches("player")"#, "it holds on tick 8, as the actor left"),
        (r#"actor: "food", eventually: Moved"#, "it holds on none of ticks 0 to 8"),
        (r#"actor: "food", never: Moved, from: 9"#, "the actor is there on none of those ticks"),
        (r#"actor: "snake", never: Blocked, from: 31"#, "the run ended on tick 30, won"),
        (r#"actor: "ghost", never: Blocked"#, "there has been no actor `ghost`"),
    ];
    for (entry, actual) in cases {
        let failures = failures(&format!("expect: [({entry})]"));
        assert!(
            matches!(&failures[..], [only] if only.actual.starts_with(actual)),
            "{entry}: {failures:?}"
        );
    }
}

#[test]
fn inputs_of_tick_0_arrive_on_tick_1_and_others_on_their_own() {
    let turns = |tick| {
        let expect = r#"expect: [(tick: 8, actor: "snake", at: (0, 1))]"#;
        failures(&format!("inputs: [({tick}, South)], {expect}")).is_empty()
    };
    assert_eq!([0, 1, 8, 9].map(turns), [true, true, true, false]);
}

#[test]
fn failures_come_in_the_order_of_the_file_with_their_places() {
    let failures = failures("expect: [\n(outcome: Lost),\n(tick: 1, outcome: Won)]");
    let places: Vec<_> = failures.iter().map(|failure| failure.place.to_string()).collect();
    assert_eq!(places, ["lane.replay.ron:2:11", "lane.replay.ron:3:20"]);
}
