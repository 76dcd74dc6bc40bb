//! The crate against definitions, separate fits and figures from scikit-learn 1.9.1.

mod check;
mod diagnosis;
mod fixtures;
mod folds;
mod label_metrics;
mod metrics;
mod search;
mod thresholds;
mod validation;
