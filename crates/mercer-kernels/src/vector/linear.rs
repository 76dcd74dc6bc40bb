//! The linear kernel, whose feature vectors are the samples themselves.

use mercer_gram::{Error, Expansion, FeatureRows, Gram, Monitor, Operator, Result, check_product};
use rayon::prelude::*;

use super::Vectors;
use super::blocks::{Recipe, TASK_SECONDS, blame_other_side};
use super::formula::Formula;
use super::packed::{Packed, Slots};
use super::vectors::{check_features, overflow, squared_norms};
use crate::kernel::check_support;
use crate::{Cross, Folded, Kernel};

/// Separates vectors by a plane: the choice for many sparse features, such as the words of a text.
///
/// `k(x, z) = x·z`. It has no parameters.
///
/// An entry takes time in proportion to a row's non-zero values, and the Gram matrix holds one copy
/// of them. Its operator computes `K·v = X(Xᵀv)` in two passes over that copy. A model folds into
/// one weight vector `w = Σᵢ βᵢ xᵢ` for each output.
///
/// Cortes and Vapnik 1995, "Support-vector networks".
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_kernels::{Kernel, vector::Linear};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let gram = Matrix::from_gram(&Linear::new().gram(&x, &Silent)?)?;
/// assert_eq!(gram.entries()[1], 1.0 * 3.0 + 2.0 * 4.0);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Linear;

impl Linear {
    /// The linear kernel.
    pub fn new() -> Self {
        Self
    }
}

impl<S: Vectors> Kernel<S> for Linear {
    fn gram<'a>(&'a self, x: &'a S, _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Recipe::new(Formula::LINEAR, false).gram(x.slices()?)
    }

    fn cross<'a>(&'a self, x: &'a S, y: &'a S, _: &dyn Monitor) -> Result<Box<dyn Cross + 'a>> {
        check_features(x, y.features())?;
        Recipe::new(Formula::LINEAR, false).cross(x.slices()?, y.slices()?)
    }

    fn fold(
        &self,
        support: &S,
        expansion: &Expansion,
        budget: u64,
    ) -> Result<Option<Box<dyn Folded<S>>>> {
        check_support(support, expansion)?;
        squared_norms(support).map_err(blame_other_side)?;
        let (slots, outputs) = (Slots::new(support), expansion.outputs().len());
        let entries = slots.len().saturating_mul(outputs);
        if entries as u64 > budget / size_of::<f64>() as u64 {
            return Ok(None);
        }
        let mut weights = vec![0.0; entries];
        for (o, output) in expansion.outputs().enumerate() {
            for (&i, beta) in output.indices.iter().zip(output.coefficients) {
                for (slot, value) in slots.row(support, i) {
                    weights[slot * outputs + o] += beta * value;
                }
            }
        }
        Ok(Some(Box::new(Weights { features: support.features(), slots, outputs, weights })))
    }
}

impl FeatureRows for Packed {
    fn dimension(&self) -> usize {
        self.width()
    }

    /// Four running sums, so that an addition need not wait for the one before.
    #[inline]
    fn dot(&self, i: usize, w: &[f64]) -> f64 {
        let (values, Some(slots)) = self.row(i) else { return self.dot(i, w) };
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
        self.add_to(i, factor, w);
    }
}

/// `K·v = X·w`, with `w = Xᵀv`.
pub(super) struct Product<'a> {
    x: &'a Packed,
    w: Vec<f64>,
}

impl<'a> Product<'a> {
    pub fn new(x: &'a Packed) -> Self {
        Self { x, w: Vec::new() }
    }

    /// Estimated seconds for one product.
    pub fn seconds(x: &Packed) -> f64 {
        2.0 * x.len() as f64 * x.row_seconds() + 2e-10 * x.width() as f64
    }
}

impl Operator for Product<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        let Self { x, w } = self;
        let task = ((TASK_SECONDS / x.row_seconds()) as usize).max(1);
        for (v, out) in check_product(x.len(), v, out)? {
            w.clear();
            w.resize(x.width(), 0.0);
            for (i, &factor) in v.iter().enumerate().filter(|&(_, &factor)| factor != 0.0) {
                x.add_to(i, factor, w);
            }
            out.par_chunks_mut(task).enumerate().for_each(|(part, out)| {
                (part * task..).zip(out).for_each(|(i, out)| *out = x.dot(i, w));
            });
            if let Some(index) = out.iter().position(|value| !value.is_finite()) {
                return Err(overflow(index));
            }
        }
        Ok(())
    }
}

/// The weight vectors of all outputs, with each feature's weights side by side.
struct Weights {
    features: usize,
    slots: Slots,
    outputs: usize,
    weights: Vec<f64>,
}

impl<S: Vectors> Folded<S> for Weights {
    fn sums(&self, x: &S, _: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        check_features(x, self.features)?;
        squared_norms(x)?;
        let (room, needed) = (out.len(), x.count().saturating_mul(self.outputs));
        if room != needed {
            return Err(Error::Shape(format!("the output has {room} entries, but needs {needed}")));
        }
        out.fill(0.0);
        out.par_chunks_mut(self.outputs.max(1)).with_min_len(64).enumerate().for_each(
            |(i, out)| {
                for (slot, value) in self.slots.row(x, i) {
                    let weights = &self.weights[slot * self.outputs..];
                    out.iter_mut().zip(weights).for_each(|(out, weight)| *out += weight * value);
                }
            },
        );
        match out.iter().position(|sum| !sum.is_finite()) {
            Some(at) => Err(overflow(at / self.outputs)),
            None => Ok(()),
        }
    }
}
