//! A list that is gathered afresh on every tick, and seldom changes.

pub(crate) struct Listing<T> {
    /// What was last gathered, and room to gather again.
    listed: Vec<T>,
    spare: Vec<T>,
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self { listed: Vec::new(), spare: Vec::new() }
    }
}

impl<T: PartialEq> Listing<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// Takes what `gather` lists, and gives it back if it differs from the last.
    pub fn replace(&mut self, gather: impl FnOnce(&mut Vec<T>)) -> Option<&[T]> {
        self.spare.clear();
        gather(&mut self.spare);
        if self.spare == self.listed {
            return None;
        }
        std::mem::swap(&mut self.spare, &mut self.listed);
        Some(&self.listed)
    }
}
