//! The horde by hand: one flow field that is found again when the player enters a cell, rapier's
//! circles for the creeps, and shots that are plain data and ask rapier what they hit.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use rapier2d::parry::shape::Ball;
use rapier2d::prelude::*;
use sidle::format::{Stream, sin_cos_degrees};

use super::{
    HEALTH, Horde, Layout, PLAYER_SPEED, RADIUS, RELOAD, SHOT_RADIUS, SHOT_SPEED, SPEED, SWEEP,
};
use crate::timing::Workload;

const TICK: f32 = 0.02;

/// Dijkstra's search over eight ways. With two costs of step, two queues stand in for a heap.
struct FlowField {
    side: i32,
    /// For each cell, a bit for each of [`Self::WAYS`] that is open and cuts no corner.
    exits: Vec<u8>,
    distances: Vec<u32>,
    /// The cell that each leads to.
    onward: Vec<u32>,
    queues: [VecDeque<(u32, u32)>; 2],
}

impl FlowField {
    const WAYS: [(i32, i32); 8] =
        [(0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, 1), (1, -1)];

    fn new(Layout { arena, .. }: &Layout) -> Self {
        let exits = |cell: IVec2| {
            let is_open = |&(_, &(x, y)): &(usize, _)| {
                [(0, 0), (x, 0), (0, y), (x, y)]
                    .iter()
                    .all(|&it| !arena.is_wall(cell + IVec2::from(it)))
            };
            Self::WAYS.iter().enumerate().filter(is_open).map(|(bit, _)| 1 << bit).sum::<u8>()
        };
        let exits = Vec::from_iter(arena.cells().map(exits));
        let cells = vec![0; exits.len()];
        Self {
            side: arena.side,
            exits,
            distances: cells.clone(),
            onward: cells,
            queues: <_>::default(),
        }
    }

    fn index(&self, at: Vec2) -> u32 {
        let cell = (at + 0.5).as_ivec2();
        (cell.y * self.side + cell.x) as u32
    }

    fn spread_from(&mut self, goal: u32) {
        let Self { side, exits, distances, onward, queues } = self;
        let offsets = Self::WAYS.map(|(x, y)| y * *side + x);
        distances.fill(u32::MAX);
        (distances[goal as usize], onward[goal as usize]) = (0, goal);
        queues[0].push_back((0, goal));
        loop {
            let first = |queue: &VecDeque<(u32, u32)>| queue.front().map_or(u32::MAX, |it| it.0);
            let nearer = usize::from(first(&queues[1]) < first(&queues[0]));
            let Some((distance, cell)) = queues[nearer].pop_front() else { return };
            if distance > distances[cell as usize] {
                continue;
            }
            for way in (0..8).filter(|way| exits[cell as usize] >> way & 1 == 1) {
                let next = cell.wrapping_add_signed(offsets[way]);
                let offer = distance + [5, 7][way / 4];
                if offer < distances[next as usize] {
                    (distances[next as usize], onward[next as usize]) = (offer, cell);
                    queues[way / 4].push_back((offer, next));
                }
            }
        }
    }

    /// The centre of the next cell on the way.
    fn aim(&self, from: Vec2) -> Vec2 {
        let next = self.onward[self.index(from) as usize] as i32;
        IVec2::new(next % self.side, next / self.side).as_vec2()
    }
}

struct Shot {
    at: Vec2,
    velocity: Vec2,
}

pub struct Peer {
    world: PhysicsWorld,
    field: FlowField,
    /// The cell that the field leads to.
    goal: Option<u32>,
    player: Vec2,
    turrets: Vec<IVec2>,
    /// Each with its health. Its collider's `user_data` is its place here, from 1.
    creeps: Vec<(RigidBodyHandle, u32)>,
    shots: Vec<Shot>,
    starts: Vec<IVec2>,
    random: Stream,
    ticks: u32,
    hits: u32,
}

fn vector(point: Vec2) -> Vector {
    Vector::new(point.x, point.y)
}

fn place(body: &RigidBody) -> Vec2 {
    body.translation().to_array().into()
}

impl Peer {
    pub fn new(layout: &Layout) -> Self {
        let mut world = PhysicsWorld::new();
        (world.integration_parameters.dt, world.gravity) = (TICK, Vector::ZERO);
        for cell in layout.arena.cells().filter(|&cell| layout.arena.is_wall(cell)) {
            let wall = ColliderBuilder::cuboid(0.5, 0.5).friction(0.0);
            world.insert_collider(wall.translation(vector(cell.as_vec2())), None);
        }
        let creeps = Vec::from_iter(layout.creeps.iter().zip(1..).map(|(cell, number)| {
            let body = RigidBodyBuilder::dynamic().translation(vector(cell.as_vec2()));
            let shape = ColliderBuilder::ball(RADIUS).mass(1.0).friction(0.0).user_data(number);
            (world.insert(body.lock_rotations(), shape).0, HEALTH)
        }));
        Self {
            world,
            field: FlowField::new(layout),
            goal: None,
            player: layout.player.as_vec2(),
            turrets: layout.turrets.clone(),
            creeps,
            shots: Vec::new(),
            starts: layout.creeps.clone(),
            random: Stream::new(0, "respawns", 0),
            ticks: 0,
            hits: 0,
        }
    }

    fn chase(&mut self) {
        let goal = self.field.index(self.player);
        if self.goal.replace(goal) != Some(goal) {
            self.field.spread_from(goal);
        }
        for &(handle, _) in &self.creeps {
            let body = &mut self.world.bodies[handle];
            let way = (self.field.aim(place(body)) - place(body)).normalize_or_zero();
            body.set_linvel(vector(way * SPEED), true);
        }
    }

    fn shoot(&mut self) {
        let Self { world, creeps, shots, starts, random, hits, .. } = self;
        shots.retain_mut(|shot| {
            shot.at += shot.velocity * TICK;
            let (pose, ball) = (Pose::from_translation(vector(shot.at)), Ball::new(SHOT_RADIUS));
            let hit = world.intersect_shape(pose, &ball, QueryFilter::new()).next();
            let Some(number) = hit.map(|(_, collider)| collider.user_data as usize) else {
                return true;
            };
            if let Some((handle, health)) = number.checked_sub(1).map(|it| &mut creeps[it]) {
                (*health, *hits) = (*health - 1, *hits + 1);
                if *health == 0 {
                    *health = HEALTH;
                    let start = starts[random.below(starts.len())].as_vec2();
                    world.bodies[*handle].set_translation(vector(start), true);
                }
            }
            false
        });
        if self.ticks.is_multiple_of(RELOAD) {
            let (sin, cos) = sin_cos_degrees(f64::from(self.ticks * SWEEP) * f64::from(TICK));
            let velocity = Vec2::new(cos as f32, sin as f32) * SHOT_SPEED;
            shots.extend(self.turrets.iter().map(|cell| Shot { at: cell.as_vec2(), velocity }));
        }
    }
}

impl Workload for Peer {
    fn tick(&mut self) {
        self.ticks += 1;
        self.chase();
        self.player.x += PLAYER_SPEED * TICK;
        self.world.step();
        self.shoot();
    }
}

impl Horde for Peer {
    fn creeps(&self) -> Vec<Vec2> {
        self.creeps.iter().map(|&(handle, _)| place(&self.world.bodies[handle])).collect()
    }

    fn hits(&self) -> u32 {
        self.hits
    }
}
