//! Notices what a host has done to components since the engine last looked, and obeys it.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};
use sidle_format::{Compass, TagSet, cell_of};

use crate::actor::{Actor, Facts, Pose, PreviousPose, Stride, Tags, Tail};
use crate::library::Library;
use crate::space::Space;
use crate::space::things::IsGuest;
use crate::state::Run;
use crate::state::roster::{self, Roster};

/// Poses written after this were written by a host.
#[derive(Resource)]
pub(crate) struct CaughtUp(Tick);

pub(crate) fn mark_caught_up(world: &mut World) {
    let now = world.increment_change_tick();
    match world.get_resource_mut::<CaughtUp>() {
        Some(mut caught_up) => caught_up.0 = now,
        None => world.insert_resource(CaughtUp(now)),
    }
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
    Option<&'static mut Tail>,
);

#[derive(SystemParam)]
pub(crate) struct Obeyers<'w, 's> {
    library: Res<'w, Library>,
    space: ResMut<'w, Space>,
    steppers: Query<'w, 's, Stepper>,
    bodies: Query<'w, 's, (&'static mut Pose, &'static PreviousPose), Without<Stride>>,
}

type Poses = QueryState<(Entity, Ref<'static, Pose>), With<Actor>>;

/// A host's move between ticks is a teleport.
pub(crate) fn before_decide(
    world: &mut World,
    poses: &mut Poses,
    obeyers: &mut SystemState<Obeyers>,
    guests: &mut QueryState<&Tags, IsGuest>,
    mut touched: Local<Vec<Entity>>,
) {
    roster::close_gaps(world);
    count_guests(world, guests);
    obey(world, poses, obeyers, &mut touched, false);
}

/// A host's move within a tick is a move like any other.
pub(crate) fn before_observe(
    world: &mut World,
    poses: &mut Poses,
    obeyers: &mut SystemState<Obeyers>,
    mut touched: Local<Vec<Entity>>,
) {
    obey(world, poses, obeyers, &mut touched, true);
}

fn count_guests(world: &mut World, guests: &mut QueryState<&Tags, IsGuest>) {
    let (mut counts, mut all) = ([0; 64], TagSet::NONE);
    for &Tags(tags) in guests.iter(world) {
        tags.indexes().for_each(|tag| counts[tag] += 1);
        all |= tags;
    }
    world.resource_mut::<Roster>().guests = counts;
    if all != TagSet::NONE {
        world.resource_mut::<Run>().seen |= all;
        let mut library = world.resource_mut::<Library>();
        if library.tables.guests | all != library.tables.guests {
            *library = Library::compile(library.level.clone(), library.tables.guests | all);
        }
    }
}

fn obey(
    world: &mut World,
    poses: &mut Poses,
    obeyers: &mut SystemState<Obeyers>,
    touched: &mut Vec<Entity>,
    within_tick: bool,
) {
    world.last_change_tick_scope(world.resource::<CaughtUp>().0, |world| {
        for (entities, poses) in poses.contiguous_iter(world).into_iter().flatten() {
            let (poses, ticks) = ContiguousRef::split(poses);
            let is_body =
                || entities.first().is_some_and(|&first| world.get::<Stride>(first).is_none());
            if ticks.summary_tick_is_changed() != Some(false) {
                // A body's pose is all the truth there is about where it is, so only nonsense needs undoing.
                let needs_a_look = |row: usize, body: bool| !body || !poses[row].is_finite();
                let body = is_body();
                touched.extend(
                    ticks
                        .is_changed_iter()
                        .enumerate()
                        .filter(|&(row, changed)| changed && needs_a_look(row, body))
                        .map(|(row, _)| entities[row]),
                );
            }
        }
    });
    if !touched.is_empty()
        && let Ok(mut obeyers) = obeyers.get_mut(world)
    {
        touched.drain(..).for_each(|entity| obeyers.obey(entity, within_tick));
    }
    if !within_tick {
        mark_caught_up(world);
    }
}

impl Obeyers<'_, '_> {
    fn obey(&mut self, entity: Entity, within_tick: bool) {
        if let Ok((mut pose, &PreviousPose(last_sound))) = self.bodies.get_mut(entity) {
            *pose = last_sound;
        }
        let Ok((actor, mut pose, mut stride, mut facts, mut tail)) = self.steppers.get_mut(entity)
        else {
            return;
        };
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
        self.space.lift(library, mode, from, tail.as_deref());
        if within_tick {
            stride.from = if facts.has(Facts::STEPPING) { stride.from } else { stride.at };
            *facts |= Facts::SHIFTED;
            let left = Pose { at: from.as_vec2(), height: map.height(from), ..*pose };
            if let Some(tail) = &mut tail {
                tail.step(left.into());
            }
        } else {
            stride.from = to.as_i16vec2();
            tail.iter_mut().for_each(|tail| tail.restack((*pose).into()));
        }
        stride.at = to.as_i16vec2();
        self.space.put(library, mode, to, tail.as_deref());
    }
}
