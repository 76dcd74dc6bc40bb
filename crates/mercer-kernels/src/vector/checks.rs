//! What vector kernels refuse, and how they say so.

use mercer_gram::{Error, Result};

use super::Vectors;

/// Each row's `‖x‖²`, which is finite only if all its values are.
pub(super) fn squared_norms(x: &impl Vectors) -> Result<Vec<f64>> {
    x.check_layout()?;
    let squared_norm = |i| {
        let sum = x.nonzeros(i).fold(0.0, |sum, (_, value)| sum + value * value);
        if sum.is_finite() { Ok(sum) } else { Err(not_finite(x, i)) }
    };
    (0..x.count()).map(squared_norm).collect()
}

/// Why the `‖x‖²` of row `i` is not finite.
pub(super) fn not_finite(x: &impl Vectors, i: usize) -> Error {
    let Some((_, bad)) = x.nonzeros(i).find(|(_, value)| !value.is_finite()) else {
        return overflow(i);
    };
    let advice = "replace missing values, and scale the features to about [-1, 1]";
    Error::sample(i, format!("holds the value {bad}: {advice}"))
}

/// Checks that `x` can be compared with vectors of this many columns.
pub(super) fn check_features<S: Vectors>(x: &S, expected: usize) -> Result<()> {
    let found = x.features();
    if S::SPARSE || found == expected {
        return Ok(());
    }
    Err(Error::Shape(format!("vectors of {found} features cannot be compared with {expected}")))
}

/// Refuses the first negative value, with the `advice` of a kernel that takes none.
pub(super) fn check_not_negative(x: &impl Vectors, advice: &str) -> Result<()> {
    (0..x.count()).try_for_each(|i| match x.nonzeros(i).find(|&(_, value)| value < 0.0) {
        Some((_, value)) => Err(Error::sample(i, format!("holds the value {value}: {advice}"))),
        None => Ok(()),
    })
}

pub(super) fn overflow(index: usize) -> Error {
    Error::sample(index, "makes the kernel overflow: scale the features to about [-1, 1]")
}

pub(super) fn check_histograms(x: &impl Vectors) -> Result<()> {
    x.check_layout()?;
    check_not_negative(x, "the chi2 kernel takes histograms or counts, which are not negative")
}

/// Checks that rounding to `f32` has made no value infinite.
pub(super) fn check_single(values: &[f32]) -> Result<()> {
    if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let advice = "scale the features to about [-1, 1]";
    Err(Error::Limit(format!("kernel values overflow single precision: {advice}")))
}

/// Checks the values of the samples from `first` on, which have `width` each.
pub(super) fn check_finite(values: &[f64], first: usize, width: usize) -> Result<()> {
    let place = values.iter().position(|value| !value.is_finite());
    place.map_or(Ok(()), |at| Err(overflow(first + at / width)))
}

/// Keeps [`Error::Sample`] for the new data, which the caller will name.
pub(super) fn blame_other_side(error: Error) -> Error {
    match error {
        Error::Sample { index, reason, .. } => {
            Error::parameter("the vector to compare with", format!("at index {index} {reason}"))
        }
        other => other,
    }
}
