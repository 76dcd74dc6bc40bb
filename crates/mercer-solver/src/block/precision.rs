//! How far a gradient that was summed in single precision can be trusted.

use mercer_gram::Result;

use super::entries::{Changes, accumulate};
use crate::context::Context;
use crate::lanes::pick;
use crate::report::{Outcome, Work};
use crate::rows::{Entry, gradient_error, needs_confirming};

/// How many variables of each kind are checked in double precision.
const PROBES: usize = 32;
/// They must be right within this share of the tolerance.
const AGREEMENT: f64 = 0.125;

/// How far β has moved since its gradient was exact.
pub(super) struct Drift {
    origin: Vec<f64>,
    /// The squared distance from there, which multiplies the error of the entries.
    distance: f64,
    /// The sum of the squared steps, which multiplies the error of adding them up.
    path: f64,
}

impl Drift {
    pub fn since(origin: Vec<f64>, beta: &[f64]) -> Self {
        let distance = origin.iter().zip(beta).map(|(then, now)| (now - then).powi(2)).sum();
        Self { origin, distance, path: distance }
    }

    pub fn moved(&mut self, variable: usize, old: f64, new: f64) {
        let origin = self.origin[variable];
        self.distance += (new - origin).powi(2) - (old - origin).powi(2);
        self.path += (new - old).powi(2);
    }

    /// The likely error of the gradient, given the largest kernel value.
    pub fn error<T: Entry>(&self, largest: f64) -> f64 {
        gradient_error(T::PRECISION, largest, [&self.distance.max(self.path).sqrt()])
    }
}

/// Whether the gradient of an outcome is accurate enough, given its estimated `error`.
///
/// The estimate takes every entry to be as large as the largest, which under a narrow kernel few
/// are. So while it is below the tolerance, the error is measured: where the coefficients and the
/// self-kernels are largest, and at even intervals.
pub(super) fn is_accurate(
    context: Context,
    outcome: &Outcome,
    error: f64,
    work: &mut Work,
) -> Result<bool> {
    let (Context { solver, source, problem, .. }, Outcome { beta, gradient, .. }) =
        (context, outcome);
    if !needs_confirming(error, solver.tolerance) || error > solver.tolerance {
        return Ok(error <= solver.tolerance);
    }
    let greatest = |size: &dyn Fn(usize) -> f64| {
        let mut all: Vec<usize> = (0..beta.len()).collect();
        if all.len() > PROBES {
            all.select_nth_unstable_by(PROBES, |&i, &j| size(j).abs().total_cmp(&size(i).abs()));
        }
        all.into_iter().take(PROBES)
    };
    let probes: Vec<usize> = greatest(&|i| beta[i])
        .chain(greatest(&|i| source.diagonal[problem.row(i)]))
        .chain((0..beta.len()).step_by(beta.len().div_ceil(PROBES).max(1)))
        .collect();
    let exact = exact_gradient(context, beta, probes.iter().copied(), work)?;
    let is_near =
        |(exact, found): (&f64, f64)| (exact - found).abs() <= AGREEMENT * solver.tolerance;
    Ok(exact.iter().zip(pick(gradient, &probes)).all(is_near))
}

/// The gradient of some variables, computed afresh in double precision.
pub(super) fn exact_gradient(
    context: Context,
    beta: &[f64],
    variables: impl Iterator<Item = usize>,
    work: &mut Work,
) -> Result<Vec<f64>> {
    let problem = context.problem;
    let (cols, mut gradient): (Vec<usize>, Vec<f64>) =
        variables.map(|i| (problem.row(i), problem.p[i])).unzip();
    let changes = Changes::new(problem, beta.iter().copied().enumerate());
    work.entries += accumulate::<f64>(context, &changes, &cols, &mut gradient)?;
    Ok(gradient)
}
