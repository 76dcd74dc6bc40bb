//! What can go wrong between samples and a Gram matrix.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a kernel or a Gram matrix could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A [`Monitor`](crate::Monitor) asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A parameter is outside its range.
    #[error("{name} {reason}")]
    #[non_exhaustive]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// The rest of the sentence: what it must be, and what it is.
        reason: String,
    },
    /// One sample cannot be used. A caller that knows the samples' names should show the name.
    #[error("the sample at index {index} {reason}")]
    #[non_exhaustive]
    Sample {
        /// The sample's place, from zero.
        index: usize,
        /// The rest of the sentence.
        reason: String,
    },
    /// No margin parts the two sides of a problem. A caller that knows their names should show them.
    #[error("{reason}")]
    #[non_exhaustive]
    Inseparable {
        /// The problem's place among those that were solved together.
        problem: usize,
        /// The cause, and what to do.
        reason: String,
    },
    /// Lengths or indices do not fit together.
    #[error("{0}")]
    Shape(String),
    /// The request is past a stated limit.
    #[error("{0}")]
    Limit(String),
    /// The failure of a Gram matrix or a kernel written outside Mercer.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An [`Error::Parameter`], such as `parameter("k", "must be at least 1, not 0")`.
    pub fn parameter(name: &'static str, reason: impl Into<String>) -> Self {
        Self::Parameter { name, reason: reason.into() }
    }

    /// An [`Error::Sample`], such as `sample(3, "has a negative self-kernel")`.
    pub fn sample(index: usize, reason: impl Into<String>) -> Self {
        Self::Sample { index, reason: reason.into() }
    }

    /// An [`Error::Inseparable`].
    pub fn inseparable(problem: usize, reason: impl Into<String>) -> Self {
        Self::Inseparable { problem, reason: reason.into() }
    }
}

#[doc(hidden)]
pub fn check_positive(name: &'static str, value: f64) -> Result<()> {
    if value.is_finite() && value > 0.0 {
        return Ok(());
    }
    Err(Error::parameter(name, format!("must be positive and finite, not {value}")))
}

#[doc(hidden)]
pub fn check_length(what: &str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Shape(format!("{what} has {found} entries, but needs {expected}")))
}

#[doc(hidden)]
pub fn check_indices(indices: &[usize], size: usize) -> Result<()> {
    match indices.iter().max() {
        Some(&index) if index >= size => {
            Err(Error::Shape(format!("index {index} is out of range for {size} samples")))
        }
        _ => Ok(()),
    }
}

/// The error for a parameter whose value `text` is none of the `names`.
#[doc(hidden)]
pub fn not_one_of(parameter: &'static str, names: &[&str], text: &str) -> Error {
    Error::parameter(parameter, format!("must be one of {}, not `{text}`", names.join(", ")))
}
