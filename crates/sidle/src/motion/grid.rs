//! The grid motor: Cell actors step one by one in actor order, so a cell left earlier in the tick is free.

use std::hint::select_unpredictable;
use std::ops::Range;

use bevy_ecs::change_detection::{ContiguousMut, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::{Compass, TagSet};
use smallvec::SmallVec;

use super::Motors;
use crate::actor::{Actor, Clock, Facts, HostMotor, Memory, Pose, Rows, Stride, Tail};
use crate::inspect::journal::Journal;
use crate::library::{Library, Mode};
use crate::observe::Contacts;
use crate::space::Space;
use crate::space::walker::{Prospect, Walker};
use crate::state::Run;

type Stepper = (Entity, &'static Actor, &'static Facts, &'static mut Stride, &'static mut Pose);

/// One table's columns.
struct Table<'a> {
    entities: &'a [Entity],
    actors: &'a [Actor],
    facts: &'a [Facts],
    strides: &'a mut [Stride],
    poses: &'a mut [Pose],
    changed: &'a mut [Tick],
    now: Tick,
}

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

pub(crate) fn step_cells(
    library: Res<Library>,
    mut space: ResMut<Space>,
    mut motors: ResMut<Motors>,
    mut steppers: Query<Stepper, Without<HostMotor>>,
    mut extras: Extras,
) {
    let mut columns: SmallVec<[_; 16]> = (steppers.contiguous_iter_mut().into_iter().flatten())
        .map(|(entities, actors, facts, strides, poses)| {
            (
                entities,
                actors,
                facts,
                ContiguousMut::bypass_change_detection_split(strides).0,
                ContiguousMut::bypass_change_detection_split(poses),
            )
        })
        .collect();
    let any_step =
        |facts: &[Facts]| Rows::with(Facts::STEPPING, 0..facts.len()).next(facts).is_some();
    if !columns.iter().any(|columns| any_step(columns.2)) {
        return;
    }
    for stretch in motors.cells.through(columns.iter().map(|columns| columns.1)) {
        let (entities, actors, facts, strides, (poses, ticks)) = &mut columns[stretch.table];
        let table = Table {
            entities,
            actors,
            facts,
            strides,
            poses,
            now: ticks.this_run(),
            changed: ticks.changed_mut(),
        };
        step_rows(table, stretch.rows.clone(), &library, &mut space, &mut extras);
    }
}

fn step_rows(
    table: Table,
    rows: Range<usize>,
    library: &Library,
    space: &mut Space,
    extras: &mut Extras,
) {
    let Table { entities, actors, facts, strides, poses, changed, now } = table;
    let (modes, mut due) = (&library.tables.modes[..], Rows::with(Facts::STEPPING, rows));
    while let Some(row) = due.next(facts) {
        let (actor, stride, pose) = (&actors[row], &mut strides[row], &mut poses[row]);
        let mode = &modes[actor.mode.index()];
        let stepper = Stepping {
            entity: &entities[row],
            actor,
            mode,
            followed: facts[row].has(Facts::FOLLOWED),
        };
        let moved = match mode.plain {
            true => stepper.step::<true>(stride, pose, library, space, extras),
            false => stepper.step_with_extras(stride, pose, library, space, extras),
        };
        changed[row] = select_unpredictable(moved, now, changed[row]);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Stepping<'a> {
    pub entity: &'a Entity,
    pub actor: &'a Actor,
    pub mode: &'a Mode,
    pub followed: bool,
}

impl Stepping<'_> {
    #[inline(never)]
    fn step_with_extras(
        self,
        stride: &mut Stride,
        pose: &mut Pose,
        library: &Library,
        space: &mut Space,
        extras: &mut Extras,
    ) -> bool {
        self.step::<false>(stride, pose, library, space, extras)
    }

    /// Steps into the first free direction. For a `PLAIN` mode the compiler drops all that can't apply,
    /// and what is left doesn't branch on whether the way is free, which no processor could predict.
    #[inline(always)]
    fn step<const PLAIN: bool>(
        self,
        stride: &mut Stride,
        pose: &mut Pose,
        library: &Library,
        space: &mut Space,
        extras: &mut Extras,
    ) -> bool {
        let (map, mode, from) = (library.map(), self.mode, stride.cell());
        let walker = self.walker::<PLAIN>(stride, pose, library, extras);
        let (mut untried, mut met) = (stride.tries, TagSet::NONE);
        let (direction, Prospect { cell, free, .. }) = loop {
            let direction;
            (direction, untried) = untried.split_first();
            let prospect = walker.look(direction, map, space);
            met |= prospect.tags;
            if untried.is_empty() || prospect.free {
                break (direction, prospect);
            }
        };
        if met.meets(mode.partners) | self.followed {
            self.report(
                self.walker::<false>(stride, pose, library, extras),
                stride.tries,
                library,
                space,
                extras,
            );
        }
        let to = select_unpredictable(free, cell, from);
        space.occupancy.lift(from, mode.stamp);
        space.occupancy.put(to, mode.stamp);
        let turns = PLAIN || library.stage(mode).movement.face().is_none();
        (stride.at, stride.facing) =
            (to.as_i16vec2(), select_unpredictable(free & turns, direction, stride.facing));
        if !PLAIN && free {
            self.follow_through(direction, pose, library, space, extras);
            pose.height = map.height(to);
        }
        (pose.at, pose.facing) = (to.as_vec2(), stride.facing.unit());
        free
    }

    #[inline(always)]
    fn walker<const PLAIN: bool>(
        self,
        stride: &Stride,
        pose: &Pose,
        library: &Library,
        extras: &Extras,
    ) -> Walker {
        let (entity, mode) = (*self.entity, self.mode);
        let climb = || {
            let own = extras.memories.get(entity).map_or(&[][..], |memory| &memory.params);
            library
                .behaviour(mode)
                .climb
                .get(library.params(mode, own), &extras.run.shared)
                .to_f32()
        };
        Walker {
            entity,
            cell: stride.cell(),
            blocked_by: mode.blocked_by,
            reach: (!PLAIN && !library.map().is_flat()).then(|| pose.height + climb()),
            vacating: if PLAIN {
                None
            } else {
                extras.tails.get(entity).ok().and_then(|tail| Some(tail.segments.back()?.cell()))
            },
            shadowed: !PLAIN && mode.shadowed,
            wraps: !PLAIN,
            may_go_diagonally: !PLAIN,
        }
    }

    /// `left` is the pose that it has just stepped out of.
    fn follow_through(
        self,
        direction: Compass,
        left: &Pose,
        library: &Library,
        space: &mut Space,
        extras: &mut Extras,
    ) {
        if let Ok(mut tail) = extras.tails.get_mut(*self.entity) {
            space.drag(library, &mut tail, (*left).into());
        }
        if direction.is_diagonal()
            && let Ok(mut clock) = extras.clocks.get_mut(*self.entity)
        {
            clock.pay_for_diagonal();
        }
    }
}
