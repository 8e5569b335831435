//! Gives a state its names.

use glam::Vec2;
use sidle_format::{ActorName, Catalog, Map, Node, Number, ParamSpec, TagSet, Template, cell_of};

use super::form::*;
use crate::compile::{Library, Mode};
use crate::model::{
    ActorCopy, ActorId, Blackboard, Clock, Controls, Elapsed, Emission, Encounters, Journey, Knock,
    Run, Samples, Signals, Tail, Toucher, Turns,
};
use crate::persist::commanded::Commanded;
use crate::persist::digest::spawned_ordinals;
use crate::persist::state::State;
use crate::world::record::{Motion, Record};
use crate::world::room::eviction::walls_on;

impl<'a> SavedGame<'a> {
    pub fn of(state: &State, commanded: &Commanded, library: &'a Library) -> Self {
        let (level, catalog) = (&library.level, library.catalog());
        // What is left out is about the tick that is over.
        let Run {
            tick,
            outcome,
            ended_on,
            shared,
            controls: controls @ Controls { waiting, turns, held, stick: _, presses: _, buttons: _ },
            signals: Signals { sent, heard: _ },
            encounters,
            jams,
            seen,
            ordinals,
            tiles,
            fault: _,
            ended_by: _,
        } = &state.run;
        let placed = level.starts().len();
        let mut run = state.run.clone();
        let ids = state.actors.iter().map(|record| record.id).chain(run.ids_mut().map(|id| *id));
        let mut spawned: Vec<_> = ids.filter(|id| id.index() >= placed).collect();
        spawned.sort_unstable();
        spawned.dedup();
        let index =
            |id: ActorId| spawned.binary_search(&id).map_or(id.index(), |rank| placed + rank);
        let if_there = |id| {
            state.actors.binary_search_by_key(&id, |record| record.id).is_ok().then(|| index(id))
        };
        let signal = |&Emission { signal, by, to, from }: &Emission| SavedSignal {
            name: catalog.signal_name(signal).into(),
            sender: index(by),
            hearer: to.map(index),
            from: from.into(),
        };
        let mut records = state.actors.iter().peekable();
        let ids = (0..placed as u32).map(ActorId).chain(spawned.iter().copied());
        let actors = ids.map(|id| {
            actor(id, records.next_if(|record| record.id == id), if_there, library, shared, *tick)
        });
        let on_actors = library.actor_tags();
        Self {
            tick: *tick,
            tick_rate: level.tick_rate(),
            outcome: *outcome,
            ended_on: *ended_on,
            shared: params(
                catalog.shared(),
                catalog.shared().iter().map(|spec| spec.value),
                shared,
            ),
            waiting: waiting.clone(),
            stick: controls.lasting_stick(),
            held: held
                .iter()
                .filter_map(|button| catalog.buttons().nth(button.index()))
                .map(Text::from)
                .collect(),
            turns: turns.zip(level.turn_ticks()).map(|(Turns { begun, ticks_left }, length)| {
                SavedTurns { begun, ticks_left, length }
            }),
            signals: sent.iter().map(signal).collect(),
            encounters: SavedEncounters::of(encounters, index, catalog),
            seen: catalog.tag_names(*seen & on_actors).map(Text::from).collect(),
            seen_on_guests: catalog.tag_names(seen.without(on_actors)).map(Text::from).collect(),
            last_names: spawned_ordinals(library, ordinals)
                .map(|last| name(last, catalog))
                .collect(),
            added: library.registry.additions[..].into(),
            map: MapOutline::of(level.map()),
            tiles: tiles
                .iter()
                .map(|(&index, &kind)| tile(level.map(), index as usize, kind))
                .collect(),
            entries: level.templates().iter().map(SavedEntry::of).collect(),
            actors: actors.collect(),
            commands: SavedCommands::of(commanded, index, level.map()),
            jams: SavedJams::of(jams, index),
        }
    }
}

