//! The commonest steps: into an empty cell, or up against something that merely blocks.
//! What merely blocks is tabled at load, and anything else is left to the grid motor.

use std::hint::select_unpredictable;

use sidle_format::Map;

use crate::actor::{Marks, Pose, Stride};
use crate::library::Mode;
use crate::space::Space;
use crate::space::occupancy::Lanes;

/// The columns of a few neighbouring rows.
pub(super) struct Chunk<'a> {
    pub strides: &'a mut [Stride],
    pub poses: &'a mut [Pose],
    /// The rows that follow, whose cells are fetched while these step.
    pub next: &'a [Stride],
}

impl Chunk<'_> {
    #[inline(always)]
    fn first(&mut self, rows: usize) -> Chunk<'_> {
        Chunk {
            strides: &mut self.strides[..rows],
            poses: &mut self.poses[..rows],
            next: self.next,
        }
    }
}

/// Steps straight ahead for each row in turn, and gives the first that can't be done so.
#[inline(never)]
pub(super) fn coast(chunk: &mut Chunk, due: Marks, lanes: Lanes) -> Option<usize> {
    // With the rows known to be all 64, the loop has no bounds to check and no marks to read.
    match (due.is_full(), chunk.next.get(..Marks::ROWS).filter(|_| lanes.are_far())) {
        (true, Some(next)) => {
            coast_rows(chunk.first(Marks::ROWS), 0..Marks::ROWS, Some(next), lanes)
        }
        (true, None) => coast_rows(chunk.first(Marks::ROWS), 0..Marks::ROWS, None, lanes),
        (false, _) => coast_rows(chunk.first(chunk.strides.len()), due, None, lanes),
    }
}

#[inline(always)]
fn coast_rows(
    chunk: Chunk,
    rows: impl Iterator<Item = usize>,
    next: Option<&[Stride]>,
    mut lanes: Lanes,
) -> Option<usize> {
    for row in rows {
        if let Some(next) = next {
            lanes.prefetch(next[row].at, next[row].facing);
        }
        let Stride { at, facing, routine, .. } = chunk.strides[row];
        let Some(free) = lanes.slide(at, facing, routine) else { return Some(row) };
        let to = select_unpredictable(free, at.beside(facing), at);
        (chunk.strides[row].from, chunk.strides[row].at) = (at, to);
        chunk.poses[row].at = to.centre();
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
        if lanes.slide(from, direction, mode.routine)? {
            (stride.at, stride.facing) = (from.beside(direction), direction);
            (pose.at, pose.facing) = (stride.at.centre(), direction.unit());
            break;
        }
    }
    stride.from = from;
    Some(())
}
