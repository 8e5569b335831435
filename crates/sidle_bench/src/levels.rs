//! Generated levels, loaded from text as a user's are.

use glam::IVec2;
use sidle::format::{MemoryFiles, Stream};
use sidle::{ActorView, Compass, Loader, Sim};

/// A walled square with walls scattered inside, and floor at its centre.
pub struct Arena {
    pub side: i32,
    /// In reading order.
    pub walls: Vec<bool>,
    /// The tile of each cell that has no wall.
    ground: Vec<char>,
}

impl Arena {
    /// Sized so that `actors` stand on about `occupied` of its floor.
    pub fn new(actors: usize, occupied: f64, wall_percent: usize) -> Self {
        let cells = actors as f64 / occupied / (1.0 - wall_percent as f64 / 100.0);
        Self::with_side(cells.sqrt().ceil() as i32 + 2, wall_percent)
    }

    pub fn with_side(side: i32, wall_percent: usize) -> Self {
        let mut arena = Self { side, walls: Vec::new(), ground: vec!['.'; (side * side) as usize] };
        let mut random = Stream::new(0, "arena", 0);
        let is_wall = |cell: IVec2| {
            let on_border = cell.min_element() == 0 || cell.max_element() == arena.side - 1;
            on_border || (random.below(100) < wall_percent && cell != arena.centre())
        };
        arena.walls = arena.cells().map(is_wall).collect();
        arena
    }

    pub fn centre(&self) -> IVec2 {
        IVec2::splat(self.side / 2)
    }

    pub fn is_wall(&self, cell: IVec2) -> bool {
        self.walls[(cell.y * self.side + cell.x) as usize]
    }

    pub fn set_wall(&mut self, cell: IVec2, is_wall: bool) {
        self.walls[(cell.y * self.side + cell.x) as usize] = is_wall;
    }

    pub fn set_ground(&mut self, cell: IVec2, glyph: char) {
        self.ground[(cell.y * self.side + cell.x) as usize] = glyph;
    }

    pub fn glyph(&self, cell: IVec2) -> char {
        if self.is_wall(cell) { '#' } else { self.ground[(cell.y * self.side + cell.x) as usize] }
    }

    /// Lays rectangles of 2 to 8 cells a side over about so much of it.
    pub fn scatter_patches(&mut self, glyph: char, percent: usize, random: &mut Stream) {
        for _ in 0..self.walls.len() * percent / 100 / 25 {
            let mut pair =
                |most: i32| IVec2::from([(); 2].map(|()| random.below(most as usize) as i32));
            let (first, size) = (pair(self.side - 8), pair(7) + 2);
            for index in 0..size.x * size.y {
                self.set_ground(first + IVec2::new(index % size.x, index / size.x), glyph);
            }
        }
    }

    /// The floor beside a cell.
    pub fn neighbours(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + use<'_> {
        let beside = [IVec2::NEG_Y, IVec2::NEG_X, IVec2::Y, IVec2::X].map(|way| cell + way);
        beside.into_iter().filter(|&cell| !self.is_wall(cell))
    }

    /// In reading order.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let side = self.side;
        (0..side * side).map(move |index| IVec2::new(index % side, index / side))
    }

    /// A level with this map and these other fields.
    pub fn text(&self, fields: &str) -> String {
        let row = |y| (0..self.side).map(|x| self.glyph(IVec2::new(x, y))).collect();
        let rows = (0..self.side).map(row);
        format!("(map: {:?}, {fields})", rows.collect::<Vec<String>>())
    }

    /// Starts the level that [`Self::text`] gives.
    pub fn start(&self, fields: &str) -> Sim {
        let text = self.text(fields);
        let level = Loader::new(MemoryFiles::default().with("level.ron", text)).level("level.ron");
        level.and_then(Sim::new).unwrap_or_else(|errors| panic!("{errors}"))
    }
}

/// The three patrols, in the order in which [`patrols`] lists them.
pub const PATROLS: [&str; 3] = ["ping_pong", "patrol_clockwise", "patrol_counterclockwise"];

/// An arena of 20% walls, with room for `count` patrols on 10% of its floor.
pub fn patrol_arena(count: usize) -> Arena {
    Arena::new(count, 0.1, 20)
}

/// Equal numbers of each patrol and each facing, scattered.
pub fn patrols(arena: &Arena, count: usize, speed: u32) -> Sim {
    let kinds =
        PATROLS.iter().flat_map(|name| ["North", "East", "South", "West"].map(|to| (name, to)));
    let entries = kinds.enumerate().map(|(index, (name, facing))| {
        let count = (count + index) / 12;
        format!(r#"(behaviour: "{name}", count: {count}, facing: {facing}, params: {{ "speed": {speed} }}),"#)
    });
    arena.start(&format!("actors: [{}]", entries.collect::<String>()))
}

/// The same patrols, listed one by one in a shuffled order.
pub fn mixed_patrols(arena: &Arena, count: usize, speed: u32) -> Sim {
    let entry = |actor: ActorView| {
        let (name, at) = (&actor.behaviour().name, actor.pose().at);
        let facing = Compass::nearest(actor.pose().facing).unwrap_or_default();
        format!(
            r#"(behaviour: "{name}", at: ({}, {}), facing: {facing:?}, params: {{ "speed": {speed} }}),"#,
            at.x, at.y
        )
    };
    let mut entries: Vec<_> = patrols(arena, count, speed).actors().map(entry).collect();
    Stream::new(0, "order", 0).shuffle(&mut entries);
    arena.start(&format!("actors: [{}]", entries.concat()))
}

/// A still player at the centre, and then equal numbers of zombies and boulders, scattered.
pub fn chasers(arena: &Arena, count: usize) -> Sim {
    let (IVec2 { x, y }, half) = (arena.centre(), count / 2);
    arena.start(&format!(
        r#"behaviours: {{ "bait": (tags: ["player"]) }},
        actors: [
            (behaviour: "bait", at: ({x}, {y})),
            (behaviour: "zombie", count: {half}),
            (behaviour: "boulder", count: {half}),
        ]"#
    ))
}
