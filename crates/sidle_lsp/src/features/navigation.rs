//! From a name to where it is declared, and to where it is used.

use std::ops::Range;
use std::ptr;

use sidle_format::schema::{NameKind, Role};
use sidle_format::{ActorName, FileKind};

use crate::project::{Behaviour, File, Occurrence, Project};

/// Some bytes of a file.
pub type Site<'a> = (&'a File, Range<usize>);

fn site(it: Occurrence<'_>) -> Site<'_> {
    (it.file, it.mention.span.clone())
}

pub fn definition<'a>(project: &'a Project, file: &'a File, offset: usize) -> Option<Site<'a>> {
    let here = project.occurrence_at(file, offset)?;
    let (kind, name) = (here.mention.role.kind(), &*here.mention.name);
    match kind {
        NameKind::Behaviour => project.behaviour(file, name).map(|it| (it.file, it.span())),
        NameKind::Level => project.file(file.level.as_ref()?).map(|level| (level, level.top())),
        _ => {
            // From a declaration, it is the one that this overrides.
            let declarations = project.declarations(here);
            let other = declarations.iter().find(|it| !ptr::eq(it.mention, here.mention));
            let entry = || {
                let (mut level, stem) =
                    (project.context(file).occurrences(), ActorName::split(name).0);
                let roles = [Role::Declares(kind), Role::Uses(NameKind::Behaviour)];
                level.find(|it| {
                    kind == NameKind::Actor
                        && roles.contains(&it.mention.role)
                        && *it.mention.name == *stem
                })
            };
            other.or(declarations.first()).copied().or_else(entry).map(site)
        }
    }
}

/// On a behaviour's first bracket, they are the uses of that behaviour.
pub fn references<'a>(
    project: &'a Project,
    file: &'a File,
    offset: usize,
    with_declarations: bool,
) -> Vec<Site<'a>> {
    let (found, behaviour) = match project.occurrence_at(file, offset) {
        Some(here) => {
            let is_behaviour = here.mention.role.kind() == NameKind::Behaviour;
            (
                project.references(here),
                project.behaviour(file, &here.mention.name).filter(|_| is_behaviour),
            )
        }
        None => {
            let Some(name) = own_name(file, offset) else { return Vec::new() };
            let behaviour = Behaviour { file, key: None };
            (project.uses(file, behaviour, &name), Some(behaviour))
        }
    };
    let filed =
        behaviour.filter(|it| with_declarations && it.key.is_none()).map(|it| (it.file, it.span()));
    let found = found.into_iter().filter(|it| with_declarations || !it.mention.is_declaration());
    filed.into_iter().chain(found.map(site)).collect()
}

/// A behaviour's file doesn't spell its own name, so its first token stands for that.
pub fn own_name(file: &File, offset: usize) -> Option<String> {
    let is_on_top =
        file.kind == FileKind::Behaviour && (file.top().start..=file.top().end).contains(&offset);
    file.behaviour_name().filter(|_| is_on_top)
}
