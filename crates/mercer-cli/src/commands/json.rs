//! What `--json` writes, for the Python package.

use std::io;

use mercer::{Evaluation, Result, Tuned, Validation};
use serde::Serialize;

use super::{cv, eval, tune};

/// That of `mercer eval`.
pub fn of_evaluation(evaluation: &Evaluation) -> Result<String> {
    text(eval::Report::new(evaluation))
}

/// That of `mercer cv`.
pub fn of_validation(validation: &Validation) -> Result<String> {
    text(cv::Figures::new(validation))
}

/// That of `mercer tune`.
pub fn of_search(tuned: &Tuned<'_>) -> Result<String> {
    text(tune::Report::new(tuned))
}

fn text(summary: impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(&summary).map_err(io::Error::from)?)
}
