//! What kind of thing stands at a place in a file.

use std::ops::Range;

use sidle_format::Word;
use sidle_format::schema::{Form, Shape};
use sidle_format::syntax::{Node, Tree, between_quotes};

use crate::project::File;

/// A token, and the part that it plays.
pub struct Slot {
    pub token: Range<usize>,
    pub part: Part,
    /// Whether it is followed by its colon, or by its brackets.
    pub is_continued: bool,
    /// The word whose argument it is.
    pub word: Option<&'static Word>,
    /// The keys of what stands beside it.
    pub siblings: Vec<String>,
    /// What strings are quoted with here.
    pub quote: char,
}

pub enum Part {
    /// The name of one of the fields of this shape.
    Field(Shape),
    /// A table's key, of this shape.
    Key(Shape),
    Value(Shape),
}

impl Slot {
    /// That of the token with the byte at `offset`, in a formula too.
    pub fn at(file: &File, offset: usize) -> Option<Self> {
        Self::within(file.text(), file.source.syntax(), Shape::of_file(file.kind), offset, '"')
    }

    fn within(text: &str, root: Node, shape: Shape, offset: usize, quote: char) -> Option<Self> {
        let (node, shapes) = (root.at(offset), shape.of_nodes(root));
        let parent = node.parent()?;
        let key = node.key_span().filter(|key| key.contains(&offset));
        let token = key.clone().or(Some(node.head_span()).filter(|head| head.contains(&offset)))?;
        let (outer, shape) = (shapes[parent.index()], shapes[node.index()]);
        // What has no key yet is on its way to being one.
        let is_key = parent.index() > 0
            && parent.head() != "Some"
            && (key.is_some() || node.key().is_none());
        let part = match *outer.inside(parent).form() {
            Form::Fields(..) if is_key => Part::Field(outer.inside(parent)),
            Form::Table(key, _) if is_key => Part::Key(key),
            _ if key.is_some() => Part::Field(outer.inside(parent)),
            _ => Part::Value(shape),
        };
        if let (Part::Value(_), Form::Value) = (&part, shape.written_as(node).form())
            && let Some(formula) = between_quotes(text, token.clone())
        {
            let tree = Tree::of_formula(text, formula);
            return Self::within(text, tree.root(text), Shape::of_formula(), offset, '\'');
        }
        let is_continued = match part {
            Part::Value(_) => {
                node.bracket().is_some() && !text[token.end..].starts_with(char::is_whitespace)
            }
            _ => key.is_some(),
        };
        let word = outer.written_as(parent).variant(parent.head()).and_then(|variant| variant.word);
        let siblings = parent.children().filter_map(Node::key).map(str::to_owned).collect();
        Some(Self { token, part, is_continued, word, siblings, quote })
    }
}
