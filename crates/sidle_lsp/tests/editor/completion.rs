//! What is offered at the cursor, and what choosing it writes.

use serde_json::{Value, json};

use crate::{Editor, edited, editor, editor_with};

const BEHAVIOUR: &str = "behaviours/new.ron";
const LEVEL: &str = "levels/new.ron";
const REPLAY: &str = "tests/new.replay.ron";

fn items(editor: &mut Editor, name: &str, text: &str) -> Vec<Value> {
    let at = editor.write(name, text);
    editor.request("textDocument/completion", at).unwrap().as_array().unwrap().clone()
}

/// Each case is a text, and labels: `a b -c` has `a` and `b` and lacks `c`, and `= a b` has no others.
#[track_caller]
fn assert_offers(name: &str, cases: &[(&str, &str)]) {
    let mut editor = editor();
    for (text, expected) in cases {
        let items = items(&mut editor, name, text);
        let labels = Vec::from_iter(items.iter().map(|item| item["label"].as_str().unwrap()));
        let holds = |word: &str| match word.strip_prefix('-') {
            _ if word == "=" => labels.len() == expected.split(' ').count() - 1,
            Some(absent) => !labels.contains(&absent),
            None => labels.contains(&word),
        };
        assert!(
            expected.split(' ').all(holds),
            "{text}\nexpected {expected}, and found {labels:?}"
        );
    }
}

