//! The sum, over all pairs of words from two sequences, of a product of letter similarities.

use fearless_simd::{Level, f64x8, prelude::*};

use crate::simd::dispatch;
use crate::string::words::UNKNOWN;

/// How many words are compared with one word at once: two vectors.
const TILE: usize = 16;

/// For each letter of the alphabet, its similarity to each letter of one sequence.
pub struct Profile {
    rows: Vec<f64>,
    width: usize,
    length: usize,
}

impl Profile {
    /// Unknown letters and the padding have similarity zero, which removes their words.
    pub fn new(codes: &[u8], matrix: &[f64], letters: usize, length: usize) -> Self {
        let width = codes.len() + TILE;
        let mut rows = vec![0.0; letters * width];
        for (row, similarities) in rows.chunks_mut(width).zip(matrix.chunks(letters)) {
            for (entry, &code) in row.iter_mut().zip(codes).filter(|(_, code)| **code != UNKNOWN) {
                *entry = similarities[usize::from(code)];
            }
        }
        Self { rows, width, length }
    }
}

/// `Σᵤ Σᵥ Πₜ S[uₜ][vₜ]` over the words of `x`, which holds no unknown letter, and those of `y`.
pub fn sum_pairs(level: Level, x: &[u8], y: &Profile) -> f64 {
    dispatch!(level, simd => sum(simd, x, y))
}

#[inline(always)]
fn sum<S: Simd>(simd: S, x: &[u8], y: &Profile) -> f64 {
    let positions = (y.width - TILE + 1).saturating_sub(y.length);
    let mut total = f64x8::splat(simd, 0.0);
    for first in (0..positions).step_by(TILE) {
        for word in x.windows(y.length) {
            let (mut low, mut high) = (f64x8::splat(simd, 1.0), f64x8::splat(simd, 1.0));
            for (offset, &code) in word.iter().enumerate() {
                let at = usize::from(code) * y.width + first + offset;
                let tile = &y.rows[at..at + TILE];
                low *= f64x8::from_slice(simd, &tile[..8]);
                high *= f64x8::from_slice(simd, &tile[8..]);
            }
            total += low + high;
        }
    }
    total.as_slice().iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_sums_like_a_double_loop() {
        let (x, y): (Vec<u8>, Vec<u8>) = (noise(23, 3).collect(), noise(41, 3).collect());
        let matrix = [1.0, 0.5, 0.25, 0.5, 1.0, 0.0, 0.25, 0.0, 2.0];
        let score = |u: &[u8], v: &[u8]| -> f64 {
            u.iter().zip(v).map(|(a, b)| matrix[usize::from(3 * a + b)]).product()
        };
        let pairs = x.windows(4).flat_map(|u| y.windows(4).map(move |v| score(u, v)));
        let expected: f64 = pairs.sum(); // powers of two, so exact in any order
        for level in levels() {
            assert_eq!(sum_pairs(level, &x, &Profile::new(&y, &matrix, 3, 4)), expected);
        }
    }
}
