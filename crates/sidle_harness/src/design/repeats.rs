//! `Spawn`, `Grow` or `Add` under a condition that holds tick after tick.

use std::mem::discriminant;

use sidle::TagSet;
use sidle::format::{
    Access, Action, Behaviour, Catalog, Condition, Node, Number, Quantity, Rule, Target, Value,
    Varies,
};

use super::actions;
use super::review::{Review, WarningKind};
use crate::inventory::{Inventory, Nodes};

struct RuleCheck<'a> {
    rule: &'a Rule,
    behaviour: &'a Behaviour,
    nodes: &'a Nodes<'a>,
    catalog: &'a Catalog,
    /// `None` for a behaviour on its own.
    inventory: Option<&'a Inventory<'a>>,
}

pub(super) fn check(
    behaviour: &Behaviour,
    nodes: &Nodes,
    catalog: &Catalog,
    inventory: Option<&Inventory>,
    review: &mut Review,
) {
    let everywhere = behaviour.rules.iter().map(|rule| (rule, None));
    let in_states = behaviour
        .states
        .iter()
        .flat_map(|state| state.rules.iter().map(move |rule| (rule, Some(state))));
    for (rule, state) in everywhere.chain(in_states) {
        let case = RuleCheck { rule, behaviour, nodes, catalog, inventory };
        let Some(action) = rule.actions.iter().find_map(|action| case.piles_up(action)) else {
            continue;
        };
        let is_cut_short = || match state {
            Some(state) => {
                behaviour.rules.iter().chain(&state.rules).any(|other| case.is_ended_by(other))
            }
            None => behaviour.all_rules().any(|other| case.is_ended_by(other)),
        };
        if !review.is_full(WarningKind::Repeats)
            && !ends(rule)
            && case.lasts(&rule.when)
            && !is_cut_short()
        {
            let reason = format!(
                "this condition holds tick after tick, and `{action}` happens on every one"
            );
            let remedy = "write `Becomes(…)` round it to act once, or `All([…, Every(1)])` to act at a steady rate";
            review.warn(WarningKind::Repeats, &rule.place.field("when"), reason, remedy.into());
        }
    }
}

/// Whether a rule's firing leaves its actor somewhere or something else.
fn ends(rule: &Rule) -> bool {
    let ending = Access::POSITION | Access::PRESENCE | Access::WIN | Access::LOSE;
    rule.goto.is_some() || rule.action_effects().writes(ending)
}

fn is_negative(value: &Value) -> bool {
    value.constant().is_some_and(|number| number < Number::ZERO)
}

impl RuleCheck<'_> {
    /// The name of an action whose effects add up, unless that is plainly its purpose.
    fn piles_up(&self, action: &Action) -> Option<&'static str> {
        match action {
            Action::Spawn { .. } => Some("Spawn"),
            Action::Grow(_) => Some("Grow"),
            Action::Add(param, amount) => {
                let counts_ticks = matches!(self.rule.when, Condition::Always);
                let is_meter = actions(self.nodes).any(|other| {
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
        let atoms = |rule: &Rule| {
            let nodes = Node::Condition(&rule.when).subtree(rule.place.clone());
            let atoms = nodes.into_iter().filter_map(|(node, _)| match node {
                Node::Condition(All(_) | Any(_) | Not(_) | Becomes(_)) => None,
                Node::Condition(atom @ Touches(tag)) => Some((discriminant(atom), tag.id)),
                Node::Condition(atom) => Some((discriminant(atom), TagSet::NONE)),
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
        let aim = Access::FACING | Access::ROUTE | Access::REMEMBERED | Access::VELOCITY;
        let redirects = self.rule.action_effects().writes(aim);
        match condition {
            Always | Held(_) | After(_) | Steps(_) | InState(_) | OnTile(_) => true,
            Within { of, .. }
            | InBox { of, .. }
            | Sees { of, .. }
            | InLine { of, .. }
            | FacedBy(of)
            | CanReach(of) => !redirects && self.lingers(of),
            Arrived | Ledge | Grounded | Free(_) => !redirects,
            Touches(tag) | TailTouches(tag) => touch_lasts(self.behaviour, tag.id, self.inventory),
            Cleared(tag) => !self.makes(tag.id),
            AtLeast(a, b) => self.is_steady(a) && self.is_steady(b),
            Is(formula) => self.is_steady(&Quantity::Value(formula.clone())),
            All(parts) => parts.iter().all(|part| self.lasts(part)),
            Any(parts) => parts.iter().any(|part| self.lasts(part)),
            Not(inner) => self.lasts(inner),
            Blocked
            | Moved
            | AtEdge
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
            Target::Nearest(tag) => stays(self.behaviour, tag.id, self.inventory),
            Target::Sender(_) => false,
            Target::Offset { of, .. } => self.lingers(of),
            _ => true,
        }
    }

    fn makes(&self, tag: TagSet) -> bool {
        self.rule.actions.iter().any(|action| match action {
            Action::Spawn { behaviour, .. } => self.catalog[behaviour.id].tags().meets(tag),
            Action::Grow(_) => tag == TagSet::TAIL,
            // Whoever hears it may.
            Action::Emit(_) | Action::Tell(..) => true,
            _ => false,
        })
    }

    fn is_steady(&self, quantity: &Quantity) -> bool {
        match quantity {
            Quantity::Count(tag) => !self.makes(tag.id),
            Quantity::Value(value) => {
                let is_set = |action: &Action| matches!(action, Action::Set(param, _) if value.reads_param(param.id));
                let is_added = |action: &Action| matches!(action, Action::Add(param, _) if value.reads_param(param.id));
                let others_set_it = || {
                    self.inventory
                        .is_none_or(|it| it.in_play().any(|(_, nodes)| actions(nodes).any(is_set)))
                };
                let is_left_alone =
                    !self.rule.actions.iter().any(is_added) && !actions(self.nodes).any(is_set);
                match value.varies() {
                    Varies::Never | Varies::WithOwnParams => is_left_alone,
                    Varies::WithSharedParams => is_left_alone && !others_set_it(),
                    Varies::EachTick | Varies::EachRead => false,
                }
            }
        }
    }
}

/// Whether a touch of this tag goes on for more than a tick, as a bump doesn't.
pub(super) fn touch_lasts(
    behaviour: &Behaviour,
    tag: TagSet,
    inventory: Option<&Inventory>,
) -> bool {
    !behaviour.blocked_by().meets(tag) && stays(behaviour, tag, inventory)
}

/// Whether the level has actors with this tag that stay as they are when a behaviour meets them.
fn stays(behaviour: &Behaviour, tag: TagSet, inventory: Option<&Inventory>) -> bool {
    use Condition::{Always, Blocked, Signal};
    let mine = behaviour.tags();
    let meeting = |node: Node| match node {
        Node::Tag(tag) => tag.id.meets(mine),
        Node::Target(_) | Node::Condition(Signal(_) | Blocked | Always) => true,
        _ => false,
    };
    // Waiting for `Cleared` is no meeting.
    let reacts =
        |rule: &Rule| ends(rule) && !rule.late && Node::Condition(&rule.when).any(&meeting);
    let stays = |other: &Behaviour| {
        let bumps = other.has_a_move() && other.blocked_by().meets(mine);
        other.tags().meets(tag)
            && !bumps
            && !behaviour.pushes().meets(tag)
            && !other.all_rules().any(reacts)
    };
    inventory.is_some_and(|inventory| inventory.in_play().any(|(other, _)| stays(other)))
}
