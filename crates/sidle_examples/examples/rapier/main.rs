//! The same behaviour files on rapier's rigid bodies, over mesh terrain, with no tile map.

mod physics;
#[cfg(test)]
mod tests;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle::{HostMotor, Loader, Phase, Pose, SidleWorld, Tags};

use self::physics::Physics;

struct Game {
    world: World,
    /// Decide, the physics, Observe and React. The built-in motors never run.
    schedules: [Schedule; 4],
}

impl Game {
    fn new(physics: Physics, player: Vec2) -> Result<Self> {
        let mut world = World::new();
        world.start_level(Loader::default().empty_level(env!("CARGO_MANIFEST_DIR"), 50))?;
        world.set_space(physics).add_observer(physics::demolish);
        world.spawn((Pose::at(player.x, player.y), Tags::PLAYER));
        let motor = (physics::build, physics::step).chain();
        let schedules =
            [Phase::Decide.systems(), motor, Phase::Observe.systems(), Phase::React.systems()];
        let schedules = schedules.map(|systems| {
            let mut schedule = Schedule::default();
            schedule.add_systems(systems);
            schedule
        });
        Ok(Self { world, schedules })
    }

    fn spawn(&mut self, behaviour: &str, pose: Pose) -> Result<Entity> {
        let actor = self.world.library().actor(behaviour)?;
        Ok(self.world.spawn((actor, pose, HostMotor)).id())
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.schedules.iter_mut().for_each(|schedule| schedule.run(&mut self.world));
        }
    }
}

/// Flat, but for a ridge 1.5 high along x = 10.
fn ridge(at: Vec2) -> f32 {
    (1.5 - (at.x - 10.0).abs() / 3.0).max(0.0)
}

fn main() -> Result {
    let mut physics = Physics::with_terrain(ridge)?;
    physics.add_wall(Vec2::new(0.0, -10.0), Vec2::new(0.5, 2.0));
    let mut game = Game::new(physics, Vec2::new(4.0, 0.0))?;
    for (behaviour, x, y) in [
        ("zombie", 16.0, 2.0),
        ("boulder", -6.0, 8.0),
        ("beat", -6.0, -10.0),
        ("lookout", 15.0, -1.0),
    ] {
        game.spawn(behaviour, Pose::at(x, y))?;
    }
    for second in 1..=4 {
        game.run(50);
        println!("after {second} s");
        for actor in game.world.actors() {
            let (name, Pose { at, height, .. }) = (actor.name().to_string(), actor.pose());
            println!("  {name:8} {:6} at {at:6.2}, height {height:5.2}", actor.state().name);
        }
    }
    Ok(())
}
