//! The linear kernel's feature vectors and its product with a vector.

use std::sync::OnceLock;

use mercer_gram::{FeatureRows, Operator};

use super::checks::check_finite;
use super::packed::Packed;
use crate::kernel::operator;
use crate::parallel::{TASK_SECONDS, fill};

/// With more features than this, their weights outgrow the second-level cache.
const CACHED: usize = 1 << 16;

/// The vectors as features. If those are many, they are numbered from the commonest down, so that
/// the weights that are read most lie together.
pub(super) struct Features<'a> {
    pub rows: &'a Packed,
    /// The number of each value's feature, once it is needed.
    pub ranks: &'a OnceLock<Vec<u32>>,
}

impl Features<'_> {
    #[inline(always)]
    fn row(&self, i: usize) -> (&[f64], Option<&[u32]>) {
        match self.rows.row(i) {
            (values, Some(_)) if self.rows.width > CACHED => {
                (values, Some(&self.ranks.get_or_init(|| self.rows.ranks())[self.rows.range(i)]))
            }
            row => row,
        }
    }
}

impl FeatureRows for Features<'_> {
    fn dimension(&self) -> usize {
        self.rows.width
    }

    /// Four running sums, so that an addition need not wait for the one before.
    #[inline]
    fn dot(&self, i: usize, w: &[f64]) -> f64 {
        let (values, Some(slots)) = self.row(i) else { return self.rows.dot(i, w) };
        let ((values, last_values), (slots, last_slots)) =
            (values.as_chunks::<4>(), slots.as_chunks::<4>());
        let mut sums = [0.0; 4];
        for (values, slots) in values.iter().zip(slots) {
            sums = std::array::from_fn(|k| sums[k] + w[slots[k] as usize] * values[k]);
        }
        let last = last_slots.iter().zip(last_values).map(|(&at, value)| w[at as usize] * value);
        last.sum::<f64>() + ((sums[0] + sums[2]) + (sums[1] + sums[3]))
    }

    #[inline]
    fn add_to(&self, i: usize, factor: f64, w: &mut [f64]) {
        let (values, Some(slots)) = self.row(i) else { return self.rows.add_to(i, factor, w) };
        slots.iter().zip(values).for_each(|(&at, value)| w[at as usize] += factor * value);
    }

    /// Features that are numbered by rank do not rise along a row.
    fn sparse_row(&self, i: usize) -> Option<(&[u32], &[f64])> {
        let (values, slots) = self.rows.row(i);
        slots.filter(|_| self.rows.width <= CACHED).map(|slots| (slots, values))
    }
}

impl Packed {
    /// `K·v = X·w`, with `w = Xᵀv`.
    pub fn linear_operator(&self) -> Box<dyn Operator + '_> {
        let (mut w, task) = (Vec::new(), (TASK_SECONDS / self.row_seconds()) as usize / 2);
        operator(self.len(), move |v, out| {
            w.clear();
            w.resize(self.width, 0.0);
            for (i, &factor) in v.iter().enumerate().filter(|&(_, &factor)| factor != 0.0) {
                self.add_to(i, factor, &mut w);
            }
            fill(out, task, |i, out| *out = self.dot(i, &w));
            check_finite(out, 0, 1)
        })
    }

    /// Estimated seconds for one such product.
    pub fn product_seconds(&self) -> f64 {
        2.0 * self.len() as f64 * self.row_seconds() + 2e-10 * self.width as f64
    }
}
