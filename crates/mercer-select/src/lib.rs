//! Metrics for judging classifiers.