impl<'a> SavedEncounters<'a> {
    fn of(encounters: &Encounters, index: impl Fn(ActorId) -> usize, catalog: &'a Catalog) -> Self {
        let Encounters { touchers, tail_touches, unparted } = encounters;
        let toucher = |Toucher { of, tag, was }: &Toucher| {
            let ActorCopy { id, location, speed, behaviour, params } = was;
            let behaviour = behaviour.map(|id| &catalog[id]);
            let names =
                behaviour.iter().flat_map(|it| &it.params).map(|spec| Text::from(&*spec.name));
            SavedToucher {
                of: index(*of),
                tag: catalog.tag_names(*tag).next().unwrap_or_default().into(),
                actor: (*id != ActorId::GUEST).then(|| index(*id)),
                location: (*location).into(),
                speed: *speed,
                behaviour: behaviour.map(|it| Text::from(&*it.name)),
                params: names.zip(params.iter().map(|value| value.billionths())).collect(),
            }
        };
        let by_tag = |&(owner, tags): &(ActorId, TagSet)| {
            let owner = index(owner);
            catalog.tag_names(tags).map(move |tag| (owner, tag.into()))
        };
        Self {
            touchers: touchers.iter().map(toucher).collect(),
            tail_touches: tail_touches.iter().flat_map(by_tag).collect(),
            unparted: unparted.iter().map(|&[spawn, _]| index(spawn)).collect(),
        }
    }
}

impl<'a> SavedEntry<'a> {
    pub fn of(template: &'a Template) -> Self {
        let Template {
            behaviour,
            facing,
            params,
            route,
            ends,
            parent,
            state,
            player,
            velocity,
            named,
        } = template;
        Self {
            behaviour: Text::from(&*behaviour.text),
            named: *named,
            facing: *facing,
            params: params
                .iter()
                .map(|(name, value)| (Text::from(&*name.text), value.billionths()))
                .collect(),
            route: route.iter().map(|point| point.to_vec2()).collect(),
            ends: *ends,
            parent: parent.as_ref().map(|parent| Text::from(&*parent.text)),
            state: state.as_ref().map(|state| Text::from(&*state.text)),
            player: player.as_ref().map(|target| Node::Target(target).to_string()),
            velocity: velocity.map(|velocity| velocity.to_vec2()),
        }
    }
}

fn tile(map: &Map, index: usize, kind: u16) -> SavedTile {
    let start = SavedKind::of(map, map.cells()[index]).glyph;
    let SavedKind { glyph, hidden_by } = SavedKind::of(map, kind);
    SavedTile { cell: map.cell(index), start, tile: glyph, hidden_by }
}

fn name(ActorName { stem, ordinal }: ActorName, catalog: &Catalog) -> SavedName<'_> {
    SavedName { stem: catalog.stem(stem).into(), ordinal }
}

fn params<'a>(
    specs: &'a [ParamSpec],
    starts: impl Iterator<Item = Number>,
    values: &[Number],
) -> Vec<SavedParam<'a>> {
    let params = specs.iter().zip(starts).zip(values);
    params
        .map(|((spec, start), value)| SavedParam {
            name: Text::from(&*spec.name),
            start: start.billionths(),
            value: value.billionths(),
        })
        .collect()
}

fn actor<'a>(
    id: ActorId,
    record: Option<&Record>,
    index_if_there: impl Fn(ActorId) -> Option<usize>,
    library: &'a Library,
    shared: &[Number],
    tick: u32,
) -> SavedActor<'a> {
    let catalog = library.catalog();
    let birth =
        record.and_then(|record| Some((record.variant, record.blackboard.as_ref()?.birth?)));
    let (name, home, origin) = match (library.start(id), birth) {
        (Some((start, _)), _) => {
            let origin = Origin::Placed {
                entry: start.template.index() as u32,
                scattered: library.level.is_scattered(id.index()),
            };
            (name(start.name, catalog), start.at, origin)
        }
        (None, Some((variant, birth))) => {
            let variant = &library.tables.variants[variant.index()];
            let spawn = SavedSpawn {
                behaviour: Text::from(&*catalog[variant.behaviour].name),
                has_own_params: variant.is_given,
                parent: birth.parent.and_then(index_if_there),
                ends: birth.ends,
            };
            (name(birth.name, catalog), birth.home, Origin::Spawned(Box::new(spawn)))
        }
        (None, None) => {
            (SavedName { stem: Text::default(), ordinal: 0 }, Vec2::ZERO, Origin::Unknown)
        }
    };
    SavedActor {
        name,
        home,
        origin,
        now: record.map(|record| actor_state(record, library, shared, tick)),
    }
}

