//! Numbers that tell one version of a level from another, the same on every platform.

use std::fmt;

use sidle_format::{Catalog, Level, TagSet};

use crate::support::mixer::Mixer;

/// Takes text in pieces, so that a large state can be summed as it is written.
pub(crate) struct Digest(Mixer);

impl Digest {
    pub fn new() -> Self {
        Self(Mixer(1))
    }

    pub fn finish(self) -> u64 {
        self.0.0
    }

    /// A checkout may change line ends.
    fn text(&mut self, text: &str) {
        text.lines().for_each(|line| self.bytes(line.as_bytes()));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        self.0.words(bytes.chunks(8).map(word));
    }
}

impl fmt::Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // One at a time, so that it doesn't matter where the pieces end.
        text.bytes().for_each(|byte| self.0.word(byte.into()));
        Ok(())
    }
}

pub(crate) fn of_level(level: &Level) -> u64 {
    let (mut digest, map, catalog) = (Digest::new(), level.map(), level.catalog());
    digest.text(level.place().source().text());
    catalog.tag_names(TagSet::ALL).for_each(|tag| digest.text(tag));
    let mixer = &mut digest.0;
    mixer.words([level.seed(), level.tick_rate().into(), of_behaviours(catalog, 0)].into_iter());
    // An import, or a host, may have given these, and then the text doesn't show them.
    mixer.pair(map.size().x as u32, map.wraps().into());
    for tile in map.kinds() {
        let height = tile.height.to_bits().into();
        mixer.words([tile.tags.0, height, tile.speed.billionths() as u64].into_iter());
    }
    let word = |cells: &[u16]| cells.iter().fold(0, |word, &cell| word << 16 | u64::from(cell));
    mixer.words(map.cells().chunks(4).map(word));
    for start in level.starts() {
        mixer.vector(start.at);
        let behaviour = level.templates()[start.template.index()].behaviour.id;
        mixer.pair(start.template.index() as u32, behaviour.index() as u32);
    }
    for template in level.templates() {
        mixer.words(template.param_values(catalog).iter().map(|value| value.billionths() as u64));
    }
    digest.finish()
}

/// Of all but the first `known`.
pub(crate) fn of_behaviours(catalog: &Catalog, known: usize) -> u64 {
    let mut digest = Digest::new();
    for (_, behaviour) in catalog.behaviours().skip(known) {
        digest.text(&behaviour.name);
        // Its parts may come from the files that it extends.
        let states = behaviour.states.iter();
        let stages = states.clone().flat_map(|state| &state.stages).map(|stage| &stage.place);
        let rules = states.clone().flat_map(|state| &state.rules).chain(&behaviour.rules);
        let params = behaviour.params.iter().map(|param| &param.place);
        let places = stages.chain(rules.map(|rule| &rule.place)).chain(params);
        let mut sources: Vec<_> = places.chain([&behaviour.place]).map(|at| at.source()).collect();
        sources.dedup_by_key(|source| source.text().as_ptr());
        // A level's own file, which may be huge, is summed once and not for each behaviour in it.
        sources.retain(|source| source.text().len() < 1 << 20);
        sources.iter().for_each(|source| digest.text(source.text()));
        digest.0.pair(behaviour.body.is_cell().into(), behaviour.has_tail().into());
        digest.0.pair(behaviour.params.len() as u32, behaviour.uses.memory.into());
        digest.0.words(states.map(|state| state.stages.len() as u64));
    }
    digest.finish()
}
