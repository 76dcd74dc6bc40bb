//! The variables that are still in play, packed side by side.

use std::ops::Range;

use mercer_cache::{Hint, State};

use crate::Problem;
use crate::lanes::pick;
use crate::problem::Extremes;

/// Arrays by position, with the first group's variables before the second's.
#[derive(Default)]
pub(crate) struct Active {
    pub variables: Vec<usize>,
    pub gradient: Vec<f64>,
    pub diagonal: Vec<f64>,
    /// 0 if the variable can rise, and ∞ if not.
    pub up: Vec<f64>,
    /// 0 if the variable can fall, and −∞ if not.
    pub down: Vec<f64>,
    /// The size of the first group.
    split: usize,
}

impl Active {
    pub fn all(problem: &Problem, beta: &[f64], gradient: &[f64], diagonal: &[f64]) -> Self {
        let mut variables = Vec::with_capacity(problem.len());
        variables.extend(problem.members(0));
        let split = variables.len();
        variables.extend(problem.members(1));
        Self {
            gradient: pick(gradient, &variables),
            diagonal: variables.iter().map(|&i| diagonal[problem.row(i)]).collect(),
            up: variables.iter().map(|&i| up(problem, i, beta[i])).collect(),
            down: variables.iter().map(|&i| down(problem, i, beta[i])).collect(),
            variables,
            split,
        }
    }

    pub fn len(&self) -> usize {
        self.variables.len()
    }

    pub fn positions(&self, group: usize) -> Range<usize> {
        if group == 0 { 0..self.split } else { self.split..self.len() }
    }

    /// Where a variable is, if it is active.
    pub fn position(&self, variable: usize) -> Option<usize> {
        let within = |all: Range<usize>| {
            Some(all.start + self.variables[all].binary_search(&variable).ok()?)
        };
        within(self.positions(0)).or_else(|| within(self.positions(1)))
    }

    pub fn is_free(&self, position: usize) -> bool {
        self.up[position] == self.down[position]
    }

    /// Takes note of the new value of the variable at a position.
    pub fn moved(&mut self, problem: &Problem, position: usize, beta: f64) {
        self.up[position] = up(problem, self.variables[position], beta);
        self.down[position] = down(problem, self.variables[position], beta);
    }

    /// How far the variable at a position violates the optimality conditions, against the far end
    /// of its group's range. Below zero, it is pressed against a bound.
    pub fn violation(&self, position: usize, ranges: &[Extremes; 2]) -> f64 {
        let (range, g) = (ranges[usize::from(position >= self.split)], self.gradient[position]);
        (g + self.down[position] - range.up).max(range.down - (g + self.up[position]))
    }

    /// How many variables have a [`violation`](Self::violation) of zero or more.
    #[inline(always)]
    pub fn count_unpressed(&self, ranges: &[Extremes; 2]) -> usize {
        let mut count = 0;
        for (group, range) in ranges.iter().enumerate() {
            let [gradient, up, down] =
                [&self.gradient, &self.up, &self.down].map(|all| &all[self.positions(group)]);
            for ((g, up), down) in gradient.iter().zip(up).zip(down) {
                count += usize::from((g + down >= range.up) | (g + up <= range.down));
            }
        }
        count
    }

    /// What a cache policy is told of the variable at a position, given the `largest` violation.
    pub fn hints(
        &self,
        beta: &[f64],
        ranges: [Extremes; 2],
        largest: f64,
    ) -> impl Fn(usize) -> Hint {
        let scale = largest.max(f64::MIN_POSITIVE).recip();
        move |position| {
            let state = if self.is_free(position) {
                State::Free
            } else if beta[self.variables[position]] == 0.0 {
                State::Zero
            } else {
                State::Bound
            };
            Hint::new(state, self.violation(position, &ranges) * scale)
        }
    }

    /// The variables at these positions, which rise.
    pub fn pick(&self, positions: &[usize]) -> Self {
        Self {
            variables: pick(&self.variables, positions),
            gradient: pick(&self.gradient, positions),
            diagonal: pick(&self.diagonal, positions),
            up: pick(&self.up, positions),
            down: pick(&self.down, positions),
            split: positions.partition_point(|&position| position < self.split),
        }
    }

    /// Writes the gradient into one that is by variable.
    pub fn save_gradient(&self, all: &mut [f64]) {
        self.variables.iter().zip(&self.gradient).for_each(|(&i, &g)| all[i] = g);
    }
}

fn up(problem: &Problem, variable: usize, beta: f64) -> f64 {
    if beta < problem.hi[variable] { 0.0 } else { f64::INFINITY }
}

fn down(problem: &Problem, variable: usize, beta: f64) -> f64 {
    if beta > problem.lo[variable] { 0.0 } else { f64::NEG_INFINITY }
}
