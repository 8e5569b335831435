//! Each kind of expectation passes when it is true, and says what happened when it isn't.

use sidle::Sim;
use sidle::format::{Claim, Loader, MemoryFiles};
use sidle::tooling::SimTools;
use sidle_harness::{Failure, verify, verify_file};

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
            (actor: "food", never: Touches("player"), to: 7),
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

/// Conditions are asked only when they matter. Those with a memory must not be able to tell.
#[test]
fn a_late_condition_has_the_answer_that_it_would_have_had_from_the_start() {
    let level = r#"(map: ["p...#"], tick_rate: 10, legend: { 'p': (behaviour: "p") }, behaviours: { "p": (
        move: Step(speed: 4),
        states: {
            "out": (rules: [(when: Blocked, do: [Turn(Back)], goto: "home")]),
            "home": (rules: [(when: Blocked, do: [Despawn])]),
        },
    ) })"#;
    let conditions = [
        "Blocked",
        "After(0.6)",
        "Every(0.3)",
        "Steps(2)",
        "Chance(0.5)",
        "Free(Random)",
        "Becomes(After(0.4))",
        "Becomes(Not(Becomes(Not(Moved))))",
    ];
    let replay = |ticks: u32, entries: &str| {
        let text = format!(r#"(level: "a.ron", ticks: {ticks}, expect: [{entries}])"#);
        let files = MemoryFiles::default().with("a.ron", level).with("a.replay.ron", text);
        Loader::new(files).replay("a.replay.ron").unwrap()
    };
    for condition in conditions {
        let all_along = replay(30, &format!(r#"(actor: "p", holds: {condition})"#));
        let Claim::Holds(Some(probe)) = &all_along.expect[0].claim else { panic!() };
        let mut sim = Sim::new(all_along.level.clone()).unwrap();
        let (question, mut answers) = (sim.ask("p", probe.clone()), Vec::new());
        for tick in 0..=21 {
            let holds = sim.answer(question) == Some(true);
            let passes = |ticks, fields: &str| {
                let entry = format!(r#"(actor: "p", {fields}: {condition}),"#);
                verify(&replay(ticks, &entry.repeat(20))).unwrap().passed()
            };
            let holds_at_the_end = holds && sim.actor("p").is_some();
            assert_eq!(
                passes(30, &format!("from: {tick}, to: {tick}, eventually")),
                holds || sim.held_with_rules(question).is_some()
            );
            assert_eq!(passes(30, &format!("tick: {tick}, holds")), holds_at_the_end);
            assert_eq!(passes(tick, "holds"), holds_at_the_end, "{condition} on tick {tick}");
            answers.push(holds);
            sim.tick().unwrap();
        }
        assert!(answers.contains(&true) && answers.contains(&false), "{condition}");
    }
}

#[test]
fn conditions_that_end_leave_the_others_asked() {
    let entries = String::from_iter((0..300).map(|index| {
        let (from, to) = (index * 7 % 30, index * 7 % 30 + index % 5);
        format!(r#"(actor: "snake", never: Moved, from: {from}, to: {to}),"#)
    }));
    let expected = (0..300).filter_map(|index| {
        let mut ticks = (index * 7 % 30..).take(index as usize % 5 + 1);
        ticks.find(|tick| [8, 15, 23, 30].contains(tick))
    });
    let found = failures(&format!("expect: [{entries}]"));
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.tick)), Vec::from_iter(expected));
}

#[test]
fn params_are_the_actors_own_or_shared() {
    let level = r#"(map: ["a"], legend: {'a': (behaviour: "a")}, behaviours: {"a": (
        params: {"hp": 3}, shared: {"score": 0},
        rules: [(when: Always, do: [Add("hp", -0.1), Add("score", 1)])],
    )})"#;
    let actual = |entry: &str| {
        let replay = format!(r#"(level: "a.ron", ticks: 3, expect: [({entry})])"#);
        let files = MemoryFiles::default().with("a.ron", level).with("a.replay.ron", replay);
        let verdict = verify_file(&Loader::new(files), "a.replay.ron".as_ref()).unwrap();
        Vec::from_iter(verdict.failures.into_iter().map(|failure| failure.actual)).join(" / ")
    };
    let cases = [
        (r#"actor: "a", params: {"hp": 2.7, "score": 3}"#, ""),
        (r#"tick: 0, actor: "a", params: {"hp": 3}"#, ""),
        (r#"tick: 2, params: {"score": 2}"#, ""),
        (r#"actor: "a", params: {"hp": 3, "score": 4}"#, r#""hp" is 2.7 / "score" is 3"#),
        (r#"actor: "a", params: {"scor": 3}"#, r#"`a` has no param "scor"; did you mean `score`?"#),
        (r#"actor: "b", params: {"score": 3}"#, "there has been no actor `b`"),
        (r#"params: {"hp": 2.7}"#, r#"there is no shared param "hp", and no `actor` is given"#),
    ];
    for (entry, expected) in cases {
        let actual = actual(entry);
        assert!(
            actual.starts_with(expected) && actual.is_empty() == expected.is_empty(),
            "{actual}"
        );
    }
}

fn failures_in(level: &str, fields: &str) -> Vec<String> {
    let replay = format!(r#"(level: "a.ron", {fields})"#);
    let files = MemoryFiles::default().with("a.ron", level).with("a.replay.ron", replay);
    let verdict = verify_file(&Loader::new(files), "a.replay.ron".as_ref()).unwrap();
    verdict.failures.into_iter().map(|failure| failure.actual).collect()
}

#[test]
fn a_tile_is_expected_by_its_cell() {
    let level = r#"(map: ["a+"], tiles: {'+': (tags: ["wall"])}, legend: {'a': (behaviour: "a")},
        behaviours: {"a": (rules: [(when: After(0.1), do: [SetTile(tile: '.', at: Cell(1, 0))])])})"#;
    let entries = r#"ticks: 9, expect: [
        (tick: 4, at: (1, 0), tile: '+'), (tick: 5, at: (1, 0), tile: '.'), (at: (1, 0), tile: '+'),
        (actor: "a", at: (1, 0), tile: '.'),
    ]"#;
    assert_eq!(failures_in(level, entries), ["'.'", "at (0, 0), which is 1 away"]);
    for (entry, error) in [
        ("tile: '.'", "`tile` needs an `at`"),
        ("at: (2, 0), tile: '.'", "the map has no cell here"),
        ("at: (1, 0), tile: '~'", "the map has no tile '~'"),
    ] {
        let replay = format!(r#"(level: "a.ron", expect: [({entry})])"#);
        let files = MemoryFiles::default().with("a.ron", level).with("a.replay.ron", replay);
        let errors = verify_file(&Loader::new(files), "a.replay.ron".as_ref()).err().unwrap();
        assert!(errors.to_string().contains(error), "{errors}");
    }
}

#[test]
fn what_a_rule_undoes_at_once_still_counts() {
    let level = r#"(map: ["a.~."], tiles: {'~': (tags: ["lava"])}, legend: {'a': (behaviour: "a")},
        behaviours: {"a": (move: Step(speed: 5), rules: [(when: OnTile("lava"), do: [Teleport(Home)])])})"#;
    let entries = r#"expect: [(actor: "a", never: OnTile("lava")), (actor: "a", eventually: OnTile("lava")), (actor: "a", tick: 20, holds: OnTile("lava"))]"#;
    let expected = [
        r#"it holds on tick 20, when the actor's rules are read: its tile's tags are ["lava"]"#,
        "it doesn't hold, at (0, 0): its tile's tags are []",
    ];
    assert_eq!(failures_in(level, entries), expected);
}

#[test]
fn clocks_and_finished_are_those_that_a_rule_would_read() {
    let level = r#"(map: ["a...", "s..."], legend: {'a': (behaviour: "a"), 's': (behaviour: "s")}, behaviours: {
        "a": (states: {"go": (move: Step(speed: 5), rules: [(when: Blocked, do: [Turn(Back)], goto: "go")])}),
        "s": (script: [(move: Step(speed: 5), until: Blocked)]),
    })"#;
    let entries = r#"ticks: 295, expect: [
        (actor: "a", eventually: After(0.8)), (actor: "a", eventually: Steps(4)), (actor: "s", tick: 40, holds: Finished),
        (actor: "a", eventually: After(0.82)), (actor: "a", eventually: Steps(5), to: 50), (actor: "s", never: Finished),
    ]"#;
    let expected = [
        r#"it holds on none of ticks 0 to 295, and on the last: it has been in "go" for 0.3 s"#,
        r#"it holds on none of ticks 0 to 50, and on the last: its steps in "go" come to 1"#,
        "it holds on tick 40, at (3, 1)",
    ];
    assert_eq!(failures_in(level, entries), expected);
}

#[test]
fn a_failed_condition_gives_the_values_that_it_read() {
    let level = r#"(map: ["a..h"], legend: {'a': (behaviour: "a"), 'h': (behaviour: "hero")},
        behaviours: {"a": (params: {"hp": 2}, move: Step(speed: 1), rules: [(when: Blocked, do: [Add("hp", 1)])])})"#;
    let entry = r#"expect: [(actor: "a", tick: 1, holds: Any([Within(range: 2), AtLeast("hp", 3), AtLeast(Count("enemy"), "hp"), Moved]))]"#;
    let expected = concat!(
        "it doesn't hold, at (0, 0): `Within(range: 2, of: Player)` doesn't hold; `Player` is at (3, 0), 3 away; ",
        r#"`AtLeast("hp", 3)` doesn't hold; "hp" is 2; `AtLeast(Count("enemy"), "hp")` doesn't hold; `Count("enemy")` is 1; `Moved` doesn't hold"#,
    );
    assert_eq!(failures_in(level, entry), [expected]);
}

#[test]
fn an_expectation_may_have_a_formula_and_tells_what_it_read() {
    let failures = |condition: &str| {
        let level = r#"(map: ["as"], tick_rate: 10, legend: { 'a': (behaviour: "a"), 's': (behaviour: "s") }, behaviours: {
            "a": (), "s": (params: { "damage": 2 }, move: Step(speed: 10, heading: West)),
        })"#;
        let replay = format!(
            r#"(level: "a.ron", ticks: 3, expect: [(actor: "a", holds: Is("{condition}"))])"#
        );
        let files =
            sidle::format::MemoryFiles::default().with("a.ron", level).with("a.replay.ron", replay);
        let verdict =
            sidle_harness::verify_file(&sidle::Loader::new(files), "a.replay.ron".as_ref());
        Vec::from_iter(verdict.unwrap().failures.into_iter().map(|failure| failure.actual))
    };
    assert_eq!(failures("(touches('enemy') == 1) * (age == 0.3) * (time == 0.3)"), [""; 0]);
    let told = failures("param(Named('s'), 'damage') < age").concat();
    assert!(
        told.contains("`param(Named('s'), 'damage')` is 2") && told.contains("`age` is 0.3"),
        "{told}"
    );
}
