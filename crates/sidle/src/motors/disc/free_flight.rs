//! Moves multitudes that no body can block, such as bullets, where they lie in their tables.
//! Only the few that are near something need actor order and the solver.

use glam::Vec2;
use sidle_format::TagSet;

use super::disc;
use super::solver::{Clearance, Disc};
use crate::compile::Library;
use crate::model::{ActorId, Body, Facts, Intent, Momentum, Pose, PreviousPose};
use crate::world::Actor;
use crate::world::occupancy::Occupancy;

/// Fewer bodies than this aren't worth telling apart.
const MULTITUDE: usize = 256;
/// The most modes that fly free, so that they would not have used up the broad phase's layers.
const MODES: usize = 4;

/// One table of bodies that have no tails.
pub(super) struct Columns<'t> {
    pub actors: &'t [Actor],
    pub facts: &'t [Facts],
    pub intents: &'t [Intent],
    pub bodies: &'t mut [Body],
    pub poses: &'t mut [Pose],
    /// Only where the host moves them.
    pub carried_from: Option<&'t [PreviousPose]>,
}

#[derive(Default)]
pub(super) struct FreeFlight {
    /// Those that are left to the solver, in actor order: the id, the table and the row of each.
    pub left: Vec<(ActorId, usize, usize)>,
    /// Where each of those is among all the bodies in actor order, and then each guest.
    pub ranks: Vec<u32>,
    /// A bit for each id that a body has.
    ids: Vec<u64>,
    clearance: Clearance,
    /// By mode.
    counts: Vec<usize>,
    is_free: Vec<bool>,
    obstacles: Vec<Disc>,
    /// Every row as it was, in order of table.
    before: Vec<(Vec2, Momentum)>,
}

impl FreeFlight {
    /// Whether it is worth a look at so many bodies.
    pub fn may_help(bodies: usize, library: &Library) -> bool {
        bodies >= MULTITUDE && library.map().is_flat() && !library.map().is_open()
    }

    /// Moves those that it can through the tick, and says how many that was.
    pub fn advance(
        &mut self,
        tables: &mut [Columns],
        guests: impl Iterator<Item = Disc>,
        library: &Library,
        occupancy: &Occupancy,
    ) -> usize {
        let (map, seconds) = (library.map(), library.tick_seconds());
        self.obstacles.clear();
        self.obstacles.extend(guests);
        let guests = self.obstacles.len();
        if !self.choose_modes(tables, library) {
            return 0;
        }
        let is_free = |table: &Columns, row: usize| {
            self.is_free[table.actors[row].mode.index()]
                & !table.facts[row].has(Facts::FOLLOWED)
                & table.carried_from.is_none()
        };
        for table in &*tables {
            for row in (0..table.actors.len()).filter(|&row| !is_free(table, row)) {
                let disc = table.disc(row, library);
                self.obstacles
                    .push(table.carried_from.map_or(disc, |it| disc.carried_from(it[row].0.at)));
            }
        }
        if !self.clearance.mark(&self.obstacles, map, occupancy, seconds) {
            return 0;
        }
        self.left.clear();
        self.before.clear();
        for (index, table) in tables.iter_mut().enumerate() {
            for row in 0..table.actors.len() {
                let mut disc = table.disc(row, library);
                self.before.push((disc.at, disc.momentum));
                if is_free(table, row) && self.clearance.fly(&mut disc, map, occupancy, seconds) {
                    table.poses[row].at = disc.at;
                    table.bodies[row].momentum = disc.momentum;
                } else {
                    self.left.push((table.actors[row].id, index, row));
                }
            }
        }
        self.rank(tables, guests);
        self.before.len() - self.left.len()
    }

    fn rank(&mut self, tables: &[Columns], guests: usize) {
        self.ids.clear();
        for table in tables {
            for id in table.actors.iter().map(|actor| actor.id.index()) {
                if self.ids.len() <= id / 64 {
                    self.ids.resize(id / 64 + 1, 0);
                }
                self.ids[id / 64] |= 1 << (id % 64);
            }
        }
        self.left.sort_unstable();
        self.ranks.clear();
        let (mut word, mut earlier) = (0, 0);
        for id in self.left.iter().map(|(id, ..)| id.index()) {
            earlier += self.ids[word..id / 64].iter().map(|bits| bits.count_ones()).sum::<u32>();
            word = id / 64;
            self.ranks.push(earlier + (self.ids[word] & ((1 << (id % 64)) - 1)).count_ones());
        }
        self.ranks.extend((self.before.len() as u32..).take(guests));
    }

    /// Puts them back, for a tick that the solver must have whole.
    #[cold]
    pub fn undo<'t>(&self, tables: impl Iterator<Item = (&'t mut [Pose], &'t mut [Body])>) {
        let rows = tables.flat_map(|(poses, bodies)| poses.iter_mut().zip(bodies));
        for ((pose, body), &(at, momentum)) in rows.zip(&self.before) {
            pose.at = at;
            body.momentum = momentum;
        }
    }

    /// Picks the commonest modes that collide with no body, and that don't feel one another.
    /// Says whether most bodies are in those.
    fn choose_modes(&mut self, tables: &[Columns], library: &Library) -> bool {
        let modes = &library.tables.modes;
        self.counts.clear();
        self.counts.resize(modes.len(), 0);
        for run in tables.iter().flat_map(|table| table.actors.chunk_by(|a, b| a.mode == b.mode)) {
            self.counts[run[0].mode.index()] += run.len();
        }
        let present =
            || modes.iter().zip(&self.counts).filter(|(_, count)| **count > 0).map(|it| it.0);
        let guests = self.obstacles.iter().map(|guest| guest.tags);
        let tags: TagSet = present().map(|mode| mode.stamp.tags).chain(guests).collect();
        let blockers: TagSet = present().map(|mode| mode.blocked_by).collect();
        self.is_free.clear();
        self.is_free.resize(modes.len(), false);
        let mut free_tags = TagSet::NONE;
        let mut felt = TagSet::NONE;
        let mut free = 0;
        for _ in 0..MODES {
            let feels = |index: usize| {
                modes[index].partners | library.tables.relations.feels(modes[index].stamp.tags)
            };
            let fits = |&index: &usize| {
                let mode = &modes[index];
                self.counts[index] > 0
                    && !self.is_free[index]
                    && !mode.stamp.tags.meets(blockers | felt)
                    && !mode.blocked_by.meets(tags)
                    && !feels(index).meets(free_tags | mode.stamp.tags)
            };
            let Some(index) = (0..modes.len()).filter(fits).max_by_key(|&index| self.counts[index])
            else {
                break;
            };
            self.is_free[index] = true;
            free_tags |= modes[index].stamp.tags;
            felt |= feels(index);
            free += self.counts[index];
        }
        2 * free > self.counts.iter().sum()
    }
}

impl Columns<'_> {
    #[inline(always)]
    fn disc(&self, row: usize, library: &Library) -> Disc {
        disc(
            library.mode(self.actors[row].mode),
            &self.poses[row],
            &self.bodies[row],
            self.intents[row],
        )
    }
}
