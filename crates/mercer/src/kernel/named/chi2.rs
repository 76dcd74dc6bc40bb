//! `chi2`: the exponential of the chi-squared distance between histograms.

use mercer_kernels::vector;

use crate::kernel::{
    Gamma, KeyRange, NamedKernel, Scale, Searched, Spread, VectorKernel, VectorValues, keys,
};
use crate::{Kind, Result};

keys!(Chi2 { gamma: Gamma });

impl NamedKernel for Chi2 {
    fn fit_vectors(&mut self, scale: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        Ok(Box::new(vector::Chi2::new(self.gamma.fit(scale, Spread::ChiSquared)?)?))
    }

    fn learns(&self, _: Kind) -> bool {
        self.gamma.number().is_none()
    }

    fn main_key(&self, records: &Searched<'_>) -> Result<Option<KeyRange>> {
        records.gammas(Spread::ChiSquared)
    }

    fn values(&self) -> VectorValues {
        VectorValues::NotNegative
    }
}
