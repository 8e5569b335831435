//! Moves attached bodies, one by one, once all that they follow has moved on whatever motor.
//!
//! Each goes through the solver alone. What may block it is carried past it along the way that it came.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use rustc_hash::FxHashMap;
use sidle_format::{TagSet, cells_under};

use super::solver::{Disc, DiscContact, DiscDrive, DiscSolver};
use super::{disc, exceptions, guest_disc, unhindered};
use crate::eval::{Bearing, SingleActor, Uncounted, WorldAccess, WorldView};
use crate::model::{
    Blackboard, Body, Facts, Intent, Journal, Note, Pose, PreviousPose, Unhindered,
};
use crate::world::attachments::Attachments;
use crate::world::colliders::{Collider, ColliderEdit};

/// More than any map's diagonal. A target that is farther off only gives the direction.
const FARTHEST: f32 = 8192.0;
/// A body that ends this near to its target was kept from it by rounding alone.
const ROUNDING: f32 = 1e-4;

type Follower =
    (&'static Facts, Option<&'static mut Blackboard>, &'static mut Intent, &'static mut Unhindered);
type Placer<'w, 's> = Query<'w, 's, (&'static mut Pose, &'static mut Body)>;

#[derive(SystemParam)]
pub(crate) struct Attacher<'w, 's> {
    stages: ParamSet<'w, 's, (WorldAccess<'w, 's>, Placer<'w, 's>)>,
    followers: Query<'w, 's, Follower>,
    starts: Query<'w, 's, &'static PreviousPose>,
    journal: ResMut<'w, Journal>,
    scratch: Local<'s, Scratch>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    solver: DiscSolver,
    order: Vec<Entity>,
    /// The one that moves, and then its obstacles.
    discs: Vec<Disc>,
    contacts: Vec<DiscContact>,
}

impl Attacher<'_, '_> {
    pub fn run(mut self) {
        let meets_bodies = self.prepare();
        for index in 0..self.scratch.order.len() {
            let entity = self.scratch.order[index];
            if let Some(moved) = self.follow(entity, meets_bodies)
                && let Ok((mut pose, mut body)) = self.stages.p1().get_mut(entity)
            {
                (*pose, *body) = moved;
            }
        }
    }

    /// Says whether a body can block any of them. If so, each is out of the colliders until it has moved.
    fn prepare(&mut self) -> bool {
        let mut access = self.stages.p0();
        let mut world = access.open();
        world.expire_indexes();
        let WorldView { library, space, queries, .. } = world;
        self.scratch.solver.set_marks(library.tables.relations.all_marks);
        let order = &mut self.scratch.order;
        order.clear();
        order.extend_from_slice(space.attachments.order());
        let colliders = order.iter().filter_map(|&entity| {
            let (actor, pose, body) = queries.actor(entity)?;
            Some(Collider::of_body(entity, library.mode(actor.mode), pose, &body?.physique))
        });
        let bodies = library.tables.relations.bodies;
        let meets_bodies = colliders.clone().any(|collider| collider.blocked_by.meets(bodies));
        if meets_bodies {
            space.colliders.refresh(queries, library);
            colliders.for_each(|collider| space.edit_collider(collider, ColliderEdit::Remove));
        }
        meets_bodies
    }

    /// Where one ends up.
    fn follow(&mut self, entity: Entity, meets_bodies: bool) -> Option<(Pose, Body)> {
        let mut access = self.stages.p0();
        let mut world = access.open();
        (world.uncounted, world.is_attaching) = (Uncounted::IN_DECIDE, true);
        let library = world.library;
        let (&actor, &pose, body) = world.queries.actor(entity)?;
        let (mode, body) = (library.mode(actor.mode), *body?);
        let (&facts, blackboard, mut intent, mut way) = self.followers.get_mut(entity).ok()?;
        let blackboard = blackboard.map(Mut::into_inner);
        let mut me = SingleActor { entity, actor, pose, facts, finished: false, blackboard };
        let target =
            world.single(&mut me).locate(0, mode.movement.attachment()?).map(|spot| spot.at);

        let seconds = library.tick_seconds();
        let shift = target.map(|at| (at - pose.at).clamp_length_max(FARTHEST));
        *intent = shift.map_or(Intent::Stand, |shift| Intent::Velocity(shift / seconds));
        *way = unhindered(library.map(), mode, &pose, &body, *intent, seconds);
        if self.journal.followed() == Some(entity) {
            self.journal.note(target.map_or(Note::NoTarget, |_| Note::Drove(*intent)));
        }

        let Scratch { solver, discs, contacts, .. } = &mut *self.scratch;
        discs.clear();
        // Its touches are found afterwards, along with those of a host's bodies.
        discs.push(Disc { partners: TagSet::NONE, ..disc(mode, &pose, &body, *intent) });
        if meets_bodies {
            let shift =
                shift.unwrap_or(body.momentum.velocity * seconds).clamp_length_max(FARTHEST);
            add_obstacles(discs, entity, shift, &world, &self.starts);
        }
        exceptions::open_cells(world.space, entity, &discs[0], &mut solver.passable);
        solver.advance(discs, library.map(), &world.space.occupancy, seconds, contacts);
        solver.passable.clear();
        contacts.clear();

        let Disc { mut at, height, mut momentum, .. } = discs[0];
        let rounding = ROUNDING + 4.0 * f32::EPSILON * at.abs().max_element();
        if let Some(target) = target.filter(|target| target.distance(at) <= rounding) {
            (at, momentum.remainder) = (target, Vec2::ZERO);
        }
        let course =
            target.filter(|_| mode.turns).map(|to| Bearing::between(pose.at, to).direction);
        let facing = course.filter(|&course| course != Vec2::ZERO).unwrap_or(pose.facing);
        let pose = Pose { at, height, facing };
        if meets_bodies {
            let collider = Collider::of_body(entity, mode, &pose, &body.physique);
            world.space.edit_collider(collider, ColliderEdit::Insert);
        }
        Some((pose, Body { momentum, ..body }))
    }
}

