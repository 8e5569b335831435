//! `Spawn`, `Grow` or `Add` under a condition that holds tick after tick.

use std::mem::discriminant;

use sidle::TagSet;
use sidle::format::{
    Action, Behaviour, Catalog, Condition, Number, Param, Quantity, Rule, Target, Value,
};

use super::Study;
use super::review::{Kind, Review};
use crate::terms::{self, Word, Words, removes};

struct Case<'a> {
    rule: &'a Rule,
    behaviour: &'a Behaviour,
    words: &'a Words<'a>,
    catalog: &'a Catalog,
    /// `None` for a behaviour on its own.
    study: Option<&'a Study<'a>>,
}

pub(super) fn check(
    behaviour: &Behaviour,
    words: &Words,
    catalog: &Catalog,
    study: Option<&Study>,
    review: &mut Review,
) {
    let everywhere = behaviour.rules.iter().map(|rule| (rule, None));
    let in_states = behaviour
        .states
        .iter()
        .flat_map(|state| state.rules.iter().map(move |rule| (rule, Some(state))));
    for (rule, state) in everywhere.chain(in_states) {
        let case = Case { rule, behaviour, words, catalog, study };
        let Some(action) = rule.actions.iter().find_map(|action| case.piles_up(action)) else {
            continue;
        };
        let is_cut_short = || match state {
            Some(state) => {
                behaviour.rules.iter().chain(&state.rules).any(|other| case.is_ended_by(other))
            }
            None => terms::rules(behaviour).any(|other| case.is_ended_by(other)),
        };
        if !review.is_full(Kind::Repeats)
            && !ends(rule)
            && case.lasts(&rule.when)
            && !is_cut_short()
        {
            let reason = format!(
                "this condition holds tick after tick, and `{action}` happens on every one"
            );
            let remedy = "write `Becomes(…)` round it to act once, or `All([…, Every(1)])` to act at a steady rate";
            review.warn(Kind::Repeats, &rule.place.field("when"), reason, remedy.into());
        }
    }
}

/// Whether a rule's firing leaves its actor somewhere or something else.
fn ends(rule: &Rule) -> bool {
    rule.goto.is_some()
        || rule
            .actions
            .iter()
            .any(|action| removes(action) || matches!(action, Action::Win | Action::Lose))
}

fn is_negative(value: &Value) -> bool {
    matches!(value, Value::Number(number) if *number < Number::ZERO)
}

