//! The commonest steps: into an empty cell on the same surface, or up against something that merely blocks.
//! What merely blocks is tabled at load, and anything else is left to the grid motor.

use std::hint::{cold_path, select_unpredictable};

use crate::compile::Mode;
use crate::model::{Pose, RowMask, Stride};
use crate::support::simd::widest;
use crate::world::occupancy::{OccupancyBytes, StepOffsets};

/// The columns of a few neighbouring rows.
pub(super) struct Chunk<'a> {
    pub strides: &'a mut [Stride],
    pub poses: &'a mut [Pose],
    /// The rows that follow.
    pub next: &'a [Stride],
}

/// Sends for the cell ahead of a row, and gives the way there.
#[inline(always)]
pub(super) fn look_ahead(bytes: &OccupancyBytes, stride: &Stride) -> StepOffsets {
    let offsets = bytes.offsets(stride.at, stride.facing);
    bytes.prefetch(offsets);
    offsets
}

/// Steps straight ahead for each row in turn, and gives the first that can't be done so.
#[inline]
pub(super) fn coast(chunk: &mut Chunk, due: RowMask, bytes: OccupancyBytes) -> Option<usize> {
    if due.is_full() {
        widest(
            RowMask::ROWS,
            #[inline(always)]
            || coast_all(chunk, bytes),
        )
    } else {
        coast_some(chunk, due, bytes)
    }
}

#[inline(never)]
fn coast_some(chunk: &mut Chunk, mut due: RowMask, mut bytes: OccupancyBytes) -> Option<usize> {
    due.find(|&row| {
        let (stride, pose) = (&mut chunk.strides[row], &mut chunk.poses[row]);
        go_on(bytes.offsets(stride.at, stride.facing), stride, pose, &mut bytes).is_none()
    })
}

/// With the rows known to be all 64, the loops have no bounds to check and no marks to read.
#[inline(always)]
fn coast_all(chunk: &mut Chunk, mut bytes: OccupancyBytes) -> Option<usize> {
    const ALL: usize = RowMask::ROWS;
    let (strides, poses) = (&mut chunk.strides[..ALL], &mut chunk.poses[..ALL]);
    if let Some(next) = chunk.next.get(..ALL).filter(|_| bytes.exceeds_cache()) {
        for (row, (stride, pose)) in strides.iter_mut().zip(poses).enumerate() {
            look_ahead(&bytes, &next[row]);
            if go_on(bytes.offsets(stride.at, stride.facing), stride, pose, &mut bytes).is_none() {
                return Some(row);
            }
        }
        return None;
    }
    // All are sent for before the first is read, so that the waits overlap.
    let mut plan = [StepOffsets::default(); ALL];
    for (offsets, stride) in plan.iter_mut().zip(&*strides) {
        *offsets = look_ahead(&bytes, stride);
    }
    // In fours, which the compiler unrolls.
    for four in (0..ALL).step_by(4) {
        for row in four..four + 4 {
            if go_on(plan[row], &mut strides[row], &mut poses[row], &mut bytes).is_none() {
                cold_path();
                return Some(row);
            }
        }
    }
    None
}

/// Takes the lane ahead if that is free. `None`, with nothing done, leaves it to the grid motor.
#[inline(always)]
fn go_on(
    offsets: StepOffsets,
    stride: &mut Stride,
    pose: &mut Pose,
    bytes: &mut OccupancyBytes,
) -> Option<()> {
    let Stride { at, facing, routine, .. } = *stride;
    let to = select_unpredictable(bytes.slide(offsets, routine)?, at.beside(facing), at);
    (stride.from, stride.at, pose.at) = (at, to, to.centre());
    Some(())
}

/// Takes the first free direction of one actor. `None`, with nothing done, leaves it to the grid motor.
#[inline(always)]
pub(super) fn slide(
    mode: &Mode,
    stride: &mut Stride,
    pose: &mut Pose,
    mut bytes: OccupancyBytes,
) -> Option<()> {
    let from = stride.at;
    for direction in mode.tries(stride) {
        if bytes.slide(bytes.offsets(from, direction), mode.routine)? {
            (stride.at, stride.facing) = (from.beside(direction), direction);
            (pose.at, pose.facing) = (stride.at.centre(), direction.unit());
            break;
        }
    }
    stride.from = from;
    Some(())
}
