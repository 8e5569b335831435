//! Finds every syntax error in a file. `ron` stops at the first, so each is mended in a copy, which is then read again.
//!
//! Invariant: an error is reported only about what the file's author wrote, never about a mend.

use std::cmp::Reverse;
use std::ops::Range;

use super::losses::Losses;
use super::parse::newer_version;
use super::syntax::Node;
use crate::schema::{Form, Shape};
use crate::{Diagnostic, FileKind, Fix, Source, limits};

/// Mending reads about so many bytes at most, so a very large file gets fewer rounds.
const MOST_BYTES: usize = 64 << 20;

/// A file, its syntax errors, and a copy that is rid of them.
pub(crate) struct Mended {
    original: Source,
    pub copy: Source,
    /// Each change to the copy, earliest first.
    changes: Vec<Fix>,
    losses: Losses,
    /// False if mending had to give up.
    parses: bool,
    pub errors: Vec<Diagnostic>,
}

impl Mended {
    /// `read` gives the first syntax error of a file of this kind.
    pub fn new(source: &Source, kind: FileKind, read: fn(&Source) -> Option<Diagnostic>) -> Self {
        let (original, copy) = (source.clone(), source.clone());
        let mut mended = Self {
            original,
            copy,
            changes: vec![],
            losses: Losses::default(),
            parses: false,
            errors: vec![],
        };
        let rounds = (MOST_BYTES / source.text().len().max(1)).clamp(1, 3 * limits::ERRORS);
        // Where the last error was, if its mend was a guess.
        let mut guessed_at = None;
        for _ in 0..rounds {
            let Some(error) = read(&mended.copy) else { return Self { parses: true, ..mended } };
            let Some(span) = error.span() else { break };
            let own = mended.traced(error.clone()).filter(|own| {
                own.span().map(|span| span.start) != guessed_at
                    && !mended.follows_change(&span)
                    && !mended.losses.explain_syntax(own)
            });
            let (punctuation, proposed) = (mended.punctuation(&span), error.fix(&mended.copy));
            if let Some(own) = own.clone() {
                guessed_at = own.span().map(|span| span.start).filter(|_| punctuation.is_none());
                mended.report(own, punctuation.is_some() || proposed.is_some());
            }
            if mended.errors.len() == limits::ERRORS || newer_version(source).is_some() {
                break;
            }
            let fix = proposed.filter(|_| own.is_some()).or(punctuation);
            let Some(fix) = fix.or_else(|| mended.stand_in(kind, span.start)) else { break };
            mended.change(fix);
        }
        mended
    }

    /// After a quote or a bracket that is missing from an unknown place, the rest of its line is anyone's guess.
    fn report(&mut self, error: Diagnostic, has_fix: bool) {
        let (text, at) = (self.original.text(), error.span().map_or(0, |span| span.start));
        let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
        let lacks_quote = text[start..end].matches('"').count() % 2 == 1;
        if lacks_quote || !(has_fix || self.copy.syntax().is_balanced()) {
            self.losses.add_line(start..end, text);
        }
        self.errors.push(error);
    }

    /// An error in the copy as one in the original, unless it is in what a mend wrote.
    fn traced(&self, error: Diagnostic) -> Option<Diagnostic> {
        let Some(span) = error.span().filter(|_| !self.changes.is_empty()) else {
            return Some(error);
        };
        let fix =
            error.fix(&self.copy).and_then(|fix| Some(Fix { span: self.trace(fix.span)?, ..fix }));
        let error = error.moved(&self.original, self.trace(span)?);
        Some(fix.into_iter().fold(error, Diagnostic::fixed_by))
    }

    /// The same for an error in what the copy means, which may also come of what it has lost.
    pub fn blame(&self, error: Diagnostic) -> Option<Diagnostic> {
        self.traced(error).filter(|error| self.parses && !self.losses.explain_meaning(error))
    }

    /// Rids the copy of errors in what it means, each by its fix or with the entry of a list that has it.
    /// False, with nothing changed, if one can't be.
    pub fn set_aside(&mut self, errors: &[Diagnostic]) -> bool {
        let copy = self.copy.clone();
        let is_entry = |node: &Node| {
            node.bracket() == Some('(') && node.parent().and_then(Node::bracket) == Some('[')
        };
        let plan = |error: &Diagnostic| {
            let span = error.span().filter(|_| error.path == copy.path())?;
            match copy.syntax().at(span.start).ancestors().filter(is_entry).last() {
                Some(entry) => Some((removal(entry, entry.span().end, copy.text()), Some(entry))),
                None => Some((error.fix(&copy)?, None)),
            }
        };
        let Some(mut plans) = errors.iter().map(plan).collect::<Option<Vec<_>>>() else {
            return false;
        };
        plans.sort_by_key(|(fix, _)| Reverse(fix.span.start));
        plans.dedup_by(|(earlier, _), (later, _)| earlier.span.end > later.span.start);
        for (fix, entry) in plans {
            if let Some(entry) = entry {
                self.losses.add_names(entry, &fix.span, copy.text());
            }
            self.change(fix);
        }
        true
    }

