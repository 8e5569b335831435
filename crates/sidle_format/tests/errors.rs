//! Each kind of mistake gets its place, its cause and a remedy.
//!
//! In these files a `¦` marks where the error must point.

use sidle_format::{Loader, MemoryFiles, Position};

const LEVEL: &str = r#"(map: ["a."], legend: {'a': (behaviour: "a")})"#;

/// Loads the first file, and expects its first error to be at the mark and to say all of `words`.
#[track_caller]
fn refuses(files: &[(&str, &str)], words: &[&str]) {
    let store = files.iter().fold(MemoryFiles::default(), |store, (path, text)| {
        store.with(path, text.replace('¦', ""))
    });
    let Err(errors) = Loader::new(store).replay(files[0].0) else {
        panic!("no error in {files:?}")
    };
    let (error, (path, text)) =
        (errors.iter().next().unwrap(), files.iter().find(|file| file.1.contains('¦')).unwrap());
    let before = &text[..text.find('¦').unwrap()];
    let line = before.split('\n').count();
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    assert_eq!(
        (error.path.to_str().unwrap(), error.position()),
        (*path, Some(Position { line, column })),
        "{errors}"
    );
    for word in words {
        assert!(error.to_string().contains(word), "no {word:?} in:\n{errors}");
    }
}

#[track_caller]
fn behaviour(text: &str, words: &[&str]) {
    refuses(&[("level.ron", LEVEL), ("behaviours/a.ron", text)], words);
}

#[track_caller]
fn level(text: &str, words: &[&str]) {
    refuses(&[("level.ron", text)], words);
}

#[track_caller]
fn actors(list: &str, words: &[&str]) {
    level(&format!("(\n  map: [\"..#\", \"...\"],\n  actors: [{list}],\n)"), words);
}

#[track_caller]
fn replay(fields: &str, words: &[&str]) {
    let level = r#"(map: ["s."], legend: {'s': (behaviour: "snake")})"#;
    refuses(
        &[
            ("tests/t.replay.ron", &format!("(level: \"../level.ron\", {fields})")),
            ("level.ron", level),
        ],
        words,
    );
}

#[test]
fn an_error_shows_its_place_its_line_and_a_remedy() {
    let files = MemoryFiles::default()
        .with("level.ron", LEVEL)
        .with("behaviours/a.ron", "(\n    move: Step(sped: 3),\n)");
    let errors = Loader::new(files).level("level.ron").err().unwrap();
    let expected = [
        "behaviours/a.ron:2:16: error: unknown field `sped` in `Step`",
        "  |",
        "2 |     move: Step(sped: 3),",
        "  |                ^^^^",
        "  hint: did you mean `speed`?",
    ];
    assert_eq!(errors.to_string(), expected.join("\n"));
}

