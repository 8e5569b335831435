//! Why a rule didn't fire.

use std::path::PathBuf;

use sidle::Sim;
use sidle::format::{Loader, MemoryFiles, Stream};
use sidle::tooling::SimTools;
use sidle_harness::{Explainer, Session, Wanted, find_files};

const PARENT: &str = r#"(
    rules: [(when: Touches("shot"), do: [Despawn])],
)"#;

/// What is told of a line of the behaviour `a`, which `a` stands for in the map. `P` is a player.
fn why_not(rows: &[&str], behaviour: &str, line: &str, ticks: u32) -> Result<Vec<String>, String> {
    let level = format!(
        r#"(map: {rows:?}, tick_rate: 10, behaviours: {{ "p": (tags: ["player"]) }},
        legend: {{ 'a': (behaviour: "a"), 'P': (behaviour: "p"), 'o': (behaviour: "food") }})"#
    );
    let files = MemoryFiles::default()
        .with("level.ron", level)
        .with("behaviours/a.ron", behaviour)
        .with("behaviours/mortal.ron", PARENT);
    let mut sim = Sim::new(Loader::new(files).level("level.ron").unwrap()).unwrap();
    let name = if rows[0].matches('a').count() > 1 { "a#2" } else { "a" };
    let explainer = Explainer::new(&sim, name).unwrap().why_not(&sim, &line.parse()?);
    let mut explainer = explainer.map_err(|error| error.to_string())?;
    let mut events = explainer.observe(&mut sim);
    for _ in 0..ticks {
        sim.tick().unwrap();
        events.extend(explainer.observe(&mut sim));
    }
    events.extend(explainer.finish(&sim).unwrap());
    Ok(events[1..].iter().map(|event| format!("{}: {event}", event.when())).collect())
}

