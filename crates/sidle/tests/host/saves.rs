use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use proptest::prelude::*;
use sidle::{Desync, Pose, RestoreError, Rollback, SidleWorld, Snapshot, Tags, check_rollback};

use crate::{BUSY, Game, Health, level, run, sim};

pub fn stored(snapshot: &Snapshot) -> Snapshot {
    serde_json::from_str(&serde_json::to_string(snapshot).unwrap()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..<_>::default() })]

    #[test]
    fn any_state_can_follow_any_other(jumps in prop::collection::vec(0_usize..100, 6)) {
        let mut sim = sim(BUSY);
        let frames: Vec<_> = (0..110).map(|_| (sim.tick(), (sim.save(), sim.hash())).1).collect();
        for tick in jumps {
            sim.restore(&frames[tick].0).unwrap();
            prop_assert_eq!(sim.hash(), frames[tick].1);
            prop_assert!(run(&mut sim, 9).iter().eq(frames[tick + 1..][..9].iter().map(|frame| &frame.1)));
        }
    }
}

#[test]
fn a_stored_game_goes_on_in_another_program() {
    let (mut first, mut second) = (sim(BUSY), sim(BUSY));
    run(&mut first, 77);
    second.restore(&stored(&first.save())).unwrap();
    assert_eq!(second.run().tick(), 77);
    assert_eq!(run(&mut second, 50), run(&mut first, 50));
    let text = ron::to_string(&first.save()).unwrap();
    assert_eq!(second.restore(&ron::from_str(&text).unwrap()), Ok(()));
}

#[test]
fn a_stored_game_loads_the_behaviours_that_its_host_had_added() {
    let play = |behaviours: &[&str]| {
        let mut sim = sim(BUSY);
        for (behaviour, x) in behaviours.iter().zip([7.0, 9.0]) {
            let actor = sim.library().actor(behaviour).unwrap();
            sim.spawn((actor.at(x, 1.0).named(&format!("my {behaviour}")), Health(1))).unwrap();
        }
        sim
    };
    let mut first = play(&["sentry", "ping_pong"]);
    run(&mut first, 20);
    let (saved, expected) = (stored(&first.save()), run(&mut first, 60));
    for added in [&[][..], &["sentry"], &["ping_pong", "sentry"], &["straight"]] {
        let mut second = play(added);
        second.restore(&saved).unwrap();
        assert_eq!(run(&mut second, 60), expected, "{added:?}");
        let sentry = second.actor("my sentry").unwrap().entity();
        assert_eq!(second.world().get::<Health>(sentry).is_some(), added.contains(&"sentry"));
    }
}

