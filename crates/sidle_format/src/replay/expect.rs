//! A replay's expectations.

use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Outcome, Replay, Whole};
use crate::link::{Faults, Scope};
use crate::{
    ActorName, BehaviourId, Compass, Condition, Diagnostics, Level, Map, Number, Param, Place,
    Point, Probe, Ref, StateId, Table, cell_of,
};

/// One thing that should be so. An entry of `expect` with several fields makes several.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// Where it is written.
    pub place: Place,
    /// The actor that its entry names. It may be `None` only for [`Claim::Outcome`], [`Claim::Winnable`], [`Claim::Tile`] and a shared [`Claim::Param`].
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
#[expect(clippy::large_enum_variant, reason = "a replay has few, and most are conditions")]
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
    /// Its own param of this name, or else the shared one, has exactly this value.
    Param { name: Box<str>, value: Number },
    /// The condition holds for it. `None` if the level can have no actor of that name.
    Holds(Option<Probe>),
    /// It has been in the level and has left, or it hasn't left.
    Gone(bool),
    /// The cell has the tile that this character stands for.
    Tile { cell: IVec2, glyph: char },
    /// The run stands so.
    Outcome(Outcome),
    /// Some inputs win the level, or none do. A search has so many seconds to show it.
    Winnable { winnable: bool, seconds: Number },
}

#[derive(Deserialize)]
#[serde(rename = "Expect", deny_unknown_fields)]
pub(super) struct ExpectFile {
    tick: Option<Whole<u32>>,
    actor: Option<Ref<ActorName>>,
    at: Option<Point>,
    within: Option<Number>,
    height: Option<Number>,
    facing: Option<Compass>,
    state: Option<Ref<StateId>>,
    tail: Option<Whole<u32>>,
    #[serde(default)]
    params: Table<Ref<Param>, Number>,
    holds: Option<Condition>,
    never: Option<Condition>,
    eventually: Option<Condition>,
    from: Option<Whole<u32>>,
    to: Option<Whole<u32>>,
    gone: Option<bool>,
    tile: Option<char>,
    outcome: Option<Outcome>,
    winnable: Option<bool>,
    seconds: Option<Number>,
}

/// Checks the entries of `expect`, which is at `list`. The level comes to notice the touches that they ask about.
pub(super) fn link(
    entries: Vec<ExpectFile>,
    list: &Place,
    level: &mut Level,
) -> Result<Vec<Expectation>, Diagnostics> {
    let (behaviours, mut all, mut faults) =
        (behaviours_of(level, &entries), Vec::new(), Faults::default());
    for (index, (entry, behaviour)) in entries.into_iter().zip(behaviours).enumerate() {
        let place = list.item(index);
        entry.check(&place, &mut faults);
        all.extend(entry.link(behaviour, &place, level, &mut faults));
    }
    faults.check().map(|()| all)
}

