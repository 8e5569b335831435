use bevy_ecs::prelude::*;
use sidle::tooling::SimTools;
use sidle::{Actor, Compass, Library, Pose, SidleWorld, Tags, Vec2};

use crate::{Game, Health, level, level_with, sim};

const HALL: &str = r#"(map: ["........", "...#....", "........"])"#;

#[test]
fn the_systems_do_nothing_until_there_is_a_level() {
    let mut game = Game::without_level();
    game.run(3);
    assert!(game.world.state_hash().is_none() && game.world.save().is_none());
    assert_eq!(game.world.actors().count(), 0);
}

#[test]
fn a_zombie_with_no_level_chases_the_hosts_player() {
    let mut game = Game::without_level();
    game.world.spawn((Pose::at(-20.0, 0.0), Tags::PLAYER));
    let zombie = game.world.library().actor("zombie").unwrap().at(5.0, 0.0);
    let zombie = game.world.spawn((zombie, Health(3))).id();
    assert_eq!(game.world.get::<Pose>(zombie).unwrap().at, Vec2::new(5.0, 0.0));
    game.run(50);
    assert!(game.at("zombie").distance(Vec2::new(2.5, 0.0)) < 1e-4);
    assert_eq!(game.world.get(zombie), Some(&Health(3)));
}

#[test]
fn actors_join_in_spawn_order_whatever_their_tables() {
    let mut game = Game::new(level(HALL));
    game.world.spawn_batch((0..5).map(Health)).collect::<Vec<_>>().into_iter().for_each(|freed| {
        game.world.despawn(freed);
    });
    let spawn = |mut commands: Commands, mut library: ResMut<Library>| {
        let food = library.actor("food").unwrap();
        commands.spawn((food.clone().named("a"), Health(1)));
        commands.spawn(food.clone().named("b"));
        commands.spawn((food.clone().named("a"), Health(1)));
        commands.spawn((food, Pose::at(2.0, 2.0)));
    };
    game.world.run_system_cached(spawn).unwrap();
    game.run(1);
    assert_eq!(game.names(), ["a", "b", "a#2", "food"]);
    assert_eq!(game.at("food"), Vec2::new(2.0, 2.0));
}

#[test]
fn a_spawn_takes_a_facing_params_a_state_and_a_route() {
    let courier = r#"(params: { "speed": 1 }, states: {
        "idle": (),
        "go": (move: Step(speed: "speed", heading: Toward(Waypoint)), rules: [(when: Arrived, do: [NextWaypoint])]),
    })"#;
    let mut game = Game::new(level_with(HALL, &[("courier", courier)]));
    let courier = game.world.library().actor("courier").unwrap().facing(Compass::South);
    let courier = courier.param("speed", 50).unwrap().in_state("go").unwrap();
    game.world.spawn(courier.route([(2.0, 0.0), (2.0, 2.0)]));
    game.world.save();
    assert_eq!(game.world.actor("courier").unwrap().pose().facing, Vec2::Y);
    let way: Vec<_> =
        (0..6).map(|_| (game.run(1), game.at("courier").as_ivec2().to_array()).1).collect();
    assert_eq!(way, [[1, 0], [2, 0], [2, 1], [2, 2], [2, 1], [2, 0]]);
}

