//! Finds a spawned actor by its name.

use sidle_format::ActorName;

use crate::model::ActorId;

/// For each stem, ordinals in ascending order, each with the last actor to have had it. Spawns come
/// in that order, so one is added at the end, and costs nothing when it goes.
#[derive(Default)]
pub(super) struct SpawnNames(Vec<Vec<(u32, ActorId)>>);

impl SpawnNames {
    #[inline]
    pub fn insert(&mut self, ActorName { stem, ordinal }: ActorName, id: ActorId) {
        if self.0.len() <= stem.index() {
            self.0.resize_with(stem.index() + 1, Vec::new);
        }
        let names = &mut self.0[stem.index()];
        if names.last().is_none_or(|last| last.0 < ordinal) {
            return names.push((ordinal, id));
        }
        match names.binary_search_by_key(&ordinal, |name| name.0) {
            Ok(place) => names[place].1 = id,
            Err(place) => names.insert(place, (ordinal, id)),
        }
    }

    /// That actor may have gone.
    pub fn get(&self, ActorName { stem, ordinal }: ActorName) -> Option<ActorId> {
        let names = self.0.get(stem.index())?;
        Some(names[names.binary_search_by_key(&ordinal, |name| name.0).ok()?].1)
    }

    /// `keep` may change the id.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut ActorId) -> bool) {
        self.0.iter_mut().for_each(|names| names.retain_mut(|(_, id)| keep(id)));
    }
}
