//! The lower triangle of a symmetric matrix: sums of outer products, and Cholesky's factor.
//!
//! Rows come in panels of sixteen, stored column by column, so that all the work is SIMD across a
//! panel's rows. A panel of the factor depends only on those above it, which can therefore be kept
//! when later rows change.

use fearless_simd::{Level, f64x8, prelude::*};
use mercer_gram::dispatch;

use crate::lanes::{LANES, Lanes};

/// The rows in a panel.
pub(super) const PANEL: usize = 2 * LANES;
/// So many columns of two panels fit in the first-level cache.
pub(super) const DEPTH: usize = 64;
/// So many panels are factored together, so that those above are read less often.
const TOGETHER: usize = 4;
/// A pivot is lost in rounding below this share of its entry of the diagonal.
const LOST: f64 = 1e-14;
/// Below minus this share, it shows the matrix to be indefinite.
const NEGATIVE: f64 = 1e-4;

/// One column of a panel.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column([f64; PANEL]);

impl Column {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> [f64x8<S>; 2] {
        let halves = self.0.as_chunks().0;
        [f64::load(simd, &halves[0]), f64::load(simd, &halves[1])]
    }

    /// Subtracts `factor·other`.
    #[inline(always)]
    fn subtract<S: Simd>(&mut self, simd: S, other: [f64x8<S>; 2], factor: f64) {
        let ([low, high], (first, second)) = (self.load(simd), self.0.split_at_mut(LANES));
        other[0].mul_add(-factor, low).store_slice(first);
        other[1].mul_add(-factor, high).store_slice(second);
    }
}

/// Each panel ends with its square block of the diagonal, whose upper half means nothing.
#[derive(Clone)]
pub(super) struct Triangle {
    level: Level,
    panels: Vec<Vec<Column>>,
}

impl Triangle {
    pub fn zeros(level: Level, size: usize) -> Self {
        let mut triangle = Self { level, panels: Vec::new() };
        triangle.reset_from(0, size);
        triangle
    }

    /// The bytes for so many rows.
    pub fn bytes(size: usize) -> u64 {
        let panels = size.div_ceil(PANEL) as u64;
        (panels * (panels + 1)).saturating_mul((PANEL * size_of::<Column>() / 2) as u64)
    }

