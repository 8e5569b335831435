//! Notices what a host has done to components since the engine last looked, and obeys it.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};
use glam::IVec2;
use sidle_format::{Compass, TagSet, cell_of};

use super::{Host, annex, arrivals, custom, messages, with_state};
use crate::actor::{Actor, Clock, Facts, Pose, PreviousPose, Stride, Tags, Tail};
use crate::library::Library;
use crate::motion::carried::{Carried, IsCarried};
use crate::observe::Contacts;
use crate::space::things::IsGuest;
use crate::state::Run;
use crate::state::caches::Caches;
use crate::state::roster;

pub(crate) fn mark_caught_up(world: &mut World) {
    let now = world.increment_change_tick();
    world.resource_mut::<Caches>().caught_up = now;
}

/// Every tag that the host's own entities have.
pub(crate) fn guest_tags(world: &mut World) -> TagSet {
    world.query_filtered::<&Tags, IsGuest>().iter(world).map(|tags| tags.0).collect()
}

type Stepper = (
    &'static Actor,
    &'static mut Pose,
    &'static mut Stride,
    &'static mut Facts,
    &'static mut Clock,
    Option<&'static mut Tail>,
);

#[derive(SystemParam)]
pub(crate) struct Obeyers<'w, 's> {
    library: Res<'w, Library>,
    caches: ResMut<'w, Caches>,
    contacts: ResMut<'w, Contacts>,
    steppers: Query<'w, 's, Stepper>,
    bodies: Query<'w, 's, (&'static mut Pose, &'static mut PreviousPose), Without<Stride>>,
}

