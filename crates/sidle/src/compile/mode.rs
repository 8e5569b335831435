//! One row for each stage of each state of each breed: all that a tick needs to know of most actors.

use std::ops::Range;
use std::sync::Arc;

use sidle_format::{
    Behaviour, BehaviourId, Catalog, Compass, Heading, Level, Move, Number, State, StateId, TagSet,
    Value,
};

use super::kin::Kin;
use super::palette::{Palette, Stamp};
use super::reflex::Reaction;
use super::{Breed, BreedId, physique, reflex};
use crate::model::{Codes, Directions, Facts, ModeId, Rate, Stride, fixed_directions};

#[derive(Clone)]
pub(crate) struct Mode {
    /// The first mode that has the same words as this one, whatever its params.
    pub model: ModeId,
    /// Zero where it has no `Step`, or where `rate_varies`.
    pub rate: Rate,
    /// The directions to try for each facing; none where the heading needs more than the facing.
    pub tries: [Directions; 8],
    pub stamp: Stamp,
    pub blocked_by: TagSet,
    /// The tags that its `Touches` ask about.
    pub feels: TagSet,
    /// Those, and the tags of whoever asks about it.
    pub partners: TagSet,
    pub reactions: [Reaction; Facts::CASES],
    /// Its rules must be read whatever the facts.
    pub always_consults: bool,
    /// Its late rules need no reading until one of these is cleared. With `None` they always do.
    pub awaited: Option<TagSet>,
    /// The facts that it has on every tick.
    pub standing: Facts,
    /// Decide has more to do for it on every tick than to wind its clock.
    pub attentive: bool,
    pub rate_varies: bool,
    /// Each of its actors has params of its own.
    pub private: bool,
    /// Its body, or its `climb`, depends on a param that play can change.
    pub physique_varies: bool,
    /// A body can stop this Cell actor.
    pub shadowed: bool,
    /// It faces the way that it steps, and has no tail to mind.
    pub slides: bool,
    /// What it can then come up against without the grid motor having to think.
    pub routine: Codes,
    /// It slides, only ever tries the way that it faces, and has no heights or bodies to mind.
    pub coasts: bool,
    pub on_grid: bool,
    pub steers: bool,
    /// Its stage's, without the way there through the tables.
    pub movement: Arc<Move>,
    /// A body's `speed` or `force`, where that is always the same.
    pub power: Option<f32>,
    pub has_tail: bool,
    /// It faces the way that it steps.
    pub turns: bool,
    pub breed: BreedId,
    pub behaviour: BehaviourId,
    pub state: StateId,
    pub stage: u32,
}

impl Mode {
    /// The directions that an actor tries in a tick when it is stepping.
    #[inline]
    pub fn tries(&self, stride: &Stride) -> Directions {
        std::hint::select_unpredictable(
            self.coasts,
            self.tries[stride.facing as usize],
            stride.tries,
        )
    }
}

/// Each stage's move, by behaviour and state, for all the breeds of that behaviour to share.
pub(super) struct Moves(Vec<Vec<Vec<Arc<Move>>>>);

impl Moves {
    pub fn of(catalog: &Catalog) -> Self {
        let of_state = |state: &State| {
            state.stages.iter().map(|stage| Arc::new(stage.movement.clone())).collect()
        };
        Self(
            catalog
                .behaviours()
                .map(|(_, behaviour)| behaviour.states.iter().map(of_state).collect())
                .collect(),
        )
    }
}

