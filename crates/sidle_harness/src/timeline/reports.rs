//! What a timeline has found out, for a viewer to show.

use std::path::PathBuf;

use sidle::format::{ActorName, Diagnostic};
use sidle::{Diagnostics, Input, Vec2};

use super::playthrough::Playthrough;
use super::tracks::Track;
use super::{Blockage, Firing, Mark, Timeline};
use crate::recording::free_path;
use crate::{Pace, Recording, RuleVerdict};

/// One actor's path around the present moment. Each line is an unbroken stretch of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ActorPath<'t> {
    /// Which actor, in the version of the level that it is from.
    pub actor: ActorName,
    /// The name of its behaviour.
    pub behaviour: &'t str,
    /// Whether it goes from cell to cell.
    pub on_grid: bool,
    /// Where it has been.
    pub behind: Vec<Vec<Vec2>>,
    /// Where it is, if it is in the level at this moment.
    pub at: Option<Vec2>,
    /// Where it will go, by the inputs that there are.
    pub ahead: Vec<Vec<Vec2>>,
}

impl Timeline {
    /// How far it has been played, or the replay's length, or else the tick on which it ends.
    pub fn length(&self) -> u32 {
        self.playthrough.within(self.length)
    }

    /// The furthest tick whose marks are known.
    pub fn explored(&self) -> u32 {
        self.playthrough.explored
    }

    /// How much of the next tick's time has passed, while actors are on the move.
    pub fn share(&self) -> Option<f32> {
        let is_moving = self.clock.pace == Pace::Running
            && !self.is_over()
            && !self.is_catching_up()
            && !self.is_waiting();
        is_moving.then_some(self.clock.share as f32)
    }

    /// Every input and its tick, earliest first.
    pub fn inputs(&self) -> &[(u32, Input)] {
        &self.playthrough.inputs
    }

    /// The marks so far, earliest first. Some lie ahead of the present.
    pub fn marks(&self) -> &[Mark] {
        &self.playthrough.marks.0
    }

    /// How the run ends, if that is known yet.
    pub fn ending(&self) -> Option<&Mark> {
        self.playthrough.marks.ending()
    }

    /// The paths of the actors that [`Self::interest`] covers.
    pub fn paths(&self) -> impl Iterator<Item = ActorPath<'_>> {
        let window = self.window(&self.playthrough);
        self.path_recorder
            .tracks()
            .0
            .iter()
            .map(move |(&actor, track)| actor_path(actor, track, window))
    }

    /// Whether it has the run as it was before the latest save. New input ends that.
    pub fn has_former(&self) -> bool {
        self.former.is_some()
    }

    /// The paths of that run that are not as they are now.
    pub fn former_paths(&self) -> Vec<ActorPath<'_>> {
        let Some((playthrough, path_recorder)) = &self.former else { return Vec::new() };
        let (then, now) = (self.window(playthrough), self.window(&self.playthrough));
        // That one run ends sooner doesn't make a path another, so only the time of both counts.
        let shared = [0, 1, 2]
            .map(|end| playthrough.seconds(then[end]).min(self.playthrough.seconds(now[end])));
        let course = |playthrough: &Playthrough, track: &Track| {
            let [first, now, last] = shared.map(|seconds| playthrough.ticks(seconds));
            (track.between(first, last), track.at(now))
        };
        let differs = |&(&actor, old): &(&ActorName, &Track)| {
            let name = playthrough.level.catalog().actor_name(actor).to_string();
            let key = self.playthrough.level.catalog().actor_named(&name);
            key.and_then(|key| self.path_recorder.tracks().0.get(&key))
                .is_none_or(|new| course(playthrough, old) != course(&self.playthrough, new))
        };
        let changed = path_recorder.tracks().0.iter().filter(differs);
        changed.map(|(&actor, track)| actor_path(actor, track, then)).collect()
    }

    /// How that run ended, if it is known to have, with the tick at today's tick rate.
    pub fn former_ending(&self) -> Option<Mark> {
        let (playthrough, _) = self.former.as_ref()?;
        let mut ending = playthrough.marks.ending()?.clone();
        ending.tick = self.playthrough.ticks(playthrough.seconds(ending.tick));
        Some(ending)
    }

    /// What became of each of the selected actor's rules on the present tick, in the order that they are read.
    pub fn verdicts(&self) -> &[RuleVerdict] {
        let name = self.interest.selected.as_ref();
        name.map_or(&[], |name| self.verdict_recorder.verdicts(name, self.now()))
    }

    /// The rules of the selected actor that have fired lately, latest first.
    pub fn firings(&self) -> Vec<Firing> {
        let name = self.interest.selected.as_ref();
        name.map(|name| self.rule_recorder.firings(name, self.now())).unwrap_or_default()
    }

    /// What last stopped the selected actor, if anything has lately.
    pub fn blockage(&self) -> Option<&Blockage> {
        self.rule_recorder.blockage(self.interest.selected.as_ref()?, self.now())
    }

    /// Whether the latest save was refused, so that the last good version is the one that runs.
    pub fn is_outdated(&self) -> bool {
        self.broken.is_some()
    }

    /// What is wrong with the latest save, or else the limit that stopped play.
    pub fn errors(&self) -> Option<Diagnostics> {
        self.broken.clone().or_else(|| Some(self.present.run().fault()?.clone().into()))
    }

    /// The memory that its saved states take.
    pub fn history_bytes(&self) -> usize {
        let former = self.former.iter().map(|(playthrough, _)| playthrough);
        former.chain([&self.playthrough]).map(|playthrough| playthrough.checkpoints.bytes()).sum()
    }

    /// Saves the run up to the present as a replay that passes, under a name that is free: in the
    /// `tests` folder beside the level's own, if there is one, and otherwise beside the level.
    pub fn save_replay(&self) -> Result<PathBuf, Diagnostic> {
        let path = free_path(self.playthrough.level.place().source().path());
        Recording::new(&path, &self.playthrough.level)?
            .save_new(&self.present, &self.playthrough.inputs)?;
        Ok(path)
    }

    fn window(&self, playthrough: &Playthrough) -> [u32; 3] {
        self.interest
            .window(playthrough, self.playthrough.seconds(self.now()))
            .map(|tick| playthrough.within(tick))
    }
}

fn actor_path(actor: ActorName, track: &Track, [first, now, last]: [u32; 3]) -> ActorPath<'_> {
    ActorPath {
        actor,
        behaviour: &track.behaviour,
        on_grid: track.on_grid,
        behind: track.between(first, now),
        at: track.at(now),
        ahead: track.between(now, last),
    }
}
