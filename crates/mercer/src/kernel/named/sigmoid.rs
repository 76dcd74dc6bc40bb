//! `sigmoid`: `tanh(gamma·x·z + coef0)`.

use mercer_kernels::vector;

use crate::kernel::{Gamma, LibsvmKernel, NamedKernel, Scale, Spread, VectorKernel, keys};
use crate::{Kind, Result};

keys!(Sigmoid { gamma: Gamma, coef0: f64 });

impl NamedKernel for Sigmoid {
    fn fit_vectors(&mut self, scale: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        let sigmoid = vector::Sigmoid::new(self.gamma.fit(scale, Spread::Variance)?)?;
        Ok(Box::new(sigmoid.coef0(self.coef0.or(0.0))?))
    }

    fn learns(&self, _: Kind) -> bool {
        self.gamma.number().is_none()
    }

    fn in_libsvm(&self) -> Option<LibsvmKernel> {
        Some(("sigmoid", vec![("gamma", self.gamma.number()?), ("coef0", *self.coef0.peek()?)]))
    }
}
