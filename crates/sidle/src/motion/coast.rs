//! The commonest steps: into an empty cell, or up against something that merely blocks.
//! What merely blocks is tabled at load, and anything else is left to the grid motor.

use std::hint::select_unpredictable;

use glam::IVec2;
use sidle_format::Map;

use crate::actor::{Marks, Pose, Stride};
use crate::library::Mode;
use crate::space::Space;
use crate::space::occupancy::{Lane, Lanes};

/// The columns of a few neighbouring rows.
pub(super) struct Chunk<'a> {
    pub strides: &'a mut [Stride],
    pub poses: &'a mut [Pose],
    /// The rows that follow.
    pub next: &'a [Stride],
}

/// Sends for the cell ahead of a row, and gives the way there.
#[inline(always)]
pub(super) fn look_ahead(lanes: &Lanes, stride: &Stride) -> Lane {
    let lane = lanes.lane(stride.at, stride.facing);
    lanes.prefetch(lane);
    lane
}

/// Steps straight ahead for each row in turn, and gives the first that can't be done so.
#[inline(never)]
pub(super) fn coast(chunk: &mut Chunk, due: Marks, lanes: Lanes) -> Option<usize> {
    const ALL: usize = Marks::ROWS;
    let ahead = |lanes: &Lanes, stride: &Stride| lanes.lane(stride.at, stride.facing);
    if !due.is_full() {
        return coast_rows(chunk.strides, chunk.poses, due, lanes, |lanes, _, me| ahead(lanes, me));
    }
    // With the rows known to be all 64, the loops have no bounds to check and no marks to read.
    let (strides, poses) = (&mut chunk.strides[..ALL], &mut chunk.poses[..ALL]);
    if let Some(next) = chunk.next.get(..ALL).filter(|_| lanes.are_far()) {
        return coast_rows(strides, poses, 0..ALL, lanes, |lanes, row, me| {
            look_ahead(lanes, &next[row]);
            ahead(lanes, me)
        });
    }
    // All are sent for before the first is read, so that the waits overlap.
    let plan: [Lane; ALL] = std::array::from_fn(|row| look_ahead(&lanes, &strides[row]));
    coast_rows(strides, poses, 0..ALL, lanes, |_, row, _| plan[row])
}

#[inline(always)]
fn coast_rows(
    strides: &mut [Stride],
    poses: &mut [Pose],
    rows: impl Iterator<Item = usize>,
    mut lanes: Lanes,
    lane: impl Fn(&Lanes, usize, &Stride) -> Lane,
) -> Option<usize> {
    for row in rows {
        let stride @ Stride { at, facing, routine, .. } = strides[row];
        let Some(free) = lanes.slide(lane(&lanes, row, &stride), routine) else { return Some(row) };
        let to = select_unpredictable(free, at.beside(facing), at);
        (strides[row].from, strides[row].at, poses[row].at) = (at, to, to.centre());
    }
    None
}

/// Takes the first free direction of one actor. `None`, with nothing done, leaves it to the grid motor.
#[inline(always)]
pub(super) fn slide(
    mode: &Mode,
    stride: &mut Stride,
    pose: &mut Pose,
    map: &Map,
    space: &mut Space,
) -> Option<()> {
    let (from, mut lanes) = (stride.at, space.occupancy.lanes());
    let is_wary = mode.shadowed | !map.is_flat();
    for direction in mode.tries(stride) {
        let ahead = || IVec2::from(from) + direction.offset();
        let is_shaded = || mode.shadowed && space.shadows.over(ahead()).next().is_some();
        if is_wary && (map.height(ahead()) != pose.height || is_shaded()) {
            return None;
        }
        if lanes.slide(lanes.lane(from, direction), mode.routine)? {
            (stride.at, stride.facing) = (from.beside(direction), direction);
            (pose.at, pose.facing) = (stride.at.centre(), direction.unit());
            break;
        }
    }
    stride.from = from;
    Some(())
}
