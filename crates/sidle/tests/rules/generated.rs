//! Sound levels, made at random from the whole language.

use sidle::Input;
use sidle::format::{Compass, Stream};

/// How much of the language a level draws on.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Variety {
    /// Nothing that puts two that block each other in one place, as a spawn, a jump or a change of tags may.
    Apart,
    /// All of it, with numbers from the ends of their ranges.
    Extreme,
}

/// What a level has or lacks. The engine takes a fast path for each thing that is lacking.
#[derive(Clone, Copy)]
struct Features {
    raised_tiles: bool,
    fast_tiles: bool,
    bodies: bool,
    tails: bool,
    /// An actor with its own meaning of `Player`.
    other_players: bool,
    /// Enough patrols to fill the engine's batches of 64.
    crowd: bool,
    turns: bool,
}

impl Features {
    /// One level in four is plain and one has it all, since coin tosses would seldom give either.
    fn of(seed: u64, stream: &mut Stream) -> Self {
        let mut has = || match seed % 4 {
            0 => false,
            1 => true,
            _ => stream.below(2) == 0,
        };
        Self {
            raised_tiles: has(),
            fast_tiles: has(),
            bodies: has(),
            tails: has(),
            other_players: has(),
            crowd: seed.is_multiple_of(3),
            turns: seed % 5 == 2,
        }
    }

    /// The map's columns and rows, and how many patrols it has.
    fn size(self) -> (usize, usize, usize) {
        if self.crowd { (26, 18, 140) } else { (12, 10, 4) }
    }
}

/// Declarations that no actor ever meets, each of which switches some fast path off.
#[derive(Default)]
struct Unused {
    tiles: String,
    legend: &'static str,
    behaviours: &'static str,
    /// For every behaviour, so that its rules must be read on each tick.
    rule: &'static str,
}

pub struct Maker {
    stream: Stream,
    variety: Variety,
    features: Features,
    /// Whether the behaviour at hand is a Cell actor's.
    on_grid: bool,
    tick_rate: u32,
    options: String,
    cells: Vec<String>,
    behaviours: Vec<String>,
    legend: Vec<String>,
    /// The fields of the behaviour `"patrol"`.
    patrol: String,
}

const BEHAVIOURS: usize = 4;
/// The last behaviour's one actor starts in the middle of so many rows and columns of plain floor,
/// and may be wider than a cell.
const CLEARING: usize = 3;

impl Maker {
    pub fn new(seed: u64, variety: Variety) -> Self {
        let mut stream = Stream::new(seed, "levels", 1);
        let tick_rate = [1, 10, 10, 10, 25, 60, 60, 1000][stream.below(8)];
        let options = format!("seed: {}, wrap: {}", stream.draw(), stream.below(4) == 0);
        let features = Features::of(seed, &mut stream);
        let mut maker = Self {
            stream,
            variety,
            features,
            on_grid: true,
            tick_rate,
            options,
            cells: Vec::new(),
            behaviours: Vec::new(),
            legend: Vec::new(),
            patrol: String::new(),
        };
        let (width, height, _) = features.size();
        maker.patrol = maker.patrol();
        maker.cells = (0..width * height).map(|index| maker.cell(index)).collect();
        maker.behaviours = (0..BEHAVIOURS).map(|index| maker.behaviour(index)).collect();
        maker.legend = (0..BEHAVIOURS).map(|index| maker.entry(index)).collect();
        maker
    }

    /// Changes one part of the level, as a designer might between two saves.
    pub fn edit(&mut self) {
        let index = self.stream.below(BEHAVIOURS);
        let cell = self.stream.below(self.cells.len());
        match self.stream.below(8) {
            0..3 => self.behaviours[index] = self.behaviour(index),
            3 => self.legend[index] = self.entry(index),
            // Only upward, so that no step becomes too quick for it.
            4 => self.tick_rate = (self.tick_rate * 2).min(1000),
            _ => self.cells[cell] = self.cell(cell),
        }
    }

