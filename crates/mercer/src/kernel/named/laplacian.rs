//! `laplacian`: `exp(−gamma·‖x − z‖₁)`.

use mercer_kernels::vector;

use crate::kernel::{Gamma, KeyRange, NamedKernel, Scale, Searched, Spread, VectorKernel, keys};
use crate::{Kind, Result};

keys!(Laplacian { gamma: Gamma });

impl NamedKernel for Laplacian {
    fn fit_vectors(&mut self, scale: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        Ok(Box::new(vector::Laplacian::new(self.gamma.fit(scale, Spread::Manhattan)?)?))
    }

    fn learns(&self, _: Kind) -> bool {
        self.gamma.number().is_none()
    }

    fn main_key(&self, records: &Searched<'_>) -> Result<Option<KeyRange>> {
        records.gammas(Spread::Manhattan)
    }
}
