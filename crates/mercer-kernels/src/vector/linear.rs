//! The linear kernel, whose feature vectors are the samples themselves.

use mercer_gram::{Expansion, Gram, Monitor, Result, check_length};
use serde::{Deserialize, Serialize};
use sprs::CsMat;

use super::Vectors;
use super::blocks::Blocks;
use super::checks::{blame_other_side, check_features, check_finite, squared_norms};
use super::formula::{Formula, Recipe};
use super::packed::{Packed, Slots};
use super::view::View;
use crate::kernel::{MaybePrimal, check_support};
use crate::parallel::fill_rows;
use crate::{Cross, Kernel, Primal};

/// Separates vectors by a plane: the choice for many sparse features, such as the words of a text.
///
/// `k(x, z) = x·z`. It has no parameters.
///
/// An entry takes time in proportion to a row's non-zero values, and the Gram matrix holds one copy
/// of them. Its operator computes `K·v = X(Xᵀv)` in two passes over that copy. A model's primal
/// form is one weight vector `w = Σᵢ βᵢ xᵢ` for each output. Cortes and Vapnik 1995,
/// "Support-vector networks".
///
/// ```
/// use mercer_kernels::{gram_array, vector::Linear};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let gram = gram_array(&Linear::new(), &x)?;
/// assert_eq!(gram[[0, 1]], 1.0 * 3.0 + 2.0 * 4.0);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Linear;

impl Linear {
    /// The linear kernel.
    pub fn new() -> Self {
        Self
    }

    /// [`Kernel::gram`] of rows that will not outlive it.
    pub(crate) fn gram_of_copy(x: &impl Vectors) -> Result<Box<dyn Gram>> {
        Ok(Box::new(Blocks::new(Formula::LINEAR, Packed::new(x)?.0)))
    }

    /// The same for [`Kernel::cross`].
    pub(crate) fn cross_of_copies(x: &CsMat<f64>, y: &CsMat<f64>) -> Result<Box<dyn Cross>> {
        Recipe::new(Formula::LINEAR, false).cross(View::sparse_copy(x), View::sparse_copy(y))
    }
}

impl<S: Vectors> Kernel<S> for Linear {
    fn gram<'a>(&'a self, x: &'a S, _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Self::gram_of_copy(x)
    }

    fn cross<'a>(&'a self, x: &'a S, y: &'a S, _: &dyn Monitor) -> Result<Box<dyn Cross + 'a>> {
        check_features(x, y.features())?;
        Recipe::new(Formula::LINEAR, false).cross(x.slices()?, y.slices()?)
    }

    fn primal(&self, support: &S, expansion: &Expansion, budget: u64) -> MaybePrimal<S> {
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

/// The weight vectors of all outputs, with each feature's weights side by side.
struct Weights {
    features: usize,
    slots: Slots,
    outputs: usize,
    weights: Vec<f64>,
}

impl<S: Vectors> Primal<S> for Weights {
    fn sums(&self, x: &S, _: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        check_features(x, self.features)?;
        squared_norms(x)?;
        check_length("the output", out.len(), x.count().saturating_mul(self.outputs))?;
        out.fill(0.0);
        fill_rows(out, self.outputs, 64, |i, out| {
            for (slot, value) in self.slots.row(x, i) {
                let weights = &self.weights[slot * self.outputs..];
                out.iter_mut().zip(weights).for_each(|(out, weight)| *out += weight * value);
            }
        });
        check_finite(out, 0, self.outputs)
    }
}
