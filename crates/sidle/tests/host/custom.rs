use bevy_ecs::prelude::*;
use sidle::{Call, Pose, Run, SidleWorld, Sim, Vec2};

use crate::{Game, Health, level, level_with};

const HOUND: &str = r#"(
    custom: ["scent", "hurt", "heal"],
    params: { "low": 2 },
    states: {
        "hunt": (
            move: Step(speed: 50, heading: Custom(name: "scent")),
            rules: [(when: Custom(name: "hurt", args: ["low"]), goto: "rest")],
        ),
        "rest": (enter: [Custom(name: "heal", args: [5])]),
    },
)"#;
const FIELD: &str = r#"(map: ["h...", "....", "...."], legend: { 'h': (behaviour: "hound") })"#;

#[derive(Resource)]
struct Scent(Vec2);

fn teach(world: &mut World) {
    world
        .add_heading("scent", |In(call): In<Call>, scent: Res<Scent>| scent.0 - call.pose.at)
        .add_condition("hurt", |In(call): In<Call>, health: Query<&Health>| {
            health.get(call.actor).is_ok_and(|health| call.arg(0) >= Some(health.0 as f32))
        })
        .add_action("heal", |In(call): In<Call>, mut health: Query<&mut Health>| {
            health.get_mut(call.actor).unwrap().0 += call.args()[0] as i32
        });
}

#[test]
fn files_call_the_hosts_headings_conditions_and_actions() {
    let mut game = Game::without_level();
    teach(&mut game.world);
    game.world.insert_resource(Scent(Vec2::new(0.0, 2.0)));
    game.world.start_level(level_with(FIELD, &[("hound", HOUND)])).unwrap();
    let hound = game.world.entity_mut(game.entity("hound")).insert(Health(3)).id();
    game.run(4);
    assert_eq!((game.at("hound"), game.state("hound")), (Vec2::new(0.0, 2.0), "hunt"));
    game.world.entity_mut(hound).insert(Health(2));
    game.run(1);
    assert_eq!((game.state("hound"), game.world.get(hound)), ("rest", Some(&Health(7))));
}

#[test]
fn an_unregistered_name_is_an_error_at_its_place() {
    let field = || level_with(FIELD, &[("hound", HOUND)]);
    let message = Sim::new(field()).err().unwrap().to_string();
    assert!(
        message.contains("hound.ron:6:") && message.contains("no custom heading `scent`"),
        "{message}"
    );

    let misspelt = Sim::with(field(), |world| _ = world.add_heading("sent", |_: In<Call>| Vec2::X));
    assert!(misspelt.err().unwrap().to_string().contains("`sent`"));

    let mut sim = Sim::new(level_with(r#"(map: ["."])"#, &[("hound", HOUND)])).unwrap();
    assert!(sim.library().actor("hound").is_err() && sim.reload(field()).is_err());
    teach(sim.world_mut());
    assert!(sim.library().actor("hound").is_ok());
}

#[test]
fn a_system_that_cant_run_is_the_runs_fault() {
    let message =
        Sim::with(level_with(FIELD, &[("hound", HOUND)]), teach).err().unwrap().to_string();
    assert!(message.contains("the custom `scent` could not run"), "{message}");
}

#[test]
fn a_custom_heading_sets_a_bodys_speed_up_to_its_own() {
    let text = r#"(map: ["s........."], legend: { 's': (behaviour: "sail") }, behaviours: { "sail": (
        custom: ["wind"], body: Upright, move: Velocity(speed: 50, heading: Custom(name: "wind"))) })"#;
    for (wind, expected) in [(0.5, 0.5), (9.0, 1.0), (f32::NAN, 0.0)] {
        let blow = move |_: In<Call>| Vec2::new(wind, 0.0);
        let mut sim = Sim::with(level(text), |world| _ = world.add_heading("wind", blow)).unwrap();
        sim.tick().unwrap();
        assert_eq!(sim.actor("sail").unwrap().pose().at.x, expected);
    }
}

#[test]
fn actions_run_in_actor_order_for_the_newborn_and_the_dying_too() {
    #[derive(Resource, Default)]
    struct Log(Vec<f32>);
    let text = r#"(map: ["mm"], legend: { 'm': (behaviour: "mayfly") }, behaviours: {
        "mayfly": (custom: ["log"], rules: [(when: Always, do: [Despawn, Spawn(behaviour: "egg"), Custom(name: "log", args: [1])])]),
        "egg": (custom: ["log"], states: { "main": (enter: [Custom(name: "log", args: [10])]) }),
    })"#;
    let log =
        |In(call): In<Call>, mut log: ResMut<Log>| log.0.push(call.args()[0] + call.pose.at.x);
    let mut sim =
        Sim::with(level(text), |world| _ = world.add_action("log", log).init_resource::<Log>())
            .unwrap();
    sim.tick().unwrap();
    assert_eq!(sim.world().resource::<Log>().0, [1.0, 2.0, 10.0, 11.0]);
}

