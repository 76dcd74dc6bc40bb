//! The traits for a Gram matrix and its product with a vector.

use crate::{Cost, Error, FeatureRows, Result, check_indices, check_length};

/// The most entries that a default method holds at once.
const SCRATCH_ENTRIES: usize = 1 << 22;

/// The symmetric matrix `K[i][j] = k(xᵢ, xⱼ)` of a kernel on some samples, computed on demand.
///
/// Only [`size`](Self::size) and [`block`](Self::block) are required. An entry must not depend on
/// the block that it is computed in, nor on the number of threads.
pub trait Gram: Sync {
    /// The number of samples.
    fn size(&self) -> usize;

    /// Writes `K[rows][cols]` to `out`, row by row. Indices may repeat and come in any order.
    ///
    /// Ask for many entries at once: blocks are what SIMD and threads make fast.
    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()>;

    /// [`block`](Self::block), with no more than single precision.
    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        rounded_block(&self, rows, cols, out)
    }

    /// Adds `Σᵣ coefficients[r] · K[rows[r]][cols[c]]` to each `out[c]`, in full precision.
    fn accumulate(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        check_accumulate(self.size(), rows, coefficients, cols, out)?;
        let cost = self.cost();
        if cost.product.is_some_and(|product| 2.0 * product < cost.block(rows.len(), cols.len()))
            && let Some(mut operator) = self.operator(Precision::Double)?
        {
            let (mut v, mut product) = (vec![0.0; self.size()], vec![0.0; self.size()]);
            rows.iter().zip(coefficients).for_each(|(&i, c)| v[i] += c);
            operator.apply(&v, &mut product)?;
            out.iter_mut().zip(cols).for_each(|(out, &j)| *out += product[j]);
            return Ok(());
        }
        for_each_row(&self, rows, cols, &mut |r, row| {
            out.iter_mut().zip(row).for_each(|(out, entry)| *out += coefficients[r] * entry);
        })
    }

    /// [`accumulate`](Self::accumulate), where the entries and short runs of their sum may have no
    /// more than single precision.
    fn accumulate_f32(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        self.accumulate(rows, coefficients, cols, out)
    }

    /// Writes each `K[i][i]` to `out`.
    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        check_length("the diagonal", out.len(), self.size())?;
        out.chunks_mut(1).enumerate().try_for_each(|(i, out)| self.block(&[i], &[i], out))
    }

    /// All the entries, row by row, if they are already in memory. Solvers read them in place.
    fn as_slice(&self) -> Option<&[f64]> {
        None
    }

    /// The matrix of the samples `keep`, if repacking them is faster than a [`Subset`](crate::Subset).
    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_indices(keep, self.size())?;
        Ok(None)
    }

    /// A way to compute `K·v` without forming `K`, if there is one.
    ///
    /// Whoever offers one also gives [`Cost::product`]. Each operator owns its scratch space, so
    /// that several can run at once.
    fn operator(&self, _precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(None)
    }

    /// The feature vectors whose dot products are the entries, if they are in memory.
    ///
    /// Whoever offers them also offers an [`operator`](Self::operator).
    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        None
    }

    /// A few columns of a matrix `U` for which `K − UUᵀ` is positive semidefinite, if some are known.
    /// A solver then need not spend products on learning them.
    fn low_rank_part(&self) -> Vec<Vec<f32>> {
        Vec::new()
    }

    /// How long entries and products take. The default is 100 ns an entry.
    fn cost(&self) -> Cost {
        Cost::per_entry(1e-7)
    }
}

/// The product of a Gram matrix with vectors.
pub trait Operator: Send {
    /// Writes `K·v` to `out`. `v` holds one or more vectors end to end, and so will `out`.
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()>;
}

/// How much an [`Operator`] may round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// It may work in `f32`, where that is faster.
    Single,
    /// It works in `f64` throughout.
    Double,
}

