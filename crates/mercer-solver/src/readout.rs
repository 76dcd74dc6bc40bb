//! From the variables of a dual problem to a decision function.

use mercer_gram::setting::{C, SCALE};
use mercer_gram::statistics::mean;
use mercer_gram::{Error, Result};

use crate::context::Context;
use crate::problem::Readout;
use crate::{Problem, Solution};

/// Hulls meet if their margin is under this share of the samples' distance from their centre.
const SMALLEST_MARGIN: f64 = 1e-4;
/// They also meet if the squared margin is under this share of the largest kernel value, which rounding hides.
const ROUNDING: f64 = 1e-14;
/// The number of samples from which the distance from the centre is estimated.
const PROBES: usize = 16;
/// A problem is scaled by this much more than its margin calls for, as the margin may yet shrink.
const HEADROOM: f64 = 1.25;

/// A way to solve a dual problem.
type Solve<'a> = &'a mut dyn FnMut(Context<'_>) -> Result<Solution>;

impl Context<'_> {
    /// Solves the problem, and gives its decision function. An error names the problem by `index`.
    pub fn read_out(self, index: usize, solve: Solve<'_>) -> Result<Solution> {
        match self.problem.readout {
            Readout::Plain => solve(self),
            Readout::Hulls { reduced } => self.read_hulls(index, reduced, solve),
            Readout::Tube { epsilon } => {
                // The tolerance is for targets that span 1 or more, so smaller ones are magnified.
                let range = range_of_targets(self.problem);
                let unit = if (1e-100..1.0).contains(&range) { range } else { 1.0 };
                let dual = solve(Context { problem: &self.problem.scaled(unit.recip()), ..self })?;
                Ok(join_halves(dual.scaled(unit), epsilon))
            }
        }
    }

    /// The tolerance is for a margin at ±1, but where the margin lies is known only once the problem
    /// is solved. Until it is at ±1 or beyond, the problem is magnified, and solving goes on.
    fn read_hulls(self, index: usize, reduced: bool, solve: Solve<'_>) -> Result<Solution> {
        self.problem.check_rows(self.source.gram.size())?;
        let largest = self.largest_entry();
        let first = if reduced || largest == 0.0 { 1.0 } else { largest.recip() };
        let (mut problem, mut work) = (self.problem.scaled(first), Default::default());
        loop {
            let mut dual = solve(Context { problem: &problem, ..self })?;
            dual.work = dual.work.join(work, false);
            let height = (dual.multipliers[0] - dual.multipliers[1]) / 2.0;
            // No two points of the hulls are nearer than the nearest, so this bounds the margin.
            let (norm, mass) = (2.0 * dual.objective, 2.0 * problem.totals[1]);
            let square = norm / mass / mass;
            let least = SMALLEST_MARGIN.powi(2);
            if square <= ROUNDING * largest
                || (square < least * largest && square < least * self.variance()?)
                || !(dual.converged() || height > dual.violation)
            {
                let variance = self.variance()?;
                let is_hidden = variance > 0.0 && ROUNDING * largest > least * variance;
                let reason =
                    if is_hidden { hidden_margin() } else { no_margin(reduced, dual.converged()) };
                return Err(Error::inseparable(index, reason));
            }
            if !dual.converged() || height >= (dual.violation / self.solver.tolerance).max(0.5) {
                return Ok(as_soft_margin(dual.scaled(height.recip()), &problem, reduced));
            }
            let factor = HEADROOM / height.max(norm / mass).min(1.0);
            problem = problem.with_start(dual.beta)?.scaled(factor);
            work = dual.work;
        }
    }

    /// The mean squared distance of a few samples from their centre.
    fn variance(&self) -> Result<f64> {
        let problem = self.problem;
        let movable = Vec::from_iter((0..problem.len()).filter(|&i| problem.lo[i] < problem.hi[i]));
        let count = PROBES.min(movable.len());
        let rows =
            Vec::from_iter((0..count).map(|k| problem.row(movable[k * movable.len() / count])));
        let mut block = vec![0.0; count * count];
        self.source.gram.block(&rows, &rows, &mut block)?;
        let diagonal = mean(block.iter().copied().step_by(count + 1));
        Ok(diagonal.zip(mean(block.into_iter())).map_or(0.0, |(own, all)| own - all))
    }
}

/// Restates a solution whose margin is at ±1 as that of the C-SVC which has the same plane.
fn as_soft_margin(mut solution: Solution, problem: &Problem, reduced: bool) -> Solution {
    for (group, y) in [(0, -1.0), (1, 1.0)] {
        problem.members(group).for_each(|i| solution.gradient[i] -= y);
    }
    solution.multipliers = vec![solution.bias()];
    if !reduced {
        solution.objective -= solution.beta.iter().map(|beta| beta.abs()).sum::<f64>();
    }
    solution
}

fn range_of_targets(problem: &Problem) -> f64 {
    let p = || (0..problem.len() / 2).filter(|&i| problem.hi[i] > 0.0).map(|i| problem.p[i]);
    p().fold(f64::NEG_INFINITY, f64::max) - p().fold(f64::INFINITY, f64::min)
}

fn join_halves(mut solution: Solution, given: f64) -> Solution {
    let n = solution.beta.len() / 2;
    let (beta, gradient) = (solution.beta.split_off(n), solution.gradient.split_off(n));
    solution.beta.iter_mut().zip(beta).for_each(|(up, down)| *up += down);
    solution.gradient.iter_mut().zip(gradient).for_each(|(up, down)| *up = up.midpoint(down));
    solution.epsilon = Some(given);
    if let [up, down] = solution.multipliers[..] {
        solution.epsilon = Some(((up - down) / 2.0).max(0.0));
        solution.multipliers = vec![solution.bias()];
    }
    solution
}

fn hidden_margin() -> String {
    format!(
        "no margin can be found, as the records lie so far from the origin, beside their spread, \
         that rounding could hide one: try {}",
        SCALE.to("standard")
    )
}

fn no_margin(reduced: bool, converged: bool) -> String {
    let cause = match converged {
        true => "the convex hulls of two classes meet, to within 1/10,000 of the records' spread",
        false => "the solver gave up before it found one",
    };
    match reduced {
        true => format!("this nu leaves no margin, as {cause}: raise nu, or try a richer kernel"),
        false => format!(
            "no plane separates the classes: {cause}. Give a soft margin with {C} instead, or try \
             a richer kernel"
        ),
    }
}
