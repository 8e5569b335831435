//! Four numbers that tell which one or two of any number of hashes have changed.
//!
//! They are the syndromes of a Reed–Solomon code: with the hashes numbered from 1, the sums of
//! each hash times its number to the powers 0 to 3, modulo a prime.

pub(super) const SUMS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct ErrorLocator {
    count: usize,
    pub prime: u64,
    /// How many digits of base 64 a sum takes.
    pub digits: usize,
}

impl ErrorLocator {
    /// The prime is some 64 times the count or more, so three or more changes pass for two
    /// only about one time in 8,000.
    pub fn of(count: usize) -> Self {
        let (prime, digits) = match count {
            0..=64 => (4093, 2),
            65..=4096 => (262_139, 3),
            4097..=262_144 => (16_777_213, 4),
            _ => (1_073_741_789, 5),
        };
        Self { count, prime, digits }
    }

    pub fn add(self, sums: &mut [u64], index: usize, hash: u64) {
        let mut term = hash % self.prime;
        for sum in sums {
            *sum = (*sum + term) % self.prime;
            term = term * self.number(index) % self.prime;
        }
    }

    /// The first index whose hash differs, if one or two do, and whether it is the only one.
    pub fn first_changed(self, before: [u64; SUMS], after: [u64; SUMS]) -> Option<(usize, bool)> {
        let prime = self.prime;
        let minus = |a: u64, b: u64| (a % prime + prime - b % prime) % prime;
        let gaps: [u64; SUMS] = std::array::from_fn(|power| minus(before[power], after[power]));
        // What the gaps would come to without the hash at an index.
        let without =
            |index| [0, 1, 2].map(|power| minus(gaps[power + 1], gaps[power] * self.number(index)));
        // The sums of one hash make a geometric series.
        let leaves_one = |&index: &usize| {
            let [a, b, c] = without(index);
            minus(a * c, b * b) == 0
        };
        let alone = (0..self.count).find(|&index| without(index) == [0; 3]);
        let of_two = || {
            let mut both = (0..self.count).filter(leaves_one);
            both.next().filter(|_| both.count() == 1)
        };
        alone.or_else(of_two).map(|first| (first, alone.is_some())).filter(|_| gaps != [0; SUMS])
    }

    fn number(self, index: usize) -> u64 {
        (index as u64 + 1) % self.prime
    }
}

#[cfg(test)]
mod tests {
    use sidle::format::Stream;

    use super::*;

    #[test]
    fn one_or_two_changes_are_found_and_more_are_not_guessed_at() {
        for count in [6, 64, 65, 5000] {
            let (locator, mut stream) = (ErrorLocator::of(count), Stream::new(0, "", count as u32));
            for changes in (0..=5).cycle().take(120) {
                let mut indexes = Vec::from_iter(0..count);
                stream.shuffle(&mut indexes);
                let before = [0; SUMS].map(|_| stream.below(4093) as u64);
                let mut after = before;
                for &index in &indexes[..changes] {
                    locator.add(&mut after, index, 1 + stream.below(4092) as u64);
                }
                let first = indexes[..changes]
                    .iter()
                    .copied()
                    .min()
                    .filter(|_| changes <= 2)
                    .map(|first| (first, changes == 1));
                assert_eq!(locator.first_changed(before, after), first, "{changes} of {count}");
            }
        }
    }
}
