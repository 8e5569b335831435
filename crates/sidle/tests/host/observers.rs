use sidle::prelude::*;

use crate::{BUSY, Game, Health, level, level_with, run, sim};

#[derive(Resource, Default)]
struct Log(Vec<String>);

const DUEL: &str = r#"(
    map: ["k.#", "k.#"],
    legend: { 'k': (behaviour: "knight") },
    behaviours: { "knight": (move: Step(speed: 50), states: {
        "charge": (rules: [(when: Blocked, do: [Emit("swing")], goto: "fall")]),
        "fall": (enter: [Emit("cry"), Despawn]),
    }) },
)"#;

#[test]
fn an_observer_hears_all_about_its_own_actor_even_as_it_dies() {
    let mut game = Game::new(level(DUEL));
    game.world.init_resource::<Log>();
    let knight = game.entity("knight#2");
    (game.world.entity_mut(knight))
        .observe(|it: On<Touch>, mut log: ResMut<Log>| {
            log.0.push(format!("wall {}", it.tags == TagSet::WALL))
        })
        .observe(|_: On<Blocked>, mut log: ResMut<Log>| log.0.push("blocked".into()))
        .observe(|it: On<StateChanged>, mut log: ResMut<Log>| {
            log.0.push(format!("{} to {}", it.from, it.to))
        })
        .observe(|it: On<Emitted>, mut log: ResMut<Log>| log.0.push(it.signal.clone()));
    game.run(3);
    assert_eq!(
        game.world.resource::<Log>().0,
        ["wall true", "blocked", "swing", "charge to fall", "cry"]
    );
    assert!(game.names().is_empty() && !game.world.contains_resource::<Messages<Emitted>>());
}

#[test]
fn signals_come_as_messages_and_to_global_observers_too() {
    let mut sim = sim(DUEL);
    sim.listen::<Emitted>().world_mut().init_resource::<Log>();
    sim.world_mut()
        .add_observer(|it: On<Emitted>, mut log: ResMut<Log>| log.0.push(it.signal.clone()));
    run(&mut sim, 2);
    let heard = Vec::from_iter(sim.messages::<Emitted>().map(|it| it.signal.clone()));
    assert_eq!(heard, ["swing", "cry", "swing", "cry"]);
    assert_eq!(sim.world().resource::<Log>().0, heard);
}

#[test]
fn observing_changes_no_result() {
    let mut observed = sim(BUSY);
    let first = observed.actors().next().unwrap().entity();
    observed.entity_mut(first).observe(|_: On<Touch>| {}).observe(|_: On<Blocked>| {});
    let mut hashes = run(&mut observed, 40);
    observed.world_mut().add_observer(|_: On<Touch>| {});
    observed.world_mut().add_observer(|_: On<Emitted>| {});
    observed.world_mut().add_observer(|_: On<StateChanged>| {});
    hashes.extend(run(&mut observed, 60));
    assert_eq!(hashes, run(&mut sim(BUSY), 100));
}

#[test]
fn an_observer_may_teleport_and_despawn() {
    let mut game = Game::new(level(
        r#"(map: ["r.#.r#", ".....#"], legend: { 'r': (behaviour: "r") }, behaviours: { "r": (move: Step(speed: 50)) })"#,
    ));
    let (first, second) = (game.entity("r"), game.entity("r#2"));
    game.world.entity_mut(first).observe(|it: On<Blocked>, mut poses: Query<&mut Pose>| {
        poses.get_mut(it.actor).unwrap().at = Vec2::Y;
    });
    game.world
        .entity_mut(second)
        .observe(|it: On<Touch>, mut commands: Commands| commands.entity(it.actor).despawn());
    game.run(4);
    assert_eq!((game.at("r"), game.names().len()), (Vec2::new(2.0, 1.0), 1));
}

const NEST: &str = r#"(
    map: ["q....w"],
    legend: { 'q': (behaviour: "queen"), 'w': (behaviour: "egg", parent: "queen") },
    behaviours: {
        "queen": (rules: [(when: Every(0.04), do: [Spawn(behaviour: "egg")])]),
        "egg": (blocked_by: []),
    },
)"#;

