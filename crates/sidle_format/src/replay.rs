//! A replay: a level, the player's inputs, and what should come of them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::link::{Faults, Scope};
use crate::text::{Version, parse, whole};
use crate::{
    ActorName, BehaviourId, Compass, Condition, Diagnostics, Input, Level, Loader, Number, Place,
    Point, Probe, Source,
};

/// How a run stands.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Outcome {
    /// Not over yet.
    #[default]
    Running,
    /// Some actor did `Win`.
    Won,
    /// Some actor did `Lose`, which beats a `Win` of the same tick.
    Lost,
}

/// A replay that has been checked, with its level.
#[derive(Clone)]
pub struct Replay {
    /// The replay's file.
    pub place: Place,
    /// The level, under the replay's seed.
    pub level: Level,
    /// How long it runs, unless it is won or lost first.
    pub ticks: u32,
    /// Each input and its tick, earliest first.
    pub inputs: Vec<(u32, Input)>,
    /// What should happen.
    pub expect: Vec<Expectation>,
}

/// One thing that should be so. An entry of `expect` with several fields makes several.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// Where it is written.
    pub place: Place,
    /// Whom it is about; `None` only for [`Claim::Outcome`] and [`Claim::Winnable`].
    pub actor: Option<Box<str>>,
    /// When it should be so.
    pub when: When,
    /// What should be so.
    pub claim: Claim,
}

/// The ticks that an expectation is about. `from` and `to` are both included.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// On this tick, or on the last.
    At(Option<u32>),
    /// On none of these ticks.
    Never { from: Option<u32>, to: Option<u32> },
    /// On at least one of these ticks.
    Eventually { from: Option<u32>, to: Option<u32> },
}

