//! The body motor: hands every body, segment and guest to the solver in actor order, and takes the results back.

pub(crate) mod attach;
mod exceptions;
mod free_flight;
pub(crate) mod solver;
mod sweep;

use bevy_ecs::prelude::*;
use bevy_ecs::query::ContiguousQueryData;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use sidle_format::{Map, TagSet, Tile};
use smallvec::SmallVec;

use self::free_flight::{Columns, FreeFlight};
use self::solver::{Disc, DiscContact, DiscDrive, DiscSolver};
use self::sweep::TailSweep;
use super::order::Order;
use crate::compile::{Library, Mode};
use crate::model::{
    ActorId, Body, BoxShape, Contact, Contacts, Facts, Form, HostMotor, Intent, Momentum, Part,
    Physique, Pose, PreviousPose, Radius, Tags, Tail, Unhindered,
};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::colliders::Collider;
use crate::world::ground::ground_under;

#[derive(Default)]
pub(crate) struct DiscScratch {
    order: Order,
    flight: FreeFlight,
    solver: DiscSolver,
    /// Bodies, then guests, then segments. A disc's `owner` is the index of its body or guest.
    discs: Vec<Disc>,
    segments: Vec<Disc>,
    entities: Vec<Entity>,
    /// Of the bodies, on a tick that has collision exceptions.
    ids: Vec<ActorId>,
    /// Each with where it began the tick.
    guests: Vec<(Collider, Vec2)>,
    meetings: Vec<DiscContact>,
    sweep: TailSweep,
}

type BodyData = (
    Entity,
    &'static Actor,
    &'static Facts,
    &'static Intent,
    &'static mut Body,
    &'static mut Pose,
    Option<&'static Tail>,
    Has<HostMotor>,
    (&'static PreviousPose, &'static mut Unhindered),
);
type Table<'t> = <BodyData as ContiguousQueryData>::Contiguous<'t, 't>;
type GuestData =
    (Entity, &'static Tags, &'static Pose, Option<&'static PreviousPose>, Option<&'static Radius>);

#[derive(SystemParam)]
pub(crate) struct Movers<'w, 's> {
    library: Res<'w, Library>,
    caches: Res<'w, Caches>,
    contacts: ResMut<'w, Contacts>,
    movers: Query<'w, 's, BodyData, Without<BoxShape>>,
    guests: Query<'w, 's, GuestData, Without<Actor>>,
    scratch: Local<'s, DiscScratch>,
}

pub(crate) fn move_bodies(mut movers: Movers) {
    if !try_move(&mut movers, true) {
        try_move(&mut movers, false);
    }
}

