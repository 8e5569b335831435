//! What a host adds to a level while it runs: behaviours, tags and names.
//!
//! Invariant: additions only append, so every id stays good.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sidle_format as format;
use sidle_format::{BehaviourId, CallId, CallKind, Catalog, Diagnostics, Level, TagSet};

use super::Library;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Addition {
    Behaviour(Box<str>),
    Tag(Box<str>),
    Name(Box<str>),
}

#[derive(Clone)]
pub(crate) struct RuntimeRegistry {
    /// The level before any addition.
    pub base: Level,
    pub additions: Arc<Vec<Addition>>,
    pub vocabulary: Vocabulary,
    /// For each call of each behaviour, its place in the vocabulary. One that has none has a stand-in.
    bound: Vec<Vec<Option<usize>>>,
    /// The level has changed in a way that the tables don't show yet.
    pub stale: bool,
}

impl RuntimeRegistry {
    pub fn new(base: Level, vocabulary: Vocabulary) -> Result<Self, Diagnostics> {
        let bound = vocabulary.bind(&base, 0)?;
        Ok(Self { base, additions: Arc::default(), vocabulary, bound, stale: false })
    }

    pub fn word(&self, behaviour: BehaviourId, call: CallId) -> Option<usize> {
        self.bound[behaviour.index()][call.index()]
    }

    /// An error changes nothing.
    pub fn add(&mut self, level: &mut Level, addition: Addition) -> Result<(), Diagnostics> {
        let known = level.catalog().behaviours().len();
        match &addition {
            _ if addition.is_in(level.catalog()) => return Ok(()),
            Addition::Behaviour(name) => {
                let mut grown = level.clone();
                grown.catalog_mut().require(name)?;
                self.bound.extend(self.vocabulary.bind(&grown, known)?);
                (*level, self.stale) = (grown, true);
            }
            Addition::Tag(name) => self.stale |= level.catalog_mut().require_tag(name)?.meets(LAST),
            Addition::Name(name) => drop(level.catalog_mut().name(name)),
        }

        Arc::make_mut(&mut self.additions).push(addition);
        Ok(())
    }
}

/// Until some tag takes it, this bit marks actors that have none.
const LAST: TagSet = TagSet::bit(63);

impl Addition {
    fn is_in(&self, catalog: &Catalog) -> bool {
        match self {
            Self::Behaviour(name) => catalog.behaviour_named(name).is_some(),
            Self::Tag(name) => catalog.tag_named(name).is_some(),
            Self::Name(name) => catalog.actor_named(name).is_some(),
        }
    }
}

impl Library {
    /// The tag with this name, for the [`Tags`](crate::Tags) of an entity of your own.
    ///
    /// Another level, or another version of this one, may give it another
    /// bit. The engine then rewrites the `Tags` in the world, but a copy that you keep elsewhere must
    /// be asked for again.
    ///
    /// # Errors
    /// When it would be the 65th.
    pub fn tag(&mut self, name: &str) -> Result<TagSet, Diagnostics> {
        self.add(Addition::Tag(name.into()))?;
        Ok(self.catalog().tag_named(name).unwrap_or_default())
    }

    /// The same for a tag that some file has, or that [`Self::tag`] has been asked for. It only reads.
    pub fn tag_named(&self, name: &str) -> Option<TagSet> {
        self.catalog().tag_named(name)
    }

    /// Whether it is the same version of the same level as another, with at least the same additions.
    pub(crate) fn has_ids_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.registry, &other.registry);
        Arc::ptr_eq(ours, theirs)
            || (ours.base.is_clone_of(&theirs.base)
                && ours.additions.starts_with(&theirs.additions))
    }

    pub(crate) fn add(&mut self, addition: Addition) -> Result<(), Diagnostics> {
        match addition.is_in(self.catalog()) {
            true => Ok(()),
            false => Arc::make_mut(&mut self.registry).add(&mut self.level, addition),
        }
    }
}

/// The kind and the name of each word.
#[derive(Clone, Default)]
pub(crate) struct Vocabulary(pub Vec<(CallKind, Box<str>)>);

impl Vocabulary {
    pub fn find(&self, kind: CallKind, name: &str) -> Option<usize> {
        self.0.iter().position(|known| known.0 == kind && &*known.1 == name)
    }

    /// Finds the word for each call of each behaviour but the first `known`.
    pub fn bind(
        &self,
        level: &Level,
        known: usize,
    ) -> Result<Vec<Vec<Option<usize>>>, Diagnostics> {
        let (catalog, mut faults) = (level.catalog(), Vec::new());
        let mut bind = |call: &format::Call| {
            let word = self.find(call.kind, &call.name);
            let is_unknown = word.is_none() && level.stand_ins().is_none();
            faults.extend(is_unknown.then(|| self.unknown(call)));
            word
        };
        let calls = catalog.behaviours().skip(known).map(|(_, behaviour)| &behaviour.uses.calls);
        let bound = calls.map(|calls| calls.iter().map(&mut bind).collect()).collect();
        Diagnostics::check(faults).map(|()| bound)
    }

    fn unknown(&self, call: &format::Call) -> format::Diagnostic {
        let kind = call.kind;
        let alike = self.0.iter().filter(|word| word.0 == call.kind);
        (call.place.error(format!("this program has no custom {kind} `{}`", call.name)))
            .hint(format!("a game registers it with `add_{kind}`, before it loads the file; a replay stands in for the game with `custom: {{}}`"))
            .suggest(&call.name, alike.map(|word| &*word.1))
    }
}
