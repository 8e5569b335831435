//! The platform motor: moves boxes in a view from the side, one by one in actor order, one axis at a time.
//!
//! It runs after the other motors. What they moved is moved again here, to take along the boxes that ride on it.

mod broad_phase;
mod figures;
#[cfg(test)]
mod reach_tests;
mod solids;
mod step;
pub(crate) mod touches;
mod vicinity;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::{DVec2, Vec2};
use sidle_format::{Outline, TagSet};

use self::broad_phase::BroadPhase;
use self::figures::{Figure, Figures};
use self::solids::{Convoy, Solid, Solids};
use self::step::Mover;
pub(crate) use self::step::unhindered;
use self::vicinity::Vicinity;
use super::order::Order;
use crate::compile::Library;
use crate::model::{
    Body, BoxShape, Carry, Facts, Footing, HostMotor, Intent, Knock, Part, Pose, PreviousPose,
};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::side_view::geometry::Axis;
use crate::world::side_view::tiles::Descent;

/// In cells a tick.
const FAST: f64 = 2.0;

#[derive(Default)]
pub(crate) struct Scratch {
    order: Order,
    /// The boxes in play in actor order, and then the other things that concern them.
    solids: Vec<Solid>,
    /// For each box, unless a host moves it.
    movers: Vec<Option<Mover>>,
    figures: Vec<Figure>,
    broad_phase: BroadPhase,
    convoy: Convoy,
}

