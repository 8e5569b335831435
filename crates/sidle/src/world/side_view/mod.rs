//! The map seen from the side: what its tiles do to a box, and the ways that a box can take over them.
//!
//! Invariant: graphs and fields are caches. A flight that has begun is kept by its box.

mod build;
mod field;
mod fixtures;
mod flights;
pub(crate) mod geometry;
mod goals;
mod graph;
pub(crate) mod gravity;
mod navigator;
mod planner;
mod preview;
mod surfaces;
pub(crate) mod tiles;

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::IVec2;
use sidle_format::Map;

pub(crate) use self::build::Build;
pub(crate) use self::fixtures::{Fixture, Fixtures};
pub(crate) use self::goals::{Quarry, covers};
pub(crate) use self::navigator::{Errand, Navigator, Stance};
use self::planner::Planner;
use self::tiles::Tiles;

/// So many builds keep their graphs.
const MOST_BUILDS: usize = 256;

/// The ways of every build that has asked for one.
#[derive(Default)]
pub(crate) struct SideView {
    planners: Mutex<Vec<Planner>>,
    fixtures: Fixtures,
    now: u32,
}

/// One thread's turn at them.
pub(crate) struct Planners<'a> {
    all: MutexGuard<'a, Vec<Planner>>,
    map: &'a Map,
    fixtures: &'a Fixtures,
    now: u32,
}

impl SideView {
    pub fn begin_tick(&mut self, tick: u32) {
        self.now = tick;
    }

    pub fn tile_changed(&mut self, cell: IVec2) {
        let planners = self.planners.get_mut().unwrap_or_else(PoisonError::into_inner);
        planners.retain_mut(|planner| planner.note_change(cell));
    }

    /// `gather` lists the fixtures as they are now.
    pub fn place_fixtures(&mut self, gather: impl FnOnce(&mut Vec<Fixture>)) {
        for cell in self.fixtures.replace(gather) {
            self.tile_changed(cell);
        }
    }

    /// A thread must have only one at a time.
    pub fn planners<'a>(&'a self, map: &'a Map) -> Planners<'a> {
        let all = self.planners.lock().unwrap_or_else(PoisonError::into_inner);
        Planners { all, map, fixtures: &self.fixtures, now: self.now }
    }
}

impl Planners<'_> {
    #[inline]
    pub fn navigator(&mut self, build: &Build) -> Navigator<'_> {
        let index =
            self.all.iter().position(|planner| planner.build == *build).unwrap_or_else(|| {
                if self.all.len() == MOST_BUILDS {
                    self.all.remove(0);
                }
                self.all.push(Planner::new(*build));
                self.all.len() - 1
            });
        let fixtures = Some(self.fixtures).filter(|fixtures| !fixtures.is_empty());
        let tiles = Tiles { fixtures, ..Tiles::new(self.map, build.blocked_by) };
        self.all[index].navigator(tiles, self.now)
    }
}
