//! Winding a run both ways, branching it, and running it again on a save.

use std::time::Duration;

use sidle::format::{Loader, MemoryFiles, Replay, Stream};
use sidle::{Compass, Diagnostics, Input, Outcome, Vec2};
use sidle_harness::{Fate, MarkKind, Pace, Session, Timeline};

const MEMORY: usize = 1 << 26;
const TICK: Duration = Duration::from_millis(20);
const BUSY: &str = r#"(
    map: ["W...........", "............", "....##......", "............", "............"],
    legend: { 'W': (behaviour: "walker") },
    behaviours: { "walker": (extends: "worm"),
                  "ball": (extends: "boulder", tags: ["ball"]),
                  "stray": (tags: ["stray"], move: Step(speed: 5, heading: Wander)) },
    actors: [(behaviour: "food", count: 20), (behaviour: "ball", at: (9, 4)), (behaviour: "stray", count: 3)],
)"#;

fn load(text: &str) -> Result<Replay, Diagnostics> {
    Loader::new(MemoryFiles::default().with("level.ron", text)).replay("level.ron")
}

/// A zombie behind a snake, which reaches the food on tick 113.
fn chase(speed: f32) -> Result<Replay, Diagnostics> {
    load(&format!(
        r#"(map: ["......S..............o", "p....................."],
            legend: {{ 'S': (behaviour: "snake", params: {{ "tail": 0 }}), 'o': (behaviour: "food"), 'p': (behaviour: "ping_pong", params: {{ "speed": 1 }}) }},
            actors: [(behaviour: "zombie", at: (3, 0), params: {{ "speed": {speed} }})])"#
    ))
}

fn settle(timeline: &mut Timeline) {
    assert!(timeline.advance(Duration::ZERO, Duration::from_secs(600)));
}

fn seek(timeline: &mut Timeline, tick: u32) {
    timeline.seek(tick);
    settle(timeline);
}

fn from_scratch(timeline: &Timeline, tick: u32) -> Session {
    let inputs = timeline.inputs().to_vec();
    let replay = Replay { inputs, ..Replay::of(timeline.sim().level().clone()) };
    let mut session = Session::replaying(&replay).unwrap();
    while session.is_short_of(tick) {
        session.tick().unwrap();
    }
    session
}

fn ending(timeline: &Timeline) -> Option<MarkKind> {
    Some(timeline.ending()?.kind)
}

#[test]
fn however_it_is_wound_and_branched_the_present_and_the_forecast_are_what_the_inputs_lead_to() {
    for (seed, memory) in [(0, MEMORY), (1, 20_000), (2, 0)] {
        let mut timeline = Timeline::new(load(BUSY).unwrap(), memory).unwrap();
        let mut random = Stream::new(seed, "designer", 0);
        (timeline.interest.ahead, timeline.interest.behind) = (0.5, 0.5);
        for _ in 0..30 {
            match random.below(8) {
                0..3 => timeline.seek(random.below(120) as u32),
                3..6 => timeline.send(Compass::ALL[random.below(8)]),
                6 => timeline.reload(load(BUSY)),
                _ => timeline.let_go(Input::Release),
            }
            settle(&mut timeline);
            assert_eq!(timeline.sim().hash(), from_scratch(&timeline, timeline.now()).sim().hash());
            let later = from_scratch(&timeline, timeline.now() + 25);
            assert_eq!(timeline.paths().count(), 5);
            for way in timeline.paths() {
                let name = later.sim().level().catalog().actor_name(way.actor).to_string();
                let foreseen = way.ahead.last().and_then(|line| line.last().copied()).or(way.at);
                let reached = later.sim().actor(&name).unwrap().pose().at;
                assert!(foreseen.unwrap().distance(reached) <= 0.15, "{name} with seed {seed}");
            }
        }
    }
}

