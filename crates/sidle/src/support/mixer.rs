//! A hash that is the same on every platform and in every release.

use std::fmt;

/// Saved games store what this gives, so it can't be a library's hasher, which may change.
pub(crate) struct Mixer(pub u64);

impl Default for Mixer {
    fn default() -> Self {
        Self(1)
    }
}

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

    pub fn words(&mut self, words: impl ExactSizeIterator<Item = u64>) {
        self.word(words.len() as u64);
        words.for_each(|word| self.word(word));
    }

    /// Without its line ends, which a checkout may change.
    pub fn text(&mut self, text: &str) {
        let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        text.lines().for_each(|line| self.words(line.as_bytes().chunks(8).map(word)));
    }
}

/// Takes text in pieces, so that a large value can be summed as it is written.
impl fmt::Write for Mixer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // One at a time, so that it doesn't matter where the pieces end.
        text.bytes().for_each(|byte| self.word(byte.into()));
        Ok(())
    }
}
