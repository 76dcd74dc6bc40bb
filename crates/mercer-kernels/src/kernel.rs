//! The traits that every kernel implements.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use mercer_gram::{Error, Expansion, Gram, Monitor, Operator, Result, Silent};
use mercer_gram::{check_length, check_memory, check_product};
use mercer_seq::Sequences;
use ndarray::Array2;

use crate::parallel;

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

impl Samples for Sequences {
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

    /// The model's primal form: a weight vector or table for each output, and no support vectors.
    ///
    /// `None` if the kernel has no such form, or if it would take more than `budget` bytes.
    /// [`Predictor`](crate::Predictor) then goes through [`cross`](Self::cross).
    fn primal(&self, _support: &S, _expansion: &Expansion, _budget: u64) -> MaybePrimal<S> {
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

    fn primal(&self, support: &S, expansion: &Expansion, budget: u64) -> MaybePrimal<S> {
        (**self).primal(support, expansion, budget)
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

/// A model as weights on features. Its cost does not grow with the number of support vectors.
pub trait Primal<S: Samples + ?Sized>: Send + Sync {
    /// Writes `Σᵢ βᵢ k(xᵢ, x)`, without the bias: for each sample in turn, one value for each output.
    fn sums(&self, x: &S, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()>;
}

pub(crate) type MaybePrimal<S> = Result<Option<Box<dyn Primal<S>>>>;

/// The top right corner of the Gram matrix of two collections, one after the other.
pub(crate) struct Corner<'a> {
    gram: Box<dyn Gram + 'a>,
    height: usize,
    cols: Vec<usize>,
}

impl<'a> Corner<'a> {
    /// The first collection has `height` samples.
    pub fn boxed(gram: Box<dyn Gram + 'a>, height: usize) -> Box<dyn Cross + 'a> {
        Box::new(Self { cols: (height..gram.size()).collect(), gram, height })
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

/// The indices below `count` that pass the test, for [`Monitor::warn_of`].
pub(crate) fn samples_where(count: usize, test: &(dyn Fn(usize) -> bool + Sync)) -> Vec<usize> {
    let passed = parallel::collect(count, 4096, test);
    (0..count).filter(|&i| passed[i]).collect()
}

/// Checks that a parameter lies in its range.
pub(crate) fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T> {
    let reason = format!("must be from {} to {}, not {value}", range.start(), range.end());
    if range.contains(&value) { Ok(value) } else { Err(Error::parameter(name, reason)) }
}

/// For each support vector, the outputs that use it and its coefficient in each.
pub(crate) type Terms = Vec<Vec<(usize, f64)>>;

/// The terms of an expansion, with each coefficient times its support vector's scale.
pub(crate) fn scaled_terms(expansion: &Expansion, scales: &[f64]) -> Terms {
    let mut terms = vec![Vec::new(); scales.len()];
    for (number, output) in expansion.outputs().enumerate() {
        for (&i, beta) in output.indices.iter().zip(output.coefficients) {
            terms[i].push((number, beta * scales[i]));
        }
    }
    terms
}

/// The operator of a matrix of this `size` that `multiply` applies to one vector at a time.
pub(crate) fn operator<'a>(
    size: usize,
    multiply: impl FnMut(&[f64], &mut [f64]) -> Result<()> + Send + 'a,
) -> Box<dyn Operator + 'a> {
    struct Product<F>(usize, F);
    impl<F: FnMut(&[f64], &mut [f64]) -> Result<()> + Send> Operator for Product<F> {
        fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
            check_product(self.0, v, out)?.try_for_each(|(v, out)| (self.1)(v, out))
        }
    }
    Box::new(Product(size, multiply))
}

/// [`Gram::diagonal`], for a matrix that stores its diagonal.
pub(crate) fn copy_diagonal(diagonal: &[f64], out: &mut [f64]) -> Result<()> {
    check_length("the diagonal", out.len(), diagonal.len())?;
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

/// Every entry of the Gram matrix of `x`, in `8n²` bytes. A solver needs only [`Kernel::gram`].
pub fn gram_array<S: Samples + ?Sized>(kernel: &impl Kernel<S>, x: &S) -> Result<Array2<f64>> {
    let size = x.count();
    let bytes = (size as u64).saturating_pow(2).saturating_mul(8);
    let what = format_args!("the whole Gram matrix of {size} samples");
    check_memory(bytes, what, "give the solver the kernel's own Gram matrix")?;
    let (all, mut array) = (Vec::from_iter(0..size), Array2::zeros((size, size)));
    kernel.gram(x, &Silent)?.block(&all, &all, array.as_slice_mut().unwrap_or_default())?;
    Ok(array)
}

/// Where each row starts, the columns and the values of a CSR matrix with these rows.
pub(crate) fn compress(
    rows: impl Iterator<Item: IntoIterator<Item = (usize, f64)>>,
) -> (Vec<usize>, Vec<usize>, Vec<f64>) {
    let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
    for row in rows {
        entries.extend(row);
        starts.push(entries.0.len());
    }
    (starts, entries.0, entries.1)
}
