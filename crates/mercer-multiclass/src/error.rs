//! What can go wrong with classes.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why classes could not be learnt or told apart.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A class has nothing to learn from. A caller that knows its name should show the name.
    #[error("the class at index {class} has no sample with a weight above zero")]
    #[non_exhaustive]
    EmptyClass {
        /// The class's index.
        class: usize,
    },
    /// The best sigmoid is flat or falls, so that probabilities would contradict the scores.
    #[error(
        "no probabilities can be fitted, as a higher score does not make a class more likely on \
         held-out records: give more records, or try another kernel or C"
    )]
    NotRising,
    /// A parameter, the Gram matrix or the solver failed, or the monitor cancelled.
    #[error(transparent)]
    Gram(#[from] mercer_gram::Error),
}

impl Error {
    pub(crate) fn parameter(name: &'static str, reason: String) -> Self {
        mercer_gram::Error::parameter(name, reason).into()
    }
}

pub(crate) fn check_weight(sample: usize, weight: f64) -> Result<()> {
    if (0.0..f64::INFINITY).contains(&weight) {
        return Ok(());
    }
    let reason = format!("has the weight {weight}: it must be finite and not negative");
    Err(mercer_gram::Error::sample(sample, reason).into())
}
