#![doc = include_str!("../README.md")]
//!
//! The targets are taken for a draw from a Gaussian with the covariance `Σₜ wₜKₜ + σI`. The weights
//! `w` are its variance components, estimated by one step of restricted maximum likelihood (Rao 1971,
//! "Estimation of variance and covariance components: MINQUE theory").
//!
//! That is centred kernel alignment (Cortes, Mohri and Rostamizadeh 2012) after whitening by a first
//! guess at the covariance. Plain alignment sees little but each kernel's few largest directions, such
//! as base composition, which any of the kernels would learn.
//! On the development parts of GUE, it does worse than fixed weights.

mod columns;
mod covariance;
mod evidence;
mod need;
mod quadratic;

pub use columns::sample;
pub use evidence::Evidence;
pub use mercer_gram::{self as gram, Error, Result};
pub use need::needed;
