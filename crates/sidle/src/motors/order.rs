//! The way through the tables that visits actors in actor order.
//!
//! Invariant: order comes from actor ids alone. Despawns and a host's own components scramble
//! tables, and that must not change a replay.

use std::ops::Range;

use crate::model::ActorId;
use crate::support::simd::widest;
use crate::world::Actor;

/// Rows of one table that follow one another in actor order.
#[derive(Clone)]
pub(super) struct RowRun {
    first: ActorId,
    pub table: usize,
    pub rows: Range<usize>,
}

#[derive(Default)]
pub(super) struct Order {
    stretches: Vec<RowRun>,
    /// How many rows each table had when the stretches were found.
    lengths: Vec<usize>,
}

impl Order {
    pub fn through<T>(&mut self, tables: &[T], actors: impl Fn(&T) -> &[Actor]) -> &[RowRun] {
        let lengths = tables.iter().map(|table| actors(table).len());
        if !(lengths.eq(self.lengths.iter().copied())
            && self.ascends(|table| actors(&tables[table])))
        {
            self.find(tables.iter().map(actors));
        }
        &self.stretches
    }

    /// The same through some of the rows, each given as its id, its table and its place there.
    pub fn through_some(&mut self, rows: &[(ActorId, usize, usize)]) -> &[RowRun] {
        self.lengths.clear();
        self.stretches.clear();
        let runs =
            rows.iter().map(|&(first, table, row)| RowRun { first, table, rows: row..row + 1 });
        self.stretches.extend(runs);
        self.stretches.sort_unstable_by_key(|stretch| stretch.first);
        &self.stretches
    }

    /// Whether the stretches still visit ids in order.
    fn ascends<'a>(&self, actors: impl Fn(usize) -> &'a [Actor]) -> bool {
        let mut last = None;
        self.stretches.iter().all(|stretch| {
            let actors = &actors(stretch.table)[stretch.rows.clone()];
            // Without an early exit, this compiles to vector instructions. Ids are far below 2³¹.
            let gaps = widest(
                actors.len(),
                #[inline(always)]
                || {
                    let mut gaps = 0;
                    for (a, b) in actors.iter().zip(&actors[1..]) {
                        gaps |= b.id.0.wrapping_sub(a.id.0);
                    }
                    gaps
                },
            );
            let follows = last < Some(actors[0].id);
            last = Some(actors[actors.len() - 1].id);
            follows && gaps >> 31 == 0
        })
    }

    fn find<'a>(&mut self, tables: impl Iterator<Item = &'a [Actor]>) {
        self.lengths.clear();
        self.stretches.clear();
        for (table, actors) in tables.enumerate() {
            self.lengths.push(actors.len());
            let mut row = 0;
            for run in actors.chunk_by(|a, b| a.id.0 + 1 == b.id.0) {
                self.stretches.push(RowRun { first: run[0].id, table, rows: row..row + run.len() });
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
