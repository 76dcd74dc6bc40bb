#![doc = include_str!("../README.md")]
//!
//! [`Svc`] is a short adapter onto the general [`Problem`], which a [`Solver`] solves with one of
//! its [`Engine`]s. So are [`NuSvc`], [`HardMargin`], [`Svr`], [`NuSvr`] and [`OneClass`], and a
//! [`Formulation`] names any of them. The [`Perceptron`] is the baseline that has no margin.

mod batch;
mod block;
mod chain;
mod coordinate;
mod forms;
mod lanes;
mod matrix_free;
mod observe;
mod perceptron;
mod plan;
mod precision;
mod problem;
mod reduce;
mod report;
mod smo;
mod solution;
mod solver;
mod source;

pub use forms::{Formulation, HardMargin, NuSvc, NuSvr, OneClass, Penalty, Svc, Svr, Task};
pub use observe::Observation;
pub use perceptron::{Perceptron, PerceptronFit};
pub use problem::Problem;
pub use reduce::ReducedSet;
pub use solution::Solution;
pub use solver::{Engine, Solver};
pub use {mercer_cache as cache, mercer_gram as gram};
