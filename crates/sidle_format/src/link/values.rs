//! Checks and links a number, a param's name or a formula.

use super::Scope;
use super::catalog::intern;
use crate::language::{Names, NodeMut, parse_formula};
use crate::{
    Formula, HeldDraw, Measure, Node, Number, Place, Range, Span, Value, Variable, Varies,
};

/// Where a formula stands, as far as that bears on its meaning.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub span: Span,
    pub in_action: bool,
    pub in_spawn: bool,
    pub in_spot: bool,
    /// Inside a `Spot`'s `where` or `least`, which are read for each of its cells.
    pub for_each_cell: bool,
}

impl Context {
    pub const RULE: Self = Self {
        span: Span::State,
        in_action: false,
        in_spawn: false,
        in_spot: false,
        for_each_cell: false,
    };
}

impl Scope<'_> {
    pub fn value(&mut self, value: &mut Value, range: Range, place: &Place) {
        if let Value::Param(text, _) = value
            && !self.has_param(&text.text)
        {
            let Some(parsed) = self.parse(&text.text, range, place) else { return };
            *value = parsed;
        }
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
            Value::Formula(formula) => {
                for (column, variable) in &mut formula.variables {
                    self.variable(variable, &place.embedded(*column));
                    formula.effects |= Node::Variable(variable).effects();
                }
            }
        }
        self.uses.add(Node::Value(value, range));
    }

    /// What a string that isn't a param's name stands for.
    fn parse(&mut self, text: &str, range: Range, place: &Place) -> Option<Value> {
        let names = Names {
            is_param: &|name| self.has_param(name),
            tick_rate: self.catalog.tick_rate,
            span: self.context.span,
        };
        let parsed = parse_formula(text, range, names);
        let formula = parsed.map_err(|error| self.faults.add(|| error.placed(place))).ok()?;
        match (formula.constant(), formula.lone_param()) {
            (Some(Ok(number)), _) => Some(Value::Number(number)),
            (Some(Err(_)), _) => {
                self.faults.add(|| place.error(Number::out_of_range()));
                None
            }
            (None, Some(param)) => Some(Value::Param(param.clone(), range)),
            (None, None) => Some(Value::Formula(Box::new(formula))),
        }
    }

    pub(super) fn variable(&mut self, variable: &mut Variable, place: &Place) {
        self.children(NodeMut::Variable(variable), place);
        let Context { span, in_action, in_spawn, in_spot, .. } = self.context;
        match variable {
            Variable::Param(param) => {
                if let Some(spec) = self.param(param, Range::Any, place) {
                    spec.is_read = true;
                }
            }
            Variable::Index if !in_spawn => self.faults.add(|| {
                let error = place.error("`index` has a meaning only within a `Spawn`");
                error.hint("to hand it on, give the spawn `params: { \"slot\": \"index\" }`")
            }),
            Variable::Draw(held) if !(in_action || in_spot) => {
                *held = Some(HeldDraw { span, ordinal: self.uses.held_draws });
                self.uses.held_draws += 1;
            }
            Variable::Custom(name, args) => self.call(crate::CallKind::Number, name, args, place),
            Variable::ParamOf(_, name) => {
                name.id = intern(&mut self.catalog.asked_params, &name.text);
            }
            _ => {}
        }
        self.uses.add(Node::Variable(variable));
        if let Variable::Measure(Measure::Speed, target) = variable {
            self.catalog.ask_speed_of(target);
        }
    }

    /// Has a number that motors need worked out once a tick, unless params alone give it.
    /// All speeds of `Step` take the same place, since an actor has one move at a time.
    pub(super) fn sample(&mut self, node: NodeMut) {
        match node {
            NodeMut::Value(value, range) if value.varies() >= Varies::EachTick => {
                let Value::Formula(formula) = value else { return };
                if let Range::StepSpeed | Range::StepTime = range {
                    formula.sample = Some(Formula::PACE);
                } else {
                    formula.sample = Some(1 + self.uses.sampled.len());
                    self.uses.sampled.push((**formula).clone());
                }
                self.uses.memory = true;
            }
            NodeMut::Body(_) => node.for_each_child(|_, child| self.sample(child)),
            _ => {}
        }
    }
}
