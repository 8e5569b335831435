//! Scenarios for the solver, and the small world that they run in.

mod contacts;
mod crowds;
mod drives;
mod heights;
mod meetings;
mod properties;
mod walls;

use glam::{IVec2, Vec2, vec2};
use sidle_format::{Map, TagSet, Tile};

use super::terrain::{cells_between, from_cell};
use super::*;
use crate::compile::palette::Palette;
use crate::model::{Form, Momentum, Physique};

const TICK: f32 = 0.02;
const FOOD: TagSet = TagSet::bit(4);
const SOLIDS: TagSet = TagSet(TagSet::WALL.0 | TagSet::ENEMY.0 | TagSet::PLAYER.0 | TagSet::TAIL.0);

struct Scene {
    map: Map,
    occupancy: Occupancy,
    discs: Vec<Disc>,
    solver: DiscSolver,
    seconds: f32,
    /// Those of the latest tick.
    meetings: Vec<DiscContact>,
}

impl Scene {
    fn new(map: Map, discs: impl IntoIterator<Item = Disc>) -> Self {
        let occupancy = Occupancy::new(&map, Self::palette());
        let discs = (0..).zip(discs).map(|(owner, disc)| Disc { owner, ..disc }).collect();
        Self { map, occupancy, discs, solver: <_>::default(), seconds: TICK, meetings: Vec::new() }
    }

    fn open(discs: impl IntoIterator<Item = Disc>) -> Self {
        Self::new(Map::open(), discs)
    }

    /// `#` is a wall, and a digit is a rise of that many quarters.
    fn drawn(picture: &str, discs: impl IntoIterator<Item = Disc>) -> Self {
        let rises = (0..10).map(|quarters| Tile { height: quarters as f32 / 4.0, ..Tile::FLOOR });
        let kind = |glyph: char| glyph.to_digit(10).unwrap_or(if glyph == '#' { 10 } else { 0 });
        let rows = picture.split_whitespace();
        let cells = rows.clone().flat_map(str::chars).map(|glyph| kind(glyph) as u16).collect();
        let width = rows.map(str::len).max().unwrap();
        Self::new(
            Map::new(width, rises.chain([Tile::WALL]).collect(), cells, false).unwrap(),
            discs,
        )
    }

    fn palette() -> Palette {
        let mut palette = Palette::default();
        for tags in [TagSet::PLAYER, FOOD] {
            palette.stamp(tags);
        }
        palette
    }

    fn with_cell_actor(mut self, tags: TagSet, x: i32, y: i32) -> Self {
        self.occupancy.put(IVec2::new(x, y), Self::palette().stamp(tags));
        self
    }

    fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.meetings.clear();
            let Self { discs, map, occupancy, seconds, meetings, .. } = self;
            self.solver.advance(discs, map, occupancy, *seconds, meetings);
        }
        self
    }

    /// One tick in which each driven disc heads for `target`: at `speed`, or with its own force.
    fn chase(&mut self, target: Vec2, speed: f32) {
        for disc in &mut self.discs {
            let way = target - disc.at;
            match &mut disc.drive {
                DiscDrive::Velocity(velocity) => {
                    *velocity = (way / self.seconds).clamp_length_max(speed)
                }
                DiscDrive::Force { force, .. } => {
                    *force = way.normalize_or(Vec2::X) * force.length()
                }
                DiscDrive::Stand | DiscDrive::Carried(_) => {}
            }
        }
        self.run(1);
    }

    /// Every disc and every meeting, for each of so many ticks.
    fn story(&mut self, ticks: u32) -> Vec<String> {
        (0..ticks).map(|_| self.run(1).describe()).collect()
    }

    fn describe(&self) -> String {
        format!("{:?} {:?}", self.discs, self.meetings)
    }

    fn positions(&self) -> Vec<Vec2> {
        self.discs.iter().map(|disc| disc.at).collect()
    }

    /// The deepest overlap of two discs, in radii of the smaller.
    fn worst_overlap(&self) -> f32 {
        let mut discs: Vec<_> = self.discs.iter().map(|d| (d.at, d.physique.radius)).collect();
        discs.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let widest = discs.iter().map(|disc| disc.1).fold(0.0, f32::max);
        let mut worst = 0.0;
        for (index, &(at, radius)) in discs.iter().enumerate() {
            for other in discs[index + 1..].iter().take_while(|o| o.0.x < at.x + radius + widest) {
                let depth = radius + other.1 - at.distance(other.0);
                worst = f32::max(worst, depth / radius.min(other.1));
            }
        }
        worst
    }

    /// How far a disc reaches into the tiles that stop it, or past the edge.
    fn depth_in_walls(&self, disc: &Disc) -> f32 {
        let (radius, reach) = (disc.physique.radius, disc.height + disc.physique.climb);
        cells_between(disc.at - radius, disc.at + radius)
            .filter(|&cell| self.map.tile(cell).is_none_or(|t| t.stops(disc.blocked_by, reach)))
            .map(|cell| radius - from_cell(disc.at, cell).length())
            .fold(0.0, f32::max)
    }
}

fn floor(width: usize, height: usize) -> Map {
    Map::new(width, vec![Tile::FLOOR], vec![0; width * height], false).unwrap()
}

fn upright(x: f32, y: f32) -> Disc {
    Disc {
        at: vec2(x, y),
        height: 0.0,
        momentum: Momentum::default(),
        physique: Physique {
            form: Form::Upright,
            radius: 0.4,
            mass: 1.0,
            friction: 0.6,
            bounce: 0.0,
            drag: 0.0,
            gravity: 9.81,
            climb: 0.0,
        },
        drive: DiscDrive::Stand,
        tags: TagSet::ENEMY,
        blocked_by: SOLIDS,
        partners: TagSet::NONE,
        owner: 0,
        ignored: Disc::NOBODY,
    }
}

fn ball(x: f32, y: f32) -> Disc {
    upright(x, y).with(|disc| (disc.physique.form, disc.physique.radius) = (Form::Ball, 0.5))
}

impl Disc {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn walking(self, x: f32, y: f32) -> Self {
        Self { drive: DiscDrive::Velocity(vec2(x, y)), ..self }
    }

    fn forced(self, x: f32, y: f32) -> Self {
        Self { drive: DiscDrive::Force { force: vec2(x, y), max_speed: f32::INFINITY }, ..self }
    }

    fn carried(self, x: f32, y: f32) -> Self {
        Self { drive: DiscDrive::Carried(vec2(x, y)), ..self }
    }

    fn rolling(self, x: f32, y: f32) -> Self {
        self.with(|disc| (disc.momentum.velocity, disc.momentum.spin) = (vec2(x, y), vec2(x, y)))
    }

    fn sized(self, radius: f32) -> Self {
        self.with(|disc| disc.physique.radius = radius)
    }

    fn weighing(self, mass: f32) -> Self {
        self.with(|disc| disc.physique.mass = mass)
    }

    fn bouncy(self, bounce: f32) -> Self {
        self.with(|disc| disc.physique.bounce = bounce)
    }

    fn watching(self, partners: TagSet) -> Self {
        Self { partners, ..self }
    }
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, within: f32) {
    assert!((actual - expected).abs() <= within, "{actual} is not within {within} of {expected}");
}

#[track_caller]
fn assert_at(disc: &Disc, x: f32, y: f32) {
    assert!(disc.at.distance(vec2(x, y)) <= 1e-3, "it is at {}, not [{x}, {y}]", disc.at);
}
