//! What a box on `Path` or `Flee` does in one tick, from wherever it finds itself.

use std::ops::ControlFlow;

use glam::{DVec2, Vec2};

use super::build::{Build, Launch};
use super::field::Field;
use super::flights::{FlightSearch, TakeOff};
use super::geometry::{SKIN, Span, floor};
use super::goals::{Goal, Quarry};
use super::graph::{CELL, Graph, Link, Way, flight_cost};
use super::planner::Fields;
use super::surfaces::NodeId;
use super::tiles::{Descent, Tiles};
use crate::model::{Footing, Trajectory};

/// A box this near to a place is there.
const NEAR: f64 = SKIN / 4.0;
/// The speed of climbing that only takes hold of a ladder.
const GRAB: f32 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Errand {
    Chase,
    Flee,
}

/// How a box is at the start of a tick.
#[derive(Clone, Copy)]
pub(crate) struct Stance {
    pub at: DVec2,
    /// Downward.
    pub speed: f32,
    pub footing: Footing,
    /// Its speed on its feet or on a ladder, where it is.
    pub pace: f32,
    /// The sign of the way along x that it takes when either would do.
    pub onward: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Command {
    /// Its intent.
    pub velocity: Vec2,
    /// The speed at which it leaves the ground first.
    pub jump: Option<f32>,
}

/// Where a box is, as far as the graph goes.
#[derive(Clone, Copy)]
enum Whereabouts {
    On(NodeId),
    BetweenRungs,
    /// On an actor that the graph knows nothing of.
    Riding,
    InTheAir,
}

pub(crate) struct Navigator<'a> {
    pub(super) build: &'a Build,
    pub(super) graph: &'a Graph,
    pub(super) tiles: Tiles<'a>,
    pub(super) search: &'a mut FlightSearch,
    pub(super) fields: &'a mut Fields,
}

/// One box, and the field that it follows.
pub(super) struct Traveller<'a> {
    build: &'a Build,
    graph: &'a Graph,
    tiles: Tiles<'a>,
    search: &'a mut FlightSearch,
    field: Option<&'a mut Field>,
    pub me: Stance,
}

