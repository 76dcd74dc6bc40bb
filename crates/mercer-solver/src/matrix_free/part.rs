//! The variables, in parts of a fixed size that threads can work on apart.

use std::sync::OnceLock;

use fearless_simd::{Level, f64x8, prelude::*};
use mercer_gram::dispatch;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::factor::Factor;
use super::step::Step;
use crate::Problem;
use crate::lanes::{LANES, Lanes, pick};
use crate::problem::Extremes;

/// The most variables in a part, whose rows of `A` should stay in cache from one pass to the next.
const PART: usize = 2048;
/// A pass goes to the thread pool from about this many nanoseconds of work.
const WORTH_SHARING: usize = 40_000;

/// Some variables of one group. The arrays are padded to whole SIMD blocks with fixed zeros.
pub(super) struct Part {
    level: Level,
    pub group: usize,
    pub variables: Vec<usize>,
    /// Each variable's place in the operator's vectors.
    pub rows: Vec<usize>,
    pub beta: Vec<f64>,
    pub gradient: Vec<f64>,
    lo: Vec<f64>,
    hi: Vec<f64>,
    /// `q = K·d`, and then what the metric misses of it.
    residual: Vec<f64>,
    pub factor: Factor,
    /// The set `F` of variables that were last seen to be free, and are counted in `A_FᵀA_F`.
    counted: Vec<bool>,
    /// `A_Fᵀg_F`, or nothing if it is out of date.
    pull: Vec<f64>,
    /// The extremes of the gradient, and the largest `|β|`.
    pub survey: (Extremes, f64),
    pub step: Step,
}

