//! Which pairs of words, from two sequences, match in many places.
//!
//! As in [`hamming`](super::hamming), each lane follows one diagonal of the table of pairs.

use fearless_simd::{Level, prelude::*};

use crate::simd::{dispatch, ones};

/// The letters of padding on each side: the most lanes that a vector of bytes has.
pub const PAD: usize = 64;

/// Visits the positions of each pair of words that match in at least `matches` places. The second
/// sequence is given with its padding, which its positions do not count. A diagonal's pairs come in
/// order, but the order of the diagonals depends on the level.
pub fn for_each_close(
    level: Level,
    x: &[u8],
    padded: &[u8],
    length: usize,
    matches: usize,
    visit: impl FnMut(usize, usize),
) {
    if x.len() >= length && padded.len() >= 2 * PAD + length {
        dispatch!(level, simd => walk(simd, x, padded, length, matches, visit));
    }
}

#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    x: &[u8],
    padded: &[u8],
    length: usize,
    least: usize,
    mut visit: impl FnMut(usize, usize),
) {
    let lanes = S::u8s::LEN;
    let (height, width) = (x.len() + 1 - length, padded.len() + 1 - length - 2 * PAD);
    let too_few = S::i8s::splat(simd, least as i8 - 1);
    // The first lane pairs `i` with `i + diagonal − height`.
    for diagonal in (1..height + width).step_by(lanes) {
        let first = (height + 1).saturating_sub(diagonal + lanes);
        let y = |i: usize| &padded[PAD + i + diagonal - height..][..lanes];
        let mut matches = S::i8s::splat(simd, 0);
        for (i, &letter) in x.iter().enumerate().skip(first).take(length - 1) {
            matches -= equal(simd, letter, y(i));
        }
        for i in first..height.min(height + width - diagonal) {
            matches -= equal(simd, x[i + length - 1], y(i + length - 1));
            for lane in ones(matches.simd_gt(too_few).to_bitmask()) {
                let j = (i + diagonal + lane).wrapping_sub(height);
                if j < width {
                    visit(i, j);
                }
            }
            matches += equal(simd, x[i], y(i));
        }
    }
}

/// −1 in each lane that holds `letter`, and 0 elsewhere.
#[inline(always)]
pub(super) fn equal<S: Simd>(simd: S, letter: u8, others: &[u8]) -> S::i8s {
    S::u8s::from_slice(simd, others).simd_eq(letter).to_vector()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_finds_what_a_double_loop_does() {
        for (size, length, least) in [(5, 5, 0), (70, 4, 2), (150, 11, 6), (201, 64, 20)] {
            let (x, y): (Vec<u8>, Vec<u8>) = (noise(size, 4).collect(), noise(99, 4).collect());
            let mut expected = Vec::new();
            for (i, u) in x.windows(length).enumerate() {
                for (j, v) in y.windows(length).enumerate() {
                    if u.iter().zip(v).filter(|(a, b)| a == b).count() >= least {
                        expected.push((i, j));
                    }
                }
            }
            let padded = [&[9; PAD], &y[..], &[9; PAD]].concat();
            for level in levels() {
                let mut found = Vec::new();
                for_each_close(level, &x, &padded, length, least, |i, j| found.push((i, j)));
                found.sort_unstable();
                assert_eq!(found, expected, "{level:?}");
            }
        }
    }
}
