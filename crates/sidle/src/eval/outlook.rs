//! What one actor is after, and what it keeps an eye on, for a viewer to draw.
//!
//! Invariant: it is read through the actor's own words, on a copy of its blackboard.

use bevy_ecs::entity::Entity;
use glam::Vec2;
use sidle_format::{Condition, Ends, Heading, TagSet, Target, cell_of};

use super::targets::Found;
use super::{Batch, rotated};
use crate::model::RowMask;

/// An actor's aims and senses as they stand, from [`ActorView::outlook`](crate::ActorView::outlook).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outlook {
    /// Where the first target of its heading is.
    pub target: Option<Vec2>,
    /// The cells of the quickest way there, if it goes by `Path`. For a box, points along its walks, climbs and jumps.
    pub way: Vec<Vec2>,
    /// The points of its `route`.
    pub route: Vec<Vec2>,
    /// What it does at the last of them.
    pub ends: Ends,
    /// The outline of each `Sees`, `InLine`, `Within` and `InBox` that it now checks.
    /// All of an outline is in a straight line from the actor.
    pub zones: Vec<Vec<Vec2>>,
}

/// A heading, and every heading inside it.
fn parts(heading: &Heading) -> Vec<&Heading> {
    let inner = match heading {
        Heading::FirstFree(headings) => headings.iter().collect(),
        Heading::Blend(weighted) => weighted.iter().map(|(_, heading)| heading).collect(),
        Heading::Rotate(inner, _) => vec![&**inner],
        Heading::If(_, then, otherwise) => vec![&**then, otherwise],
        _ => Vec::new(),
    };
    inner.into_iter().flat_map(parts).chain([heading]).collect()
}

/// Each is for a batch of one.
impl<'a> Batch<'_, 'a, '_, '_> {
    pub fn outlook(&mut self) -> Outlook {
        let (library, id) = (self.world.library, self.rows.actors[0].id);
        let route = library.route(id, self.blackboard(0));
        let (_, ends) = library.route_shape(id, self.blackboard(0));
        let (target, way) = (self.target_place(), self.path());
        Outlook { target, way, route, ends, zones: self.zones_of(|_| true) }
    }

    fn target(&mut self) -> Option<(&'a Target, Found)> {
        let mut target = None;
        self.targets_of_move(RowMask::FIRST, &mut |_, first, _| target = Some(first));
        Some((target?, self.resolve(0, target?)?))
    }

    pub fn target_place(&mut self) -> Option<Vec2> {
        Some(self.target()?.1.location.at)
    }

    pub fn target_entity(&mut self) -> Option<Entity> {
        Some(self.target()?.1.actor?.0).filter(|&entity| entity != Entity::PLACEHOLDER)
    }

    pub fn path(&mut self) -> Vec<Vec2> {
        let movement = &*self.mode.movement;
        let Some(((target, found), heading)) = self.target().zip(movement.heading()) else {
            return Vec::new();
        };
        let is_path = |part: &Heading| matches!(part, Heading::Path(to) if std::ptr::eq::<Target>(to, target));
        match parts(heading).into_iter().any(is_path) {
            true if !self.falling(RowMask::FIRST).is_empty() => self.box_way(target),
            true => self.way(found.location.at, movement.is_diagonal()),
            false => Vec::new(),
        }
    }

    /// The outlines of those conditions that it now checks and that are `wanted`.
    pub fn zones_of(&self, wanted: fn(&Condition) -> bool) -> Vec<Vec<Vec2>> {
        let (library, mut zones) = (self.world.library, Vec::new());
        let stage = library.stage(self.mode);
        let headings = stage.movement.heading().into_iter().flat_map(parts);
        let branches = headings.filter_map(|part| match part {
            Heading::If(condition, ..) => Some(&**condition),
            _ => None,
        });
        let rules = library.rules(self.mode).map(|rule| &rule.when);
        for condition in branches.chain(rules).chain(&stage.until) {
            self.zones(condition, wanted, &mut zones);
        }
        zones
    }

    fn way(&self, goal: Vec2, diagonal: bool) -> Vec<Vec2> {
        const LONGEST: usize = 4096;
        let (map, mobility, goal) =
            (self.world.library.map(), self.mobilities(diagonal)(0), cell_of(goal));
        let mut pathfinder = self.pathfinder();
        let cells = std::iter::successors(Some(self.cell(0)), |&cell| {
            let steps = pathfinder.first_steps(mobility, cell, goal);
            Some(map.wrapped(cell + steps.into_iter().next()?.offset()))
        });
        cells.take(LONGEST).map(|cell| cell.as_vec2()).collect()
    }

    fn zones(
        &self,
        condition: &Condition,
        wanted: fn(&Condition) -> bool,
        zones: &mut Vec<Vec<Vec2>>,
    ) {
        let (at, sides) = (self.pose(0).at, [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]);
        let zone = match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                return parts.iter().for_each(|part| self.zones(part, wanted, zones));
            }
            Condition::Not(inner) => return self.zones(inner, wanted, zones),
            Condition::Becomes(edge) => return self.zones(&edge.condition, wanted, zones),
            _ if !wanted(condition) => return,
            Condition::Within { range, .. } => {
                rays(Vec2::X, 360.0).map(|ray| at + ray * self.float(0, range)).collect()
            }
            Condition::InBox { x, y, .. } => {
                let reach = Vec2::new(self.float(0, x), self.float(0, y));
                sides.map(|side| at + (side + side.perp()) * reach).to_vec()
            }
            Condition::Sees { range, arc, .. } => {
                let (range, arc) = (self.float(0, range), self.float(0, arc).min(360.0));
                let rim = rays(self.pose(0).facing, arc).map(|ray| self.furthest_seen(ray, range));
                rim.chain((arc < 360.0).then_some(at)).collect()
            }
            Condition::InLine { range, .. } => {
                let arm = |side: Vec2| {
                    let (end, half) = (self.furthest_seen(side, self.float(0, range)), side / 2.0);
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
        let (map, at) = (self.world.library.map(), self.pose(0).at);
        let is_seen = |point: Vec2| {
            map.tile(cell_of(point)).is_some_and(|tile| !tile.tags.meets(TagSet::WALL))
                && self.sees_place(0, point, || None)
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
