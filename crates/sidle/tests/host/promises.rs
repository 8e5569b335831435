use bevy_ecs::prelude::*;
use sidle::{Blocked, Ended, Phase, Pose, SidleWorld, StateChanged, StateHash, Touch, Vec2};

use crate::{BUSY, Game, Health, level, run, sim};

const TICKS: u32 = 150;

/// `meddle` is called before each tick.
fn hashes(mut game: Game, mut meddle: impl FnMut(&mut World, u32)) -> Vec<StateHash> {
    let tick = |tick| {
        meddle(&mut game.world, tick);
        game.run(1);
        game.world.state_hash().unwrap()
    };
    (0..TICKS).map(tick).collect()
}

fn assert_undisturbed(meddle: impl FnMut(&mut World, u32)) {
    assert_eq!(hashes(Game::new(level(BUSY)), meddle), run(&mut sim(BUSY), TICKS));
}

#[test]
fn the_hosts_own_components_change_no_hash() {
    assert_undisturbed(|world, tick| {
        let actors: Vec<_> = world.actors().map(|actor| actor.entity()).collect();
        let mut entity = world.entity_mut(actors[tick as usize * 7 % actors.len()]);
        if entity.take::<Health>().is_none() {
            entity.insert(Health(0));
        }
    });
}

#[test]
fn unrelated_entities_change_no_hash() {
    let mut own = Vec::new();
    assert_undisturbed(|world, tick| {
        own.extend([world.spawn(Health(0)).id(), world.spawn(Pose::default()).id()]);
        world.despawn(own.swap_remove(tick as usize % own.len()));
    });
}

#[test]
fn a_second_world_changes_no_hash() {
    let mut other = Game::new(level(BUSY));
    assert_undisturbed(|_, tick| other.run(tick % 3));
}

#[test]
fn listening_and_loading_behaviours_change_no_hash() {
    assert_undisturbed(|world, tick| match tick {
        10 => {
            _ = world
                .listen::<Touch>()
                .listen::<Blocked>()
                .listen::<StateChanged>()
                .listen::<Ended>()
        }
        30 => _ = world.library().actor("worm").unwrap(),
        50 => _ = world.library().tag("new").unwrap(),
        _ => {}
    });
}

#[test]
fn writing_poses_back_unchanged_changes_no_hash() {
    assert_undisturbed(|world, _| {
        world.query::<&mut Pose>().iter_mut(world).for_each(|mut pose| pose.set_changed());
    });
}

#[test]
fn a_schedule_for_each_phase_changes_no_hash() {
    let mut world = World::new();
    let mut schedules = Phase::ALL.map(|phase| {
        let mut schedule = Schedule::default();
        schedule.add_systems(phase.systems()).run(&mut world);
        schedule
    });
    world.start_level(level(BUSY)).unwrap();
    let mut halved = sim(BUSY);
    for expected in run(&mut sim(BUSY), TICKS) {
        schedules.iter_mut().for_each(|schedule| schedule.run(&mut world));
        halved.tick_with(|_| {}).unwrap();
        assert_eq!((world.state_hash(), halved.hash()), (Some(expected), expected));
    }
}

#[test]
fn a_system_that_isnt_ordered_against_the_phases_is_ambiguous() {
    let mut game = Game::new(level(BUSY));
    game.schedule.add_systems(|_: Query<&mut Pose>| {});
    assert!(game.schedule.initialize(&mut game.world).is_err());
}

const QUEUE: &str = r#"(
    map: ["p.x...", "......"],
    behaviours: { "post": (tail: 1), "runner": (move: Step(speed: 50)) },
    legend: { 'p': (behaviour: "runner"), 'x': (behaviour: "post") },
)"#;

#[test]
fn a_despawned_actors_cell_is_freed() {
    let mut game = Game::new(level(QUEUE));
    game.run(3);
    assert_eq!(game.at("runner").x, 1.0);
    game.world.despawn(game.entity("post"));
    game.run(2);
    assert_eq!(game.at("runner").x, 3.0);
}

