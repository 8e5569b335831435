//! Tags as bits.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// A set of tags. The four that the engine itself knows have fixed bits; a
/// catalog hands out the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TagSet(pub u64);

impl TagSet {
    /// No tags.
    pub const NONE: Self = Self(0);
    /// Every tag.
    pub const ALL: Self = Self(u64::MAX);
    /// `"wall"`: stops sight, and by default movement.
    pub const WALL: Self = Self::bit(0);
    /// `"player"`: what the target `Player` looks for.
    pub const PLAYER: Self = Self::bit(1);
    /// `"enemy"`: what an actor is by default.
    pub const ENEMY: Self = Self::bit(2);
    /// `"tail"`: what every segment is.
    pub const TAIL: Self = Self::bit(3);

    /// The set of the tag with this index, which is below 64.
    pub const fn bit(index: usize) -> Self {
        Self(1 << (index % 64))
    }

    /// Whether the two sets have a tag in common.
    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Those of its tags that the other set lacks.
    #[inline]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The index of each tag in the set, lowest first.
    pub fn indexes(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let index = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(index)
        })
    }
}

impl BitOr for TagSet {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for TagSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for TagSet {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<TagSet> for TagSet {
    fn from_iter<I: IntoIterator<Item = TagSet>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}