/// What an expectation says.
#[allow(missing_docs)]
#[derive(Clone, Debug)]
pub enum Claim {
    /// The actor is no further than `within` from here.
    At { at: Point, within: Number },
    /// Its feet are within so much of this height.
    Height { height: Number, within: Number },
    /// Of the eight directions, it faces nearest to this.
    Facing(Compass),
    /// It is in this state.
    State(Box<str>),
    /// It has this many segments.
    Tail(u32),
    /// The condition holds for it. `None` if the level can have no actor of that name.
    Holds(Option<Probe>),
    /// It has been in the level and has left, or it hasn't left.
    Gone(bool),
    /// The run stands so.
    Outcome(Outcome),
    /// Some inputs win the level, or none do. A search has so many seconds to show it.
    Winnable { winnable: bool, seconds: Number },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct Whole<T: TryFrom<u64>>(#[serde(deserialize_with = "whole", bound = "")] T);

#[derive(Deserialize)]
#[serde(rename = "Replay", deny_unknown_fields)]
struct ReplayFile {
    #[serde(rename = "version", default)]
    _version: Version,
    level: String,
    ticks: Option<Whole<u32>>,
    seed: Option<Whole<u64>>,
    #[serde(default)]
    inputs: Vec<(Whole<u32>, Input)>,
    #[serde(default)]
    expect: Vec<ExpectFile>,
}

#[derive(Deserialize)]
#[serde(rename = "Expect", deny_unknown_fields)]
struct ExpectFile {
    tick: Option<Whole<u32>>,
    actor: Option<Box<str>>,
    at: Option<Point>,
    within: Option<Number>,
    height: Option<Number>,
    facing: Option<Compass>,
    state: Option<Box<str>>,
    tail: Option<Whole<u32>>,
    holds: Option<Condition>,
    never: Option<Condition>,
    eventually: Option<Condition>,
    from: Option<Whole<u32>>,
    to: Option<Whole<u32>>,
    gone: Option<bool>,
    outcome: Option<Outcome>,
    winnable: Option<bool>,
    seconds: Option<Number>,
}

impl Replay {
    /// How long a run lasts where nothing says.
    pub const SECONDS: u32 = 10;

    /// How long a search for a win may take where nothing says.
    pub const SEARCH_SECONDS: i32 = 60;

    /// A level on its own: ten seconds, with no input and no expectations.
    pub fn of(level: Level) -> Self {
        let (place, ticks) = (level.place().clone(), Self::SECONDS * level.tick_rate());
        Self { place, level, ticks, inputs: Vec::new(), expect: Vec::new() }
    }

    pub(crate) fn read(
        source: &Source,
        loader: &Loader,
        seed: Option<u64>,
    ) -> Result<Self, Diagnostics> {
        let (file, top): (ReplayFile, _) = (parse(source)?, Place::top(source));
        let path = level_path(source.path(), &file.level);
        let bytes = loader.bytes(&path).map_err(|error| {
            let error = top
                .field("level")
                .error(format!("can't read the level {}: {error}", path.display()));
            error.hint("the path is relative to the replay's own folder")
        })?;
        let seed = seed.or(file.seed.map(|seed| seed.0));
        let mut replay = Self::of(Level::read(&Source::decode(&path, &bytes)?, loader, seed)?);
        replay.ticks = file.ticks.map_or(replay.ticks, |ticks| ticks.0);
        replay.inputs = file.inputs.into_iter().map(|(tick, input)| (tick.0, input)).collect();
        replay.inputs.sort_by_key(|(tick, _)| *tick);
        let mut faults = Faults::default();
        let (list, behaviours) = (top.field("expect"), behaviours_of(&replay.level, &file.expect));
        for (index, (entry, behaviour)) in file.expect.into_iter().zip(behaviours).enumerate() {
            let place = list.item(index);
            entry.check(&place, &mut faults);
            replay.expect(entry, behaviour, &place, &mut faults);
        }
        faults.check().map(|()| Self { place: top, ..replay })
    }

    fn expect(
        &mut self,
        entry: ExpectFile,
        behaviour: Option<BehaviourId>,
        place: &Place,
        faults: &mut Faults,
    ) {
        if let Some((behaviour, state)) = behaviour.zip(entry.state.as_deref()) {
            Scope::new(self.level.catalog_mut(), behaviour, faults)
                .state(state, &place.field("state"));
        }
        let mut holds = |condition: Option<Condition>, field| {
            let condition = condition?;
            let probe = behaviour
                .map(|id| self.level.catalog_mut().probe(id, condition, &place.field(field)));
            let probe = probe
                .transpose()
                .map_err(|errors| errors.into_iter().for_each(|error| faults.add(|| error)));
            probe.ok().map(Claim::Holds)
        };
        let tick = |tick: Option<Whole<u32>>| tick.map(|tick| tick.0);
        let (now, from, to) = (When::At(tick(entry.tick)), tick(entry.from), tick(entry.to));
        let within = entry.within.unwrap_or(Number::from_billionths(Number::UNIT / 1000));
        let seconds = entry.seconds.unwrap_or(Number::whole(Self::SEARCH_SECONDS));
        let winnable = entry.winnable.map(|winnable| Claim::Winnable { winnable, seconds });
        let claims = [
            ("at", now, entry.at.map(|at| Claim::At { at, within })),
            ("height", now, entry.height.map(|height| Claim::Height { height, within })),
            ("facing", now, entry.facing.map(Claim::Facing)),
            ("state", now, entry.state.map(Claim::State)),
            ("tail", now, entry.tail.map(|tail| Claim::Tail(tail.0))),
            ("holds", now, holds(entry.holds, "holds")),
            ("never", When::Never { from, to }, holds(entry.never, "never")),
            ("eventually", When::Eventually { from, to }, holds(entry.eventually, "eventually")),
            ("gone", now, entry.gone.map(Claim::Gone)),
            ("outcome", now, entry.outcome.map(Claim::Outcome)),
            ("winnable", When::At(None), winnable),
        ];
        for (field, when, claim) in claims {
            let personal = !matches!(field, "outcome" | "winnable");
            let actor = entry.actor.clone().filter(|_| personal);
            if claim.is_some() && actor.is_none() && personal {
                faults.add(|| {
                    place.field(field).error(format!("`{field}` needs an `actor` to be about"))
                });
            }
            self.expect.extend(claim.map(|claim| Expectation {
                place: place.field(field),
                actor,
                when,
                claim,
            }));
        }
    }
}

impl AsRef<Level> for Replay {
    fn as_ref(&self) -> &Level {
        &self.level
    }
}

impl ExpectFile {
    /// Refuses a field that would have no effect, since a test would then pass without asking it.
    fn check(&self, place: &Place, faults: &mut Faults) {
        let spans = self.never.is_some() || self.eventually.is_some();
        let measures = self.at.is_some() || self.height.is_some();
        let others = [
            self.facing.is_some(),
            self.state.is_some(),
            self.tail.is_some(),
            self.holds.is_some(),
            self.gone.is_some(),
            self.outcome.is_some(),
        ];
        let momentary = measures || others.contains(&true);
        let backwards = self.from.zip(self.to).is_some_and(|(from, to)| from.0 > to.0);
        let refusals = [
            (
                !spans && !momentary && self.winnable.is_none(),
                "tick",
                "this expects nothing: add `at`, `state`, `holds`, `never`, `outcome` or the like",
            ),
            (
                self.tick.is_some() && spans && !momentary,
                "tick",
                "`never` and `eventually` take `from` and `to`, not `tick`",
            ),
            (
                self.tick.is_some() && self.winnable.is_some(),
                "tick",
                "`winnable` is about the level from its start, so it takes no `tick`",
            ),
            (
                self.seconds.is_some() && self.winnable.is_none(),
                "seconds",
                "`seconds` goes with `winnable`",
            ),
            (
                self.seconds.is_some_and(|seconds| seconds <= Number::ZERO),
                "seconds",
                "`seconds` is out of range: it must be above 0",
            ),
            (self.from.is_some() && !spans, "from", "`from` goes with `never` or `eventually`"),
            (self.to.is_some() && !spans, "to", "`to` goes with `never` or `eventually`"),
            (backwards, "to", "`to` is before `from`"),
            (self.within.is_some() && !measures, "within", "`within` goes with `at` or `height`"),
            (
                self.within.is_some_and(|within| within < Number::ZERO),
                "within",
                "`within` is out of range: it must be 0 or more",
            ),
        ];
        for (_, field, message) in refusals.into_iter().filter(|(applies, ..)| *applies) {
            faults.add(|| place.field(field).error(message));
        }
    }
}

/// A replay saved on Windows may have backslashes.
fn level_path(replay: &Path, level: &str) -> PathBuf {
    replay.parent().unwrap_or(replay).join(level.replace('\\', "/"))
}

/// For each entry, the behaviour of the actor that has its name at the start, or would get it when spawned.
fn behaviours_of(level: &Level, entries: &[ExpectFile]) -> Vec<Option<BehaviourId>> {
    let catalog = level.catalog();
    let names = || entries.iter().map(|entry| catalog.actor_named(entry.actor.as_deref()?));
    let spawned = |name: ActorName| (name, catalog.behaviour_named(catalog.stem(name.stem)));
    let mut found: FxHashMap<_, _> = names().flatten().map(spawned).collect();
    for start in level.starts() {
        if let Some(behaviour) = found.get_mut(&start.name) {
            *behaviour = Some(level.templates()[start.template.index()].behaviour.id);
        }
    }
    names().map(|name| *found.get(&name?)?).collect()
}