/// Runs a pass of about `nanoseconds` on each part. The results come in the parts' order, so that
/// their sum is the same on any number of threads.
pub(super) fn each<T: Send + Sync>(
    parts: &mut [Part],
    nanoseconds: usize,
    pass: impl Fn(&mut Part) -> T + Sync + Send,
) -> Vec<T> {
    if nanoseconds < WORTH_SHARING {
        return parts.iter_mut().map(pass).collect();
    }
    let results = Vec::from_iter(parts.iter().map(|_| OnceLock::new()));
    in_parallel(parts, &|k, part| _ = results[k].set(pass(part)));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// It is not generic, so that the parallel loop is compiled once for all the passes.
fn in_parallel(parts: &mut [Part], pass: &(dyn Fn(usize, &mut Part) + Sync)) {
    parts.par_iter_mut().with_max_len(1).enumerate().for_each(|(k, part)| pass(k, part));
}

impl Part {
    pub fn split(
        level: Level,
        problem: &Problem,
        beta: &[f64],
        row: impl Fn(usize) -> usize + Sync,
    ) -> Vec<Self> {
        let mut parts = Vec::new();
        for group in 0..problem.groups() {
            let members: Vec<usize> = problem.members(group).collect();
            let count = members.len().div_ceil(PART).max(1);
            let shares = members.par_chunks(members.len().div_ceil(count).max(1));
            parts.par_extend(shares.map(|variables| {
                let length = variables.len().next_multiple_of(LANES);
                let padded = |values: &[f64]| {
                    (0..length).map(|k| variables.get(k).map_or(0.0, |&i| values[i])).collect()
                };
                let mut factor = Factor::new(level, length);
                for sum in 0..problem.totals.len() {
                    factor.push(std::iter::repeat(f64::from(sum == group)));
                }
                let mut part = Self {
                    level,
                    group,
                    variables: variables.to_vec(),
                    rows: variables.iter().map(|&i| row(i)).collect(),
                    beta: padded(beta),
                    gradient: padded(&problem.p),
                    lo: padded(&problem.lo),
                    hi: padded(&problem.hi),
                    residual: vec![0.0; length],
                    factor,
                    counted: vec![false; length],
                    pull: Vec::new(),
                    survey: (Extremes::NONE, 0.0),
                    step: Step::new(level),
                };
                part.refresh_survey();
                part
            }));
        }
        parts
    }

    /// New parts that hold only the chosen variables of these, in the same order.
    pub fn of_chosen(parts: &[Self]) -> Vec<Self> {
        let mut fewer = Vec::new();
        for group in parts.chunk_by(|a, b| a.group == b.group) {
            let chosen =
                group.iter().flat_map(|part| part.step.chosen.iter().map(move |&i| (part, i)));
            let chosen: Vec<(&Self, usize)> = chosen.collect();
            let size = chosen.len().div_ceil(chosen.len().div_ceil(PART).max(1)).max(1);
            fewer.par_extend(chosen.par_chunks(size).map(Self::of_members));
        }
        fewer
    }

    /// A part of at least one variable, each given by its part and its place there.
    fn of_members(members: &[(&Self, usize)]) -> Self {
        let (first, length) = (members[0].0, members.len().next_multiple_of(LANES));
        let padded = |array: fn(&Self) -> &[f64]| {
            (0..length).map(|k| members.get(k).map_or(0.0, |&(part, i)| array(part)[i])).collect()
        };
        let is_counted =
            |k| members.get(k).is_some_and(|&(part, i): &(&Self, usize)| part.counted[i]);
        let mut part = Self {
            level: first.level,
            group: first.group,
            variables: members.iter().map(|&(part, i)| part.variables[i]).collect(),
            rows: members.iter().map(|&(part, i)| part.rows[i]).collect(),
            beta: padded(|part| &part.beta),
            gradient: padded(|part| &part.gradient),
            lo: padded(|part| &part.lo),
            hi: padded(|part| &part.hi),
            residual: vec![0.0; length],
            factor: first
                .factor
                .of_rows(members.iter().map(|&(part, i)| (&part.factor, i)), length),
            counted: (0..length).map(is_counted).collect(),
            pull: Vec::new(),
            survey: (Extremes::NONE, 0.0),
            step: Step::new(first.level),
        };
        part.refresh_survey();
        part
    }

    /// Takes over the rows of `A` from the same variables' part in another problem.
    pub fn inherit(&mut self, earlier: Self) {
        (self.factor, self.counted) = (earlier.factor, earlier.counted);
    }

    /// Recomputes `survey`. It must follow any change to β or the gradient.
    pub fn refresh_survey(&mut self) {
        self.pull.clear();
        self.survey = dispatch!(self.level, simd => {
            let infinity = f64x8::splat(simd, f64::INFINITY);
            let (mut up, mut down, mut largest) = (infinity, -infinity, f64x8::splat(simd, 0.0));
            let values = self.beta.as_chunks().0.iter().zip(self.gradient.as_chunks().0);
            let bounds = self.lo.as_chunks().0.iter().zip(self.hi.as_chunks().0);
            for ((beta, g), (lo, hi)) in values.zip(bounds) {
                let (beta, g) = (f64::load(simd, beta), f64::load(simd, g));
                up = beta.simd_lt(f64::load(simd, hi)).select(g, infinity).min(up);
                down = beta.simd_gt(f64::load(simd, lo)).select(g, -infinity).max(down);
                largest = beta.abs().max(largest);
            }
            (Extremes { up: up.reduce_min(), down: down.reduce_max() }, largest.reduce_max())
        });
    }

    /// Chooses the variables for the next step: all but those that a gradient outside `range`
    /// presses against a bound.
    pub fn select(&mut self, range: Extremes) {
        let chosen = &mut self.step.chosen;
        chosen.resize(self.beta.len() + 1, 0);
        let mut count = 0;
        let values = self.beta.iter().zip(&self.gradient).zip(&self.counted);
        for (i, (((beta, &g), &counted), (lo, hi))) in
            values.zip(self.lo.iter().zip(&self.hi)).enumerate()
        {
            chosen[count] = i;
            count += usize::from(
                (beta < hi) & (g <= range.down) | (beta > lo) & (g >= range.up) | counted,
            );
        }
        chosen.truncate(count);
        self.step
            .load(|i| [self.gradient[i], self.lo[i] - self.beta[i], self.hi[i] - self.beta[i]]);
    }

    /// `Aᵀd + A_FᵀA_F·z/σ`.
    ///
    /// On `F`, most of `d` equals `x = −(g + Az)/σ`, so only the exceptions' rows need be read.
    pub fn project_step(&mut self, sigma: f64) -> Vec<f64> {
        if self.pull.is_empty() {
            self.pull = self.weigh_by_gradient(&self.counted_rows());
        }
        let (rows, corrections) = self.step.corrections(&self.counted);
        let sums = self.factor.combine(&rows, &corrections);
        sums.iter().zip(&self.pull).map(|(sum, pull)| sum - pull / sigma).collect()
    }

    fn counted_rows(&self) -> Vec<usize> {
        let (mut rows, mut count) = (self.step.chosen.clone(), 0);
        for &i in &self.step.chosen {
            rows[count] = i;
            count += usize::from(self.counted[i]);
        }
        rows.truncate(count);
        rows
    }

    fn weigh_by_gradient(&self, rows: &[usize]) -> Vec<f64> {
        self.factor.combine(rows, &pick(&self.gradient, rows))
    }

    /// The change in `A_FᵀA_F` since it was last asked for, where `F` is the step's free variables.
    pub fn recount(&mut self) -> Option<DMatrix<f64>> {
        let (mut rows, mut signs) = (Vec::new(), Vec::new());
        for (i, free) in self.step.freedom() {
            if free != self.counted[i] {
                self.counted[i] = free;
                rows.push(i);
                signs.push(if free { 1.0 } else { -1.0 });
            }
        }
        let weights: Vec<f64> =
            rows.iter().zip(&signs).map(|(&i, sign)| sign * self.gradient[i]).collect();
        let change = self.factor.combine(&rows, &weights);
        self.pull.iter_mut().zip(change).for_each(|(pull, change)| *pull += change);
        (!rows.is_empty()).then(|| self.factor.outer(&rows, &signs))
    }

    pub fn forget_counted(&mut self) {
        self.counted.fill(false);
        self.pull.clear();
    }

    /// Moves by `length·d`, given `q = K·d` by row.
    pub fn advance(&mut self, length: f64, q: &[f64]) {
        for (&i, &d) in self.step.chosen.iter().zip(&self.step.d) {
            let (beta, lo, hi, change) = (self.beta[i], self.lo[i], self.hi[i], length * d);
            // The stopping test asks who is on a bound, so land on bounds exactly.
            let moved = if change <= lo - beta { lo } else { beta + change };
            self.beta[i] = if change >= hi - beta { hi } else { moved };
        }
        self.add_to_gradient(length, q);
    }

    /// Follows a change of `length·d` in β, given `q = K·d` by row.
    pub fn add_to_gradient(&mut self, length: f64, q: &[f64]) {
        for ((g, residual), &row) in
            self.gradient.iter_mut().zip(&mut self.residual).zip(&self.rows)
        {
            *residual = q[row];
            *g += length * q[row];
        }
        self.refresh_survey();
    }

    /// Turns `q` into `q − A·t`.
    pub fn subtract_known(&mut self, t: &[f64]) {
        self.factor.subtract_dots(0..self.rows.len(), t, &mut self.residual);
    }

    /// Appends the scaled residual to `A`, and returns the row that this adds to `A_FᵀA_F`.
    pub fn append_residual(&mut self, scale: f64) -> Vec<f64> {
        self.factor.push(self.residual.iter().map(|residual| scale * residual));
        let free = self.counted_rows();
        self.pull = self.weigh_by_gradient(&free); // Now, while the rows are in cache.
        self.factor.combine(&free, &self.factor.last_column(&free))
    }
}
