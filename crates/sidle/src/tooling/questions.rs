//! Asks a condition about an actor on every tick, as a replay's expectations do.

use sidle_format::Probe;

use super::SimTools;
use crate::host::sim::Sim;
use crate::phases::react::questions::{Question, Questions};

/// Stands for something that [`Sim::ask`] was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuestionId(pub(super) usize);

impl Sim {
    /// Asks a condition about the named actor, now and on every tick. It is read as a rule of that actor would be.
    /// The probe comes from this level's [`Catalog::probe`](sidle_format::Catalog::probe), before the level starts.
    pub fn ask(&mut self, actor: &str, probe: Probe) -> QuestionId {
        self.ask_all([(actor, probe)])[0]
    }

    /// Whether the condition held as the latest tick ended, or `None` if the actor wasn't there.
    /// For one that despawned in that tick, it is whether it held when its rules were read.
    pub fn answer(&self, question: QuestionId) -> Option<bool> {
        let question = self.question(question)?;
        question.at_end.holds.or(question.with_rules.holds)
    }

    pub(super) fn question(&self, QuestionId(key): QuestionId) -> Option<&Question> {
        self.world().get_resource::<Questions>()?.open.get(&key)
    }
}
