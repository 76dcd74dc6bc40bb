//! Choosing a model: cross-validation, search, and what is fitted to held-out scores.

mod choices;
mod defaults;
mod folding;
mod grams;
mod grid;
mod job;
mod overlaps;
mod rare;
mod relatives;
mod splits;
mod tuner;
mod validation;

pub(crate) use choices::{Choices, Finish};
pub use folding::Folding;
pub use grid::Grid;
pub(crate) use job::{Job, Judging};
pub(crate) use splits::Splits;
pub use tuner::{Tuned, Tuner};
pub use validation::Validation;