/// `false`, with nothing moved, if some flew free on a tick that the solver must have whole.
fn try_move(movers: &mut Movers, may_fly: bool) -> bool {
    let Movers { library, caches, contacts, movers, guests, scratch } = movers;
    let (space, seconds) = (&caches.space, library.tick_seconds());
    let mut tables = SmallVec::<[_; 8]>::new();
    tables.extend(movers.contiguous_iter_mut().into_iter().flatten());
    let DiscScratch {
        order,
        flight,
        solver,
        discs,
        segments,
        entities,
        ids,
        guests: visitors,
        meetings,
        sweep,
    } = &mut **scratch;
    visitors.clear();
    visitors.extend(guests.iter().filter_map(|(entity, tags, pose, before, radius)| {
        let start = before.map_or(pose.at, |before| before.0.at);
        Some((Collider::of_guest(entity, tags, pose, radius)?, start))
    }));
    visitors.extend(space.sleepers.near.iter().map(|&paused| (paused, paused.at)));
    // Guests have no place in actor order, and query order must not count.
    visitors.sort_unstable_by_key(|(guest, start)| {
        let shape = [guest.at.x, guest.at.y, guest.height, guest.radius, start.x, start.y];
        (shape.map(f32::to_bits), guest.tags.0)
    });
    let mut flown = 0;
    if may_fly && FreeFlight::may_help(tables.iter().map(|table| table.0.len()).sum(), library) {
        let guests =
            visitors.iter().map(|(it, start)| guest_disc(library, it).carried_from(*start));
        flown = flight.advance(&mut columns(&mut tables), guests, library, &space.occupancy);
    }
    solver.set_marks(library.tables.relations.all_marks);
    solver.count_absent(flown, if flown > 0 { &flight.ranks } else { &[] });
    let stretches = match flown {
        0 => order.through(&tables, |table| table.1),
        _ => order.through_some(&flight.left),
    };
    discs.clear();
    entities.clear();
    for stretch in stretches {
        let (table_entities, actors, facts, intents, bodies, poses, tails, hosted, (before, ways)) =
            &mut tables[stretch.table];
        entities.extend_from_slice(&table_entities[stretch.rows.clone()]);
        let (first, rows) = (discs.len(), || stretch.rows.clone());
        let states = poses[rows()].iter().zip(&bodies[rows()]).zip(&intents[rows()]);
        let roles = actors[rows()].iter().zip(&facts[rows()]).enumerate();
        discs.extend(states.zip(roles).map(
            |(((pose, body), &intent), (place, (actor, facts)))| {
                let head = disc(library.mode(actor.mode), pose, body, intent);
                let partners = if facts.has(Facts::FOLLOWED) { TagSet::ALL } else { head.partners };
                Disc { owner: (first + place) as u32, partners, ..head }
            },
        ));
        if *hosted {
            for (head, before) in discs[first..].iter_mut().zip(&before[rows()]) {
                *head = head.carried_from(before.0.at);
            }
        } else {
            for (head, way) in
                discs[first..].iter().zip(&mut ways.bypass_change_detection()[rows()])
            {
                if let DiscDrive::Velocity(_) = head.drive {
                    let free = solver::unhindered(head, false, seconds);
                    *way = Unhindered { driven: free, free };
                }
            }
        }
        if let Some(tails) = tails {
            for (&head, tail) in discs[first..].iter().zip(&tails[rows()]) {
                segments.extend(segment_discs(library, head, tail));
            }
        }
    }
    for (guest, start) in visitors.iter() {
        let owner = discs.len() as u32;
        discs.push(Disc { owner, ..guest_disc(library, guest).carried_from(*start) });
        entities.push(guest.entity);
    }
    solver.passable.clear();
    if !space.exceptions.pairs.is_empty() {
        let actors = stretches.iter().flat_map(|it| &tables[it.table].1[it.rows.clone()]);
        ids.clear();
        ids.extend(actors.map(|actor| actor.id));
        exceptions::apply(caches, ids, discs, segments, &mut solver.passable);
    }
    if !space.attachments.is_empty() {
        attach::hold_still(&space.attachments, entities, discs);
    }
    discs.append(segments);

    let tails_are_felt =
        discs.get(entities.len()).is_some_and(|segment| segment.partners != TagSet::NONE);
    if tails_are_felt {
        sweep.start(discs);
    }
    solver.advance(discs, library.map(), &space.occupancy, seconds, meetings);
    let was_limited = solver.was_limited();
    if !space.attachments.is_empty() {
        attach::drop_passers(&space.attachments, entities, discs, meetings);
    }
    if tails_are_felt {
        let tails = stretches.iter().flat_map(|stretch| {
            stretch.rows.clone().map(|row| tables[stretch.table].6.map(|tails| &tails[row]))
        });
        sweep.finish(
            &discs[..entities.len()],
            tails,
            solver,
            library.map(),
            &space.occupancy,
            meetings,
        );
    }
    if flown > 0 && (was_limited || solver.was_limited()) {
        flight.undo(&mut columns(&mut tables));
        meetings.clear();
        return false;
    }

    let mut moved = discs.iter();
    for stretch in stretches {
        let (.., bodies, poses, _, false, _) = &mut tables[stretch.table] else {
            moved.nth(stretch.rows.len() - 1);
            continue;
        };
        let rows = bodies.bypass_change_detection()[stretch.rows.clone()]
            .iter_mut()
            .zip(&mut poses.bypass_change_detection()[stretch.rows.clone()]);
        for ((body, pose), disc) in rows.zip(&mut moved) {
            (body.momentum, pose.at, pose.height) = (disc.momentum, disc.at, disc.height);
        }
    }
    for (.., bodies, poses, _, _, _) in tables.iter_mut().filter(|table| !table.7) {
        bodies.mark_all_as_changed();
        poses.mark_all_as_changed();
    }

    contacts.found.extend(
        meetings.drain(..).filter_map(|meeting| contact(meeting, discs, entities, library)),
    );
    true
}