type BoxData = (
    (Entity, &'static Actor, &'static BoxShape, &'static Intent, &'static PreviousPose),
    (&'static mut Pose, &'static mut Body, &'static mut Carry),
    (Has<Knock>, Has<HostMotor>),
);
type InPlay<'w, 's> = Query<'w, 's, BoxData, With<Facts>>;
type Discs<'w, 's> = Query<'w, 's, (&'static mut Pose, &'static mut Body)>;

#[derive(SystemParam)]
pub(crate) struct Boxes<'w, 's> {
    library: Res<'w, Library>,
    caches: Res<'w, Caches>,
    queries: ParamSet<'w, 's, (InPlay<'w, 's>, Figures<'w, 's>, Discs<'w, 's>)>,
    scratch: Local<'s, Scratch>,
}

pub(crate) fn move_boxes(Boxes { library, caches, mut queries, mut scratch }: Boxes) {
    let scratch = &mut *scratch;
    let (mut tags, mut blocked_by) = scratch.read(&mut queries.p0(), &library);
    scratch.figures.clear();
    queries.p1().paused_boxes(&library, &mut scratch.figures);
    for paused in &scratch.figures {
        (tags, blocked_by) = (tags | paused.tags, blocked_by | paused.blocked_by);
    }
    let wanted = |theirs: TagSet, their_blockers: TagSet, _| {
        theirs.meets(blocked_by) || their_blockers.meets(tags)
    };
    let solid = |figure: Figure| Solid::new(figure, figure.from);
    scratch.solids.extend(scratch.figures.drain(..).map(solid));
    let Scratch { solids, movers, figures, .. } = scratch;
    let near = || vicinity(solids, movers, library.tick_seconds());
    queries.p1().others(&library, wanted, near, figures);
    // Something so fast may take a box along to anywhere.
    if figures.iter().any(|it| (it.to - it.from).abs().max_element() > FAST) {
        figures.clear();
        queries.p1().others(&library, wanted, || None, figures);
    }
    solids.extend(figures.drain(..).map(solid));

    let Scratch { solids: all, movers, broad_phase, convoy, .. } = scratch;
    let unmarked = |tags: TagSet| tags.without(library.tables.relations.all_marks);
    if broad_phase.sort(all.iter().map(|it| (unmarked(it.figure.tags), it.figure.blocked_by))) {
        broad_phase.index(all.iter().map(|solid| solid.rect));
    }
    let mut solids = Solids {
        map: library.map(),
        exceptions: &caches.space.exceptions,
        all,
        broad_phase,
        convoy,
    };
    for index in
        (0..solids.all.len()).filter(|&index| movers.get(index).is_none_or(Option::is_none))
    {
        if let Some(short) = repeat_move(&mut solids, index as u32) {
            stop_disc(&mut queries.p2(), solids.all[index].figure.part, short);
        }
    }
    let seconds = 1.0 / f64::from(library.level.tick_rate());
    for (mover, index) in movers.iter_mut().zip(0..) {
        if let Some(mover) = mover {
            mover.step(&mut solids, index, seconds);
            solids.all[index as usize].may_ride = may_ride(&mover.body);
        }
    }
    scratch.write(&mut queries.p0());
}

/// Where the boxes may get to in this tick, unless one of them is [fast](FAST).
fn vicinity(boxes: &[Solid], movers: &[Option<Mover>], seconds: f32) -> Option<Vicinity> {
    // Enough for its own way, and for those of several that carry or push it.
    const MARGIN: f64 = 4.0 * FAST;
    let way = |it: &Mover| {
        it.body.furthest(it.intent, seconds) + it.body.physique.gravity * seconds * seconds
    };
    let is_slow = movers.iter().flatten().all(|it| f64::from(way(it)) <= FAST)
        && boxes.iter().all(|it| (it.figure.to - it.figure.from).abs().max_element() <= FAST);
    is_slow.then(|| Vicinity::of(boxes.iter().map(|it| it.rect.grown(MARGIN))))
}

#[inline]
fn may_ride(Body { momentum, .. }: &Body) -> bool {
    momentum.velocity.y >= 0.0 && momentum.footing != Footing::Ladder
}

/// Takes something that has moved already along its way. If a box stops it, says how far short it ends.
fn repeat_move(solids: &mut Solids, index: u32) -> Option<DVec2> {
    let Figure { from, to, .. } = solids.all[index as usize].figure;
    let mut short = DVec2::ZERO;
    for (axis, amount) in [Axis::X, Axis::Y].map(|axis| (axis, axis.of(to - from))) {
        // Once it is off the way that its own motor found, the walls count again.
        let went = match short == DVec2::ZERO {
            _ if amount == 0.0 => 0.0,
            true => solids.shift_among_actors(index, axis, amount, Descent::Resting),
            false => solids.shift(index, axis, amount, Descent::Resting).0,
        };
        short += axis.vector(amount - went);
    }
    (short != DVec2::ZERO).then_some(short)
}

fn stop_disc(discs: &mut Discs, part: Part, short: DVec2) {
    if let Ok((mut pose, mut body)) = discs.get_mut(part.entity) {
        pose.at = (pose.at.as_dvec2() - short).as_vec2();
        let Body { physique, momentum } = &mut *body;
        let kept = Vec2::select(short.cmpeq(DVec2::ZERO), Vec2::ONE, Vec2::splat(-physique.bounce));
        (momentum.velocity, momentum.spin) = (momentum.velocity * kept, momentum.spin * kept);
    }
}

impl Scratch {
    /// Lists the boxes, and gives all their tags and all that blocks any of them.
    fn read(&mut self, boxes: &mut InPlay, library: &Library) -> (TagSet, TagSet) {
        let tables = smallvec::SmallVec::<[_; 8]>::from_iter(
            boxes.contiguous_iter_mut().into_iter().flatten(),
        );
        let (first, last) = library.map().corners();
        let (first, last) = (first.as_dvec2() - 1.0, last.as_dvec2() + 1.0);
        let (mut tags, mut blockers) = (TagSet::NONE, TagSet::NONE);
        self.solids.clear();
        self.movers.clear();
        for run in self.order.through(&tables, |table| table.0.1) {
            let (
                (entities, actors, shapes, intents, previous),
                (poses, bodies, _),
                (is_knocked, is_hosted),
            ) = &tables[run.table];
            for row in run.rows.clone() {
                let (mode, shape, body) =
                    (library.mode(actors[row].mode), shapes[row], bodies[row]);
                let before = previous[row].0.at.as_dvec2();
                let at = if poses[row].is_finite() {
                    body.momentum.exactly(poses[row].at)
                } else {
                    before
                };
                let (from, to) =
                    if *is_hosted { (before, at) } else { (at.clamp(first, last), at) };
                let figure = Figure {
                    part: Part::head(entities[row]),
                    id: actors[row].id,
                    outline: Outline::Box(shape.size),
                    from,
                    to,
                    tags: mode.stamp.tags,
                    blocked_by: mode.blocked_by,
                    partners: mode.partners,
                    one_way: shape.one_way,
                    is_driven: *is_hosted,
                };
                let mut solid = Solid::new(figure, from);
                (solid.falls, solid.may_ride) =
                    (!is_hosted && body.physique.gravity > 0.0, may_ride(&body));
                self.solids.push(solid);
                self.movers.push((!is_hosted).then_some(Mover {
                    body,
                    shape,
                    intent: intents[row],
                    is_knocked: *is_knocked,
                }));
                (tags, blockers) = (tags | figure.tags, blockers | figure.blocked_by);
            }
        }
        (tags, blockers)
    }

    fn write(&mut self, boxes: &mut InPlay) {
        let mut tables = smallvec::SmallVec::<[_; 8]>::from_iter(
            boxes.contiguous_iter_mut().into_iter().flatten(),
        );
        let mut moved = self.solids.iter().zip(&self.movers);
        for run in self.order.through(&tables, |table| table.0.1) {
            let (_, (poses, bodies, carries), _) = &mut tables[run.table];
            let (poses, bodies, carries) = (
                poses.bypass_change_detection(),
                bodies.bypass_change_detection(),
                carries.bypass_change_detection(),
            );
            for (row, (solid, mover)) in run.rows.clone().zip(&mut moved) {
                let Some(Mover { body, .. }) = mover else { continue };
                // By how far it went, so that a box at rest keeps every bit of its position.
                let start = crate::world::side_view::geometry::Rect::around(
                    solid.figure.outline,
                    solid.figure.from,
                );
                let at = solid.figure.from + (solid.rect.max - start.max);
                poses[row].at = at.as_vec2();
                bodies[row].momentum = body.momentum;
                bodies[row].momentum.remainder = (at - at.as_vec2().as_dvec2()).as_vec2();
                carries[row] = Carry(solid.carried.as_vec2());
            }
        }
        for (_, (poses, bodies, _), _) in tables.iter_mut().filter(|table| !table.2.1) {
            poses.mark_all_as_changed();
            bodies.mark_all_as_changed();
        }
    }
}
