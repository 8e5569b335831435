//! Every error in a file is reported, and nothing else.
//!
//! In these files each `¦` marks where an error must point.

use sidle_format::{Diagnostic, Loader, MemoryFiles, Source, Stream};

fn errors(files: &[(&str, &str)]) -> Vec<Diagnostic> {
    let unmarked = |text: &str| text.replace('¦', "");
    let store = files
        .iter()
        .fold(MemoryFiles::default(), |store, (path, text)| store.with(path, unmarked(text)));
    Loader::new(store).errors(&Source::new(files[0].0, unmarked(files[0].1)))
}

/// The first file is the one that is checked.
#[track_caller]
fn assert_marked(files: &[(&str, &str)]) -> Vec<Diagnostic> {
    let errors = errors(files);
    for (path, text) in files {
        let mut marked = text.replace('¦', "");
        for error in errors.iter().rev().filter(|error| error.path.to_str() == Some(path)) {
            marked.insert(error.span().unwrap().start, '¦');
        }
        assert!(
            marked == *text,
            "{marked}\n{}",
            String::from_iter(errors.iter().map(|it| format!("{it}\n")))
        );
    }
    errors
}

#[track_caller]
fn behaviour(text: &str) -> Vec<Diagnostic> {
    assert_marked(&[("behaviours/a.ron", text)])
}

#[test]
fn errors_of_syntax_and_of_meaning_come_together() {
    behaviour(
        r#"(
    params: { "hp": 3, ¦"hp": 4 },
    ¦colour: 3,
    move: Step(¦sped: 4, heading: Toward(¦Playr)),
    rules: [
        (when: ¦Blokced, do: [Turn(¦Up), Add(¦"hpp", 1)], goto: ¦"rest"),
        (when: ¦Xyzzy(3, [4]), goto: ¦"away"),
        ¦(do: [Despawn]),
        (when: Is("hp + ¦mana"), do: [¦Qqq, Lose ¦Win]),
    ],
)"#,
    );
}

#[test]
fn a_slip_of_punctuation_is_one_error_and_hides_none() {
    let rules = r#"    rules: [(when: Moved, goto: ¦"rest")],"#;
    for slip in [
        "    move: Step¦(speed: 4,",
        "    move: Step(speed: 4)¦),",
        "    move: Step(speed: 4¦],",
        "    tags: [¦\"food],",
        "    tags: ¦[\"food\",",
        "    tail: ¦,",
        "    move: Step(speed: ¦),",
        "    tail: 1,¦,",
        "    tail: 1\n    ¦climb: 1,",
        "    tail: 1 ¦2 3,",
        "    tail ¦1,",
        "    look: ¦glyph: 'z', color: \"#c44\"),",
        "    params: ¦\"hp\": 1 }, tail: \"hp\",",
        "    tags: [\"a, \"¦b\", \"c\"],",
        "    script: [(until: Touches(\"a\", ¦do: [Despawn])],",
        "    script: [(do: [Emit(\"a\"), Tell(¦Me)])],",
    ] {
        behaviour(&format!("(\n{slip}\n{rules}\n)"));
    }
    behaviour("(\n    start: ¦\"rest\",\n    rules: [\n        (when: All¦([Moved]");
}

#[test]
fn a_bracket_that_is_left_open_is_named() {
    let errors = behaviour("(\n    move: Step¦(speed: 4,\n    tail: 1,\n)");
    assert_eq!(errors[0].message, "this `(` is never closed");
    assert_eq!(errors[0].hint.as_deref(), Some("add `)` on line 2"));
}

