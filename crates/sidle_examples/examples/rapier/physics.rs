//! Rapier as Sidle's motor and space. A cell is a metre, and the floor is the XZ plane.

use bevy_ecs::prelude::*;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, QueryFilter, Ray, RigidBodyBuilder,
    RigidBodyHandle, TriMeshFlags,
};
use sidle::{Asker, Body, Form, HostMotor, HostSpace, Intent, Library, Pose, SpaceMut};

/// How far above its feet an actor looks from, and at.
const EYE: f32 = 0.9;

pub struct Physics(pub PhysicsWorld);

#[derive(Component)]
pub struct Rigid(RigidBodyHandle);

impl Physics {
    /// A square of triangles round the origin.
    pub fn with_terrain(height: impl Fn(Vec2) -> f32) -> Result<Self> {
        const SIDE: u32 = 61;
        let corner = |index: u32| Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) - 30.0;
        let vertices = (0..SIDE * SIDE).map(corner).map(|at| lifted(at, height(at)));
        let squares = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
        let triangles =
            squares.flat_map(|a| [[a, a + SIDE, a + 1], [a + 1, a + SIDE, a + SIDE + 1]]);
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
        let mesh =
            ColliderBuilder::trimesh_with_flags(vertices.collect(), triangles.collect(), flags)?;
        let mut world = PhysicsWorld::new();
        // Continuous collision detection stops a fast ball at the seams between triangles.
        world.integration_parameters.max_ccd_substeps = 0;
        world.insert_collider(mesh.friction(1.0), None);
        Ok(Self(world))
    }

    pub fn add_wall(&mut self, centre: Vec2, half: Vec2) {
        self.0.insert_collider(
            ColliderBuilder::cuboid(half.x, 2.0, half.y).translation(lifted(centre, 0.0)),
            None,
        );
    }

    /// How far a ray goes before it hits the scenery, as a share of `way`.
    fn cast(&self, from: Vec3, way: Vec3) -> Option<f32> {
        Some(self.0.cast_ray(&Ray::new(from, way), 1.0, true, QueryFilter::only_fixed())?.1)
    }

    fn ground(&self, at: Vec2) -> f32 {
        self.cast(lifted(at, 50.0), Vec3::Y * -100.0).map_or(0.0, |share| 50.0 - 100.0 * share)
    }
}

impl HostSpace for Physics {
    fn is_clear(&self, asker: Asker, target: Vec2) -> bool {
        let eye = lifted(asker.pose.at, asker.pose.height + EYE);
        self.cast(eye, lifted(target, self.ground(target) + EYE) - eye).is_none()
    }

    fn is_free(&self, asker: Asker, place: Vec2) -> bool {
        self.is_clear(asker, place)
    }

    fn supports(&self, asker: Asker) -> bool {
        asker.pose.height - self.ground(asker.pose.at) < 0.1
    }
}

fn lifted(at: Vec2, height: f32) -> Vec3 {
    Vec3::new(at.x, height, at.y)
}

type Unbuilt = (With<HostMotor>, Without<Rigid>);

/// Gives each new actor a rigid body, as its behaviour describes it.
pub fn build(
    new: Query<(Entity, &Body, &Pose), Unbuilt>,
    mut physics: SpaceMut<Physics>,
    mut commands: Commands,
) {
    let Some(Physics(world)) = physics.get() else { return };
    for (entity, Body { physique, momentum }, pose) in &new {
        let body = RigidBodyBuilder::dynamic()
            .translation(lifted(pose.at, pose.height + physique.tallness() / 2.0))
            .linvel(lifted(momentum.velocity, 0.0))
            .gravity_scale(physique.gravity / 9.81)
            .linear_damping(physique.drag)
            .can_sleep(false);
        let (body, collider) = match physique.form {
            Form::Ball => {
                (body, ColliderBuilder::ball(physique.radius).friction(physique.friction))
            }
            // Its speed is set on each tick, and friction would only take from that.
            Form::Upright => {
                let capsule =
                    ColliderBuilder::capsule_y((0.5 - physique.radius).max(0.0), physique.radius);
                (body.lock_rotations(), capsule.friction(0.0))
            }
        };
        let collider = collider.mass(physique.mass).restitution(physique.bounce);
        let (handle, _) =
            world.insert(body, collider.friction_combine_rule(CoefficientCombineRule::Min));
        commands.entity(entity).insert(Rigid(handle));
    }
}

/// Intents in, one step, poses out. It never says that anything was blocked.
pub fn step(
    mut actors: Query<(&Rigid, &Intent, &Body, &mut Pose)>,
    library: Res<Library>,
    mut physics: SpaceMut<Physics>,
) {
    let Some(Physics(world)) = physics.get() else { return };
    for (rigid, intent, Body { physique, momentum }, pose) in &actors {
        let body = &mut world.bodies[rigid.0];
        if body.translation().xz() != pose.at {
            body.set_translation(lifted(pose.at, pose.height + physique.tallness() / 2.0), true);
        }
        let (along, up) =
            (body.linvel().xz(), if momentum.rise > 0.0 { momentum.rise } else { body.linvel().y });
        let (along, force) = match (*intent, physique.form) {
            (Intent::Velocity(velocity), _) => (velocity, Vec2::ZERO),
            (Intent::Stand, Form::Upright) => (Vec2::ZERO, Vec2::ZERO),
            (Intent::Stand, Form::Ball) => (along, Vec2::ZERO),
            (Intent::Force { force, max_speed }, _) => (along.clamp_length_max(max_speed), force),
        };
        body.set_linvel(lifted(along, up), true);
        body.reset_forces(true);
        body.add_force(lifted(force, 0.0), true);
    }
    world.integration_parameters.dt = library.tick_seconds();
    world.step();
    for (rigid, _, body, mut pose) in &mut actors {
        let centre = world.bodies[rigid.0].translation();
        (pose.at, pose.height) = (centre.xz(), centre.y - body.physique.tallness() / 2.0);
    }
}

/// Takes away the rigid body of an actor that despawns.
pub fn demolish(gone: On<Remove<Rigid>>, rigids: Query<&Rigid>, mut physics: SpaceMut<Physics>) {
    if let Some((Physics(world), rigid)) = physics.get().zip(rigids.get(gone.entity).ok()) {
        world.remove_body(rigid.0);
    }
}
