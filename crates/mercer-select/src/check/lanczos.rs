//! The extreme eigenvalues of a matrix, from matrix-vector products alone (Lanczos 1950).

use mercer_gram::random::uniform;
use mercer_gram::{Error, Event, Monitor, Result};
use nalgebra::DMatrix;
use rayon::prelude::*;

pub(super) const STAGE: &str = "checking the Gram matrix";
/// The fewest and the most steps that the basis has room for.
const STEPS: (usize, usize) = (30, 300);
/// Between those, the basis holds up to this many numbers.
const BASIS: usize = 50_000_000;
/// The steps between two checks for convergence.
const REVIEW: usize = 20;

type Multiply<'a> = dyn FnMut(&[f64], &mut [f64]) -> Result<()> + 'a;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Eight sums side by side vectorise.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    a.iter().zip(b).for_each(|(a, b)| (0..8).for_each(|k| sums[k] += a[k] * b[k]));
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

/// The least and greatest eigenvalues of a symmetric matrix with finite entries.
pub(super) fn extreme_eigenvalues(matrix: DMatrix<f64>) -> (f64, f64) {
    let values = matrix.symmetric_eigenvalues();
    (values.min(), values.max())
}

/// The least and greatest values of `vᵀKv / vᵀv` on a Krylov space. They close in on the ends of
/// the spectrum from inside, so a negative one is proof. `scale` is about the largest entry.
pub(super) fn estimate(
    size: usize,
    scale: f64,
    multiply: &mut Multiply<'_>,
    monitor: &dyn Monitor,
) -> Result<(f64, f64)> {
    let steps = (BASIS / size).clamp(STEPS.0, STEPS.1);
    let mut next: Vec<f64> = (0..size).map(|i| uniform(1, i) - 0.5).collect();
    let mut length = dot(&next, &next).sqrt();
    let (mut basis, mut tridiagonal) = (Vec::<Vec<f64>>::new(), DMatrix::zeros(steps, steps));
    let mut found = (f64::INFINITY, f64::NEG_INFINITY);
    for step in 0..steps {
        monitor.report(Event::progress(STAGE, step as f64 / steps as f64))?;
        basis.push(next.iter().map(|value| value / length).collect());
        multiply(&basis[step], &mut next)?;
        next.iter_mut().for_each(|value| *value /= scale);
        tridiagonal[(step, step)] = dot(&next, &basis[step]);
        let before = dot(&next, &next).sqrt();
        if !before.is_finite() {
            return Err(not_finite());
        }
        if step > 0 {
            (tridiagonal[(step, step - 1)], tridiagonal[(step - 1, step)]) = (length, length);
        }
        // Reorthogonalise twice against the whole basis, or the dominant eigenvectors reappear.
        for _ in 0..2 {
            let shares: Vec<f64> = basis.par_iter().map(|vector| dot(vector, &next)).collect();
            for (vector, share) in basis.iter().zip(shares) {
                next.iter_mut().zip(vector).for_each(|(next, value)| *next -= share * value);
            }
        }
        length = dot(&next, &next).sqrt();
        let exhausted = length <= 1e-13 * before.max(1.0);
        if exhausted || step + 1 == steps || (step + 1) % REVIEW == 0 {
            let least = found.0;
            found =
                extreme_eigenvalues(tridiagonal.view((0, 0), (step + 1, step + 1)).into_owned());
            // Stop early only at a converged negative eigenvalue: a positive estimate may still fall.
            if exhausted || (found.0 < -1e-3 && least - found.0 < -1e-6 * found.0) {
                break;
            }
        }
    }
    Ok((found.0 * scale, found.1 * scale))
}

pub(super) fn not_finite() -> Error {
    Error::Limit(
        "the kernel's values are not finite: scale the data, or change its parameters".into(),
    )
}