#[test]
fn a_save_runs_to_the_same_moment_and_shows_only_the_ways_that_changed() {
    let mut timeline = Timeline::new(chase(9.0).unwrap(), MEMORY).unwrap();
    seek(&mut timeline, 20);
    assert_eq!(ending(&timeline), Some(MarkKind::End(Outcome::Lost)));
    timeline.reload(chase(2.0));
    settle(&mut timeline);
    assert_eq!((timeline.now(), ending(&timeline)), (20, Some(MarkKind::End(Outcome::Won))));
    assert_eq!(timeline.former_ending().unwrap().text, "lost");
    let [old] = &timeline.former_paths()[..] else { panic!("{:?}", timeline.former_paths()) };
    assert_eq!(old.behaviour, "zombie");
    assert!(old.at.unwrap().distance(Vec2::new(6.6, 0.0)) < 0.2);
    assert!(timeline.sim().actor("zombie").unwrap().pose().at.distance(Vec2::new(3.8, 0.0)) < 0.01);
}

#[test]
fn the_moment_outlasts_a_version_that_ends_sooner_and_a_broken_one() {
    let mut timeline = Timeline::new(chase(2.0).unwrap(), MEMORY).unwrap();
    seek(&mut timeline, 100);
    timeline.reload(chase(20.0));
    settle(&mut timeline);
    assert!(timeline.is_over() && timeline.now() < 100);
    timeline.reload(chase(-1.0));
    assert!(timeline.errors().unwrap().to_string().starts_with("level.ron:3:"));
    timeline.reload(chase(3.0));
    settle(&mut timeline);
    assert_eq!((timeline.now(), timeline.errors()), (100, None));
}

#[test]
fn played_inputs_keep_their_times_at_another_tick_rate() {
    let mut timeline = Timeline::new(load(BUSY).unwrap(), MEMORY).unwrap();
    seek(&mut timeline, 9);
    timeline.send(Compass::South);
    seek(&mut timeline, 40);
    timeline.reload(load(&BUSY.replacen('(', "(tick_rate: 100,", 1)));
    settle(&mut timeline);
    assert_eq!((timeline.now(), timeline.inputs()), (80, &[(20, Input::South)][..]));
}

#[test]
fn a_press_in_the_past_branches_but_a_key_coming_up_does_not() {
    let mut timeline = Timeline::new(load(BUSY).unwrap(), MEMORY).unwrap();
    for (tick, way) in [(0, Compass::East), (20, Compass::South)] {
        seek(&mut timeline, tick);
        timeline.send(way);
    }
    seek(&mut timeline, 10);
    timeline.let_go(Input::Release);
    assert_eq!(timeline.inputs(), [(1, Input::East), (21, Input::South)]);
    timeline.send(Compass::West);
    timeline.let_go(Input::Release);
    assert_eq!(timeline.inputs(), [(1, Input::East), (11, Input::West), (12, Input::Release)]);
}

#[test]
fn history_keeps_to_its_budget_and_still_reaches_any_tick() {
    const BUDGET: usize = 12_000;
    let hall = r#"(map: ["p....p....p...."], legend: { 'p': (behaviour: "ping_pong") })"#;
    let mut timeline = Timeline::new(load(hall).unwrap(), BUDGET).unwrap();
    for tick in [500, 3000, 1234] {
        seek(&mut timeline, tick);
        assert_eq!(timeline.sim().hash(), from_scratch(&timeline, tick).sim().hash());
        timeline.reload(load(hall));
        settle(&mut timeline);
        assert!((BUDGET / 4..=BUDGET).contains(&timeline.history_bytes()));
    }
}

