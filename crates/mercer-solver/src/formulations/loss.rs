//! What an error costs.

use std::fmt;
use std::str::FromStr;

use mercer_gram::{Error, Result, not_one_of};

use crate::Problem;

/// What a sample's slack ξ costs. It prints and parses as `hinge` or `squared`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// `C·ξ`, as in LIBSVM.
    #[default]
    Hinge,
    /// `C·ξ²`, as by default in LIBLINEAR. Every support vector then has slack, and `α = 2Cξ`.
    Squared,
}

impl Loss {
    const ALL: [Self; 2] = [Self::Hinge, Self::Squared];
    /// In the order of the variants.
    const NAMES: [&str; 2] = ["hinge", "squared"];

    /// The problem with this loss, given the one with the hinge.
    pub(super) fn apply(self, problem: Problem) -> Problem {
        match self {
            Self::Hinge => problem,
            Self::Squared => problem.squared(),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Loss {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|loss| loss.to_string() == name);
        found.ok_or_else(|| not_one_of("the loss", &Self::NAMES, name))
    }
}
