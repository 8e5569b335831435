//! What may stand at each place in a file: fields, words, names and formulas.
//!
//! Invariant: nothing here lists a word or a field. They are found by asking the types that read
//! files what they would accept, so a new one is known to editors as soon as it loads.
//!
//! ```
//! use sidle_format::FileKind;
//! use sidle_format::schema::{Form, Shape};
//!
//! let rules = Shape::of_file(FileKind::Behaviour).field("rules").unwrap();
//! let Form::List(rule) = rules.shape.form() else { panic!() };
//! assert!(rule.field("when").unwrap().shape.variant("Blocked").is_some());
//! ```

mod probe;
mod trace;

use std::sync::LazyLock;

use self::trace::Schema;
use crate::syntax::{Node, between_quotes};
use crate::{FileKind, Word};

static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::trace);

/// The type of a value in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape(usize);

/// How a value of some [`Shape`] is written.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// `(field: value, …)`, with the name of the type or the word that has them.
    Fields(&'static str, Vec<Field>),
    /// One of these words, with the name of their kind.
    Words(&'static str, Vec<Variant>),
    /// `(a, b)`. The fields have no names.
    Tuple(Vec<Field>),
    /// `[item, …]`.
    List(Shape),
    /// `{ key: value, … }`.
    Table(Shape, Shape),
    /// Either of two.
    Either(Shape, Shape),
    /// A name in quotes.
    Name(Role),
    /// A number, or a param or a formula in quotes.
    Value,
    /// The inside of a formula, with its functions and its built-in names.
    Formula(Vec<Variant>),
    /// A plain number.
    Number,
    /// `true` or `false`.
    Bool,
    /// A character in single quotes.
    Char,
    /// Any text in quotes.
    Text,
    /// Nothing belongs here, or nothing is known of it.
    Unknown,
}

/// A field, or an unnamed argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// As files spell it.
    pub name: &'static str,
    /// Of its value.
    pub shape: Shape,
    /// Whether it is an error to leave it out.
    pub is_required: bool,
    /// The usual spelling, if this is a second one.
    pub alias_of: Option<&'static str>,
}

/// One of the words that may stand somewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variant {
    /// As files spell it.
    pub name: &'static str,
    /// Its entry in the manual, if it has one.
    pub word: Option<&'static Word>,
    /// What goes between its brackets, if it has any.
    pub arguments: Option<Shape>,
}

/// What a name in quotes is the name of.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    Behaviour,
    State,
    Param,
    Tag,
    Signal,
    Button,
    Actor,
    Route,
    Custom,
    /// A level's path.
    Level,
}

/// The part that a name plays where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is declared here.
    Declares(NameKind),
    /// It is declared elsewhere, or nowhere.
    Uses(NameKind),
    /// It declares a shared param.
    Shares,
    /// It is a behaviour that this one starts from.
    Extends,
    /// It is a param of whichever actor a target turns out to be.
    Asks,
}

impl Role {
    /// What it is the name of.
    pub fn kind(self) -> NameKind {
        match self {
            Self::Declares(kind) | Self::Uses(kind) => kind,
            Self::Shares | Self::Asks => NameKind::Param,
            Self::Extends => NameKind::Behaviour,
        }
    }
}

impl Shape {
    const UNKNOWN: Self = Self(0);

    /// That of a whole file.
    pub fn of_file(kind: FileKind) -> Self {
        match kind {
            FileKind::Behaviour => SCHEMA.behaviour,
            FileKind::Level => SCHEMA.level,
            FileKind::Replay => SCHEMA.replay,
        }
    }

    /// That of the inside of a formula.
    pub fn of_formula() -> Self {
        SCHEMA.formula
    }

