//! What can go wrong between a user's files and a dataset.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why records could not be read. The message gives the place, the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is wrong, or does not apply.
    #[error("{0}")]
    Usage(String),
    /// The records cannot be used as they are.
    #[error("{0}")]
    Data(String),
    /// A file cannot be read, or is not in its format.
    #[error(transparent)]
    File(#[from] mercer_io::Error),
    /// The records are past a limit, or the monitor cancelled.
    #[error(transparent)]
    Gram(#[from] mercer_gram::Error),
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    pub(crate) fn data(message: impl Into<String>) -> Self {
        Self::Data(message.into())
    }

    pub(crate) fn at(file: &str, line: u64, reason: impl Into<String>) -> Self {
        mercer_io::Error::at_line(file, line, reason).into()
    }
}
