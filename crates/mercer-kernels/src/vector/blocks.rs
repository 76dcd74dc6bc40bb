//! Gram and cross matrices of any function of a dot product or a distance.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::Range;

use mercer_gram::{Cost, Error, Gram, Operator, Precision, Result, check_block};
use rayon::prelude::*;

use super::Vectors;
use super::packed::{Packed, Probe, Slots};
use super::vectors::{check_features, overflow, squared_norms};
use crate::Cross;
use crate::kernel::check_rows;

/// The least work that is worth handing to another thread.
pub(super) const TASK_SECONDS: f64 = 3e-5;

/// What a [`Formula`] is a function of.
pub(super) enum Argument {
    Dot,
    SquaredDistance,
}

/// All that sets one vector kernel apart from another.
pub(super) trait Formula: Copy + Send + Sync + 'static {
    const ARGUMENT: Argument;

    /// Estimated seconds for one call of `value`.
    const SECONDS: f64;

    fn value(&self, argument: f64) -> f64;

    /// A product with the Gram matrix of `x` and its estimated seconds, if the kernel has one.
    fn operator(_x: &Packed) -> Option<(Box<dyn Operator + '_>, f64)> {
        None
    }
}

pub(super) fn gram<F: Formula>(formula: F, x: &impl Vectors) -> Result<Box<dyn Gram>> {
    let (columns, _) = Packed::new(x)?;
    // No dot product is further from zero than the largest ‖x‖², so this check covers every entry.
    if let Argument::Dot = F::ARGUMENT {
        let fits = |norm: f64| formula.value(norm).is_finite() && formula.value(-norm).is_finite();
        if let Some(index) = columns.squared_norms().iter().position(|&norm| !fits(norm)) {
            return Err(overflow(index));
        }
    }
    Ok(Box::new(Blocks { formula, columns }))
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
    Ok(Box::new(CrossBlocks { blocks: Blocks { formula, columns }, slots, x, form: PhantomData }))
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
}

impl<F: Formula> Blocks<F> {
    #[inline]
    fn entry(&self, probe: &Probe, j: usize) -> f64 {
        self.formula.value(match F::ARGUMENT {
            Argument::Dot => self.columns.dot(j, probe.values()),
            Argument::SquaredDistance => self.columns.squared_distance(j, probe),
        })
    }

    fn entry_seconds(&self) -> f64 {
        self.columns.row_seconds() + F::SECONDS
    }

    /// Fills rows of `width` entries, where `load` gives each row's vector and `column` each
    /// column's. Threads share the rows, and also the columns, as a solver may ask for one row.
    fn fill<T: Send>(
        &self,
        out: &mut [T],
        width: usize,
        load: impl Fn(usize, &mut Probe) + Sync,
        column: impl Fn(usize) -> usize + Sync,
        round: impl Fn(f64) -> T + Sync,
    ) {
        let task = ((TASK_SECONDS / self.entry_seconds()) as usize).max(32);
        let rows = out.par_chunks_mut(width.max(1)).with_min_len(task.div_ceil(width.max(1)));
        rows.enumerate().for_each(|(r, out)| {
            self.columns.with_probe(|probe| {
                load(r, probe);
                let probe = &*probe;
                out.par_chunks_mut(task).enumerate().for_each(|(part, out)| {
                    for (c, out) in (part * task..).zip(out) {
                        *out = round(self.entry(probe, column(c)));
                    }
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
        self.fill(out, cols.len(), load, |c| cols[c], round);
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
            *out = self.formula.value(match F::ARGUMENT {
                Argument::Dot => self.columns.dot_with_itself(i),
                Argument::SquaredDistance => 0.0,
            });
        }
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_block(self.size(), keep, &[], 0)?;
        Ok(Some(Box::new(Self { formula: self.formula, columns: self.columns.select(keep) })))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(F::operator(&self.columns).map(|(operator, _)| operator))
    }

    fn cost(&self) -> Cost {
        let row = 1e-7 + 3.0 * self.columns.row_seconds();
        let cost = Cost::per_entry(self.entry_seconds()).with_row(row);
        F::operator(&self.columns).map_or(cost, |(_, seconds)| cost.with_product(seconds))
    }
}

struct CrossBlocks<F, S, X> {
    blocks: Blocks<F>,
    slots: Slots,
    x: X,
    form: PhantomData<S>,
}

impl<F: Formula, S: Vectors, X: Borrow<S> + Sync> Cross for CrossBlocks<F, S, X> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        let (x, width) = (self.x.borrow(), self.blocks.size());
        check_rows(&rows, x.count(), width, out)?;
        let load = |r: usize, probe: &mut Probe| probe.load(x, rows.start + r, &self.slots);
        self.blocks.fill(out, width, load, |c| c, |entry| entry);
        match out.iter().position(|entry| !entry.is_finite()) {
            Some(at) => Err(overflow(rows.start + at / width)),
            None => Ok(()),
        }
    }
}
