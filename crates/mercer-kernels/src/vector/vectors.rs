//! The collections that vector kernels accept.

use std::ops::Deref;

use mercer_gram::{Error, Result};
use ndarray::{ArrayBase, Data, Ix2};
use sprs::CsMatBase;

use crate::Samples;

/// A matrix of `f64` with one sample a row: an `ndarray` array or view of any layout, or a `sprs`
/// matrix or view in CSR form.
///
/// The same numbers give the same kernel values in either form. Two dense collections must have the
/// same number of columns to be compared. Sparse ones need not: a column that one lacks is zero.
pub trait Vectors: Samples + Rows {}

/// How Mercer reads [`Vectors`]. It cannot be named outside the crate, which seals that trait.
pub trait Rows {
    /// Whether the columns past the last are zero, rather than a mistake.
    const SPARSE: bool;

    /// The number of columns.
    fn features(&self) -> usize;

    /// The `(column, value)` pairs of row `i` that are not zero, by rising column.
    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)>;

    /// Checks that `nonzeros` would give rows.
    fn check_layout(&self) -> Result<()> {
        Ok(())
    }
}

impl<D: Data<Elem = f64> + Sync> Vectors for ArrayBase<D, Ix2> {}

impl<D: Data<Elem = f64> + Sync> Samples for ArrayBase<D, Ix2> {
    fn count(&self) -> usize {
        self.nrows()
    }
}

impl<D: Data<Elem = f64>> Rows for ArrayBase<D, Ix2> {
    const SPARSE: bool = false;

    fn features(&self) -> usize {
        self.ncols()
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        self.row(i).into_iter().copied().enumerate().filter(|&(_, value)| value != 0.0)
    }
}

impl<I, V> Vectors for CsMatBase<f64, usize, I, I, V>
where
    I: Deref<Target = [usize]> + Sync,
    V: Deref<Target = [f64]> + Sync,
{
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

impl<I, V> Rows for CsMatBase<f64, usize, I, I, V>
where
    I: Deref<Target = [usize]>,
    V: Deref<Target = [f64]>,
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

pub(super) fn overflow(index: usize) -> Error {
    Error::sample(index, "makes the kernel overflow: scale the features to about [-1, 1]")
}
