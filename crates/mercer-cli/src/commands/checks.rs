//! What several commands check of a model, once it is loaded.

use mercer::{Model, Result};
use mercer_args::usage;

use crate::log::Log;

/// Refuses the first of these flags that is given, if the model is a regression.
pub fn refuse_for_regression(model: &Model, flags: &[(&str, bool)]) -> Result<()> {
    match flags.iter().find(|&&(_, is_given)| is_given && model.task().is_regression()) {
        Some((flag, _)) => Err(usage(format!("{flag} does not apply to a regression model"))),
        None => Ok(()),
    }
}

/// Says which of two classes the results speak for, if the user has neither chosen nor named it so.
pub fn note_the_class(model: &Model, is_chosen: bool, log: &Log) {
    if let [other, own] = model.classes()
        && !is_chosen
        && model.multiclass().is_none()
        && own != "positive"
    {
        let (own, other) = (own.escape_debug(), other.escape_debug());
        log.note(format_args!("this is for the class `{own}`; --class can choose `{other}`"));
    }
}
