//! A Gram matrix by tiles.

use std::sync::OnceLock;

use mercer_gram::{Cost, Gram, Result, check_accumulate, check_block, check_length, rounded_block};

use super::floats::Floats;
use super::grid::Grid;
use super::micro::across;
use super::plan::{Kept, Plan};
use super::real::vector_bytes;
use super::sweep::{Side, Sweep, VectorForm};
use super::words::{Encoded, Fit};
use crate::parallel::once;
use crate::vector::checks::check_single;
use crate::vector::formula::Argument;
use crate::vector::view::View;

/// A copy counts against the cache size beyond these bytes and an eighth of the data's size.
const FREE_BYTES: usize = 4 << 20;

pub(in crate::vector) struct TiledGram<'a> {
    x: View<'a>,
    plan: Plan,
    single: Option<Kept<Floats<f32>>>,
    /// The vectors encoded as `f64`, if that copy is small.
    double: OnceLock<Encoded<f64>>,
}

impl<'a> TiledGram<'a> {
    pub fn new(x: View<'a>, plan: Plan) -> Self {
        let single = if plan.grid.is_none() { plan.single(&x) } else { None };
        Self { x, plan, single: single.map(|single| single.kept), double: OnceLock::new() }
    }

    fn sweep<'s, F: VectorForm>(&'s self, kept: &'s Kept<F>) -> Sweep<'s, F> {
        kept.sweep(Side { x: &self.x, encoded: Some(&kept.encoded) }, &self.x)
    }

    /// The grid, if it serves this precision.
    fn grid(&self, precision: Fit) -> Option<Sweep<'_, Grid>> {
        let grid = self.plan.grid(precision)?;
        (precision == Fit::Exact || self.plan.is_in_range()).then(|| self.sweep(grid))
    }

    fn double(&self) -> Sweep<'_, Floats<f64>> {
        let form = &self.plan.double;
        let is_small = self.x.count * self.x.width <= FREE_BYTES / size_of::<f64>();
        let encoded = is_small.then(|| once(&self.double, || form.encode_all(&self.x)));
        let side = Side { x: &self.x, encoded };
        Sweep { form, rows: side, cols: side, seconds: self.plan.double_seconds() }
    }
}

impl Gram for TiledGram<'_> {
    fn size(&self) -> usize {
        self.x.count
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        match self.grid(Fit::Exact) {
            Some(grid) => grid.block(rows, cols, out),
            None => self.double().block(rows, cols, out),
        }
        Ok(())
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        match (self.grid(Fit::Single), &self.single) {
            (Some(grid), _) => grid.block(rows, cols, out),
            (None, Some(single)) => self.sweep(single).block(rows, cols, out),
            (None, None) => {
                rounded_block(self, rows, cols, out)?;
                check_single(out)?;
            }
        }
        Ok(())
    }

    fn accumulate(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        check_accumulate(self.size(), rows, coefficients, cols, out)?;
        match self.grid(Fit::Exact) {
            Some(grid) => grid.accumulate::<f64>(rows, coefficients, cols, out),
            None => self.double().accumulate(rows, coefficients, cols, out),
        }
        Ok(())
    }

    fn accumulate_f32(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        check_accumulate(self.size(), rows, coefficients, cols, out)?;
        match (self.grid(Fit::Single), &self.single) {
            (Some(grid), _) => grid.accumulate::<f32>(rows, coefficients, cols, out),
            (None, Some(single)) => self.sweep(single).accumulate(rows, coefficients, cols, out),
            (None, None) => self.accumulate(rows, coefficients, cols, out)?,
        }
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        check_length("the diagonal", out.len(), self.size())?;
        if self.plan.formula.argument() != Argument::Dot {
            out.fill(self.plan.formula.bound(0.0));
            return Ok(());
        }
        // Small squares give the same bits as any other block.
        const SIDE: usize = 8;
        let mut square = [0.0; SIDE * SIDE];
        for (first, out) in (0..).step_by(SIDE).zip(out.chunks_mut(SIDE)) {
            let rows = Vec::from_iter(first..first + out.len());
            self.block(&rows, &rows, &mut square[..rows.len().pow(2)])?;
            out.iter_mut().zip(square.iter().step_by(rows.len() + 1)).for_each(|(a, b)| *a = *b);
        }
        Ok(())
    }

    fn cost(&self) -> Cost {
        let (seconds, width, word, bytes) = match (&self.plan.grid, &self.single) {
            (Some(grid), _) => (grid.seconds, grid.form.width(), 4, grid.encoded.bytes()),
            (None, Some(single)) => (single.seconds, self.x.width, 4, single.encoded.bytes()),
            (None, None) => (self.plan.double_seconds(), self.x.width, 8, 0),
        };
        let across = across(vector_bytes(self.plan.level));
        Cost::per_entry(seconds)
            .with_row(2e-8 + 5e-10 * width as f64)
            .with_batch(across * vector_bytes(self.plan.level) / word)
            .with_cached(bytes.saturating_sub(FREE_BYTES + self.x.bytes() / 8) as u64)
    }
}
