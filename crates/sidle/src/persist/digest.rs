//! Reduces a state to words: for its hash, and for the key by which a search knows it.
//!
//! Invariant: states with equal keys can go on in just the same ways, so leaving something out
//! needs a reason. Structs are taken apart in full, so that a new field can't be forgotten.

use std::cell::OnceCell;
use std::fmt;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{
    Access, ActorName, Behaviour, Number, ParamSpec, StemId, Stream, TagSet, Value,
};

use super::commanded::{Commanded, Subject};
use super::saved::form::SavedKind;
use crate::compile::{Library, Mode};
use crate::eval::input_usage::stick_lasts;
use crate::model::{
    ActorCommand, ActorCopy, ActorId, Blackboard, Clock, Controls, Elapsed, Emission, Facts,
    Frozen, Goal, Itinerary, Jams, Journey, Knock, Leg, Location, Momentum, Pose, Run, Samples,
    Segment, Signals, SpawnInfo, Stay, Tail, Toucher, Trajectory, Turns, Visit, Wait,
};
use crate::support::mixer::Mixer;
use crate::world::caches::Caches;
use crate::world::record::{Motion, Record, RecordRef, records};
use crate::world::roster::Roster;

/// Equal for equal states, on every platform. It leaves out the tick, so a run that repeats itself shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateHash(pub u64);

/// Sixteen hexadecimal digits.
impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

pub(crate) fn hash(world: &World) -> StateHash {
    let mut mixer = Mixer::default();
    digest::<false>(world, |word| mixer.word(word));
    StateHash(mixer.0)
}

pub(crate) fn search_key(world: &World, words: &mut Vec<u64>) {
    digest::<true>(world, |word| words.push(word));
}

fn digest<const KEY: bool>(world: &World, sink: impl FnMut(u64)) {
    let mut digest = Digest::<_, KEY> {
        sink,
        world,
        library: world.resource(),
        run: world.resource(),
        roster: &world.resource::<Caches>().roster,
        living: OnceCell::new(),
    };
    digest.run();
    records(world).for_each(|record| digest.actor(record));
    if !KEY {
        digest.commanded(Commanded::read(world));
    }
}

/// A `KEY` leaves out what no behaviour can tell. A hash goes by names where indexes depend on the
/// order in which behaviours were loaded.
struct Digest<'a, S, const KEY: bool> {
    sink: S,
    world: &'a World,
    library: &'a Library,
    run: &'a Run,
    roster: &'a Roster,
    living: OnceCell<Vec<ActorId>>,
}

/// Such words are summed, so that their order doesn't count.
fn named(name: &str, value: u64) -> u64 {
    Stream::new(value, name, 0).bits()
}

