//! Sequential minimal optimisation, with pairs chosen by second-order information
//! (Fan, Chen and Lin 2005) and shrinking (Joachims 1999).
//!
//! A step raises the variable with the least gradient, lowers the partner that gains most, and
//! updates the gradient from their two rows. Without a fixed sum, one variable moves alone. No
//! choice looks at the cache, so its size cannot change the solution.

mod rows;

use mercer_cache::Hint;
use mercer_gram::{Cost, Precision, Result};

use self::rows::Rows;
use crate::active::{Selection, TOUCH, step_seconds};
use crate::context::Context;
use crate::report::{Outcome, Stop, Work};
use crate::rows::{Entry, gradient_error, needs_confirming};
use crate::shrinking::{DualState, KnownGradient, STAYING};

/// The fewest and the most steps between two attempts to shrink.
const SHRINK_EVERY: (u64, u64) = (16, 1000);
/// [`STAYING`] while rows are read in place, as after shrinking each row must be copied.
const STAYING_WHOLE: f64 = 0.5;
/// Shared rows are so much cheaper than new ones in double precision that they are used until the
/// error is this many tolerances. Double precision then has little left to mend.
const SHARED_ERROR: f64 = 64.0;

/// One run of the engine, on rows in the precision `T`.
struct Smo<'a, T> {
    context: Context<'a>,
    state: DualState<'a>,
    rows: Rows<'a, T>,
    /// The second row of a step that moves one variable.
    zeros: Vec<T>,
    /// The largest kernel value met.
    largest: f64,
    iterations: u64,
    /// The iteration of the next attempt to shrink.
    next_shrink: u64,
    /// The number of gradients updated since unshrinking.
    touched: u64,
    /// The estimated seconds left before the engine counts as stalled.
    patience: f64,
}

impl<T: Entry> Smo<'_, T> {
    /// The SMO loop: select, update, shrink.
    fn iterate(&mut self) -> Result<Stop> {
        loop {
            // Stop once no pair violates the optimality conditions, the shrunk variables included.
            if self.state.violation() <= self.context.solver.tolerance {
                if self.state.shrunk.is_empty() {
                    return Ok(Stop::Converged);
                }
                self.unshrink()?;
                self.next_shrink = self.iterations;
                continue;
            }
            if let Some(stop) = self.reason_to_give_up()? {
                return Ok(stop);
            }
            // Now and then, shrink the variables that have settled on a bound.
            if self.iterations >= self.next_shrink {
                self.shrink()?;
                continue;
            }
            // Select the pair (i, j), then update βᵢ, βⱼ and the gradient.
            let Some(selection) = self.select()? else { return Ok(Stop::Rounding) };
            if !self.update(selection) {
                return Ok(Stop::Rounding);
            }
            self.count_step()?;
        }
    }

    /// Selects the variables of the next step, and fetches their rows.
    fn select(&mut self) -> Result<Option<Selection>> {
        let Some(i) = self.state.active.select_first() else { return Ok(None) };
        self.fetch(i)?;
        let row = self.rows.row(i);
        let selection = self.state.active.select_second(self.context, i, row);
        if let Some(Selection { j: Some(j), .. }) = selection {
            self.largest = self.largest.max(row[j].into().abs());
            self.fetch(j)?;
        }
        Ok(selection)
    }

    /// Takes the step. Returns false if it was too small to change β.
    fn update(&mut self, selection: Selection) -> bool {
        let second = selection.j.map_or(&self.zeros[..], |j| self.rows.row(j));
        let rows = [self.rows.row(selection.i), second];
        self.state.active.take_step(self.context, &mut self.state.beta, selection, rows)
    }

    /// Shrinks if that pays, after unshrinking if that is due.
    fn shrink(&mut self) -> Result<()> {
        let (cost, by_rows) = (self.context.source.cost, self.rows.combines_rows());
        let unshrinking = if by_rows { Cost::per_entry(TOUCH) } else { cost };
        if self.state.is_unshrinking_due(self.touched as f64 * TOUCH, &unshrinking) {
            self.unshrink()?;
        }
        self.next_shrink =
            self.iterations + (self.iterations / 8).clamp(SHRINK_EVERY.0, SHRINK_EVERY.1);
        if !self.context.solver.shrinking {
            return Ok(());
        }
        let share = if self.rows.are_shared_whole() { STAYING_WHOLE } else { STAYING };
        // A new set has fewer changes in β to catch up with, but pays each row's fixed cost again.
        let needs_own_set =
            |count| !by_rows && cost.product.is_none() && cost.row < cost.entry * count as f64;
        self.state.shrink(share, &needs_own_set).map_or(Ok(()), |kept| self.rows.retain(&kept))
    }

    fn unshrink(&mut self) -> Result<()> {
        let problem = self.context.problem;
        let rows_of =
            |variables: &[usize]| Vec::from_iter(variables.iter().map(|&i| problem.row(i)));
        self.state.unshrink(|changes, variables, gradient| {
            let (changed, amounts): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
            let sums = self.rows.combine(&rows_of(&changed), &amounts, &rows_of(variables))?;
            gradient.iter_mut().zip(sums).for_each(|(g, sum)| *g += sum);
            Ok(())
        })?;
        self.touched = 0;
        self.rows.reset(rows_of(&self.state.active.variables))
    }
}

