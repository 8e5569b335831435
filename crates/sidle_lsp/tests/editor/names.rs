//! Hover, definition, references and rename.

use std::fs;

use serde_json::{Value, json};
use sidle_format::Loader;

use crate::{Editor, PROJECT, editor, editor_with, span};

const ORC: &str = "behaviours/orc.ron";
const MORTAL: &str = "behaviours/mortal.ron";
const CAVE: &str = "levels/cave.ron";
const REPLAY: &str = "tests/cave.replay.ron";

/// As `file:line text`.
fn show(editor: &Editor, location: &Value) -> String {
    let name = editor.name(&location["uri"]);
    let (text, line) =
        (editor.text(&name), location["range"]["start"]["line"].as_u64().unwrap() + 1);
    let stem = name.rsplit('/').next().unwrap().trim_end_matches(".ron");
    format!("{stem}:{line} {}", &text[span(&text, &location["range"])])
}

fn rename(editor: &mut Editor, name: &str, marked: &str, new: &str) -> Result<(), String> {
    let mut at = editor.go_to(name, marked);
    at["newName"] = json!(new);
    let edit =
        editor.request("textDocument/rename", at).map_err(|error| error["message"].to_string())?;
    editor.apply(&edit);
    Ok(())
}

/// How many times each file of the project has this text.
fn counts(editor: &Editor, text: &str) -> Vec<usize> {
    PROJECT.iter().map(|(name, _)| editor.text(name).matches(text).count()).collect()
}

