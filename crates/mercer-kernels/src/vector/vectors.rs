//! The collections that vector kernels accept.

use std::borrow::Cow;
use std::ops::Deref;

use mercer_gram::{Error, Result};
use ndarray::{ArrayBase, Data, Ix2};
use sprs::CsMatBase;

use super::view::{RowStorage, View};
use crate::Samples;
use crate::kernel::compress;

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
        let storage = RowStorage::Computed(Box::new(|i, out| self.write_row(i, out)));
        Ok(View { count: self.count(), width: self.features(), storage })
    }

    /// Checks that `nonzeros` would give rows.
    #[doc(hidden)]
    fn check_layout(&self) -> Result<()> {
        Ok(())
    }
}

/// The values that an array may hold.
pub trait Element: Copy + Into<f64> + Sync {
    fn storage(values: Cow<'_, [Self]>) -> RowStorage<'_>;
}

impl Element for f64 {
    fn storage(values: Cow<'_, [Self]>) -> RowStorage<'_> {
        RowStorage::Double(values)
    }
}

impl Element for f32 {
    fn storage(values: Cow<'_, [Self]>) -> RowStorage<'_> {
        RowStorage::Single(values)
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
        Ok(View { count: self.nrows(), width: self.ncols(), storage: Element::storage(values) })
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
        let storage = RowStorage::Sparse { starts: self.proper_indptr(), columns, values };
        Ok(View { count: self.rows(), width: self.cols(), storage })
    }

    fn check_layout(&self) -> Result<()> {
        if self.is_csr() {
            return Ok(());
        }
        Err(Error::Shape("a sparse matrix of samples must be stored by rows: call to_csr".into()))
    }
}

impl View<'_> {
    pub(super) fn sparse_copy(x: &impl Vectors) -> Self {
        Self::of_rows(x.features(), (0..x.count()).map(|i| x.nonzeros(i)))
    }

    /// A sparse matrix of this `width`, from each row's `(column, value)` pairs.
    pub(super) fn of_rows(
        width: usize,
        rows: impl Iterator<Item: IntoIterator<Item = (usize, f64)>>,
    ) -> Self {
        let (starts, columns, values) = compress(rows);
        let (count, columns, values) = (starts.len() - 1, columns.into(), values.into());
        let storage = RowStorage::Sparse { starts: starts.into(), columns, values };
        View { count, width, storage }
    }

    /// The same rows, in a layout that can be compared with rows of this width.
    pub(super) fn against(self, width: usize) -> Self {
        match self.storage {
            RowStorage::Computed(_) if self.width != width => Self::sparse_copy(&self),
            _ => self,
        }
    }
}

impl Samples for View<'_> {
    fn count(&self) -> usize {
        self.count
    }
}

impl Vectors for View<'_> {
    const SPARSE: bool = true;

    fn features(&self) -> usize {
        self.width
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        let (columns, values) = self.sparse_row(i).unwrap_or_default();
        let is_sparse = matches!(self.storage, RowStorage::Sparse { .. });
        let mut computed = Vec::new();
        if let RowStorage::Computed(write) = &self.storage {
            computed.resize(self.width, 0.0);
            write(i, &mut computed);
        }
        let entry = move |k: usize| match &self.storage {
            RowStorage::Double(all) => (k, all[i * self.width + k]),
            RowStorage::Single(all) => (k, all[i * self.width + k].into()),
            RowStorage::Sparse { .. } => (columns[k], values[k]),
            RowStorage::Computed(_) => (k, computed[k]),
        };
        let length = if is_sparse { values.len() } else { self.width };
        (0..length).map(entry).filter(|&(_, value)| value != 0.0)
    }
}
