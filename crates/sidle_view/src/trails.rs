//! Gathers the paths that actors take.
//!
//! Invariant: the work of a tick and the memory used are bounded, whatever the level and the run.

use std::collections::HashSet;

use bevy_ecs::prelude::*;
use sidle::{ActorView, Library, Vec2};

use crate::{Appearance, Figure, Path, PathKind, Viewport, scene};

/// How many actors are followed.
const ACTORS: usize = 256;
/// How many corners are kept for each; the earliest go first.
const CORNERS: usize = 4096;
/// A body's path has no corners closer than this, in cells.
const MIN_SPACING: f32 = 0.2;

/// The paths so far of the actors that have been seen in a viewport. One that goes takes its path with it.
pub struct Trails {
    viewport: Viewport,
    trails: Vec<Trail>,
    followed: HashSet<Entity>,
    /// Ticks until the next look for newcomers.
    wait: u32,
}

struct Trail {
    entity: Entity,
    at: Vec2,
    paths: Vec<Path>,
    corners: usize,
}

impl Trails {
    /// Starts from where the actors are now.
    pub fn new(world: &World, viewport: Viewport) -> Self {
        let mut trails = Self { viewport, trails: Vec::new(), followed: HashSet::new(), wait: 0 };
        trails.record(world);
        trails
    }

    /// Notes where the actors are. Call it after each tick.
    pub fn record(&mut self, world: &World) {
        let Some(library) = world.get_resource::<Library>() else { return };
        if self.wait == 0 && self.trails.len() < ACTORS {
            // The more there are to look through, the less often it looks.
            self.wait = 1 + world.entities().len() / 64;
            let movers = scene::actors_in(world, self.viewport).into_iter().rev();
            let newcomers = movers
                .filter(|actor| {
                    actor.behaviour().can_move() && self.followed.insert(actor.entity())
                })
                .map(|actor| Trail {
                    entity: actor.entity(),
                    at: actor.pose().at,
                    paths: Vec::new(),
                    corners: 0,
                });
            self.trails.extend(newcomers.take(ACTORS - self.trails.len()));
        }
        self.wait = self.wait.saturating_sub(1);
        self.trails.retain_mut(|trail| {
            let actor = ActorView::of(world, trail.entity);
            match actor {
                Some(actor) if actor.is_hidden() => {}
                Some(actor) => trail.extend(actor, library),
                None => _ = self.followed.remove(&trail.entity),
            }
            actor.is_some()
        });
    }

    /// Each unbroken stretch, players' last. A teleport, or a step across the edge, starts another.
    /// They end under these figures, which between ticks are short of their places.
    pub(crate) fn paths_to(&self, figures: &[Figure]) -> Vec<Path> {
        let mut paths = Vec::new();
        for trail in self.trails.iter().rev().filter(|trail| !trail.paths.is_empty()) {
            paths.extend_from_slice(&trail.paths);
            let figure = figures.iter().find(|figure| figure.entity == trail.entity);
            let end = paths.last_mut().and_then(|path| path.points.last_mut());
            if let Some((end, figure)) = end.zip(figure) {
                *end = figure.pose.at;
            }
        }
        paths
    }
}

impl Trail {
    fn extend(&mut self, actor: ActorView, library: &Library) {
        let at = actor.pose().at;
        let stride = at.distance(std::mem::replace(&mut self.at, at));
        let jumped = actor.is_discontinuity(stride);
        match self.paths.last_mut().filter(|_| !jumped).map(|path| &mut path.points) {
            Some(_) if stride == 0.0 => return,
            Some(points) => match points[..] {
                [.., before, ref mut last] if is_needless(before, *last, at) => return *last = at,
                _ => points.push(at),
            },
            None => {
                let color = Appearance::of(actor, library.catalog()).color;
                let on_grid = actor.body().is_none();
                self.paths.push(Path { color, kind: PathKind::Past, on_grid, points: vec![at] });
            }
        }
        self.corners += 1;
        if self.corners > CORNERS {
            self.forget(CORNERS / 4);
        }
    }

    fn forget(&mut self, mut corners: usize) {
        self.corners -= corners;
        self.paths.retain_mut(|path| {
            corners -= path.points.drain(..corners.min(path.points.len())).len();
            !path.points.is_empty()
        });
    }
}

fn is_needless(before: Vec2, corner: Vec2, after: Vec2) -> bool {
    let (into, out) = (corner - before, after - corner);
    into.length() < MIN_SPACING || (into.perp_dot(out) == 0.0 && into.dot(out) > 0.0)
}
