//! Makes the turns that a mode's row gives without any rule being read.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use super::actions::quarter_turned;
use crate::compile::Library;
use crate::model::{Blackboard, Facts, Pose, RowMask, Stride, chunks, mark_some, unmarked};
use crate::support::simd::widest;
use crate::support::threads;
use crate::world::Actor;

pub(super) type Turner = (
    &'static Actor,
    &'static Facts,
    &'static mut Stride,
    &'static mut Pose,
    Option<&'static mut Blackboard>,
);

/// Fewer rows than this aren't worth another thread.
const SHARE: usize = 1 << 17;

struct Turners<'t> {
    actors: &'t [Actor],
    facts: &'t [Facts],
    strides: &'t mut [Stride],
    poses: &'t mut [Pose],
    /// When each pose last changed.
    changed: &'t mut [Tick],
    blackboards: &'t mut [Blackboard],
}

threads::columns!(Turners { actors, facts, strides, poses, changed, blackboards });

pub(super) fn turn(library: &Library, mut turners: Query<Turner>) {
    let Ok(tables) = turners.contiguous_iter_mut() else { return };
    for (actors, facts, strides, poses, blackboards) in
        tables.filter(|table| Facts::any(table.1, library.tables.turn_on))
    {
        mark_some(poses, |poses, changed, now| {
            let (strides, blackboards) =
                (unmarked(strides), blackboards.map(unmarked).unwrap_or_default());
            let table = Turners { actors, facts, strides, poses, changed, blackboards };
            let shares = threads::shares(facts.len(), SHARE);
            threads::share_rows((table, facts.len()), shares, &mut vec![], |rows, ()| {
                widest(
                    rows.facts.len(),
                    #[inline(always)]
                    || rows.turn(library, now),
                )
            });
        });
    }
}

impl Turners<'_> {
    #[inline(always)]
    fn turn(self, library: &Library, now: Tick) {
        let (modes, length) = (&library.tables.modes[..], self.facts.len());
        // With one length for all, one check of a row's bounds is enough.
        let (actors, facts, strides) =
            (&self.actors[..length], self.facts, &mut self.strides[..length]);
        let (poses, changed) = (&mut self.poses[..length], &mut self.changed[..length]);
        for rows in chunks(0..length) {
            let turners = RowMask::of(&facts[rows.clone()], library.tables.turn_on);
            for row in
                turners.map(|row| rows.start + row).filter(|&row| !facts[row].has(Facts::NEAR))
            {
                let mode = &modes[actors[row].mode.index()];
                let eighths = mode.reactions[facts[row].case()].eighths();
                if eighths != 0 {
                    let facing = strides[row].facing.turned(eighths);
                    (strides[row].facing, poses[row].facing, changed[row]) =
                        (facing, facing.unit(), now);
                    if let Some(kept) = self.blackboards.get_mut(row) {
                        kept.course = quarter_turned(kept.course, eighths);
                    }
                }
            }
        }
    }
}
