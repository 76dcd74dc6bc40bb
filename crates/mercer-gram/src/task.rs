//! What a machine learns.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result, not_one_of};

/// What is learnt. It prints and parses as `svc`, `nu-svc`, `svr`, `nu-svr` or `one-class`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Task {
    /// Classes, by C-SVC or with a hard margin.
    #[default]
    Svc,
    /// Classes, by ν-SVC.
    NuSvc,
    /// Numbers, by ε-SVR.
    Svr,
    /// Numbers, by ν-SVR.
    NuSvr,
    /// What the training samples are like.
    OneClass,
}

impl Task {
    const ALL: [Self; 5] = [Self::Svc, Self::NuSvc, Self::Svr, Self::NuSvr, Self::OneClass];
    /// In the order of the variants.
    const NAMES: [&str; 5] = ["svc", "nu-svc", "svr", "nu-svr", "one-class"];

    /// Whether it learns to tell given classes apart.
    pub fn is_classification(self) -> bool {
        matches!(self, Self::Svc | Self::NuSvc)
    }

    /// Whether it learns to predict a number.
    pub fn is_regression(self) -> bool {
        matches!(self, Self::Svr | Self::NuSvr)
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

/// Letter case does not matter, and `_` is read as `-`.
impl FromStr for Task {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wanted = text.to_ascii_lowercase().replace('_', "-");
        let found = Self::ALL.into_iter().find(|task| task.to_string() == wanted);
        found.ok_or_else(|| not_one_of("the task", &Self::NAMES, text))
    }
}