#[test]
fn misspelt_words() {
    behaviour(
        "(rules: [(when: ¦Blokced)])",
        &["unknown condition `Blokced`", "did you mean `Blocked`"],
    );
    behaviour("(move: Step(speed: 1, heading: ¦north))", &["did you mean `North`"]);
    behaviour("(body: ¦Sphere)", &["`Cell`, `Upright`, `Ball`"]);
    behaviour("(body: Ball(¦raduis: 1))", &["did you mean `radius`"]);
    behaviour(
        r#"(params: {"speed": 1}, move: Step(speed: ¦"sped"))"#,
        &["unknown param `sped`", "did you mean `speed`"],
    );
    behaviour(
        r#"(states: {"chase": (rules: [(when: Moved, goto: ¦"chaze")])})"#,
        &["unknown state", "did you mean `chase`"],
    );
    behaviour(
        r#"(rules: [(when: Any([Moved, InState(["main", ¦"x"])]))])"#,
        &["unknown state `x`"],
    );
    behaviour(r#"(rules: [(when: AtLeast(1, Cuont("x"¦)))])"#, &["Count"]);
    actors(
        r#"(behavior: ¦"zombi", at: (0, 0))"#,
        &["unknown behaviour `zombi`", "did you mean `zombie`"],
    );
    actors(r#"(behaviour: "zombie", at: (0, 0), params: {¦"sped": 1})"#, &["did you mean `speed`"]);
    actors(r#"(behaviour: "guard", at: (0, 0), state: ¦"patrl")"#, &["did you mean `patrol`"]);
    level(r#"(map: ["."], shared: {¦"score": 1})"#, &["unknown shared param `score`"]);
}

#[test]
fn slips_of_syntax() {
    behaviour("(\n  tail: 1\n  ¦climb: 2)", &["expected `,`"]);
    behaviour("(tags: ¦\"food\")", &["square brackets"]);
    behaviour("(tags: [¦food])", &["write \"food\""]);
    behaviour("(tags: [¦“food”])", &["straight quotes"]);
    behaviour("(tags: [¦\"food])", &["never ends"]);
    behaviour("(rules: ¦[", &["ends before this `[` is closed"]);
    behaviour("¦// nothing\n", &["empty"]);
    behaviour("() ¦)", &["end of the file"]);
    behaviour("(rules: [¦(do: [Win])])", &["missing field `when`"]);
    behaviour("(move: Step(speed: ¦fast))", &["a param or a formula in quotes"]);
}

#[test]
fn things_given_twice() {
    behaviour("(tail: 1, ¦tail: 2)", &["duplicate field `tail`"]);
    behaviour(r#"(params: {"v": 1, ¦"v": 2})"#, &["duplicate key `v`"]);
    level(
        r#"(map: ["."], legend: {'a': (behaviour: "food"), ¦'a': (behaviour: "food")})"#,
        &["duplicate key `a`"],
    );
    level(
        r#"(map: ["."], tiles: {'a': ()}, legend: {¦'a': (behaviour: "food")})"#,
        &["both `tiles` and `legend`"],
    );
    actors(
        r#"(behaviour: "food", name: "x", at: (0, 0)), (behaviour: "food", name: ¦"x", at: (1, 0))"#,
        &["duplicate name `x`"],
    );
    behaviour("(move: Stand, script: ¦[(until: Always)])", &["takes the place of `move`"]);
}

#[test]
fn numbers_out_of_range() {
    behaviour("(move: Step(speed: ¦NaN))", &["NaN"]);
    behaviour("(move: Step(speed: ¦inf))", &["out of range"]);
    behaviour("(move: Step(speed: ¦-1))", &["0 or more"]);
    behaviour("(move: Step(every: ¦0))", &["above 0"]);
    behaviour("(move: Step(speed: ¦51))", &["at most 50", "one step a tick"]);
    behaviour("(body: Ball(mass: ¦0))", &["above 0"]);
    behaviour("(tail: ¦1.5)", &["whole number"]);
    behaviour("(rules: [(when: Chance(¦2))])", &["from 0 to 1"]);
    behaviour(
        r#"(params: {"a": 1, "v": ¦-2}, move: Step(speed: "v"))"#,
        &["param `v`", "0 or more"],
    );
    behaviour(
        r#"(rules: [(when: Moved, do: [Spawn(behaviour: "straight", params: {"speed": ¦99})])])"#,
        &["at most 50"],
    );
    actors(r#"(behaviour: "zombie", at: (0, 0), params: {"speed": ¦-1})"#, &["0 or more"]);
    level(r#"(map: ["."], tick_rate: ¦1001)"#, &["1 to 1000"]);
    level(r#"(map: ["."], seed: ¦-1)"#, &["0 or more"]);
    level(r#"(map: ["."], tiles: {'~': (speed: ¦0)})"#, &["above 0"]);
}

#[test]
fn moves_that_a_body_cannot_make() {
    behaviour("(move: ¦Velocity(speed: 1))", &["needs an `Upright` or `Ball`"]);
    behaviour("(body: Ball, move: ¦Step(speed: 1))", &["only for a `Cell`"]);
    behaviour(
        "(move: Step(speed: 1, heading: If(Moved, North, ¦Orbit(Player))))",
        &["`Orbit` needs"],
    );
    behaviour("(move: ¦Step)", &["either `speed` or `every`"]);
    actors(r#"(behaviour: "food", at: (0, 0), velocity: ¦(1, 0))"#, &["throws a body"]);
}

#[test]
fn an_error_in_a_parent_points_into_the_parent() {
    let files = [
        ("level.ron", LEVEL),
        ("behaviours/a.ron", r#"(extends: "b", body: Ball)"#),
        ("behaviours/b.ron", "(move: ¦Step(speed: 1))"),
    ];
    refuses(&files, &["only for a `Cell`"]);
}

#[test]
fn a_cycle_of_extends() {
    refuses(
        &[
            ("level.ron", LEVEL),
            ("behaviours/a.ron", r#"(extends: "b")"#),
            ("behaviours/b.ron", r#"(extends: ¦"a")"#),
        ],
        &["cycle", "a → b → a"],
    );
}

#[test]
fn behaviours_that_disagree_on_a_shared_param() {
    level(
        r#"(map: ["."], behaviours: {"a": (shared: {"s": 1}), "b": (shared: {"s": ¦2})})"#,
        &["2 here, but 1 at level.ron:1:"],
    );
}

#[test]
fn faulty_maps() {
    level("(map: [\n¦\"..\",\n\"...\",\n\"...\"])", &["2 cells long", "other rows are 3"]);
    level(r#"(map: ["é\u{2e}¦?"], tiles: {'é': ()})"#, &["unknown map character '?'"]);
    level(r#"(map: [r".¦S"], legend: {'s': (behaviour: "snake")})"#, &["did you mean 's'"]);
    level("(map: ¦[])", &["empty"]);
    level(&format!("(map: ¦[\"{}\"])", ".".repeat(4097)), &["4096"]);
}

#[test]
fn actors_with_nowhere_to_start() {
    actors(r#"(behaviour: "food", at: ¦(3, 0))"#, &["outside the map", "(2, 1)"]);
    actors(r#"(behaviour: "food", at: ¦(0.5, 0))"#, &["not a cell"]);
    actors(
        r#"(behaviour: "food", count: 2), (behaviour: "food", at: ¦(2, 0))"#,
        &["`food#3` starts in the wall"],
    );
    actors(r#"(behaviour: "zombie", at: ¦(1.3, 0))"#, &["in the wall at (2, 0)"]);
    actors(
        r#"(behaviour: "straight", at: (0, 0)), (behaviour: "zombie", at: ¦(0.7, 0))"#,
        &["`zombie` starts in `straight`"],
    );
    actors(
        r#"(behaviour: "zombie", at: (0, 0)), (behaviour: "zombie", at: ¦(0.3, 0))"#,
        &["starts in `zombie`"],
    );
    actors(r#"(behaviour: "food", count: ¦6)"#, &["only 5 of these 6"]);
    actors(r#"¦(behaviour: "food")"#, &["missing field `at`"]);
    actors(r#"(behaviour: "guard", at: (0, 0), route: [(0, 0), ¦(0, 9)])"#, &["outside the map"]);
}

#[test]
fn limits_are_refused_by_name() {
    actors(r#"(behaviour: "food", count: ¦2000001)"#, &["2,000,000"]);
    actors(r#"¦(behaviour: "snake", at: (0, 0), params: {"tail": 9e9})"#, &["2,000,000"]);
    let tags: String = (0..60).map(|n| format!("\"t{n}\",")).collect();
    behaviour(&format!("(tags: [{tags} ¦\"last\"])"), &["64 tags"]);
    behaviour(
        &format!("(rules: [(when: {}¦Not(Moved){})])", "All([".repeat(64), "])".repeat(64)),
        &["nesting", "64"],
    );
    level(r#"(version: ¦2, map: ["."])"#, &["version 2 is newer"]);
    level(r#"(novelty: 1, version: ¦3)"#, &["version 3 is newer"]);
}

#[test]
fn nesting_without_end_is_an_error_and_not_a_crash() {
    for opener in ["Not(", "All([", "Becomes(", "AtLeast((", "Within(range: ((", "Free(If("] {
        let text = format!(
            "(map: [\".\"], behaviours: {{\"a\": (rules: [(when: {}",
            opener.repeat(100_000)
        );
        assert!(Loader::new(MemoryFiles::default().with("l.ron", text)).level("l.ron").is_err());
    }
}

#[test]
fn expectations_that_would_check_nothing() {
    replay(r#"expect: [¦(actor: "snake")]"#, &["expects nothing"]);
    replay("expect: [(at: ¦(1, 0))]", &["needs an `actor`"]);
    replay(r#"expect: [(actor: "snake", tail: 2, from: ¦3)]"#, &["goes with `never`"]);
    replay(r#"expect: [(actor: "snake", never: Moved, from: 3, to: ¦2)]"#, &["before `from`"]);
    replay(r#"expect: [(actor: "snake", state: ¦"mian")]"#, &["did you mean `main`"]);
    replay(r#"expect: [(actor: "snake", holds: After(¦"x"))]"#, &["unknown param"]);
    refuses(&[("t.replay.ron", r#"(level: ¦"gone.ron")"#)], &["can't read the level"]);
}

#[test]
fn a_param_that_another_behaviour_shares_is_not_to_be_declared_afresh() {
    let text = r#"(map: ["ab"], legend: { 'a': (behaviour: "a"), 'b': (behaviour: "b") }, behaviours: {
        "a": (shared: { "gold": 20 }), "b": (rules: [(when: Is("¦gold > 9"), do: [Win])]) })"#;
    refuses(&[("l.ron", text)], &["unknown param `gold`", r#"add `shared: { "gold": 20 }`"#]);
}

#[test]
fn a_users_text_cannot_drive_the_terminal() {
    let text = "(map: [\".\"], actors: [(behaviour: \"\u{1b}[2J\u{9b}\", at: (0, 0))])";
    let errors =
        Loader::new(MemoryFiles::default().with("l.ron", text)).level("l.ron").err().unwrap();
    assert!(!errors.to_string().contains(['\u{1b}', '\u{9b}']), "{errors}");
}

#[test]
fn no_cut_and_no_missing_character_of_a_sound_file_causes_a_panic() {
    let text = r#"Level(/* é */ map: ["S.é"], tiles: {'é': (height: 1)}, legend: {'S': (behaviour: "a")},
        behaviours: {"a": (extends: "guard", rules: [(when: AtLeast(Count("x"), 'a'), do: [Turn(Left)])])})"#;
    let mut refused = 0;
    for (at, character) in text.char_indices() {
        for broken in [
            text[..at].to_owned(),
            format!("{}{}", &text[..at], &text[at + character.len_utf8()..]),
        ] {
            let loaded = Loader::new(MemoryFiles::default().with("l.ron", broken)).level("l.ron");
            refused += loaded
                .err()
                .map_or(0, |errors| usize::from(errors.to_string().starts_with("l.ron:")));
        }
    }
    assert_eq!(refused, 2 * text.chars().count());
}

#[test]
fn habits_from_other_languages_get_their_remedy() {
    let rule = |when: &str| format!("(rules: [(when: {when}, do: [Despawn])])");
    behaviour(&rule("After(¦.5s)"), &["`.5s` is not a number", "write .5 without `s`"]);
    behaviour(&rule("Sees(range: 3, arc: ¦90°)"), &["without `°`"]);
    behaviour(&rule("Touches(¦Player)"), &["write \"player\""]);
    behaviour(&rule("Arrived ¦and Blocked"), &["`All([…, …])`"]);
    behaviour(&rule("Moved ¦|| Blocked"), &["`Any([…, …])`"]);
    behaviour(
        "(rules: [\n  (when: Moved, do: [Despawn],\n¦])",
        &["the `(` on line 2, column 3 is still open"],
    );
}

#[test]
fn a_body_that_reaches_into_a_wall_is_told_that_its_radius_does() {
    level(
        r#"(map: ["...", "..#", "..."], behaviours: { "ogre": (body: Upright(radius: 1.2)) },
        actors: [(behaviour: "ogre", at: ¦(1, 1))])"#,
        &["in the wall at (2, 1)", "it is at (1, 1), and its radius of 1.2"],
    );
}

#[test]
fn a_list_of_parents_is_blamed_at_the_name_that_is_wrong() {
    behaviour(r#"(extends: ["snake", ¦"zomby", "food"])"#, &["unknown behaviour", "`zombie`"]);
    behaviour(r#"(extends: ["snake", ¦"a"])"#, &["cycle", "a → a"]);
    behaviour("(extends: ¦snake)", &[r#""snake""#]);
    let parents = String::from_iter((0..1000).map(|n| format!(r#""p{n}": (), "#)));
    let mark = |n| if n == 1000 - 65 { "¦" } else { "" };
    let list = String::from_iter((0..1000).map(|n| format!(r#"{}"p{n}", "#, mark(n))));
    level(&format!(r#"(map: ["."], behaviours: {{{parents} "a": (extends: [{list}])}})"#), &["64"]);
}

#[test]
fn start_goto_and_limit_are_checked() {
    behaviour(r#"(start: ¦"wlak", states: {"walk": ()})"#, &["unknown state", "`walk`"]);
    behaviour(r#"(start: ¦"main", states: {"walk": ()})"#, &["unknown state"]);
    behaviour(r#"(rules: [(when: Always, goto: ¦"Previous")])"#, &["without quotes"]);
    behaviour("(rules: [(when: Always, goto: ¦Back)])", &["hint", "`Previous`"]);
    behaviour("(rules: [(when: Always, goto: ¦main)])", &[r#""main""#]);
    behaviour(r#"(states: {"a": (limit: ¦1.5)})"#, &["whole"]);
    behaviour(r#"(states: {"a": (limit: ¦-1)})"#, &["out of range"]);
}

#[test]
fn a_turn_is_a_whole_number_of_ticks_and_only_a_level_with_one_takes_turns() {
    level(r#"(map: ["."], turn: ¦0.25)"#, &["whole number of ticks", "0.24 or 0.26"]);
    for seconds in ["0", "-1", "0.01", "61", "9000000000"] {
        level(&format!(r#"(map: ["."], turn: ¦{seconds})"#), &["out of range"]);
    }
    replay("turns: ¦[East]", &["isn't turn-based", "turn: 0.2"]);
    replay("inputs: [], turns: ¦[East]", &["takes the place of `inputs`"]);
}

#[test]
fn a_mistake_in_a_formula_is_placed_inside_its_string() {
    let cases: [(&str, &[&str]); 27] = [
        ("1 + ¦", &["expected a value", "the end of the formula"]),
        ("¦", &["expected a value"]),
        ("(1 + hp¦", &["expected `)`", "close the bracket"]),
        ("1 + hp¦)", &["never opened"]),
        ("2 ¦hp", &["expected an operator", "`*`"]),
        ("hp ¦= 0", &["`==`"]),
        ("hp > 0 ¦&& hp < 3", &["All("]),
        ("0 < hp ¦< 3", &["chained"]),
        ("hp ¦^ 2", &["`a * a`"]),
        ("\\u{20}1 + ¦hpp", &["unknown param `hpp`", "`hp`"]),
        ("1 + ¦tme", &["unknown param `tme`", "`time`"]),
        ("1 + ¦distance", &["distance(Player)"]),
        ("1 + ¦sine(3)", &["unknown function `sine`", "`sin`"]),
        ("1 + ¦clamp(hp, 1)", &["`clamp(a, least, most)`"]),
        ("1 + ¦1.2.3", &["not a number"]),
        ("1 + ¦1e99", &["out of range"]),
        ("1 + ¦index", &["only within a `Spawn`"]),
        ("1 + Player¦.x", &["`x(Player)`"]),
        ("count(¦enemy)", &["single quotes", "`count('tag')`"]),
        ("count(¦\\\"enemy\\\")", &["single quotes"]),
        ("param(Player¦)", &["`param(Player, 'name')`"]),
        ("distance(¦)", &["`distance(Player)`"]),
        ("distance(¦Playr)", &["unknown target `Playr`", "`Player`"]),
        ("distance(¦'enemy')", &["Nearest('tag')"]),
        ("count('é') + x(Nearest(¦enemy))", &["'enemy'"]),
        ("x(Ahead(of: Me, by: 'hp + ¦hpp'))", &["unknown param `hpp`"]),
        ("x(Spot(range: ¦-1))", &["0 or more"]),
    ];
    for (formula, words) in cases {
        behaviour(&format!(r#"(params: {{"hp": 1}}, rules: [(when: Is("{formula}"))])"#), words);
    }
    behaviour(r#"(move: Step(speed: ¦"1 - 2"))"#, &["-1 is out of range"]);
    behaviour(r#"(tail: ¦"9000000000 * 2")"#, &["out of range"]);
    behaviour(r#"(rules: [(when: AtLeast(1, "2 * ¦hp"))])"#, &["unknown param `hp`"]);
    behaviour(
        r#"(move: Step(speed: 1, heading: Path(Spot(range: 2, where: CanReach(¦Spot(range: 2))))))"#,
        &["`Remember`"],
    );
    level(
        r#"(map: ["a"], legend: {'a': (behaviour: "zombie", player: ¦Cell("time", 0))})"#,
        &["can't read time"],
    );
}

#[test]
fn routes_parents_and_a_spawns_fields_are_checked() {
    let with = |entry: &str| {
        format!(
            r#"(map: ["..."], routes: {{ "swoop": [(0, 0)] }},
        actors: [(behaviour: "food", at: (2, 0), name: "boss"), (behaviour: "food", at: (0, 0), {entry})])"#
        )
    };
    level(&with(r#"route: ¦"swop""#), &["unknown route", "`swoop`"]);
    level(&with(r#"parent: ¦"bos""#), &["unknown actor", "`boss`"]);
    level(&with("ends: ¦Bonce"), &["`Bounce`"]);
    level(r#"(map: ["."], routes: { "a": [(0, 0), ¦(4, 0)] })"#, &["outside the map"]);
    let spawning = |fields: &str| {
        format!(
            r#"(map: ["."], behaviours: {{ "a": (rules: [(when: Always, do: [Spawn(behaviour: "food", {fields})])]) }})"#
        )
    };
    level(&spawning(r#"route: ¦"swoop""#), &["unknown route", "routes:"]);
    level(&spawning(r#"route: [(0, ¦"far")]"#), &["`far`"]);
    level(&spawning(r#"state: ¦"rest""#), &["unknown state"]);
    level(&spawning("velocity: ¦(1, 0)"), &["throws a body", "`food`"]);
    level(&spawning("count: ¦-1"), &["out of range"]);
}
