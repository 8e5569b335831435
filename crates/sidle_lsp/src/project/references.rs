//! Which mentions are of one and the same thing.

use std::ptr;

use rustc_hash::FxHashSet;
use sidle_format::schema::{NameKind, Role};
use sidle_format::{ActorName, FileKind};

use super::{Behaviour, File, Mention, Owner, Project, is_identifier};

/// A mention, with its file.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub file: &'a File,
    pub mention: &'a Mention,
}

impl File {
    pub fn occurrences(&self) -> impl Iterator<Item = Occurrence<'_>> {
        self.mentions.iter().map(|mention| Occurrence { file: self, mention })
    }
}

impl Project {
    /// The name that has the cursor.
    pub fn occurrence_at<'a>(&'a self, file: &'a File, offset: usize) -> Option<Occurrence<'a>> {
        let with_quotes = |it: &Occurrence| match it.mention.formula {
            Some(_) => it.mention.span.start..=it.mention.span.end,
            None => it.mention.span.start.saturating_sub(1)..=it.mention.span.end,
        };
        let here = file.occurrences().filter(|it| with_quotes(it).contains(&offset));
        // A whole formula is a name only if something declares it.
        let is_formula = |it: &Occurrence| {
            let Mention { role, name, value, .. } = it.mention;
            *role == Role::Uses(NameKind::Param)
                && value.is_none()
                && !is_identifier(name)
                && !self.has_param(*it, name)
        };
        here.filter(|it| !self.is_hidden(*it) && !is_formula(it)).last()
    }

    fn has_param(&self, it: Occurrence, name: &str) -> bool {
        let owners = self.owners(it.file, it.file, &it.mention.owner);
        declarations(&owners, NameKind::Param, name).next().is_some()
    }

    /// Whether it is only a part of a param's name that looks like a formula, such as `"max speed"`.
    fn is_hidden(&self, it: Occurrence) -> bool {
        it.mention
            .formula
            .clone()
            .is_some_and(|formula| self.has_param(it, &it.file.text()[formula]))
    }

    /// Where a name is declared, nearest first.
    pub fn declarations<'a>(&'a self, of: Occurrence<'a>) -> Vec<Occurrence<'a>> {
        let Occurrence { file, mention } = of;
        let (kind, name) = (mention.role.kind(), &*mention.name);
        let owners = self.owners(file, file, &mention.owner);
        let inherited = Vec::from_iter(declarations(&owners, kind, name));
        if mention.role != Role::Asks && !inherited.is_empty() {
            return inherited;
        }
        Vec::from_iter(self.references(of).into_iter().filter(|it| it.mention.is_declaration()))
    }

    /// Each mention of what this one is of, by file and then in order.
    pub fn references<'a>(&'a self, of: Occurrence<'a>) -> Vec<Occurrence<'a>> {
        let Occurrence { file, mention } = of;
        let (kind, name) = (mention.role.kind(), &*mention.name);
        let mut found = self.mentions_around(file, kind, name);
        match kind {
            NameKind::Behaviour => {
                return self.behaviour(file, name).map_or(found, |it| self.uses(file, it, name));
            }
            NameKind::State | NameKind::Param | NameKind::Custom => found = self.kin(of, found),
            // Each level has its own, which any behaviour may mean.
            NameKind::Actor | NameKind::Route if file.kind != FileKind::Behaviour => {
                let is_here = |other| ptr::eq(self.context(other), self.context(file));
                found.retain(|it| it.file.kind == FileKind::Behaviour || is_here(it.file));
            }
            NameKind::Level => found.retain(|it| it.file.level == file.level),
            NameKind::Actor
            | NameKind::Route
            | NameKind::Tag
            | NameKind::Signal
            | NameKind::Button => {}
        }
        found
    }

