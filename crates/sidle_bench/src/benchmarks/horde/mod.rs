//! A horde that chases a running player through turrets' fire, against a hand-written flow field with rapier2d.

#[cfg(feature = "rapier")]
mod peer;

use glam::{IVec2, Vec2};
use sidle::Sim;
use sidle::format::Stream;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};

const RADIUS: f32 = 0.4;
const SPEED: f32 = 2.5;
const PLAYER_SPEED: f32 = 5.0;
/// A creep that has been hit so often starts again somewhere else, so the horde keeps its size.
const HEALTH: u32 = 3;
/// There is a turret for so many creeps. It fires every `RELOAD` ticks, and turns by `SWEEP` degrees a second.
const CREEPS_A_TURRET: usize = 100;
const RELOAD: u32 = 5;
const SWEEP: u32 = 100;
const SHOT_SPEED: f32 = 15.0;
const SHOT_RADIUS: f32 = 0.15;

/// Where everyone starts. The player runs east along a clear row.
struct Layout {
    arena: Arena,
    player: IVec2,
    turrets: Vec<IVec2>,
    creeps: Vec<IVec2>,
}

impl Layout {
    fn new(count: usize, occupied: f64) -> Self {
        let mut arena = Arena::new(count, occupied, 10);
        let player = IVec2::new(arena.side / 4, arena.centre().y);
        (1..arena.side - 1).for_each(|x| arena.set_wall(player.with_x(x), false));
        let mut floor =
            Vec::from_iter(arena.cells().filter(|&it| !arena.is_wall(it) && it != player));
        Stream::new(0, "horde", 0).shuffle(&mut floor);
        let (turrets, rest) = floor.split_at(count / CREEPS_A_TURRET);
        Self { arena, player, turrets: turrets.into(), creeps: rest[..count].into() }
    }

    /// `creep` has the fields that make one move.
    fn start(&self, creep: &str) -> Sim {
        let entries = |name: &str, cells: &[IVec2]| {
            let entry = |at: &IVec2| format!(r#"(behaviour: "{name}", at: {:?}),"#, (at.x, at.y));
            String::from_iter(cells.iter().map(entry))
        };
        let actors = entries("runner", &[self.player])
            + &entries("turret", &self.turrets)
            + &entries("creep", &self.creeps);
        let reload = f64::from(RELOAD) / 50.0;
        self.arena.start(&format!(
            r#"behaviours: {{
                "runner": (tags: ["player"], blocked_by: ["wall"], body: Upright, move: Velocity(speed: {PLAYER_SPEED}, heading: East)),
                "turret": (tags: [], rules: [(when: Every({reload}), do: [Spawn(behaviour: "shot", facing: Rotate(East, "age * {SWEEP}"))])]),
                "shot": (
                    tags: ["shot"], blocked_by: ["wall"], body: Upright(radius: {SHOT_RADIUS}, gravity: 0), move: Velocity(speed: {SHOT_SPEED}),
                    rules: [(when: Any([Touches("wall"), Touches("enemy")]), do: [Despawn])],
                ),
                "creep": (
                    {creep}, params: {{ "health": {HEALTH}, "hits": 0 }},
                    rules: [
                        (when: Touches("shot"), do: [Add("health", -1), Add("hits", 1)]),
                        (when: All([Touches("shot"), Is("health <= 1")]), do: [Set("health", {HEALTH}), Respawn]),
                    ],
                ),
            }},
            actors: [{actors}]"#
        ))
    }
}

trait Horde: Workload {
    fn creeps(&self) -> Vec<Vec2>;
    /// How often a shot has hit a creep.
    fn hits(&self) -> u32;
}

impl Horde for Sim {
    fn creeps(&self) -> Vec<Vec2> {
        let creeps = self.actors().filter(|actor| &*actor.behaviour().name == "creep");
        creeps.map(|actor| actor.pose().at).collect()
    }

    fn hits(&self) -> u32 {
        self.actors().filter_map(|actor| actor.param("hits")).map(|it| it as u32).sum()
    }
}

/// The peer is last, if there is one.
fn contestants(layout: &Layout) -> Vec<(&'static str, Box<dyn Horde>)> {
    let body = format!("body: Upright(radius: {RADIUS}), move: Velocity(speed: {SPEED}, heading:");
    let levels = [
        ("Sidle, bodies that steer round one another", format!("{body} Path(Player))")),
        ("Sidle, bodies that push, as the peer's do", format!("{body} Rotate(Path(Player), 0))")),
        ("Sidle, Cell actors", format!("move: Step(speed: {SPEED}, heading: Path(Player))")),
    ];
    let sims = levels.map(|(name, creep)| (name, Box::new(layout.start(&creep)) as Box<dyn Horde>));
    #[cfg(feature = "rapier")]
    let peer = [("Flow field and rapier2d", Box::new(peer::Peer::new(layout)) as Box<dyn Horde>)];
    #[cfg(not(feature = "rapier"))]
    let peer = {
        eprintln!("Sidle runs alone; add `--features rapier` for its peer.");
        []
    };
    sims.into_iter().chain(peer).collect()
}

pub fn run() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["floor", "engine", "tick", "ratio", "hits", "cells nearer"]);
    for occupied in [0.05, 0.3] {
        let layout = Layout::new(10_000, occupied);
        let mut hordes = contestants(&layout);
        hordes.iter_mut().for_each(|(_, horde)| horde.run_ticks(100));
        let mut workloads =
            Vec::from_iter(hordes.iter_mut().map(|(_, it)| &mut **it as &mut dyn Workload));
        // In a round the player enters two cells, and each Cell actor takes one step.
        let times = timing::benchmark(&mut workloads, 5, 20);
        let peer = times.last().filter(|_| cfg!(feature = "rapier"));
        for ((name, horde), &seconds) in hordes.iter().zip(&times) {
            table.row([
                format!("{}%", occupied * 100.0),
                (*name).into(),
                time(seconds),
                peer.map(|&peer| ratio(peer, seconds)).unwrap_or_default(),
                horde.hits().to_string(),
                format!("{:.1}", progress(&layout, &**horde)),
            ]);
        }
    }
    table
}

/// How much nearer the median creep has come to where the player began.
fn progress(layout: &Layout, horde: &dyn Horde) -> f32 {
    let distance = |at: Vec2| at.distance(layout.player.as_vec2());
    let trips = layout.creeps.iter().zip(horde.creeps());
    let mut gains = Vec::from_iter(trips.map(|(from, to)| distance(from.as_vec2()) - distance(to)));
    gains.sort_by(f32::total_cmp);
    gains[gains.len() / 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_horde_closes_in_and_is_hit() {
        let layout = Layout::new(300, 0.1);
        for (name, mut horde) in contestants(&layout) {
            horde.run_ticks(100);
            let (progress, hits) = (progress(&layout, &*horde), horde.hits());
            assert!(progress > 2.0 && (10..=60).contains(&hits), "{name}: {progress}, {hits}");
        }
    }
}
