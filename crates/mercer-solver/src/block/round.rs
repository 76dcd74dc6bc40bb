//! The rounds of one run, in one precision.

use mercer_gram::{Precision, Result};

use super::columns::Columns;
use super::entries::{BlockPlan, Changes, Entries};
use super::precision::Drift;
use super::working;
use crate::active::step_seconds;
use crate::context::Context;
use crate::lanes::pick;
use crate::report::{Outcome, Stop, Work};
use crate::rows::{Entry, check_finite};
use crate::shrinking::{DualState, STAYING};

/// Rounding ends a run once its error is this share of the violation, and above the tolerance.
const NOISE: f64 = 0.125;
/// The fewest variables in a working set.
const SMALLEST: usize = 256;
/// A set has this many variables for each that moved in the last.
const GROWTH: f64 = 2.5;
/// A round cuts the violation within its set to this share.
const REDUCTION: f64 = 0.2;
/// [`REDUCTION`] for a set of all the active variables, which cannot upset any others.
const REDUCTION_OF_ALL: f64 = 0.001;
/// The last rounds aim at this share of the tolerance.
const HEADROOM: f64 = 0.9;
/// The most steps in a round, for each variable of its set.
const STEPS: u64 = 20;
/// [`STAYING`] where cached rows have to be repacked.
const STAYING_CACHED: f64 = 0.6;

pub(super) struct Block<'a, T> {
    context: Context<'a>,
    plan: BlockPlan,
    state: DualState<'a>,
    entries: Entries<'a, T>,
    drift: Drift,
    /// The positions of the last working set, the newest first.
    chosen: Vec<usize>,
    /// The size of the next working set, which follows the number of variables that moved.
    side: usize,
    /// The last square block, and its variables.
    square: (Vec<T>, Vec<usize>),
}

impl<'a, T: Entry> Block<'a, T> {
    pub fn new(state: DualState<'a>, drift: Drift) -> Self {
        let context = state.context;
        let plan = BlockPlan::new(context.solver, &context.source.cost, state.beta.len());
        let (entries, (chosen, square)) = (Entries::new(context, plan), Default::default());
        Self { context, plan, state, entries, drift, chosen, side: SMALLEST, square }
    }

    /// Goes on until all the variables meet the tolerance, or there is a reason to give up.
    pub fn run(mut self, patience: &mut f64, work: &mut Work) -> Result<(Outcome, Drift)> {
        let Context { solver, problem, progress, source, .. } = self.context;
        let limit = solver.iteration_limit(500 * problem.len());
        let (largest, mut unchecked) = (self.context.largest_entry(), 0.0);
        self.unshrink()?;
        let stop = loop {
            let violation = self.state.violation();
            progress.advance(violation, solver.tolerance)?;
            let is_due = self.state.is_unshrinking_due(unchecked, &source.cost);
            if is_due || (violation <= solver.tolerance && !self.state.shrunk.is_empty()) {
                self.unshrink()?;
                unchecked = 0.0;
                continue;
            }
            if violation <= solver.tolerance {
                break Stop::Converged;
            } else if work.iterations >= limit {
                break Stop::Iterations;
            } else if *patience < 0.0 {
                break Stop::Stalled;
            }
            let is_noise = self.drift.error::<T>(largest) > solver.tolerance.max(NOISE * violation);
            if is_noise && T::PRECISION == Precision::Single {
                break Stop::Rounding;
            }
            if solver.shrinking {
                self.shrink()?;
            }
            let (steps, changed) = self.round(limit - work.iterations)?;
            (work.iterations, work.rounds) = (work.iterations + steps, work.rounds + 1);
            if changed == 0 {
                break Stop::Rounding;
            }
            let by_rows = source.cost.block(changed, self.state.active.len());
            let seconds = steps as f64 * step_seconds(self.chosen.len())
                + source.cost.product.map_or(by_rows, |product| product.min(by_rows));
            (*patience, unchecked) = (*patience - seconds, unchecked + seconds);
        };
        if self.state.must_unshrink(stop, T::PRECISION) {
            self.unshrink()?;
        }
        self.entries.finish(work);
        Ok((self.state.finish(stop), self.drift))
    }