#[test]
fn an_action_may_move_and_despawn_actors() {
    let text = r#"(map: ["r.j.k...."], legend: { 'r': (behaviour: "runner"), 'j': (behaviour: "jumper"), 'k': (behaviour: "goner") },
        behaviours: {
            "runner": (move: Step(speed: 50)),
            "jumper": (custom: ["hop"], rules: [(when: Becomes(Always), do: [Custom(name: "hop")])]),
            "goner": (custom: ["hop", "go"], rules: [(when: Always, do: [Despawn, Custom(name: "hop"), Custom(name: "go")])]),
        })"#;
    let mut game = Game::without_level();
    game.world
        .add_action("hop", |In(call): In<Call>, mut poses: Query<&mut Pose>| {
            poses.get_mut(call.actor).unwrap().at.x += 4.0
        })
        .add_action("go", |In(call): In<Call>, mut commands: Commands| {
            commands.entity(call.actor).despawn()
        });
    game.world.start_level(level(text)).unwrap();
    game.run(9);
    assert_eq!((game.at("runner").x, game.at("jumper").x, game.names().len()), (5.0, 6.0, 2));
    assert!(game.world.resource::<Run>().fault().is_none());
}

#[test]
fn a_custom_action_runs_on_its_tick_even_if_nothing_else_changes() {
    #[derive(Resource, Default)]
    struct Rings(u32);
    let bell = r#"(custom: ["ring"], states: {
        "main": (enter: [Custom(name: "ring")], rules: [(when: Always, do: [Custom(name: "ring")])]),
    })"#;
    let level =
        level_with(r#"(map: ["b"], legend: { 'b': (behaviour: "bell") })"#, &[("bell", bell)]);
    let mut sim = Sim::with(level, |world| {
        world.init_resource::<Rings>();
        world.add_action("ring", |_: In<Call>, mut rings: ResMut<Rings>| rings.0 += 1);
    })
    .unwrap();
    for rings in 1..4 {
        assert_eq!(sim.world().resource::<Rings>().0, rings);
        sim.tick().unwrap();
    }
}

#[test]
fn a_custom_words_args_may_be_formulas() {
    #[derive(Resource, Default)]
    struct Noted(Vec<f32>);

    let hound = r#"(
        body: Upright, custom: ["along", "over", "note"],
        move: Velocity(speed: 50, heading: Custom(name: "along", args: ["10 * time", "time - age"])),
        rules: [
            (when: Custom(name: "over", args: ["x(Me) + time"]), do: [Custom(name: "note", args: ["age"])]),
            (when: Custom(name: "over", args: ["9 + x(Player)"]), do: [Despawn]),
            (when: Always, do: [Custom(name: "note", args: ["x(Player)"])]),
        ],
    )"#;
    let mut game = Game::without_level();
    game.world.init_resource::<Noted>();
    game.world
        .add_heading("along", |In(call): In<Call>| Vec2::from_slice(call.args()))
        .add_condition("over", |In(call): In<Call>| call.args()[0] > 0.63)
        .add_action("note", |In(call): In<Call>, mut noted: ResMut<Noted>| {
            noted.0.extend(call.args())
        });
    game.world.start_level(level_with(FIELD, &[("hound", hound)])).unwrap();
    game.run(2);
    // A fifth of its speed, and then two fifths.
    assert!(game.at("hound").distance(Vec2::new(0.6, 0.0)) < 1e-5, "{}", game.at("hound"));
    assert_eq!(game.world.resource::<Noted>().0, [0.04]);
}

#[test]
fn a_word_is_asked_only_where_and_when_it_may_be_read() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static ASKED: [AtomicU32; 3] = [const { AtomicU32::new(0) }; 3];
    let hound = r#"(custom: ["scent", "hurt"], states: {
        "hunt": (move: Step(speed: 5, heading: Custom(name: "scent"))),
        "rest": (rules: [(when: Custom(name: "hurt"), goto: "hunt")]),
    })"#;
    let mut sim = Sim::with(level_with(FIELD, &[("hound", hound)]), |world| {
        world
            .add_heading("scent", |_: In<Call>| (ASKED[0].fetch_add(1, Relaxed), Vec2::X).1)
            .add_condition("hurt", |_: In<Call>| ASKED[1].fetch_add(1, Relaxed) == u32::MAX)
            .add_number("unused", |_: In<Call>| ASKED[2].fetch_add(1, Relaxed) as f32);
    })
    .unwrap();
    let asked = || ASKED.each_ref().map(|count| count.swap(0, Relaxed));
    asked();
    crate::run(&mut sim, 30);
    // On its first tick, and for each of its three steps.
    assert_eq!((asked(), sim.actor("hound").unwrap().pose().at.x), ([4, 0, 0], 3.0));
    let hound = sim.actor("hound").unwrap().entity();
    sim.goto(hound, "rest").tick().unwrap();
    asked();
    crate::run(&mut sim, 30);
    assert_eq!(asked(), [0, 30, 0]);
}

