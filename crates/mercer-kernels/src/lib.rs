//! Kernels on sequences, text, vectors and graphs, with fast products, feature maps and folded models.
//!
//! A [`Kernel`] turns samples into a [`Gram`](mercer_gram::Gram) matrix for a solver, and a
//! [`Predictor`] scores new samples with what the solver found. The kernels are in [`string`],
//! [`text`], [`vector`] and [`graph`]; [`Pairwise`] makes one from a closure, and [`KernelSum`] adds
//! them.
//!
//! ```
//! use mercer_gram::{Gram, Silent};
//! use mercer_kernels::Kernel;
//! use mercer_kernels::string::{Alphabet, Gkm, Sequences, StringKernel};
//!
//! let kernel = StringKernel::builder(Alphabet::dna(), Gkm::default()).build()?;
//! let sequences: Sequences = ["TGCTGAGTCATGC", "GCATGACTCAGCA"].into_iter().collect();
//! let mut entry = [0.0];
//! kernel.gram(&sequences, &Silent)?.block(&[0], &[1], &mut entry)?;
//! assert!((entry[0] - 1.0).abs() < 1e-12); // each is the other's reverse complement
//! # Ok::<(), mercer_kernels::Error>(())
//! ```
//!
//! The default feature `matrices` brings BLOSUM and PAM matrices from the crate `bio`.

pub mod graph;
mod kernel;
mod pairwise;
mod predictor;
pub mod string;
mod sum;
pub mod text;
pub mod vector;

pub use kernel::{Cross, Folded, Kernel, Samples};
pub use mercer_gram::{self as gram, Error, Result};
pub use pairwise::Pairwise;
pub use predictor::Predictor;
pub use sum::KernelSum;
