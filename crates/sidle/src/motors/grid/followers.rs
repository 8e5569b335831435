//! Steps into cells that are being left. They come after all the others, whatever their actor order.

use bevy_ecs::prelude::*;

use super::Stepper;
use super::step::{StepContext, Stepping};
use crate::compile::Library;
use crate::model::{Facts, HostMotor};
use crate::world::Space;

type Steppers<'w, 's> = Query<'w, 's, Stepper, Without<HostMotor>>;

/// Takes their steps away for now.
pub(super) fn set_aside(followers: &mut Vec<Entity>, steppers: &mut Steppers) {
    followers.retain(|&entity| {
        let Ok((_, _, mut facts, ..)) = steppers.get_mut(entity) else { return false };
        let (facts, was) = (facts.bypass_change_detection(), Facts::STEPPING);
        std::mem::replace(facts, facts.without(was)).has(was)
    });
}

/// Each comes after the one that it follows, except in a ring.
pub(super) fn step(
    steppers: &mut Steppers,
    library: &Library,
    space: &mut Space,
    context: &mut StepContext,
) {
    let mut waiting = std::mem::take(&mut space.followers);
    let mut motor = Followers { steppers, library, space, context };
    waiting.retain(|&entity| motor.resume(entity) && !motor.step_if_free(entity));
    // What is left are rings, which all leave their cells at once, and those whose leader was stopped.
    waiting.iter().for_each(|&entity| motor.lift(entity));
    while let Some(stopped) = waiting.iter().position(|&entity| !motor.is_free(entity)) {
        let entity = waiting.remove(stopped);
        motor.put(entity);
        motor.step(entity);
    }
    for entity in waiting.drain(..) {
        motor.put(entity);
        motor.step(entity);
    }
    space.followers = waiting;
}

struct Followers<'a, 'w, 's, 'cw, 'cs> {
    steppers: &'a mut Steppers<'w, 's>,
    library: &'a Library,
    space: &'a mut Space,
    context: &'a mut StepContext<'cw, 'cs>,
}

impl Followers<'_, '_, '_, '_, '_> {
    /// Gives it its step back, unless it has been pushed meanwhile.
    fn resume(&mut self, entity: Entity) -> bool {
        let Ok((_, _, mut facts, ..)) = self.steppers.get_mut(entity) else { return false };
        let resumes = !facts.has(Facts::DISPLACED);
        *facts.bypass_change_detection() |= Facts::STEPPING.when(resumes);
        resumes
    }

    fn step_if_free(&mut self, entity: Entity) -> bool {
        let is_free = self.is_free(entity);
        if is_free {
            self.step(entity);
        }
        is_free
    }

    fn is_free(&self, entity: Entity) -> bool {
        let Ok((_, actor, _, stride, pose)) = self.steppers.get(entity) else { return false };
        let (library, mode) = (self.library, self.library.mode(actor.mode));
        let stepping = Stepping { entity, actor, mode, followed: false, displaced: false };
        let walker = stepping.walker(stride, pose, library, self.context);
        { stride.tries }.any(|way| walker.look(way, library.map(), self.space).free)
    }

    fn step(&mut self, entity: Entity) {
        let Ok((_, actor, mut facts, mut stride, mut pose)) = self.steppers.get_mut(entity) else {
            return;
        };
        let (mode, followed) = (self.library.mode(actor.mode), facts.has(Facts::FOLLOWED));
        // Observe marks the poses that really changed.
        let (stride, pose) = (stride.bypass_change_detection(), pose.bypass_change_detection());
        let stepping = Stepping { entity, actor, mode, followed, displaced: false };
        let (tries, facts) = (stride.tries, facts.bypass_change_detection());
        stepping.step(tries, (stride, pose, facts), self.library, self.space, self.context);
    }

    fn lift(&mut self, entity: Entity) {
        if let Ok((_, actor, _, stride, _)) = self.steppers.get(entity) {
            self.space.occupancy.lift_square(stride.cell(), self.library.mode(actor.mode));
        }
    }

    fn put(&mut self, entity: Entity) {
        if let Ok((_, actor, _, stride, _)) = self.steppers.get(entity) {
            self.space.occupancy.put_square(stride.cell(), self.library.mode(actor.mode));
        }
    }
}
