//! One row for each stage of each state of each variant: all that a tick needs to know of most actors.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use sidle_format::{
    Access, Behaviour, BehaviourId, Catalog, Compass, Heading, Level, Map, Mobility, Motor, Move,
    Node, State, StateId, TagSet, Value, cell_of,
};

use super::palette::{Occupant, Palette};
use super::reflex::{Reaction, Reflexes};
use super::relations::TagRelations;
use super::{Timer, Variant, VariantId, avoidance, giving_way, physique, reflex, timers};
use crate::model::{CodeSet, Directions, Facts, ModeId, Physique, Stride, fixed_directions};

#[derive(Clone)]
pub(crate) struct Mode {
    /// The first mode that has the same words as this one, whatever its params.
    pub model: ModeId,
    /// The directions to try for each facing; none where the heading needs more than the facing.
    pub tries: [Directions; 8],
    pub stamp: Occupant,
    /// The side of a Cell actor's square.
    pub size: u8,
    /// Its state's, and what its move pushes.
    pub blocked_by: TagSet,
    pub pushes: TagSet,
    /// Some step may push it.
    pub pushable: bool,
    pub notices_edge: bool,
    /// The tags that its `Touches` ask about.
    pub feels: TagSet,
    /// Those, and the tags of whoever asks about it.
    pub partners: TagSet,
    pub reactions: [Reaction; Facts::CASES],
    /// Those hold only while no player is within the longest of these, along both axes.
    pub sensed: Arc<[Value]>,
    pub alert_range: Option<f32>,
    /// It counts its ticks and steps, even while its rules aren't read.
    pub keeps_clocks: bool,
    /// Its rules must be read whatever the facts.
    pub always_consults: bool,
    /// If it is a body whose rules wait for nothing but these, a touch or a block.
    pub timers: Option<Arc<[Timer]>>,
    /// Its late rules need no reading until one of these is cleared. With `None` they always do.
    pub awaited: Option<TagSet>,
    /// What its actors count toward, if a state of this name has a `limit` in any behaviour.
    pub quota: Option<u32>,
    /// A `limit` may refuse one of its rules, so they are read in actor order.
    pub contends: bool,
    /// The facts that it has on every tick.
    pub standing: Facts,
    /// Decide has more to do for it on every tick than to wind its clock.
    pub attentive: bool,
    /// Its step's speed depends on something that play can change, besides the ground.
    pub rate_varies: bool,
    /// Each of its actors has params of its own.
    pub private: bool,
    /// Its body, or its `climb`, depends on a param that play can change.
    pub physique_varies: bool,
    /// Its body, its `climb` or its step's speed has a formula that Decide must work out first.
    pub samples: bool,
    /// A body can stop this Cell actor.
    pub meets_bodies: bool,
    /// It faces the way that it steps, fills one cell, and has no tail or push to mind.
    pub slides: bool,
    /// What it can then come up against without the grid motor having to think.
    pub routine: CodeSet,
    /// It slides, and only ever tries the way that it faces.
    pub coasts: bool,
    pub motor: Motor,
    /// It is a body that can be in someone's way, or that has some body in its own.
    pub is_solid: bool,
    /// A bit for its place among the [kinds](super::FlierKind) that collide with no body, or else 0.
    pub flier: u64,
    /// What a body is made of, where that is always the same.
    pub physique: Option<Physique>,
    /// It is a body that may be on `Path`, and so steer round others.
    pub avoids: bool,
    /// Its paths also go round obstacles, where they can.
    pub detours: bool,
    /// It stands, and blocks all who detour.
    pub is_obstacle: bool,
    /// It stays put, so that a box's `Path` takes it for tiles.
    pub is_fixture: bool,
    pub steers: bool,
    /// It turns toward a target at a `turn_rate`.
    pub homes: bool,
    /// It steps by `Path`, in a level where actors can be in the way of that.
    pub gives_way: bool,
    /// Its stage's, without the way there through the tables.
    pub movement: Arc<Move>,
    /// A body's `speed` or `force` on plain floor, where that is always the same.
    pub power: Option<f32>,
    pub has_tail: bool,
    /// It faces the way that it steps.
    pub turns: bool,
    pub variant: VariantId,
    pub behaviour: BehaviourId,
    pub state: StateId,
    pub stage: u32,
}

