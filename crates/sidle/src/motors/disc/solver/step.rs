//! What every part of a step shares, and the contacts that it records.

use fearless_simd::Level;
use glam::Vec2;
use sidle_format::TagSet;

use super::crossings::Bend;
use super::terrain::{LocalTerrain, StaticWorld};
use super::{Disc, DiscContact};

/// How many of the latest contacts are searched for a duplicate.
const RECENT: usize = 8;

pub(super) struct SolverStep<'a> {
    pub world: StaticWorld<'a>,
    pub seconds: f32,
    pub level: Level,
    /// Whether any two discs are near enough to touch, and want that reported.
    pub is_watching: bool,
    pub contacts: &'a mut Vec<DiscContact>,
    pub bends: &'a mut Vec<Bend>,
}

impl SolverStep<'_> {
    /// Records a contact, unless it repeats a recent one.
    pub fn report(&mut self, contact: DiscContact) {
        if !self.contacts[self.contacts.len().saturating_sub(RECENT)..].contains(&contact) {
            self.contacts.push(contact);
        }
    }

    #[inline]
    pub fn report_pair(&mut self, [a, b]: [u32; 2], discs: &[Disc]) {
        if discs[a as usize].watches(&discs[b as usize]) {
            self.report(DiscContact::Discs(a, b));
        }
    }

    /// Reports the tiles and Cell actors that a disc touched between two shifts.
    #[inline(always)]
    pub fn report_contacts(&mut self, index: u32, disc: &Disc, from: Vec2, to: Vec2) {
        if disc.partners != TagSet::NONE {
            LocalTerrain::new(self.world, disc).report_contacts(index, from, to, self);
        }
    }

    /// Records that a disc changed course part of the way through the step.
    #[inline]
    pub fn bend(&mut self, disc: u32, progress: f32, shift: Vec2) {
        if progress < 1.0 {
            self.bends.push(Bend { disc, progress, shift });
        }
    }
}
