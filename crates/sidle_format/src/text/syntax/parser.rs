//! Builds a tree from any text at all.
//!
//! Invariant: where the brackets balance, they alone give the structure. Indentation is asked only
//! where the missing and the spare ones belong, so that a slip costs none of the fields after it.

use std::iter::Peekable;
use std::ops::Range;

use super::tokens::{Dialect, Tokens, between_quotes, is_word};
use super::{Entry, Flaw, FlawKind, Span, Tree};
use crate::Fix;

const OPENERS: [&str; 3] = ["(", "[", "{"];
const CLOSERS: [&str; 3] = [")", "]", "}"];

/// A bracket that is open.
struct Frame {
    entry: usize,
    /// Its place in [`OPENERS`].
    kind: usize,
    /// Of the line that it is on.
    indent: usize,
    commas: u32,
    /// Where the last item ends, unless a comma has followed it.
    unseparated: Option<usize>,
    /// Where the last item ends, or else the bracket.
    end: usize,
}

struct Parser<'a> {
    text: &'a str,
    dialect: Dialect,
    tokens: Peekable<Tokens<'a>>,
    tree: Tree,
    root: Frame,
    frames: Vec<Frame>,
    /// For each kind of bracket, how many of `frames` are of it.
    open: [usize; 3],
    /// For each kind, the closers that the text lacks; below 0, that it has too many.
    lacking: [isize; 3],
    /// The same, as far as this pass has counted.
    counted: [isize; 3],
    /// Where the last token ends, and the indentation of its line.
    read: usize,
    indent: usize,
}

