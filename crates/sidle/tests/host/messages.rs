use bevy_ecs::prelude::*;
use sidle::{Blocked, Ended, Outcome, Phase, Pose, SidleWorld, StateChanged, TagSet, Tags, Touch};

use crate::{Game, level};

const DEAD_END: &str = r#"(
    map: ["r.#"],
    legend: { 'r': (behaviour: "runner") },
    behaviours: { "runner": (move: Step(speed: 50), states: {
        "fresh": (rules: [(when: Blocked, goto: "sore")]),
        "sore": (rules: [(when: Blocked, do: [Lose])]),
    }) },
)"#;

#[test]
fn nothing_is_written_unless_it_is_wanted() {
    let mut game = Game::new(level(DEAD_END));
    game.world.init_resource::<Messages<Blocked>>();
    game.run(5);
    assert!(game.heard::<Blocked>().is_empty());
    assert!(!game.world.contains_resource::<Messages<Touch>>());
}

#[test]
fn each_kind_comes_on_its_tick() {
    let mut game = Game::without_level();
    game.world.listen::<Touch>().listen::<Blocked>().listen::<StateChanged>().listen::<Ended>();
    game.world.start_level(level(DEAD_END)).unwrap();
    let actor = game.entity("runner");
    game.run(1);
    assert!(game.heard::<Blocked>().is_empty() && game.heard::<Touch>().is_empty());
    game.run(1);
    assert_eq!(game.heard::<Blocked>(), [Blocked { actor }]);
    assert_eq!(game.heard::<Touch>(), [Touch { actor, other: None, tags: TagSet::WALL }]);
    assert_eq!(
        game.heard::<StateChanged>(),
        [StateChanged { actor, from: "fresh".into(), to: "sore".into() }]
    );
    assert!(game.heard::<Ended>().is_empty());
    let before_the_end = game.world.save().unwrap();
    for _ in 0..2 {
        game.run(2);
        assert_eq!(game.heard::<Ended>(), [Ended { outcome: Outcome::Lost }]);
        game.world.restore(&before_the_end).unwrap();
    }
}

#[test]
fn a_reader_sees_each_message_once_and_none_pile_up() {
    #[derive(Resource, Default)]
    struct Count(usize);
    let mut game = Game::new(level(DEAD_END));
    game.world.listen::<Blocked>().listen::<Blocked>().init_resource::<Count>();
    let count = |mut blocks: MessageReader<Blocked>, mut count: ResMut<Count>| {
        count.0 += blocks.read().count()
    };
    game.schedule.add_systems(count.before(Phase::Decide));
    game.run(100);
    assert_eq!(game.world.resource::<Count>().0, 98);
    assert_eq!(game.world.resource::<Messages<Blocked>>().len(), 2);
}

#[test]
fn a_host_hears_of_the_touches_that_it_asks_for_though_no_rule_does() {
    let mut game = Game::without_level();
    game.world.listen_for_touches(TagSet::PLAYER);
    let player = game.world.spawn((Pose::at(0.0, 0.0), Tags::PLAYER)).id();
    let [first, _] = [1.0, 1.8].map(|x| game.spawn("zombie", x, 0.0));
    game.run(20);
    game.heard::<Touch>();
    game.run(1);
    assert_eq!(
        game.heard::<Touch>(),
        [Touch { actor: first, other: Some(player), tags: TagSet::PLAYER }]
    );
}

#[test]
fn a_sim_gives_the_latest_ticks_messages() {
    let mut sim = crate::sim(DEAD_END);
    sim.world_mut().listen::<Blocked>();
    let counts: Vec<_> =
        (0..3).map(|_| (sim.tick(), sim.messages::<Blocked>().count()).1).collect();
    assert_eq!(counts, [0, 1, 1]);
}

#[test]
fn a_sim_that_has_ended_tells_of_it_once() {
    let mut sim = crate::sim(
        r#"(map: ["w"], legend: { 'w': (behaviour: "w") }, behaviours: { "w": (rules: [(when: After(0.04), do: [Win])]) })"#,
    );
    sim.world_mut().listen::<Ended>();
    let heard = [(); 4].map(|()| sim.tick().map(|_| sim.messages::<Ended>().count()).unwrap());
    assert_eq!(heard, [0, 1, 0, 0]);
}

#[test]
fn all_in_one_cell_touch_one_another() {
    for count in [3, 5, 40] {
        let mut game = Game::without_level();
        game.world.listen::<sidle::Touch>();
        (0..count).for_each(|_| _ = game.spawn("food", 0.0, 0.0));
        game.run(1);
        assert_eq!(game.heard::<sidle::Touch>().len(), count * (count - 1));
    }
}
