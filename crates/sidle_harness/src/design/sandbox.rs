//! Runs one actor alone, on the real engine, until it repeats itself.

use std::collections::HashMap;

use sidle::format::{
    Access, Behaviour, Condition, Effects, Move, Node, Param, Target, Template, Value, Variable,
    cell_of,
};
use sidle::tooling::SimTools;
use sidle::{IVec2, Level, Map, NewActor, Outcome, Sim, Snapshot, TagSet, Vec2};

use super::budget::WorkBudget;
use crate::inventory::effects;

/// What a behaviour's motion depends on, besides the terrain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dependency {
    /// Nothing: it would do the same on any map.
    Nothing,
    /// Places on this map.
    Places,
    /// The player, other actors or chance, so running it alone shows nothing.
    Others,
}

impl Dependency {
    pub fn of(behaviour: &Behaviour, level: &Level) -> Self {
        // Such a rule may end the run or the actor, but doesn't turn it aside.
        let aside = Access::PRESENCE | Access::WIN | Access::LOSE | Access::SIGNALS | Access::TAIL;
        let nodes = behaviour.nodes_with(|rule| {
            rule.goto.is_some() || !aside.contains(rule.action_effects().writes)
        });
        let Effects { reads, tags, .. } = effects(&nodes);
        let actor_tags: TagSet = level.catalog().behaviours().map(|(_, it)| it.tags()).collect();
        let alone = (Access::OWN - Access::DRAWS - Access::HELD_DRAWS)
            | Access::TILES
            | Access::BLOCKERS
            | Access::TAGGED
            | Access::TOUCHES
            | Access::CLEARED;
        // A body reads any actor that pushes it, but no warning rests on being pushed.
        let is_body = |node: &Node| matches!(node, Node::Body(_));
        let mut words = nodes.iter().map(|(node, _)| node).filter(|node| !is_body(node));
        let all = behaviour.uses.effects;
        if words.any(|word| !alone.contains(word.own_effects().reads))
            || tags.meets(actor_tags)
            || behaviour.states.iter().any(|state| state.limit.is_some())
            || nodes.iter().any(|(node, _)| matches!(node, Node::Target(Target::Player)))
            || (all.reads | all.writes).contains(Access::SHARED)
        {
            Self::Others
        } else if reads.intersects(Access::HOME | Access::ROUTE)
            || nodes.iter().any(|(node, _)| {
                matches!(
                    node,
                    Node::Target(Target::Cell(..)) | Node::Variable(Variable::Measure(..))
                )
            })
        {
            Self::Places
        } else {
            Self::Nothing
        }
    }
}

/// Where an actor went.
pub(super) enum TrajectoryShape {
    /// It never left its start.
    Still,
    /// It only turned on the spot, with nothing in its way.
    Spin,
    /// It ends up going back and forth between these two cells.
    Line(IVec2, IVec2),
    /// It ends up going round some other way.
    Circuit,
    /// It stopped, or left, or wasn't followed to the end.
    Unknown,
}

/// How long to watch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    ItMoves,
    ItRepeats,
}

/// A level's behaviours on an empty map.
pub(super) struct Sandbox {
    sim: Sim,
    empty: Snapshot,
}

impl Sandbox {
    /// So that one actor that never repeats doesn't use up the whole budget.
    const LONGEST: usize = 10_000;

    pub fn on(map: &Map, level: &Level) -> Option<Self> {
        let sim = Sim::new(level.without_actors().with_map(map.clone())).ok()?;
        Some(Self { empty: sim.save(), sim })
    }

    pub fn run(
        &mut self,
        template: &Template,
        at: Vec2,
        until: Until,
        budget: &mut WorkBudget,
    ) -> TrajectoryShape {
        self.follow(template, at, until, budget).unwrap_or(TrajectoryShape::Unknown)
    }

