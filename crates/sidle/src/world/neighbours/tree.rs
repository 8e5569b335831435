//! A k-d tree, which stays quick however its things are heaped or spread.

use std::ops::ControlFlow;
use std::ops::ControlFlow::{Break, Continue};

use glam::Vec2;

use super::{Best, FLOCK};
use crate::world::things::Thing;

/// Below this many, looking at each is quicker than splitting.
const LEAF: usize = 12;

#[derive(Default)]
pub(super) struct Tree(Vec<Thing>);

fn split(things: &mut [Thing], axis: usize) {
    if things.len() > LEAF && things.iter().all(|thing| thing.at == things[0].at) {
        things.sort_unstable_by_key(|thing| {
            (thing.id, [thing.facing.y, thing.facing.x].map(f32::to_bits))
        });
        things[things.len() / 2].heads_pile = true;
    } else if things.len() > LEAF {
        let (low, _, high) = things
            .select_nth_unstable_by(things.len() / 2, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        split(low, 1 - axis);
        split(high, 1 - axis);
    }
}

impl Tree {
    pub fn plant(&mut self, things: &[Thing]) {
        things.clone_into(&mut self.0);
        split(&mut self.0, 0);
    }

    #[inline(never)]
    pub fn nearest(&self, to: Vec2, wanted: impl Fn(&Thing) -> bool) -> Option<&Thing> {
        let (mut best, mut reach) = (Best::NONE, f32::INFINITY);
        search(&self.0, 0, to, &mut reach, &mut |thing, distance, reach| {
            if !wanted(thing) {
                return Continue(());
            }
            if best.offer(thing, to, true) {
                *reach = distance;
            }
            Break(())
        });
        best.thing
    }

    #[inline(never)]
    pub fn fold_within<T: Copy>(
        &self,
        range: f32,
        of: Vec2,
        start: T,
        add: impl Fn(T, &Thing) -> T,
    ) -> T {
        let (mut total, mut count) = (start, 0);
        search(&self.0, 0, of, &mut (range * range), &mut |thing, _, reach| {
            (total, count) = (add(total, thing), count + 1);
            if count > FLOCK {
                *reach = -1.0;
            }
            Continue(())
        });
        if count <= FLOCK { total } else { self.flock(range, of).iter().fold(start, add) }
    }

    /// The nearest [`FLOCK`], where there are more than that in range.
    #[cold]
    fn flock(&self, range: f32, of: Vec2) -> Vec<Thing> {
        let rank = |thing: &Thing| {
            let Thing { at, facing, id, .. } = *thing;
            let rest = [at.y, at.x, facing.y, facing.x].map(f32::to_bits);
            (at.distance_squared(of).to_bits(), id, rest)
        };
        let trim = |found: &mut Vec<Thing>| {
            let last = *found.select_nth_unstable_by_key(FLOCK - 1, rank).1;
            found.truncate(FLOCK);
            last
        };
        let (mut found, mut last) = (Vec::with_capacity(2 * FLOCK), None::<Thing>);
        search(&self.0, 0, of, &mut (range * range), &mut |thing, distance, reach| {
            if last.is_some_and(|last| distance == *reach && rank(thing) >= rank(&last)) {
                return Break(());
            }
            found.push(*thing);
            if found.len() == 2 * FLOCK {
                *reach = last.insert(trim(&mut found)).at.distance_squared(of);
            }
            Continue(())
        });
        trim(&mut found);
        found
    }
}

/// Visits all that lie within `reach`, a squared distance that the visitor may shorten.
/// The visitor breaks if it has no use for others on the same spot that come later in actor order.
fn search<'a>(
    things: &'a [Thing],
    axis: usize,
    from: Vec2,
    reach: &mut f32,
    visit: &mut impl FnMut(&'a Thing, f32, &mut f32) -> ControlFlow<()>,
) {
    let mut try_one = |thing: &'a Thing, reach: &mut f32| {
        let distance = thing.at.distance_squared(from);
        if distance <= *reach { visit(thing, distance, reach) } else { Break(()) }
    };
    if things.len() <= LEAF {
        return things.iter().for_each(|thing| _ = try_one(thing, reach));
    }
    let middle = things.len() / 2;
    if things[middle].heads_pile {
        _ = things.iter().try_for_each(|thing| try_one(thing, reach));
        return;
    }
    _ = try_one(&things[middle], reach);
    let beyond = from[axis] - things[middle].at[axis];
    let (low, high) = (&things[..middle], &things[middle + 1..]);
    let (near, far) = if beyond < 0.0 { (low, high) } else { (high, low) };
    search(near, 1 - axis, from, reach, visit);
    if beyond * beyond <= *reach {
        search(far, 1 - axis, from, reach, visit);
    }
}
