//! Notices what a host has done to components since the engine last looked, and obeys it.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::storage::TableId;
use bevy_ecs::system::{SystemParam, SystemState};
use glam::IVec2;
use sidle_format::{Compass, TagSet, cell_of};

use super::carried::{Carried, IsCarried};
use super::steps::HostSteps;
use crate::compile::Library;
use crate::model::{Clock, Contacts, Facts, Pose, PreviousPose, Stride, Tail};
use crate::motors::disc::attach::Attacher;
use crate::support::system_state::with_state;
use crate::world::Actor;
use crate::world::caches::Caches;

/// Gives the caches, which are slow to fetch again.
pub(crate) fn mark_synced(world: &mut World) -> &mut Caches {
    let now = world.increment_change_tick();
    let caches = world.resource_mut::<Caches>().into_inner();
    caches.synced = now;
    caches
}

type Stepper = (
    &'static Actor,
    &'static mut Pose,
    &'static mut Stride,
    Option<&'static mut Facts>,
    &'static mut Clock,
    Option<&'static mut Tail>,
);

type Body = (&'static mut Pose, &'static mut PreviousPose);

#[derive(SystemParam)]
pub(crate) struct PoseSync<'w, 's> {
    library: Res<'w, Library>,
    caches: ResMut<'w, Caches>,
    contacts: ResMut<'w, Contacts>,
    steppers: Query<'w, 's, Stepper>,
    bodies: Query<'w, 's, Body, (Without<Stride>, Allow<Disabled>)>,
}

