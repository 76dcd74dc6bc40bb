//! Two-class classification with a soft margin.

use mercer_gram::Result;

use super::options::{FitOptions, Penalty, check_both_classes};
use super::options::{fit_method, option_setters, penalty_setters};
use crate::{Loss, Problem};

/// The soft-margin classifier, C-SVC (Cortes and Vapnik 1995).
///
/// It minimises `½‖w‖² + Σᵢ Cᵢ·max(0, 1 − yᵢ f(xᵢ))`, where `Cᵢ` is `c` times the weights of
/// sample `i` and of its class. In the dual that is a [`Problem`] with `p = −y`, each `βᵢ` between
/// 0 and `yᵢCᵢ`, and `Σβ = 0`. Each term may be [squared](Self::loss).
#[derive(Clone, Copy, Debug)]
pub struct Svc<'a> {
    pub(super) penalty: Penalty,
    loss: Loss,
    bias: bool,
    class_weights: [f64; 2],
    start: Option<&'a [f64]>,
    /// Accepts labels in which only one class has weight. With a bias the optimum is then `β = 0`,
    /// and the decision value is the constant 1 or −1, for that class.
    pub(super) one_class_allowed: bool,
    options: FitOptions<'a>,
}

option_setters!(Svc);

impl Default for Svc<'_> {
    fn default() -> Self {
        Self {
            penalty: Penalty::C(1.0),
            loss: Loss::Hinge,
            bias: true,
            class_weights: [1.0; 2],
            start: None,
            one_class_allowed: false,
            options: FitOptions::default(),
        }
    }
}

impl<'a> Svc<'a> {
    /// The defaults: `C = 1`, a bias, no weights, and [`Solver::new`](crate::Solver::new).
    pub fn new() -> Self {
        Self::default()
    }

    penalty_setters!();

    /// What slack costs. The default is [`Loss::Hinge`].
    #[must_use]
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Without a bias the plane passes through the origin, and `Σβ` is free.
    #[must_use]
    pub fn bias(self, bias: bool) -> Self {
        Self { bias, ..self }
    }

    /// Multiplies `C` for each class, as `[negative, positive]`.
    #[must_use]
    pub fn class_weights(self, class_weights: [f64; 2]) -> Self {
        Self { class_weights, ..self }
    }

    /// Starts from the [coefficients](crate::Solution::coefficients) of an earlier fit.
    #[must_use]
    pub fn warm_start(self, coefficients: &'a [f64]) -> Self {
        Self { start: Some(coefficients), ..self }
    }

    fit_method!(labels: bool);

    /// The dual problem for these labels, as [`Solver::solve_each`](crate::Solver::solve_each)
    /// takes it. `true` is the positive class.
    pub fn problem(&self, labels: &[bool]) -> Result<Problem> {
        let bounds = |c| self.options.signed_bounds(labels, c, self.class_weights);
        let weight = || Ok(bounds(1.0)?.iter().flatten().map(|bound| bound.abs()).sum());
        let bounds = bounds(self.penalty.resolve(weight)?)?;
        if !self.one_class_allowed {
            check_both_classes(&bounds)?;
        }
        let [lo, hi] = bounds;
        let p = labels.iter().map(|&positive| if positive { -1.0 } else { 1.0 }).collect();
        let problem = self.loss.apply(Problem::new(p, lo, hi)?);
        let problem = if self.bias { problem.with_sum(0.0)? } else { problem };
        match self.start {
            Some(start) => problem.with_start(start.to_vec()),
            None => Ok(problem),
        }
    }
}
