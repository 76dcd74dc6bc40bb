//! The first columns of the metric of `matrix-free`, learnt once for many problems on one matrix.
//!
//! Each problem would spend its first products on the same stiff directions. Lanczos's method finds
//! them for all the samples, and any rows of its `UUᵀ` stay below the same rows of `K`.

use mercer_gram::{Gram, Precision, Result};
use nalgebra::{DMatrix, DVector};

/// The most columns. With the fixed sums they fit in one panel; more save less than they cost.
const RANK: usize = 12;

/// The columns of `U`, with an entry for each sample.
pub(crate) struct Sketch(pub Vec<Vec<f32>>);

impl Sketch {
    /// Takes a product for each column, and calls `pulse` before it.
    pub fn new(
        gram: &dyn Gram,
        precision: Precision,
        pulse: &dyn Fn() -> Result<()>,
    ) -> Result<Self> {
        let mut u = DMatrix::zeros(gram.size(), 0);
        let Some(mut operator) = gram.operator(precision)? else { return Ok(Self(Vec::new())) };
        let mut d = DVector::repeat(gram.size(), 1.0);
        while u.ncols() < RANK && d.try_normalize_mut(0.0).is_some() {
            pulse()?;
            let mut residual = DVector::zeros(gram.size());
            operator.apply(d.as_slice(), residual.as_mut_slice())?;
            let whole = residual.dot(&d);
            for column in u.column_iter() {
                residual.axpy(-column.dot(&d), &column, 1.0);
            }
            // An exhausted rank, an indefinite matrix and an overflow all end here.
            let curvature = Some(residual.dot(&d)).filter(|&own| own > 1e-3 * whole.abs());
            let Some(curvature) = curvature else { break };
            d.axpy(1.0, &residual, -curvature);
            let last = u.ncols();
            u.resize_horizontally_mut(last + 1, 0.0);
            u.set_column(last, &(residual / curvature.sqrt()));
        }
        Ok(Self(u.column_iter().map(|own| own.iter().map(|&x| x as f32).collect()).collect()))
    }

    pub fn rank(&self) -> usize {
        self.0.len()
    }
}
