//! Moves the discs that push one another, in substeps.
//!
//! In a substep the contacts act, and then each disc goes on at its pace. Walls come last, so no
//! crowd can press a disc into one.
//!
//! A few substeps can't carry a push through a deep crowd. Instead, a disc that is being squeezed
//! stops pressing on, which bounds the overlap however deep, fast or heavy the crowd is.

use glam::Vec2;
use sidle_format::TagSet;

use super::Disc;
use super::brakes::Brakes;
use super::contacts::Contacts;
use super::cores::{Cores, STRAINED};
use super::drive::capped;
use super::islands::{Batch, MOST_SUBSTEPS};
use super::lanes::{larger, smaller};
use super::mover::{Mover, Step};
use super::nook::Nook;
use super::terrain::Terrain;
use super::walls::{Normals, SHORTEST_HOP, deflect};

/// Up to this load a disc keeps its pace.
const EASY_LOAD: f32 = 0.005;
/// At this load it loses all of it.
const FULL_LOAD: f32 = 0.05;
/// Bounds the work of parting cores, in passes over the pairs.
const CORE_PASSES: usize = 16;

#[derive(Clone, Copy)]
struct Member {
    disc: u32,
    /// Its shift when the last substep ended, which is clear of the walls.
    anchor: Vec2,
    /// From its mean velocity to its velocity at the end of the step.
    gain: Vec2,
    /// The walls round it, unless every move takes a full slide.
    nook: Option<Nook>,
    /// It must report what it meets in each substep. That must not change how it moves.
    is_alert: bool,
    /// What it was last against.
    walls: Normals,
}

#[derive(Default)]
pub(super) struct Crowd {
    members: Vec<Member>,
    contacts: Contacts,
    brakes: Brakes,
    cores: Cores,
    /// The members whose cores are being parted.
    strained: Vec<usize>,
}

impl Crowd {
    pub fn solve(
        &mut self,
        batch: Batch,
        discs: &mut [Disc],
        movers: &mut [Mover],
        nooks: &[Option<Nook>],
        step: &mut Step,
    ) {
        self.members.clear();
        let indexes = batch.discs.iter().map(|&disc| disc as usize);
        self.members
            .extend(indexes.map(|i| Member::new(i as u32, &discs[i], &movers[i], nooks[i])));
        self.contacts.gather(batch.pairs, movers);

        let substep = step.seconds / f32::from(batch.substeps);
        let mut deepest = 0.0;
        for done in 1..=batch.substeps {
            deepest = self.contacts.solve(movers, substep);
            for member in &self.members {
                press_on(&mut movers[member.disc as usize], substep);
            }
            if batch.substeps == MOST_SUBSTEPS {
                let anchors = self.members.iter().map(|member| (member.disc, member.anchor));
                self.brakes.apply(anchors, batch.pairs, discs, movers, step);
            }
            for member in &mut self.members {
                member.keep_out_of_walls(discs, &mut movers[member.disc as usize], step);
            }
            if step.log.is_watching {
                let progress = f32::from(done) / f32::from(batch.substeps);
                for member in self.members.iter().filter(|m| movers[m.disc as usize].is_fast()) {
                    step.log.bend(member.disc, progress, member.anchor);
                }
            }
        }
        if deepest > STRAINED {
            self.part_cores(batch.pairs, discs, movers, step);
        }

        for member in &self.members {
            let index = member.disc as usize;
            member.finish(&mut discs[index], &movers[index], step);
        }
        if step.log.is_watching {
            self.contacts.pushes().for_each(|pair| step.log.discs_met(pair, discs));
        }
    }

