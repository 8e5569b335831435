//! What is noted while discs move.

use glam::Vec2;

use super::solver_body::SolverBody;
use super::team::Agenda;
use super::{Disc, DiscContact};

/// How many of the latest meetings are searched for a duplicate.
const RECENT: usize = 8;

/// Where a disc was at some part of the step, when it was not on a straight way.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub disc: u32,
    pub progress: f32,
    pub shift: Vec2,
}

/// Repeats are kept until it is flushed, so that it makes no difference where shares begin.
#[derive(Default)]
pub(super) struct Log {
    meetings: Vec<DiscContact>,
    pub bends: Vec<Bend>,
}

impl Agenda for Log {
    fn append(&mut self, later: &mut Self) {
        self.meetings.append(&mut later.meetings);
        self.bends.append(&mut later.bends);
    }
}

impl Log {
    #[inline]
    pub fn report(&mut self, meeting: DiscContact) {
        self.meetings.push(meeting);
    }

    /// Hands over the meetings, less those that repeat a recent one.
    pub fn flush(&mut self, meetings: &mut Vec<DiscContact>) {
        for meeting in self.meetings.drain(..) {
            if !meetings[meetings.len().saturating_sub(RECENT)..].contains(&meeting) {
                meetings.push(meeting);
            }
        }
    }

    #[inline]
    pub fn discs_met(&mut self, [a, b]: [u32; 2], discs: &[Disc]) {
        if discs[a as usize].watches(&discs[b as usize]) {
            self.report(DiscContact::Discs(a, b));
        }
    }

    #[inline]
    pub fn bend(&mut self, disc: u32, body: &mut SolverBody, progress: f32, shift: Vec2) {
        if progress < 1.0 {
            body.has_bent = true;
            self.bends.push(Bend { disc, progress, shift });
        }
    }
}
