//! Renames a state, a param or a behaviour.
//!
//! Invariant: every mention changes or none does. A rename that would leave one behind, or give a
//! name a second meaning, is refused.

use std::ops::Range;
use std::path::{Path, PathBuf};

use sidle_format::schema::{NameKind, Role, Shape};

use super::navigation::{Site, own_name};
use super::wording::noun;
use crate::project::{Behaviour, File, Mention, Occurrence, Project, is_identifier};

/// Something that can be renamed.
pub struct Subject<'a> {
    /// Where the cursor is on it.
    pub span: Range<usize>,
    pub name: String,
    kind: NameKind,
    file: &'a File,
    mentions: Vec<Occurrence<'a>>,
    behaviour: Option<Behaviour<'a>>,
}

pub struct Renaming<'a> {
    /// Each is to hold the new name. They are in order of file.
    pub sites: Vec<Site<'a>>,
    /// A behaviour's file, and where it goes.
    pub moved: Option<(&'a Path, PathBuf)>,
}

impl<'a> Subject<'a> {
    /// What has the cursor, or why it can't be renamed.
    pub fn at(project: &'a Project, file: &'a File, offset: usize) -> Result<Self, String> {
        const WHAT: &str = "only a state, a param or a behaviour can be renamed";
        let here = project.occurrence_at(file, offset);
        let (span, name, kind) = match here {
            Some(Occurrence { mention, .. }) => {
                (mention.span.clone(), mention.name.to_string(), mention.role.kind())
            }
            None => (file.top(), own_name(file, offset).ok_or(WHAT)?, NameKind::Behaviour),
        };
        let behaviour = project.behaviour(file, &name).filter(|_| kind == NameKind::Behaviour);
        let mentions = match (kind, here, behaviour) {
            (_, _, Some(behaviour)) => project.uses(file, behaviour, &name),
            (NameKind::State | NameKind::Param | NameKind::Behaviour, Some(here), _) => {
                project.references(here)
            }
            _ => return Err(WHAT.into()),
        };
        if behaviour.is_none() && !mentions.iter().any(|it| it.mention.is_declaration()) {
            return Err(format!("nothing declares a {} `{name}`", noun(kind)));
        }
        let mut files = behaviour.iter().map(|it| it.file).chain(mentions.iter().map(|it| it.file));
        if let Some(fixed) = files.find(|file| file.source.is_built_in()) {
            let title = fixed.title();
            return Err(format!(
                "`{name}` is in {title}, which can't be edited: copy that into `behaviours/` first"
            ));
        }
        Ok(Self { span, name, kind, file, mentions, behaviour })
    }

    pub fn rename(&self, project: &'a Project, name: &str) -> Result<Renaming<'a>, String> {
        if name == self.name {
            return Ok(Renaming { sites: Vec::new(), moved: None });
        }
        self.check_spelling(name)?;
        if let Some(file) = self.clash(project, name) {
            return Err(format!(
                "there is a {} `{name}` already, in {}",
                noun(self.kind),
                file.title()
            ));
        }
        let filed = self.behaviour.filter(|behaviour| behaviour.key.is_none()).map(|it| it.file);
        let moved = filed.and_then(|file| {
            Some((file.path(), file.library.as_ref()?.join(format!("{name}.ron"))))
        });
        // An actor keeps its `#2`.
        let site = |it: &Occurrence<'a>| {
            (it.file, it.mention.span.start..it.mention.span.start + self.name.len())
        };
        Ok(Renaming { sites: self.mentions.iter().map(site).collect(), moved })
    }

    fn check_spelling(&self, name: &str) -> Result<(), String> {
        let is_in_formula = self.mentions.iter().any(|it| it.mention.formula.is_some());
        let is_built_in =
            Shape::of_formula().variant(name).is_some_and(|word| word.arguments.is_none());
        let is_path = name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
        let refusal = match self.kind {
            _ if name.trim().is_empty() => "a name can't be empty",
            _ if name.contains(|c: char| c.is_control() || "\"\\".contains(c)) => {
                "a name can't have a double quote, a backslash or a control character"
            }
            NameKind::Param if is_built_in => "formulas have a built-in name that it would hide",
            NameKind::Param if is_in_formula && !is_identifier(name) => {
                "a param that is in a formula is named with letters, digits and `_`"
            }
            NameKind::Behaviour
                if !is_path || name.contains([':', '#', '*', '?', '<', '>', '|']) =>
            {
                "a behaviour's name must also do as the name of a file and of an actor"
            }
            _ => return Ok(()),
        };
        Err(refusal.into())
    }

    /// A file in which the new name means something, for one of those who use the old.
    fn clash(&self, project: &'a Project, name: &str) -> Option<&'a File> {
        if self.kind == NameKind::Behaviour {
            let mut users = self.mentions.iter().map(|it| it.file).chain([self.file]);
            return users.find_map(|user| project.behaviour(user, name)).map(|other| other.file);
        }
        let is_declared = |name: &str, it: &Mention| it.is_declaration() && it.is(self.kind, name);
        let is_shared = self.mentions.iter().any(|it| it.mention.role == Role::Shares);
        project.around(self.file).find_map(|file| {
            let shares = |it: &Mention| is_shared && it.role == Role::Shares && *it.name == *name;
            if file.mentions.iter().any(shares) {
                return Some(file);
            }
            project.named_by(file).into_iter().find_map(|behaviour| {
                let lineage = project.lineage(file, behaviour);
                let all = || lineage.iter().flat_map(|behaviour| behaviour.own_mentions());
                let other = all().find(|it| is_declared(name, it.mention))?;
                let is_renamed = |it: Occurrence| {
                    self.mentions.iter().any(|own| std::ptr::eq(own.mention, it.mention))
                };
                all()
                    .filter(|it| it.mention.is(self.kind, &self.name))
                    .any(is_renamed)
                    .then_some(other.file)
            })
        })
    }
}
