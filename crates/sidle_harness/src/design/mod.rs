//! Design warnings: what loads and runs, but can't be what its author meant.
//!
//! Invariant: a doubt is silence. Each check warns only of what it has shown, and one that runs
//! out of its [`budget`] says nothing more.

mod ambush;
mod budget;
mod food;
mod lacking;
mod motion;
mod repeats;
mod review;
mod solo;
mod terrain;
mod unprovided;
mod unused;

use sidle::Level;
use sidle::format::{Behaviour, BehaviourId, Catalog, Claim, Replay};

pub use self::review::{Review, distinct};
use crate::terms::{Words, needs_a_host};

/// A level, with what all the checks ask about it.
struct Study<'a> {
    level: &'a Level,
    /// One for each behaviour of the catalog.
    words: Vec<Words<'a>>,
    /// The behaviours that are placed, and those that they spawn.
    in_play: Vec<BehaviourId>,
    spawned: Vec<BehaviourId>,
}

impl<'a> Study<'a> {
    fn of(level: &'a Level) -> Self {
        let words: Vec<_> = level.catalog().behaviours().map(|(_, it)| Words::of(it)).collect();
        let placed = level.starts().iter().map(|start| level.behaviour_of(start));
        let (mut in_play, mut spawned) = (indexmap::IndexSet::<_>::from_iter(placed), Vec::new());
        let mut next = 0;
        while let Some(&maker) = in_play.get_index(next) {
            spawned.extend(words[maker.index()].spawns());
            in_play.extend(words[maker.index()].spawns());
            next += 1;
        }
        Self { level, words, in_play: Vec::from_iter(in_play), spawned }
    }

    fn in_play(&self) -> impl Iterator<Item = (&'a Behaviour, &Words<'a>)> {
        self.in_play.iter().map(|&id| (&self.level.catalog()[id], &self.words[id.index()]))
    }
}

/// The warnings about a level and the behaviours that it uses.
pub fn review_level(level: &Level) -> Review {
    let (study, mut review) = (Study::of(level), Review::default());
    unused::check(level.catalog(), Some(level), &mut review);
    for (behaviour, words) in study.in_play() {
        repeats::check(behaviour, words, level.catalog(), Some(&study), &mut review);
        lacking::check_behaviour(behaviour, words, &mut review);
    }
    if !needs_a_host(level.catalog()) {
        unprovided::check(&study, &mut review);
        lacking::check_level(&study, &mut review);
        let terrain = terrain::Terrain::of(&study);
        motion::check(&study, &terrain, &mut review);
        food::check(&study, &terrain, &mut review);
        ambush::check(&study, &mut review);
    }
    review.spare_the_library();
    review
}

/// The warnings that hold in any level, about the behaviours of a catalog.
pub fn review_behaviours(catalog: &Catalog) -> Review {
    let mut review = Review::default();
    unused::check(catalog, None, &mut review);
    for (_, behaviour) in catalog.behaviours() {
        let words = Words::of(behaviour);
        repeats::check(behaviour, &words, catalog, None, &mut review);
        lacking::check_behaviour(behaviour, &words, &mut review);
    }
    review
}

/// The warnings about a replay's conditions, in which a slip of the pen would make a `never` pass for ever.
pub fn review_replay(replay: &Replay) -> Review {
    let (mut words, mut review) = (Words::default(), Review::default());
    for expectation in &replay.expect {
        if let Claim::Holds(Some(probe)) = &expectation.claim {
            words.0.extend(Words::of_condition(&probe.condition, &expectation.place).0);
        }
    }
    if !words.0.is_empty() && !needs_a_host(replay.level.catalog()) {
        unprovided::check_words(&Study::of(&replay.level), &words, &mut review);
    }
    review
}