/// Checks the arguments of [`Gram::block`], for those who implement it.
pub fn check_block(size: usize, rows: &[usize], cols: &[usize], out_len: usize) -> Result<()> {
    check_indices(rows, size)?;
    check_indices(cols, size)?;
    check_length("the block", out_len, rows.len().saturating_mul(cols.len()))
}

/// Checks the arguments of [`Gram::accumulate`].
pub fn check_accumulate(
    size: usize,
    rows: &[usize],
    coefficients: &[f64],
    cols: &[usize],
    out: &[f64],
) -> Result<()> {
    check_indices(rows, size)?;
    check_indices(cols, size)?;
    check_length("the list of coefficients", coefficients.len(), rows.len())?;
    check_length("the output", out.len(), cols.len())
}

/// Checks the arguments of [`Operator::apply`], and pairs each vector with the place for its product.
pub fn check_product<'a>(
    size: usize,
    v: &'a [f64],
    out: &'a mut [f64],
) -> Result<impl Iterator<Item = (&'a [f64], &'a mut [f64])>> {
    check_length("the product", out.len(), v.len())?;
    if !v.len().is_multiple_of(size) {
        return Err(Error::Shape(format!("{} entries do not make vectors of {size}", v.len())));
    }
    Ok(v.chunks(size.max(1)).zip(out.chunks_mut(size.max(1))))
}

/// The default [`Gram::block_f32`], for those who override it only in some cases.
pub fn rounded_block(
    gram: &dyn Gram,
    rows: &[usize],
    cols: &[usize],
    out: &mut [f32],
) -> Result<()> {
    check_block(gram.size(), rows, cols, out.len())?;
    for_each_row(gram, rows, cols, &mut |r, row| {
        for (out, &entry) in out[r * cols.len()..].iter_mut().zip(row) {
            *out = entry as f32;
        }
    })
}

/// Shows each row of a block to `visit`, with its place in `rows`, in bounded memory.
fn for_each_row(
    gram: &dyn Gram,
    rows: &[usize],
    cols: &[usize],
    visit: &mut dyn FnMut(usize, &[f64]),
) -> Result<()> {
    let width = cols.len().max(1);
    let height = (SCRATCH_ENTRIES / width).max(1);
    let mut scratch = vec![0.0; height.min(rows.len()) * cols.len()];
    for (part, rows) in rows.chunks(height).enumerate() {
        let block = &mut scratch[..rows.len() * cols.len()];
        gram.block(rows, cols, block)?;
        block.chunks(width).enumerate().for_each(|(r, row)| visit(part * height + r, row));
    }
    Ok(())
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<G: Gram + ?Sized> Gram for $pointer {
            fn size(&self) -> usize {
                (**self).size()
            }
            fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
                (**self).block(rows, cols, out)
            }
            fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
                (**self).block_f32(rows, cols, out)
            }
            fn accumulate(
                &self,
                rows: &[usize],
                coefficients: &[f64],
                cols: &[usize],
                out: &mut [f64],
            ) -> Result<()> {
                (**self).accumulate(rows, coefficients, cols, out)
            }
            fn accumulate_f32(
                &self,
                rows: &[usize],
                coefficients: &[f64],
                cols: &[usize],
                out: &mut [f64],
            ) -> Result<()> {
                (**self).accumulate_f32(rows, coefficients, cols, out)
            }
            fn diagonal(&self, out: &mut [f64]) -> Result<()> {
                (**self).diagonal(out)
            }
            fn as_slice(&self) -> Option<&[f64]> {
                (**self).as_slice()
            }
            fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
                (**self).restrict(keep)
            }
            fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
                (**self).operator(precision)
            }
            fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
                (**self).feature_rows()
            }
            fn low_rank_part(&self) -> Vec<Vec<f32>> {
                (**self).low_rank_part()
            }
            fn cost(&self) -> Cost {
                (**self).cost()
            }
        }
    };
}

forward!(&G);
forward!(Box<G>);
