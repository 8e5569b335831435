use bevy_ecs::prelude::*;
use sidle::{Outcome, Phase, Pose, Radius, Run, SidleWorld, Tags, Vec2};

use crate::{Game, level, sim};

const PELLETS: &str = r#"(
    map: ["..........", "...o..c...", ".........."],
    behaviours: { "coin": (extends: "food", body: Ball(radius: 0.2)) },
    legend: { 'o': (behaviour: "food"), 'c': (behaviour: "coin") },
)"#;

fn dash(mut players: Query<&mut Pose, Without<sidle::Actor>>) {
    players.iter_mut().for_each(|mut pose| pose.at.x = 9.0);
}

#[test]
fn a_move_within_the_tick_touches_all_on_its_way_in_that_tick() {
    for before_move in [true, false] {
        let mut game = Game::new(level(PELLETS));
        game.world.spawn((Pose::at(0.0, 1.0), Tags::PLAYER));
        game.schedule.add_systems(match before_move {
            true => dash.after(Phase::Decide).before(Phase::Move),
            false => dash.after(Phase::Move).before(Phase::Observe),
        });
        game.run(1);
        assert!(game.names().is_empty(), "{before_move}: {:?}", game.names());
    }
}

#[test]
fn a_move_between_ticks_is_a_teleport() {
    let mut sim = sim(PELLETS);
    let player = sim.spawn((Pose::at(0.0, 1.0), Tags::PLAYER)).unwrap();
    for (x, left) in [(0.0, 2), (9.0, 2), (6.0, 1), (3.0, 0)] {
        sim.set_pose(player, Pose::at(x, 1.0));
        sim.tick().unwrap();
        assert_eq!(sim.actors().count(), left, "{x}");
    }
}

#[test]
fn a_move_that_passes_by_touches_nothing() {
    let mut sim = sim(PELLETS);
    let player = sim.spawn((Pose::at(0.0, 0.0), Tags::PLAYER)).unwrap();
    sim.tick_with(|world| _ = world.entity_mut(player).insert(Pose::at(9.0, 0.0))).unwrap();
    assert_eq!(sim.actors().count(), 2);
}

#[test]
fn a_guest_holds_off_bodies_by_its_radius_and_pushes_them() {
    let mut game = Game::without_level();
    let player = game.world.spawn((Pose::at(0.0, 0.0), Tags::PLAYER, Radius(1.0))).id();
    game.spawn("zombie", 3.0, 0.0);
    game.run(60);
    assert!((game.at("zombie").x - 1.4).abs() < 0.02, "{}", game.at("zombie"));
    let walk = move |mut poses: Query<&mut Pose>| poses.get_mut(player).unwrap().at.x += 0.1;
    game.schedule.add_systems(walk.after(Phase::Decide).before(Phase::Move));
    game.run(10);
    assert!(game.at("zombie").distance(Vec2::X) > 1.3, "{}", game.at("zombie"));
}

#[test]
fn guests_block_cell_actors_and_are_counted() {
    let mut game = Game::new(level(
        r#"(map: ["p....."], legend: { 'p': (behaviour: "pusher") }, behaviours: { "pusher": (
            blocked_by: ["crate"], move: Step(speed: 50), rules: [(when: Cleared("crate"), do: [Win])]) })"#,
    ));
    let tags = Tags(game.world.library().tag("crate").unwrap());
    let guest = game.world.spawn((Pose::at(3.0, 0.0), tags)).id();
    game.run(5);
    assert_eq!(
        (game.at("pusher").x, game.world.resource::<Run>().outcome()),
        (2.0, Outcome::Running)
    );
    game.world.despawn(guest);
    game.run(1);
    assert_eq!((game.at("pusher").x, game.world.resource::<Run>().outcome()), (3.0, Outcome::Won));
}

#[test]
fn a_guest_with_a_nonsense_pose_is_ignored() {
    let mut sim = sim(crate::BUSY);
    let player = sim.spawn((Pose::at(f32::NAN, 0.0), Tags::PLAYER, Radius(-1.0))).unwrap();
    for x in [f32::INFINITY, 3.0, 1e30, -1e30, f32::NAN, 2.0] {
        sim.tick_with(|world| _ = world.entity_mut(player).insert(Pose::at(x, 3.0))).unwrap();
        assert!(sim.actors().all(|actor| actor.pose().at.is_finite()));
    }
}
