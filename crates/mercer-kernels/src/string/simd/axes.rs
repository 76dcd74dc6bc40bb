//! The product of a table of words with `S ⊗ … ⊗ S`, one letter of the word at a time.

use fearless_simd::{Level, f64x4, prelude::*};

use crate::parallel::tasks;
use crate::simd::dispatch;

/// How many words, less their first letter, make one task.
const TASK: usize = 1 << 12;

/// A symmetric matrix `S` of letters.
pub struct Axes {
    letters: usize,
    /// Its rows, padded with zeros to a whole number of groups of vectors.
    rows: Vec<f64>,
}

impl Axes {
    pub fn new(matrix: &[f64], letters: usize) -> Self {
        let width = letters.next_multiple_of(if letters == 4 { 4 } else { 20 });
        let pad = |row: &[f64]| [row, &vec![0.0; width - letters]].concat();
        Self { letters, rows: matrix.chunks(letters).flat_map(pad).collect() }
    }

    /// Applies `S` to the first letter and moves that letter to the end. Once for each letter of
    /// the word gives the whole product, in the original order.
    pub fn rotate(&self, level: Level, from: &[f64], to: &mut [f64]) {
        tasks(to.chunks_mut(TASK * self.letters).enumerate()).for_each(|(task, to)| {
            let (stride, from) = (from.len() / self.letters, &from[task * TASK..]);
            // With the size a constant, the loops over bases and amino acids unroll.
            dispatch!(level, simd => match self.letters {
                4 => rotate::<_, 1>(simd, 4, &self.rows, from, stride, to),
                20 => rotate::<_, 5>(simd, 20, &self.rows, from, stride, to),
                letters => rotate::<_, 5>(simd, letters, &self.rows, from, stride, to),
            });
        });
    }
}

#[inline(always)]
fn rotate<S: Simd, const GROUP: usize>(
    simd: S,
    letters: usize,
    rows: &[f64],
    from: &[f64],
    stride: usize,
    to: &mut [f64],
) {
    let width = letters.next_multiple_of(4 * GROUP);
    let rows = &rows[..letters * width];
    for (rest, to) in to.chunks_exact_mut(letters).enumerate() {
        for (group, to) in to.chunks_mut(4 * GROUP).enumerate() {
            let mut sums = [f64x4::splat(simd, 0.0); GROUP];
            for letter in 0..letters {
                let value = f64x4::splat(simd, from[letter * stride + rest]);
                let row = &rows[letter * width + group * 4 * GROUP..][..4 * GROUP];
                for (i, sum) in sums.iter_mut().enumerate() {
                    *sum = value.mul_add(f64x4::from_slice(simd, &row[4 * i..][..4]), *sum);
                }
            }
            let (whole, last) = to.as_chunks_mut::<4>();
            whole.iter_mut().zip(sums).for_each(|(to, sum)| sum.store_array(to));
            if let Some(sum) = sums.get(whole.len()) {
                last.copy_from_slice(&sum.as_slice()[..last.len()]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_gives_the_kronecker_product() {
        for letters in [3, 4, 20, 23] {
            let s = |a: usize, b: usize| ((a + 1) * (b + 1) % 7) as f64;
            let matrix: Vec<f64> =
                (0..letters * letters).map(|i| s(i / letters, i % letters)).collect();
            let table: Vec<f64> = noise(letters * letters, 9).map(f64::from).collect();
            let w = |u: usize, v: usize| s(u / letters, v / letters) * s(u % letters, v % letters);
            let row = |u| table.iter().enumerate().map(|(v, value)| w(u, v) * value).sum::<f64>();
            let expected: Vec<f64> = (0..table.len()).map(row).collect();
            for level in levels() {
                let (mut half, mut whole) = (table.clone(), table.clone());
                Axes::new(&matrix, letters).rotate(level, &table, &mut half);
                Axes::new(&matrix, letters).rotate(level, &half, &mut whole);
                assert_eq!(whole, expected);
            }
        }
    }
}