#[test]
fn the_clock_runs_at_its_speed_and_a_replay_pauses_at_its_end() {
    let files = MemoryFiles::default()
        .with("level.ron", BUSY)
        .with("run.replay.ron", r#"(level: "level.ron", ticks: 10, inputs: [(0, East)])"#);
    let replay = Loader::new(files).replay("run.replay.ron").unwrap();
    let mut timeline = Timeline::new(replay, MEMORY).unwrap();
    let ticks = [0.5, 1.0, 8.0, 1.0, 1.0, 1.0].map(|factor| {
        timeline.clock.scale(factor);
        timeline.advance(TICK, Duration::from_secs(600));
        timeline.now()
    });
    assert_eq!((ticks, timeline.clock.pace), ([0, 1, 5, 9, 10, 10], Pace::Paused));
    assert_eq!(timeline.sim().hash(), from_scratch(&timeline, 10).sim().hash());
}

#[test]
fn marks_and_reasons_tell_what_happened_by_the_present_tick() {
    let level = r##"(map: ["g.o#"], legend: { 'g': (behaviour: "g"), 'o': (behaviour: "o") }, behaviours: {
        "o": (tags: ["coin"]),
        "g": (rules: [(when: Touches("coin"), do: [Emit("rich")])], move: Step(speed: 10), states: {
            "walk": (rules: [(when: Blocked, goto: "rest")]), "rest": (move: Stand) }) })"##;
    let mut timeline = Timeline::new(load(level).unwrap(), MEMORY).unwrap();
    timeline.interest.selected = Some("g".into());
    seek(&mut timeline, 20);
    let marks: Vec<_> = timeline.marks().iter().map(|mark| (mark.tick, &*mark.text)).collect();
    assert_eq!(marks, [(10, "g touches o"), (15, "g enters \"rest\"")]);
    let fired = |timeline: &Timeline| -> Vec<_> {
        timeline.firings().into_iter().map(|firing| (firing.tick, firing.place)).collect()
    };
    assert_eq!(fired(&timeline), [(20, "level.ron:3:23".into()), (15, "level.ron:4:30".into())]);
    assert_eq!(timeline.blockage().unwrap().text, "East: \"wall\" stops it");
    seek(&mut timeline, 12);
    assert_eq!(
        (fired(&timeline), timeline.blockage()),
        (vec![(12, "level.ron:3:23".into())], None)
    );
}

#[test]
fn each_rule_has_a_verdict_for_the_present_tick_whichever_way_it_was_wound() {
    let level = r#"(map: ["g..#"], legend: { 'g': (behaviour: "g") }, behaviours: { "g": (move: Step(speed: 10), states: {
        "walk": (rules: [(when: Blocked, goto: "rest")]), "rest": (move: Stand, rules: [(when: After(9), goto: "walk")]) }) })"#;
    let mut timeline = Timeline::new(load(level).unwrap(), MEMORY).unwrap();
    timeline.interest.selected = Some("g".into());
    for (tick, expected) in [
        (15, &[Fate::Fired, Fate::Dormant][..]),
        (40, &[Fate::Dormant, Fate::Unmet]),
        (14, &[Fate::Unmet, Fate::Dormant]),
        (0, &[]),
        (40, &[Fate::Dormant, Fate::Unmet]),
    ] {
        seek(&mut timeline, tick);
        assert_eq!(
            Vec::from_iter(timeline.verdicts().iter().map(|it| it.fate)),
            expected,
            "{tick}"
        );
    }
    assert_eq!(timeline.verdicts()[1].readings, r#"it has been in "rest" for 0.5 s"#);
}

#[test]
fn a_body_is_told_what_holds_it() {
    let level =
        r#"(map: ["Z#W"], legend: { 'Z': (behaviour: "zombie"), 'W': (behaviour: "worm") })"#;
    let mut timeline = Timeline::new(load(level).unwrap(), MEMORY).unwrap();
    timeline.interest.selected = Some("zombie".into());
    seek(&mut timeline, 20);
    assert_eq!(timeline.blockage().unwrap().text, "held by \"wall\"");
}

#[test]
fn in_a_crowd_the_ways_are_of_those_in_view() {
    let map = vec![".".repeat(200); 100];
    let level = format!(r#"(map: {map:?}, actors: [(behaviour: "ping_pong", count: 2500)])"#);
    let mut timeline = Timeline::new(Replay { ticks: 0, ..load(&level).unwrap() }, MEMORY).unwrap();
    timeline.interest.ahead = 0.3;
    for corner in [Vec2::ZERO, Vec2::new(150.0, 70.0)] {
        timeline.interest.area = [corner, corner + 20.0];
        settle(&mut timeline);
        let shows = |at: Vec2| (at - corner - 10.0).abs().max_element() <= 10.0;
        let in_view = timeline.sim().actors().filter(|actor| shows(actor.pose().at)).count();
        assert_eq!(timeline.paths().filter(|way| way.at.is_some_and(shows)).count(), in_view);
        assert!(in_view > 20 && timeline.paths().count() < 300);
    }
}
