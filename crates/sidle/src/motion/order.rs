//! The way through the tables that visits actors in actor order.
//!
//! Invariant: order comes from actor ids alone. Despawns and a host's own components scramble
//! tables, and that must not change a replay.

use std::ops::Range;

use crate::actor::{Actor, ActorId};

/// Rows of one table that follow one another in actor order.
#[derive(Clone)]
pub(super) struct Stretch {
    first: ActorId,
    pub table: usize,
    pub rows: Range<usize>,
}

#[derive(Default)]
pub(super) struct Order {
    stretches: Vec<Stretch>,
    /// The ids in each table when the stretches were found.
    tables: Vec<Vec<ActorId>>,
}

impl Order {
    pub fn through<'a>(
        &mut self,
        tables: impl ExactSizeIterator<Item = &'a [Actor]> + Clone,
    ) -> &[Stretch] {
        // Without an early exit, this compiles to vector instructions.
        let same = |(actors, ids): (&[Actor], &Vec<ActorId>)| {
            actors.len() == ids.len()
                && actors
                    .iter()
                    .zip(ids)
                    .fold(0, |differs, (actor, id)| differs | (actor.id.0 ^ id.0))
                    == 0
        };
        if tables.len() != self.tables.len() || !tables.clone().zip(&self.tables).all(same) {
            self.find(tables);
        }
        &self.stretches
    }

    fn find<'a>(&mut self, tables: impl ExactSizeIterator<Item = &'a [Actor]>) {
        self.tables.resize_with(tables.len(), Vec::new);
        self.stretches.clear();
        for (table, (actors, ids)) in tables.zip(&mut self.tables).enumerate() {
            ids.clear();
            ids.extend(actors.iter().map(|actor| actor.id));
            let mut row = 0;
            for run in ids.chunk_by(|a, b| a.0 + 1 == b.0) {
                self.stretches.push(Stretch { first: run[0], table, rows: row..row + run.len() });
                row += run.len();
            }
        }
        self.stretches.sort_unstable_by_key(|stretch| stretch.first);
        self.stretches.dedup_by(|next, last| {
            let joins = next.table == last.table && next.rows.start == last.rows.end;
            last.rows.end = if joins { next.rows.end } else { last.rows.end };
            joins
        });
    }
}
