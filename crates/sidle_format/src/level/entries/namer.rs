//! Gives each actor a name of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ActorEntries;
use crate::link::Faults;
use crate::{ActorName, Catalog, StemId};

/// Numbers the actors of each stem, passing over the names that the level gives.
#[derive(Default)]
pub(super) struct Namer {
    given: FxHashSet<ActorName>,
    /// For each entry, whether it has a given name that no actor has taken yet.
    unused: Vec<bool>,
    last: FxHashMap<StemId, u32>,
}

impl Namer {
    /// Sets the given names aside, and refuses one that is given twice.
    pub fn new(cast: &ActorEntries, catalog: &Catalog, faults: &mut Faults) -> Self {
        let mut namer = Self { unused: vec![false; cast.entries.len()], ..Self::default() };
        for (index, entry) in cast.entries.iter().enumerate() {
            namer.unused[index] = cast.templates[entry.template.index()].named;
            if namer.unused[index] && !namer.given.insert(entry.name) {
                let name = catalog.actor_name(entry.name);
                faults.add(|| {
                    cast.origins
                        .entry(index)
                        .field("name")
                        .error(format!("duplicate name `{name}`"))
                        .hint("each actor needs a name of its own")
                });
            }
        }
        namer
    }

    pub fn next(&mut self, entry: usize, name: ActorName) -> ActorName {
        if std::mem::take(&mut self.unused[entry]) {
            return name;
        }
        let ordinal = self.last.entry(name.stem).or_default();
        loop {
            *ordinal += 1;
            let numbered = ActorName { ordinal: *ordinal, ..name };
            if !self.given.contains(&numbered) {
                return numbered;
            }
        }
    }
}
