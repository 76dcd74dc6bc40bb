//! Projected gradient in a metric `M = σI + UUᵀ` that learns `K` as it goes.
//!
//! 1. The step `d` minimises `gᵀd + ½ dᵀMd` inside the bounds and the fixed sums.
//! 2. One product `q = K·d` updates the gradient, under a non-monotone Armijo test.
//! 3. What `UUᵀ` missed of `q` becomes a new column of `U`.
//!
//! `UUᵀ` is thus the Nyström approximation of `K` on the steps so far. It takes over the stiff
//! directions, such as base composition and repeats, and the scalar `σ` stands for the rest.
//!
//! No one `σ` can do that for a matrix of low rank at a large `C`. There, and for few features,
//! [`newton`] takes the steps in the exact metric `σI + K`.

mod factor;
mod metric;
mod part;
mod refine;
mod step;

use std::collections::VecDeque;

use mercer_gram::{Error, Gram, Precision, Result};

use self::factor::{PANEL, panel_bytes};
use self::metric::{Curvature, Direction, Metric};
use self::part::{Part, each};
use self::refine::{block_size, refine};
use crate::context::Context;
use crate::newton;
use crate::operators::Operators;
use crate::problem::Extremes;
use crate::report::{Outcome, Stop, Work, overflow};
use crate::rows::{first_precision, gradient_error, needs_confirming};
use crate::sketch::Sketch;

/// The most columns of the metric.
const COLUMNS: usize = 128;
/// The default limit on products.
const PRODUCTS: u64 = 5000;
/// The Armijo test looks back on this many objectives.
const MEMORY: usize = 10;
/// The engine has stalled if the violation does not halve within this many products.
const PATIENCE: u64 = 1500;
/// A product that shows the matrix to be indefinite counts as this many against [`PATIENCE`].
const SETBACK: u64 = 150;
/// The matrix counts as singular for a problem once the violation has not halved in this many
/// products, and `βᵀKβ/βᵀβ` is under this share of the mean self-kernel.
const SINGULAR: (u64, f64) = (50, 1e-3);
/// Newton's equations may take one part in so many of the memory, however small the metric is.
const EQUATIONS: u64 = 16;
/// The largest share of the variables that an inner descent takes.
const SHARE: f64 = 0.6;
/// An inner descent's tolerance is this share of the outer one, which leaves room for rounding.
const TIGHTER: f64 = 0.95;
/// The seconds that it takes to set up an inner descent: fixed, and for each of its variables.
const SETUP: (f64, f64) = (5e-3, 1e-7);
/// The seconds of the engine's own arithmetic in a step, for each variable that stays put.
const IDLE: f64 = 1e-8;

/// The most bytes that the metric takes for these variables, if the smallest one fits the budget.
fn metric_bytes(variables: usize, budget: u64) -> Option<u64> {
    let panel = panel_bytes(variables);
    (budget >= panel).then(|| (budget / panel).min((COLUMNS / PANEL) as u64) * panel)
}

/// The same for the metric or for Newton's equations, which are never held together.
pub(crate) fn bytes(variables: usize, budget: u64) -> Option<u64> {
    let square = (variables as u64).saturating_pow(2).saturating_mul(8);
    Some(metric_bytes(variables, budget)?.max(square.min(budget / EQUATIONS)))
}

/// The metric at the end of a problem, with the parts that hold its rows.
pub(crate) struct Learned(Vec<Part>, Metric);

/// Solves from a feasible `beta`. [`newton`] takes over after `patience` products, or sooner if the
/// matrix proves singular.
pub(crate) fn solve(
    context: Context,
    operators: &mut Operators,
    learned: &mut Option<Learned>,
    patience: u64,
    mut beta: Vec<f64>,
    work: &mut Work,
) -> Result<Outcome> {
    let Context { solver, problem, .. } = context;
    work.matrix_free_fits = 1;
    if patience > 0 {
        let outcome = learn(context, operators, learned, patience, beta, work)?;
        if outcome.stop != Stop::Slow {
            return Ok(outcome);
        }
        (beta, *learned) = (outcome.beta, None);
    }
    let budget = bytes(problem.len(), solver.cache_size).unwrap_or(0);
    newton::solve(context, operators, beta, budget, work)
}