fn columns<'a>(tables: &'a mut [Table]) -> SmallVec<[Columns<'a>; 8]> {
    let each = tables.iter_mut();
    each.map(|(_, actors, facts, intents, bodies, poses, tails, hosted, (before, ways))| Columns {
        actors,
        facts,
        intents,
        bodies: bodies.bypass_change_detection(),
        poses: poses.bypass_change_detection(),
        ways: ways.bypass_change_detection(),
        tails: *tails,
        carried_from: hosted.then_some(*before),
    })
    .collect()
}

/// `entities` has one for each disc but the segments, which come last.
pub(super) fn contact(
    meeting: DiscContact,
    discs: &[Disc],
    entities: &[Entity],
    library: &Library,
) -> Option<Contact> {
    let part = |index: u32| Part {
        entity: entities[discs[index as usize].owner as usize],
        is_segment: index as usize >= entities.len(),
    };
    match meeting {
        DiscContact::Discs(a, b) => Some(Contact::Pair(part(a), part(b))),
        DiscContact::Occupants(index, cell, among) => {
            Some(Contact::Occupants(part(index), cell, among))
        }
        DiscContact::Tile(index, cell) => Some(Contact::Scenery(
            *entities.get(index as usize)?,
            library.map().tile(cell).unwrap_or(&Tile::FLOOR).tags,
        )),
    }
}

pub(super) fn segment_discs(
    library: &Library,
    head: Disc,
    tail: &Tail,
) -> impl Iterator<Item = Disc> {
    let segment = Disc {
        tags: TagSet::TAIL,
        partners: library.tables.relations.segment_partners(),

        ..fixed(head.at, head.height, head.physique, head.owner)
    };
    tail.places().map(move |at| Disc { at: at.at, height: at.height, ..segment })
}

pub(super) fn guest_disc(library: &Library, guest: &Collider) -> Disc {
    let physique = Physique {
        form: Form::Upright,
        radius: guest.radius,
        mass: 1.0,
        friction: 0.0,
        bounce: 0.0,
        drag: 0.0,
        gravity: 0.0,
        climb: 0.0,
    };
    let partners = library.tables.relations.felt_by(guest.tags);
    Disc { tags: guest.tags, partners, ..fixed(guest.at, guest.height, physique, 0) }
}

#[inline(always)]
pub(super) fn disc(mode: &Mode, pose: &Pose, body: &Body, intent: Intent) -> Disc {
    Disc {
        tags: mode.stamp.tags,
        blocked_by: mode.blocked_by,
        partners: mode.partners,
        ..Disc::untagged(pose, body, intent)
    }
}

#[inline(always)]
fn fixed(at: Vec2, height: f32, physique: Physique, owner: u32) -> Disc {
    let (momentum, drive, none) =
        (Momentum::default(), DiscDrive::Carried(Vec2::ZERO), TagSet::NONE);
    Disc {
        at,
        height,
        momentum,
        physique,
        drive,
        tags: none,
        blocked_by: none,
        partners: none,
        owner,
        ignored: Disc::NOBODY,
    }
}

/// How far a body would go in one tick with nothing in its way.
#[inline(always)]
pub(crate) fn unhindered(
    map: &Map,
    mode: &Mode,
    pose: &Pose,
    body: &Body,
    intent: Intent,
    seconds: f32,
) -> Unhindered {
    let is_idle = matches!(intent, Intent::Stand | Intent::Force { force: Vec2::ZERO, .. });
    if is_idle && !mode.notices_edge {
        return Unhindered::default();
    }
    let ground = || ground_under(map, pose.at, pose.height, &body.physique, mode.blocked_by);
    // A velocity isn't felt through the ground.
    let grounded = !matches!(intent, Intent::Velocity(_)) && pose.height <= ground();
    let free = solver::unhindered(&disc(mode, pose, body, intent), grounded, seconds);
    Unhindered { driven: if is_idle { Vec2::ZERO } else { free }, free }
}