const MEDIC: &str = r#"(
    body: Upright, custom: ["patient", "health"], params: { "seen": 0 },
    move: Velocity(speed: "custom('health', 2 * 5, 1)", heading: Toward(Custom(name: "patient"))),
    rules: [(when: Is("distance(Custom(name: 'patient')) < 0.01"), do: [Set("seen", "custom('health', 1, 0)")])],
)"#;

#[test]
fn each_actor_gets_its_own_answers_however_modes_and_words_are_mixed() {
    let adds = |args: &str| {
        format!(
            r#"(custom: ["sum"], params: {{ "p": 0, "got": 0 }}, rules: [(when: Always, do: [Set("got", "{args}")])])"#
        )
    };
    let both = adds("custom('sum', x(Me)) + 100 * custom('sum', 2 * x(Me), 1)");
    let (fixed, by_param) = (adds("custom('sum', 3, 4)"), adds("custom('sum', p)"));
    let text = r#"(map: ["aabcdaa"], legend: { 'a': (behaviour: "a"), 'b': (behaviour: "b"),
        'c': (behaviour: "c", params: { "p": 5 }), 'd': (behaviour: "c", params: { "p": 6 }) })"#;
    let level = level_with(text, &[("a", &both), ("b", &fixed), ("c", &by_param)]);
    let sum = |In(call): In<Call>| call.args().iter().sum::<f32>();
    let mut sim = sidle::Sim::with(level, |world| _ = world.add_number("sum", sum)).unwrap();
    sim.tick().unwrap();
    let got = Vec::from_iter(sim.actors().map(|actor| actor.param("got").unwrap()));
    assert_eq!(got, [100.0, 301.0, 7.0, 5.0, 6.0, 1105.0, 1306.0]);
}

#[test]
fn files_call_the_hosts_targets_and_numbers() {
    let mut game = Game::without_level();
    game.world
        .add_target("patient", |_: In<Call>, hurt: Query<(Entity, &Health)>| {
            hurt.iter().min_by_key(|(_, health)| health.0).map(|(entity, _)| entity.into())
        })
        .add_number("health", |In(call): In<Call>, health: Query<&Health>| {
            health
                .get(call.actor)
                .map_or(f32::NAN, |it| it.0 as f32 * call.args()[0] - call.args()[1])
        });
    game.world.start_level(level_with(FIELD, &[("hound", MEDIC)])).unwrap();
    game.world.spawn((Health(1), Pose::at(0.0, 2.0)));
    game.run(5);
    assert_eq!(game.at("hound"), Vec2::ZERO);
    game.world.entity_mut(game.entity("hound")).insert(Health(3));
    game.run(1);
    assert!(game.at("hound").distance(Vec2::new(0.0, 29.0 / 50.0)) < 1e-5);
    game.run(5);
    assert_eq!(game.world.actor("hound").unwrap().param("seen"), Some(3.0));
}

#[test]
fn stand_ins_take_the_place_of_a_host() {
    use sidle::format::{Loader, MemoryFiles};
    let load = |custom: &str| {
        let files =
            MemoryFiles::default().with("behaviours/hound.ron", HOUND).with("level.ron", FIELD);
        let replay = format!(r#"(level: "level.ron", {custom})"#);
        Loader::new(files.with("a.replay.ron", replay))
            .replay("a.replay.ron")
            .and_then(|it| Sim::new(it.level))
    };
    let mut sim = load(r#"custom: { "scent": (1, 0), "hurt": [(0, false), (2, true)] }"#).unwrap();
    crate::run(&mut sim, 5);
    let hound = sim.actor("hound").unwrap();
    assert_eq!((hound.pose().at.x, &*hound.state().name), (2.0, "rest"));
    assert!(load("custom: {}").is_ok());
    for (custom, words) in [
        ("", "`custom: {}`"),
        (r#"custom: { "hurts": true }"#, "`hurt`"),
        (r#"custom: { "scent": 3 }"#, "`(x, y)`"),
        (r#"custom: { "scent": "east" }"#, "a list of `(tick, value)`"),
    ] {
        let message = load(custom).err().unwrap().to_string();
        assert!(message.contains(words), "{message}");
    }
}
