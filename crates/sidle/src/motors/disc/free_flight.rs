//! Moves multitudes that no body can block, such as bullets, where they lie in their tables.
//! Only the few that are near something need actor order and the solver.

use glam::Vec2;
use sidle_format::TagSet;

use super::solver::{Clearance, Disc, Fliers};
use super::{disc, segment_discs};
use crate::compile::{FlierKind, Library};
use crate::model::{
    ActorId, Body, Facts, Intent, Momentum, Pose, PreviousPose, RowMask, Tail, Unhindered, chunks,
};
use crate::world::Actor;
use crate::world::occupancy::Occupancy;

/// Fewer bodies than this aren't worth telling apart.
const MULTITUDE: usize = 256;
/// The most kinds that fly free, so that they would not have used up the broad phase's layers.
const KINDS: usize = 4;
/// About so many bodies are asked their kind. The choice of kinds changes no result.
const SAMPLE: usize = 128;

/// One table of bodies.
pub(super) struct Columns<'t> {
    pub actors: &'t [Actor],
    pub facts: &'t [Facts],
    pub intents: &'t [Intent],
    pub bodies: &'t mut [Body],
    pub poses: &'t mut [Pose],
    pub ways: &'t mut [Unhindered],
    pub tails: Option<&'t [Tail]>,
    /// Only where the host moves them.
    pub carried_from: Option<&'t [PreviousPose]>,
}

#[derive(Default)]
pub(super) struct FreeFlight {
    /// Those that are left to the solver, in actor order: the id, the table and the row of each.
    pub left: Vec<(ActorId, usize, usize)>,
    /// Where each of the solver's discs would be among all of them. Empty if none can push another.
    pub ranks: Vec<u32>,
    /// By id, 1 for a body.
    is_body: Vec<u8>,
    clearance: Clearance,
    /// For each chunk of each table, those that may fly, and then those that have.
    fliers: Vec<RowMask>,
    obstacles: Vec<Disc>,
    /// For each row of those chunks, how it began the tick, if it has flown.
    starts: Vec<[(Vec2, Momentum); RowMask::ROWS]>,
}

impl FreeFlight {
    /// Whether it is worth a look at so many bodies.
    pub fn may_help(bodies: usize, library: &Library) -> bool {
        bodies >= MULTITUDE && !library.tables.fliers.is_empty() && library.map().starts_at_zero()
    }

    /// Moves those that it can through the tick, and says how many that was.
    pub fn advance(
        &mut self,
        tables: &mut [Columns],
        guests: impl Iterator<Item = Disc>,
        library: &Library,
        occupancy: &Occupancy,
    ) -> usize {
        self.obstacles.clear();
        self.obstacles.extend(guests);
        let bodies = tables.iter().map(|table| table.actors.len()).sum();
        let guests = self.obstacles.iter().map(|guest| guest.tags).collect();
        let kinds = choose_kinds(tables, bodies, guests, library);
        if kinds == 0 {
            return 0;
        }
        let extras = self.obstacles.len() + self.find_obstacles(tables, kinds, library);
        let chosen = RowMask::from_bits(kinds).map(|kind| library.tables.fliers[kind]);
        let heeded = chosen.map(|kind| kind.blocked_by | kind.partners).collect();
        if self.fly(tables, (bodies, heeded), library, occupancy).is_none() {
            return 0;
        }
        self.left.sort_unstable();
        self.ranks.clear();
        let tags: TagSet = self.obstacles.iter().map(|obstacle| obstacle.tags).collect();
        if self.obstacles.iter().any(|obstacle| obstacle.blocked_by.meets(tags)) {
            self.rank(tables);
            self.ranks.extend((bodies as u32..).take(extras));
        }
        bodies - self.left.len()
    }

    /// Tells the fliers from the rest, and says how many segments those have.
    fn find_obstacles(&mut self, tables: &[Columns], kinds: u64, library: &Library) -> usize {
        let mut segments = 0;
        self.fliers.clear();
        for table in tables {
            let kinds = if table.carried_from.is_some() { 0 } else { kinds };
            for rows in chunks(0..table.actors.len()) {
                let (actors, all) = (&table.actors[rows.clone()], RowMask::up_to(rows.len()));
                let is_chosen = |row: usize| library.mode(actors[row].mode).flier & kinds != 0;
                let chosen = match Actor::are_in_one_mode(actors) {
                    true => all.when(is_chosen(0)),
                    false => all.such_that(is_chosen),
                };
                let fliers =
                    chosen.without(RowMask::of(&table.facts[rows.clone()], Facts::FOLLOWED));
                self.fliers.push(fliers);
                for row in all.without(fliers).map(|row| rows.start + row) {
                    let head = table.disc(row, library);
                    let head =
                        table.carried_from.map_or(head, |it| head.carried_from(it[row].0.at));
                    self.obstacles.push(head);
                    if let Some(tails) = table.tails {
                        let known = self.obstacles.len();
                        self.obstacles.extend(segment_discs(library, head, &tails[row]));
                        segments += self.obstacles.len() - known;
                    }
                }
            }
        }
        segments
    }