    /// The mentions of a behaviour, with those of the actors that are called after it.
    pub fn uses<'a>(
        &'a self,
        from: &'a File,
        behaviour: Behaviour<'a>,
        name: &str,
    ) -> Vec<Occurrence<'a>> {
        let is_declared_in = |level: &File| level.declaration(NameKind::Actor, name).is_some();
        let is_namesake = |it: &Occurrence| {
            it.mention.role == Role::Uses(NameKind::Actor)
                && ActorName::split(&it.mention.name).0 == name
                && match it.file.kind {
                    FileKind::Behaviour => !self.around(from).any(is_declared_in),
                    _ => !is_declared_in(self.context(it.file)),
                }
        };
        let mut found = Vec::from_iter(self.in_play(from).into_iter().flat_map(File::occurrences));
        found.retain(|it| it.mention.is(NameKind::Behaviour, name) || is_namesake(it));
        // A level's own behaviour is also what the files that it uses mean by that name.
        let reached =
            behaviour.key.map(|_| self.reach(behaviour.file, self.named_by(behaviour.file)));
        let is_reached =
            |file| reached.as_ref().is_some_and(|it| it.contains(&Behaviour { file, key: None }));
        found.retain(|it| {
            is_reached(it.file) || self.behaviour(viewpoint(from, it.file), name) == Some(behaviour)
        });
        found
    }

    /// The files of a project, and the built-in ones that they use, in order.
    fn in_play<'a>(&'a self, from: &'a File) -> Vec<&'a File> {
        let named = self.around(from).flat_map(|file| self.named_by(file));
        let built_in = self.reach(from, named.filter(|it| it.file.source.is_built_in()).collect());
        let built_in = built_in.into_iter().map(|it| it.file).filter(|it| it.source.is_built_in());
        let mut files = Vec::from_iter(self.around(from).chain(built_in));
        files.sort_by_key(|file| file.path().as_os_str());
        files
    }

    fn mentions_around<'a>(
        &'a self,
        from: &'a File,
        kind: NameKind,
        name: &str,
    ) -> Vec<Occurrence<'a>> {
        let all = self.in_play(from).into_iter().flat_map(File::occurrences);
        all.filter(|it| it.mention.is(kind, name) && !self.is_hidden(*it)).collect()
    }

    /// Of the mentions of a state's or a param's name, those that are tied to this one.
    ///
    /// Two behaviours mean the same by it if some lineage has both, so a child ties its parents
    /// together. Siblings whose parent knows nothing of it don't.
    fn kin<'a>(&'a self, of: Occurrence<'a>, all: Vec<Occurrence<'a>>) -> Vec<Occurrence<'a>> {
        let (from, kind, name) = (of.file, of.mention.role.kind(), &*of.mention.name);
        let knowing = |lineage: Vec<Behaviour<'a>>| {
            let knows = |behaviour: &Behaviour| {
                behaviour
                    .own_mentions()
                    .any(|it| it.mention.is(kind, name) && it.mention.role != Role::Asks)
            };
            Vec::from_iter(lineage.into_iter().filter(knows))
        };
        let owners = |it: &Occurrence<'a>| match it.mention.role {
            Role::Asks => Vec::new(),
            _ => knowing(self.owners(viewpoint(from, it.file), it.file, &it.mention.owner)),
        };
        let lineages = self.in_play(from).into_iter().flat_map(|file| {
            let view = viewpoint(from, file);
            let named = if ptr::eq(view, file) {
                self.named_by(file)
            } else {
                vec![Behaviour { file, key: None }]
            };
            named.into_iter().map(move |behaviour| self.lineage(view, behaviour))
        });
        let ties = Vec::from_iter(lineages.map(knowing).filter(|tie| tie.len() > 1));
        let is_own = |it: &&Occurrence| it.mention.role == Role::Declares(kind);
        let declaring = closure(all.iter().filter(is_own).flat_map(owners).collect(), &ties);
        let is_in = |family: &FxHashSet<Behaviour<'a>>, it: &Occurrence<'a>| {
            owners(it).iter().any(|owner| family.contains(owner))
        };
        let is_asked = |it: &Occurrence| it.mention.role == Role::Asks;
        let is_declared = is_asked(&of) || is_in(&declaring, &of);
        let is_kin: &dyn Fn(&Occurrence<'a>) -> bool = if is_declared && all.iter().any(is_asked) {
            // `param(target, 'name')` may read that of any behaviour.
            &|it| is_asked(it) || is_in(&declaring, it)
        } else if !is_declared && all.iter().any(|it| it.mention.role == Role::Shares) {
            &|it| !is_asked(it) && !is_in(&declaring, it)
        } else {
            let family = closure(owners(&of).into_iter().collect(), &ties);
            &move |it| ptr::eq(it.mention, of.mention) || is_in(&family, it)
        };
        all.iter().copied().filter(is_kin).collect()
    }

    /// The params and the states that a mention's owner has.
    pub fn declared_by<'a>(
        &'a self,
        file: &'a File,
        owner: &Owner,
    ) -> impl Iterator<Item = Occurrence<'a>> {
        let owners = self.owners(file, file, owner).into_iter();
        owners.flat_map(Behaviour::own_mentions).filter(|it| it.mention.is_declaration())
    }
}

/// A built-in file has no project of its own, so its names mean what they do to whoever uses it.
fn viewpoint<'a>(from: &'a File, file: &'a File) -> &'a File {
    if file.source.is_built_in() { from } else { file }
}

fn declarations<'a>(
    lineage: &[Behaviour<'a>],
    kind: NameKind,
    name: &str,
) -> impl Iterator<Item = Occurrence<'a>> {
    let mentions = lineage.iter().flat_map(|behaviour| behaviour.own_mentions());
    mentions.filter(move |it| it.mention.is_declaration() && it.mention.is(kind, name))
}

/// These behaviours, and all that ties lead to from them.
fn closure<'a>(
    mut family: FxHashSet<Behaviour<'a>>,
    ties: &[Vec<Behaviour<'a>>],
) -> FxHashSet<Behaviour<'a>> {
    loop {
        let size = family.len();
        for tie in ties {
            if tie.iter().any(|member| family.contains(member)) {
                family.extend(tie);
            }
        }
        if family.len() == size {
            return family;
        }
    }
}
