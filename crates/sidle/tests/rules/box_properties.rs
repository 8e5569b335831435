//! What holds of boxes on any level, tried on generated ones.

use sidle::format::{Outline, Stream};
use sidle::{ActorView, Footing, IVec2, Sim, Vec2};

use crate::boxes::TILES;
use crate::scene::level;

/// How many levels to try.
pub fn levels(usual: u32) -> std::ops::Range<u32> {
    0..std::env::var("SIDLE_LEVELS").ok().and_then(|count| count.parse().ok()).unwrap_or(usual)
}

pub fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
    choices[stream.below(choices.len())]
}

/// A floor, with slabs, pillars, platforms and ladders strewn over it.
pub struct Terrain(pub Vec<Vec<char>>);

impl Terrain {
    pub fn new(stream: &mut Stream, width: usize, height: usize) -> Self {
        let mut rows = vec![vec!['.'; width]; height];
        rows[height - 1].fill('#');
        for _ in 0..width * height / pick(stream, &[12, 18, 30]) {
            let (x, y, length) = (stream.below(width), stream.below(height), 1 + stream.below(6));
            match pick(stream, &['#', '#', '#', '=', '=', '|', 'H']) {
                glyph @ ('#' | '=') => {
                    rows[y].iter_mut().skip(x).take(length).for_each(|it| *it = glyph)
                }
                glyph => rows
                    .iter_mut()
                    .skip(y)
                    .take(length)
                    .for_each(|row| row[x] = if glyph == 'H' { 'H' } else { '#' }),
            }
        }
        Self(rows)
    }

    pub fn at(&self, cell: IVec2) -> char {
        let row = self.0.get(cell.y as usize);
        row.and_then(|row| row.get(cell.x as usize)).copied().unwrap_or('#')
    }

    /// The cells in which a box of some size could be put.
    pub fn room_for(&self, size: Vec2) -> Vec<IVec2> {
        let cells = (0..self.0.len() as i32)
            .flat_map(|y| (0..self.0[0].len() as i32).map(move |x| IVec2::new(x, y)));
        cells
            .filter(|cell| Outline::Box(size).cells(cell.as_vec2()).all(|it| self.at(it) != '#'))
            .collect()
    }

    pub fn level(&self, rest: &str) -> String {
        let rows: Vec<String> =
            self.0.iter().map(|row| format!("\"{}\",\n", String::from_iter(row))).collect();
        format!("(map: [\n{}], {TILES},\n{rest})", rows.concat())
    }
}

/// Boxes of all sizes and speeds that dash about, and lifts. None ever drops through a platform.
fn commotion(seed: u32) -> (Terrain, String) {
    let mut stream = Stream::new(1, "commotion", seed);
    let terrain = Terrain::new(&mut stream, 24, 14);
    let (mut behaviours, mut actors, mut taken) =
        (String::new(), String::new(), Vec::<(Outline, Vec2)>::new());
    for index in 0..14 {
        let size = Vec2::new(
            pick(&mut stream, &[0.3, 0.8, 1.0, 1.0, 2.0, 2.6]),
            pick(&mut stream, &[0.3, 0.9, 1.0, 1.7]),
        );
        let mut room = terrain.room_for(size);
        room.retain(|at| {
            taken.iter().all(|&(other, there)| {
                Outline::Box(size).separation(at.as_vec2(), other, there) >= 0.0
            })
        });
        if room.is_empty() {
            continue;
        }
        let at = pick(&mut stream, &room).as_vec2();
        taken.push((Outline::Box(size), at));
        let speed = pick(&mut stream, &[0.0, 2.0, 7.0, 40.0, 3000.0, 1e6]);
        let body = format!("width: {}, height: {}, ladders: false", size.x, size.y);
        let fields = match stream.below(4) {
            0 => format!("body: Box({body}, gravity: 0), move: Velocity(speed: {speed}, heading: Rotate(North, \"{index} * 77 + time * 200\"))"),
            _ => format!(
                "body: Box({body}, gravity: {}, max_fall: {}), climb: {}, move: Velocity(speed: {speed}),
                rules: [(when: Any([Blocked, Chance(0.02)]), do: [Turn(Back)]), (when: Chance(0.05), do: [Jump({})])]",
                pick(&mut stream, &[10, 40, 5000]),
                pick(&mut stream, &[25, 100_000]),
                pick(&mut stream, &[0, 0, 1]),
                pick(&mut stream, &[8, 15, 900]),
            ),
        };
        behaviours += &format!("\"b{index}\": ({fields}),\n");
        actors += &format!("(behaviour: \"b{index}\", at: ({}, {})),\n", at.x, at.y);
    }
    let rate = pick(&mut stream, &[5, 30, 50, 240]);
    let text = terrain.level(&format!(
        "tick_rate: {rate}, seed: {seed}, behaviours: {{{behaviours}}}, actors: [{actors}]"
    ));
    (terrain, text)
}

fn run(sim: &mut Sim, ticks: u32) {
    for _ in 0..ticks {
        sim.tick().unwrap();
    }
}

fn figure(actor: ActorView) -> (Outline, Vec2) {
    (Outline::Box(actor.box_shape().unwrap().size - 2e-3), actor.pose().at - Vec2::Y * 1e-3)
}

