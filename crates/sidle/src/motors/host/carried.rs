//! Works out, after the fact, what happened to things that the host's own motor moved.
//!
//! The host may move them before the built-in motors or after, or run no built-in motor at all.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;

use crate::compile::Library;
use crate::model::{
    Body, Contacts, Facts, HostMotor, Intent, Momentum, Pose, PreviousPose, Radius, Tags, Tail,
    Unhindered,
};
use crate::motors::disc;
use crate::motors::disc::solver::{Disc, DiscContact, DiscDrive, DiscSolver};
use crate::motors::disc::{contact, guest_disc, segment_discs};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::colliders::Collider;

/// Finds whatever the host may have moved.
pub(crate) type IsCarried = Or<(With<HostMotor>, (With<PreviousPose>, Without<Actor>))>;

type Mover = (
    Entity,
    &'static Actor,
    (&'static Pose, &'static PreviousPose),
    (&'static mut Body, &'static mut Unhindered, &'static Intent),
    Option<&'static Tail>,
    Has<HostMotor>,
);
type Guest = (Entity, &'static Tags, &'static Pose, &'static PreviousPose, Option<&'static Radius>);

#[derive(SystemParam)]
pub(crate) struct Carried<'w, 's> {
    library: Res<'w, Library>,
    caches: Res<'w, Caches>,
    contacts: ResMut<'w, Contacts>,
    bodies: Query<'w, 's, Mover, With<Facts>>,
    guests: Query<'w, 's, Guest, Without<Actor>>,

    scratch: Local<'s, Scratch>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    solver: DiscSolver,
    /// Those that the host moved come first.
    discs: Vec<Disc>,
    entities: Vec<Entity>,
    segments: Vec<Disc>,
    meetings: Vec<DiscContact>,
}

impl Carried<'_, '_> {
    pub fn follow(mut self) {
        self.find_meetings();
        self.find_momentum();
    }

    /// Sweeps everything straight from where it was to where it is.
    fn find_meetings(&mut self) {
        let Scratch { solver, discs, entities, segments, meetings } = &mut *self.scratch;
        let library = &*self.library;
        let attachments = &self.caches.space.attachments;
        // The body motor has seen neither a host's bodies move, nor attached ones.
        let bodies = |is_late: bool| {
            self.bodies
                .iter()
                .filter(|body| !library.mode(body.1.mode).motor.is_side_on())
                .filter(move |body| (body.5 || attachments.has(body.0)) == is_late)
                .map(|body| {
                    let (entity, actor, (pose, before), (body, ..), tail, _) = body;
                    let still = disc::disc(library.mode(actor.mode), pose, body, Intent::Stand);
                    (entity, still.carried_from(before.0.at), tail)
                })
        };
        let guests = self.guests.iter().filter_map(|(entity, tags, pose, before, radius)| {
            let guest =
                Collider::of_guest(entity, tags, pose, radius).filter(|_| pose != &before.0)?;
            Some((entity, guest_disc(library, &guest).carried_from(before.0.at), None))
        });
        let still_guests = self.guests.iter().filter_map(|(entity, tags, pose, before, radius)| {
            let guest =
                Collider::of_guest(entity, tags, pose, radius).filter(|_| pose == &before.0)?;
            Some((entity, guest_disc(library, &guest), None))
        });
        let mut add = |discs: &mut Vec<Disc>,
                       (entity, head, tail): (Entity, Disc, Option<&Tail>)| {
            let head = Disc { owner: discs.len() as u32, ..head };
            segments.extend(tail.into_iter().flat_map(|tail| segment_discs(library, head, tail)));
            entities.push(entity);
            discs.push(head);
        };
        bodies(true).chain(guests).for_each(|subject| add(discs, subject));
        let subjects = discs.len() as u32;
        if subjects == 0 {
            return;
        }
        let (least, most) = discs
            .iter()
            .map(span)
            .fold((Vec2::MAX, Vec2::MIN), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        let paused = self.caches.space.sleepers.near.iter();
        let paused = paused.map(|body| (body.entity, guest_disc(library, body), None));
        for other in bodies(false).chain(still_guests).chain(paused) {
            let (low, high) = span(&other.1);
            if other.2.is_some() || (low.cmple(most) & high.cmpge(least)).all() {
                add(discs, other);
            }
        }
        discs.append(segments);
        solver.carry(discs, library.map(), &self.caches.space.occupancy, meetings);
        let is_subject = |index: u32| discs[index as usize].owner < subjects;
        let ours = meetings.drain(..).filter(|meeting| match *meeting {
            DiscContact::Discs(a, b) => is_subject(a) || is_subject(b),
            DiscContact::Occupants(index, ..) | DiscContact::Tile(index, _) => is_subject(index),
        });
        self.contacts
            .found
            .extend(ours.filter_map(|meeting| contact(meeting, discs, entities, library)));
        discs.clear();
        entities.clear();
    }

    /// `Blocked` asks how far a force would have taken a body, and that depends on its velocity.
    fn find_momentum(&mut self) {
        let seconds = self.library.tick_seconds();
        for (.., (pose, before), (mut body, mut expected, intent), _, hosted) in &mut self.bodies {
            if !hosted {
                continue;
            }
            let mut velocity = (pose.at - before.0.at) / seconds;
            if let Intent::Force { force, .. } = *intent {
                // What it gains in the second half of a tick.
                let gain = expected.driven / seconds - body.momentum.velocity;
                // Another motor turns it round a little sooner or later, and that isn't a block.
                let turning = force.length() / body.physique.mass * seconds * seconds;
                if body.momentum.velocity.dot(force) < 0.0
                    && expected.driven.length() < 2.0 * turning
                {
                    expected.driven = Vec2::ZERO;
                }
                velocity += if force == Vec2::ZERO { Vec2::ZERO } else { gain };
            }
            body.momentum = Momentum { velocity, spin: velocity, ..Default::default() };
        }
    }
}

/// The corners of a box round all that a disc passes over, with room for a touch.
fn span(disc: &Disc) -> (Vec2, Vec2) {
    let end = disc.at + if let DiscDrive::Carried(way) = disc.drive { way } else { Vec2::ZERO };
    let reach = disc.physique.radius + 0.1;
    (disc.at.min(end) - reach, disc.at.max(end) + reach)
}
