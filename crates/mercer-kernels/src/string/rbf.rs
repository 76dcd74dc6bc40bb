//! A Gaussian on the distance that a normalised kernel gives.

use mercer_gram::{Cost, Gram, Result};

/// `exp(gamma·(K − 1))`, entry by entry.
pub(super) struct RbfWrapped<G> {
    pub inner: G,
    pub gamma: f64,
}

impl<G: Gram> RbfWrapped<G> {
    fn wrap(&self, value: f64) -> f64 {
        // Rounding may leave a sequence's cosine with its copy just off 1, and gamma magnifies that.
        let distance = if (value - 1.0).abs() < 1e-12 { 0.0 } else { 1.0 - value };
        (-self.gamma * distance).exp()
    }
}

impl<G: Gram> Gram for RbfWrapped<G> {
    fn size(&self) -> usize {
        self.inner.size()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.inner.block(rows, cols, out)?;
        out.iter_mut().for_each(|entry| *entry = self.wrap(*entry));
        Ok(())
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.inner.block_f32(rows, cols, out)?;
        out.iter_mut().for_each(|entry| *entry = self.wrap(f64::from(*entry)) as f32);
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        self.inner.diagonal(out)?;
        out.iter_mut().for_each(|entry| *entry = self.wrap(*entry));
        Ok(())
    }

    fn cost(&self) -> Cost {
        let inner = self.inner.cost();
        Cost::per_entry(inner.entry + 5e-9).with_row(inner.row).with_batch(inner.batch)
    }
}