impl Mode {
    /// Whether it is a Cell actor that takes no steps.
    #[inline]
    pub fn stands_in_cells(&self) -> bool {
        self.motor.occupies_cells() && matches!(*self.movement, Move::Stand { .. })
    }

    /// The tags of all that a body can't just pass through.
    #[inline]
    pub fn heeded(&self) -> TagSet {
        self.blocked_by | self.partners
    }

    /// How it gets about, but for what it climbs and whether it goes diagonally.
    #[inline]
    pub fn mobility(&self) -> Mobility {
        let wraps = self.motor.wraps() && self.size == 1;
        Mobility { wraps, size: self.size, ..Mobility::blocked_by(self.blocked_by) }
    }

    /// As paths see it: without what makes no difference on this map, so that more actors share a flow field.
    #[inline]
    pub fn mobility_on(&self, map: &Map, diagonal: bool, climb: impl FnOnce() -> f32) -> Mobility {
        let Mobility { blocked_by, wraps, size, .. } = self.mobility();
        Mobility {
            blocked_by: blocked_by & (map.tags() | TagSet::WALL),
            climb: if map.is_flat() { 0.0 } else { climb() },
            diagonal: diagonal || self.motor.turns_freely(),
            wraps: wraps && map.wraps(),
            size,
        }
    }

    /// The tags of the actors that its heading can name, and not just the places where they happen to be.
    pub fn hunts(&self) -> TagSet {
        match self.movement.heading().map(Heading::effects) {
            Some(effects) if effects.reads(Access::ACTORS | Access::HOST) => TagSet::ALL,
            effects => effects.map_or(TagSet::NONE, |it| it.tags),
        }
    }

