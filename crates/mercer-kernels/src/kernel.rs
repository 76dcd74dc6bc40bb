//! The traits that every kernel implements.

use std::ops::Range;

use mercer_gram::{Error, Expansion, Gram, Monitor, Result};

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
}

/// A trained model whose cost for a sample does not grow with the number of support vectors.
pub trait Folded<S: Samples + ?Sized>: Send + Sync {
    /// Writes `Σᵢ βᵢ k(xᵢ, x)`, without the bias: for each sample in turn, one value for each output.
    fn sums(&self, x: &S, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()>;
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
