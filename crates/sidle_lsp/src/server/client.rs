//! What the editor can do, and what the server tells it that it can.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::{fs, io};

use gen_lsp_types::Uri;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::uri;
use crate::project::{BUILT_IN, Encoding, File};

/// Read leniently, since one capability that is spelt oddly is no reason to refuse an editor.
#[derive(Default)]
pub struct Client {
    pub encoding: Encoding,
    pub takes_snippets: bool,
    pub takes_document_changes: bool,
    /// It has listed the edits that it can make, and moving a file isn't one.
    pub cannot_move_files: bool,
    /// Copies of the built-in behaviours, for it to open.
    built_in: OnceLock<Option<TempDir>>,
}

impl Client {
    pub fn new(params: &Value) -> Self {
        let capabilities = &params["capabilities"];
        let lists =
            |list: &Value, item: &str| list.as_array().is_some_and(|it| it.contains(&item.into()));
        let edits = &capabilities["workspace"]["workspaceEdit"];
        let is_utf8 = lists(&capabilities["general"]["positionEncodings"], "utf-8");
        Self {
            encoding: if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            takes_snippets: capabilities["textDocument"]["completion"]["completionItem"]["snippetSupport"]
                == true,
            takes_document_changes: edits["documentChanges"] == true,
            cannot_move_files: edits.is_object() && !lists(&edits["resourceOperations"], "rename"),
            built_in: OnceLock::new(),
        }
    }

    /// The answer to `initialize`.
    pub fn greeting(&self) -> Value {
        json!({
            "serverInfo": { "name": "sidle", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "completionProvider": { "triggerCharacters": ["(", "[", "\"", "'"] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    /// Where the editor can open a file. A built-in one is copied to a folder that goes when the server does.
    pub fn path_of(&self, file: &File) -> Option<PathBuf> {
        if !file.source.is_built_in() {
            return Some(file.path().to_owned());
        }
        let folder = self.built_in.get_or_init(|| copy_built_ins().ok()).as_ref()?;
        Some(copy_of(folder, file))
    }
}

fn copy_of(folder: &TempDir, file: &File) -> PathBuf {
    folder.path().join("behaviours").join(PathBuf::from_iter(file.path().iter().skip(1)))
}

fn copy_built_ins() -> io::Result<TempDir> {
    let folder = TempDir::with_prefix("sidle-built-in-")?;
    for file in BUILT_IN.values() {
        let path = copy_of(&folder, file);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(&path, file.text())?;
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
    }
    Ok(folder)
}

/// The workspace's folders, from the params of `initialize`.
pub fn folders(params: &Value) -> Vec<PathBuf> {
    let listed = params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
    let uris = listed.chain([&params["rootUri"]]).filter_map(Value::as_str);
    uris.filter_map(|uri| folder(&uri.into())).collect()
}

pub fn folder(uri: &Uri) -> Option<PathBuf> {
    uri::to_path(uri).canonicalize().ok()
}
