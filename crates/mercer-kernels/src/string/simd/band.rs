//! The close pairs among those words of one long sequence that start near each other.
//!
//! As in [`close`](super::close), each lane follows one diagonal of the table of pairs, but only
//! within a band around the line on which a word meets itself.

use std::ops::Range;

use fearless_simd::{Level, prelude::*};

use super::close::{PAD, equal};
use crate::simd::{dispatch, ones};

/// How many rows are compared before their close pairs are visited.
const ROWS: usize = 64;

/// The pairs of words `i ≤ j` with `j − i < reach` that differ in fewer than `distances` places.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    pub length: usize,
    pub reach: usize,
    pub distances: usize,
}

/// For each row, the matches in each lane, and the lanes that have enough.
#[repr(C, align(64))]
struct Found {
    matches: [[i8; PAD]; ROWS],
    close: [u64; ROWS],
}

const NOTHING_FOUND: Found = Found { matches: [[0; PAD]; ROWS], close: [0; ROWS] };

impl Band {
    /// Visits `i`, `j` and the distance of each pair with `i < j`. `x` holds at least one word.
    pub fn forward(self, level: Level, x: &[u8], mut visit: impl FnMut(usize, usize, usize)) {
        let (words, y) = (x.len() + 1 - self.length, [x, &[0; PAD]].concat());
        let reach = self.reach.min(words);
        dispatch!(level, simd => {
            let (lanes, mut found) = (lanes(simd), NOTHING_FOUND);
            for apart in (1..reach).step_by(lanes) {
                let rows = 0..words - apart;
                self.walk(simd, (x, &y[apart..]), rows, &mut found, |i, lane, distance| {
                    if apart + lane < reach.min(words - i) {
                        visit(i, i + apart + lane, distance);
                    }
                });
            }
        });
    }

    /// The same for word `i` and the reverse complement of word `j`, with `i ≤ j`.
    pub fn reverse(self, level: Level, x: &[u8], mut visit: impl FnMut(usize, usize, usize)) {
        let words = x.len() + 1 - self.length;
        let mut y = vec![0; x.len() + 2 * PAD];
        y[PAD..].iter_mut().zip(x.iter().rev()).for_each(|(own, code)| *own = code ^ 3);
        dispatch!(level, simd => {
            let (lanes, mut found) = (lanes(simd), NOTHING_FOUND);
            // Along a diagonal `i + j` is constant: `sum` in the first lane, and less in the others.
            for sum in (lanes - 1..2 * words + lanes - 2).step_by(lanes) {
                let least = sum + 1 - lanes;
                let first = (least + 1).saturating_sub(self.reach).div_ceil(2);
                let first = first.max((least + 1).saturating_sub(words));
                let rows = first..words.min(sum / 2 + 1);
                let y = &y[PAD + words - 1 + first - sum..];
                self.walk(simd, (x, y), rows, &mut found, |i, lane, distance| {
                    let j = (sum - i).wrapping_sub(lane);
                    if (i..words.min(i + self.reach)).contains(&j) {
                        visit(i, j, distance);
                    }
                });
            }
        });
    }

    /// Compares the words of `x` at `rows` with those of `y`, where the first row meets the word
    /// that starts at the lane's number. Visits the row, the lane and the distance.
    #[inline(always)]
    fn walk<S: Simd>(
        self,
        simd: S,
        (x, y): (&[u8], &[u8]),
        rows: Range<usize>,
        found: &mut Found,
        mut visit: impl FnMut(usize, usize, usize),
    ) {
        let Self { length, distances, .. } = self;
        let (x, lanes) = (&x[rows.start..], lanes(simd));
        let too_few = S::i8s::splat(simd, length as i8 - distances as i8);
        let [mut matches, mut left] = [S::i8s::splat(simd, 0); 2];
        for (&letter, others) in x[..length - 1].iter().zip(y.windows(lanes)) {
            matches -= equal(simd, letter, others);
        }
        for first in (0..rows.len()).step_by(ROWS) {
            let (steps, mut with_close) = (ROWS.min(rows.len() - first), 0);
            let letters = |at: usize| (&x[at..][..steps], &y[at..][..steps + lanes - 1]);
            let (entering, leaving) = (letters(first + length - 1), letters(first));
            for step in 0..steps {
                matches += left - equal(simd, entering.0[step], &entering.1[step..][..lanes]);
                let close = matches.simd_gt(too_few).to_bitmask();
                found.close[step] = close;
                matches.store_slice(&mut found.matches[step][..lanes]);
                with_close |= u64::from(close != 0) << step;
                left = equal(simd, leaving.0[step], &leaving.1[step..][..lanes]);
            }
            for step in ones(with_close) {
                for lane in ones(found.close[step]) {
                    let distance = length - found.matches[step][lane] as usize;
                    visit(rows.start + first + step, lane, distance);
                }
            }
        }
    }
}

#[inline(always)]
fn lanes<S: Simd>(_: S) -> usize {
    S::u8s::LEN
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_finds_what_a_double_loop_does() {
        let cases =
            [(5, 5, 1, 6), (70, 4, 9, 2), (400, 11, 190, 6), (300, 1, 65, 1), (201, 64, 999, 48)];
        for (size, length, reach, distances) in cases {
            let x: Vec<u8> = noise(size, 4).collect();
            let mut expected = [Vec::new(), Vec::new()];
            for (i, u) in x.windows(length).enumerate() {
                for (j, v) in x.windows(length).enumerate().skip(i).take(reach) {
                    let forward = u.iter().zip(v).filter(|(a, b)| a != b).count();
                    let reverse =
                        u.iter().zip(v.iter().rev()).filter(|(a, b)| **a != 3 - **b).count();
                    expected[0].extend((i < j && forward < distances).then_some((i, j, forward)));
                    expected[1].extend((reverse < distances).then_some((i, j, reverse)));
                }
            }
            for level in levels() {
                let (band, mut found) =
                    (Band { length, reach, distances }, [Vec::new(), Vec::new()]);
                band.forward(level, &x, |i, j, distance| found[0].push((i, j, distance)));
                band.reverse(level, &x, |i, j, distance| found[1].push((i, j, distance)));
                found.iter_mut().for_each(|pairs| pairs.sort_unstable());
                assert_eq!(found, expected, "length {length} at {level:?}");
            }
        }
    }
}