    /// Solves one working set. Returns the number of steps, and of variables that changed.
    fn round(&mut self, allowed: u64) -> Result<(u64, usize)> {
        let Context { solver, problem, .. } = self.context;
        let DualState { active, beta, .. } = &mut self.state;
        let most = self.plan.side;
        let takes_all = active.len() <= most.min(2 * self.side);
        let side = if takes_all { active.len() } else { self.side.min(most) };
        self.chosen = working::choose(solver.level, active, &self.chosen, side);
        let mut positions = self.chosen.clone();
        positions.sort_unstable();
        let mut set = active.pick(self.context, &positions);
        if set.variables != self.square.1 {
            self.entries.square(&positions, &mut self.square.0)?;
            self.square.1.clone_from(&set.variables);
        }
        let old = pick(beta, &set.variables);
        let share = if takes_all { REDUCTION_OF_ALL } else { REDUCTION };
        let goal = (share * active.pair.worst().1).max(HEADROOM * solver.tolerance);
        let allowed = allowed.min(STEPS * set.len() as u64 + 100);
        let steps = working::solve(self.context, &mut set, &self.square.0, beta, goal, allowed);

        if steps == 0 || !set.gradient.iter().all(|g| g.is_finite()) {
            let rows = Vec::from_iter(set.variables.iter().map(|&i| problem.row(i)));
            check_finite(&rows, &rows, &self.square.0)?;
        }

        let mut moved = Vec::new();
        for ((&position, &i), &old) in positions.iter().zip(&set.variables).zip(&old) {
            if beta[i] != old {
                active.moved(problem, position, beta[i]);
                self.drift.moved(i, old, beta[i]);
                moved.push((position, beta[i] - old));
            }
        }
        self.side = ((GROWTH * moved.len() as f64) as usize).next_multiple_of(64).max(SMALLEST);
        if set.len() < active.len() {
            self.update_gradient(&moved)?;
            set = std::mem::take(&mut self.state.active);
        }
        self.state.active = set.with_pair(self.context);
        self.entries.send_hints(self.state.active.hints(&self.state.beta))?;
        Ok((steps, moved.len()))
    }

    /// Updates the active variables' gradient, given the changes in β at these positions.
    fn update_gradient(&mut self, moved: &[(usize, f64)]) -> Result<()> {
        let (problem, variables) = (self.context.problem, &self.state.active.variables);
        let changes = Changes::new(problem, moved.iter().map(|&(at, by)| (variables[at], by)));
        let mut by_row =
            Vec::from_iter(moved.iter().map(|&(at, _)| (problem.row(variables[at]), at)));
        by_row.sort_by_key(|&(row, _)| row);
        let sums = {
            let hint = self.state.active.hints(&self.state.beta);
            let of_row = |row| hint(by_row[by_row.partition_point(|it| it.0 < row)].1);
            self.entries.combine_active(&changes, &of_row)?
        };
        self.entries.columns.spread(&sums, &mut self.state.active.gradient)
    }

    fn shrink(&mut self) -> Result<()> {
        let share = if self.entries.keeps_rows() { STAYING_CACHED } else { STAYING };
        let Some(staying) = self.state.shrink(share, &|_| true) else { return Ok(()) };
        self.chosen = self.chosen.iter().filter_map(|at| staying.binary_search(at).ok()).collect();
        self.entries.retain(&self.state.active.variables)
    }

    /// Unshrinks the newest set first, with the changes in the order of their variables.
    fn unshrink(&mut self) -> Result<()> {
        let chosen = pick(&self.state.active.variables, &self.chosen);
        self.state.shrunk.reverse();
        self.state.unshrink(|mut changes, variables, gradient| {
            changes.sort_by_key(|&(variable, _)| variable);
            let changes = Changes::new(self.context.problem, changes.into_iter());
            let columns = Columns::of(self.context.problem, variables);
            columns.spread(&self.entries.combine(&changes, &columns.keys)?, gradient)
        })?;
        self.chosen = chosen.into_iter().filter_map(|i| self.state.active.position(i)).collect();
        self.entries.reset(&self.state.active.variables)
    }
}
