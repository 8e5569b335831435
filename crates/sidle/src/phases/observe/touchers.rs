//! Picks each actor's first toucher with a tag, and copies it as it was before Move.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::TagSet;

use crate::compile::Library;
use crate::model::{ActorCopy, ActorId, Blackboard, Location, Pose, PreviousPose, Stride, Toucher};
use crate::world::Actor;
use crate::world::profiles::Profiles;

type Other =
    (&'static Pose, Option<&'static PreviousPose>, Option<&'static Stride>, Option<&'static Actor>);

#[derive(SystemParam)]
pub(crate) struct Touchers<'w, 's> {
    others: Query<'w, 's, Other>,
    candidates: Local<'s, Vec<Candidate>>,
}

pub(crate) struct Candidate {
    of: ActorId,
    tag: TagSet,
    /// Guests have no place in actor order, and query order must not count, so their poses decide.
    rank: (ActorId, [u32; 4]),
    entity: Entity,
}

impl Touchers<'_, '_> {
    /// An actor touched `entity`, and asks for its `Toucher` with each of these tags.
    #[inline]
    pub fn offer(&mut self, of: ActorId, entity: Entity, tags: TagSet) {
        for tag in tags.indexes().map(TagSet::bit) {
            let Ok((Pose { at, facing, .. }, _, _, actor)) = self.others.get(entity) else {
                return;
            };
            let id = actor.map_or(ActorId::GUEST, |actor| actor.id);
            let rank = (id, [at.y, at.x, facing.y, facing.x].map(f32::to_bits));
            self.candidates.push(Candidate { of, tag, rank, entity });
        }
    }

    pub fn settle<'a>(
        &mut self,
        library: &Library,
        profiles: &Profiles,
        has_moved: impl Fn(Entity) -> bool,
        blackboard_of: impl Fn(Entity) -> Option<&'a Blackboard>,
        firsts: &mut Vec<Toucher>,
    ) {
        self.candidates.sort_unstable_by_key(|it| (it.of, it.tag.0, it.rank));
        self.candidates.dedup_by_key(|it| (it.of, it.tag));
        for Candidate { of, tag, rank: (id, _), entity } in self.candidates.drain(..) {
            let Ok((pose, before, stride, actor)) = self.others.get(entity) else {
                continue;
            };
            let at = match stride.filter(|_| has_moved(entity)) {
                Some(stride) => stride.previous_cell().as_vec2(),
                None => before.map_or(pose.at, |before| before.0.at),
            };
            let mode = actor.map(|actor| library.mode(actor.mode));
            let own = blackboard_of(entity).map_or(&[][..], |blackboard| &blackboard.params);
            let was = ActorCopy {
                id,
                location: Location { at, facing: pose.facing },
                speed: profiles.speed(id),
                behaviour: mode.map(|mode| mode.behaviour),
                params: mode.map(|mode| library.params(mode, own).into()).unwrap_or_default(),
            };
            if at.is_finite() && pose.is_finite() {
                firsts.push(Toucher { of, tag, was });
            }
        }
    }
}
