//! The ways to bring the features of vectors to one size.

use std::fmt;
use std::str::FromStr;

use mercer_gram::{Event, Monitor};

use crate::data::Content;
use crate::kernel::Choice;
use crate::words::warn;
use crate::{Dataset, Error, Result, Trainer};

/// A feature beyond this has not been scaled.
const UNSCALED: f64 = 1e4;

/// How each feature of vectors is scaled. The figures are those of the training records, and are
/// part of the model. The 0 or 1 of a category is never scaled.
///
/// Subtracting would fill the zeros of sparse rows. Where that would take much memory, it is done
/// only to the features that at least half of the rows have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scaling {
    /// Subtract the mean, and divide by the standard deviation.
    Standard,
    /// Move the least value to 0 and the greatest to 1.
    MinMax,
    /// Divide by the largest magnitude. The pixels of images all share one.
    Max,
    /// Take the values as they are.
    None,
}

impl fmt::Display for Scaling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Standard => "standard",
            Self::MinMax => "minmax",
            Self::Max => "max",
            Self::None => "none",
        })
    }
}

impl FromStr for Scaling {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut all = [Self::Standard, Self::MinMax, Self::Max, Self::None].into_iter();
        all.find(|one| one.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::usage(format!("unknown scaling `{name}`; try standard, minmax, max or none"))
        })
    }
}

/// The trainer's choice of kernel, with rows standardised that plainly need it. A kernel or a C that
/// the user gives is meant for the rows as they are.
pub(crate) fn settle(trainer: &Trainer, data: &Dataset, monitor: &dyn Monitor) -> Result<Choice> {
    let mut choice = trainer.choice.clone();
    let Content::Vectors(vectors) = &data.content else { return Ok(choice) };
    if choice.spec.is_none() && vectors.len() > 1 && vectors.are_numbered() {
        return Err(Error::usage(
            "every row begins with 0:row, as in a precomputed kernel; if it is one, give --kernel \
             precomputed, and if not, --kernel rbf",
        ));
    }
    if choice.scaling_for(vectors, None) == Scaling::None
        && let Some((feature, value)) = vectors.beyond(UNSCALED)
    {
        let title = vectors.schema().map(|schema| schema.title(feature as usize - 1));
        let title = title.unwrap_or_else(|| format!("feature {feature}"));
        let fact = format!("{title} has the value {value}; large features drown the others");
        if choice.scaling.is_none() && choice.spec.is_none() && !trainer.form.has_penalty() {
            choice.scaling = Some(Scaling::Standard);
            monitor.report(Event::Note(&format!("{fact}, so all are standardised")))?;
        } else {
            let advice = "so scale each to about [-1, 1], as --scale standard does";
            warn(
                monitor,
                format!("{fact} and can stall the solver or overflow the kernel, {advice}"),
            )?;
        }
    }
    Ok(choice)
}
