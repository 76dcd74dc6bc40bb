#![doc = include_str!("../README.md")]
//!
//! A [`Kernel`] turns samples into a [`Gram`](mercer_gram::Gram) matrix for a solver, and a
//! [`Predictor`] scores new samples with what the solver found. A [`Machine`] owns the same parts,
//! and can be saved. The kernels are in [`string`], [`text`], [`vector`] and [`graph`]; [`Pairwise`]
//! makes one from a closure, [`KernelSum`] adds them, and [`Landmarks`] gives any of them a fast product.

pub mod graph;
mod kernel;
mod landmarks;
mod machine;
mod normalize;
mod pairwise;
mod parallel;
mod predictor;
mod simd;
pub mod string;
mod sum;
pub mod text;
pub mod vector;

pub use kernel::{Cross, Kernel, Primal, Samples, gram_array};
pub use landmarks::Landmarks;
pub use machine::{CopyRows, Machine};
pub use mercer_gram::{self as gram, Error, Result};
pub use pairwise::Pairwise;
pub use predictor::Predictor;
pub use sum::KernelSum;
pub use {ndarray, sprs};
