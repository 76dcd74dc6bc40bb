//! A `γ` that suits the spread of the data.

use mercer_gram::{Error, Result};

use super::Vectors;
use super::checks::squared_norms;
use super::formula::Argument;

/// scikit-learn's `gamma="scale"`: `1 / (features × variance)`, with one variance over all the
/// entries of `x`, zeros included. It is 1 if they are all the same.
///
/// `features` is usually the number of columns. Where columns of zeros have been left out of `x`,
/// give the number with them.
///
/// ```
/// let x = ndarray::array![[2.0, 0.0], [0.0, 2.0]]; // mean 1, variance 1
/// assert_eq!(mercer_kernels::vector::scale_gamma(&x, 2)?, 0.5);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
pub fn scale_gamma(x: &impl Vectors, features: u64) -> Result<f64> {
    squared_norms(x)?;
    let fullest = (0..x.count()).map(|i| x.nonzeros(i).count()).max().unwrap_or(0);
    if fullest as u64 > features {
        let reason = format!("must be at least the {fullest} values of one row, not {features}");
        return Err(Error::parameter("features", reason));
    }
    let values = || (0..x.count()).flat_map(|i| x.nonzeros(i)).map(|(_, value)| value);
    let Some(first) = values().next() else { return Ok(1.0) };
    let entries = x.count() as f64 * features as f64;
    let zeros = entries - values().count() as f64;
    if zeros == 0.0 && values().all(|value| value == first) {
        return Ok(1.0);
    }
    let mean = values().sum::<f64>() / entries;
    let squares = values().map(|value| (value - mean).powi(2)).sum::<f64>() + zeros * mean * mean;
    usable(x.count() as f64 / squares)
}

/// The inverse of the mean distance among up to 128 evenly spaced rows, or 1 if they are all the same.
pub(super) fn inverse_mean_distance(x: &impl Vectors, distance: Argument) -> Result<f64> {
    const SAMPLE: usize = 128;
    squared_norms(x)?;
    let picked = (0..x.count()).step_by(x.count().div_ceil(SAMPLE).max(1));
    let rows: Vec<Vec<(usize, f64)>> = picked.map(|i| x.nonzeros(i).collect()).collect();
    let between = |a: &[(usize, f64)], b: &[(usize, f64)]| {
        let (mut b, mut sum) = (b.iter().peekable(), 0.0);
        for &(column, value) in a {
            while let Some(earlier) = b.next_if(|other| other.0 < column) {
                sum += distance.term(earlier.1, 0.0);
            }
            sum += distance.term(value, b.next_if(|other| other.0 == column).map_or(0.0, |b| b.1));
        }
        b.fold(sum, |sum, later| sum + distance.term(later.1, 0.0))
    };
    let pairs = || (0..rows.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let sum: f64 = pairs().map(|(i, j)| between(&rows[i], &rows[j])).sum();
    if sum == 0.0 { Ok(1.0) } else { usable(pairs().count() as f64 / sum) }
}

fn usable(gamma: f64) -> Result<f64> {
    if gamma.is_finite() && gamma > 0.0 {
        return Ok(gamma);
    }
    let reason = "cannot be set from values this extreme: scale the features to about [-1, 1]";
    Err(Error::parameter("gamma", reason))
}
