//! Headings, conditions and actions that a host adds.

use bevy_ecs::prelude::*;
use glam::Vec2;
use rustc_hash::FxHashMap;
use sidle_format::CallId;

/// What the host's headings and conditions gave, for the phase at hand. A condition that holds has an entry.
#[derive(Resource, Default)]
pub(crate) struct Answers(FxHashMap<(Entity, CallId), Vec2>);

impl Answers {
    pub fn holds(&self, actor: Entity, call: CallId) -> bool {
        self.0.contains_key(&(actor, call))
    }

    pub fn heading(&self, actor: Entity, call: CallId) -> Vec2 {
        self.0.get(&(actor, call)).copied().unwrap_or_default()
    }
}
