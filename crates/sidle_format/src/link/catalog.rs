//! The behaviours of one level, and the names that they share.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::lineage::Lineage;
use super::params::{Override, check_start};
use super::{Behaviour, Faults, ParamSpec, Probe, Scope, Shelf};
use crate::{
    ActorName, BehaviourId, ButtonId, Condition, Diagnostics, Number, Param, Place, Ref, SignalId,
    Source, StemId, Table, TagSet, limits,
};

type Names = IndexSet<Box<str>, FxBuildHasher>;

/// The behaviours of one level, checked and linked. It only ever grows, so ids stay good.
#[derive(Clone)]
pub struct Catalog {
    pub(crate) shelf: Shelf,
    pub(super) tick_rate: u32,
    pub(super) behaviours: IndexMap<Box<str>, Behaviour, FxBuildHasher>,
    pub(super) shared: Vec<ParamSpec>,
    /// The first so many shared params have their values from the level.
    pub(super) shared_by_level: usize,
    /// The shared params that each behaviour declares.
    pub(super) declared: Vec<Vec<usize>>,
    tags: Names,
    pub(super) signals: Names,
    pub(super) buttons: Names,
    stems: Names,
    pub(super) targeted: IndexSet<ActorName, FxBuildHasher>,
    unlinked: Vec<(BehaviourId, Lineage)>,
    /// Checked once every use of each param is known.
    unchecked: Vec<(BehaviourId, Vec<Override>)>,
}

