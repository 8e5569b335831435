//! How the behaviours of a level bear on one another.

use sidle_format::{Catalog, TagSet};

pub(crate) struct TagRelations {
    /// For each tag, all that those who have it ask `Touches` about.
    feels: [TagSet; 64],
    /// For each tag, the tags of those who ask `Touches` about it.
    felt_by: [TagSet; 64],
    /// The tags that bodies, their segments and guests may have.
    pub bodies: TagSet,
    /// The tags that some step pushes.
    pub pushed: TagSet,
    /// The tags that some `TailTouches` asks about.
    pub tail_feels: TagSet,
    /// A bit that no file uses, by which an actor with no tags can still be found.
    untagged: TagSet,
}

impl TagRelations {
    pub fn of(catalog: &Catalog, guests: TagSet) -> Self {
        let untagged = Some(TagSet::bit(63))
            .filter(|&last| catalog.tag_names(last).next().is_none())
            .unwrap_or_default();
        let mut relations = Self {
            feels: [TagSet::NONE; 64],
            felt_by: [TagSet::NONE; 64],
            bodies: guests,
            pushed: catalog.behaviours().map(|(_, behaviour)| behaviour.pushes()).collect(),
            tail_feels: TagSet::NONE,
            untagged,
        };
        for (_, behaviour) in catalog.behaviours() {
            let tags: TagSet =
                behaviour.states.iter().map(|state| relations.findable(state.tags)).collect();
            tags.indexes().for_each(|tag| relations.feels[tag] |= behaviour.noticed_touches());
            behaviour.noticed_touches().indexes().for_each(|tag| relations.felt_by[tag] |= tags);
            relations.tail_feels |= behaviour.noticed_tail_touches();
            if !behaviour.body.motor().occupies_cells() {
                relations.bodies |=
                    tags | if behaviour.has_tail() { TagSet::TAIL } else { TagSet::NONE };
            }
        }
        for tag in TagSet::TAIL.indexes() {
            relations.feels[tag] |= relations.tail_feels;
        }
        for tag in relations.tail_feels.indexes() {
            relations.felt_by[tag] |= TagSet::TAIL;
        }
        relations
    }

    /// The tags whose meetings with a segment someone asks about.
    pub fn segment_partners(&self) -> TagSet {
        self.felt_by(TagSet::TAIL) | self.tail_feels
    }

    /// All that actors with these tags may ask `Touches` about.
    pub fn feels(&self, tags: TagSet) -> TagSet {
        tags.indexes().map(|tag| self.feels[tag]).collect()
    }

    /// The tags of whoever asks `Touches` about these.
    pub fn felt_by(&self, tags: TagSet) -> TagSet {
        tags.indexes().map(|tag| self.felt_by[tag]).collect()
    }

    pub fn findable(&self, tags: TagSet) -> TagSet {
        if tags == TagSet::NONE { self.untagged } else { tags }
    }
}
