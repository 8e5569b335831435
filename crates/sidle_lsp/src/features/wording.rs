//! Words, shapes and behaviours, as the editor shows them.

use sidle_format::Word;
use sidle_format::schema::{Form, NameKind, Role, Shape};

use crate::project::{Behaviour, Occurrence};

/// A word's line of the manual, in Markdown, without its links to the rest.
pub fn manual(word: &Word) -> String {
    let mut text = word.manual();
    while let Some(middle) = text.find("](")
        && let Some((start, length)) = text[..middle].rfind('[').zip(text[middle..].find(')'))
    {
        text.replace_range(middle..=middle + length, "");
        text.remove(start);
    }
    text
}

pub fn noun(kind: NameKind) -> String {
    format!("{kind:?}").to_lowercase()
}

/// A value of this shape, in a few words.
pub fn describe(shape: Shape) -> String {
    let list = |parts: Vec<String>| parts.join(", ");
    match shape.form() {
        Form::Fields(_, fields) => {
            let usual = fields.iter().filter(|field| field.alias_of.is_none());
            format!("({})", list(usual.map(|field| format!("{}:", field.name)).collect()))
        }
        Form::Words(_, words) if words.len() <= 3 => {
            Vec::from_iter(words.iter().map(|it| it.name)).join(" or ")
        }
        Form::Words(kind, _) => kind.to_lowercase(),
        Form::Tuple(items) => {
            format!("({})", list(items.iter().map(|it| describe(it.shape)).collect()))
        }
        Form::List(item) => format!("[{}, …]", describe(*item)),
        Form::Table(key, value) => format!("{{ {}: {}, … }}", describe(*key), describe(*value)),
        Form::Either(first, second) => format!("{} or {}", describe(*first), describe(*second)),
        Form::Name(role) => format!("\"{}\"", noun(role.kind())),
        Form::Value => "number or \"formula\"".into(),
        Form::Formula(_) | Form::Number => "number".into(),
        Form::Bool => "true or false".into(),
        Form::Char => "'character'".into(),
        Form::Text => "\"text\"".into(),
        Form::Unknown => "value".into(),
    }
}

/// The value that a param's declaration or override gives it.
pub fn value(of: Occurrence) -> Option<String> {
    let span = of.mention.value.clone().filter(|_| of.mention.role.kind() == NameKind::Param)?;
    Some(of.file.source.syntax().one_line(span)).filter(|value| !value.is_empty())
}

/// The comment at the top of a behaviour's file.
pub fn summary(behaviour: Behaviour) -> String {
    let lines = behaviour.file.text().lines().filter(|_| behaviour.key.is_none());
    Vec::from_iter(lines.map_while(|line| Some(line.strip_prefix("//")?.trim()))).join(" ")
}

/// What a declaration declares.
pub fn declared(role: Role) -> String {
    if role == Role::Shares { "shared param".into() } else { noun(role.kind()) }
}
