//! A best-first search from one start, a batch of states at a time.
//!
//! Invariant: the order of the search doesn't depend on how many threads do it. Batches are
//! chosen, and their results taken in, by one thread.

use rayon::prelude::*;
use sidle::{Diagnostics, Level, Snapshot};

use super::Win;
use super::expander::{Expander, Expansion};
use super::frontier::Frontier;
use super::goal::Goal;
use super::tree::Tree;
use crate::pool::Pool;

/// What the searches of one level share.
pub(super) struct SearchContext<'a> {
    pub level: &'a Level,
    pub goal: Goal,
    pub expanders: Pool<Expander>,
    pub is_late: &'a (dyn Fn() -> bool + Sync),
}

pub(super) enum SearchStatus {
    Going,
    Won(Win),
    /// No state is left to try. Unless it `is_exact`, only a sample of the inputs was.
    Exhausted {
        is_exact: bool,
    },
}

pub(super) struct BestFirstSearch {
    tree: Tree,
    frontier: Frontier,
    is_exact: bool,
}

impl BestFirstSearch {
    /// It keeps up to so many bytes of snapshots.
    pub fn new(start: Snapshot, checkpoint_budget: usize) -> Self {
        Self {
            tree: Tree::new(start, checkpoint_budget),
            frontier: Frontier::default(),
            is_exact: true,
        }
    }

    pub fn states(&self) -> usize {
        self.tree.len()
    }

    /// Apart from its snapshots.
    pub fn bytes(&self) -> usize {
        self.tree.table_bytes() + self.frontier.bytes()
    }

    /// Once time is up, states may be lost, so it must not be called again.
    pub fn advance(&mut self, context: &SearchContext) -> Result<SearchStatus, Diagnostics> {
        let (Self { tree, frontier, is_exact }, SearchContext { level, goal, expanders, is_late }) =
            (self, context);
        // Small batches keep a young search on its best states, and large ones keep cores busy.
        let batch =
            frontier.take((tree.len() / 1024).clamp(8, 1024).min(tree.room_for_checkpoints()));
        if batch.is_empty() {
            return Ok(SearchStatus::Exhausted { is_exact: *is_exact });
        }
        let expand = |&task| {
            expanders.lend(
                || Expander::new(level),
                |expander| expander.expand(task, tree, goal, is_late),
            )
        };
        let expansions: Vec<Expansion> = batch.par_iter().map(expand).collect::<Result<_, _>>()?;
        let wins = (batch.iter().zip(&expansions))
            .filter_map(|(task, expansion)| Some((task.node, expansion.win.as_ref()?)));
        if let Some((node, last)) = wins.min_by_key(|(_, last)| last.end) {
            return Ok(SearchStatus::Won(Win {
                inputs: tree.inputs_through(node, last),
                end: last.end,
            }));
        }
        for (task, expansion) in batch.into_iter().zip(expansions) {
            *is_exact &= !expansion.is_sample;
            if expansion.has_more {
                frontier.come_back_to(task.node);
            }
            let before = tree.len();
            for child in expansion.children {
                if let Some(node) = tree.add(task.node, child.edge, child.key) {
                    frontier.add(node, child.class);
                }
            }
            if let Some(checkpoint) = expansion.checkpoint.filter(|_| tree.len() > before) {
                tree.keep_checkpoint(task.node, checkpoint);
            }
        }
        Ok(SearchStatus::Going)
    }
}
