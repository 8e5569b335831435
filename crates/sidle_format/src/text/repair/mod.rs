//! Finds what to write in place of text that doesn't parse.
//!
//! It tries likely [edits](edits) and parses the file again after each, so the parser alone knows
//! the language's words and their arguments.
//!
//! Invariant: a form is suggested only if the parser reads past it.

mod edits;
mod synonyms;
mod term;

use std::collections::VecDeque;
use std::ops::Range;

use self::edits::{Edit, Editor};
pub(super) use self::synonyms::is_synonym;
use super::parse::SyntaxError;
use crate::{Fix, Source};

/// Parses a file of the kind at hand, and gives its first error.
pub(super) type Reparse<'a> = &'a dyn Fn(&Source) -> Option<SyntaxError>;

const MOST_EDITS: usize = 4;
/// The search reads about so many bytes at most, so a large file gets fewer tries.
const MOST_BYTES: usize = 4 << 20;
/// A longer form isn't worth showing.
const LONGEST_FORM: usize = 120;

/// The file after some edits.
struct EditedFile {
    source: Source,
    /// The text that the edits have written.
    changed: Range<usize>,
    edits: Vec<Edit>,
}

/// The form that works, by the fewest edits: a hint that gives it, and the change to the file.
pub(super) fn find(
    source: &Source,
    error: &SyntaxError,
    reparse: Reparse,
) -> Option<(String, Fix)> {
    let tries = (MOST_BYTES / source.text().len().max(1)).clamp(8, 300);
    let unedited = EditedFile { source: source.clone(), changed: 0..0, edits: Vec::new() };
    let edits = Editor::new(source, error, reparse, true).edits();
    // Edits wait unapplied, since each draft is a copy of the file.
    let mut queue = VecDeque::from_iter(edits.into_iter().map(|edit| (0, edit)));
    let mut drafts = vec![unedited];
    for _ in 0..tries {
        let (parent, edit) = queue.pop_front()?;
        let draft = drafts[parent].with(edit);
        let Some(error) = reparse(&draft.source).filter(|error| !draft.ends_before(error)) else {
            return Some((draft.hint()?, draft.fix(source)));
        };
        if draft.edits.len() < MOST_EDITS {
            let edits = Editor::new(&draft.source, &error, reparse, false).edits();
            queue.extend(edits.into_iter().map(|edit| (drafts.len(), edit)));
            drafts.push(draft);
        }
    }
    None
}

impl EditedFile {
    fn with(&self, edit: Edit) -> Self {
        let mut covered = edit.span.clone();
        if !self.edits.is_empty() {
            covered = covered.start.min(self.changed.start)..covered.end.max(self.changed.end);
        }
        let changed = covered.start..covered.end + edit.text.len() - edit.span.len();
        let source = edit.apply(&self.source);
        Self { source, changed, edits: self.edits.iter().cloned().chain([edit]).collect() }
    }

    /// Whether an error is about later text: the parser has read the comma or bracket that follows.
    fn ends_before(&self, error: &SyntaxError) -> bool {
        let following = self.source.syntax().tokens_from(self.changed.end).next();
        following.is_some_and(|following| error.read.start >= following.start)
    }

    /// All its edits as one change to the `original`.
    fn fix(&self, original: &Source) -> Fix {
        let after = self.source.text().len() - self.changed.end;
        let text = self.source.text()[self.changed.clone()].into();
        Fix { span: self.changed.start..original.text().len() - after, text }
    }

    fn hint(&self) -> Option<String> {
        let form = self.source.syntax().one_line(self.changed.clone());
        let is_short = form.len() <= LONGEST_FORM;
        let first = self.edits.first()?;
        if let Some(word) = first.new_name.filter(|_| self.edits.len() == 1 || !is_short) {
            return Some(format!("did you mean `{word}`?"));
        }
        let form = if form.starts_with('"') { form } else { format!("`{form}`") };
        match first.reason {
            Some(reason) if is_short => Some(format!("{reason}: write {form}")),
            Some(reason) => Some(reason.into()),
            None => is_short.then(|| format!("write {form}")),
        }
    }
}