    fn pick(&mut self, words: &str) -> String {
        let words: Vec<_> = words.split('|').map(str::trim).collect();
        let word = words[self.stream.below(words.len())];
        // `$x` stands for something of kind x, picked in its turn.
        let mut parts = word.split('$');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| text + &self.term(&part[..1]) + &part[1..])
    }

    fn term(&mut self, kind: &str) -> String {
        let (grid, overlap) = (self.on_grid, self.variety > Variety::Apart);
        let extreme = self.variety == Variety::Extreme && self.stream.below(3) == 0;
        let words = match kind {
            "g" => r#""enemy" | "player" | "tail" | "wall" | "food" | "ice""#.into(),
            "n" if extreme => "0.000000001 | 0.001 | 4096 | 1000000 | 9000000000".into(),
            "z" if extreme => "0.000000001 | 9000000000".into(),
            "z" => r#"0.5 | 1 | 9 | "1 + $F""#.into(),
            "i" if extreme => "-9000000000 | 9000000000 | 0.000000001".into(),
            "i" => "-0.5 | 0.25 | 3".into(),
            // Speeds that are no more than a step a tick.
            "p" if self.tick_rate < 10 => r#"0 | 0.3 | 1 | "n""#.into(),
            "p" if extreme => format!("0.000000001 | {}", self.tick_rate),
            "p" => r#"0 | 0.3 | 2.5 | 10 | 10 | "n" | "mood" | "$F""#.into(),
            "e" if self.tick_rate < 10 => "1.5".into(),
            "e" => "0.15 | 0.1".into(),
            "n" => r#"0 | 0.3 | 1 | 2.5 | 4 | "n" | "mood" | "$F" | "$F""#.into(),
            "F" if extreme => "n * 9000000000 * 9000000000 / mood | 1 / (n - n) + sqrt(-n) % 0".into(),
            "F" => "n * 2 | mood + n | 2 + sin(time * 200) | age % 2 | random(0, 3) | roll(1, 3) | abs($V) | min($F, $V)".into(),
            "V" => "x($T) / 4 | distance($T) | speed($T) | angle($T) / 90 | param($T, 'n') | count('food') | touches('enemy')".into(),
            "T" => "Player | Me | Nearest('enemy') | Named('k1') | Sender('a') | Remembered".into(),
            "s" => r#""a" | "b""#.into(),
            "C" => r#"Always | Chance(0.5) | Not(Sees(range: 5, width: 0.6)) | CanReach(Home) | Free(Wander) | Is("$F > 1")"#.into(),
            "d" => "North | NorthEast | East | SouthEast | South | SouthWest | West | NorthWest".into(),
            "t" => r#"Player | Player | Me | Sender($s) | Nearest($g) | Named("k1") | Named("k0#3") | Cell($n, $i) | Cell(-4, 900)
                | Parent | Toucher($g) | Home | Waypoint | Remembered | Ahead(of: $t, by: $i) | Mirror(of: $t, through: Me)
                | Offset(of: $t, x: $i, heading: $h, by: $n) | Spot(near: $t, range: 2, beyond: $n, where: $C) | Spot(range: 1.5, least: "$F")"#.into(),
            "h" => format!(
                "Forward | Forward | Back | Left | Right | $d | Input | Steer | Steer(queue: 3) | Toward($t) | Away($t) | Path($t) | Flee($t) | Random | Wander | If($c, $h, $h) | Rotate($h, \"90 * $F\") | {}",
                if grid { "Closest($t) | FirstFree([$h, $h])" } else {
                    "Blend([($n, $h), (1, $h)]) | Orbit($t) | Separate(tag: $g, range: $n) | Align(tag: $g, range: $n) | Cohere(tag: $g, range: $n)"
                }
            ),
            "c" => format!(
                r#"Blocked | Blocked | Moved | AtEdge | Grounded | Arrived | Touches($g) | Touches($g) | TailTouches($g) | After($n) | Every(0.3) | InState([$s]) | Finished
                | Within(range: $n, of: $t) | InBox(x: $n, y: $n) | Sees(range: 6, arc: 120, of: $t) | InLine(range: $n) | FacedBy($t)
                | Free($d) | Ledge | OnTile($g) | CanReach($t) | Chance(0.1) | Signal($s) | Pressed("action") | Cleared($g)
                | Is("$F > 1") | Sees(range: 6, width: $n) | AtLeast(Count($g), $n) | All([$c, $c]) | Any([$c, $c]) | Not($c) | Becomes($c) | {}"#,
                if grid { "Steps(2)" } else { "Always" }
            ),
            "a" => format!(
                r#"Turn(Left) | Turn(Right) | Turn(Back) | Face($h) | Remember($t) | NextWaypoint | Set("n", $n) | Add("n", $i)
                | Add("mood", $i) | Emit($s) | Tell($t, $s) | Knock(heading: $h, by: $n, over: $n) | Knock(heading: $d, by: 2) | Teleport($t) | $u | Respawn | Despawn | {} | {}"#,
                if grid || !overlap { "Turn(Right)" } else { "Jump($n)" },
                match (self.features.tails, overlap) {
                    (true, true) => "Grow(1) | Grow(-1)",
                    (true, false) => "Grow(-1)",
                    (false, _) => "Turn(Left)",
                },
            ),
            "r" => format!(
                "(when: $c, do: [$a]) | (when: Becomes($c), do: [$a, $a]) | (when: $c, do: [$a], goto: $s) | (when: $c, goto: $s) | (when: $c, goto: Previous) | $o | {}",
                if overlap { r#"(when: Chance(0.01), do: [Spawn(behaviour: "k$k", facing: $h, params: {"n": $p}, $x)])"# } else { "(when: Blocked, do: [$a])" }
            ),
            "o" => "(when: All([$c, Chance(0.003)]), do: [Win]) | (when: All([$c, Chance(0.003)]), do: [Lose]) | (when: $c, do: [$a])".into(),
            "u" if overlap => "SetTile(tile: '#', at: Ahead(of: $t, by: 2)) | SetTile(tile: '.', at: Ahead(of: Me, by: 1)) | SetTile(tile: '^', at: $t) | SetTile(tile: '~')".into(),
            "u" => "Turn(Back)".into(),
            "x" => r#" | | at: $t | count: 2, state: $s | route: "way", ends: Bounce | route: [($n, 1), (3, $i)], ends: Stop"#.into(),
            "k" => return self.stream.below(BEHAVIOURS - 1).to_string(),
            "f" => " | | | face: $h".into(),
            "m" if grid => "Stand($f) | Step(speed: $p, heading: $h, $f) | Step(speed: $p, heading: $h) | Step(speed: $p) | Step(speed: $p, heading: $h, pushes: [$g, \"enemy\"]) | Step(every: $e, heading: $h, diagonal: true, $f)".into(),
            "l" if overlap => "Attach($t, $f)".into(),
            "l" => "Stand".into(),
            "m" => "$l | Stand($f) | Velocity(speed: $n, heading: $h, $f) | Velocity(speed: 30, heading: $h, turn_rate: $n) | Force(force: 20, heading: $h, $f) | Force(force: $n, heading: $h, max_speed: $n)".into(),
            "v" => "move: $m | move: $m | script: [(move: $m, until: $c), (do: [$a]), (move: $m, until: After(0.43))]".into(),
            "w" if overlap => r#" | tags: [$g] | tags: [] | blocked_by: ["wall"] | blocked_by: ["wall", $g, "enemy"]"#.into(),
            "w" => String::new(),
            "L" => r#" | limit: 1, | limit: 3,"#.into(),
            other => unreachable!("no kind {other}"),
        };
        self.pick(&words)
    }

    fn cell(&mut self, index: usize) -> String {
        let (width, ..) = self.features.size();
        match (index % width, index / width) {
            (1, 1) => (BEHAVIOURS - 1).to_string(),
            (..CLEARING, ..CLEARING) => ".".into(),
            _ if self.stream.below(self.cells_per_actor()) == 0 => self.term("k"),
            _ => self.pick(". | . | . | . | . | . | # | ^ | ~"),
        }
    }

    fn cells_per_actor(&self) -> usize {
        let (width, height, _) = self.features.size();
        width * height / 10
    }

    /// It only turns, at least while no player is near, so the engine can table its rules.
    fn patrol(&mut self) -> String {
        let speed = f64::from(self.tick_rate) / [1.0, 1.0, 2.0, 4.0, 12.5][self.stream.below(5)];
        let heading = self.pick("Forward | Forward | Forward | FirstFree([Left, Forward]) | $d");
        let diagonal = self.stream.below(4) == 0;
        let turn = self.pick("Left | Right | Back");
        let when = self.pick("Blocked | Blocked | Not(Moved) | Any([Blocked, Touches($g)])");
        let alarm = self.pick(
            "Within(range: 2) | Sees(range: 4, arc: 120) | InLine(range: 5) | InBox(x: 1, y: 3)",
        );
        let states = match self.stream.below(2) {
            0 => String::new(),
            _ => format!(
                r#"states: {{
                    "calm": (rules: [(when: {alarm}, goto: "alert")]),
                    "alert": (move: Stand, rules: [(when: After(0.4), do: [Turn(Back)], goto: "calm")]),
                }}"#
            ),
        };
        format!(
            "move: Step(speed: {speed}, heading: {heading}, diagonal: {diagonal}),
            rules: [(when: {when}, do: [Turn({turn})])], {states}"
        )
    }

    fn entry(&mut self, index: usize) -> String {
        let player = if self.features.other_players { "player: Nearest($g)" } else { "" };
        self.pick(&format!(
            r#"'{index}': (behaviour: "k{index}", facing: $d, route: [(1, 1), (9, 7)]),
            | '{index}': (behaviour: "k{index}", route: "way", ends: Bounce, parent: "k3"),
            | '{index}': (behaviour: "k{index}", state: $s, params: {{"n": 0.5}}, {player}),"#
        ))
    }

    fn body(&mut self, index: usize) -> String {
        let radius = self.pick(match (index + 1 == BEHAVIOURS, self.variety) {
            (true, _) => "0.4 | 0.7 | 1.5",
            (false, Variety::Extreme) => "0.001 | 0.3 | 0.5",
            (false, _) => "0.2 | 0.3 | 0.45 | 0.5",
        });
        self.pick(&format!(
            "Upright(radius: {radius}) | Upright(radius: {radius}, mass: $z, friction: $z, gravity: 0)
            | Ball(radius: {radius}, bounce: 0.7, gravity: $z) | Ball(radius: {radius}, bounce: 1)
            | Ball(radius: {radius}, mass: $z, drag: $z)"
        ))
    }

    fn behaviour(&mut self, index: usize) -> String {
        self.on_grid = !self.features.bodies || self.stream.below(2) == 0;
        let may_be_big = index + 1 == BEHAVIOURS && !self.features.tails;
        let body = match self.on_grid {
            true if may_be_big => self.pick("Cell | Cell(size: 2) | Cell(size: 2)"),
            true => "Cell".into(),
            false => self.body(index),
        };
        let is_player = index == 0 && self.variety > Variety::Apart;
        let tags = if is_player { r#"tags: ["player"],"# } else { "" };
        let tail = if self.features.tails { "tail: 2," } else { "" };
        let parent = self.pick(&format!(
            r#"$v, states: {{"a": (), "b": ()}} | move: $m, rules: [$r], {tail} states: {{"a": (rules: [$r]), "b": (enter: [$a], $v, rules: [$r, $r], $L $w)}}
            | climb: 0.5, rules: [$r, $r], states: {{"a": ($v, $w), "b": ($v, rules: [$r], limit: 2)}}"#,
        ));
        let child = self
            .pick(r#" | start: "b" | rules: [$r] | $v | states: {"b": (rules: [$r]), "c": ()}"#);
        format!(
            r#""base{index}": (params: {{"n": 1}}, shared: {{"mood": 1}}, body: {body}, {tags} {parent}),
            "k{index}": (extends: ["base{index}"], {child}),"#
        )
    }

    pub fn level(&self) -> String {
        self.level_with(Unused::default())
    }

    /// A level that must play just the same, but in which the engine can take no fast path.
    pub fn level_without_fast_paths(&self) -> String {
        // More sets of tags than the grid has bytes for, more speeds than are tabled, and no bit to spare.
        let tile = |(index, glyph)| {
            let speed = 0.5 + f64::from(index) / 100.0;
            format!(r#"'{glyph}': (height: 2, speed: {speed}, tags: ["unused{index}"]),"#)
        };
        self.level_with(Unused {
            tiles: (0..57).zip('\u{410}'..).map(tile).collect(),
            legend: r#"'?': (behaviour: "unused", player: Home)"#,
            behaviours: r#""unused": (
                body: Upright, tail: 1, tags: ["enemy", "player", "wall", "food", "ice"],
                rules: [(when: Any([Touches("enemy"), Touches("player"), Touches("tail")]), do: [Emit("unused")])],
            )"#,
            rule: r#"(when: Signal("unused"), do: [Despawn]), "#,
        })
    }

    fn level_with(&self, Unused { tiles, legend, behaviours, rule }: Unused) -> String {
        let Self { tick_rate, options, patrol, features, .. } = self;
        let (width, _, patrols) = features.size();
        let rows: Vec<_> = self.cells.chunks(width).map(<[_]>::concat).collect();
        let height = if features.raised_tiles { 0.5 } else { 0.0 };
        let speed = if features.fast_tiles { 1.5 } else { 1.0 };
        let turn = match features.turns {
            true => format!("turn: {:.9},", 3.0 / f64::from(*tick_rate)),
            false => String::new(),
        };
        let legend = self.legend.join("\n") + legend;
        let used = format!("{}\n\"patrol\": ({patrol}),", self.behaviours.join("\n"));
        let behaviours = used.replace("rules: [", &format!("rules: [{rule}")) + behaviours;
        format!(
            r#"(map: {rows:?}, tiles: {{{tiles} '^': (height: {height}), '~': (tags: ["ice"], speed: {speed})}},
            tick_rate: {tick_rate}, {turn} {options}, legend: {{{legend}}},
            routes: {{"way": [(2, 2), (8, 3), (4, 7)]}},
            actors: [
                (behaviour: "food", count: 3),
                (behaviour: "patrol_clockwise", count: 3, params: {{"speed": 1}}),
                (behaviour: "patrol", count: {patrols}),
            ],
            behaviours: {{{behaviours}}})"#
        )
    }

    /// What the player does in one tick.
    pub fn input(&mut self) -> Option<Input> {
        match self.stream.below(40) {
            way @ 0..8 => Some(Compass::ALL[way].into()),
            8 => Some(Input::Release),
            9 => Some(Input::Press("action".into())),
            _ => None,
        }
    }
}
