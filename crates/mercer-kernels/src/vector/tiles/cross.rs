//! New vectors against fixed ones, by tiles.

use std::ops::Range;
use std::sync::OnceLock;

use mercer_gram::{Expansion, Result};

use super::floats::Floats;
use super::grid::Grid;
use super::plan::{Plan, ROUNDINGS, Single};
use super::sweep::{Side, Sweep, VectorForm};
use super::terms::Terms;
use super::words::{Encoded, Fit};
use crate::Cross;
use crate::kernel::{check_rows, check_support};
use crate::parallel::once;
use crate::vector::checks::check_finite;
use crate::vector::view::View;

/// The most outputs whose sums for a panel are held at once.
const MOST_OUTPUTS: usize = 1 << 13;

/// The forms follow `y` alone, and each row of `x` takes the quickest that holds it. So a score does
/// not depend on its batch.
pub(in crate::vector) struct TiledCross<'a> {
    x: View<'a>,
    y: View<'a>,
    plan: Plan,
    single: OnceLock<Option<Single>>,
    double: OnceLock<Encoded<f64>>,
}

impl<'a> TiledCross<'a> {
    /// `plan` is for `y`.
    pub fn new(x: View<'a>, y: View<'a>, plan: Plan) -> Self {
        Self { x, y, plan, single: OnceLock::new(), double: OnceLock::new() }
    }

    fn double(&self) -> Sweep<'_, Floats<f64>> {
        let form = &self.plan.double;
        let rows = Side { x: &self.x, encoded: None };
        let cols =
            Side { x: &self.y, encoded: Some(once(&self.double, || form.encode_all(&self.y))) };
        Sweep { form, rows, cols, seconds: self.plan.double_seconds() }
    }

    /// Computes the remaining rows whose values lie on the grid. `work` gives their results.
    fn on_grid(
        &self,
        precision: Fit,
        rest: &mut Rest<'_>,
        work: impl FnOnce(Sweep<'_, Grid>, &[usize]) -> Vec<f64>,
    ) {
        let Some(grid) = self.plan.grid(precision) else { return };
        let encoded = grid.form.encode(&self.x, &rest.rows);
        let sweep = grid.sweep(Side { x: &self.x, encoded: Some(&encoded) }, &self.y);
        let is_on_grid = |place: usize| encoded.summaries[place].fit <= precision;
        rest.settle(is_on_grid, |places| work(sweep, places));
    }

    /// Scores in single precision the rows whose kernel values then err by the `allowed` roundings
    /// at most.
    fn in_single(&self, allowed: f64, rest: &mut Rest<'_>, terms: &Terms) {
        if rest.rows.is_empty() || allowed < 1.0 {
            return;
        }
        let single = once(&self.single, || self.plan.single(&self.y)).as_ref();
        let Some(single) = single.filter(|single| single.roundings() <= allowed) else { return };
        let encoded = single.kept.form.encode(&self.x, &rest.rows);
        let sweep = single.kept.sweep(Side { x: &self.x, encoded: Some(&encoded) }, &self.y);
        rest.settle(|at| single.takes(&encoded, at), |places| sweep.sums::<f32>(places, terms));
    }
}

/// The rows that are yet to be computed, and the output for all rows.
struct Rest<'a> {
    rows: Vec<usize>,
    first: usize,
    width: usize,
    out: &'a mut [f64],
}

impl<'a> Rest<'a> {
    fn new(rows: Range<usize>, width: usize, out: &'a mut [f64]) -> Self {
        Self { first: rows.start, rows: rows.collect(), width, out }
    }

    /// Stores what `work` gives for the rows that a form `takes`, and drops them from the list.
    fn settle(&mut self, takes: impl Fn(usize) -> bool, work: impl FnOnce(&[usize]) -> Vec<f64>) {
        let (taken, left): (Vec<_>, Vec<_>) = (0..self.rows.len()).partition(|&at| takes(at));
        if taken.is_empty() {
            return;
        }
        for (&place, values) in taken.iter().zip(work(&taken).chunks(self.width)) {
            let row = self.rows[place] - self.first;
            self.out[row * self.width..][..self.width].copy_from_slice(values);
        }
        self.rows = left.iter().map(|&place| self.rows[place]).collect();
    }

    /// Stores what `work` gives for all the rows that are left.
    fn finish(mut self, work: impl FnOnce(&[usize]) -> Vec<f64>) -> Result<()> {
        let rows = self.rows.clone();
        self.settle(|_| true, |_| work(&rows));
        check_finite(self.out, self.first, self.width)
    }
}

impl Cross for TiledCross<'_> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        check_rows(&rows, self.x.count, self.y.count, out)?;
        let mut rest = Rest::new(rows, self.y.count, out);
        self.on_grid(Fit::Exact, &mut rest, |sweep, rows| sweep.whole_rows(rows));
        rest.finish(|rows| self.double().whole_rows(rows))
    }

    fn fuse(&self, expansion: &Expansion) -> Result<Option<Box<dyn Cross + '_>>> {
        check_support(&self.y, expansion)?;
        if !(1..=MOST_OUTPUTS).contains(&expansion.outputs().len()) {
            return Ok(None);
        }
        let roundings = self.plan.allowed_roundings(expansion);
        Ok(Some(Box::new(Fused { cross: self, terms: Terms::new(expansion), roundings })))
    }
}

struct Fused<'a> {
    cross: &'a TiledCross<'a>,
    terms: Terms,
    /// By how many roundings of `f32` a kernel value may err.
    roundings: f64,
}

impl Cross for Fused<'_> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        let &Self { cross, ref terms, roundings } = self;
        let precision = if roundings >= ROUNDINGS { Fit::Single } else { Fit::Exact };
        check_rows(&rows, cross.x.count, terms.outputs, out)?;
        let mut rest = Rest::new(rows, terms.outputs, out);
        cross.on_grid(precision, &mut rest, |sweep, rows| sweep.sums::<f64>(rows, terms));
        cross.in_single(roundings, &mut rest, terms);
        rest.finish(|rows| cross.double().sums(rows, terms))
    }
}
