//! The blackboard: what an actor keeps from tick to tick, if its behaviour keeps anything.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{ActorName, Compass, Ends, Number, StateId, TagSet, Watch};

use super::{ActorId, Facts, Journey, Location, StreamCell, Trajectory};

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub(crate) struct Blackboard {
    /// The ticks, and the steps, spent in this state.
    pub state: Elapsed,
    /// The same for this stage of a script.
    pub stage: Elapsed,
    /// The last other state that it was in, or else the start.
    pub previous: StateId,
    /// The time that the stage before left over, in billionths of a tick. `After` counts it in.
    pub leftover: u32,
    /// The tick on which it appeared.
    pub born: u32,
    pub stream: StreamCell,
    /// Only for an actor whose formulas need them.
    pub samples: Option<Box<Samples>>,
    /// Empty while the actor has the params of its variant.
    pub params: Vec<Number>,
    pub remembered: Option<Location>,
    /// The leg of its route that it is on.
    pub waypoint: u32,
    /// Only for an actor that the level didn't place.
    pub route: Box<[Vec2]>,
    /// One for each `Becomes`.
    pub edges: Vec<EdgeState>,
    /// The turns that `Steer` has yet to make.
    pub presses: VecDeque<Compass>,
    /// Only kept up under `Steer`, which goes by the facing until there is one.
    pub last_moved: Option<Compass>,
    /// Where a body is driven while `face` has it look elsewhere.
    pub course: Vec2,
    /// How fast `Wander` is turning a body, in radians a second.
    pub drift: f32,
    /// Only for a Cell actor that has been on `Path`, where others can be in its way.
    pub journey: Option<Box<Journey>>,
    /// Only for a box that `Path` or `Flee` has in the air.
    pub trajectory: Option<Box<Trajectory>>,
    /// Only for an actor that the level didn't place.
    pub birth: Option<SpawnInfo>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Elapsed {
    pub ticks: u32,
    pub steps: u32,
    /// Drawn on entering. Each draw that a formula holds meanwhile is made from it.
    pub seed: u32,
}

impl Elapsed {
    pub fn restarted(self) -> Self {
        Self { ticks: 0, steps: 0, ..self }
    }

    /// As it stands now, without what [`Blackboard::sleep`] added in advance.
    #[inline]
    pub fn woken(self, facts: Facts) -> Self {
        Self { ticks: self.ticks.saturating_sub(facts.sleep().into()), ..self }
    }
}

/// What was worked out earlier in a tick, for those who read it later.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Samples {
    /// By [`Formula::sample`](sidle_format::Formula::sample).
    pub numbers: Vec<Option<Number>>,
    /// How many it touched with each tag that it counts, when it last touched anything.
    pub touches: Vec<(TagSet, u32)>,
}

impl Blackboard {
    #[inline]
    pub fn sample(&self, place: usize) -> Option<Number> {
        *self.samples.as_ref()?.numbers.get(place)?
    }

    pub fn keep_sample(&mut self, place: usize, value: Option<Number>) {
        let numbers = &mut self.samples.get_or_insert_default().numbers;
        if numbers.len() <= place {
            numbers.resize(place + 1, None);
        }
        numbers[place] = value;
    }

    pub fn touches(&self, tag: TagSet) -> u32 {
        let mut counts = self.samples.iter().flat_map(|samples| &samples.touches);
        counts.find(|(counted, _)| *counted == tag).map_or(0, |&(_, count)| count)
    }

    /// For a state or a stage that it is entering.
    pub fn draw_seed(&self) -> u32 {
        self.stream.draw(|stream| stream.draw() as u32)
    }

    /// What waits on a clock that has just started again has stopped holding, even if no tick shows that.
    pub fn reset_timed_edges<'a>(&mut self, watches: impl IntoIterator<Item = &'a Watch>) {
        for (edge, watch) in self.edges.iter_mut().zip(watches) {
            let clock = if watch.in_until { self.stage } else { self.state };
            if watch.timed && clock.ticks == 0 {
                *edge = EdgeState::Low;
            }
        }
    }

    /// Counts in advance up to so many ticks that a body is to sleep, and says how many.
    #[inline]
    pub fn sleep(&mut self, ticks: u8) -> u8 {
        let ticks = u32::from(ticks).min(u32::MAX - self.state.ticks.max(self.stage.ticks));
        self.state.ticks += ticks;
        self.stage.ticks += ticks;
        ticks as u8
    }

    /// Takes back the ticks that a body has yet to sleep.
    #[inline]
    pub fn wake(&mut self, facts: &mut Facts) {
        (self.state, self.stage) = (self.state.woken(*facts), self.stage.woken(*facts));
        *facts = facts.without(Facts::ASLEEP);
    }

    /// Counts one more tick, and perhaps a step, in this state and stage.
    pub fn age(&mut self, stepped: bool) {
        for spent in [&mut self.state, &mut self.stage] {
            spent.ticks = spent.ticks.saturating_add(1);
            spent.steps = spent.steps.saturating_add(stepped.into());
        }
    }
}

/// What the level would say of an actor, had it placed it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpawnInfo {
    pub name: ActorName,
    pub home: Vec2,
    /// Who spawned it, though that one may have gone.
    pub parent: Option<ActorId>,
    pub ends: Ends,
}

impl SpawnInfo {
    pub fn new(name: ActorName, home: Vec2) -> Self {
        Self { name, home, parent: None, ends: Ends::Loop }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum EdgeState {
    #[default]
    Low,
    /// It has started to hold on this tick.
    Rising,
    High,
}

impl EdgeState {
    pub fn next(self, holds: bool) -> Self {
        match (self, holds) {
            (_, false) => Self::Low,
            (Self::Low, true) => Self::Rising,
            (_, true) => Self::High,
        }
    }
}
