//! Errors, warnings and their fixes.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};
use std::thread;

use serde_json::{Value, json};
use sidle_format::{Diagnostic, Loader, Place};

use crate::{Editor, PROJECT, editor, editor_with, span};

const ORC: &str = "behaviours/orc.ron";
const MORTAL: &str = "behaviours/mortal.ron";

/// The text that each of a file's next diagnostics marks.
fn marked(editor: &mut Editor, name: &str) -> Vec<String> {
    let text = editor.text(name);
    editor.diagnostics(name).iter().map(|it| text[span(&text, &it["range"])].to_owned()).collect()
}

#[test]
fn every_error_of_the_unsaved_text_is_shown_until_it_is_mended() {
    let mut editor = editor();
    editor.write(
        ORC,
        r#"(move: Step(sped: 1), rules: [(when: Blokced, goto: "rest")], tail: "1 + mana")"#,
    );
    assert_eq!(marked(&mut editor, ORC), ["sped", "Blokced", "\"rest\"", "mana"]);
    editor.write(ORC, "(move: Step(speed: 1))");
    assert!(marked(&mut editor, ORC).is_empty());
}

#[test]
fn positions_hold_after_other_scripts_and_with_any_line_ending() {
    let mut editor = editor();
    for start in ["", "\u{feff}", "// ü\r\n\r\n", "/* 🐍\n蛇 */"] {
        editor.write(
            ORC,
            &format!(
                "{start}(tags: [\"🐍é\"], tial: 1,\r\n params: {{ \"é\": 1 }}, climb: \"é + ß\")"
            ),
        );
        assert_eq!(marked(&mut editor, ORC), ["tial", "ß"], "{start:?}");
    }
    editor.write(ORC, "// old Mac\r(\r tial: 1)");
    assert_eq!(editor.diagnostics(ORC)[0]["range"]["start"], json!({ "line": 2, "character": 1 }));

    let mut editor =
        editor_with(json!({ "general": { "positionEncodings": ["utf-8", "utf-16"] } }));
    editor.write(ORC, "(/*🐍*/tial: 1)");
    assert_eq!(editor.diagnostics(ORC)[0]["range"]["start"]["character"], 9);
}

#[test]
fn changes_to_parts_of_a_file_apply_in_order() {
    let mut editor = editor();
    let mut at = editor.write(ORC, "(tags: [\"🐍\"], |tail: 1,\r\n climb: 1)");
    let change = |line, from, to, text| {
        let at = |character: u32| json!({ "line": line, "character": character });
        json!({ "range": { "start": at(from), "end": at(to) }, "text": text })
    };
    let changes = [change(0, 15, 999, "body: Ball,"), change(1, 1, 6, "tail")];
    let document = json!({ "uri": editor.uri(ORC), "version": 2 });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    at["position"]["character"] = json!(22);
    let hover = editor.request("textDocument/hover", at).unwrap();
    assert!(hover["contents"]["value"].as_str().unwrap().contains("A solid sphere."), "{hover}");
}

#[test]
fn an_error_in_a_parent_shows_in_all_that_use_it() {
    let mut editor = editor();
    let users = [
        (ORC, "mortal"),
        ("levels/cave.ron", "orc"),
        ("tests/cave.replay.ron", "../levels/cave.ron"),
    ];
    for (name, _) in users {
        editor.go_to(name, "|(");
        assert!(marked(&mut editor, name).is_empty());
    }
    editor.write(MORTAL, &editor.text(MORTAL).replace("Emit", "Emitt"));
    for (name, way) in &users[1..] {
        assert_eq!(marked(&mut editor, name), [*way]);
    }
    let [error] = &editor.diagnostics(ORC)[..] else { panic!() };
    assert!(
        error["message"].as_str().unwrap().starts_with("in behaviours/mortal.ron:5:"),
        "{error}"
    );
    let (related, text) = (&error["relatedInformation"][0]["location"], editor.text(MORTAL));
    assert_eq!(
        (editor.name(&related["uri"]), &text[span(&text, &related["range"])]),
        (MORTAL.into(), "Emitt")
    );

    // Closing it discards the slip.
    editor
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(MORTAL) } }));
    assert!(marked(&mut editor, ORC).is_empty());
}

#[test]
fn a_change_on_disk_is_noticed_unasked() {
    let mut editor = editor();
    editor.write(ORC, r#"(extends: "ghoul")"#);
    assert_eq!(marked(&mut editor, ORC), ["\"ghoul\""]);
    editor.save("behaviours/ghoul.ron", "()");
    assert!(marked(&mut editor, ORC).is_empty());
}

#[test]
fn each_did_you_mean_is_a_fix() {
    let mut editor = editor();
    let sound = r#"(extends: "mortal", start: "alive", move: Step(speed: "floor(hp)", heading: Toward(Player)))"#;
    for (right, wrong) in [
        ("extends", "ex|tend"),
        ("mortal", "mor|tl"),
        ("alive", "al|iv"),
        ("floor", "|flor"),
        ("(hp)", "(hp|p)"),
        ("Toward(Player)", "To|wards(Player)"),
        ("Toward(Player)", "|Player"),
    ] {
        let at = editor.write(ORC, &sound.replace(right, wrong));
        let range = json!({ "start": at["position"], "end": at["position"] });
        let params = json!({ "textDocument": at["textDocument"], "range": range, "context": { "diagnostics": [] } });
        let actions = editor.request("textDocument/codeAction", params).unwrap();
        assert_eq!(actions[0]["kind"], "quickfix", "{wrong}");
        editor.apply(&actions[0]["edit"]);
        assert_eq!(editor.text(ORC), sound);
    }
}

/// A warning at the top of the first file, which names them all.
fn warn(loader: &Loader, paths: &[PathBuf]) -> Vec<Diagnostic> {
    let names =
        Vec::from_iter(paths.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()));
    vec![Place::top(&loader.source(&paths[0]).unwrap()).warning(names.join(" "))]
}

#[test]
fn warnings_follow_once_a_file_loads_and_count_those_who_use_it() {
    let mut editor = Editor::with_reviewer(PROJECT, |loader, paths, _| warn(loader, paths))
        .initialize(json!({}));
    editor.go_to(MORTAL, "|(");
    assert_eq!(editor.diagnostics(MORTAL), [] as [Value; 0]);
    let [warning] = &editor.diagnostics(MORTAL)[..] else { panic!() };
    assert_eq!((&warning["severity"], &warning["message"]), (&json!(2), &json!("mortal orc cave")));
}

#[test]
fn a_keystroke_is_answered_during_a_review_and_cancels_it() {
    static STARTED: Barrier = Barrier::new(2);
    fn review(loader: &Loader, paths: &[PathBuf], cancelled: &Arc<AtomicBool>) -> Vec<Diagnostic> {
        if loader.source(&paths[0]).unwrap().text() != "(tail: 1)" {
            return warn(loader, paths);
        }
        STARTED.wait();
        while !cancelled.load(Ordering::Relaxed) {
            thread::yield_now();
        }
        vec![Diagnostic::about(&paths[0], "stale").into_warning()]
    }
    let mut editor = Editor::with_reviewer(PROJECT, review).initialize(json!({}));
    let at = editor.write(ORC, "(|tail: 1)");
    STARTED.wait();
    assert_ne!(editor.request("textDocument/completion", at).unwrap(), json!([]));
    editor.write(ORC, "(tail: 12)");
    assert!(editor.diagnostics(ORC).is_empty());
    assert_eq!(editor.diagnostics(ORC)[0]["message"], "orc cave");
}
