//! The crate against definitions, separate fits and figures from scikit-learn 1.9.1.

mod label_metrics;
mod metrics;
