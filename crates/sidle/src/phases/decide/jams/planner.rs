//! Finds moves, one after another, that bring every piece on a floor to its end.
//!
//! It is a best-first search, in which a move takes one piece over free cells: to its end, or to the nearest
//! refuge on each side. Pieces that stand on one another's ways count against a position.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::slice;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::floor::{Floor, NOWHERE, Place};

pub(super) const MOST_PIECES: usize = 32;
/// The search gives up once it has looked at so many cells.
pub(super) const BUDGET: usize = 1 << 18;
/// In steps, what the estimate adds for a piece that has yet to arrive, and for each other on its way.
const UNFINISHED: u32 = 4;
const BLOCKER: u32 = 12;
/// How much more the estimate counts than the steps so far.
const GREED: u32 = 2;

pub(super) struct Piece {
    pub start: Place,
    /// For each place: a bit for each side that it can leave by, and how far its end is.
    pub exits: Vec<u8>,
    pub distances: Vec<u16>,
    /// And all that it would cover from there. Empty if that is only the one.
    pub squares: Vec<SmallVec<[Place; 4]>>,
    /// So near to its end, it has arrived.
    pub slack: u16,
    /// Otherwise it goes on from its end, and is then in nobody's way.
    pub stays: bool,
    /// What each of its steps counts for.
    pub weight: u32,
}

impl Piece {
    /// All that it would cover from a place.
    #[inline]
    fn square<'a>(&'a self, place: &'a Place) -> impl Iterator<Item = usize> {
        let square = self.squares.get(usize::from(*place)).map_or(slice::from_ref(place), |it| it);
        square.iter().map(|&it| usize::from(it))
    }

    /// Those with a bit in any of that.
    #[inline]
    fn meets(&self, place: Place, bits: &[u32]) -> u32 {
        self.square(&place).fold(0, |all, it| all | bits[it])
    }
}

/// One piece's walk, while the others stand.
pub(super) struct Move {
    pub piece: usize,
    /// Each place that it comes to.
    pub route: Vec<Place>,
}

/// Where each piece is. One that has gone on is `NOWHERE`.
type Position = [Place; MOST_PIECES];

#[derive(Clone, Copy)]
struct Node {
    position: Position,
    steps: u32,
    /// The node before, the piece that moved since, and where to.
    came_by: Option<(usize, usize, Place)>,
}

struct Search<'a> {
    floor: &'a Floor,
    pieces: &'a [Piece],
    /// For each place: a bit for the piece in it, one for each whose way leads over it, and where a move came from.
    holders: Vec<u32>,
    ways: Vec<u32>,
    came_from: Vec<Place>,
    /// The places that a move can reach, each with the side that it set out by and its steps.
    reached: Vec<(Place, usize, u32)>,
    work: usize,
}

/// `None` if the first has arrived already, or no plan was found. Adds to `work` the cells that it looked at.
pub(super) fn solve(floor: &Floor, pieces: &[Piece], work: &mut usize) -> Option<Vec<Move>> {
    let count = floor.cells.len();
    let mut search = Search {
        floor,
        pieces,
        holders: vec![0; count],
        ways: vec![0; count],
        came_from: vec![NOWHERE; count],
        reached: Vec::new(),
        work: 0,
    };
    let position = std::array::from_fn(|me| pieces.get(me).map_or(NOWHERE, |it| it.start));
    (!search.has_arrived(0, &position)).then_some(())?;
    let mut nodes = vec![Node { position, steps: 0, came_by: None }];
    let (mut open, mut seen) =
        (BinaryHeap::from([Reverse((0, 0))]), FxHashSet::from_iter([position]));
    // Failing all, the first that leaves the fewest others behind, with the first piece not among them.
    let mut best: Option<(usize, usize)> = None;
    while let Some(Reverse((_, node))) = open.pop().filter(|_| search.work < BUDGET) {
        let Node { position, steps, .. } = nodes[node];
        let left = (0..pieces.len()).filter(|&me| !search.has_arrived(me, &position)).count();
        if search.has_arrived(0, &position) && best.is_none_or(|(fewest, _)| left < fewest) {
            best = Some((left, node));
        }
        if left == 0 {
            break;
        }
        for (me, to, length) in search.moves(&position) {
            let (mut position, steps) = (position, steps + length * pieces[me].weight);
            let goes_on = !pieces[me].stays && pieces[me].distances[usize::from(to)] == 0;
            position[me] = if goes_on { NOWHERE } else { to };
            if seen.insert(position) {
                open.push(Reverse((steps + GREED * search.estimate(&position), nodes.len())));
                nodes.push(Node { position, steps, came_by: Some((node, me, to)) });
            }
        }
    }
    *work += search.work;
    best.map(|(_, node)| search.moves_to(&nodes, node))
}

