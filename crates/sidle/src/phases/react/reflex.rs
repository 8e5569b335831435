//! Makes the turns that a mode's row gives without any rule being read.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use crate::compile::Library;
use crate::model::{Facts, Pose, RowMask, Stride, chunks, mark_some, unmarked};
use crate::support::simd::widest;
use crate::support::threads;
use crate::world::Actor;

pub(super) type Turner = (&'static Actor, &'static Facts, &'static mut Stride, &'static mut Pose);

/// Fewer rows than this aren't worth another thread.
const SHARE: usize = 1 << 17;

struct Turners<'t> {
    actors: &'t [Actor],
    facts: &'t [Facts],
    strides: &'t mut [Stride],
    poses: &'t mut [Pose],
    /// When each pose last changed.
    changed: &'t mut [Tick],
}

threads::columns!(Turners { actors, facts, strides, poses, changed });

pub(super) fn turn(library: &Library, mut turners: Query<Turner>) {
    let Ok(tables) = turners.contiguous_iter_mut() else { return };
    for (actors, facts, strides, poses) in
        tables.filter(|table| Facts::any(table.1, library.tables.turn_on))
    {
        mark_some(poses, |poses, changed, now| {
            let table = Turners { actors, facts, strides: unmarked(strides), poses, changed };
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
            for row in RowMask::of(&facts[rows.clone()], library.tables.turn_on)
                .map(|row| rows.start + row)
            {
                let eighths =
                    modes[actors[row].mode.index()].reactions[facts[row].case()].eighths();
                if eighths != 0 {
                    let facing = strides[row].facing.turned(eighths);
                    (strides[row].facing, poses[row].facing, changed[row]) =
                        (facing, facing.unit(), now);
                }
            }
        }
    }
}
