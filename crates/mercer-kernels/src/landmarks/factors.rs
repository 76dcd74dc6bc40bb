//! A Gram matrix of low rank, `ΦΦᵀ`.

use std::sync::Arc;

use fearless_simd::Level;
use mercer_gram::{Cost, Gram, Operator, Precision, Result, check_block, check_indices};

use crate::kernel::operator;
use crate::parallel::{fill_rows, tasks};
use crate::simd::dispatch;

/// The rows of one task. It is fixed, so that sums do not depend on the number of threads.
const TASK: usize = 2048;
/// The columns that a solver is given, which hold the stiffest directions. More save it little.
const FIRST_COLUMNS: usize = 46;

/// The rows of `Φ`. Single precision halves the memory and the time of a product, and the matrix is
/// exactly that of the rounded rows.
pub struct Factors {
    rank: usize,
    /// End to end. The matrix of some of the samples shares them.
    rows: Arc<Vec<f32>>,
    /// The row of each sample.
    places: Vec<usize>,
}

impl Factors {
    pub fn new(size: usize, rank: usize, rows: Vec<f32>) -> Self {
        Self { rank, rows: Arc::new(rows), places: (0..size).collect() }
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &[f32] {
        &self.rows[self.places[i] * self.rank..][..self.rank]
    }

    /// Adds each of these rows, times its factor, to `sum`.
    fn combine(&self, terms: impl Iterator<Item = (usize, f64)>, sum: &mut [f64]) {
        dispatch!(Level::new(), _ => for (i, factor) in terms.filter(|term| term.1 != 0.0) {
            sum.iter_mut().zip(self.row(i)).for_each(|(sum, &own)| *sum += factor * f64::from(own));
        });
    }

    /// Writes the dot product of `w` with each of these rows.
    fn dots(&self, w: &[f64], rows: impl Iterator<Item = usize>, out: &mut [f64]) {
        dispatch!(Level::new(), _ => for (out, i) in out.iter_mut().zip(rows) {
            *out = dot(self.row(i), w);
        });
    }
}

#[inline(always)]
fn dot(row: &[f32], w: &[f64]) -> f64 {
    let ((row, last), (w, last_w)) = (row.as_chunks::<8>(), w.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (row, w) in row.iter().zip(w) {
        sums = std::array::from_fn(|k| sums[k] + f64::from(row[k]) * w[k]);
    }
    let halves: [f64; 4] = std::array::from_fn(|k| sums[k] + sums[k + 4]);
    let rest: f64 = last.iter().zip(last_w).map(|(&own, w)| f64::from(own) * w).sum();
    rest + ((halves[0] + halves[2]) + (halves[1] + halves[3]))
}

impl Gram for Factors {
    fn size(&self) -> usize {
        self.places.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        fill_rows(out, cols.len(), TASK.div_ceil(cols.len().max(1)), |r, out| {
            let own = Vec::from_iter(self.row(rows[r]).iter().copied().map(f64::from));
            self.dots(&own, cols.iter().copied(), out);
        });
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_indices(keep, self.size())?;
        let places = keep.iter().map(|&i| self.places[i]).collect();
        Ok(Some(Box::new(Self { rank: self.rank, rows: self.rows.clone(), places })))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(Some(operator(self.size(), |v, out| {
            let parts = tasks(v.chunks(TASK).enumerate()).map(|(task, v)| {
                let mut sum = vec![0.0; self.rank];
                self.combine((task * TASK..).zip(v.iter().copied()), &mut sum);
                sum
            });
            let w = Vec::from_iter((0..self.rank).map(|k| parts.iter().map(|sum| sum[k]).sum()));
            let each_part = tasks(out.chunks_mut(TASK).enumerate());
            each_part.for_each(|(task, out)| self.dots(&w, task * TASK.., out));
            Ok(())
        })))
    }

    fn low_rank_part(&self) -> Vec<Vec<f32>> {
        let mut columns = vec![Vec::new(); self.rank.min(FIRST_COLUMNS)];
        for i in 0..self.size() {
            columns.iter_mut().zip(self.row(i)).for_each(|(column, &entry)| column.push(entry));
        }
        columns
    }

    fn cost(&self) -> Cost {
        let entry = 2e-9 + 2e-10 * self.rank as f64;
        let pass = entry * self.size() as f64;
        Cost::per_entry(entry).with_product(2.0 * pass).with_restrict(2.0 * pass)
    }
}
