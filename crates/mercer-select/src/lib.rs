#![doc = include_str!("../README.md")]
//!
//! | to | use |
//! |---|---|
//! | split records | [`Splitter`], [`Folds`], [`Targets::sample`] |
//! | score held-out records | [`CrossValidation`], which gives an [`OutOfFold`] |
//! | say where classes part | [`Cut`], [`Ranking::threshold_for_precision`] |
//! | choose `C` and a kernel | [`Search`], on a [`GramSource`] |
//! | judge scores, classes, sets of labels or numbers | [`Ranking`], [`Confusion`], [`LabelMetrics`], [`RegressionMetrics`] |
//! | tell whether a matrix is a kernel's | [`MercerCheck`] |
//! | understand a fit | [`Inspector`] |
//!
//! A metric that the data leave undefined is `None`, never NaN. The others equal scikit-learn's.

mod check;
mod confusion;
mod curves;
mod diagnosis;
mod error;
mod folds;
mod label_metrics;
mod metric;
mod random;
mod ranking;
mod regression;
mod search;
mod source;
mod targets;
mod validation;

pub use check::{MercerCheck, Verdict};
pub use confusion::{Cell, ClassCounts, Confusion};
pub use curves::{CurvePoint, ReliabilityBin, Threshold, reliability_curve};
pub use diagnosis::{
    Concern, Diagnosis, GramProfile, Inspector, MachineFigures, SlackCounts, Suspect,
};
pub use error::{Error, Result};
pub use folds::{Folds, Splitter};
pub use label_metrics::LabelMetrics;
use mercer_gram::{Event, Monitor, Warning, WarningKind};
pub use metric::{Metric, Summary};
pub use ranking::Ranking;
pub use regression::RegressionMetrics;
pub use search::{Axis, Search, Trial, Tuning};
pub use source::{Candidate, GramSource, Point, Value};
pub use targets::Targets;
pub use validation::{CrossValidation, Cut, HeldOut, OutOfFold};
pub use {mercer_gram as gram, mercer_multiclass as multiclass, mercer_solver as solver};

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

fn warn(monitor: &dyn Monitor, message: &str, samples: Vec<usize>) -> Result<()> {
    let warning = Warning::new(WarningKind::Other, message).with_samples(samples);
    Ok(monitor.report(Event::Warning(&warning))?)
}
