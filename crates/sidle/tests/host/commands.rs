use sidle::prelude::*;
use sidle::{Note, StateHash, check_rollback};

use crate::{Game, level, level_with, run};

/// Gives an actor a command.
type Give = fn(&mut Sim, Entity);

const ORC: &str = r#"(
    params: { "speed": 10, "stuns": 0 },
    states: {
        "walk": (move: Step(speed: "speed"), rules: [(when: Signal("about"), do: [Turn(Back)])]),
        "stunned": (enter: [Add("stuns", 1)], rules: [(when: After(0.2), goto: Previous)]),
        "boss": (limit: 1),
    },
)"#;
const HALL: &str = r#"(
    map: ["o...........", "o...........", "p...........", "z..........."],
    legend: { 'o': (behaviour: "orc"), 'p': (behaviour: "plain", params: { "speed": 5 }), 'z': (behaviour: "slider") },
    behaviours: {
        "plain": (params: { "speed": 1, "spare": 1 }, move: Step(speed: "speed")),
        "slider": (body: Upright, params: { "speed": 1 }, move: Velocity(speed: "speed", heading: East)),
    },
)"#;

fn hall() -> Sim {
    Sim::new(level_with(HALL, &[("orc", ORC)])).unwrap()
}

fn entity(sim: &Sim, name: &str) -> Entity {
    sim.actor(name).unwrap().entity()
}

fn column(sim: &Sim, name: &str) -> f32 {
    sim.actor(name).unwrap().pose().at.x
}

fn stored(snapshot: &Snapshot) -> Snapshot {
    serde_json::from_str(&serde_json::to_string(snapshot).unwrap()).unwrap()
}

#[test]
fn a_goto_runs_enter_and_leaves_the_way_back() {
    let mut sim = hall();
    let orc = entity(&sim, "orc");
    sim.goto(orc, "stunned");
    assert_eq!(&*sim.view(orc).unwrap().state().name, "walk");
    run(&mut sim, 9);
    let view = sim.view(orc).unwrap();
    assert_eq!(
        (&*view.state().name, view.param("stuns"), view.pose().at.x),
        ("stunned", Some(1.0), 0.0)
    );
    run(&mut sim, 6);
    assert_eq!([column(&sim, "orc"), column(&sim, "orc#2")], [1.0, 3.0]);
}

/// The file does on tick 5 what the host asks for after it.
#[test]
fn each_command_gives_the_bits_of_its_action() {
    let cases: [(&str, Give); 5] = [
        (r#"goto: "fast""#, |sim, it| _ = sim.goto(it, "fast")),
        (r#"do: [Set("speed", 7.5)]"#, |sim, it| _ = sim.set_param(it, "speed", 7.5)),
        (r#"do: [Tell(Me, "back")]"#, |sim, it| _ = sim.tell(it, "back")),
        ("do: [Knock(heading: South, by: 2, over: 0.2)]", |sim, it| {
            _ = sim.knock(it, Vec2::Y * 2.0, 0.2_f32)
        }),
        ("do: [SetTile(tile: '#', at: Cell(3, 0))]", |sim, _| {
            _ = sim.set_tile(IVec2::new(3, 0), Tile::WALL)
        }),
    ];
    for (body, go) in [("Cell", "Step"), ("Upright", "Velocity")] {
        for (deed, command) in cases {
            let text = format!(
                r#"(map: ["a.......", "........", "........"], legend: {{ 'a': (behaviour: "a") }}, behaviours: {{ "a": (
                    body: {body}, params: {{ "speed": 5 }},
                    rules: [(when: Pressed("do"), {deed}), (when: Signal("back"), do: [Turn(Back)])],
                    states: {{ "slow": (move: {go}(speed: "speed")), "fast": (enter: [Turn(Right)], move: {go}(speed: 9)) }},
                ) }})"#
            );
            let [mut by_file, mut by_host, mut neither] = [(); 3].map(|()| crate::sim(&text));
            _ = [&mut by_file, &mut by_host, &mut neither].map(|sim| run(sim, 4));
            by_file.send(Input::Press("do".into()));
            _ = [&mut by_file, &mut by_host, &mut neither].map(|sim| run(sim, 1));
            let actor = entity(&by_host, "a");
            command(&mut by_host, actor);
            let hashes: [Vec<StateHash>; 3] =
                [&mut by_file, &mut by_host, &mut neither].map(|sim| run(sim, 40));
            assert_eq!(hashes[0], hashes[1], "{body} {deed}");
            assert_ne!(hashes[0], hashes[2], "{body} {deed}");
        }
    }
}

