//! The numbers by which 0.1.1 told one version of a level's files from another.

use sidle_format::{Catalog, Level, TagSet};

use crate::support::mixer::Mixer;

pub(super) fn of_level(level: &Level) -> u64 {
    let (mut mixer, map, catalog) = (Mixer::default(), level.map(), level.catalog());
    mixer.text(level.place().source().text());
    catalog.tag_names(TagSet::ALL).for_each(|tag| mixer.text(tag));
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
        mixer.pair((start.at.x + 0.0).to_bits(), (start.at.y + 0.0).to_bits());
        let behaviour = level.templates()[start.template.index()].behaviour.id;
        mixer.pair(start.template.index() as u32, behaviour.index() as u32);
    }
    for template in level.templates() {
        mixer.words(template.param_values(catalog).iter().map(|value| value.billionths() as u64));
    }
    mixer.0
}

/// Of all but the first `known`.
pub(super) fn of_behaviours(catalog: &Catalog, known: usize) -> u64 {
    let mut mixer = Mixer::default();
    for (_, behaviour) in catalog.behaviours().skip(known) {
        mixer.text(&behaviour.name);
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
        sources.iter().for_each(|source| mixer.text(source.text()));
        mixer.pair(behaviour.body.is_cell().into(), behaviour.has_tail().into());
        mixer.pair(behaviour.params.len() as u32, behaviour.uses.memory.into());
        mixer.words(states.map(|state| state.stages.len() as u64));
    }
    mixer.0
}