/// Descends from a feasible `beta`. It goes on with the metric in `learned`, which must be from the
/// same variables, and leaves its own there.
fn learn(
    context: Context,
    operators: &mut Operators,
    learned: &mut Option<Learned>,
    patience: u64,
    beta: Vec<f64>,
    work: &mut Work,
) -> Result<Outcome> {
    let Context { problem, source, .. } = context;
    let fewer = problem.rows.as_ref().filter(|rows| rows.len() < source.gram.size());
    let restricted = fewer.map(|rows| source.gram.restrict(rows)).transpose()?.flatten();
    let row = |i| if restricted.is_some() { i } else { problem.row(i) };
    let mut descent = Descent::new(context, patience, &beta, row)?;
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
    context: Context<'a>,
    parts: Vec<Part>,
    metric: Metric,
    /// The largest kernel value.
    largest: f64,
    precision: Precision,
    /// The latest objectives, less the present one.
    objectives: VecDeque<f64>,
    tolerance: f64,
    /// The products after which Newton's steps take over.
    patience: u64,
    /// The largest violation so far.
    worst_violation: f64,
    /// The bytes for the metrics of this descent and of its inner descents.
    budget: u64,
    /// For an inner descent, the bytes that the outer descents' metrics hold.
    outer_bytes: Option<u64>,
    /// For an inner descent, which cannot measure it, the [`flatness`](Self::flatness) at its start.
    outer_flatness: Option<f64>,
}

impl<'a> Descent<'a> {
    fn new(
        context: Context<'a>,
        patience: u64,
        beta: &[f64],
        row: impl Fn(usize) -> usize + Sync,
    ) -> Result<Self> {
        let Context { solver, problem, .. } = context;
        let (panel, budget) = (panel_bytes(problem.len()), solver.cache_size);
        let bytes = metric_bytes(problem.len(), budget).ok_or_else(|| {
            let reason = format!("must be at least {panel} bytes for matrix-free, not {budget}");
            Error::parameter("the cache size", reason)
        })?;
        let largest = context.largest_entry();
        let sigma = if largest > 0.0 { largest } else { 1.0 };
        Ok(Self {
            context,
            parts: Part::split(solver.level, problem, beta, row),
            metric: Metric::new(sigma, problem.totals.len(), (bytes / panel) as usize * PANEL),
            largest,
            precision: first_precision(largest),
            objectives: VecDeque::from([0.0]),
            tolerance: solver.tolerance,
            patience,
            worst_violation: 0.0,
            budget: bytes,
            outer_bytes: None,
            outer_flatness: None,
        })
    }