    /// The height of its feet once it has been put at a place.
    #[inline]
    pub fn ground(&self, map: &Map, at: Vec2) -> f32 {
        self.mobility().ground(map, cell_of(at))
    }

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

/// Each stage's move, by behaviour and state, for all the variants of that behaviour to share.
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

/// Adds the variant's modes.
pub(super) fn compile(
    id: VariantId,
    variant: &mut Variant,
    level: &Level,
    relations: &TagRelations,
    moves: &Moves,
    palette: &mut Palette,
    modes: &mut Vec<Mode>,
) {
    let (behaviour, map): (&Behaviour, _) = (&level.catalog()[variant.behaviour], level.map());
    let mut physique_varies = variant.varies(&behaviour.climb, behaviour);
    Node::Body(&behaviour.body).for_each_child(|_, child| {
        physique_varies |=
            matches!(child, Node::Value(value, _) if variant.varies(value, behaviour));
    });
    for (state_index, state) in behaviour.states.iter().enumerate() {
        variant.first_modes.push(ModeId::new(modes.len()));
        let awaited = reflex::awaited(behaviour, state);
        let on_grid = behaviour.body.motor().occupies_cells();
        let pushable = on_grid && state.tags.meets(relations.pushed);
        for (stage, movement) in moves.0[variant.behaviour.index()][state_index].iter().enumerate()
        {
            let blocked_by = state.blocked_by | movement.pushes();
            let meets_bodies = on_grid && blocked_by.meets(relations.bodies);
            let rate_varies = match &**movement {
                Move::Step { speed, every, .. } => {
                    speed.iter().chain(every).any(|value| variant.varies(value, behaviour))
                }
                _ => false,
            };
            let pace = movement.pace().and_then(Value::formula);
            let samples =
                !behaviour.uses.sampled.is_empty() || pace.is_some_and(|it| it.sample.is_some());
            let tries = |facing| {
                movement
                    .heading()
                    .and_then(|heading| fixed_directions(heading, facing, movement.is_diagonal()))
            };
            let feels = behaviour.noticed_touches();
            let steers = movement.heading().is_some_and(|heading| heading.steering().is_some());
            let attentive = steers || samples || movement.face().is_some();
            let slides = matches!(**movement, Move::Step { face: None, .. })
                && map.starts_at_zero()
                && !behaviour.has_tail()
                && behaviour.body.size() == 1
                && !pushable;
            let coasts = slides && matches!(movement.heading(), Some(Heading::Forward));
            let timers = timers::of(behaviour, StateId::new(state_index), stage);
            let Reflexes { reactions, ranges } = match timers {
                Some(_) => Reflexes::NONE,
                None => reflex::compile(behaviour, state, variant),
            };
            let keeps_clocks = behaviour.keeps_clocks();
            let mode = Mode {
                model: ModeId::new(modes.len()),
                power: None,
                standing: Facts::ALWAYS_REACTS.when(keeps_clocks || reactions[0] != Reaction::NONE),
                tries: Compass::ALL.map(|facing| tries(facing).unwrap_or_default()),
                stamp: palette.stamp(relations.findable(variant.behaviour, state.tags)),
                size: behaviour.body.size(),
                blocked_by,
                pushes: movement.pushes(),
                pushable,
                notices_edge: behaviour.notices_edge(),
                feels,
                partners: feels | relations.felt_by(state.tags),
                reactions,
                sensed: ranges.into_iter().cloned().collect(),
                alert_range: None,
                keeps_clocks,
                timers,
                awaited,
                quota: None,
                contends: false,
                always_consults: reactions == [Reaction::CONSULT; Facts::CASES],
                attentive,
                rate_varies,
                private: variant.private,
                physique_varies,
                meets_bodies,
                samples,
                slides,
                coasts,
                motor: behaviour.body.motor(),
                avoids: behaviour.body.motor().avoids()
                    && movement.heading().is_some_and(avoidance::may_be_path),
                is_solid: false,
                flier: 0,
                physique: None,
                detours: false,
                is_obstacle: false,
                is_fixture: matches!(**movement, Move::Stand { .. })
                    && !state.tags.meets(TagSet::PLAYER)
                    && (state.tags.meets(TagSet::WALL) || !behaviour.has_a_move()),
                steers,
                homes: movement.homing().is_some(),
                gives_way: variant.gives_way
                    && giving_way::is_on_path(movement)
                    && !state.tags.meets(TagSet::WALL),
                movement: Arc::clone(movement),
                routine: CodeSet::NONE,
                has_tail: behaviour.has_tail(),
                turns: movement.face().is_none(),
                variant: id,
                behaviour: variant.behaviour,
                state: StateId::new(state_index),
                stage: stage as u32,
            };
            modes.push(tuned(mode, id, variant, level));
        }
    }
}

/// Adds the modes of a variant that differs from `model` only in the values of its params.
/// A level may give each of a great many actors its own.
pub(super) fn copy(
    id: VariantId,
    variant: &mut Variant,
    model: Range<usize>,
    level: &Level,
    modes: &mut Vec<Mode>,
) {
    for index in model {
        let mode = tuned(modes[index].clone(), id, variant, level);
        variant.first_modes.extend((mode.stage == 0).then_some(ModeId::new(modes.len())));
        modes.push(mode);
    }
}

/// Fills in all that depends on the values of the variant's params.
fn tuned(mode: Mode, id: VariantId, variant: &Variant, level: &Level) -> Mode {
    let behaviour = &level.catalog()[mode.behaviour];
    let number = |value: &Value| value.get(&variant.params, &[]);
    let power = match &*mode.movement {
        Move::Velocity { speed: value, .. } | Move::Force { force: value, .. }
            if !variant.varies(value, behaviour) =>
        {
            Some(number(value).to_f32())
        }
        _ => None,
    };
    Mode {
        power,
        alert_range: mode.sensed.iter().map(|range| number(range).to_f32().abs()).reduce(f32::max),
        physique: (!mode.physique_varies).then(|| physique(behaviour, number)).flatten(),
        variant: id,
        ..mode
    }
}
