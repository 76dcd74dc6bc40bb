//! The settings of training, and one fit to all the records.

mod classes;
mod defaults;
mod folding;
mod formulation;
mod job;
mod one_class;
mod options;
mod proteins;
mod regression;
mod settings;
mod solve;

pub use classes::ClassWeights;
pub(crate) use defaults::{MANY_CLASSES, MOST_FOR_RBF, settle_auto};
pub use folding::Folding;
pub(crate) use folding::Scheme;
pub(crate) use formulation::{misfit, setting_of};
pub(crate) use job::Job;
pub(crate) use regression::{DIGITS, TUBE};
pub use settings::Trainer;
pub(crate) use solve::Choices;
