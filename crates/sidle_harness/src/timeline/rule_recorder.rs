//! Another engine, which follows the selected actor up to the present and notes why it did things.

use std::time::Instant;

use sidle::format::printable;
use sidle::tooling::SimTools;
use sidle::{ActorView, Note, SidleWorld, Sim, TagSet};

use super::playthrough::Playthrough;
use crate::quotes::{Quote, Quotes};
use crate::words::{hindrance, tags};

/// How far back it starts, in seconds.
const LOOK_BACK: f64 = 30.0;

/// A rule that has fired lately, or a stage that has started.
#[derive(Clone, Debug, PartialEq)]
pub struct Firing {
    /// `file:line:column`.
    pub place: String,
    /// How it starts there.
    pub text: String,
    /// The latest tick on which it did.
    pub tick: u32,
}

/// The latest time that an actor was stopped.
#[derive(Clone, Debug, PartialEq)]
pub struct Blockage {
    /// When.
    pub tick: u32,
    /// By what, in words.
    pub text: String,
}

#[derive(Default)]
pub(super) struct RuleRecorder {
    sim: Option<Sim>,
    log: Option<RuleLog>,
}

struct RuleLog {
    name: String,
    first: u32,
    /// Each rule, with the ticks on which it fired.
    rules: Quotes<Vec<u32>>,
    blockages: Vec<Blockage>,
}

impl RuleRecorder {
    pub fn branch(&mut self, now: u32) {
        self.log.take_if(|_| self.sim.as_ref().is_some_and(|sim| sim.run().tick() > now));
    }

    /// Says whether it has reached `now` by the deadline.
    pub fn work(
        &mut self,
        playthrough: &mut Playthrough,
        name: &str,
        now: u32,
        deadline: Instant,
    ) -> bool {
        if Instant::now() >= deadline {
            return false;
        }
        let Some(sim) = playthrough.engine_in(&mut self.sim) else { return true };
        let [first, needed] =
            [LOOK_BACK, LOOK_BACK / 2.0].map(|back| now.saturating_sub(playthrough.ticks(back)));
        let resume = playthrough.checkpoints.before(first).tick();
        self.log.take_if(|log| log.name != name || log.first > needed || sim.run().tick() < resume);
        let log = self.log.get_or_insert_with(|| {
            playthrough.restore(sim, first);
            RuleLog { name: name.into(), first, rules: Quotes::default(), blockages: Vec::new() }
        });
        if first > log.first + playthrough.ticks(LOOK_BACK) {
            log.forget_before(first);
        }
        follow(sim, name);
        playthrough.run(sim, now, deadline, |sim| {
            log.note(sim);
            follow(sim, name);
        })
    }

    /// Each rule's latest firing by this tick, latest first.
    pub fn firings(&self, name: &str, now: u32) -> Vec<Firing> {
        let rules = self.log.iter().filter(|log| log.name == name).flat_map(|log| &log.rules.0);
        let latest = rules.filter_map(|(_, Quote { at, text, .. }, ticks)| {
            let tick = *ticks[..ticks.partition_point(|&tick| tick <= now)].last()?;
            Some(Firing { place: printable(at), text: printable(text), tick })
        });
        let mut firings: Vec<_> = latest.collect();
        firings.sort_by_key(|firing| std::cmp::Reverse(firing.tick));
        firings
    }

    pub fn blockage(&self, name: &str, now: u32) -> Option<&Blockage> {
        let all = &self.log.as_ref().filter(|log| log.name == name)?.blockages;
        all[..all.partition_point(|blockage| blockage.tick <= now)].last()
    }
}

/// The journal doesn't say what stops a body, so for one of those it listens for touches too.
fn follow(sim: &mut Sim, name: &str) {
    let actor = sim.actor(name);
    let blockers = actor.filter(|actor| actor.body().is_some()).map(|body| body.state().blocked_by);
    sim.follow(actor.map(|actor| actor.entity()));
    if let Some(blockers) = blockers {
        sim.world_mut().listen_for_touches(blockers);
    }
}

impl RuleLog {
    fn note(&mut self, sim: &Sim) {
        let (tick, mut stops) = (sim.run().tick(), Vec::new());
        for note in sim.journal().notes() {
            match note {
                Note::Fired(place) | Note::Started(place) => self.rules.of(place).1.push(tick),
                Note::Stopped(way, obstacle) => {
                    stops.push(format!("{way:?}: {}", hindrance(*obstacle, sim)));
                }
                _ => {}
            }
        }
        let body = sim.actor(&self.name).filter(|actor| actor.body().is_some());
        stops.extend(body.filter(|body| body.facts().blocked()).map(|body| what_holds(body, sim)));
        if !stops.is_empty() {
            self.blockages.push(Blockage { tick, text: printable(&stops.join("; ")) });
        }
    }

    /// But for the latest of each thing, however long ago that was.
    fn forget_before(&mut self, first: u32) {
        self.first = first;
        for (.., ticks) in &mut self.rules.0 {
            ticks.drain(..ticks.partition_point(|&tick| tick < first).saturating_sub(1));
        }
        let old = self.blockages.partition_point(|blockage| blockage.tick < first);
        self.blockages.drain(..old.saturating_sub(1));
    }
}

fn what_holds(body: ActorView, sim: &Sim) -> String {
    let own = sim.touches().iter().filter(|touch| touch.actor == body.entity());
    match own.map(|touch| touch.tags).collect::<TagSet>() & body.state().blocked_by {
        TagSet::NONE => "held by a rise or the map's edge".into(),
        blockers => format!("held by {}", tags(blockers, sim)),
    }
}
