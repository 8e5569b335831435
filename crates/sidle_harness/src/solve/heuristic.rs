//! The search's heuristic: how far a state seems from a win, and which other states it is much like.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use sidle::format::{Behaviour, BehaviourId, Number, Quantity, State, Value, cell_of};
use sidle::{ActorView, Compass, Sim, TagSet, Vec2};

use super::distances::{Distances, PathAgent};
use super::goal::{Destination, Goal};

/// How far a state seems from a win. One subgoal counts for more than any distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Estimate {
    /// How much is still to be done, in [`SUBGOAL`]s.
    pub subgoals: u32,
    /// How far it is to the next, in quarters of a cell.
    pub distance: u32,
}

/// The weight of one subgoal. It is above 1, since a param may change by a fraction.
const SUBGOAL: u32 = 100;

/// States that differ in little but the enemies' places share a class, so that the search
/// prefers those that are new in some other way.
pub(super) struct NoveltyClass {
    pub name: u64,
    pub estimate: Estimate,
}

#[derive(Default)]
pub(super) struct Heuristic {
    distances: Distances,
}

struct ActorInfo<'a> {
    view: ActorView<'a>,
    behaviour: &'a Behaviour,
    state: &'a State,
    at: Vec2,
    moves: bool,
}

struct Estimator<'a> {
    sim: &'a Sim,
    actors: &'a [ActorInfo<'a>],
    player: Option<&'a ActorInfo<'a>>,
    distances: &'a mut Distances,
}

impl Heuristic {
    pub fn classify(&mut self, sim: &Sim, goal: &Goal) -> NoveltyClass {
        let actors = Vec::from_iter(sim.actors().map(|view| {
            let (behaviour, state, at) = (view.behaviour(), view.state(), view.pose().at);
            ActorInfo { view, behaviour, state, at, moves: behaviour.can_move() }
        }));
        let player = actors.iter().find(|actor| actor.behaviour.is_played());
        let estimate = Estimator { sim, actors: &actors, player, distances: &mut self.distances }
            .estimate(goal);
        let mut name = FxHasher::default();
        estimate.hash(&mut name);
        // What never moves by itself changes only through what the player does: pickups, doors, switches.
        for actor in actors.iter().filter(|actor| !actor.moves || actor.behaviour.is_played()) {
            (cell_of(actor.at).to_array(), &actor.state.name).hash(&mut name);
            if actor.moves {
                let ways = [actor.view.pose().facing, actor.view.velocity()];
                ways.map(Compass::nearest).hash(&mut name);
            }
        }
        NoveltyClass { name: name.finish(), estimate }
    }
}

/// What a number or a param now comes to for an actor.
pub(super) fn value_for(actor: Option<ActorView>, value: &Value, sim: &Sim) -> f64 {
    if let Some(number) = value.constant() {
        return number.to_f64();
    }
    let own = actor.into_iter().flat_map(|actor| actor.params()).map(|(_, value)| value);
    let shared: Vec<Number> = sim.shared().map(|(_, value)| value).collect();
    value.get(&Vec::from_iter(own), &shared).to_f64()
}

