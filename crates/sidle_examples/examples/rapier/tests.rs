use sidle::{Sim, Vec2};

use super::*;

fn flat() -> Physics {
    Physics::with_terrain(|_| 0.0).unwrap()
}

fn pose(game: &Game, name: &str) -> Pose {
    game.world.actor(name).unwrap().pose()
}

/// The farthest apart that the two motors put an actor in four seconds, while the player walks off.
fn disagreement(behaviour: &str) -> f32 {
    let mut game = Game::new(flat(), Vec2::ZERO).unwrap();
    let mut sim = Sim::new(Loader::default().empty_level(env!("CARGO_MANIFEST_DIR"), 50)).unwrap();
    let start = Pose::at(-9.0, 4.0);
    game.spawn(behaviour, start).unwrap();
    let actor = sim.library().actor(behaviour).unwrap();
    let (actor, player) =
        (sim.spawn((actor, start)).unwrap(), sim.spawn((Pose::default(), Tags::PLAYER)).unwrap());
    let gap = |tick: u32| {
        // Out of reach overhead, since the rapier game gives its player no collider.
        let walked = Pose { height: 5.0, ..Pose::at(0.0, tick as f32 * -0.04) };
        sim.set_pose(player, walked);
        let mut players =
            game.world.query_filtered::<&mut Pose, (With<Tags>, Without<sidle::Actor>)>();
        *players.single_mut(&mut game.world).unwrap() = walked;
        sim.tick().unwrap();
        game.run(1);
        assert!(!game.world.actor(behaviour).unwrap().facts().blocked(), "{behaviour} {tick}");
        pose(&game, behaviour).at.distance(sim.view(actor).unwrap().pose().at)
    };
    (0..200).map(gap).fold(0.0, f32::max)
}

#[test]
fn on_flat_ground_both_motors_agree() {
    for (behaviour, tolerance) in [("zombie", 0.001), ("beat", 0.001), ("boulder", 0.1)] {
        let gap = disagreement(behaviour);
        assert!(gap < tolerance, "{behaviour}: {gap}");
    }
}

#[test]
fn a_zombie_walks_over_the_ridge() {
    let mut game = Game::new(Physics::with_terrain(ridge).unwrap(), Vec2::new(2.0, 0.3)).unwrap();
    game.spawn("zombie", Pose::at(16.0, 0.3)).unwrap();
    let highest =
        (0..400).map(|_| (game.run(1), pose(&game, "zombie").height).1).fold(0.0, f32::max);
    assert!(
        highest > 1.4 && pose(&game, "zombie").at.x < 2.1,
        "{highest} {:?}",
        pose(&game, "zombie")
    );
}

#[test]
fn a_patrol_turns_at_colliders_that_the_engine_knows_nothing_of() {
    let mut physics = flat();
    for side in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
        physics.add_wall(side * 3.5, side.perp().abs() * 3.5 + 0.5);
    }
    let mut game = Game::new(physics, Vec2::splat(20.0)).unwrap();
    game.spawn("beat", Pose::at(0.0, 0.0)).unwrap();
    let mut facings: Vec<_> =
        (0..350).map(|_| (game.run(1), pose(&game, "beat").facing).1).collect();
    facings.dedup();
    assert_eq!(facings, [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y, Vec2::X]);
}

#[test]
fn the_ridge_hides_the_player_from_a_lookout() {
    let state = |physics| {
        let mut game = Game::new(physics, Vec2::new(5.0, 0.0)).unwrap();
        game.spawn("lookout", Pose::at(15.0, 0.0)).unwrap();
        game.run(10);
        game.world.actor("lookout").unwrap().state().name.to_string()
    };
    assert_eq!([state(flat()), state(Physics::with_terrain(ridge).unwrap())], ["chase", "watch"]);
}

#[test]
fn a_despawned_actor_takes_its_rigid_body_with_it() {
    let mut game = Game::new(flat(), Vec2::ZERO).unwrap();
    let boulder = game.spawn("boulder", Pose::at(5.0, 0.0)).unwrap();
    game.run(1);
    let bodies = |game: &mut Game| game.world.space_mut::<Physics>().unwrap().0.bodies.len();
    assert_eq!(bodies(&mut game), 1);
    game.world.despawn(boulder);
    assert_eq!(bodies(&mut game), 0);
}