impl<S: FnMut(u64), const KEY: bool> Digest<'_, S, KEY> {
    fn word(&mut self, word: u64) {
        (self.sink)(word);
    }

    fn pair(&mut self, high: u32, low: u32) {
        self.word(u64::from(high) << 32 | u64::from(low));
    }

    fn sum(&mut self, words: impl Iterator<Item = u64>) {
        self.word(words.fold(0, u64::wrapping_add));
    }

    fn vector(&mut self, vector: Vec2) {
        // Adding 0 makes -0 into 0.
        let Vec2 { x, y } = if KEY { vector } else { vector + 0.0 };
        self.pair(x.to_bits(), y.to_bits());
    }

    fn location(&mut self, Location { at, facing }: Location) {
        self.vector(at);
        self.vector(facing);
    }

    fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.word(items.len() as u64);
        items.for_each(|item| write(self, item));
    }

    fn tags(&mut self, tags: TagSet) {
        match KEY {
            true => self.word(tags.0),
            false => self.sum(self.library.catalog().tag_names(tags).map(|tag| named(tag, 0))),
        }
    }

    /// A param that nothing reads, such as a score, changes nothing that is to come.
    fn params(&mut self, specs: &[ParamSpec], values: &[Number]) {
        self.list(specs.iter().zip(values), |digest, (spec, value)| {
            digest.word(if spec.is_read || !KEY { value.billionths() as u64 } else { 0 })
        });
    }

    /// Ids only order actors, so one is known by how many come before it, and whether it is there.
    fn rank(&self, id: ActorId) -> u64 {
        let living = self.living.get_or_init(|| self.roster.living().collect());
        living.binary_search(&id).map_or_else(|at| at << 1, |at| at << 1 | 1) as u64
    }

    fn run(&mut self) {
        let Run {
            outcome,
            shared,
            controls:
                controls @ Controls { turns, held, stick: _, waiting: _, presses: _, buttons: _ },
            signals: Signals { sent, heard: _ },
            // Each actor's are taken with it.
            encounters: _,
            jams,
            seen,
            ordinals,
            tiles,
            tick: _,
            ended_on: _,
            ended_by: _,
            fault: _,
        } = self.run;
        let catalog = self.library.catalog();
        self.word(*outcome as u64);
        // Until then, what a custom word comes to depends on the tick.
        let last_change = self.library.level.stand_ins().map_or(0, |all| all.last_change());
        if KEY && last_change > 0 {
            self.word(last_change.min(self.run.tick).into());
        }
        self.tags(*seen);
        self.shared(shared);
        // Otherwise it is never read, or can be pointed anywhere just before it is.
        self.vector(if !KEY || stick_lasts(catalog) {
            controls.lasting_stick()
        } else {
            Vec2::ZERO
        });
        if !held.is_empty() {
            let names = held.iter().filter_map(|button| catalog.buttons().nth(button.index()));
            self.sum(names.map(|name| named(name, 0)));
        }
        if let Some(Turns { ticks_left, begun: _ }) = *turns {
            self.word(ticks_left.into());
        }
        self.list(sent.iter(), |digest, &Emission { signal, by, to, from }| {
            digest.word(named(catalog.signal_name(signal), digest.rank(by)));
            digest.word(to.map_or(u64::MAX, |to| digest.rank(to)));
            digest.location(from);
        });
        self.ordinals(ordinals);
        self.list(tiles.iter(), |digest, (&cell, &kind)| digest.pair(cell, digest.tile(kind)));
        if !jams.is_empty() {
            self.jams(jams);
        }
    }

    fn jams(&mut self, Jams { waits, stays, plans }: &Jams) {
        self.word(u64::MAX - 1);
        self.list(waits.iter(), |digest, &Wait { actor, delay, fewest, rounds }| {
            digest.pair(digest.rank(actor) as u32, delay.0 as u32);
            digest.pair(fewest.into(), rounds.into());
        });
        self.list(stays.iter(), |digest, &Stay { actor, at, ticks }| {
            digest.pair(digest.rank(actor) as u32, ticks);
            digest.pair(at.x.to_bits(), at.y.to_bits());
        });
        let itinerary = |digest: &mut Self, Itinerary { actor, goal, visits }: &Itinerary| {
            digest.word(digest.rank(*actor));
            digest.pair(goal.x as u32, goal.y as u32);
            digest.list(visits.iter(), |digest, &Visit { cell, turn }| {
                digest.pair(cell.x as u32, cell.y as u32);
                digest.word(turn.into());
            });
        };
        self.list(plans.iter(), |digest, plan| digest.list(plan.iter(), itinerary));
    }

    fn tile(&self, kind: u16) -> u32 {
        let SavedKind { glyph, hidden_by } = SavedKind::of(self.library.map(), kind);
        u32::from(glyph) ^ u32::from(hidden_by).rotate_right(11)
    }

    /// A host that commands nothing adds nothing to a hash.
    fn commanded(&mut self, commanded: Commanded) {
        if commanded == Commanded::default() {
            return;
        }
        let Commanded { paused, focused, waiting, tiles } = commanded;
        self.list(paused.into_iter(), |digest, id| digest.word(digest.rank(id)));
        self.list(focused.into_iter(), |digest, (id, on)| {
            digest.word(digest.rank(id));
            digest.word(if let Subject::Actor(on) = on { digest.rank(on) } else { u64::MAX });
        });
        self.list(waiting.into_iter(), |digest, (id, command)| {
            digest.word(digest.rank(id));
            match command {
                ActorCommand::Goto(state) => digest.word(named(&state, 1)),
                ActorCommand::Tell(signal) => digest.word(named(&signal, 2)),
                ActorCommand::SetParam(name, value) => digest.word(named(&name, value.to_bits())),
                ActorCommand::Knock(way, seconds) => {
                    digest.vector(way);
                    digest.word(seconds.to_bits());
                }
            }
        });
        self.list(tiles.into_iter(), |digest, (cell, kind)| {
            digest.pair(cell.x as u32, cell.y as u32);
            digest.word(digest.tile(kind).into());
        });
    }

    fn shared(&mut self, values: &[Number]) {
        let specs = self.library.catalog().shared();
        if KEY {
            return self.params(specs, values);
        }
        // Merely loading another behaviour changes no hash.
        let own = self.library.registry.base.catalog().shared().len();
        let shared = specs.iter().zip(values).enumerate();
        let played = shared.filter(|&(index, (spec, &value))| index < own || value != spec.value);
        self.sum(played.map(|(_, (spec, value))| named(&spec.name, value.billionths() as u64)));
    }

    /// They give the names that spawns will get.
    fn ordinals(&mut self, ordinals: &[u32]) {
        let catalog = self.library.catalog();
        if !KEY {
            let spawned = spawned_ordinals(self.library, ordinals);
            return self
                .sum(spawned.map(|name| named(catalog.stem(name.stem), name.ordinal.into())));
        }
        for (_, behaviour) in catalog.behaviours() {
            let stem = catalog.actor_named(&behaviour.name).unwrap_or_default().stem;
            let last = ordinals.get(stem.index()).copied().unwrap_or(0);
            self.word(if behaviour.uses.draws { last } else { self.ordinal(stem, last) }.into());
        }
    }

    /// Apart from seeding a stream, an ordinal matters only up to the last that a `Named` asks for.
    fn ordinal(&self, stem: StemId, ordinal: u32) -> u32 {
        let named = self.library.catalog().targeted().filter(|name| name.stem == stem);
        ordinal.min(named.map(|name| name.ordinal.saturating_add(1)).max().unwrap_or(0))
    }

    fn actor(&mut self, record: RecordRef) {
        let mode = self.library.mode(record.mode(self.library));
        let behaviour = self.library.behaviour(mode);
        let Record {
            id,
            variant,
            state,
            stage,
            pose,
            facts,
            touched,
            motion,
            knock,
            tail,
            blackboard,
        } = record;
        let Pose { at, height, facing } = pose;
        // An `If` in the next Decide may still ask about the latest tick. Only a host asks about other touches.
        let touched = touched & behaviour.uses.feels;
        let observed = (facts & (Facts::BLOCKED | Facts::MOVED))
            | Facts::TOUCHED.when(touched != TagSet::NONE);
        let at_edge = facts.at_edge() && behaviour.uses.effects.reads(Access::EDGE_CONTACT);
        let flags =
            observed.case() as u32 | u32::from(at_edge) << 16 | u32::from(knock.is_some()) << 17;
        self.pair(self.library.start(id).map_or(u32::MAX, |_| id.0), flags);
        if let Some(&Knock { direction, distance, seconds, ticks }) = knock.as_deref() {
            self.vector(direction);
            self.word(distance.billionths() as u64);
            self.word(seconds.billionths() as u64);
            self.word(ticks.into());
        }
        if touched != TagSet::NONE {
            self.tags(touched);
        }
        if KEY {
            self.word(variant.0.into());
        }
        self.pair(state.index() as u32, stage);
        self.location(Location { at, facing });
        match motion {
            // Its pose has its cell and its facing, and the rest is worked out afresh for each step.
            Motion::Cell(stride, clock) => {
                self.word(if KEY { clock.telling_bits() } else { clock.significant_bits() });
                // `Steer` refuses to go back on its latest step.
                // And `speed` asks whether it is still stepping.
                if behaviour.uses.steers || self.library.catalog().asks_speeds() {
                    self.word(stride.direction().map_or(u64::MAX, |way| way as u64));
                }
                // `Path` goes round it if its latest step was blocked, and bodies give it more room.
                if KEY && self.library.tables.gives_way {
                    let counts = clock != Clock::WAITING || self.library.tables.has_bodies;
                    self.word((stride.direction().is_some() && counts).into());
                }
            }
            Motion::Body(Momentum { velocity, rise, spin, remainder, footing }) => {
                for vector in [velocity, spin, remainder, Vec2::new(height, rise)] {
                    self.vector(vector);
                }
                if mode.motor.is_side_on() {
                    self.word(footing as u64);
                }
            }
        }
        self.touches(id, behaviour);
        if let Some(Tail { segments, path, vacated: _ }) = tail {
            for points in [segments, path] {
                self.list(points.iter(), |digest, &Segment { at, height }| {
                    digest.vector(at);
                    digest.word((height + 0.0).to_bits().into());
                });
            }
        }
        let blackboard = blackboard.as_deref();
        if let Some(journey) = blackboard.and_then(|it| it.journey.as_deref()) {
            self.journey(*journey);
        }
        let remembers = self.library.variant(mode).remembers;
        if let Some(blackboard) = blackboard.filter(|it| remembers || it.birth.is_some()) {
            self.blackboard(id, blackboard, mode, touched);
        } else if let Some(blackboard) = blackboard.filter(|_| mode.private) {
            self.params(&behaviour.params, &blackboard.params);
        }
    }

    /// One that has met nobody adds nothing to a hash.
    fn journey(&mut self, journey: Journey) {
        let Journey {
            goal,
            priority,
            is_resting,
            retry_in,
            was_refused,
            detour_from,
            right_of_way,
            stalls,
        } = journey;
        if KEY && let Some(Goal { cell, is_actor }) = goal {
            let flags = [is_actor.into(), is_resting.into(), was_refused.into(), retry_in];
            self.pair(u32::MAX - 1, u32::from_le_bytes(flags));
            self.pair(cell.x as u32, cell.y as u32);
        }
        if priority != 0 || detour_from.is_some() || right_of_way != 0 || stalls != 0 {
            self.pair(
                u32::MAX - 2,
                u32::from(right_of_way) << 16 | u32::from(stalls) << 8 | u32::from(priority),
            );
            self.list(detour_from.iter(), |digest, cell| digest.pair(cell.x as u32, cell.y as u32));
        }
    }

    /// What the next Decide may ask about the latest tick's touches, besides their tags.
    fn touches(&mut self, id: ActorId, Behaviour { uses, .. }: &Behaviour) {
        let encounters = &self.run.encounters;
        if uses.tail_feels != TagSet::NONE {
            self.tags(encounters.touched_by_tail_of(id) & uses.tail_feels);
        }
        if uses.touchers == TagSet::NONE {
            return;
        }
        let touchers: Vec<_> =
            encounters.touchers_of(id).filter(|it| it.tag.meets(uses.touchers)).collect();
        self.list(touchers.into_iter(), |digest, Toucher { of: _, tag, was }| {
            let ActorCopy { id, location, speed, behaviour, params } = was;
            let name = behaviour.map_or("", |it| &digest.library.catalog()[it].name);
            digest.tags(*tag);
            digest.word(named(name, digest.rank(*id)));
            digest.location(*location);
            // An expectation may be all that asks for it, and asking changes no hash.
            digest.word(if KEY { speed.to_bits().into() } else { 0 });
            digest.list(params.iter(), |digest, param| digest.word(param.billionths() as u64));
        });
    }

    fn blackboard(&mut self, id: ActorId, blackboard: &Blackboard, mode: &Mode, touched: TagSet) {
        let Blackboard {
            state,
            stage,
            leftover,
            born,
            samples,
            previous,
            stream,
            params,
            remembered,
            waypoint,
            route,
            edges,
            presses,
            last_moved,
            course,
            drift,
            journey: _,
            trajectory,
            birth,
        } = blackboard;
        let behaviour = self.library.behaviour(mode);
        if behaviour.uses.timed {
            let own = self.library.params(mode, params);
            let folds = KEY && !behaviour.uses.other_timers;
            for &spent in [state, stage] {
                let Elapsed { ticks, steps, seed } =
                    if folds { self.folded(spent, behaviour, own) } else { spent };
                self.pair(ticks, steps);
                if behaviour.uses.held_draws > 0 {
                    self.word(seed.into());
                }
            }
        }
        if *leftover != 0 {
            self.word((*leftover).into());
        }
        if behaviour.uses.effects.reads(Access::AGE) {
            let frozen = self.roster.entity(id).and_then(|it| self.world.get::<Frozen>(it));
            self.word(frozen.map_or(self.run.tick, |it| it.since).wrapping_sub(*born).into());
        }
        if let Some(Samples { numbers, touches: _ }) = samples.as_deref() {
            for (place, number) in
                (0..).zip(numbers).filter_map(|(place, it)| Some((place, (*it)?)))
            {
                self.word(place);
                self.word(number.billionths() as u64);
            }
        }
        let counted = (behaviour.uses.counts & touched).indexes().map(TagSet::bit);
        if behaviour.uses.counts.meets(touched) {
            let catalog = self.library.catalog();
            self.sum(counted.flat_map(|tag| {
                catalog.tag_names(tag).map(move |name| named(name, blackboard.touches(tag).into()))
            }));
        }
        if behaviour.uses.returns {
            self.word(previous.index() as u64);
        }
        self.word(if behaviour.uses.draws || !KEY { stream.get().bits() } else { 0 });
        self.params(&behaviour.params, params);
        self.list(remembered.iter().copied(), Self::location);
        self.pair(*waypoint, (drift + 0.0).to_bits());
        self.list(route.iter().copied(), Self::vector);
        self.list(edges.iter(), |digest, &edge| digest.word(edge as u64));
        self.list(presses.iter(), |digest, &press| digest.word(press as u64));
        self.word(last_moved.map_or(u64::MAX, |way| way as u64));
        self.vector(*course);
        if let Some(Trajectory { legs, catches }) =
            trajectory.as_deref().filter(|it| !it.legs.is_empty())
        {
            self.word((*catches).into());
            self.list(legs.iter(), |digest, &Leg { ticks, to }| {
                digest.word(ticks.into());
                digest.vector(to);
            });
        }
        self.list(
            birth.iter(),
            |digest, &SpawnInfo { name: ActorName { stem, ordinal }, home, parent, ends }| {
                match KEY {
                    true => digest.pair(stem.index() as u32, digest.ordinal(stem, ordinal)),
                    // Its stream was seeded by its stem.
                    false => digest.word(ordinal.into()),
                }
                digest.vector(home);
                let is_unparted = digest.run.encounters.is_unparted(id);
                let parent = parent.filter(|&parent| {
                    (behaviour.uses.parent || is_unparted) && digest.roster.entity(parent).is_some()
                });
                digest.word(
                    parent.map_or(0, |parent| digest.rank(parent) << 1 | u64::from(is_unparted)),
                );
                digest.word(ends as u64);
            },
        );
    }

    /// The least time and steps that every `After`, `Every` and `Steps` will always take for the same.
    fn folded(&self, spent: Elapsed, behaviour: &Behaviour, own: &[Number]) -> Elapsed {
        let (catalog, uses) = (self.library.catalog(), &behaviour.uses);
        let fixed = |value: &Value| {
            let changes = catalog.is_written(behaviour, value);
            (!changes).then(|| value.get(own, &self.run.shared))
        };
        let unit = Number::UNIT as u128;
        let in_ticks = |seconds: Number| u128::from(seconds.in_ticks(catalog.tick_rate()));
        let longest = |values: &[Value]| {
            values.iter().try_fold(Number::ZERO, |longest, value| Some(fixed(value)?.max(longest)))
        };
        let ticks = || {
            // `Every` tells time 0 from its other multiples.
            let horizon = in_ticks(longest(&uses.afters)?).div_ceil(unit).max(1);
            let period = uses.everys.iter().try_fold(1_u128, |period, every| {
                let duration = in_ticks(fixed(every)?);
                let own_period = duration / gcd(duration, unit);
                period.checked_mul(own_period / gcd(own_period, period))
            })?;
            Some(horizon + u128::from(spent.ticks).checked_sub(horizon)? % period)
        };
        let steps = longest(&uses.steps).map(|most| most.truncated().min(spent.steps.into()));
        Elapsed {
            ticks: ticks().map_or(spent.ticks, |ticks| ticks as u32),
            steps: steps.map_or(spent.steps, |steps| steps as u32),
            ..spent
        }
    }
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The last name of each stem that has more than the level placed.
pub(super) fn spawned_ordinals<'a>(
    library: &'a Library,
    ordinals: &'a [u32],
) -> impl Iterator<Item = ActorName> + 'a {
    let placed = library.tables.ordinals.iter().chain(std::iter::repeat(&0));
    let spawned =
        ordinals.iter().zip(placed).enumerate().filter(|(_, (last, placed))| last > placed);
    spawned.map(|(index, (&ordinal, _))| ActorName { stem: StemId::new(index), ordinal })
}
