//! The actors of each behaviour, so that a door or a player is found without a pass over the crowd.

use sidle_format::BehaviourId;

use crate::compile::{Library, Mode};
use crate::model::ActorId;

/// By behaviour. An id stays listed until [`Self::retain`], though its actor may have gone.
#[derive(Default)]
pub(super) struct Census(Vec<Vec<ActorId>>);

impl Census {
    #[inline]
    pub fn add(&mut self, behaviour: BehaviourId, id: ActorId) {
        if self.0.len() <= behaviour.index() {
            self.0.resize_with(behaviour.index() + 1, Vec::new);
        }
        self.0[behaviour.index()].push(id);
    }

    /// `keep` may also change an id.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut ActorId) -> bool) {
        self.0.iter_mut().for_each(|ids| ids.retain_mut(&mut keep));
    }

    /// Those of each behaviour that has a `wanted` mode, unless they are more than so many.
    pub fn at_most(
        &self,
        most: usize,
        library: &Library,
        wanted: impl Fn(&Mode) -> bool + Clone,
    ) -> Option<impl Iterator<Item = ActorId>> {
        let lists = self.0.iter().enumerate().filter(move |(behaviour, ids)| {
            !ids.is_empty() && library.modes_of(BehaviourId::new(*behaviour)).iter().any(&wanted)
        });
        let count: usize = lists.clone().map(|(_, ids)| ids.len()).sum();
        (count <= most).then(|| lists.flat_map(|(_, ids)| ids).copied())
    }
}
