//! A counting sort that keeps its buffers.

use std::ops::Range;

/// Items grouped by a small key, each group in the order given.
#[derive(Default)]
pub(super) struct Buckets<T> {
    items: Vec<T>,
    starts: Vec<u32>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Replaces the contents. Every key is below `count`.
    #[inline]
    pub fn fill(&mut self, count: usize, keyed: impl ExactSizeIterator<Item = (u32, T)> + Clone) {
        self.starts.clear();
        self.starts.resize(count + 2, 0);
        self.items.resize(keyed.len(), T::default());
        let (starts, items) = (&mut self.starts[..], &mut self.items[..]);
        // Counted two places on, and advanced one place on, each start ends up in its own place.
        keyed.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        for (key, item) in keyed {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
    }

    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where the items with these keys are.
    #[inline]
    pub fn span(&self, keys: Range<usize>) -> Range<usize> {
        self.starts[keys.start] as usize..self.starts[keys.end] as usize
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.span(key..key + 1)]
    }
}
