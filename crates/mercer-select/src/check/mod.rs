//! Mercer's condition: a kernel's Gram matrix is symmetric, and has no negative eigenvalue.

mod lanczos;

use std::fmt;

use mercer_gram::random::some_of;
use mercer_gram::{Event, Gram, Monitor, Precision};
use nalgebra::DMatrix;
use rayon::prelude::*;

use self::lanczos::{STAGE, not_finite};
use crate::{Error, Result};

/// The most samples for which all the eigenvalues are computed.
const EXACT: usize = 500;
/// The most samples whose entries are computed and kept: 512 MB.
const HELD: usize = 8000;
/// With an operator, the entries of this many samples are compared with their mirror images.
const MIRRORED: usize = 200;
/// The relative error of a number that is printed with six digits.
const SIX_DIGITS: f64 = 5e-6;

/// Whether a matrix can be that of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// No eigenvalue was found below zero, beyond the rounding of double precision.
    Semidefinite,
    /// It strays no more than single precision, or printing with six digits, can explain.
    WithinRounding,
    /// It has a negative eigenvalue.
    Indefinite,
    /// It differs from its transpose.
    Asymmetric,
}

/// The outcome of the Mercer check. It prints as a verdict in plain words.
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_select::{MercerCheck, Verdict};
///
/// let check = MercerCheck::of(&Matrix::new(2, vec![1.0, 2.0, 2.0, 1.0])?, &Silent)?;
/// assert_eq!(check.verdict, Verdict::Indefinite);
/// assert!((check.smallest_eigenvalue + 1.0).abs() < 1e-12);
/// # Ok::<(), mercer_select::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MercerCheck {
    /// The conclusion from the figures below.
    pub verdict: Verdict,
    /// Unless it is [`exact`](Self::exact), the true one may be lower.
    pub smallest_eigenvalue: f64,
    /// Unless it is [`exact`](Self::exact), the true one may be higher.
    pub largest_eigenvalue: f64,
    /// How far below zero rounding can put an eigenvalue: `1.2·√n·5·10⁻⁶·max|K| + 2⁻²³·λmax`, for
    /// independent errors in the sixth digit and any errors in single precision.
    pub tolerance: f64,
    /// The largest `|K[i][j] − K[j][i]|` that was seen.
    pub asymmetry: f64,
    /// Whether the eigenvalues were computed in full, and not estimated by Lanczos's method.
    pub exact: bool,
    /// The number of samples in the matrix.
    pub size: usize,
    /// How many of them the eigenvalues are for. If a principal submatrix has a negative
    /// eigenvalue, so has the whole matrix.
    pub examined: usize,
}

