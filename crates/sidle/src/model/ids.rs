//! Indexes into the roster and the compiled tables.

/// A place in actor order. A level's own actors have the index of their start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ActorId(pub u32);

impl ActorId {
    /// Sorts after every actor: what a host's own entities get.
    pub const GUEST: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ModeId(u32);

impl ModeId {
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
