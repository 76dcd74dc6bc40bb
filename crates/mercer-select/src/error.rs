//! What can go wrong in judging and choosing.

use std::sync::Arc;

use crate::Point;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why records could not be judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A score is NaN, which has no rank.
    #[error("the score of the record at index {index} is not a number")]
    #[non_exhaustive]
    Score {
        /// The record's place, from zero.
        index: usize,
    },
    /// A true or predicted class is not among the classes.
    #[error("the record at index {index} has class {class}, out of range for {classes} classes")]
    #[non_exhaustive]
    Class {
        /// The record's place, from zero.
        index: usize,
        /// Its class.
        class: usize,
        /// The number of classes.
        classes: usize,
    },
    /// The records cannot be split as was asked.
    #[error("{0}")]
    Folds(String),
    /// No threshold gives the precision that was asked for.
    #[error(
        "no threshold reaches a precision of {target}: the best is {:.4}",
        (best * 1e4).floor() / 1e4
    )]
    #[non_exhaustive]
    Precision {
        /// What was asked for.
        target: f64,
        /// The highest precision of any threshold.
        best: f64,
    },
    /// Every point of a search failed.
    #[error("every point of the search failed, the first at {point}: {cause}")]
    #[non_exhaustive]
    Search {
        /// The first point.
        point: Point,
        /// Why it failed.
        cause: Arc<mercer_gram::Error>,
    },
    /// Probabilities could not be fitted.
    #[error(transparent)]
    Calibration(mercer_multiclass::Error),
    /// A parameter, the Gram matrix or the solver failed, or the monitor cancelled.
    #[error(transparent)]
    Gram(#[from] mercer_gram::Error),
}

impl From<mercer_multiclass::Error> for Error {
    fn from(error: mercer_multiclass::Error) -> Self {
        match error {
            mercer_multiclass::Error::Gram(error) => Self::Gram(error),
            other => Self::Calibration(other),
        }
    }
}

impl Error {
    pub(crate) fn parameter(name: &'static str, reason: impl Into<String>) -> Self {
        mercer_gram::Error::parameter(name, reason).into()
    }
}
