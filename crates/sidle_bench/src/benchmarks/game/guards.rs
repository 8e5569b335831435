//! Guards that patrol until they see the player, and then run to where they last saw them.
//!
//! The peers' chasers follow a shared field and don't give way, so no checksums are compared.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use bonsai_bt::{Action, BT, Event, Select, Sequence, Status, UpdateArgs};
use glam::IVec2;
use sidle::{SidleWorld, Sim, TagSet};

use super::by_hand::{self, Grid, Player, StepClock, Walker};
use super::level::GameLevel;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, InEcs, Workload};

const SIGHT: i32 = 6;
const CHASE_SPEED: u32 = 50;
const WAYS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::NEG_X, IVec2::Y, IVec2::X];

/// The built-in guard, at a speed of its own.
const WATCHMAN: &str = r#""watchman": (
    extends: "guard", params: { "speed": 3 }, states: { "patrol": (move: Step(speed: "speed")) },
),"#;

/// Steps to where the player was last seen, in a window round that cell.
#[derive(Resource, Default)]
struct Field {
    goal: IVec2,
    steps: Vec<u8>,
    frontier: VecDeque<IVec2>,
}

impl Field {
    const REACH: i32 = 16;
    const SIDE: i32 = 2 * Self::REACH + 1;

    fn place(&self, cell: IVec2) -> Option<usize> {
        let at = cell - self.goal + Self::REACH;
        (at.min_element() >= 0 && at.max_element() < Self::SIDE)
            .then_some((at.y * Self::SIDE + at.x) as usize)
    }

    fn steps(&self, cell: IVec2) -> u8 {
        self.place(cell).map_or(u8::MAX, |place| self.steps[place])
    }

    fn lead_to(&mut self, goal: IVec2, grid: &Grid) {
        if goal == self.goal {
            return;
        }
        self.goal = goal;
        self.steps.clear();
        self.steps.resize((Self::SIDE * Self::SIDE) as usize, u8::MAX);
        self.steps[(Self::SIDE * Self::SIDE / 2) as usize] = 0;
        self.frontier.push_back(goal);
        while let Some(cell) = self.frontier.pop_front() {
            let (steps, rise) = (self.steps(cell), grid.get(cell) & Grid::RISE);
            for from in WAYS.map(|way| cell + way) {
                if let Some(place) = self.place(from).filter(|&place| self.steps[place] == u8::MAX)
                    && grid.get(from) & Grid::WALL == 0
                    && grid.get(from) & rise == rise
                    && steps < u8::MAX - 1
                {
                    self.steps[place] = steps + 1;
                    self.frontier.push_back(from);
                }
            }
        }
    }
}

#[derive(Component, Clone, Copy)]
struct Guard {
    is_chasing: bool,
    patrol_speed: u32,
}

/// One guard, and what it can read and change.
struct Senses<'a> {
    guard: &'a mut Guard,
    walker: &'a mut Walker,
    clock: &'a mut StepClock,
    grid: &'a mut Grid,
    field: &'a mut Field,
    player: IVec2,
}

impl Senses<'_> {
    #[inline]
    fn sees(&self) -> bool {
        let (from, gap) = (self.walker.cell, self.player - self.walker.cell);
        let is_ahead = || gap.dot(self.walker.facing) >= gap.perp_dot(self.walker.facing).abs();
        let is_clear = || {
            let length = gap.abs().max_element();
            let along = |step: i32| (gap.as_vec2() * (step as f32 / length as f32)).round();
            (1..length).all(|step| self.grid.get(from + along(step).as_ivec2()) & Grid::WALL == 0)
        };
        gap.length_squared() <= SIGHT * SIGHT && (self.guard.is_chasing || is_ahead()) && is_clear()
    }

    fn remember(&mut self) {
        self.field.lead_to(self.player, self.grid);
        self.set_chasing(true);
    }

    fn set_chasing(&mut self, is_chasing: bool) {
        self.guard.is_chasing = is_chasing;
        self.walker.speed = if is_chasing { CHASE_SPEED } else { self.guard.patrol_speed };
        self.clock.set_pace(self.walker.speed, self.grid.get(self.walker.cell));
    }

    fn chase(&mut self) {
        if self.clock.tick() {
            let (cell, steps) = (self.walker.cell, self.field.steps(self.walker.cell));
            let way = WAYS.into_iter().find(|&way| self.field.steps(cell + way) < steps);
            self.walker.facing = way.unwrap_or(self.walker.facing);
            if way.is_none() || !self.grid.step(self.walker, self.clock) {
                self.set_chasing(false);
            }
        }
    }

    #[inline]
    fn patrol(&mut self) {
        if self.clock.tick() && !self.grid.step(self.walker, self.clock) {
            self.walker.facing = self.walker.facing.perp();
        }
    }
}