    /// Keeps the rows before `first`, which starts a panel, and adds rows of zeros up to `size`.
    pub fn reset_from(&mut self, first: usize, size: usize) {
        self.panels.resize_with(size.div_ceil(PANEL), Vec::new);
        for (p, panel) in self.panels.iter_mut().enumerate().skip(first / PANEL) {
            panel.clear();
            panel.resize((p + 1) * PANEL, Column::default());
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.panels.clone_from(&other.panels);
    }

    /// The entry in row `i` and column `j ≤ i`.
    pub fn entry(&mut self, i: usize, j: usize) -> &mut f64 {
        &mut self.panels[i / PANEL][j].0[i % PANEL]
    }

    /// Adds `factor·x` to row `i`, where `x` is sparse and ends by the diagonal.
    #[inline]
    pub fn add_to_row(&mut self, i: usize, factor: f64, columns: &[u32], values: &[f64]) {
        let panel = self.panels[i / PANEL].as_mut_slice();
        for (&j, value) in columns.iter().zip(values) {
            panel[j as usize].0[i % PANEL] += factor * value;
        }
    }

    /// Adds `weight·xxᵀ` for each of `weights`. The vectors lie end to end, padded to whole panels.
    pub fn add_outer_products(&mut self, vectors: &[f64], weights: &[f64]) {
        let (count, pieces) = (self.panels.len(), vectors.as_chunks().0);
        let of_panel = |p| pieces[p..].iter().step_by(count).map(|&piece| Column(piece));
        let plain = Vec::from_iter((0..count).map(|p| Vec::from_iter(of_panel(p))));
        for (panel, own) in self.panels.iter_mut().zip(&plain) {
            let scaled = |(x, weight): (&Column, &f64)| Column(x.0.map(|entry| -weight * entry));
            let weighted = Vec::from_iter(own.iter().zip(weights).map(scaled));
            for (block, other) in panel.as_chunks_mut().0.iter_mut().zip(&plain) {
                subtract_products(self.level, block, &weighted, other);
            }
        }
    }

    /// Replaces the rows from `first` on, which starts a panel, with those of the factor `L` for
    /// which `LLᵀ` is the matrix. False if the matrix is indefinite.
    pub fn factor_from(&mut self, first: usize) -> bool {
        let (level, count) = (self.level, self.panels.len());
        for start in (first / PANEL..count).step_by(TOGETHER) {
            let end = count.min(start + TOGETHER);
            let of_panel = |p: usize| std::array::from_fn(|j| self.panels[p][p * PANEL + j].0[j]);
            let diagonals = Vec::from_iter((start..end).map(of_panel));
            for (q, p) in (0..end).flat_map(|q| (start.max(q)..end).map(move |p| (q, p))) {
                let (above, rest) = self.panels.split_at_mut(p);
                let (left, right) = rest[0].split_at_mut(q * PANEL);
                let (block, other) = (&mut right.as_chunks_mut().0[0], above.get(q));
                subtract_products(level, block, left, other.map_or(left, Vec::as_slice));
                let pivots = other.and_then(|own| own.last_chunk());
                if !eliminate(level, block, pivots, &diagonals[p - start]) {
                    return false;
                }
            }
        }
        true
    }

    /// Replaces `x` with `(LLᵀ)⁻¹x`, where this is `L`.
    pub fn solve(&self, x: &mut Vec<f64>) {
        let size = x.len();
        x.resize(self.panels.len() * PANEL, 0.0);
        dispatch!(self.level, simd => {
            for (p, panel) in self.panels.iter().enumerate() {
                let (known, own) = x.split_at_mut(p * PANEL);
                let mut rest = Column(own.as_chunks().0[0]);
                for (column, &value) in panel.iter().zip(&*known) {
                    rest.subtract(simd, column.load(simd), value);
                }
                for (j, column) in panel[p * PANEL..].iter().enumerate() {
                    own[j] = rest.0[j] / column.0[j];
                    rest.subtract(simd, column.load(simd), own[j]);
                }
            }
            for (p, panel) in self.panels.iter().enumerate().rev() {
                let (earlier, own) = x.split_at_mut(p * PANEL);
                for (j, column) in panel[p * PANEL..].iter().enumerate().rev() {
                    let known: f64 = (j + 1..PANEL).map(|i| column.0[i] * own[i]).sum();
                    own[j] = (own[j] - known) / column.0[j];
                }
                let [low, high] = Column(own.as_chunks().0[0]).load(simd);
                for (column, value) in panel.iter().zip(earlier) {
                    let [a, b] = column.load(simd);
                    *value -= a.mul_add(low, b * high).reduce_sum();
                }
            }
        });
        x.truncate(size);
    }
}

/// Subtracts `left·rightᵀ` from a square block, over the columns that `left` has.
fn subtract_products(level: Level, block: &mut [Column; PANEL], left: &[Column], right: &[Column]) {
    dispatch!(level, simd => {
        for (left, right) in left.chunks(DEPTH).zip(right.chunks(DEPTH)) {
            for (tile, columns) in block.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let mut sums = [[f64x8::splat(simd, 0.0); 2]; 4];
                for (left, right) in left.iter().zip(right) {
                    let [low, high] = left.load(simd);
                    for (sum, &factor) in sums.iter_mut().zip(&right.0.as_chunks::<4>().0[tile]) {
                        *sum = [low.mul_add(factor, sum[0]), high.mul_add(factor, sum[1])];
                    }
                }
                for (column, sum) in columns.iter_mut().zip(sums) {
                    column.subtract(simd, sum, 1.0);
                }
            }
        }
    });
}

/// Finishes a block of the factor, given the block of the diagonal `above` it. If there is none,
/// this is a block of the diagonal, whose entries were `diagonal`.
fn eliminate(
    level: Level,
    block: &mut [Column; PANEL],
    above: Option<&[Column; PANEL]>,
    diagonal: &[f64; PANEL],
) -> bool {
    dispatch!(level, simd => {
        let mut is_definite = true;
        for j in 0..PANEL {
            let pivot = above.map(|above| above[j].0[j]).unwrap_or_else(|| {
                let square = &mut block[j].0[j];
                is_definite &= *square >= -NEGATIVE * diagonal[j];
                *square = square.max(LOST * diagonal[j]).max(f64::MIN_POSITIVE);
                square.sqrt()
            });
            let inverse = pivot.recip();
            block[j].0.iter_mut().for_each(|entry| *entry *= inverse);
            let (own, factors) = (block[j].load(simd), above.unwrap_or(block)[j]);
            for (column, &factor) in block.iter_mut().zip(&factors.0).skip(j + 1) {
                column.subtract(simd, own, factor);
            }
        }
        is_definite
    })
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn a_sum_of_outer_products_is_solved_as_nalgebra_solves_it() {
        let (size, mut rng) = (83_usize, fastrand::Rng::with_seed(1));
        let x = DMatrix::from_fn(size, 100, |_, _| rng.f64() - 0.5);
        let b = DVector::from_fn(size, |_, _| rng.f64());
        let expected = (2.0 * &x * x.transpose()).cholesky().unwrap().solve(&b);
        let padded = x.resize_vertically(size.next_multiple_of(PANEL), 0.0);
        for level in [Level::new(), Level::baseline()] {
            let mut triangle = Triangle::zeros(level, size);
            triangle.add_outer_products(padded.as_slice(), &[2.0; 100]);
            let mut indefinite = triangle.clone();
            *indefinite.entry(40, 40) = 0.1;
            assert!(triangle.factor_from(0) && !indefinite.factor_from(0));
            let mut found = b.as_slice().to_vec();
            triangle.solve(&mut found);
            assert!((DVector::from_vec(found) - &expected).norm() < 1e-10 * expected.norm());
        }
    }
}
