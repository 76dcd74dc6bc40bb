//! The subsequence kernel's parameters and limits.

use mercer_gram::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::kernel::check_range;

// With these limits a sum has at most C(20000, 20)² < 1e136 terms, so none overflows.
const MAX_K: usize = 20;
pub const MAX_LENGTH: usize = 20_000;
/// The weight below which a gap counts as zero, and so the least `lambda`.
pub const LEAST_WEIGHT: f64 = 1e-30;
/// The least `lambda^2k`, where normalising does not cancel it.
const LEAST_FACTOR: f64 = 1e-200;

/// Counts the subsequences of length `k`, contiguous or not, that two strings share.
///
/// `K(x,y) = Σ_u φ_u(x)·φ_u(y)`, where `φ_u` adds `λ^span` for each occurrence of `u`. `k` is from 1
/// to 20, and `λ` from 1e-30 to 1. An entry takes time `k·|x|·|y|` and memory `k·min(|x|, |y|)`,
/// counting only the symbols that both strings hold. There is no operator, and a string of more than
/// 20,000 symbols is refused. Lodhi, Saunders, Shawe-Taylor, Cristianini and Watkins, *Text
/// classification using string kernels*, 2002.
///
/// ```
/// # use mercer_kernels::{gram_array, text::*};
/// let kernel = TextKernel::subsequence(Subsequence::new(2).lambda(0.1)).build()?;
/// let texts: Symbols = ["cat", "car"].into_iter().collect();
/// let gram = gram_array(&kernel, &texts)?;
/// assert!((gram[[0, 1]] - 1.0 / 2.01).abs() < 1e-12); // λ⁴ / (2λ⁴ + λ⁶)
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Subsequence {
    pub(super) k: usize,
    pub(super) lambda: f64,
}

impl Subsequence {
    /// Subsequences of length `k`, with `λ = 0.5`.
    pub fn new(k: usize) -> Self {
        Self { k, lambda: 0.5 }
    }

    /// Sets `λ`, the weight of each place that an occurrence spans.
    #[must_use]
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    pub(crate) fn check(self, normalize: bool) -> Result<()> {
        let Self { k, lambda } = self;
        check_range("k", k, 1..=MAX_K)?;
        let reason = if !(LEAST_WEIGHT..=1.0).contains(&lambda) {
            format!("must be from {LEAST_WEIGHT:e} to 1, not {lambda:?}")
        } else if !normalize && self.factor() < LEAST_FACTOR {
            format!("of {lambda:?} makes the entries too small to hold: use normalize=true")
        } else {
            return Ok(());
        };
        Err(Error::parameter("lambda", reason))
    }

    /// What two occurrences without gaps add. Sums are taken without it, so that they do not underflow.
    pub(super) fn factor(self) -> f64 {
        self.lambda.powi(2 * self.k as i32)
    }
}

/// Refuses the first string that is too long, and suggests `other` kernels.
pub(crate) fn check_lengths(
    lengths: impl Iterator<Item = usize>,
    unit: &str,
    other: &str,
) -> Result<()> {
    let Some((index, length)) = lengths.enumerate().find(|&(_, length)| length > MAX_LENGTH) else {
        return Ok(());
    };
    let reason = format!(
        "has {length} {unit}, but the subsequence kernel takes at most {MAX_LENGTH}, as its time \
         grows with the square of the length: cut it into pieces, or use the kernel {other}"
    );
    Err(Error::sample(index, reason))
}
