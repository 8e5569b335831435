//! Two states that hand an actor back and forth on every tick.
//!
//! It looks for one situation in which both rules fire, by trying each value that their conditions
//! tell apart. Conditions about unrelated things are left alone, since they may never hold at once.

use std::cmp::Ordering;

use sidle::format::{
    Access, Behaviour, Catalog, Condition, Effects, Goto, Node, Number, Quantity, Rule, StateId,
    Target, Value,
};

use super::budget::WorkBudget;
use super::repeats::touch_lasts;
use super::review::{Review, WarningKind};
use crate::inventory::Inventory;

/// More situations than this for one pair of rules aren't tried.
const MOST_SITUATIONS: usize = 256;

/// Something that stays as it is when an actor changes state.
#[derive(Clone, PartialEq)]
enum Variable<'a> {
    Distance(&'a Target),
    Param(&'a Value),
    /// Whether some condition holds, by a text that identifies it.
    Flag(String),
}

/// A value for each of some variables, in billionths. A flag holds when it isn't 0.
type Situation<'a> = Vec<(Variable<'a>, i64)>;

/// A rule with a `goto`, as it is read in one state.
#[derive(Clone, Copy)]
struct Transition<'a> {
    from: StateId,
    to: StateId,
    rule: &'a Rule,
}

struct Machine<'a> {
    behaviour: &'a Behaviour,
    catalog: &'a Catalog,
    /// `None` for a behaviour on its own.
    inventory: Option<&'a Inventory<'a>>,
}

pub(super) fn check(
    behaviour: &Behaviour,
    catalog: &Catalog,
    inventory: Option<&Inventory>,
    review: &mut Review,
) {
    let machine = Machine { behaviour, catalog, inventory };
    let mut budget = WorkBudget::new();
    let states = (0..behaviour.states.len()).map(StateId::new);
    for there in states.flat_map(|state| machine.gotos(state)).filter(|it| it.from < it.to) {
        for back in machine.gotos(there.to) {
            if !budget.tick(0) || review.is_full(WarningKind::Oscillation) {
                return;
            }
            if back.to == there.from && machine.oscillates([there, back], &mut budget) {
                let [a, b] = [there.from, there.to].map(|it| &behaviour.states[it.index()].name);
                let reason = format!(
                    "the states `{a}` and `{b}` hand `{}` back and forth on every tick, while both this and `{}` hold",
                    behaviour.name,
                    there.rule.place.field("when").text(),
                );
                let remedy = "make the two conditions exclude each other, or wait before going back, with `All([…, After(0.5)])`";
                review.warn(
                    WarningKind::Oscillation,
                    &back.rule.place.field("when"),
                    reason,
                    remedy.into(),
                );
            }
        }
    }
}

impl<'a> Machine<'a> {
    /// In the order in which they are read.
    fn gotos(&self, from: StateId) -> impl Iterator<Item = Transition<'a>> + use<'a> {
        let stays = Some(Goto::State(from));
        let top_level = self.behaviour.rules.iter().filter(move |rule| rule.goto != stays);
        let rules = top_level.chain(&self.behaviour.states[from.index()].rules);
        // Where `Previous` leads isn't known, so it is taken to lead to no other state.
        rules.filter_map(move |rule| Some(Transition { from, to: rule.goto?.state(from), rule }))
    }