#[test]
fn systems_the_world_and_a_sim_give_the_same_commands() {
    let mut sim = hall();
    let orc = entity(&sim, "orc");
    sim.set_param(orc, "speed", 25).tell(orc, "about").set_tile(IVec2::new(2, 1), Tile::WALL);
    let expected = run(&mut sim, 20);
    let by_commands: fn(&mut World, Entity) = |world, orc| {
        let order = move |mut commands: Commands| {
            commands.entity(orc).set_param("speed", 25).tell("about");
            commands.set_tile(IVec2::new(2, 1), Tile::WALL);
        };
        bevy_ecs::system::RunSystemOnce::run_system_once(world, order).unwrap();
    };
    let by_entity: fn(&mut World, Entity) = |world, orc| {
        world.entity_mut(orc).set_param("speed", 25).tell("about");
        world.set_tile(IVec2::new(2, 1), Tile::WALL);
    };
    for command in [by_commands, by_entity] {
        let mut game = Game::new(level_with(HALL, &[("orc", ORC)]));
        let orc = game.entity("orc");
        command(&mut game.world, orc);
        game.run(20);
        assert_eq!(game.world.state_hash().as_ref(), expected.last());
    }
}

#[test]
fn a_param_is_set_for_one_actor_alone_and_lasts_through_saves_and_reloads() {
    let mut sim = hall();
    let (plain, slider) = (entity(&sim, "plain"), entity(&sim, "slider"));
    let before = sim.save();
    sim.set_param(plain, "spare", 4).set_param(slider, "speed", 5);
    run(&mut sim, 20);
    assert!((column(&sim, "slider") - 2.0).abs() < 1e-4 && column(&sim, "plain") == 2.0);
    let mut other = hall();
    other.restore(&stored(&sim.save())).unwrap();
    assert_eq!(run(&mut other, 10), run(&mut sim, 10));

    let edited = HALL
        .replace(r#""speed": 5"#, r#""speed": 5 "#)
        .replace(r#""speed": 1 }"#, r#""speed": 2 }"#);
    sim.reload_level(level_with(&edited, &[("orc", ORC)])).unwrap();
    let param = |sim: &Sim, actor, name| sim.view(actor).unwrap().param(name).unwrap();
    // An edited starting value wins, as it does over `Set`.
    let params = [(plain, "speed"), (plain, "spare"), (slider, "speed")];
    assert_eq!(params.map(|(actor, name)| param(&sim, actor, name)), [5.0, 4.0, 2.0]);
    sim.restore(&before).unwrap();
    assert_eq!(param(&sim, plain, "spare"), 1.0);
}

#[test]
fn a_param_that_no_rule_writes_can_be_set_beside_one_that_a_rule_does() {
    let mut sim = hall();
    let orc = entity(&sim, "orc");
    sim.set_param(orc, "stuns", 7).set_param(orc, "speed", 25);
    run(&mut sim, 10);
    assert_eq!([column(&sim, "orc"), column(&sim, "orc#2")], [5.0, 2.0]);
    assert_eq!(sim.view(orc).unwrap().param("stuns"), Some(7.0));
    let mut other = hall();
    other.restore(&stored(&sim.save())).unwrap();
    assert_eq!(run(&mut other, 10), run(&mut sim, 10));
}

#[test]
fn a_knock_raises_no_blocked() {
    let mut sim = hall();
    let (orc, slider) = (entity(&sim, "orc"), entity(&sim, "slider"));
    sim.listen::<Blocked>().knock(orc, Vec2::new(3.0, 0.0), 0.2).knock(slider, Vec2::NEG_X, 0.2);
    for _ in 0..10 {
        sim.tick().unwrap();
        assert_eq!(sim.messages::<Blocked>().count(), 0);
    }
    assert_eq!(column(&sim, "orc"), 3.0);
}

#[test]
fn a_waiting_command_is_in_snapshots_and_hashes() {
    let mut sim = hall();
    let (orc, other) = (entity(&sim, "orc"), entity(&sim, "orc#2"));
    let (idle, before) = (sim.state_hash(), sim.save());
    sim.goto(orc, "stunned").set_param(orc, "speed", 0.1 + 0.2).tell(other, "about");
    sim.knock(other, Vec2::X, 0.1).set_tile(IVec2::new(1, 2), Tile::WALL);
    sim.entity_mut(other).insert(Focus(orc));
    let (commanded, saved) = (sim.state_hash(), sim.save());
    assert_ne!(idle, commanded);
    let expected = run(&mut sim, 30);
    for snapshot in [stored(&saved), saved] {
        for sim in [&mut hall(), &mut sim] {
            sim.restore(&snapshot).unwrap();
            assert_eq!((sim.state_hash(), run(sim, 30)), (commanded, expected.clone()));
        }
    }
    sim.goto(orc, "stunned").restore(&before).unwrap();
    assert_eq!(run(&mut sim, 30), run(&mut hall(), 30));
}

#[test]
fn a_name_that_the_actor_lacks_is_the_runs_fault() {
    let cases: [(Give, &str); 8] = [
        (|sim, orc| _ = sim.goto(orc, "stuned"), "`stunned`"),
        (|sim, orc| _ = sim.set_param(orc, "sped", 1), "`speed`"),
        (|sim, orc| _ = sim.set_param(orc, "speed", f32::NAN), "no param can be that"),
        (|sim, orc| _ = sim.tell(orc, "abuot"), "`about`"),
        (|sim, orc| _ = sim.knock(orc, Vec2::NAN, 1), "finite"),
        (|sim, _| _ = sim.set_tile(IVec2::splat(-1), Tile::WALL), "no such cell"),
        (
            |sim, _| _ = sim.set_tile(IVec2::ONE, Tile { height: 1.0, ..Tile::FLOOR }),
            "no such tile",
        ),
        (|sim, _| _ = sim.world_mut().spawn_empty().tell("about"), "is no actor"),
    ];
    for (command, words) in cases {
        let mut sim = hall();
        let orc = entity(&sim, "orc");
        command(&mut sim, orc);
        let message = sim.tick().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        sim.world_mut().resource_mut::<Run>().take_fault().unwrap();
        assert!(sim.tick().is_ok());
    }
}

#[test]
fn a_command_reaches_one_just_spawned_and_is_dropped_for_one_that_has_gone() {
    let mut game = Game::new(level_with(HALL, &[("orc", ORC)]));
    let (gone, new) = (game.entity("orc"), game.world.library().actor("orc").unwrap());
    game.world.commands().spawn(new.at(5.0, 0.0)).goto("stunned");
    game.world.commands().entity(gone).goto("stunned").despawn();
    game.world.commands().entity(gone).goto("stunned");
    game.world.flush();
    game.run(1);
    assert_eq!(game.state("orc#3"), "stunned");
    assert!(game.world.resource::<Run>().fault().is_none());
}

#[test]
fn a_limit_refuses_a_goto_and_the_journal_says_so() {
    let mut sim = hall();
    let (first, second) = (entity(&sim, "orc"), entity(&sim, "orc#2"));
    sim.follow(Some(second));
    sim.goto(second, "boss").goto(first, "boss").tick().unwrap();
    let states = [first, second].map(|orc| sim.view(orc).unwrap().state().name.to_string());
    assert_eq!(states, ["boss", "walk"]);
    let notes = sim.journal().notes();
    assert!(
        matches!(notes, [Note::Commanded(it), Note::CommandRefused(_)] if it == r#"goto("boss")"#),
        "{notes:?}"
    );
    sim.tick().unwrap();
    assert!(sim.journal().notes().is_empty());
}

#[test]
fn a_tile_that_the_host_sets_opens_a_way_and_lasts_through_a_reload() {
    let text = r#"(map: ["c.#.@"], legend: { 'c': (behaviour: "c"), '@': (behaviour: "hero") },
        behaviours: { "c": (move: Step(speed: 50, heading: Path(Player))) })"#;
    let mut sim = crate::sim(text);
    run(&mut sim, 5);
    assert_eq!(column(&sim, "c"), 1.0);
    sim.set_tile(IVec2::new(2, 0), Tile::FLOOR).tick().unwrap();
    sim.reload_level(level(text)).unwrap();
    sim.tick().unwrap();
    assert_eq!(column(&sim, "c"), 3.0);
}

#[test]
fn a_hosts_map_takes_walls_and_its_own_tiles_whatever_their_glyphs() {
    let (mud, hill) = (
        Tile { speed: sidle::format::Number::whole(2), ..Tile::FLOOR },
        Tile { height: 1.0, ..Tile::FLOOR },
    );
    let start = || {
        let mut sim = crate::sim(r#"(map: ["."])"#);
        sim.set_map(
            Map::from_fn(IVec2::new(4, 1), |cell| [mud, hill][cell.x as usize / 3]).unwrap(),
        )
        .unwrap();
        sim
    };
    let mut sim = start();
    sim.set_tile(IVec2::ZERO, Tile::WALL)
        .set_tile(IVec2::X, hill)
        .set_tile(IVec2::X * 3, mud)
        .tick()
        .unwrap();
    let mut other = start();
    other.restore(&stored(&sim.save())).unwrap();
    let tiles = [0, 1, 2, 3].map(|x| *other.library().map().tile(IVec2::X * x).unwrap());
    assert_eq!((tiles, other.state_hash()), ([Tile::WALL, hill, mud, mud], sim.state_hash()));
}

#[test]
fn a_focus_is_what_player_means_until_its_entity_goes() {
    let mut sim = crate::sim(r#"(map: [".........", "........."])"#);
    sim.spawn((Pose::at(0.0, 0.0), Tags::PLAYER)).unwrap();
    let paladin = sim.spawn(Pose::at(8.0, 0.0)).unwrap();
    let zombie = sim.library().actor("zombie").unwrap();
    let [taunted, other] = [0.0, 1.0].map(|y| sim.spawn(zombie.clone().at(4.0, y)).unwrap());
    let unfocused = sim.save();
    sim.entity_mut(taunted).insert(Focus(paladin));
    run(&mut sim, 20);
    assert!(column(&sim, "zombie") > 4.9 && column(&sim, "zombie#2") < 3.1);
    assert_eq!(sim.view(taunted).unwrap().target_entity(), Some(paladin));
    assert_eq!(sim.view(other).unwrap().target(), Some(Vec2::ZERO));
    check_rollback(&mut sim, 5, 2).unwrap();

    let focused = stored(&sim.save());
    sim.restore(&unfocused).unwrap();
    assert!(sim.world().get::<Focus>(taunted).is_none());
    sim.restore(&focused).unwrap();
    assert_eq!(sim.world().get(taunted), Some(&Focus(paladin)));
    sim.despawn(paladin);
    assert_eq!(sim.view(taunted).unwrap().target(), Some(Vec2::ZERO));
}