/// Adds the breed's modes.
pub(super) fn compile(
    id: BreedId,
    breed: &mut Breed,
    level: &Level,
    kin: &Kin,
    moves: &Moves,
    palette: &mut Palette,
    modes: &mut Vec<Mode>,
) {
    let (behaviour, map): (&Behaviour, _) = (&level.catalog()[breed.behaviour], level.map());
    let uneven = is_uneven(level);
    let mut physique_varies = breed.varies(&behaviour.climb);
    physique(behaviour, |value| {
        physique_varies |= breed.varies(value);
        Number::ZERO
    });
    for (state_index, state) in behaviour.states.iter().enumerate() {
        breed.first_modes.push(ModeId::new(modes.len()));
        let reactions = reflex::compile(behaviour, state, breed.remembers);
        let awaited = reflex::awaited(behaviour, state);
        let shadowed = behaviour.body.is_cell() && state.blocked_by.meets(kin.bodies);
        for (stage, movement) in moves.0[breed.behaviour.index()][state_index].iter().enumerate() {
            let rate_varies = match &**movement {
                Move::Step { speed, every, .. } => {
                    uneven || speed.iter().chain(every).any(|value| breed.varies(value))
                }
                _ => false,
            };
            let tries = |facing| {
                movement
                    .heading()
                    .and_then(|heading| fixed_directions(heading, facing, movement.is_diagonal()))
            };
            let feels = behaviour.uses.feels;
            let steers = movement.heading().is_some_and(|heading| heading.steering().is_some());
            let attentive = steers || movement.face().is_some();
            let slides = matches!(**movement, Move::Step { face: None, .. })
                && !map.is_open()
                && !behaviour.has_tail();
            let coasts = slides
                && matches!(movement.heading(), Some(Heading::Forward))
                && map.is_flat()
                && !shadowed;
            let mode = Mode {
                model: ModeId::new(modes.len()),
                rate: Rate::ZERO,
                power: None,
                standing: Facts::NONE,
                tries: Compass::ALL.map(|facing| tries(facing).unwrap_or_default()),
                stamp: palette.stamp(kin.findable(state.tags)),
                blocked_by: state.blocked_by,
                feels,
                partners: feels | kin.felt_by(state.tags),
                reactions,
                awaited,
                always_consults: reactions == [Reaction::CONSULT; Facts::CASES],
                attentive,
                rate_varies,
                private: breed.private,
                physique_varies,
                shadowed,
                slides,
                coasts,
                on_grid: behaviour.body.is_cell(),
                steers,
                movement: Arc::clone(movement),
                routine: Codes::NONE,
                has_tail: behaviour.has_tail(),
                turns: movement.face().is_none(),
                breed: id,
                behaviour: breed.behaviour,
                state: StateId::new(state_index),
                stage: stage as u32,
            };
            modes.push(tuned(mode, id, breed, level));
        }
    }
}

/// Adds the modes of a breed that differs from `model` only in the values of its params.
/// A level may give each of a great many actors its own.
pub(super) fn copy(
    id: BreedId,
    breed: &mut Breed,
    model: Range<usize>,
    level: &Level,
    modes: &mut Vec<Mode>,
) {
    for index in model {
        let mode = tuned(modes[index].clone(), id, breed, level);
        breed.first_modes.extend((mode.stage == 0).then_some(ModeId::new(modes.len())));
        modes.push(mode);
    }
}

/// Fills in all that depends on the values of the breed's params.
fn tuned(mode: Mode, id: BreedId, breed: &Breed, level: &Level) -> Mode {
    let number = |value: &Value| value.get(&breed.params, &[]);
    let rate = step_rate(&mode.movement, Number::ONE, level.tick_rate(), number);
    let power = match &*mode.movement {
        Move::Velocity { speed: value, .. } | Move::Force { force: value, .. }
            if !is_uneven(level) && !breed.varies(value) =>
        {
            Some(number(value).to_f32())
        }
        _ => None,
    };
    Mode {
        rate: if mode.rate_varies { Rate::ZERO } else { rate },
        power,
        standing: Facts::RESTLESS.when(mode.reactions[0] != Reaction::NONE)
            | Facts::TIRELESS.when(mode.coasts && !mode.rate_varies && rate.is_every_tick()),
        breed: id,
        ..mode
    }
}

fn is_uneven(level: &Level) -> bool {
    level.map().kinds().iter().any(|tile| tile.speed != Number::ONE)
}

/// How fast a move steps on a tile of speed `ground`.
pub(crate) fn step_rate(
    movement: &Move,
    ground: Number,
    tick_rate: u32,
    number: impl Fn(&Value) -> Number,
) -> Rate {
    match movement {
        Move::Step { speed: Some(speed), .. } => {
            Rate::new(number(speed), Number::ONE, ground, tick_rate)
        }
        Move::Step { every: Some(every), .. } => {
            Rate::new(Number::ONE, number(every), ground, tick_rate)
        }
        _ => Rate::ZERO,
    }
}
