//! Keeps poses and transforms in step.
//!
//! Invariant: drawing only reads the simulation, so the length of a frame changes no result.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;
use glam::{Quat, Vec2, Vec3};
use sidle::format::Outline;
use sidle::{Actor, ActorView, BoxShape, Library, NewActor, Pose, PreviousPose, Stride};

use crate::clock::{TickClock, ticks_since};
use crate::{Frame, Plane};

/// Takes an entity's [`Pose`] from its `Transform`, once a tick, rather than the other way round.
///
/// It is for your player, with [`Tags`](sidle::Tags), and for an actor with a
/// [`HostMotor`](sidle::HostMotor). A change of transform is a move, which touches what is on its
/// way; to teleport, write the `Pose` too. A parent's transform isn't taken into account.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Pose, Transform)]
pub struct FollowTransform;

/// How an entity's `Transform` sits on its pose. Its scale is always left to you.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    /// From its feet, in world units: half a mesh's height, or a sprite's layer.
    pub offset: Vec3,
    /// Whether it turns to its facing.
    pub turns: bool,
}

impl Default for Mount {
    fn default() -> Self {
        Self { offset: Vec3::ZERO, turns: true }
    }
}

/// A Cell actor's way to its latest cell. It starts from where the actor was drawn, so a change
/// of speed or of state shows no jump.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Glide {
    from: Pose,
    /// `None` until its first tick.
    to: Option<Pose>,
    started_at: Duration,
    /// How many ticks a straight step takes it, and how many this one does.
    pace: f32,
    ticks: f32,
}

impl Glide {
    /// So many ticks' time after it started.
    fn pose(&self, now: Pose, ticks: f32) -> Pose {
        let share = ticks / self.ticks;
        match self.to {
            Some(to) if to.at == now.at && share < 1.0 => between(self.from, now, share),
            _ => now,
        }
    }
}

fn between(from: Pose, to: Pose, share: f32) -> Pose {
    Pose {
        at: from.at.lerp(to.at, share),
        height: from.height + (to.height - from.height) * share,
        ..to
    }
}

/// From an actor's pose to the middle of its square or its box, which is where its transform is.
fn to_middle(actor: &Actor, shape: Option<&BoxShape>, library: &Library) -> Vec2 {
    shape.map_or_else(|| Outline::Square(actor.size(library)), |it| Outline::Box(it.size)).offset()
}

type ActorAndShape<'a> = (Option<&'a Actor>, Option<&'a BoxShape>);
type Follower<'a> = (&'a Transform, Option<&'a Mount>, &'a mut Pose);

fn read_transform(
    frame: &Frame,
    (transform, mount, mut pose): (&Transform, Option<&Mount>, Mut<Pose>),
    to_middle: Option<Vec2>,
) {
    let Mount { offset, turns } = mount.copied().unwrap_or_default();
    let read = frame.pose(&transform.with_translation(transform.translation - offset));
    // An actor's behaviour decides which way it faces.
    let facing = if turns && to_middle.is_none() { read.facing } else { pose.facing };
    pose.set_if_neq(Pose { at: read.at - to_middle.unwrap_or_default(), facing, ..read });
}

/// Has the `Transform` that an actor is spawned with place it, where nothing else does.
pub(crate) fn place_on_insert<C: Component>(
    inserted: On<Insert<C>>,
    frame: Res<Frame>,
    mut new: Query<(&NewActor, Follower), Without<Actor>>,
    mut commands: Commands,
) {
    let Ok((actor, (transform, mount, mut pose))) = new.get_mut(inserted.entity) else { return };
    let layer = transform.translation.z;
    if frame.plane == Plane::XY && layer != 0.0 && mount.is_none() {
        let mount = Mount { offset: Vec3::Z * (layer - frame.origin.z), turns: true };
        commands.entity(inserted.entity).try_insert_if_new(mount);
    }
    let Mount { offset, turns } = mount.copied().unwrap_or_default();
    let mut read = frame.pose(&transform.with_translation(transform.translation - offset));
    read.at -= actor.outline().offset();
    if !turns || transform.rotation == Quat::IDENTITY {
        read.facing = pose.facing;
    }
    // A pose that was written since the spawn stands too.
    let is_unmoved = *pose == Pose { facing: pose.facing, ..Pose::default() };
    if let Some(placed) = actor.fallback_pose(read).filter(|_| is_unmoved) {
        *pose = placed;
    }
}

