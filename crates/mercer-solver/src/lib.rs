#![doc = include_str!("../README.md")]
//!
//! [`Svc`] is a short adapter onto the general [`Problem`], which a [`Solver`] solves with one of
//! its [`Engine`]s. So are [`NuSvc`], [`HardMargin`], [`Svr`], [`NuSvr`] and [`OneClass`], and a
//! [`Formulation`] names any of them. The [`Perceptron`] is the baseline that has no margin.

// Each group of modules imports only from itself and the groups above it.
mod lanes;
mod line;
mod operators;
mod problem;
mod report;
mod settings;
mod solution;

mod context;
mod ridge;
mod rows;

mod active;
mod shrinking;

mod block;
mod coordinate;
mod matrix_free;
mod newton;
mod sketch;
mod smo;

mod chain;
mod observe;
mod plan;
mod readout;
mod solver;

mod formulations;
mod perceptron;
mod reduce;

pub use formulations::{Formulation, HardMargin, Loss, NuSvc, NuSvr, OneClass, Penalty, Svc, Svr};
pub use mercer_gram::Task;
pub use observe::Observation;
pub use perceptron::{Perceptron, PerceptronFit};
pub use problem::Problem;
pub use reduce::ReducedSet;
pub use settings::{Engine, Solver};
pub use solution::Solution;
pub use {mercer_cache as cache, mercer_gram as gram};
