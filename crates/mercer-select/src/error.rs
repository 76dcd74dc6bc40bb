//! What a metric refuses.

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
    /// A parameter, the Gram matrix or the solver failed, or the monitor cancelled.
    #[error(transparent)]
    Gram(#[from] mercer_gram::Error),
}

impl Error {
    pub(crate) fn parameter(name: &'static str, reason: impl Into<String>) -> Self {
        mercer_gram::Error::parameter(name, reason).into()
    }
}

pub(crate) fn check_length(what: &str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    let message = format!("there must be {expected} {what}, not {found}");
    Err(mercer_gram::Error::Shape(message).into())
}
