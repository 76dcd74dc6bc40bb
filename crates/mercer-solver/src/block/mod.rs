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
mod shelves;
mod working;

use mercer_gram::{Precision, Result};

pub(crate) use self::entries::Layout;
use self::precision::Drift;
use self::round::Block;
use crate::batch::Task;
use crate::precision::{first_precision, gradient_error};
use crate::report::{Outcome, Stop, Work};
use crate::smo::{Entry, Known};

/// How often single precision starts from an exact gradient. The error of the second run is in
/// proportion to what the first left undone, as in iterative refinement.
const SINGLE_RUNS: usize = 2;

/// Solves from a feasible `beta`, within `budget` bytes. It has stalled once it has taken an
/// estimated `patience` seconds.
pub(crate) fn solve(
    task: Task,
    budget: u64,
    mut patience: f64,
    mut beta: Vec<f64>,
    mut known: Option<Known>,
    work: &mut Work,
) -> Result<Outcome> {
    work.block_fits = 1;
    let (largest, tolerance) = (task.largest_entry(), task.solver.tolerance);
    let is_single =
        f64::in_memory(task.source).is_none() && first_precision(largest) == Precision::Single;
    let from_zero = || (vec![0.0; task.problem.len()], task.problem.p.clone());
    let too_coarse = |beta: &[f64]| gradient_error(Precision::Double, largest, beta) > tolerance;
    for run in 0..if is_single { SINGLE_RUNS } else { 0 } {
        let (drift, start) = if run == 0 {
            (Drift::since(vec![0.0; beta.len()], &beta), known.take().unwrap_or_else(from_zero))
        } else {
            let gradient = precision::exact_gradient(task, &beta, 0..beta.len(), work)?;
            (Drift::since(beta.clone(), &beta), (beta.clone(), gradient))
        };
        let (outcome, drift) =
            Block::<f32>::new(task, budget, beta, start, drift)?.run(&mut patience, work)?;
        if matches!(outcome.stop, Stop::Iterations | Stop::Stalled)
            || (outcome.stop == Stop::Converged
                && !too_coarse(&outcome.beta)
                && precision::holds(task, &outcome, drift.error::<f32>(largest), work)?)
        {
            return Ok(outcome);
        }
        (beta, work.confirmed_fits) = (outcome.beta, 1);
    }
    let drift = Drift::since(vec![0.0; beta.len()], &beta);
    let block = Block::<f64>::new(task, budget, beta, known.unwrap_or_else(from_zero), drift)?;
    let (outcome, _) = block.run(&mut patience, work)?;
    let is_lost = outcome.stop != Stop::Stalled && too_coarse(&outcome.beta);
    Ok(Outcome { stop: if is_lost { Stop::Rounding } else { outcome.stop }, ..outcome })
}
