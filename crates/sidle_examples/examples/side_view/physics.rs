//! Rapier's character controller as Sidle's motor. A cell is a metre, and y points down, as on the map.

use rapier2d::control::{CharacterLength, KinematicCharacterController};
use rapier2d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld, QueryFilter};
use sidle::prelude::*;
use sidle::{Body, BoxShape};

/// What the controller keeps between a box and all else.
const GAP: f32 = 0.01;

#[derive(Resource)]
pub struct Physics(PhysicsWorld);

#[derive(Component)]
pub struct Character {
    collider: ColliderHandle,
    /// How fast it falls. Gravity is a character controller's own business.
    fall: f32,
}

impl Physics {
    /// One collider for each run of walls in a row, so that a floor has no seams.
    pub fn of(map: &Map) -> Self {
        let mut world = PhysicsWorld::new();
        let is_wall = |&cell: &IVec2| map.tile(cell).is_some_and(|it| it.tags.meets(TagSet::WALL));
        let walls = Vec::from_iter((0..map.cells().len()).map(|at| map.cell(at)).filter(is_wall));
        for run in walls.chunk_by(|&a, &b| a + IVec2::X == b) {
            let middle = (run[0] + run[run.len() - 1]).as_vec2() / 2.0;
            let wall = ColliderBuilder::cuboid(run.len() as f32 / 2.0, 0.5).translation(middle);
            world.insert_collider(wall, None);
        }
        Self(world)
    }
}

/// From a box's pose, which is half a cell above its feet, to its middle, were it a gap higher.
fn to_middle(shape: &BoxShape) -> Vec2 {
    Vec2::Y * (0.5 - shape.size.y / 2.0 - GAP)
}

/// Takes over each new box, as its behaviour describes it.
pub fn build(
    added: On<Add<Actor>>,
    boxes: Query<(&BoxShape, &Pose)>,
    mut physics: ResMut<Physics>,
    mut commands: Commands,
) {
    let Ok((shape, pose)) = boxes.get(added.entity) else { return };
    let outline = ColliderBuilder::cuboid(shape.size.x / 2.0, shape.size.y / 2.0);
    let collider = physics.0.insert_collider(outline.translation(pose.at + to_middle(shape)), None);
    commands.entity(added.entity).insert((HostMotor, Character { collider, fall: 0.0 }));
}

pub fn demolish(gone: On<Remove<Character>>, all: Query<&Character>, mut physics: ResMut<Physics>) {
    if let Ok(character) = all.get(gone.entity) {
        physics.0.remove_collider(character.collider);
    }
}

/// Intents in, poses out. It never says that anything was blocked, or at a ledge.
pub fn step(
    mut boxes: Query<(&mut Character, &Intent, &Body, &BoxShape, &mut Pose)>,
    library: Res<Library>,
    physics: ResMut<Physics>,
) {
    let (Physics(world), seconds) = (physics.into_inner(), library.tick_seconds());
    let keeping = |gap| KinematicCharacterController {
        up: Vec2::NEG_Y,
        offset: CharacterLength::Absolute(gap),
        snap_to_ground: None,
        ..KinematicCharacterController::default()
    };
    // Its queries go by the broad phase, which a step brings up to date.
    world.step();
    for (mut character, intent, body, shape, mut pose) in &mut boxes {
        let across = if let Intent::Velocity(velocity) = intent { velocity.x } else { 0.0 };
        let faster = (character.fall + body.physique.gravity * seconds).min(shape.max_fall);
        let down = (character.fall + faster) / 2.0;
        let (collider, others) =
            (character.collider, QueryFilter::new().exclude_collider(character.collider));
        // One axis at a time, and across with less of a gap. Or the controller now and then takes the
        // floor for an obstacle and stops for a tick, which Sidle would rightly call `Blocked`.
        for (velocity, gap) in [(Vec2::X * across, GAP / 2.0), (Vec2::Y * down, GAP)] {
            let (own, queries) =
                (&world.colliders[collider], world.query_pipeline_with_filter(others));
            let way = velocity * seconds;
            let went = keeping(gap).move_shape(
                seconds,
                &queries,
                own.shape(),
                own.position(),
                way,
                |_| {},
            );
            character.fall = if went.grounded { 0.0 } else { faster };
            pose.at += went.translation;
            world.colliders[collider].set_translation(pose.at + to_middle(shape));
        }
    }
}
