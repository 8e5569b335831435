//! Gives each box that falls its intent: a speed across, and a wish to climb or to drop.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Heading, Move, Target, Value};

use super::force::apply_force;
use crate::eval::{Batch, Bearing};
use crate::model::{Body, Intent, RowMask, Trajectory};
use crate::world::side_view::Errand;

/// A heading that leans less than this from the vertical has no side.
const UPRIGHT: f32 = 1e-4;

/// What a batch's boxes have besides their intents.
pub(super) struct Falling<'t> {
    pub bodies: &'t [Body],
    /// Those that leave the ground before they move, each with its speed.
    pub jumps: &'t mut Vec<(Entity, f32)>,
}

/// -1, 0 or 1 on each axis: all the way across, and up or down if it is within 45° of that.
#[inline]
fn signs(direction: Vec2) -> Vec2 {
    let is_steep = direction.y != 0.0 && direction.y.abs() >= direction.x.abs() * (1.0 - 1e-5);
    let counts = glam::BVec2::new(direction.x.abs() > UPRIGHT, is_steep);
    Vec2::select(counts, direction.signum(), Vec2::ZERO)
}

impl Falling<'_> {
    /// Writes each member's intent, and leaves its direction in `courses`.
    pub fn drive(&mut self, batch: &mut Batch, courses: &mut [Bearing], intents: &mut [Intent]) {
        let (mode, members) = (batch.mode, batch.members);
        match &*mode.movement {
            Move::Velocity { speed, heading, .. } => {
                self.walk(batch, heading, speed, members, courses, intents)
            }
            Move::Force { force, heading, max_speed, .. } => {
                apply_force(batch, heading, force, max_speed.as_ref(), signs, courses, intents)
            }
            Move::Stand { .. } | Move::Step { .. } | Move::Attach(..) => {
                members
                    .for_each(|row| (intents[row], courses[row]) = (Intent::Stand, Bearing::NONE));
            }
        }
    }

    fn walk(
        &mut self,
        batch: &mut Batch,
        heading: &Heading,
        speed: &Value,
        among: RowMask,
        courses: &mut [Bearing],
        intents: &mut [Intent],
    ) {
        let is_open = batch.world.library.map().is_open();
        match heading {
            _ if among.is_empty() => {}
            Heading::If(condition, then, otherwise) => {
                let these = batch.holds(condition, among);
                self.walk(batch, then, speed, these, courses, intents);
                self.walk(batch, otherwise, speed, among.without(these), courses, intents);
            }
            Heading::Path(target) if !is_open => {
                self.travel(batch, (Errand::Chase, target), speed, among, courses, intents)
            }
            Heading::Flee(target) if !is_open => {
                self.travel(batch, (Errand::Flee, target), speed, among, courses, intents)
            }
            _ => {
                batch.bearings(heading, Some(speed), among, courses);
                let (speeds, rate) =
                    (batch.powers(speed), batch.world.library.level.tick_rate() as f32);
                for row in among {
                    let Bearing { direction, share, distance, .. } = courses[row];
                    let mut most = Vec2::splat(speeds(row) * share);
                    if distance.is_finite() {
                        most = most.min(direction.abs() * (distance * rate));
                    }
                    intents[row] = Intent::Velocity(signs(direction) * most);
                }
            }
        }
    }

    fn travel(
        &mut self,
        batch: &mut Batch,
        (errand, target): (Errand, &Target),
        speed: &Value,
        among: RowMask,
        courses: &mut [Bearing],
        intents: &mut [Intent],
    ) {
        // All are found first, since a `Spot` may ask for a path.
        let quarries = batch.quarries(target, among);
        let (builds, mut paces) = (batch.builds(Some(speed), among), [0.0; RowMask::ROWS]);
        {
            let pace = batch.powers(speed);
            among.for_each(|row| paces[row] = pace(row));
        }
        let world = batch.world;
        let mut planners = world.space.side_view.planners(world.library.map());
        for row in among {
            (intents[row], courses[row]) = (Intent::Velocity(Vec2::ZERO), Bearing::NONE);
            let Some(build) = &builds[row] else { continue };
            let (me, entity) = (
                batch.stance(row, &self.bodies[row].momentum, paces[row]),
                batch.rows.entities[row],
            );
            let Some(blackboard) = batch.blackboard_mut(row) else { continue };
            let mut fresh = Trajectory::default();
            let trajectory = blackboard.trajectory.as_deref_mut().unwrap_or(&mut fresh);
            let command = planners.navigator(build).command(me, errand, quarries[row], trajectory);
            if trajectory.legs.is_empty() {
                blackboard.trajectory = None;
            } else if blackboard.trajectory.is_none() {
                blackboard.trajectory = Some(Box::new(fresh));
            }
            self.jumps.extend(command.jump.map(|speed| (entity, speed)));
            intents[row] = Intent::Velocity(command.velocity);
            // It doesn't turn round for the last hair of a step.
            if command.velocity.x.abs() > 0.05 * build.speed {
                courses[row].direction = Vec2::new(command.velocity.x.signum(), 0.0);
            }
        }
    }
}