    fn trace(&self, span: Range<usize>) -> Option<Range<usize>> {
        self.changes.iter().rev().try_fold(span, |span, change| {
            let written = change.span.start + change.text.len();
            let back = |at: usize| at - written + change.span.end;
            if span.start >= written {
                Some(back(span.start)..back(span.end))
            } else {
                (span.end <= change.span.start).then_some(span)
            }
        })
    }

    /// Whether it is at the bracket or the comma straight after the last change.
    fn follows_change(&self, span: &Range<usize>) -> bool {
        let text = self.copy.text();
        let Some(Fix { span: changed, text: written }) = self.changes.last() else { return false };
        let between = text.get(changed.start + written.len()..span.start);
        let is_word_changed = written.ends_with(char::is_alphanumeric);
        let marks: &[char] = if is_word_changed { &['(', ')', ']', '}', ','] } else { &[')', ','] };
        between.is_some_and(|it| it.trim().is_empty()) && text[span.start..].starts_with(marks)
    }

    /// The fix for a slip of punctuation that an error at `span` comes of.
    fn punctuation(&self, span: &Range<usize>) -> Option<Fix> {
        let flaw = self.copy.syntax().flaw()?;
        (flaw.noticed <= span.end || flaw.at.start == span.start).then(|| flaw.fix.clone())
    }

    /// Puts something harmless in place of the smallest part that has an error at `offset`.
    fn stand_in(&mut self, kind: FileKind, offset: usize) -> Option<Fix> {
        let copy = self.copy.clone();
        let (root, text) = (copy.syntax(), copy.text());
        let last = root.last_before(offset);
        let lacks_value =
            last.span().is_empty() && root.tokens_from(last.span().end).next()?.start == offset;
        let node = if lacks_value { last } else { root.at(offset) };
        let (shapes, parent) = (Shape::of_file(kind).of_nodes(root), node.parent()?);
        let shape = shapes[node.index()];
        if node.opener().is_some_and(|opener| opener.start == offset) {
            let inside = shape.inside(node);
            let fields =
                inside.required_samples(|name| !name.is_empty() && node.field(name).is_none());
            if let Some(text) = fields.filter(|fields| !fields.is_empty()) {
                return Some(Fix { span: offset + 1..offset + 1, text });
            }
        }
        if parent.index() == 0 {
            let top = root.top()?;
            return (node.index() != top.index())
                .then(|| Fix { span: top.span().end..text.len(), text: String::new() });
        }
        // With no comma between them, they are all one slip.
        let mut parts = parent.children().filter(|part| part.position() == node.position());
        let first = parts.next()?;
        let value = first.span().start..parts.last().unwrap_or(first).span().end;
        let shape = shapes[first.index()];
        let sample =
            shape.sample().filter(|it| offset >= value.start && *it != text[value.clone()]);
        // An unnamed argument can't be left out.
        let is_needed = parent.bracket() == Some('(')
            && first.key().is_none()
            && *shape.form() != Form::Unknown;
        if sample.is_none() && is_needed {
            return self.stand_in(kind, parent.span().start);
        }
        // Other words may depend on a word, as they do on a `body`.
        if sample.is_none()
            || (first.key().is_some() && matches!(shape.form(), Form::Words(..) | Form::Either(..)))
        {
            self.losses.add_field(first);
        }
        let fix = match sample {
            Some(text) => Fix { span: value, text },
            None => removal(first, value.end, text),
        };
        self.losses.add_names(first, &fix.span, text);
        Some(fix)
    }

    /// Makes a change, leaving as the author's what it has in common with the old text at either end.
    fn change(&mut self, fix: Fix) {
        let (old, new) = (&self.copy.text()[fix.span.clone()], &fix.text);
        let same = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
        let start: usize = old.chars().zip(new.chars()).map_while(same).sum();
        let (old, new) = (&old[start..], &new[start..]);
        let end: usize = old.chars().rev().zip(new.chars().rev()).map_while(same).sum();
        // A word is the mend's as a whole, even if only a letter of it has changed.
        let is_name = |c: char| c.is_alphanumeric() || "_\"'".contains(c);
        let start = fix.text[..start].trim_end_matches(is_name).len();
        let end = fix.text[fix.text.len() - end..].trim_start_matches(is_name).len();
        let text = fix.text[start..fix.text.len() - end].to_owned();
        let change = Fix { span: fix.span.start + start..fix.span.end - end, text };
        self.copy = change.apply(&self.copy);
        self.changes.push(change);
    }
}

/// Takes out the item that starts with `node` and ends at `end`, with its comma.
fn removal(node: Node, end: usize, text: &str) -> Fix {
    let comma = node.tokens_from(end).next().filter(|token| &text[token.clone()] == ",");
    Fix { span: node.start()..comma.map_or(end, |comma| comma.end), text: String::new() }
}
