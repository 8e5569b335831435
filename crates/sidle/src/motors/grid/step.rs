//! One step of one Cell actor, with everything that may bear on it.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::IVec2;
use sidle_format::{Compass, Mobility, TagSet};

use crate::compile::{Library, Mode};
use crate::model::{
    Blackboard, Clock, Contacts, Directions, Facts, Journal, Pose, Run, Stride, Tail,
};
use crate::world::walker::{StepProbe, Walker};
use crate::world::{Actor, Space};

/// What only some steps need.
#[derive(SystemParam)]
pub(crate) struct StepContext<'w, 's> {
    pub(super) tails: Query<'w, 's, &'static mut Tail>,
    clocks: Query<'w, 's, &'static mut Clock>,
    blackboards: Query<'w, 's, &'static Blackboard>,
    run: Res<'w, Run>,
    pub(super) contacts: ResMut<'w, Contacts>,
    pub(super) journal: ResMut<'w, Journal>,
}

#[derive(Clone, Copy)]
pub(crate) struct Stepping<'a> {
    pub entity: Entity,
    pub actor: &'a Actor,
    pub mode: &'a Mode,
    pub followed: bool,
    /// The step is a knock's or a push's, so it keeps its facing and its clock.
    pub displaced: bool,
}

impl Stepping<'_> {
    /// Steps into the first free direction.
    #[inline]
    pub fn step(
        self,
        tries: Directions,
        (stride, pose, facts): (&mut Stride, &mut Pose, &mut Facts),
        library: &Library,
        space: &mut Space,
        context: &mut StepContext,
    ) {
        let (map, mode) = (library.map(), self.mode);
        let (walker, mut met) = (self.walker(stride, pose, library, context), TagSet::NONE);
        let way = { tries }.find_map(|direction| {
            let StepProbe { cell, tags, free } = walker.look(direction, map, space);
            met |= tags;
            free.then_some((direction, cell))
        });
        if met.meets(mode.partners) | self.followed {
            self.report(walker, tries, library, space, context);
        }
        stride.from = stride.at;
        let Some((direction, to)) = way else { return };
        space.occupancy.lift_square(stride.cell(), mode);
        space.occupancy.put_square(to, mode);
        self.follow_through(direction, pose, library, space, context);
        if space.exceptions.involves(self.entity) {
            space.exceptions.place(self.entity, mode, to, context.tails.get(self.entity).ok());
        }
        if !map.is_even()
            && stride.ground != library.ground_speed(to)
            && let Ok(mut clock) = context.clocks.get_mut(self.entity)
        {
            library.wake(self.actor.mode, stride, &mut clock, facts);
        }
        (stride.at, stride.facing) =
            (to.into(), if mode.turns && !self.displaced { direction } else { stride.facing });
        *pose = Pose {
            at: to.as_vec2(),
            height: walker.mobility.ground(map, to),
            facing: stride.facing.unit(),
        };
    }

    #[inline]
    pub fn walker(
        self,
        stride: &Stride,
        pose: &Pose,
        library: &Library,
        context: &StepContext,
    ) -> Walker {
        let Self { entity, mode, .. } = self;
        let climb = || {
            let blackboard =
                mode.physique_varies.then(|| context.blackboards.get(entity).ok()).flatten();
            library
                .number(&library.behaviour(mode).climb, mode, blackboard, &context.run.shared)
                .to_f32()
        };
        let tail = mode.has_tail.then(|| context.tails.get(entity).ok()).flatten();
        let feet = (!library.map().is_flat()).then_some(pose.height);
        Walker {
            entity,
            cell: stride.cell(),
            mobility: Mobility { climb: feet.map_or(0.0, |_| climb()), ..mode.mobility() },
            feet,
            vacating: tail.and_then(|tail| Some(tail.segments.back()?.cell())),
            meets_bodies: mode.meets_bodies,
        }
    }

    /// `left` is the pose that it has just stepped out of.
    #[inline]
    fn follow_through(
        self,
        direction: Compass,
        left: &Pose,
        library: &Library,
        space: &mut Space,
        context: &mut StepContext,
    ) {
        if self.mode.has_tail
            && let Ok(mut tail) = context.tails.get_mut(self.entity)
        {
            space.drag(library, &mut tail, (*left).into());
            if let Some(cell) = swapped_with_tail(&tail, library, space) {
                context.contacts.cells.push(cell);
            }
        }
        if direction.is_diagonal()
            && !self.displaced
            && library.times_diagonals()
            && let Ok(mut clock) = context.clocks.get_mut(self.entity)
        {
            clock.pay_for_diagonal();
        }
    }
}

/// The cell that a tail's last segment has just entered, if someone there may yet swap with it and would feel that.
#[inline]
pub(crate) fn swapped_with_tail(tail: &Tail, library: &Library, space: &Space) -> Option<IVec2> {
    let cell = tail.segments.back()?.cell();
    space.occupancy.tags(cell).meets(library.tables.relations.segment_partners()).then_some(cell)
}
