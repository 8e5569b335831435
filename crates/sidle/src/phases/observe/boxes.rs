//! Works out from each box's positions whether it was blocked, and which tiles and edges it came up against.

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle_format::TagSet;

use super::bodies::is_hindered;
use crate::compile::Library;
use crate::model::{
    Body, BoxShape, Carry, Contact, Contacts, Facts, Footing, HostMotor, Pose, PreviousPose,
    Unhindered,
};
use crate::world::Actor;
use crate::world::side_view::geometry::{Axis, Rect, SKIN, lines_met};
use crate::world::side_view::tiles::{CONTROLLER_GAP, Descent, Tiles};

type Watched = (
    (Entity, &'static Actor, &'static BoxShape),
    (&'static PreviousPose, &'static Pose, &'static Unhindered, &'static Carry),
    (&'static mut Body, &'static mut Facts, Has<HostMotor>),
);
pub(super) type BoxObserver<'w, 's> =
    (Res<'w, Library>, ResMut<'w, Contacts>, Query<'w, 's, Watched>);

/// Says whether anyone wants to know of a box's touches.
pub(super) fn compare((library, mut contacts, mut boxes): BoxObserver) -> bool {
    let mut partners = TagSet::NONE;
    boxes.iter_mut().for_each(
        |(
            (entity, actor, shape),
            (PreviousPose(before), pose, way, carry),
            (mut body, mut facts, hosted),
        )| {
            let mode = library.mode(actor.mode);
            let own =
                Pose { at: pose.at - if hosted { glam::Vec2::ZERO } else { carry.0 }, ..*pose };
            *facts = facts.without(Facts::OBSERVED)
                | Facts::MOVED.when(pose.at != before.at)
                | Facts::BLOCKED.when(is_hindered(before, &own, way));
            let (tiles, reach) = (
                Tiles::new(library.map(), mode.blocked_by),
                if hosted { CONTROLLER_GAP } else { SKIN },
            );
            let rect = Rect::of_box(pose.at.as_dvec2(), shape.size);
            if hosted
                && body.momentum.velocity.y > -1.0
                && tiles.sweep(rect, Axis::Y, reach, Descent::Resting).is_some()
            {
                body.momentum.footing = Footing::Ground;
            }
            let is_followed = facts.has(Facts::FOLLOWED);
            partners |= if is_followed { TagSet::ALL } else { mode.partners };
            if !(mode.notices_edge || is_followed || mode.feels.meets(tiles.map.tags())) {
                return;
            }
            // It went across before it went up or down.
            let abreast = Rect::of_box(pose.at.with_y(before.at.y).as_dvec2(), shape.size);
            let is_down = matches!(body.momentum.footing, Footing::Ground);
            let descent = if is_down { Descent::Resting } else { Descent::Climbing };
            let (mut tags, mut at_edge) = (TagSet::NONE, false);
            let vertical = if is_down { 1.0 } else { way.free.y };
            for (rect, axis, way) in [(abreast, Axis::X, way.free.x), (rect, Axis::Y, vertical)] {
                let amount = if way == 0.0 { 0.0 } else { reach.copysign(way.into()) };
                for met in lines_met(rect.face(axis, amount), amount) {
                    for place in rect
                        .lines(axis.other())
                        .filter(|&place| tiles.stops(axis, amount, met, place, descent))
                    {
                        let cell = if axis == Axis::X {
                            IVec2::new(met.0, place)
                        } else {
                            IVec2::new(place, met.0)
                        };
                        match tiles.map.tile(cell) {
                            Some(tile) => tags |= tile.tags,
                            None => at_edge = true,
                        }
                    }
                }
            }
            if tags != TagSet::NONE {
                contacts.found.push(Contact::Scenery(entity, tags));
            }
            *facts |= (Facts::AT_EDGE | Facts::TOUCHED).when(at_edge && mode.notices_edge);
        },
    );
    partners != TagSet::NONE
}
