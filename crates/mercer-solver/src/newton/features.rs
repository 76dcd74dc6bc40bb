//! `w` as a weight for each feature. Newton's equations have a row for each of those.

use mercer_gram::{FeatureRows, Result};
use rayon::prelude::*;

use super::space::{Direction, Member, Space, System, add, dot};
use super::triangle::{DEPTH, PANEL, Triangle};
use crate::context::Context;
use crate::coordinate::{CHUNK, gradient_of_weights, sum_weights};
use crate::report::Work;

/// `A_FᵀA_F` is summed anew once this many times its terms have been taken out, for their rounding
/// errors stay.
const WORN: usize = 64;

pub(super) struct Features<'a> {
    context: Context<'a>,
    rows: Box<dyn FeatureRows + 'a>,
    w: Vec<f64>,
    r: Vec<f64>,
    dw: Vec<f64>,
    /// `A_FᵀA_F`, with the fixed sums last, and the variables that are counted in it.
    hessian: Triangle,
    counted: Vec<bool>,
    removed: usize,
    factor: Triangle,
}

impl<'a> Features<'a> {
    pub fn new(context: Context<'a>, rows: Box<dyn FeatureRows + 'a>) -> Self {
        let [w, r, dw] = [(); 3].map(|()| vec![0.0; rows.dimension()]);
        let hessian = Triangle::zeros(context.solver.level, w.len() + context.problem.totals.len());
        let (counted, factor) = (vec![false; context.problem.len()], hessian.clone());
        Self { context, rows, w, r, dw, hessian, counted, removed: 0, factor }
    }

    /// The bytes for vectors of this dimension.
    pub fn bytes(dimension: usize) -> u64 {
        Triangle::bytes(dimension + 2).saturating_mul(2)
    }

    /// Brings `A_FᵀA_F` up to date, by the variables that have joined or left `F`.
    fn recount(&mut self, members: &[Member]) -> Result<()> {
        let Context { problem, progress, .. } = self.context;
        let (dimension, sums) = (self.w.len(), problem.totals.len());
        let mut free = vec![false; problem.len()];
        members.iter().for_each(|member| free[member.variable] = member.is_free());
        let count = free.iter().filter(|&&is| is).count();
        let leaving = self.counted.iter().zip(&free).filter(|(was, is)| was > is).count();
        self.removed += leaving;
        if leaving > count || self.removed > WORN * count {
            self.hessian.reset_from(0, dimension + sums);
            self.counted.fill(false);
            self.removed = 0;
        }

        let changed = Vec::from_iter((0..free.len()).filter(|&i| free[i] != self.counted[i]));
        let stride = (dimension + sums).next_multiple_of(PANEL);
        let (mut dense, mut signs) = (Vec::new(), Vec::new());
        for batch in changed.chunks(DEPTH) {
            for &i in batch {
                let sign = if free[i] { 1.0 } else { -1.0 };
                let sum = (sums > 0).then(|| dimension + problem.group(i));
                let Some((columns, values)) = self.rows.sparse_row(problem.row(i)) else {
                    let start = dense.len();
                    dense.resize(start + stride, 0.0);
                    self.rows.add_to(problem.row(i), 1.0, &mut dense[start..][..dimension]);
                    sum.into_iter().for_each(|sum| dense[start + sum] = 1.0);
                    signs.push(sign);
                    continue;
                };
                for (k, (&j, value)) in columns.iter().zip(values).enumerate() {
                    self.hessian.add_to_row(j as usize, sign * value, &columns[..=k], values);
                }
                if let Some(sum) = sum {
                    self.hessian.add_to_row(sum, sign, columns, values);
                    *self.hessian.entry(sum, sum) += sign;
                }
            }
            if !signs.is_empty() {
                self.hessian.add_outer_products(&dense, &signs);
            }
            dense.clear();
            signs.clear();
            progress.tick()?;
        }
        self.counted = free;
        Ok(())
    }
}

impl Space for Features<'_> {
    fn restart(&mut self, beta: &[f64], _: &mut Work) -> Result<()> {
        sum_weights(&*self.rows, self.context.problem, beta, &mut self.w);
        self.r.fill(0.0);
        Ok(())
    }

    fn gradient(&self, out: &mut [f64]) {
        gradient_of_weights(&*self.rows, self.context.problem, &self.w, out);
    }

    fn shift(&mut self, changes: &[(usize, f64)], _: &mut Work) -> Result<f64> {
        for &(i, change) in changes {
            self.rows.add_to(self.context.problem.row(i), change, &mut self.r);
        }
        Ok(dot(&self.r, &self.r))
    }

    fn aim(
        &mut self,
        members: &mut [Member],
        system: System,
        work: &mut Work,
    ) -> Result<Option<Direction>> {
        self.recount(members)?;
        let (problem, dimension) = (self.context.problem, self.w.len());
        let right = self.r.iter().chain(&system.errors[..problem.totals.len()]);
        self.dw = right.map(|value| system.sigma * value).collect();
        self.factor.copy_from(&self.hessian);
        for j in 0..self.dw.len() {
            let curvature = if j < dimension { 1.0 } else { system.damping() };
            *self.factor.entry(j, j) += system.sigma * curvature;
        }
        if !self.factor.factor_from(0) {
            return Ok(None);
        }
        self.factor.solve(&mut self.dw);
        let db = [0, 1].map(|group| self.dw.get(dimension + group).copied().unwrap_or(0.0));
        self.dw.truncate(dimension);

        let (rows, dw) = (&*self.rows, &self.dw);
        members.par_chunks_mut(CHUNK).for_each(|members| {
            members.iter_mut().for_each(|own| own.change = rows.dot(problem.row(own.variable), dw));
        });
        work.products += 1;
        work.metric_bytes = work.metric_bytes.max(Self::bytes(dimension));
        Ok(Some(Direction { db, slope: dot(&self.r, dw), square: dot(dw, dw) }))
    }

    fn follow(&mut self, length: f64) {
        add(&mut self.w, length, &self.dw);
        add(&mut self.r, -length, &self.dw);
    }
}
