//! How the behaviours of a level bear on one another.

use sidle_format::{Behaviour, BehaviourId, Catalog, TagSet};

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
    /// For each behaviour, a further such bit or none. It tells those who feel something from others
    /// with their tags who don't, whose meetings then needn't be reported.
    marks: Vec<TagSet>,
    pub all_marks: TagSet,
}

/// The most bits that go to `marks`, since each may take more bytes of the palette.
const MARKS: usize = 4;

fn tags_of(behaviour: &Behaviour) -> TagSet {
    behaviour.states.iter().map(|state| state.tags).collect()
}

fn marks(catalog: &Catalog, guests: TagSet) -> Vec<TagSet> {
    let is_spare = |&bit: &TagSet| !bit.meets(guests) && catalog.tag_names(bit).next().is_none();
    let mut spare = (63 - MARKS..63).map(TagSet::bit).filter(is_spare);
    // For each tag, what all who have it feel.
    let mut common = [TagSet::ALL; 64];
    for (_, it) in catalog.behaviours() {
        tags_of(it).indexes().for_each(|tag| common[tag] = common[tag] & it.noticed_touches());
    }
    let many: TagSet = catalog.behaviours().map(|(_, it)| tags_of(it)).collect();
    let many = many.without(TagSet::PLAYER);
    let mut given = Vec::<(TagSet, TagSet)>::new();
    let mark = |(_, behaviour): (_, &Behaviour)| {
        let felt = behaviour.noticed_touches();
        let stands_out = |tag: usize| felt.without(common[tag]).meets(many);
        if !tags_of(behaviour).indexes().any(stands_out) {
            return TagSet::NONE;
        }
        if given.iter().all(|known| known.0 != felt) {
            given.push((felt, spare.next().unwrap_or_default()));
        }
        given.iter().filter(|known| known.0 == felt).map(|known| known.1).collect()
    };
    catalog.behaviours().map(mark).collect()
}

impl TagRelations {
    pub fn of(catalog: &Catalog, guests: TagSet) -> Self {
        let untagged = Some(TagSet::bit(63))
            .filter(|&last| catalog.tag_names(last).next().is_none())
            .unwrap_or_default();
        let marks = marks(catalog, guests);
        let mut relations = Self {
            feels: [TagSet::NONE; 64],
            felt_by: [TagSet::NONE; 64],
            bodies: guests,
            pushed: catalog.behaviours().map(|(_, behaviour)| behaviour.pushes()).collect(),
            tail_feels: TagSet::NONE,
            untagged,
            all_marks: marks.iter().copied().collect(),
            marks,
        };
        for (id, behaviour) in catalog.behaviours() {
            let tags: TagSet =
                behaviour.states.iter().map(|state| relations.findable(id, state.tags)).collect();
            let own =
                Some(relations.marks[id.index()]).filter(|&it| it != TagSet::NONE).unwrap_or(tags);
            own.indexes().for_each(|tag| relations.feels[tag] |= behaviour.noticed_touches());
            behaviour.noticed_touches().indexes().for_each(|tag| relations.felt_by[tag] |= own);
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

    /// The tags by which the motors know an actor that has these.
    pub fn findable(&self, behaviour: BehaviourId, tags: TagSet) -> TagSet {
        self.marks[behaviour.index()] | if tags == TagSet::NONE { self.untagged } else { tags }
    }
}
