//! Kernels on sequences and vectors.

mod kernel;
mod pairwise;
mod predictor;
pub mod string;
mod sum;
pub mod vector;

pub use kernel::{Cross, Folded, Kernel, Samples};
pub use mercer_gram::{Error, Result};
pub use pairwise::Pairwise;
pub use predictor::Predictor;
pub use sum::KernelSum;
