//! A view of a Gram matrix in which every feature vector has length one.

use crate::{Cost, Error, Gram, Operator, Precision, Result};
use crate::{check_accumulate, check_length, check_product};

/// `K[i][j] / √(K[i][i]·K[j][j])`. A sample with `K[i][i] = 0` keeps its row of zeros.
#[derive(Clone, Debug)]
pub struct Normalized<G> {
    inner: G,
    scales: Vec<f64>,
}

impl<G: Gram> Normalized<G> {
    /// Reads the diagonal once. A negative entry there is an [`Error::Sample`].
    pub fn new(inner: G) -> Result<Self> {
        let mut scales = vec![0.0; inner.size()];
        inner.diagonal(&mut scales)?;
        for (i, value) in scales.iter_mut().enumerate() {
            if !(0.0..f64::INFINITY).contains(value) {
                let reason = format!("has the self-kernel {value}, which cannot be normalised");
                return Err(Error::sample(i, reason));
            }
            *value = if *value > 0.0 { value.sqrt().recip() } else { 0.0 };
        }
        Ok(Self { inner, scales })
    }

    /// Multiplies each entry of a block `by` the scales of its row and its column.
    fn scale<T>(&self, rows: &[usize], cols: &[usize], out: &mut [T], by: impl Fn(&mut T, f64)) {
        for (&i, row) in rows.iter().zip(out.chunks_mut(cols.len().max(1))) {
            for (&j, entry) in cols.iter().zip(row) {
                by(entry, self.scales[i] * self.scales[j]);
            }
        }
    }
}

impl<G: Gram> Gram for Normalized<G> {
    fn size(&self) -> usize {
        self.scales.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.inner.block(rows, cols, out)?;
        self.scale(rows, cols, out, |entry, scale| *entry *= scale);
        Ok(())
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.inner.block_f32(rows, cols, out)?;
        self.scale(rows, cols, out, |entry, scale| *entry = (f64::from(*entry) * scale) as f32);
        Ok(())
    }

    fn accumulate_f32(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        check_accumulate(self.size(), rows, coefficients, cols, out)?;
        let scaled =
            Vec::from_iter(rows.iter().zip(coefficients).map(|(&i, c)| self.scales[i] * c));
        let mut sums = vec![0.0; cols.len()];
        self.inner.accumulate_f32(rows, &scaled, cols, &mut sums)?;
        for ((out, sum), &j) in out.iter_mut().zip(sums).zip(cols) {
            *out += self.scales[j] * sum;
        }
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        check_length("the diagonal", out.len(), self.size())?;
        out.iter_mut().zip(&self.scales).for_each(|(out, &scale)| *out = f64::from(scale > 0.0));
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        Ok(self.inner.restrict(keep)?.map(|inner| {
            let scales = keep.iter().map(|&i| self.scales[i]).collect();
            Box::new(Normalized { inner, scales }) as _
        }))
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        let inner = self.inner.operator(precision)?;
        Ok(inner.map(|inner| Box::new(Scaled { inner, scales: &self.scales, v: Vec::new() }) as _))
    }

    fn cost(&self) -> Cost {
        self.inner.cost()
    }
}

/// `D K D v`, with the scales on the diagonal of `D`.
struct Scaled<'a> {
    inner: Box<dyn Operator + 'a>,
    scales: &'a [f64],
    v: Vec<f64>,
}

impl Operator for Scaled<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        self.v.clear();
        for (v, _) in check_product(self.scales.len(), v, out)? {
            self.v.extend(v.iter().zip(self.scales).map(|(v, scale)| v * scale));
        }
        self.inner.apply(&self.v, out)?;
        for (_, out) in check_product(self.scales.len(), v, out)? {
            out.iter_mut().zip(self.scales).for_each(|(out, scale)| *out *= scale);
        }
        Ok(())
    }
}
