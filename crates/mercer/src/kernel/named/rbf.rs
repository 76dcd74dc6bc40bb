//! `rbf`: the Gaussian `exp(−gamma·‖x − z‖²)`, or that of the width `sigma`.

use mercer_kernels::vector;

use crate::kernel::{
    Formula, Gamma, KeyRange, LibsvmKernel, NamedKernel, Scale, Searched, Spread, VectorKernel,
    keys, no_scale,
};
use crate::{Kind, Result};

keys!(Rbf { gamma: Gamma, sigma: f64 });

impl Rbf {
    fn fit(&mut self, scale: Scale<'_>) -> Result<vector::Rbf> {
        Ok(match self.sigma.get() {
            Some(sigma) => vector::Rbf::from_sigma(sigma)?,
            None => vector::Rbf::new(self.gamma.fit(scale, Spread::Variance)?)?,
        })
    }
}

impl NamedKernel for Rbf {
    fn fit_vectors(&mut self, scale: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        Ok(Box::new(self.fit(scale)?))
    }

    fn learns(&self, _: Kind) -> bool {
        self.gamma.number().is_none() && self.sigma.peek().is_none()
    }

    fn main_key(&self, records: &Searched<'_>) -> Result<Option<KeyRange>> {
        match records.kind {
            _ if self.sigma.peek().is_some() => Ok(None),
            // Documents have unit length, so that one scale suits them all.
            Kind::Documents => Ok(Some(KeyRange::ratios("gamma", &[0.5, 1.0], 0.25..=4.0))),
            _ => records.gammas(Spread::Variance),
        }
    }

    fn formula(&self) -> Option<Formula> {
        self.clone().fit(&no_scale).ok().map(Formula::Gaussian)
    }

    fn in_libsvm(&self) -> Option<LibsvmKernel> {
        let of_sigma = self.sigma.peek().map(|sigma| 0.5 / (sigma * sigma));
        Some(("rbf", vec![("gamma", of_sigma.or(self.gamma.number())?)]))
    }
}