#[test]
fn mistakes_are_refused_with_the_nearest_word() {
    let mut world = World::new();
    let mut library = world.library();
    let guard = library.actor("guard").unwrap();
    let patrol = library.actor("ping_pong").unwrap();
    for (refused, words) in [
        (library.actor("zombei"), "`zombie`"),
        (guard.clone().param("site", 1), "`sight`"),
        (guard.clone().param("sight", -1), "out of range"),
        (guard.clone().param("sight", f64::NAN), "can't be NaN"),
        (patrol.param("speed", 51), "out of range"),
        (guard.in_state("chace"), "`chase`"),
    ] {
        let message = refused.err().unwrap().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_spawn_in_a_wall_takes_the_nearest_free_cell() {
    let mut game = Game::new(level(HALL));
    game.spawn("food", 3.0, 1.0);
    game.run(1);
    assert_eq!(game.at("food"), Vec2::new(3.0, 0.0));
}

#[test]
fn a_spawn_runs_its_first_enter_and_brings_its_shared_params() {
    let counted = r#"(shared: { "born": 10 }, states: { "main": (enter: [Add("born", 1)]) })"#;
    let mut sim = sidle::Sim::new(level_with(HALL, &[("counted", counted)])).unwrap();
    let before = sim.hash();
    let counted = sim.library().actor("counted").unwrap();
    sim.tick().unwrap();
    assert_eq!(sim.hash(), before);
    sim.spawn(counted.clone()).unwrap();
    sim.spawn(counted.at(1.0, 0.0)).unwrap();
    assert_eq!(
        sim.shared().map(|(name, value)| (name, value.truncated())).collect::<Vec<_>>(),
        [("born", 12)]
    );
}

#[test]
fn new_behaviours_and_tags_leave_the_grid_true() {
    let text = r#"(map: ["p..~."], tiles: { '~': (tags: ["water"]) },
        behaviours: { "dry": (tags: [], blocked_by: ["water", "crate"], move: Step(speed: 50)) },
        legend: { 'p': (behaviour: "dry") })"#;
    let mut game = Game::new(level_with(text, &[("crate", r#"(tags: ["crate", "wood"])"#)]));
    let blocker = game.spawn("crate", 2.0, 0.0);
    game.run(3);
    assert_eq!(game.at("dry").x, 1.0);
    (0..).map_while(|index| game.world.library().tag(&format!("t{index}")).ok()).for_each(drop);
    let last = Tags(sidle::TagSet::bit(63));
    game.world.spawn((last, Pose::at(4.0, 0.0)));
    game.world.despawn(blocker);
    game.run(3);
    assert_eq!(game.at("dry").x, 2.0);
}

#[test]
fn a_sim_spawns_moves_and_despawns_at_once() {
    let mut sim = sim(HALL);
    let patrol = sim.library().actor("ping_pong").unwrap().named("pat");
    let entity = sim.spawn(patrol.clone()).unwrap();
    assert!(sim.set_pose(entity, Pose::at(4.2, 1.9)));
    assert_eq!(sim.view(entity).unwrap().pose(), Pose::at(4.0, 2.0));
    assert!(sim.despawn(entity) && !sim.despawn(entity) && !sim.set_pose(entity, Pose::default()));
    assert!(sim.has_had("pat") && !sim.has_had("pat#2") && sim.actor("pat").is_none());
    assert!(sim.spawn(patrol.at(f32::NAN, 0.0)).is_err());
    assert!(sim.tick().is_ok() && sim.actors().next().is_none());
}

#[test]
fn an_actor_given_another_behaviour_starts_again_in_the_same_entity() {
    let mut game = Game::new(level(HALL));
    let entity = game.spawn("snake", 1.0, 0.0);
    game.run(1);
    let zombie = game.world.library().actor("zombie").unwrap();
    game.world.entity_mut(entity).insert(zombie);
    game.run(1);
    assert_eq!((game.names(), game.entity("zombie")), (vec!["zombie".to_owned()], entity));
    assert_eq!(game.at("zombie"), Vec2::X);
}

#[test]
fn a_reload_keeps_what_the_host_spawned_and_what_its_tags_mean() {
    let hunter =
        |speed| format!(r#"(move: Step(speed: {speed}, heading: Toward(Nearest("bait"))))"#);
    let mut game = Game::new(level_with(HALL, &[("hunter", &hunter(0))]));
    let bait = Tags(game.world.library().tag("bait").unwrap());
    game.world.spawn((bait, Pose::at(7.0, 0.0)));
    let new = game.world.library().actor("hunter").unwrap().named("rex");
    let rex = game.world.spawn((new, Health(2))).id();
    game.run(1);

    let edited = r#"(map: ["~......."], tiles: { '~': (tags: ["mud", "wet"]) })"#;
    assert!(game.world.reload_level(level_with(edited, &[("hunter", "(move:")])).is_err());
    game.world.reload_level(level_with(edited, &[("hunter", &hunter(50))])).unwrap();
    game.run(3);
    assert_eq!((game.at("rex").x, game.entity("rex")), (3.0, rex));
    assert_eq!(game.world.get(rex), Some(&Health(2)));
}

#[test]
fn starting_a_level_replaces_the_actors_alone() {
    let mut game = Game::new(level(crate::BUSY));
    let own = game.world.spawn((Health(1), Pose::at(1.0, 1.0), Tags::PLAYER)).id();
    game.run(20);
    game.world.start_level(level(HALL)).unwrap();
    game.run(1);
    assert_eq!(game.world.query::<&Actor>().iter(&game.world).count(), 0);
    assert_eq!(game.world.get(own), Some(&Tags::PLAYER));
}

#[test]
fn an_observer_of_new_actors_sees_each_whole_however_it_came() {
    #[derive(Resource, Default)]
    struct Seen(Vec<String>);
    let cast = |more: &str| {
        level(&format!(
            r#"(map: ["....."], actors: [(behaviour: "zombie", at: (0, 0)), (behaviour: "food", at: (2, 0)), {more}])"#
        ))
    };
    let mut game = Game::without_level();
    game.world.init_resource::<Seen>();
    game.world.add_observer(|added: On<Add<Actor>>, mut world: bevy_ecs::world::DeferredWorld| {
        let actor = sidle::ActorView::of(&world, added.entity).unwrap();
        let params = Vec::from_iter(actor.params().map(|(_, value)| value.to_f64()));
        let seen = format!(
            "{} {} {params:?} {}",
            actor.name(),
            actor.state().name,
            world.resource::<sidle::Run>().tick()
        );
        world.resource_mut::<Seen>().0.push(seen);
    });
    game.world.start_level(cast("")).unwrap();
    let zed = game.world.library().actor("zombie").unwrap().named("zed").param("speed", 7).unwrap();
    game.world.spawn(zed.at(4.0, 0.0));
    game.run(1);
    game.world.reload_level(cast(r#"(behaviour: "guard", at: (3, 0))"#)).unwrap();
    let expected =
        ["zombie main [2.5] 0", "food main [] 0", "zed main [7.0] 0", "guard patrol [6.0] 1"];
    assert_eq!(game.world.resource::<Seen>().0, expected);
}

#[test]
fn a_name_can_be_given_again_once_its_actor_has_gone() {
    let mut game = Game::new(level(HALL));
    let boss = game.world.library().actor("food").unwrap().named("boss");
    let [first, _] = [(); 2].map(|()| game.world.spawn(boss.clone()).id());
    game.run(1);
    assert_eq!(game.names(), ["boss", "boss#2"]);
    game.world.despawn(first);
    let [again, _] = [(); 2].map(|()| game.world.spawn(boss.clone()).id());
    game.run(1);
    assert_eq!(game.names(), ["boss#2", "boss", "boss#3"]);
    assert_eq!(game.entity("boss"), again);
}

#[test]
fn a_hosts_own_map_stays_through_a_reload() {
    let square =
        |side| sidle::Map::from_fn(sidle::IVec2::splat(side), |_| sidle::Tile::FLOOR).unwrap();
    let mut game = Game::new(level(HALL));
    game.world.set_map(square(50)).unwrap();
    game.spawn("food", 40.0, 40.0);
    game.run(1);
    game.world.reload_level(level(HALL)).unwrap();
    assert_eq!(game.at("food"), Vec2::splat(40.0));
    game.world.reload_level(level(HALL).with_map(square(10))).unwrap();
    assert_eq!(game.at("food"), Vec2::splat(9.0));
}

#[test]
fn a_spawn_outside_the_map_is_a_fault() {
    let mut game = Game::new(level(HALL));
    game.spawn("zombie", -3.0, 1.0);
    game.run(1);
    let fault = game.world.resource::<sidle::Run>().fault().unwrap().to_string();
    assert!(fault.contains("outside the map") && game.names().is_empty(), "{fault}");
}

#[test]
fn a_persistent_actor_comes_along_into_the_next_level() {
    let pet = r#"(params: { "hp": 5 }, tail: 1, states: {
        "sit": (), "heel": (enter: [Add("hp", -1), Grow(1)], move: Step(speed: 50, heading: South)),
    })"#;
    let text = r#"(map: ["p.....p"], legend: { 'p': (behaviour: "pet") })"#;
    let mut game = Game::new(level_with(text, &[("pet", pet)]));
    let kept = game.entity("pet#2");
    game.world.goto(kept, "heel").entity_mut(kept).insert((sidle::Persistent, Health(2)));
    game.run(1);
    assert!(game.world.start_level(level(HALL)).is_err() && game.names().len() == 2);

    let next = r#"(map: ["f..", "..."], legend: { 'f': (behaviour: "food") })"#;
    game.world.start_level(level_with(next, &[("pet", pet)])).unwrap();
    game.run(1);
    assert_eq!(game.names(), ["food", "pet#2"]);
    let view = game.world.view(kept).unwrap();
    assert_eq!(
        (view.param("hp"), view.tail().count(), view.pose().at),
        (Some(4.0), 2, Vec2::new(2.0, 1.0))
    );
    assert_eq!(game.world.get(kept), Some(&Health(2)));
}

#[test]
fn a_turn_based_level_waits_for_an_input() {
    let text = r#"(turn: 0.1, map: ["@..."], legend: { '@': (behaviour: "hero") })"#;
    let mut apart = Game { schedule: Schedule::default(), ..Game::new(level(text)) };
    let [decide, motors, observe, react] = sidle::Phase::ALL.map(sidle::Phase::systems);
    apart.schedule.add_systems((decide, motors, observe, react).chain());
    let mut alone = sim(text);
    alone.take_turn(Compass::East).unwrap();
    for mut game in [Game::new(level(text)), apart] {
        game.run(9);
        game.world.send(Compass::East);
        game.run(9);
        assert_eq!(game.world.resource::<sidle::Run>().tick(), 5);
        assert_eq!(game.world.state_hash(), Some(alone.state_hash()));
    }
}