impl ExpectFile {
    /// One expectation for each thing that it says.
    fn link(
        self,
        behaviour: Option<BehaviourId>,
        place: &Place,
        level: &mut Level,
        faults: &mut Faults,
    ) -> Vec<Expectation> {
        if let Some((behaviour, state)) = behaviour.zip(self.state.as_ref()) {
            Scope::new(level.catalog_mut(), behaviour, faults)
                .state(&state.text, &place.field("state"));
        }
        let tile = self.tile_claim(place, level.map(), faults);
        // With a `tile`, it may only say where that is.
        let at = self.at.filter(|_| self.tile.is_none() || self.actor.is_some());
        let mut holds = |condition: Option<Condition>, field| {
            let condition = condition?;
            let probe =
                behaviour.map(|id| level.catalog_mut().probe(id, condition, &place.field(field)));
            let probe = probe
                .transpose()
                .map_err(|errors| errors.into_iter().for_each(|error| faults.add(|| error)));
            probe.ok().map(Claim::Holds)
        };
        let tick = |tick: Option<Whole<u32>>| tick.map(|tick| tick.0);
        let (now, from, to) = (When::At(tick(self.tick)), tick(self.from), tick(self.to));
        let within = self.within.unwrap_or(Number::from_billionths(Number::UNIT / 1000));
        let seconds = self.seconds.unwrap_or(Number::whole(Replay::SEARCH_SECONDS));
        let winnable = self.winnable.map(|winnable| Claim::Winnable { winnable, seconds });
        let claims = [
            ("at", now, at.map(|at| Claim::At { at, within })),
            ("height", now, self.height.map(|height| Claim::Height { height, within })),
            ("facing", now, self.facing.map(Claim::Facing)),
            ("state", now, self.state.map(|state| Claim::State(state.text))),
            ("tail", now, self.tail.map(|tail| Claim::Tail(tail.0))),
            ("holds", now, holds(self.holds, "holds")),
            ("never", When::Never { from, to }, holds(self.never, "never")),
            ("eventually", When::Eventually { from, to }, holds(self.eventually, "eventually")),
            ("gone", now, self.gone.map(Claim::Gone)),
            ("tile", now, tile),
            ("outcome", now, self.outcome.map(Claim::Outcome)),
            ("winnable", When::At(None), winnable),
        ];
        let (mut all, actor) = (Vec::new(), self.actor.map(|actor| actor.text));
        for (field, when, claim) in claims {
            let personal = !matches!(field, "tile" | "outcome" | "winnable");
            let actor = actor.clone();
            if claim.is_some() && actor.is_none() && personal {
                faults.add(|| {
                    place.field(field).error(format!("`{field}` needs an `actor` to be about"))
                });
            }
            all.extend(claim.map(|claim| Expectation {
                place: place.field(field),
                actor,
                when,
                claim,
            }));
        }
        for (index, (name, value)) in self.params.0.into_iter().enumerate() {
            all.push(Expectation {
                place: place.field("params").item(index),
                actor: actor.clone(),
                when: now,
                claim: Claim::Param { name: name.text, value },
            });
        }
        all
    }

    fn tile_claim(&self, place: &Place, map: &Map, faults: &mut Faults) -> Option<Claim> {
        let (glyph, cell) = (self.tile?, cell_of(self.at?.to_vec2()));
        if map.tile(cell).is_none() || map.is_open() {
            faults.add(|| place.field("at").error("the map has no cell here to have a `tile`"));
        } else if map.kind_of(glyph).is_none() {
            faults.add(|| map.unknown_tile(glyph, &place.field("tile")));
        }
        Some(Claim::Tile { cell, glyph })
    }

    /// Refuses a field that would have no effect, since a test would then pass without asking it.
    fn check(&self, place: &Place, faults: &mut Faults) {
        let spans = self.never.is_some() || self.eventually.is_some();
        let measures = self.at.is_some() || self.height.is_some();
        let others = [
            self.facing.is_some(),
            self.state.is_some(),
            self.tail.is_some(),
            !self.params.is_empty(),
            self.holds.is_some(),
            self.gone.is_some(),
            self.tile.is_some(),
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
            (self.tile.is_some() && self.at.is_none(), "tile", "`tile` needs an `at` to say where"),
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

/// For each entry, the behaviour of the actor that has its name at the start, or would get it when spawned.
fn behaviours_of(level: &Level, entries: &[ExpectFile]) -> Vec<Option<BehaviourId>> {
    let catalog = level.catalog();
    let names = || entries.iter().map(|entry| catalog.actor_named(&entry.actor.as_ref()?.text));
    let spawned = |name: ActorName| (name, catalog.behaviour_named(catalog.stem(name.stem)));
    let mut found: FxHashMap<_, _> = names().flatten().map(spawned).collect();
    for start in level.starts() {
        if let Some(behaviour) = found.get_mut(&start.name) {
            *behaviour = Some(level.behaviour_of(start));
        }
    }
    names().map(|name| *found.get(&name?)?).collect()
}
