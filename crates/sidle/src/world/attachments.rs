//! The order in which attached bodies move: each after those that its target names.
//!
//! Invariant: Decide works it out afresh, from actor ids alone.

use bevy_ecs::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::model::ActorId;

/// A body that the engine moves by `Attach` in this tick.
pub(crate) struct Attached {
    pub entity: Entity,
    pub id: ActorId,
    /// The actors that its target names.
    pub anchors: SmallVec<[Entity; 2]>,
}

#[derive(Default)]
pub(crate) struct Attachments {
    /// In the order in which they move.
    order: Vec<Entity>,
    /// For each, the actor at the top of its chain, which moves by itself, if there is one.
    roots: FxHashMap<Entity, Option<Entity>>,
    /// Those that are still to be visited.
    waiting: FxHashMap<Entity, usize>,
    /// A chain that is being followed, each with how many of its anchors have been.
    stack: Vec<(usize, usize)>,
}

impl Attachments {
    /// A depth-first topological sort. In a cycle, the one that closes it comes first.
    pub fn sort(&mut self, bodies: &mut [Attached]) {
        let Self { order, roots, waiting, stack } = self;
        order.clear();
        roots.clear();
        bodies.sort_unstable_by_key(|body| body.id);
        waiting.extend(bodies.iter().enumerate().map(|(index, body)| (body.entity, index)));
        for first in bodies.iter() {
            stack.extend(waiting.remove(&first.entity).map(|index| (index, 0)));
            while let Some((index, followed)) = stack.pop() {
                let Attached { entity, ref anchors, .. } = bodies[index];
                if let Some(anchor) = anchors.get(followed) {
                    roots.insert(entity, None);
                    stack.push((index, followed + 1));
                    stack.extend(waiting.remove(anchor).map(|index| (index, 0)));
                } else {
                    let root =
                        |anchor: &Entity| roots.get(anchor).copied().unwrap_or(Some(*anchor));
                    let root = anchors.first().and_then(root);
                    roots.insert(entity, root);
                    order.push(entity);
                }
            }
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn order(&self) -> &[Entity] {
        &self.order
    }

    #[inline]
    pub fn has(&self, entity: Entity) -> bool {
        !self.is_empty() && self.roots.contains_key(&entity)
    }

    pub fn root_of(&self, entity: Entity) -> Option<Entity> {
        *self.roots.get(&entity)?
    }
}
