//! Gram and cross matrices, a row at a time.
//!
//! This serves rows that are too wide and empty for [tiles](super::tiles), such as documents, and
//! the linear kernel, whose solvers want feature vectors instead.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::Level;
use mercer_gram::{Cost, FeatureRows, Gram, Operator, Precision, Result};
use mercer_gram::{check_block, check_indices, check_length};

use super::checks::{check_finite, check_single};
use super::formula::{Argument, Formula};
use super::inverted::Inverted;
use super::packed::{Packed, Probe, Slots};
use super::product::Features;
use super::view::View;
use crate::Cross;
use crate::kernel::check_rows;
use crate::parallel::{TASK_SECONDS, fill_rows, tasks};
use crate::simd::dispatch;

/// The most columns in one visit to the inverted index, so that their sums stay in cache.
const PIECE: usize = 1 << 14;

/// A kernel against fixed vectors. As a [`Gram`], it takes its rows from the same vectors.
pub(super) struct Blocks {
    formula: Formula,
    columns: Packed,
    inverted: Option<Inverted>,
    ranks: OnceLock<Vec<u32>>,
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
    pub fn new(formula: Formula, columns: Packed) -> Self {
        let inverted = formula.argument().is_euclidean().then(|| Inverted::new(&columns));
        Self { formula, inverted: inverted.flatten(), columns, ranks: OnceLock::new() }
    }

    /// The kernel between `x` and these vectors, whose columns have the `slots`.
    pub fn against(self, x: View<'_>, slots: Slots) -> impl Cross {
        CrossBlocks { all: (0..self.size()).collect(), blocks: self, slots, x }
    }

    /// The pieces of `cols`, if the inverted index is the quicker way to them.
    fn pieces(&self, cols: &[usize]) -> Option<Vec<Piece<'_>>> {
        let (each, fixed) = self.inverted.as_ref()?.seconds;
        let norms = &self.columns.squared_norms;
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
    fn arguments(&self, probe: &Probe, cols: &[usize], piece: Option<&Piece<'_>>) -> Vec<f64> {
        dispatch!(Level::new(), _ => self.arguments_with(probe, cols, piece))
    }

    #[inline(always)]
    fn arguments_with(&self, probe: &Probe, cols: &[usize], piece: Option<&Piece>) -> Vec<f64> {
        let (Some(piece), Some(inverted)) = (piece, &self.inverted) else {
            // `collect` might not be inlined, and would then lack the dispatched instructions.
            let (argument, mut values) = (self.formula.argument(), vec![0.0; cols.len()]);
            for (value, &j) in values.iter_mut().zip(cols) {
                *value = self.columns.argument(argument, j, probe);
            }
            return values;
        };
        let mut values = inverted.columns(&self.columns).dots(probe, piece.span.clone());
        if !piece.is_span {
            values = cols.iter().map(|j| values[j - piece.span.start]).collect();
        }
        if self.formula.argument() == Argument::SquaredDistance {
            self.columns.to_distances(probe, cols, &piece.squared_norms, &mut values);
        }
        values
    }

    /// Fills rows with the entries of `cols`, where `load` gives each row's vector. Threads share
    /// the rows, and also the columns, as a solver may ask for one row.
    fn fill<T: Send>(
        &self,
        out: &mut [T],
        cols: &[usize],
        load: &(dyn Fn(usize, &mut Probe) + Sync),
        round: impl Fn(f64) -> T + Sync,
    ) {
        let (pieces, width, level) = (self.pieces(cols), cols.len().max(1), Level::new());
        let seconds = self.columns.row_seconds() + self.formula.seconds();
        let task = if pieces.is_some() { PIECE } else { 32.max((TASK_SECONDS / seconds) as usize) };
        fill_rows(out, width, task.div_ceil(width), |r, out| {
            self.columns.with_probe(|probe| {
                load(r, probe);
                let probe = &*probe;
                let parts = out.chunks_mut(task).zip(cols.chunks(task));
                tasks(parts.enumerate()).for_each(|(part, (out, cols))| {
                    let piece = pieces.as_ref().map(|pieces| &pieces[part]);
                    let mut values = self.arguments(probe, cols, piece);
                    self.formula.apply(level, &mut values);
                    dispatch!(level, _ => for (out, &value) in out.iter_mut().zip(&values) {
                        *out = round(value);
                    });
                });
            });
        });
    }
}

impl Gram for Blocks {
    fn size(&self) -> usize {
        self.columns.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        self.fill(out, cols, &|r, probe| self.columns.spread(rows[r], probe), |x| x);
        Ok(())
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        self.fill(out, cols, &|r, probe| self.columns.spread(rows[r], probe), |x| x as f32);
        check_single(out)
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        check_length("the diagonal", out.len(), self.size())?;
        let is_dot = self.formula.argument() == Argument::Dot;
        for (i, out) in out.iter_mut().enumerate() {
            *out = if is_dot { self.columns.dot_with_itself(i) } else { 0.0 };
        }
        self.formula.apply(Level::new(), out);
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_indices(keep, self.size())?;
        Ok(Some(Box::new(Self::new(self.formula, self.columns.select(keep)))))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok((self.formula == Formula::LINEAR).then(|| self.columns.linear_operator()))
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        let features = Features { rows: &self.columns, ranks: &self.ranks };
        (self.formula == Formula::LINEAR).then(|| Box::new(features) as _)
    }

    fn cost(&self) -> Cost {
        let direct = (self.columns.row_seconds(), 0.0);
        let (each, fixed) = self.inverted.as_ref().map_or(direct, |inverted| inverted.seconds);
        let row = 1e-7 + 3.0 * direct.0 + fixed;
        let cost = Cost::per_entry(each + self.formula.seconds()).with_row(row);
        let product = self.columns.product_seconds();
        if self.formula == Formula::LINEAR { cost.with_product(product) } else { cost }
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
        self.blocks.fill(out, &self.all, &load, |x| x);
        check_finite(out, rows.start, self.all.len())
    }
}
