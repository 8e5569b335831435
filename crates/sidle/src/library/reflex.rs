//! Works out at load what a state's rules come to for each set of facts.
//!
//! Rules that ask only about those facts and only turn become one byte, so a patrol reads no rules in play.

use sidle_format::{Action, Behaviour, Condition, State};

use crate::actor::Facts;

/// Eighths of a turn to make, or [`Self::CONSULT`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reaction(u8);

impl Reaction {
    pub const NONE: Self = Self(0);
    /// The rules must be read.
    pub const CONSULT: Self = Self(8);

    #[inline]
    pub fn eighths(self) -> u8 {
        self.0 % 8
    }
}

pub(super) fn compile(
    behaviour: &Behaviour,
    state: &State,
    remembers: bool,
) -> [Reaction; Facts::CASES] {
    std::array::from_fn(|case| {
        let facts = Facts::of_case(case);
        let turn = turn(behaviour, state, facts)
            .filter(|&eighths| eighths == 0 || behaviour.body.is_cell());
        turn.filter(|_| !remembers && !facts.has(Facts::FOLLOWED))
            .map_or(Reaction::CONSULT, Reaction)
    })
}

fn turn(behaviour: &Behaviour, state: &State, facts: Facts) -> Option<u8> {
    let mut eighths = 0;
    for rule in behaviour.rules.iter().chain(&state.rules) {
        if settled(&rule.when, facts)? {
            rule.goto.is_none().then_some(())?;
            for action in &rule.actions {
                let Action::Turn(turn) = action else { return None };
                eighths = (eighths + turn.eighths()) % 8;
            }
        }
    }
    Some(eighths)
}

/// Whether the condition holds, if the facts alone say.
fn settled(condition: &Condition, facts: Facts) -> Option<bool> {
    let first_that_is = |parts: &[Condition], decisive: bool| {
        let mut answers = parts.iter().map(|part| settled(part, facts));
        answers.find(|&answer| answer != Some(!decisive)).unwrap_or(Some(!decisive))
    };
    match condition {
        Condition::Always => Some(true),
        Condition::Blocked => Some(facts.blocked()),
        Condition::Moved => Some(facts.moved()),
        Condition::Touches(_) if !facts.has(Facts::TOUCHED) => Some(false),
        Condition::All(parts) => first_that_is(parts, false),
        Condition::Any(parts) => first_that_is(parts, true),
        Condition::Not(inner) => settled(inner, facts).map(|holds| !holds),
        _ => None,
    }
}

/// Facts of which an actor has at least one whenever its reaction is a `wanted` one.
pub(super) fn wakers(reactions: &[Reaction; Facts::CASES], wanted: fn(Reaction) -> bool) -> Facts {
    let cases = (0..Facts::CASES).filter(|&case| wanted(reactions[case])).map(Facts::of_case);
    match reactions[0] {
        Reaction::NONE => {
            cases.fold(Facts::NONE, |wakers, case| wakers | case.when(!case.has(wakers)))
        }
        _ => Facts::RESTLESS.when(cases.count() > 0),
    }
}
