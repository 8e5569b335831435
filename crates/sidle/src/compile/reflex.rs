//! Works out at load what a state's rules come to for each set of facts.
//!
//! Rules that ask only about those facts and only turn become one byte, so a patrol reads no rules in play.
//! Nor does a guard, until a player is [near](Facts::NEAR).

use rustc_hash::FxHashSet;
use sidle_format::{Action, Behaviour, Condition, Rule, State, TagSet, Target, Value};

use super::{Mode, Variant};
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

/// What a state's rules come to while no player is within any of `ranges`.
pub(super) struct Reflexes<'b> {
    pub reactions: [Reaction; Facts::CASES],
    pub ranges: Vec<&'b Value>,
}

impl Reflexes<'_> {
    pub const NONE: Self =
        Self { reactions: [Reaction::CONSULT; Facts::CASES], ranges: Vec::new() };
}

pub(super) fn compile<'b>(
    behaviour: &'b Behaviour,
    state: &'b State,
    variant: &Variant,
) -> Reflexes<'b> {
    if !behaviour.uses.watches.is_empty() || state.stages.iter().any(|stage| stage.until.is_some())
    {
        return Reflexes::NONE;
    }
    let mut ranges = Vec::new();
    let reactions = std::array::from_fn(|case| {
        let facts = Facts::of_case(case);
        let mut known = |rule: &Rule, word| {
            // A late rule is read after actions, which may have brought a player near.
            let reach = sensed(word).filter(|_| !rule.late);
            let reach = reach.filter(|reach| !reach.iter().any(|it| variant.varies(it, behaviour)));
            for range in reach.into_iter().flatten() {
                ranges.extend((!ranges.contains(&range)).then_some(range));
            }
            reach.map(|_| false).or_else(|| by_facts(word, facts))
        };
        let turn = turn(behaviour, state, &mut known)
            .filter(|&eighths| eighths == 0 || behaviour.body.motor().occupies_cells());
        turn.filter(|_| !facts.has(Facts::FOLLOWED)).map_or(Reaction::CONSULT, Reaction)
    });
    if reactions == Reflexes::NONE.reactions {
        Reflexes::NONE
    } else {
        Reflexes { reactions, ranges }
    }
}

fn turn<'b>(
    behaviour: &'b Behaviour,
    state: &'b State,
    known: &mut impl FnMut(&Rule, &'b Condition) -> Option<bool>,
) -> Option<u8> {
    let mut eighths = 0;
    for rule in behaviour.rules.iter().chain(&state.rules) {
        if settled(&rule.when, &mut |word| known(rule, word))? {
            rule.goto.is_none().then_some(())?;
            for action in &rule.actions {
                let Action::Turn(turn) = action else { return None };
                eighths = (eighths + turn.eighths()) % 8;
            }
        }
    }
    Some(eighths)
}

/// How far off a player can be on each axis, for a word that holds only near one.
fn sensed(word: &Condition) -> Option<[&Value; 2]> {
    match word {
        Condition::Within { range, of: Target::Player }
        | Condition::Sees { range, of: Target::Player, .. }
        | Condition::InLine { range, of: Target::Player } => Some([range; 2]),
        Condition::InBox { x, y, of: Target::Player } => Some([x, y]),
        _ => None,
    }
}

/// Has those that sense players from afar read their rules on every tick, so that the search for
/// the others stays narrow. Gives the longest range that is left.
pub(super) fn limit_ranges(modes: &mut [Mode]) -> Option<f32> {
    const LONGEST: f32 = 32.0;
    let is_long = |mode: &&Mode| mode.alert_range.is_some_and(|range| range > LONGEST);
    let models = FxHashSet::from_iter(modes.iter().filter(is_long).map(|mode| mode.model.index()));
    for mode in modes.iter_mut().filter(|mode| models.contains(&mode.model.index())) {
        (mode.reactions, mode.alert_range) = (Reflexes::NONE.reactions, None);
        (mode.always_consults, mode.standing) = (true, Facts::ALWAYS_REACTS);
    }
    modes.iter().filter_map(|mode| mode.alert_range).reduce(f32::max)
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
fn settled<'c>(
    condition: &'c Condition,
    known: &mut impl FnMut(&'c Condition) -> Option<bool>,
) -> Option<bool> {
    let mut first_that_is = |parts: &'c [Condition], decisive: bool| {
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
