//! What became of each of an actor's rules on one tick, from the engine's notes of it.

use sidle::format::{Behaviour, Rule, State, printable};
use sidle::tooling::{Miss, MissCause, SimTools};
use sidle::{Note, Sim};

use crate::quotes::Quote;

/// What became of one rule on one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleVerdict {
    /// `file:line:column`.
    pub place: String,
    /// How it starts there.
    pub text: String,
    /// Which way it went.
    pub fate: Fate,
    /// That in words, with the part that failed or what made it be skipped.
    pub reason: String,
    /// The values that the failed part read. It may be empty.
    pub readings: String,
}

/// The ways that a rule can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It fired.
    Fired,
    /// Its condition didn't hold.
    Unmet,
    /// The actor had it in that state, but it wasn't read, or was refused.
    Skipped,
    /// It belongs to another state.
    Dormant,
}

/// Has the engine take notes on an actor's next tick.
pub(crate) struct Inquiry {
    behaviour: Box<str>,
    /// The state in which its rules will be read.
    state: Box<str>,
}

/// Those notes, once the tick has run.
pub(crate) struct Findings<'a> {
    pub behaviour: &'a Behaviour,
    state: &'a State,
    notes: &'a [Note],
    misses: Vec<Miss>,
}

impl Inquiry {
    /// `None` if there is no such actor now.
    pub fn open(sim: &mut Sim, name: &str) -> Option<Self> {
        let actor = sim.actor(name);
        let inquiry = actor.map(|actor| Self {
            behaviour: actor.behaviour().name.clone(),
            state: actor.state().name.clone(),
        });
        sim.follow(actor.map(|actor| actor.entity()));
        sim.track_misses(inquiry.is_some());
        inquiry
    }

    pub fn close(self, sim: &mut Sim) -> Option<Findings<'_>> {
        let misses = sim.take_misses();
        sim.track_misses(false);
        let catalog = sim.level().catalog();
        let behaviour = &catalog[catalog.behaviour_named(&self.behaviour)?];
        let state = &behaviour.states[behaviour.state_named(&self.state)?.index()];
        Some(Findings { behaviour, state, notes: sim.journal().notes(), misses })
    }
}

impl Findings<'_> {
    /// `quote` is the rule's own, and `line_of` gives another's `file:line`.
    pub fn verdict(
        &self,
        rule: &Rule,
        quote: &Quote,
        line_of: impl FnOnce(&Rule) -> String,
    ) -> RuleVerdict {
        let mut readings = Vec::new();
        let miss = self.misses.iter().find(|miss| miss.rule.is(&rule.place));
        let (fate, reason) = match miss.map(|miss| &miss.cause) {
            _ if self.has_fired(rule) => (Fate::Fired, "fires".into()),
            Some(MissCause::Unmet(parts)) => {
                for reading in parts.iter().flat_map(|part| &part.readings) {
                    readings.extend(Some(&**reading).filter(|it| !readings.contains(it)));
                }
                let findings = Vec::from_iter(parts.iter().map(|part| &*part.finding));
                (Fate::Unmet, findings.join(", and "))
            }
            Some(MissCause::AlreadyThere) => {
                let state = &self.state.name;
                (
                    Fate::Skipped,
                    format!("is skipped, since it leads to \"{state}\", where the actor is"),
                )
            }
            None => self.why_unread(rule, line_of),
        };
        RuleVerdict {
            place: printable(&quote.at),
            text: printable(&quote.text),
            fate,
            reason: printable(&reason),
            readings: printable(&readings.join("; ")),
        }
    }

    fn has_fired(&self, rule: &Rule) -> bool {
        self.notes.iter().any(|note| matches!(note, Note::Fired(place) if place.is(&rule.place)))
    }

    fn why_unread(&self, rule: &Rule, line_of: impl FnOnce(&Rule) -> String) -> (Fate, String) {
        let is_it = |other: &Rule| other.place.is(&rule.place);
        let mut in_force = self.behaviour.rules.iter().chain(&self.state.rules);
        if !in_force.clone().any(is_it) {
            let owner = self.behaviour.states.iter().find(|state| state.rules.iter().any(is_it));
            let (owner, state) = (owner.map_or("", |state| &state.name), &self.state.name);
            let reason = format!(
                "is skipped, since it belongs to \"{owner}\", and the actor is in \"{state}\""
            );
            return (Fate::Dormant, reason);
        }
        let refusal = self.notes.iter().find_map(|note| match note {
            Note::Refused { rule: place, state } if place.is(&rule.place) => Some(state),
            _ => None,
        });
        let reason = match (refusal, in_force.find(|it| it.goto.is_some() && self.has_fired(it))) {
            (Some(state), _) => format!("holds, but is refused, since \"{state}\" is at its limit"),
            (_, Some(first)) => {
                format!("is skipped, since the rule at {} came first with a `goto`", line_of(first))
            }
            _ if rule.late => {
                "is skipped, since it waits for `Cleared`, and the actor went first".into()
            }
            _ => "is skipped, since the actor read no rules".into(),
        };
        (Fate::Skipped, reason)
    }
}
