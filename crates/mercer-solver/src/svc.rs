//! Two-class classification.

use std::fmt;

use mercer_gram::{Error, Gram, Monitor, Result, Silent};

use crate::problem::check_length;
use crate::solver::check_positive;
use crate::{Problem, Solution, Solver};

/// The soft-margin classifier, C-SVC (Cortes and Vapnik 1995).
///
/// It minimises `½‖w‖² + Σᵢ Cᵢ·max(0, 1 − yᵢ f(xᵢ))`, where `Cᵢ` is `c` times the weights of
/// sample `i` and of its class. In the dual that is a [`Problem`] with `p = −y`, each `βᵢ` between
/// 0 and `yᵢCᵢ`, and `Σβ = 0`.
#[derive(Clone, Copy)]
pub struct Svc<'a> {
    c: f64,
    class_weights: [f64; 2],
    sample_weights: Option<&'a [f64]>,
    start: Option<&'a [f64]>,
    one_class_allowed: bool,
    solver: Solver,
    monitor: &'a dyn Monitor,
}

impl Default for Svc<'_> {
    fn default() -> Self {
        Self {
            c: 1.0,
            class_weights: [1.0; 2],
            sample_weights: None,
            start: None,
            one_class_allowed: false,
            solver: Solver::new(),
            monitor: &Silent,
        }
    }
}

impl<'a> Svc<'a> {
    /// The defaults: `C = 1`, no weights, and [`Solver::new`].
    pub fn new() -> Self {
        Self::default()
    }

    /// The price of a sample inside the margin. A larger one fits the training data more closely.
    #[must_use]
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Multiplies `C` for each class, as `[negative, positive]`.
    #[must_use]
    pub fn class_weights(self, class_weights: [f64; 2]) -> Self {
        Self { class_weights, ..self }
    }

    /// Multiplies `C` for each sample. A weight of 2 equals a duplicate, and 0 holds a sample out.
    #[must_use]
    pub fn sample_weights(self, weights: &'a [f64]) -> Self {
        Self { sample_weights: Some(weights), ..self }
    }

    /// Starts from the [coefficients](Solution::coefficients) of an earlier fit.
    #[must_use]
    pub fn warm_start(self, coefficients: &'a [f64]) -> Self {
        Self { start: Some(coefficients), ..self }
    }

    /// Accepts labels in which only one class has weight. The optimum is then `β = 0`, and the
    /// decision value is the constant 1 or −1, for that class.
    #[must_use]
    pub fn allow_one_class(self) -> Self {
        Self { one_class_allowed: true, ..self }
    }

    /// Sets the engine, the tolerance and the memory.
    #[must_use]
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Sends progress, notes and warnings to `monitor`, which can also cancel.
    #[must_use]
    pub fn monitor(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Trains on one label for each sample of `gram`. `true` is the positive class.
    pub fn fit(&self, gram: &dyn Gram, labels: &[bool]) -> Result<Solution> {
        check_length("the list of labels", labels.len(), gram.size())?;
        self.solver.solve(gram, &self.problem(labels)?, self.monitor)
    }

    /// The dual problem for these labels, as [`Solver::solve_each`] takes it.
    pub fn problem(&self, labels: &[bool]) -> Result<Problem> {
        check_positive("C", self.c)?;
        for weight in self.class_weights {
            check_positive("a class weight", weight)?;
        }
        if let Some(weights) = self.sample_weights {
            check_length("the list of sample weights", weights.len(), labels.len())?;
        }
        let (mut lo, mut hi) = (vec![0.0; labels.len()], vec![0.0; labels.len()]);
        for (i, &positive) in labels.iter().enumerate() {
            let weight = self.sample_weights.map_or(1.0, |weights| weights[i]);
            let c = self.c * self.class_weights[usize::from(positive)] * weight;
            if !(0.0..f64::INFINITY).contains(&c) {
                let reason = if (0.0..f64::INFINITY).contains(&weight) {
                    "has a weight so large that C times it overflows: lower one of them".into()
                } else {
                    format!("has the weight {weight:?}: it must be finite and not negative")
                };
                return Err(Error::sample(i, reason));
            }
            if positive { hi[i] = c } else { lo[i] = -c }
        }
        for (class, bounds) in [("negative", &lo), ("positive", &hi)] {
            if !self.one_class_allowed && bounds.iter().all(|&bound| bound == 0.0) {
                let reason = format!("must include a {class} sample with a weight above zero");
                return Err(Error::parameter("the labels", reason));
            }
        }
        let p = labels.iter().map(|&positive| if positive { -1.0 } else { 1.0 }).collect();
        let problem = Problem::new(p, lo, hi)?.with_sum(0.0)?;
        match self.start {
            Some(start) => problem.with_start(start.to_vec()),
            None => Ok(problem),
        }
    }
}

impl fmt::Debug for Svc<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Svc")
            .field("c", &self.c)
            .field("class_weights", &self.class_weights)
            .field("solver", &self.solver)
            .finish_non_exhaustive()
    }
}