#[test]
fn a_spawn_tells_who_made_it_and_outlives_that_one() {
    let mut game = Game::new(level(NEST));
    let queen = game.entity("queen");
    let brood = |game: &Game| game.world.get::<Spawns>(queen).map_or(0, |spawns| spawns.len());
    assert_eq!(game.world.get(game.entity("egg")), Some(&SpawnedBy(queen)));
    game.run(4);
    let saved = game.world.save().unwrap();
    assert_eq!((brood(&game), game.world.get(game.entity("egg#3"))), (3, Some(&SpawnedBy(queen))));
    game.world.despawn(game.entity("egg#2"));
    assert_eq!(brood(&game), 2);
    game.world.despawn(queen);
    assert_eq!(game.world.get::<SpawnedBy>(game.entity("egg#3")), None);
    game.world.restore(&saved).unwrap();
    assert_eq!(game.world.get::<Spawns>(game.entity("queen")).unwrap().len(), 3);
}

#[test]
fn a_sim_links_spawns_once_it_is_asked_to() {
    let mut sim = sim(NEST);
    run(&mut sim, 2);
    let mut spawns = sim.world_mut().query::<&SpawnedBy>();
    run(&mut sim, 2);
    assert_eq!(spawns.iter(sim.world()).count(), 3);
}

#[test]
fn a_system_reads_actors_beside_its_own_queries() {
    let scout = r#"(params: { "speed": 0 }, states: {
        "hunt": (move: Step(speed: "speed", heading: Path(Player)), rules: [(when: Sees(of: Player, range: 2, arc: 90), do: [Lose])]),
    })"#;
    let text = r#"(map: ["s#.", "..."], legend: { 's': (behaviour: "scout", facing: South) })"#;
    let mut game = Game::new(level_with(text, &[("scout", scout)]));
    let player = game.world.spawn((Pose::at(2.0, 0.0), Tags::PLAYER)).id();
    game.world.entity_mut(game.entity("scout")).insert(Health(0));
    let read =
        move |actors: Actors, _: Actors, _: Res<Run>, mut own: Query<(Entity, &mut Health)>| {
            for (entity, mut health) in &mut own {
                let actor = actors.get(entity).unwrap();
                assert_eq!((&*actor.state().name, actor.param("speed")), ("hunt", Some(0.0)));
                assert_eq!(
                    (actor.target(), actor.target_entity()),
                    (Some(Vec2::new(2.0, 0.0)), Some(player))
                );
                let path = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (2.0, 1.0), (2.0, 0.0)];
                assert_eq!(actor.path(), path.map(Vec2::from));
                let [cone] = &actor.view()[..] else { panic!() };
                assert!(
                    cone.contains(&Vec2::ZERO)
                        && cone.iter().all(|at| at.length() < 2.01 && at.y >= 0.0)
                );
                assert!(actor.has_tag("enemy") && actors.tag_named("enemy") == Some(TagSet::ENEMY));
                assert!(
                    actors.get(player).is_none()
                        && actors.named("scout").is_some()
                        && actors.iter().count() == 1
                );
                health.0 += 1;
            }
        };
    game.schedule.add_systems(read.after(Phase::React));
    game.run(2);
    assert_eq!(game.world.get(game.entity("scout")), Some(&Health(2)));
    assert_eq!(game.world.actor("scout").unwrap().path().len(), 5);
}

#[test]
fn a_system_that_reads_actors_can_move_things_too() {
    fn by_command(actors: Actors, hero: Single<Entity, With<Health>>, mut commands: Commands) {
        commands.entity(*hero).insert(actors.named("food").unwrap().pose());
    }
    fn in_turn(mut both: ParamSet<(Actors, Query<&mut Pose, With<Health>>)>) {
        let food = both.p0().named("food").unwrap().pose();
        both.p1().iter_mut().for_each(|mut pose| *pose = food);
    }
    for system in [by_command.into_configs(), in_turn.into_configs()] {
        let text = r#"(map: ["..o"], legend: { 'o': (behaviour: "food") })"#;
        let mut game = Game::new(level_with(text, &[]));
        let hero = game.world.spawn((Pose::at(0.0, 0.0), Health(1))).id();
        game.schedule.add_systems(system.after(Phase::React));
        game.run(1);
        assert_eq!(game.world.get::<Pose>(hero).unwrap().at, game.at("food"));
    }
}

#[test]
fn reading_actors_changes_no_result() {
    let mut watched = sim(BUSY);
    let hashes = (0..60).map(|_| {
        watched.actors().for_each(|actor| drop(actor.outlook()));
        run(&mut watched, 1)[0]
    });
    assert_eq!(Vec::from_iter(hashes), run(&mut sim(BUSY), 60));
}
