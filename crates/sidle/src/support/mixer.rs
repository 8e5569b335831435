//! A hash that is the same on every platform and in every release.

use glam::Vec2;

/// Goldens store what this gives, so it can't be a library's hasher, which may change.
pub(crate) struct Mixer(pub u64);

impl Mixer {
    #[inline]
    pub fn word(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = (product as u64 ^ (product >> 64) as u64).wrapping_add(0x2545_f491_4f6c_dd1d);
    }

    #[inline]
    pub fn pair(&mut self, high: u32, low: u32) {
        self.word(u64::from(high) << 32 | u64::from(low));
    }

    /// Adding 0 makes -0 into 0.
    #[inline]
    pub fn vector(&mut self, vector: Vec2) {
        self.pair((vector.x + 0.0).to_bits(), (vector.y + 0.0).to_bits());
    }

    pub fn words(&mut self, words: impl ExactSizeIterator<Item = u64>) {
        self.word(words.len() as u64);
        words.for_each(|word| self.word(word));
    }
}
