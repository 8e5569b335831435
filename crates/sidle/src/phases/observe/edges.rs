//! Finds those whom the map's edge has held, from where they meant to go and where they are.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::Map;

use crate::compile::{Library, Mode};
use crate::model::{
    Body, Facts, Knock, Physique, Pose, PreviousPose, RowMask, Stride, Unhindered, chunks, unmarked,
};
use crate::world::Actor;

/// A body this near to the edge is against it.
const SLACK: f32 = 2e-3;
/// A way that leans toward the edge by less than this share of its length runs along it.
const PARALLEL: f32 = 1e-4;

const HELD: Facts = Facts::AT_EDGE.with(Facts::TOUCHED);

type Stepper = (&'static Actor, &'static Stride, &'static mut Facts, Has<Knock>);
type Mover = (
    &'static Actor,
    (&'static PreviousPose, &'static Pose),
    (&'static Unhindered, &'static Body),
    &'static mut Facts,
);
pub(super) type EdgeFinder<'w, 's> =
    (Res<'w, Library>, Query<'w, 's, Stepper>, Query<'w, 's, Mover, super::bodies::IsDisc>);

pub(super) fn find((library, mut steppers, mut movers): EdgeFinder) {
    let map = library.map();
    for (actors, strides, facts, is_knocked) in steppers.contiguous_iter_mut().into_iter().flatten()
    {
        let facts = unmarked(facts);
        for rows in chunks(0..facts.len()) {
            for row in
                RowMask::of(&facts[rows.clone()], Facts::STEPPING).map(|row| rows.start + row)
            {
                let mode = library.mode(actors[row].mode);
                if mode.notices_edge && held_step(mode, &strides[row], is_knocked, map) {
                    facts[row] |= HELD;
                }
            }
        }
    }
    movers.iter_mut().for_each(|(actor, (before, after), (way, body), mut facts)| {
        if library.mode(actor.mode).notices_edge
            && held_body([before.0.at, after.at], way.free, &body.physique, map)
        {
            *facts |= HELD;
        }
    });
}

/// Whether a direction that it tried before the one that it took leads off the map.
fn held_step(mode: &Mode, stride: &Stride, is_knocked: bool, map: &Map) -> bool {
    let tries = if is_knocked { stride.tries } else { mode.tries(stride) };
    let mut refused = tries.take_while(|&way| Some(way) != stride.direction());
    refused.any(|way| mode.mobility().leaves_map(map, stride.previous_cell(), way))
}

/// Whether its way led past an edge, and it is no farther from that than a bounce would leave it.
#[inline]
fn held_body([before, after]: [Vec2; 2], way: Vec2, physique: &Physique, map: &Map) -> bool {
    let (first, last) = map.corners();
    let inset = physique.radius - 0.5;
    let outward = way.signum();
    let edge = Vec2::select(way.cmplt(Vec2::ZERO), first.as_vec2() + inset, last.as_vec2() - inset);
    let overshoot = way.abs() - (edge - before) * outward;
    let rounding = f32::EPSILON * (1.0 + before.abs());
    let leads_out =
        overshoot.cmpgt(-rounding) & way.abs().cmpgt(Vec2::splat(PARALLEL * way.length()));
    (leads_out & ((edge - after) * outward).cmple(overshoot * physique.bounce + SLACK)).any()
}
