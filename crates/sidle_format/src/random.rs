//! Seeded random numbers that are the same on every platform and in every release.

use serde::{Deserialize, Serialize};

/// A SplitMix64 stream. Stored replays depend on its exact output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stream(u64);

impl Stream {
    const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

    /// The stream that belongs to one numbered name under one seed.
    pub fn new(seed: u64, name: &str, ordinal: u32) -> Self {
        let words = name.bytes().map(u64::from).chain([u64::from(ordinal) << 8]);
        Self(words.fold(Self(seed).draw(), |state, word| Self(state ^ word).draw()))
    }

    /// The stream whose [`Self::bits`] these are.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Its whole state.
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The next 64 bits.
    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(Self::STRIDE);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A whole number from 0 up to, but not including, `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.draw()) * limit as u128) >> 64) as usize
    }

    /// A number from -1 up to 1.
    pub fn signed(&mut self) -> f32 {
        (self.draw() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
