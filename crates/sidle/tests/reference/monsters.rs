//! The six monsters of `behaviours/classics`, against traces of Tile World.

use serde::Deserialize;
use sidle::{Compass, Vec2};

use crate::{files, read_json, start};

/// The monsters take five steps a second, at the default 50 ticks.
const TICKS_A_MOVE: usize = 10;

#[derive(Deserialize)]
struct Trace {
    map: Vec<String>,
    player: (u16, u16),
    monsters: Vec<Monster>,
    moves: Vec<Vec<(f32, f32, Facing)>>,
}

#[derive(Deserialize)]
struct Monster {
    kind: String,
    at: (u16, u16),
    facing: Facing,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Facing {
    North,
    East,
    South,
    West,
}

impl Facing {
    fn compass(self) -> Compass {
        match self {
            Self::North => Compass::North,
            Self::East => Compass::East,
            Self::South => Compass::South,
            Self::West => Compass::West,
        }
    }
}

fn level(Trace { map, player, monsters, .. }: &Trace) -> String {
    let entry = |Monster { kind, at, facing }: &Monster| {
        format!(r#"(behaviour: "classics/{kind}", at: {at:?}, facing: {:?}),"#, facing.compass())
    };
    let monsters: String = monsters.iter().map(entry).collect();
    format!(
        r#"(
            map: {map:?},
            behaviours: {{ "still": (tags: ["player"]) }},
            actors: [{monsters} (behaviour: "still", at: {player:?})],
        )"#
    )
}

#[test]
fn every_monster_has_the_traced_position_and_facing_after_every_move() {
    for file in files("monsters", "json", 24) {
        let trace: Trace = read_json(&file);
        let mut sim = start(&level(&trace));
        for (number, traced) in (1..).zip(&trace.moves) {
            for _ in 0..TICKS_A_MOVE {
                sim.tick().unwrap();
            }
            assert_eq!(sim.actors().count(), traced.len() + 1);
            for (monster, &(x, y, facing)) in sim.actors().zip(traced) {
                assert_eq!(
                    (monster.pose().at, monster.pose().facing),
                    (Vec2::new(x, y), facing.compass().unit()),
                    "{} after move {number} of {}",
                    monster.name(),
                    file.display(),
                );
            }
        }
    }
}
