//! What names mean inside one behaviour.

use super::values::Context;
use super::{Catalog, Faults, ParamSpec, Uses};
use crate::diagnostic::nearest;
use crate::{
    Access, BehaviourId, Call, CallId, CallKind, Formula, Motor, Param, Place, Range, Ref, StateId,
    Value,
};

pub(crate) struct Scope<'a> {
    pub catalog: &'a mut Catalog,
    pub faults: &'a mut Faults,
    pub uses: Uses,
    /// The motor of the actors that will read what is being linked; `None` if any will do.
    pub(super) motor: Option<Motor>,
    behaviour: BehaviourId,
    pub(super) depth: usize,
    pub(super) context: Context,
}

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a mut Catalog, behaviour: BehaviourId, faults: &'a mut Faults) -> Self {
        let motor = Some(catalog[behaviour].body.motor());
        Self {
            catalog,
            faults,
            uses: Uses::default(),
            motor,
            behaviour,
            depth: 0,
            context: Context::RULE,
        }
    }

    /// Whether the behaviour can read a param of this name.
    pub(super) fn has_param(&self, name: &str) -> bool {
        self.catalog[self.behaviour].param_named(name).is_some() || self.shared(name).is_some()
    }

    fn shared(&self, name: &str) -> Option<usize> {
        let declared = &self.catalog.declared[self.behaviour.index()];
        let index = self.catalog.shared_names.get_index_of(name)?;
        (declared.contains(&index) || index < self.catalog.shared_by_level).then_some(index)
    }

    pub(super) fn param(
        &mut self,
        param: &mut Ref<Param>,
        range: Range,
        place: &Place,
    ) -> Option<&mut ParamSpec> {
        let shared = self.shared(&param.text);
        let catalog = &mut *self.catalog;
        let behaviour = &mut catalog.behaviours[self.behaviour.index()];
        let (declared, by_level) =
            (&catalog.declared[self.behaviour.index()], 0..catalog.shared_by_level);

        if let Some(index) = behaviour.param_named(&param.text) {
            param.id = Param::Own(index);
            behaviour.params[index].use_as(range);
            Some(&mut behaviour.params[index])
        } else if let Some(index) = shared {
            param.id = Param::Shared(index);
            catalog.shared[index].use_as(range);
            Some(&mut catalog.shared[index])
        } else {
            self.faults.add(|| {
                let visible = declared.iter().copied().chain(by_level);
                let known =
                    behaviour.params.iter().chain(visible.map(|index| &catalog.shared[index]));
                let error = place.error(format!("unknown param `{param}`"));
                // Under `params` it would load, and be another number of the same name.
                if let Some(index) = catalog.shared_names.get_index_of(&*param.text) {
                    let value = catalog.shared[index].value;
                    return error.hint(format!(
                        "another behaviour shares it: add `shared: {{ \"{param}\": {value} }}` here too"
                    ));
                }
                let error = error.hint(format!(
                    "declare it: `params: {{ \"{param}\": 1 }}`, or under `shared` if the whole level has one"
                ));
                if let Some(function) = Formula::functions().find(|it| *it.name == *param.text)
                    && place.is_embedded()
                {
                    let call = function.signature;
                    return error.hint(format!("declare it under `params`, or write `{call}`"));
                }
                let known = Vec::from_iter(known.map(|param| &*param.name));
                let built_in = nearest(&param.text, Formula::names());
                let is_slip = |name: &&str| strsim::damerau_levenshtein(name, &param.text) <= 1;
                error.suggest(&param.text, known.into_iter().chain(built_in.filter(is_slip)))
            });
            None
        }
    }

    pub fn state(&mut self, name: &str, place: &Place) -> StateId {
        let behaviour = &self.catalog[self.behaviour];
        behaviour.state_named(name).unwrap_or_else(|| {
            let known = behaviour.states.iter().map(|state| &*state.name);
            self.faults.add(|| {
                let error = place.error(format!("unknown state `{name}`"));
                match name.eq_ignore_ascii_case("previous") {
                    true => error.hint("to go back, write `goto: Previous`, without quotes"),
                    false => error.suggest(name, known),
                }
            });
            StateId::default()
        })
    }

    pub(super) fn call(
        &mut self,
        kind: CallKind,
        name: &mut Ref<CallId>,
        args: &[Value],
        place: &Place,
    ) {
        let place = if kind == CallKind::Number { place.clone() } else { place.field("name") };
        // All that have an answer are asked together, before any answer is known.
        if kind != CallKind::Action && args.iter().any(|arg| arg.effects().reads(Access::HOST)) {
            self.faults.add(|| {
                let error = place.error(format!("the `args` of `{name}` can't use a custom word"));
                error.hint("`Set` a param to it, and pass that; or let the game look it up")
            });
        }
        if !self.uses.is_custom(&name.text) {
            self.faults.add(|| {
                let error = place.error(format!("`{name}` is not listed under `custom`"));
                let error = error.hint(format!("add `custom: [\"{name}\"]` to the behaviour"));
                error.suggest(&name.text, self.uses.custom.iter().map(String::as_str))
            });
        }
        name.id = CallId::new(self.uses.calls.len());
        self.uses.calls.push(Call { kind, name: name.text.clone(), args: args.to_vec(), place });
    }
}
