//! A file's syntax tree, with spans. Any text has one, however broken or unfinished.
//!
//! `ron` keeps no positions for what it reads, so messages and the language server ask the tree.
//! It is built when it is first asked for, which a sound file never does.
//!
//! ```
//! let source = sidle_format::Source::new("guard.ron", "(move: Step(speed: ), tags: [\"guard\"");
//! let top = source.syntax().top().unwrap();
//! assert_eq!(top.field("move").unwrap().head(), "Step");
//! assert_eq!(top.field("tags").unwrap().item(0).unwrap().head(), "\"guard\"");
//! ```

mod parser;
mod tokens;

use std::iter::successors;
use std::ops::Range;

pub(crate) use self::tokens::is_word;
use self::tokens::{Dialect, Tokens};
use crate::Fix;

/// The nodes of a file or of a formula. It is flat, so no depth of nesting can overflow the stack.
pub struct Tree {
    /// Each before those inside it. The first stands for the whole text.
    entries: Vec<Entry>,
    flaw: Option<Flaw>,
    /// Whether it has as many closers as openers, of each kind.
    is_balanced: bool,
    dialect: Dialect,
}

#[derive(Default)]
struct Entry {
    /// Empty, and where the value starts, if it has none.
    key: Span,
    head: Span,
    opener: Option<u32>,
    end: u32,
    parent: u32,
    /// The first entry that isn't inside this one.
    after: u32,
    position: u32,
    is_closed: bool,
}

/// Half the size of a `Range<usize>`, since a level may list millions of actors.
#[derive(Clone, Copy, Default)]
struct Span(u32, u32);

impl Span {
    fn of(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }

    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

/// The first slip of punctuation in a text.
pub(crate) struct Flaw {
    pub kind: FlawKind,
    /// The token to blame.
    pub at: Range<usize>,
    /// The end of the token that gave it away.
    pub noticed: usize,
    pub fix: Fix,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FlawKind {
    /// A comma or a colon too many or too few.
    Unexpected,
    /// A string with no second quote.
    Unterminated,
    /// A bracket that the lines after it have left.
    Unclosed,
    /// A bracket that meets a closer of another kind.
    Mismatched,
    /// A bracket that is open at the end of the text.
    Truncated,
    /// A closer too many.
    Unopened,
}

impl Tree {
    pub(crate) fn of_file(text: &str) -> Self {
        parser::parse(text, 0, Dialect::Ron)
    }

    /// The tree of the formula at `span` of a file's text.
    pub fn of_formula(text: &str, span: Range<usize>) -> Self {
        parser::parse(&text[..span.end], span.start, Dialect::Formula)
    }

    /// The node that stands for all of it. `text` is the one that it was built from.
    pub fn root<'a>(&'a self, text: &'a str) -> Node<'a> {
        Node { text: &text[..self.entries[0].end as usize], tree: self, index: 0 }
    }
}

/// One value, with the key before it and the brackets after it: `key: Head(…)`. Any part may be missing.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    text: &'a str,
    tree: &'a Tree,
    index: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    fn with(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Its place among the tree's nodes, in the order that they are written. The root's is 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// Where the field's name or the table's key is.
    pub fn key_span(self) -> Option<Range<usize>> {
        Some(self.entry().key.range()).filter(|key| !key.is_empty())
    }

    /// The field's name or the table's key, as written.
    pub fn key(self) -> Option<&'a str> {
        self.key_span().map(|key| self.text[key].trim_start_matches("r#"))
    }

    /// Where its word or its literal is. That is empty if the value is missing, or starts with a bracket.
    pub fn head_span(self) -> Range<usize> {
        self.entry().head.range()
    }

    /// Its word or its literal, as written.
    pub fn head(self) -> &'a str {
        &self.text[self.head_span()]
    }

    /// Its opening bracket.
    pub fn bracket(self) -> Option<char> {
        self.entry().opener.map(|at| char::from(self.text.as_bytes()[at as usize]))
    }

    /// Where its value is, brackets and all.
    pub fn span(self) -> Range<usize> {
        self.head_span().start..self.entry().end as usize
    }

    /// Where it starts, with its key.
    pub fn start(self) -> usize {
        self.entry().key.0 as usize
    }

