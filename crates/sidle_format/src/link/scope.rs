//! What names mean inside one behaviour.

use super::{Catalog, Faults, ParamSpec, Uses};
use crate::{BehaviourId, Call, CallId, CallKind, Node, Param, Place, Range, Ref, StateId, Value};

pub(crate) struct Scope<'a> {
    pub catalog: &'a mut Catalog,
    pub faults: &'a mut Faults,
    pub uses: Uses,
    /// The names that the behaviour lists under `custom`.
    pub custom: Vec<String>,
    /// Whether what is being linked layers a Cell actor; `None` if either kind will do.
    pub(super) on_grid: Option<bool>,
    behaviour: BehaviourId,
    pub(super) depth: usize,
}

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a mut Catalog, behaviour: BehaviourId, faults: &'a mut Faults) -> Self {
        let on_grid = Some(catalog[behaviour].body.is_cell());
        Self {
            catalog,
            faults,
            uses: Uses::default(),
            custom: Vec::new(),
            on_grid,
            behaviour,
            depth: 0,
        }
    }

    pub fn value(&mut self, value: &mut Value, range: Range, place: &Place) {
        match value {
            Value::Number(number) => {
                if let Some(demand) = range.demand(*number, self.catalog.tick_rate) {
                    self.faults.add(|| {
                        place.error(format!("{number} is out of range: it must be {demand}"))
                    });
                }
            }
            Value::Param(param, held) => {
                *held = range;
                if let Some(spec) = self.param(param, range, place) {
                    spec.is_read = true;
                }
            }
        }
        self.uses.add(Node::Value(value, range));
    }

    pub(super) fn param(
        &mut self,
        param: &mut Ref<Param>,
        range: Range,
        place: &Place,
    ) -> Option<&mut ParamSpec> {
        let catalog = &mut *self.catalog;
        let behaviour = &mut catalog.behaviours[self.behaviour.index()];
        let (declared, by_level) =
            (&catalog.declared[self.behaviour.index()], 0..catalog.shared_by_level);
        let is_visible = |index: &usize| declared.contains(index) || by_level.contains(index);
        if let Some(index) = behaviour.param_named(&param.text) {
            param.id = Param::Own(index);
            behaviour.params[index].use_as(range);
            Some(&mut behaviour.params[index])
        } else if let Some(index) =
            catalog.shared_names.get_index_of(&param.text).filter(is_visible)
        {
            param.id = Param::Shared(index);
            catalog.shared[index].use_as(range);
            Some(&mut catalog.shared[index])
        } else {
            self.faults.add(|| {
                let visible = declared.iter().copied().chain(by_level);
                let known =
                    behaviour.params.iter().chain(visible.map(|index| &catalog.shared[index]));
                let error = place.error(format!("unknown param `{param}`"));
                match param.text.parse::<f64>() {
                    Ok(_) => error.hint("a number goes without quotes"),
                    Err(_) => (error.hint(format!("declare it: `params: {{ \"{param}\": 1 }}`")))
                        .suggest(&param.text, known.map(|param| &*param.name)),
                }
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
        if !self.custom.iter().any(|listed| **listed == *name.text) {
            self.faults.add(|| {
                let error =
                    place.field("name").error(format!("`{name}` is not listed under `custom`"));
                let error = error.hint(format!("add `custom: [\"{name}\"]` to the behaviour"));
                error.suggest(&name.text, self.custom.iter().map(String::as_str))
            });
        }
        name.id = CallId::new(self.uses.calls.len());
        let place = place.field("name");
        self.uses.calls.push(Call { kind, name: name.text.clone(), args: args.to_vec(), place });
    }
}
