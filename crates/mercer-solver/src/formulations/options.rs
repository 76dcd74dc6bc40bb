//! What the formulations share: weights, the penalty, the solver and the monitor.

use std::fmt;

use mercer_gram::{Error, Monitor, Result, Silent, check_length, check_positive};

use crate::Solver;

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

/// The settings that every formulation has.
#[derive(Clone, Copy)]
pub(super) struct FitOptions<'a> {
    pub sample_weights: Option<&'a [f64]>,
    pub solver: Solver,
    pub monitor: &'a dyn Monitor,
}

/// Writes the methods that set a formulation's `options` field.
macro_rules! option_setters {
    ($name:ident) => {
        impl<'a> $name<'a> {
            /// Weighs each sample. A weight of 2 equals a duplicate, and 0 holds a sample out.
            #[must_use]
            pub fn sample_weights(mut self, weights: &'a [f64]) -> Self {
                self.options.sample_weights = Some(weights);
                self
            }

            /// Sets the engine, the tolerance and the memory.
            #[must_use]
            pub fn solver(mut self, solver: $crate::Solver) -> Self {
                self.options.solver = solver;
                self
            }

            /// Sends progress, notes and warnings to `monitor`, which can also cancel.
            #[must_use]
            pub fn monitor(mut self, monitor: &'a dyn mercer_gram::Monitor) -> Self {
                self.options.monitor = monitor;
                self
            }
        }
    };
}

/// Writes the methods that set a formulation's `penalty` field.
macro_rules! penalty_setters {
    () => {
        /// The price of the loss on each sample. A larger one fits the training data more closely.
        #[must_use]
        pub fn c(self, c: f64) -> Self {
            Self { penalty: Penalty::C(c), ..self }
        }

        /// Minimises `λ‖w‖²` plus the mean loss. This takes the place of [`c`](Self::c).
        #[must_use]
        pub fn lambda(self, lambda: f64) -> Self {
            Self { penalty: Penalty::Lambda(lambda), ..self }
        }
    };
}

/// Writes `fit`, which solves a formulation's `problem` for some labels or targets.
macro_rules! fit_method {
    ($name:ident: $item:ty) => {
        #[doc = concat!("Trains on the `", stringify!($name), "` of the samples of `gram`, as")]
        /// [`problem`](Self::problem) takes them, from a slice, a vector or an `ndarray` array.
        pub fn fit<'t>(
            &self,
            gram: &dyn mercer_gram::Gram,
            $name: impl IntoIterator<Item = &'t $item>,
        ) -> Result<$crate::Solution> {
            let all = $crate::problem::per_sample(stringify!($name), $name, gram.size())?;
            self.options.solver.solve(gram, &self.problem(&all)?, self.options.monitor)
        }
    };
}
pub(super) use {fit_method, option_setters, penalty_setters};

impl Default for FitOptions<'_> {
    fn default() -> Self {
        Self { sample_weights: None, solver: Solver::new(), monitor: &Silent }
    }
}

impl FitOptions<'_> {
    /// Each sample's weight, times its `factor`.
    pub fn bounds(&self, samples: usize, factor: impl Fn(usize) -> f64) -> Result<Vec<f64>> {
        if let Some(weights) = self.sample_weights {
            check_length("the list of sample weights", weights.len(), samples)?;
        }
        let bound = |i| {
            let weight = self.sample_weights.map_or(1.0, |weights| weights[i]);
            let (bound, valid) = (factor(i) * weight, 0.0..f64::INFINITY);
            let reason = match (valid.contains(&weight), valid.contains(&bound)) {
                (true, true) => return Ok(bound),
                (true, false) => {
                    "has a weight so large that C times it overflows: lower one of them".into()
                }
                _ => format!("has the weight {weight:?}: it must be finite and not negative"),
            };
            Err(Error::sample(i, reason))
        };
        (0..samples).map(bound).collect()
    }

    /// `lo` and `hi` for two classes: each β has the sign of its label, and a size up to `c` times
    /// the weights of its sample and its class.
    pub fn signed_bounds(
        &self,
        labels: &[bool],
        c: f64,
        by_class: [f64; 2],
    ) -> Result<[Vec<f64>; 2]> {
        by_class.into_iter().try_for_each(|weight| check_positive("a class weight", weight))?;
        let sizes = self.bounds(labels.len(), |i| c * by_class[usize::from(labels[i])])?;
        let (mut lo, mut hi) = (vec![0.0; labels.len()], vec![0.0; labels.len()]);
        for (i, size) in sizes.into_iter().enumerate() {
            if labels[i] { hi[i] = size } else { lo[i] = -size }
        }
        Ok([lo, hi])
    }
}

impl fmt::Debug for FitOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FitOptions").field("solver", &self.solver).finish_non_exhaustive()
    }
}

/// Refuses bounds in which `what` has no room to move.
pub(super) fn check_weighted(what: &str, bounds: &[f64]) -> Result<()> {
    if bounds.iter().any(|&bound| bound != 0.0) {
        return Ok(());
    }
    Err(Error::parameter("the labels", format!("must include a {what} with a weight above zero")))
}

pub(super) fn check_both_classes([lo, hi]: &[Vec<f64>; 2]) -> Result<()> {
    check_weighted("negative sample", lo)?;
    check_weighted("positive sample", hi)
}

pub(super) fn check_nu(nu: f64) -> Result<()> {
    if nu > 0.0 && nu <= 1.0 {
        return Ok(());
    }
    Err(Error::parameter("nu", format!("must be above 0 and at most 1, not {nu}")))
}
