//! `linear`: the dot product.

use mercer_kernels::vector;

use crate::Result;
use crate::kernel::{Formula, LibsvmKernel, NamedKernel, Scale, VectorKernel, keys};

keys!(Linear {});

impl NamedKernel for Linear {
    fn fit_vectors(&mut self, _: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        Ok(Box::new(vector::Linear::new()))
    }

    fn formula(&self) -> Option<Formula> {
        Some(Formula::Linear)
    }

    fn in_libsvm(&self) -> Option<LibsvmKernel> {
        Some(("linear", Vec::new()))
    }
}