type Poses = QueryState<(Entity, Ref<'static, Pose>, Has<Stride>), With<Actor>>;

pub(crate) type Guests =
    QueryState<(Entity, &'static Tags, &'static Pose, Option<&'static mut PreviousPose>), IsGuest>;

/// Looks out for poses that a host has written.
#[derive(FromWorld)]
pub(crate) struct Lookout {
    poses: Poses,
    obeyers: SystemState<Obeyers<'static, 'static>>,
    written: Vec<Entity>,
}

/// A host's move between ticks is a teleport.
pub(crate) fn before_decide(world: &mut World, lookout: &mut Lookout, guests: &mut Guests) {
    let Caches { roster, caught_up, .. } = world.resource();
    let (caught_up, had_guests) = (*caught_up, roster.guests.is_some());
    // However many of its actors the level placed.
    if roster.has_gaps(0) {
        roster::close_gaps(world);
    }
    lookout.obey(world, caught_up, false);
    let has_guests =
        (had_guests || guests.iter(world).next().is_some()) && greet_guests(world, guests);
    let host = world.resource::<Host>();
    if has_guests || host.takes_part() || !host.arrivals.is_empty() {
        messages::sweep(world);
        arrivals::adopt(world);
        custom::answer(world);
    }
}

/// A host's move within a tick is a move like any other.
pub(crate) fn before_observe(
    world: &mut World,
    lookout: &mut Lookout,
    carried: &mut QueryState<(), IsCarried>,
) {
    lookout.obey(world, world.resource::<Caches>().caught_up, true);
    if carried.iter(world).next().is_some() {
        with_state::<Carried, _>(world, |world, carried| {
            carried.get_mut(world).map(Carried::follow).ok()
        });
    }
}

/// Obeys now, rather than at the next Decide.
pub(crate) fn obey_teleports(world: &mut World) {
    fn teleports(world: &mut World, mut lookout: Local<Lookout>) {
        lookout.obey(world, world.resource::<Caches>().caught_up, false);
    }
    world.run_system_cached(teleports).ok();
}

/// Puts one entity somewhere at once, and says whether it has a pose.
pub(crate) fn teleport(world: &mut World, entity: Entity, to: Pose) -> bool {
    let Some(mut pose) = world.get_mut::<Pose>(entity) else { return false };
    *pose = to;
    with_state::<Obeyers, _>(world, |world, obeyers| {
        obeyers.get_mut(world).map(|mut obeyers| obeyers.obey(entity, false)).is_ok()
    })
}

/// Counts the host's own entities, notes where each begins the tick, and says whether there are any.
fn greet_guests(world: &mut World, guests: &mut Guests) -> bool {
    let (mut counts, mut all, mut new) = ([0; 64], TagSet::NONE, Vec::new());
    for (entity, &Tags(tags), &pose, before) in guests.iter_mut(world) {
        tags.indexes().for_each(|tag| counts[tag] += 1);
        all |= tags;
        match before {
            Some(mut before) => before.0 = pose,
            None => new.push((entity, PreviousPose(pose))),
        }
    }
    world.resource_mut::<Caches>().roster.guests = (all != TagSet::NONE).then_some(counts);
    if !new.is_empty() {
        world.insert_batch(new);
    }
    if all != TagSet::NONE {
        world.resource_mut::<Run>().seen |= all;
        let known = world.resource::<Library>().tables.guests;
        if known | all != known {
            annex::mark_stale(world);
        }
    }
    all != TagSet::NONE
}

impl Lookout {
    fn obey(&mut self, world: &mut World, since: Tick, within_tick: bool) {
        let Self { poses, obeyers, written } = self;
        let mut any_written = false;
        world.last_change_tick_scope(since, |world| {
            let Ok(tables) = poses.contiguous_iter(world) else { return };
            for (entities, poses, on_grid) in tables {
                let (poses, ticks) = ContiguousRef::split(poses);
                if ticks.summary_tick_is_changed() != Some(false) {
                    any_written = true;
                    // A body's pose is all the truth there is about where it is, so only nonsense needs undoing.
                    let needs_a_look = |&(row, changed): &(usize, bool)| {
                        changed && (on_grid || !poses[row].is_finite())
                    };
                    let rows = ticks.is_changed_iter().enumerate().filter(needs_a_look);
                    written.extend(rows.map(|(row, _)| entities[row]));
                }
            }
        });
        if !written.is_empty()
            && let Ok(mut obeyers) = obeyers.get_mut(world)
        {
            written.drain(..).for_each(|entity| obeyers.obey(entity, within_tick));
        }
        if any_written && !within_tick {
            mark_caught_up(world);
        }
    }
}

impl Obeyers<'_, '_> {
    fn obey(&mut self, entity: Entity, within_tick: bool) {
        if let Ok((mut pose, mut before)) = self.bodies.get_mut(entity) {
            match pose.is_finite() {
                true if within_tick => {}
                true => before.0 = *pose,
                false => *pose = before.0,
            }
        }
        let Ok((actor, mut pose, mut stride, mut facts, mut clock, mut tail)) =
            self.steppers.get_mut(entity)
        else {
            return;
        };
        // A custom action may move an actor that is already on its way out.
        if self.caches.roster.entity(actor.id) != Some(entity) {
            return;
        }
        let (library, map, from) = (&*self.library, self.library.map(), stride.cell());
        let (mode, to) = (
            library.mode(actor.mode),
            if pose.at.is_finite() { map.clamp(cell_of(pose.at)) } else { from },
        );
        stride.facing = Compass::nearest(pose.facing).unwrap_or(stride.facing);
        pose.set_if_neq(Pose {
            at: to.as_vec2(),
            height: map.height(to),
            facing: stride.facing.unit(),
        });
        if to == from {
            return;
        }
        self.caches.space.lift(library, mode, from, tail.as_deref());
        if within_tick {
            stride.from = if facts.has(Facts::STEPPING) { stride.from } else { stride.at };
            *facts |= Facts::SHIFTED;
            if facts.has(Facts::STEPPING)
                && mode.movement.is_diagonal()
                && (to - from).abs() == IVec2::ONE
            {
                clock.pay_for_diagonal();
            }
            if mode.partners != TagSet::NONE {
                // It may have swapped cells with someone.
                self.contacts.cells.push(to);
            }
            let left = Pose { at: from.as_vec2(), height: map.height(from), ..*pose };
            if let Some(tail) = &mut tail {
                tail.step(left.into());
            }
        } else {
            stride.from = to.into();
            if let Some(tail) = &mut tail {
                tail.restack((*pose).into());
            }
        }
        stride.at = to.into();
        self.caches.space.put(library, mode, to, tail.as_deref());
    }
}