/// Adds the bodies that block the first disc and end near its way.
fn add_obstacles(
    discs: &mut Vec<Disc>,
    entity: Entity,
    shift: Vec2,
    world: &WorldView,
    starts: &Query<&PreviousPose>,
) {
    let (me, space) = (discs[0], &*world.space);
    let pieces = (shift.length() / me.physique.radius.max(1.0)) as u32 + 1;
    let reach = me.physique.radius + shift.length() / pieces as f32;
    let points = (0..=pieces).map(|piece| me.at + shift * (piece as f32 / pieces as f32));
    let near = (points.flat_map(|point| cells_under(point, reach)))
        .flat_map(|cell| space.colliders.against(cell, TagSet::NONE, me.blocked_by))
        .filter(|other| other.tags.meets(me.blocked_by) && other.entity != entity)
        .filter(|other| !space.exceptions.has(entity, other.entity));
    discs.extend(near.map(|other| {
        let start = starts.get(other.entity).ok().filter(|_| !other.is_segment);
        let obstacle =
            Disc { owner: 1, partners: TagSet::NONE, ..guest_disc(world.library, other) };
        obstacle.carried_from(start.map_or(other.at, |start| start.0.at))
    }));
    // Colliders come in no particular order, and once for each cell.
    let key = |disc: &Disc| {
        let way = if let DiscDrive::Carried(way) = disc.drive { way } else { Vec2::ZERO };
        let shape = [disc.at.x, disc.at.y, disc.height, disc.physique.radius, way.x, way.y];
        (disc.owner, shape.map(f32::to_bits))
    };
    discs.sort_unstable_by_key(key);
    discs.dedup_by_key(|disc| key(disc));
}

/// Has attached bodies wait where they are while the others move. They stop those that they block,
/// but for the one at the top of their own chain, which they are about to move with.
pub(super) fn hold_still(attachments: &Attachments, entities: &[Entity], heads: &mut [Disc]) {
    let mut places: FxHashMap<Entity, u32> = (attachments.order().iter())
        .flat_map(|&entity| [Some(entity), attachments.root_of(entity)])
        .flatten()
        .map(|entity| (entity, Disc::NOBODY))
        .collect();
    for (entity, index) in entities.iter().zip(0..) {
        if let Some(place) = places.get_mut(entity) {
            *place = index;
        }
    }
    for entity in attachments.order() {
        let Some(head) = heads.get_mut(places[entity] as usize) else { continue };
        (head.drive, head.partners) = (DiscDrive::Carried(Vec2::ZERO), TagSet::NONE);
        if let Some(root) = attachments.root_of(*entity).filter(|_| head.ignored == Disc::NOBODY) {
            head.ignored = places[&root];
        }
    }
}

/// Drops the contacts of those who only passed through the place that an attached body is about to leave.
pub(super) fn drop_passers(
    attachments: &Attachments,
    entities: &[Entity],
    discs: &[Disc],
    contacts: &mut Vec<DiscContact>,
) {
    let is_attached =
        |index: u32| entities.get(index as usize).is_some_and(|&it| attachments.has(it));
    let stops =
        |one: u32, other: u32| discs[other as usize].blocked_by.meets(discs[one as usize].tags);
    contacts.retain(|contact| match *contact {
        DiscContact::Discs(a, b) => {
            !(is_attached(a) || is_attached(b)) || stops(a, b) || stops(b, a)
        }
        DiscContact::Occupants(..) | DiscContact::Tile(..) => true,
    });
}
