//! Another engine, which runs the present tick again to note what became of the selected actor's rules.

use std::time::Instant;

use sidle::Sim;
use sidle::format::Rule;

use super::playthrough::Playthrough;
use crate::explain::{Inquiry, RuleVerdict};
use crate::quotes::Quotes;

#[derive(Default)]
pub(super) struct VerdictRecorder {
    sim: Option<Sim>,
    /// The actor and the tick that the verdicts are about.
    about: Option<(String, u32)>,
    verdicts: Vec<RuleVerdict>,
    quotes: Quotes,
}

impl VerdictRecorder {
    pub fn branch(&mut self, now: u32) {
        self.about.take_if(|(_, tick)| *tick > now);
        self.sim.take_if(|sim| sim.run().tick() > now);
    }

    /// Says whether it has reached `now` by the deadline.
    pub fn work(
        &mut self,
        playthrough: &mut Playthrough,
        name: &str,
        now: u32,
        deadline: Instant,
    ) -> bool {
        let Some(before) = now.checked_sub(1).filter(|_| !self.is_about(name, now)) else {
            return true;
        };
        if Instant::now() >= deadline {
            return false;
        }
        let Some(sim) = playthrough.engine_in(&mut self.sim) else { return true };
        playthrough.approach(sim, before);
        if !playthrough.run(sim, before, deadline, |_| {}) {
            return false;
        }
        let inquiry = Inquiry::open(sim, name);
        playthrough.tick(sim);
        self.verdicts.clear();
        if let Some(findings) = inquiry.and_then(|inquiry| inquiry.close(sim)) {
            for rule in findings.behaviour.all_rules() {
                let quote = self.quotes.of(&rule.place).0.clone();
                let line_of = |other: &Rule| self.quotes.of(&other.place).0.line.clone();
                self.verdicts.push(findings.verdict(rule, &quote, line_of));
            }
        }
        self.about = Some((name.into(), now));
        true
    }

    fn is_about(&self, name: &str, now: u32) -> bool {
        self.about.as_ref().is_some_and(|(known, tick)| known == name && *tick == now)
    }

    /// While it catches up, they are those of the last tick that it reached.
    pub fn verdicts(&self, name: &str, now: u32) -> &[RuleVerdict] {
        let is_known = now > 0 && self.about.as_ref().is_some_and(|(known, _)| known == name);
        if is_known { &self.verdicts } else { &[] }
    }
}
