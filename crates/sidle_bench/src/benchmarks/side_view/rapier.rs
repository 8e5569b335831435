//! The same walkers on rapier2d's kinematic character controller.
//!
//! Each run of tiles in a row is one collider. Platforms are solid, which is no more work, and
//! makes no difference to a walker. The controller is spared slopes, steps and snapping.

use glam::Vec2;
use rapier2d::control::KinematicCharacterController;
use rapier2d::prelude::*;

use super::Storeys;
use crate::timing::Workload;

const TICK: f32 = 0.02;
/// As in `walker.ron`.
const SPEED: f32 = 2.0;
const GRAVITY: f32 = 40.0;
const MAX_FALL: f32 = 25.0;

struct Walker {
    /// Only where walkers block one another.
    collider: Option<ColliderHandle>,
    at: Vec2,
    velocity: Vec2,
}

pub struct Walkers {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    shape: Cuboid,
    walkers: Vec<Walker>,
}

impl Walkers {
    pub fn new(map: &Storeys, count: usize, block_one_another: bool) -> Self {
        let (mut world, half) = (PhysicsWorld::new(), Vec2::new(0.4, 0.45));
        let mut block = |min: Vec2, size: Vec2| {
            let collider = ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0);
            world.insert_collider(collider.translation(min - 0.5 + size / 2.0), None);
        };
        for (y, row) in map.0.iter().enumerate() {
            let is_solid = |x: usize| row[x] != '.' && (row[x] != 'H' || map.0[y - 1][x] != 'H');
            let columns: Vec<_> = (0..row.len()).filter(|&x| is_solid(x)).collect();
            for run in columns.chunk_by(|a, b| a + 1 == *b) {
                block(Vec2::new(run[0] as f32, y as f32), Vec2::new(run.len() as f32, 1.0));
            }
        }
        for x in [-1.0, map.0[0].len() as f32] {
            block(Vec2::new(x, 0.0), Vec2::new(1.0, map.0.len() as f32));
        }
        let walkers = Vec::from_iter(map.places().iter().take(count).map(|cell| {
            let at = cell.as_vec2() + Vec2::Y * 0.03;
            let collider = ColliderBuilder::cuboid(half.x, half.y).translation(at);
            let collider = block_one_another.then(|| world.insert_collider(collider, None));
            Walker { collider, at, velocity: Vec2::X * SPEED }
        }));
        world.step();
        let controller = KinematicCharacterController {
            up: Vec2::NEG_Y,
            snap_to_ground: None,
            ..Default::default()
        };
        Self { world, controller, shape: Cuboid::new(half), walkers }
    }
}

impl Workload for Walkers {
    fn tick(&mut self) {
        for Walker { collider, at, velocity } in &mut self.walkers {
            let filter = QueryFilter { exclude_collider: *collider, ..QueryFilter::default() };
            let queries = self.world.query_pipeline_with_filter(filter);
            velocity.y = (velocity.y + GRAVITY * TICK).min(MAX_FALL);
            let (way, pose) = (*velocity * TICK, Pose::from_translation(*at));
            let moved = self.controller.move_shape(TICK, &queries, &self.shape, &pose, way, |_| {});
            *at += moved.translation;
            if moved.translation.x / way.x < 0.1 {
                velocity.x = -velocity.x;
            }
            if moved.grounded {
                velocity.y = 0.0;
            }
            if let Some(collider) = *collider {
                self.world.colliders[collider].set_translation(*at);
            }
        }
        // Only colliders that have moved need the world's index brought up to date.
        if self.walkers.first().is_some_and(|walker| walker.collider.is_some()) {
            self.world.step();
        }
    }
}
