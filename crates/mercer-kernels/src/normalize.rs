//! The options `normalize` and `rbf`, a Gaussian on the distance that a normalised kernel gives.

use mercer_gram::{Cost, Error, Gram, Normalized, Result, check_positive};

/// Checks the option `rbf` against the option `normalize`.
pub(crate) fn check_rbf(rbf: Option<f64>, normalize: bool) -> Result<()> {
    match rbf.map(|gamma| check_positive("rbf", gamma)).transpose()? {
        Some(()) if !normalize => Err(Error::parameter("rbf", "needs normalize=true")),
        _ => Ok(()),
    }
}

/// The factor that gives length 1 to a feature vector with this self-kernel.
pub(crate) fn unit_scale(self_kernel: f64) -> f64 {
    if self_kernel > 0.0 { self_kernel.sqrt().recip() } else { 0.0 }
}

/// Applies the options `normalize` and `rbf`.
pub(crate) fn finish<'a>(
    gram: Box<dyn Gram + 'a>,
    normalize: bool,
    rbf: Option<f64>,
) -> Result<Box<dyn Gram + 'a>> {
    Ok(match (normalize, rbf) {
        (false, _) => gram,
        (true, None) => Box::new(Normalized::new(gram)?),
        (true, Some(gamma)) => Box::new(RbfWrapped { inner: Normalized::new(gram)?, gamma }),
    })
}

/// `exp(gamma·(K − 1))`, entry by entry.
struct RbfWrapped<G> {
    inner: G,
    gamma: f64,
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
