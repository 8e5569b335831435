//! Answers the editor's questions about a file, in the protocol's types.

use std::ops::Range;
use std::path::Path;
use std::ptr;

use gen_lsp_types as lsp;
use lsp_server::ErrorCode;
use serde_json::{Value, from_value, json, to_string};
use sidle_format::schema::NameKind;

use super::{Answer, Refusal, Server, uri};
use crate::features::completion::{self, Completion, Insertion, Kind};
use crate::features::hover;
use crate::features::navigation::{self, Site};
use crate::features::problems::Problem;
use crate::features::rename::Subject;
use crate::project::{File, Lines};

impl Server {
    pub(super) fn query(&mut self, method: &str, params: Value) -> Answer {
        // Completion alone is in more of a hurry than diagnostics are.
        if method != "textDocument/completion" {
            self.check_all();
        }
        // These must miss no file.
        if matches!(method, "textDocument/references" | "textDocument/rename") {
            self.refresh();
        }
        match method {
            "textDocument/completion" => self.completion(from_value(params)?),
            "textDocument/hover" => self.hover(from_value(params)?),
            "textDocument/definition" => self.definition(from_value(params)?),
            "textDocument/references" => self.references(from_value(params)?),
            "textDocument/prepareRename" => self.prepare_rename(from_value(params)?),
            "textDocument/rename" => self.rename(from_value(params)?),
            "textDocument/codeAction" => self.code_actions(from_value(params)?),
            _ => Err(Refusal(ErrorCode::MethodNotFound, format!("unknown method `{method}`"))),
        }
    }

    fn completion(&self, at: lsp::TextDocumentPositionParams) -> Answer {
        let (file, lines, offset) = self.cursor(&at)?;
        let (span, choices) = completion::complete(&self.project, file, offset).unwrap_or_default();
        let range = lines.range(&span);
        let item = |(rank, choice): (usize, Completion)| {
            let is_snippet = self.client.takes_snippets && choice.insertion.0.len() > 1;
            let new_text =
                if is_snippet { snippet(&choice.insertion) } else { choice.insertion.0.concat() };
            lsp::CompletionItem {
                label: choice.label,
                kind: Some(item_kind(choice.kind)),
                detail: Some(choice.detail),
                documentation: choice.documentation.map(|text| markdown(text).into()),
                sort_text: Some(format!("{rank:05}")),
                insert_text_format: is_snippet.then_some(lsp::InsertTextFormat::Snippet),
                text_edit: Some(lsp::TextEdit { range, new_text }.into()),
                ..lsp::CompletionItem::default()
            }
        };
        Ok(to_string(&Vec::from_iter(choices.into_iter().enumerate().map(item)))?)
    }

    fn hover(&self, at: lsp::TextDocumentPositionParams) -> Answer {
        let (file, lines, offset) = self.cursor(&at)?;
        let hover = hover::hover(&self.project, file, offset).map(|(span, text)| lsp::Hover {
            contents: markdown(text).into(),
            range: Some(lines.range(&span)),
        });
        Ok(to_string(&hover)?)
    }

    fn definition(&self, at: lsp::TextDocumentPositionParams) -> Answer {
        let (file, _, offset) = self.cursor(&at)?;
        let site = navigation::definition(&self.project, file, offset);
        Ok(to_string(&self.locations(site.as_slice()).first())?)
    }

    fn references(&self, params: lsp::ReferenceParams) -> Answer {
        let (file, _, offset) = self.cursor(&params.text_document_position_params)?;
        let sites =
            navigation::references(&self.project, file, offset, params.context.include_declaration);
        Ok(to_string(&self.locations(&sites))?)
    }

    fn prepare_rename(&self, at: lsp::TextDocumentPositionParams) -> Answer {
        let (file, lines, offset) = self.cursor(&at)?;
        let subject = Subject::at(&self.project, file, offset).map_err(failed)?;
        Ok(json!({ "range": lines.range(&subject.span), "placeholder": subject.name }).to_string())
    }

    fn rename(&self, params: lsp::RenameParams) -> Answer {
        let (file, _, offset) = self.cursor(&params.text_document_position_params)?;
        let subject = Subject::at(&self.project, file, offset).map_err(failed)?;
        let renaming = subject.rename(&self.project, &params.new_name).map_err(failed)?;
        if renaming.moved.is_some() && self.client.cannot_move_files {
            return Err(failed(
                "a behaviour is named by its file, which this editor can't move".into(),
            ));
        }
        let moved = renaming.moved.as_ref().map(|(old, new)| (*old, new.as_path()));
        Ok(to_string(&self.edit(&renaming.sites, &params.new_name, moved))?)
    }

