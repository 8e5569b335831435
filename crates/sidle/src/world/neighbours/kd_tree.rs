//! A k-d tree, which stays quick however its members are heaped or spread.

use std::ops::ControlFlow;
use std::ops::ControlFlow::{Break, Continue};

use glam::Vec2;

use super::{FLOCK, NearestSoFar};
use crate::world::queries::Neighbour;

/// Below this many, looking at each is quicker than splitting.
const LEAF: usize = 12;

#[derive(Default)]
pub(super) struct KdTree(Vec<Neighbour>);

fn split(members: &mut [Neighbour], axis: usize) {
    if members.len() > LEAF && members.iter().all(|member| member.at == members[0].at) {
        members.sort_unstable_by_key(|member| {
            (member.id, [member.facing.y, member.facing.x].map(f32::to_bits))
        });
        members[members.len() / 2].is_coincident = true;
    } else if members.len() > LEAF {
        let (low, _, high) = members
            .select_nth_unstable_by(members.len() / 2, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        split(low, 1 - axis);
        split(high, 1 - axis);
    }
}

impl KdTree {
    pub fn build(&mut self, members: &[Neighbour]) {
        members.clone_into(&mut self.0);
        split(&mut self.0, 0);
    }

    #[inline(never)]
    pub fn nearest(&self, to: Vec2, wanted: impl Fn(&Neighbour) -> bool) -> Option<&Neighbour> {
        let (mut best, mut reach) = (NearestSoFar::NONE, f32::INFINITY);
        search(&self.0, 0, to, &mut reach, &mut |member, distance, reach| {
            if !wanted(member) {
                return Continue(());
            }
            if best.offer(member, to, true) {
                *reach = distance;
            }
            Break(())
        });
        best.member
    }

    /// Those within range, or the nearest [`FLOCK`] of them, in no order.
    #[inline(never)]
    pub fn within(&self, range: f32, of: Vec2) -> Vec<Neighbour> {
        let rank = |member: &Neighbour| {
            let Neighbour { at, facing, id, .. } = *member;
            let rest = [at.y, at.x, facing.y, facing.x].map(f32::to_bits);
            (at.distance_squared(of).to_bits(), id, rest)
        };
        let trim = |found: &mut Vec<Neighbour>| {
            let last = *found.select_nth_unstable_by_key(FLOCK - 1, rank).1;
            found.truncate(FLOCK);
            last
        };
        let (mut found, mut last) = (Vec::with_capacity(2 * FLOCK), None::<Neighbour>);
        search(&self.0, 0, of, &mut (range * range), &mut |member, distance, reach| {
            if last.is_some_and(|last| distance == *reach && rank(member) >= rank(&last)) {
                return Break(());
            }
            found.push(*member);
            if found.len() == 2 * FLOCK {
                *reach = last.insert(trim(&mut found)).at.distance_squared(of);
            }
            Continue(())
        });
        if found.len() > FLOCK {
            trim(&mut found);
        }
        found
    }
}

/// Visits all that lie within `reach`, a squared distance that the visitor may shorten.
/// The visitor breaks if it has no use for others on the same spot that come later in actor order.
fn search<'a>(
    members: &'a [Neighbour],
    axis: usize,
    from: Vec2,
    reach: &mut f32,
    visit: &mut impl FnMut(&'a Neighbour, f32, &mut f32) -> ControlFlow<()>,
) {
    let mut try_one = |member: &'a Neighbour, reach: &mut f32| {
        let distance = member.at.distance_squared(from);
        if distance <= *reach { visit(member, distance, reach) } else { Break(()) }
    };
    if members.len() <= LEAF {
        return members.iter().for_each(|member| _ = try_one(member, reach));
    }
    let middle = members.len() / 2;
    if members[middle].is_coincident {
        _ = members.iter().try_for_each(|member| try_one(member, reach));
        return;
    }
    _ = try_one(&members[middle], reach);
    let beyond = from[axis] - members[middle].at[axis];
    let (low, high) = (&members[..middle], &members[middle + 1..]);
    let (near, far) = if beyond < 0.0 { (low, high) } else { (high, low) };
    search(near, 1 - axis, from, reach, visit);
    if beyond * beyond <= *reach {
        search(far, 1 - axis, from, reach, visit);
    }
}
