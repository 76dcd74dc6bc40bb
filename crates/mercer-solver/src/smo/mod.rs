//! Sequential minimal optimisation, with pairs chosen by second-order information
//! (Fan, Chen and Lin 2005) and shrinking (Joachims 1999).
//!
//! A step raises the variable with the least gradient, lowers the partner that gains most, and
//! updates the gradient from their two rows. Without a fixed sum, one variable moves alone. No
//! choice looks at the cache, so its size cannot change the solution.

mod active;
mod passes;
mod rows;
mod step;
mod store;

use mercer_cache::Hint;
use mercer_gram::{Cost, Precision, Result};

pub(crate) use self::active::Active;
pub(crate) use self::passes::{add_row, add_rows};
pub(crate) use self::rows::Entry;
use self::rows::Rows;
pub(crate) use self::step::Ends;
pub(crate) use self::store::Store;
use crate::batch::Task;
use crate::precision::{first_precision, gradient_error, needs_confirming};
use crate::report::{Outcome, Stop, Work};

/// The fewest and the most steps between two looks at what can be set aside.
const REVIEW: (u64, u64) = (16, 1000);
/// Repacking pays once no more than this share of the active variables stays.
const STAYING: f64 = 0.85;
/// The same while rows can be read where they are, so that repacking starts to cost a copy of each.
const STAYING_WHOLE: f64 = 0.5;
/// Estimated seconds for one variable in a step, or for one entry that is in memory.
const TOUCH: f64 = 1e-9;
/// Estimated seconds for a step, besides its variables.
const STEP: f64 = 1e-7;
/// Shared rows are so much cheaper than new ones in double precision that they are used until the
/// error is this many tolerances. Double precision then has little left to mend.
const SHARED_ERROR: f64 = 64.0;

/// Some β, and the gradient there by the rows that `smo` starts with.
pub(crate) type Known = (Vec<f64>, Vec<f64>);

/// The estimated seconds for a step on so many variables.
pub(crate) fn step_seconds(variables: usize) -> f64 {
    STEP + TOUCH * variables as f64
}

/// Solves from a feasible `beta`, with `budget` bytes for rows. It has stalled once its steps have
/// taken an estimated `patience` seconds. Rows do not count, as their cost depends on the cache.
pub(crate) fn solve(
    task: Task,
    budget: u64,
    mut patience: f64,
    mut beta: Vec<f64>,
    known: Option<Known>,
    work: &mut Work,
) -> Result<Outcome> {
    work.smo_fits = 1;
    let mut largest = task.largest_entry();
    let mut known = known.unwrap_or_else(|| (vec![0.0; beta.len()], task.problem.p.clone()));
    if f64::in_memory(task.source).is_none() && first_precision(largest) == Precision::Single {
        let mut smo = Smo::<f32>::new(task, budget, beta, known, largest)?;
        let stop = smo.run(&mut patience, work)?;
        let doubtful = needs_confirming(smo.error(), task.solver.tolerance);
        if matches!(stop, Stop::Iterations | Stop::Stalled)
            || (stop == Stop::Converged && !doubtful)
        {
            return Ok(smo.finish(stop));
        }
        known = smo.rows.trusted_part(&smo.beta, smo.largest)?;
        (beta, largest, work.confirmed_fits) = (smo.beta, smo.largest, 1);
    }
    let mut smo = Smo::<f64>::new(task, budget, beta, known, largest)?;
    let stop = smo.run(&mut patience, work)?;
    let too_coarse = stop != Stop::Stalled && smo.error() > task.solver.tolerance;
    Ok(smo.finish(if too_coarse { Stop::Rounding } else { stop }))
}

/// Variables that were set aside, and what is needed to bring their gradient up to date.
struct Shelf {
    variables: Vec<usize>,
    /// The variables that were active then, with the values that they had.
    then: Vec<(usize, f64)>,
}

struct Smo<'a, T> {
    task: Task<'a>,
    beta: Vec<f64>,
    /// By variable. It is as old as a variable's shelf; the active ones' is in `active`.
    gradient: Vec<f64>,
    active: Active,
    rows: Rows<'a, T>,
    shelves: Vec<Shelf>,
    ends: Ends,
    /// The largest kernel value met.
    largest: f64,
}