    fn oscillates(&self, pair: [Transition<'a>; 2], budget: &mut WorkBudget) -> bool {
        let own_rules = pair.map(|it| self.behaviour.states[it.from.index()].rules.len());
        let rules = self.behaviour.rules.len() + own_rules[0] + own_rules[1];
        if !budget.tick(rules) {
            return false;
        }
        let reads: Effects = pair.iter().map(|it| it.rule.when.effects()).collect();
        let ending = Access::PRESENCE | Access::WIN | Access::LOSE;
        if pair.iter().any(|&it| self.side_effects(it).writes(reads.reads | ending)) {
            return false;
        }
        let [mine, theirs] = pair.map(|goto| {
            let mut thresholds = Vec::new();
            self.evaluate(&goto.rule.when, goto.from, &mut |variable, threshold| {
                thresholds.push((variable, threshold));
                None
            });
            thresholds
        });
        let covers = |all: &Situation, some: &Situation| {
            some.iter().all(|(variable, _)| all.iter().any(|(other, _)| other == variable))
        };
        if !covers(&mine, &theirs) && !covers(&theirs, &mine) {
            return false;
        }
        situations([mine, theirs].concat()).iter().any(|situation| {
            budget.tick(rules) && pair.iter().all(|&it| self.is_taken(it, situation))
        })
    }

    /// Of the actions that run when it is taken, or alongside.
    fn side_effects(&self, Transition { from, to, rule }: Transition<'a>) -> Effects {
        let state = &self.behaviour.states[to.index()];
        let entering = state.enter.iter().chain(&state.stages[0].enter).map(|it| it.effects());
        let rules = self.behaviour.rules.iter().chain(&self.behaviour.states[from.index()].rules);
        let alongside = rules.filter(|other| {
            other.goto.is_none() && self.evaluate(&other.when, from, &mut |_, _| None) == Some(true)
        });
        alongside.chain([rule]).map(Rule::action_effects).chain(entering).collect()
    }

    /// Whether it is sure to hold, and no earlier one is.
    fn is_taken(&self, goto: Transition<'a>, situation: &Situation) -> bool {
        let mut compare = |variable, threshold| {
            let (_, value) = situation.iter().find(|(known, _)| *known == variable)?;
            Some(value.cmp(&threshold))
        };
        let mut holds = |it: &Transition<'a>| self.evaluate(&it.rule.when, it.from, &mut compare);
        let first = self.gotos(goto.from).find(|it| holds(it) == Some(true));
        first.is_some_and(|first| std::ptr::eq(first.rule, goto.rule))
    }

    /// Whether it holds on a state's first tick, if that is known. `compare` sets a variable against a number.
    fn evaluate(
        &self,
        condition: &'a Condition,
        state: StateId,
        compare: &mut dyn FnMut(Variable<'a>, i64) -> Option<Ordering>,
    ) -> Option<bool> {
        use Condition::*;
        let mut flag = |name: String| compare(Variable::Flag(name), 0).map(|order| order.is_ne());
        match condition {
            Always => Some(true),

            InState(states) => Some(states.iter().any(|listed| listed.id == state)),
            After(seconds) => {
                let seconds = Number::from_billionths(self.number(seconds)?);
                Some(seconds.in_ticks(self.catalog.tick_rate()) <= Number::UNIT as u64)
            }
            Not(inner) => self.evaluate(inner, state, compare).map(|holds| !holds),
            All(parts) => junction(false, parts.iter().map(|it| self.evaluate(it, state, compare))),
            Any(parts) => junction(true, parts.iter().map(|it| self.evaluate(it, state, compare))),
            _ if is_fleeting(condition) => None,
            Within { range, of } => {
                Some(compare(Variable::Distance(of), self.number(range)?)?.is_le())
            }
            Sees { range, arc, of, width } => {
                let is_in_view = flag(format!("{of:?} {arc:?} {width:?}"));
                let distance = compare(Variable::Distance(of), self.number(range)?);
                junction(false, [is_in_view, distance.map(|it| it.is_le())].into_iter())
            }
            AtLeast(Quantity::Value(a), Quantity::Value(b)) => {
                match (self.number(a), self.number(b)) {
                    (Some(a), Some(b)) => Some(a >= b),
                    (None, Some(b)) => Some(compare(Variable::Param(a), b)?.is_ge()),
                    (Some(a), None) => Some(compare(Variable::Param(b), a)?.is_le()),
                    (None, None) => flag(format!("{condition:?}")),
                }
            }
            Is(formula) => match self.number(formula) {
                Some(value) => Some(value != 0),
                None => flag(format!("{condition:?}")),
            },
            Touches(tag) if touch_lasts(self.behaviour, tag.id, self.inventory) => {
                flag(format!("{condition:?}"))
            }
            InBox { .. }
            | InLine { .. }
            | FacedBy(_)
            | Ledge
            | OnTile(_)
            | CanReach(_)
            | Cleared(_)
            | AtLeast(..) => flag(format!("{condition:?}")),
            _ => None,
        }
    }

    /// In billionths, with the behaviour's own defaults, unless play changes it.
    fn number(&self, value: &Value) -> Option<i64> {
        let own: Vec<_> = self.behaviour.params.iter().map(|param| param.value).collect();
        let shared: Vec<_> = self.catalog.shared().iter().map(|param| param.value).collect();
        let is_fixed = !self.catalog.is_written(self.behaviour, value);
        is_fixed.then(|| value.get(&own, &shared).billionths())
    }
}

/// Whether it has a formula that may well come to something else in the next state.
fn is_fleeting(condition: &Condition) -> bool {
    let fleeting =
        Access::CLOCK | Access::AGE | Access::DRAWS | Access::HELD_DRAWS | Access::TOUCHES;
    Node::Condition(condition)
        .any(&|node| matches!(node, Node::Variable(_)) && node.effects().reads(fleeting))
}

/// `Any` of some answers if `decisive` is true, or else `All`. It reads every one.
fn junction(decisive: bool, answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let answers: Vec<_> = answers.collect();
    if answers.contains(&Some(decisive)) {
        Some(decisive)
    } else {
        (!answers.contains(&None)).then_some(!decisive)
    }
}

/// Each way to put every variable at one of its thresholds, or 1 to either side.
fn situations(thresholds: Situation) -> Vec<Situation> {
    let mut situations = vec![Situation::new()];
    for (variable, _) in &thresholds {
        if situations[0].iter().any(|(known, _)| known == variable) {
            continue;
        }
        let own = thresholds.iter().filter(|(other, _)| other == variable);
        let mut values: Vec<_> =
            own.flat_map(|(_, at)| [-1, 0, 1].map(|side| at + side * Number::UNIT)).collect();
        values.sort_unstable();
        values.dedup();
        if situations.len() * values.len() > MOST_SITUATIONS {
            return Vec::new();
        }
        situations = situations.into_iter().flat_map(|it| vec![it; values.len()]).collect();
        for (situation, &value) in situations.iter_mut().zip(values.iter().cycle()) {
            situation.push((variable.clone(), value));
        }
    }
    situations
}