impl Navigator<'_> {
    #[inline]
    fn whereabouts(&self, Stance { at, speed, footing, .. }: Stance) -> Whereabouts {
        let (surfaces, row) = (&self.graph.surfaces, floor(at.y + 0.5));
        let is_level = (at.y - f64::from(row)).abs() <= SKIN;
        let (surface, otherwise) = match footing {
            Footing::Air if speed != 0.0 || !is_level => (None, Whereabouts::InTheAir),
            Footing::Air => (surfaces.ground(row, at.x), Whereabouts::InTheAir),
            // `SetTile` may have taken its ground away.
            Footing::Ground => (surfaces.ground(row, at.x), Whereabouts::InTheAir),
            // A fixture's top may be lower than that of its cell.
            Footing::Actor => (surfaces.ground(floor(at.y + SKIN), at.x), Whereabouts::Riding),
            Footing::Ladder => {
                (surfaces.at(row, at.x).filter(|_| is_level), Whereabouts::BetweenRungs)
            }
        };
        surface.map_or(otherwise, |surface| Whereabouts::On(surface.node(at.x)))
    }

    /// Whether `Path` takes it all the way.
    pub fn can_reach(
        &mut self,
        me: Stance,
        quarry: Quarry,
        trajectory: Option<&Trajectory>,
    ) -> bool {
        let (graph, whereabouts) = (self.graph, self.whereabouts(me));
        let Some(goal) =
            self.fields.goal(graph, self.tiles, self.build, quarry).filter(|it| it.is_exact)
        else {
            return false;
        };
        let field = self.fields.field(graph, Errand::Chase, goal.node);
        let mut from = |at: DVec2| {
            graph.surfaces.either_side(at.x, at.y).any(|(_, it)| field.cost(graph, it).is_some())
        };
        let landing =
            trajectory.and_then(|trajectory| trajectory.legs.back()).map(|leg| leg.to.as_dvec2());
        match (whereabouts, landing) {
            (Whereabouts::On(node), _) => field.cost(graph, node).is_some(),
            (Whereabouts::BetweenRungs, _) => from(me.at),
            (Whereabouts::InTheAir, Some(landing)) => from(landing),
            _ => {
                let mut traveller = self.traveller(me, Some((Errand::Chase, goal.node)));
                traveller.best_flight(matches!(whereabouts, Whereabouts::Riding)).is_some()
            }
        }
    }

    /// `trajectory` is its plan for as long as it is in the air.
    #[inline]
    pub fn command(
        &mut self,
        me: Stance,
        errand: Errand,
        quarry: Option<Quarry>,
        trajectory: &mut Trajectory,
    ) -> Command {
        let (build, graph) = (self.build, self.graph);
        if me.footing == Footing::Air
            && let Some(command) = follow(build, me.at, trajectory)
        {
            return command;
        }
        trajectory.end();
        let Some(quarry) = quarry else { return Command::default() };
        let whereabouts = self.whereabouts(me);
        let here = match whereabouts {
            Whereabouts::On(node) => Some(node),
            Whereabouts::BetweenRungs => {
                graph.surfaces.either_side(me.at.x, me.at.y).next().map(|it| it.1)
            }
            Whereabouts::Riding | Whereabouts::InTheAir => None,
        };
        let goal = self.goal(errand, here, quarry);
        let mut traveller = self.traveller(me, goal.map(|goal| (errand, goal.node)));
        match whereabouts {
            Whereabouts::On(node) => {
                let end = |last: NodeId| match errand {
                    Errand::Chase => goal.map(|goal| goal.x),
                    Errand::Flee => Some(back_away(graph, last, me, quarry)),
                };
                traveller.go_on(node, end, trajectory)
            }
            Whereabouts::BetweenRungs => traveller.climb_on(),
            Whereabouts::Riding => traveller.get_off(trajectory),
            Whereabouts::InTheAir => traveller.recover(trajectory),
        }
    }

    /// The quarry's place, or for a chaser at `here` that can't get there, the nearest that it can.
    #[inline]
    pub(super) fn goal(
        &mut self,
        errand: Errand,
        here: Option<NodeId>,
        quarry: Quarry,
    ) -> Option<Goal> {
        let Self { build, graph, tiles, fields, .. } = self;
        let goal = fields.goal(graph, *tiles, build, quarry);
        let (Errand::Chase, Some(here)) = (errand, here) else { return goal };
        goal.filter(|it| {
            it.is_exact && fields.field(graph, errand, it.node).cost(graph, here).is_some()
        })
        .or_else(|| fields.components.nearest(graph, here, quarry.at))
    }

    #[inline]
    pub(super) fn traveller(
        &mut self,
        me: Stance,
        field: Option<(Errand, NodeId)>,
    ) -> Traveller<'_> {
        let Self { build, graph, tiles, search, fields } = self;
        let field = field.map(|(errand, node)| fields.field(graph, errand, node));
        Traveller { build, graph, tiles: *tiles, search, field, me }
    }
}

/// Where a box that has no better place to flee to goes: to the far end of what it is on.
fn back_away(graph: &Graph, node: NodeId, me: Stance, quarry: Quarry) -> f64 {
    let away = if me.at.x == quarry.at.x { me.onward } else { (me.at.x - quarry.at.x).signum() };
    let surface = graph.surfaces.of_node(node);
    let end = surface.safe.clamp(away * f64::MAX);
    if (end - me.at.x) * away > 0.0 { end } else { me.at.x }
}

/// The next tick of a trajectory, unless the box has been put off its course.
#[inline]
fn follow(build: &Build, at: DVec2, trajectory: &mut Trajectory) -> Option<Command> {
    let tolerance = 2.0 * SKIN;
    if let Some(done) = trajectory.legs.pop_front_if(|leg| leg.ticks == 0) {
        if !at.abs_diff_eq(done.to.as_dvec2(), tolerance) {
            return None;
        } else if trajectory.legs.is_empty() && trajectory.catches {
            return Some(Command { velocity: Vec2::new(0.0, -GRAB), jump: None });
        }
    }
    let (leg, step) = (trajectory.legs.front_mut()?, build.step());
    let gap = f64::from(leg.to.x) - at.x;
    if gap.abs() > f64::from(leg.ticks) * step + tolerance {
        return None;
    }
    leg.ticks = leg.ticks.checked_sub(1)?;
    Some(Command { velocity: Vec2::new(speed_to(build, gap, step), 0.0), jump: None })
}

