//! Gram and cross matrices of any function of a dot product or a distance.
//!
//! Most go to the [tiles](super::tiles). Here they are computed a row at a time: for rows that are
//! too wide and empty for tiles, such as documents, and for the linear kernel, whose solvers want
//! feature vectors instead.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use mercer_gram::{Cost, Error, FeatureRows, Gram, Operator, Precision, Result, check_block};
use rayon::prelude::*;

use super::formula::{Argument, Formula};
use super::inverted::Inverted;
use super::linear::Product;
use super::nonlinear::check_histograms;
use super::packed::{Packed, Probe, Slots};
use super::tiles::{Plan, TiledCross, TiledGram};
use super::vectors::{overflow, squared_norms};
use super::view::{Survey, View};
use crate::Cross;
use crate::kernel::check_rows;

/// The least work that is worth handing to another thread.
pub(super) const TASK_SECONDS: f64 = 3e-5;

/// The most columns in one visit to the inverted index, so that their sums stay in cache.
const PIECE: usize = 1 << 14;

/// A formula, and what may be used to compute it.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub formula: Formula,
    /// Whether vectors may be stored as bits or bytes.
    pub integers: bool,
    pub level: Level,
}

impl Recipe {
    pub fn new(formula: Formula, integers: bool) -> Self {
        Self { formula, integers, level: Level::new() }
    }

    /// Checks that the formula takes these values.
    fn survey(self, x: &View<'_>) -> Result<Survey> {
        let survey = x.survey()?;
        if self.formula.argument() == Argument::ChiSquared && survey.range.0 < 0.0 {
            check_histograms(x)?;
        }
        Ok(survey)
    }

    pub fn gram(self, x: View<'_>) -> Result<Box<dyn Gram + '_>> {
        let (formula, survey) = (self.formula, self.survey(&x)?);
        // No dot product is further from zero than the largest ‖x‖², so this check covers every entry.
        let overflows = |&norm: &f64| formula.bound(norm).is_infinite();
        if overflows(&survey.largest)
            && let Some(index) = squared_norms(&x)?.iter().position(overflows)
        {
            return Err(overflow(index));
        }
        if formula != Formula::LINEAR
            && let Some(plan) = Plan::new(self, &x, survey)
        {
            return Ok(Box::new(TiledGram::new(x, plan)));
        }
        Ok(Box::new(Blocks::new(formula, Packed::new(&x)?.0)))
    }

    pub fn cross<'a>(self, x: View<'a>, y: View<'a>) -> Result<Box<dyn Cross + 'a>> {
        let x = x.against(y.width);
        self.survey(&x)?;
        // The form of storage follows `y` alone, so that a score does not depend on its batch.
        let survey = self.survey(&y).map_err(blame_other_side)?;
        if self.formula != Formula::LINEAR
            && let Some(plan) = Plan::new(self, &y, survey)
        {
            return Ok(Box::new(TiledCross::new(x, y, plan)));
        }
        let (columns, slots) = Packed::new(&y).map_err(blame_other_side)?;
        let all = (0..columns.len()).collect();
        Ok(Box::new(CrossBlocks { blocks: Blocks::new(self.formula, columns), all, slots, x }))
    }
}

/// Checks the arguments of [`Gram::accumulate`].
pub(super) fn check_accumulate(
    size: usize,
    rows: &[usize],
    coefficients: &[f64],
    cols: &[usize],
    out: &[f64],
) -> Result<()> {
    check_block(size, rows, cols, rows.len().saturating_mul(cols.len()))?;
    if (coefficients.len(), out.len()) == (rows.len(), cols.len()) {
        return Ok(());
    }
    Err(Error::Shape("a sum needs a coefficient for each row and a place for each column".into()))
}

pub(super) fn check_diagonal(size: usize, out: &[f64]) -> Result<()> {
    match out.len() {
        room if room == size => Ok(()),
        room => Err(Error::Shape(format!("the diagonal has {room} entries, but needs {size}"))),
    }
}

/// Checks that rounding to `f32` has made no value infinite.
pub(super) fn check_single(values: &[f32]) -> Result<()> {
    if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let advice = "scale the features to about [-1, 1]";
    Err(Error::Limit(format!("kernel values overflow single precision: {advice}")))
}

/// Checks the values of the samples from `first` on, which have `width` each.
pub(super) fn check_finite(values: &[f64], first: usize, width: usize) -> Result<()> {
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => Err(overflow(first + at / width)),
        None => Ok(()),
    }
}

/// Keeps [`Error::Sample`] for the new data, which the caller will name.
pub(super) fn blame_other_side(error: Error) -> Error {
    match error {
        Error::Sample { index, reason, .. } => {
            Error::parameter("the vector to compare with", format!("at index {index} {reason}"))
        }
        other => other,
    }
}

/// A kernel against fixed vectors. As a [`Gram`], it takes its rows from the same vectors.
struct Blocks {
    formula: Formula,
    columns: Packed,
    inverted: Option<Inverted>,
}

/// Some of the columns of a block, to be read from the inverted index.
struct Piece<'a> {
    /// The least range that holds them.
    span: Range<usize>,
    /// Whether they are all of that range, in order.
    is_span: bool,
    squared_norms: Cow<'a, [f64]>,
}

impl Blocks {
    fn new(formula: Formula, columns: Packed) -> Self {
        let inverted = formula.argument().is_euclidean().then(|| Inverted::new(&columns));
        Self { formula, inverted: inverted.flatten(), columns }
    }