impl Search<'_> {
    /// One that has no way to its end can't do better than where it is.
    fn has_arrived(&self, me: usize, position: &Position) -> bool {
        let Piece { distances, slack, .. } = &self.pieces[me];
        distances.get(usize::from(position[me])).is_none_or(|&it| it <= *slack || it == u16::MAX)
    }

    fn hold(&mut self, position: &Position, is_held: bool) {
        for (me, &place) in position.iter().enumerate().filter(|&(_, &place)| place != NOWHERE) {
            self.pieces[me]
                .square(&place)
                .for_each(|it| self.holders[it] = u32::from(is_held) << me);
        }
    }

    /// A bit for each other piece that keeps one out of a place.
    #[inline]
    fn blockers(&self, me: usize, place: Place) -> u32 {
        self.pieces[me].meets(place, &self.holders) & !(1 << me)
    }

    fn is_in_way(&self, me: usize, place: Place) -> bool {
        self.pieces[me].meets(place, &self.ways) & !(1 << me) != 0
    }

    fn steps_from(&self, me: usize, place: Place) -> impl Iterator<Item = (usize, Place)> + use<> {
        self.floor.steps(place, &self.pieces[me].exits)
    }

    /// The next place on a shortest way to its end, and a free one if it has a choice.
    fn onward(&self, me: usize, place: Place) -> Option<Place> {
        let Piece { distances, slack, .. } = &self.pieces[me];
        let here = *distances.get(usize::from(place)).filter(|&here| here > slack)?;
        let nearer =
            self.steps_from(me, place).filter(|&(_, to)| distances[usize::from(to)] < here);
        nearer.map(|(_, to)| to).min_by_key(|&to| self.blockers(me, to) != 0)
    }

    fn estimate(&mut self, position: &Position) -> u32 {
        self.hold(position, true);
        let mut estimate = 0;
        for (me, &start) in position.iter().enumerate().take(self.pieces.len()) {
            let (mut place, mut blockers) = (start, 0);
            while let Some(next) = self.onward(me, place) {
                blockers |= self.blockers(me, next);
                (estimate, place, self.work) =
                    (estimate + self.pieces[me].weight, next, self.work + 1);
            }
            estimate += UNFINISHED * u32::from(place != start) + BLOCKER * blockers.count_ones();
        }
        self.hold(position, false);
        estimate
    }

    /// Who can move where, in how many steps.
    fn moves(&mut self, position: &Position) -> Vec<(usize, Place, u32)> {
        self.hold(position, true);
        self.ways.fill(0);
        for (me, &start) in position.iter().enumerate().take(self.pieces.len()) {
            let mut place = start;
            while let Some(next) = self.onward(me, place) {
                self.pieces[me].square(&next).for_each(|it| self.ways[it] |= 1 << me);
                place = next;
            }
        }
        let pieces = (0..self.pieces.len()).filter(|&me| position[me] != NOWHERE);
        let is_in_way = |&me: &usize| self.is_in_way(me, position[me]);
        let (mut asked, mut moves) = (Vec::from_iter(pieces.clone().filter(is_in_way)), Vec::new());
        for me in pieces.filter(|&me| {
            self.pieces[me].distances[usize::from(position[me])] > self.pieces[me].slack
        }) {
            moves.extend(self.arrival(me, position[me]).map(|(to, steps)| (me, to, steps)));
        }
        let mut next = 0;
        while let Some(&me) = asked.get(next) {
            let refuges = self.refuges(me, position[me]);
            moves
                .extend(refuges.into_iter().flatten().flatten().map(|(to, steps)| (me, to, steps)));
            // Where it finds none, whoever hems it in is asked too.
            let dead_ends = self
                .reached
                .iter()
                .filter(|&&(place, side, _)| place == position[me] || refuges[side][1].is_none());
            for (_, to) in dead_ends.flat_map(|&(place, ..)| self.steps_from(me, place)) {
                let mut others = self.blockers(me, to);
                while others != 0 {
                    let other = others.trailing_zeros() as usize;
                    asked.extend((!asked.contains(&other)).then_some(other));
                    others &= others - 1;
                }
            }
            next += 1;
        }
        self.hold(position, false);
        moves
    }

    /// The nearest to its end that a piece can get, if that is arriving, and in how many steps.
    fn arrival(&mut self, me: usize, from: Place) -> Option<(Place, u32)> {
        let Piece { distances, slack, .. } = &self.pieces[me];
        let (mut best, mut least) = (None, slack.saturating_add(1));
        self.spread(me, from, |_, place, _, steps| {
            if distances[usize::from(place)] < least {
                (best, least) = (Some((place, steps)), distances[usize::from(place)]);
            }
            least == 0 || best.is_some_and(|(_, found)| steps > found + u32::from(*slack))
        });
        best
    }

    /// For each side, the nearest places off the others' ways: one past a junction, and one that cuts nobody off.
    fn refuges(&mut self, me: usize, from: Place) -> [[Option<(Place, u32)>; 2]; 4] {
        let mut refuges = [[None; 2]; 4];
        let mut sides_left =
            self.steps_from(me, from).filter(|&(_, to)| self.blockers(me, to) == 0).count();
        self.spread(me, from, |search, place, side, steps| {
            let [aside, clear] = &mut refuges[side];
            if clear.is_none() && !search.is_in_way(me, place) {
                let before = search.came_from[usize::from(place)];
                if search.steps_from(me, before).count() > 2 {
                    aside.get_or_insert((place, steps));
                }
                if search.parts_nothing(me, place) {
                    (*clear, sides_left) = (Some((place, steps)), sides_left - 1);
                }
            }
            sides_left == 0
        });
        refuges
    }

    /// Whether all that is beside a place stays joined round it, both as the pieces stand and without them.
    fn parts_nothing(&self, me: usize, place: Place) -> bool {
        // A big one that still does is asked to move again.
        if !self.pieces[me].squares.is_empty() {
            return true;
        }
        let beside = |place: Place, side: usize| self.floor.beside[usize::from(place)][side % 4];
        [false, true].into_iter().all(|minds_pieces| {
            let is_free =
                |it: Place| it != NOWHERE && !(minds_pieces && self.blockers(me, it) != 0);
            let ends_a_run = |&side: &usize| {
                let [this, next] = [beside(place, side), beside(place, side + 1)];
                is_free(this) && !(is_free(next) && is_free(beside(this, side + 1)))
            };
            (0..4).filter(ends_a_run).count() <= 1
        })
    }

    /// Goes over the free places that a piece can reach, nearest first, until `is_enough`.
    fn spread(
        &mut self,
        me: usize,
        from: Place,
        mut is_enough: impl FnMut(&Self, Place, usize, u32) -> bool,
    ) {
        for (place, ..) in self.reached.drain(..) {
            self.came_from[usize::from(place)] = NOWHERE;
        }
        self.came_from[usize::from(from)] = from;
        self.reached.push((from, 0, 0));
        let mut next = 0;
        while let Some(&(place, first_side, steps)) = self.reached.get(next) {
            if next > 0 && is_enough(self, place, first_side, steps) {
                break;
            }
            for (side, to) in self.steps_from(me, place) {
                if self.came_from[usize::from(to)] == NOWHERE && self.blockers(me, to) == 0 {
                    self.came_from[usize::from(to)] = place;
                    self.reached.push((to, if next == 0 { side } else { first_side }, steps + 1));
                }
            }
            next += 1;
        }
        self.work += next;
    }

    fn moves_to(&mut self, nodes: &[Node], mut node: usize) -> Vec<Move> {
        let mut moves = Vec::new();
        while let Some((before, piece, to)) = nodes[node].came_by {
            let position = &nodes[before].position;
            self.hold(position, true);
            self.spread(piece, position[piece], |_, place, _, _| place == to);
            self.hold(position, false);
            let back = std::iter::successors(Some(to), |&it| Some(self.came_from[usize::from(it)]));
            let mut route = Vec::from_iter(back.take_while(|&it| it != position[piece]));
            route.reverse();
            moves.push(Move { piece, route });
            node = before;
        }
        moves.reverse();
        moves
    }
}