fn actor_state<'a>(
    record: &Record,
    library: &'a Library,
    shared: &[Number],
    tick: u32,
) -> SavedState<'a> {
    // A host's move that has yet to be noticed is saved as made.
    if let Motion::Cell(stride, _) = record.motion
        && record.pose.at != stride.cell().as_vec2()
    {
        let mut moved = record.clone();
        let mobility = library.mode(record.mode(library)).mobility();
        let cell = if record.pose.at.is_finite() {
            mobility.clamp(library.map(), cell_of(record.pose.at))
        } else {
            stride.cell()
        };
        moved.relocate(cell.as_vec2(), mobility.ground(library.map(), cell));
        return actor_state(&moved, library, shared, tick);
    }
    let mode = library.mode(record.mode(library));
    let Record {
        id,
        variant: _,
        state: _,
        stage,
        pose,
        facts,
        touched,
        motion,
        knock,
        tail,
        blackboard: kept,
    } = record;
    SavedState {
        state: Text::from(&*library.state(mode).name),
        stage: *stage,
        pose: *pose,
        blocked: facts.blocked(),
        moved: facts.moved(),
        at_edge: facts.at_edge(),
        was_given_params: library.variant(mode).is_given,
        touched: library.catalog().tag_names(*touched).map(Text::from).collect(),
        walls: walls_on(record, library, shared),
        motion: match *motion {
            Motion::Cell(stride, Clock(clock)) => {
                SavedMotion::Cell { last_step: stride.direction(), clock }
            }
            Motion::Body(momentum) => SavedMotion::Body(Box::new(momentum.into())),
        },
        knock: knock.as_deref().map(|&Knock { direction, distance, seconds, ticks }| {
            let (distance, seconds) = (distance.billionths(), seconds.billionths());
            Box::new(SavedKnock { direction, distance, seconds, ticks })
        }),
        tail: tail.as_deref().map(|Tail { segments, path, vacated: _ }| {
            Box::new(SavedTail { segments: segments.clone(), path: path.clone() })
        }),
        blackboard: kept
            .as_deref()
            .map(|kept| Box::new(blackboard(kept, *id, mode, library, tick))),
    }
}

fn blackboard<'a>(
    blackboard: &Blackboard,
    id: ActorId,
    mode: &Mode,
    library: &'a Library,
    tick: u32,
) -> SavedBlackboard<'a> {
    let Blackboard {
        state,
        stage,
        previous,
        stream,
        leftover,
        born,
        samples,
        params: values,
        remembered,
        waypoint,
        route,
        edges,
        presses,
        last_moved,
        course,
        drift,
        journey,
        trajectory,
        birth: _,
    } = blackboard;
    let clock = |&Elapsed { ticks, steps, seed: _ }| SavedClock { ticks, steps };
    let Samples { numbers, touches } = samples.as_deref().cloned().unwrap_or_default();
    let named =
        |(tag, count)| library.catalog().tag_names(tag).map(move |name| (name.into(), count));
    // One that a host has given params of its own started with those of its entry.
    let first =
        library.start(id).map_or(mode.variant, |(start, _)| library.variant_of_start(start));
    SavedBlackboard {
        in_state: clock(state),
        in_stage: clock(stage),
        leftover: *leftover,
        age: tick.wrapping_sub(*born),
        seeds: [state.seed, stage.seed],
        samples: numbers.into_iter().map(|number| number.map(Number::billionths)).collect(),
        touches: touches.into_iter().flat_map(named).collect(),
        previous: library
            .behaviour(mode)
            .states
            .get(previous.index())
            .map(|state| Text::from(&*state.name)),
        stream: stream.get().bits(),
        params: params(
            &library.behaviour(mode).params,
            library.tables.variants[first.index()].params.iter().copied(),
            values,
        ),
        remembered: remembered.map(Into::into),
        waypoint: *waypoint,
        route: route.clone(),
        edges: edges.iter().map(|&edge| edge.into()).collect(),
        presses: presses.clone(),
        last_moved: *last_moved,
        course: *course,
        drift: *drift,
        trajectory: trajectory.as_deref().map(|crate::model::Trajectory { legs, catches }| {
            SavedTrajectory {
                legs: legs.iter().map(|leg| (leg.ticks, leg.to)).collect(),
                catches: *catches,
            }
        }),
        journey: journey.as_deref().and_then(
            |&Journey {
                 goal,
                 priority,
                 is_resting,
                 retry_in,
                 was_refused,
                 detour_from,
                 right_of_way,
                 stalls,
             }| {
                Some(SavedJourney {
                    right_of_way,
                    stalls,
                    goal: goal?.cell,
                    goal_is_actor: goal?.is_actor,
                    priority,
                    is_resting,
                    retry_in,
                    was_refused,
                    detour_from,
                })
            },
        ),
    }
}
