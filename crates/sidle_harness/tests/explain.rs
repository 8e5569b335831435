//! What an explanation says.

use sidle::Sim;
use sidle::format::{Loader, MemoryFiles};
use sidle_harness::Explainer;

const RANGE: &str = r#"(
    map: ["g...#"],
    tick_rate: 10,
    legend: { 'g': (behaviour: "gun") },
    behaviours: {
        "gun": (rules: [(when: Becomes(After(1)), do: [Spawn(behaviour: "shot")])]),
        "shot": (
            params: { "age": 0 },
            move: Step(speed: 5),
            rules: [(when: Always, do: [Add("age", 1)]), (when: Blocked, do: [Despawn])],
        ),
    },
)"#;

fn explain(actor: &str, ticks: u32) -> Result<Vec<String>, String> {
    let level = Loader::new(MemoryFiles::default().with("range.ron", RANGE)).level("range.ron");
    let mut sim = Sim::new(level.unwrap()).unwrap();
    let mut explainer = Explainer::new(&sim, actor).map_err(|error| error.to_string())?;
    let mut events = explainer.observe(&mut sim);
    for _ in 0..ticks {
        sim.tick().unwrap();
        events.extend(explainer.observe(&mut sim));
    }
    events.extend(explainer.finish(&sim).map_err(|error| error.to_string())?);
    Ok(events.iter().map(|event| format!("{}: {event}", event.when())).collect())
}

#[test]
fn a_spawned_actor_is_followed_from_birth_to_death_with_its_repeats_folded() {
    let ages = r#"range.ron:10:21  (when: Always, do: [Add("age", 1)])"#;
    let expected = [
        r#"tick 10: shot appears at (0, 0), facing East, in state "main" of range.ron:7:17"#,
        &format!("tick 11: fires the rule at {ages}"),
        r#"tick 11: changes "age" to 1"#,
        "ticks 12-16: steps East (3 times), to (3, 0)",
        &format!("ticks 12-17: fires the rule at {ages}"),
        r#"ticks 12-17: changes "age" to 7"#,
        r#"tick 18: tries East, but "wall" stops it"#,
        &format!("tick 18: fires the rule at {ages}"),
        "tick 18: fires the rule at range.ron:10:58  (when: Blocked, do: [Despawn])",
        "tick 18: is gone",
    ];
    assert_eq!(explain("shot", 30).unwrap(), expected);
}

#[test]
fn an_actor_that_never_comes_is_an_error() {
    assert!(explain("shoot", 30).unwrap_err().contains("did you mean `shot`?"));
    assert!(explain("shot", 9).unwrap_err().contains("there was no actor `shot` by tick 9"));
}