#[test]
fn fields_that_are_yet_to_be_given() {
    assert_offers(
        BEHAVIOUR,
        &[
            ("(|", "move rules states extends -map"),
            ("(tail: 1, |, climb: 2)", "move -tail -climb"),
            ("(move: Step(speed: 1, he|", "heading diagonal -speed"),
            ("(rules: [(when: Moved, |)])", "= do goto"),
            ("(look: (|))", "= glyph color hidden"),
            ("(\n    move: Step(speed: 4,\n    |\n    tail: 1,\n)", "rules -heading -tail"),
            ("(\n    move: \n    ru|les: [],\n)", "rules"),
        ],
    );
    assert_offers(
        LEVEL,
        &[
            ("(actors: [(|", "behaviour at -behavior"),
            ("(import: (|", "file walls objects"),
            ("(tiles: { 'H': (|", "ladder"),
            (r#"(import: (objects: { "Mob": (behaviour: "orc", params: { "|"#, "= hp pace"),
        ],
    );
    assert_offers(REPLAY, &[("(expect: [(|", "actor never outcome")]);
}

#[test]
fn words_of_the_kind_that_belongs_there() {
    assert_offers(
        BEHAVIOUR,
        &[
            ("(body: |", "Cell Upright Box -Step"),
            ("(\n    move: |\n    rules: [],\n)", "Step Velocity -Cell"),
            ("(move: Step(heading: If(|", "Blocked -North"),
            ("(move: Step(heading: If(Moved, |", "North -Blocked"),
            ("(move: Attach(Parent, face: |", "North -Parent"),
            ("(rules: [(when: Xyzzy, do: [Turn(|)])])", "= Left Right Back"),
            ("(params: { \"hp\": 1 }, rules: [(when: AtLeast(|", "= hp Count"),
            ("(move: Some(Step(diagonal: |", "= true false"),
            ("(move: Step(speed: 4|", "="),
            ("(move: // a |\n", "="),
        ],
    );
    assert_offers(REPLAY, &[("(inputs: [(1, |", "East Press -Forward")]);
}

#[test]
fn the_projects_names() {
    assert_offers(
        BEHAVIOUR,
        &[
            (r#"(extends: "|")"#, "orc mortal guard classics/blinky -new"),
            (r#"(extends: ["orc", "|"#, "crate"),
            (r#"(extends: "orc", rules: [(goto: |"#, "= alive dying Previous"),
            (r#"(rules: [(goto: "|")], states: { "later": () })"#, "= later"),
            (r#"(extends: "orc", rules: [(do: [Set("|"#, "= hp pace score"),
            (r#"(extends: "orc", params: { "pace": 1, "|"#, "= hp"),
            (r#"(start: "rest", states: { |"#, "= rest"),
            (r#"(rules: [(when: Touches("|"#, "brute wall player enemy tail"),
            (r#"(rules: [(when: Signal("|"#, "= died"),
            (r#"(move: Step(heading: Toward(Named("|"#, "boss"),
            (r#"(rules: [(do: [Spawn(params: { "|" }, behaviour: "orc")"#, "= hp pace"),
            (r#"(rules: [(do: [Spawn(behaviour: "orc", route: "|"#, "= beat"),
            (
                r#"(params: { "own": 1 }, script: [(do: [Spawn(behaviour: "orc", params: { "hp": |"#,
                "= own",
            ),
        ],
    );
    assert_offers(
        LEVEL,
        &[
            (r#"(behaviours: { "bat": () }, actors: [(behaviour: "|"#, "bat orc zombie"),
            (r#"(legend: { 'g': (behaviour: "guard", state: "|"#, "= patrol chase"),
            (r#"(shared: { "|"#, "= score"),
        ],
    );
    assert_offers(
        REPLAY,
        &[
            (r#"(level: "|"#, "= ../levels/cave.ron"),
            (r#"(level: "../levels/cave.ron", expect: [(actor: "|"#, "= boss crate orc orc#2"),
            (
                r#"(level: "../levels/cave.ron", expect: [(actor: "boss", state: "|"#,
                "= alive dying",
            ),
            (r#"(inputs: [(1, Press("|"#, "action"),
        ],
    );
}

#[test]
fn inside_formulas() {
    let cases = [
        (r#""|")"#, "hp pace score time sin -Player"),
        (r#""2 * max(1, 2, p|"#, "pace param"),
        (r#""distance(|)")"#, "Player Nearest -hp"),
        (r#""x(Nearest('|"#, "brute -hp"),
        (r#""x(Ahead(of: Me, |))")"#, "= by"),
        (r#""param(Player, '|')")"#, "hp pace"),
        (r#""count(|"#, "brute"),
        (r#""custom('|')"), custom: ["fear"]"#, "= fear"),
        (r#""1.5|")"#, "="),
    ];
    let texts =
        cases.map(|(formula, _)| format!(r#"(extends: "orc", move: Step(speed: {formula}"#));
    assert_offers(
        BEHAVIOUR,
        &Vec::from_iter(texts.iter().zip(cases).map(|(text, case)| (&**text, case.1))),
    );
}

#[test]
fn choosing_writes_the_arguments_and_the_quotes() {
    let snippets = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
    let mut editor = editor_with(snippets);
    for (text, label, expected) in [
        ("(mo|)", "move", "(move: $1)"),
        ("(mo|v: Stand)", "move", "(move: Stand)"),
        ("(move: |)", "Step", "(move: Step(speed: $1))"),
        ("(move: |)", "Attach", "(move: Attach($1))"),
        ("(move: St|(speed: 1))", "Step", "(move: Step(speed: 1))"),
        ("(body: |)", "Ball", "(body: Ball)"),
        ("(rules: [|])", "(when: …)", "(rules: [(when: $1)])"),
        ("(script: [(do: [|])])", "Set", r#"(script: [(do: [Set("$1", $2)])])"#),
        ("(script: [(until: |)])", "InBox", "(script: [(until: InBox(x: $1, y: $2))])"),
        ("(extends: |)", "orc", r#"(extends: "orc")"#),
        ("/* 🐍é */ (extends: \"o|)", "orc", "/* 🐍é */ (extends: \"orc\")"),
        ("(\r\n tail: \"1+co|\",\r\n)", "count", "(\r\n tail: \"1+count('$1')\",\r\n)"),
    ] {
        let items = items(&mut editor, BEHAVIOUR, text);
        let item = items.iter().find(|item| item["label"] == label).expect(text);
        assert_eq!(edited(&editor.text(BEHAVIOUR), &[item["textEdit"].clone()]), expected);
    }
    let plain = items(&mut crate::editor(), BEHAVIOUR, "(move: |)");
    assert!(plain.iter().any(|item| item["textEdit"]["newText"] == "Step(speed: )"));
}
