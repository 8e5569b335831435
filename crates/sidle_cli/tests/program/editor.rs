//! `sidle lsp`, and the errors that it shares with `sidle check`. The rest is tested in `sidle_lsp`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Project, Running, WATCHMAN};

#[test]
fn check_reports_every_error_in_a_file_once() {
    let project = Project::new();
    project.write(WATCHMAN, "(\n  move: Step(sped: 1),\n  tail: ,\n  start: \"nap\",\n)");
    let out = project.run("check --json behaviours levels", 2).out;
    let line = |fault: &str| serde_json::from_str::<Value>(fault).unwrap()["line"].clone();
    assert_eq!(Vec::from_iter(out.lines().map(line)), [2, 3, 4], "{out}");
}

#[cfg(unix)]
#[test]
fn the_server_gives_design_warnings_about_unsaved_text() {
    let project = Project::new();
    let mut server = Running(project.command("lsp --stdio").stdin(Stdio::piped()).spawn().unwrap());
    let (mut input, output) = (server.0.stdin.take().unwrap(), server.0.stdout.take().unwrap());
    let mut send = |message: Value| {
        let body = message.to_string();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    };
    let uri = format!("file://{}", project.0.path().join("levels/hall.ron").display());
    let text = r#"(map: ["a..."], legend: { 'a': (behaviour: "patrol_clockwise") })"#;
    let document = json!({ "uri": uri, "languageId": "ron", "version": 1, "text": text });
    send(json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }));
    send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
    let mut parts = BufReader::new(output).split(b'}').map(|part| String::from_utf8(part.unwrap()));
    assert!(parts.any(|part| part.unwrap().contains("between (0, 0) and (3, 0)")));
    send(json!({ "id": 2, "method": "shutdown" }));
    send(json!({ "method": "exit" }));
    assert!(server.0.wait().unwrap().success());
}
