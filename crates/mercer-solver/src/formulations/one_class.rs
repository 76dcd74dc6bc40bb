//! Novelty detection.

use mercer_gram::{Gram, Result};

use super::options::{FitOptions, check_nu, check_weighted, option_setters};
use crate::{Problem, Solution};

/// The one-class machine (Schölkopf, Platt, Shawe-Taylor, Smola and Williamson 2001).
///
/// It parts the samples from the origin of feature space. The decision value is above zero for what
/// is like them, and below zero for at most a share ν of themselves. It minimises `½ βᵀKβ`, with each
/// `βᵢ` from 0 to its weight and `Σβ` at ν times the total weight, which is LIBSVM's scale.
#[derive(Clone, Copy, Debug)]
pub struct OneClass<'a> {
    nu: f64,
    options: FitOptions<'a>,
}

option_setters!(OneClass);

impl OneClass<'_> {
    /// Takes ν, which is above 0 and at most 1.
    pub fn new(nu: f64) -> Self {
        Self { nu, options: FitOptions::default() }
    }

    /// Trains on all the samples of `gram`.
    pub fn fit(&self, gram: &dyn Gram) -> Result<Solution> {
        self.options.solver.solve(gram, &self.problem(gram.size())?, self.options.monitor)
    }

    /// The dual problem for so many samples.
    pub fn problem(&self, samples: usize) -> Result<Problem> {
        check_nu(self.nu)?;
        let hi = self.options.bounds(samples, |_| 1.0)?;
        check_weighted("sample", &hi)?;
        let total = self.nu * hi.iter().sum::<f64>();
        Problem::new(vec![0.0; samples], vec![0.0; samples], hi)?.with_sum(total)
    }
}
