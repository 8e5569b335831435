//! Keeps the player in view.

use bevy_ecs::entity::Entity;
use sidle::format::ActorName;
use sidle::{ActorView, IVec2, Sim, TagSet};

use crate::Viewport;

/// A viewport that follows the first player, or else the first actor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Camera {
    viewport: Viewport,
    /// With its name, since after a restart the entity may be somebody else.
    subject: Option<(Entity, ActorName)>,
}

impl Camera {
    /// Whom it follows. It searches only when the last one has gone.
    pub fn subject<'a>(&self, sim: &'a Sim) -> Option<ActorView<'a>> {
        let mut states =
            sim.level().catalog().behaviours().flat_map(|(_, behaviour)| &behaviour.states);
        if !states.any(|state| state.tags.meets(TagSet::PLAYER)) {
            return sim.actors().next();
        }
        let known = self.subject.and_then(|(entity, name)| {
            ActorView::of(sim.world(), entity).filter(|actor| actor.key() == name)
        });
        known.filter(ActorView::is_player).or_else(|| sim.actors().find(ActorView::is_player))
    }

    /// At most `size` cells with the subject among them. With nobody to follow, it stays where it is.
    pub fn follow(&mut self, sim: &Sim, size: IVec2) -> Viewport {
        let subject = self.subject(sim);
        let middle = self.viewport.first + self.viewport.size / 2;
        let at = subject.map_or(middle.as_vec2(), |actor| actor.pose().at);
        self.subject = subject.map(|actor| (actor.entity(), actor.key()));
        self.viewport = self.viewport.following(at, size, sim.level().map());
        self.viewport
    }
}
