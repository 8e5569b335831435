//! Asks a condition about an actor on every tick, as a replay's expectations do.

use sidle_format::Probe;

use crate::host::sim::Sim;
use crate::phases::react::questions;
use crate::phases::react::questions::{Question, Questions};

/// Stands for something that [`Sim::ask`] was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuestionId(usize);

impl Sim {
    /// Asks a condition about the named actor, now and on every tick. It is read as a rule of that actor would be.
    /// The probe comes from this level's [`Catalog::probe`](sidle_format::Catalog::probe), before the level starts.
    pub fn ask(&mut self, actor: &str, probe: Probe) -> QuestionId {
        self.ask_all([(actor, probe)])[0]
    }

    /// [`Self::ask`] for many conditions in one go.
    pub fn ask_all<'a>(
        &mut self,
        all: impl IntoIterator<Item = (&'a str, Probe)>,
    ) -> Vec<QuestionId> {
        let level = self.level().clone();
        let questions = self.world_mut().get_resource_or_init::<Questions>().into_inner();
        let first = questions.asked;
        for (actor, probe) in all {
            questions
                .open
                .insert(questions.asked, Question::new(level.catalog().actor_named(actor), probe));
            questions.asked += 1;
        }
        let keys = first..questions.asked;
        self.world_mut().run_system_cached_with(questions::read_at_end, first).ok();
        keys.map(QuestionId).collect()
    }

    fn question(&self, QuestionId(key): QuestionId) -> Option<&Question> {
        self.world().get_resource::<Questions>()?.open.get(&key)
    }

    /// Whether the condition held as the latest tick ended, or `None` if the actor wasn't there.
    /// For one that despawned in that tick, it is whether it held when its rules were read.
    pub fn answer(&self, question: QuestionId) -> Option<bool> {
        let question = self.question(question)?;
        question.at_end.holds.or(question.with_rules.holds)
    }

    /// If the condition held when the latest tick's rules were read, a phrase for each value that it read, such as `"hp" is 3`.
    pub fn held_with_rules(&self, question: QuestionId) -> Option<&[String]> {
        let question = self.question(question)?;
        (question.with_rules.holds == Some(true)).then_some(&question.readings)
    }

    /// Such phrases for the end of the latest tick.
    pub fn readings(&mut self, QuestionId(key): QuestionId) -> Vec<String> {
        self.world_mut().run_system_cached_with(questions::readings, key).unwrap_or_default()
    }

    /// Stops asking a question, which then takes no time and has no answer.
    pub fn forget_question(&mut self, QuestionId(key): QuestionId) {
        if let Some(mut questions) = self.world_mut().get_resource_mut::<Questions>() {
            questions.open.remove(&key);
        }
    }

    /// Drops every question.
    pub fn forget_questions(&mut self) {
        if let Some(mut questions) = self.world_mut().get_resource_mut::<Questions>() {
            questions.open.clear();
        }
    }
}
