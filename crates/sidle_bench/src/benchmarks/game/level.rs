//! A level like a game's: walls, mud and rises, a player who walks about, and a yard of zombies.

use glam::IVec2;
use sidle::format::Stream;
use sidle::{Compass, Sim};

use crate::levels::{self, Arena};

pub const MUD: char = '~';
pub const RISE: char = '^';
/// The yard is the cells from 1 to this, each way. It is walled, so that the peers' simpler
/// physics has no say in where a patrol goes.
pub const YARD: i32 = 6;
pub const ZOMBIE_SPEED: f32 = 2.5;
/// In tenths of a cell a second, as are all speeds of steps here.
pub const PLAYER_SPEED: u32 = 80;

#[derive(Clone, Copy)]
pub struct Start {
    pub cell: IVec2,
    pub facing: Compass,
    /// Any number, to choose a behaviour by.
    pub kind: usize,
    pub speed: u32,
}

pub struct GameLevel {
    pub arena: Arena,
    /// On 10% of the floor, in no order of kind, speed or place.
    pub enemies: Vec<Start>,
}

impl GameLevel {
    pub fn new(count: usize) -> Self {
        let mut arena = levels::patrol_arena(count);
        let mut random = Stream::new(0, "game", 0);
        for (glyph, percent) in [(MUD, 6), (RISE, 4)] {
            arena.scatter_patches(glyph, percent, &mut random);
        }
        for cell in arena.cells().filter(|cell| cell.max_element() <= YARD + 1) {
            arena.set_wall(cell, cell.min_element() == 0 || cell.max_element() > YARD);
            arena.set_ground(cell, '.');
        }
        arena.set_ground(arena.centre(), '.');
        let is_open = |&cell: &IVec2| {
            !arena.is_wall(cell) && cell.max_element() > YARD && cell != arena.centre()
        };
        let mut cells = Vec::from_iter(arena.cells().filter(is_open));
        random.shuffle(&mut cells);
        let ways = [Compass::North, Compass::East, Compass::South, Compass::West];
        let enemies = cells.into_iter().take(count).map(|cell| Start {
            cell,
            facing: ways[random.below(4)],
            kind: random.below(1 << 16),
            speed: 23 + 5 * random.below(16) as u32,
        });
        Self { enemies: enemies.collect(), arena }
    }

    pub fn zombies() -> impl Iterator<Item = IVec2> {
        (0..8).map(|index| IVec2::new(index % 4, index / 4) + 1)
    }

    /// `behaviours` are any of the level's own, and `behaviour` names each enemy's.
    pub fn start(&self, behaviours: &str, behaviour: fn(Start) -> &'static str) -> Sim {
        let IVec2 { x, y } = self.arena.centre();
        let zombie = |IVec2 { x, y }| format!(r#"(behaviour: "zombie", at: ({x}, {y})),"#);
        self.arena.start(&format!(
            r#"tiles: {{ '{MUD}': (speed: 0.5), '{RISE}': (height: 0.5) }},
            behaviours: {{
                "player": (
                    tags: ["player"], blocked_by: ["wall"], climb: 1, move: Step(speed: {}),
                    rules: [(when: Blocked, do: [Turn(Right)])],
                ),
                {behaviours}
            }},
            actors: [(behaviour: "player", at: ({x}, {y})), {} {}]"#,
            PLAYER_SPEED / 10,
            self.entries(behaviour),
            Self::zombies().map(zombie).collect::<String>(),
        ))
    }

    /// The same walls and enemies, with nothing else.
    pub fn start_flat(&self, behaviour: fn(Start) -> &'static str) -> Sim {
        let tiles = format!("tiles: {{ '{MUD}': (), '{RISE}': () }}");
        self.arena.start(&format!("{tiles}, actors: [{}]", self.entries(behaviour)))
    }

    fn entries(&self, behaviour: fn(Start) -> &'static str) -> String {
        let entry = |&start: &Start| {
            let (Start { cell: IVec2 { x, y }, facing, speed, .. }, name) =
                (start, behaviour(start));
            let speed = f64::from(speed) / 10.0;
            format!(
                r#"(behaviour: "{name}", at: ({x}, {y}), facing: {facing:?}, params: {{ "speed": {speed} }}),"#
            )
        };
        self.enemies.iter().map(entry).collect()
    }
}
