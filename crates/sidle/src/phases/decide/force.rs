//! The intent of a `Force` move, for discs and boxes alike.

use glam::Vec2;
use sidle_format::{Heading, Number, Value};

use crate::eval::{Batch, Bearing};
use crate::model::Intent;

/// Writes each member's intent and course. `along` gives the way that its body can push for a direction.
#[inline]
pub(super) fn apply_force(
    batch: &mut Batch,
    heading: &Heading,
    force: &Value,
    max_speed: Option<&Value>,
    along: impl Fn(Vec2) -> Vec2,
    courses: &mut [Bearing],
    intents: &mut [Intent],
) {
    let members = batch.members;
    batch.bearings(heading, None, members, courses);
    let forces = batch.powers(force);
    let max_speeds = max_speed.map(|most| batch.numbers(most, members, Number::to_f32));
    for row in members {
        let Bearing { direction, share, .. } = courses[row];
        let most = max_speeds.as_ref().map(|most| most(row) * batch.ground_speed(row));
        courses[row].pace = forces(row) * share;
        intents[row] = Intent::Force {
            force: along(direction) * courses[row].pace,
            max_speed: most.unwrap_or(f32::INFINITY),
        };
    }
}