    /// How it is written.
    pub fn form(self) -> &'static Form {
        &SCHEMA.forms[self.0]
    }

    /// Each shape of an [`Either`](Form::Either), or else itself.
    pub fn alternatives(self) -> Vec<Self> {
        match *self.form() {
            Form::Either(first, second) => [first.alternatives(), second.alternatives()].concat(),
            _ => vec![self],
        }
    }

    /// Its fields or its unnamed arguments.
    pub fn fields(self) -> &'static [Field] {
        if let Form::Fields(_, fields) | Form::Tuple(fields) = self.form() { fields } else { &[] }
    }

    /// Its field of this name.
    pub fn field(self, name: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// Its word of this name.
    pub fn variant(self, name: &str) -> Option<&'static Variant> {
        let (Form::Words(_, variants) | Form::Formula(variants)) = self.form() else { return None };
        variants.iter().find(|variant| variant.name == name)
    }

    /// The one of its alternatives that a node is written as.
    pub fn written_as(self, node: Node) -> Self {
        let Form::Either(first, second) = *self.form() else { return self };
        let is_quoted = between_quotes(node.head(), 0..node.head().len()).is_some();
        let is_second = match second.form() {
            Form::List(_) => node.bracket() == Some('['),
            Form::Words(..) => second.variant(node.head()).is_some(),
            _ => is_quoted,
        };
        if is_second { second } else { first }
    }

    /// That of what stands between the brackets of a node of this shape.
    pub fn inside(self, node: Node) -> Self {
        let shape = self.written_as(node);
        let arguments = shape.variant(node.head()).and_then(|variant| variant.arguments);
        match shape.form() {
            Form::Words(..) => arguments.unwrap_or(Self::UNKNOWN),
            _ => arguments.unwrap_or(shape),
        }
    }

    /// That of each node of a tree that is a value of this shape, by [`Node::index`].
    pub fn of_nodes(self, root: Node) -> Vec<Self> {
        let mut shapes = vec![self];
        for (node, parent) in root.descendants().filter_map(|node| Some((node, node.parent()?))) {
            let outer = shapes[parent.index()];
            let is_transparent = parent.index() == 0 || parent.head() == "Some";
            shapes.push(if is_transparent { outer } else { outer.inside(parent).of_item(node) });
        }
        shapes
    }

    fn of_item(self, item: Node) -> Self {
        let field = match self.form() {
            Form::List(shape) | Form::Table(_, shape) => return *shape,
            Form::Formula(_) => return self,
            Form::Fields(..) => item.key().and_then(|key| self.field(key)),
            _ => self.fields().get(item.position()),
        };
        field.map_or(Self::UNKNOWN, |field| field.shape)
    }

    /// Some value of this shape that parses.
    pub(crate) fn sample(self) -> Option<String> {
        Some(match self.form() {
            Form::Fields(..) | Form::Tuple(_) => {
                format!("({})", self.required_samples(|_| true)?)
            }
            Form::Words(_, variants) => {
                let needs = |it: &&Variant| it.arguments.map(|arguments| arguments.fields().len());
                let simplest = variants.iter().min_by_key(needs)?;
                let arguments = simplest.arguments.map_or(Some(String::new()), Self::sample)?;
                format!("{}{arguments}", simplest.name)
            }
            Form::Either(first, _) => first.sample()?,
            Form::List(_) => "[]".into(),
            Form::Table(..) => "{}".into(),
            Form::Name(_) | Form::Text => "\"\"".into(),
            Form::Value | Form::Formula(_) | Form::Number => "1".into(),
            Form::Bool => "false".into(),
            Form::Char => "'.'".into(),
            Form::Unknown => return None,
        })
    }

    /// A sample of each required field that is `wanted`, with a comma after each.
    pub(crate) fn required_samples(self, wanted: impl Fn(&str) -> bool) -> Option<String> {
        let sample = |field: &Field| {
            let colon = if field.name.is_empty() { "" } else { ":" };
            Some(format!("{}{colon}{},", field.name, field.shape.sample()?))
        };
        self.fields().iter().filter(|it| it.is_required && wanted(it.name)).map(sample).collect()
    }
}