    fn run(&mut self, operators: &mut Operators, work: &mut Work) -> Result<Outcome> {
        if self.metric.is_empty() {
            let Context { problem, sketch, .. } = self.context;
            // A sketch is of the whole matrix, even where the operator is of fewer samples.
            match sketch {
                Some(Sketch(columns)) => {
                    self.metric.start_with(&mut self.parts, columns, &|i, _| problem.row(i));
                }
                None => {
                    let columns = operators.gram.low_rank_part();
                    self.metric.start_with(&mut self.parts, &columns, &|_, row| row);
                }
            }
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
        let Context { solver, problem, progress, .. } = self.context;
        let (tolerance, fixed_sum) = (self.tolerance, problem.has_fixed_sum());
        let (variables, mut may_shrink) =
            (self.parts.iter().map(|part| part.rows.len()).sum::<usize>(), true);
        let (widest, block) = (problem.widest(), block_size(operators.gram)?);
        let (mut milestone, mut waited) = (f64::INFINITY, 0);
        let stop = loop {
            let (extremes, largest_beta) = self.survey();
            let violation = extremes[0].violation(fixed_sum).max(extremes[1].violation(fixed_sum));
            progress.advance(violation, tolerance)?;
            self.worst_violation = self.worst_violation.max(violation);
            if violation <= milestone / 2.0 {
                (milestone, waited) = (violation, 0);
            }
            if violation <= tolerance || waited > PATIENCE {
                let stop = if violation <= tolerance { Stop::Converged } else { Stop::Stalled };
                if self.outer_bytes.is_some() {
                    break stop; // Only the outermost descent can judge rounding.
                }
                let beta = self.parts.iter().flat_map(|part| &part.beta);
                let error = gradient_error(self.precision, self.largest, beta);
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
            if work.products >= self.patience
                || (waited >= SINGULAR.0 && self.flatness() < SINGULAR.1)
            {
                break Stop::Slow;
            }

            // A step changes the gradient by about the violation, so variables that are further
            // than that from moving can be left out of it. They are still surveyed.
            let ranges = extremes.map(|ends| ends.range(fixed_sum));
            each(&mut self.parts, 2 * variables, |part| part.select(ranges[part.group]));
            if may_shrink && self.should_shrink(operators, violation, work) {
                match self.shrink(operators, work)? {
                    Some(Stop::Converged) => {}
                    Some(Stop::Slow) => break Stop::Slow,
                    Some(_) => (milestone, waited, may_shrink) = (0.0, PATIENCE + 1, false),
                    None => may_shrink = false,
                }
                continue;
            }
            // An exact step leaves a violation of at most 2σ‖d‖∞, so a smaller σ gains nothing.
            let floor = tolerance / (2.0 * if largest_beta > 0.0 { largest_beta } else { widest });
            let step = self.metric.step(&mut self.parts, floor, progress)?;
            let Some(mut direction) = step.filter(|direction| direction.square > 0.0) else {
                break Stop::Stalled;
            };
            if let Some(size) = block {
                let sums = problem.totals.len();
                refine(operators.gram, &mut self.parts, &mut direction, size, sums, tolerance)?;
            }
            work.products += 1;
            waited += match self.advance(operators, &direction)? {
                Curvature::Convex => 1,
                Curvature::Indefinite => SETBACK,
            };
        };
        let bytes = self.outer_bytes.unwrap_or(0) + self.metric_bytes();
        work.metric_bytes = work.metric_bytes.max(bytes);
        Ok(stop)
    }

    fn metric_bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.factor.bytes()).sum()
    }

    /// `|βᵀKβ|/βᵀβ` over the mean self-kernel. The products that a problem takes grow about as the
    /// root of its inverse.
    fn flatness(&self) -> f64 {
        if let Some(flatness) = self.outer_flatness {
            return flatness;
        }
        let Context { problem, source, .. } = self.context;
        let (mut curvature, mut square, mut trace, mut count) = (0.0, 0.0, 0.0, 0.0);
        for part in &self.parts {
            for ((&i, beta), g) in part.variables.iter().zip(&part.beta).zip(&part.gradient) {
                curvature += beta * (g - problem.p[i]);
                square += beta * beta;
                (trace, count) = (trace + source.diagonal[problem.row(i)], count + 1.0);
            }
        }
        curvature.abs() / square * count / trace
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
    fn advance(&mut self, operators: &mut Operators, direction: &Direction) -> Result<Curvature> {
        let d = self.parts.iter().flat_map(|part| {
            part.step.chosen.iter().zip(&part.step.d).map(|(&i, &d)| (part.rows[i], d))
        });
        let q = operators.apply(self.precision, d.clone())?;
        let (slope, curvature) = (direction.slope, d.map(|(row, d)| d * q[row]).sum::<f64>());
        if !curvature.is_finite() {
            return Err(overflow());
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
                *g = product[row] + self.context.problem.p[i];
            }
            part.refresh_survey();
        }
        work.products += 1;
        Ok(())
    }

