//! A game with its own `World`, `Schedule`, components and player, and no level.

use bevy_ecs::prelude::*;
use sidle::{
    Blocked, Ended, Loader, Outcome, Phase, Pose, Run, SidleWorld, StateChanged, TagSet, Tags,
    Touch,
};

#[derive(Component)]
struct Player {
    health: u32,
}

#[derive(Component)]
struct Bite(u32);

#[derive(Resource, Default)]
struct News(Vec<String>);

fn walk(mut player: Single<&mut Pose, With<Player>>) {
    player.at.x = (player.at.x + 0.03).min(6.0);
}

fn take_bites(
    mut touches: MessageReader<Touch>,
    bites: Query<&Bite>,
    mut player: Single<&mut Player>,
) {
    for Bite(damage) in touches.read().filter_map(|touch| bites.get(touch.actor).ok()) {
        player.health = player.health.saturating_sub(*damage);
    }
}

fn report(
    mut blocks: MessageReader<Blocked>,
    mut changes: MessageReader<StateChanged>,
    mut endings: MessageReader<Ended>,
    names: Query<&Name>,
    mut news: ResMut<News>,
) {
    let name = |actor| names.get(actor).map_or("?", Name::as_str);
    news.0.extend(blocks.read().map(|block| format!("{} is blocked", name(block.actor))));
    news.0.extend(
        changes.read().map(|change| format!("{} starts to {}", name(change.actor), change.to)),
    );
    news.0.extend(endings.read().map(|ended| format!("{:?}", ended.outcome)));
    news.0.dedup();
}

fn play() -> Result<World, sidle::Diagnostics> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    schedule.add_systems((
        sidle::systems(),
        walk.after(Phase::Decide).before(Phase::Move),
        (take_bites, report).after(Phase::React),
    ));
    // Only so that behaviours are looked up beside this crate, wherever it is run from.
    world.start_level(Loader::default().empty_level(env!("CARGO_MANIFEST_DIR"), 50))?;
    world.listen::<Blocked>().listen::<StateChanged>().listen::<Ended>();
    world.listen_for_touches(TagSet::PLAYER).init_resource::<News>();

    world.spawn((Player { health: 100 }, Pose::at(0.0, 0.0), Tags::PLAYER));
    let (zombie, lookout) = (world.library().actor("zombie")?, world.library().actor("lookout")?);
    world.spawn((zombie.at(-4.0, 0.0), Name::new("the zombie"), Bite(1)));
    world.spawn((lookout.at(16.0, 0.0), Name::new("the lookout")));
    while world.resource::<Run>().outcome() == Outcome::Running {
        schedule.run(&mut world);
    }
    Ok(world)
}

fn main() -> Result {
    let mut world = play()?;
    println!("{}", world.resource::<News>().0.join("\n"));
    for (name, pose) in world.query::<(&Name, &Pose)>().iter(&world) {
        println!("{name} ends at {:.2}", pose.at);
    }
    println!("health: {}", world.query::<&Player>().single(&world)?.health);
    Ok(())
}

#[test]
fn the_host_hears_of_touches_blocks_states_and_the_outcome() -> Result {
    let mut world = play()?;
    assert_eq!(
        world.resource::<News>().0,
        ["the lookout starts to chase", "the zombie is blocked", "Lost"]
    );
    assert!((1..100).contains(&world.query::<&Player>().single(&world)?.health));
    Ok(())
}

#[test]
fn the_multi_threaded_executor_gives_the_same_hashes() -> Result {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../levels/tour.ron");
    let (mut sim, mut world, mut schedule) =
        (sidle::Sim::load(path)?, World::new(), Schedule::default());
    world.load_level(path)?;
    let busy = || |poses: Query<&Pose>| assert!(poses.iter().all(|pose| pose.at.is_finite()));
    schedule.set_executor(bevy_ecs::schedule::MultiThreadedExecutor::new()).add_systems((
        sidle::systems(),
        busy(),
        busy(),
        busy(),
    ));
    while sim.run().tick() < 300 && sim.tick()? == Outcome::Running {
        schedule.run(&mut world);
        assert_eq!(world.state_hash(), Some(sim.hash()));
    }
    Ok(())
}
