//! Choosing by held-out scores: folds, grids, class weights, cuts and probabilities.

mod choices;
mod defaults;
mod grams;
mod grid;
mod lineages;
mod rare;
mod splits;
mod validation;

pub(crate) use defaults::Defaults;
pub(crate) use grams::Grams;
pub use grid::Grid;
pub(crate) use grid::{WEIGHTING, at_candidate, is_balanced, with_values};
pub use lineages::LineageValidation;
pub(crate) use splits::Splits;
pub use validation::Validation;