/// What is told of the first tick of a rule with this condition.
fn first_tick(rows: &[&str], when: &str) -> String {
    let behaviour =
        format!(r#"(params: {{ "hp": 3 }}, rules: [(when: {when}, do: [Add("hp", 0)])])"#);
    why_not(rows, &behaviour, "1", 1).unwrap().concat().replace("tick 1: ", "")
}

#[test]
fn the_part_that_failed_is_named_with_its_values() {
    for (when, told) in [
        (
            r#"All([Always, Is("hp <= 0"), Blocked])"#,
            r#"`Is("hp <= 0")` doesn't hold: "hp <= 0" is 0; `hp` is 3"#,
        ),
        ("Any([Blocked, Moved])", "`Blocked` doesn't hold, and `Moved` doesn't hold"),
        (
            "Not(Any([Blocked, Grounded, Always]))",
            "`Grounded` holds, and mustn't: its feet are at a height of 0",
        ),
        (
            "Within(range: 1)",
            "`Within(range: 1, of: Player)` doesn't hold: `Player` is at (2, 0), 2 away",
        ),
        ("FacedBy(Parent)", "`FacedBy(Parent)` doesn't hold: `Parent` is missing"),
        ("Becomes(All([Always, Blocked]))", "`Blocked` doesn't hold"),
        (r#"Cleared("food")"#, r#"`Cleared("food")` doesn't hold: `Count("food")` is 1"#),
        ("Always", "fires"),
    ] {
        assert_eq!(first_tick(&["a.Po"], when), told);
    }
}

#[test]
fn sight_says_which_of_its_tests_failed() {
    for (rows, when, cause) in [
        (&["a...P"][..], "Sees(range: 3)", "out of range"),
        (&["P.a"], "Sees(range: 3, arc: 90)", "outside its arc"),
        (&["a#P"], "Sees(range: 3)", "in the way"),
        (&["a.P", ".#."], "Sees(range: 3, width: 1.5)", "narrower"),
        (&["a..", "..P"], "InLine(range: 3)", "another row and column"),
    ] {
        let told = first_tick(rows, when);
        assert!(told.contains(cause), "{told}");
    }
}

const MOODY: &str = r#"(
    extends: "mortal",
    rules: [
        (when: After(0.2), goto: "cross"),
        (when: Becomes(Always), do: [Turn(Left)]),
    ],
    states: {
        "calm": (rules: [
            (
                when: After(0.2),
                do: [Turn(Right)],
            ),
        ]),
        "cross": (limit: 1, rules: [(when: Moved, do: [Despawn]), (when: After(0.2), do: [Despawn])]),
    },
)"#;

#[test]
fn what_made_a_rule_be_skipped_is_named() {
    let told = |line| why_not(&["a"], MOODY, line, 9).unwrap();
    let waiting = r#"tick 1: `After(0.2)` doesn't hold: it has been in "calm" for 0.1 s"#;
    let gone = "tick 4: the actor is gone";
    assert_eq!(
        told("4"),
        [
            waiting,
            "tick 2: fires",
            r#"tick 3: is skipped, since it leads to "cross", where the actor is"#,
            r#"tick 4: is skipped, since it leads to "cross", where the actor is"#,
            gone
        ]
    );
    assert_eq!(
        told("11")[..3],
        [
            waiting,
            "tick 2: is skipped, since the rule at behaviours/a.ron:4 came first with a `goto`",
            r#"tick 3: is skipped, since it belongs to "calm", and the actor is in "cross""#,
        ]
    );
    assert!(told("5")[2].contains("`Always` held on the tick before too"), "{:?}", told("5"));
    let second = why_not(&["aa"], MOODY, "4", 3).unwrap();
    assert_eq!(second[1], r#"ticks 2-3: holds, but is refused, since "cross" is at its limit"#);
}

#[test]
fn a_line_may_be_a_parents_or_hold_several_rules_and_one_with_none_is_refused() {
    let told = |line| why_not(&["a"], MOODY, line, 1);
    for line in ["2", "mortal.ron:2", "mortal:2", "behaviours/mortal.ron:2:13"] {
        assert_eq!(told(line).unwrap(), [r#"tick 1: `Touches("shot")` doesn't hold"#], "{line}");
    }
    let both = told("14").unwrap();
    assert!(both[0].contains("a.ron:14:37: is") && both[1].contains("a.ron:14:67: is"), "{both:?}");
    for line in ["7", "a.ron:2", "99"] {
        assert!(told(line).unwrap_err().contains("its rules are at behaviours/a.ron:4,"), "{line}");
    }
}

#[test]
fn with_draws_the_part_that_is_blamed_is_the_one_that_the_engine_failed() {
    let told = |when: &str| {
        let behaviour = format!("(rules: [(when: {when}, do: [Turn(Left)])])");
        why_not(&["a"], &behaviour, "1", 1).unwrap().concat()
    };
    let mut random = Stream::new(0, "chances", 0);
    for _ in 0..30 {
        let [first, second] =
            [(); 2].map(|()| format!("Chance(0.{})", 10 + random.below(45) * 2 + 1));
        let second = second.replace(')', "5)");
        let expected =
            match [format!("All([{first}])"), format!("All([Any([{first}, Always]), {second}])")]
                .map(|it| told(&it))
            {
                [alone, _] if !alone.ends_with("fires") => alone,
                [_, after_a_draw] => after_a_draw,
            };
        assert_eq!(told(&format!("All([{first}, {second}])")), expected);
    }
}

/// On each shipped replay, asking changes nothing, and every rule in force either fires or has a cause.
#[test]
fn asking_changes_nothing_and_leaves_no_rule_unexplained() {
    let tests = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests"));
    let (mut random, mut verdicts) = (Stream::new(0, "actors", 0), 0);
    for path in find_files(&[tests], Wanted::Replays) {
        let replay = Loader::default().replay(path.unwrap()).unwrap();
        let [mut plain, mut asked] = [(); 2].map(|()| Session::replaying(&replay).unwrap());
        asked.sim_mut().track_misses(true);
        while plain.is_short_of(replay.ticks.min(120)) {
            let sim = asked.sim();
            let Some(actor) = sim.actors().nth(random.below(sim.actors().count().max(1))) else {
                break;
            };
            let rules =
                Vec::from_iter(actor.behaviour().rules.iter().chain(&actor.state().rules).cloned());
            let entity = actor.entity();
            asked.sim_mut().follow(Some(entity));
            plain.tick().unwrap();
            asked.tick().unwrap();
            let misses = asked.sim_mut().take_misses();
            let mut has_left = asked.sim().view(entity).is_none();
            for rule in rules {
                let noted = asked.sim().journal().notes().iter().find_map(|note| match note {
                    sidle::Note::Fired(place) if place.is(&rule.place) => Some(true),
                    sidle::Note::Refused { rule: place, .. } if place.is(&rule.place) => {
                        Some(false)
                    }
                    _ => None,
                });
                let missed = misses.iter().filter(|miss| miss.rule.is(&rule.place)).count();
                let count = missed + usize::from(noted.is_some());
                assert!(
                    count == 1 || count == 0 && has_left,
                    "{} on tick {}: {count}",
                    rule.place,
                    asked.now()
                );
                has_left |= noted == Some(true) && rule.goto.is_some();
                verdicts += count;
            }
        }
        assert_eq!(plain.sim().hash(), asked.sim().hash(), "{}", replay.level.place());
    }
    assert!(verdicts > 1000);
}
