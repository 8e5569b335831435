//! Gives an attached body on a host's motor the intent that ends its tick at its target.
//!
//! The host needs that intent before anything has moved. So what it follows is put, for the while, where its own intent leads.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use sidle_format::Node;

use crate::eval::{SingleActor, Uncounted, WorldAccess};
use crate::model::{Blackboard, Body, Facts, HostMotor, Intent, Knock, Pose, Stride, Unhindered};
use crate::motors::disc::unhindered;
use crate::world::Actor;
use crate::world::attachments::{Attached, Attachments};

type Mover = (
    Entity,
    &'static Actor,
    &'static Facts,
    Option<&'static mut Blackboard>,
    Option<(&'static mut Intent, &'static mut Unhindered, &'static Body)>,
    Option<&'static Stride>,
    Has<HostMotor>,
    Has<Knock>,
);

#[derive(SystemParam)]
pub(crate) struct HostedAttacher<'w, 's> {
    stages: ParamSet<'w, 's, (WorldAccess<'w, 's>, Query<'w, 's, &'static mut Pose>)>,
    movers: Query<'w, 's, Mover>,
    hosted: Query<'w, 's, &'static Actor, (With<HostMotor>, With<Facts>)>,
    order: Local<'s, Attachments>,
}

impl HostedAttacher<'_, '_> {
    pub fn run(mut self) {
        let mut attached = self.list();
        self.order.sort(&mut attached);
        let anchors = attached.iter().flat_map(|body| body.anchors.iter().copied());
        let mut leaders = Vec::from_iter(anchors.filter(|&anchor| !self.order.has(anchor)));
        leaders.sort_unstable();
        leaders.dedup();
        let mut real = Vec::new();
        for leader in leaders {
            let way = self.expected_way(leader);
            real.extend(self.shift(leader, way));
        }
        for index in 0..self.order.order().len() {
            let entity = self.order.order()[index];
            let way = self.aim(entity).unwrap_or_default();
            real.extend(self.shift(entity, way));
        }
        for (entity, at) in real {
            if let Ok(mut pose) = self.stages.p1().get_mut(entity) {
                pose.bypass_change_detection().at = at;
            }
        }
    }

    /// Every attached body, if any of them is the host's to move.
    fn list(&mut self) -> Vec<Attached> {
        let mut access = self.stages.p0();
        let world = access.open();
        let attachment = |actor: &Actor| world.library.mode(actor.mode).movement.attachment();
        if self.hosted.iter().all(|actor| attachment(actor).is_none()) {
            return Vec::new();
        }
        let mut all = Vec::new();
        for (entity, &actor, &facts, blackboard, .., is_knocked) in &mut self.movers {
            let Some(target) = attachment(&actor).filter(|_| !is_knocked) else { continue };
            let (pose, blackboard) = (world.shared().pose(entity), blackboard.map(Mut::into_inner));
            let mut me = SingleActor { entity, actor, pose, facts, finished: false, blackboard };
            let mut body = Attached { entity, id: actor.id, anchors: Default::default() };
            let mut note = |anchor, _| body.anchors.push(anchor);
            world.single(&mut me).each_named_actor(0, Node::Target(target), &mut note);
            all.push(body);
        }
        all
    }

    /// One that was blocked in the last tick is taken to stay so.
    fn expected_way(&mut self, entity: Entity) -> Vec2 {
        let mut access = self.stages.p0();
        let library = access.open().library;
        match self.movers.get(entity) {
            Ok((_, _, facts, ..)) if facts.blocked() => Vec2::ZERO,
            Ok((.., Some((&Intent::Velocity(velocity), ..)), _, _, _)) => {
                velocity * library.tick_seconds()
            }
            Ok((.., Some((_, way, _)), _, _, _)) => way.free,
            Ok((_, actor, facts, _, _, Some(stride), ..)) if facts.has(Facts::STEPPING) => {
                let step = library.mode(actor.mode).tries(stride).next();
                step.map_or(Vec2::ZERO, |way| way.offset().as_vec2())
            }
            _ => Vec2::ZERO,
        }
    }

    /// Gives where it really is.
    fn shift(&mut self, entity: Entity, way: Vec2) -> Option<(Entity, Vec2)> {
        let mut poses = self.stages.p1();
        let mut pose = poses.get_mut(entity).ok()?;
        let at = pose.at;
        pose.bypass_change_detection().at += way;
        Some((entity, at))
    }

    /// Gives the way to its target, and for a host's body makes that its intent.
    fn aim(&mut self, entity: Entity) -> Option<Vec2> {
        let mut access = self.stages.p0();
        let mut world = access.open();
        (world.uncounted, world.is_attaching) = (Uncounted::IN_DECIDE, true);
        let (_, &actor, &facts, blackboard, drive, _, hosted, _) =
            self.movers.get_mut(entity).ok()?;
        let (library, pose) = (world.library, world.shared().pose(entity));
        let (mode, seconds) = (library.mode(actor.mode), library.tick_seconds());
        // On a copy, since the move has made its draws already.
        let mut copy = blackboard.as_deref().cloned();
        let mut me =
            SingleActor { entity, actor, pose, facts, finished: false, blackboard: copy.as_mut() };
        let way = world.single(&mut me).locate(0, mode.movement.attachment()?)?.at - pose.at;
        if let Some((mut intent, mut expected, body)) = drive.filter(|_| hosted) {
            *intent = Intent::Velocity(way / seconds);
            *expected = unhindered(library.map(), mode, &pose, body, *intent, seconds);
        }
        Some(way)
    }
}