#[test]
fn no_box_is_ever_in_a_wall_or_in_another_and_none_tunnels() {
    for seed in levels(120) {
        let (terrain, text) = commotion(seed);
        let mut sim = Sim::new(level(&text)).unwrap();
        // The open cells that each could get to if it were as small as a point.
        let regions: Vec<_> = sim
            .actors()
            .map(|actor| {
                let (outline, at) = figure(actor);
                let mut region = Vec::from_iter(outline.cells(at).take(1));
                for next in 0.. {
                    let Some(&cell) = region.get(next) else { break };
                    let open = [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].map(|way| cell + way);
                    let new = Vec::from_iter(
                        open.into_iter()
                            .filter(|it| terrain.at(*it) != '#' && !region.contains(it)),
                    );
                    region.extend(new);
                }
                region
            })
            .collect();
        for tick in 1..=150 {
            sim.tick().unwrap();
            let figures: Vec<_> = sim.actors().map(figure).collect();
            for (index, &(outline, at)) in figures.iter().enumerate() {
                assert!(
                    outline.cells(at).all(|cell| regions[index].contains(&cell)),
                    "seed {seed}, tick {tick}: {index} at {at}\n{text}"
                );
                let other = figures[..index]
                    .iter()
                    .position(|&(other, there)| outline.separation(at, other, there) < -1e-3);
                assert_eq!(other, None, "seed {seed}, tick {tick}: {index} at {at}\n{text}");
            }
        }
    }
}

#[test]
fn a_platform_stops_what_comes_from_above_and_nothing_from_below() {
    for seed in levels(60) {
        let mut stream = Stream::new(2, "platforms", seed);
        let (rate, speed) =
            (pick(&mut stream, &[3, 24, 50, 60, 1000]), 6.0 + stream.below(900) as f32 / 100.0);
        let (height, gravity) =
            (pick(&mut stream, &[0.2, 0.9, 1.0, 2.4]), pick(&mut stream, &[15.0, 40.0]));
        let rows = Terrain(
            [vec![vec!['.']; 8], vec![vec!['=']; 8], vec![vec!['.']], vec![vec!['#']]].concat(),
        );
        let actor = format!(
            r#"(body: Box(height: {height}, gravity: {gravity}), states: {{ "s": (enter: [Jump({speed})]) }})"#
        );
        let text = rows.level(&format!(r#"tick_rate: {rate}, behaviours: {{ "a": {actor} }}, actors: [(behaviour: "a", at: (0, 16))]"#));
        let mut sim = Sim::new(level(&text)).unwrap();
        run(&mut sim, 3 * rate);
        let rise = speed * speed / (2.0 * gravity);
        let y = sim.actor("a").unwrap().pose().at.y;
        // The lowest platform's top is 2 above the floor.
        let landing = |rise: f32| if rise < 2.0 { 16.0 } else { 16.0 - rise.floor() };
        assert!(y == landing(rise) || y == landing(rise + 2e-3), "{y}\n{text}");
    }
}

#[test]
fn no_box_catches_on_a_seam() {
    for seed in levels(60) {
        let mut stream = Stream::new(3, "seams", seed);
        let (width, speed) =
            (pick(&mut stream, &[0.1, 0.8, 1.0, 3.0]), 0.5 + stream.below(3000) as f32 / 100.0);
        // Far from the origin, between a ceiling that it just fits under and a floor of all kinds of tile.
        let floor: Vec<_> = (0..4000).map(|_| pick(&mut stream, &['#', '=', 'H'])).collect();
        let rows = Terrain(vec![vec!['#'; 4000], vec!['.'; 4000], floor]);
        let actor =
            format!("(body: Box(width: {width}, height: 1), move: Velocity(speed: {speed}))");
        let text = rows.level(&format!(
            r#"behaviours: {{ "a": {actor} }}, actors: [(behaviour: "a", at: (3900, 1))]"#
        ));
        let mut sim = Sim::new(level(&text)).unwrap();
        run(&mut sim, 100);
        let actor = sim.actor("a").unwrap();
        assert!(
            actor.pose().at.abs_diff_eq(Vec2::new(3900.0 + 2.0 * speed, 1.0), 1e-3),
            "seed {seed}: {}",
            actor.pose().at
        );
        assert_eq!(actor.body().unwrap().momentum.footing, Footing::Ground);
    }
}

#[test]
fn a_saved_game_goes_on_as_the_run_did() {
    for seed in levels(40) {
        let text =
            if seed % 2 == 0 { commotion(seed).1 } else { crate::box_paths::chase(seed).text };
        let [mut sim, mut other] = [(); 2].map(|()| Sim::new(level(&text)).unwrap());
        run(&mut sim, 20 + seed % 50);
        let stored = serde_json::to_string(&sim.save()).unwrap();
        other.restore(&serde_json::from_str(&stored).unwrap()).unwrap();
        for tick in 0..60 {
            assert_eq!(sim.hash(), other.hash(), "seed {seed}, {tick} ticks on\n{text}");
            [&mut sim, &mut other].into_iter().for_each(|sim| run(sim, 1));
        }
    }
}
