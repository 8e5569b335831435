//! The shortest host. Run it from the top of the repository.

use bevy_ecs::prelude::*;
use sidle::SidleWorld;

fn main() -> Result<(), sidle::Diagnostics> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    schedule.add_systems(sidle::systems());
    world.load_level("levels/tour.ron")?;
    (0..100).for_each(|_| schedule.run(&mut world));
    world.actors().for_each(|actor| println!("{} is at {}", actor.name(), actor.pose().at));
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn std::error::Error>> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    Ok(main()?)
}
