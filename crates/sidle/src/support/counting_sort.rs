//! A counting sort that keeps its buffers.

use std::ops::Range;

/// Where each key's items are, in a list that is sorted by key.
#[derive(Default)]
pub(crate) struct KeyRanges {
    starts: Vec<u32>,
}

impl KeyRanges {
    /// Has each item `put` in its place, those of one key in the order given. Every key is below `count`.
    #[inline(always)]
    pub fn sort<T>(
        &mut self,
        count: usize,
        keyed: impl Iterator<Item = (u32, T)> + Clone,
        mut put: impl FnMut(usize, T),
    ) {
        self.starts.clear();
        self.starts.resize(count + 2, 0);
        let starts = &mut self.starts[..];
        // Counted two places on, and advanced one place on, each start ends up in its own place.
        for (key, _) in keyed.clone() {
            starts[key as usize + 2] += 1;
        }
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        for (key, item) in keyed {
            let next = &mut starts[key as usize + 1];
            put(*next as usize, item);
            *next += 1;
        }
    }

    /// Where the items with these keys are.
    #[inline(always)]
    pub fn of(&self, keys: Range<usize>) -> Range<usize> {
        self.starts[keys.start] as usize..self.starts[keys.end] as usize
    }
}

/// Items grouped by a small key, each group in the order given.
#[derive(Default)]
pub(crate) struct Buckets<T> {
    items: Vec<T>,
    spans: KeyRanges,
}

impl<T: Copy + Default> Buckets<T> {
    /// Replaces the contents. Every key is below `count`.
    #[inline]
    pub fn fill(&mut self, count: usize, keyed: impl ExactSizeIterator<Item = (u32, T)> + Clone) {
        self.items.resize(keyed.len(), T::default());
        let items = &mut self.items[..];
        self.spans.sort(count, keyed, |place, item| items[place] = item);
    }

    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.spans.of(key..key + 1)]
    }
}
