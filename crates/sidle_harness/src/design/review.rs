//! Errors and warnings, gathered over several files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use sidle::format::{Behaviour, Diagnostic, Place, Source};

/// The kinds of warning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum WarningKind {
    Patrol,
    Stuck,
    State,
    Param,
    AskedParam,
    Tag,
    MisplacedTag,
    Signal,
    Name,
    Lack,
    Food,
    Ambush,
    Repeats,
    Oscillation,
    Previous,
    Limit,
    FirstFree,
    TileSpeed,
    Platform,
    Button,
}

/// A word of one behaviour, such as a state's name or a tag, that any file may give a use.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub kind: WarningKind,
    pub word: &'a str,
    pub owner: &'a Behaviour,
}

/// A [`Mention`], as it is known in every file that uses its behaviour.
#[derive(PartialEq, Eq, Hash)]
struct Topic {
    file: PathBuf,
    behaviour: Box<str>,
    kind: WarningKind,
    word: Box<str>,
}

struct Finding {
    fault: Diagnostic,
    /// What would withdraw it, if another file made use of it.
    topic: Option<Topic>,
    is_built_in_copy: bool,
}

/// What checking has found. Collect several to judge their files together: a behaviour isn't
/// blamed for a state, a param or a tag that any of them gives a use.
#[derive(Default)]
pub struct Review {
    found: Vec<Finding>,
    in_use: HashSet<Topic>,
    counts: HashMap<WarningKind, usize>,
}

impl Review {
    /// Of one kind, for one file that is checked. Placing each scans its file.
    const MOST: usize = 20;

    /// The errors, and the warnings that no file has withdrawn, each once.
    pub fn faults(self) -> Vec<Diagnostic> {
        let stands = |finding: &Finding| {
            finding.topic.as_ref().is_none_or(|topic| !self.in_use.contains(topic))
        };
        distinct(self.found.into_iter().filter(stands).map(|finding| finding.fault))
    }

    pub(super) fn is_full(&self, kind: WarningKind) -> bool {
        self.counts.get(&kind).is_some_and(|&count| count >= Self::MOST)
    }

    pub(super) fn warn(
        &mut self,
        kind: WarningKind,
        place: &Place,
        reason: String,
        remedy: String,
    ) {
        self.add(kind, None, place, reason, remedy);
    }

    /// A warning about a word at `place` in a behaviour, unless some file [uses](Self::mark_used) that word.
    pub(super) fn warn_unless_used(
        &mut self,
        mention: Mention,
        place: &Place,
        reason: String,
        remedy: String,
    ) {
        let writer = ancestry(mention.owner).find(|(_, top)| place.is_inside(top));
        self.add(mention.kind, writer.map(|writer| mention.topic(writer)), place, reason, remedy);
    }

    /// Notes that a word has a use, for this behaviour and so for those that it extends.
    pub(super) fn mark_used(&mut self, mention: Mention) {
        self.in_use.extend(ancestry(mention.owner).map(|writer| mention.topic(writer)));
    }

    /// Withdraws warnings about unchanged copies of built-in behaviours, which suit many levels.
    pub(super) fn drop_built_in_copies(&mut self) {
        self.found.retain(|finding| !finding.is_built_in_copy);
    }

    fn add(
        &mut self,
        kind: WarningKind,
        topic: Option<Topic>,
        place: &Place,
        reason: String,
        remedy: String,
    ) {
        if !place.source().is_built_in() && !self.is_full(kind) {
            *self.counts.entry(kind).or_default() += 1;
            let (fault, is_built_in_copy) =
                (place.warning(reason).hint(remedy), is_copy(place.source()));
            self.found.push(Finding { fault, topic, is_built_in_copy });
        }
    }
}

/// Each fault once, however many files led to it and however they spelt its path.
pub fn distinct(faults: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let is_new = |fault: &Diagnostic| {
        let position = fault.position().map(|at| (at.line, at.column));
        seen.insert((identity(&fault.path), position, fault.message.clone()))
    };
    faults.into_iter().filter(is_new).collect()
}

impl Mention<'_> {
    fn topic(self, (behaviour, top): (&str, &Place)) -> Topic {
        let file = identity(top.source().path());
        Topic { file, behaviour: behaviour.into(), kind: self.kind, word: self.word.into() }
    }
}

fn ancestry(behaviour: &Behaviour) -> impl Iterator<Item = (&str, &Place)> {
    let parents = behaviour.parents.iter().map(|(name, place)| (&**name, place));
    [(&*behaviour.name, &behaviour.place)].into_iter().chain(parents)
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn is_copy(source: &Source) -> bool {
    sidle_behaviours::FILES.iter().any(|(_, text)| text.lines().eq(source.text().lines()))
}

/// Faults that stand whatever other files say.
impl FromIterator<Diagnostic> for Review {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(faults: I) -> Self {
        let found =
            faults.into_iter().map(|fault| Finding { fault, topic: None, is_built_in_copy: false });
        Self { found: found.collect(), ..Self::default() }
    }
}

impl FromIterator<Review> for Review {
    fn from_iter<I: IntoIterator<Item = Review>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), |mut all, part| {
            all.found.extend(part.found);
            all.in_use.extend(part.in_use);
            all
        })
    }
}
