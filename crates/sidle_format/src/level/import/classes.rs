//! What becomes of each class of object: by the level's `objects` and `ignore`, or else by its name.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::editor_map::{EditorMap, Object};
use super::names::{NameIndex, are_alike, nearly_spells, snake_case};
use super::warnings::Warnings;
use crate::diagnostic::nearest;
use crate::level::file::{ActorFile, ImportFile};
use crate::link::{Faults, Resolver};
use crate::{BehaviourId, Catalog, Diagnostic, Editor, Place};

/// In `ignore`: every class that `objects` doesn't name.
const THE_REST: &str = "*";

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    Actor(Class<'a>),
    Ignored,
    /// It has no behaviour.
    Unknown,
}

/// A class whose objects are actors.
#[derive(Clone, Copy)]
pub(super) struct Class<'a> {
    pub behaviour: BehaviourId,
    /// Its entry in `objects`.
    pub entry: Option<&'a ActorFile>,
}

/// Finds the behaviour that a class names. It goes by the names in the folder, and not by which
/// paths open, so that it finds the same on every file system.
pub(super) struct BehaviourNames {
    names: Vec<String>,
    index: NameIndex,
}

impl BehaviourNames {
    pub fn of(resolver: &Resolver) -> Self {
        let mut names = resolver.names();
        // The project's own come first.
        names.sort_by_cached_key(|name| sidle_behaviours::FILES.iter().any(|(it, _)| it == name));
        Self { index: NameIndex::of(names.iter().map(String::as_str)), names }
    }

    pub fn find(&self, class: &str) -> Option<&str> {
        self.index.find(class).map(|index| &*self.names[index])
    }

    /// The one that a class is likeliest to be meant for, in whichever folder.
    pub fn nearest(&self, class: &str) -> Option<&str> {
        let names = self.names.iter().map(String::as_str);
        let stems = names.clone().filter_map(|name| name.rsplit('/').next());
        let stem = nearest(&snake_case(class), stems)?;
        let mut filed = names.filter(|name| name.rsplit('/').next() == Some(stem));
        self.find(stem).or_else(|| filed.next())
    }
}

/// The role of each class that has been asked about.
pub(super) struct Classes<'a> {
    import: &'a ImportFile,
    listed: NameIndex,
    ignored: NameIndex,
    behaviours: Option<BehaviourNames>,
    roles: IndexMap<&'a str, Role<'a>, FxBuildHasher>,
}

impl<'a> Classes<'a> {
    pub fn new(import: &'a ImportFile) -> Self {
        Self {
            import,
            listed: NameIndex::of(import.objects.iter().map(|(class, _)| &**class)),
            ignored: NameIndex::of(import.ignore.iter().map(String::as_str)),
            behaviours: None,
            roles: IndexMap::default(),
        }
    }

    /// Whether `objects` names it.
    pub fn is_listed(&self, class: &str) -> bool {
        self.listed.find(class).is_some()
    }

    pub fn role(
        &mut self,
        object: &'a Object,
        catalog: &mut Catalog,
        faults: &mut Faults,
    ) -> Result<Role<'a>, Diagnostic> {
        if let Some(role) = self.roles.get(&*object.class) {
            return Ok(*role);
        }
        let class = &*object.class;
        let entry = self.listed.find(class).map(|index| &self.import.objects[index].1);
        let is_ignored = |name| self.ignored.find(name).is_some();
        let role = if is_ignored(class) || entry.is_none() && is_ignored(THE_REST) {
            Role::Ignored
        } else {
            let name = match entry {
                Some(entry) => Some(entry.behaviour.text.to_string()),
                None => self.behaviour_named(class, &mut catalog.resolver)?,
            };
            let behaviour = name.and_then(|name| catalog.declare(&name, &object.place, faults));
            behaviour.map_or(Role::Unknown, |behaviour| Role::Actor(Class { behaviour, entry }))
        };
        self.roles.insert(class, role);
        Ok(role)
    }

    fn behaviour_named(
        &mut self,
        class: &str,
        resolver: &mut Resolver,
    ) -> Result<Option<String>, Diagnostic> {
        let names = self.behaviours.get_or_insert_with(|| BehaviourNames::of(resolver));
        // Trying the usual files of a class that has none lets a watcher see one appear.
        let tried = match names.find(class) {
            Some(name) => vec![name.to_owned()],
            None => vec![class.to_owned(), class.to_lowercase(), snake_case(class)],
        };
        for name in tried {
            if resolver.look_up(&name)?.is_some() {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// The warning for so many objects of an unknown class, of which this is the first.
    pub fn unknown(&self, first: &Object, count: usize, editor: Editor) -> Diagnostic {
        let class = &first.class;
        let lost = match count {
            1 => "it is left out".into(),
            _ => format!("it and {} more are left out", count - 1),
        };
        let warning =
            first.place.warning(format!("the class `{class}` has no behaviour, so {lost}"));
        let near = self.behaviours.as_ref().and_then(|names| names.nearest(class));
        let in_the_level = format!(
            "in the level's `import`, add `objects: {{ {class:?}: (behaviour: {:?}) }}`, or `ignore: [{class:?}]` to leave it out",
            near.unwrap_or("…")
        );
        warning.hint(match near {
            Some(near) if !near.contains('/') => {
                format!("did you mean `{near}`? Rename the class in {editor}; or {in_the_level}")
            }
            Some(near) => format!("did you mean `{near}`? Then, {in_the_level}"),
            None => format!("write behaviours/{}.ron; or {in_the_level}", snake_case(class)),
        })
    }

    /// Warns of each entry of `objects` that was meant to place actors, and doesn't.
    pub fn check_entries(&self, map: &EditorMap, table: &Place, warnings: &mut Warnings) {
        let drawn = map.objects.iter().map(|object| &*object.class);
        let known = NameIndex::of(drawn.chain(map.classes.iter().map(String::as_str)));
        let unlisted = Vec::from_iter(self.roles.keys().copied().filter(|it| !self.is_listed(it)));
        // With `"*"`, nothing else would tell of a class that was renamed in the editor.
        let swept_up = self.ignored.find(THE_REST).is_some()
            && unlisted.iter().any(|class| self.ignored.find(class).is_none());
        for (index, (class, _)) in self.import.objects.iter().enumerate() {
            if self.import.ignore.iter().any(|ignored| are_alike(ignored, class)) {
                warnings.add(|| {
                    let cause = format!("`{class}` is in `ignore` too, so it is left out");
                    table.key(index).warning(cause).hint("take it out of one of the two")
                });
            } else if known.find(class).is_none()
                && (swept_up || unlisted.iter().any(|other| nearly_spells(class, other)))
            {
                warnings.add(|| {
                    let warning =
                        table.key(index).warning(format!("the map has no class `{class}`"));
                    warning.suggest(class, unlisted.iter().copied())
                });
            }
        }
    }
}
