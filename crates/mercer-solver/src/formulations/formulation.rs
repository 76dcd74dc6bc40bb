//! A formulation as a value, for callers that choose one at run time.

use std::fmt;

use mercer_gram::{Result, Task, check_length};

use super::{HardMargin, Loss, NuSvc, NuSvr, OneClass, Penalty, Svc, Svr};
use crate::Problem;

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
        /// What slack costs.
        loss: Loss,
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
        /// What slack costs.
        loss: Loss,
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
        let (penalty, nu, loss, bias) = (Penalty::C(1.0), 0.5, Loss::Hinge, true);
        match task {
            Task::Svc => Self::Svc { penalty, loss, bias },
            Task::NuSvc => Self::NuSvc { nu },
            Task::Svr => Self::Svr { penalty, epsilon: 0.1, loss, bias },
            Task::NuSvr => Self::NuSvr { penalty, nu },
            Task::OneClass => Self::OneClass { nu },
        }
    }

    /// C-SVC with this `C`.
    pub fn svc(c: f64) -> Self {
        Self::Svc { penalty: Penalty::C(c), loss: Loss::Hinge, bias: true }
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

    /// What slack costs.
    pub fn loss(self) -> Loss {
        match self {
            Self::Svc { loss, .. } | Self::Svr { loss, .. } => loss,
            _ => Loss::Hinge,
        }
    }

    /// The same with this loss, if it has a choice.
    pub fn with_loss(mut self, new: Loss) -> Option<Self> {
        let (Self::Svc { loss, .. } | Self::Svr { loss, .. }) = &mut self else { return None };
        *loss = new;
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
        let mut svc = Svc::new().sample_weights(weights);
        svc.one_class_allowed = true;
        match self {
            Self::Svc { penalty, loss, bias } => {
                svc.penalty = penalty;
                svc.loss(loss).bias(bias).problem(&labels)
            }
            Self::HardMargin | Self::NuSvc { .. } if !(has(false) && has(true)) => {
                svc.problem(&labels)
            }
            Self::HardMargin => HardMargin::new().sample_weights(weights).problem(&labels),
            Self::NuSvc { nu } => NuSvc::new(nu).sample_weights(weights).problem(&labels),
            Self::Svr { penalty, epsilon, loss, bias } => {
                let mut svr = Svr::new().epsilon(epsilon).bias(bias).sample_weights(weights);
                svr.penalty = penalty;
                svr.loss(loss).problem(targets)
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
        parts.extend((self.loss() == Loss::Squared).then(|| "squared loss".into()));
        parts.extend((!self.has_bias()).then(|| "no bias".into()));
        f.pad(&parts.join(", "))
    }
}
