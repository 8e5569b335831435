//! The behaviours of one level, and the names that they share.

mod linking;
mod names;
mod routes;

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

pub(super) use self::names::{Names, intern};
use super::inheritance::Inheritance;
use super::params::Override;
use super::{Behaviour, Faults, ParamSpec, Probe, Resolver, Scope};
use crate::{
    ActorName, BehaviourId, Condition, Diagnostics, Effects, Node, Number, Param, Place, Range,
    Source, TagSet, Target, Value, Varies,
};

/// The behaviours of one level, checked and linked. It only ever grows, so ids stay good.
#[derive(Clone)]
pub struct Catalog {
    pub(crate) resolver: Resolver,
    pub(super) tick_rate: u32,
    pub(super) behaviours: IndexMap<Box<str>, Behaviour, FxBuildHasher>,
    pub(super) shared: Vec<ParamSpec>,
    pub(super) shared_names: Names,
    /// The first so many shared params have their values from the level.
    pub(super) shared_by_level: usize,
    /// Values of shared params that some behaviour's child replaces.
    superseded: FxHashSet<(Box<str>, Number)>,
    /// The shared params that each behaviour declares.
    pub(super) declared: Vec<IndexSet<usize, FxBuildHasher>>,
    tags: Names,
    pub(super) signals: Names,
    pub(super) buttons: Names,
    pub(super) asked_params: Names,
    asked_speeds: TagSet,
    stems: Names,
    /// `None` with no level file, when any name may be a route's.
    routes: Option<routes::Routes>,
    pub(super) targeted: IndexSet<ActorName, FxBuildHasher>,
    unlinked: Vec<(BehaviourId, Inheritance)>,
    /// Checked once every use of each param is known.
    unchecked: Vec<(BehaviourId, Vec<Override>, Place)>,
    /// Each `Spawn` with a `velocity`, to check once its behaviour's body is known.
    pub(super) thrown: Vec<(BehaviourId, Place)>,
}

