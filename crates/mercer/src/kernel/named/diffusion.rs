//! `diffusion`: heat on the simplex of the shares of terms, after the time `t`.

use mercer_kernels::vector;

use crate::Result;
use crate::kernel::{KeyRange, NamedKernel, Scale, Searched, VectorKernel, VectorValues, keys};

keys!(Diffusion { t: f64 });

impl NamedKernel for Diffusion {
    fn fit_vectors(&mut self, _: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        Ok(Box::new(vector::Diffusion::new(self.t.or(1.0))?))
    }

    fn main_key(&self, _: &Searched<'_>) -> Result<Option<KeyRange>> {
        Ok(Some(KeyRange::ratios("t", &[0.25, 1.0, 4.0], 0.01..=64.0)))
    }

    fn values(&self) -> VectorValues {
        VectorValues::Counts
    }
}
