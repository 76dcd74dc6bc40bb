//! The distances between all the words of two lists, where the first halves of each two are known
//! to be equal or to differ in one place. The rest of a word, of up to 8 bases, is in one lane.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::tally::{Counts, DISTANCES};

/// Words are copied so many at a time, so that many may be read past the end of a list.
pub const SLACK: usize = 64;
/// The comparisons that a lane can count.
const STEPS: usize = u8::MAX as usize / 4;

/// Some words by the high and the low bits of their rests, and the pairs that have been counted at
/// each distance.
pub struct Planes<S: Simd> {
    simd: S,
    /// The two planes, and the distance between the first halves.
    planes: [Vec<u8>; 3],
    size: usize,
    sums: [S::u8s; DISTANCES],
    /// The comparisons that are in `sums` and not yet in `counts`.
    steps: usize,
    counts: Counts,
}

impl<S: Simd> Planes<S> {
    /// For at most so many words.
    #[inline(always)]
    pub fn new(simd: S, most: usize) -> Self {
        let (planes, sums) =
            ([(); 3].map(|()| vec![0; most + SLACK]), [S::u8s::splat(simd, 0); DISTANCES]);
        Self { simd, planes, size: 0, sums, steps: 0, counts: Counts::default() }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds the words at these places. If their first half differs from that of the words that they
    /// will meet, their pairs count for both orders.
    #[inline(always)]
    pub fn extend(&mut self, [high, low]: [&[u8]; 2], places: Range<usize>, differs: bool) {
        let (mut from, mut to) = (places.start, self.size);
        while from < places.end {
            self.planes[0][to..to + SLACK].copy_from_slice(&high[from..from + SLACK]);
            self.planes[1][to..to + SLACK].copy_from_slice(&low[from..from + SLACK]);
            self.planes[2][to..to + SLACK].fill(differs.into());
            (from, to) = (from + SLACK, to + SLACK);
        }
        self.size += places.len();
    }

    /// Counts each pair of one of these words and one of `others`, and forgets these words. A pair
    /// counts double if the two differ in more than `near` of the places that `part` marks.
    #[inline(always)]
    pub fn meet(&mut self, others: [&[u8]; 2], (part, near): (u8, u8)) {
        let (simd, lanes, size) = (self.simd, S::u8s::LEN, std::mem::take(&mut self.size));
        self.planes[2][size..size + SLACK].fill(DISTANCES as u8);
        for at in (0..size).step_by(lanes) {
            let high = S::u8s::from_slice(simd, &self.planes[0][at..at + lanes]);
            let low = S::u8s::from_slice(simd, &self.planes[1][at..at + lanes]);
            let first = S::u8s::from_slice(simd, &self.planes[2][at..at + lanes]);
            // If the compiler saw a doubling, it would emulate a shift of each byte.
            let (times, twice) = (first + 1, std::hint::black_box(first + first + 2));
            for (highs, lows) in others[0].chunks(STEPS).zip(others[1].chunks(STEPS)) {
                if self.steps + highs.len() > STEPS {
                    self.counts();
                }
                let mut sums = self.sums;
                for (&other_high, &other_low) in highs.iter().zip(lows) {
                    let differences = (high ^ other_high) | (low ^ other_low);
                    let is_far = (differences & part).count_ones().simd_gt(near);
                    let (distances, times) =
                        (first + differences.count_ones(), is_far.select(twice, times));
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
            *count += u64::from(sum.as_slice().iter().map(|&lane| u32::from(lane)).sum::<u32>());
            *sum = S::u8s::splat(self.simd, 0);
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
        const OTHERS: usize = 4 * STEPS + 9;
        let (bits, same) = (Vec::from_iter(noise(2 * OTHERS, 32)), vec![7; OTHERS]);
        for [high, low] in [[&bits[..OTHERS], &bits[OTHERS..]], [&same, &same]] {
            let mut expected = Counts::default();
            for (i, j) in (0..140).flat_map(|i| (0..OTHERS).map(move |j| (i, j))) {
                let (differences, first) = ((high[i] ^ high[j]) | (low[i] ^ low[j]), i >= 5);
                let times = (1 + u64::from(first)) << u8::from((differences & 7).count_ones() > 1);
                let distance = usize::from(first) + differences.count_ones() as usize;
                if let Some(count) = expected.get_mut(distance) {
                    *count += times;
                }
            }
            for level in levels() {
                let counts = dispatch!(level, simd => {
                    let mut planes = Planes::new(simd, 140);
                    planes.extend([high, low], 0..5, false);
                    planes.extend([high, low], 5..140, true);
                    planes.meet([high, low], (7, 1));
                    planes.counts()
                });
                assert_eq!(counts, expected, "{level:?}");
            }
        }
    }
}
