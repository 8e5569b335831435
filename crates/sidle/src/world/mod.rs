//! Indexes of where things are.
//!
//! Invariant: all of these are caches. Each can be rebuilt from components, and no answer
//! depends on what one happens to hold.

mod actor;
pub(crate) mod attachments;
pub(crate) mod caches;
mod census;
mod collider_grid;
mod lazy;
mod listing;
pub(crate) mod record;
pub(crate) mod roster;
mod spawn_names;

pub(crate) mod colliders;
pub(crate) mod exceptions;
pub(crate) mod ground;
pub(crate) mod line_of_sight;
pub(crate) mod neighbours;
pub(crate) mod occupancy;
pub(crate) mod paths;
pub(crate) mod physiques;
pub(crate) mod profiles;
pub(crate) mod queries;
pub(crate) mod room;
pub(crate) mod side_view;
pub(crate) mod sleepers;
pub(crate) mod terrain;
pub(crate) mod walker;
pub(crate) mod wall_actors;

use bevy_ecs::entity::Entity;
use glam::IVec2;

use self::attachments::Attachments;
use self::colliders::{Collider, ColliderEdit, Colliders};
use self::exceptions::Exceptions;
use self::neighbours::Neighbours;
use self::occupancy::Occupancy;
use self::paths::Paths;
use self::room::SearchCache;
use self::side_view::SideView;
use self::sleepers::Sleepers;
use crate::compile::{Library, Mode};
use crate::model::{Segment, Tail};

pub use self::actor::Actor;

pub(crate) struct Space {
    pub occupancy: Occupancy,
    pub colliders: Colliders,
    pub exceptions: Exceptions,
    pub neighbours: Neighbours,
    pub paths: Paths,
    /// The same with [obstacles](Mode::is_obstacle) as walls too, while there are any.
    pub detours: Paths,
    pub side_view: SideView,
    pub searches: SearchCache,
    pub attachments: Attachments,
    pub sleepers: Sleepers,
    pub stale_physiques: physiques::StalePhysiques,
    /// Those whose step in this tick is into a cell that another is leaving. Decide lists them for Move.
    pub followers: Vec<Entity>,
}

impl Space {
    pub fn new(library: &Library) -> Self {
        let occupancy = Occupancy::new(library.map(), library.tables.palette.clone());
        let mut neighbours = Neighbours::default();
        neighbours.expect(None);
        Self {
            occupancy,
            colliders: Colliders::default(),
            exceptions: Exceptions::default(),
            neighbours,
            paths: Paths::default(),
            detours: Paths::default(),
            side_view: SideView::default(),
            searches: SearchCache::default(),
            attachments: Attachments::default(),
            sleepers: Sleepers::default(),
            stale_physiques: Default::default(),
            followers: Vec::new(),
        }
    }

    /// Things have moved, so the indexes that are built on demand must be built again.
    #[inline]
    pub fn expire(&mut self) {
        self.colliders.expire();
        self.neighbours.expire();
        self.searches.forget();
    }

    /// Shows what an action has done to a body, before its components do.
    pub fn edit_collider(&mut self, collider: Collider, edit: ColliderEdit) {
        self.searches.note(collider.cells());
        self.colliders.edit(collider, edit);
    }

    /// Puts a Cell actor and its segments on the grid.
    pub fn put(&mut self, library: &Library, mode: &Mode, cell: IVec2, tail: Option<&Tail>) {
        self.searches.note(mode.mobility().square(cell));
        self.occupancy.put_square(cell, mode);
        self.put_segments(library, tail.into_iter().flat_map(Tail::segments));
    }

    pub fn put_segments(&mut self, library: &Library, segments: impl Iterator<Item = Segment>) {
        for cell in segments.map(Segment::cell) {
            self.searches.note([cell]);
            self.occupancy.put(cell, library.tables.segment);
        }
    }

    /// Moves a Cell actor's tail up behind a head that has just left `left`.
    pub fn drag(&mut self, library: &Library, tail: &mut Tail, left: Segment) {
        if let Some(last) = tail.step(left) {
            self.occupancy.lift(last.cell(), library.tables.segment);
            self.occupancy.put(left.cell(), library.tables.segment);
        }
    }

    /// Takes a Cell actor and its segments off the grid.
    pub fn lift(&mut self, library: &Library, mode: &Mode, cell: IVec2, tail: Option<&Tail>) {
        self.searches.note(mode.mobility().square(cell));
        self.occupancy.lift_square(cell, mode);
        self.lift_segments(library, tail.into_iter().flat_map(Tail::segments));
    }

    pub fn lift_segments(&mut self, library: &Library, segments: impl Iterator<Item = Segment>) {
        for cell in segments.map(Segment::cell) {
            self.searches.note([cell]);
            self.occupancy.lift(cell, library.tables.segment);
        }
    }
}
