#![doc = include_str!("../README.md")]
//!
//! Strings, vectors and a matrix from a file all stand behind the trait [`Gram`]. One that can also
//! multiply a vector quickly offers an [`Operator`], which lets a solver train in near-linear time.

mod cost;
mod error;
mod expansion;
mod features;
mod gram;
mod matrix;
mod memory;
mod monitor;
mod normalized;
pub mod random;
pub mod setting;
mod simd;
pub mod statistics;
mod subset;
mod sum;
mod targets;
mod task;

pub use cost::Cost;
pub use error::{Error, Result, check_indices, check_length, check_positive, not_one_of};
pub use expansion::{Expansion, Output};
pub use features::FeatureRows;
pub use gram::{Gram, Operator, Precision};
pub use gram::{check_accumulate, check_block, check_product, rounded_block};
pub use matrix::Matrix;
pub use memory::{check_memory, fits_in_memory};
pub use monitor::{Event, Monitor, Progress, ProgressOnly, Silent, Warning, WarningKind};
pub use normalized::Normalized;
pub use setting::Setting;
pub use subset::{Subset, part_of};
pub use sum::{Sum, check_weights, weighted_sum};
pub use targets::Targets;
pub use task::Task;
