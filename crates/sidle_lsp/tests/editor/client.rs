//! A small editor, which speaks the protocol to a server and keeps its project in a temporary folder.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, io, thread};

use serde_json::{Value, json};
use sidle_lsp::Reviewer;
use tempfile::TempDir;

pub struct Editor {
    pub folder: TempDir,
    input: Box<dyn Write>,
    output: Receiver<Value>,
    notifications: VecDeque<Value>,
    /// The version and the text of each open file.
    open: BTreeMap<String, (i32, String)>,
    requests: i32,
}

impl Editor {
    /// With a server in this process, which has yet to be initialized.
    pub fn with_reviewer(files: &[(&str, &str)], review: Reviewer) -> Self {
        let ((from_editor, input), (output, to_editor)) =
            (io::pipe().unwrap(), io::pipe().unwrap());
        thread::spawn(move || sidle_lsp::serve(BufReader::new(from_editor), to_editor, review));
        Self::connect(files, input, output)
    }

    pub fn connect(
        files: &[(&str, &str)],
        input: impl Write + 'static,
        output: impl Read + Send + 'static,
    ) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            while let Some(message) = read(&mut output) {
                _ = sender.send(message);
            }
        });
        let editor = Self {
            folder: TempDir::with_prefix("a gamé-").unwrap(),
            input: Box::new(input),
            output: receiver,
            notifications: VecDeque::new(),
            open: BTreeMap::new(),
            requests: 0,
        };
        files.iter().for_each(|(name, text)| editor.save(name, text));
        editor
    }

    pub fn initialize(mut self, capabilities: Value) -> Self {
        let root = self.uri("");
        self.request("initialize", json!({ "rootUri": root, "capabilities": capabilities }))
            .unwrap();
        self.notify("initialized", json!({}));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display()).replace(' ', "%20").replace('é', "%C3%A9")
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// As the editor has it, or else the disk.
    pub fn text(&self, name: &str) -> String {
        self.open
            .get(name)
            .map_or_else(|| fs::read_to_string(self.path(name)).unwrap(), |it| it.1.clone())
    }

    pub fn send_raw(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.send_raw(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The result, or the error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.requests += 1;
        let id = self.requests;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        let mut response = self.response();
        assert_eq!(response["id"], id);
        response.get_mut("result").map(Value::take).ok_or_else(|| response["error"].take())
    }

    pub fn response(&mut self) -> Value {
        loop {
            match self.receive() {
                message if message.get("id").is_some() => return message,
                message => self.notifications.push_back(message),
            }
        }
    }

    fn receive(&mut self) -> Value {
        self.output.recv_timeout(Duration::from_secs(60)).expect("the server has fallen silent")
    }

    /// The next that are published for the present version of a file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), self.open.get(name).map(|it| it.0));
        let is_wanted =
            |it: &Value| it["params"]["uri"] == uri && it["params"]["version"] == json!(version);
        loop {
            if let Some(index) = self.notifications.iter().position(is_wanted) {
                let message = self.notifications.remove(index).unwrap();
                return message["params"]["diagnostics"].as_array().unwrap().clone();
            }
            let message = self.receive();
            self.notifications.push_back(message);
        }
    }

    /// Opens a file with this text, or changes it to that. A `|` marks the cursor, which is given as a request's params.
    pub fn write(&mut self, name: &str, marked: &str) -> Value {
        let (uri, text) = (self.uri(name), marked.replacen('|', "", 1));
        let version = self.open.get(name).map_or(1, |(version, _)| version + 1);
        if version == 1 {
            let document = json!({ "uri": uri, "languageId": "ron", "version": 1, "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        } else {
            let document = json!({ "uri": uri, "version": version });
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            );
        }
        self.open.insert(name.into(), (version, text));
        let before = marked.split('|').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        json!({ "textDocument": { "uri": uri }, "position": position })
    }
}

/// `lsp-server`'s reader can't take a response with a null id.
fn read(output: &mut impl io::BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body =
        vec![0; header.trim().strip_prefix("Content-Length: ")?.parse::<usize>().ok()? + 2];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
