//! What the engine promises to a game that embeds it.

mod commands;
mod custom;
mod edited_saves;
mod guests;
#[cfg(feature = "reflect")]
mod inspection;
mod maps;
mod messages;
mod motors;
mod observers;
mod pauses;
mod promises;
mod saves;
mod space;
mod spawning;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use sidle::format::MemoryFiles;
use sidle::{Level, Loader, SidleWorld, Sim, Vec2};

/// Has one of everything that keeps state: draws, spawns, signals, tails, bodies and a score.
const BUSY: &str = include_str!("busy.ron");

/// A level whose project has these behaviours.
fn level_with(text: &str, behaviours: &[(&str, &str)]) -> Level {
    let files = behaviours.iter().fold(MemoryFiles::default(), |files, (name, text)| {
        files.with(format!("behaviours/{name}.ron"), *text)
    });
    Loader::new(files.with("level.ron", text)).level("level.ron").unwrap()
}

fn level(text: &str) -> Level {
    level_with(text, &[])
}

fn sim(text: &str) -> Sim {
    Sim::new(level(text)).unwrap()
}

fn run(sim: &mut Sim, ticks: u32) -> Vec<sidle::StateHash> {
    (0..ticks).map(|_| sim.tick().map(|_| sim.hash()).unwrap()).collect()
}

/// A host with a world and a schedule of its own, in which ambiguity is an error.
struct Game {
    world: World,
    schedule: Schedule,
}

impl Game {
    fn without_level() -> Self {
        let mut schedule = Schedule::default();
        let strict =
            ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..<_>::default() };
        schedule.set_build_settings(strict).add_systems(sidle::systems());
        Self { world: World::new(), schedule }
    }

    fn new(level: Level) -> Self {
        let mut game = Self::without_level();
        game.world.start_level(level).unwrap();
        game
    }

    fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.schedule.run(&mut self.world));
    }

    fn entity(&self, name: &str) -> Entity {
        self.world.actor(name).unwrap().entity()
    }

    fn at(&self, name: &str) -> Vec2 {
        self.world.actor(name).unwrap().pose().at
    }

    fn state(&self, name: &str) -> &str {
        &self.world.actor(name).unwrap().state().name
    }

    fn names(&self) -> Vec<String> {
        self.world.actors().map(|actor| actor.name().to_string()).collect()
    }

    fn spawn(&mut self, behaviour: &str, x: f32, y: f32) -> Entity {
        let actor = self.world.library().actor(behaviour).unwrap();
        self.world.spawn(actor.at(x, y)).id()
    }

    fn heard<M: Message>(&mut self) -> Vec<M> {
        self.world.resource_mut::<Messages<M>>().drain().collect()
    }
}

#[derive(Component, Debug, PartialEq)]
struct Health(i32);