    /// Works on the strained pairs alone, and then looks for others that this has strained.
    fn part_cores(
        &mut self,
        pairs: &[[u32; 2]],
        discs: &mut [Disc],
        movers: &mut [Mover],
        step: &mut Step,
    ) {
        let (budget, mut spent) = ((pairs.len() + 1024) * CORE_PASSES, 0);
        while spent < budget && self.cores.find(pairs, movers) {
            self.strained.clear();
            for (place, member) in self.members.iter().enumerate() {
                if std::mem::take(&mut movers[member.disc as usize].load) > 0.0 {
                    self.strained.push(place);
                }
            }
            spent += pairs.len();
            for _ in 0..CORE_PASSES {
                let needed = self.cores.ease(movers);
                for &place in &self.strained {
                    let member = &mut self.members[place];
                    let mover = &mut movers[member.disc as usize];
                    mover.shift = capped(mover.shift, mover.reach);
                    member.keep_out_of_walls(discs, mover, step);
                }
                spent += self.cores.len();
                if !needed {
                    break;
                }
            }
        }
    }
}

impl Member {
    #[inline]
    fn new(index: u32, disc: &Disc, mover: &Mover, nook: Option<Nook>) -> Self {
        Self {
            disc: index,
            anchor: mover.shift,
            gain: disc.momentum.velocity - mover.pace,
            nook,
            is_alert: disc.partners != TagSet::NONE && mover.is_fast(),
            walls: Normals::default(),
        }
    }

    #[inline(always)]
    fn keep_out_of_walls(&mut self, discs: &mut [Disc], mover: &mut Mover, step: &mut Step) {
        match self.nook {
            Some(nook) if nook.covers(mover.shift) => {
                match nook.is_clear() {
                    true => self.walls = <_>::default(),
                    false => self.hold(nook, mover),
                }
                if self.is_alert {
                    self.notice(&discs[self.disc as usize], mover, step);
                }
            }
            _ => self.move_on(&mut discs[self.disc as usize], mover, step),
        }
        self.anchor = mover.shift;
    }

    #[inline(never)]
    fn notice(&self, disc: &Disc, mover: &Mover, step: &mut Step) {
        Terrain::new(step.scenery, disc).notice(self.disc, self.anchor, mover.shift, &mut step.log);
    }

    #[inline(always)]
    fn hold(&mut self, nook: Nook, mover: &mut Mover) {
        (mover.shift, self.walls) = nook.hold(self.anchor, mover.shift, mover.radius);
        mover.pace = deflect(mover.pace, self.walls, 0.0);
    }

    /// Takes it past what it knew of the walls.
    #[inline(never)]
    fn move_on(&mut self, disc: &mut Disc, mover: &mut Mover, step: &mut Step) {
        let way = mover.shift - self.anchor;
        if self.nook.is_some()
            && disc.is_plain()
            && way.length_squared() <= SHORTEST_HOP * SHORTEST_HOP
        {
            let nook = Terrain::new(step.scenery, disc).nook(mover.shift);
            self.nook = Some(nook);
            self.hold(nook, mover);
            if self.is_alert {
                self.notice(disc, mover, step);
            }
        } else {
            mover.shift = self.anchor;
            self.walls = mover.slide(self.disc, disc, way, step);
            self.nook = self.nook.and_then(|_| mover.surroundings(disc, Vec2::ZERO, step.scenery));
        }
    }

    #[inline]
    fn finish(&self, disc: &mut Disc, mover: &Mover, step: &mut Step) {
        let from = if mover.is_carried() { Vec2::ZERO } else { disc.momentum.remainder };
        if disc.partners != TagSet::NONE && !mover.is_fast() {
            Terrain::new(step.scenery, disc).notice(self.disc, from, mover.shift, &mut step.log);
        }
        if !mover.is_carried() {
            let achieved = (mover.shift - from) * (1.0 / step.seconds);
            disc.momentum.velocity = if mover.coasts { mover.pace + self.gain } else { achieved };
            disc.momentum.deflect(self.walls, 0.0);
        }
    }
}

/// Moves a disc on, as far as its load allows. One that was at rest is only being pushed, and
/// would be a wall to the pusher if it held back.
#[inline]
fn press_on(mover: &mut Mover, substep: f32) {
    let relief = (mover.load - EASY_LOAD) * (1.0 / (FULL_LOAD - EASY_LOAD));
    mover.pace *= 1.0 - smaller(larger(relief, 0.0), f32::from(mover.travel > 0.0));
    mover.shift = capped(mover.shift + mover.pace * substep, mover.reach);
    mover.load = 0.0;
}
