use bevy_ecs::prelude::*;
use sidle::{
    Body, Contacts, HostMotor, Intent, Phase, Pose, SidleWorld, Stride, TagSet, Tags, Vec2,
};

use crate::{Game, level};

/// Walks bodies at the velocity that they ask for, as far as a fence that the engine can't see.
fn walk_to_fence(mut bodies: Query<(&Intent, &mut Pose), With<HostMotor>>) {
    for (intent, mut pose) in &mut bodies {
        if let Intent::Velocity(velocity) = intent {
            pose.at = (pose.at + *velocity * 0.02).min(Vec2::splat(5.0));
        }
    }
}

fn hosted<M>(text: &str, name: &str, motor: impl IntoSystem<(), (), M>) -> Game {
    let mut game = Game::new(level(text));
    game.world.entity_mut(game.entity(name)).insert(HostMotor);
    game.schedule.add_systems(motor.after(Phase::Move).before(Phase::Observe));
    game
}

fn lane(runner: &str) -> String {
    format!(
        r#"(map: ["r..o......"], behaviours: {{ "runner": {runner} }},
            legend: {{ 'r': (behaviour: "runner"), 'o': (behaviour: "food") }})"#
    )
}

#[test]
fn blocked_comes_from_where_the_host_put_it() {
    let runner =
        "(body: Upright, move: Velocity(speed: 50), rules: [(when: Blocked, do: [Turn(Back)])])";
    let mut game = hosted(&lane(runner), "runner", walk_to_fence);
    let way: Vec<_> = (0..8).map(|_| (game.run(1), game.at("runner").x).1).collect();
    assert_eq!(way, [1.0, 2.0, 3.0, 4.0, 5.0, 5.0, 4.0, 3.0]);
    assert_eq!(game.world.actor("runner").unwrap().velocity(), Vec2::new(-50.0, 0.0));
}

#[test]
fn a_hosted_body_touches_what_it_passes_in_that_tick() {
    let runner = r#"(tags: ["player"], body: Upright, move: Velocity(speed: 250))"#;
    let mut game = hosted(&lane(runner), "runner", walk_to_fence);
    game.run(1);
    assert_eq!((game.at("runner").x, game.names().len()), (5.0, 1));
}

#[test]
fn a_host_may_add_the_contacts_that_it_saw() {
    let runner = r#"(body: Upright, rules: [(when: Touches("wall"), do: [Despawn])])"#;
    let bump = |runner: Single<Entity, With<Body>>, mut contacts: ResMut<Contacts>| {
        contacts.bumped(*runner, TagSet::WALL)
    };
    let mut game = hosted(&lane(runner), "runner", bump);
    game.run(1);
    assert_eq!(game.names(), ["food"]);
}

#[test]
fn a_hosted_ball_is_blocked_by_a_fence_and_not_by_turning_round() {
    for force in [3.0, 4.3, 5.9, 7.1] {
        for fence in [f32::INFINITY, 1.0] {
            let mut game = Game::without_level();
            game.world.spawn((Pose::at(2.0, 0.0), Tags(TagSet::PLAYER), sidle::Radius(0.01)));
            let boulder = game.world.library().actor("boulder").unwrap().param("force", force);
            game.world.spawn((boulder.unwrap(), HostMotor));
            let roll = move |ball: Single<(&Intent, &mut Pose)>, mut speed: Local<f32>| {
                let (&Intent::Force { force, .. }, mut pose) = ball.into_inner() else { return };
                *speed += force.x * 0.02;
                *speed = speed.min((fence - pose.at.x) / 0.02);
                pose.at.x += *speed * 0.02;
            };
            game.schedule.add_systems(roll.after(Phase::Move).before(Phase::Observe));
            let blocked = (0..400).filter(|_| {
                game.run(1);
                game.world.actor("boulder").unwrap().facts().blocked()
            });
            let blocked = blocked.count();
            assert!(
                if fence == 1.0 { blocked > 300 } else { blocked == 0 },
                "{force} {fence} {blocked}"
            );
        }
    }
}

#[test]
fn a_hosted_cell_actor_steps_drags_its_tail_and_bumps() {
    let runner = r#"(tags: ["player"], blocked_by: ["food"], tail: 1, move: Step(speed: 50))"#;
    let step_to_column_two = |runner: Single<(&Stride, &mut Pose), With<HostMotor>>| {
        let (stride, mut pose) = runner.into_inner();
        for way in stride.directions().take(1) {
            pose.at = (pose.at + way.unit()).min(Vec2::splat(2.0));
        }
    };
    let mut game = hosted(&lane(runner), "runner", step_to_column_two);
    game.run(2);
    let runner = game.world.actor("runner").unwrap();
    assert!(runner.facts().moved() && runner.tail().map(|segment| segment.at).eq([Vec2::X]));
    game.run(1);
    assert!(game.world.actor("runner").unwrap().facts().blocked());
    assert_eq!(game.names(), ["runner"]);
}

#[test]
fn a_hosted_diagonal_step_makes_the_next_one_wait() {
    let text = r#"(map: ["b..", "...", "..."], legend: { 'b': (behaviour: "bishop") }, tick_rate: 10,
        behaviours: { "bishop": (move: Step(speed: 1, heading: SouthEast, diagonal: true)) })"#;
    let step = |bishop: Single<(&Stride, &mut Pose), With<HostMotor>>| {
        let (stride, mut pose) = bishop.into_inner();
        pose.at += stride.directions().next().map_or(Vec2::ZERO, |way| way.offset().as_vec2());
    };
    let mut game = hosted(text, "bishop", step);
    let columns = [24, 1].map(|ticks| {
        game.run(ticks);
        game.world.actor("bishop").unwrap().pose().at.x
    });
    assert_eq!(columns, [1.0, 2.0]);
}

