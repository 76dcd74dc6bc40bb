//! Gram and cross matrices of any function of a dot product or a distance.

use std::borrow::{Borrow, Cow};
use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use mercer_gram::{Cost, Error, Features, Gram, Operator, Precision, Result, check_block};
use rayon::prelude::*;

use super::Vectors;
use super::inverted::Inverted;
use super::packed::{Packed, Probe, Slots};
use super::vectors::{check_features, overflow, squared_norms};
use crate::Cross;
use crate::kernel::check_rows;

/// The least work that is worth handing to another thread.
pub(super) const TASK_SECONDS: f64 = 3e-5;

/// The most columns in one visit to the inverted index, so that their sums stay in cache.
const PIECE: usize = 1 << 14;

/// What a [`Formula`] is a function of.
pub(super) enum Argument {
    Dot,
    SquaredDistance,
}

/// All that sets one vector kernel apart from another.
pub(super) trait Formula: Copy + Send + Sync + 'static {
    const ARGUMENT: Argument;

    /// Estimated seconds for each value in `apply`.
    const SECONDS: f64;

    /// Turns arguments into kernel values, each by itself.
    fn apply(&self, values: &mut [f64]);

    /// The feature vectors of `x`, if the kernel has them.
    fn features(_x: &Packed) -> Option<Box<dyn Features + '_>> {
        None
    }

    /// A product with the Gram matrix of `x` and its estimated seconds, if the kernel has one.
    fn operator(_x: &Packed) -> Option<(Box<dyn Operator + '_>, f64)> {
        None
    }
}

pub(super) fn gram<F: Formula>(formula: F, x: &impl Vectors) -> Result<Box<dyn Gram>> {
    let (columns, _) = Packed::new(x)?;
    // No dot product is further from zero than the largest ‖x‖², so this check covers every entry.
    if let Argument::Dot = F::ARGUMENT {
        let fits = |norm: f64| {
            let mut ends = [norm, -norm];
            formula.apply(&mut ends);
            ends.iter().all(|end| end.is_finite())
        };
        if let Some(index) = columns.squared_norms().iter().position(|&norm| !fits(norm)) {
            return Err(overflow(index));
        }
    }
    Ok(Box::new(Blocks::new(formula, columns)))
}

pub(super) fn cross<'a, S: Vectors + 'a>(
    formula: impl Formula,
    x: impl Borrow<S> + Sync + 'a,
    y: &S,
) -> Result<Box<dyn Cross + 'a>> {
    check_features(x.borrow(), y.features())?;
    squared_norms(x.borrow())?;
    // The form of storage follows `y` alone, so that a score does not depend on its batch.
    let (columns, slots) = Packed::new(y).map_err(blame_other_side)?;
    let all = (0..columns.len()).collect();
    Ok(Box::new(CrossBlocks {
        blocks: Blocks::new(formula, columns),
        all,
        slots,
        x,
        form: PhantomData,
    }))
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
struct Blocks<F> {
    formula: F,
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

impl<F: Formula> Blocks<F> {
    fn new(formula: F, columns: Packed) -> Self {
        Self { formula, inverted: Inverted::new(&columns), columns }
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
            let argument = |&j: &usize| match F::ARGUMENT {
                Argument::Dot => self.columns.dot(j, probe.values()),
                Argument::SquaredDistance => self.columns.squared_distance(j, probe),
            };
            return cols.iter().map(argument).collect();
        };
        let mut values = inverted.columns(&self.columns).dots(probe, piece.span.clone());
        if !piece.is_span {
            values = cols.iter().map(|j| values[j - piece.span.start]).collect();
        }
        if let Argument::SquaredDistance = F::ARGUMENT {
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
        let direct = ((TASK_SECONDS / (self.columns.row_seconds() + F::SECONDS)) as usize).max(32);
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
                        self.formula.apply(&mut values);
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

impl<F: Formula> Gram for Blocks<F> {
    fn size(&self) -> usize {
        self.columns.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.fill_block(rows, cols, out, |entry| entry)
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.fill_block(rows, cols, out, |entry| entry as f32)?;
        if out.iter().fold(true, |finite, entry| finite & entry.is_finite()) {
            return Ok(());
        }
        let advice = "scale the features to about [-1, 1]";
        Err(Error::Limit(format!("kernel values overflow single precision: {advice}")))
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        let (room, size) = (out.len(), self.size());
        if room != size {
            return Err(Error::Shape(format!("the diagonal has {room} entries, but needs {size}")));
        }
        for (i, out) in out.iter_mut().enumerate() {
            *out = match F::ARGUMENT {
                Argument::Dot => self.columns.dot_with_itself(i),
                Argument::SquaredDistance => 0.0,
            };
        }
        self.formula.apply(out);
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_block(self.size(), keep, &[], 0)?;
        Ok(Some(Box::new(Self::new(self.formula, self.columns.select(keep)))))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(F::operator(&self.columns).map(|(operator, _)| operator))
    }

    fn features(&self) -> Option<Box<dyn Features + '_>> {
        F::features(&self.columns)
    }

    fn cost(&self) -> Cost {
        let direct = (self.columns.row_seconds(), 0.0);
        let (each, fixed) = self.inverted.as_ref().map_or(direct, |inverted| inverted.seconds);
        let row = 1e-7 + 3.0 * direct.0 + fixed;
        let cost = Cost::per_entry(each + F::SECONDS).with_row(row);
        F::operator(&self.columns).map_or(cost, |(_, seconds)| cost.with_product(seconds))
    }
}

struct CrossBlocks<F, S, X> {
    blocks: Blocks<F>,
    all: Vec<usize>,
    slots: Slots,
    x: X,
    form: PhantomData<S>,
}

impl<F: Formula, S: Vectors, X: Borrow<S> + Sync> Cross for CrossBlocks<F, S, X> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        let (x, width) = (self.x.borrow(), self.blocks.size());
        check_rows(&rows, x.count(), width, out)?;
        let load = |r: usize, probe: &mut Probe| probe.load(x, rows.start + r, &self.slots);
        self.blocks.fill(out, &self.all, load, |entry| entry);
        match out.iter().position(|entry| !entry.is_finite()) {
            Some(at) => Err(overflow(rows.start + at / width)),
            None => Ok(()),
        }
    }
}
