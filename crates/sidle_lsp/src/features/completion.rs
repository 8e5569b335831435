//! What may stand at the cursor.
//!
//! A marker is typed there in a copy of the file, so that there is always a token to ask about,
//! however unfinished the text is.

use std::ops::Range;

use sidle_format::Fix;
use sidle_format::schema::{Field, Form, NameKind, Role, Shape, Variant};
use sidle_format::syntax::between_quotes;

use super::cursor::{Part, Slot};
use super::{names, wording};
use crate::project::{File, Owner, Project, is_identifier};

const MARKER: &str = "zzcursorzz";

#[derive(Clone, Copy)]
pub enum Kind {
    Field,
    Word,
    Function,
    Name(NameKind),
    Brackets,
}

pub struct Completion {
    pub label: String,
    pub kind: Kind,
    pub detail: String,
    /// In Markdown.
    pub documentation: Option<String>,
    pub insertion: Insertion,
}

/// Text to insert, in pieces. There is something to fill in between each two.
pub struct Insertion(pub Vec<String>);

impl Insertion {
    /// `template` has a `$` for each blank, and so is no user's text.
    fn with_blanks(template: &str) -> Self {
        Self(template.split('$').map(str::to_owned).collect())
    }
}

/// The choices, likeliest first, and the text that each replaces.
pub fn complete(
    project: &Project,
    file: &File,
    offset: usize,
) -> Option<(Range<usize>, Vec<Completion>)> {
    let source = Fix { span: offset..offset, text: MARKER.into() }.apply(&file.source);
    let marked = File { library: file.library.clone(), ..File::new(source) };
    let slot = Slot::at(&marked, offset)?;
    let quoted = between_quotes(marked.text(), slot.token.clone());
    let span = quoted.clone().unwrap_or(slot.token.clone());
    let typed = &marked.text()[span.clone()];
    let is_word = quoted.is_some() || is_identifier(typed);
    if !is_word || !typed.contains(MARKER) || typed.contains(['\n', '\r']) {
        return None;
    }
    let completer = Completer { project, file: &marked, offset, slot, quoted };
    Some((span.start..span.end - MARKER.len(), completer.choices()))
}

struct Completer<'a> {
    project: &'a Project,
    /// With the marker.
    file: &'a File,
    offset: usize,
    slot: Slot,
    /// The inside of the string that has the cursor.
    quoted: Option<Range<usize>>,
}

