//! The commonest step of all: straight ahead, into an empty cell or up against something that
//! merely blocks. What merely blocks is tabled at load, and anything else is left to the grid motor.

use std::hint::select_unpredictable;

use bevy_ecs::change_detection::Tick;
use glam::{I16Vec2, Vec2};
use sidle_format::Compass;

use crate::actor::{Actor, Marks, Pose, Stride};
use crate::space::occupancy::{Codes, Lanes};

/// The columns of a few neighbouring rows.
pub(super) struct Chunk<'a> {
    pub actors: &'a [Actor],
    pub strides: &'a mut [Stride],
    pub poses: &'a mut [Pose],
    /// When each pose last changed.
    pub changed: &'a mut [Tick],
    pub now: Tick,
    /// The rows that follow, whose cells are fetched while these step.
    pub next: &'a [Stride],
}

impl Chunk<'_> {
    #[inline(always)]
    fn first(&mut self, rows: usize) -> Chunk<'_> {
        Chunk {
            actors: &self.actors[..rows],
            strides: &mut self.strides[..rows],
            poses: &mut self.poses[..rows],
            changed: &mut self.changed[..rows],
            ..*self
        }
    }
}

/// What a step adds to a cell and to a pose: by direction, and then by whether the way was free.
static SHIFTS: [[(I16Vec2, Vec2); 2]; 8] = {
    let mut shifts = [[(I16Vec2::ZERO, Vec2::ZERO); 2]; 8];
    let mut index = 0;
    while index < 8 {
        let offset = Compass::ALL[index].offset();
        shifts[index][1] = (
            I16Vec2::new(offset.x as i16, offset.y as i16),
            Vec2::new(offset.x as f32, offset.y as f32),
        );
        index += 1;
    }
    shifts
};

/// Steps the rows in turn, and gives the first that it must leave to the grid motor.
#[inline(never)]
pub(super) fn coast(
    chunk: &mut Chunk,
    due: Marks,
    routine: &[Codes],
    lanes: Lanes,
) -> Option<usize> {
    // With the rows known to be all 64, the loop has no bounds to check and no marks to read.
    match (due.is_full(), chunk.next.get(..Marks::ROWS).filter(|_| lanes.are_far())) {
        (true, Some(next)) => {
            coast_rows(chunk.first(Marks::ROWS), 0..Marks::ROWS, Some(next), routine, lanes)
        }
        (true, None) => coast_rows(chunk.first(Marks::ROWS), 0..Marks::ROWS, None, routine, lanes),
        (false, _) => coast_rows(chunk.first(chunk.actors.len()), due, None, routine, lanes),
    }
}

#[inline(always)]
fn coast_rows(
    chunk: Chunk,
    rows: impl Iterator<Item = usize>,
    next: Option<&[Stride]>,
    routine: &[Codes],
    mut lanes: Lanes,
) -> Option<usize> {
    for row in rows {
        if let Some(next) = next {
            lanes.prefetch(&next[row].at, next[row].facing);
        }
        let (stride, Some(&routine)) =
            (&mut chunk.strides[row], routine.get(chunk.actors[row].mode.index()))
        else {
            return Some(row);
        };
        let (facing, at) = (stride.facing, stride.at);
        let Some(free) = lanes.slide(&stride.at, facing, routine) else { return Some(row) };
        let (cells, shift) = SHIFTS[facing as usize][usize::from(free)];
        (stride.from, stride.at) = (at, at.wrapping_add(cells));
        chunk.poses[row].at += shift;
        chunk.changed[row] = select_unpredictable(free, chunk.now, chunk.changed[row]);
    }
    None
}
