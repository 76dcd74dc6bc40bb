//! What the text pipeline refuses.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why documents could not be turned into vectors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting has a value that it cannot take.
    #[error("{name} cannot be `{value}`: give {expected}")]
    #[non_exhaustive]
    Setting {
        /// The setting, in words.
        name: &'static str,
        /// What was given.
        value: String,
        /// What it can take.
        expected: String,
    },
    /// The training documents hold no term at all.
    #[error(
        "no training document holds a term: each is empty, shorter than an n-gram, or all \
         punctuation and words that are dropped; check the text, or keep stop words and numbers"
    )]
    NoTerms,
    /// Every term is rarer than the minimum document frequency.
    #[error(
        "no term is in {min_df} training documents, as the commonest is in {most}: lower the \
         minimum document frequency"
    )]
    #[non_exhaustive]
    RareTerms {
        /// The minimum document frequency.
        min_df: usize,
        /// The highest document frequency.
        most: usize,
    },
    /// Terms are to be chosen by information gain, and there are no labels.
    #[error("choosing terms by information gain needs classes: give labels, or keep all terms")]
    NoLabels,
    /// There is not one label, or set of labels, for each document.
    #[error("there are labels for {labels} documents, but {documents} documents")]
    #[non_exhaustive]
    LabelCount {
        /// The number of documents with labels.
        labels: usize,
        /// The number of documents.
        documents: usize,
    },
    /// A training row is not among the counted documents.
    #[error("row {row} is out of range for {documents} documents")]
    #[non_exhaustive]
    Row {
        /// The row, from zero.
        row: usize,
        /// The number of documents.
        documents: usize,
    },
    /// Counts were given to a pipeline that reads documents in another way.
    #[error("the documents were counted with other settings than the pipeline's: count them again")]
    OtherSettings,
    /// The parts of a pipeline do not fit together.
    #[error("the text pipeline is damaged: {0}")]
    Parts(String),
    /// The documents hold 2³² distinct terms or more.
    #[error("the documents hold over 4 billion distinct terms: use shorter n-grams")]
    TooManyTerms,
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn setting(name: &'static str, value: &str, expected: impl Into<String>) -> Self {
        Self::Setting { name, value: value.to_owned(), expected: expected.into() }
    }
}
