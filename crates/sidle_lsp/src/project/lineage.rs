//! Which behaviour a name means, and what that extends.
//!
//! The loader does the same for sound files. This goes by mentions, so it works in broken ones too.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::schema::{NameKind, Role};
use sidle_format::{ActorName, FileKind, limits};

use super::{BUILT_IN, File, Mention, Occurrence, Owner, Project};

/// A behaviour as written: a file, or an entry of a level's `behaviours`.
#[derive(Clone, Copy)]
pub struct Behaviour<'a> {
    pub file: &'a File,
    /// The entry's key.
    pub key: Option<&'a Mention>,
}

impl<'a> Behaviour<'a> {
    /// Those that are written inside it.
    pub fn mentions(self) -> impl Iterator<Item = Occurrence<'a>> {
        let (all, inside) = (&self.file.mentions, self.key.and_then(|key| key.value.clone()));
        let before = |offset| all.partition_point(|mention| mention.span.start < offset);
        let range = inside.map_or(0..all.len(), |inside| before(inside.start)..before(inside.end));
        all[range].iter().map(move |mention| Occurrence { file: self.file, mention })
    }

    /// Those of them that are about itself, and not about what it spawns.
    pub fn own_mentions(self) -> impl Iterator<Item = Occurrence<'a>> {
        self.mentions().filter(move |it| match (&it.mention.owner, self.key) {
            (Owner::File, None) => true,
            (Owner::Behaviour(name), Some(key)) => *name == key.name,
            _ => false,
        })
    }

    pub fn span(self) -> Range<usize> {
        self.key.map_or_else(|| self.file.top(), |key| key.span.clone())
    }

    fn identity(self) -> (*const File, Option<*const Mention>) {
        (ptr::from_ref(self.file), self.key.map(ptr::from_ref))
    }
}

impl PartialEq for Behaviour<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Behaviour<'_> {}

impl Hash for Behaviour<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl Project {
    /// The file in which `file`'s names of behaviours and actors are looked up: a replay's level, or itself.
    pub fn context<'a>(&'a self, file: &'a File) -> &'a File {
        file.level.as_ref().and_then(|level| self.file(level)).unwrap_or(file)
    }

    /// The one that `from` means by a name: its own, the project's, or a built-in one.
    pub fn behaviour<'a>(&'a self, from: &'a File, name: &str) -> Option<Behaviour<'a>> {
        let from = self.context(from);
        if let Some(key) = from.declaration(NameKind::Behaviour, name) {
            return Some(Behaviour { file: from, key: Some(key) });
        }
        let path = from.library.as_ref().map(|library| library.join(format!("{name}.ron")));
        let filed =
            path.and_then(|path| if path == from.path() { Some(from) } else { self.file(&path) });
        filed.or_else(|| BUILT_IN.get(name)).map(|file| Behaviour { file, key: None })
    }

    /// A behaviour and all that it extends, each before its own parents.
    pub fn lineage<'a>(&'a self, from: &'a File, behaviour: Behaviour<'a>) -> Vec<Behaviour<'a>> {
        let (mut seen, mut finished) = (Vec::new(), Vec::new());
        self.visit(from, behaviour, &mut seen, &mut finished);
        finished.reverse();
        finished
    }

    fn visit<'a>(
        &'a self,
        from: &'a File,
        behaviour: Behaviour<'a>,
        seen: &mut Vec<Behaviour<'a>>,
        finished: &mut Vec<Behaviour<'a>>,
    ) {
        if seen.contains(&behaviour) || seen.len() > limits::NESTING {
            return;
        }
        seen.push(behaviour);
        let parents = behaviour.mentions().filter(|it| it.mention.role == Role::Extends);
        let parents =
            Vec::from_iter(parents.filter_map(|it| self.behaviour(from, &it.mention.name)));
        parents.into_iter().rev().for_each(|parent| self.visit(from, parent, seen, finished));
        finished.push(behaviour);
    }

    /// The lineage of the owner of a mention in `file`, as seen from `from`.
    pub fn owners<'a>(
        &'a self,
        from: &'a File,
        file: &'a File,
        owner: &Owner,
    ) -> Vec<Behaviour<'a>> {
        let behaviour = match owner {
            Owner::File => Some(Behaviour { file, key: None }),
            Owner::Behaviour(name) => self.behaviour(from, name),
            Owner::Actor(name) => {
                let (level, stem) = (self.context(from), ActorName::split(name).0);
                let named = [name, stem].map(|name| level.declaration(NameKind::Actor, name));
                match named.into_iter().flatten().next() {
                    Some(entry) => return self.owners(from, level, &entry.owner),
                    None => self.behaviour(from, stem),
                }
            }
            Owner::Nobody => None,
        };
        behaviour.map_or_else(Vec::new, |behaviour| self.lineage(from, behaviour))
    }

    /// The behaviour that a file is, and each that it names.
    pub fn named_by<'a>(&'a self, file: &'a File) -> Vec<Behaviour<'a>> {
        let names =
            self.context(file).mentions.iter().filter(|it| it.role.kind() == NameKind::Behaviour);
        let names = FxHashSet::from_iter(names.map(|mention| &*mention.name));
        let own = (file.kind == FileKind::Behaviour).then_some(Behaviour { file, key: None });
        own.into_iter()
            .chain(names.into_iter().filter_map(|name| self.behaviour(file, name)))
            .collect()
    }

    /// These behaviours, and all that they extend or spawn, however indirectly.
    pub fn reach<'a>(
        &'a self,
        from: &'a File,
        mut waiting: Vec<Behaviour<'a>>,
    ) -> FxHashSet<Behaviour<'a>> {
        let mut reached = FxHashSet::default();
        while let Some(behaviour) = waiting.pop() {
            if reached.insert(behaviour) {
                let names =
                    behaviour.mentions().filter(|it| it.mention.role.kind() == NameKind::Behaviour);
                waiting.extend(names.filter_map(|it| self.behaviour(from, &it.mention.name)));
            }
        }
        reached
    }

    /// The files that use a behaviour's file, however indirectly. Those that name it come first.
    pub fn users<'a>(&'a self, file: &'a File, most: usize) -> Vec<&'a File> {
        let mut by_name = FxHashMap::<&str, Vec<&File>>::default();
        for Occurrence { file: user, mention } in self.around(file).flat_map(File::occurrences) {
            if mention.role.kind() == NameKind::Behaviour {
                by_name.entry(&mention.name).or_default().push(user);
            }
        }
        let (mut found, mut next) = (vec![file], 0);
        while let Some(used) = found.get(next) {
            next += 1;
            let users = used.behaviour_name().and_then(|name| by_name.remove(&*name));
            let mut users = users.unwrap_or_default();
            users.sort_by_key(|user| user.path().as_os_str());
            for user in users {
                if found.len() <= most && !found.iter().any(|known| ptr::eq(*known, user)) {
                    found.push(user);
                }
            }
        }
        found.split_off(1)
    }
}