/// So that one that has just appeared isn't swept there from the origin.
pub(crate) fn place_newcomers(
    frame: Res<Frame>,
    mut new: Query<Follower, (Added<FollowTransform>, Without<Actor>)>,
) {
    for follower in &mut new {
        read_transform(&frame, follower, None);
    }
}

pub(crate) fn follow(
    frame: Res<Frame>,
    library: Option<Res<Library>>,
    mut followers: Query<(Follower, ActorAndShape), With<FollowTransform>>,
) {
    for (follower, (actor, shape)) in &mut followers {
        let middle =
            actor.zip(library.as_deref()).map(|(it, library)| to_middle(it, shape, library));
        read_transform(&frame, follower, middle);
    }
}

pub(crate) fn start_glides(
    world: &mut World,
    steppers: &mut QueryState<(Entity, &Pose, &Stride, &Glide)>,
    mut started: Local<Vec<(Entity, Glide)>>,
) {
    let Some(library) = world.get_resource::<Library>() else { return };
    let (now, time) = (world.resource::<TickClock>().ticked_at, world.resource::<Time<Fixed>>());
    // However slow an actor is, its step is drawn within a turn.
    let longest = library.level().turn_ticks().map_or(f32::INFINITY, |ticks| ticks as f32);
    for (entity, &pose, stride, glide) in steppers.iter(world) {
        if glide.to.is_some_and(|to| to.at == pose.at) {
            continue;
        }
        let seconds = ActorView::of(world, entity).and_then(|actor| actor.step_seconds());
        // The step that ends a stage is drawn at that stage's pace.
        let pace =
            seconds.map_or(glide.pace, |seconds| seconds / library.tick_seconds()).min(longest);
        let left = stride.previous_cell().as_vec2();
        let last = glide.to.unwrap_or(Pose { at: left, ..pose });
        // A teleport, or a step round the edge of the map, isn't drawn.
        let length = Some(left.distance(pose.at)).filter(|&length| length < 1.5 && last.at == left);
        let (from, ticks) = (
            glide.pose(last, ticks_since(glide.started_at, now, time, library)),
            pace * length.unwrap_or(0.0),
        );
        started.push((entity, Glide { from, to: Some(pose), started_at: now, pace, ticks }));
    }
    for (entity, new) in started.drain(..) {
        world.get_mut::<Glide>(entity).into_iter().for_each(|mut glide| *glide = new);
    }
}

type Drawn<'a> =
    (&'a Pose, Option<&'a PreviousPose>, Option<&'a Glide>, Option<&'a Mount>, &'a mut Transform);

type ActorOrNew = (AnyOf<(&'static Actor, &'static NewActor)>, Option<&'static BoxShape>);

pub(crate) fn draw<Kind: Component>(
    frame: Res<Frame>,
    time: Res<Time<Fixed>>,
    clock: Res<TickClock>,
    library: Res<Library>,
    mut actors: Query<(Drawn, ActorOrNew), (With<Kind>, Without<FollowTransform>)>,
) {
    let since = |then| ticks_since(then, time.elapsed() + time.overstep(), &time, &library);
    let share = since(clock.ticked_at);
    for ((&pose, previous, glide, mount, mut transform), ((actor, new), shape)) in &mut actors {
        let joined = actor.map(|actor| to_middle(actor, shape, &library));
        let middle = joined.or_else(|| Some(new?.outline().offset())).unwrap_or_default();
        let pose = match (previous, glide) {
            (Some(previous), _) if share < 1.0 => between(previous.0, pose, share),
            (None, Some(glide)) => glide.pose(pose, since(glide.started_at)),
            _ => pose,
        };
        let mut drawn = frame.transform(Pose { at: pose.at + middle, ..pose });
        // A box that faces West is mirrored, where a half turn would stand it on its head.
        if shape.is_some() && frame.plane == Plane::XY && pose.facing.x < 0.0 {
            drawn.rotation = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
        }
        let Mount { offset, turns } = mount.copied().unwrap_or_default();
        let rotation = if turns { drawn.rotation } else { transform.rotation };
        transform.set_if_neq(Transform {
            translation: drawn.translation + offset,
            rotation,
            ..*transform
        });
    }
}
