//! The ways to bring the features of vectors to one size.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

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

/// The names, in the order of the variants.
const NAMES: [&str; 4] = ["standard", "minmax", "max", "none"];

impl fmt::Display for Scaling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES[*self as usize])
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
