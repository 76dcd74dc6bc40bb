//! `poly`: `(gamma·x·z + coef0)^degree`.

use mercer_kernels::vector::Polynomial;

use crate::kernel::{
    Formula, Gamma, KeyRange, LibsvmKernel, NamedKernel, Scale, Searched, Spread, VectorKernel,
    keys, no_scale,
};
use crate::{Kind, Result};

keys!(Poly { degree: u32, gamma: Gamma, coef0: f64 });

impl Poly {
    fn fit(&mut self, scale: Scale<'_>) -> Result<Polynomial> {
        let poly = Polynomial::new(self.degree.or(3))?;
        Ok(poly.gamma(self.gamma.fit(scale, Spread::Variance)?)?.coef0(self.coef0.or(0.0))?)
    }
}

impl NamedKernel for Poly {
    fn fit_vectors(&mut self, scale: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        Ok(Box::new(self.fit(scale)?))
    }

    fn learns(&self, _: Kind) -> bool {
        self.gamma.number().is_none()
    }

    fn main_key(&self, _: &Searched<'_>) -> Result<Option<KeyRange>> {
        Ok(Some(KeyRange::steps("degree", [2, 3], 1..=6)))
    }

    fn formula(&self) -> Option<Formula> {
        self.clone().fit(&no_scale).ok().map(Formula::Polynomial)
    }

    fn in_libsvm(&self) -> Option<LibsvmKernel> {
        let (degree, coef0) = (f64::from(*self.degree.peek()?), *self.coef0.peek()?);
        let parameters =
            vec![("degree", degree), ("gamma", self.gamma.number()?), ("coef0", coef0)];
        Some(("polynomial", parameters))
    }
}
