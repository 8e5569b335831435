//! Finds what bodies' tails met. Segments stand still while the solver works, since where they go
//! depends on where their heads end up, so their way is swept afterwards.

use sidle_format::Map;

use super::solver::{Disc, DiscContact, DiscSolver};
use crate::model::{Segment, Tail};
use crate::world::occupancy::Occupancy;

#[derive(Default)]
pub(super) struct TailSweep {
    /// Every disc as the tick found it: heads and guests, and then segments.
    discs: Vec<Disc>,
    tail: Tail,
}

impl TailSweep {
    pub fn start(&mut self, discs: &[Disc]) {
        self.discs.clear();
        self.discs.extend_from_slice(discs);
    }

    /// `heads` are as the solver left them, and `tails` are theirs, not yet drawn after them.
    pub fn finish<'a>(
        &mut self,
        heads: &[Disc],
        tails: impl Iterator<Item = Option<&'a Tail>>,
        solver: &mut DiscSolver,
        map: &Map,
        occupancy: &Occupancy,
        meetings: &mut Vec<DiscContact>,
    ) {
        let carry = |disc: &mut Disc, from, to| *disc = Disc { at: to, ..*disc }.carried_from(from);
        let place = |disc: &Disc| Segment { at: disc.at, height: disc.height };
        let (starts, segments) = self.discs.split_at_mut(heads.len());
        let mut segments = segments.iter_mut();
        for ((start, head), tail) in
            starts.iter_mut().zip(heads).zip(tails.chain(std::iter::repeat(None)))
        {
            let from = place(start);
            carry(start, from.at, head.at);
            let Some(tail) = tail else { continue };
            self.tail.segments.clone_from(&tail.segments);
            self.tail.path.clone_from(&tail.path);
            self.tail.trail(from, place(head), 2.0 * head.physique.radius);
            // A tail whose head a host has put elsewhere starts again from under it.
            let unbroken = tail.path.front().is_some_and(|front| front.at == from.at);
            // A stack of segments has one disc, as in `Tail::places`, which goes with the first of them.
            let mut last = None;
            let ways = tail.segments().zip(self.tail.segments());
            let ways = ways.filter(|&(start, _)| last.replace(start) != Some(start));
            for ((_, end), disc) in ways.zip(&mut segments) {
                carry(disc, if unbroken { disc.at } else { from.at }, end.at);
            }
        }
        let (known, is_segment) = (meetings.len(), |index: u32| index as usize >= heads.len());
        solver.carry(&mut self.discs, map, occupancy, meetings);
        let of_heads = |meeting: &mut DiscContact| match *meeting {
            DiscContact::Discs(a, b) => !is_segment(a) && !is_segment(b),
            DiscContact::Occupants(index, ..) | DiscContact::Tile(index, _) => !is_segment(index),
        };
        meetings.extract_if(known.., of_heads).for_each(drop);
    }
}