impl Catalog {
    pub(crate) fn new(resolver: Resolver, tick_rate: u32, shared: Vec<ParamSpec>) -> Self {
        Self {
            resolver,
            tick_rate,
            behaviours: IndexMap::default(),
            shared_by_level: shared.len(),
            shared_names: shared.iter().map(|param| param.name.clone()).collect(),
            shared,
            superseded: FxHashSet::default(),
            declared: Vec::new(),
            tags: ["wall", "player", "enemy", "tail"].into_iter().map(Box::from).collect(),
            signals: Names::default(),
            buttons: Names::default(),
            asked_params: Names::default(),
            asked_speeds: TagSet::NONE,
            stems: Names::default(),
            routes: None,
            targeted: IndexSet::default(),
            unlinked: Vec::new(),
            unchecked: Vec::new(),
            thrown: Vec::new(),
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
        self.resolver.on_file.iter().map(|(name, path)| (name.as_str(), path.as_path()))
    }

    /// The shared params, in the order of [`Param::Shared`](crate::Param::Shared).
    pub fn shared(&self) -> &[ParamSpec] {
        &self.shared
    }

    /// The names that some formula's `param` asks of an actor.
    pub fn asked_params(&self) -> impl ExactSizeIterator<Item = &str> {
        self.asked_params.iter().map(|name| &**name)
    }

    /// Whether some formula asks for a `speed`.
    pub fn asks_speeds(&self) -> bool {
        self.asked_speeds != TagSet::NONE
    }

    /// The tags of those whose `speed` may be asked for, as long as `Player` has its usual meaning.
    pub fn asked_speeds(&self) -> TagSet {
        self.asked_speeds
    }

    pub(super) fn ask_speed_of(&mut self, target: &Target) {
        self.asked_speeds |= match target {
            Target::Player => TagSet::PLAYER,
            // A segment has its owner's speed.
            Target::Nearest(tag) | Target::Toucher(tag) if tag.id != TagSet::TAIL => tag.id,
            _ => TagSet::ALL,
        };
    }

    /// Notes that each param with such a name is read.
    pub(crate) fn mark_asked_params(&mut self) {
        for param in self.behaviours.values_mut().flat_map(|behaviour| &mut behaviour.params) {
            if self.asked_params.contains(&param.name) {
                param.is_read = true;
                param.use_as(Range::Any);
            }
        }
    }

    /// All that the words of its behaviours read and write.
    pub fn effects(&self) -> Effects {
        self.behaviours.values().map(|behaviour| behaviour.uses.effects).collect()
    }

    /// Whether any behaviour asks `Held`, so that it matters when a button comes up.
    pub fn reads_held_buttons(&self) -> bool {
        self.effects().reads(crate::Access::HELD_BUTTONS)
    }

    /// Whether play can change one of a behaviour's numbers, for an actor that has started.
    pub fn is_written(&self, behaviour: &Behaviour, value: &Value) -> bool {
        let is_assigned = |node: Node| {
            let Some(param) = node.param() else { return false };
            let spec = match param {
                Param::Own(index) => behaviour.params.get(index),
                Param::Shared(index) => self.shared.get(index),
            };
            spec.is_some_and(|spec| spec.is_written)
        };
        value.varies() > Varies::WithSharedParams
            || Node::Value(value, Range::Any).any(&is_assigned)
    }

    /// Loads a behaviour that the level itself doesn't use. An error changes nothing.
    pub fn require(&mut self, name: &str) -> Result<BehaviourId, Diagnostics> {
        if let Some(id) = self.behaviour_named(name) {
            return Ok(id);
        }
        self.attempt(|catalog, faults| {
            let id = catalog.declare(name, &asked_by_host(name), faults).unwrap_or_default();
            catalog.unchecked.push((id, Vec::new(), asked_by_host(name)));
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
        self.behaviours.values_mut().for_each(|behaviour| behaviour.observed.touches |= tags);
    }

    /// The same for one behaviour.
    pub fn feel_for(&mut self, behaviour: BehaviourId, tags: TagSet) {
        self.behaviours[behaviour.index()].observed.touches |= tags;
    }

    /// Checks a condition to ask about actors of one behaviour, which from now on keep up
    /// the touches and the clocks that it asks about. `place` is where the condition is written.
    pub fn probe(
        &mut self,
        behaviour: BehaviourId,
        mut condition: Condition,
        place: &Place,
    ) -> Result<Probe, Diagnostics> {
        let mut faults = Faults::default();
        let mut scope = Scope::new(self, behaviour, &mut faults);
        scope.uses.watches = scope.catalog[behaviour].uses.watches.clone();
        scope.uses.held_draws = scope.catalog[behaviour].uses.held_draws;
        let own = scope.uses.watches.len();
        scope.condition(&mut condition, place);
        let mut uses = scope.uses;
        let observed = &mut self.behaviours[behaviour.index()].observed;
        observed.touches |= uses.feels;
        observed.edge |= uses.effects.reads(crate::Access::EDGE_CONTACT);
        observed.touchers |= uses.touchers;
        observed.tail_touches |= uses.tail_feels;
        observed.counts |= uses.counts;
        // Either needs a blackboard.
        observed.clocks |= uses.timed || uses.counts != TagSet::NONE;
        faults.check().map(|()| Probe {
            condition,
            watches: uses.watches.split_off(own),
            late: uses.late,
        })
    }

    fn attempt<T>(
        &mut self,
        change: impl FnOnce(&mut Self, &mut Faults) -> T,
    ) -> Result<T, Diagnostics> {
        let (mut changed, mut faults) = (self.clone(), Faults::default());
        let result = change(&mut changed, &mut faults);
        faults.check()?;
        changed.link_pending(&mut faults);
        faults.check()?;
        *self = changed;
        Ok(result)
    }
}

impl std::ops::Index<BehaviourId> for Catalog {
    type Output = Behaviour;

    #[inline]
    fn index(&self, id: BehaviourId) -> &Behaviour {
        &self.behaviours[id.index()]
    }
}

fn asked_by_host(name: &str) -> Place {
    Place::top(&Source::new("<host>", format!("{name:?}")))
}