type Poses = QueryState<(Entity, Ref<'static, Pose>, Has<Stride>, Has<Facts>), With<Actor>>;

/// Looks out for poses that a host has written.
#[derive(FromWorld)]
pub(crate) struct PoseWatcher {
    poses: Poses,
    pose_sync: SystemState<PoseSync<'static, 'static>>,
    written: Vec<Entity>,
    pose_id: Option<ComponentId>,
}

/// A host's move within a tick is a move like any other, so attached bodies follow only now.
pub(crate) fn before_observe(
    world: &mut World,
    pose_watcher: &mut PoseWatcher,
    carried: &mut QueryState<(), IsCarried>,
) {
    let Caches { synced, space, .. } = world.resource();
    let any_attached = !space.attachments.is_empty();
    pose_watcher.obey(world, *synced, true);
    if any_attached {
        with_state::<Attacher, _>(world, |world, attacher| {
            attacher.get_mut(world).map(Attacher::run).ok()
        });
    }
    if any_attached || carried.iter(world).next().is_some() {
        with_state::<Carried, _>(world, |world, carried| {
            carried.get_mut(world).map(Carried::follow).ok()
        });
        with_state::<HostSteps, _>(world, |world, steps| {
            steps.get_mut(world).map(HostSteps::find_bumps).ok()
        });
    }
}

/// Obeys now, rather than at the next Decide.
pub(crate) fn sync_teleports(world: &mut World) {
    fn teleports(world: &mut World, mut pose_watcher: Local<PoseWatcher>) {
        pose_watcher.obey(world, world.resource::<Caches>().synced, false);
    }
    world.run_system_cached(teleports).ok();
}

/// Puts one entity somewhere at once, and says whether it has a pose.
pub(crate) fn teleport(world: &mut World, entity: Entity, to: Pose) -> bool {
    let Some(mut pose) = world.get_mut::<Pose>(entity) else { return false };
    *pose = to;
    with_state::<PoseSync, _>(world, |world, pose_sync| {
        pose_sync.get_mut(world).map(|mut pose_sync| pose_sync.obey(entity, false)).is_ok()
    })
}

/// Whether a column of any of these tables has been written since a tick.
#[inline]
pub(super) fn is_any_written(
    world: &World,
    tables: impl Iterator<Item = TableId>,
    column: ComponentId,
    since: Tick,
) -> bool {
    let (all, now) = (&world.storages().tables, world.read_change_tick());
    let mut latest = tables.filter_map(|table| all.get(table)?.get_summary_tick(column));
    latest.any(|tick| tick.get().is_newer_than(since, now))
}

impl PoseWatcher {
    pub fn obey(&mut self, world: &mut World, since: Tick, within_tick: bool) {
        let Self { poses, pose_sync, written, pose_id } = self;
        poses.update_archetypes(world);
        let pose_id = *pose_id.get_or_insert_with(|| world.register_component::<Pose>());
        if !is_any_written(world, poses.matched_tables(), pose_id, since) {
            return;
        }
        let mut any_written = false;
        world.last_change_tick_scope(since, |world| {
            let Ok(tables) = poses.contiguous_iter(world) else { return };
            for (entities, poses, on_grid, is_in_play) in tables {
                let (poses, ticks) = ContiguousRef::split(poses);
                if ticks.summary_tick_is_changed() != Some(false) {
                    any_written = true;
                    if !on_grid && is_in_play && Pose::are_finite(poses) {
                        continue;
                    }
                    // A body's pose is all the truth there is about where it is, so only nonsense needs undoing.
                    let needs_a_look = |&(row, changed): &(usize, bool)| {
                        changed && (on_grid || !is_in_play || !poses[row].is_finite())
                    };
                    let rows = ticks.is_changed_iter().enumerate().filter(needs_a_look);
                    written.extend(rows.map(|(row, _)| entities[row]));
                }
            }
        });
        if !written.is_empty()
            && let Ok(mut pose_sync) = pose_sync.get_mut(world)
        {
            written.drain(..).for_each(|entity| pose_sync.obey(entity, within_tick));
        }
        if any_written && !within_tick {
            mark_synced(world);
        }
    }
}

impl PoseSync<'_, '_> {
    fn obey(&mut self, entity: Entity, within_tick: bool) {
        let is_paused = self.caches.space.sleepers.note_move(entity);
        // A paused actor makes no move, so it can only be teleported.
        let within_tick = within_tick && !is_paused;
        if let Ok((mut pose, mut before)) = self.bodies.get_mut(entity) {
            match pose.is_finite() {
                true if within_tick => {}
                true => before.0 = *pose,
                false => *pose = before.0,
            }
        }
        let Ok((actor, mut pose, mut stride, facts, mut clock, mut tail)) =
            self.steppers.get_mut(entity)
        else {
            return;
        };
        let mut none = Facts::NONE;
        let facts = facts.map_or(&mut none, Mut::into_inner);
        // A custom action may move an actor that is already on its way out.
        if self.caches.roster.entity(actor.id) != Some(entity) {
            return;
        }
        let (library, map, from) = (&*self.library, self.library.map(), stride.cell());
        let mode = library.mode(actor.mode);
        let to =
            if pose.at.is_finite() { mode.mobility().clamp(map, cell_of(pose.at)) } else { from };
        // Its step was held back for this move, and counts as spent.
        if within_tick && facts.has(Facts::DISPLACED) {
            *facts |= Facts::STEPPING;
        }
        stride.facing = Compass::nearest(pose.facing).unwrap_or(stride.facing);
        pose.set_if_neq(Pose {
            at: to.as_vec2(),
            height: mode.mobility().ground(map, to),
            facing: stride.facing.unit(),
        });
        if to == from {
            return;
        }
        library.wake(actor.mode, &mut stride, &mut clock, facts);
        self.caches.space.lift(library, mode, from, tail.as_deref());
        if within_tick {
            stride.from = if facts.has(Facts::STEPPING) { stride.from } else { stride.at };
            *facts |= Facts::DISPLACED;
            if facts.has(Facts::STEPPING)
                && mode.movement.is_diagonal()
                && library.times_diagonals()
                && (to - from).abs() == IVec2::ONE
            {
                clock.pay_for_diagonal();
            }
            if mode.partners != TagSet::NONE {
                // It may have swapped cells with someone.
                self.contacts.cells.extend(mode.mobility().square(to));
            }
            let left = Pose { at: from.as_vec2(), height: map.height(from), ..*pose };
            if let Some(tail) = &mut tail {
                tail.step(left.into());
                // So may its last segment.
                self.contacts.cells.push(tail.vacated);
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
