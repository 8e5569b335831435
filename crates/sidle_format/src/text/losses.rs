//! What mending has had to leave out of a file, and the errors that this would cause elsewhere.

use std::ops::Range;

use super::syntax::{Node, between_quotes, is_word};
use crate::{ActorName, Diagnostic};

#[derive(Default)]
pub(super) struct Losses {
    /// Those that the lost text may have declared.
    names: Vec<String>,
    fields: Vec<String>,
    /// Those of them that lacked their colon, and so will be reported missing.
    colonless: Vec<String>,
    /// Lines of the original whose quotes or brackets can't be trusted.
    lines: Vec<Range<usize>>,
}

impl Losses {
    /// Notes the names in quotes at `span` of a node's file.
    pub fn add_names(&mut self, node: Node, span: &Range<usize>, text: &str) {
        let tokens = node.tokens_from(span.start).take_while(|token| token.end <= span.end);
        self.names
            .extend(tokens.filter_map(|token| Some(text[between_quotes(text, token)?].into())));
    }

    /// Notes a node's key, or the word that would be that but for a missing colon.
    pub fn add_field(&mut self, node: Node) {
        let word = Some(node.head()).filter(|word| node.key().is_none() && is_word(word));
        self.colonless.extend(word.map(Into::into));
        self.fields.extend(node.key().or(word).map(Into::into));
    }

    pub fn add_line(&mut self, line: Range<usize>, text: &str) {
        let words = text[line.clone()].split(|c: char| !c.is_alphanumeric() && c != '_');
        self.names.extend(words.filter(|word| !word.is_empty()).map(Into::into));
        self.lines.push(line);
    }

    /// Whether a syntax error of the original may come of these.
    pub fn explain_syntax(&self, error: &Diagnostic) -> bool {
        let is_on_line =
            |span: Range<usize>| self.lines.iter().any(|line| line.contains(&span.start));
        let is_colonless = |name| self.colonless.iter().any(|field| field == name);
        let is_missed =
            error.message.starts_with("missing") && error.quoted().take(1).any(is_colonless);
        is_missed || error.span().is_some_and(is_on_line)
    }

    /// The same for an error in what it means.
    pub fn explain_meaning(&self, error: &Diagnostic) -> bool {
        let is_lost = |name| self.names.iter().any(|lost| lost == ActorName::split(name).0);
        // Any of them may, if it is unknown what a behaviour starts from.
        let mut words = error.message.split([' ', ',']).chain(error.quoted()).chain(["extends"]);
        words.any(|word| self.fields.iter().any(|field| field == word))
            || (error.message.starts_with("unknown") && error.quoted().take(1).any(is_lost))
            || self.explain_syntax(error)
    }
}
