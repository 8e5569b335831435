//! A level to try things in.

use sidle::format::MemoryFiles;
use sidle::{ActorView, Compass, Input, Level, Loader, Outcome, Sim, Vec2};

pub fn level(text: &str) -> Level {
    Loader::new(MemoryFiles::default().with("level.ron", text)).level("level.ron").unwrap()
}

/// A level's text, from rows parted by white space. Each actor is its character, and a behaviour's
/// name in quotes or a behaviour written out; more fields of its entry may follow a `;`.
pub fn drawn(rows: &str, actors: &[(char, &str)], more: &str) -> String {
    let rows: Vec<_> = rows.split_whitespace().collect();
    let (mut legend, mut behaviours) = (String::new(), String::new());
    for (glyph, actor) in actors {
        let (behaviour, entry) = actor.split_once(';').unwrap_or((actor, ""));
        let name =
            if behaviour.starts_with('"') { behaviour.to_owned() } else { format!("\"{glyph}\"") };
        legend += &format!("'{glyph}': (name: \"{glyph}\", behaviour: {name}, {entry}),\n");
        if !behaviour.starts_with('"') {
            behaviours += &format!("{name}: {behaviour},\n");
        }
    }
    format!("(map: {rows:?},\nlegend: {{{legend}}},\nbehaviours: {{{behaviours}}},\n{more})")
}

/// A player that stays where it is.
pub const PLAYER: &str = r#"(tags: ["player"])"#;

pub struct Scene {
    pub sim: Sim,
}

impl Scene {
    /// At ten ticks a second, so that `speed: 10` is a step a tick.
    pub fn new(rows: &str, actors: &[(char, &str)]) -> Self {
        Self::with(rows, actors, "tick_rate: 10")
    }

    pub fn with(rows: &str, actors: &[(char, &str)], more: &str) -> Self {
        Self { sim: Sim::new(level(&drawn(rows, actors, more))).unwrap() }
    }

    pub fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.sim.tick().unwrap();
        }
        self
    }

    pub fn send(&mut self, inputs: &[Input]) -> &mut Self {
        inputs.iter().for_each(|input| self.sim.send(input.clone()));
        self
    }

    pub fn actor(&self, name: &str) -> ActorView<'_> {
        self.sim.actor(name).unwrap_or_else(|| panic!("`{name}` is not there"))
    }

    pub fn at(&self, name: &str) -> Vec2 {
        self.actor(name).pose().at
    }

    pub fn cell(&self, name: &str) -> (i32, i32) {
        sidle::format::cell_of(self.at(name)).into()
    }

    pub fn facing(&self, name: &str) -> Compass {
        Compass::nearest(self.actor(name).pose().facing).unwrap()
    }

    pub fn state(&self, name: &str) -> &str {
        &self.actor(name).state().name
    }

    /// The value of the actor's param `"n"`, which scenes count with.
    pub fn count(&self, name: &str) -> f64 {
        self.actor(name).params().find(|(name, _)| *name == "n").unwrap().1.to_f64()
    }

    pub fn tail(&self, name: &str) -> Vec<(f32, f32)> {
        self.actor(name).tail().map(|segment| segment.at.into()).collect()
    }

    pub fn outcome(&self) -> Outcome {
        self.sim.run().outcome()
    }

    /// The actor's cell after each of the next so many ticks.
    pub fn walk(&mut self, name: &str, ticks: u32) -> Vec<(i32, i32)> {
        (0..ticks).map(|_| self.run(1).cell(name)).collect()
    }

    /// Those of the next so many ticks after which something is so.
    pub fn ticks_when(&mut self, ticks: u32, is_so: impl Fn(&Self) -> bool) -> Vec<u32> {
        (0..ticks).filter_map(|_| is_so(self.run(1)).then_some(self.sim.run().tick())).collect()
    }

    /// Those of the next so many ticks on which the actor's count goes up.
    pub fn ticks_counted(&mut self, name: &str, ticks: u32) -> Vec<u32> {
        (0..ticks)
            .filter_map(|_| {
                (self.count(name) < self.run(1).count(name)).then_some(self.sim.run().tick())
            })
            .collect()
    }
}

/// A behaviour that counts the ticks on which a condition holds. `fields` are its others.
pub fn counter(condition: &str, fields: &str) -> String {
    format!(r#"(params: {{"n": 0}}, rules: [(when: {condition}, do: [Add("n", 1)])], {fields})"#)
}

#[track_caller]
pub fn assert_near(actual: Vec2, expected: (f32, f32), within: f32) {
    assert!(
        actual.distance(expected.into()) <= within,
        "{actual} is not within {within} of {expected:?}"
    );
}
