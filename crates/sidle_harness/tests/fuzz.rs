//! Random play finds what a player could break, and tells it briefly.

use sidle::Input;
use sidle::format::{Loader, MemoryFiles};
use sidle_harness::{FuzzReport, FuzzSettings, fuzz};

fn report(map: &[&str], expect: &str) -> FuzzReport {
    let level = format!(
        r#"(map: {map:?}, tick_rate: 10, tiles: {{ '~': (tags: ["lava"]) }}, legend: {{
            '@': (behaviour: "hero"), 'S': (behaviour: "snake"), 'o': (behaviour: "food"), 'p': (behaviour: "ping_pong"),
        }})"#
    );
    let replay = format!(r#"(level: "a.ron", expect: [{expect}])"#);
    let files = MemoryFiles::default().with("a.ron", level).with("a.replay.ron", replay);
    let replay = Loader::new(files).replay("a.replay.ron").unwrap();
    fuzz(&replay, FuzzSettings { runs: 100, ticks: 60, seed: 0 }, &0.into()).unwrap()
}

#[test]
fn a_broken_never_is_shrunk_to_the_turns_that_it_takes() {
    let never = r#"(actor: "hero", never: OnTile("lava")), (actor: "hero", never: OnTile("wall"))"#;
    let found = report(&["@..", "##.", "##~"], never);
    let [violation] = &found.violations[..] else { panic!("{:?}", found.violations) };
    let [(_, cause)] = &found.vacuous[..] else { panic!("{:?}", found.vacuous) };
    assert!(cause.contains("`wall` is a tile that always blocks `hero`"), "{cause}");
    assert_eq!(violation.expectation.place.text(), r#"OnTile("lava")"#);
    assert_eq!((&violation.inputs[..], violation.tick), (&[(1, Input::SouthEast)][..], 8));
}

#[test]
fn a_never_is_asked_only_on_its_ticks_and_must_be_asked() {
    let found = report(
        &["@~"],
        r#"(actor: "hero", never: OnTile("lava"), to: 1), (actor: "nobody", never: Moved)"#,
    );
    assert!(found.violations.is_empty());
    assert_eq!(
        Vec::from_iter(found.unasked.iter().map(|it| it.actor.as_deref())),
        [Some("nobody")]
    );
}

#[test]
fn losses_are_put_down_to_their_causes_on_any_number_of_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found = pool.install(|| report(&["#####", "#S.o#", "#.p.#", "#####"], ""));
        (found.won, found.running, found.lost)
    };
    let (won, running, lost) = on(1);
    let causes = Vec::from_iter(lost.iter().filter_map(|(cause, _)| cause.split(" (").next()));
    assert!(won > 0 && causes.contains(&"`snake` touched `ping_pong`"), "{lost:?}");
    assert!(causes.contains(&"`snake` touched \"wall\""), "{lost:?}");
    assert_eq!(won + running + lost.iter().map(|(_, runs)| runs).sum::<u32>(), 100);
    assert_eq!(on(4), (won, running, lost));
}
