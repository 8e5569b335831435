//! Brings behaviours into a catalog, and checks the values that their params are given.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Catalog;
use crate::link::inheritance::Inheritance;
use crate::link::{Behaviour, Faults, Override, ParamSpec, Scope};
use crate::{BehaviourId, Param, Place, Ref, Table, limits};

impl Catalog {
    /// Finds a behaviour and gives it an id. [`Self::link_pending`] links it, so that two can spawn each other.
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
        let inheritance = Inheritance::find(&mut self.resolver, name, asked)
            .map_err(|error| faults.add(|| error))
            .ok()?;
        let (id, outline) = (BehaviourId::new(self.behaviours.len()), inheritance.outline(name));
        self.superseded.extend(inheritance.superseded());
        let declared = inheritance
            .shared()
            .into_iter()
            .map(|param| self.share(param, &outline, faults))
            .collect();
        self.declared.push(declared);
        self.behaviours.insert(name.into(), outline);
        self.name(name);
        self.unlinked.push((id, inheritance));
        Some(id)
    }

    fn share(&mut self, param: ParamSpec, owner: &Behaviour, faults: &mut Faults) -> usize {
        let name = &param.name;
        if owner.param_named(name).is_some() {
            faults.add(|| param.place.error(format!("`{name}` is in both `params` and `shared`")));
        }
        let Some(index) = self.shared_names.get_index_of(name) else {
            self.shared_names.insert(name.clone());
            self.shared.push(param);
            return self.shared.len() - 1;
        };
        let known = &self.shared[index];
        if index < self.shared_by_level || known.value == param.value {
            return index;
        }
        // A child's value is the level's, also where its parent is loaded too.
        let yields = |param: &ParamSpec| self.superseded.contains(&(name.clone(), param.value));
        if yields(known) && !yields(&param) {
            (self.shared[index].value, self.shared[index].place) = (param.value, param.place);
        } else if !yields(&param) {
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
    pub(crate) fn link_pending(&mut self, faults: &mut Faults) {
        while let Some((id, inheritance)) = self.unlinked.pop() {
            let outline = self[id].clone();
            let mut scope = Scope::new(self, id, faults);
            scope.uses.custom = inheritance.custom();
            let linked = inheritance.link(outline, &mut scope);
            let uses = scope.uses;
            let behaviour = &mut self.behaviours[id.index()];
            *behaviour =
                Behaviour { params: std::mem::take(&mut behaviour.params), uses, ..linked };
            crate::link::boxes::check(behaviour, faults);
        }
        self.mark_asked_params();
        for (id, overrides, table) in std::mem::take(&mut self.unchecked) {
            self.check_start(id, overrides.into_iter(), || table.clone(), faults);
        }
        for (id, place) in std::mem::take(&mut self.thrown) {
            self.check_thrown(id, || place.clone(), faults);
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

    /// Refuses a `velocity` for an actor that can't be thrown.
    pub(crate) fn check_thrown(
        &self,
        id: BehaviourId,
        place: impl Fn() -> Place,
        faults: &mut Faults,
    ) {
        let Behaviour { name, body, .. } = &self[id];
        if body.motor().occupies_cells() {
            faults.add(|| {
                place().error(format!("`velocity` throws a body, and `{name}` is a `Cell`"))
            });
        }
    }

    /// Reports each of the level's `shared` that no behaviour has. `table` is where they are.
    pub(crate) fn check_shared_are_known(&self, table: &Place, faults: &mut Faults) {
        let declared = || self.declared.iter().flatten();
        let known = FxHashSet::from_iter(declared());
        for (index, param) in self.shared[..self.shared_by_level].iter().enumerate() {
            if param.ranges.is_empty() && !known.contains(&index) {
                faults.add(|| {
                    let error =
                        table.key(index).error(format!("unknown shared param `{}`", param.name));
                    let error = error.hint("no behaviour of this level has it");
                    error.suggest(&param.name, declared().map(|&known| &*self.shared[known].name))
                });
            }
        }
    }

    /// Links the keys of the `params` that an actor of `behaviour` starts with, and says whether
    /// it has them all. `table` is where they are.
    pub(crate) fn link_keys<V>(
        &self,
        behaviour: BehaviourId,
        params: &mut Table<Ref<Param>, V>,
        table: impl Fn() -> Place,
        faults: &mut Faults,
    ) -> bool {
        let (owner, mut all_known) = (&self[behaviour], true);
        for (entry, (name, _)) in params.iter_mut().enumerate() {
            if let Some(index) = owner.param_named(&name.text) {
                name.id = Param::Own(index);
                continue;
            }
            all_known = false;
            faults.add(|| {
                let error =
                    table().key(entry).error(format!("unknown param `{name}` of `{}`", owner.name));
                match self.shared_names.contains(&name.text) {
                    true => error.hint("it is shared, so set it in the level's `shared`"),
                    false => error
                        .hint("it has no params")
                        .suggest(&name.text, owner.params.iter().map(|param| &*param.name)),
                }
            });
        }
        all_known
    }

    /// Has [`Self::link_pending`] check a start, once every use of each param is known.
    pub(crate) fn check_start_later(
        &mut self,
        behaviour: BehaviourId,
        overrides: Vec<Override>,
        table: Place,
    ) {
        self.unchecked.push((behaviour, overrides, table));
    }

    /// Checks the values that an actor would start with. `table` is where the overrides are.
    pub(crate) fn check_start(
        &self,
        behaviour: BehaviourId,
        overrides: impl Iterator<Item = Override>,
        table: impl Fn() -> Place,
        faults: &mut Faults,
    ) {
        let params = &self[behaviour].params;
        let mut given: SmallVec<[_; 4]> = smallvec![None; params.len()];
        for (entry, Override { param, value }) in overrides.enumerate() {
            if let Param::Own(index) = param
                && let Some(given) = given.get_mut(index)
            {
                given.get_or_insert((entry, value));
            }
        }
        for (param, given) in params.iter().zip(given) {
            match given {
                Some((entry, Some(value))) => {
                    if let Some(refusal) = param.refusal(value, self.tick_rate) {
                        faults.add(|| table().item(entry).error(refusal));
                    }
                }
                Some(_) => {}
                None => param.check(param.value, &param.place, self.tick_rate, faults),
            }
        }
    }
}