    /// One of the parts' arrays, in the order of the problem's variables.
    fn collect(&self, array: impl Fn(&Part) -> &[f64]) -> Vec<f64> {
        let mut all = vec![0.0; self.context.problem.len()];
        for part in &self.parts {
            part.variables.iter().zip(array(part)).for_each(|(&i, &value)| all[i] = value);
        }
        all
    }
}

/// Shrinking: once most variables are pressed against a bound, an inner descent solves the others.
///
/// It gets a matrix of their rows and a copy of the metric, so that neither products nor passes touch
/// the rest. One product with the whole change then brings every gradient up to date, and the outer
/// descent goes on if a shrunk variable violates the conditions. An inner descent may shrink in turn.
impl Descent<'_> {
    /// Whether the variables that are chosen for the next step should be solved on their own.
    fn should_shrink(&self, operators: &Operators, violation: f64, work: &Work) -> bool {
        let count = |size: fn(&Part) -> usize| self.parts.iter().map(size).sum::<usize>() as f64;
        let (all, chosen) = (count(|part| part.rows.len()), count(|part| part.step.chosen.len()));
        let share = chosen / all;
        if share > SHARE || violation >= self.worst_violation {
            return false;
        }
        let cost = operators.gram.cost();
        let Some((product, restrict)) = cost.product.zip(cost.restrict) else { return false };
        // Violations fall about geometrically.
        let rate = work.products as f64 / (self.worst_violation / violation).ln();
        let remaining = rate * (violation / self.tolerance).ln();
        let saving = remaining * (1.0 - share) * (product + IDLE * all);
        let price = share * restrict + product + SETUP.0 + SETUP.1 * chosen;
        saving > 2.0 * price && self.metric.bytes(chosen as usize) <= self.spare_bytes()
    }

    /// What its own metric leaves of the memory.
    fn spare_bytes(&self) -> u64 {
        self.budget.saturating_sub(self.metric_bytes())
    }

    /// Solves for the chosen variables. `None` if the matrix cannot be cut down to them.
    fn shrink(&mut self, operators: &mut Operators, work: &mut Work) -> Result<Option<Stop>> {
        let mut parts = Part::of_chosen(&self.parts);
        let mut rows: Vec<usize> = parts.iter().flat_map(|part| &part.rows).copied().collect();
        rows.sort_unstable();
        rows.dedup();
        let whole = operators.gram;
        let Some(gram) = whole.restrict(&rows)?.filter(|gram| gram.cost().product.is_some()) else {
            return Ok(None);
        };
        let mut places = vec![0; whole.size()];
        rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        parts.iter_mut().flat_map(|part| &mut part.rows).for_each(|row| *row = places[*row]);

        let mut inner = Descent {
            parts,
            metric: self.metric.clone(),
            objectives: self.objectives.clone(),
            tolerance: TIGHTER * self.tolerance,
            budget: self.spare_bytes(),
            outer_bytes: Some(self.outer_bytes.unwrap_or(0) + self.metric_bytes()),
            outer_flatness: Some(self.flatness()),
            ..*self
        };
        operators.release();
        let stop = inner.descend(&mut Operators::new(&*gram), work)?;

        let mut moved = inner.parts.iter().flat_map(|part| &part.beta[..part.rows.len()]);
        let mut changes = Vec::new();
        for part in &mut self.parts {
            for (&i, &beta) in part.step.chosen.iter().zip(&mut moved) {
                changes.push((part.rows[i], beta - std::mem::replace(&mut part.beta[i], beta)));
            }
        }
        self.metric.take_multipliers(&inner.metric);
        drop((inner, gram)); // The whole operator needs their memory.
        let product = operators.apply(self.precision, changes.into_iter())?;
        self.parts.iter_mut().for_each(|part| part.add_to_gradient(1.0, product));
        work.products += 1;
        self.objectives = VecDeque::from([0.0]);
        Ok(Some(stop))
    }
}
