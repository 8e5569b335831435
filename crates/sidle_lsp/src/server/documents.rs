//! The files that the editor has open: their text, and keeping their diagnostics true.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gen_lsp_types as lsp;
use serde_json::{Value, from_value};
use sidle_format::{Position, Severity};

use super::reviews::Reviewed;
use super::transport::Outgoing;
use super::{Server, client, uri};
use crate::features::problems::{self, Problem};
use crate::project::{Lines, Stamp, stamp};

/// So many of a behaviour's users are reviewed with it, since any of them may give its states and params a use.
const MOST_USERS: usize = 64;

/// Between two looks at the disk.
const LEAST_REST: Duration = Duration::from_secs(1);

pub struct Document {
    /// As the editor spells it.
    pub uri: lsp::Uri,
    pub path: PathBuf,
    pub version: i32,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    /// What its errors depend on.
    inputs: Vec<(Stamp, PathBuf)>,
    due: Option<Chore>,
    /// Whether the editor has had diagnostics for this version.
    is_published: bool,
}

impl Document {
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.errors.iter().chain(&self.warnings)
    }
}

/// The more urgent is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chore {
    Review,
    Check,
}

impl Server {
    pub(super) fn note(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            "textDocument/didOpen" => {
                let item = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                self.set_text(item.uri, item.version, item.text);
                self.refresh();
            }
            "textDocument/didChange" => self.change(from_value(params)?),
            "textDocument/didClose" => {
                let uri = from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                let path = uri::to_path(&uri);
                self.documents.retain(|document| document.path != path);
                self.project.close(&path);
                self.invalidate(&path);
                self.refresh();
                self.send(lsp::PublishDiagnosticsParams {
                    uri,
                    version: None,
                    diagnostics: vec![],
                });
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let paths = |folders: &[lsp::WorkspaceFolder]| {
                    Vec::from_iter(folders.iter().filter_map(|it| client::folder(&it.uri)))
                };
                self.project.folders.retain(|folder| !paths(&event.removed).contains(folder));
                self.project.folders.extend(paths(&event.added));
                self.refresh();
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.refresh(),
            _ => {}
        }
        Ok(())
    }

    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        use lsp::TextDocumentContentChangeEvent as Change;
        let uri = params.text_document.text_document_identifier.uri;
        let Some(file) = self.project.file(&uri::to_path(&uri)) else { return };
        let mut text = file.text().to_owned();
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let span = Lines::new(&text, self.client.encoding).span(part.range);
                    text.replace_range(span, &part.text);
                }
            }
        }
        self.set_text(uri, params.text_document.version, text);
    }

    fn set_text(&mut self, uri: lsp::Uri, version: i32, text: String) {
        let path = uri::to_path(&uri);
        self.documents.retain(|document| document.path != path);
        self.invalidate(&path);
        self.project.set_text(&path, text);
        // Looking at the disk waits for a pause in the typing.
        self.next_refresh = self.next_refresh.max(Instant::now() + LEAST_REST);
        let (errors, warnings, inputs, due) = (vec![], vec![], vec![], Some(Chore::Check));
        self.documents.insert(
            0,
            Document { uri, path, version, errors, warnings, inputs, due, is_published: false },
        );
    }

    /// Notes that a file has changed. Any file's warnings may depend on it.
    fn invalidate(&mut self, path: &Path) {
        self.reviews.cancel();
        for document in &mut self.documents {
            let reads_it =
                document.inputs.iter().any(|(_, input)| input.file_name() == path.file_name());
            document.due =
                document.due.max(Some(if reads_it { Chore::Check } else { Chore::Review }));
        }
    }

    /// Catches up with the disk.
    pub(super) fn refresh(&mut self) {
        let start = Instant::now();
        if self.project.refresh() {
            self.invalidate(Path::new(""));
        }
        let inputs = self.documents.iter().flat_map(|document| &document.inputs);
        let changed =
            inputs.filter(|(old, path)| stamp(path) != *old).map(|(_, path)| path.clone());
        Vec::from_iter(changed).iter().for_each(|path| self.invalidate(path));
        // Looking takes about a hundredth of the time at most, however large the workspace is.
        let rest = (start.elapsed() * 100).clamp(LEAST_REST, 30 * LEAST_REST);
        self.next_refresh = Instant::now() + rest;
    }

    /// The most urgent that can be done now, and the document that it is for.
    pub(super) fn chore(&self) -> Option<(Chore, usize)> {
        let first =
            |chore| Some((chore, self.documents.iter().position(|it| it.due == Some(chore))?));
        first(Chore::Check).or_else(|| first(Chore::Review).filter(|_| self.reviews.is_idle()))
    }

    /// Does one chore, so that a keystroke waits for no more.
    pub(super) fn work(&mut self) {
        match self.chore() {
            Some((Chore::Check, index)) => self.check(index),
            Some((Chore::Review, index)) => self.review(index),
            None => self.refresh(),
        }
    }

    pub(super) fn check_all(&mut self) {
        while let Some((Chore::Check, index)) = self.chore() {
            self.check(index);
        }
    }

    fn check(&mut self, index: usize) {
        let document = &mut self.documents[index];
        document.due = None;
        let Some(file) = self.project.file(&document.path) else { return };
        let (errors, inputs) = problems::errors(&self.project, file);
        document.inputs = inputs.into_iter().map(|path| (stamp(&path), path)).collect();
        document.due = errors.is_empty().then_some(Chore::Review);
        if !errors.is_empty() {
            document.warnings.clear();
        }
        if !document.is_published || errors != document.errors {
            document.errors = errors;
            self.publish(index);
        }
    }

    fn review(&mut self, index: usize) {
        let document = &mut self.documents[index];
        document.due = None;
        if let Some(file) = self.project.file(&document.path).filter(|_| document.errors.is_empty())
        {
            let files = [file].into_iter().chain(self.project.users(file, MOST_USERS));
            self.reviews
                .start(self.project.loader(), files.map(|it| it.path().to_owned()).collect());
        }
    }

    pub(super) fn reviewed(&mut self, reviewed: Reviewed) {
        let Some(Reviewed { path, faults, .. }) = self.reviews.finish(reviewed) else { return };
        let index = self.documents.iter().position(|document| document.path == path);
        let Some((index, file)) = index.zip(self.project.file(&path)) else { return };
        let warnings = problems::warnings(&self.project, file, faults);
        if warnings != self.documents[index].warnings {
            self.documents[index].warnings = warnings;
            self.publish(index);
        }
    }

    fn publish(&mut self, index: usize) {
        self.documents[index].is_published = true;
        let document = &self.documents[index];
        let Some(file) = self.project.file(&document.path) else { return };
        let lines = self.lines(file);
        let diagnostics =
            document.problems().map(|problem| self.diagnostic(&lines, problem)).collect();
        let (uri, version) = (document.uri.clone(), Some(document.version));
        self.send(lsp::PublishDiagnosticsParams { uri, version, diagnostics });
    }

    fn send(&mut self, params: lsp::PublishDiagnosticsParams) {
        self.outbox.push(Outgoing::notification("textDocument/publishDiagnostics", params));
    }

    pub(super) fn diagnostic(&self, lines: &Lines, problem: &Problem) -> lsp::Diagnostic {
        let Problem { span, fault, elsewhere } = problem;
        let (mut message, mut related) = (fault.message.clone(), None);
        if let Some(path) = elsewhere {
            let Position { line, column } =
                fault.position().unwrap_or(Position { line: 1, column: 1 });
            let file = self.project.file(path);
            let start = lsp::Position { line: line as u32 - 1, character: column as u32 - 1 };
            let exact =
                file.and_then(|file| self.location(file, &self.lines(file), &fault.span()?));
            let location = exact.unwrap_or(lsp::Location {
                uri: uri::from_path(path),
                range: lsp::Range { start, end: start },
            });
            related = Some(vec![lsp::DiagnosticRelatedInformation {
                location,
                message: message.clone(),
            }]);
            let name = || path.file_name().unwrap_or_default().display().to_string();
            message = format!(
                "in {}:{line}:{column}: {message}",
                file.map_or_else(name, |file| file.title())
            );
        }
        message.extend(fault.hint.iter().map(|hint| format!("\nhint: {hint}")));
        lsp::Diagnostic {
            range: lines.range(span),
            severity: Some(match fault.severity {
                Severity::Error => lsp::DiagnosticSeverity::Error,
                Severity::Warning => lsp::DiagnosticSeverity::Warning,
            }),
            source: Some("sidle".into()),
            message: message.into(),
            related_information: related,
            ..lsp::Diagnostic::default()
        }
    }
}