impl Catalog {
    pub(crate) fn new(shelf: Shelf, tick_rate: u32, shared: Vec<ParamSpec>) -> Self {
        Self {
            shelf,
            tick_rate,
            behaviours: IndexMap::default(),
            shared_by_level: shared.len(),
            shared,
            declared: Vec::new(),
            tags: ["wall", "player", "enemy", "tail"].into_iter().map(Box::from).collect(),
            signals: Names::default(),
            buttons: Names::default(),
            stems: Names::default(),
            targeted: IndexSet::default(),
            unlinked: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// Every behaviour, in the order of their ids.
    pub fn behaviours(&self) -> impl ExactSizeIterator<Item = (BehaviourId, &Behaviour)> {
        self.behaviours
            .values()
            .enumerate()
            .map(|(index, behaviour)| (BehaviourId::new(index), behaviour))
    }

    /// The behaviour with this name, if it is loaded.
    pub fn behaviour_named(&self, name: &str) -> Option<BehaviourId> {
        self.behaviours.get_index_of(name).map(BehaviourId::new)
    }

    /// The files in the project's folder that behaviours came from, by behaviour.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.shelf.on_file.iter().map(|(name, path)| (name.as_str(), path.as_path()))
    }

    /// The shared params, in the order of [`Param::Shared`].
    pub fn shared(&self) -> &[ParamSpec] {
        &self.shared
    }

    /// The tag with this name, if any file uses it.
    pub fn tag_named(&self, name: &str) -> Option<TagSet> {
        self.tags.get_index_of(name).map(TagSet::bit)
    }

    /// The name of each tag in the set.
    pub fn tag_names(&self, tags: TagSet) -> impl Iterator<Item = &str> {
        tags.indexes().filter_map(|index| self.tags.get_index(index)).map(|name| &**name)
    }

    /// The signal with this name, if any file uses it.
    pub fn signal_named(&self, name: &str) -> Option<SignalId> {
        self.signals.get_index_of(name).map(SignalId::new)
    }

    /// The name of a signal.
    pub fn signal_name(&self, signal: SignalId) -> &str {
        self.signals.get_index(signal.index()).map_or("", |name| name)
    }

    /// The button with this name, if any file uses it.
    pub fn button_named(&self, name: &str) -> Option<ButtonId> {
        self.buttons.get_index_of(name).map(ButtonId::new)
    }

    /// The name of each button that a file uses.
    pub fn buttons(&self) -> impl Iterator<Item = &str> {
        self.buttons.iter().map(|name| &**name)
    }

    /// An actor's name as ids, if any file uses its stem.
    pub fn actor_named(&self, name: &str) -> Option<ActorName> {
        let (stem, ordinal) = ActorName::split(name);
        Some(ActorName { stem: StemId::new(self.stems.get_index_of(stem)?), ordinal })
    }

    /// The part of a name before its `#`.
    pub fn stem(&self, stem: StemId) -> &str {
        self.stems.get_index(stem.index()).map_or("", |name| name)
    }

    /// An actor's name as text.
    pub fn actor_name(&self, name: ActorName) -> impl std::fmt::Display {
        std::fmt::from_fn(move |f| match name.ordinal {
            1 => f.write_str(self.stem(name.stem)),
            ordinal => write!(f, "{}#{ordinal}", self.stem(name.stem)),
        })
    }

    /// Loads a behaviour that the level itself doesn't use. An error changes nothing.
    pub fn require(&mut self, name: &str) -> Result<BehaviourId, Diagnostics> {
        if let Some(id) = self.behaviour_named(name) {
            return Ok(id);
        }
        self.attempt(|catalog, faults| {
            let id = catalog.declare(name, &asked_by_host(name), faults).unwrap_or_default();
            catalog.unchecked.push((id, Vec::new()));
            id
        })
    }

    /// The tag with this name, given a bit if it has none yet.
    pub fn require_tag(&mut self, name: &str) -> Result<TagSet, Diagnostics> {
        let mut faults = Faults::default();
        let tag = self.tag(name, &asked_by_host(name), &mut faults);
        faults.check().map(|()| tag)
    }

    /// The names that some `Named` asks for.
    pub fn targeted(&self) -> impl Iterator<Item = ActorName> {
        self.targeted.iter().copied()
    }

    /// Has every behaviour notice its touches with these tags, as if a rule asked about them.
    pub fn feel(&mut self, tags: TagSet) {
        self.behaviours.values_mut().for_each(|behaviour| behaviour.uses.feels |= tags);
    }

    /// Checks a condition to ask about actors of one behaviour, which from now on notice the
    /// touches that it asks about. `place` is where the condition is written.
    pub fn probe(
        &mut self,
        behaviour: BehaviourId,
        mut condition: Condition,
        place: &Place,
    ) -> Result<Probe, Diagnostics> {
        let mut faults = Faults::default();
        let mut scope = Scope::new(self, behaviour, &mut faults);
        scope.condition(&mut condition, place);
        let uses = scope.uses;
        self.behaviours[behaviour.index()].uses.feels |= uses.feels;
        faults.check().map(|()| Probe { condition, watches: uses.watches })
    }

    fn attempt<T>(
        &mut self,
        change: impl FnOnce(&mut Self, &mut Faults) -> T,
    ) -> Result<T, Diagnostics> {
        let (mut changed, mut faults) = (self.clone(), Faults::default());
        let result = change(&mut changed, &mut faults);
        faults.check()?;
        changed.settle(&mut faults);
        faults.check()?;
        *self = changed;
        Ok(result)
    }

    /// Finds a behaviour and gives it an id. [`Self::settle`] links it, so that two can spawn each other.
    pub(crate) fn declare(
        &mut self,
        name: &str,
        asked: &Place,
        faults: &mut Faults,
    ) -> Option<BehaviourId> {
        if let Some(id) = self.behaviour_named(name) {
            return Some(id);
        }
        if faults.is_full() {
            return None;
        }
        let lineage = Lineage::find(&mut self.shelf, name, asked)
            .map_err(|error| faults.add(|| error))
            .ok()?;
        let (id, outline) = (BehaviourId::new(self.behaviours.len()), lineage.outline(name));
        let declared =
            lineage.shared().into_iter().map(|param| self.share(param, &outline, faults)).collect();
        self.declared.push(declared);
        self.behaviours.insert(name.into(), outline);
        self.name(name);
        self.unlinked.push((id, lineage));
        Some(id)
    }

    fn share(&mut self, param: ParamSpec, owner: &Behaviour, faults: &mut Faults) -> usize {
        let name = &param.name;
        if owner.param_named(name).is_some() {
            faults.add(|| param.place.error(format!("`{name}` is in both `params` and `shared`")));
        }
        let Some(index) = self.shared.iter().position(|known| known.name == *name) else {
            self.shared.push(param);
            return self.shared.len() - 1;
        };
        let known = &self.shared[index];
        if index >= self.shared_by_level && known.value != param.value {
            faults.add(|| {
                let message = format!(
                    "shared `{name}` is {} here, but {} at {}",
                    param.value, known.value, known.place
                );
                param
                    .place
                    .error(message)
                    .hint("make them agree, or set it in the level's `shared`")
            });
        }
        index
    }

    /// Links what has been declared, and checks each param's values against its uses.
    pub(crate) fn settle(&mut self, faults: &mut Faults) {
        while let Some((id, lineage)) = self.unlinked.pop() {
            let outline = self[id].clone();
            let mut scope = Scope::new(self, id, faults);
            scope.custom = lineage.custom();
            let linked = lineage.link(outline, &mut scope);
            let uses = scope.uses;
            let behaviour = &mut self.behaviours[id.index()];
            *behaviour =
                Behaviour { params: std::mem::take(&mut behaviour.params), uses, ..linked };
        }
        for (id, overrides) in std::mem::take(&mut self.unchecked) {
            check_start(&self[id].params, &overrides, self.tick_rate, faults);
        }
        for param in &self.shared {
            param.check(param.value, &param.place, self.tick_rate, faults);
        }
        // A default that no actor keeps needn't suit this level's tick rate.
        for param in self.behaviours.values().flat_map(|behaviour| &behaviour.params) {
            if param.refusal(param.value, limits::TICK_RATE).is_some() {
                param.check(param.value, &param.place, self.tick_rate, faults);
            }
        }
    }

    /// Reports each of the level's `shared` that no behaviour has. `table` is where they are.
    pub(crate) fn check_shared_are_known(&self, table: &Place, faults: &mut Faults) {
        let declared = || self.declared.iter().flatten();
        for (index, param) in self.shared[..self.shared_by_level].iter().enumerate() {
            if param.ranges.is_empty() && !declared().any(|&known| known == index) {
                faults.add(|| {
                    let error =
                        table.key(index).error(format!("unknown shared param `{}`", param.name));
                    let error = error.hint("no behaviour of this level has it");
                    error.suggest(&param.name, declared().map(|&known| &*self.shared[known].name))
                });
            }
        }
    }

    /// Links the keys of the `params` that an actor of `behaviour` starts with. `table` is where they are.
    pub(crate) fn overrides<V>(
        &mut self,
        behaviour: BehaviourId,
        params: &mut Table<Ref<Param>, V>,
        number: impl Fn(&V) -> Option<Number>,
        table: &Place,
        faults: &mut Faults,
    ) {
        let (owner, mut overrides) = (&self[behaviour], Vec::new());
        for (entry, (name, value)) in params.iter_mut().enumerate() {
            let Some(index) = owner.param_named(&name.text) else {
                faults.add(|| {
                    let error = table
                        .key(entry)
                        .error(format!("unknown param `{name}` of `{}`", owner.name));
                    match self.shared.iter().any(|shared| shared.name == name.text) {
                        true => error.hint("it is shared, so set it in the level's `shared`"),
                        false => error
                            .hint("it has no params")
                            .suggest(&name.text, owner.params.iter().map(|param| &*param.name)),
                    }
                });
                continue;
            };
            name.id = Param::Own(index);
            overrides.push(Override { index, value: number(value), place: table.item(entry) });
        }
        self.unchecked.push((behaviour, overrides));
    }

    /// An actor's name as ids, with an id for its stem if it has none yet.
    pub fn name(&mut self, name: &str) -> ActorName {
        let (stem, ordinal) = ActorName::split(name);
        ActorName { stem: StemId::new(intern(&mut self.stems, stem)), ordinal }
    }

    pub(crate) fn tag(&mut self, name: &str, place: &Place, faults: &mut Faults) -> TagSet {
        if self.tags.len() == limits::TAGS && !self.tags.contains(name) {
            let limit = limits::TAGS;
            faults.add(|| {
                place.error(format!(
                    "`{name}` is one tag too many: the limit is {limit} tags in a level"
                ))
            });
            return TagSet::NONE;
        }
        TagSet::bit(intern(&mut self.tags, name))
    }

    pub(crate) fn tag_set(
        &mut self,
        tags: &[Ref<TagSet>],
        list: &Place,
        faults: &mut Faults,
    ) -> TagSet {
        tags.iter()
            .enumerate()
            .map(|(index, tag)| self.tag(&tag.text, &list.item(index), faults))
            .collect()
    }
}

impl std::ops::Index<BehaviourId> for Catalog {
    type Output = Behaviour;

    #[inline]
    fn index(&self, id: BehaviourId) -> &Behaviour {
        &self.behaviours[id.index()]
    }
}

pub(super) fn intern(names: &mut Names, name: &str) -> usize {
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0)
}

fn asked_by_host(name: &str) -> Place {
    Place::top(&Source::new("<host>", format!("{name:?}")))
}