    fn code_actions(&self, params: lsp::CodeActionParams) -> Answer {
        let file = self.file(&params.text_document.uri)?;
        let lines = self.lines(file);
        let is_wanted = |kind: &lsp::CodeActionKind| *kind == lsp::CodeActionKind::QuickFix;
        if params.context.only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
            return Ok("[]".into());
        }
        // The cursor may be anywhere on the fault's line.
        let is_asked = |problem: &&Problem| {
            let range = lines.range(&problem.span);
            range.start.line <= params.range.end.line && params.range.start.line <= range.end.line
        };
        let action = |problem: &Problem| {
            let faulty =
                problem.elsewhere.as_ref().map_or(Some(file), |path| self.project.file(path))?;
            let fix = problem.fault.fix(&faulty.source).filter(|_| !faulty.source.is_built_in())?;
            let mut title = problem.fault.hint.clone()?;
            title.get_mut(..1).map(str::make_ascii_uppercase);
            title.extend(problem.elsewhere.iter().map(|_| format!(" (in {})", faulty.title())));
            Some(lsp::CodeAction {
                title,
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![self.diagnostic(&lines, problem)]),
                is_preferred: Some(true),
                edit: Some(self.edit(&[(faulty, fix.span)], &fix.text, None)),
                ..lsp::CodeAction::default()
            })
        };
        let documents = self.documents.iter().filter(|document| document.path == file.path());
        let mut problems = Vec::from_iter(documents.flat_map(|it| it.problems()).filter(is_asked));
        let asked = lines.span(params.range);
        problems.sort_by_key(|it| it.span.end < asked.start || asked.end < it.span.start);
        Ok(to_string(&Vec::from_iter(problems.into_iter().filter_map(action)))?)
    }

    /// Writes `text` at each site, and then moves a file.
    fn edit(
        &self,
        sites: &[Site],
        text: &str,
        moved: Option<(&Path, &Path)>,
    ) -> lsp::WorkspaceEdit {
        let by_file = sites.chunk_by(|a, b| ptr::eq(a.0, b.0)).map(|sites| {
            let (path, lines) = (sites[0].0.path(), self.lines(sites[0].0));
            let edit = |(_, span): &Site| lsp::TextEdit {
                range: lines.range(span),
                new_text: text.into(),
            };
            (path, Vec::from_iter(sites.iter().map(edit)))
        });
        if !self.client.takes_document_changes && moved.is_none() {
            let changes = by_file.map(|(path, edits)| (self.uri(path), edits)).collect();
            return lsp::WorkspaceEdit { changes: Some(changes), ..lsp::WorkspaceEdit::default() };
        }
        let edited = by_file.map(|(path, edits)| {
            let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
                version: self.documents.iter().find(|it| it.path == path).map(|it| it.version),
                text_document_identifier: lsp::TextDocumentIdentifier { uri: self.uri(path) },
            };
            lsp::TextDocumentEdit {
                text_document,
                edits: edits.into_iter().map(Into::into).collect(),
            }
            .into()
        });
        let moved = moved.map(|(old, new)| {
            let (old_uri, new_uri) = (self.uri(old), self.uri(new));
            lsp::RenameFile { old_uri, new_uri, options: None, annotation_id: None }.into()
        });
        let document_changes = Some(edited.chain(moved).collect());
        lsp::WorkspaceEdit { document_changes, ..lsp::WorkspaceEdit::default() }
    }

    fn file(&self, uri: &lsp::Uri) -> Result<&File, Refusal> {
        let unknown = || Refusal(ErrorCode::InvalidParams, format!("{uri} is not open"));
        self.project.file(&uri::to_path(uri)).ok_or_else(unknown)
    }

    fn cursor(
        &self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Result<(&File, Lines<'_>, usize), Refusal> {
        let file = self.file(&at.text_document.uri)?;
        let lines = self.lines(file);
        let offset = lines.offset(at.position);
        Ok((file, lines, offset))
    }

    pub(super) fn lines<'a>(&self, file: &'a File) -> Lines<'a> {
        Lines::new(file.text(), self.client.encoding)
    }

    fn uri(&self, path: &Path) -> lsp::Uri {
        let open = self.documents.iter().find(|document| document.path == path);
        open.map_or_else(|| uri::from_path(path), |document| document.uri.clone())
    }

    pub(super) fn location(
        &self,
        file: &File,
        lines: &Lines,
        span: &Range<usize>,
    ) -> Option<lsp::Location> {
        Some(lsp::Location { uri: self.uri(&self.client.path_of(file)?), range: lines.range(span) })
    }

    fn locations(&self, sites: &[Site]) -> Vec<lsp::Location> {
        let in_file = |sites: &[Site]| {
            let lines = self.lines(sites[0].0);
            Vec::from_iter(
                sites.iter().filter_map(|(file, span)| self.location(file, &lines, span)),
            )
        };
        sites.chunk_by(|a, b| ptr::eq(a.0, b.0)).flat_map(in_file).collect()
    }
}

fn failed(cause: String) -> Refusal {
    Refusal(ErrorCode::RequestFailed, cause)
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

/// With a tab stop for each blank.
fn snippet(insertion: &Insertion) -> String {
    let piece = |(index, text): (usize, &String)| match index {
        0 => text.clone(),
        _ => format!("${index}{text}"),
    };
    insertion.0.iter().enumerate().map(piece).collect()
}

fn item_kind(kind: Kind) -> lsp::CompletionItemKind {
    use lsp::CompletionItemKind as Item;
    match kind {
        Kind::Field => Item::Field,
        Kind::Word => Item::EnumMember,
        Kind::Function => Item::Function,
        Kind::Brackets => Item::Snippet,
        Kind::Name(NameKind::Param) => Item::Variable,
        Kind::Name(NameKind::Behaviour) => Item::Class,
        Kind::Name(NameKind::Level) => Item::File,
        Kind::Name(NameKind::Signal) => Item::Event,
        Kind::Name(_) => Item::Value,
    }
}
