//! The rounds of one run, in one precision.

use fearless_simd::dispatch;
use mercer_gram::{Precision, Result};

use super::entries::{Changes, Entries, Layout};
use super::precision::Drift;
use super::shelves::Shelves;
use super::working;
use crate::batch::Task;
use crate::lanes::pick;
use crate::report::{Outcome, Stop, Work};
use crate::smo::{Active, Ends, Entry, Known, step_seconds};
use crate::source::check_finite;

/// Rounding ends a run once its error is this share of the violation, and above the tolerance.
const NOISE: f64 = 0.125;
/// The fewest variables in a working set.
const SMALLEST: usize = 256;
/// A set has this many variables for each that moved in the last.
const GROWTH: f64 = 2.5;
/// A round cuts the violation within its set to this share.
const REDUCTION: f64 = 0.2;
/// The same for a set of all the active variables, which cannot upset any others.
const REDUCTION_OF_ALL: f64 = 0.001;
/// The last rounds aim at this share of the tolerance.
const HEADROOM: f64 = 0.9;
/// The most steps in a round, for each variable of its set.
const STEPS: u64 = 20;
/// Variables are set aside once no more than this share of the active ones stays.
const STAYING: f64 = 0.85;
/// The same where cached rows have to be repacked.
const STAYING_CACHED: f64 = 0.6;
/// All the variables are looked at again once the rounds have cost this many times as much.
const REVIEW: f64 = 10.0;

pub(super) struct Block<'a, T> {
    task: Task<'a>,
    layout: Layout,
    beta: Vec<f64>,
    /// By variable. It is as old as a variable's shelf; the active ones' is in `active`.
    gradient: Vec<f64>,
    active: Active,
    ends: Ends,
    shelves: Shelves,
    entries: Entries<'a, T>,
    drift: Drift,
    /// The positions of the last working set, the newest first.
    chosen: Vec<usize>,
    /// The size of the next one, which follows the number of variables that moved.
    side: usize,
    /// The last square block, and its variables.
    square: (Vec<T>, Vec<usize>),
}

impl<'a, T: Entry> Block<'a, T> {
    /// The gradient at `beta` is found from the gradient at `then`.
    pub fn new(
        task: Task<'a>,
        budget: u64,
        beta: Vec<f64>,
        (then, gradient): Known,
        drift: Drift,
    ) -> Result<Self> {
        let layout = Layout::new(task.solver, &task.source.cost, beta.len());
        let mut shelves = Shelves::default();
        if beta != then {
            shelves.push((0..beta.len()).collect(), &then);
        }
        let entries = Entries::new(task, layout, budget);
        let (active, chosen, square) = Default::default();
        let (ends, side) = (Ends::NONE, SMALLEST);
        let mut block = Self {
            task,
            layout,
            beta,
            gradient,
            active,
            ends,
            shelves,
            entries,
            drift,
            chosen,
            side,
            square,
        };
        block.restore()?;
        Ok(block)
    }