/// Solves from a feasible `beta`, in single precision and then in double, if rounding may have
/// hidden a violation.
///
/// It has stalled once its steps have taken an estimated `patience` seconds. Rows do not count, as
/// their cost depends on the cache.
pub(crate) fn solve(
    context: Context,
    mut patience: f64,
    mut beta: Vec<f64>,
    mut known: Option<KnownGradient>,
    work: &mut Work,
) -> Result<Outcome> {
    work.smo_fits = 1;
    let (mut largest, tolerance) = (context.largest_entry(), context.solver.tolerance);
    if context.starts_in_single(largest) {
        let mut smo = Smo::<f32>::new(DualState::new(context, beta, known), largest, patience);
        let stop = smo.run(work)?;
        if matches!(stop, Stop::Iterations | Stop::Stalled)
            || (stop == Stop::Converged && !needs_confirming(smo.error(), tolerance))
        {
            return Ok(smo.state.finish(stop));
        }
        known = Some(smo.rows.trusted_part(&smo.state.beta, smo.largest)?);
        (beta, largest, patience) = (smo.state.beta, smo.largest, smo.patience);
        work.confirmed_fits = 1;
    }
    let mut smo = Smo::<f64>::new(DualState::new(context, beta, known), largest, patience);
    let stop = smo.run(work)?;
    let too_coarse = stop != Stop::Stalled && smo.error() > tolerance;
    Ok(smo.state.finish(if too_coarse { Stop::Rounding } else { stop }))
}

/// The bookkeeping around the loop.
impl<'a, T: Entry> Smo<'a, T> {
    fn new(state: DualState<'a>, largest: f64, patience: f64) -> Self {
        let (context, rows) = (state.context, Rows::new(state.context));
        let length = if context.problem.has_fixed_sum() { 0 } else { state.beta.len() };
        let (zeros, iterations, next_shrink, touched) = (vec![T::default(); length], 0, 0, 0);
        Self { context, state, rows, zeros, largest, iterations, next_shrink, touched, patience }
    }

    /// Runs the loop, with all the variables active before it and after it.
    fn run(&mut self, work: &mut Work) -> Result<Stop> {
        (self.iterations, self.next_shrink) = (work.iterations, work.iterations + SHRINK_EVERY.0);
        self.unshrink()?;
        let stop = self.iterate()?;
        if self.state.must_unshrink(stop, T::PRECISION) {
            self.unshrink()?;
        }
        work.iterations = self.iterations;
        self.rows.cached.count(work);
        Ok(stop)
    }

    /// Tests the limits of iterations and time. Before each attempt to shrink, it also reports
    /// progress, and tests whether single precision has become too coarse.
    fn reason_to_give_up(&self) -> Result<Option<Stop>> {
        let (Context { solver, progress, .. }, state) = (self.context, &self.state);
        if self.iterations >= solver.iteration_limit(100 * state.beta.len()) {
            return Ok(Some(Stop::Iterations));
        } else if self.patience < 0.0 {
            return Ok(Some(Stop::Stalled));
        } else if self.iterations < self.next_shrink {
            return Ok(None);
        }
        progress.advance(state.violation(), solver.tolerance)?;
        let active = state.active.variables.iter().map(|&i| &state.beta[i]);
        let error = gradient_error(T::PRECISION, self.largest, active);
        let allowed = solver.tolerance * if self.rows.combines_rows() { SHARED_ERROR } else { 1.0 };
        Ok((T::PRECISION == Precision::Single && error > allowed).then_some(Stop::Rounding))
    }

    /// Tells the cache policy of a step, and counts its cost.
    fn count_step(&mut self) -> Result<()> {
        let DualState { active, beta, .. } = &self.state;
        if self.rows.cached.wants_hints() {
            self.rows.cached.send_hints(&self.rows.columns, active.hints(beta))?;
        }
        self.iterations += 1;
        self.touched += active.len() as u64;
        self.patience -= step_seconds(active.len());
        if active.len() > 10_000 { self.context.progress.tick() } else { Ok(()) }
    }

    fn fetch(&mut self, position: usize) -> Result<()> {
        let DualState { active, beta, .. } = &self.state;
        let (ranges, wants_hints) = (active.pair.ranges(), self.rows.cached.wants_hints());
        let hint = if wants_hints { active.hints(beta)(position) } else { Hint::default() };
        self.rows.fetch(position, hint, |other| active.violation(other, &ranges))
    }

    /// The likely rounding error of the gradient.
    fn error(&self) -> f64 {
        gradient_error(T::PRECISION, self.largest, &self.state.beta)
    }
}
