//! The rules of a small combat game. The hero and all health are the game's own, and Sidle moves the rest.

use std::collections::HashMap;

use sidle::bevy_ecs::schedule::ScheduleConfigs;
use sidle::bevy_ecs::system::{ScheduleSystem, SystemParam};
use sidle::format::cell_of;
use sidle::prelude::*;

pub const START: Pose = Pose::at(3.0, 8.0);
pub const DOOR: IVec2 = IVec2::new(18, 7);
/// How far the hero's spells reach, and how far off enemies stay awake.
pub const REACH: f32 = 3.0;
const EARSHOT: f32 = 16.0;

/// With the way that the player is pushing.
#[derive(Component, Default)]
pub struct Hero(pub Vec2);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Health(pub i32);

#[derive(Resource, Clone, Copy, Default)]
pub struct Wave(pub u8);

/// What to do before the level starts.
pub fn prepare(world: &mut World) {
    world.init_resource::<Wave>();
    world.add_number("health", |In(call): In<Call>, all: Query<&Health>| {
        all.get(call.actor).map_or(0.0, |health| health.0 as f32)
    });
    world.add_observer(equip);
    world.spawn((Hero::default(), Health(20), START, Tags::PLAYER));
}

/// What to run on each tick, beside Sidle's own systems.
pub fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let walking = walk.after(Phase::Decide).before(Phase::Move);
    (walking, (bury, send_wave, sleep).chain().after(Phase::React)).run_if(resource_exists::<Run>)
}

/// However an actor comes: with the level, with a wave, or from a save.
fn equip(added: On<Add<Actor>>, actors: Actors, mut commands: Commands) {
    let is_ally = actors.get(added.entity).is_some_and(|actor| actor.has_tag("ally"));
    commands.entity(added.entity).insert(Health(if is_ally { 20 } else { 4 })).observe(swing);
}

fn walk(hero: Single<(&Hero, &mut Pose)>, library: Res<Library>) {
    let (Hero(push), mut pose) = hero.into_inner();
    let is_floor = |at| library.map().tile(cell_of(at)).is_some_and(|it| it.tags == TagSet::NONE);
    for way in [push.with_y(0.0), push.with_x(0.0)] {
        if is_floor(pose.at + way * 0.5) {
            pose.at += way * 5.0 * library.tick_seconds();
        }
    }
}

/// Both teams hurt whoever they are after.
fn swing(emitted: On<Emitted>, actors: Actors, mut all: Query<(&Pose, &mut Health)>) {
    if let Some(actor) = actors.get(emitted.actor).filter(|_| emitted.signal == "swing")
        && let Some((pose, mut health)) = actor.target_entity().and_then(|it| all.get_mut(it).ok())
    {
        health.0 -= i32::from(pose.at.distance(actor.pose().at) < 1.5);
    }
}

fn bury(all: Query<(Entity, &Health), With<Actor>>, mut commands: Commands) {
    for (entity, _) in all.iter().filter(|(_, health)| health.0 <= 0) {
        commands.entity(entity).despawn();
    }
}

/// Each is one larger, and comes when the last is beaten.
fn send_wave(world: &mut World) -> Result {
    if world.actors().all(|actor| &*actor.behaviour().name != "orc") {
        world.resource_mut::<Wave>().0 += 1;
        let (orc, count) = (world.library().actor("orc")?, 2 + world.resource::<Wave>().0.min(7));
        world.spawn_batch((1..=count).map(|row| orc.clone().at(16.0, row.into())));
    }
    Ok(())
}

/// The actors, and the hero among them.
#[derive(SystemParam)]
pub struct Field<'w, 's> {
    actors: Actors<'w, 's>,
    hero: Single<'w, 's, &'static Pose, With<Hero>>,
}

impl Field<'_, '_> {
    /// Each enemy, with the way from the hero to it.
    fn enemies(&self) -> impl Iterator<Item = (Entity, Vec2)> {
        let enemies = self.actors.iter().filter(|actor| actor.has_tag("enemy"));
        enemies.map(|enemy| (enemy.entity(), enemy.pose().at - self.hero.at))
    }

    fn within(&self, range: f32) -> impl Iterator<Item = (Entity, Vec2)> {
        self.enemies().filter(move |(_, way)| way.length() <= range)
    }
}

fn sleep(field: Field, mut commands: Commands) {
    let far = field.enemies().filter(|(_, way)| way.length() > EARSHOT);
    far.for_each(|(enemy, _)| _ = commands.entity(enemy).insert(Paused));
    field.within(EARSHOT).for_each(|(enemy, _)| _ = commands.entity(enemy).remove::<Paused>());
}

pub fn strike(field: Field, mut all: Query<&mut Health>, mut commands: Commands) {
    for (enemy, way) in field.within(1.5) {
        all.get_mut(enemy).into_iter().for_each(|mut health| health.0 -= 1);
        commands.entity(enemy).knock(way.normalize_or_zero() * 2.0, 0.2);
    }
}

pub fn stun(field: Field, mut commands: Commands) {
    for (enemy, _) in field.within(REACH) {
        commands.entity(enemy).goto("stunned");
    }
}

pub fn slow(field: Field, mut commands: Commands) {
    for (enemy, _) in field.within(REACH) {
        commands.entity(enemy).set_param("speed", 1.0);
    }
}

/// Turns the enemies round the hero on the knight, for as long as he stands.
pub fn taunt(field: Field, mut commands: Commands) {
    let Some(knight) = field.actors.named("knight") else { return };
    for (enemy, _) in field.within(2.0 * REACH) {
        commands.entity(enemy).insert(Focus(knight.entity()));
    }
}

pub fn toggle_door(library: Res<Library>, mut commands: Commands) {
    let is_shut = library.map().tile(DOOR) == Some(&Tile::WALL);
    commands.set_tile(DOOR, if is_shut { Tile::FLOOR } else { Tile::WALL });
}

/// Sidle's part is text, as it would be in a file, and so outlasts a patch of the behaviours.
#[derive(Resource, Clone)]
pub struct Quicksave {
    actors: String,
    /// By name, since one that has died since comes back as another entity.
    health: HashMap<String, Health>,
    hero: (Pose, Health),
    wave: Wave,
}

pub fn save(world: &mut World) -> Result {
    let actors = ron::to_string(&world.save().ok_or("no level is running")?)?;
    let named = |actor: ActorView| Some((actor.name().to_string(), *world.get(actor.entity())?));
    let health = world.actors().filter_map(named).collect();
    let (&pose, &own) = world.query_filtered::<(&Pose, &Health), With<Hero>>().single(world)?;
    world.insert_resource(Quicksave { actors, health, hero: (pose, own), wave: *world.resource() });
    Ok(())
}

pub fn load(world: &mut World) -> Result {
    let Some(saved) = world.get_resource::<Quicksave>().cloned() else { return Ok(()) };
    world.restore(&ron::from_str(&saved.actors)?)?;
    let named = |(name, &health): (&String, _)| Some((world.actor(name)?.entity(), health));
    world.insert_batch(Vec::<(_, Health)>::from_iter(saved.health.iter().filter_map(named)));
    let hero = world.query_filtered::<Entity, With<Hero>>().single(world)?;
    world.entity_mut(hero).insert(saved.hero);
    world.insert_resource(saved.wave);
    Ok(())
}