#[test]
fn what_an_error_leaves_unread_is_not_missed_elsewhere() {
    behaviour(r#"(body: ¦Xyzzy, move: Velocity(speed: 1))"#);
    behaviour(r#"(¦qqq: { "hp": 1 }, tail: "hp")"#);
    behaviour(r#"(params: { "hp": ¦[] }, tail: "hp")"#);
    behaviour(r#"(states: { "a": ¦3, "b": () }, start: "a")"#);
    behaviour(r#"(extends ¦"zombie", move: Velocity(speed: "speed"))"#);
    behaviour(r#"(rules: [(when ¦Moved)])"#);
    behaviour(r#"(params: { "hp": 1 }, script: [(do: [Set(¦"hp")])], tail: ¦-1, climb: "hp +¦")"#);
    behaviour(r#"(version: ¦2, novelty: 1, tail: Much)"#);
}

#[test]
fn a_broken_parent_hides_none_of_its_childs_errors() {
    assert_marked(&[
        ("behaviours/child.ron", r#"(extends: "parent", tail: "hp", climb: ¦"mana")"#),
        ("behaviours/parent.ron", r#"(params: { "hp": 1 }, move: ¦Stp(speed: 1), ¦tial: 2)"#),
    ]);
}

#[test]
fn a_level_reports_its_misplaced_actors_beside_its_other_errors() {
    assert_marked(&[(
        "level.ron",
        r##"(
    map: ["..#", "..."],
    ¦tickrate: 60,
    actors: [
        (behaviour: ¦"nobody", at: (0, 0), name: "boss"),
        (behaviour: "zombie", at: ¦(9, 9)),
        (behaviour: "guard", at: (1, 0), params: { "sight": ¦-1 }),
        (behaviour: "guard", at: (1, 1), parent: "boss", facing: ¦Nort),
    ],
)"##,
    )]);
}

#[test]
fn a_replay_reports_each_of_its_errors() {
    assert_marked(&[
        (
            "a.replay.ron",
            r#"(level: "level.ron", inputs: [(1, ¦Nrth), (¦-2, East)], expect: [(actor: "guard", state: ¦"x")])"#,
        ),
        ("level.ron", r#"(map: ["g"], legend: { 'g': (behaviour: "guard") })"#),
    ]);
}

#[test]
fn each_fix_leaves_a_file_that_loads() {
    for (path, text) in [
        ("behaviours/a.ron", "(move: Step(sped: 1))"),
        ("behaviours/a.ron", "(rules: [(when: And(Moved, Blocked))])"),
        ("behaviours/a.ron", r#"(params: { "hp": 1, "speed": 1 }, tail: "hp + sped * 2")"#),
        ("behaviours/a.ron", r#"(tail: "flor(2.5)")"#),
        ("behaviours/a.ron", r#"(tail: "x(Playr)")"#),
        ("behaviours/a.ron", r#"(extends: ["guard"], start: "chaze")"#),
        ("behaviours/a.ron", r#"(extends: "blinky")"#),
        ("level.ron", r#"(map: ["G"], legend: { 'g': (behaviour: "guard") })"#),
        (
            "level.ron",
            r#"(map: ["g"], legend: { 'g': (behaviour: "guard", params: { "sigt": 1 }) })"#,
        ),
    ] {
        let (source, errors) = (Source::new(path, text), errors(&[(path, text)]));
        let fixed = errors[0].fix(&source).expect(text).apply(&source);
        assert_eq!(self::errors(&[(path, fixed.text())]), [], "{}", fixed.text());
    }
}

/// Loading and recovery agree on whether a damaged file is sound, and each error is in the file.
#[test]
fn damaged_files_get_errors_in_their_own_text() {
    const JUNK: [&str; 14] =
        ["(", ")", "[", "]", "{", "}", ",", ":", "\"", "'", "é", "\n", "/*", "r#\""];
    let rounds = std::env::var("SIDLE_EDITS").map_or(300, |count| count.parse().unwrap());
    let (loader, mut stream) = (Loader::new(MemoryFiles::default()), Stream::new(1, "damage", 1));
    let mut below = |bound: usize| stream.below(bound);
    for _ in 0..rounds {
        let mut text = sidle_behaviours::FILES[below(sidle_behaviours::FILES.len())].1.to_owned();
        for _ in 0..=below(3) {
            let at = text.floor_char_boundary(below(text.len()));
            let end = text.floor_char_boundary(at + below(3));
            text.replace_range(at..end, ["", JUNK[below(JUNK.len())]][below(2)]);
        }
        let source = Source::new("behaviours/a.ron", text.clone());
        let errors = loader.errors(&source);
        if source.kind() == sidle_format::FileKind::Behaviour {
            assert_eq!(errors.is_empty(), loader.behaviour_from(&source).is_ok(), "{text}");
        }
        for error in errors.iter().filter(|error| error.path == source.path()) {
            assert!(text.get(error.span().unwrap()).is_some(), "{error}");
            assert!(error.fix(&source).is_none_or(|fix| text.get(fix.span).is_some()), "{error}");
        }
    }
}