type Guards<'w, 's, Brain> =
    Query<'w, 's, (&'static mut Guard, &'static mut Walker, &'static mut StepClock, Brain)>;

fn think(
    mut guards: Guards<()>,
    mut grid: ResMut<Grid>,
    mut field: ResMut<Field>,
    player: Res<Player>,
) {
    let (grid, field, player) = (&mut *grid, &mut *field, player.0.cell);
    for (mut guards, mut walkers, mut clocks, ()) in
        guards.contiguous_iter_mut().into_iter().flatten()
    {
        let (guards, walkers) =
            (guards.bypass_change_detection(), walkers.bypass_change_detection());
        for ((guard, walker), clock) in
            guards.iter_mut().zip(walkers).zip(clocks.bypass_change_detection())
        {
            let mut me = Senses { guard, walker, clock, grid, field, player };
            if me.sees() {
                me.remember();
            }
            if me.guard.is_chasing { me.chase() } else { me.patrol() }
        }
    }
}

#[derive(Clone)]
enum Leaf {
    Sees,
    Remember,
    IsChasing,
    Chase,
    Patrol,
}

#[derive(Component)]
struct Tree(BT<Leaf, ()>);

fn tree() -> Tree {
    let spot = Sequence(vec![Action(Leaf::Sees), Action(Leaf::Remember), Action(Leaf::Chase)]);
    let pursue = Sequence(vec![Action(Leaf::IsChasing), Action(Leaf::Chase)]);
    Tree(BT::new(Select(vec![spot, pursue, Action(Leaf::Patrol)]), ()))
}

fn tick_trees(
    mut guards: Guards<&'static mut Tree>,
    mut grid: ResMut<Grid>,
    mut field: ResMut<Field>,
    player: Res<Player>,
) {
    let (grid, field, player) = (&mut *grid, &mut *field, player.0.cell);
    let update = Event::from(UpdateArgs { dt: 0.02 });
    guards.iter_mut().for_each(|(mut guard, mut walker, mut clock, mut tree)| {
        let (guard, walker, clock) = (&mut *guard, &mut *walker, &mut *clock);
        let mut me = Senses { guard, walker, clock, grid, field, player };
        tree.0.tick(&update, &mut |args, _| {
            let mut holds = true;
            match args.action {
                Leaf::Sees => holds = me.sees(),
                Leaf::IsChasing => holds = me.guard.is_chasing,
                Leaf::Remember => me.remember(),
                Leaf::Chase => me.chase(),
                Leaf::Patrol => me.patrol(),
            }
            (if holds { Status::Success } else { Status::Failure }, args.dt)
        });
        tree.0.reset_bt();
    });
}

fn contestants(count: usize) -> (Sim, [InEcs; 2]) {
    let level = GameLevel::new(count);
    let mut sim = level.start(WATCHMAN, |_| "watchman");
    sim.listen_for_touches(TagSet::PLAYER);
    let guard = |patrol_speed| Guard { is_chasing: false, patrol_speed };
    let mut peers = [
        by_hand::start(&level, think, |start| guard(start.speed)),
        by_hand::start(&level, tick_trees, |start| (guard(start.speed), tree())),
    ];
    peers.iter_mut().for_each(|peer| _ = peer.world.init_resource::<Field>());
    (sim, peers)
}

/// How many guards are giving chase, on average over so many ticks.
fn chasing<W: Workload>(game: &mut W, ticks: u32, count: fn(&mut W) -> usize) -> f64 {
    let counts = (0..ticks).map(|_| {
        game.tick();
        count(game)
    });
    counts.sum::<usize>() as f64 / f64::from(ticks)
}

fn in_sidle(sim: &mut Sim) -> usize {
    sim.actors().filter(|actor| &*actor.state().name == "chase").count()
}

fn in_peer(peer: &mut InEcs) -> usize {
    peer.world.query::<&Guard>().iter(&peer.world).filter(|guard| guard.is_chasing).count()
}

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "guards",
        "Sidle",
        "by hand",
        "ratio",
        "bonsai-bt",
        "ratio",
        "chasing, in Sidle and by hand",
    ]);
    for (count, ticks) in [(1_000, 500), (10_000, 100), (100_000, 20)] {
        let (mut sim, [mut by_hand, mut trees]) = contestants(count);
        let chasers = [chasing(&mut sim, 100, in_sidle), chasing(&mut by_hand, 100, in_peer)];
        let times = timing::benchmark(&mut [&mut sim, &mut by_hand], 12, ticks);
        let trees = timing::benchmark(&mut [&mut trees], 3, ticks / 20)[0];
        table.row([
            count.to_string(),
            time(times[0]),
            time(times[1]),
            ratio(times[1], times[0]),
            time(trees),
            ratio(trees, times[0]),
            format!("{:.1} and {:.1}", chasers[0], chasers[1]),
        ]);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guards_give_chase_in_all_three_and_alike_in_the_peers() {
        let (mut sim, peers) = contestants(300);
        let [by_hand, trees] = peers.map(|mut peer| chasing(&mut peer, 500, in_peer));
        assert!(chasing(&mut sim, 500, in_sidle) > 0.2 && by_hand > 0.2);
        assert_eq!(by_hand, trees);
    }
}
