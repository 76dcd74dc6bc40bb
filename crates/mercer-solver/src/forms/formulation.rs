//! A formulation as a value, for callers that choose one at run time.

use std::fmt;
use std::str::FromStr;

use mercer_gram::{Error, Result, check_length, check_positive};

use super::{HardMargin, NuSvc, NuSvr, OneClass, Svc, Svr};
use crate::Problem;

/// What is learnt. It prints and parses as `svc`, `nu-svc`, `svr`, `nu-svr` or `one-class`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Task {
    /// Classes, by [`Svc`] or [`HardMargin`].
    #[default]
    Svc,
    /// Classes, by [`NuSvc`].
    NuSvc,
    /// Numbers, by [`Svr`].
    Svr,
    /// Numbers, by [`NuSvr`].
    NuSvr,
    /// What the training samples are like, by [`OneClass`].
    OneClass,
}

impl Task {
    const NAMES: [(Self, &str); 5] = [
        (Self::Svc, "svc"),
        (Self::NuSvc, "nu-svc"),
        (Self::Svr, "svr"),
        (Self::NuSvr, "nu-svr"),
        (Self::OneClass, "one-class"),
    ];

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
        f.pad(Self::NAMES[*self as usize].1)
    }
}

/// Letter case does not matter, and `_` is read as `-`.
impl FromStr for Task {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wanted = text.to_ascii_lowercase().replace('_', "-");
        let found = Self::NAMES.into_iter().find(|&(_, name)| name == wanted);
        found.map(|(task, _)| task).ok_or_else(|| {
            let names = Self::NAMES.map(|(_, name)| name).join(", ");
            Error::parameter("the task", format!("must be one of {names}, not `{text}`"))
        })
    }
}

/// How the loss is weighed against `‖w‖²`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Penalty {
    /// `½‖w‖² + C·Σ loss`.
    C(f64),
    /// `λ‖w‖² + mean loss`, which is the same problem with `C = 1/(2λn)`.
    Lambda(f64),
}

impl Penalty {
    /// `C`, for `n` samples or a total weight of `n`.
    pub fn c(self, n: f64) -> f64 {
        match self {
            Self::C(c) => c,
            Self::Lambda(lambda) => 0.5 / (lambda * n),
        }
    }

    pub(super) fn resolve(self, total_weight: impl FnOnce() -> Result<f64>) -> Result<f64> {
        let c = match self {
            Self::C(c) => c,
            Self::Lambda(lambda) => {
                check_positive("lambda", lambda)?;
                // Where no sample has weight, every C gives the same bounds.
                Some(total_weight()?).filter(|&n| n > 0.0).map_or(1.0, |n| self.c(n))
            }
        };
        check_positive("C", c).map(|()| c)
    }
}

/// A formulation with its parameters. It prints as `C=1, epsilon=0.1`.
///
/// ```
/// use mercer_solver::{Formulation, Task};
///
/// let svr = Formulation::new(Task::Svr).with("C", 10.0).unwrap();
/// assert_eq!(svr.to_string(), "C=10, epsilon=0.1");
/// assert_eq!(svr.with("nu", 0.5), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Formulation {
    /// [`Svc`].
    #[non_exhaustive]
    Svc {
        /// `C` or λ.
        penalty: Penalty,
        /// Whether there is a bias.
        bias: bool,
    },
    /// [`HardMargin`].
    HardMargin,
    /// [`NuSvc`].
    #[non_exhaustive]
    NuSvc {
        /// The share of the samples that may lie inside the margin.
        nu: f64,
    },
    /// [`Svr`].
    #[non_exhaustive]
    Svr {
        /// `C` or λ.
        penalty: Penalty,
        /// The largest error that costs nothing.
        epsilon: f64,
        /// Whether there is a bias.
        bias: bool,
    },
    /// [`NuSvr`].
    #[non_exhaustive]
    NuSvr {
        /// `C` or λ.
        penalty: Penalty,
        /// The share of the samples that may lie outside the tube.
        nu: f64,
    },
    /// [`OneClass`].
    #[non_exhaustive]
    OneClass {
        /// The share of the samples that may be taken for outliers.
        nu: f64,
    },
}

impl Formulation {
    /// The names of the parameters that a formulation may have.
    pub const PARAMETERS: &[&str] = &["C", "lambda", "nu", "epsilon"];

    /// A task with LIBSVM's defaults: `C = 1`, `ν = 0.5` and `ε = 0.1`.
    pub fn new(task: Task) -> Self {
        let (penalty, nu, bias) = (Penalty::C(1.0), 0.5, true);
        match task {
            Task::Svc => Self::Svc { penalty, bias },
            Task::NuSvc => Self::NuSvc { nu },
            Task::Svr => Self::Svr { penalty, epsilon: 0.1, bias },
            Task::NuSvr => Self::NuSvr { penalty, nu },
            Task::OneClass => Self::OneClass { nu },
        }
    }