/// The speed that closes a gap, by at most `most` in this tick.
#[inline]
fn speed_to(build: &Build, gap: f64, most: f64) -> f32 {
    if gap.abs() < NEAR / 4.0 {
        0.0
    } else {
        (gap.clamp(-most, most) * f64::from(build.tick_rate)) as f32
    }
}

impl<'a> Traveller<'a> {
    fn stride(&self) -> f64 {
        f64::from(self.me.pace) / f64::from(self.build.tick_rate)
    }

    fn walk_to(&self, x: f64) -> Command {
        Command {
            velocity: Vec2::new(speed_to(self.build, x - self.me.at.x, self.stride()), 0.0),
            jump: None,
        }
    }

    #[inline]
    pub fn next(&mut self, node: NodeId) -> Option<&'a Link> {
        self.field.as_mut()?.next(self.graph, node)
    }

    fn cost(&mut self, row: i32, node: NodeId, y: f64) -> Option<u32> {
        let climb = ((f64::from(row) - y).abs() * f64::from(CELL)) as u32;
        Some(self.field.as_mut()?.cost(self.graph, node)?.saturating_add(climb))
    }

    /// Follows the field. `end` gives the place to stop at, on the node where that ends.
    #[inline]
    fn go_on(
        &mut self,
        mut node: NodeId,
        end: impl Fn(NodeId) -> Option<f64>,
        trajectory: &mut Trajectory,
    ) -> Command {
        loop {
            let Some(link) = self.next(node) else {
                return end(node).map_or_else(Command::default, |x| self.walk_to(x));
            };
            let gap = (link.x - self.me.at.x).abs();
            match link.way {
                Way::Walk if gap < self.stride() => node = link.to,
                Way::Climb if gap <= NEAR => return self.climb_to(link.to),
                Way::Fly(launch, aim) if gap <= NEAR => {
                    return self.take_off(launch, aim, link.to, trajectory);
                }
                Way::Walk | Way::Step | Way::Climb | Way::Fly(..) => return self.walk_to(link.x),
            }
        }
    }

    /// It doesn't slow down for a rung that it will climb on past.
    fn climb_to(&mut self, node: NodeId) -> Command {
        let (at, graph) = (self.me.at, self.graph);
        let gap_to = |node| f64::from(graph.surfaces.of_node(node).row) - at.y;
        let onward = self.next(node).filter(|link| {
            link.way == Way::Climb
                && (link.x - at.x).abs() <= NEAR
                && gap_to(link.to) * gap_to(node) > 0.0
        });
        let gap = gap_to(onward.map_or(node, |link| link.to));
        Command { velocity: Vec2::new(0.0, speed_to(self.build, gap, self.stride())), jump: None }
    }

    fn climb_on(&mut self) -> Command {
        let (at, graph) = (self.me.at, self.graph);
        let ends = graph.surfaces.either_side(at.x, at.y);
        match ends.min_by_key(|&(row, node)| self.cost(row, node, at.y).unwrap_or(u32::MAX)) {
            Some((_, node)) => self.climb_to(node),
            None => Command { jump: Some(0.0), ..Command::default() },
        }
    }

    fn start(&self, launch: Option<Launch>) -> TakeOff {
        let (Stance { at, speed, .. }, slack) = (self.me, 2.0 * NEAR);
        let span = Span::point(at.x);
        match launch {
            Some(launch) => TakeOff { slack, ..TakeOff::new(span, at.y, launch) },
            None => TakeOff {
                speed,
                descent: Descent::at_speed(speed),
                slack,
                ..TakeOff::new(span, at.y, Launch::Drop)
            },
        }
    }

    /// The first tick of a trajectory.
    fn launch(&self, launch: Option<Launch>, trajectory: &mut Trajectory) -> Command {
        let command = follow(self.build, self.me.at, trajectory).unwrap_or_default();
        match launch {
            Some(Launch::Jump(speed)) => Command { jump: Some(speed), ..command },
            Some(Launch::Drop) => {
                Command { velocity: command.velocity.with_y(self.me.pace.max(GRAB)), jump: None }
            }
            None => command,
        }
    }

    /// Works a link's flight out afresh from exactly where the box is.
    pub fn plan(&mut self, launch: Launch, aim: f64, to: NodeId) -> Option<Trajectory> {
        let (build, surfaces, start) = (self.build, &self.graph.surfaces, self.start(Some(launch)));
        self.search.run(self.tiles, build, start, |search, landing| {
            let aim = landing.span.grown(NEAR).contains(aim).then(|| landing.span.clamp(aim));
            match aim
                .filter(|&aim| surfaces.either_side(aim, landing.y).any(|(_, node)| node == to))
            {
                Some(aim) => ControlFlow::Break(search.plan(build, landing, aim)),
                None => ControlFlow::Continue(()),
            }
        })
    }

    #[inline(never)]
    fn take_off(
        &mut self,
        launch: Launch,
        aim: f64,
        to: NodeId,
        trajectory: &mut Trajectory,
    ) -> Command {
        let planned = self.plan(launch, aim, to).map(|plan| (Some(launch), plan));
        let Some((launch, plan)) = planned.or_else(|| self.best_flight(true)) else {
            return Command::default();
        };
        *trajectory = plan;
        self.launch(launch, trajectory)
    }

    /// The flight that leaves the least to go, of those that it can start now.
    #[inline(never)]
    fn best_flight(&mut self, is_standing: bool) -> Option<(Option<Launch>, Trajectory)> {
        let (build, graph) = (self.build, self.graph);
        let jumps = build.launches().filter(|&launch| is_standing && launch != Launch::Drop);
        let mut best = None::<(u32, Option<Launch>, Trajectory)>;
        for launch in jumps.map(Some).chain((!is_standing).then_some(None)) {
            let (start, field) = (self.start(launch), self.field.as_mut()?);
            self.search.run(self.tiles, build, start, |search, landing| {
                let flying = flight_cost(build, launch.unwrap_or(Launch::Drop), landing.ticks);
                for aim in landing.aims() {
                    let ends = graph.surfaces.either_side(aim, landing.y);
                    let left = ends.filter_map(|(_, node)| field.cost(graph, node)).min();
                    let cost = left.map(|left| left.saturating_add(flying));
                    if let Some(cost) =
                        cost.filter(|&cost| best.as_ref().is_none_or(|best| cost < best.0))
                    {
                        best = Some((cost, launch, search.plan(build, landing, aim)));
                    }
                }
                ControlFlow::<()>::Continue(())
            });
        }
        best.map(|(_, launch, plan)| (launch, plan))
    }

    /// From the air, with no plan. If no landing leads on, it takes the first that there is.
    fn recover(&mut self, trajectory: &mut Trajectory) -> Command {
        let (build, start, x) = (self.build, self.start(None), self.me.at.x);
        let plan = self.best_flight(false).map(|(_, plan)| plan).or_else(|| {
            self.search.run(self.tiles, build, start, |search, landing| {
                let aim = landing.aims().min_by(|a, b| (a - x).abs().total_cmp(&(b - x).abs()));
                ControlFlow::Break(search.plan(build, landing, aim.unwrap_or(x)))
            })
        });
        *trajectory = plan.unwrap_or_default();
        self.launch(None, trajectory)
    }

    /// From the top of an actor. It rides until a jump or a fall would lead on.
    fn get_off(&mut self, trajectory: &mut Trajectory) -> Command {
        /// A landing that is nearer than this may be under the actor itself.
        const BESIDE: f64 = 1.5;
        match self.best_flight(true) {
            Some((Some(Launch::Jump(0.0)), plan)) => {
                let x = self.me.at.x;
                let gap = plan.legs.back().map_or(0.0, |leg| f64::from(leg.to.x) - x);
                self.walk_to(x + if gap.abs() > BESIDE { gap } else { self.me.onward })
            }
            Some((launch, plan)) => {
                *trajectory = plan;
                self.launch(launch, trajectory)
            }
            None => Command::default(),
        }
    }
}
