//! The distances between all the words of two lists, each word of up to 16 bases in one lane.

use fearless_simd::prelude::*;

use super::tally::{Counts, DISTANCES};

/// The high bits of a word's letters, and their low bits.
pub type Word = [u16; 2];

/// The most lanes of a vector.
const LANES: usize = 32;
/// The words that are compared before the counts of all lanes could overflow.
const AT_ONCE: usize = u16::MAX as usize / (4 * LANES);

/// Words by their two planes of bits, and how often each counts.
#[derive(Default)]
pub struct Planes([Vec<u16>; 3]);

impl Planes {
    pub fn size(&self) -> usize {
        self.0[0].len()
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    /// Adds words that count once or twice.
    #[inline(always)]
    pub fn extend(&mut self, [high, low]: [&[u16]; 2], times: u16) {
        self.0[0].extend_from_slice(high);
        self.0[1].extend_from_slice(low);
        self.0[2].resize(self.0[0].len(), times);
    }

    /// Adds each pair of one of these words and one of `others` to the count of its distance. It
    /// counts double if the two differ in more than `near` of the places that `part` marks.
    #[inline(always)]
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        others: [&[u16]; 2],
        (part, near): (u16, u16),
        counts: &mut Counts,
    ) {
        self.0.iter_mut().for_each(|plane| plane.resize(plane.len().next_multiple_of(LANES), 0));
        let [high, low, times] = self.0.each_ref().map(|plane| plane.chunks_exact(S::u16s::LEN));
        for ((high, low), times) in high.zip(low).zip(times) {
            let (high, low) = (S::u16s::from_slice(simd, high), S::u16s::from_slice(simd, low));
            let times = S::u16s::from_slice(simd, times);
            for (highs, lows) in others[0].chunks(AT_ONCE).zip(others[1].chunks(AT_ONCE)) {
                let mut sums = [S::u16s::splat(simd, 0); DISTANCES];
                for (&other_high, &other_low) in highs.iter().zip(lows) {
                    let differences = (high ^ other_high) | (low ^ other_low);
                    let is_far = (differences & part).count_ones().simd_gt(near);
                    let (distances, times) =
                        (differences.count_ones(), is_far.select(times + times, times));
                    for (sum, distance) in sums.iter_mut().zip(0..) {
                        *sum = distances.simd_eq(distance).select(*sum + times, *sum);
                    }
                }
                for (count, sum) in counts.iter_mut().zip(sums) {
                    *count += u64::from(sum.reduce_sum());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::dispatch;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_counts_what_a_plain_loop_does() {
        let bits = Vec::from_iter(noise(2400, 32).map(u16::from));
        let same = [7; 1200];
        for [high, low] in [[&bits[..1200], &bits[1200..]], [&same, &same]] {
            let mut expected = Counts::default();
            for (i, j) in (0..70).flat_map(|i| (0..1200).map(move |j| (i, j))) {
                let differences = (high[i] ^ high[j]) | (low[i] ^ low[j]);
                let times = (1 + u64::from(i >= 5)) << u8::from((differences & 7).count_ones() > 1);
                if let Some(count) = expected.get_mut(differences.count_ones() as usize) {
                    *count += times;
                }
            }
            for level in levels() {
                let (mut planes, mut counts) = (Planes::default(), Counts::default());
                planes.extend([&high[..5], &low[..5]], 1);
                planes.extend([&high[5..70], &low[5..70]], 2);
                dispatch!(level, simd => planes.count(simd, [high, low], (7, 1), &mut counts));
                assert_eq!(counts, expected, "{level:?}");
            }
        }
    }
}
