//! Projected gradient in a metric `M = σI + UUᵀ` that learns `K` as it goes.
//!
//! 1. The step `d` minimises `gᵀd + ½ dᵀMd` inside the bounds and the fixed sums.
//! 2. One product `q = K·d` updates the gradient, under a non-monotone Armijo test.
//! 3. What `UUᵀ` missed of `q` becomes a new column of `U`.
//!
//! `UUᵀ` is thus the Nyström approximation of `K` on the steps so far. It takes over the stiff
//! directions, such as base composition and repeats, and the scalar `σ` stands for the rest.

mod factor;
mod metric;
mod operators;
mod part;
mod shrink;
mod step;

use std::collections::VecDeque;

use mercer_gram::{Error, Precision, Result};

use self::factor::PANEL;
use self::metric::{Direction, Lesson, Metric};
pub(crate) use self::operators::Operators;
use self::part::{Part, each};
use crate::batch::Task;
use crate::precision::{first_precision, gradient_error, needs_confirming};
use crate::problem::Extremes;
use crate::report::{Outcome, Stop, Work};

/// The most columns of the metric.
const COLUMNS: u64 = 128;
/// The default limit on products.
const PRODUCTS: u64 = 5000;
/// The Armijo test looks back on this many objectives.
const MEMORY: usize = 10;
/// The engine has stalled if the violation does not halve within this many products.
const PATIENCE: u64 = 1500;
/// A product that shows the matrix to be indefinite uses up this many.
const SETBACK: u64 = 150;

/// The most bytes that the metric takes for these variables, if the smallest one fits the budget.
pub(crate) fn metric_bytes(variables: usize, budget: u64) -> Option<u64> {
    let panel = panel_bytes(variables);
    (budget >= panel).then(|| (budget / panel).min(COLUMNS / PANEL as u64) * panel)
}

fn panel_bytes(variables: usize) -> u64 {
    // Parts are padded to whole SIMD blocks.
    ((variables + variables / 256 + 16) * PANEL * size_of::<f32>()) as u64
}

/// The metric at the end of a problem, with the parts that hold its rows.
pub(crate) struct Learned(Vec<Part>, Metric);

/// Solves from a feasible `beta`. It goes on with the metric in `learned`, which must be from the
/// same variables, and leaves its own there.
pub(crate) fn solve(
    task: Task,
    operators: &mut Operators,
    learned: &mut Option<Learned>,
    beta: Vec<f64>,
    work: &mut Work,
) -> Result<Outcome> {
    let Task { problem, source, .. } = task;
    work.matrix_free_fits = 1;
    let fewer = problem.rows.as_ref().filter(|rows| rows.len() < source.gram.size());
    let restricted = fewer.map(|rows| source.gram.restrict(rows)).transpose()?.flatten();
    let row = |i| if restricted.is_some() { i } else { problem.row(i) };
    let mut descent = Descent::new(task, &beta, row)?;
    if let Some(Learned(parts, metric)) = learned.take() {
        descent.parts.iter_mut().zip(parts).for_each(|(part, earlier)| part.inherit(earlier));
        descent.metric = metric;
    }
    let outcome = match &restricted {
        Some(gram) => descent.run(&mut Operators::new(&**gram), work),
        None => descent.run(operators, work),
    };
    *learned = Some(Learned(descent.parts, descent.metric));
    outcome
}

struct Descent<'a> {
    task: Task<'a>,
    parts: Vec<Part>,
    metric: Metric,
    /// The largest kernel value.
    largest: f64,
    precision: Precision,
    /// The latest objectives, less the present one.
    objectives: VecDeque<f64>,
    tolerance: f64,
    /// The largest violation so far.
    worst_violation: f64,
    /// The bytes for its metric and those of the descents inside it.
    budget: u64,
    /// If it is inside others, the bytes that their metrics hold.
    outer_bytes: Option<u64>,
}

impl<'a> Descent<'a> {
    fn new(task: Task<'a>, beta: &[f64], row: impl Fn(usize) -> usize) -> Result<Self> {
        let Task { solver, problem, .. } = task;
        let (panel, budget) = (panel_bytes(problem.len()), solver.cache_size);
        let bytes = metric_bytes(problem.len(), budget).ok_or_else(|| {
            let reason = format!("must be at least {panel} bytes for matrix-free, not {budget}");
            Error::parameter("the cache size", reason)
        })?;
        let largest = task.largest_entry();
        let sigma = if largest > 0.0 { largest } else { 1.0 };
        Ok(Self {
            task,
            parts: Part::split(solver.level, problem, beta, row),
            metric: Metric::new(sigma, problem.totals.len(), (bytes / panel) as usize * PANEL),
            largest,
            precision: first_precision(largest),
            objectives: VecDeque::from([0.0]),
            tolerance: solver.tolerance,
            worst_violation: 0.0,
            budget: bytes,
            outer_bytes: None,
        })
    }

    fn run(&mut self, operators: &mut Operators, work: &mut Work) -> Result<Outcome> {
        if let Some(features) = operators.gram.feature_rows() {
            self.metric.seed(&mut self.parts, &*features);
        }
        if self.parts.iter().any(|part| part.beta.iter().any(|&beta| beta != 0.0)) {
            self.refresh_gradient(operators, work)?;
        }
        let stop = self.descend(operators, work)?;
        let (beta, gradient) =
            (self.collect(|part| &part.beta), self.collect(|part| &part.gradient));
        Ok(Outcome { beta, gradient, stop })
    }

