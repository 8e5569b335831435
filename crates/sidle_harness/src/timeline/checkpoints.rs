//! The saved states from which any tick can be reached again.
//!
//! Invariant: it keeps tick 0, and beyond that no more than its budget. When it is full it
//! forgets every other state, so those that it keeps stay evenly spread.

use sidle::{Sim, Snapshot};

pub(super) struct Checkpoints {
    /// Earliest first, each with its size.
    snapshots: Vec<(Snapshot, usize)>,
    /// In ticks.
    spacing: u32,
    budget: usize,
}

impl Checkpoints {
    pub fn new(start: &Sim, budget: usize) -> Self {
        // A save costs as much as many ticks, and in a crowd that would show as a stutter.
        let spacing = 32.max(start.level().starts().len() as u32 / 400);
        let mut checkpoints = Self { snapshots: Vec::new(), spacing, budget };
        checkpoints.offer(start);
        checkpoints
    }

    /// Keeps this state if one is due. Each tick is offered once, in order.
    pub fn offer(&mut self, sim: &Sim) {
        if !sim.run().tick().is_multiple_of(self.spacing) {
            return;
        }
        let snapshot = sim.save();
        let bytes = snapshot.bytes();
        self.snapshots.push((snapshot, bytes));

        while self.bytes() > self.budget && self.snapshots.len() > 1 {
            self.spacing = self.spacing.saturating_mul(2);
            self.snapshots.retain(|(snapshot, _)| snapshot.tick().is_multiple_of(self.spacing));
        }
    }

    pub fn forget_after(&mut self, last: u32) {
        self.snapshots.retain(|(snapshot, _)| snapshot.tick() <= last);
    }

    /// The latest state that is no later than `tick`.
    pub fn before(&self, tick: u32) -> &Snapshot {
        let after = self.snapshots.partition_point(|(snapshot, _)| snapshot.tick() <= tick);
        &self.snapshots[after - 1].0
    }

    pub fn bytes(&self) -> usize {
        self.snapshots.iter().map(|(_, bytes)| bytes).sum()
    }
}
