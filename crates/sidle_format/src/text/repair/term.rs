//! A node of the syntax tree as the text that edits are made of: a word and its arguments.

use std::ops::Range;

use crate::Source;
use crate::syntax::Node;

/// `Word(a, key: b)`, a token on its own, or brackets with no word before them.
#[derive(Clone)]
pub(super) struct Term<'a> {
    pub span: Range<usize>,
    pub text: &'a str,
    /// The token before the brackets, or the only one. Empty if it starts with a bracket.
    pub word: &'a str,
    /// The opening bracket, if it has any.
    pub bracket: Option<char>,
    pub arguments: Vec<Argument<'a>>,
}

/// All that stands between two commas.
#[derive(Clone)]
pub(super) struct Argument<'a> {
    /// With its key.
    pub span: Range<usize>,
    pub key: Option<&'a str>,
    pub value: &'a str,
}

impl<'a> Term<'a> {
    /// The term that starts with the first token from `at` on. `None` if there is none, or its brackets never close.
    pub fn at(source: &'a Source, at: usize) -> Option<Self> {
        let token = source.syntax().tokens_from(at).next()?;
        let node = source.syntax().at(token.start);
        if node.key_span().as_ref() == Some(&token) {
            let text = &source.text()[token.clone()];
            return Some(Self { span: token, text, word: text, bracket: None, arguments: vec![] });
        }
        Self::of(source.text(), node).filter(|term| term.span.start == token.start)
    }

    /// The innermost term whose brackets are open at `at`.
    pub fn around(source: &'a Source, at: usize) -> Option<Self> {
        Self::of(source.text(), source.syntax().around(at)?)
    }

    fn of(file: &'a str, node: Node<'a>) -> Option<Self> {
        let argument = |parts: &[Node]| {
            let (first, end) = (parts[0], parts[parts.len() - 1].span().end);
            let key = first.key_span().map(|key| &file[key]);
            Argument { span: first.start()..end, key, value: &file[first.span().start..end] }
        };
        let children = Vec::from_iter(node.children());
        let is_whole = node.index() > 0 && node.is_closed() == node.bracket().is_some();
        is_whole.then(|| Self {
            span: node.span(),
            text: &file[node.span()],
            word: node.head(),
            bracket: node.bracket(),
            arguments: children
                .chunk_by(|a, b| a.position() == b.position())
                .map(argument)
                .collect(),
        })
    }

    /// The values of its arguments, without their keys.
    pub fn values(&self) -> Vec<&'a str> {
        self.arguments.iter().map(|argument| argument.value).collect()
    }

    /// Its arguments, keys and all.
    pub fn inside(&self) -> &'a str {
        let brackets = self.text[self.word.len()..].trim_start();
        brackets.get(1..brackets.len().saturating_sub(1)).unwrap_or_default()
    }

    /// Its text, with the part of the file at `span` replaced.
    pub fn replacing(&self, span: Range<usize>, text: &str) -> String {
        let before = &self.text[..span.start - self.span.start];
        [before, text, &self.text[span.end - self.span.start..]].concat()
    }
}
