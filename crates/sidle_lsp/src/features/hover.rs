//! A word's entry in the manual, a param's value, or what a behaviour is.

use std::ops::Range;

use sidle_format::Word;
use sidle_format::schema::NameKind;

use super::cursor::{Part, Slot};
use super::wording;
use crate::project::{File, Occurrence, Owner, Project};

/// What it is about, and Markdown.
pub fn hover(project: &Project, file: &File, offset: usize) -> Option<(Range<usize>, String)> {
    // A param hides a formula's built-in name, so it is asked first.
    let name = project.occurrence_at(file, offset);
    let name = name.and_then(|it| Some((it.mention.span.clone(), of_name(project, it)?)));
    let slot = || Slot::at(file, offset).or_else(|| Slot::at(file, offset.checked_sub(1)?));
    name.or_else(|| slot().and_then(|slot| Some((slot.token.clone(), of_slot(file, &slot)?))))
}

fn of_slot(file: &File, slot: &Slot) -> Option<String> {
    let token = &file.text()[slot.token.clone()];
    match slot.part {
        Part::Value(shape) => {
            let variant = shape.alternatives().into_iter().find_map(|it| it.variant(token))?;
            let arguments = variant.arguments.map(wording::describe).unwrap_or_default();
            // A lesser word, such as the `Left` of a `Turn`, is told of in the entry of the one that takes it.
            let plain =
                || [code(&format!("{token}{arguments}"))].into_iter().chain(slot.word.map(entry));
            Some(variant.word.map_or_else(|| Vec::from_iter(plain()).join("\n\n"), entry))
        }
        Part::Field(shape) => {
            let form = shape
                .field(token)
                .map(|it| code(&format!("{token}: {}", wording::describe(it.shape))));
            let parts = Vec::from_iter(form.into_iter().chain(slot.word.map(entry)));
            (!parts.is_empty()).then(|| parts.join("\n\n"))
        }
        Part::Key(_) => None,
    }
}

fn of_name(project: &Project, name: Occurrence) -> Option<String> {
    let Occurrence { file, mention } = name;
    if mention.role.kind() == NameKind::Behaviour {
        return of_behaviour(project, file, &mention.name);
    }
    let line = |it: Occurrence| {
        let value = wording::value(it).map(|value| format!(" = {value}")).unwrap_or_default();
        let what = wording::declared(it.mention.role);
        format!(
            "{}\n\nA {what}, from {}.",
            code(&format!("{}{value}", mention.name)),
            inline(&it.file.title())
        )
    };
    // A level's value for a shared param is the one that counts there.
    let level = project.context(file).occurrences().filter(|it| it.mention.owner == Owner::Nobody);
    let mut of_level = level.filter(|it| {
        it.mention.is_declaration() && it.mention.is(mention.role.kind(), &mention.name)
    });
    let nearest = project.declarations(name).first().copied()?;
    let text = line(of_level.find(|it| it.mention.role == nearest.mention.role).unwrap_or(nearest));
    Some(match wording::value(name).filter(|_| !mention.is_declaration()) {
        Some(given) => format!("{text} Here it is {}.", inline(&given)),
        None => text,
    })
}

fn of_behaviour(project: &Project, file: &File, name: &str) -> Option<String> {
    let behaviour = project.behaviour(file, name)?;
    let mut parts = vec![inline(&behaviour.file.title()), wording::summary(behaviour)];
    for (kind, title) in [(NameKind::Param, "Params"), (NameKind::State, "States")] {
        let mut declared = Vec::<Occurrence>::new();
        for it in project.declared_by(file, &Owner::Behaviour(name.into())) {
            if it.mention.role.kind() == kind
                && declared.iter().all(|known| known.mention.name != it.mention.name)
            {
                declared.push(it);
            }
        }
        let item = |it: Occurrence| {
            let value = wording::value(it).map(|value| format!(" = {value}")).unwrap_or_default();
            inline(&format!("{}{value}", it.mention.name))
        };
        let items = Vec::from_iter(declared.into_iter().map(item));
        parts.extend((!items.is_empty()).then(|| format!("{title}: {}", items.join(", "))));
    }
    parts.retain(|part| !part.is_empty());
    Some(parts.join("\n\n"))
}

fn entry(word: &Word) -> String {
    format!("{}\n\n{}", code(word.signature), wording::manual(word))
}

fn code(text: &str) -> String {
    format!("```ron\n{}\n```", text.replace('`', "'"))
}

fn inline(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}
