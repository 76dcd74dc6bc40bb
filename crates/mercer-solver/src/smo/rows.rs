//! Rows of the Gram matrix over the active columns: read in place, or cached.

use mercer_cache::Hint;
use mercer_gram::statistics::sort_up;
use mercer_gram::{Precision, Result};

use crate::context::Context;
use crate::lanes::{add_rows, pick};
use crate::rows::{CachedRows, Entry, Sharing, check_finite};
use crate::rows::{gradient_error, needs_confirming};
use crate::shrinking::KnownGradient;

pub(super) struct Rows<'a, T> {
    context: Context<'a>,
    matrix: Option<&'a [T]>,
    /// The row of the Gram matrix for each active variable.
    pub columns: Vec<usize>,
    /// The matrix, while every column is active and in order, so that rows are read without a copy.
    in_place: Option<&'a [T]>,
    pub cached: CachedRows<'a, T>,
    /// How many rows to compute at once.
    batch: usize,
}

impl<'a, T: Entry> Rows<'a, T> {
    pub fn new(context: Context<'a>) -> Self {
        let (matrix, length) = (T::in_memory(context.source), context.problem.len());
        let row_bytes = (length * size_of::<T>()).max(1) as u64;
        let on_demand = matrix.is_some() || context.solver.cache_policy.is_some();
        let wanted = if on_demand { 1 } else { context.source.cost.batch as u64 };
        // A batch must not push out the rows in use, and its block counts against the budget.
        let batch = wanted.min(context.budget / row_bytes / 4).max(1);
        let block = if batch > 1 { batch * row_bytes } else { 0 };
        let cached = CachedRows::new(context.store, context.budget - block);
        Self { context, matrix, columns: Vec::new(), in_place: None, cached, batch: batch as usize }
    }

    /// Starts again with other columns.
    pub fn reset(&mut self, columns: Vec<usize>) -> Result<()> {
        let all = 0..self.context.source.diagonal.len();
        self.in_place = self.matrix.filter(|_| columns.iter().copied().eq(all));
        self.columns = columns;
        self.cached.reset(&self.columns)
    }

    /// Keeps the columns at these positions, and only their rows.
    pub fn retain(&mut self, positions: &[usize]) -> Result<()> {
        self.in_place = None;
        let staying = pick(&self.columns, positions);
        let before = std::mem::replace(&mut self.columns, staying);
        self.cached.retain(&before, positions)
    }

    /// Makes the row at a position ready for [`row`](Self::row), until two more have been fetched.
    ///
    /// Where rows are cheaper in batches, a miss also computes those of the greatest `urgency`.
    pub fn fetch(
        &mut self,
        position: usize,
        hint: Hint,
        urgency: impl Fn(usize) -> f64,
    ) -> Result<()> {
        let key = self.columns[position];
        if self.in_place.is_some() || self.cached.request(position, key, hint)? {
            return Ok(());
        }
        if let Some(matrix) = self.matrix {
            return self.cached.supply(key, pick(self.row_of(matrix, key), &self.columns));
        }
        let mut keys = self.most_urgent(self.batch - 1, key, urgency);
        keys.push(key);
        let mut block = self.compute(&keys, &self.columns)?;
        let ahead = &keys[..keys.len() - 1];
        if !ahead.is_empty() {
            for (&key, row) in ahead.iter().zip(block.chunks(self.columns.len())) {
                self.cached.offer(key, row.to_vec())?;
            }
            block = block[ahead.len() * self.columns.len()..].to_vec();
        }
        self.cached.supply(key, block)
    }

    pub fn row(&self, position: usize) -> &[T] {
        let key = self.columns[position];
        self.in_place.map_or_else(|| self.cached.row(key), |matrix| self.row_of(matrix, key))
    }

    /// Whether [`combine`](Self::combine) reads rows, rather than asking the Gram matrix for sums.
    ///
    /// Problems of a batch always do, so that the result is the same whatever they had room to share.
    pub fn combines_rows(&self) -> bool {
        let shared = self.context.source.sharing != Sharing::Alone;
        self.matrix.is_some() || (shared && T::PRECISION == Precision::Single)
    }

    /// Whether the rows would be read in place if the cache had room for the whole matrix.
    pub fn are_shared_whole(&self) -> bool {
        self.combines_rows()
            && self.columns.iter().copied().eq(0..self.context.source.diagonal.len())
    }