impl Completer<'_> {
    fn choices(&self) -> Vec<Completion> {
        match self.slot.part {
            Part::Field(_) if self.quoted.is_some() => Vec::new(),
            Part::Field(shape) => self.fields(shape),
            Part::Key(shape) | Part::Value(shape) => {
                shape.alternatives().into_iter().flat_map(|shape| self.values(shape)).collect()
            }
        }
    }

    fn fields(&self, shape: Shape) -> Vec<Completion> {
        let usual = |key: &String| shape.field(key).map(|it| it.alias_of.unwrap_or(it.name));
        let given = Vec::from_iter(self.slot.siblings.iter().filter_map(usual));
        let is_open =
            |it: &&Field| it.alias_of.is_none() && !it.name.is_empty() && !given.contains(&it.name);
        let mut fields = Vec::from_iter(shape.fields().iter().filter(is_open));
        fields.sort_by_key(|field| !field.is_required);
        let completion = |field: &Field| Completion {
            label: field.name.into(),
            kind: Kind::Field,
            detail: wording::describe(field.shape),
            documentation: self
                .slot
                .word
                .map(|word| format!("`{}`\n\n{}", word.signature, wording::manual(word))),
            insertion: self.unless_continued(field.name, &format!(": {}", self.blank(field.shape))),
        };
        fields.into_iter().map(completion).collect()
    }

    fn values(&self, shape: Shape) -> Vec<Completion> {
        let param = Role::Uses(NameKind::Param);
        let plain = |label: &str, kind, template: &str| Completion {
            label: label.into(),
            kind,
            detail: wording::describe(shape),
            documentation: None,
            insertion: Insertion::with_blanks(template),
        };
        match shape.form() {
            Form::Name(role) => self.names(*role, true),
            _ if self.quoted.is_some() => Vec::new(),
            Form::Value => self.names(param, true),
            Form::Words(_, words) => words.iter().map(|word| self.word(word, Kind::Word)).collect(),
            Form::Formula(words) => {
                let mut params = self.names(param, false);
                let is_seen = |word: &&Variant| {
                    word.arguments.is_some() || params.iter().all(|it| it.label != word.name)
                };
                let words = Vec::from_iter(words.iter().filter(is_seen));
                params.extend(words.into_iter().map(|word| self.word(word, Kind::Function)));
                params
            }
            Form::Bool => ["true", "false"].map(|word| plain(word, Kind::Word, word)).into(),
            Form::Fields(..) | Form::Tuple(_) | Form::List(_) | Form::Table(..)
                if !self.slot.is_continued =>
            {
                let template = self.blank(shape);
                vec![plain(&template.replace('$', "…"), Kind::Brackets, &template)]
            }
            _ => Vec::new(),
        }
    }

    fn word(&self, variant: &Variant, kind: Kind) -> Completion {
        let arguments = variant.arguments.map(wording::describe).unwrap_or_default();
        Completion {
            label: variant.name.into(),
            kind,
            detail: variant
                .word
                .map_or(format!("{}{arguments}", variant.name), |it| it.signature.into()),
            documentation: variant.word.map(wording::manual),
            insertion: self.unless_continued(variant.name, &self.arguments(variant)),
        }
    }

    /// A word's brackets, with a blank for each argument that it needs.
    fn arguments(&self, variant: &Variant) -> String {
        let Some(shape) = variant.arguments else { return String::new() };
        let signature = variant.word.map(|word| word.arguments()).unwrap_or_default();
        if let Form::Formula(_) = shape.form() {
            return format!("({})", vec!["$"; signature.len()].join(", "));
        }
        if shape.fields().iter().any(|field| field.is_required) {
            return self.blank(shape);
        }
        // It may need one of several, as `Step(speed: or every:, …)` does.
        let first =
            signature.first().and_then(|argument| argument.strip_suffix(':')?.split(':').next());
        first.map_or_else(String::new, |name| format!("({name}: $)"))
    }

    /// A value with nothing filled in.
    fn blank(&self, shape: Shape) -> String {
        let quote = self.slot.quote;
        match shape.form() {
            Form::Fields(_, fields) | Form::Tuple(fields) => {
                let part = |field: &Field| match field.name {
                    "" => self.blank(field.shape),
                    name => format!("{name}: {}", self.blank(field.shape)),
                };
                let needed = fields.iter().filter(|field| field.is_required);
                let inside = Vec::from_iter(needed.map(part)).join(", ");
                format!("({})", if inside.is_empty() { "$" } else { &inside })
            }
            Form::List(_) => "[$]".into(),
            Form::Table(..) => "{ $ }".into(),
            Form::Name(_) | Form::Text => format!("{quote}${quote}"),
            Form::Char => "'$'".into(),
            _ => "$".into(),
        }
    }

    fn unless_continued(&self, name: &str, rest: &str) -> Insertion {
        Insertion::with_blanks(&[name, if self.slot.is_continued { "" } else { rest }].concat())
    }

    fn names(&self, role: Role, needs_quotes: bool) -> Vec<Completion> {
        let quote = self.slot.quote.to_string();
        let is_key = matches!(self.slot.part, Part::Key(_));
        let (before, after) = match &self.quoted {
            Some(inside) if inside.end < self.slot.token.end => (String::new(), String::new()),
            Some(_) => (String::new(), quote.clone()),
            None if !needs_quotes => (String::new(), String::new()),
            None if is_key && !self.slot.is_continued => (quote.clone(), format!("{quote}: ")),
            None => (quote.clone(), quote.clone()),
        };
        let (role, owner) = self.role_and_owner(role, needs_quotes);
        let mut names = names::choices(self.project, self.file, role, &owner, is_key);
        let is_given = |name: &str| is_key && self.slot.siblings.contains(&format!("\"{name}\""));
        // In a formula, a param with an odd name can stand only alone.
        let can_stand = |name: &str| needs_quotes || is_identifier(name);
        names.retain(|it| {
            !it.text.contains(MARKER)
                && !it.text.is_empty()
                && !is_given(&it.text)
                && can_stand(&it.text)
        });
        let completion = |name: names::Name| Completion {
            insertion: Insertion(vec![format!("{before}{}{after}", name.text)]),
            label: name.text,
            kind: Kind::Name(role.kind()),
            detail: name.detail,
            documentation: name.summary,
        };
        names.into_iter().map(completion).collect()
    }

    /// Those that the marker has, or would have in quotes.
    fn role_and_owner(&self, role: Role, needs_quotes: bool) -> (Role, Owner) {
        let find = |file: &File, offset| {
            let mention = file.mentions.iter().rfind(|mention| mention.span.contains(&offset));
            mention.map_or((role, Owner::Nobody), |it| (it.role, it.owner.clone()))
        };
        if self.quoted.is_some() || !needs_quotes {
            return find(self.file, self.offset);
        }
        let Slot { token, quote, .. } = &self.slot;
        let quoting = Fix { span: token.clone(), text: format!("{quote}{MARKER}{quote}") };
        find(&File::new(quoting.apply(&self.file.source)), token.start + 1)
    }
}