impl MercerCheck {
    /// Checks a matrix: exactly up to 500 samples, and beyond that by up to 300 products.
    ///
    /// A matrix that is not in memory and has no operator is judged on at most 8,000 of its samples.
    pub fn of(gram: &dyn Gram, monitor: &dyn Monitor) -> Result<Self> {
        let size = gram.size();
        if size == 0 {
            return Err(Error::parameter("the Gram matrix", "has no samples to check"));
        }
        let in_memory = gram.as_slice().filter(|entries| entries.len() == size * size);
        let wants_products = size > EXACT && in_memory.is_none();
        let operator = if wants_products { gram.operator(Precision::Double)? } else { None };
        let computed;
        let entries = match in_memory {
            Some(entries) => entries,
            None => {
                let most = if operator.is_some() { MIRRORED } else { HELD };
                computed = square(gram, &some_of(size, most), monitor)?;
                &computed
            }
        };
        if !entries.iter().all(|entry| entry.is_finite()) {
            return Err(not_finite().into());
        }
        let n = entries.len().isqrt();
        let largest_entry = entries.iter().fold(0.0, |largest, entry| entry.abs().max(largest));
        let gaps = |i: usize| (0..i).map(move |j| (entries[i * n + j] - entries[j * n + i]).abs());
        let asymmetry = (0..n).into_par_iter().flat_map_iter(gaps).reduce(|| 0.0, f64::max);

        let scale = if largest_entry > 0.0 { largest_entry } else { 1.0 };
        let examined = if operator.is_some() { size } else { n };
        let (smallest, largest) = if let Some(mut operator) = operator {
            lanczos::estimate(size, scale, &mut |v, out| operator.apply(v, out), monitor)?
        } else if size > EXACT {
            let mut multiply = |v: &[f64], out: &mut [f64]| {
                let rows = out.par_iter_mut().zip(entries.par_chunks(n));
                rows.for_each(|(out, row)| *out = lanczos::dot(row, v));
                Ok(())
            };
            lanczos::estimate(n, scale, &mut multiply, monitor)?
        } else {
            let entry =
                |i: usize, j: usize| entries[i * n + j].midpoint(entries[j * n + i]) / scale;
            let (smallest, largest) = lanczos::extreme_eigenvalues(DMatrix::from_fn(n, n, entry));
            (smallest * scale, largest * scale)
        };
        monitor.report(Event::progress(STAGE, 1.0))?;

        let (root, norm) = ((examined as f64).sqrt(), largest.max(-smallest));
        let tolerance = 1.2 * root * SIX_DIGITS * largest_entry + f64::from(f32::EPSILON) * norm;
        let verdict = match -smallest {
            _ if asymmetry > 4.0 * SIX_DIGITS * largest_entry => Verdict::Asymmetric,
            below if below > tolerance => Verdict::Indefinite,
            below if below > 64.0 * root * f64::EPSILON * norm => Verdict::WithinRounding,
            _ => Verdict::Semidefinite,
        };
        Ok(Self {
            verdict,
            smallest_eigenvalue: smallest,
            largest_eigenvalue: largest,
            tolerance,
            asymmetry,
            exact: size <= EXACT,
            size,
            examined,
        })
    }

    /// Whether the matrix is symmetric and positive semidefinite, to within rounding.
    pub fn passes(&self) -> bool {
        matches!(self.verdict, Verdict::Semidefinite | Verdict::WithinRounding)
    }
}

impl fmt::Display for MercerCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { smallest_eigenvalue, largest_eigenvalue, asymmetry, size, examined, .. } = self;
        let found = if self.exact { "" } else { " found" };
        let part = format!(" on {examined} of the {size} samples");
        let part = if examined < size { &part } else { "" };
        let ends = format!(
            "the smallest eigenvalue{found}{part} is {smallest_eigenvalue:.3e} and the largest \
             {largest_eigenvalue:.3e}"
        );
        match self.verdict {
            Verdict::Semidefinite => write!(f, "passes: the matrix is symmetric, and {ends}"),
            Verdict::WithinRounding => write!(
                f,
                "passes: the matrix is symmetric, and {ends}; single precision or six printed \
                 digits can put it that far below zero"
            ),
            Verdict::Indefinite => write!(
                f,
                "not a kernel: {ends}, which rounding cannot explain. Training may end at a local \
                 optimum: change the kernel or its parameters, or add at least {:.3e} to the diagonal",
                -smallest_eigenvalue * 1.001
            ),
            Verdict::Asymmetric => write!(
                f,
                "not a kernel: an entry differs from its mirror image by {asymmetry:.3e}. Check \
                 that rows and columns are in the same order, or average it with its transpose"
            ),
        }
    }
}

/// The entries among some samples. Both triangles are computed, as they may differ.
fn square(gram: &dyn Gram, samples: &[usize], monitor: &dyn Monitor) -> Result<Vec<f64>> {
    let (n, cost) = (samples.len(), gram.cost());
    let height =
        ((0.1 / cost.block(1, n)) as usize).clamp(1, 256).next_multiple_of(cost.batch.max(1));
    let mut entries = vec![0.0; n * n];
    let bands = samples.chunks(height).zip(entries.chunks_mut(height * n));
    for (band, (rows, out)) in bands.enumerate() {
        let done = (band * height) as f64 / n as f64;
        monitor.report(Event::progress("computing the Gram matrix", done))?;
        gram.block(rows, samples, out)?;
    }
    Ok(entries)
}
