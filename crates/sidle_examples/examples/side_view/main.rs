//! The built-in `walker` and `koopa`, unchanged, on rapier2d's character controller.
//!
//! ```sh
//! cargo run -p sidle_examples --features rapier2d --example side_view
//! ```

mod physics;
#[cfg(test)]
mod tests;

use sidle::prelude::*;

use self::physics::Physics;

const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../levels/platformer/walkers.ron");

struct Game {
    world: World,
    schedule: Schedule,
}

impl Game {
    /// Sidle keeps the tiles too, which is how `Ledge` knows of them.
    fn new(level: Level) -> Result<Self> {
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        let motor = physics::step.after(Phase::Decide).before(Phase::Move);
        schedule.add_systems((sidle::systems(), motor));
        world.insert_resource(Physics::of(level.map()));
        world.add_observer(physics::build);
        world.add_observer(physics::demolish);
        world.start_level(level)?;
        Ok(Self { world, schedule })
    }

    fn tick(&mut self) {
        self.schedule.run(&mut self.world);
    }
}

fn main() -> Result {
    let mut game = Game::new(Loader::default().level(LEVEL)?)?;
    for second in 1..=10 {
        (0..50).for_each(|_| game.tick());
        let places = game.world.actors().map(|it| format!("{} at {:5.2}", it.name(), it.pose().at));
        println!("after {second:2} s: {}", Vec::from_iter(places).join(", "));
    }
    Ok(())
}
