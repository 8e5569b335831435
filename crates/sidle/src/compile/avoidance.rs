//! Which bodies steer round others, and whom their paths go round.

use rustc_hash::FxHashSet;
use sidle_format::{Heading, Move, TagSet};

use super::Mode;

/// Whether it is `Path`, at least in some branch of an `If`.
pub(super) fn may_be_path(heading: &Heading) -> bool {
    match heading {
        Heading::If(_, then, otherwise) => may_be_path(then) || may_be_path(otherwise),
        _ => matches!(heading, Heading::Path(_)),
    }
}

/// Marks the modes that [detour](Mode::detours) and their [obstacles](Mode::is_obstacle), and gives the tags of those.
/// All who detour share one map, so an obstacle must block them all. A player is none, being what most make for.
pub(super) fn assign_detours(modes: &mut [Mode]) -> TagSet {
    let stands = |mode: &Mode| {
        matches!(*mode.movement, Move::Stand { .. })
            && !mode.stamp.tags.meets(TagSet::PLAYER | TagSet::WALL)
    };
    let standing: TagSet = modes.iter().filter(|it| stands(it)).map(|it| it.stamp.tags).collect();
    let mut blocked_by = FxHashSet::default();
    for mode in modes.iter_mut().filter(|mode| mode.avoids) {
        mode.detours = mode.blocked_by.meets(standing)
            && mode.blocked_by.meets(TagSet::WALL)
            && !mode.stamp.tags.meets(TagSet::WALL);
        blocked_by.extend(mode.detours.then_some(mode.blocked_by));
    }
    for mode in modes.iter_mut().filter(|mode| !blocked_by.is_empty() && stands(mode)) {
        mode.is_obstacle = blocked_by.iter().all(|&tags| mode.stamp.tags.meets(tags));
    }
    modes.iter().filter(|mode| mode.is_obstacle).map(|mode| mode.stamp.tags).collect()
}
