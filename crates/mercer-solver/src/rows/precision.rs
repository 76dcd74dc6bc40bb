//! When rounding may hide a violation.
//!
//! Rounding each entry of `K` leaves an error of about `u·max|K|·‖β‖₂` in the gradient, where `u`
//! is 2⁻²⁴ in single precision and 2⁻⁵³ in double. A model can look converged and be wrong by that
//! much.

use mercer_gram::{Precision, Result};

use super::source::RowSource;
use crate::lanes::Lanes;

/// Single precision is trusted while its error is this many times smaller than the tolerance.
/// Products by a fast transform err by 10 to 20 times the estimate.
const MARGIN: f64 = 16.0;

/// The error in a gradient, given the largest kernel value.
pub(crate) fn gradient_error<'a>(
    precision: Precision,
    largest: f64,
    beta: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    let epsilon = if precision == Precision::Single { f32::EPSILON.into() } else { f64::EPSILON };
    epsilon / 2.0 * largest * beta.into_iter().map(|beta| beta * beta).sum::<f64>().sqrt()
}

/// Whether a result in single precision must be confirmed in double.
pub(crate) fn needs_confirming(error: f64, tolerance: f64) -> bool {
    MARGIN * error > tolerance
}

/// The precision to start in: single, unless kernel values near `largest` strain its range.
pub(crate) fn first_precision(largest: f64) -> Precision {
    if (1e-20..1e20).contains(&largest) { Precision::Single } else { Precision::Double }
}

/// An entry of the Gram matrix, in single or double precision.
pub(crate) trait Entry: Lanes + Sync + 'static {
    const PRECISION: Precision;
    fn in_memory<'a>(source: &'a RowSource<'_>) -> Option<&'a [Self]>;
    fn block(source: &RowSource, rows: &[usize], cols: &[usize], out: &mut [Self]) -> Result<()>;
}

impl Entry for f32 {
    const PRECISION: Precision = Precision::Single;

    fn in_memory<'a>(source: &'a RowSource<'_>) -> Option<&'a [f32]> {
        source.whole.as_deref()
    }

    fn block(source: &RowSource, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        source.block_f32(rows, cols, out)
    }
}

impl Entry for f64 {
    const PRECISION: Precision = Precision::Double;

    fn in_memory<'a>(source: &'a RowSource<'_>) -> Option<&'a [f64]> {
        source.gram.as_slice().filter(|all| all.len() == source.diagonal.len().pow(2))
    }

    fn block(source: &RowSource, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        source.gram.block(rows, cols, out)
    }
}