/// The tree of the text from `start` on.
pub(super) fn parse(text: &str, start: usize, dialect: Dialect) -> Tree {
    let text = &text[..text.floor_char_boundary(u32::MAX as usize)];
    match Parser::new(text, start, dialect, [0; 3]).run() {
        (tree, [0, 0, 0]) => tree,
        (_, lacking) => Parser::new(text, start, dialect, lacking).run().0,
    }
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, start: usize, dialect: Dialect, lacking: [isize; 3]) -> Self {
        let head = Span::of(start..start);
        let root = Entry { key: head, head, end: text.len() as u32, ..Entry::default() };
        Self {
            text,
            dialect,
            tokens: Tokens::new(text, start, dialect).peekable(),
            tree: Tree { entries: vec![root], flaw: None, is_balanced: lacking == [0; 3], dialect },
            root: Frame { entry: 0, kind: 0, indent: 0, commas: 0, unseparated: None, end: start },
            frames: Vec::new(),
            open: [0; 3],
            lacking,
            counted: [0; 3],
            read: start,
            indent: 0,
        }
    }

    fn run(mut self) -> (Tree, [isize; 3]) {
        while let Some((token, starts_line)) = self.advance() {
            match &self.text[token.clone()] {
                "," if self.frame().unseparated.take().is_some() => self.frame().commas += 1,
                "," | ":" => self.flaw(FlawKind::Unexpected, token.clone(), token, ""),
                text => match CLOSERS.iter().position(|&closer| closer == text) {
                    Some(kind) => self.closer(token, kind, starts_line),
                    None => self.item(token, starts_line),
                },
            }
        }
        if let Some(frame) = self.frames.last() {
            let closers = String::from_iter(self.frames.iter().rev().map(|it| CLOSERS[it.kind]));
            self.flaw(FlawKind::Truncated, self.opener(frame), self.read..self.read, &closers);
        }
        while !self.frames.is_empty() {
            self.close(None);
        }
        self.tree.entries[0].after = self.tree.entries.len() as u32;
        (self.tree, self.counted)
    }

    /// The next token, and whether it is the first of its line.
    fn advance(&mut self) -> Option<(Range<usize>, bool)> {
        let token = self.tokens.next()?;
        let indent = self.indent_between(self.read, token.start);
        (self.read, self.indent) = (token.end, indent.unwrap_or(self.indent));
        if let Some((inside, false)) = between_quotes(&self.text[token.clone()]) {
            let quote = &self.text[token.start + inside.start - 1..][..1];
            self.flaw(FlawKind::Unterminated, token.clone(), token.end..token.end, quote);
        }
        Some((token, indent.is_some()))
    }

    /// The indentation of a token at `to`, if a line has begun since `from`.
    fn indent_between(&self, from: usize, to: usize) -> Option<usize> {
        self.text.as_bytes()[from..to].iter().rev().position(|&byte| byte == b'\n')
    }

    fn peek(&mut self) -> &'a str {
        self.tokens.peek().map_or("", |token| &self.text[token.clone()])
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().unwrap_or(&mut self.root)
    }

    fn opener(&self, frame: &Frame) -> Range<usize> {
        let at = self.tree.entries[frame.entry].opener.unwrap_or_default() as usize;
        at..at + 1
    }

    fn flaw(&mut self, kind: FlawKind, at: Range<usize>, span: Range<usize>, text: &str) {
        let noticed = self.read;
        self.tree.flaw.get_or_insert_with(|| Flaw {
            kind,
            at,
            noticed,
            fix: Fix { span, text: text.into() },
        });
    }

    fn item(&mut self, first: Range<usize>, starts_line: bool) {
        if starts_line {
            self.close_from_indent(self.indent);
        }
        let is_key = !OPENERS.contains(&&self.text[first.clone()]) && self.peek() == ":";
        let Frame { entry: parent, commas: position, unseparated, kind, .. } = *self.frame();
        if let Some(end) = unseparated.filter(|_| parent > 0)
            && (is_key || starts_line || OPENERS[kind] == "[")
        {
            self.flaw(FlawKind::Unexpected, first.clone(), end..end, ",");
        }
        let key = if is_key { first.clone() } else { first.start..first.start };
        let value = if is_key { self.value_after_colon() } else { first };
        let is_bracket = OPENERS.contains(&&self.text[value.clone()]);
        let head = if is_bracket { value.start..value.start } else { value.clone() };
        let opener = match is_word(&self.text[head.clone()]) && OPENERS.contains(&self.peek()) {
            true => self.advance().map(|(opener, _)| opener),
            false => is_bracket.then_some(value),
        };
        let (entry, end) = (self.tree.entries.len(), self.read);
        self.tree.entries.push(Entry {
            key: Span::of(key),
            head: Span::of(head),
            opener: opener.as_ref().map(|opener| opener.start as u32),
            end: end as u32,
            parent: parent as u32,
            after: entry as u32 + 1,
            position,
            is_closed: false,
        });
        let kind =
            opener.and_then(|at| OPENERS.iter().position(|&it| it == &self.text[at.clone()]));
        let Some(kind) = kind else { return self.ended(end) };
        self.open[kind] += 1;
        self.counted[kind] += 1;
        self.frames.push(Frame {
            entry,
            kind,
            indent: self.indent,
            commas: 0,
            unseparated: None,
            end,
        });
    }

    /// Its first token, or an empty span if it is yet to be written.
    fn value_after_colon(&mut self) -> Range<usize> {
        self.advance();
        let missing = self.read..self.read;
        let Some(next) = self.tokens.peek().cloned() else { return missing };
        let is_next_key = self.indent_between(self.read, next.start).is_some()
            && self.tokens.clone().nth(1).is_some_and(|after| &self.text[after] == ":");
        if is_next_key || matches!(self.peek(), "," | ":" | ")" | "]" | "}") {
            return missing;
        }
        self.advance();
        next
    }

    fn ended(&mut self, end: usize) {
        let frame = self.frame();
        (frame.end, frame.unseparated) = (end, Some(end));
    }

    fn closer(&mut self, token: Range<usize>, kind: usize, starts_line: bool) {
        self.counted[kind] -= 1;
        if starts_line && self.frame().kind == kind {
            self.close_from_indent(self.indent + 1);
        }
        let Some(&Frame { kind: inner, indent, .. }) = self.frames.last() else {
            return self.flaw(FlawKind::Unexpected, token.clone(), token, "");
        };
        let is_spare = self.lacking[kind] < 0;
        if is_spare && inner != kind && self.lacking[inner] > 0 {
            (self.lacking[kind], self.lacking[inner]) =
                (self.lacking[kind] + 1, self.lacking[inner] - 1);
            self.flaw(FlawKind::Mismatched, self.innermost(), token.clone(), CLOSERS[inner]);
        } else if self.open[kind] == 0 || (is_spare && (inner != kind || self.goes_on(indent))) {
            self.lacking[kind] += 1;
            return self.flaw(FlawKind::Unopened, token.clone(), token, "");
        } else {
            while self.frames.last().is_some_and(|frame| frame.kind != kind) {
                self.close_unclosed(FlawKind::Mismatched);
            }
        }
        self.close(Some(token.end));
    }

    /// Whether the next line is still inside a bracket that was opened at this indentation.
    fn goes_on(&self, indent: usize) -> bool {
        let next = self.tokens.clone().take(2).find(|token| &self.text[token.clone()] != ",");
        let next = next.and_then(|next| self.indent_between(self.read, next.start));
        self.indent > indent && next.is_some_and(|next| next > indent || self.frames.len() == 1)
    }

    fn innermost(&self) -> Range<usize> {
        self.opener(self.frames.last().unwrap_or(&self.root))
    }

    /// Closes the brackets that lack a closer and were opened on a line indented so far or more.
    fn close_from_indent(&mut self, indent: usize) {
        while let [_, .., frame] = &self.frames[..]
            && self.dialect == Dialect::Ron
            && self.lacking[frame.kind] > 0
            && frame.indent >= indent.max(1)
        {
            self.close_unclosed(FlawKind::Unclosed);
        }
    }

    fn close_unclosed(&mut self, flaw: FlawKind) {
        let Frame { kind, end, unseparated, commas, .. } = *self.frame();
        self.flaw(flaw, self.innermost(), end..end, CLOSERS[kind]);
        self.lacking[kind] = (self.lacking[kind] - 1).max(0);
        self.close(None);
        // The comma after its last item is really the one after itself.
        if unseparated.is_none() && commas > 0 {
            let outer = self.frame();
            (outer.unseparated, outer.commas) = (None, outer.commas + 1);
        }
    }

    /// `end` is that of the closer, if there is one.
    fn close(&mut self, end: Option<usize>) {
        let Some(frame) = self.frames.pop() else { return };
        self.open[frame.kind] -= 1;
        let after = self.tree.entries.len() as u32;
        let entry = &mut self.tree.entries[frame.entry];
        (entry.after, entry.is_closed) = (after, end.is_some());
        entry.end = end.unwrap_or(frame.end) as u32;
        self.ended(end.unwrap_or(frame.end));
    }
}
