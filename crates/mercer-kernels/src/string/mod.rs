//! Kernels on DNA, RNA, protein and other sequences.
//!
//! Most compare the words of one length in two sequences: `K(x,y) = Σᵤ Σᵥ W[u][v]` over the words
//! `u` of `x` and `v` of `y`. [`Spectrum`], [`Mismatch`], [`Gkm`] and [`Window`] say what `W` is, and
//! [`StringKernel`] adds the alphabet and the options that they share. Three more kernels have the
//! same options: [`DegreeKernel`] for aligned sequences, [`GappyKernel`] for pairs of words, and
//! [`SubsequenceKernel`], which allows gaps within a word.
//!
//! ```
//! use mercer_gram::{Matrix, Silent};
//! use mercer_kernels::Kernel;
//! use mercer_kernels::string::{Alphabet, Sequences, Spectrum, StringKernel};
//!
//! let kernel = StringKernel::builder(Alphabet::protein(), Spectrum::new(3)).build()?;
//! let sequences: Sequences = ["MKVL", "KVLA"].into_iter().collect();
//! let gram = Matrix::from_gram(&kernel.gram(&sequences, &Silent)?)?;
//! assert!((gram.entries()[1] - 0.5).abs() < 1e-12); // they share one word of two
//! # Ok::<(), mercer_kernels::Error>(())
//! ```

mod alphabet;
mod builder;
mod centre;
pub(crate) mod counting;
pub(crate) mod definition;
mod degree;
mod dense;
mod features;
mod gappy;
mod gkm;
mod importance;
mod kernel;
mod markers;
mod method;
mod mismatch;
pub(crate) mod rbf;
pub(crate) mod routes;
mod sequences;
pub(crate) mod simd;
mod sliding;
mod spectrum;
mod subsequence;
mod substitution;
mod window;
mod words;

pub use crate::text::Subsequence;
pub use alphabet::Alphabet;
pub use builder::{Strands, StringKernelBuilder};
pub use definition::Definition;
pub use degree::{Degree, DegreeKernel};
pub use features::Features;
pub use gappy::{Gappy, GappyKernel};
pub use gkm::{Filter, Gkm};
pub use importance::Importance;
pub use kernel::StringKernel;
pub use mismatch::Mismatch;
pub use sequences::Sequences;
pub use spectrum::Spectrum;
pub use subsequence::SubsequenceKernel;
pub use substitution::Substitution;
pub use window::{Score, Window};
