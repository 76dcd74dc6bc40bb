//! Proximal steps in the exact metric `σI + K`, for a matrix of low rank.
//!
//! A step from `β₀` minimises the objective plus `½σ‖β − β₀‖²`. Its dual is the primal problem with
//! a rounded hinge: smooth in the weight vector `w` and the biases `b`, with
//! `βᵢ = clip(β₀ᵢ − (xᵢ·w + b + pᵢ)/σ)`. Semismooth Newton steps solve that, and only the free
//! variables enter their equations (Li, Sun and Toh 2018; Niu et al. 2019).
//!
//! `σ` falls from step to step, and the free variables thin out to about the rank of `K`. The work
//! hardly depends on `C` or on how the features are scaled.

mod features;
mod samples;
mod space;
mod triangle;

use mercer_gram::{Gram, Precision, Result};

use self::features::Features;
use self::samples::Samples;
use self::space::{Member, Space, System, dot};
use crate::context::Context;
use crate::line::line_search;
use crate::operators::Operators;
use crate::problem::Extremes;
use crate::report::{Outcome, Stop, Work, check_overflow};
use crate::rows::{gradient_error, needs_confirming};

/// The least first `σ`, as a share of the largest kernel value. Under a hard margin the bounds say
/// nothing of the size of β.
const FIRST: f64 = 1e-3;
/// What `σ` is divided by after a step.
const FALL: f64 = 2.5;
/// A step is solved once its duality gap is within this multiple of `½σ‖β − β₀‖²`.
const GAP: f64 = 20.0;
/// `w` stands for `Σ βᵢxᵢ` once no score can differ by this share of the tolerance.
const SETTLED: f64 = 0.25;
/// It also does once that bound has stopped falling, within this multiple of the rounding error.
const NOISE: f64 = 16.0;
/// A variable is left out of a step if its score is further from moving it than this many times the
/// root mean square of the scores' last changes.
const MARGIN: f64 = 2.0;
/// The most proximal steps, and the most Newton steps in one.
const STEPS: (usize, usize) = (200, 100);
/// The default limit on products, most of which are with the free variables alone.
const PRODUCTS: u64 = 20_000;
/// The Newton steps of a typical problem, and how often a variable joins or leaves the free ones.
const TYPICAL: (f64, f64) = (50.0, 2.0);
/// The seconds for a multiply-add in a dense block, and among sparse values.
const SECONDS: (f64, f64) = (5e-11, 1e-9);

/// The estimated seconds of forming and factoring the equations of a problem, if the kernel has
/// explicit features and their equations fit the budget.
pub(crate) fn factoring_seconds(gram: &dyn Gram, variables: f64, budget: u64) -> Option<f64> {
    let dimension = gram.feature_rows()?.dimension();
    // A product reads each value twice.
    let values = gram.cost().product? / (2 * gram.size().max(1)) as f64 / SECONDS.1;
    let square = SECONDS.0 * (dimension as f64).powi(2);
    let outer = square.min(SECONDS.1 * values * values) / 2.0;
    let seconds = TYPICAL.0 * square * dimension as f64 / 6.0 + TYPICAL.1 * variables * outer;
    (Features::bytes(dimension) <= budget).then_some(seconds)
}

/// Solves from a feasible `beta`, with `budget` bytes for the equations.
pub(crate) fn solve(
    context: Context,
    operators: &mut Operators,
    beta: Vec<f64>,
    budget: u64,
    work: &mut Work,
) -> Result<Outcome> {
    let features = context.source.gram.feature_rows();
    let space: &mut dyn Space = match features {
        Some(rows) if Features::bytes(rows.dimension()) <= budget => {
            &mut Features::new(context, rows)
        }
        _ => &mut Samples::new(context, operators, budget),
    };
    let largest = context.largest_entry();
    let scale = if largest > 0.0 { largest } else { 1.0 };
    let system = System { sigma: 0.0, scale, errors: [0.0; 2] };
    let (gradient, members) = (context.problem.p.clone(), Vec::new());
    let biases = [0.0; 2];
    let mut proximal = Proximal { context, space, system, beta, gradient, biases, members };
    let stop = proximal.run(largest, work)?;
    Ok(Outcome { beta: proximal.beta, gradient: proximal.gradient, stop })
}

