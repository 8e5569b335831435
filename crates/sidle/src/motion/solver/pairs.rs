//! A list of pairs that can be added to without a branch on each.

#[derive(Default)]
pub(super) struct Pairs {
    /// Only the first `len` count. The rest is room to write ahead.
    room: Vec<[u32; 2]>,
    len: usize,
}

impl Pairs {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u32; 2]> {
        self.room[..self.len].get(index)
    }

    pub fn push(&mut self, [one, other]: [u32; 2]) {
        self.push_some(one, &[other; 4], 1);
    }

    /// Pairs `one` with those of four `others` whose bits are set in `chosen`.
    #[inline(always)]
    pub fn push_some(&mut self, one: u32, others: &[u32], chosen: u32) {
        if self.room.len() < self.len + 4 {
            self.grow();
        }
        let (room, mut added) = (&mut self.room[self.len..self.len + 4], 0);
        for (lane, &other) in others[..4].iter().enumerate() {
            room[added % 4] = [one, other];
            added += (chosen >> lane & 1) as usize;
        }
        self.len += added;
    }

    #[cold]
    fn grow(&mut self) {
        self.room.resize(self.len * 2 + 4, [0; 2]);
    }
}