impl Case<'_> {
    /// The name of an action whose effects add up, unless that is plainly its purpose.
    fn piles_up(&self, action: &Action) -> Option<&'static str> {
        match action {
            Action::Spawn { .. } => Some("Spawn"),
            Action::Grow(_) => Some("Grow"),
            Action::Add(param, amount) => {
                let counts_ticks = matches!(self.rule.when, Condition::Always);
                let is_meter = self.words.deeds().any(|other| {
                    matches!(other, Action::Add(same, back) if same.id == param.id && is_negative(back) != is_negative(amount))
                });
                (!counts_ticks && !is_meter).then_some("Add")
            }
            _ => None,
        }
    }

    /// Whether another rule may fire along with this one and put an end to it.
    fn is_ended_by(&self, other: &Rule) -> bool {
        use Condition::{All, Any, Becomes, Not, Touches};
        let atoms = |rule| {
            let words = Words::of_when(rule);
            let atoms = words.iter().filter_map(|word| match word {
                Word::Condition(All(_) | Any(_) | Not(_) | Becomes(_)) => None,
                Word::Condition(atom @ Touches(tag)) => Some((discriminant(atom), tag.id)),
                Word::Condition(atom) => Some((discriminant(atom), TagSet::NONE)),
                _ => None,
            });
            atoms.collect::<Vec<_>>()
        };
        // A rule that waits for the opposite fires only once this one has stopped.
        let opposite = matches!(other.when, Not(_)) != matches!(self.rule.when, Not(_));
        let shares_an_atom = || {
            let mine = atoms(self.rule);
            atoms(other).iter().any(|atom| mine.contains(atom))
        };
        ends(other) && !opposite && (matches!(other.when, Condition::Always) || shares_an_atom())
    }

    /// Whether a condition stays as it is from tick to tick, and nothing is sure to change that.
    fn lasts(&self, condition: &Condition) -> bool {
        use Condition::*;
        let redirects = self.rule.actions.iter().any(|action| {
            matches!(
                action,
                Action::Turn(_)
                    | Action::Face(_)
                    | Action::NextWaypoint
                    | Action::Remember(_)
                    | Action::Jump(_)
            )
        });
        match condition {
            Always | After(_) | Steps(_) | InState(_) | OnTile(_) => true,
            Within { of, .. }
            | InBox { of, .. }
            | Sees { of, .. }
            | InLine { of, .. }
            | FacedBy(of)
            | CanReach(of) => !redirects && self.lingers(of),
            Arrived | Ledge | Free(_) => !redirects,
            // A bump lasts one tick.
            Touches(tag) => {
                !self.behaviour.states.iter().any(|state| state.blocked_by.meets(tag.id))
                    && self.stays(tag.id)
            }
            Cleared(tag) => !self.makes(tag.id),
            AtLeast(a, b) => self.is_steady(a) && self.is_steady(b),
            All(parts) => parts.iter().all(|part| self.lasts(part)),
            Any(parts) => parts.iter().any(|part| self.lasts(part)),
            Not(inner) => self.lasts(inner),
            Blocked
            | Moved
            | Every(_)
            | Finished
            | Chance(_)
            | Signal(_)
            | Pressed(_)
            | Becomes(_)
            | Custom { .. } => false,
        }
    }

    fn lingers(&self, target: &Target) -> bool {
        match target {
            Target::Nearest(tag) => self.stays(tag.id),
            Target::Sender(_) => false,
            _ => true,
        }
    }

    /// Whether the level has actors with this tag that stay as they are when they are met.
    fn stays(&self, tag: TagSet) -> bool {
        let mine = terms::tags(self.behaviour);
        let reacts = |rule: &Rule| {
            let meeting = |word| match word {
                Word::Tag(tag) => tag.id.meets(mine),
                Word::Target(_)
                | Word::Condition(Condition::Signal(_) | Condition::Blocked | Condition::Always) => {
                    true
                }
                _ => false,
            };
            // Waiting for `Cleared` is no meeting.
            ends(rule) && !rule.late && Words::of_when(rule).iter().any(meeting)
        };
        let stays = |other: &Behaviour| {
            let bumps = terms::has_a_move(other)
                && other.states.iter().any(|state| state.blocked_by.meets(mine));
            terms::tags(other).meets(tag) && !bumps && !terms::rules(other).any(reacts)
        };
        self.study.is_some_and(|study| study.in_play().any(|(other, _)| stays(other)))
    }

    fn makes(&self, tag: TagSet) -> bool {
        self.rule.actions.iter().any(|action| match action {
            Action::Spawn { behaviour, .. } => terms::tags(&self.catalog[behaviour.id]).meets(tag),
            Action::Grow(_) => tag == TagSet::TAIL,
            // Whoever hears it may.
            Action::Emit(_) => true,
            _ => false,
        })
    }

    fn is_steady(&self, quantity: &Quantity) -> bool {
        match quantity {
            Quantity::Count(tag) => !self.makes(tag.id),
            Quantity::Value(Value::Number(_)) => true,
            Quantity::Value(Value::Param(param, _)) => {
                let is_set =
                    |action: &Action| matches!(action, Action::Set(set, _) if set.id == param.id);
                let is_added = |action: &Action| matches!(action, Action::Add(added, _) if added.id == param.id);
                let by_others = || {
                    self.study.is_none_or(|study| {
                        study.in_play().any(|(_, words)| words.deeds().any(is_set))
                    })
                };
                !(self.rule.actions.iter().any(is_added)
                    || self.words.deeds().any(is_set)
                    || (matches!(param.id, Param::Shared(_)) && by_others()))
            }
        }
    }
}
