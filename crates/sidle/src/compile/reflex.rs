//! Works out at load what a state's rules come to for each set of facts.
//!
//! Rules that ask only about those facts and only turn become one byte, so a patrol reads no rules in play.

use sidle_format::{Action, Behaviour, Condition, State, TagSet};

use crate::model::Facts;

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
    let is_counting = behaviour.keeps_clocks()
        || !behaviour.uses.watches.is_empty()
        || state.stages.iter().any(|stage| stage.until.is_some());
    std::array::from_fn(|case| {
        let facts = Facts::of_case(case);
        // A turn changes what a body, or an actor with a blackboard, keeps besides its facing.
        let turn = turn(behaviour, state, facts).filter(|&eighths| {
            eighths == 0 || (!behaviour.body.motor().turns_freely() && !remembers)
        });
        turn.filter(|_| !is_counting && !facts.has(Facts::FOLLOWED))
            .map_or(Reaction::CONSULT, Reaction)
    })
}

fn turn(behaviour: &Behaviour, state: &State, facts: Facts) -> Option<u8> {
    let mut eighths = 0;
    for rule in behaviour.rules.iter().chain(&state.rules) {
        if settled(&rule.when, &mut |word| by_facts(word, facts))? {
            rule.goto.is_none().then_some(())?;
            for action in &rule.actions {
                let Action::Turn(turn) = action else { return None };
                eighths = (eighths + turn.eighths()) % 8;
            }
        }
    }
    Some(eighths)
}

/// Whether a word holds, if the facts alone say.
fn by_facts(word: &Condition, facts: Facts) -> Option<bool> {
    match word {
        Condition::Blocked => Some(facts.blocked()),
        Condition::Moved => Some(facts.moved()),
        Condition::Touches(_) | Condition::AtEdge if !facts.has(Facts::TOUCHED) => Some(false),
        _ => None,
    }
}

/// Some tags, if the rules that are judged late come to nothing until one of those is cleared.
pub(super) fn awaited(behaviour: &Behaviour, state: &State) -> Option<TagSet> {
    let mut tags = TagSet::NONE;
    let mut uncleared = |word: &Condition| {
        let Condition::Cleared(tag) = word else { return None };
        tags |= tag.id;
        Some(false)
    };
    let mut late = behaviour.rules.iter().chain(&state.rules).filter(|rule| rule.late);
    let idle = late.all(|rule| settled(&rule.when, &mut uncleared) == Some(false));
    (idle && !behaviour.uses.watches.iter().any(|watch| watch.late)).then_some(tags)
}

/// Whether a condition holds, if `known` can say for each word that it would read.
fn settled(
    condition: &Condition,
    known: &mut impl FnMut(&Condition) -> Option<bool>,
) -> Option<bool> {
    let mut first_that_is = |parts: &[Condition], decisive: bool| {
        let mut answers = parts.iter().map(|part| settled(part, known));
        answers.find(|&answer| answer != Some(!decisive)).unwrap_or(Some(!decisive))
    };
    match condition {
        Condition::Always => Some(true),
        Condition::All(parts) => first_that_is(parts, false),
        Condition::Any(parts) => first_that_is(parts, true),
        Condition::Not(inner) => settled(inner, known).map(|holds| !holds),
        word => known(word),
    }
}

/// Facts of which an actor has at least one whenever its reaction is a `wanted` one.
pub(super) fn wakers(reactions: &[Reaction; Facts::CASES], wanted: fn(Reaction) -> bool) -> Facts {
    let cases = (0..Facts::CASES).filter(|&case| wanted(reactions[case])).map(Facts::of_case);
    match reactions[0] {
        Reaction::NONE => {
            cases.fold(Facts::NONE, |wakers, case| wakers | case.when(!case.has(wakers)))
        }
        _ => Facts::ALWAYS_REACTS.when(cases.count() > 0),
    }
}
