//! What one problem of a chain leaves to the next.

use crate::matrix_free::Learned;
use crate::problem::Readout;
use crate::shrinking::KnownGradient;
use crate::{Engine, Problem, Solution};

/// The margin counts as soft if the best multiple of β exceeds the bounds' growth to this power.
const SOFT: f64 = 0.5;
/// The relative error in a bound that has been scaled.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// The last problem of a chain with its solution, and the metric that `matrix-free` has learnt.
#[derive(Default)]
pub(crate) struct Chain {
    last: Option<(Problem, Solution)>,
    /// The metric approximates `K` alone, so it holds whatever the bounds are.
    pub learned: Option<Learned>,
}

impl Chain {
    /// Remembers a solution, unless the solver gave up on it or its scale is arbitrary.
    pub fn extend(&mut self, problem: Problem, solution: &Solution) {
        let has_scale = !matches!(problem.readout, Readout::Hulls { .. });
        self.last = (has_scale && solution.converged()).then(|| (problem, solution.clone()));
    }

    /// A feasible β to start from, and a point near it whose gradient is known. The chain drops
    /// its solution and its metric if `next` has other variables.
    pub fn start(&mut self, next: &Problem) -> (Vec<f64>, Option<KnownGradient>) {
        let last = self.last.take().filter(|(last, _)| last.has_variables_of(next));
        last.and_then(|(last, solution)| carry(&last, &solution, next)).unwrap_or_else(|| {
            self.learned = None;
            (next.feasible_start(), None)
        })
    }
}

/// With a soft margin, β grows in proportion to `C`, and what is on a bound stays there. With a hard
/// margin it does not change. The multiple of β with the least objective, `−pᵀβ / βᵀKβ`, tells which
/// is nearer the truth.
fn carry(
    last: &Problem,
    solution: &Solution,
    next: &Problem,
) -> Option<(Vec<f64>, Option<KnownGradient>)> {
    let old = solution.coefficients();
    let growth = Some(next.widest() / last.widest()).filter(|growth| growth.is_finite())?;
    let linear: f64 = old.iter().zip(&last.p).map(|(beta, p)| beta * p).sum();
    let best = linear / (2.0 * (linear - solution.objective()));
    let is_soft = best > growth.powf(SOFT);
    let factor = if is_soft { growth } else { best.max(1.0).min(growth) };

    let scaled = |(i, &beta): (usize, &f64)| {
        // A product may miss the new bound by rounding, and so pass for free.
        let on_bound = [(last.lo[i], next.lo[i]), (last.hi[i], next.hi[i])]
            .into_iter()
            .find(|&(old, new)| beta == old && (factor * beta - new).abs() <= ROUNDING * new.abs());
        on_bound.map_or(factor * beta, |(_, new)| new)
    };
    let then: Vec<f64> = old.iter().enumerate().map(scaled).collect();
    let mut beta = Vec::from_iter((0..then.len()).map(|i| then[i].clamp(next.lo[i], next.hi[i])));
    next.meet_sums(&mut beta);

    // A gradient from another engine or precision has rounding errors that `smo` and `block` do
    // not account for, and scaling would enlarge them.
    let by_same_rows = matches!(solution.engine(), Engine::Smo | Engine::Block)
        && solution.work.confirmed_fits == 0;
    let terms = solution.gradient().iter().zip(&last.p).zip(&next.p);
    let gradient = terms.map(|((g, old), p)| factor * (g - old) + p);
    Some((beta, by_same_rows.then(|| (then, gradient.collect()))))
}