    /// Its value's first token.
    pub fn first_token(self) -> Range<usize> {
        self.opener().filter(|_| self.head().is_empty()).unwrap_or(self.head_span())
    }

    /// How many commas come before it, between the brackets that it is in.
    pub fn position(self) -> usize {
        self.entry().position as usize
    }

    /// What it is inside. Only the root has none.
    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.with(self.entry().parent as usize))
    }

    /// Itself, and then each node that it is inside.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.parent())
    }

    /// What stands between its brackets.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside =
            move |index: usize| (index < self.entry().after as usize).then(|| self.with(index));
        successors(inside(self.index + 1), move |child| inside(child.entry().after as usize))
    }

    /// All that is inside it, in the order written.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().after as usize).map(move |index| self.with(index))
    }

    /// The value that the file consists of.
    pub fn top(self) -> Option<Self> {
        self.with(0).children().next()
    }

    /// One of its items, counted from 0, looking through a `Some(…)`.
    pub fn item(self, position: usize) -> Option<Self> {
        self.unwrapped().children().find(|child| child.position() == position)
    }

    /// One of its fields, looking through a `Some(…)`.
    pub fn field(self, name: &str) -> Option<Self> {
        let is_named = |key: &str| key == name || key.replace("behavior", "behaviour") == name;
        self.unwrapped().children().find(|child| child.key().is_some_and(is_named))
    }

    fn unwrapped(self) -> Self {
        self.children().next().filter(|_| self.head() == "Some").unwrap_or(self)
    }

    /// The tree's innermost node that has the byte at `offset`, in its key or its value.
    pub fn at(self, offset: usize) -> Self {
        let last = self.last_before(offset + 1);
        last.ancestors().find(|node| offset < node.span().end).unwrap_or(self.with(0))
    }

    /// The tree's last node that starts before `offset`.
    pub(crate) fn last_before(self, offset: usize) -> Self {
        let before = self.tree.entries.partition_point(|entry| (entry.key.0 as usize) < offset);
        self.with(before.saturating_sub(1))
    }

    /// The tree's innermost node whose brackets are open at `offset`.
    pub(crate) fn around(self, offset: usize) -> Option<Self> {
        self.last_before(offset).ancestors().find(|node| {
            node.opener().is_some_and(|opener| opener.start < offset) && offset < node.span().end
        })
    }

    pub(crate) fn opener(self) -> Option<Range<usize>> {
        self.entry().opener.map(|at| at as usize..at as usize + 1)
    }

    /// Whether its bracket has a closer.
    pub(crate) fn is_closed(self) -> bool {
        self.entry().is_closed
    }

    /// Whether the tree's text has as many closers as openers.
    pub(crate) fn is_balanced(self) -> bool {
        self.tree.is_balanced
    }

    /// The tree's first flaw.
    pub(crate) fn flaw(self) -> Option<&'a Flaw> {
        self.tree.flaw.as_ref()
    }

    /// The tree's tokens that end after `offset`.
    pub(crate) fn tokens_from(self, offset: usize) -> impl Iterator<Item = Range<usize>> {
        let tokens = Tokens::new(self.text, self.last_before(offset).start(), self.tree.dialect);
        tokens.skip_while(move |token| token.end <= offset)
    }

    /// The tree's last token that starts before `offset`.
    pub(crate) fn token_before(self, offset: usize) -> Option<Range<usize>> {
        let tokens = self.tokens_from(self.last_before(offset).start());
        tokens.take_while(|token| token.start < offset).last()
    }

    /// The tree's text at `span`, on one line and without its comments.
    pub fn one_line(self, span: Range<usize>) -> String {
        let tokens = self.tokens_from(span.start).take_while(|token| token.start < span.end);
        let spaced = |token| [token, if matches!(token, "," | ":") { " " } else { "" }];
        tokens.flat_map(|token| spaced(&self.text[token])).collect()
    }
}

/// Where the inside of the string or the character at `token` is. Its second quote may be missing.
pub fn between_quotes(text: &str, token: Range<usize>) -> Option<Range<usize>> {
    let (inside, _) = tokens::between_quotes(&text[token.clone()])?;
    Some(token.start + inside.start..token.start + inside.end)
}
