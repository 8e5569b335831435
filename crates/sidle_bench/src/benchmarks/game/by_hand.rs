//! What every hand-written game on a [`GameLevel`] has: its grid, steps, player and zombies.

use bevy_ecs::prelude::*;
use bevy_ecs::system::ScheduleSystem;
use glam::{IVec2, Vec2};

use super::level::{GameLevel, MUD, PLAYER_SPEED, RISE, Start, YARD, ZOMBIE_SPEED};
use crate::timing::InEcs;

pub const TICK_RATE: u32 = 50;

/// A byte of flags for each cell. The border is all wall, so nobody steps off it.
#[derive(Resource)]
pub struct Grid {
    pub side: i32,
    cells: Vec<u8>,
}

impl Grid {
    pub const WALL: u8 = 1;
    pub const ENEMY: u8 = 2;
    pub const MUD: u8 = 4;
    pub const RISE: u8 = 8;

    #[inline]
    pub fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.side + cell.x) as usize
    }

    #[inline]
    pub fn get(&self, cell: IVec2) -> u8 {
        self.cells[self.index(cell)]
    }

    /// Takes an enemy one cell on, unless a wall, another or a rise is in the way.
    #[inline]
    pub fn step(&mut self, walker: &mut Walker, clock: &mut StepClock) -> bool {
        let (from, to) = (self.index(walker.cell), self.index(walker.cell + walker.facing));
        let (here, there) = (self.cells[from], self.cells[to]);
        let is_free = there & (Self::WALL | Self::ENEMY | (Self::RISE & !here)) == 0;
        if is_free {
            (self.cells[from], self.cells[to]) = (here & !Self::ENEMY, there | Self::ENEMY);
            walker.cell += walker.facing;
            clock.set_pace(walker.speed, there);
        }
        is_free
    }
}

#[derive(Component, Clone, Copy)]
pub struct Walker {
    pub cell: IVec2,
    pub facing: IVec2,
    pub speed: u32,
}

/// Apart from [`Walker`], so that a tick with no step reads eight bytes.
#[derive(Component, Default)]
pub struct StepClock {
    gained: u32,
    gain: u32,
}

impl StepClock {
    const STEP: u32 = 2 * 10 * TICK_RATE;

    #[inline]
    pub fn set_pace(&mut self, speed: u32, ground: u8) {
        self.gain = if ground & Grid::MUD == 0 { 2 * speed } else { speed };
    }

    #[inline]
    pub fn tick(&mut self) -> bool {
        self.gained += self.gain;
        let is_due = self.gained >= Self::STEP;
        if is_due {
            self.gained -= Self::STEP;
        }
        is_due
    }
}

#[derive(Resource)]
pub struct Player(pub Walker, StepClock);

#[derive(Component)]
struct Zombie(Vec2);

#[derive(Message)]
pub struct Bumped(#[expect(dead_code, reason = "only counted")] pub Entity);

#[derive(Message)]
pub struct Touched(#[expect(dead_code, reason = "only counted")] Entity);

fn walk(mut player: ResMut<Player>, grid: Res<Grid>) {
    let Player(walker, clock) = &mut *player;
    if clock.tick() {
        if grid.get(walker.cell + walker.facing) & Grid::WALL == 0 {
            walker.cell += walker.facing;
            clock.set_pace(walker.speed, grid.get(walker.cell));
        } else {
            walker.facing = walker.facing.perp();
        }
    }
}

fn touch(
    player: Res<Player>,
    grid: Res<Grid>,
    enemies: Query<(Entity, &Walker)>,
    mut touches: MessageWriter<Touched>,
) {
    if grid.get(player.0.cell) & Grid::ENEMY != 0 {
        let toucher = enemies.iter().find(|(_, enemy)| enemy.cell == player.0.cell);
        touches.write_batch(toucher.map(|(entity, _)| Touched(entity)));
    }
}

/// Far less than Sidle's solver does: one pass that parts each pair, and the yard's four walls.
fn shamble(player: Res<Player>, mut zombies: Query<&mut Zombie>) {
    const RADIUS: f32 = 0.4;
    let target = player.0.cell.as_vec2();
    for mut table in zombies.contiguous_iter_mut().into_iter().flatten() {
        for index in 0..table.len() {
            let (earlier, [Zombie(at), ..]) = table.split_at_mut(index) else { continue };
            *at += (target - *at).normalize_or_zero() * (ZOMBIE_SPEED / TICK_RATE as f32);
            for Zombie(other) in earlier {
                let (way, gap) = (*at - *other).normalize_and_length();
                let shift = way * ((2.0 * RADIUS - gap).max(0.0) / 2.0);
                (*at, *other) = (*at + shift, *other - shift);
            }
            *at = at.clamp(Vec2::splat(0.5 + RADIUS), Vec2::splat(YARD as f32 + 0.5 - RADIUS));
        }
    }
}

fn sweep(mut bumps: ResMut<Messages<Bumped>>, mut touches: ResMut<Messages<Touched>>) {
    bumps.update();
    touches.update();
}

/// A game whose enemies have what `brain` gives, and are run by `enemies`.
pub fn start<M, B: Bundle<Effect: bevy_ecs::bundle::NoBundleEffect>>(
    level: &GameLevel,
    enemies: impl IntoScheduleConfigs<ScheduleSystem, M>,
    brain: impl Fn(Start) -> B,
) -> InEcs {
    let (arena, mut game) =
        (&level.arena, InEcs::new((sweep, walk, enemies, shamble, touch).chain()));
    let flags = |cell| match arena.glyph(cell) {
        '#' => Grid::WALL,
        MUD => Grid::MUD,
        RISE => Grid::RISE,
        _ => 0,
    };
    let mut grid = Grid { side: arena.side, cells: arena.cells().map(flags).collect() };
    let walker = |cell, facing, speed| {
        let mut clock = StepClock::default();
        clock.set_pace(speed, flags(cell));
        (Walker { cell, facing, speed }, clock)
    };
    game.world.spawn_batch(level.enemies.iter().map(|&start| {
        let index = grid.index(start.cell);
        grid.cells[index] |= Grid::ENEMY;
        (walker(start.cell, start.facing.offset(), start.speed), brain(start))
    }));
    game.world.spawn_batch(GameLevel::zombies().map(|cell| Zombie(cell.as_vec2())));
    let (player, clock) = walker(arena.centre(), IVec2::X, PLAYER_SPEED);
    game.world.insert_resource(Player(player, clock));
    game.world.insert_resource(grid);
    game.world.init_resource::<Messages<Bumped>>();
    game.world.init_resource::<Messages<Touched>>();
    game
}