    /// `Σᵣ coefficients[r] · K[rows[r]][c]` for each of `cols`.
    pub fn combine(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
    ) -> Result<Vec<f64>> {
        let Context { source, solver, progress, .. } = self.context;
        let (n, mut sums) = (source.diagonal.len(), vec![0.0; cols.len()]);
        if rows.is_empty() || cols.is_empty() {
            return Ok(sums);
        }
        match self.matrix {
            // Whole rows go through SIMD faster than a large part of them can be picked out.
            Some(matrix) if 4 * cols.len() > n => {
                let mut all = vec![0.0; n];
                let rows = Vec::from_iter(rows.iter().map(|&row| self.row_of(matrix, row)));
                add_rows(solver.level, &rows, coefficients, &mut all);
                sums = pick(&all, cols);
            }
            Some(matrix) => {
                for (&row, &coefficient) in rows.iter().zip(coefficients) {
                    let row = pick(self.row_of(matrix, row), cols);
                    add_rows(solver.level, &[&row], &[coefficient], &mut sums);
                }
            }
            None if self.combines_rows() => {
                for (rows, coefficients) in
                    rows.chunks(self.batch).zip(coefficients.chunks(self.batch))
                {
                    let block = self.compute(rows, cols)?;
                    let rows = Vec::from_iter(block.chunks(cols.len()));
                    add_rows(solver.level, &rows, coefficients, &mut sums);
                }
            }
            None => {
                let by_product = source.cost.product.is_some();
                let height = if by_product { rows.len() } else { source.rows_in_a_sum(cols.len()) };
                for (rows, coefficients) in rows.chunks(height).zip(coefficients.chunks(height)) {
                    source.gram.accumulate(rows, coefficients, cols, &mut sums)?;
                    progress.tick()?;
                }
            }
        }
        Ok(sums)
    }

    /// The part of `beta` that these rows are precise enough for, and the gradient there.
    ///
    /// Rounding often matters only for a few coefficients at a large `C`. Then only their rows need
    /// be computed again, where the others are shared.
    pub fn trusted_part(&self, beta: &[f64], largest: f64) -> Result<KnownGradient> {
        let Context { source, solver, problem, .. } = self.context;
        let (mut part, mut gradient) = (vec![0.0; beta.len()], problem.p.clone());
        if !self.combines_rows() || source.cost.product.is_some() {
            return Ok((part, gradient));
        }
        let mut smallest: Vec<usize> = (0..beta.len()).filter(|&i| beta[i] != 0.0).collect();
        sort_up(&mut smallest, |&i| beta[i].abs());
        let (mut rows, mut coefficients, mut error) = (Vec::new(), Vec::new(), 0.0_f64);
        for i in smallest {
            error = error.hypot(gradient_error(T::PRECISION, largest, [&beta[i]]));
            if needs_confirming(error, solver.tolerance) {
                break;
            }
            part[i] = beta[i];
            rows.push(problem.row(i));
            coefficients.push(beta[i]);
        }
        let cols: Vec<usize> = (0..beta.len()).map(|i| problem.row(i)).collect();
        let sums = self.combine(&rows, &coefficients, &cols)?;
        gradient.iter_mut().zip(sums).for_each(|(g, sum)| *g += sum);
        Ok((part, gradient))
    }

    fn row_of(&self, matrix: &'a [T], key: usize) -> &'a [T] {
        let n = self.context.source.diagonal.len();
        &matrix[key * n..][..n]
    }

    fn compute(&self, rows: &[usize], cols: &[usize]) -> Result<Vec<T>> {
        self.context.progress.tick()?;
        let mut block = vec![T::default(); rows.len() * cols.len()];
        T::block(self.context.source, rows, cols, &mut block)?;
        check_finite(rows, cols, &block)?;
        Ok(block)
    }

    /// Up to `count` rows of positive urgency that are neither cached nor `besides`.
    fn most_urgent(
        &self,
        count: usize,
        besides: usize,
        urgency: impl Fn(usize) -> f64,
    ) -> Vec<usize> {
        if count == 0 {
            return Vec::new();
        }
        let (mut best, mut least) = (Vec::<(f64, usize)>::with_capacity(count + 1), 0.0);
        for (position, &key) in self.columns.iter().enumerate() {
            let urgency = urgency(position);
            if urgency > least
                && key != besides
                && !self.cached.holds(key)
                && best.iter().all(|&(_, other)| other != key)
            {
                best.insert(best.partition_point(|&(other, _)| other >= urgency), (urgency, key));
                best.truncate(count);
                least = best.get(count - 1).map_or(0.0, |&(urgency, _)| urgency);
            }
        }
        best.into_iter().rev().map(|(_, key)| key).collect()
    }
}
