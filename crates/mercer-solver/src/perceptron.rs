//! The kernel perceptron.

use mercer_gram::{Error, Event, Gram, Monitor, Result};

use crate::problem::per_sample;
use crate::report::check_overflow;

/// The kernel perceptron (Aizerman, Braverman and Rozonoer 1964): the baseline that has no margin.
///
/// It goes through the samples in their order, and adds each that it gets wrong to `w`, and its label
/// to the bias. It stops at the first plane that makes no mistake, however near the samples that is.
/// A mistake costs one row of the Gram matrix.
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_solver::Perceptron;
///
/// // The linear kernel of the points −1 and 2 on a line, which gives f(x) = x − 1.
/// let gram = Matrix::new(2, vec![1.0, -2.0, -2.0, 4.0])?;
/// let fit = Perceptron::new().fit(&gram, &[false, true], &Silent)?;
/// assert_eq!((&fit.coefficients[..], fit.bias, fit.converged), (&[-1.0, 0.0][..], -1.0, true));
/// # Ok::<(), mercer_gram::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Perceptron {
    max_epochs: usize,
}

/// A perceptron's decision function, `f(x) = Σᵢ βᵢ k(xᵢ, x) + bias`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PerceptronFit {
    /// Each sample's β: the number of mistakes on it, with the sign of its label.
    pub coefficients: Vec<f64>,
    /// The constant term.
    pub bias: f64,
    /// The number of mistakes in all.
    pub mistakes: u64,
    /// Whether it classifies every training sample rightly.
    pub converged: bool,
}

impl Default for Perceptron {
    fn default() -> Self {
        Self { max_epochs: 1000 }
    }
}

impl Perceptron {
    /// A perceptron that gives up after 1,000 passes over the samples.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most passes. Where no plane separates the classes, it makes them all.
    #[must_use]
    pub fn max_epochs(self, max_epochs: usize) -> Self {
        Self { max_epochs }
    }

    /// Trains on one label for each sample of `gram`. `true` is the positive class.
    pub fn fit<'t>(
        &self,
        gram: &dyn Gram,
        labels: impl IntoIterator<Item = &'t bool>,
        monitor: &dyn Monitor,
    ) -> Result<PerceptronFit> {
        let n = gram.size();
        let labels = per_sample("labels", labels, n)?;
        if self.max_epochs == 0 {
            return Err(Error::parameter("the number of epochs", "must be at least 1"));
        }
        let y = Vec::from_iter(labels.iter().map(|&positive| if positive { 1.0 } else { -1.0 }));
        let (all, mut row, mut values) = (Vec::from_iter(0..n), vec![0.0; n], vec![0.0; n]);
        let mut fit =
            PerceptronFit { coefficients: vec![0.0; n], bias: 0.0, mistakes: 0, converged: false };
        for epoch in 0..self.max_epochs {
            for i in 0..n {
                if y[i] * (values[i] + fit.bias) > 0.0 {
                    continue;
                }
                monitor
                    .report(Event::progress("solving", epoch as f64 / self.max_epochs as f64))?;
                gram.block(&[i], &all, &mut row)?;
                values.iter_mut().zip(&row).for_each(|(value, k)| *value += y[i] * k);
                fit.coefficients[i] += y[i];
                fit.bias += y[i];
                fit.mistakes += 1;
            }
            check_overflow(&values)?;
            fit.converged = y.iter().zip(&values).all(|(y, value)| y * (value + fit.bias) > 0.0);
            if fit.converged {
                break;
            }
        }
        Ok(fit)
    }
}
