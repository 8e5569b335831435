//! The short cuts that bullets take give just what the long way does.

use sidle::format::Stream;
use sidle::{Pose, Sim, Vec2};

use crate::scene::{Scene, counter, drawn, level};

const SHOT: &str = r#"tags: ["shot"], blocked_by: ["wall"], params: {"n": 1},
    rules: [(when: Any([Touches("player"), Touches("tail"), Blocked, After(1)]), do: [Despawn])]"#;

/// Guns among walls, rises and other actors. `bystander` is behind a thick wall.
fn shooting_range(bystander: &str, heap: usize, ground: char) -> Scene {
    let floor = |rows| vec![format!("{}{}", ".".repeat(20), ground.to_string().repeat(10)); rows];
    let (side, wall) = (floor(8).join(" "), vec!["#".repeat(30); 4].join(" "));
    let rows = format!("t{} {wall} {side} w.....pa.z....g..c..#...z..g.. {side}", "#".repeat(29));
    let gun = format!(
        r#"(rules: [(when: Always, do: [
            Spawn(behaviour: "s", count: {}, facing: Random, params: {{"n": "random(1, 30)"}}),
            Spawn(behaviour: "b", count: 2, velocity: ("random(-9, 9)", "random(-9, 9)")),
            Spawn(behaviour: "k", facing: Random),
            Spawn(behaviour: "f", facing: Random),
        ])])"#,
        3 + heap / 16
    );
    let shot = |body: &str, movement: &str| format!("(body: {body}, move: {movement}, {SHOT})");
    let zombie = format!(
        r#"(body: Upright, move: Velocity(speed: 3, heading: Toward(Player)),
        rules: [(when: Becomes(After(1)), do: [Spawn(behaviour: "h", count: {heap})])])"#
    );
    let target = |fields| counter(r#"Touches("shot")"#, fields);
    let actors = [
        ('t', format!("(body: Upright, blocked_by: [{bystander}])")),
        ('p', target(r#"tags: ["player"], body: Upright, move: Velocity(speed: 2)"#)),
        ('c', target(r#"tags: ["post"]"#)),
        ('a', target(r#"tags: ["orb"], body: Upright, move: Attach(Ahead(of: Player, by: 2))"#)),
        ('w', target(r#"tags: ["worm"], body: Upright, tail: 6, move: Velocity(speed: 9)"#)),
        ('z', zombie),
        ('h', "(body: Upright)".into()),
        ('g', gun),
        ('s', shot("Upright(radius: 0.15)", r#"Velocity(speed: "n")"#)),
        ('b', shot("Ball(radius: 0.3, drag: 0.5)", "Stand")),
        ('k', shot("Ball", r#"Velocity(speed: "2 + 9 * time", heading: Rotate(Forward, 2))"#)),
        ('f', shot("Upright(radius: 0.1)", "Force(force: 30, max_speed: 12)")),
    ];
    let actors = actors.each_ref().map(|(glyph, actor)| (*glyph, &**actor));
    Scene::with(&rows, &actors, "tiles: {'v': (height: -0.5), '^': (height: 0.5)}")
}

#[test]
fn bullets_in_free_flight_go_just_as_the_solver_takes_them() {
    // With the last, so many appear in one place that the solver slows everyone down, bullets too.
    for (heap, ground) in [(0, '.'), (0, 'v'), (40, '^'), (800, '.')] {
        // Bullets that could block a body are all left to the solver.
        let [mut free, mut solved] =
            [r#""wall""#, r#""shot""#].map(|bystander| shooting_range(bystander, heap, ground));
        for tick in 0..80 {
            assert_eq!(free.run(1).sim.hash(), solved.run(1).sim.hash(), "on tick {tick}");
        }
        assert!(free.sim.actors().count() > 300);
        assert!(["p", "c", "a"].iter().all(|target| free.count(target) > 0.0));
    }
}

/// A condition on time, touches and blocks, with now and then a word that allows no sleep.
fn timed_condition(random: &mut Stream, depth: u32) -> String {
    if depth > 0 {
        let [one, other] = [(); 2].map(|()| timed_condition(random, depth - 1));
        return format!("{}([{one}, {other}])", ["Any", "All"][random.below(2)]);
    }
    let seconds = ["0.01", "0.1", "0.33", "1.5", "\"wait\"", "\"random(0.1, 2)\"", "\"2 - time\""];
    let seconds = seconds[random.below(seconds.len())];
    match random.below(12) {
        0..4 => format!("After({seconds})"),
        4..7 if !seconds.contains("time") => format!("Every({seconds})"),
        7 => r#"Touches("post")"#.into(),
        8 => r#"InState(["b"])"#.into(),
        9 => "Chance(0.1)".into(),
        _ => "Blocked".into(),
    }
}

#[test]
fn a_body_that_sleeps_does_just_what_one_that_reads_its_rules_on_every_tick_does() {
    for seed in 0..60 {
        let mut random = Stream::new(seed, "rules", 0);
        let [a, b, c, d] = [0, 1, 0, 1].map(|most| {
            let depth = random.below(most + 1 + seed as usize % 2) as u32;
            timed_condition(&mut random, depth)
        });
        let sleeper = format!(
            r#"(params: {{"wait": 0.7}}, body: Upright, blocked_by: ["wall"], start: "a",
            rules: [(when: {a}, do: [Turn(Back), Add("wait", 0.01)])],
            states: {{
                "a": (move: Velocity(speed: "1 + time"), rules: [(when: {b}, goto: "b")]),
                "b": (
                    script: [(move: Velocity(speed: 4), until: {c}), (until: {d})],
                    rules: [(when: Finished, goto: "a")],
                ),
            }})"#
        );
        let actors = [('s', &*sleeper), ('p', r#"(tags: ["post"])"#)];
        let text = drawn("#s...p..#", &actors, ["", "tick_rate: 30"][seed as usize / 2 % 2]);
        let [mut asleep, mut awake] = [(); 2].map(|()| Sim::new(level(&text)).unwrap());
        // The journal has its actor's rules read on every tick.
        awake.follow(awake.actor("s").map(|it| it.entity()));
        for tick in 1..=250 {
            for sim in [&mut asleep, &mut awake] {
                sim.tick().unwrap();
            }
            assert_eq!(asleep.hash(), awake.hash(), "on tick {tick} of\n{text}");
            if tick % 100 == 0 {
                asleep.restore(&asleep.save()).unwrap();
            }
        }
    }
}

#[test]
fn a_name_finds_its_spawn_while_that_is_there_however_many_have_come_and_gone() {
    let gun = r#"(rules: [(when: Always, do: [Spawn(behaviour: "s", count: 100)])])"#;
    let shot = r#"(body: Upright, blocked_by: [], rules: [(when: After(0.3), do: [Despawn])])"#;
    let mut scene = Scene::new("g", &[('g', gun), ('s', shot)]);
    let there = |scene: &Scene| {
        let is_there = |ordinal: &u32| scene.sim.actor(&format!("s#{ordinal}")).is_some();
        Vec::from_iter((2..=4100).filter(is_there))
    };
    let saved = scene.run(38).sim.save();
    assert_eq!(there(scene.run(2)), Vec::from_iter(3701..=4000));
    scene.sim.restore(&saved).unwrap();
    assert_eq!(there(&scene), Vec::from_iter(3501..=3800));
    assert_eq!(scene.actor("s#3600").name().to_string(), "s#3600");
}

#[test]
fn a_long_run_keeps_no_note_of_those_who_went_long_ago() {
    let gun = r#"(rules: [(when: Always, do: [Spawn(behaviour: "s", at: Cell(1, 0))])])"#;
    let shot = r#"(body: Upright, rules: [(when: Always, do: [Despawn])])"#;
    let mut scene = Scene::new("g.", &[('g', gun), ('s', shot)]);
    assert_eq!(scene.run(50).sim.world().removed::<Pose>().count(), 1);
    assert_eq!(scene.at("s#50"), Vec2::X);
}