    fn follow(
        &mut self,
        template: &Template,
        at: Vec2,
        until: Until,
        budget: &mut WorkBudget,
    ) -> Option<TrajectoryShape> {
        /// A body may settle by less than this and have gone nowhere.
        const SETTLING: f32 = 0.25;
        budget.start(1).then_some(())?;
        self.sim.restore(&self.empty).ok()?;
        let actor = self.actor(template)?.at(at.x, at.y);
        let entity = self.sim.spawn(actor).ok()?;
        let (mut cells, mut seen, mut has_moved) = (Vec::new(), HashMap::new(), false);
        let facing = self.sim.view(entity)?.pose().facing;
        let mut has_turned = false;
        let mut was_blocked = false;
        while cells.len() < Self::LONGEST {
            let actor = self.sim.view(entity)?;
            has_moved |= actor.pose().at.distance(at) > SETTLING;
            has_turned |= actor.pose().facing != facing;
            was_blocked |= actor.facts().blocked();
            cells.push(cell_of(actor.pose().at));
            if (has_moved && until == Until::ItMoves) || !budget.tick(1 + actor.tail().count()) {
                break;
            }
            if let Some(first) = seen.insert(self.sim.hash(), cells.len() - 1) {
                return Some(if has_moved {
                    shape(&cells[first..])
                } else if has_turned && !was_blocked {
                    TrajectoryShape::Spin
                } else {
                    TrajectoryShape::Still
                });
            }
            (self.sim.force_tick().ok()? == Outcome::Running).then_some(())?;
        }
        None
    }

    fn actor(&mut self, template: &Template) -> Option<NewActor> {
        let fastest_speed = fastest_speed(template, self.sim.level());
        let route = template.route.iter().map(|point| point.to_vec2());
        let mut actor = self
            .sim
            .library()
            .actor(&template.behaviour.text)
            .ok()?
            .facing(template.facing)
            .route(route)
            .ends(template.ends);
        for (name, value) in template.params.iter() {
            actor = actor.param(&name.text, value.to_f64()).ok()?;
        }
        if let Some((name, speed)) = fastest_speed {
            actor = actor.param(&name, speed).ok()?;
        }
        if let Some(velocity) = template.velocity {
            actor = actor.thrown(velocity.to_vec2());
        }
        match &template.state {
            Some(state) => actor.in_state(&state.text).ok(),
            None => Some(actor),
        }
    }
}

/// An actor whose rules ask only about `Blocked` takes the same ones at any speed, so it may as well
/// take one every tick. This is the param, and its value, that has it do so.
fn fastest_speed(template: &Template, level: &Level) -> Option<(Box<str>, u32)> {
    let behaviour = &level.catalog()[template.behaviour.id];
    let Move::Step { speed: Some(speed @ Value::Param(key, _)), face: None, .. } =
        behaviour.moves().next()?
    else {
        return None;
    };
    let Param::Own(index) = key.id else { return None };
    let only_steps = !behaviour.uses.memory
        && behaviour.all_rules().all(|rule| matches!(rule.when, Condition::Blocked));
    let is_only_a_speed = behaviour.params[index].ranges.len() == 1;
    let steps = template.number(speed, level.catalog()).billionths() > 0;
    (only_steps && is_only_a_speed && steps).then(|| (key.text.clone(), level.tick_rate()))
}

/// The shape of one lap, whose last cell is its first.
fn shape(lap: &[IVec2]) -> TrajectoryShape {
    // A longer step is one across the edge of a map that wraps.
    let unwrapped = |step: i32| if step.abs() > 1 { -step.signum() } else { step };
    let steps = lap.windows(2).map(|pair| (pair[1] - pair[0]).map(unwrapped));
    let steps: Vec<_> = steps.filter(|&step| step != IVec2::ZERO).collect();
    let Some(&way) = steps.first() else { return TrajectoryShape::Unknown };
    let is_line = steps.contains(&-way) && steps.iter().all(|&step| step == way || step == -way);
    let in_order = || lap.iter().copied().map(|cell| cell.to_array());
    match in_order().min().zip(in_order().max()) {
        Some((first, last)) if is_line => TrajectoryShape::Line(first.into(), last.into()),
        _ => TrajectoryShape::Circuit,
    }
}
