//! A heading, a condition and an action of the game's own, which `behaviours/hound.ron` calls.

use bevy_ecs::prelude::*;
use sidle::{Call, Facts, Loader, Phase, SidleWorld, Vec2};

#[derive(Component)]
struct Sausage(Vec2);

/// The ticks for which it can still run.
#[derive(Component)]
struct Breath(u32);

#[derive(Resource, Default)]
struct Barks(Vec<Vec2>);

fn smell(In(call): In<Call>, sausages: Query<&Sausage>) -> Vec2 {
    let range = call.arg(0).unwrap_or(f32::INFINITY);
    let ways =
        sausages.iter().map(|sausage| sausage.0 - call.pose.at).filter(|way| way.length() <= range);
    ways.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
}

fn tired(In(call): In<Call>, breath: Query<&Breath>) -> bool {
    breath.get(call.actor).is_ok_and(|breath| breath.0 == 0)
}

fn bark(In(call): In<Call>, mut barks: ResMut<Barks>, mut commands: Commands) {
    barks.0.push(call.pose.at);
    commands.entity(call.actor).insert(Breath(50));
}

fn pant(mut hounds: Query<(&Facts, &mut Breath)>) {
    for (facts, mut breath) in &mut hounds {
        breath.0 = breath.0.saturating_sub(facts.moved().into());
    }
}

fn kennel() -> Result<World, sidle::Diagnostics> {
    let mut world = World::new();
    world.start_level(Loader::default().empty_level(env!("CARGO_MANIFEST_DIR"), 50))?;
    Ok(world)
}

fn play() -> Result<Vec<Vec2>, sidle::Diagnostics> {
    let (mut world, mut schedule) = (kennel()?, Schedule::default());
    schedule.add_systems((sidle::systems(), pant.after(Phase::Observe).before(Phase::React)));
    world.add_heading("smell", smell).add_condition("tired", tired).add_action("bark", bark);
    world.init_resource::<Barks>();
    world.spawn_batch([Sausage(Vec2::new(0.0, 14.0)), Sausage(Vec2::new(-30.0, 0.0))]);
    let hound = world.library().actor("hound")?;
    world.spawn((hound, Breath(50)));
    (0..200).for_each(|_| schedule.run(&mut world));
    Ok(world.remove_resource::<Barks>().unwrap_or_default().0)
}

fn main() -> Result<(), sidle::Diagnostics> {
    play()?.iter().for_each(|place| println!("a bark at {place:.1}"));
    Ok(())
}

#[test]
fn the_hound_barks_every_five_cells_on_its_way_to_the_sausage() {
    let barks: Vec<_> = play().unwrap().iter().map(|place| format!("{place:.2}")).collect();
    assert_eq!(barks, ["[0.00, 5.00]", "[0.00, 10.00]"]);
}

#[test]
fn a_game_without_those_words_cant_load_the_hound() {
    let faults = kennel().unwrap().library().actor("hound").err().unwrap();
    assert_eq!(faults.iter().count(), 3, "{faults}");
}
