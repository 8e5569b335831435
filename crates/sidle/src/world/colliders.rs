//! The cells that bodies overlap, for Cell actors to look up.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{Outline, TagSet, cell_of, limits};

use super::collider_grid::ColliderGrid;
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

    /// Whether it reaches into something `tallness` tall whose feet are at `height`.
    pub fn reaches(&self, height: f32, tallness: f32) -> bool {
        self.height < height + tallness && height < self.height + self.tallness
    }
}

#[derive(Default)]
pub(crate) struct Colliders {
    /// Those that can block someone, or that a body can block.
    solid: Lazy<ColliderGrid>,
    /// With the others too, such as shots. Only a search for an empty cell needs them.
    all: Lazy<ColliderGrid>,
    /// What actions have changed, which components don't show yet.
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
        self.solid.expire();
        self.all.expire();
        self.edits.clear();
    }

    pub fn edit(&mut self, collider: Collider, edit: ColliderEdit) {
        for grid in [self.solid.get_mut(), self.all.get_mut()].into_iter().flatten() {
            grid.edit(collider, edit);
        }
        self.edits.push((collider, edit));
    }

    /// Must come before [`Self::over`] and [`Self::against`].
    #[inline]
    pub fn refresh(&self, queries: &SpatialQueries, library: &Library) {
        if self.all.get().is_none() {
            self.solid.get_or_build(|grid| self.fill(grid, queries, library, |mode| mode.is_solid));
        }
    }

    /// The same, but those then know of every body.
    pub fn refresh_all(&self, queries: &SpatialQueries, library: &Library) {
        self.all.get_or_build(|grid| self.fill(grid, queries, library, |_| true));
    }

    fn fill(
        &self,
        grid: &mut ColliderGrid,
        queries: &SpatialQueries,
        library: &Library,
        wanted: fn(&Mode) -> bool,
    ) {
        grid.clear();
        queries.each_collider(library, wanted, |collider| grid.all.push(Some(collider)));
        grid.link_all();
        self.edits.iter().for_each(|&(collider, edit)| grid.edit(collider, edit));
    }

    #[inline]
    fn fresh(&self) -> Option<&ColliderGrid> {
        self.all.get().or_else(|| self.solid.get())
    }

    /// The cells that those with one of some tags overlap, in no particular order and some more than once.
    pub fn cells_under(&self, tags: TagSet) -> impl Iterator<Item = IVec2> {
        self.fresh().into_iter().flat_map(move |grid| grid.cells_under(tags))
    }

    /// The colliders that overlap a cell, in no particular order.
    #[inline]
    pub fn over(&self, cell: IVec2) -> impl Iterator<Item = &Collider> {
        self.fresh().into_iter().flat_map(move |grid| grid.over(cell, None))
    }

    /// Of those, at least all that block, or are blocked by, something with these tags.
    pub fn against(
        &self,
        cell: IVec2,
        tags: TagSet,
        blocked_by: TagSet,
    ) -> impl Iterator<Item = &Collider> {
        self.fresh().into_iter().flat_map(move |grid| grid.over(cell, Some((tags, blocked_by))))
    }
}