#[test]
fn a_moved_actor_frees_its_cell_and_fills_another() {
    let mut game = Game::new(level(QUEUE));
    game.run(3);
    game.world.get_mut::<Pose>(game.entity("post")).unwrap().at = Vec2::new(4.2, 0.3);
    game.run(5);
    assert_eq!([game.at("runner"), game.at("post")], [Vec2::new(3.0, 0.0), Vec2::new(4.0, 0.0)]);
}

#[test]
fn an_actor_may_be_despawned_or_moved_between_any_two_phases() {
    for (phase, victim) in Phase::ALL.into_iter().flat_map(|phase| (0..10).map(move |n| (phase, n)))
    {
        let mut game = Game::new(level(BUSY));
        let meddle = move |world: &mut World| {
            let tick = world.resource::<sidle::Run>().tick();
            let actors: Vec<_> = world.actors().map(|actor| actor.entity()).collect();
            match tick {
                7 | 8 => _ = world.entity_mut(actors[victim]).insert(Pose::at(7.0, 2.0)),
                15 => _ = world.despawn(actors[victim]),
                _ => {}
            }
        };
        let later = Phase::ALL.into_iter().skip_while(|&other| other != phase).skip(1);
        game.schedule
            .add_systems(later.fold(meddle.after(phase), |meddle, later| meddle.before(later)));
        game.run(16);
        // The indexes are true if the game goes on as one that builds them afresh does.
        let mut fresh = sim(BUSY);
        fresh.restore(&game.world.save().unwrap()).unwrap();
        fresh.drop_caches();
        game.run(30);
        assert_eq!(game.world.state_hash(), run(&mut fresh, 30).pop(), "{phase:?} {victim}");
    }
}

#[test]
fn a_pose_that_is_nonsense_is_undone() {
    let mut game = Game::new(level(BUSY));
    for name in ["zombie", "guard"] {
        let (entity, before) = (game.entity(name), game.at(name));
        game.world.entity_mut(entity).insert(Pose::at(f32::NAN, f32::INFINITY));
        game.run(1);
        assert!(game.at(name).distance(before) < 0.2, "{name}");
    }
}

#[test]
fn no_pose_that_a_host_writes_stops_the_game() {
    let far =
        [Pose::at(1e30, -1e30), Pose::at(-7.0, 3.0), Pose::at(0.0, 0.0), Pose::at(f32::MAX, 2.0)];
    let odd = [1e30, -1e30].map(|height| Pose { height, facing: Vec2::ZERO, ..Pose::at(8.0, 3.0) });
    let long = Pose { facing: Vec2::splat(1e30), ..Pose::at(8.0, 3.0) };
    for pose in far.into_iter().chain(odd).chain([long]) {
        for (within_tick, hosted) in [(false, false), (true, false), (true, true)] {
            let mut sim = sim(BUSY);
            let write = |world: &mut World| {
                for name in ["zombie", "boulder", "drifter", "walker", "guard"] {
                    let mut actor = world.entity_mut(world.actor(name).unwrap().entity());
                    actor.insert(pose);
                    if hosted {
                        actor.insert(sidle::HostMotor);
                    }
                }
            };
            sim.world_mut().listen::<Touch>();
            match within_tick {
                true => _ = sim.tick_with(write).unwrap(),
                false => write(sim.world_mut()),
            }
            run(&mut sim, 10);
            let is_sound = |pose: Pose| {
                pose.at.is_finite() && pose.height.is_finite() && pose.facing.is_finite()
            };
            assert!(
                sim.actors().all(|actor| is_sound(actor.pose())),
                "{pose:?} {within_tick} {hosted}"
            );
        }
    }
}

#[test]
fn a_host_reads_and_sets_shared_params() {
    let mut game = Game::new(level(
        r#"(map: ["r...."], legend: { 'r': (behaviour: "runner") },
            behaviours: { "runner": (shared: { "pace": 0 }, move: Step(speed: "pace")) })"#,
    ));
    game.run(3);
    assert!(game.world.set_shared("pace", 500.0));
    assert!(!game.world.set_shared("pace", f64::NAN) && !game.world.set_shared("race", 1.0));
    game.run(2);
    assert_eq!((game.at("runner").x, game.world.shared("pace")), (2.0, Some(500.0)));
}

