//! The grid motor: Cell actors step one by one in actor order, so a cell left earlier in the tick is free.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::{Compass, TagSet};
use smallvec::SmallVec;

use super::Motors;
use super::coast::{Chunk, coast, look_ahead, slide};
use crate::actor::{
    Actor, Clock, Facts, HostMotor, Marks, Memory, Pose, Stride, Tail, chunks, unmarked,
};
use crate::inspect::journal::Journal;
use crate::library::{Library, Mode};
use crate::observe::Contacts;
use crate::space::Space;
use crate::space::occupancy::Codes;
use crate::space::walker::{Prospect, Walker};
use crate::state::Run;
use crate::state::caches::Caches;

type Stepper = (Entity, &'static Actor, &'static Facts, &'static mut Stride, &'static mut Pose);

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

#[derive(SystemParam)]
pub(crate) struct Steppers<'w, 's> {
    library: Res<'w, Library>,
    caches: ResMut<'w, Caches>,
    steppers: Query<'w, 's, Stepper, Without<HostMotor>>,
    extras: Extras<'w, 's>,
}

pub(super) fn step_cells(Steppers { library, caches, mut steppers, mut extras }: Steppers) {
    let mut tables = SmallVec::<[_; 4]>::new();
    let Ok(columns) = steppers.contiguous_iter_mut() else { return };
    for (entities, actors, facts, strides, poses) in columns {
        // Observe marks the poses that really changed.
        tables.push((entities, actors, facts, unmarked(strides), unmarked(poses)));
    }
    let (library, Caches { space, motors: Motors { cells, .. }, .. }) =
        (&*library, caches.into_inner());
    for stretch in cells.through(&tables, |table| table.1) {
        let (entities, actors, facts, strides, poses) = &mut tables[stretch.table];
        for rows in chunks(stretch.rows.clone()) {
            let (facts, entities, actors) =
                (&facts[rows.clone()], &entities[rows.clone()], &actors[rows.clone()]);
            let mut due = Marks::of(facts, Facts::STEPPING);
            if due.is_empty() {
                continue;
            }
            let (strides, next) = strides[rows.start..].split_at_mut(rows.len());
            let mut chunk = Chunk { strides, poses: &mut poses[rows], next };
            // Coasting sends for the cells of a whole chunk by itself.
            if !due.is_full() || chunk.strides[0].routine == Codes::NONE {
                let lanes = space.occupancy.lanes();
                due.for_each(|row| _ = look_ahead(&lanes, &chunk.strides[row]));
            }
            let followed = extras
                .journal
                .followed()
                .map_or(Marks::NONE, |_| Marks::of(facts, Facts::FOLLOWED));
            while let Some(first) = due.first() {
                let mode = library.mode(actors[first].mode);
                let stuck = if chunk.strides[first].routine != Codes::NONE {
                    coast(&mut chunk, due, space.occupancy.lanes())
                } else if mode.slides && followed.is_empty() {
                    slide(&mut chunk, due, actors, library, space)
                } else {
                    Some(first)
                };
                let Some(row) = stuck else { break };
                // One that has ended another kind's run may yet begin one of its own.
                if row == first {
                    let (entity, actor) = (entities[row], &actors[row]);
                    let stepping = Stepping { entity, actor, mode, followed: followed.has(row) };
                    let (stride, pose) = (&mut chunk.strides[row], &mut chunk.poses[row]);
                    stepping.step(stride, pose, library, space, &mut extras);
                }
                due = due.onward_from(row).without(Marks::only(first));
            }
        }
    }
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
    fn step(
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
