//! What one actor is after, and what it keeps an eye on, for a viewer to draw.
//!
//! Invariant: it is read through the actor's own senses, on a copy of its memory.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Condition, Heading, TagSet, Target, cell_of};

use crate::actor::{Actor, Facts, Memory};
use crate::senses::{Mind, Senses, rotated};
use crate::space::sight;

/// An actor's aims and senses as they stand, from [`Sim::outlook`](crate::Sim::outlook).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outlook {
    /// Where the first target of its heading is.
    pub target: Option<Vec2>,
    /// The cells of the shortest way there, if it goes by `Path`.
    pub way: Vec<Vec2>,
    /// The points of its `route`.
    pub route: Vec<Vec2>,
    /// The outline of each `Sees`, `InLine`, `Within` and `InBox` that it now checks.
    /// All of an outline is in a straight line from the actor.
    pub zones: Vec<Vec<Vec2>>,
}

pub(crate) fn outlook(
    In(entity): In<Entity>,
    mut senses: Senses,
    actors: Query<(&Actor, &Facts, Option<&Memory>)>,
) -> Option<Outlook> {
    let (&actor, &facts, memory) = actors.get(entity).ok()?;
    let (mut world, mut memory) = (senses.open(), memory.cloned().unwrap_or_default());
    world.space.expire();
    let (library, pose) = (world.library, world.pose(entity));
    let route = match library.start(actor.id) {
        Some((_, template)) => template.route.iter().map(|point| point.to_vec2()).collect(),
        None => memory.route.to_vec(),
    };
    let mut mind = world.mind(entity, actor, pose, facts, &mut memory);
    let (stage, mut outlook) = (library.stage(mind.mode), Outlook { route, ..Outlook::default() });
    if let Some(heading) = stage.movement.heading() {
        let target = mind.first_target(heading);
        outlook.target = target.and_then(|target| mind.locate(target)).map(|spot| spot.at);
        for part in parts(heading) {
            match (part, target.zip(outlook.target)) {
                (Heading::If(condition, ..), _) => mind.zones(condition, &mut outlook.zones),
                (Heading::Path(to), Some((target, at))) if std::ptr::eq::<Target>(to, target) => {
                    outlook.way = mind.way(at, stage.movement.is_diagonal());
                }
                _ => {}
            }
        }
    }
    let rules = library.behaviour(mind.mode).rules.iter().chain(&library.state(mind.mode).rules);
    for condition in rules.map(|rule| &rule.when).chain(&stage.until) {
        mind.zones(condition, &mut outlook.zones);
    }
    Some(outlook)
}

/// A heading, and every heading inside it.
fn parts(heading: &Heading) -> Vec<&Heading> {
    let inner = match heading {
        Heading::FirstFree(headings) => headings.iter().collect(),
        Heading::Blend(weighted) => weighted.iter().map(|(_, heading)| heading).collect(),
        Heading::If(_, then, otherwise) => vec![&**then, otherwise],
        _ => Vec::new(),
    };
    inner.into_iter().flat_map(parts).chain([heading]).collect()
}

impl Mind<'_, '_, '_, '_> {
    fn way(&mut self, goal: Vec2, diagonal: bool) -> Vec<Vec2> {
        const LONGEST: usize = 4096;
        let (map, going, goal) = (self.world.library.map(), self.going(diagonal), cell_of(goal));
        let cells = std::iter::successors(Some(self.cell()), |&cell| {
            let steps = self.world.space.paths.first_steps(map, going, cell, goal);
            Some(map.wrapped(cell + steps.into_iter().next()?.offset()))
        });
        cells.take(LONGEST).map(|cell| cell.as_vec2()).collect()
    }

    fn zones(&self, condition: &Condition, zones: &mut Vec<Vec<Vec2>>) {
        let (at, sides) = (self.pose.at, [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]);
        let zone = match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                return parts.iter().for_each(|part| self.zones(part, zones));
            }
            Condition::Not(inner) => return self.zones(inner, zones),
            Condition::Becomes(edge) => return self.zones(&edge.condition, zones),
            Condition::Within { range, .. } => {
                rays(Vec2::X, 360.0).map(|ray| at + ray * self.float(range)).collect()
            }
            Condition::InBox { x, y, .. } => {
                let reach = Vec2::new(self.float(x), self.float(y));
                sides.map(|side| at + (side + side.perp()) * reach).to_vec()
            }
            Condition::Sees { range, arc, .. } => {
                let (range, arc) = (self.float(range), self.float(arc).min(360.0));
                let rim = rays(self.pose.facing, arc).map(|ray| self.furthest_seen(ray, range));
                rim.chain((arc < 360.0).then_some(at)).collect()
            }
            Condition::InLine { range, .. } => {
                let arm = |side: Vec2| {
                    let (end, half) = (self.furthest_seen(side, self.float(range)), side / 2.0);
                    [end - half.perp(), end + half.perp(), at + half + half.perp()]
                };
                sides.into_iter().flat_map(arm).collect()
            }
            _ => return,
        };
        if !zones.contains(&zone) {
            zones.push(zone);
        }
    }

    fn furthest_seen(&self, ray: Vec2, range: f32) -> Vec2 {
        let (map, at) = (self.world.library.map(), self.pose.at);
        let is_seen = |point: Vec2| {
            map.tile(cell_of(point)).is_some_and(|tile| !tile.tags.meets(TagSet::WALL))
                && sight::is_clear(map, at, point)
        };
        let (mut near, mut far) = (0.0, range);
        for _ in 0..32 {
            let middle = f32::midpoint(near, far);
            *(if is_seen(at + ray * middle) { &mut near } else { &mut far }) = middle;
        }
        at + ray * near
    }
}

/// Directions a degree or so apart, across an arc.
fn rays(middle: Vec2, arc: f32) -> impl Iterator<Item = Vec2> {
    let count = arc.ceil().max(1.0) as u16;
    let angle = move |index| (f32::from(index) / f32::from(count) - 0.5) * arc.to_radians();
    (0..=count).map(move |index| rotated(middle, angle(index)))
}
