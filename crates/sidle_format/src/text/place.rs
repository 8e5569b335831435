//! The way from the top of a file to one of its values.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::outline::{self, Tokens};
use crate::{Diagnostic, Position, Source};

/// A value in a file. Its line and column are worked out only when asked for.
#[derive(Clone)]
pub struct Place(Arc<PlaceNode>);

enum PlaceNode {
    Top(Source),
    Inside(Place, PathStep),
    /// Something that isn't RON, and what messages call it. All that is inside it is at the same spot.
    #[cfg_attr(not(feature = "import"), expect(dead_code))]
    Pinned(Source, Range<usize>, String),
}

#[derive(Clone, Copy)]
enum PathStep {
    Field(&'static str),
    Item(usize),
    Key(usize),
    Character(usize),
    Embedded(usize),
}

impl Place {
    /// The whole of a file.
    pub fn top(source: &Source) -> Self {
        Self(Arc::new(PlaceNode::Top(source.clone())))
    }

    /// Something in a file of another format. Each message about it starts with its `title`.
    #[cfg(feature = "import")]
    pub(crate) fn pinned(source: &Source, span: Range<usize>, title: String) -> Self {
        Self(Arc::new(PlaceNode::Pinned(source.clone(), span, title)))
    }

    /// This place, standing in for something that is written elsewhere.
    #[cfg(feature = "import")]
    pub(crate) fn standing_for(&self, title: String) -> Self {
        Self::pinned(self.source(), self.span(), title)
    }

    fn inside(&self, step: PathStep) -> Self {
        match &*self.0 {
            PlaceNode::Pinned(..) => self.clone(),
            _ => Self(Arc::new(PlaceNode::Inside(self.clone(), step))),
        }
    }

    /// The value of one of this value's fields; this value itself if the field is left out.
    pub fn field(&self, name: &'static str) -> Self {
        self.inside(PathStep::Field(name))
    }

    /// An item of this list, tuple or variant, or a value of this map, counted from 0.
    pub fn item(&self, index: usize) -> Self {
        self.inside(PathStep::Item(index))
    }

    /// A key of this map, counted from 0.
    pub fn key(&self, index: usize) -> Self {
        self.inside(PathStep::Key(index))
    }

    /// A character of this string, counted from 0.
    pub fn character(&self, index: usize) -> Self {
        self.inside(PathStep::Character(index))
    }

    /// What starts at a character of this string, as a part of a formula does. It may have fields and items.
    pub fn embedded(&self, index: usize) -> Self {
        self.inside(PathStep::Embedded(index))
    }

    /// The file.
    pub fn source(&self) -> &Source {
        match &*self.0 {
            PlaceNode::Top(source) | PlaceNode::Pinned(source, ..) => source,
            PlaceNode::Inside(outer, _) => outer.source(),
        }
    }

    /// Whether the two are clones of one place, which is far quicker to tell than where they are.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether this place was reached from `outer`, or is it.
    pub fn is_inside(&self, outer: &Self) -> bool {
        self.is(outer) || matches!(&*self.0, PlaceNode::Inside(next, _) if next.is_inside(outer))
    }

    /// The line and column.
    pub fn position(&self) -> Position {
        self.source().position(self.span().start)
    }

    /// The value as it is written, on one line.
    pub fn text(&self) -> String {
        outline::item_text(self.source().text(), self.span().start)
    }

    /// An error here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let message = match &*self.0 {
            PlaceNode::Pinned(.., title) => format!("{title}: {}", message.into()),
            _ => message.into(),
        };
        Diagnostic::at(self.source(), self.span(), message)
    }

    /// A warning here.
    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.error(message).into_warning()
    }

    /// Whether it is inside a string.
    pub(crate) fn is_embedded(&self) -> bool {
        let PlaceNode::Inside(outer, step) = &*self.0 else { return false };
        matches!(step, PathStep::Embedded(_)) || outer.is_embedded()
    }

    /// The value's first token.
    fn span(&self) -> Range<usize> {
        let text = self.source().text();
        let (outer, step) = match &*self.0 {
            PlaceNode::Top(_) => return Tokens::new(text, 0).next().unwrap_or(0..0),
            PlaceNode::Pinned(_, span, _) => return span.clone(),
            PlaceNode::Inside(outer, step) => (outer, step),
        };
        let is_in_string = outer.is_embedded();
        let outer = outer.span();
        // Inside a string, single quotes stand for double ones.
        let requoted = is_in_string.then(|| text.replace('\'', "\""));
        let text = requoted.as_deref().unwrap_or(text);
        let mut items = outline::items(text, outer.start);
        let found = match *step {
            PathStep::Field(name) => outline::field(text, outer.start, name),
            PathStep::Item(index) => items.nth(index).map(|item| item.value),
            PathStep::Key(index) => items.nth(index).and_then(|item| item.key),
            PathStep::Character(index) => character(text, outer.clone(), index),
            PathStep::Embedded(index) => character(text, outer.clone(), index).map(|first| {
                let token = Tokens::new(text, first.start).next();
                token.filter(|token| token.end < outer.end).unwrap_or(first)
            }),
        };
        found.unwrap_or(outer)
    }
}

fn character(text: &str, string: Range<usize>, index: usize) -> Option<Range<usize>> {
    let raw = text[string.clone()].starts_with('r');
    let mut at = string.start + text[string.clone()].find('"')? + 1;
    let length_at = |at: usize| {
        let rest = text.get(at..string.end)?;
        match rest.as_bytes() {
            [b'\\', b'u', ..] if !raw => Some(rest.find('}')? + 1),
            [b'\\', b'x', ..] if !raw => Some(4),
            [b'\\', ..] if !raw => Some(2),
            _ => rest.chars().next().map(char::len_utf8),
        }
    };
    for _ in 0..index {
        at += length_at(at)?;
    }
    Some(at..at + length_at(at)?)
}

/// `file:line:column`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Position { line, column } = self.position();
        write!(f, "{}:{line}:{column}", self.source().path().display())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