    fn descend(&mut self, operators: &mut Operators, work: &mut Work) -> Result<Stop> {
        let Task { solver, problem, pulse, .. } = self.task;
        let (tolerance, fixed_sum) = (self.tolerance, !problem.totals.is_empty());
        let (variables, mut may_shrink) =
            (self.parts.iter().map(|part| part.rows.len()).sum::<usize>(), true);
        let widest = problem.widest();
        let (mut milestone, mut waited) = (f64::INFINITY, 0);
        let stop = loop {
            let (extremes, largest_beta) = self.survey();
            let violation = extremes[0].violation(fixed_sum).max(extremes[1].violation(fixed_sum));
            pulse.advance(violation, tolerance)?;
            self.worst_violation = self.worst_violation.max(violation);
            if violation <= milestone / 2.0 {
                (milestone, waited) = (violation, 0);
            }
            if violation <= tolerance || waited > PATIENCE {
                let stop = if violation <= tolerance { Stop::Converged } else { Stop::Stalled };
                if self.outer_bytes.is_some() {
                    break stop; // Only the outermost descent can judge rounding.
                }
                let error = gradient_error(
                    self.precision,
                    self.largest,
                    self.parts.iter().flat_map(|part| &part.beta),
                );
                if self.precision == Precision::Single && needs_confirming(error, tolerance) {
                    (self.precision, work.confirmed_fits) = (Precision::Double, 1);
                    (milestone, waited) = (f64::INFINITY, waited.min(PATIENCE / 2));
                    self.refresh_gradient(operators, work)?;
                    continue;
                }
                break if error > tolerance { Stop::Rounding } else { stop };
            }
            if work.products >= solver.max_iterations.unwrap_or(PRODUCTS) {
                break Stop::Stalled;
            }

            // A step changes the gradient by about the violation, so variables that are further
            // than that from moving can be left out of it. They are still surveyed.
            let ranges = extremes.map(|ends| ends.range(fixed_sum));
            each(&mut self.parts, 2 * variables, |part| part.select(ranges[part.group]));
            if may_shrink && self.should_shrink(operators, violation, work) {
                match self.shrink(operators, work)? {
                    Some(Stop::Converged) => {}
                    Some(_) => (milestone, waited, may_shrink) = (0.0, PATIENCE + 1, false),
                    None => may_shrink = false,
                }
                continue;
            }
            // An exact step leaves a violation of at most 2σ‖d‖∞, so a smaller σ gains nothing.
            let floor = tolerance / (2.0 * if largest_beta > 0.0 { largest_beta } else { widest });
            let step = self.metric.step(&mut self.parts, floor, pulse)?;
            let Some(direction) = step.filter(|direction| direction.square > 0.0) else {
                break Stop::Stalled;
            };
            work.products += 1;
            waited += match self.advance(operators, &direction)? {
                Lesson::Convex => 1,
                Lesson::Indefinite => SETBACK,
            };
        };
        let bytes = self.outer_bytes.unwrap_or(0) + self.metric_bytes();
        work.metric_bytes = work.metric_bytes.max(bytes);
        Ok(stop)
    }

    fn metric_bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.factor.bytes()).sum()
    }

    /// Each group's extremes, and the largest `|β|`.
    fn survey(&self) -> ([Extremes; 2], f64) {
        let (mut extremes, mut largest) = ([Extremes::NONE; 2], 0.0_f64);
        for &Part { group, survey: (ends, beta), .. } in &self.parts {
            (extremes[group], largest) = (extremes[group].join(ends), largest.max(beta));
        }
        (extremes, largest)
    }

    /// Multiplies by the step, moves along it, and lets the metric learn.
    fn advance(&mut self, operators: &mut Operators, direction: &Direction) -> Result<Lesson> {
        let d = self.parts.iter().flat_map(|part| {
            part.step.chosen.iter().zip(&part.step.d).map(|(&i, &d)| (part.rows[i], d))
        });
        let q = operators.apply(self.precision, d.clone())?;
        let (slope, curvature) = (direction.slope, d.map(|(row, d)| d * q[row]).sum::<f64>());
        if !curvature.is_finite() {
            return Err(crate::solution::overflow());
        }
        // Take the whole step, unless that fails Armijo's test against the worst of the latest
        // objectives. Then take the minimum along it.
        let change = |length: f64| length * slope + length * length * curvature / 2.0;
        let worst = self.objectives.iter().copied().fold(0.0, f64::max);
        let fails = change(1.0) > worst + 1e-4 * slope && curvature > 0.0;
        let length = if fails { (-slope / curvature).clamp(0.0, 1.0) } else { 1.0 };
        self.objectives.iter_mut().for_each(|objective| *objective -= change(length));
        self.objectives.push_front(0.0);
        self.objectives.truncate(MEMORY);
        Ok(self.metric.learn(&mut self.parts, direction, curvature, |part| part.advance(length, q)))
    }

    /// Computes `Kβ + p` afresh.
    fn refresh_gradient(&mut self, operators: &mut Operators, work: &mut Work) -> Result<()> {
        let beta = self.parts.iter().flat_map(|part| part.rows.iter().zip(&part.beta));
        let product = operators.apply(self.precision, beta.map(|(&row, &beta)| (row, beta)))?;
        for part in &mut self.parts {
            for ((g, &row), &i) in part.gradient.iter_mut().zip(&part.rows).zip(&part.variables) {
                *g = product[row] + self.task.problem.p[i];
            }
            part.take_stock();
        }
        work.products += 1;
        Ok(())
    }

    /// One of the parts' arrays, in the order of the problem's variables.
    fn collect(&self, array: impl Fn(&Part) -> &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.task.problem.len()];
        for part in &self.parts {
            part.variables.iter().zip(array(part)).for_each(|(&i, &value)| all[i] = value);
        }
        all
    }
}
