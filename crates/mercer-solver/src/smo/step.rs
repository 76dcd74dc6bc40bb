//! The parts of a step, whoever supplies the rows.

use fearless_simd::dispatch;

use super::active::Active;
use super::passes;
use crate::Problem;
use crate::batch::Task;
use crate::lanes::Lanes;
use crate::problem::Extremes;

/// For each group, its extremes and the position of the variable that most wants to rise.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    groups: [(Extremes, usize); 2],
    pub fixed_sum: bool,
}

impl Ends {
    pub const NONE: Self = Self { groups: [(Extremes::NONE, 0); 2], fixed_sum: false };

    /// The group with the largest violation, and that violation.
    pub fn worst(&self) -> (usize, f64) {
        let [first, second] = self.groups.map(|(ends, _)| ends.violation(self.fixed_sum));
        if second > first { (1, second) } else { (0, first) }
    }

    pub fn ranges(&self) -> [Extremes; 2] {
        self.groups.map(|(ends, _)| ends.range(self.fixed_sum))
    }

    pub fn rising(&self, group: usize) -> usize {
        self.groups[group].1
    }
}

impl Active {
    /// The position that should fall as `i` rises, given the row of `i`, and how far both would go
    /// if they had no bounds.
    #[inline]
    pub fn partner<T: Lanes>(
        &self,
        task: Task,
        group: usize,
        i: usize,
        row: &[T],
    ) -> Option<(usize, f64)> {
        let (Self { gradient, down, diagonal, .. }, all) = (self, self.positions(group));
        let arrays = [gradient, down, diagonal].map(|values| &values[all.clone()]);
        let (part, first) = (&row[all.clone()], [gradient[i], diagonal[i]]);
        let second =
            dispatch!(task.solver.level, simd => passes::find_second(simd, arrays, part, first));
        let j = all.start + second?;
        let curvature = diagonal[i] + diagonal[j] - 2.0 * row[j].into();
        Some((j, line_minimum(gradient[j] - gradient[i], curvature)))
    }

    /// Without a fixed sum: the position with the steepest slope, and how it would change if it had
    /// no bounds.
    pub fn steepest(&self, ends: &Ends) -> Option<(usize, f64)> {
        let (Self { gradient, down, diagonal, .. }, (ends, rising)) = (self, ends.groups[0]);
        let falling = || gradient.iter().zip(down).position(|(g, down)| g + down == ends.down);
        let i = if ends.down > -ends.up { falling()? } else { rising };
        Some((i, -gradient[i].signum() * line_minimum(gradient[i].abs(), diagonal[i])))
    }

    /// Raises `i` and lowers `j`, as far as `wanted` or a bound. Returns the step, if anything moved.
    #[inline]
    pub fn move_pair(
        &mut self,
        problem: &Problem,
        beta: &mut [f64],
        [i, j]: [usize; 2],
        wanted: f64,
    ) -> Option<f64> {
        let step = wanted.min(self.room(problem, beta, i, 1.0));
        let step = step.min(self.room(problem, beta, j, -1.0));
        (self.shift(problem, beta, i, step) | self.shift(problem, beta, j, -step)).then_some(step)
    }

    /// Changes `i` by `wanted`, or up to a bound. Returns the step, if it moved.
    pub fn move_one(
        &mut self,
        problem: &Problem,
        beta: &mut [f64],
        i: usize,
        wanted: f64,
    ) -> Option<f64> {
        let step = wanted.abs().min(self.room(problem, beta, i, wanted)).copysign(wanted);
        self.shift(problem, beta, i, step).then_some(step)
    }

    /// Adds `step` times the difference of two rows to the gradient, and finds the new ends.
    #[inline]
    pub fn update<T: Lanes>(&mut self, task: Task, rows: [&[T]; 2], step: f64) -> Ends {
        let groups = [0, 1].map(|group| {
            let all = self.positions(group);
            if all.is_empty() {
                return (Extremes::NONE, 0);
            }
            let gradient = &mut self.gradient[all.clone()];
            let bounds = [&self.up[all.clone()], &self.down[all.clone()]];
            let rows = rows.map(|row| &row[all.clone()]);
            let (extremes, first) = dispatch!(task.solver.level, simd => {
                passes::update_and_find_first(simd, gradient, bounds, rows, step)
            });
            (extremes, first.saturating_add(all.start))
        });
        Ends { groups, fixed_sum: !task.problem.totals.is_empty() }
    }

    pub fn ends(&mut self, task: Task) -> Ends {
        let nothing = vec![0.0_f32; self.len()];
        self.update(task, [&nothing, &nothing], 0.0)
    }

    fn bound(&self, problem: &Problem, position: usize, direction: f64) -> f64 {
        let bounds = if direction > 0.0 { &problem.hi } else { &problem.lo };
        bounds[self.variables[position]]
    }

    fn room(&self, problem: &Problem, beta: &[f64], position: usize, direction: f64) -> f64 {
        (self.bound(problem, position, direction) - beta[self.variables[position]]).abs()
    }

    /// Moves a variable, landing on its bound exactly. Returns whether its value changed.
    fn shift(&mut self, problem: &Problem, beta: &mut [f64], position: usize, step: f64) -> bool {
        let arrives = step.abs() >= self.room(problem, beta, position, step);
        let old = beta[self.variables[position]];
        let new = if arrives { self.bound(problem, position, step) } else { old + step };
        beta[self.variables[position]] = new;
        self.moved(problem, position, new);
        new != old
    }
}

/// How far to go down a slope. Without curvature, as on an indefinite matrix, all the way.
fn line_minimum(slope: f64, curvature: f64) -> f64 {
    if curvature > 0.0 { slope / curvature } else { f64::INFINITY }
}
