//! The server as an editor meets it. In these files a `|` marks the cursor.

mod client;
mod completion;
mod diagnostics;
mod names;
mod protocol;

use std::fs;
use std::ops::Range;

use serde_json::{Value, json};

use self::client::Editor;

const PROJECT: &[(&str, &str)] = &[
    (
        "behaviours/mortal.ron",
        r#"// Dies at 0 hp.
(
    params: { "hp": 3 },
    shared: { "score": 0 },
    states: { "alive": (rules: [(when: Is("hp <= 0"), goto: "dying")]), "dying": (enter: [Emit("died")]) },
)"#,
    ),
    (
        "behaviours/orc.ron",
        r#"(
    extends: "mortal",
    params: { "hp": 5, "pace": 2 },
    tags: ["brute"],
    move: Step(speed: "pace + hp / 5"),
    rules: [(when: InState(["dying"]), do: [Add("score", 1), Set("hp", 0)])],
)"#,
    ),
    ("behaviours/crate.ron", r#"(params: { "hp": 1 }, states: { "dying": () }, tail: "hp")"#),
    (
        "levels/cave.ron",
        r#"(
    map: ["oo.."],
    shared: { "score": 7 },
    routes: { "beat": [(0, 0)] },
    legend: { 'o': (behaviour: "orc", params: { "hp": 9 }) },
    actors: [(behaviour: "orc", name: "boss", at: (3, 0), state: "dying"), (behaviour: "crate", at: (2, 0), params: { "hp": 2 })],
)"#,
    ),
    (
        "tests/cave.replay.ron",
        r#"(level: "../levels/cave.ron", expect: [
    (actor: "boss", state: "dying", params: { "hp": 0, "score": 8 }),
    (actor: "orc#2", holds: Is("hp > 1")),
    (actor: "crate", params: { "hp": 2 }),
])"#,
    ),
];

/// On [`PROJECT`], with no design warnings.
fn editor() -> Editor {
    editor_with(json!({}))
}

fn editor_with(capabilities: Value) -> Editor {
    Editor::with_reviewer(PROJECT, |_, _, _| Vec::new()).initialize(capabilities)
}

/// The bytes of a range that counts UTF-16 units.
fn span(text: &str, range: &Value) -> Range<usize> {
    let offset = |at: &Value| {
        let lines = text.split_inclusive('\n');
        let start: usize = lines.take(at["line"].as_u64().unwrap() as usize).map(str::len).sum();
        let units = text[start..].encode_utf16().take(at["character"].as_u64().unwrap() as usize);
        start + String::from_utf16(&Vec::from_iter(units)).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}

fn edited(text: &str, edits: &[Value]) -> String {
    let mut edited = text.to_owned();
    for edit in edits.iter().rev() {
        edited.replace_range(span(text, &edit["range"]), edit["newText"].as_str().unwrap());
    }
    edited
}

impl Editor {
    fn name(&self, uri: &Value) -> String {
        uri.as_str().unwrap().strip_prefix(&self.uri("")).unwrap().to_owned()
    }

    /// Opens a file with the cursor in the first `marked`.
    fn go_to(&mut self, name: &str, marked: &str) -> Value {
        let (text, plain) = (self.text(name), marked.replace('|', ""));
        assert!(text.contains(&plain), "no {plain} in {name}");
        self.write(name, &text.replacen(&plain, marked, 1))
    }

    /// Makes a workspace edit, and saves it.
    fn apply(&mut self, edit: &Value) {
        let change = |editor: &mut Self, uri: &Value, edits: &Value| {
            let name = editor.name(uri);
            let text = edited(&editor.text(&name), edits.as_array().unwrap());
            editor.save(&name, &text);
            editor.write(&name, &text);
        };
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            change(self, &json!(uri), edits);
        }
        for it in edit["documentChanges"].as_array().into_iter().flatten() {
            match it["kind"].as_str() {
                Some("rename") => {
                    let [old, new] =
                        ["oldUri", "newUri"].map(|uri| self.path(&self.name(&it[uri])));
                    fs::rename(old, new).unwrap();
                }
                _ => change(self, &it["textDocument"]["uri"], &it["edits"]),
            }
        }
    }
}