#[test]
fn a_pose_that_is_written_before_move_stands_in_for_the_step() {
    for runner in ["(move: Step(speed: 50))", "(tail: 1, move: Step(speed: 50, heading: East))"] {
        let mut sim = crate::sim(&lane(runner));
        let entity = sim.actor("runner").unwrap().entity();
        sim.tick_with(|world| world.get_mut::<Pose>(entity).unwrap().at.x = 6.0).unwrap();
        let runner = sim.view(entity).unwrap();
        assert_eq!(
            (runner.pose().at.x, runner.facts().moved(), runner.facts().blocked()),
            (6.0, true, false)
        );
        sim.tick().unwrap();
        assert_eq!(sim.view(entity).unwrap().pose().at.x, 7.0);
    }
}

#[test]
fn a_hosted_step_touches_whatever_a_built_in_one_would() {
    let blockers = [
        ("tail", "(tail: 1, move: Step(speed: 50, heading: South))"),
        ("enemy", "(body: Upright)"),
        ("enemy", "()"),
    ];
    for (tag, blocker) in blockers {
        let text = format!(
            r#"(map: ["rb", ".."], legend: {{ 'r': (behaviour: "r"), 'b': (behaviour: "b") }},
            behaviours: {{ "b": {blocker}, "r": (move: Step(speed: 10), rules: [(when: Touches("{tag}"), do: [Despawn])]) }})"#
        );
        for mut game in [Game::new(level(&text)), hosted(&text, "r", || {})] {
            game.run(5);
            assert_eq!(game.names(), ["b"], "{blocker}");
        }
    }
}

#[test]
fn a_knock_shows_in_a_hosted_actors_intent() {
    let knocked = |body| {
        lane(&format!(
            r#"(body: {body}, states: {{"main": (enter: [Knock(heading: East, by: 2, over: 0.08)])}},
                rules: [(when: Blocked, do: [Despawn])])"#
        ))
    };
    let step = |runner: Single<(&Stride, &mut Pose), With<HostMotor>>| {
        let (stride, mut pose) = runner.into_inner();
        pose.at += stride.directions().next().map_or(Vec2::ZERO, |way| way.unit());
    };
    let way = |mut game: Game| [(); 5].map(|()| (game.run(1), game.at("runner").x).1);
    assert_eq!(way(hosted(&knocked("Cell"), "runner", step)), [0.0, 1.0, 1.0, 2.0, 2.0]);
    assert_eq!(
        way(hosted(&knocked("Upright"), "runner", walk_to_fence)),
        [0.5, 1.0, 1.5, 2.0, 2.0]
    );
    for body in ["Cell", "Upright"] {
        assert_eq!(way(hosted(&knocked(body), "runner", || {})), [0.0; 5]);
    }
}

#[test]
fn a_hosted_actor_is_at_the_edge_whether_or_not_the_host_holds_it() {
    let leaver = |fields| lane(&format!("({fields}, rules: [(when: AtEdge, do: [Despawn])])"));
    let body = leaver("body: Upright, move: Velocity(speed: 50, heading: West)");
    let cell = leaver("move: Step(speed: 50, heading: West)");
    for mut game in [hosted(&body, "runner", walk_to_fence), hosted(&cell, "runner", || {})] {
        game.run(1);
        assert_eq!(game.names(), ["food"]);
    }
}

#[test]
fn an_attached_body_has_no_lag_whichever_of_the_two_is_hosted() {
    let text = r#"(map: ["r.........", "s........."], legend: { 'r': (behaviour: "r"), 's': (behaviour: "s") },
        behaviours: {
            "r": (body: Upright, move: Velocity(speed: 50)),
            "s": (body: Upright, move: Attach(Offset(of: Named("r"), y: 1))),
        })"#;
    for name in ["r", "s"] {
        let mut game = hosted(text, name, walk_to_fence);
        game.run(3);
        assert!(game.at("s").abs_diff_eq(Vec2::new(3.0, 1.0), 1e-4), "{name}");
    }
}

#[test]
fn a_chain_of_attached_bodies_on_the_hosts_motor_has_no_lag() {
    let mut sim = crate::sim(
        r#"(map: ["cba.........."], legend: { 'a': (behaviour: "a"), 'b': (behaviour: "link", parent: "a"), 'c': (behaviour: "link", parent: "link#2") },
        behaviours: {
            "a": (body: Upright, blocked_by: [], move: Velocity(speed: 5, heading: East)),
            "link": (body: Upright, blocked_by: [], move: Attach(Offset(of: Parent, x: -1))),
        })"#,
    );
    let links = ["link", "link#2"].map(|name| sim.actor(name).unwrap().entity());
    links.iter().for_each(|&link| _ = sim.entity_mut(link).insert(sidle::HostMotor));
    for _ in 0..10 {
        sim.tick_with(|world| {
            for link in links {
                let Some(&sidle::Intent::Velocity(velocity)) = world.get(link) else { panic!() };
                world.get_mut::<sidle::Pose>(link).unwrap().at += velocity / 50.0;
            }
        })
        .unwrap();
        let [c, b, a] = ["link", "link#2", "a"].map(|name| sim.actor(name).unwrap().pose().at.x);
        assert!((a - b - 1.0).abs() < 1e-4 && (b - c - 1.0).abs() < 1e-4, "{c} {b} {a}");
    }
}
