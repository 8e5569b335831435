//! One palette for a whole animation, which grows as its frames bring colours.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

type Rgba = [u8; 4];

#[derive(Default)]
pub(super) struct GifPalette {
    colors: Vec<Rgba>,
    indexes: FxHashMap<Rgba, u8>,
}

impl GifPalette {
    /// The index that stands for "as in the frame before".
    pub const CLEAR: u8 = 255;

    /// Makes room for these pixels' colours, the commonest first, so that flat ones stay exact.
    pub fn admit(&mut self, pixels: impl Iterator<Item = Rgba>) {
        let mut counts = FxHashMap::<Rgba, u32>::default();
        for pixel in pixels.filter(|pixel| !self.indexes.contains_key(pixel)) {
            *counts.entry(pixel).or_default() += 1;
        }
        let mut newcomers = Vec::from_iter(counts);
        newcomers.sort_unstable_by_key(|&(color, count)| (Reverse(count), color));
        for (color, _) in newcomers {
            // The fuller it is, the more a colour must differ to get an entry.
            let (size, tolerance) = (self.colors.len(), self.colors.len().pow(2) / 64);
            let nearest =
                self.colors.iter().map(|&known| distance(known, color)).zip(0..=u8::MAX).min();
            let is_full = size == usize::from(Self::CLEAR);
            let index = match nearest {
                Some((distance, index)) if distance <= tolerance || is_full => index,
                _ => {
                    self.colors.push(color);
                    size as u8
                }
            };
            self.indexes.insert(color, index);
        }
    }

    /// For a colour that has been admitted.
    pub fn index(&self, color: Rgba) -> u8 {
        self.indexes.get(&color).copied().unwrap_or_default()
    }

    /// Red, green and blue for all 256 indexes.
    pub fn table(&self) -> Vec<u8> {
        let colors = self.colors.iter().flat_map(|color| &color[..3]).copied();
        colors.chain(std::iter::repeat(0)).take(3 * 256).collect()
    }
}

fn distance(a: Rgba, b: Rgba) -> usize {
    a.iter().zip(b).map(|(a, b)| usize::from(a.abs_diff(b)).pow(2)).sum()
}