impl<'a, T: Entry> Smo<'a, T> {
    /// The gradient at `beta` is found from the gradient at `then`.
    fn new(
        task: Task<'a>,
        budget: u64,
        beta: Vec<f64>,
        (then, gradient): Known,
        largest: f64,
    ) -> Result<Self> {
        let mut smo = Self {
            task,
            beta,
            gradient,
            active: Active::default(),
            rows: Rows::new(task, budget),
            shelves: Vec::new(),
            ends: Ends::NONE,
            largest,
        };
        if smo.beta != then {
            let variables: Vec<usize> = (0..smo.beta.len()).collect();
            let then = then.into_iter().enumerate().collect();
            smo.shelves.push(Shelf { variables, then });
        }
        smo.restore()?;
        Ok(smo)
    }

    /// Steps until all the variables meet the tolerance, or there is a reason to give up.
    fn run(&mut self, patience: &mut f64, work: &mut Work) -> Result<Stop> {
        let Task { solver, problem, pulse, .. } = self.task;
        let limit = solver.max_iterations.unwrap_or((100 * problem.len() as u64).max(10_000_000));
        let (mut review, mut touched) = (work.iterations + REVIEW.0, 0);
        let endured = if self.rows.combines_rows() { SHARED_ERROR } else { 1.0 };
        let stop = loop {
            let (group, violation) = self.ends.worst();
            if violation <= solver.tolerance {
                if self.shelves.is_empty() {
                    break Stop::Converged;
                }
                self.restore()?;
                (review, touched) = (work.iterations, 0);
                continue;
            }
            if work.iterations >= limit {
                break Stop::Iterations;
            }
            if *patience < 0.0 {
                break Stop::Stalled;
            }
            if work.iterations >= review {
                pulse.advance(violation, solver.tolerance)?;
                let active = self.active.variables.iter().map(|&i| &self.beta[i]);
                let error = gradient_error(T::PRECISION, self.largest, active);
                if T::PRECISION == Precision::Single && error > endured * solver.tolerance {
                    break Stop::Rounding;
                }
                // A variable that was set aside wrongly can waste any number of steps.
                if !self.shelves.is_empty() && touched as f64 * TOUCH > 10.0 * self.restore_cost() {
                    self.restore()?;
                    touched = 0;
                }
                if solver.shrinking {
                    self.shrink()?;
                }
                review = work.iterations + (work.iterations / 8).clamp(REVIEW.0, REVIEW.1);
                continue;
            }
            let moved = if self.ends.fixed_sum { self.move_pair(group)? } else { self.move_one()? };
            if !moved {
                break Stop::Rounding;
            }
            if self.rows.cached.wants_hints() {
                let hint = self.active.hints(&self.beta, self.ends.ranges(), self.ends.worst().1);
                self.rows.cached.send_hints(&self.rows.columns, hint)?;
            }
            work.iterations += 1;
            touched += self.active.len() as u64;
            *patience -= step_seconds(self.active.len());
            if self.active.len() > 10_000 {
                pulse.beat()?;
            }
        };
        // After rounding has stopped single precision, double computes its own gradient.
        if !self.shelves.is_empty() && (stop, T::PRECISION) != (Stop::Rounding, Precision::Single) {
            self.restore()?;
        }
        self.rows.cached.count(work);
        Ok(stop)
    }

    fn finish(mut self, stop: Stop) -> Outcome {
        self.active.save_gradient(&mut self.gradient);
        Outcome { beta: self.beta, gradient: self.gradient, stop }
    }

    fn error(&self) -> f64 {
        gradient_error(T::PRECISION, self.largest, &self.beta)
    }

    fn fetch(&mut self, position: usize) -> Result<()> {
        let ranges = self.ends.ranges();
        let hint = if self.rows.cached.wants_hints() {
            self.active.hints(&self.beta, ranges, self.ends.worst().1)(position)
        } else {
            Hint::default()
        };
        self.rows.fetch(position, hint, |other| self.active.violation(other, &ranges))
    }

