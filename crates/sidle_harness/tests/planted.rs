//! The solver never calls a level impossible that random play has won, where actors tell one
//! another things, follow their parents and answer their touchers.

use sidle::format::{Loader, MemoryFiles, Stream};
use sidle::{Compass, Input, Level, Outcome, Sim};
use sidle_harness::{Answer, Budget, solve};

/// Only `judge` can win, and only by what reaches it through others. The `bell` has no tag that it asks about.
fn level(stream: &mut Stream) -> Level {
    let mut pick = |choices: &[&'static str]| choices[stream.below(choices.len())];
    let bell = pick(&[
        r#"Tell(Parent, "ring")"#,
        r#"Tell(Toucher("player"), "pass")"#,
        r#"Spawn(behaviour: "runner"), Despawn"#,
        r#"Spawn(behaviour: "runner", at: Toucher("player")), Despawn"#,
        r#"Spawn(behaviour: "runner")"#,
    ]);
    let runner = pick(&[
        r#"rules: [(when: Always, do: [Tell(Parent, "pass"), Despawn])]"#,
        r#"rules: [(when: Always, do: [Tell(Named("judge"), "ring"), Despawn])]"#,
        r#"rules: [(when: Touches("bell"), do: [Tell(Toucher("bell"), "pass")]), (when: After(0.2), do: [Tell(Player, "pass"), Despawn])]"#,
    ]);
    let hero = pick(&["", r#"(when: Moved, do: [Remember(Toucher("bell"))]),"#]);
    let wins = pick(&[
        r#"Signal("ring")"#,
        r#"All([Signal("ring"), Within(range: 2, of: Sender("ring"))])"#,
        r#"All([Signal("ring"), Not(Within(range: 1))])"#,
    ]);
    let goes = pick(&[
        "Stand",
        "Step(speed: 5, heading: Toward(Parent))",
        r#"Step(speed: 10, heading: Away(Toucher("player")))"#,
    ]);
    let mut cells = ['.', '.', '.', '.', '.', '#', '@', 'b', 'j'];
    for index in 1..cells.len() {
        cells.swap(index, stream.below(index + 1));
    }
    let rows: Vec<String> = cells.chunks(3).map(String::from_iter).collect();
    let text = format!(
        r#"(map: {rows:?}, tick_rate: 10, behaviours: {{
            "hero": (tags: ["player"], move: Step(speed: 10, heading: Input),
                rules: [{hero} (when: Signal("pass"), do: [Tell(Nearest("enemy"), "ring")])]),
            "bell": (tags: ["bell"], move: {goes},
                rules: [(when: Becomes(Touches("player")), do: [{bell}]), (when: Signal("pass"), do: [Tell(Parent, "ring")])]),
            "runner": (tags: [], {runner}),
            "judge": (rules: [(when: {wins}, do: [Win])]),
        }}, legend: {{
            '@': (behaviour: "hero"), 'b': (behaviour: "bell", parent: "judge"), 'j': (behaviour: "judge"),
        }})"#
    );
    let level = Loader::new(MemoryFiles::default().with("a.ron", text)).level("a.ron");
    level.unwrap_or_else(|faults| panic!("{faults}"))
}

fn is_won_by_chance(level: &Level, stream: &mut Stream) -> bool {
    let mut sim = Sim::new(level.clone()).unwrap();
    (0..200).any(|_| {
        sim.send(Compass::ALL.get(stream.below(9)).map_or(Input::Release, |&way| way.into()));
        sim.tick().unwrap() == Outcome::Won
    })
}

#[test]
fn a_level_with_a_planted_win_is_won() {
    let levels = std::env::var("SIDLE_LEVELS").map_or(60, |count| count.parse().unwrap());
    let mut planted = 0;
    for seed in 0..levels {
        let mut stream = Stream::new(seed, "planted", 0);
        let level = level(&mut stream);
        if is_won_by_chance(&level, &mut stream) {
            planted += 1;
            let answer = solve(&level, Budget::default(), &0.into()).unwrap().answer;
            assert!(
                matches!(answer, Answer::Won(_)),
                "{answer}\n{}",
                level.place().source().text()
            );
        }
    }
    assert!(planted > levels / 3, "only {planted} levels had a win");
}
