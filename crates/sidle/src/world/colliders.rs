//! The cells that bodies overlap, for Cell actors to look up.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use sidle_format::{Outline, TagSet, cell_of, limits};
use smallvec::SmallVec;

use super::lazy::Lazy;
use super::queries::SpatialQueries;
use crate::compile::{Library, Mode};
use crate::model::{Physique, Pose, Radius, Tags, Tail};

/// The room that a body, one of its segments or a guest takes up.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Collider {
    /// For a segment, its owner.
    pub entity: Entity,
    pub is_segment: bool,
    pub at: Vec2,
    /// Half the width of a box.
    pub radius: f32,
    /// Only for a box.
    pub box_height: Option<f32>,
    pub height: f32,
    pub tallness: f32,
    pub tags: TagSet,
    pub blocked_by: TagSet,
}

impl Collider {
    pub fn of_body(entity: Entity, mode: &Mode, pose: &Pose, physique: &Physique) -> Self {
        let (radius, tallness) = (physique.radius, physique.tallness());
        let (tags, blocked_by) = (mode.stamp.tags, mode.blocked_by);
        Self {
            entity,
            is_segment: false,
            at: pose.at,
            radius,
            box_height: None,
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
        let collider = Self {
            entity,
            is_segment: false,
            at: pose.at,
            radius,
            box_height: None,
            height: pose.height,
            tallness: 1.0,
            tags: tags.0,
            blocked_by: TagSet::NONE,
        };
        (pose.is_finite() && radius.is_finite()).then_some(collider)
    }

    /// As a box, if that is the outline.
    #[inline]
    pub fn shaped(self, outline: Outline) -> Self {
        let box_height = if let Outline::Box(size) = outline { Some(size.y) } else { None };
        Self { box_height, ..self }
    }

    #[inline]
    pub fn outline(&self) -> Outline {
        let as_box = |height| Outline::Box(Vec2::new(2.0 * self.radius, height));
        self.box_height.map_or(Outline::Disc(self.radius), as_box)
    }

    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        self.outline().cells(self.at)
    }

    /// One for each cell of a Cell actor, and then for each of its segments.
    pub fn of_cells(
        entity: Entity,
        mode: &Mode,
        pose: &Pose,
        tail: Option<&Tail>,
    ) -> impl Iterator<Item = Self> {
        let head = Self {
            entity,
            is_segment: false,
            at: pose.at,
            radius: 0.5,
            height: pose.height,
            tallness: 1.0,
            box_height: None,
            tags: mode.stamp.tags,
            blocked_by: mode.blocked_by,
        };
        let square = mode.mobility().square(cell_of(pose.at));
        square
            .map(move |cell| Self { at: cell.as_vec2(), ..head })
            .chain(head.with_segments(tail).skip(1))
    }

    /// This one, then those of its tail.
    pub fn with_segments(self, tail: Option<&Tail>) -> impl Iterator<Item = Self> {
        let segment =
            Self { is_segment: true, tags: TagSet::TAIL, blocked_by: TagSet::NONE, ..self };
        let segments = tail.into_iter().flat_map(Tail::places);
        std::iter::once(self).chain(segments.map(move |at| Self {
            at: at.at,
            height: at.height,
            ..segment
        }))
    }

    fn key(&self) -> ColliderKey {
        (self.entity, (self.at + 0.0).to_array().map(f32::to_bits), self.tags)
    }

    /// Whether it reaches into something `tallness` tall whose feet are at `height`.
    pub fn reaches(&self, height: f32, tallness: f32) -> bool {
        self.height < height + tallness && height < self.height + self.tallness
    }
}

/// What tells one collider from another: its entity, the bits of its place, and its tags.
type ColliderKey = (Entity, [u32; 2], TagSet);

/// The colliders over one cell.
#[derive(Clone, Copy, Default)]
struct CellColliders {
    last: Option<u32>,
    /// Of all that have been here, so that a search can skip a heap that doesn't concern it.
    tags: TagSet,
    blocked_by: TagSet,
}

#[derive(Default)]
pub(crate) struct Colliders {
    grid: Lazy<ColliderGrid>,
    /// Only those that can stop a step, while nothing has asked for all.
    step_blockers: Lazy<ColliderGrid>,
    /// What actions have changed, which components don't show yet, until there is a `grid` to change.
    edits: Vec<(Collider, ColliderEdit)>,
}

#[derive(Clone, Copy)]
pub(crate) enum ColliderEdit {
    Insert,
    Remove,
}

