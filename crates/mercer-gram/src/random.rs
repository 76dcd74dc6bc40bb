//! Seeded draws that are the same in every release and on every machine.

/// A stream of SplitMix64 (Steele, Lea and Flood 2014).
#[derive(Clone, Debug)]
pub struct Random(u64);

const INCREMENT: u64 = 0x9E37_79B9_7F4A_7C15;

/// The number at a place in the stream of a seed. Sorting by it shuffles.
pub fn draw(seed: u64, place: usize) -> u64 {
    let z = seed.wrapping_add((place as u64).wrapping_add(1).wrapping_mul(INCREMENT));
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// That number, scaled to lie between 0 and 1.
pub fn uniform(seed: u64, place: usize) -> f64 {
    (draw(seed, place) >> 11) as f64 / (1_u64 << 53) as f64
}

/// Up to `most` of the indices below `size`, in rising order.
pub fn some_of(size: usize, most: usize) -> Vec<usize> {
    let mut all: Vec<usize> = (0..size).collect();
    if most < size {
        all.select_nth_unstable_by_key(most, |&i| draw(0, i));
        all.truncate(most);
        all.sort_unstable();
    }
    all
}

impl Random {
    /// A stream that depends on the seed and on what it is for, such as a chromosome's name.
    pub fn new(seed: u64, purpose: &[u8]) -> Self {
        Self(purpose.iter().fold(seed, |seed, &byte| draw(seed, 0) ^ u64::from(byte)))
    }

    /// The next whole number under `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        let number = draw(self.0, 0);
        self.0 = self.0.wrapping_add(INCREMENT);
        ((u128::from(number) * limit as u128) >> 64) as usize
    }

    /// Moves one of the items from `place` on to `place`: a step of Fisher and Yates's shuffle.
    pub fn pick<T>(&mut self, items: &mut [T], place: usize) {
        items.swap(place, place + self.below(items.len() - place));
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (0..items.len()).for_each(|place| self.pick(items, place));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stream_is_splitmix64s() {
        let published = [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4];
        assert_eq!([0, 1].map(|place| super::draw(0, place)), published);
    }
}
