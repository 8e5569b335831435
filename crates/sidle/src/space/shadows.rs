//! The cells that bodies overlap, for those who live on the grid.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use sidle_format::{TagSet, cells_under, limits};

use super::things::Things;
use crate::actor::{Pose, Radius, Tags, Tail};
use crate::library::{Library, Mode};
use crate::motion::solver::Physique;

/// The room that a body, one of its segments or a guest takes up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shadow {
    /// For a segment, its owner.
    pub entity: Entity,
    pub is_segment: bool,
    pub at: Vec2,
    pub radius: f32,
    pub height: f32,
    pub tallness: f32,
    pub tags: TagSet,
    pub blocked_by: TagSet,
}

impl Shadow {
    pub fn of_body(entity: Entity, mode: &Mode, pose: &Pose, physique: &Physique) -> Self {
        let (radius, tallness) = (physique.radius, physique.tallness());
        let (tags, blocked_by) = (mode.stamp.tags, mode.blocked_by);
        Self {
            entity,
            is_segment: false,
            at: pose.at,
            radius,
            height: pose.height,
            tallness,
            tags,
            blocked_by,
        }
    }

    pub fn of_guest(
        entity: Entity,
        tags: &Tags,
        pose: &Pose,
        radius: Option<&Radius>,
    ) -> Option<Self> {
        let radius = radius.copied().unwrap_or_default().0.clamp(0.001, limits::RADIUS as f32);
        let shadow = Self {
            entity,
            is_segment: false,
            at: pose.at,
            radius,
            height: pose.height,
            tallness: 1.0,
            tags: tags.0,
            blocked_by: TagSet::NONE,
        };
        (pose.is_finite() && radius.is_finite()).then_some(shadow)
    }

    /// This one, then those of its tail.
    pub fn with_segments(self, tail: Option<&Tail>) -> impl Iterator<Item = Self> {
        let segment =
            Self { is_segment: true, tags: TagSet::TAIL, blocked_by: TagSet::NONE, ..self };
        let segments = tail.into_iter().flat_map(Tail::segments);
        std::iter::once(self).chain(segments.map(move |at| Self {
            at: at.at,
            height: at.height,
            ..segment
        }))
    }

    /// Whether it reaches into something `tallness` tall whose feet are at `height`.
    pub fn reaches(&self, height: f32, tallness: f32) -> bool {
        self.height < height + tallness && height < self.height + self.tallness
    }
}

#[derive(Default)]
pub(crate) struct Shadows {
    built: bool,
    /// The last entry of each cell's list.
    cells: FxHashMap<IVec2, u32>,
    /// A shadow, unless it has been lifted, and the entry before it in its cell.
    entries: Vec<(Option<Shadow>, Option<u32>)>,
    /// What actions have changed, which components don't show yet: `true` casts, and `false` lifts.
    edits: Vec<(Shadow, bool)>,
}

impl Shadows {
    pub fn expire(&mut self) {
        self.built = false;
        self.edits.clear();
    }

    pub fn cast(&mut self, shadow: Shadow) {
        self.edits.push((shadow, true));
    }

    pub fn lift(&mut self, shadow: Shadow) {
        self.edits.push((shadow, false));
    }

    /// Must come before [`Self::over`].
    pub fn refresh(&mut self, things: &Things, library: &Library) {
        if !std::mem::replace(&mut self.built, true) {
            self.cells.clear();
            self.entries.clear();
            things.each_shadow(library, |shadow| self.apply(shadow, true));
        }
        for index in 0..self.edits.len() {
            self.apply(self.edits[index].0, self.edits[index].1);
        }
        self.edits.clear();
    }

    fn apply(&mut self, shadow: Shadow, casts: bool) {
        for cell in cells_under(shadow.at, shadow.radius) {
            if casts {
                let before = self.cells.insert(cell, self.entries.len() as u32);
                self.entries.push((Some(shadow), before));
            } else {
                let same = |there: Shadow| {
                    (there.entity, there.at, there.tags) == (shadow.entity, shadow.at, shadow.tags)
                };
                let found = self.list(cell).find(|&entry| self.entries[entry].0.is_some_and(same));
                if let Some(entry) = found {
                    self.entries[entry].0 = None;
                }
            }
        }
    }

    fn list(&self, cell: IVec2) -> impl Iterator<Item = usize> {
        let last = self.cells.get(&cell).copied();
        std::iter::successors(last, |&entry| self.entries[entry as usize].1)
            .map(|entry| entry as usize)
    }

    /// The shadows that overlap a cell, in no particular order.
    pub fn over(&self, cell: IVec2) -> impl Iterator<Item = &Shadow> {
        self.list(cell).filter_map(|entry| self.entries[entry].0.as_ref())
    }
}
