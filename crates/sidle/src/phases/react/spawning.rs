//! The `Spawn` action.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{
    Action, BehaviourId, Heading, Number, Param, Place, Ref, Route, StateId, Table, Target, Value,
    cell_of,
};

use super::ActionRunner;
use crate::model::{ActorCopy, Location, Note, Pose};
use crate::world::record::{Blueprint, Record};

impl ActionRunner<'_, '_, '_, '_> {
    #[inline(never)]
    pub(super) fn spawn(&mut self, action: &Action, place: &Place) {
        let Action::Spawn { behaviour, facing, params, at, count, state, route, ends, velocity } =
            action
        else {
            return;
        };
        self.world.spawn_index = 0;
        let Some(count) = self.number(count).map(Number::truncated) else { return };
        if !self.has_room(count, "Spawn", place) {
            return;
        }
        let library = self.world.library;
        let parent = self.me.actor.id;
        if self.me.entity == Entity::PLACEHOLDER && library.catalog()[behaviour.id].uses.parent {
            let copy = self.copy_of_self();
            self.world.roster.unseated.insert(parent, copy);
        }
        for index in 0..count as u32 {
            self.world.spawn_index = index;
            // A target that is missing leaves this one out.
            let Some(params) = self.spawn_params(behaviour.id, params) else { continue };
            let Some(pose) = self.spawn_pose(behaviour.id, at.as_deref(), facing) else { continue };
            let Some(route) = self.points(route) else { continue };
            let velocity = velocity.as_deref().map_or(Some(Vec2::ZERO), |it| self.vector(it));
            let Some(velocity) = velocity else { continue };
            let params = (!params.is_empty()).then_some(params);
            let name = self.world.run.new_name(library.stem_of(behaviour.id));
            let blueprint = Blueprint {
                id: self.world.roster.new_id(),
                name,
                variant: library.variant_of_spawn(behaviour.id, params.is_some()),
                state: state.as_ref().map_or_else(StateId::default, |state| state.id),
                pose,
                params,
                shared: &self.world.run.shared,
                tick: self.world.run.tick,
            };
            let mut record = Record::new(library, blueprint);
            let segments = record.tail.as_ref().map_or(0, |tail| tail.segments.len() as i64);
            if !self.has_room(1 + segments, "Spawn", place) {
                break;
            }
            self.note(|| Note::Spawned(name));
            record.throw(velocity);
            record.set_origin(Some(parent), route, *ends);
            super::placing::admit(self.world, &mut record);
            self.world.run.encounters.unparted.push([record.id, parent]);
            self.newborn.push_back(record);
        }
    }

    fn copy_of_self(&self) -> ActorCopy {
        let Pose { at, facing, .. } = self.me.pose;
        let own = self.me.blackboard.as_deref().map_or(&[][..], |blackboard| &blackboard.params);
        ActorCopy {
            id: self.me.actor.id,
            location: Location { at, facing },
            speed: 0.0,
            behaviour: Some(self.mode().behaviour),
            params: self.world.library.params(self.mode(), own).into(),
        }
    }

    /// Empty if none is overridden.
    fn spawn_params(
        &mut self,
        behaviour: BehaviourId,
        overrides: &Table<Ref<Param>, Value>,
    ) -> Option<Vec<Number>> {
        if overrides.is_empty() {
            return Some(Vec::new());
        }
        let specs = &self.world.library.catalog()[behaviour].params;
        let mut params: Vec<_> = specs.iter().map(|param| param.value).collect();
        for (param, value) in overrides.iter() {
            if let Param::Own(index) = param.id {
                params[index] = self.number(value)?;
            }
        }
        Some(params)
    }

    /// Wherever it is put, it is as far above the ground as its parent.
    fn spawn_pose(
        &mut self,
        behaviour: BehaviourId,
        at: Option<&Target>,
        facing: &Heading,
    ) -> Option<Pose> {
        let map = self.world.library.map();
        let mut pose = self.me.pose;
        if let Some(target) = at {
            let (first, last) = map.corners();
            let at = self.locate(target)?.at.clamp(first.as_vec2() - 0.5, last.as_vec2() + 0.5);
            let altitude = (pose.height - map.height(cell_of(pose.at))).max(0.0);
            pose = Pose { at, height: map.height(cell_of(at)) + altitude, ..pose };
        }
        Some(Pose { facing: self.facing(facing, behaviour).ok()?.unwrap_or(pose.facing), ..pose })
    }

    fn points(&mut self, route: &Route<(Value, Value)>) -> Option<Box<[Vec2]>> {
        let catalog = self.world.library.catalog();
        match route {
            Route::Points(points) => points.iter().map(|point| self.vector(point)).collect(),
            Route::Named(name) => {
                Some(catalog.route(name.id).iter().map(|point| point.to_vec2()).collect())
            }
        }
    }

    /// Held to what a saved game may hold.
    fn vector(&mut self, (x, y): &(Value, Value)) -> Option<Vec2> {
        let vector = Vec2::new(self.number(x)?.to_f32(), self.number(y)?.to_f32());
        Some(vector.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)))
    }
}
