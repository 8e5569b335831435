//! Sorts out at load the bodies that collide with no other body, and so may skip the solver.

use sidle_format::{Motor, TagSet};

use super::Mode;
use super::relations::TagRelations;

/// What such bodies are to others, and others to them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FlierKind {
    pub tags: TagSet,
    pub blocked_by: TagSet,
    /// The tags of those with whom a meeting is reported.
    pub partners: TagSet,
}

impl FlierKind {
    /// So that a set of kinds is one word. The solver moves any others.
    pub const MOST: usize = 64;
}

/// Gives each mode its [`Mode::flier`], and lists the kinds.
pub(super) fn assign(modes: &mut [Mode], relations: &TagRelations) -> Vec<FlierKind> {
    let bodies = modes.iter().filter(|mode| !mode.motor.occupies_cells());
    let blockers: TagSet = bodies.map(|mode| mode.blocked_by).collect();
    let mut kinds = Vec::new();
    for mode in modes.iter_mut().filter(|mode| mode.motor == Motor::Disc) {
        let (tags, blocked_by) = (mode.stamp.tags, mode.blocked_by);
        if tags.meets(blockers)
            || blocked_by.meets(relations.bodies)
            || mode.has_tail
            || mode.movement.attachment().is_some()
        {
            continue;
        }
        let partners = mode.partners | relations.feels(tags);
        let kind = FlierKind { tags, blocked_by, partners };
        let index = kinds.iter().position(|&known| known == kind).unwrap_or(kinds.len());
        if index < FlierKind::MOST && !partners.meets(tags) {
            kinds.extend((index == kinds.len()).then_some(kind));
            mode.flier = 1 << index;
        }
    }
    kinds
}