#[test]
fn hover_gives_the_manual_and_values() {
    let mut editor = editor();
    for (name, marked, expected) in [
        (ORC, "St|ep", "Step(speed: or every:"),
        (ORC, "St|ep", "It pushes Cell actors"),
        (ORC, "spe|ed:", "One cell at a time"),
        (ORC, "ta|gs", "tags: [\"tag\", …]"),
        (ORC, "+ h|p", "hp = 5"),
        (ORC, "\"sc|ore", "score = 0"),
        (MORTAL, "h|p <=", "hp = 3"),
        (CAVE, "\"h|p\": 9", "from `behaviours/orc.ron`. Here it is `9`."),
        (REPLAY, "\"sc|ore", "score = 7"),
        (
            ORC,
            "\"mor|tal",
            "Dies at 0 hp.\n\nParams: `hp = 3`, `score = 0`\n\nStates: `alive`, `dying`",
        ),
    ] {
        let at = editor.go_to(name, marked);
        let hover = editor.request("textDocument/hover", at).unwrap();
        assert!(
            hover["contents"]["value"].as_str().expect(marked).contains(expected),
            "{marked}: {hover}"
        );
    }
    for (text, expected) in [
        (r#"(tail: "2 * a|ge")"#, "since the actor appeared"),
        (r#"(params: { "age": 40 }, tail: "2 * a|ge")"#, "age = 40"),
        ("(script: [(do: [Turn(Le|ft)])])", "Turns on the spot"),
        (r#"(tail: "x(Ho|me)")"#, "Where it started"),
    ] {
        let at = editor.write(ORC, text);
        assert!(
            editor.request("textDocument/hover", at).unwrap().to_string().contains(expected),
            "{text}"
        );
    }
}

#[test]
fn definition_is_the_nearest_declaration() {
    let mut editor = editor();
    for (name, marked, expected) in [
        (ORC, "+ h|p", "orc:3 hp"),
        (ORC, "\"h|p\": 5", "mortal:3 hp"),
        (ORC, "\"dy|ing", "mortal:5 dying"),
        (ORC, "\"mor|tal", "mortal:2 ("),
        (CAVE, "\"h|p\": 2", "crate:1 hp"),
        (REPLAY, "h|p > 1", "orc:3 hp"),
        (REPLAY, "\"bo|ss", "cave:6 boss"),
        (REPLAY, "levels/|cave", "cave:1 ("),
    ] {
        let at = editor.go_to(name, marked);
        let location = editor.request("textDocument/definition", at).unwrap();
        assert_eq!(show(&editor, &location), expected, "{marked}");
    }
}

#[test]
fn a_built_in_behaviour_opens_as_a_copy() {
    let mut editor = editor();
    let at = editor.write(ORC, r#"(extends: "guard", start: "ch|ase")"#);
    let location = editor.request("textDocument/definition", at).unwrap();
    let text = fs::read_to_string(&location["uri"].as_str().unwrap()["file://".len()..]).unwrap();
    assert!(text[span(&text, &location["range"]).start..].starts_with("chase\": ("));
}

#[test]
fn references_follow_extends_and_leave_namesakes_alone() {
    let mut editor = editor();
    for (name, marked, expected) in [
        (ORC, "\"dy|ing", "mortal:5 dying, orc:6 dying, cave:6 dying, cave.replay:2 dying"),
        (CAVE, "\"h|p\": 2", "crate:1 hp, cave:6 hp, cave.replay:4 hp"),
        (MORTAL, "\"sc|ore", "orc:6 score, cave.replay:2 score"),
        (ORC, "|(", "cave:5 orc, cave:6 orc, cave.replay:3 orc#2"),
    ] {
        let mut at = editor.go_to(name, marked);
        at["context"] = json!({ "includeDeclaration": false });
        let found = editor.request("textDocument/references", at).unwrap();
        let found = Vec::from_iter(found.as_array().unwrap().iter().map(|it| show(&editor, it)));
        assert_eq!(found.join(", "), expected);
    }
}

#[test]
fn a_renamed_project_still_loads() {
    let capabilities = json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } });
    for mut editor in [editor(), editor_with(capabilities)] {
        rename(&mut editor, REPLAY, "h|p > 1", "santé").unwrap();
        assert_eq!(
            (counts(&editor, "santé"), counts(&editor, "\"hp\"")),
            (vec![2, 3, 0, 1, 2], vec![0, 0, 2, 1, 1])
        );
        rename(&mut editor, MORTAL, "\"dy|ing", "fading").unwrap();
        assert_eq!(counts(&editor, "fading"), [2, 1, 0, 1, 1]);
        rename(&mut editor, ORC, "\"sc|ore", "points").unwrap();
        assert_eq!(counts(&editor, "points"), [1, 1, 0, 1, 1]);
        Loader::default().replay(editor.path(REPLAY)).map(drop).unwrap();
    }
}

#[test]
fn renaming_a_behaviour_moves_its_file_and_renames_its_actors() {
    let mut editor = editor();
    rename(&mut editor, CAVE, "\"o|rc", "troll").unwrap();
    assert!(editor.text(REPLAY).contains("\"troll#2\"") && !editor.path(ORC).exists());
    Loader::default().replay(editor.path(REPLAY)).map(drop).unwrap();

    let inline = r#"(map: ["."], behaviours: { "bat": (), "big": (extends: "bat") }, actors: [(behaviour: "bat", at: (0, 0))])"#;
    editor.save("levels/other.ron", inline);
    editor.write(CAVE, inline);
    rename(&mut editor, CAVE, "\"b|at", "owl").unwrap();
    assert_eq!(
        (editor.text(CAVE), &*editor.text("levels/other.ron")),
        (inline.replace("bat", "owl"), inline)
    );
}

#[test]
fn a_child_ties_its_parents_together_and_a_formula_ties_all_that_it_may_ask() {
    let mut editor = editor();
    editor.save("behaviours/tailed.ron", r#"(tail: "size")"#);
    editor.save(
        "behaviours/sized.ron",
        r#"(params: { "size": 1, "max size": 2 }, climb: "max size")"#,
    );
    editor.save("behaviours/both.ron", r#"(extends: ["tailed", "sized"])"#);
    rename(&mut editor, "behaviours/tailed.ron", "si|ze", "length").unwrap();
    assert_eq!(
        editor.text("behaviours/sized.ron"),
        r#"(params: { "length": 1, "max size": 2 }, climb: "max size")"#
    );

    editor.save("behaviours/medic.ron", r#"(tail: "param(Nearest('brute'), 'hp')")"#);
    rename(&mut editor, ORC, "\"h|p", "life").unwrap();
    assert!(editor.text("behaviours/medic.ron").contains("'life'"));
    assert_eq!(counts(&editor, "\"hp\""), [0; 5]);
}

#[test]
fn a_rename_that_would_break_something_is_refused() {
    let mut editor = editor();
    editor.save("behaviours/sentry.ron", r#"(extends: "guard", params: { "sight": 9 })"#);
    for (name, marked, new, cause) in [
        (MORTAL, "\"h|p", "pace", "already, in behaviours/orc.ron"),
        (MORTAL, "\"h|p", "score", "already"),
        (MORTAL, "\"h|p", "hit points", "in a formula"),
        (MORTAL, "\"h|p", "time", "would hide"),
        (MORTAL, "\"al|ive", "dying", "already"),
        (MORTAL, "\"al|ive", "a\"b", "double quote"),
        (CAVE, "\"o|rc", "zombie", "already"),
        (CAVE, "\"o|rc", "../orc", "name of a file"),
        (ORC, "St|ep", "Walk", "only a state"),
        ("behaviours/sentry.ron", "\"si|ght", "range", "<built-in>/guard.ron"),
    ] {
        let refusal = rename(&mut editor, name, marked, new).expect_err(new);
        assert!(refusal.contains(cause), "{new}: {refusal}");
    }
}