    /// Goes on until all the variables meet the tolerance, or there is a reason to give up.
    pub fn run(mut self, patience: &mut f64, work: &mut Work) -> Result<(Outcome, Drift)> {
        let Task { solver, problem, pulse, source, .. } = self.task;
        let limit = solver.max_iterations.unwrap_or((500 * problem.len() as u64).max(10_000_000));
        let (largest, mut unchecked) = (self.task.largest_entry(), 0.0);
        let stop = loop {
            let violation = self.ends.worst().1;
            pulse.advance(violation, solver.tolerance)?;
            // A variable that was set aside wrongly can waste any number of rounds.
            let is_due =
                unchecked > REVIEW * source.cost.block(self.active.len() + 16, problem.len());
            if !self.shelves.is_empty() && (violation <= solver.tolerance || is_due) {
                self.restore()?;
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
            let by_rows = source.cost.block(changed, self.active.len());
            let seconds = steps as f64 * step_seconds(self.chosen.len())
                + source.cost.product.map_or(by_rows, |product| product.min(by_rows));
            (*patience, unchecked) = (*patience - seconds, unchecked + seconds);
        };
        // After rounding has stopped single precision, the gradient is computed afresh.
        if !self.shelves.is_empty() && (stop, T::PRECISION) != (Stop::Rounding, Precision::Single) {
            self.restore()?;
        }
        self.active.save_gradient(&mut self.gradient);
        self.entries.finish(work);
        Ok((Outcome { beta: self.beta, gradient: self.gradient, stop }, self.drift))
    }

    /// Solves one working set. Returns the number of steps, and of variables that changed.
    fn round(&mut self, allowed: u64) -> Result<(u64, usize)> {
        let Task { solver, problem, .. } = self.task;
        let most = self.layout.side;
        let takes_all = self.active.len() <= most.min(2 * self.side);
        let side = if takes_all { self.active.len() } else { self.side.min(most) };
        self.chosen = working::choose(solver.level, &self.active, &self.ends, &self.chosen, side);
        let mut positions = self.chosen.clone();
        positions.sort_unstable();
        let mut set = self.active.pick(&positions);
        if set.variables != self.square.1 {
            self.entries.square(&positions, &mut self.square.0)?;
            self.square.1.clone_from(&set.variables);
        }
        let old = pick(&self.beta, &set.variables);
        let share = if takes_all { REDUCTION_OF_ALL } else { REDUCTION };
        let goal = (share * self.ends.worst().1).max(HEADROOM * solver.tolerance);
        let allowed = allowed.min(STEPS * set.len() as u64 + 100);
        let steps =
            working::solve(self.task, &mut set, &self.square.0, &mut self.beta, goal, allowed);

        if steps == 0 || !set.gradient.iter().all(|g| g.is_finite()) {
            let rows = Vec::from_iter(set.variables.iter().map(|&i| problem.row(i)));
            check_finite(&rows, &rows, &self.square.0)?;
        }

        let mut moved = Vec::new();
        for ((&position, &i), &old) in positions.iter().zip(&set.variables).zip(&old) {
            if self.beta[i] != old {
                self.active.moved(problem, position, self.beta[i]);
                self.drift.moved(i, old, self.beta[i]);
                moved.push((position, self.beta[i] - old));
            }
        }
        self.side = ((GROWTH * moved.len() as f64) as usize).next_multiple_of(64).max(SMALLEST);
        if set.len() == self.active.len() {
            self.active = set;
        } else {
            self.update_gradient(&moved)?;
        }
        self.ends = self.active.ends(self.task);
        let hint = self.active.hints(&self.beta, self.ends.ranges(), self.ends.worst().1);
        self.entries.send_hints(hint)?;
        Ok((steps, moved.len()))
    }

    /// Takes in the changes of the variables at these positions.
    fn update_gradient(&mut self, moved: &[(usize, f64)]) -> Result<()> {
        let (problem, variables) = (self.task.problem, &self.active.variables);
        let changes = Changes::new(problem, moved.iter().map(|&(at, by)| (variables[at], by)));
        let mut by_row =
            Vec::from_iter(moved.iter().map(|&(at, _)| (problem.row(variables[at]), at)));
        by_row.sort_by_key(|&(row, _)| row);
        let sums = {
            let hint = self.active.hints(&self.beta, self.ends.ranges(), self.ends.worst().1);
            let of_row = |row| hint(by_row[by_row.partition_point(|it| it.0 < row)].1);
            self.entries.combine_active(&changes, &of_row)?
        };
        self.entries.columns.spread(&sums, &mut self.active.gradient)
    }

    /// Sets aside the variables that are pressed against a bound, if there are enough of them.
    fn shrink(&mut self) -> Result<()> {
        let ranges = self.ends.ranges();
        let stays = |&position: &usize| self.active.violation(position, &ranges) >= 0.0;
        let all = 0..self.active.len();
        let share = if self.entries.keeps_rows() { STAYING_CACHED } else { STAYING };
        if dispatch!(self.task.solver.level, _ => self.active.count_unpressed(&ranges)) as f64
            >= share * all.len() as f64
        {
            return Ok(());
        }
        let (staying, leaving): (Vec<usize>, Vec<usize>) = all.partition(stays);
        self.active.save_gradient(&mut self.gradient);
        self.shelves.push(pick(&self.active.variables, &leaving), &self.beta);
        self.active = self.active.pick(&staying);
        self.chosen = self.chosen.iter().filter_map(|at| staying.binary_search(at).ok()).collect();
        self.ends = self.active.ends(self.task);
        self.entries.retain(&self.active.variables)
    }

    /// Makes every variable active, with its gradient up to date.
    fn restore(&mut self) -> Result<()> {
        let Task { problem, source, .. } = self.task;
        self.active.save_gradient(&mut self.gradient);
        let combine = |changes: &Changes, cols: &[usize]| self.entries.combine(changes, cols);
        self.shelves.restore(problem, &self.beta, &mut self.gradient, combine)?;
        let chosen = pick(&self.active.variables, &self.chosen);
        self.active = Active::all(problem, &self.beta, &self.gradient, &source.diagonal);
        self.chosen = chosen.into_iter().filter_map(|i| self.active.position(i)).collect();
        self.ends = self.active.ends(self.task);
        self.entries.reset(&self.active.variables)
    }
}
