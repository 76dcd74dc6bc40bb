//! The formulations: each is a short adapter onto [`Problem`].

mod formulation;
mod hulls;
mod one_class;
mod readout;
mod svc;
mod svr;

use std::fmt;

use mercer_gram::{Error, Gram, Monitor, Result, Silent, check_length, check_positive};

pub use self::formulation::{Formulation, Penalty, Task};
pub use self::hulls::{HardMargin, NuSvc};
pub use self::one_class::OneClass;
pub(crate) use self::readout::Readout;
pub use self::svc::Svc;
pub use self::svr::{NuSvr, Svr};
use crate::{Problem, Solution, Solver};

/// The settings that every formulation has.
#[derive(Clone, Copy)]
struct Shared<'a> {
    sample_weights: Option<&'a [f64]>,
    solver: Solver,
    monitor: &'a dyn Monitor,
}

/// Writes the methods that set a formulation's `shared` field.
macro_rules! shared_settings {
    ($name:ident) => {
        impl<'a> $name<'a> {
            /// Weighs each sample. A weight of 2 equals a duplicate, and 0 holds a sample out.
            #[must_use]
            pub fn sample_weights(mut self, weights: &'a [f64]) -> Self {
                self.shared.sample_weights = Some(weights);
                self
            }

            /// Sets the engine, the tolerance and the memory.
            #[must_use]
            pub fn solver(mut self, solver: $crate::Solver) -> Self {
                self.shared.solver = solver;
                self
            }

            /// Sends progress, notes and warnings to `monitor`, which can also cancel.
            #[must_use]
            pub fn monitor(mut self, monitor: &'a dyn mercer_gram::Monitor) -> Self {
                self.shared.monitor = monitor;
                self
            }
        }
    };
}
use shared_settings;

impl Default for Shared<'_> {
    fn default() -> Self {
        Self { sample_weights: None, solver: Solver::new(), monitor: &Silent }
    }
}

impl Shared<'_> {
    fn solve(&self, gram: &dyn Gram, problem: &Problem) -> Result<Solution> {
        self.solver.solve(gram, problem, self.monitor)
    }

    /// Each sample's weight, times its `factor`.
    fn bounds(&self, samples: usize, factor: impl Fn(usize) -> f64) -> Result<Vec<f64>> {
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
    fn signed_bounds(&self, labels: &[bool], c: f64, by_class: [f64; 2]) -> Result<[Vec<f64>; 2]> {
        by_class.into_iter().try_for_each(|weight| check_positive("a class weight", weight))?;
        let sizes = self.bounds(labels.len(), |i| c * by_class[usize::from(labels[i])])?;
        let (mut lo, mut hi) = (vec![0.0; labels.len()], vec![0.0; labels.len()]);
        for (i, size) in sizes.into_iter().enumerate() {
            if labels[i] { hi[i] = size } else { lo[i] = -size }
        }
        Ok([lo, hi])
    }
}

impl fmt::Debug for Shared<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").field("solver", &self.solver).finish_non_exhaustive()
    }
}

/// Refuses bounds in which `what` has no room to move.
fn check_weighted(what: &str, bounds: &[f64]) -> Result<()> {
    if bounds.iter().any(|&bound| bound != 0.0) {
        return Ok(());
    }
    Err(Error::parameter("the labels", format!("must include a {what} with a weight above zero")))
}

fn check_both_classes([lo, hi]: &[Vec<f64>; 2]) -> Result<()> {
    check_weighted("negative sample", lo)?;
    check_weighted("positive sample", hi)
}

fn check_nu(nu: f64) -> Result<()> {
    if nu > 0.0 && nu <= 1.0 {
        return Ok(());
    }
    Err(Error::parameter("nu", format!("must be above 0 and at most 1, not {nu}")))
}