impl Colliders {
    #[inline]
    pub fn expire(&mut self) {
        self.grid.expire();
        self.step_blockers.expire();
        self.edits.clear();
    }

    pub fn edit(&mut self, collider: Collider, edit: ColliderEdit) {
        match self.grid.get_mut() {
            Some(grid) => grid.edit(collider, edit),
            None => self.edits.push((collider, edit)),
        }
    }

    /// Must come before [`Self::over`].
    #[inline]
    pub fn refresh(&self, queries: &SpatialQueries, library: &Library) {
        self.grid.get_or_build(|grid| {
            grid.clear();
            queries.each_collider(library, None, |collider| grid.add(collider));
            self.edits.iter().for_each(|&(collider, edit)| grid.edit(collider, edit));
        });
    }

    /// The same for Decide and the grid motor, which come before any edit.
    #[inline]
    pub fn refresh_for_steps(&self, queries: &SpatialQueries, library: &Library) {
        if self.grid.get().is_none() {
            self.step_blockers.get_or_build(|grid| {
                grid.clear();
                let among = Some(library.tables.step_blockers);
                queries.each_collider(library, among, |collider| grid.add(collider));
            });
        }
    }

    #[inline]
    fn fresh(&self) -> Option<&ColliderGrid> {
        self.grid.get().or_else(|| self.step_blockers.get())
    }

    /// The cells that those with one of some tags overlap, in no particular order.
    pub fn cells_under(&self, tags: TagSet) -> impl Iterator<Item = IVec2> {
        let cells = self.fresh().into_iter().flat_map(|grid| &grid.cells);
        cells.filter(move |(_, list)| list.tags.meets(tags)).map(|(&cell, _)| cell)
    }

    /// The colliders that overlap a cell, in no particular order.
    #[inline]
    pub fn over(&self, cell: IVec2) -> impl Iterator<Item = &Collider> {
        self.list(cell, |_| true)
    }

    /// Of those, at least all that block, or are blocked by, something with these tags.
    pub fn against(
        &self,
        cell: IVec2,
        tags: TagSet,
        blocked_by: TagSet,
    ) -> impl Iterator<Item = &Collider> {
        self.list(cell, move |list| list.tags.meets(blocked_by) || list.blocked_by.meets(tags))
    }

    #[inline]
    fn list(
        &self,
        cell: IVec2,
        matters: impl Fn(&CellColliders) -> bool,
    ) -> impl Iterator<Item = &Collider> {
        let grid = self.fresh();
        let list = grid.and_then(|grid| grid.cells.get(&cell)).filter(|list| matters(list));
        let entry = move |index: Option<u32>| Some(grid?.entries[index? as usize]);
        std::iter::successors(list.and_then(|list| entry(list.last)), move |last| entry(last.1))
            .filter_map(move |(collider, _)| grid?.all[collider as usize].as_ref())
    }
}

/// The colliders, with a linked list of those over each cell.
#[derive(Default)]
struct ColliderGrid {
    /// `None` once removed.
    all: Vec<Option<Collider>>,
    cells: FxHashMap<IVec2, CellColliders>,
    /// One of `all`, and the entry before it in its cell.
    entries: Vec<(u32, Option<u32>)>,
    /// Where the first `indexed` of `all` are. Only removal needs it.
    index: FxHashMap<ColliderKey, SmallVec<[u32; 2]>>,
    indexed: usize,
}

impl ColliderGrid {
    fn clear(&mut self) {
        self.all.clear();
        self.cells.clear();
        self.entries.clear();
        self.index.clear();
        self.indexed = 0;
    }

    fn edit(&mut self, collider: Collider, edit: ColliderEdit) {
        match edit {
            ColliderEdit::Insert => self.add(collider),
            ColliderEdit::Remove => self.remove(collider),
        }
    }

    fn add(&mut self, collider: Collider) {
        for cell in collider.cells() {
            let list = self.cells.entry(cell).or_default();
            list.tags |= collider.tags;
            list.blocked_by |= collider.blocked_by;
            let before = list.last.replace(self.entries.len() as u32);
            self.entries.push((self.all.len() as u32, before));
        }
        self.all.push(Some(collider));
    }

    fn remove(&mut self, collider: Collider) {
        for (place, known) in self.all.iter().enumerate().skip(self.indexed) {
            if let Some(known) = known {
                self.index.entry(known.key()).or_default().push(place as u32);
            }
        }
        self.indexed = self.all.len();
        if let Some(place) = self.index.get_mut(&collider.key()).and_then(SmallVec::pop) {
            self.all[place as usize] = None;
        }
    }
}
