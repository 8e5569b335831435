//! Every heading, condition and action, with all actors using it on every tick, among mud and rises.
//! `WORD=Path` in the environment runs just the cases with that in their name.

use sidle::format::Stream;

use crate::levels::Arena;
use crate::table::{MarkdownTable, time};
use crate::timing;

const GRID_HEADINGS: &str = r#"Forward | Right | Input | Steer | Toward(Player) | Away(Nearest("enemy")) | Closest(Ahead(of: Player, by: 4))
    | Toward(Mirror(of: Named("player"), through: Home)) | Path(Player) | Path(Home) | Path(Nearest("enemy")) | Path(Waypoint) | Random | Wander
    | FirstFree([Left, Forward, Right, Back]) | If(Free(Forward), Forward, Random)
    | Flee(Player) | Rotate(Forward, "90 * roll(0, 3)") | Toward(Offset(of: Parent, x: "3 * sin(age * 90)")) | Path(Offset(x: 5, y: 3))"#;
const BODY_HEADINGS: &str = r#"Forward | Toward(Player) | Path(Player) | Flee(Player) | Wander | Orbit(Player) | Separate(tag: "enemy", range: 4)
    | Align(tag: "enemy", range: 4) | Cohere(tag: "enemy", range: 4) | Blend([(1, Toward(Player)), (2, Wander)])
    | Rotate(Forward, "time") | Path(Waypoint) | Path(Nearest("enemy"))"#;
const BOX_HEADINGS: &str = "Forward | Toward(Player)";
const CONDITIONS: &str = r#"Not(Moved) | Touches("enemy") | Touches("player") | Arrived | After(900) | Every(0.5) | Steps(1e6) | Not(InState(["main"])) | Within(range: 5)
    | InBox(x: 5, y: 5) | Sees(range: 10, arc: 90) | Sees(range: 10, of: Nearest("enemy")) | InLine(range: 10) | FacedBy(Player) | Free(Left)
    | Ledge | OnTile("wall") | CanReach(Player) | Chance(0.01) | Signal("s") | Pressed("b") | Cleared("enemy") | AtLeast(0, Count("enemy")) | Becomes(Moved)
    | AtEdge | Held("b") | Is("distance(Player) < n") | Is("speed(Nearest('enemy')) > 99") | Is("param(Parent, 'n') > 1") | Is("touches('enemy') > 3")
    | Sees(range: 10, width: 0.5) | Within(range: 1, of: Toucher("enemy"))"#;
const ACTIONS: &str = r#"Face(Toward(Player)) | Remember(Player) | NextWaypoint | Add("n", 1) | Emit("s"), Remember(Sender("s")) | Grow(1), Grow(-1)
    | Teleport(Home) | Respawn | Spawn(behaviour: "it"), Despawn | Tell(Parent, "s") | Tell(Nearest("enemy"), "s") | Knock(heading: Back, by: 2)
    | Remember(Spot(range: 3)) | SetTile(tile: '.', at: Ahead(of: Me, by: 1)) | Set("n", "n + random(0, 1)")"#;
/// It enters a new cell in each round.
const PLAYER: &str = r#"tags: ["player"], blocked_by: ["wall"], params: { "n": 0 }, move: Step(speed: 10, heading: Wander)"#;
const BOUNCE: &str = "(when: Blocked, do: [Turn(Right)])";

/// Each case's name, and the fields of its behaviour.
fn cases() -> Vec<(String, String)> {
    let each = |words: &'static str| words.split('|').map(str::trim);
    let patrol = |rule: String| format!("move: Step(speed: 50), rules: [{rule}, {BOUNCE}]");
    let body =
        |heading: &str| format!("body: Upright, move: Velocity(speed: 2.5, heading: {heading})");
    (each(GRID_HEADINGS).map(|heading| (format!("Step, {heading}"), format!("move: Step(speed: 50, heading: {heading})"))))
        .chain(each(BODY_HEADINGS).map(|heading| (format!("Velocity, {heading}"), body(heading))))
        .chain(each(BOX_HEADINGS).map(|heading| (format!("Box, {heading}"), body(heading).replace("Upright", "Box"))))
        .chain(each(CONDITIONS).map(|when| (when.into(), patrol(format!("(when: {when}, do: [Turn(Left)])")))))
        .chain(each(ACTIONS).map(|actions| (actions.into(), patrol(format!("(when: Always, do: [{actions}])")))))
        .chain([
            ("Jump(3)".into(), body("Wander") + ", rules: [(when: Always, do: [Jump(3)])]"),
            ("Launch(3)".into(), body("Wander") + ", rules: [(when: Always, do: [Launch(3)])]"),
            ("Attach".into(), r#"body: Upright, move: Attach(Offset(of: Home, x: "sin(time * 90)"))"#.into()),
            ("Step, pushes".into(), r#"move: Step(speed: 50, heading: Wander, pushes: ["enemy"])"#.into()),
            ("Step, speed by formula".into(), format!(r#"move: Step(speed: "40 + time"), rules: [{BOUNCE}]"#)),
            ("limit".into(), r#"states: { "a": (rules: [(when: Always, goto: "b")]), "b": (limit: 9, rules: [(when: Always, goto: "a")]) }"#.into()),
            ("Step, tail: 4".into(), format!("tail: 4, move: Step(speed: 50), rules: [{BOUNCE}]")),
            ("Velocity, tail: 4".into(), body("Wander") + ", tail: 4"),
            ("script".into(), "script: [(move: Step(speed: 50), until: Steps(3)), (do: [Turn(Left)], until: After(0.1))]".into()),
        ])
        .collect()
}

pub fn run() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["word", "1,000 actors", "10,000 actors", "100,000 actors"]);
    let arenas = [1_000, 10_000, 100_000].map(|count| {
        let (mut arena, mut random) = (Arena::new(count, 0.05, 10), Stream::new(0, "words", 0));
        arena.scatter_patches('~', 6, &mut random);
        arena.scatter_patches('^', 4, &mut random);
        (count, arena)
    });
    let only = std::env::var("WORD").unwrap_or_default();
    for (name, fields) in cases().into_iter().filter(|(name, _)| name.contains(&only)) {
        let times = arenas.iter().map(|(count, arena)| {
            let (x, y) = arena.centre().into();
            let mut sim = arena.start(&format!(
                r#"tiles: {{ '~': (speed: 0.5), '^': (height: 0.5) }},
                behaviours: {{ "player": ({PLAYER}), "it": (params: {{ "n": 0 }}, {fields}) }},
                actors: [(behaviour: "player", at: ({x}, {y})), (behaviour: "it", count: {count}, parent: "player", route: [({x}, {y})])]"#
            ));
            sim.send(sidle::Input::East);
            time(timing::benchmark(&mut [&mut sim], 3, 6)[0] / *count as f64)
        });
        table.row([format!("`{name}`")].into_iter().chain(times));
    }
    table
}
