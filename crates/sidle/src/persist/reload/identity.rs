//! Which actor of one version of a level is which of the next.

use glam::IVec2;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sidle_format::{Level, cell_of};

/// What makes an actor the same one in two versions of a level.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Named(&'a str, u32),
    Placed(&'a str, IVec2),
}

fn identity(level: &Level, index: usize) -> Identity<'_> {
    let start = &level.starts()[index];
    let template = &level.templates()[start.template.index()];
    match template.named {
        true => Identity::Named(level.catalog().stem(start.name.stem), start.name.ordinal),
        false => Identity::Placed(&template.behaviour.text, cell_of(start.at)),
    }
}

/// For each of the new level's starts, its index in the old one. Those with one identity pair off in order.
pub(super) fn earlier_starts<'a>(
    old: &'a Level,
    new: &'a Level,
) -> impl Iterator<Item = Option<usize>> + 'a {
    let (before, after) = (old.starts().len(), new.starts().len());
    // Most edits leave the cast as it was, and then nobody need be looked up.
    let same =
        (0..before.min(after)).take_while(|&at| identity(old, at) == identity(new, at)).count();
    let mut first = FxHashMap::with_capacity_and_hasher(before - same, FxBuildHasher);
    let mut next = vec![None; before - same];
    for index in (same..before).rev() {
        next[index - same] = first.insert(identity(old, index), Some(index)).flatten();
    }
    let others = (same..after).map(move |index| {
        let slot = first.get_mut(&identity(new, index))?;
        std::mem::replace(slot, next[(*slot)? - same])
    });
    (0..same).map(Some).chain(others)
}
