//! What one tile or one actor adds to a crowd that has nothing to do with it.
//! `WITH=door` in the environment runs just the cases with that in their name.

use glam::IVec2;
use sidle::Sim;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};

const PATROL: &str = "move: Step(speed: 5), rules: [(when: Blocked, do: [Turn(Right)]), RULE]";
const SHOT: &str = r#""shot": (tags: ["shot"], blocked_by: ["wall"], body: Upright(radius: 0.15, gravity: 0),
    move: Velocity(speed: 8), rules: [(when: Any([Touches("player"), Blocked, After(1)]), do: [Despawn])])"#;

/// Each crowd's name, its behaviour's fields, how many there are, and the share of the floor that they stand on.
const CROWDS: [(&str, &str, usize, f64); 5] = [
    ("patrols", r#"extends: "patrol_clockwise""#, 50_000, 0.1),
    ("guards", r#"extends: "guard""#, 20_000, 0.1),
    ("chasers", "move: Step(speed: 5, heading: Path(Player))", 5_000, 0.02),
    ("zombies", r#"extends: "zombie""#, 2_000, 0.02),
    (
        "guns",
        r#"rules: [(when: Every(0.1), do: [Spawn(behaviour: "shot", count: 20, facing: Random)])]"#,
        50,
        0.001,
    ),
];

/// Each case's name, its tile, and the fields of its actor.
fn cases() -> Vec<(&'static str, &'static str, String)> {
    let tile = |name, tile| (name, tile, String::new());
    let actor = |name, fields: &str| (name, "", fields.to_owned());
    let rule = |name, rule| (name, "", PATROL.replace("RULE", rule));
    vec![
        tile("a slow tile", "speed: 0.5"),
        tile("a raised tile", "height: 0.5"),
        actor("a zombie", r#"extends: "zombie""#),
        actor("a boulder", r#"extends: "boulder""#),
        actor("a box", "body: Box, move: Velocity(speed: 2)"),
        actor("a door", r#"tags: ["wall"]"#),
        actor("a turret", "move: Stand"),
        actor("a chaser", "move: Step(speed: 5, heading: Toward(Player))"),
        actor("a chaser on `Path`", "move: Step(speed: 5, heading: Path(Player))"),
        actor("a body on `Path`", "body: Upright, move: Velocity(speed: 2, heading: Path(Player))"),
        actor("a coward", "move: Step(speed: 5, heading: Flee(Player))"),
        actor("a hunter of its like", r#"move: Step(speed: 5, heading: Toward(Nearest("enemy")))"#),
        actor(
            "a boid",
            r#"body: Upright, move: Velocity(speed: 2, heading: Separate(tag: "enemy", range: 3))"#,
        ),
        actor("an orbiter", "body: Upright, move: Attach(Ahead(of: Player, by: 2))"),
        actor("a giant", &format!("body: Cell(size: 2), {}", PATROL.replace("RULE", ""))),
        actor("a snake", &format!("tail: 4, {}", PATROL.replace("RULE", ""))),
        actor("a pusher", r#"move: Step(speed: 5, heading: Wander, pushes: ["crate"])"#),
        actor(
            "a `limit`",
            r#"states: { "a": (rules: [(when: After(1), goto: "b")]), "b": (limit: 1, rules: [(when: After(1), goto: "a")]) }"#,
        ),
        rule("`Touches`", r#"(when: Touches("enemy"), do: [Add("n", 1)])"#),
        rule("`touches`", r#"(when: Is("touches('enemy') > 1"), do: [Add("n", 1)])"#),
        rule("`Free`", "(when: Free(Left), do: [Add(\"n\", 1)])"),
        rule("`AtEdge`", "(when: AtEdge, do: [Turn(Back)])"),
        rule("`Cleared`", r#"(when: Cleared("shot"), do: [Add("n", 1)])"#),
        rule("`speed`", r#"(when: Is("speed(Player) > 1"), do: [Turn(Back)])"#),
        rule("`Emit`", r#"(when: Always, do: [Emit("s")])"#),
        rule("`Knock`", "(when: Every(0.3), do: [Knock(heading: Back, by: 2)])"),
        rule("`Spot`", "(when: Every(0.3), do: [Teleport(Spot(range: 5))])"),
        rule("`Respawn`", "(when: Every(0.3), do: [Respawn])"),
        rule(
            "`SetTile`",
            "(when: Every(0.3), do: [SetTile(tile: '#', at: Home)]), (when: Every(0.5), do: [SetTile(tile: '.', at: Home)])",
        ),
        rule("`Spawn`", r#"(when: Every(0.1), do: [Spawn(behaviour: "shot", facing: Random)])"#),
    ]
}

/// The crowd and a still player. The one thing more is some way off, in a clearing.
fn start(crowd: usize, tile: &str, fields: &str) -> Sim {
    let (_, behaviour, count, occupied) = CROWDS[crowd];
    let mut arena = Arena::new(count, occupied, if count < 100 { 1 } else { 10 });
    let (IVec2 { x, y }, place) = (arena.centre(), arena.centre() + IVec2::new(12, 9));
    for cell in arena.cells().filter(|&cell| (cell - place).abs().max_element() <= 2) {
        arena.set_wall(cell, false);
    }
    arena.set_ground(place, '*');
    let (one, entry) = match fields {
        "" => Default::default(),
        _ => (
            format!(r#""one": (params: {{ "n": 0 }}, {fields}),"#),
            format!(r#"(behaviour: "one", at: ({}, {})),"#, place.x, place.y),
        ),
    };
    let shot = if [behaviour, fields].iter().any(|it| it.contains("shot")) { SHOT } else { "" };
    let mut sim = arena.start(&format!(
        r#"tiles: {{ '*': ({tile}) }},
        behaviours: {{ "player": (tags: ["player"]), "crowd": ({behaviour}), {one} {shot} }},
        actors: [(behaviour: "player", at: ({x}, {y})), {entry} (behaviour: "crowd", count: {count})]"#
    ));
    sim.run_ticks(50);
    sim
}

pub fn run() -> MarkdownTable {
    let names = CROWDS.map(|(name, _, count, _)| format!("{count} {name}"));
    let headings = Vec::from_iter(["with"].into_iter().chain(names.iter().map(String::as_str)));
    let (mut table, only) =
        (MarkdownTable::new(&headings), std::env::var("WITH").unwrap_or_default());
    let mut alone = [f64::INFINITY; CROWDS.len()];
    for (name, tile, fields) in cases().into_iter().filter(|(name, ..)| name.contains(&only)) {
        let ratios = alone.iter_mut().enumerate().map(|(crowd, alone)| {
            let [mut without, mut with] = [start(crowd, "", ""), start(crowd, tile, &fields)];
            let times = timing::benchmark(&mut [&mut without, &mut with], 3, 30);
            *alone = alone.min(times[0]);
            ratio(times[1], times[0])
        });
        table.row([name.to_owned()].into_iter().chain(ratios));
    }
    table.row(["nothing".to_owned()].into_iter().chain(alone.map(time)));
    table
}