impl<'a> Estimator<'a> {
    fn estimate(&mut self, goal: &Goal) -> Estimate {
        let only_distance =
            |cells: f32| Estimate { subgoals: 0, distance: (cells * 4.0).round() as u32 };
        let after = |subgoals: u32, next: Estimate| Estimate { subgoals, distance: next.distance };
        match goal {
            Goal::Unknown => Estimate::default(),
            Goal::All(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.estimate(part)).collect();
                let sum =
                    |of: fn(&Estimate) -> u32| parts.iter().map(of).fold(0, u32::saturating_add);
                let first = parts.iter().find(|part| part.subgoals > 0);
                let distance = first.map_or(sum(|part| part.distance), |part| part.distance);
                Estimate { subgoals: sum(|part| part.subgoals), distance }
            }
            Goal::Any(parts) => {
                // One that nothing is known of would hide those that can heuristic.
                let known = parts.iter().filter(|part| !matches!(part, Goal::Unknown));
                known.map(|part| self.estimate(part)).min().unwrap_or_default()
            }
            Goal::Approach(destination) => match self.distance(destination) {
                Some(cells) => only_distance(cells),
                None => Estimate { subgoals: SUBGOAL, distance: 0 },
            },
            Goal::Collide(owner, tags) => {
                const PAIRS: usize = 32;
                let gaps = self.of(*owner).take(PAIRS).flat_map(|one| {
                    self.tagged(*tags).take(PAIRS).map(|other| one.at.distance(other.at))
                });
                let gap = gaps.fold(f32::INFINITY, f32::min);
                // Whatever it should meet probably comes from the player, or is pushed by it.
                let reach = self.distance(&Destination::Behaviour(*owner)).unwrap_or(0.0);
                only_distance(gap.min(reach + 2.0))
            }
            Goal::Clear(tags) => Estimate {
                subgoals: self.tagged(*tags).count() as u32 * SUBGOAL,
                ..only_distance(self.distance(&Destination::Tagged(*tags)).unwrap_or(0.0))
            },
            Goal::Level { owner, most, least, by } => {
                let gap = self.quantity(*owner, least) - self.quantity(*owner, most);
                match (gap * f64::from(SUBGOAL)).ceil() as u32 {
                    0 => Estimate::default(),
                    subgoals => after(subgoals, self.estimate(by)),
                }
            }
            Goal::Outlast(owner, seconds) => {
                let ticks = self.value(*owner, seconds) * f64::from(self.sim.level().tick_rate());
                Estimate {
                    subgoals: 0,
                    distance: (ticks as u32).saturating_sub(self.sim.run().tick()),
                }
            }
            Goal::Enter { owner, state, by, then } => {
                let state = &self.sim.level().catalog()[*owner].states[state.index()];
                let then = self.estimate(then);
                if self.of(*owner).any(|actor| std::ptr::eq(actor.state, state)) {
                    return then;
                }
                let by = self.estimate(by);
                after(then.subgoals.saturating_add(by.subgoals).saturating_add(SUBGOAL), by)
            }
        }
    }

    fn of(&self, owner: BehaviourId) -> impl Iterator<Item = &'a ActorInfo<'a>> + use<'a> {
        let behaviour = &self.sim.level().catalog()[owner];
        self.actors.iter().filter(move |actor| std::ptr::eq(actor.behaviour, behaviour))
    }

    fn tagged(&self, tags: TagSet) -> impl Iterator<Item = &'a ActorInfo<'a>> + use<'a> {
        self.actors.iter().filter(move |actor| actor.state.tags.meets(tags))
    }

    fn quantity(&self, owner: BehaviourId, quantity: &Quantity) -> f64 {
        match quantity {
            Quantity::Value(value) => self.value(owner, value),
            Quantity::Count(tag) => {
                let tails = self.actors.iter().filter(|_| tag.id.meets(TagSet::TAIL));
                let segments: usize = tails.map(|actor| actor.view.tail().count()).sum();
                (self.tagged(tag.id).count() + segments) as f64
            }
        }
    }

    /// As it stands for the first actor of a behaviour.
    fn value(&self, owner: BehaviourId, value: &Value) -> f64 {
        value_for(self.of(owner).next().map(|actor| actor.view), value, self.sim)
    }

    /// From the player to the nearest part of a destination: round walls to what stands, and straight to what moves.
    fn distance(&mut self, destination: &Destination) -> Option<f32> {
        let (player, mut tiles, mut cells) = (self.player?, TagSet::NONE, Vec::new());
        let actors: Vec<_> = match destination {
            Destination::Tagged(tags) => {
                tiles = *tags;
                self.tagged(*tags).collect()
            }
            Destination::Behaviour(owner) => self.of(*owner).collect(),
            Destination::Named(name) => {
                self.actors.iter().filter(|it| it.view.key() == *name).collect()
            }
            Destination::Cell(owner, x, y) => {
                cells.push(cell_of(Vec2::from([x, y].map(|part| self.value(*owner, part) as f32))));
                Vec::new()
            }
        };
        cells.extend(actors.iter().filter(|actor| !actor.moves).map(|actor| cell_of(actor.at)));
        let agent = PathAgent::of(player.view, self.sim);
        let walk = self.distances.walk(self.sim.level().map(), agent, &cells, tiles);
        let straight = actors.iter().filter(|it| it.moves).map(|it| it.at.distance(player.at));
        straight.chain(walk).reduce(f32::min)
    }
}
