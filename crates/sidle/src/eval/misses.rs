//! Why a rule of the followed actor didn't fire.
//!
//! Invariant: each part is judged by [`Batch::holds`], at the moment when the rule is, and with the
//! same draws. That is done on a copy of the blackboard, so asking changes nothing.

use std::sync::PoisonError;

use sidle_format::{Access, Condition, Node, Place, Rule, Value};

use super::conditions::reach;
use super::{Batch, SingleActor};
use crate::model::{EdgeState, Facts, RowMask};

/// A rule that an actor came to, and that didn't fire.
#[derive(Clone, Debug)]
pub struct Miss {
    /// Where it is written.
    pub rule: Place,
    /// Why not.
    pub cause: MissCause,
}

/// Why a rule didn't fire.
#[derive(Clone, Debug)]
pub enum MissCause {
    /// Its condition didn't hold, because of these parts.
    Unmet(Vec<UnmetPart>),
    /// It is a rule for every state, and leads to the one that the actor is in.
    AlreadyThere,
}

/// A word of a condition that didn't come out as the rule needs.
#[derive(Clone, Debug)]
pub struct UnmetPart {
    /// Such as ``"`Blocked` doesn't hold"``.
    pub finding: String,
    /// A phrase for each value that it read, such as `"hp" is 3`.
    pub readings: Vec<String>,
}

impl Batch<'_, '_, '_, '_> {
    /// The row of the followed actor, if it is among these and a tool wants its misses.
    #[inline]
    pub fn inquired(&self, among: RowMask) -> RowMask {
        match self.world.misses {
            Some(_) => among & RowMask::of(self.rows.facts, Facts::FOLLOWED),
            None => RowMask::NONE,
        }
    }

    /// Call it just before a rule is read for the rows in `read`, of those that have `come_to` it.
    #[cold]
    pub fn note_miss(&self, rule: &Rule, come_to: RowMask, read: RowMask) {
        let Some((row, misses)) = come_to.first().zip(self.world.misses) else { return };
        let cause = if read.has(row) {
            let mut blackboard = self.blackboard(row).cloned();
            let mut me = SingleActor {
                entity: self.rows.entities[row],
                actor: self.rows.actors[row],
                pose: *self.pose(row),
                facts: self.rows.facts[row],
                finished: self.finished.has(row),
                blackboard: blackboard.as_mut(),
            };
            let mut parts = Vec::new();
            if self.world.single(&mut me).comes_out(&rule.when, true, &mut parts) {
                return;
            }
            MissCause::Unmet(parts)
        } else {
            MissCause::AlreadyThere
        };
        let mut misses = misses.lock().unwrap_or_else(PoisonError::into_inner);
        misses.push(Miss { rule: rule.place.clone(), cause });
    }

    /// Whether a condition comes out as `wanted`. If not, it adds the words that are to blame.
    fn comes_out(
        &mut self,
        condition: &Condition,
        wanted: bool,
        blamed: &mut Vec<UnmetPart>,
    ) -> bool {
        let stream = self.blackboard(0).map(|blackboard| blackboard.stream.get());
        if self.holds(condition, RowMask::FIRST).is_empty() != wanted {
            return true;
        }
        let rewind = |batch: &Self| {
            if let Some((blackboard, stream)) = batch.blackboard(0).zip(stream) {
                blackboard.stream.set(stream);
            }
        };
        match condition {
            Condition::Not(inner) => {
                rewind(self);
                self.comes_out(inner, !wanted, blamed);
            }
            Condition::All(parts) | Condition::Any(parts) if !parts.is_empty() => {
                rewind(self);
                // One part was enough to settle it, or else they all had a hand.
                let one_settles = matches!(condition, Condition::All(_)) == wanted;
                for part in parts {
                    if !self.comes_out(part, wanted, blamed) && one_settles {
                        break;
                    }
                }
            }
            Condition::Becomes(edge) if wanted => {
                let edges = self.blackboard(0).map_or(&[][..], |blackboard| &blackboard.edges);
                let inner = Node::Condition(&edge.condition);
                if edges.get(edge.id.index()) == Some(&EdgeState::High) {
                    let finding = format!(
                        "`{inner}` held on the tick before too, and `Becomes` needs it to start"
                    );
                    blamed.push(UnmetPart { finding, readings: self.readings(&edge.condition) });
                // Its draws were made earlier in the tick, and would come out otherwise now.
                } else if inner.effects().reads(Access::DRAWS)
                    || self.comes_out(&edge.condition, true, blamed)
                {
                    blamed.push(self.unmet(&edge.condition, true));
                }
            }
            _ => blamed.push(self.unmet(condition, wanted)),
        }
        false
    }

    fn unmet(&mut self, word: &Condition, wanted: bool) -> UnmetPart {
        let node = Node::Condition(word);
        let finding = match self.what_hides(word).filter(|_| wanted) {
            Some(cause) => format!("`{node}` doesn't hold, since {cause}"),
            None if wanted => format!("`{node}` doesn't hold"),
            None => format!("`{node}` holds, and mustn't"),
        };
        let mut readings = self.readings(word);
        if let Condition::Sees { .. } = word {
            readings.push(format!("it faces {:?}", self.facing(0)));
        }
        UnmetPart { finding, readings }
    }

    /// Which of its tests a word about sight has failed.
    fn what_hides(&self, word: &Condition) -> Option<&'static str> {
        if word.effects().reads(Access::DRAWS) {
            return None;
        }
        let (Condition::Sees { range, of, .. } | Condition::InLine { range, of }) = word else {
            return None;
        };
        let at = self.short_way(0, self.locate(0, of)?.at);
        let is_known = |value: &Value| self.try_number(0, value).is_some();
        let is_in_sight = || !self.in_sight(range, of, RowMask::FIRST, |_, _| true).is_empty();
        Some(match word {
            _ if self.gap(0, at).length() > reach(self.try_number(0, range)?) => {
                "the target is out of range"
            }
            Condition::Sees { arc, width, .. } if !is_known(arc) || !is_known(width) => {
                return None;
            }
            Condition::Sees { arc, .. } if !self.is_in_arc(0, at, arc) => {
                "the target is outside its arc"
            }
            _ if !is_in_sight() => "something is in the way",
            Condition::Sees { .. } => "the way is narrower than its `width`",
            _ => "the target is in another row and column",
        })
    }
}