    /// The pieces of `cols`, if the inverted index is the quicker way to them.
    fn pieces(&self, cols: &[usize]) -> Option<Vec<Piece<'_>>> {
        let (each, fixed) = self.inverted.as_ref()?.seconds;
        let norms = self.columns.squared_norms();
        let piece = |cols: &[usize]| {
            let (least, most) =
                cols.iter().fold((usize::MAX, 0), |(a, b), &j| (j.min(a), j.max(b)));
            let span = least..most + 1;
            let is_span = span.len() == cols.len() && cols.is_sorted_by(|a, b| a < b);
            let picked = || cols.iter().map(|&j| norms[j]).collect();
            let squared_norms = if is_span { norms[span.clone()].into() } else { picked() };
            Piece { span, is_span, squared_norms }
        };
        let pieces: Vec<Piece<'_>> = cols.chunks(PIECE).map(piece).collect();
        let seconds: f64 = pieces.iter().map(|piece| fixed + each * piece.span.len() as f64).sum();
        (seconds < cols.len() as f64 * self.columns.row_seconds()).then_some(pieces)
    }

    /// The formula's arguments for one probe. Both ways to them give the same bits.
    #[inline(always)]
    fn arguments(&self, probe: &Probe, cols: &[usize], piece: Option<&Piece<'_>>) -> Vec<f64> {
        let (Some(piece), Some(inverted)) = (piece, &self.inverted) else {
            let argument = self.formula.argument();
            return cols.iter().map(|&j| self.columns.argument(argument, j, probe)).collect();
        };
        let mut values = inverted.columns(&self.columns).dots(probe, piece.span.clone());
        if !piece.is_span {
            values = cols.iter().map(|j| values[j - piece.span.start]).collect();
        }
        if self.formula.argument() == Argument::SquaredDistance {
            self.columns.dots_to_distances(probe, cols, &piece.squared_norms, &mut values);
        }
        values
    }

    /// Fills rows with the entries of `cols`, where `load` gives each row's vector. Threads share
    /// the rows, and also the columns, as a solver may ask for one row.
    fn fill<T: Send>(
        &self,
        out: &mut [T],
        cols: &[usize],
        load: impl Fn(usize, &mut Probe) + Sync,
        round: impl Fn(f64) -> T + Sync,
    ) {
        let (pieces, width, level) = (self.pieces(cols), cols.len().max(1), Level::new());
        let direct = ((TASK_SECONDS / (self.columns.row_seconds() + self.formula.seconds()))
            as usize)
            .max(32);
        let task = if pieces.is_some() { PIECE } else { direct };
        let rows = out.par_chunks_mut(width).with_min_len(task.div_ceil(width));
        rows.enumerate().for_each(|(r, out)| {
            self.columns.with_probe(|probe| {
                load(r, probe);
                let probe = &*probe;
                let parts = out.par_chunks_mut(task).zip(cols.par_chunks(task));
                parts.enumerate().for_each(|(part, (out, cols))| {
                    let piece = pieces.as_ref().map(|pieces| &pieces[part]);
                    dispatch!(level, _ => {
                        let mut values = self.arguments(probe, cols, piece);
                        self.formula.apply(level, &mut values);
                        out.iter_mut().zip(&values).for_each(|(out, &value)| *out = round(value));
                    });
                });
            });
        });
    }

    fn fill_block<T: Send>(
        &self,
        rows: &[usize],
        cols: &[usize],
        out: &mut [T],
        round: impl Fn(f64) -> T + Sync,
    ) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        let load = |r: usize, probe: &mut Probe| self.columns.spread(rows[r], probe);
        self.fill(out, cols, load, round);
        Ok(())
    }
}

impl Gram for Blocks {
    fn size(&self) -> usize {
        self.columns.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.fill_block(rows, cols, out, |entry| entry)
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.fill_block(rows, cols, out, |entry| entry as f32)?;
        check_single(out)
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        check_diagonal(self.size(), out)?;
        let is_dot = self.formula.argument() == Argument::Dot;
        for (i, out) in out.iter_mut().enumerate() {
            *out = if is_dot { self.columns.dot_with_itself(i) } else { 0.0 };
        }
        self.formula.apply(Level::new(), out);
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_block(self.size(), keep, &[], 0)?;
        Ok(Some(Box::new(Self::new(self.formula, self.columns.select(keep)))))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok((self.formula == Formula::LINEAR).then(|| Box::new(Product::new(&self.columns)) as _))
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        (self.formula == Formula::LINEAR).then(|| Box::new(&self.columns) as _)
    }

    fn cost(&self) -> Cost {
        let direct = (self.columns.row_seconds(), 0.0);
        let (each, fixed) = self.inverted.as_ref().map_or(direct, |inverted| inverted.seconds);
        let row = 1e-7 + 3.0 * direct.0 + fixed;
        let cost = Cost::per_entry(each + self.formula.seconds()).with_row(row);
        if self.formula == Formula::LINEAR {
            cost.with_product(Product::seconds(&self.columns))
        } else {
            cost
        }
    }
}

struct CrossBlocks<'a> {
    blocks: Blocks,
    all: Vec<usize>,
    slots: Slots,
    x: View<'a>,
}

impl Cross for CrossBlocks<'_> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        check_rows(&rows, self.x.count, self.all.len(), out)?;
        let load = |r: usize, probe: &mut Probe| probe.load(&self.x, rows.start + r, &self.slots);
        self.blocks.fill(out, &self.all, load, |entry| entry);
        check_finite(out, rows.start, self.all.len())
    }
}
