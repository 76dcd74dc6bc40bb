//! Choosing a model: cross-validation, search, and what is fitted to held-out scores.

mod defaults;
mod folding;
mod grams;
mod grid;
mod job;
mod tuner;
mod validation;

pub use folding::Folding;
pub use grid::Grid;
pub(crate) use job::{Finish, Job, Judging};
pub use tuner::{Tuned, Tuner};
pub use validation::Validation;
