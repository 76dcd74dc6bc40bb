//! A view of some of a Gram matrix's samples.

use crate::{Cost, FeatureRows, Gram, Operator, Precision, Result};
use crate::{check_indices, check_length, check_product};

/// The rows and columns `keep` of another matrix, in that order. No entry is copied.
#[derive(Clone, Debug)]
pub struct Subset<G> {
    inner: G,
    keep: Vec<usize>,
}

impl<G: Gram> Subset<G> {
    /// A view of the samples `keep`, which may repeat.
    pub fn new(inner: G, keep: Vec<usize>) -> Result<Self> {
        check_indices(&keep, inner.size())?;
        Ok(Self { inner, keep })
    }

    fn outer(&self, indices: &[usize]) -> Result<Vec<usize>> {
        check_indices(indices, self.keep.len())?;
        Ok(indices.iter().map(|&i| self.keep[i]).collect())
    }
}

/// The matrix of the samples `keep`: what [`Gram::restrict`] gives, or else a view.
#[doc(hidden)]
pub fn part_of(gram: &dyn Gram, keep: Vec<usize>) -> Result<Box<dyn Gram + '_>> {
    Ok(match gram.restrict(&keep)? {
        Some(part) => part,
        None => Box::new(Subset::new(gram, keep)?),
    })
}

impl<G: Gram> Gram for Subset<G> {
    fn size(&self) -> usize {
        self.keep.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.inner.block(&self.outer(rows)?, &self.outer(cols)?, out)
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.inner.block_f32(&self.outer(rows)?, &self.outer(cols)?, out)
    }

    fn accumulate(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        self.inner.accumulate(&self.outer(rows)?, coefficients, &self.outer(cols)?, out)
    }

    fn accumulate_f32(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        self.inner.accumulate_f32(&self.outer(rows)?, coefficients, &self.outer(cols)?, out)
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        check_length("the diagonal", out.len(), self.size())?;
        let mut all = vec![0.0; self.inner.size()];
        self.inner.diagonal(&mut all)?;
        out.iter_mut().zip(&self.keep).for_each(|(out, &i)| *out = all[i]);
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        self.inner.restrict(&self.outer(keep)?)
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(self.inner.operator(precision)?.map(|inner| {
            let (v, product) = (vec![0.0; self.inner.size()], vec![0.0; self.inner.size()]);
            Box::new(Padded { inner, keep: &self.keep, v, product }) as _
        }))
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        Some(Box::new(Picked { inner: self.inner.feature_rows()?, keep: &self.keep }))
    }

    fn cost(&self) -> Cost {
        self.inner.cost()
    }
}

struct Picked<'a> {
    inner: Box<dyn FeatureRows + 'a>,
    keep: &'a [usize],
}

impl FeatureRows for Picked<'_> {
    fn dimension(&self) -> usize {
        self.inner.dimension()
    }

    fn dot(&self, i: usize, w: &[f64]) -> f64 {
        self.inner.dot(self.keep[i], w)
    }

    fn add_to(&self, i: usize, factor: f64, w: &mut [f64]) {
        self.inner.add_to(self.keep[i], factor, w);
    }

    fn sparse_row(&self, i: usize) -> Option<(&[u32], &[f64])> {
        self.inner.sparse_row(self.keep[i])
    }
}

/// Multiplies by the whole matrix, with zeros for the samples that are left out.
struct Padded<'a> {
    inner: Box<dyn Operator + 'a>,
    keep: &'a [usize],
    v: Vec<f64>,
    product: Vec<f64>,
}

impl Operator for Padded<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        for (v, out) in check_product(self.keep.len(), v, out)? {
            self.v.fill(0.0);
            self.keep.iter().zip(v).for_each(|(&i, v)| self.v[i] += v);
            self.inner.apply(&self.v, &mut self.product)?;
            out.iter_mut().zip(self.keep).for_each(|(out, &i)| *out = self.product[i]);
        }
        Ok(())
    }
}
