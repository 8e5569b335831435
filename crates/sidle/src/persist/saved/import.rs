//! Turns names back into indexes, for a level that may have been edited. These are the rules of hot reload.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;
use sidle_format::{
    ActorName, Behaviour, Compass, Map, Number, ParamSpec, StateId, Stream, TagSet, Tile, cell_of,
};

use super::form::*;
use super::identity::{Counterpart, counterparts};
use super::shift::Shift;
use crate::compile::{Library, Mode};
use crate::model::{
    ActorCopy, ActorId, Blackboard, Clock, Controls, Elapsed, Emission, Encounters, Facts, Goal,
    Journey, Knock, Leg, Location, Momentum, Pose, Run, Samples, Segment, Stride, Tail, TileEdits,
    Toucher, Trajectory, Turns,
};
use crate::persist::commanded::Commanded;
use crate::world::record::{Blueprint, Motion, Record};
use crate::world::room::eviction::walls_on;

/// A saved game in a level's own ids.
pub(super) struct Imported {
    pub run: Run,
    pub ids: usize,
    /// In actor order, each with its place among the saved `actors` if it was there.
    pub actors: Vec<(Record, Option<usize>)>,
    /// Those that start now.
    pub fresh: Vec<ActorId>,
    /// Those that a new wall covers.
    pub walled: Vec<ActorId>,
    pub commanded: Commanded,
}

struct Importer<'a> {
    library: &'a Library,
    saved: &'a SavedGame<'a>,
    shift: Shift,
    /// As the level starts them.
    shared: Vec<Number>,
    result: Imported,
}

pub(super) fn import(saved: &SavedGame, library: &Library) -> Imported {
    let shift = Shift::between(saved, &library.level);
    let tiles = tiles(saved, library.level.map(), &shift);
    let library = &library.with_tiles(&tiles);
    let run = Run { tiles, ..Run::new(&library.level, &library.tables.ordinals) };
    let shared = run.shared.clone();
    let actors = Vec::with_capacity(saved.actors.len());
    let result = Imported {
        run,
        ids: library.level.starts().len(),
        actors,
        fresh: Vec::new(),
        walled: Vec::new(),
        commanded: Commanded::default(),
    };
    let mut importer = Importer { library, saved, shift, shared, result };
    importer.run();
    let mut new_ids = vec![None; saved.actors.len()];
    importer.placed(&mut new_ids);
    importer.spawned(&mut new_ids);
    importer.signals(&new_ids);
    importer.encounters(&new_ids);
    importer.result.run.jams = saved.jams.import(&new_ids, |at| importer.shift.apply(at));
    let commanded = saved.commands.import(&new_ids, library.map(), &importer.shift);
    Imported { commanded, ..importer.result }
}

fn tiles(saved: &SavedGame, map: &Map, shift: &Shift) -> TileEdits {
    let keep = |&SavedTile { cell, start, tile, hidden_by }: &SavedTile| {
        let cell = cell_of(shift.apply(cell.as_vec2()));
        let index =
            map.index(cell).filter(|_| map.tile(cell).is_some_and(|now| now.glyph == start))?;
        let kind = SavedKind { glyph: tile, hidden_by }.find(map);
        Some((index as u32, kind.filter(|&kind| kind != map.cells()[index])?))
    };
    saved.tiles.iter().filter_map(keep).collect()
}

