//! Kernels on DNA, RNA, protein and other sequences.
//!
//! Most compare the words of one length in two sequences: `K(x,y) = Σᵤ Σᵥ W[u][v]` over the words
//! `u` of `x` and `v` of `y`. [`Spectrum`], [`Mismatch`], [`Gkm`] and [`Window`] say what `W` is, and
//! [`StringKernel`] adds the alphabet and the options that they share. Four more kernels have the
//! same options: [`DegreeKernel`] for aligned sequences, [`GappyKernel`] for pairs of words,
//! [`SubsequenceKernel`], which allows gaps within a word, and [`AlignmentKernel`] for distant relatives.
//!
//! ```
//! use mercer_kernels::{gram_array, string::{Alphabet, Sequences, Spectrum, StringKernel}};
//!
//! let kernel = StringKernel::builder(Alphabet::protein(), Spectrum::new(3)).build()?;
//! let sequences: Sequences = ["MKVL", "KVLA"].into_iter().collect();
//! let gram = gram_array(&kernel, &sequences)?;
//! assert!((gram[[0, 1]] - 0.5).abs() < 1e-12); // they share one word of two
//! # Ok::<(), mercer_kernels::Error>(())
//! ```

mod alignment;
mod centre;
pub(crate) mod comparison;
mod composition;
pub(crate) mod counting;
mod definition;
mod degree;
mod dense;
mod features;
mod gappy;
mod gappy_pairs;
mod gkm;
mod importance;
mod kernel;
mod markers;
mod method;
mod mismatch;
mod mutagenesis;
mod near_copies;
mod options;
pub(crate) mod routes;
mod simd;
mod sliding;
mod spectrum;
pub(crate) mod subsequence;
mod support;
mod window;
pub(crate) mod words;

pub use alignment::{
    Alignment, AlignmentKernel, KnownNeighbours, LocalAlignment, NeighbourKernel, closest_proteins,
};
pub use composition::Composition;
pub use definition::Definition;
pub use degree::{Degree, DegreeKernel};
pub use features::Features;
pub use gappy::GappyKernel;
pub use gappy_pairs::Gappy;
pub use gkm::{Filter, Gkm};
pub use importance::{Explainable, Importance};
pub use kernel::StringKernel;
pub use mercer_seq::{Alphabet, Sequences, Substitution};
pub use mismatch::Mismatch;
pub use mutagenesis::Mutagenesis;
pub use near_copies::{NearCopies, difference};
pub use options::{Strands, StringKernelBuilder, without_positions};
pub use spectrum::Spectrum;
pub use subsequence::{Subsequence, SubsequenceKernel};
pub use window::{Score, Window};