/// How a proximal step ended.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Rough,
    /// `w` is so near to `Σ βᵢxᵢ` that its gradient is nearly the true one.
    Settled,
    Failed,
}

struct Proximal<'a> {
    context: Context<'a>,
    space: &'a mut dyn Space,
    system: System,
    /// The centre `β₀`, which is feasible.
    beta: Vec<f64>,
    /// `xᵢ·w + pᵢ` at the start of the step.
    gradient: Vec<f64>,
    biases: [f64; 2],
    members: Vec<Member>,
}

impl Proximal<'_> {
    fn run(&mut self, largest: f64, work: &mut Work) -> Result<Stop> {
        let Context { solver, problem, progress, .. } = self.context;
        let tolerance = solver.tolerance;
        if self.beta.iter().any(|&beta| beta != 0.0) {
            self.restart(work)?;
        }
        for group in 0..problem.totals.len() {
            let free = problem.members(group).filter(|&i| problem.is_free(i, self.beta[i]));
            let ends = Extremes::of(problem, group, &self.beta, &self.gradient);
            self.biases[group] = ends.multiplier(free.map(|i| self.gradient[i]));
        }
        let (mut violation, mut steps) = (self.violation(), 0);
        let targets = problem.p.iter().fold(0.0, |most, p| (2.0 * p.abs()).max(most));
        // The gradient is the true one here.
        while violation > tolerance && steps < STEPS.0 {
            // The hinge is first rounded over the distance between the targets, or less if β is
            // nearer to the optimum than that.
            let width = if targets > 0.0 { violation.min(targets) } else { violation };
            self.system.sigma = (width / problem.widest()).max(FIRST * largest);
            let mut margin = f64::INFINITY;
            loop {
                progress.advance(violation, tolerance)?;
                let biases = self.biases;
                let step = self.step(margin, work)?;
                steps = if step == Step::Failed { STEPS.0 } else { steps + 1 };
                margin = MARGIN * self.update_gradient(biases)?;
                violation = self.violation();
                // An exact step leaves a violation of at most 2σ‖β − β₀‖∞, so a smaller σ gains nothing.
                let longest = self.beta.iter().fold(0.0, |most, beta| beta.abs().max(most));
                let floor = tolerance / (4.0 * longest);
                self.system.sigma = (self.system.sigma / FALL).max(floor.min(self.system.sigma));
                if (step == Step::Settled && violation <= tolerance) || steps == STEPS.0 {
                    break;
                }
            }
            self.restart(work)?;
            violation = self.violation();
        }
        let error = gradient_error(Precision::Double, largest, &self.beta);
        Ok(match violation <= tolerance {
            true if error <= tolerance => Stop::Converged,
            false if !needs_confirming(error, tolerance) => Stop::Stalled,
            _ => Stop::Rounding,
        })
    }

    /// Makes `w` and the gradient those of β.
    fn restart(&mut self, work: &mut Work) -> Result<()> {
        self.space.restart(&self.beta, work)?;
        self.space.gradient(&mut self.gradient);
        check_overflow(&self.gradient)
    }

    fn violation(&self) -> f64 {
        let problem = self.context.problem;
        let ends = |group| Extremes::of(problem, group, &self.beta, &self.gradient);
        (0..problem.groups())
            .map(|g| ends(g).violation(problem.has_fixed_sum()))
            .fold(0.0, f64::max)
    }

    /// Returns the root mean square of the change in the scores, since the biases were `earlier`.
    fn update_gradient(&mut self, earlier: [f64; 2]) -> Result<f64> {
        let mut changes = self.gradient.clone();
        self.space.gradient(&mut self.gradient);
        check_overflow(&self.gradient)?;
        for (i, (change, g)) in changes.iter_mut().zip(&self.gradient).enumerate() {
            let group = self.context.problem.group(i);
            *change += earlier[group] - g - self.biases[group];
        }
        Ok((dot(&changes, &changes) / changes.len() as f64).sqrt())
    }

    /// Takes a proximal step with the variables whose scores are within `margin` of moving them.
    fn step(&mut self, margin: f64, work: &mut Work) -> Result<Step> {
        let Context { solver, problem, progress, .. } = self.context;
        let System { sigma, scale, .. } = self.system;
        self.members.clear();
        self.members.reserve(problem.len());
        for (variable, (&beta, g)) in self.beta.iter().zip(&self.gradient).enumerate() {
            let (group, lo, hi) =
                (problem.group(variable), problem.lo[variable], problem.hi[variable]);
            let slope = g + self.biases[group];
            if (beta < hi) & (slope <= margin) | (beta > lo) & (slope >= -margin) {
                let x = beta - slope / sigma;
                self.members.push(Member { variable, group, lo, hi, x, beta, change: 0.0 });
            }
        }

        let (mut changes, mut length, mut step) = (Vec::new(), 0.0, Step::Failed);
        let (mut least, rounding) =
            (f64::INFINITY, gradient_error(Precision::Double, scale, &self.beta));
        for taken in 0..STEPS.1 {
            let (square, longest) = self.clip(length / sigma, &mut changes);
            let residual = self.space.shift(&changes, work)?;
            let error = self.system.errors[0].hypot(self.system.errors[1]);
            let doubt = (scale * residual).sqrt() + (scale + sigma) * error;
            // The step that may be the last must settle, unless rounding errors prevent that.
            let may_be_last = 2.0 * sigma * longest <= solver.tolerance;
            let is_settled = doubt <= SETTLED * solver.tolerance
                || (may_be_last && doubt >= least / 2.0 && doubt <= NOISE * rounding);
            let is_enough =
                !may_be_last && residual + scale * error * error <= GAP * sigma * square;
            least = least.min(doubt);
            if taken > 0 && (is_settled || is_enough) {
                step = if is_settled { Step::Settled } else { Step::Rough };
                break;
            }
            progress.tick()?;
            if work.products >= solver.max_iterations.unwrap_or(PRODUCTS) {
                break;
            }
            let Some(found) = self.newton(work)? else { break };
            length = found;
        }
        if step != Step::Failed {
            self.recentre(work)?;
        }
        Ok(step)
    }

    /// Moves the members by `−factor` times their change of score, and lists the changes in β. Returns
    /// the squared length of the step so far, and its largest entry.
    fn clip(&mut self, factor: f64, changes: &mut Vec<(usize, f64)>) -> (f64, f64) {
        let (mut square, mut longest, mut sums) = (0.0, 0.0, [0.0; 2]);
        changes.clear();
        for member in &mut self.members {
            member.x -= factor * member.change;
            let beta = member.clip(member.x);
            if beta != member.beta || member.is_free() {
                changes.push((member.variable, beta - member.beta));
                sums[member.group] += beta - member.beta;
                member.beta = beta;
            }
            let distance = (beta - self.beta[member.variable]).abs();
            square += distance * distance;
            longest = if distance > longest { distance } else { longest };
        }
        let errors = &mut self.system.errors[..self.context.problem.totals.len()];
        errors.iter_mut().zip(sums).for_each(|(error, sum)| *error += sum);
        (square, longest)
    }

    /// Moves `w` and the biases along Newton's direction, and returns how far. `None` if that does not
    /// lead downhill.
    fn newton(&mut self, work: &mut Work) -> Result<Option<f64>> {
        work.newton_steps += 1;
        let Some(direction) = self.space.aim(&mut self.members, self.system, work)? else {
            return Ok(None);
        };
        self.members.iter_mut().for_each(|member| member.change += direction.db[member.group]);
        let first = direction.slope + dot(&self.system.errors, &direction.db);
        if !first.is_finite() {
            return Ok(None);
        }
        let length = line_search(first, |length| {
            let factor = length / self.system.sigma;
            let gain =
                |own: &Member| (own.clip(own.x - factor * own.change) - own.beta) * own.change;
            first - length * direction.square + self.members.iter().map(gain).sum::<f64>()
        });
        self.space.follow(length);
        self.biases = [0, 1].map(|group| self.biases[group] + length * direction.db[group]);
        Ok(Some(length))
    }

    /// Makes the members' values the new centre, with the sums met.
    fn recentre(&mut self, work: &mut Work) -> Result<()> {
        self.members.iter().for_each(|member| self.beta[member.variable] = member.beta);
        let before = self.beta.clone();
        self.context.problem.meet_sums(&mut self.beta);
        let changes = self.beta.iter().zip(before).map(|(now, before)| now - before).enumerate();
        self.system.errors = [0.0; 2];
        self.space.shift(&Vec::from_iter(changes.filter(|own| own.1 != 0.0)), work).map(drop)
    }
}
