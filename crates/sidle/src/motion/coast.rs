//! The commonest steps: into an empty cell, or up against something that merely blocks.
//! What merely blocks is tabled at load, and anything else is left to the grid motor.

use std::hint::select_unpredictable;

use sidle_format::Map;

use crate::actor::{Marks, Pose, Stride};
use crate::library::Mode;
use crate::space::Space;
use crate::space::occupancy::{Lane, Lanes};

/// For each of a few neighbouring rows, the lane straight ahead.
pub(super) struct Plan([Lane; Marks::ROWS]);

impl Default for Plan {
    fn default() -> Self {
        Self([Lane::default(); Marks::ROWS])
    }
}

impl Plan {
    /// All are sent for before the first is read, so that the waits overlap.
    #[inline(never)]
    pub fn make(&mut self, strides: &[Stride], due: Marks, lanes: Lanes) {
        let mut plan = |row: usize, stride: &Stride| {
            self.0[row] = lanes.lane(stride.at, stride.facing);
            lanes.prefetch(self.0[row]);
        };
        // With the rows known to be all 64, the loop has no bounds to check and no marks to read.
        match strides.first_chunk::<{ Marks::ROWS }>().filter(|_| due.is_full()) {
            Some(all) => all.iter().enumerate().for_each(|(row, stride)| plan(row, stride)),
            None => due.for_each(|row| plan(row, &strides[row])),
        }
    }
}

/// The columns of a few neighbouring rows.
pub(super) struct Chunk<'a> {
    pub strides: &'a mut [Stride],
    pub poses: &'a mut [Pose],
    /// The rows that follow, whose cells are fetched while these step, if the grid is very large.
    pub next: &'a [Stride],
}

/// Steps straight ahead for each row in turn, and gives the first that can't be done so.
#[inline(never)]
pub(super) fn coast(chunk: &mut Chunk, due: Marks, plan: &Plan, lanes: Lanes) -> Option<usize> {
    const ALL: usize = Marks::ROWS;
    let Chunk { strides, poses, next } = chunk;
    match (due.is_full(), next.get(..ALL).filter(|_| lanes.are_far())) {
        (true, None) => coast_rows(&mut strides[..ALL], &mut poses[..ALL], 0..ALL, None, plan, lanes),
        (true, next) => coast_rows(&mut strides[..ALL], &mut poses[..ALL], 0..ALL, next, plan, lanes),
        (false, _) => coast_rows(strides, poses, due, None, plan, lanes),
    }
}

#[inline(always)]
fn coast_rows(
    strides: &mut [Stride],
    poses: &mut [Pose],
    rows: impl Iterator<Item = usize>,
    next: Option<&[Stride]>,
    plan: &Plan,
    mut lanes: Lanes,
) -> Option<usize> {
    for row in rows {
        if let Some(next) = next {
            lanes.prefetch(lanes.lane(next[row].at, next[row].facing));
        }
        let Stride { at, facing, routine, .. } = strides[row];
        let Some(free) = lanes.slide(plan.0[row], routine) else { return Some(row) };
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
    for direction in mode.tries(stride) {
        let ahead = stride.cell() + direction.offset();
        if map.height(ahead) != pose.height
            || (mode.shadowed && space.shadows.over(ahead).next().is_some())
        {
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
