//! One step of one Cell actor, with everything that may bear on it.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::{Compass, TagSet};

use crate::compile::{Library, Mode};
use crate::model::{Clock, Contacts, Journal, Memory, Pose, Run, Stride, Tail};
use crate::world::walker::{Prospect, Walker};
use crate::world::{Actor, Space};

/// What only some steps need.
#[derive(SystemParam)]
pub(crate) struct Extras<'w, 's> {
    pub(super) tails: Query<'w, 's, &'static mut Tail>,
    clocks: Query<'w, 's, &'static mut Clock>,
    memories: Query<'w, 's, &'static Memory>,
    run: Res<'w, Run>,
    pub(super) contacts: ResMut<'w, Contacts>,
    pub(super) journal: ResMut<'w, Journal>,
}

#[derive(Clone, Copy)]
pub(super) struct Stepping<'a> {
    pub entity: Entity,
    pub actor: &'a Actor,
    pub mode: &'a Mode,
    pub followed: bool,
}

impl Stepping<'_> {
    /// Steps into the first free direction.
    #[inline(never)]
    pub fn step(
        self,
        stride: &mut Stride,
        pose: &mut Pose,
        library: &Library,
        space: &mut Space,
        extras: &mut Extras,
    ) {
        let (map, mode, tries) = (library.map(), self.mode, self.mode.tries(stride));
        let (walker, mut met) = (self.walker(stride, pose, library, extras), TagSet::NONE);
        let way = { tries }.find_map(|direction| {
            let Prospect { cell, tags, free } = walker.look(direction, map, space);
            met |= tags;
            free.then_some((direction, cell))
        });
        if met.meets(mode.partners) | self.followed {
            self.report(walker, tries, library, space, extras);
        }
        stride.from = stride.at;
        let Some((direction, to)) = way else { return };
        space.occupancy.lift(stride.cell(), mode.stamp);
        space.occupancy.put(to, mode.stamp);
        self.follow_through(direction, pose, library, space, extras);
        (stride.at, stride.facing) =
            (to.into(), if mode.turns { direction } else { stride.facing });
        *pose = Pose { at: to.as_vec2(), height: map.height(to), facing: stride.facing.unit() };
    }

    #[inline]
    fn walker(self, stride: &Stride, pose: &Pose, library: &Library, extras: &Extras) -> Walker {
        let Self { entity, mode, .. } = self;
        let climb = || {
            let memory = mode.physique_varies.then(|| extras.memories.get(entity).ok()).flatten();
            let own = memory.map_or(&[][..], |memory| &memory.params);
            library
                .behaviour(mode)
                .climb
                .get(library.params(mode, own), &extras.run.shared)
                .to_f32()
        };
        let tail = mode.has_tail.then(|| extras.tails.get(entity).ok()).flatten();
        Walker {
            entity,
            cell: stride.cell(),
            blocked_by: mode.blocked_by,
            reach: (!library.map().is_flat()).then(|| pose.height + climb()),
            vacating: tail.and_then(|tail| Some(tail.segments.back()?.cell())),
            shadowed: mode.shadowed,
            wraps: library.map().wraps(),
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
        extras: &mut Extras,
    ) {
        if self.mode.has_tail
            && let Ok(mut tail) = extras.tails.get_mut(self.entity)
        {
            space.drag(library, &mut tail, (*left).into());
        }
        if direction.is_diagonal()
            && let Ok(mut clock) = extras.clocks.get_mut(self.entity)
        {
            clock.pay_for_diagonal();
        }
    }
}
