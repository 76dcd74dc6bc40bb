#![doc = include_str!("../README.md")]

mod calibration;
mod error;
mod fit;
mod multiclass;
mod rule;
mod subproblems;

pub use calibration::{Calibration, Platt, probability};
pub use error::{Error, Result};
pub use fit::Fit;
pub use multiclass::Multiclass;
pub use rule::{Decision, Rule, Strategy};
pub use subproblems::Subproblems;
pub use {mercer_gram as gram, mercer_solver as solver};
