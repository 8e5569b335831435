//! The way from the top of a file to one of its values.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::syntax::{Node, Tree, between_quotes};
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
        let Found { token, end } = self.find();
        let text = &self.source().text()[token.start..end];
        if end == token.end {
            text.into()
        } else {
            Tree::of_file(text).root(text).one_line(0..text.len())
        }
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
        self.find().token
    }

    fn find(&self) -> Found {
        let (mut place, mut steps) = (self, Vec::new());
        loop {
            match &*place.0 {
                PlaceNode::Pinned(_, span, _) => return Found::token(span.clone()),
                PlaceNode::Inside(outer, step) => {
                    steps.insert(0, *step);
                    place = outer;
                }
                PlaceNode::Top(source) => {
                    let top = source.syntax().top();
                    return top
                        .map_or(Found::token(0..0), |top| follow(source.text(), top, &steps));
                }
            }
        }
    }
}

/// A value's first token, and where it ends.
struct Found {
    token: Range<usize>,
    end: usize,
}

impl Found {
    fn token(token: Range<usize>) -> Self {
        Self { end: token.end, token }
    }
}

/// Takes the steps from `node`, passing over any that leads to nothing that is written.
fn follow(text: &str, node: Node, steps: &[PathStep]) -> Found {
    let Some((step, rest)) = steps.split_first() else {
        return Found { token: node.first_token(), end: node.span().end };
    };
    let inside = |inner: Option<Node>| inner.map(|inner| follow(text, inner, rest));
    let found = match *step {
        PathStep::Field(name) => inside(node.field(name)),
        PathStep::Item(index) => inside(node.item(index)),
        PathStep::Key(index) => node.item(index).and_then(Node::key_span).map(Found::token),
        PathStep::Character(index) => character(text, node.head_span(), index).map(Found::token),
        PathStep::Embedded(index) => between_quotes(text, node.head_span()).and_then(|formula| {
            let first = character(text, node.head_span(), index)?;
            let tree = Tree::of_formula(text, formula);
            let part = Some(tree.root(text).at(first.start)).filter(|part| part.index() > 0);
            inside(part).or(Some(Found::token(first)))
        }),
    };
    found.unwrap_or_else(|| follow(text, node, rest))
}

fn character(text: &str, string: Range<usize>, index: usize) -> Option<Range<usize>> {
    let raw = text[string.clone()].starts_with('r');
    let mut at = between_quotes(text, string.clone())?.start;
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
