//! Every heading, condition and action, with all actors using it on every tick.
//! `WORD=Path` in the environment runs just the cases with that in their name.

use crate::levels::Arena;
use crate::table::{MarkdownTable, time};
use crate::timing;

const GRID_HEADINGS: &str = r#"Forward | Right | Input | Steer | Toward(Player) | Away(Nearest("enemy")) | Closest(Ahead(of: Player, by: 4))
    | Toward(Mirror(of: Named("player"), through: Home)) | Path(Player) | Path(Home) | Path(Nearest("enemy")) | Path(Waypoint) | Random | Wander
    | FirstFree([Left, Forward, Right, Back]) | If(Free(Forward), Forward, Random)"#;
const BODY_HEADINGS: &str = r#"Forward | Toward(Player) | Path(Player) | Flee(Player) | Wander | Orbit(Player) | Separate(tag: "enemy", range: 4)
    | Align(tag: "enemy", range: 4) | Cohere(tag: "enemy", range: 4) | Blend([(1, Toward(Player)), (2, Wander)])"#;
const CONDITIONS: &str = r#"Not(Moved) | Touches("enemy") | Touches("player") | Arrived | After(900) | Every(0.5) | Steps(1e6) | Not(InState(["main"])) | Within(range: 5)
    | InBox(x: 5, y: 5) | Sees(range: 10, arc: 90) | Sees(range: 10, of: Nearest("enemy")) | InLine(range: 10) | FacedBy(Player) | Free(Left)
    | Ledge | OnTile("wall") | CanReach(Player) | Chance(0.01) | Signal("s") | Pressed("b") | Cleared("enemy") | AtLeast(0, Count("enemy")) | Becomes(Moved)"#;
const ACTIONS: &str = r#"Face(Toward(Player)) | Remember(Player) | NextWaypoint | Add("n", 1) | Emit("s"), Remember(Sender("s")) | Grow(1), Grow(-1)
    | Teleport(Home) | Respawn | Spawn(behaviour: "it"), Despawn"#;
const BOUNCE: &str = "(when: Blocked, do: [Turn(Right)])";

/// Each case's name, and the fields of its behaviour.
fn cases() -> Vec<(String, String)> {
    let each = |words: &'static str| words.split('|').map(str::trim);
    let patrol = |rule: String| format!("move: Step(speed: 50), rules: [{rule}, {BOUNCE}]");
    let body =
        |heading: &str| format!("body: Upright, move: Velocity(speed: 2.5, heading: {heading})");
    (each(GRID_HEADINGS).map(|heading| (format!("Step, {heading}"), format!("move: Step(speed: 50, heading: {heading})"))))
        .chain(each(BODY_HEADINGS).map(|heading| (format!("Velocity, {heading}"), body(heading))))
        .chain(each(CONDITIONS).map(|when| (when.into(), patrol(format!("(when: {when}, do: [Turn(Left)])")))))
        .chain(each(ACTIONS).map(|actions| (actions.into(), patrol(format!("(when: Always, do: [{actions}])")))))
        .chain([
            ("Jump(3)".into(), body("Wander") + ", rules: [(when: Always, do: [Jump(3)])]"),
            ("Step, tail: 4".into(), format!("tail: 4, move: Step(speed: 50), rules: [{BOUNCE}]")),
            ("Velocity, tail: 4".into(), body("Wander") + ", tail: 4"),
            ("script".into(), "script: [(move: Step(speed: 50), until: Steps(3)), (do: [Turn(Left)], until: After(0.1))]".into()),
            ("guard".into(), r#"extends: "guard""#.into()),
        ])
        .collect()
}

pub fn run() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["word", "1,000 actors", "10,000 actors", "100,000 actors"]);
    let arenas = [1_000, 10_000, 100_000].map(|count| (count, Arena::new(count, 0.05, 10)));
    let only = std::env::var("WORD").unwrap_or_default();
    for (name, fields) in cases().into_iter().filter(|(name, _)| name.contains(&only)) {
        let times = arenas.iter().map(|(count, arena)| {
            let (x, y) = arena.centre().into();
            let mut sim = arena.start(&format!(
                r#"behaviours: {{ "player": (tags: ["player"]), "it": (params: {{ "n": 0 }}, {fields}) }},
                actors: [(behaviour: "player", at: ({x}, {y})), (behaviour: "it", count: {count}, route: [({x}, {y})])]"#
            ));
            sim.send(sidle::Input::East);
            time(timing::benchmark(&mut [&mut sim], 4, 2)[0] / *count as f64)
        });
        table.row([format!("`{name}`")].into_iter().chain(times));
    }
    table
}