    fn fly(
        &mut self,
        tables: &mut [Columns],
        crowd: (usize, TagSet),
        library: &Library,
        occupancy: &Occupancy,
    ) -> Option<()> {
        let Self { left, clearance, fliers, starts, obstacles, .. } = self;
        let airspace =
            clearance.mark(obstacles, crowd, library.map(), occupancy, library.tick_seconds())?;
        left.clear();
        starts.resize(fliers.len(), [Default::default(); RowMask::ROWS]);
        let mut each_chunk = fliers.iter_mut().zip(starts);
        for (index, table) in tables.iter_mut().enumerate() {
            for (rows, (fliers, starts)) in chunks(0..table.actors.len()).zip(&mut each_chunk) {
                let chunk = Fliers {
                    intents: &table.intents[rows.clone()],
                    poses: &mut table.poses[rows.clone()],
                    bodies: &mut table.bodies[rows.clone()],
                    ways: &mut table.ways[rows.clone()],
                    starts,
                };
                let actors = &table.actors[rows.clone()];
                let heeded = |row: usize| library.mode(actors[row].mode).heeded();
                *fliers = fliers.without(airspace.cross(chunk, *fliers, heeded));
                let others = RowMask::up_to(rows.len()).without(*fliers);
                left.extend(others.map(|row| (actors[row].id, index, rows.start + row)));
            }
        }
        Some(())
    }

    fn rank(&mut self, tables: &[Columns]) {
        let Some(&(last, ..)) = self.left.last() else { return };
        self.is_body.clear();
        self.is_body.resize(last.index() + 1, 0);
        let is_body = &mut self.is_body[..];
        for table in tables {
            table.actors.iter().for_each(|actor| is_body[actor.id.min(last).index()] = 1);
        }
        let (mut counted, mut earlier) = (0, 0);
        for id in self.left.iter().map(|(id, ..)| id.index()) {
            earlier += is_body[counted..id].iter().map(|&one| u32::from(one)).sum::<u32>();
            counted = id;
            self.ranks.push(earlier);
        }
    }

    /// Puts them back, for a tick that the solver must have whole.
    #[cold]
    pub fn undo(&self, tables: &mut [Columns]) {
        let mut each_chunk = self.fliers.iter().zip(&self.starts);
        for table in tables {
            for (rows, (&fliers, starts)) in chunks(0..table.actors.len()).zip(&mut each_chunk) {
                for (row, start) in fliers.map(|row| (rows.start + row, starts[row])) {
                    (table.poses[row].at, table.bodies[row].momentum) = start;
                }
            }
        }
    }
}

/// A bit for each of the commonest kinds that don't feel one another. None unless most bodies are of those.
fn choose_kinds(tables: &[Columns], bodies: usize, guests: TagSet, library: &Library) -> u64 {
    let kinds = &library.tables.fliers;
    let (mut counts, mut asked) = ([0; FlierKind::MOST + 1], 0);
    // An odd stride, since volleys come in round numbers.
    for actor in tables.iter().flat_map(|it| it.actors.iter().step_by((bodies / SAMPLE) | 1)) {
        counts[library.mode(actor.mode).flier.trailing_zeros() as usize] += 1;
        asked += 1;
    }
    let (mut chosen, mut tags, mut partners, mut free) = (0, TagSet::NONE, TagSet::NONE, 0);
    for _ in 0..KINDS {
        let fits = |&(index, kind): &(usize, &FlierKind)| {
            counts[index] > 0
                && !kind.blocked_by.meets(guests)
                && !kind.tags.meets(partners)
                && !kind.partners.meets(tags)
        };
        let commonest = kinds.iter().enumerate().filter(fits).max_by_key(|it| counts[it.0]);
        let Some((index, kind)) = commonest else { break };
        chosen |= 1 << index;
        tags |= kind.tags;
        partners |= kind.partners;
        free += std::mem::take(&mut counts[index]);
    }
    if 2 * free > asked { chosen } else { 0 }
}

impl Columns<'_> {
    fn disc(&self, row: usize, library: &Library) -> Disc {
        let mode = library.mode(self.actors[row].mode);
        disc(mode, &self.poses[row], &self.bodies[row], self.intents[row])
    }
}
