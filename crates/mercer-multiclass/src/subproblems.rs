//! The two-class problems that stand for several classes or labels.

use std::sync::Arc;

use mercer_gram::Error;
use mercer_solver::{Problem, Solution, Svc};

use crate::{Result, Rule};

/// The dual problems of one fit, for a caller that solves those of many fits in one
/// [`Solver::solve_each`](mercer_solver::Solver::solve_each), as cross-validation does.
///
/// A subproblem that has samples on one side alone gives the constant 1 or −1, for that side.
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_multiclass::{Multiclass, Strategy};
/// use mercer_solver::Solver;
///
/// // The linear kernel of the points 1, 3 and 4 on a line. The first two give f(x) = x − 2.
/// let gram = Matrix::new(3, vec![1.0, 3.0, 4.0, 3.0, 9.0, 12.0, 4.0, 12.0, 16.0])?;
/// let all = Multiclass::new(Strategy::OneVsRest).subproblems(&[0, 1, 1], 2)?;
/// let fold = all.hold_out(&[2])?.c(10.0);
/// let solution = Solver::new().solve(&gram, &fold.problem(0)?, &Silent)?;
/// assert_eq!(fold.held_out_values(0, &solution), [2.0]);
/// # Ok::<(), mercer_multiclass::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Subproblems {
    pub(crate) rule: Rule,
    pub(crate) c: f64,
    /// The samples of each class, in rising order.
    pub(crate) members: Arc<[Vec<usize>]>,
    pub(crate) weights: Arc<[f64]>,
    /// For each label, a further factor for the samples that have it.
    pub(crate) positive_weights: Option<Arc<[f64]>>,
    pub(crate) held_out: Arc<[usize]>,
}

impl Subproblems {
    /// The rule that orders the subproblems, and turns their decision values into scores.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The same subproblems with another `C`.
    #[must_use]
    pub fn c(&self, c: f64) -> Self {
        Self { c, ..self.clone() }
    }

    /// The same subproblems, in which these samples are scored but have no effect.
    pub fn hold_out(&self, samples: &[usize]) -> Result<Self> {
        let (mut weights, count) = (self.weights.to_vec(), self.weights.len());
        for &i in samples {
            let missing = || Error::Shape(format!("index {i} is out of range for {count} samples"));
            *weights.get_mut(i).ok_or_else(missing)? = 0.0;
        }
        Ok(Self { weights: weights.into(), held_out: samples.into(), ..self.clone() })
    }

    /// The dual problem of one output.
    ///
    /// # Panics
    ///
    /// If `output` is not below [`Rule::outputs`].
    pub fn problem(&self, output: usize) -> mercer_gram::Result<Problem> {
        let positive = self.rule.sides(output).1;
        let members = &self.members[positive];
        let svc = Svc::new().c(self.c).allow_one_class();
        let Some(rows) = self.rows(output) else {
            let factor = self.positive_weights.as_ref().map_or(1.0, |weights| weights[positive]);
            let (mut signs, mut weights) = (vec![false; self.weights.len()], self.weights.to_vec());
            for &i in members {
                (signs[i], weights[i]) = (true, factor * self.weights[i]);
            }
            return svc.sample_weights(&weights).problem(&signs);
        };
        let (signs, weights): (Vec<_>, Vec<_>) =
            rows.iter().map(|i| (members.binary_search(i).is_ok(), self.weights[*i])).unzip();
        svc.sample_weights(&weights).problem(&signs)?.with_rows(rows)
    }

    /// The decision values of the samples given to [`hold_out`](Self::hold_out), in their order.
    ///
    /// # Panics
    ///
    /// If `solution` is not that of [`problem`](Self::problem) for this output.
    pub fn held_out_values(&self, output: usize, solution: &Solution) -> Vec<f64> {
        let (negative, positive) = self.rule.sides(output);
        let (gradient, bias) = (solution.gradient(), solution.bias());
        let value = |(place, &i): (usize, &usize)| {
            let variable = negative.map_or(i, |_| gradient.len() - self.held_out.len() + place);
            let y = if self.members[positive].binary_search(&i).is_ok() { 1.0 } else { -1.0 };
            gradient[variable] + y + bias
        };
        self.held_out.iter().enumerate().map(value).collect()
    }

    /// The sample of each variable of a pair of classes, with the held-out ones last. The other
    /// subproblems have all the samples.
    ///
    /// # Panics
    ///
    /// If `output` is not below [`Rule::outputs`].
    pub fn rows(&self, output: usize) -> Option<Vec<usize>> {
        let (negative, positive) = self.rule.sides(output);
        let trained = self.weighted(negative?).chain(self.weighted(positive));
        Some(trained.chain(self.held_out.iter().copied()).collect())
    }

    /// The samples of a class that have a weight.
    fn weighted(&self, class: usize) -> impl Iterator<Item = usize> {
        self.members[class].iter().copied().filter(|&i| self.weights[i] > 0.0)
    }
}
