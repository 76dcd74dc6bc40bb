//! The distances between all the words of two lists, each word of up to 16 bases in one lane.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::tally::{Counts, DISTANCES};

/// The high bits of a word's letters, and their low bits.
pub type Word = [u16; 2];

/// Words are copied so many at a time, so that many may be read past the end of a list.
pub const SLACK: usize = 32;
/// The comparisons that a lane can count.
const STEPS: usize = u16::MAX as usize / 4;

/// Some words by their two planes of bits, and the pairs that have been counted at each distance.
pub struct Planes<S: Simd> {
    simd: S,
    /// The two planes, and how often each word counts.
    planes: [Vec<u16>; 3],
    size: usize,
    sums: [S::u16s; DISTANCES],
    /// The comparisons that are in `sums` and not yet in `counts`.
    steps: usize,
    counts: Counts,
}

impl<S: Simd> Planes<S> {
    /// For at most so many words.
    #[inline(always)]
    pub fn new(simd: S, most: usize) -> Self {
        let (planes, sums) =
            ([(); 3].map(|()| vec![0; most + SLACK]), [S::u16s::splat(simd, 0); DISTANCES]);
        Self { simd, planes, size: 0, sums, steps: 0, counts: Counts::default() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds the words at these places, which count once or twice.
    #[inline(always)]
    pub fn extend(&mut self, [high, low]: [&[u16]; 2], places: Range<usize>, times: u16) {
        let (mut from, mut to) = (places.start, self.size);
        while from < places.end {
            self.planes[0][to..to + SLACK].copy_from_slice(&high[from..from + SLACK]);
            self.planes[1][to..to + SLACK].copy_from_slice(&low[from..from + SLACK]);
            self.planes[2][to..to + SLACK].fill(times);
            (from, to) = (from + SLACK, to + SLACK);
        }
        self.size += places.len();
    }

    /// Counts each pair of one of these words and one of `others`, and forgets these words. A pair
    /// counts double if the two differ in more than `near` of the places that `part` marks.
    #[inline(always)]
    pub fn meet(&mut self, others: [&[u16]; 2], (part, near): (u16, u16)) {
        let (simd, lanes, size) = (self.simd, S::u16s::LEN, std::mem::take(&mut self.size));
        self.planes[2][size..size + SLACK].fill(0);
        for at in (0..size).step_by(lanes) {
            let high = S::u16s::from_slice(simd, &self.planes[0][at..at + lanes]);
            let low = S::u16s::from_slice(simd, &self.planes[1][at..at + lanes]);
            let times = S::u16s::from_slice(simd, &self.planes[2][at..at + lanes]);
            for (highs, lows) in others[0].chunks(STEPS).zip(others[1].chunks(STEPS)) {
                if self.steps + highs.len() > STEPS {
                    self.counts();
                }
                let mut sums = self.sums;
                for (&other_high, &other_low) in highs.iter().zip(lows) {
                    let differences = (high ^ other_high) | (low ^ other_low);
                    let is_far = (differences & part).count_ones().simd_gt(near);
                    let (distances, times) =
                        (differences.count_ones(), is_far.select(times + times, times));
                    for (sum, distance) in sums.iter_mut().zip(0..) {
                        *sum = distances.simd_eq(distance).select(*sum + times, *sum);
                    }
                }
                (self.sums, self.steps) = (sums, self.steps + highs.len());
            }
        }
    }

    /// The pairs so far.
    #[inline(always)]
    pub fn counts(&mut self) -> Counts {
        for (count, sum) in self.counts.iter_mut().zip(&mut self.sums) {
            *count += sum.as_slice().iter().map(|&lane| u64::from(lane)).sum::<u64>();
            *sum = S::u16s::splat(self.simd, 0);
        }
        self.steps = 0;
        self.counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::dispatch;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_counts_what_a_plain_loop_does() {
        const OTHERS: usize = 2 * STEPS + 9;
        let (bits, same) = (Vec::from_iter(noise(2 * OTHERS, 32).map(u16::from)), vec![7; OTHERS]);
        for [high, low] in [[&bits[..OTHERS], &bits[OTHERS..]], [&same, &same]] {
            let mut expected = Counts::default();
            for (i, j) in (0..70).flat_map(|i| (0..OTHERS).map(move |j| (i, j))) {
                let differences = (high[i] ^ high[j]) | (low[i] ^ low[j]);
                let times = (1 + u64::from(i >= 5)) << u8::from((differences & 7).count_ones() > 1);
                if let Some(count) = expected.get_mut(differences.count_ones() as usize) {
                    *count += times;
                }
            }
            for level in levels() {
                let counts = dispatch!(level, simd => {
                    let mut planes = Planes::new(simd, 70);
                    planes.extend([high, low], 0..5, 1);
                    planes.extend([high, low], 5..70, 2);
                    planes.meet([high, low], (7, 1));
                    planes.counts()
                });
                assert_eq!(counts, expected, "{level:?}");
            }
        }
    }
}
