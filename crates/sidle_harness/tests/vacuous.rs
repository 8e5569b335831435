//! An expectation that tests nothing fails with its cause, and one that could hold never does.

use sidle::format::{Compass, Loader, MemoryFiles, Replay, Stream};
use sidle_harness::{FuzzSettings, fuzz, verify};

const CAVE: &str = r#"(
    map: ["H.~.c#", "g....r"],
    tiles: { '~': (tags: ["lava"]), '*': (tags: ["ice"]) },
    behaviours: {
        "coin": (tags: ["coin"], rules: [(when: Touches("player"), do: [Despawn])]),
        "guard": (params: { "hp": 3 }, tags: ["guard"], states: {
            "idle": (rules: [
                (when: Signal("bell"), goto: "asleep"),
                (when: Pressed("shout"), do: [Emit("alarm")], goto: "alert"),
            ]),
            "alert": (),
            "asleep": (),
        }),
    },
    legend: {
        'H': (behaviour: "hero"), 'c': (behaviour: "coin"), 'g': (behaviour: "guard"),
        'r': (behaviour: "guard", name: "rover", route: [(0, 1)], player: Remembered),
    },
)"#;

fn replay(level: &str, fields: &str) -> Replay {
    let replay = format!(r#"(level: "a.ron", {fields})"#);
    let files = MemoryFiles::default().with("a.ron", level).with("a.replay.ron", replay);
    Loader::new(files).replay("a.replay.ron").unwrap_or_else(|errors| panic!("{errors}"))
}

/// What is said against one entry, in a run in which nothing happens.
fn complaint(entry: &str) -> Option<String> {
    let verdict = verify(&replay(CAVE, &format!("ticks: 2, expect: [({entry})]"))).unwrap();
    verdict.failures.into_iter().next().map(|failure| failure.actual)
}

#[test]
fn each_way_to_test_nothing_has_its_own_cause() {
    let cases = [
        ("hero", r#"Touches("lava")"#, r#"use `OnTile("lava")`"#),
        ("hero", r#"OnTile("coin")"#, r#"use `Touches("coin")`"#),
        ("hero", r#"OnTile("wall")"#, "always blocks `hero`"),
        ("hero", r#"OnTile("ice")"#, "nothing in the level has the tag `ice`"),
        ("hero", r#"Touches("player")"#, "no actor other than `hero`"),
        ("hero", r#"Any([Blocked, Touches("con")])"#, "did you mean `coin`?"),
        ("hero", "Sees(range: 50)", "its target is `Player`"),
        ("hero", r#"FacedBy(Named("gaurd"))"#, "no actor `gaurd`; did you mean `guard`?"),
        ("hero", r#"Signal("alram")"#, "did you mean `alarm`?"),
        ("hero", r#"Pressed("jump")"#, "nothing reads or presses the button `jump`"),
        ("hero", r#"Cleared("guard")"#, "never leaves"),
        ("hero", r#"AtLeast(Count("guard"), 3)"#, "at most 2 never reaches 3"),
        ("hero", r#"AtLeast(Count("lava"), 1)"#, "`Count` asks about actors"),
        ("hero", "Finished", "no script that ends"),
        ("hero", "Arrived", "no heading with a target"),
        ("hero", "Ledge", "the map is flat"),
        ("hero", "Not(Always)", "always holds"),
        ("guard", r#"Within(range: 5, of: Nearest("lava"))"#, "only tiles have the tag `lava`"),
        ("guard", "CanReach(Ahead(of: Waypoint, by: 1))", "has no route"),
        ("guard", "FacedBy(Parent)", "its entry has no `parent`"),
        ("guard", r#"TailTouches("player")"#, "has no tail"),
        ("guard", "All([Always, Becomes(Blocked)])", "has no move"),
        ("guard", r#"InState(["asleep"])"#, "no way to any state that is listed"),
        ("guard", r#"AtLeast(0, "hp")"#, "never reaches 3"),
        ("rover", "Within(range: 1)", "never does `Remember`"),
        ("guard", r#"Is("hp <= 0")"#, "its formula is always 0"),
        ("guard", r#"Not(Is("hp * 2"))"#, "its formula is never 0"),
        ("guard", r#"Is("x(Offset(of: Waypoint)) > 1")"#, "has no route"),
        ("hero", r#"Is("count('con') > 1")"#, "did you mean `coin`?"),
    ];
    for (actor, condition, cause) in cases {
        for field in ["never", "eventually", "holds"] {
            let found = complaint(&format!("actor: {actor:?}, {field}: {condition}"));
            assert!(found.as_ref().is_some_and(|it| it.contains(cause)), "{condition}: {found:?}");
        }
    }
    let found = complaint(r#"actor: "nobody", outcome: Running"#).unwrap();
    assert!(found.contains("no actor `nobody`"), "{found}");
}

#[test]
fn what_other_inputs_could_bring_about_passes() {
    for entry in [
        r#"actor: "hero", never: OnTile("lava")"#,
        r#"actor: "hero", never: Touches("wall")"#,
        r#"actor: "hero", never: Any([Ledge, Cleared("coin")])"#,
        r#"actor: "hero", never: Signal("alarm")"#,
        r#"actor: "hero", never: Pressed("shout")"#,
        r#"actor: "hero", outcome: Running"#,
        r#"actor: "guard", never: InState(["alert"])"#,
        r#"actor: "rover", never: Within(range: 1, of: Waypoint)"#,
    ] {
        assert_eq!(complaint(entry), None, "{entry}");
    }
}

/// Levels and conditions, made at random from a small grammar.
struct Generator(Stream);

impl Generator {
    fn expand(&mut self, options: &str) -> String {
        let options: Vec<_> = options.split('|').collect();
        let mut parts = options[self.0.below(options.len())].trim().split('$');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| text + &self.term(&part[..1]) + &part[1..])
    }

    fn term(&mut self, kind: &str) -> String {
        self.expand(match kind {
            "." => ". | . | . | . | . | # | ~ | ^",
            "g" => r#""player" | "enemy" | "tail" | "wall" | "ice" | "hill""#,
            "s" => r#""a" | "b""#,
            "n" => r#"0 | 1 | 2 | 9 | "n""#,
            "k" => "0 | 1 | 2",
            "t" => {
                r#"Player | Me | Nearest($g) | Named("k$k") | Named("k2#2") | Sender($s) | Waypoint
                | Remembered | Home | Cell(1, 1) | Ahead(of: $t, by: 1) | Mirror(of: Me, through: $t)"#
            }
            "h" => "Forward | Input | Random | Toward($t) | Path($t)",
            "w" => {
                r#"Blocked | Moved | Arrived | Finished | Ledge | Touches($g) | Touches($g) | OnTile($g)
                | Within(range: 9, of: $t) | FacedBy($t) | CanReach($t) | Free(Toward($t)) | Signal($s)
                | Cleared($g) | InState([$s]) | AtLeast(Count($g), $n) | AtLeast($n, $n) | Chance(0)"#
            }
            "c" => "$w | $w | $w | Every(0.3) | Not($c) | All([$c, $c]) | Any([$c, $c]) | Becomes($c)",
            "a" => {
                r#"Turn(Left) | Turn(Back) | Remember($t) | Emit($s) | Add("n", 1) | Grow(1) | Despawn
                | Teleport($t) | Respawn"#
            }
            "r" => {
                r#"(when: $c, do: [$a]) | (when: $c, goto: $s) | (when: Every(0.5), do: [$a])
                | (when: Chance(0.02), do: [Spawn(behaviour: "k2")])"#
            }
            "m" => {
                " | move: Step(speed: 10, heading: $h), | move: Step(speed: 10, heading: $h), tail: 3,
                | script: [(move: Step(speed: 5, heading: $h), until: $c), (until: After(0.2))],
                | body: Upright, move: Velocity(speed: 6, heading: $h), | body: Ball,
                | body: Ball(radius: 0.3), tail: 3, move: Velocity(speed: 6, heading: $h),"
            }
            "x" => " | tags: [$g], | blocked_by: [], | blocked_by: [$g, $g], | tags: [$g], blocked_by: [$g],",
            "b" => {
                r#"(params: { "n": 1 }, $m $x rules: [$r], states: { "a": (rules: [$r]), "b": ($x rules: [$r]) })"#
            }
            "e" => r#" | | route: [(1, 1)] | state: "b" | player: Nearest($g) | params: { "n": 2 }"#,
            other => unreachable!("no kind {other}"),
        })
    }

    fn level(&mut self) -> String {
        self.expand(
            r#"(map: ["0$.$.$.", "$.$.$.$.", "$.$.$.1"], tick_rate: 10,
            tiles: { '~': (tags: ["ice"]), '^': (tags: ["hill"], height: $k) },
            behaviours: { "k0": $b, "k1": $b, "k2": $b },
            legend: { '0': (behaviour: "k0", $e), '1': (behaviour: "k$k", $e) })"#,
        )
    }

    fn inputs(&mut self) -> String {
        let input = |tick| format!("({}, {:?}),", 4 * tick, Compass::ALL[self.0.below(8)]);
        (0..10).map(input).collect()
    }
}

#[test]
fn a_condition_that_is_said_never_to_hold_never_does() {
    let levels = std::env::var("SIDLE_LEVELS").map_or(100, |count| count.parse().unwrap());
    let mut ruled_out = 0;
    let mut held = 0;
    for seed in 0..levels {
        let mut generator = Generator(Stream::new(seed, "vacuous", 1));
        let level = generator.level();
        let entry = |_| generator.expand(r#"(actor: "k$k", never: $c), (actor: "k0", never: $w),"#);
        let entries: String = (0..30).map(entry).collect();
        let fields = format!("ticks: 40, inputs: [{}], expect: [{entries}]", generator.inputs());
        for failure in verify(&replay(&level, &fields)).unwrap().failures {
            let does_hold = failure.actual.starts_with("it holds on tick");
            let is_ruled_out = failure.actual.contains("it can never hold");
            assert!(!(does_hold && is_ruled_out), "seed {seed}: {failure}\n{level}");
            // A name that the level lacks fails even a condition that holds without it.
            let text = failure.place.text();
            let needs_its_name = ["Touches", "OnTile", "Within", "Signal", "Cleared"]
                .iter()
                .any(|word| text.starts_with(word));
            let has_a_cause = failure.actual.contains("; ");
            assert!(
                !(does_hold && needs_its_name && has_a_cause),
                "seed {seed}: {failure}\n{level}"
            );
            ruled_out += u64::from(is_ruled_out);
            held += u64::from(does_hold);
        }
    }
    assert!(ruled_out > 5 * levels && held > 5 * levels, "{ruled_out} ruled out, {held} held");
}

#[test]
fn random_play_reports_the_same_causes() {
    let expect =
        r#"expect: [(actor: "hero", never: Touches("lava")), (actor: "hero", never: Blocked)]"#;
    let settings = FuzzSettings { runs: 1, ticks: 1, seed: 0 };
    let found = fuzz(&replay(CAVE, expect), settings, &0.into()).unwrap();
    assert!(matches!(&found.vacuous[..], [(_, cause)] if cause.contains("doesn't block `hero`")));
}

#[test]
fn a_spawn_may_have_the_state_and_the_route_that_its_spawn_gives() {
    let level = r#"(map: ["n.."], legend: { 'n': (behaviour: "nest") }, behaviours: {
        "nest": (states: { "a": (enter: [Spawn(behaviour: "creep", state: "walk", route: [(2, 0)])]) }),
        "creep": (states: { "rest": (), "walk": () }),
    })"#;
    let holds = r#"All([InState(["walk"]), CanReach(Waypoint), Within(range: 0, of: Parent)])"#;
    let fields = format!(r#"ticks: 1, expect: [(actor: "creep", holds: {holds})]"#);
    let failures = verify(&replay(level, &fields)).unwrap().failures;
    assert_eq!(failures.first().map(|failure| &failure.actual), None);
}

#[test]
fn a_crate_may_move_but_is_never_blocked_or_in_the_air() {
    let level = r#"(map: ["ab."], wrap: true, legend: { 'a': (behaviour: "a"), 'b': (behaviour: "b") },
        behaviours: { "a": (move: Step(speed: 1, pushes: ["crate"])), "b": (tags: ["crate"]) })"#;
    let complaint = |actor: &str, condition: &str| {
        let fields = format!(r#"ticks: 2, expect: [(actor: "{actor}", never: {condition})]"#);
        let failures = verify(&replay(level, &fields)).unwrap().failures;
        failures.into_iter().next().map(|failure| failure.actual).unwrap_or_default()
    };
    assert_eq!(complaint("b", "Moved"), "");
    assert!(complaint("b", "Blocked").contains("has no move"));
    assert!(complaint("b", "Not(Grounded)").contains("always `Grounded`"));
    assert!(complaint("a", "AtEdge").contains("wraps round"));
}
