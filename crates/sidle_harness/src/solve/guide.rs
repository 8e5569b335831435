//! Judges a state: how far it is from a win, and which other states it is much like.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use sidle::format::{Behaviour, BehaviourId, Number, Quantity, State, Value, cell_of};
use sidle::{ActorView, Compass, Sim, TagSet, Vec2};

use super::aim::{Aim, Mark};
use super::distances::{Distances, Walker};

/// How far a state seems from a win. Deeds count for more than any way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Remaining {
    /// How much is still to be done, in [`DEED`]s.
    pub deeds: u32,
    /// How far it is to the next, in quarters of a cell.
    pub way: u32,
}

/// One thing done. A param may move by less than 1.
const DEED: u32 = 100;

/// States that differ in little but where the enemies are have one niche.
pub(super) struct Niche {
    pub name: u64,
    pub remaining: Remaining,
}

#[derive(Default)]
pub(super) struct Guide {
    distances: Distances,
}

struct Sighting<'a> {
    view: ActorView<'a>,
    behaviour: &'a Behaviour,
    state: &'a State,
    at: Vec2,
    moves: bool,
}

struct Survey<'a> {
    sim: &'a Sim,
    actors: &'a [Sighting<'a>],
    player: Option<&'a Sighting<'a>>,
    distances: &'a mut Distances,
}

impl Guide {
    pub fn niche(&mut self, sim: &Sim, aim: &Aim) -> Niche {
        let actors = Vec::from_iter(sim.actors().map(|view| {
            let (behaviour, state, at) = (view.behaviour(), view.state(), view.pose().at);
            Sighting { view, behaviour, state, at, moves: behaviour.can_move() }
        }));
        let player = actors.iter().find(|actor| actor.behaviour.is_played());
        let remaining =
            Survey { sim, actors: &actors, player, distances: &mut self.distances }.remaining(aim);
        let mut name = FxHasher::default();
        remaining.hash(&mut name);
        // What never moves by itself changes only through what the player does: pickups, doors, switches.
        for actor in actors.iter().filter(|actor| !actor.moves || actor.behaviour.is_played()) {
            (cell_of(actor.at).to_array(), &actor.state.name).hash(&mut name);
            if actor.moves {
                let ways = [actor.view.pose().facing, actor.view.velocity()];
                ways.map(Compass::nearest).hash(&mut name);
            }
        }
        Niche { name: name.finish(), remaining }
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

impl<'a> Survey<'a> {
    fn remaining(&mut self, aim: &Aim) -> Remaining {
        let only_way = |cells: f32| Remaining { deeds: 0, way: (cells * 4.0).round() as u32 };
        let after = |deeds: u32, next: Remaining| Remaining { deeds, way: next.way };
        match aim {
            Aim::Unknown => Remaining::default(),
            Aim::All(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.remaining(part)).collect();
                let sum =
                    |of: fn(&Remaining) -> u32| parts.iter().map(of).fold(0, u32::saturating_add);
                let first = parts.iter().find(|part| part.deeds > 0);
                let way = first.map_or(sum(|part| part.way), |part| part.way);
                Remaining { deeds: sum(|part| part.deeds), way }
            }
            Aim::Any(parts) => {
                // One that nothing is known of would hide those that can guide.
                let known = parts.iter().filter(|part| !matches!(part, Aim::Unknown));
                known.map(|part| self.remaining(part)).min().unwrap_or_default()
            }
            Aim::Approach(mark) => match self.distance(mark) {
                Some(cells) => only_way(cells),
                None => Remaining { deeds: DEED, way: 0 },
            },
            Aim::Collide(owner, tags) => {
                const PAIRS: usize = 32;
                let gaps = self.of(*owner).take(PAIRS).flat_map(|one| {
                    self.tagged(*tags).take(PAIRS).map(|other| one.at.distance(other.at))
                });
                let gap = gaps.fold(f32::INFINITY, f32::min);
                // Whatever it should meet probably comes from the player, or is pushed by it.
                let reach = self.distance(&Mark::Behaviour(*owner)).unwrap_or(0.0);
                only_way(gap.min(reach + 2.0))
            }
            Aim::Clear(tags) => Remaining {
                deeds: self.tagged(*tags).count() as u32 * DEED,
                ..only_way(self.distance(&Mark::Tagged(*tags)).unwrap_or(0.0))
            },
            Aim::Level { owner, most, least, by } => {
                let gap = self.quantity(*owner, least) - self.quantity(*owner, most);
                match (gap * f64::from(DEED)).ceil() as u32 {
                    0 => Remaining::default(),
                    deeds => after(deeds, self.remaining(by)),
                }
            }
            Aim::Outlast(owner, seconds) => {
                let ticks = self.value(*owner, seconds) * f64::from(self.sim.level().tick_rate());
                Remaining { deeds: 0, way: (ticks as u32).saturating_sub(self.sim.run().tick()) }
            }
            Aim::Enter { owner, state, by, then } => {
                let state = &self.sim.level().catalog()[*owner].states[state.index()];
                let then = self.remaining(then);
                if self.of(*owner).any(|actor| std::ptr::eq(actor.state, state)) {
                    return then;
                }
                let by = self.remaining(by);
                after(then.deeds.saturating_add(by.deeds).saturating_add(DEED), by)
            }
        }
    }

    fn of(&self, owner: BehaviourId) -> impl Iterator<Item = &'a Sighting<'a>> + use<'a> {
        let behaviour = &self.sim.level().catalog()[owner];
        self.actors.iter().filter(move |actor| std::ptr::eq(actor.behaviour, behaviour))
    }

    fn tagged(&self, tags: TagSet) -> impl Iterator<Item = &'a Sighting<'a>> + use<'a> {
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

    /// From the player to the nearest of a mark: round walls to what stands, and straight to what moves.
    fn distance(&mut self, mark: &Mark) -> Option<f32> {
        let (player, mut tiles, mut cells) = (self.player?, TagSet::NONE, Vec::new());
        let actors: Vec<_> = match mark {
            Mark::Tagged(tags) => {
                tiles = *tags;
                self.tagged(*tags).collect()
            }
            Mark::Behaviour(owner) => self.of(*owner).collect(),
            Mark::Named(name) => self.actors.iter().filter(|it| it.view.key() == *name).collect(),
            Mark::Cell(owner, x, y) => {
                cells.push(cell_of(Vec2::from([x, y].map(|part| self.value(*owner, part) as f32))));
                Vec::new()
            }
        };
        cells.extend(actors.iter().filter(|actor| !actor.moves).map(|actor| cell_of(actor.at)));
        let walker = Walker::of(player.view, self.sim);
        let walk = self.distances.walk(self.sim.level().map(), walker, &cells, tiles);
        let straight = actors.iter().filter(|it| it.moves).map(|it| it.at.distance(player.at));
        straight.chain(walk).reduce(f32::min)
    }
}
