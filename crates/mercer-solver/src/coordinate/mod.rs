//! Dual coordinate descent on explicit feature vectors (Hsieh et al. 2008), with exact sums.
//!
//! The engine keeps `w = Σᵢ βᵢ xᵢ`, so that a step on one variable reads one vector. It works in
//! rounds, each of which starts and ends with a feasible β:
//!
//! 1. One pass over all the vectors gives the gradient, and so LIBSVM's stopping test.
//! 2. The free variables, and those that most want to leave a bound, make a working set.
//! 3. Sweeps over that set solve it, with the fixed sums as an augmented Lagrangian.
//! 4. The free variables take up what is left of each sum's error.

mod working;

use mercer_gram::{Error, FeatureRows, Precision, Result};
use rayon::prelude::*;

use self::working::WorkingSet;
use crate::Problem;
use crate::context::Context;
use crate::problem::Extremes;
use crate::report::{Outcome, Stop, Work, check_overflow};
use crate::rows::gradient_error;

/// A round aims to cut the violation to this share.
const REDUCTION: f64 = 0.03;
/// The last round aims at this share of the tolerance, as meeting the sums moves the gradient.
const HEADROOM: f64 = 0.8;
/// The fewest vectors that are worth handing to another thread.
pub(crate) const CHUNK: usize = 16_384;

/// Solves from a feasible `beta`. It has stalled once it has read `patience` vectors.
pub(crate) fn solve(
    context: Context,
    patience: f64,
    mut beta: Vec<f64>,
    work: &mut Work,
) -> Result<Outcome> {
    let Context { solver, source, problem, progress, .. } = context;
    let features = source.gram.feature_rows().ok_or_else(no_features)?;
    let limit = solver.max_iterations.unwrap_or(u64::MAX);
    let (tolerance, fixed_sum) = (solver.tolerance, problem.has_fixed_sum());
    let (mut w, mut gradient) = (vec![0.0; features.dimension()], problem.p.clone());
    let (mut rng, largest) = (fastrand::Rng::with_seed(0), context.largest_entry());
    // A step moves a variable by about 1/K. If the bounds are so wide that rounding would lose such
    // a step, the engine hands over at once.
    let patience =
        if f64::EPSILON * largest * problem.widest() < 1.0 { patience as u64 } else { 0 };
    work.coordinate_fits = 1;
    let stop = loop {
        if work.steps > 0 || beta.iter().any(|&beta| beta != 0.0) {
            sum_weights(&*features, problem, &beta, &mut w);
            gradient_of_weights(&*features, problem, &w, &mut gradient);
            check_overflow(&gradient)?;
            work.passes += 1;
        }
        let ends = |group| Extremes::of(problem, group, &beta, &gradient);
        let extremes: Vec<Extremes> = (0..problem.groups()).map(ends).collect();
        let violation = extremes.iter().map(|ends| ends.violation(fixed_sum)).fold(0.0, f64::max);
        progress.advance(violation, tolerance)?;
        let read = work.steps + work.passes * problem.len() as u64;
        if gradient_error(Precision::Double, largest, &beta) > tolerance {
            break Stop::Rounding;
        } else if violation <= tolerance {
            break Stop::Converged;
        } else if work.steps >= limit {
            break Stop::Steps;
        } else if read >= patience {
            break Stop::Stalled;
        }
        let allowed = (patience - read).min(limit - work.steps);
        let mut set = WorkingSet::new(context, &beta, &gradient, &extremes);
        let goal = (REDUCTION * violation).max(HEADROOM * tolerance);
        work.steps += set.solve(&*features, &mut w, goal, allowed, &mut rng)?;
        set.store(&mut beta);
        problem.meet_sums(&mut beta);
    };
    Ok(Outcome { beta, gradient, stop })
}

/// Computes `w = Σᵢ βᵢ xᵢ` afresh, so that rounding errors do not build up.
pub(crate) fn sum_weights(
    features: &dyn FeatureRows,
    problem: &Problem,
    beta: &[f64],
    w: &mut [f64],
) {
    w.fill(0.0);
    for (i, &beta) in beta.iter().enumerate().filter(|&(_, &beta)| beta != 0.0) {
        features.add_to(problem.row(i), beta, w);
    }
}

/// Writes each `xᵢ·w + pᵢ`.
pub(crate) fn gradient_of_weights(
    features: &dyn FeatureRows,
    problem: &Problem,
    w: &[f64],
    gradient: &mut [f64],
) {
    gradient.par_chunks_mut(CHUNK).enumerate().for_each(|(part, gradient)| {
        for (i, g) in (part * CHUNK..).zip(gradient) {
            *g = features.dot(problem.row(i), w) + problem.p[i];
        }
    });
}

fn no_features() -> Error {
    let reason = "cannot be coordinate, which needs explicit feature vectors, as the linear kernel \
                  has: use auto";
    Error::parameter("the solver", reason)
}