    /// Takes the best step along `eᵢ − eⱼ`. Returns whether anything moved.
    fn move_pair(&mut self, group: usize) -> Result<bool> {
        let i = self.ends.rising(group);
        self.fetch(i)?;
        let row = self.rows.row(i);
        let Some((j, wanted)) = self.active.partner(self.task, group, i, row) else {
            return Ok(false);
        };
        self.largest = self.largest.max(row[j].into().abs());
        self.fetch(j)?;
        let step = self.active.move_pair(self.task.problem, &mut self.beta, [i, j], wanted);
        let Some(step) = step else { return Ok(false) };
        self.ends = self.active.update(self.task, [self.rows.row(i), self.rows.row(j)], step);
        Ok(true)
    }

    /// Takes the best step along the steepest axis. Returns whether anything moved.
    fn move_one(&mut self) -> Result<bool> {
        let Some((i, wanted)) = self.active.steepest(&self.ends) else { return Ok(false) };
        self.fetch(i)?;
        let step = self.active.move_one(self.task.problem, &mut self.beta, i, wanted);
        let Some(step) = step else { return Ok(false) };
        let nothing = vec![T::default(); self.active.len()];
        self.ends = self.active.update(self.task, [self.rows.row(i), &nothing], step);
        Ok(true)
    }

    /// Sets aside the variables that are pressed against a bound, if there are enough of them.
    fn shrink(&mut self) -> Result<()> {
        let ranges = self.ends.ranges();
        let stays = |&position: &usize| self.active.violation(position, &ranges) >= 0.0;
        let all = 0..self.active.len();
        let share = if self.rows.are_shared_whole() { STAYING_WHOLE } else { STAYING };
        if self.active.count_unpressed(&ranges) as f64 >= share * all.len() as f64 {
            return Ok(());
        }
        let (staying, leaving): (Vec<usize>, Vec<usize>) = all.partition(stays);
        let leaving = leaving.into_iter().map(|position| self.active.variables[position]);
        // A newer shelf has fewer changes to catch up with, but pays each row's fixed cost again.
        let cost = self.task.source.cost;
        let by_entry = cost.product.is_none() && cost.row < cost.entry * leaving.len() as f64;
        let own_shelf = by_entry && !self.rows.combines_rows();
        match self.shelves.last_mut() {
            Some(shelf) if !own_shelf => shelf.variables.extend(leaving),
            _ => {
                let active = staying.iter().map(|&position| self.active.variables[position]);
                let then = active.map(|i| (i, self.beta[i])).collect();
                self.shelves.push(Shelf { variables: leaving.collect(), then });
                self.active.save_gradient(&mut self.gradient);
            }
        }
        self.active = self.active.pick(&staying);
        self.rows.retain(&staying)?;
        self.ends = self.active.ends(self.task);
        Ok(())
    }

    /// Makes every variable active, with its gradient up to date.
    fn restore(&mut self) -> Result<()> {
        let Task { problem, source, .. } = self.task;
        self.active.save_gradient(&mut self.gradient);
        for Shelf { variables, then } in std::mem::take(&mut self.shelves) {
            let changed = then.into_iter().filter(|&(i, old)| self.beta[i] != old);
            let (rows, changes): (Vec<_>, Vec<_>) =
                changed.map(|(i, old)| (problem.row(i), self.beta[i] - old)).unzip();
            let cols: Vec<usize> = variables.iter().map(|&i| problem.row(i)).collect();
            for (i, change) in variables.into_iter().zip(self.rows.combine(&rows, &changes, &cols)?)
            {
                self.gradient[i] += change;
            }
        }
        self.active = Active::all(problem, &self.beta, &self.gradient, &source.diagonal);
        self.rows.reset(self.active.variables.iter().map(|&i| problem.row(i)).collect())?;
        self.ends = self.active.ends(self.task);
        Ok(())
    }

    /// The estimated seconds to restore the shelves, and to compute the active rows again.
    fn restore_cost(&self) -> f64 {
        let cost =
            if self.rows.combines_rows() { Cost::per_entry(TOUCH) } else { self.task.source.cost };
        cost.block(self.active.len() + 16, self.beta.len())
    }
}