impl Importer<'_> {
    fn tags(&self, names: &[Text]) -> TagSet {
        names.iter().filter_map(|name| self.library.catalog().tag_named(name)).collect()
    }

    fn name(&self, name: &SavedName) -> Option<ActorName> {
        Some(ActorName { ordinal: name.ordinal, ..self.library.catalog().actor_named(&name.stem)? })
    }

    fn location(&self, SavedLocation { at, facing }: SavedLocation) -> Location {
        Location { at: self.shift.apply(at), facing }
    }

    fn run(&mut self) {
        let SavedGame { tick, outcome, ended_on, ref shared, ref waiting, stick, .. } = *self.saved;
        // A tag that an edit has taken out of the level wasn't `Cleared`.
        let seen = self.tags(&self.saved.seen) & self.library.actor_tags()
            | self.tags(&self.saved.seen_on_guests);
        let turns = self.library.level.turn_ticks().map(|length| self.turns(length));
        // A stick that was held for a turn would be held for good in real time.
        let stick = if self.saved.turns.is_some() && turns.is_none() { Vec2::ZERO } else { stick };
        let catalog = self.library.catalog();
        let mut held: Vec<_> =
            self.saved.held.iter().filter_map(|name| catalog.button_named(name)).collect();
        held.sort_unstable();
        held.dedup();
        let controls =
            Controls { waiting: waiting.clone(), stick, held, turns, ..Controls::default() };
        self.result.run =
            Run { tick, outcome, ended_on, controls, seen, ..std::mem::take(&mut self.result.run) };
        keep_played(shared, self.library.catalog().shared(), &mut self.result.run.shared);
        for name in &self.saved.last_names {
            if let Some(name) = self.name(name) {
                self.result.run.note_name(name);
            }
        }
    }

    /// The same share of a turn is left, now that one has `length` ticks. A game in real time now waits.
    fn turns(&self, length: u32) -> Turns {
        self.saved.turns.map_or_else(Turns::default, |saved| {
            let left = u64::from(saved.ticks_left) * u64::from(length) / u64::from(saved.length);
            Turns { begun: saved.begun, ticks_left: left as u32 }
        })
    }

    fn placed(&mut self, new_ids: &mut [Option<ActorId>]) {
        let (library, saved) = (self.library, self.saved);
        let pairs = counterparts(saved, &library.level, &self.shift);
        for ((start, id), earlier) in
            library.level.starts().iter().zip((0..).map(ActorId)).zip(pairs)
        {
            let mut fresh = Record::placed(library, id, start, &self.shared);
            if let Some(blackboard) = &mut fresh.blackboard {
                blackboard.born = saved.tick;
            }
            match earlier {
                Some(Counterpart { index, is_unchanged: true }) => {
                    new_ids[index] = Some(id);
                    if let Some(now) = &saved.actors[index].now {
                        self.carry(now, fresh, index);
                    }
                }
                _ => {
                    self.result.fresh.push(id);
                    self.result.actors.push((fresh, earlier.map(|earlier| earlier.index)));
                }
            }
        }
    }

    /// Each stays if its behaviour is still there. All that have no id yet get one, since they may have sent a signal.
    fn spawned(&mut self, new_ids: &mut [Option<ActorId>]) {
        let library = self.library;
        let mut names = FxHashSet::default();
        for (index, actor) in self.saved.actors.iter().enumerate() {
            if new_ids[index].is_some() {
                continue;
            }
            let id = ActorId(self.result.ids as u32);
            self.result.ids += 1;
            new_ids[index] = Some(id);
            let (Origin::Spawned(spawn), Some(now)) = (&actor.origin, &actor.now) else { continue };
            let Some((behaviour, mut name)) =
                library.catalog().behaviour_named(&spawn.behaviour).zip(self.name(&actor.name))
            else {
                continue;
            };
            if names.contains(&name) || self.is_held_by_placed(name) {
                name = self.result.run.new_name(name.stem);
            }
            names.insert(name);
            self.result.run.note_name(name);
            let blueprint = Blueprint {
                id,
                name,
                variant: library.variant_of_spawn(behaviour, spawn.has_own_params),
                state: StateId::default(),
                pose: Pose { at: self.shift.apply(actor.home), ..now.pose },
                params: None,
                shared: &self.shared,
                tick: self.saved.tick,
            };
            let mut fresh = Record::new(library, blueprint);
            let parent = spawn.parent.and_then(|parent| *new_ids.get(parent)?);
            fresh.set_origin(parent.filter(|&parent| parent < id), Box::default(), spawn.ends);
            self.carry(now, fresh, index);
        }
    }

    fn is_held_by_placed(&self, name: ActorName) -> bool {
        let is_there =
            |id| self.result.actors.binary_search_by_key(&id, |(record, _)| record.id).is_ok();
        self.library.tables.ordinals.get(name.stem.index()) >= Some(&name.ordinal)
            && self.library.placed(name).is_some_and(is_there)
    }

    fn signals(&mut self, new_ids: &[Option<ActorId>]) {
        let sent = self.saved.signals.iter().filter_map(|sent| {
            let signal = self.library.catalog().signal_named(&sent.name)?;
            Some(Emission {
                signal,
                by: (*new_ids.get(sent.sender)?)?,
                to: match sent.hearer {
                    Some(hearer) => Some((*new_ids.get(hearer)?)?),
                    None => None,
                },
                from: self.location(sent.from),
            })
        });
        self.result.run.signals.sent = sent.collect();
    }

    fn encounters(&mut self, new_ids: &[Option<ActorId>]) {
        let catalog = self.library.catalog();
        let saved = &self.saved.encounters;
        let id = |index: usize| *new_ids.get(index)?;
        let toucher = |saved: &SavedToucher| {
            let behaviour = saved.behaviour.as_ref().and_then(|name| catalog.behaviour_named(name));
            let value = |spec: &ParamSpec| {
                let kept = saved.params.iter().find(|(name, _)| **name == *spec.name);
                kept.map_or(spec.value, |&(_, value)| Number::from_billionths(value))
            };
            let was = ActorCopy {
                id: saved.actor.map_or(Some(ActorId::GUEST), id)?,
                location: self.location(saved.location),
                speed: saved.speed,
                behaviour,
                params: behaviour.iter().flat_map(|&it| &catalog[it].params).map(value).collect(),
            };
            Some(Toucher { of: id(saved.of)?, tag: catalog.tag_named(&saved.tag)?, was })
        };
        let tail_touch = |(owner, tag): &(usize, Text)| id(*owner).zip(catalog.tag_named(tag));
        let pair = |&index: &usize| {
            let Origin::Spawned(spawn) = &self.saved.actors.get(index)?.origin else { return None };
            Some([id(index)?, id(spawn.parent?)?]).filter(|[spawn, parent]| parent < spawn)
        };
        let mut encounters = Encounters {
            touchers: saved.touchers.iter().filter_map(toucher).collect(),
            tail_touches: saved.tail_touches.iter().filter_map(tail_touch).collect(),
            unparted: saved.unparted.iter().filter_map(pair).collect(),
        };
        // An edit may have changed the order of actors.
        encounters.touchers.sort_by_key(|toucher| toucher.of);
        encounters.tail_touches.sort_by_key(|&(owner, _)| owner);
        encounters.unparted.sort_unstable();
        encounters.unparted.dedup();
        self.result.run.encounters = encounters;
    }

    /// `fresh` is the same actor as this version of the level would start it.
    fn carry(&mut self, saved: &SavedState, mut fresh: Record, index: usize) {
        let library = self.library;
        if saved.was_given_params {
            fresh.give_own_params(library);
        }
        let behaviour = library.behaviour(library.mode(fresh.mode(library)));
        let state = behaviour.state_named(&saved.state);
        let stage = state.and_then(|state| {
            Some(saved.stage)
                .filter(|&stage| (stage as usize) < behaviour.states[state.index()].stages.len())
        });
        let (pose, motion) = self.motion(saved, fresh.motion, library.mode(fresh.mode(library)));
        let touched = self.tags(&saved.touched);
        let mut blackboard = fresh.blackboard;
        match (blackboard.as_deref_mut(), &saved.blackboard) {
            (Some(fresh), Some(kept)) => {
                *fresh = self.blackboard(kept, std::mem::take(fresh), behaviour);
                // A clock goes with its state, or its stage.
                fresh.state = state.map_or(fresh.state.restarted(), |_| fresh.state);
                fresh.stage = stage.map_or(fresh.stage.restarted(), |_| fresh.stage);
            }
            // Only an actor that the level placed has none.
            (Some(fresh), None) => (fresh.course, fresh.born) = (pose.facing, 0),
            (None, _) => {}
        }
        let mut record = Record {
            id: fresh.id,
            variant: fresh.variant,
            state: state.unwrap_or_default(),
            stage: stage.unwrap_or(0),
            pose,
            facts: Facts::BLOCKED.when(saved.blocked)
                | Facts::MOVED.when(saved.moved)
                | Facts::AT_EDGE.when(saved.at_edge)
                | Facts::TOUCHED.when(touched != TagSet::NONE),
            touched,
            motion,
            knock: saved.knock.as_deref().map(|&knock| Box::new(self.knock(knock))),
            tail: fresh.tail.map(|fresh| Box::new(self.tail(saved, *fresh, pose, motion))),
            blackboard,
        };
        // An edit may have taken out the rule that wrote a param.
        if record.differs_from_variant(library) {
            record.give_own_params(library);
        }
        // A low box's position is above its head.
        let is_box = library.mode(record.mode(library)).motor.is_side_on();
        let feet = if is_box { pose.at + Vec2::Y * 0.495 } else { pose.at };
        let is_off_map = library.map().tile(cell_of(feet)).is_none();
        if is_off_map || walls_on(&record, library, &self.result.run.shared) > saved.walls {
            self.result.walled.push(record.id);
        }
        self.result.actors.push((record, Some(index)));
    }

    /// An edit may have given it another kind of body, and it then starts at rest.
    fn motion(&self, saved: &SavedState, fresh: Motion, mode: &Mode) -> (Pose, Motion) {
        let map = self.library.map();
        let pose = Pose { at: self.shift.apply(saved.pose.at), ..saved.pose };
        match fresh {
            Motion::Cell(..) => {
                let (last_step, clock) = match saved.motion {
                    SavedMotion::Cell { last_step, clock } => (last_step, Clock(clock)),
                    SavedMotion::Body(_) => (None, Clock::default()),
                };
                let cell = cell_of(pose.at)
                    .clamp(IVec2::splat(-Map::OPEN_REACH), IVec2::splat(Map::OPEN_REACH));
                let facing = Compass::nearest(pose.facing).unwrap_or_default();
                let from = last_step.map_or(cell, |way| map.wrapped(cell - way.offset())).into();
                let pose = Pose {
                    at: cell.as_vec2(),
                    height: mode.mobility().ground(map, cell),
                    facing: facing.unit(),
                };
                (pose, Motion::Cell(Stride { from, ..Stride::standing(cell, facing) }, clock))
            }
            Motion::Body(at_rest) => {
                let momentum = match &saved.motion {
                    SavedMotion::Cell { .. } => at_rest,
                    SavedMotion::Body(momentum) => Momentum::from(**momentum),
                };
                // Ground that has been raised lifts it. A host's own motor may have had it below the ground already.
                let ground =
                    if saved.walls == 0 { map.height(cell_of(pose.at)) } else { pose.height };
                (
                    Pose {
                        height: if pose.height + Tile::SLACK < ground {
                            ground
                        } else {
                            pose.height
                        },
                        facing: mode.motor.facing(Vec2::X, pose.facing),
                        ..pose
                    },
                    Motion::Body(momentum),
                )
            }
        }
    }

    /// The same seconds at the new tick rate.
    fn rescaled(&self, ticks: u32) -> u32 {
        let ticks = u64::from(ticks) * u64::from(self.library.level.tick_rate())
            / u64::from(self.saved.tick_rate);
        ticks.try_into().unwrap_or(u32::MAX)
    }

    fn knock(&self, SavedKnock { direction, distance, seconds, ticks }: SavedKnock) -> Knock {
        let [distance, seconds] = [distance, seconds].map(Number::from_billionths);
        Knock { direction, distance, seconds, ticks: self.rescaled(ticks) }
    }

    fn tail(&self, saved: &SavedState, fresh: Tail, head: Pose, motion: Motion) -> Tail {
        let shifted = |points: &VecDeque<Segment>| {
            points
                .iter()
                .map(|&point| Segment { at: self.shift.apply(point.at), ..point })
                .collect()
        };
        let kept = saved
            .tail
            .as_deref()
            .map(|SavedTail { segments, path }| Tail::new(shifted(segments), shifted(path)));
        let is_on_a_tile = |segment: Segment| {
            segment.at == segment.cell().as_vec2()
                && self.library.map().tile(segment.cell()).is_some()
        };
        let is_laid = kept.as_ref().is_some_and(|tail| {
            matches!(motion, Motion::Body(_)) || tail.segments().all(is_on_a_tile)
        });
        let mut tail = kept.unwrap_or(fresh);
        if !is_laid {
            tail.restack(head.into());
        }
        tail
    }

    fn journey(&self, saved: SavedJourney) -> Journey {
        let SavedJourney {
            goal,
            goal_is_actor,
            priority,
            is_resting,
            retry_in,
            was_refused,
            detour_from,
            right_of_way,
            stalls,
        } = saved;
        let shifted = |cell: IVec2| cell_of(self.shift.apply(cell.as_vec2()));
        Journey {
            goal: Some(Goal { cell: shifted(goal), is_actor: goal_is_actor }),
            priority,
            is_resting,
            retry_in,
            was_refused,
            detour_from: detour_from.map(shifted),
            right_of_way,
            stalls,
        }
    }

    fn blackboard(
        &self,
        saved: &SavedBlackboard,
        fresh: Blackboard,
        behaviour: &Behaviour,
    ) -> Blackboard {
        let mut params = fresh.params;
        keep_played(&saved.params, &behaviour.params, &mut params);
        // An actor whose behaviour has only now come to hold draws has no seeds.
        let [state_seed, stage_seed] =
            if saved.seeds == [0; 2] { [fresh.state.seed, fresh.stage.seed] } else { saved.seeds };
        let elapsed = |SavedClock { ticks, steps }, seed| Elapsed {
            ticks: self.rescaled(ticks),
            steps,
            seed,
        };
        let places = if behaviour.uses.memory { 1 + behaviour.uses.sampled.len() } else { 0 };
        let counted =
            |(name, count): &(Text, u32)| Some((self.library.catalog().tag_named(name)?, *count));
        let samples = Samples {
            numbers: saved
                .samples
                .iter()
                .take(places)
                .map(|it| it.map(Number::from_billionths))
                .collect(),
            touches: saved.touches.iter().filter_map(counted).collect(),
        };
        let edges =
            saved.edges.iter().filter(|_| saved.edges.len() == behaviour.uses.watches.len());
        Blackboard {
            state: elapsed(saved.in_state, state_seed),
            stage: elapsed(saved.in_stage, stage_seed),
            leftover: saved.leftover,
            born: self.saved.tick.wrapping_sub(self.rescaled(saved.age)),
            samples: (samples != Samples::default()).then(|| Box::new(samples)),
            previous: saved
                .previous
                .as_ref()
                .and_then(|name| behaviour.state_named(name))
                .unwrap_or_default(),
            stream: Stream::from_bits(saved.stream).into(),
            params,
            remembered: saved.remembered.map(|location| self.location(location)),
            waypoint: saved.waypoint,
            route: saved.route.iter().map(|&point| self.shift.apply(point)).collect(),
            edges: edges.map(|&edge| edge.into()).collect(),
            presses: saved.presses.clone(),
            last_moved: saved.last_moved,
            course: saved.course,
            drift: saved.drift,
            journey: saved.journey.map(|journey| Box::new(self.journey(journey))),
            // A box that an edit has put off its course finds that out, and plans again.
            trajectory: saved.trajectory.as_ref().map(|SavedTrajectory { legs, catches }| {
                let legs = legs.iter().map(|&(ticks, to)| Leg { ticks, to: self.shift.apply(to) });
                Box::new(Trajectory { legs: legs.collect(), catches: *catches })
            }),
            birth: fresh.birth,
        }
    }
}

/// Keeps what play has made of each param, unless its starting value was edited.
fn keep_played(saved: &[SavedParam], specs: &[ParamSpec], values: &mut [Number]) {
    for (index, (spec, value)) in specs.iter().zip(values).enumerate() {
        // It is most often where it was.
        let mut candidates = saved.get(index).into_iter().chain(saved);
        if let Some(param) = candidates.find(|param| *param.name == *spec.name)
            && param.start == value.billionths()
        {
            *value = Number::from_billionths(param.value);
        }
    }
}
