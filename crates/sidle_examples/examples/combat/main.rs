//! A combat game with no window: waves, two teams, spells, a door and a quicksave.

mod game;
#[cfg(test)]
mod tests;

use sidle::prelude::*;

use self::game::{Health, Hero, Wave};

const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/combat/assets/levels/keep.ron");

struct Fight {
    world: World,
    schedule: Schedule,
    hero: Entity,
}

impl Fight {
    fn new(level: Level) -> Result<Self> {
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        schedule.add_systems((sidle::systems(), game::systems()));
        game::prepare(&mut world);
        world.start_level(level)?;
        let hero = world.query_filtered::<Entity, With<Hero>>().single(&world)?;
        Ok(Self { world, schedule, hero })
    }

    fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.schedule.run(&mut self.world));
    }

    fn health(&self, entity: Entity) -> i32 {
        self.world.get::<Health>(entity).map_or(0, |health| health.0)
    }

    fn report(&self, deed: &str) {
        let wave = self.world.resource::<Wave>().0;
        println!("{deed}: wave {wave}, and the hero has {}", self.health(self.hero));
        for actor in self.world.actors() {
            let state = if actor.is_paused() { "asleep" } else { &actor.state().name };
            let (name, health) = (actor.name().to_string(), self.health(actor.entity()));
            println!("  {name:9} {state:8} at {:5.1}, with {health}", actor.pose().at);
        }
    }
}

fn main() -> Result {
    let mut fight = Fight::new(Loader::default().level(LEVEL)?)?;
    fight.run(250);
    game::save(&mut fight.world)?;
    fight.report("saves");

    fight.world.run_system_cached(game::slow)?;
    fight.world.run_system_cached(game::stun)?;
    fight.world.run_system_cached(game::strike)?;
    fight.run(50);
    fight.report("slows, stuns and strikes");

    fight.world.run_system_cached(game::taunt)?;
    fight.world.run_system_cached(game::toggle_door)?;
    fight.run(600);
    fight.report("leaves them to the knight");

    game::load(&mut fight.world)?;
    fight.report("loads");
    Ok(())
}
