//! Sound levels, made at random from the whole language.

use sidle::Input;
use sidle::format::{Compass, Stream};

pub struct Maker {
    stream: Stream,
    /// Whether the behaviour at hand is a Cell actor's.
    on_grid: bool,
    /// Whether it may do what puts two that block each other in one cell: spawn, or change tags.
    may_overlap: bool,
}

const BEHAVIOURS: usize = 4;

impl Maker {
    pub fn new(seed: u64, may_overlap: bool) -> Self {
        Self { stream: Stream::new(seed, "levels", 1), on_grid: true, may_overlap }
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
        let (grid, overlap) = (self.on_grid, self.may_overlap);
        let words = match kind {
            "g" => r#""enemy" | "player" | "tail" | "wall" | "food" | "ice""#.into(),
            "n" => r#"0 | 0.3 | 1 | 2.5 | 4 | "n" | "mood""#.into(),
            "s" => r#""a" | "b""#.into(),
            "d" => "North | NorthEast | East | SouthEast | South | SouthWest | West | NorthWest".into(),
            "t" => r#"Player | Player | Me | Sender($s) | Nearest($g) | Named("k1") | Named("k0#3") | Cell($n, 3) | Cell(-4, 900)
                | Home | Waypoint | Remembered | Ahead(of: $t, by: $n) | Mirror(of: $t, through: Me)"#.into(),
            "h" => format!(
                "Forward | Forward | Back | Left | Right | $d | Input | Steer | Steer(queue: 3) | Toward($t) | Away($t) | Path($t) | Random | Wander | If($c, $h, $h) | {}",
                if grid { "Closest($t) | FirstFree([$h, $h])" } else {
                    "Blend([($n, $h), (1, $h)]) | Orbit($t) | Separate(tag: $g, range: $n) | Align(tag: $g, range: $n) | Cohere(tag: $g, range: $n)"
                }
            ),
            "c" => format!(
                r#"Blocked | Blocked | Moved | Arrived | Touches($g) | Touches($g) | After($n) | Every(0.3) | InState([$s]) | Finished
                | Within(range: $n, of: $t) | InBox(x: $n, y: $n) | Sees(range: 6, arc: 120, of: $t) | InLine(range: $n) | FacedBy($t)
                | Free($d) | Ledge | OnTile($g) | CanReach($t) | Chance(0.1) | Signal($s) | Pressed("action") | Cleared($g)
                | AtLeast(Count($g), $n) | All([$c, $c]) | Any([$c, $c]) | Not($c) | Becomes($c) | {}"#,
                if grid { "Steps(2)" } else { "Always" }
            ),
            "a" => format!(
                r#"Turn(Left) | Turn(Right) | Turn(Back) | Face($h) | Remember($t) | NextWaypoint | Grow(-1) | Set("n", $n) | Add("n", -0.5)
                | Add("mood", 0.25) | Emit($s) | Teleport($t) | Respawn | {} | {}"#,
                if grid { "Turn(Right)" } else { "Jump($n)" },
                if overlap { "Grow(1) | Despawn" } else { "Despawn" },
            ),
            "r" => format!(
                "(when: $c, do: [$a]) | (when: Becomes($c), do: [$a, $a]) | (when: $c, do: [$a], goto: $s) | {}",
                if overlap { r#"(when: Chance(0.01), do: [Spawn(behaviour: "k$k", facing: $h, params: {"n": $n})])"# } else { "(when: Blocked, do: [$a])" }
            ),
            "k" => return self.stream.below(BEHAVIOURS).to_string(),
            "f" => " | | | face: $h".into(),
            "m" if grid => "Stand($f) | Step(speed: $n, heading: $h, $f) | Step(speed: 10, heading: $h) | Step(speed: 10) | Step(every: 0.15, heading: $h, diagonal: true, $f)".into(),
            "m" => "Stand($f) | Velocity(speed: $n, heading: $h, $f) | Velocity(speed: 30, heading: $h, turn_rate: 400) | Force(force: 20, heading: $h, $f) | Force(force: $n, heading: $h, max_speed: $n)".into(),
            "v" => "move: $m | move: $m | script: [(move: $m, until: $c), (do: [$a]), (move: $m, until: After(0.4))]".into(),
            "w" if overlap => r#" | tags: [$g] | tags: [] | blocked_by: ["wall"] | blocked_by: ["wall", $g, "enemy"]"#.into(),
            "w" => String::new(),
            other => unreachable!("no kind {other}"),
        };
        self.pick(&words)
    }

    fn behaviour(&mut self, index: usize) -> String {
        self.on_grid = self.stream.below(2) == 0;
        let body = self.pick(if self.on_grid { "Cell" } else { "Upright | Upright(radius: 0.2, gravity: 0) | Ball(radius: 0.45, bounce: 0.7) | Ball(radius: 0.3, mass: 9, drag: 1)" });
        let tags = if index == 0 && self.may_overlap { r#"tags: ["player"],"# } else { "" };
        let rest = self.pick(
            r#"$v, states: {"a": (), "b": ()} | move: $m, rules: [$r], tail: 2, states: {"a": (rules: [$r]), "b": (enter: [$a], $v, rules: [$r, $r], $w)}
            | climb: 0.5, rules: [$r, $r], states: {"a": ($v, $w), "b": ($v, rules: [$r])}"#,
        );
        format!(
            r#""k{index}": (params: {{"n": 1}}, shared: {{"mood": 1}}, body: {body}, {tags} {rest}),"#
        )
    }

    pub fn level(&mut self) -> String {
        let rows: Vec<String> = (0..9)
            .map(|_| (0..12).map(|_| self.pick(". | . | . | . | . | . | # | ^ | ~")).collect())
            .collect();
        let behaviours: String =
            (0..BEHAVIOURS).map(|index| self.behaviour(index) + "\n").collect();
        let actors: String = (0..BEHAVIOURS)
            .map(|k| {
                self.pick(&format!(
                    r#"(behaviour: "k{k}", count: 3, facing: $d, route: [(1, 1), (9, 7)]),"#
                ))
            })
            .collect();
        let options =
            self.pick("tick_rate: 10 | tick_rate: 10, wrap: true | tick_rate: 25 | tick_rate: 60");
        format!(
            r#"(map: {rows:?}, tiles: {{'^': (height: 0.5), '~': (tags: ["ice"], speed: 1.5)}}, {options}, seed: {},
            actors: [{actors} (behaviour: "food", count: 3), (behaviour: "patrol_clockwise", count: 3), (behaviour: "ping_pong", count: 2)],
            behaviours: {{{behaviours}}})"#,
            self.stream.draw(),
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
