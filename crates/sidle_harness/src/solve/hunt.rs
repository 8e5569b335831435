//! One search from one start, a batch at a time.
//!
//! Invariant: the order of the search doesn't depend on how many threads do it. Batches are
//! chosen, and their results taken in, by one thread.

use rayon::prelude::*;
use sidle::{Diagnostics, Level, Snapshot};

use super::Win;
use super::aim::Aim;
use super::frontier::Frontier;
use super::scout::{Expansion, Scout};
use super::tree::Tree;
use crate::pool::Pool;

/// What the hunts of one level share.
pub(super) struct Party<'a> {
    pub level: &'a Level,
    pub aim: Aim,
    pub scouts: Pool<Scout>,
    pub is_late: &'a (dyn Fn() -> bool + Sync),
}

pub(super) enum Progress {
    Going,
    Won(Win),
    /// No state is left to try. Unless it `is_exact`, only a sample of the inputs was.
    Spent {
        is_exact: bool,
    },
}

pub(super) struct Hunt {
    tree: Tree,
    frontier: Frontier,
    is_exact: bool,
}

impl Hunt {
    /// It keeps up to so many bytes of snapshots.
    pub fn new(start: Snapshot, fork_budget: usize) -> Self {
        Self { tree: Tree::new(start, fork_budget), frontier: Frontier::default(), is_exact: true }
    }

    pub fn states(&self) -> usize {
        self.tree.len()
    }

    /// Apart from its snapshots.
    pub fn bytes(&self) -> usize {
        self.tree.table_bytes() + self.frontier.bytes()
    }

    /// Once the party is late, states may be lost, so it must not be called again.
    pub fn advance(&mut self, party: &Party) -> Result<Progress, Diagnostics> {
        let (Self { tree, frontier, is_exact }, Party { level, aim, scouts, is_late }) =
            (self, party);
        // Small batches keep a young search on its best lead, and large ones keep cores busy.
        let batch = frontier.take((tree.len() / 1024).clamp(8, 1024).min(tree.room_for_forks()));
        if batch.is_empty() {
            return Ok(Progress::Spent { is_exact: *is_exact });
        }
        let expand = |&task| {
            scouts.lend(|| Scout::new(level), |scout| scout.expand(task, tree, aim, is_late))
        };
        let expansions: Vec<Expansion> = batch.par_iter().map(expand).collect::<Result<_, _>>()?;
        let wins = (batch.iter().zip(&expansions))
            .filter_map(|(task, expansion)| Some((task.node, expansion.win.as_ref()?)));
        if let Some((node, last)) = wins.min_by_key(|(_, last)| last.end) {
            return Ok(Progress::Won(Win {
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
                    frontier.add(node, child.niche);
                }
            }
            if let Some(fork) = expansion.fork.filter(|_| tree.len() > before) {
                tree.keep_fork(task.node, fork);
            }
        }
        Ok(Progress::Going)
    }
}