#[test]
fn change_detection_sees_each_step() {
    let mut game = Game::new(level(QUEUE));
    let changed = |poses: Query<(), Changed<Pose>>| poses.count();
    let mut count = || (game.run(1), game.world.run_system_cached(changed).unwrap()).1;
    assert_eq!([count(), count()], [2, 0]);
    game.world.despawn(game.entity("post"));
    game.run(1);
    assert_eq!(game.world.run_system_cached(changed).unwrap(), 1);
}

#[test]
fn a_step_shows_as_a_change_even_where_nobody_turns() {
    let mut game = Game::new(level(
        r#"(map: ["s..."], legend: { 's': (behaviour: "straight", params: { "speed": 25 }) })"#,
    ));
    let changed = game.world.register_system(|poses: Query<(), Changed<Pose>>| poses.count());
    game.world.run_system(changed).unwrap();
    let counts = [(); 4].map(|()| {
        game.run(1);
        game.world.run_system(changed).unwrap()
    });
    assert_eq!(counts, [0, 1, 0, 1]);
}

#[test]
fn a_system_that_touches_nothing_of_the_engines_may_run_beside_move() {
    let mut game = Game::new(level(BUSY));
    game.world.spawn(Health(0));
    let heal = |mut all: Query<&mut Health>| all.iter_mut().for_each(|mut health| health.0 += 1);
    game.schedule.add_systems(heal.after(Phase::Decide).before(Phase::Observe));
    game.run(2);
    assert_eq!(game.world.query::<&Health>().single(&game.world).unwrap(), &Health(2));
}

#[test]
fn states_that_can_go_on_differently_have_different_hashes() {
    type Play = fn(&mut sidle::Sim);
    fn visit(sim: &mut sidle::Sim, behaviour: &str) {
        let actor = sim.library().actor(behaviour).unwrap();
        let entity = sim.spawn(actor).unwrap();
        sim.despawn(entity);
    }
    fn patrol(sim: &mut sidle::Sim, x: f32) {
        let actor = sim.library().actor("stealth_guard").unwrap();
        sim.spawn(actor.route([(x, 0.0)])).unwrap();
    }
    fn seen(sim: &mut sidle::Sim, tags: sidle::TagSet) {
        let entity = sim.spawn((sidle::Pose::default(), sidle::Tags(tags))).unwrap();
        sim.tick().unwrap();
        sim.despawn(entity);
    }
    let pairs: [(&str, Play, Play); 3] = [
        (
            "tags seen",
            |sim| seen(sim, sidle::TagSet::PLAYER),
            |sim| seen(sim, sidle::TagSet::ENEMY),
        ),
        ("ordinals", |sim| visit(sim, "food"), |sim| (0..2).for_each(|_| visit(sim, "food"))),
        ("routes", |sim| patrol(sim, 1.0), |sim| patrol(sim, 2.0)),
    ];
    for (what, one, other) in pairs {
        let hashes = [one, other].map(|play| {
            let mut sim = crate::sim(r#"(map: ["..."])"#);
            play(&mut sim);
            sim.hash()
        });
        assert_ne!(hashes[0], hashes[1], "{what}");
    }
    // It is blocked either way, by a tile that it does or doesn't ask about.
    let bumped = |tags: &str| {
        let mut sim = crate::sim(&format!(
            r#"(map: ["a~"], tiles: {{ '~': (tags: {tags}) }}, legend: {{ 'a': (behaviour: "a") }},
            behaviours: {{ "a": (move: Step(speed: 50, face: If(Touches("hot"), West, East))) }})"#
        ));
        sim.tick().unwrap();
        sim.hash()
    };
    assert_ne!(bumped(r#"["wall"]"#), bumped(r#"["wall", "hot"]"#));
}