#[test]
fn no_changed_digit_gets_into_the_world() {
    let mut sim =
        sim(r#"(map: ["s.z"], legend: { 's': (behaviour: "snake"), 'z': (behaviour: "zombie") })"#);
    run(&mut sim, 9);
    let (text, hash) = (serde_json::to_string(&sim.save()).unwrap(), sim.hash());
    let mut refused = 0;
    for (index, digit) in text.match_indices(char::is_numeric) {
        let damaged =
            format!("{}{}{}", &text[..index], if digit == "7" { 3 } else { 7 }, &text[index + 1..]);
        if let Ok(snapshot) = serde_json::from_str(&damaged) {
            // A float's last digit may not change its value.
            refused += usize::from(sim.restore(&snapshot) == Err(RestoreError::Damaged));
            assert_eq!(sim.hash(), hash);
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn restoring_keeps_the_hosts_components_and_entities() {
    let mut game = Game::new(level(BUSY));
    let (guard, early) = (game.entity("guard"), game.spawn("sentry", 8.0, 3.0));
    let saved = game.world.save().unwrap();
    let own = game.world.spawn((Pose::at(1.0, 5.0), Tags::PLAYER)).id();
    let late = game.spawn("sentry", 12.0, 5.0);
    game.world.insert_batch([guard, early, own].map(|entity| (entity, Health(1))));
    game.world.despawn(game.entity("boulder"));
    game.run(40);
    let waiting = game.spawn("food", 1.0, 1.0);
    game.world.restore(&saved).unwrap();
    assert_eq!((game.entity("guard"), game.entity("sentry")), (guard, early));
    assert!([guard, early, own].iter().all(|&entity| game.world.get::<Health>(entity).is_some()));
    assert!(game.world.get_entity(late).is_err() && game.world.get_entity(waiting).is_err());
    assert!(game.world.actor("boulder").is_some());
}

#[test]
fn a_move_that_was_saved_before_it_was_obeyed_still_is() {
    let mut sim = sim(BUSY);
    let guard = sim.actor("guard").unwrap().entity();
    sim.world_mut().entity_mut(guard).insert(Pose::at(12.0, 5.0));
    let (saved, expected) = (sim.save(), run(&mut sim, 40));
    sim.restore(&saved).unwrap();
    assert_eq!(run(&mut sim, 40), expected);
}

/// Its player starts to walk on the tenth tick, by a count that it may forget to save.
struct Walker {
    game: Game,
    player: Entity,
    steps: u32,
    saves_steps: bool,
}

impl Rollback for Walker {
    type Own = u32;

    fn world(&mut self) -> &mut World {
        &mut self.game.world
    }

    fn advance(&mut self) {
        self.steps += u32::from(self.game.world.resource::<sidle::Run>().tick() >= 9);
        self.game.world.entity_mut(self.player).insert(Pose::at(0.0, self.steps as f32));
        self.game.run(1);
    }

    fn save_own(&mut self) -> u32 {
        self.steps
    }

    fn restore_own(&mut self, &steps: &u32) {
        self.steps = if self.saves_steps { steps } else { self.steps };
    }
}

#[test]
fn the_checker_catches_a_host_that_isnt_deterministic() {
    let check = |saves_steps| {
        let mut game = Game::without_level();
        let player = game.world.spawn((Pose::default(), Tags::PLAYER)).id();
        game.spawn("food", -9.0, 0.0);
        game.spawn("zombie", 9.0, 0.0);
        check_rollback(&mut Walker { game, player, steps: 0, saves_steps }, 30, 1)
    };
    assert_eq!(check(true), Ok(()));
    let desync = check(false).unwrap_err();
    assert!(
        matches!(&desync, Desync::Differs { tick: 10, actor: Some(actor), .. } if actor == "zombie"),
        "{desync}"
    );
    assert_eq!(check_rollback(&mut sim(BUSY), 60, 5), Ok(()));
}

#[test]
fn restoring_a_disabled_actor_leaves_nothing_in_its_cell() {
    let mut game = Game::new(level(
        r#"(tick_rate: 10, map: ["a.b.."], legend: { 'a': (behaviour: "a"), 'b': (behaviour: "b") },
        behaviours: { "a": (move: Step(speed: 2)), "b": (move: Step(speed: 10)) })"#,
    ));
    let (saved, b) = (game.world.save().unwrap(), game.entity("b"));
    game.run(1);
    game.world.entity_mut(b).insert(Disabled);
    game.world.restore(&saved).unwrap();
    game.world.entity_mut(b).remove::<Disabled>();
    game.run(20);
    assert_eq!(["a", "b"].map(|name| game.at(name).x), [3.0, 4.0]);
}

#[test]
fn a_body_that_a_rule_has_just_grown_is_seen_alike_after_a_restore() {
    let mut sim = sim(r#"(map: ["........", "w...s...", "........"],
        legend: { 'w': (behaviour: "walker"), 's': (behaviour: "stone") }, behaviours: {
        "walker": (body: Upright, move: Velocity(speed: 3, heading: Path(Cell(7, 1)))),
        "stone": (params: { "r": 0.2 }, body: Upright(radius: "r"), rules: [(when: Always, do: [Add("r", 0.01)])]),
    })"#);
    sidle::check_rollback(&mut sim, 60, 3).unwrap();
}
