//! `precomputed`: a record is its own row of the matrix.

use crate::kernel::{LibsvmKernel, NamedKernel, keys};

keys!(Precomputed {});

impl NamedKernel for Precomputed {
    fn in_libsvm(&self) -> Option<LibsvmKernel> {
        Some(("precomputed", Vec::new()))
    }
}