    /// C-SVC with this `C`.
    pub fn svc(c: f64) -> Self {
        Self::Svc { penalty: Penalty::C(c), bias: true }
    }

    /// What it learns.
    pub fn task(self) -> Task {
        match self {
            Self::Svc { .. } | Self::HardMargin => Task::Svc,
            Self::NuSvc { .. } => Task::NuSvc,
            Self::Svr { .. } => Task::Svr,
            Self::NuSvr { .. } => Task::NuSvr,
            Self::OneClass { .. } => Task::OneClass,
        }
    }

    /// Its `C` or λ, if it has one.
    pub fn penalty(self) -> Option<Penalty> {
        match self {
            Self::Svc { penalty, .. } | Self::Svr { penalty, .. } | Self::NuSvr { penalty, .. } => {
                Some(penalty)
            }
            _ => None,
        }
    }

    /// Whether its decision function has a constant term.
    pub fn has_bias(self) -> bool {
        !matches!(self, Self::Svc { bias: false, .. } | Self::Svr { bias: false, .. })
    }

    /// The same with no bias, if there is such a form.
    pub fn without_bias(mut self) -> Option<Self> {
        let (Self::Svc { bias, .. } | Self::Svr { bias, .. }) = &mut self else { return None };
        *bias = false;
        Some(self)
    }

    /// The value of one of the [`PARAMETERS`](Self::PARAMETERS), if it has that one.
    pub fn get(self, name: &str) -> Option<f64> {
        match (name, self, self.penalty()) {
            ("C", _, Some(Penalty::C(value))) | ("lambda", _, Some(Penalty::Lambda(value))) => {
                Some(value)
            }
            ("nu", Self::NuSvc { nu } | Self::NuSvr { nu, .. } | Self::OneClass { nu }, _) => {
                Some(nu)
            }
            ("epsilon", Self::Svr { epsilon, .. }, _) => Some(epsilon),
            _ => None,
        }
    }

    /// The same with another value for a parameter, if it takes that one. `C` and `lambda` replace
    /// each other.
    pub fn with(mut self, name: &str, value: f64) -> Option<Self> {
        match (name, &mut self) {
            (
                "C" | "lambda",
                Self::Svc { penalty, .. } | Self::Svr { penalty, .. } | Self::NuSvr { penalty, .. },
            ) => *penalty = if name == "C" { Penalty::C(value) } else { Penalty::Lambda(value) },
            ("nu", Self::NuSvc { nu } | Self::NuSvr { nu, .. } | Self::OneClass { nu }) => {
                *nu = value
            }
            ("epsilon", Self::Svr { epsilon, .. }) => *epsilon = value,
            _ => return None,
        }
        Some(self)
    }

    /// The name and the value of each parameter that it has.
    pub fn parameters(self) -> impl Iterator<Item = (&'static str, f64)> {
        Self::PARAMETERS.iter().copied().filter_map(move |name| Some((name, self.get(name)?)))
    }

    /// The dual problem, given each sample's target and weight. For classes, a target above zero
    /// is the positive one, and the one-class machine learns from those samples alone.
    ///
    /// Classes of which only one has weight are allowed.
    pub fn problem(self, targets: &[f64], weights: &[f64]) -> Result<Problem> {
        check_length("the list of sample weights", weights.len(), targets.len())?;
        let labels = Vec::from_iter(targets.iter().map(|&target| target > 0.0));
        let has = |side| labels.iter().zip(weights).any(|(&own, &w)| own == side && w > 0.0);
        let mut svc = Svc::new().sample_weights(weights).allow_one_class();
        match self {
            Self::Svc { penalty, bias } => {
                svc.penalty = penalty;
                svc.bias(bias).problem(&labels)
            }
            Self::HardMargin | Self::NuSvc { .. } if !(has(false) && has(true)) => {
                svc.problem(&labels)
            }
            Self::HardMargin => HardMargin::new().sample_weights(weights).problem(&labels),
            Self::NuSvc { nu } => NuSvc::new(nu).sample_weights(weights).problem(&labels),
            Self::Svr { penalty, epsilon, bias } => {
                let mut svr = Svr::new().epsilon(epsilon).bias(bias).sample_weights(weights);
                svr.penalty = penalty;
                svr.problem(targets)
            }
            Self::NuSvr { penalty, nu } => {
                let mut svr = NuSvr::new(nu).sample_weights(weights);
                svr.penalty = penalty;
                svr.problem(targets)
            }
            Self::OneClass { nu } => {
                let own = labels.iter().zip(weights).map(|(&is, &w)| if is { w } else { 0.0 });
                OneClass::new(nu).sample_weights(&Vec::from_iter(own)).problem(labels.len())
            }
        }
    }
}

impl fmt::Display for Formulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::from_iter(self.parameters().map(|(name, v)| format!("{name}={v}")));
        parts.extend((*self == Self::HardMargin).then(|| "hard margin".into()));
        parts.extend((!self.has_bias()).then(|| "no bias".into()));
        f.pad(&parts.join(", "))
    }
}
