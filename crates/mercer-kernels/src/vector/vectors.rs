//! The collections that vector kernels accept.

use std::borrow::Cow;
use std::ops::Deref;

use mercer_gram::{Error, Result};
use ndarray::{ArrayBase, Data, Ix2};
use sprs::CsMatBase;

use super::view::{Layout, View};
use crate::Samples;

/// A matrix with one sample a row: an `ndarray` array or view of `f64` or `f32`, or a `sprs` matrix
/// or view of `f64` in CSR form. An array is read in place if its rows lie end to end.
///
/// The same numbers give the same kernel values in either form. Two dense collections must have the
/// same number of columns to be compared. Sparse ones need not: a column that one lacks is zero.
///
/// Implement it for rows that are stored, or computed, in a way of your own. A row must be the same
/// each time that it is read.
pub trait Vectors: Samples {
    /// Whether the columns past the last are zero, rather than a mistake.
    const SPARSE: bool;

    /// The number of columns.
    fn features(&self) -> usize;

    /// The `(column, value)` pairs of row `i` that are not zero, by rising column.
    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)>;

    /// Whether kernels are to read the rows with [`write_row`](Self::write_row) as they need them.
    /// If not, they keep a copy of the values that are not zero.
    fn is_whole(&self) -> bool {
        false
    }

    /// Writes row `i` with its zeros. `out` has a place for each column.
    fn write_row(&self, i: usize, out: &mut [f64]) {
        out.fill(0.0);
        self.nonzeros(i).for_each(|(column, value)| out[column] = value);
    }

    /// The same rows, as slices.
    #[doc(hidden)]
    fn slices(&self) -> Result<View<'_>>
    where
        Self: Sized,
    {
        self.check_layout()?;
        if !self.is_whole() {
            return Ok(View::sparse_copy(self));
        }
        Ok(View { count: self.count(), width: self.features(), layout: Layout::Computed(self) })
    }

    /// Checks that `nonzeros` would give rows.
    #[doc(hidden)]
    fn check_layout(&self) -> Result<()> {
        Ok(())
    }
}

/// The values that an array may hold.
pub trait Element: Copy + Into<f64> + Sync {
    fn layout(values: Cow<'_, [Self]>) -> Layout<'_>;
}

impl Element for f64 {
    fn layout(values: Cow<'_, [Self]>) -> Layout<'_> {
        Layout::Double(values)
    }
}

impl Element for f32 {
    fn layout(values: Cow<'_, [Self]>) -> Layout<'_> {
        Layout::Single(values)
    }
}

impl<D: Data<Elem: Element> + Sync> Samples for ArrayBase<D, Ix2> {
    fn count(&self) -> usize {
        self.nrows()
    }
}

impl<D: Data<Elem: Element> + Sync> Vectors for ArrayBase<D, Ix2> {
    const SPARSE: bool = false;

    fn features(&self) -> usize {
        self.ncols()
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        let values = self.row(i).into_iter().map(|&value| value.into());
        values.enumerate().filter(|&(_, value): &(usize, f64)| value != 0.0)
    }

    fn slices(&self) -> Result<View<'_>> {
        let values = self.as_slice().map_or_else(|| self.iter().copied().collect(), Cow::Borrowed);
        Ok(View { count: self.nrows(), width: self.ncols(), layout: Element::layout(values) })
    }
}

impl<I, V> Samples for CsMatBase<f64, usize, I, I, V>
where
    I: Deref<Target = [usize]> + Sync,
    V: Deref<Target = [f64]> + Sync,
{
    fn count(&self) -> usize {
        self.rows()
    }
}

impl<I, V> Vectors for CsMatBase<f64, usize, I, I, V>
where
    I: Deref<Target = [usize]> + Sync,
    V: Deref<Target = [f64]> + Sync,
{
    const SPARSE: bool = true;

    fn features(&self) -> usize {
        self.cols()
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        let range = self.indptr().outer_inds_sz(i);
        let values = self.data()[range.clone()].iter().copied();
        self.indices()[range].iter().copied().zip(values).filter(|&(_, value)| value != 0.0)
    }

    fn slices(&self) -> Result<View<'_>> {
        self.check_layout()?;
        let (columns, values) = (self.indices().into(), self.data().into());
        let layout = Layout::Sparse { starts: self.proper_indptr(), columns, values };
        Ok(View { count: self.rows(), width: self.cols(), layout })
    }

    fn check_layout(&self) -> Result<()> {
        if self.is_csr() {
            return Ok(());
        }
        Err(Error::Shape("a sparse matrix of samples must be stored by rows: call to_csr".into()))
    }
}

/// Each row's `‖x‖²`, which is finite only if all its values are.
pub(super) fn squared_norms(x: &impl Vectors) -> Result<Vec<f64>> {
    x.check_layout()?;
    let squared_norm = |i| {
        let sum = x.nonzeros(i).fold(0.0, |sum, (_, value)| sum + value * value);
        if sum.is_finite() {
            return Ok(sum);
        }
        let Some((_, bad)) = x.nonzeros(i).find(|(_, value)| !value.is_finite()) else {
            return Err(overflow(i));
        };
        let advice = "replace missing values, and scale the features to about [-1, 1]";
        Err(Error::sample(i, format!("holds the value {bad}: {advice}")))
    };
    (0..x.count()).map(squared_norm).collect()
}

/// Checks that `x` can be compared with vectors of this many columns.
pub(super) fn check_features<S: Vectors>(x: &S, expected: usize) -> Result<()> {
    let found = x.features();
    if S::SPARSE || found == expected {
        return Ok(());
    }
    Err(Error::Shape(format!("vectors of {found} features cannot be compared with {expected}")))
}

/// Refuses the first negative value, with the `advice` of a kernel that takes none.
pub(super) fn check_not_negative(x: &impl Vectors, advice: &str) -> Result<()> {
    (0..x.count()).try_for_each(|i| match x.nonzeros(i).find(|&(_, value)| value < 0.0) {
        Some((_, value)) => Err(Error::sample(i, format!("holds the value {value}: {advice}"))),
        None => Ok(()),
    })
}

pub(super) fn overflow(index: usize) -> Error {
    Error::sample(index, "makes the kernel overflow: scale the features to about [-1, 1]")
}
