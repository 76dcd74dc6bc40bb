//! Seeded draws that are the same in every release and on every machine.

/// SplitMix64 (Steele, Lea and Flood 2014).
pub struct Random(u64);

impl Random {
    /// A stream that depends on the seed and on what it is for, such as a chromosome's name.
    pub fn new(seed: u64, purpose: &[u8]) -> Self {
        let mix = |mut random: Self, &byte: &u8| Self(random.next() ^ u64::from(byte));
        purpose.iter().fold(Self(seed), mix)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.next()) * limit as u128) >> 64) as usize
    }

    /// Moves one of the items from `place` on to `place`: a step of Fisher and Yates's shuffle.
    pub fn pick<T>(&mut self, items: &mut [T], place: usize) {
        items.swap(place, place + self.below(items.len() - place));
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (0..items.len()).for_each(|place| self.pick(items, place));
    }
}
