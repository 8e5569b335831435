//! Keeps each body's aim for as long as the lines that were tested for it must come out the same.
//!
//! An open line stays open while its ends keep to their side of each wall's separating axis, and a
//! blocked one stays blocked while it crosses the same wall. A body moves little in a tick, so that lasts.
//!
//! Invariant: a cache. An aim that is recalled is the one that would be worked out.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use glam::{Vec2, Vec3A, Vec4};
use sidle_format::{Mobility, cell_of};

use super::straight::Band;

/// No aim rests on more open lines.
const LINES: usize = 8;

/// A slot for each body, by its entity. Two that share one only slow each other.
#[derive(Default)]
pub(super) struct KeptAims {
    slots: Vec<Mutex<Option<KeptAim>>>,
    /// In this tick.
    askers: AtomicUsize,
}

impl KeptAims {
    pub fn begin_tick(&mut self) {
        let askers = std::mem::take(self.askers.get_mut());
        if askers + askers / 2 > self.slots.len() {
            self.slots.resize_with((askers + askers / 2).next_power_of_two(), Mutex::default);
        }
    }

    pub fn expect(&self, askers: usize) {
        self.askers.fetch_add(askers, Relaxed);
    }

    #[inline]
    pub fn slot(&self, asker: u32) -> Option<MutexGuard<'_, Option<KeptAim>>> {
        self.slots.get(asker as usize & self.slots.len().wrapping_sub(1))?.try_lock().ok()
    }
}

pub(super) struct KeptAim {
    pub premises: Premises,
    pub aim: Vec2,
    /// The field that led it, which must not go stale meanwhile.
    pub field: usize,
    pub leeway: Leeway,
}

/// All that an aim depends on, but for where the body and its goal are.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Premises {
    pub mobility: Mobility,
    pub radius: f32,
    pub has_wall_actors: bool,
    /// How many tiles have changed.
    pub changes: u64,
}

/// How far an open line's ends may move.
#[derive(Clone, Copy)]
pub(super) struct Clearance {
    pub normal: Vec2,
    /// For its start, along x, y and the normal: backward, and forward.
    pub start: [Vec3A; 2],
    /// For its end, in any direction.
    pub end: f32,
}

/// How far a body and its goal may move, with each in its cell and every line as it was found.
#[derive(Clone)]
pub(super) struct Leeway {
    /// The body's x and y, and then the goal's.
    places: Vec4,
    /// Backward, and forward.
    room: [Vec4; 2],
    /// The body's room across each open line: the normal's x and y, backward, and forward.
    across: [[f32; LINES]; 4],
    lines: usize,
    /// The end of each blocked line, and the wall that it crosses.
    blocked: [Option<[Vec2; 2]>; 2],
    /// Something was found that may change with any move.
    pub is_void: bool,
}

impl Leeway {
    #[inline]
    pub fn new(from: Vec2, goal: Vec2, doubt: f32) -> Self {
        let places = join(from, goal);
        let within = places - join(cell_of(from).as_vec2(), cell_of(goal).as_vec2());
        let room = [within, -within].map(|within| (within + (0.5 - doubt)).max(Vec4::ZERO));
        Self {
            places,
            room,
            across: [[0.0; LINES]; 4],
            lines: 0,
            blocked: [None; 2],
            is_void: false,
        }
    }

    #[inline]
    pub fn goal(&self) -> Vec2 {
        Vec2::new(self.places.z, self.places.w)
    }

    #[inline]
    pub fn note_open(&mut self, to: Vec2, Clearance { normal, start, end }: Clearance) {
        // It may move along both axes at once.
        let end = Vec2::splat(if to == self.goal() { 0.7 * end } else { f32::MAX });
        self.room = [0, 1].map(|way| self.room[way].min(join(start[way].truncate(), end)));
        for (column, value) in
            self.across.iter_mut().zip([normal.x, normal.y, start[0].z, start[1].z])
        {
            column[self.lines % LINES] = value;
        }
        self.lines += 1;
        self.is_void |= self.lines > LINES;
    }

    #[inline]
    pub fn note_blocked(&mut self, to: Vec2, wall: Vec2) {
        self.is_void |= self.blocked[1].is_some();
        self.blocked = [Some([to, wall]), self.blocked[0]];
    }

    /// Whether it allows for the body and its goal to be here. `band` gives what the body sweeps on its way to a point.
    #[inline]
    pub fn allows(&self, from: Vec2, goal: Vec2, band: impl Fn(Vec2) -> Band) -> bool {
        let (moves, [xs, ys, backward, forward]) = (join(from, goal) - self.places, &self.across);
        let is_within = (0..LINES).fold(true, |is_within, line| {
            let across = moves.x * xs[line] + moves.y * ys[line];
            is_within & (-across <= backward[line]) & (across <= forward[line])
        });
        let is_blocked =
            |&[to, wall]: &[Vec2; 2]| band(if to == self.goal() { goal } else { to }).crosses(wall);
        is_within & ((-moves).cmple(self.room[0]) & moves.cmple(self.room[1])).all()
            && self.blocked.iter().flatten().all(is_blocked)
    }
}

#[inline]
fn join(first: Vec2, second: Vec2) -> Vec4 {
    Vec4::new(first.x, first.y, second.x, second.y)
}
