//! The traits that every kernel implements.

use std::ops::Range;

use mercer_gram::{Error, Event, Expansion, Gram, Monitor, Result, Warning, WarningKind};
use rayon::prelude::*;

/// A collection that a kernel can compare: sequences, the rows of a matrix, a slice of anything.
pub trait Samples: Sync {
    /// The number of samples.
    fn count(&self) -> usize;
}

impl<T: Sync> Samples for [T] {
    fn count(&self) -> usize {
        self.len()
    }
}

/// A similarity `k(x, y)` between the samples of a collection `S`.
///
/// To write one, start from [`Pairwise`](crate::Pairwise), which needs only a closure.
pub trait Kernel<S: Samples + ?Sized>: Send + Sync {
    /// The matrix of `x` against itself, for a solver. Entries are computed on demand.
    fn gram<'a>(&'a self, x: &'a S, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>>;

    /// The matrix with a row for each of `x` and a column for each of `y`, computed on demand.
    ///
    /// `x` is the new data: warnings and [`Error::Sample`] speak of its samples.
    fn cross<'a>(
        &'a self,
        x: &'a S,
        y: &'a S,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>>;

    /// Puts one table or weight vector for each output in place of the support vectors.
    ///
    /// `None` if the kernel has no such form, or if it would take more than `budget` bytes.
    /// [`Predictor`](crate::Predictor) then goes through [`cross`](Self::cross).
    fn fold(
        &self,
        _support: &S,
        _expansion: &Expansion,
        _budget: u64,
    ) -> Result<Option<Box<dyn Folded<S>>>> {
        Ok(None)
    }
}

impl<S: Samples + ?Sized, K: Kernel<S> + ?Sized> Kernel<S> for Box<K> {
    fn gram<'a>(&'a self, x: &'a S, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        (**self).gram(x, monitor)
    }

    fn cross<'a>(
        &'a self,
        x: &'a S,
        y: &'a S,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        (**self).cross(x, y, monitor)
    }

    fn fold(
        &self,
        support: &S,
        expansion: &Expansion,
        budget: u64,
    ) -> Result<Option<Box<dyn Folded<S>>>> {
        (**self).fold(support, expansion, budget)
    }
}

/// The kernel between two collections.
pub trait Cross: Sync {
    /// Writes these rows to `out`, whole and one after another.
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()>;

    /// The matrix of `Σᵢ βᵢ k(x, yᵢ)`, with a column for each output and without the biases, if that
    /// is quicker than summing over [`rows`](Self::rows).
    fn fuse(&self, _expansion: &Expansion) -> Result<Option<Box<dyn Cross + '_>>> {
        Ok(None)
    }
}

/// A trained model whose cost for a sample does not grow with the number of support vectors.
pub trait Folded<S: Samples + ?Sized>: Send + Sync {
    /// Writes `Σᵢ βᵢ k(xᵢ, x)`, without the bias: for each sample in turn, one value for each output.
    fn sums(&self, x: &S, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()>;
}

/// The top right corner of the Gram matrix of two collections, one after the other.
pub(crate) struct Corner<'a> {
    gram: Box<dyn Gram + 'a>,
    height: usize,
    cols: Vec<usize>,
}

impl<'a> Corner<'a> {
    /// The first collection has `height` samples.
    pub fn new(gram: Box<dyn Gram + 'a>, height: usize) -> Self {
        Self { cols: (height..gram.size()).collect(), gram, height }
    }
}

impl Cross for Corner<'_> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        check_rows(&rows, self.height, self.cols.len(), out)?;
        self.gram.block(&rows.collect::<Vec<_>>(), &self.cols, out)
    }
}

/// Rewords an error about a column of a [`Corner`], as [`Error::Sample`] must speak of the rows.
pub(crate) fn about_columns(height: usize) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Sample { index, reason, .. } if index >= height => {
            Error::Shape(format!("training sequence {} {reason}", index - height + 1))
        }
        other => other,
    }
}

/// Warns of those of `count` samples that it `concerns`, if there are any.
pub(crate) fn warn(
    monitor: &dyn Monitor,
    (kind, message): (WarningKind, String),
    count: usize,
    concerns: &(dyn Fn(usize) -> bool + Sync),
) -> Result<()> {
    let all = (0..count).into_par_iter().with_min_len(4096);
    let samples: Vec<usize> = all.filter(|&i| concerns(i)).collect();
    if samples.is_empty() {
        return Ok(());
    }
    monitor.report(Event::Warning(&Warning::new(kind, message).with_samples(samples)))
}

/// [`Gram::diagonal`], for a matrix that holds its own.
pub(crate) fn copy_diagonal(diagonal: &[f64], out: &mut [f64]) -> Result<()> {
    if out.len() != diagonal.len() {
        return Err(Error::Shape(format!("the diagonal has {} entries", diagonal.len())));
    }
    out.copy_from_slice(diagonal);
    Ok(())
}

/// Checks that `rows` lie in a matrix of `height × width`, and that they fill `out`.
pub(crate) fn check_rows(
    rows: &Range<usize>,
    height: usize,
    width: usize,
    out: &[f64],
) -> Result<()> {
    if rows.start <= rows.end && rows.end <= height && rows.len() * width == out.len() {
        return Ok(());
    }
    let room = out.len();
    Err(Error::Shape(format!("rows {rows:?} of {height} × {width} do not fit {room} entries")))
}

/// Checks that an expansion is over these support vectors.
pub(crate) fn check_support<S: Samples + ?Sized>(support: &S, expansion: &Expansion) -> Result<()> {
    let (given, expected) = (support.count(), expansion.support_vectors());
    if given == expected {
        return Ok(());
    }
    Err(Error::Shape(format!("the expansion is over {expected} support vectors, not {given}")))
}
