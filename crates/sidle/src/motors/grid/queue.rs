//! Lines up, in actor order, just those whose step is due, from tables that are thoroughly interleaved.

use crate::model::{ActorId, RowMask};

#[derive(Default)]
pub(super) struct StepQueue {
    /// Who is in line, 64 ids at a time.
    waiting: Vec<RowMask>,
    /// By id, the table and the row of each.
    places: Vec<(u32, u32)>,
}

impl StepQueue {
    /// Makes room for so many ids.
    pub fn expect(&mut self, ids: usize) {
        self.waiting.resize(ids.div_ceil(RowMask::ROWS), RowMask::NONE);
        self.places.resize(ids, (0, 0));
    }

    #[inline]
    pub fn add(&mut self, id: ActorId, table: usize, row: usize) {
        if let Some(place) = self.places.get_mut(id.index()) {
            *place = (table as u32, row as u32);
            self.waiting[id.index() / RowMask::ROWS] |= RowMask::only(id.index() % RowMask::ROWS);
        }
    }

    /// Visits each table and row, and leaves the line empty.
    #[inline]
    pub fn take(&mut self, mut visit: impl FnMut(usize, usize)) {
        for (waiting, places) in self.waiting.iter_mut().zip(self.places.chunks(RowMask::ROWS)) {
            for (table, row) in std::mem::replace(waiting, RowMask::NONE).map(|id| places[id]) {
                visit(table as usize, row as usize);
            }
        }
    }
}
