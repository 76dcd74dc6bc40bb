//! Decomposition into working sets of hundreds of variables (Joachims 1999; Wen et al. 2018), for
//! kernels whose entries come fastest in large blocks.
//!
//! A round chooses a working set, computes its square block of the matrix, and takes `smo`'s steps
//! on that until the violation has fallen well. Then the gradient of the other active variables is
//! brought up to date, from the rows of only those coefficients that changed.
//!
//! No choice looks at the cache, and a row adds the same bits whether it was cached or not. So the
//! share of memory that a problem gets cannot change its solution.

mod columns;
mod entries;
mod precision;
mod round;
mod working;

use mercer_gram::{Precision, Result};

pub(crate) use self::entries::BlockPlan;
use self::precision::Drift;
use self::round::Block;
use crate::context::Context;
use crate::report::{Outcome, Stop, Work};
use crate::rows::gradient_error;
use crate::shrinking::{DualState, KnownGradient};

/// How often single precision starts from an exact gradient. The error of the second run is in
/// proportion to what the first left undone, as in iterative refinement.
const SINGLE_RUNS: usize = 2;

/// Solves from a feasible `beta`. It has stalled once it has taken an estimated `patience` seconds.
pub(crate) fn solve(
    context: Context,
    mut patience: f64,
    mut beta: Vec<f64>,
    mut known: Option<KnownGradient>,
    work: &mut Work,
) -> Result<Outcome> {
    work.block_fits = 1;
    let (largest, tolerance) = (context.largest_entry(), context.solver.tolerance);
    let too_coarse = |beta: &[f64]| gradient_error(Precision::Double, largest, beta) > tolerance;
    for run in 0..if context.starts_in_single(largest) { SINGLE_RUNS } else { 0 } {
        let (drift, start) = if run == 0 {
            (Drift::since(vec![0.0; beta.len()], &beta), known.take())
        } else {
            let gradient = precision::exact_gradient(context, &beta, 0..beta.len(), work)?;
            (Drift::since(beta.clone(), &beta), Some((beta.clone(), gradient)))
        };
        let state = DualState::new(context, beta, start);
        let (outcome, drift) = Block::<f32>::new(state, drift).run(&mut patience, work)?;
        if matches!(outcome.stop, Stop::Iterations | Stop::Stalled)
            || (outcome.stop == Stop::Converged
                && !too_coarse(&outcome.beta)
                && precision::is_accurate(context, &outcome, drift.error::<f32>(largest), work)?)
        {
            return Ok(outcome);
        }
        (beta, work.confirmed_fits) = (outcome.beta, 1);
    }
    let drift = Drift::since(vec![0.0; beta.len()], &beta);
    let block = Block::<f64>::new(DualState::new(context, beta, known), drift);
    let (outcome, _) = block.run(&mut patience, work)?;
    let is_lost = outcome.stop != Stop::Stalled && too_coarse(&outcome.beta);
    Ok(Outcome { stop: if is_lost { Stop::Rounding } else { outcome.stop }, ..outcome })
}
