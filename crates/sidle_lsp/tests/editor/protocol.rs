//! What isn't a proper request gets an error, and the server goes on.

use std::io::Cursor;

use serde_json::{Value, json};
use sidle_lsp::Ending;

use crate::{Editor, editor};

#[track_caller]
fn assert_serves(editor: &mut Editor) {
    let at = editor.write("behaviours/a.ron", "(body: B|all)");
    assert!(editor.request("textDocument/hover", at).unwrap().is_object());
}

#[test]
fn malformed_messages() {
    let mut editor = editor();
    for (body, id, code) in [
        ("{\"id\": 1, \"meth", Value::Null, -32700),
        ("", Value::Null, -32700),
        (&"[".repeat(100_000), Value::Null, -32700),
        ("[1, \"shutdown\"]", Value::Null, -32600),
        (r#"{"id": "a"}"#, json!("a"), -32600),
        (r#"{"id": 7, "method": 3}"#, json!(7), -32600),
        (r#"{"id": {}, "method": "shutdown"}"#, Value::Null, -32600),
        (r#"{"id": 8, "method": "textDocument/juggle"}"#, json!(8), -32601),
        (
            r#"{"id": 9, "method": "textDocument/hover", "params": {"position": -1}}"#,
            json!(9),
            -32602,
        ),
    ] {
        editor.send(body);
        let response = editor.response();
        assert_eq!(
            (&response["id"], &response["error"]["code"]),
            (&id, &json!(code)),
            "{response}"
        );
        assert_serves(&mut editor);
    }
}

#[test]
fn malformed_frames() {
    let mut editor = editor();
    let frames: [&[u8]; 4] = [
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"Content-Type: text\r\n\r\n{}",
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n",
    ];
    for frame in frames {
        editor.send_raw(frame);
        assert_eq!(editor.response()["error"]["code"], -32700);
        assert_serves(&mut editor);
    }
}

#[test]
fn odd_documents_and_places() {
    let mut editor = editor();
    editor.notify("textDocument/didOpen", json!({ "textDocument": 3 }));
    editor.notify("$/unheardOf", Value::Null);
    let mut at = editor.write("behaviours/a.ron", "(tags: [\"🐍\"])");
    for (line, character) in [(0, 10), (0, u32::MAX), (u32::MAX, 0)] {
        at["position"] = json!({ "line": line, "character": character });
        editor.request("textDocument/completion", at.clone()).unwrap();
    }
    at["textDocument"]["uri"] = json!("untitled:New");
    assert_eq!(editor.request("textDocument/hover", at.clone()).unwrap_err()["code"], -32602);
    let document =
        json!({ "uri": "untitled:New", "languageId": "ron", "version": 1, "text": "(move: " });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert!(editor.request("textDocument/completion", at).unwrap().to_string().contains("Step"));
}

#[test]
fn requests_before_the_start_and_after_the_end() {
    let mut editor = Editor::with_reviewer(&[], |_, _, _| Vec::new());
    assert_eq!(editor.request("shutdown", Value::Null).unwrap_err()["code"], -32002);
    let mut editor = editor.initialize(json!({ "general": "odd" }));
    assert_eq!(editor.request("initialize", json!({})).unwrap_err()["code"], -32600);
    assert_serves(&mut editor);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err()["code"], -32600);
}

#[test]
fn it_ends_in_order_only_after_shutdown() {
    let start = r#"{"id": 1, "method": "initialize", "params": {}}"#;
    let (stop, exit) = (r#"{"id": 2, "method": "shutdown"}"#, r#"{"method": "exit"}"#);
    for (bodies, ending) in [
        (vec![start, stop, exit], Ending::Orderly),
        (vec![start, exit, stop], Ending::Abrupt),
        (vec![start], Ending::Abrupt),
    ] {
        let input = String::from_iter(
            bodies.iter().map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.len())),
        );
        assert_eq!(
            sidle_lsp::serve(Cursor::new(input), Vec::new(), |_, _, _| Vec::new()).unwrap(),
            ending
        );
    }
}
