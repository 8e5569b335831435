//! The same chase on rapier, with its default settings and Sidle's tick.

use glam::{Vec2, Vec3Swizzles};
use sidle::Form;

use super::{Chaser, Engine};
use crate::levels::Arena;
use crate::timing::Workload;

const TICK: f32 = 0.02;
/// As in `zombie.ron` and `boulder.ron`.
const ZOMBIE_SPEED: f32 = 2.5;
const BOULDER_FORCE: f32 = 6.0;
const FRICTION: f32 = 0.6;

pub fn all(arena: &Arena, chasers: &[Chaser]) -> [Box<dyn Engine>; 2] {
    [Box::new(Rapier3d::new(arena, chasers)), Box::new(Rapier2d::new(arena, chasers))]
}

/// The walls, and the player's cell.
fn obstacles(arena: &Arena) -> impl Iterator<Item = Vec2> {
    let walls = arena.cells().zip(&arena.walls).filter_map(|(cell, &wall)| wall.then_some(cell));
    walls.chain([arena.centre()]).map(|cell| cell.as_vec2())
}

/// Capsules that can't tip and spheres that roll, on a floor under gravity.
struct Rapier3d {
    world: rapier3d::prelude::PhysicsWorld,
    bodies: Vec<(rapier3d::prelude::RigidBodyHandle, Chaser)>,
    target: Vec2,
}

impl Rapier3d {
    fn new(arena: &Arena, chasers: &[Chaser]) -> Self {
        use rapier3d::prelude::*;
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = TICK;
        // Frictions are averaged. As in Sidle, only a boulder and the floor have any between them.
        let half = arena.side as f32 / 2.0;
        let floor = ColliderBuilder::cuboid(half + 1.0, 0.5, half + 1.0).friction(2.0 * FRICTION);
        world.insert_collider(floor.translation(Vec3::new(half, -0.5, half)), None);
        for at in obstacles(arena) {
            let wall = ColliderBuilder::cuboid(0.5, 4.0, 0.5).friction(0.0);
            world.insert_collider(wall.translation(Vec3::new(at.x, 3.0, at.y)), None);
        }
        let bodies = Vec::from_iter(chasers.iter().map(|&chaser| {
            let body = RigidBodyBuilder::dynamic().translation(chaser.centre);
            let (body, shape) = match chaser.form {
                Form::Ball => (body, ColliderBuilder::ball(chaser.radius)),
                Form::Upright => (
                    body.lock_rotations(),
                    ColliderBuilder::capsule_y(0.5 - chaser.radius, chaser.radius)
                        .friction_combine_rule(CoefficientCombineRule::Min),
                ),
            };
            (world.insert(body, shape.mass(1.0).friction(0.0)).0, chaser)
        }));
        Self { world, bodies, target: arena.centre().as_vec2() }
    }
}

impl Workload for Rapier3d {
    fn tick(&mut self) {
        for (handle, chaser) in &self.bodies {
            let body = &mut self.world.bodies[*handle];
            let way = (self.target - body.translation().xz()).normalize_or_zero().extend(0.0).xzy();
            match chaser.form {
                Form::Upright => {
                    body.set_linvel((way * ZOMBIE_SPEED).with_y(body.linvel().y), true)
                }
                Form::Ball => {
                    body.reset_forces(false);
                    body.add_force(way * BOULDER_FORCE, true);
                }
            }
        }
        self.world.step();
    }
}

impl Engine for Rapier3d {
    fn name(&self) -> &'static str {
        "rapier3d"
    }

    fn chasers(&self) -> Vec<Chaser> {
        self.bodies
            .iter()
            .map(|&(handle, chaser)| Chaser {
                centre: self.world.bodies[handle].translation(),
                ..chaser
            })
            .collect()
    }
}

/// Circles seen from above. With no floor to roll on, a boulder is given a rolling ball's 5F/7m.
struct Rapier2d {
    world: rapier2d::prelude::PhysicsWorld,
    bodies: Vec<(rapier2d::prelude::RigidBodyHandle, Chaser)>,
    target: Vec2,
}

impl Rapier2d {
    fn new(arena: &Arena, chasers: &[Chaser]) -> Self {
        use rapier2d::prelude::*;
        let mut world = PhysicsWorld::new();
        (world.integration_parameters.dt, world.gravity) = (TICK, Vec2::ZERO);
        for at in obstacles(arena) {
            world.insert_collider(
                ColliderBuilder::cuboid(0.5, 0.5).friction(0.0).translation(at),
                None,
            );
        }
        let bodies = Vec::from_iter(chasers.iter().map(|&chaser| {
            let body = RigidBodyBuilder::dynamic().translation(chaser.centre.xz()).lock_rotations();
            (
                world.insert(body, ColliderBuilder::ball(chaser.radius).mass(1.0).friction(0.0)).0,
                chaser,
            )
        }));
        Self { world, bodies, target: arena.centre().as_vec2() }
    }
}

impl Workload for Rapier2d {
    fn tick(&mut self) {
        for (handle, chaser) in &self.bodies {
            let body = &mut self.world.bodies[*handle];
            let way = (self.target - body.translation()).normalize_or_zero();
            match chaser.form {
                Form::Upright => body.set_linvel(way * ZOMBIE_SPEED, true),
                Form::Ball => {
                    body.reset_forces(false);
                    body.add_force(way * (BOULDER_FORCE * 5.0 / 7.0), true);
                }
            }
        }
        self.world.step();
    }
}

impl Engine for Rapier2d {
    fn name(&self) -> &'static str {
        "rapier2d"
    }

    fn chasers(&self) -> Vec<Chaser> {
        self.bodies
            .iter()
            .map(|&(handle, chaser)| Chaser {
                centre: self.world.bodies[handle].translation().extend(0.5).xzy(),
                ..chaser
            })
            .collect()
    }
}
