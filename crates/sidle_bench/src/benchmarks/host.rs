//! What a host's commands, pauses and words cost.

use sidle::prelude::*;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};

const KINDS: [(&str, &str); 2] = [("Cell", "Step"), ("Upright", "Velocity")];

/// Patrols that a host may stun, slow and turn round. There is also a player of the host's own.
fn patrols(arena: &Arena, count: usize, (body, go): (&str, &str)) -> Sim {
    let mut sim = arena.start(&format!(
        r#"behaviours: {{ "orc": (
            body: {body}, params: {{ "speed": 4 }},
            states: {{
                "walk": (move: {go}(speed: "speed"), rules: [
                    (when: Any([Blocked, Signal("about")]), do: [Turn(Back)]),
                    (when: Within(range: 1), goto: "stunned"),
                ]),
                "stunned": (rules: [(when: After(1), goto: "walk")]),
            }},
        ) }}, actors: [(behaviour: "orc", count: {count})]"#
    ));
    let centre = arena.centre().as_vec2();
    sim.spawn((Pose::at(centre.x, centre.y), Tags::PLAYER)).expect("a place on the map");
    sim
}

fn entities(sim: &Sim) -> Vec<Entity> {
    sim.actors().map(|actor| actor.entity()).collect()
}

/// Each is given its number in the run of ticks.
type Order = fn(&mut EntityCommands, u32);

const ORDERS: [(&str, Order); 5] = [
    ("goto", |orc, _| _ = orc.goto("walk")),
    ("set_param", |orc, tick| _ = orc.set_param("speed", 4 + tick % 2)),
    ("tell", |orc, _| _ = orc.tell("about")),
    ("knock", |orc, tick| _ = orc.knock(Vec2::X * [1.0, -1.0][tick as usize % 2], 0.25)),
    ("Paused, on or off", |orc, tick| {
        _ = if tick % 2 == 0 { orc.insert(Paused) } else { orc.remove::<Paused>() }
    }),
];

/// What 10,000 commands add to a tick, for each.
pub fn commands() -> MarkdownTable {
    const COMMANDS: usize = 10_000;
    let mut table = MarkdownTable::new(&[
        "command",
        "10,000 Cell actors",
        "100,000 Cell actors",
        "10,000 bodies",
        "100,000 bodies",
    ]);
    for (name, order) in ORDERS {
        let cases = KINDS.into_iter().flat_map(|kind| [(kind, 10_000), (kind, 100_000)]);
        let costs = cases.map(|(kind, count)| {
            let arena = Arena::new(count, 0.05, 10);
            let [mut plain, mut sim] = [(); 2].map(|()| patrols(&arena, count, kind));
            let chosen = Vec::from_iter(entities(&sim).into_iter().step_by(count / COMMANDS));
            let mut commanded = || {
                let (tick, mut commands) = (sim.run().tick(), sim.commands());
                chosen.iter().for_each(|&orc| order(&mut commands.entity(orc), tick));
                Workload::tick(&mut sim);
            };
            let times = timing::benchmark(&mut [&mut plain, &mut commanded], 3, 4);
            time((times[1] - times[0]) / COMMANDS as f64)
        });
        table.row([name.to_owned()].into_iter().chain(costs));
    }
    table
}

/// A tick of 1,000 actors in play, alone and among 100,000 that are paused.
pub fn paused() -> MarkdownTable {
    const AWAKE: usize = 1_000;
    const ALL: usize = 101_000;
    let mut table =
        MarkdownTable::new(&["body", "1,000 alone", "and 100,000 paused", "and 100,000 in play"]);
    let arena = Arena::new(ALL, 0.05, 10);
    for kind in KINDS.into_iter().chain([("Box(gravity: 0)", "Velocity")]) {
        let [mut alone, mut paused, mut all] = [(); 3].map(|()| patrols(&arena, ALL, kind));
        // Those in play are the nearest to the player, as in a game.
        let far = |sim: &Sim| {
            let mut all = Vec::from_iter(sim.actors());
            all.sort_by_key(|it| it.pose().at.as_ivec2().distance_squared(arena.centre()));
            Vec::from_iter(all[AWAKE..].iter().map(ActorView::entity))
        };
        far(&alone).into_iter().for_each(|orc| _ = alone.despawn(orc));
        far(&paused).into_iter().for_each(|orc| _ = paused.entity_mut(orc).insert(Paused));
        let times = timing::benchmark(&mut [&mut alone, &mut paused, &mut all], 4, 25);
        table.row([kind.0.to_owned()].into_iter().chain(times.into_iter().map(time)));
    }
    table
}

#[derive(Component)]
struct Health(f32);

fn is_hurt(In(call): In<Call>, health: Query<&Health>) -> bool {
    health.get(call.actor).is_ok_and(|health| health.0 < 1.0)
}

/// A tick of 1,000 patrols, against the same system run once for each of them.
pub fn custom_words() -> MarkdownTable {
    const COUNT: usize = 1_000;
    let arena = Arena::new(COUNT, 0.05, 10);
    let start = |when: &str, is_registered: bool| {
        let text = arena.text(&format!(
            r#"behaviours: {{ "orc": (custom: ["hurt"], move: Step(speed: 4), rules: [
                (when: Blocked, do: [Turn(Back)]), (when: {when}, do: [Despawn]),
            ]) }}, actors: [(behaviour: "orc", count: {COUNT})]"#
        ));
        let files = sidle::format::MemoryFiles::default().with("level.ron", text);
        let level = Loader::new(files).level("level.ron").expect("a sound level");
        let register =
            |world: &mut World| _ = is_registered.then(|| world.add_condition("hurt", is_hurt));
        let mut sim = Sim::with(level, register).expect("a level that starts");
        let orcs = entities(&sim).into_iter().map(|orc| (orc, Health(2.0)));
        sim.world_mut().insert_batch(Vec::from_iter(orcs));
        sim
    };
    let never = r#"Signal("never")"#;
    let (mut none, mut unused) = (start(never, false), start(never, true));
    let (mut used, mut own) = (start(r#"Custom(name: "hurt")"#, true), start(never, false));
    let orcs = entities(&own);
    let mut system = IntoSystem::into_system(|In(orc): In<Entity>, health: Query<&Health>| {
        health.get(orc).is_ok_and(|health| health.0 < 1.0)
    });
    system.initialize(own.world_mut());
    let mut by_hand = || {
        for &orc in &orcs {
            let is_hurt: bool = system.run_readonly(orc, own.world()).expect("a system that runs");
            std::hint::black_box(is_hurt);
        }
        Workload::tick(&mut own);
    };
    let times = timing::benchmark(&mut [&mut none, &mut unused, &mut by_hand, &mut used], 10, 50);
    let mut table = MarkdownTable::new(&["custom condition", "tick", "against none"]);
    let names = ["none", "registered, and unused", "its system run by hand", "read by every actor"];
    for (name, &seconds) in names.into_iter().zip(&times) {
        table.row([name.into(), time(seconds), ratio(seconds, times[0])]);
    }
    table
}
