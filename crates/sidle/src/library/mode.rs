//! One row for each stage of each state of each breed: all that a tick needs to know of most actors.

use sidle_format::{
    Behaviour, BehaviourId, Catalog, Compass, Heading, Level, Move, Number, StateId, TagSet, Value,
};

use super::reflex::{self, Reaction};
use super::{Breed, BreedId, physique};
use crate::actor::{Directions, Facts, Rate, Stride};
use crate::senses::fixed_directions;
use crate::space::occupancy::{Codes, Palette, Stamp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ModeId(u32);

impl ModeId {
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Mode {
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
    /// The facts that it has on every tick.
    pub standing: Facts,
    /// Decide has more to do for it on every tick than to wind its clock.
    pub attentive: bool,
    pub rate_varies: bool,
    /// Its body, or its `climb`, depends on a param that play can change.
    pub physique_varies: bool,
    /// A body can stop this Cell actor.
    pub shadowed: bool,
    /// It only ever tries the way that it faces, on flat ground, with no tail or body to mind.
    pub coasts: bool,
    /// What it can then come up against without the grid motor having to think.
    pub routine: Codes,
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
        if self.coasts { self.tries[stride.facing as usize] } else { stride.tries }
    }
}

/// How the behaviours of a level bear on one another.
pub(crate) struct Kin {
    /// For each tag, all that those who have it ask `Touches` about.
    feels: [TagSet; 64],
    /// For each tag, the tags of those who ask `Touches` about it.
    felt_by: [TagSet; 64],
    bodies: TagSet,
    /// A bit that no file uses, by which an actor with no tags can still be found.
    untagged: TagSet,
}

impl Kin {
    pub fn of(catalog: &Catalog, guests: TagSet) -> Self {
        let untagged = Some(TagSet::bit(63))
            .filter(|&last| catalog.tag_names(last).next().is_none())
            .unwrap_or_default();
        let mut kin = Self {
            feels: [TagSet::NONE; 64],
            felt_by: [TagSet::NONE; 64],
            bodies: guests,
            untagged,
        };
        for (_, behaviour) in catalog.behaviours() {
            let tags: TagSet =
                behaviour.states.iter().map(|state| kin.findable(state.tags)).collect();
            tags.indexes().for_each(|tag| kin.feels[tag] |= behaviour.uses.feels);
            behaviour.uses.feels.indexes().for_each(|tag| kin.felt_by[tag] |= tags);
            if !behaviour.body.is_cell() {
                kin.bodies |= tags | if behaviour.has_tail() { TagSet::TAIL } else { TagSet::NONE };
            }
        }
        kin
    }

    /// All that actors with these tags may ask `Touches` about.
    pub fn feels(&self, tags: TagSet) -> TagSet {
        tags.indexes().map(|tag| self.feels[tag]).collect()
    }

    /// The tags of whoever asks `Touches` about these.
    pub fn felt_by(&self, tags: TagSet) -> TagSet {
        tags.indexes().map(|tag| self.felt_by[tag]).collect()
    }

    fn findable(&self, tags: TagSet) -> TagSet {
        if tags == TagSet::NONE { self.untagged } else { tags }
    }
}

/// Adds the breed's modes.
pub(super) fn compile(
    id: BreedId,
    breed: &mut Breed,
    level: &Level,
    kin: &Kin,
    palette: &mut Palette,
    modes: &mut Vec<Mode>,
) {
    let (behaviour, map): (&Behaviour, _) = (&level.catalog()[breed.behaviour], level.map());
    let uneven = map.kinds().iter().any(|tile| tile.speed != Number::ONE);
    let mut physique_varies = breed.varies(&behaviour.climb);
    physique(behaviour, |value| {
        physique_varies |= breed.varies(value);
        Number::ZERO
    });
    for (state_index, state) in behaviour.states.iter().enumerate() {
        breed.first_modes.push(ModeId::new(modes.len()));
        let reactions = reflex::compile(behaviour, state, breed.remembers);
        let shadowed = behaviour.body.is_cell() && state.blocked_by.meets(kin.bodies);
        for (stage, movement) in state.stages.iter().map(|stage| &stage.movement).enumerate() {
            let rate_varies = match movement {
                Move::Step { speed, every, .. } => {
                    uneven || speed.iter().chain(every).any(|value| breed.varies(value))
                }
                _ => false,
            };
            let rate = step_rate(movement, Number::ONE, level.tick_rate(), |value| {
                value.get(&breed.params, &[])
            });
            let tries = |facing| {
                movement
                    .heading()
                    .and_then(|heading| fixed_directions(heading, facing, movement.is_diagonal()))
            };
            let feels = behaviour.uses.feels;
            let steers = movement.heading().is_some_and(|heading| heading.steering().is_some());
            let attentive = rate_varies || steers || movement.face().is_some();
            let coasts =
                matches!(movement, Move::Step { heading: Heading::Forward, face: None, .. })
                    && map.is_flat()
                    && !(map.is_open() || shadowed || behaviour.has_tail());
            modes.push(Mode {
                rate: if rate_varies { Rate::ZERO } else { rate },
                tries: Compass::ALL.map(|facing| tries(facing).unwrap_or_default()),
                stamp: palette.stamp(kin.findable(state.tags)),
                blocked_by: state.blocked_by,
                feels,
                partners: feels | kin.felt_by(state.tags),
                reactions,
                standing: Facts::RESTLESS.when(reactions[0] != Reaction::NONE)
                    | Facts::TIRELESS.when(coasts && !attentive && rate.is_every_tick()),
                attentive,
                rate_varies,
                physique_varies,
                shadowed,
                coasts,
                routine: Codes::NONE,
                has_tail: behaviour.has_tail(),
                turns: movement.face().is_none(),
                breed: id,
                behaviour: breed.behaviour,
                state: StateId::new(state_index),
                stage: stage as u32,
            });
        }
    }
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
