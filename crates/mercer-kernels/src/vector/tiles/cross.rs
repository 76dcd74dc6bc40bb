//! New vectors against fixed ones, by tiles.

use std::ops::Range;
use std::sync::OnceLock;

use mercer_gram::{Expansion, Result};

use super::floats::Floats;
use super::grid::Grid;
use super::once;
use super::plan::{Plan, ROUNDINGS, Single};
use super::sweep::{Form, Side, Sweep};
use super::terms::Terms;
use super::words::{Encoded, Fit};
use crate::Cross;
use crate::kernel::{check_rows, check_support};
use crate::vector::blocks::check_finite;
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

    /// Offers the grid those of `rows` that are on it. `work` gives their results, end to end.
    fn on_grid(
        &self,
        precision: Fit,
        rest: &mut Rest<'_>,
        work: impl FnOnce(Sweep<'_, Grid>, &[usize]) -> Vec<f64>,
    ) {
        let Some(grid) = self.plan.grid.as_ref().filter(|grid| grid.fit <= precision) else {
            return;
        };
        let encoded = grid.kept.form.encode(&self.x, &rest.rows);
        let rows = Side { x: &self.x, encoded: Some(&encoded) };
        let cols = Side { x: &self.y, encoded: Some(&grid.kept.encoded) };
        let sweep = Sweep { form: &grid.kept.form, rows, cols, seconds: grid.kept.seconds };
        rest.settle(
            |place| encoded.summaries[place].fit <= precision,
            |places| work(sweep, places),
        );
    }

    /// Scores in single precision the rows whose kernel values then err by the `allowed` roundings
    /// at most.
    fn in_single(&self, allowed: f64, rest: &mut Rest<'_>, terms: &Terms) {
        if rest.rows.is_empty() || allowed < 1.0 {
            return;
        }
        let single = once(&self.single, || self.plan.single(&self.y)).as_ref();
        let Some(single) = single.filter(|single| single.roundings() <= allowed) else { return };
        let kept = &single.kept;
        let encoded = kept.form.encode(&self.x, &rest.rows);
        let rows = Side { x: &self.x, encoded: Some(&encoded) };
        let cols = Side { x: &self.y, encoded: Some(&kept.encoded) };
        let sweep = Sweep { form: &kept.form, rows, cols, seconds: kept.seconds };
        rest.settle(
            |place| single.takes(&encoded, place),
            |places| sweep.sums::<f32>(places, terms),
        );
    }
}

/// The rows that no form has taken yet, and the place for all the results.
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

    /// Takes out the rows at the places that a form `takes`, and stores what `work` gives for those.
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
        let all = Vec::from_iter(0..self.y.count);
        let mut rest = Rest::new(rows, all.len(), out);
        self.on_grid(Fit::Exact, &mut rest, |sweep, rows| {
            let mut values = vec![0.0; rows.len() * all.len()];
            sweep.cross(rows, &all, &mut values);
            values
        });
        rest.finish(|rows| {
            let mut values = vec![0.0; rows.len() * all.len()];
            self.double().cross(rows, &all, &mut values);
            values
        })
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
        check_rows(&rows, cross.x.count, terms.outputs(), out)?;
        let mut rest = Rest::new(rows, terms.outputs(), out);
        cross.on_grid(precision, &mut rest, |sweep, rows| sweep.sums::<f64>(rows, terms));
        cross.in_single(roundings, &mut rest, terms);
        rest.finish(|rows| cross.double().sums(rows, terms))
    }
}
