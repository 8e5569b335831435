//! Finds the names that a file mentions, in its formulas too, and whose each one is.

use std::ops::Range;

use sidle_format::schema::{Form, NameKind, Role, Shape};
use sidle_format::syntax::{Node, Tree, between_quotes};
use sidle_format::{FileKind, Source};

/// One name at one place.
pub struct Mention {
    pub role: Role,
    pub name: Box<str>,
    /// Without its quotes.
    pub span: Range<usize>,
    pub owner: Owner,
    /// The value that it is the key of.
    pub value: Option<Range<usize>>,
    /// The formula that it is only a part of.
    pub formula: Option<Range<usize>>,
}

/// The behaviour among whose states and params a name is to be found.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// The file is one.
    File,
    Behaviour(Box<str>),
    /// That of the actor with this name.
    Actor(Box<str>),
    Nobody,
}

impl Mention {
    pub fn is_declaration(&self) -> bool {
        matches!(self.role, Role::Declares(_) | Role::Shares)
    }

    pub fn is(&self, kind: NameKind, name: &str) -> bool {
        self.role.kind() == kind && *self.name == *name
    }
}

/// In the order written.
pub fn find(source: &Source, kind: FileKind) -> Vec<Mention> {
    let (root, mut found) = (source.syntax(), Vec::new());
    let file = Typed { text: source.text(), shapes: Shape::of_file(kind).of_nodes(root) };
    file.collect(root, &|node, is_given| file.owner(node, is_given), None, &mut found);
    found
}

/// A tree, with the shape of each of its nodes.
struct Typed<'a> {
    text: &'a str,
    shapes: Vec<Shape>,
}

impl Typed<'_> {
    /// `owner` is told the field that a name is, or is a key in; or else some node that has it.
    fn collect(
        &self,
        root: Node,
        owner: &dyn Fn(Node, bool) -> Owner,
        formula: Option<&Range<usize>>,
        found: &mut Vec<Mention>,
    ) {
        let mention = |role, span: Range<usize>, owner| Mention {
            role,
            name: self.text[span.clone()].into(),
            formula: formula.filter(|formula| **formula != span).cloned(),
            span,
            owner,
            value: None,
        };
        let param = Role::Uses(NameKind::Param);
        for (node, parent) in root.descendants().filter_map(|node| Some((node, node.parent()?))) {
            if let Form::Table(key, _) = self.inside(parent).form()
                && let Form::Name(role) = *key.form()
                && let Some(key) =
                    between_quotes(self.text, node.key_span().unwrap_or(node.head_span()))
            {
                let value = Some(node.span());
                found.push(Mention { value, ..mention(role, key, owner(parent, true)) });
                if node.key().is_none() {
                    continue;
                }
            }
            let quoted = between_quotes(self.text, node.head_span());
            match (self.shapes[node.index()].written_as(node).form(), quoted) {
                (&Form::Name(role), Some(name)) => {
                    let is_own =
                        role == Role::Asks && parent.item(0).is_some_and(|it| it.head() == "Me");
                    found.push(mention(if is_own { param } else { role }, name, owner(node, true)));
                }
                (Form::Value, Some(inside)) => {
                    let owner = owner(node, false);
                    // A param's name may be any text at all, and then hides the formula that it spells.
                    if !is_identifier(&self.text[inside.clone()]) {
                        found.push(mention(param, inside.clone(), owner.clone()));
                    }
                    let tree = Tree::of_formula(self.text, inside.clone());
                    let root = tree.root(self.text);
                    let typed =
                        Typed { text: self.text, shapes: Shape::of_formula().of_nodes(root) };
                    typed.collect(root, &|_, _| owner.clone(), Some(&inside), found);
                }
                (Form::Formula(_), None)
                    if node.bracket().is_none() && is_identifier(node.head()) =>
                {
                    found.push(mention(param, node.head_span(), owner(node, false)));
                }
                _ => {}
            }
        }
    }

    fn inside(&self, node: Node) -> Shape {
        self.shapes[node.index()].inside(node)
    }

    /// A `Spawn` gives the `state` and the `params` of another, but reads its formulas as itself.
    fn owner(&self, node: Node, is_given: bool) -> Owner {
        let given = node.parent().filter(|_| is_given).and_then(|holder| self.subject(holder));
        // The limit on nesting leaves room for no more, in a file that could load.
        let outer = || node.ancestors().take(512).filter(|outer| outer.index() > 0);
        let is_behaviour =
            |outer: &Node| self.shapes[outer.index()] == Shape::of_file(FileKind::Behaviour);
        let written = || {
            let name = outer().find(is_behaviour)?.key_span().and_then(|key| self.name(key));
            Some(name.map_or(Owner::File, Owner::Behaviour))
        };
        let entry = || outer().find_map(|holder| self.subject(holder));
        given.or_else(written).or_else(entry).unwrap_or(Owner::Nobody)
    }

    /// Who a value is about, if it has a field for a behaviour, or else for an actor.
    fn subject(&self, holder: Node) -> Option<Owner> {
        let Form::Fields(_, fields) = self.inside(holder).form() else { return None };
        let named = |kind, owner: fn(Box<str>) -> Owner| {
            let is_subject = |shape: Shape| *shape.form() == Form::Name(Role::Uses(kind));
            fields.iter().any(|field| is_subject(field.shape)).then(|| {
                let field = holder.children().find(|field| is_subject(self.shapes[field.index()]));
                field.and_then(|field| self.name(field.head_span())).map_or(Owner::Nobody, owner)
            })
        };
        named(NameKind::Behaviour, Owner::Behaviour)
            .or_else(|| named(NameKind::Actor, Owner::Actor))
    }

    fn name(&self, token: Range<usize>) -> Option<Box<str>> {
        Some(self.text[between_quotes(self.text, token)?].into())
    }
}

/// Whether it can be a name in a formula.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}
