//! The settings of a fit, and training its subproblems.

use std::fmt;

use mercer_gram::{Gram, Monitor, Silent, check_memory};
use mercer_solver::{Formulation, Solver, Task};

use crate::error::check_length;
use crate::fit::Machine;
use crate::{Error, Fit, Result, Rule, Strategy, Subproblems};

/// About the least that a subproblem takes, from its solution to its place in the model.
const PAIR_BYTES: u64 = 500;

/// A classifier for two or more classes, or for samples that each have a set of labels.
///
/// A sample's `C` is `c` times its own weight and the weight of its own class, in every subproblem
/// and on either side. The subproblems run in parallel, and share rows and one cache size.
///
/// It is C-SVC unless another [`formulation`](Self::formulation) is set.
#[derive(Clone, Copy)]
pub struct Multiclass<'a> {
    strategy: Strategy,
    formulation: Formulation,
    class_weights: Option<&'a [f64]>,
    sample_weights: Option<&'a [f64]>,
    solver: Solver,
    monitor: &'a dyn Monitor,
}

impl<'a> Multiclass<'a> {
    /// The defaults: `C = 1`, no weights, and [`Solver::new`].
    pub fn new(strategy: Strategy) -> Self {
        let solver = Solver::new();
        Self {
            strategy,
            formulation: Formulation::svc(1.0),
            class_weights: None,
            sample_weights: None,
            solver,
            monitor: &Silent,
        }
    }

    /// C-SVC, with this price of a sample inside the margin.
    #[must_use]
    pub fn c(self, c: f64) -> Self {
        self.formulation(Formulation::svc(c))
    }

    /// What each subproblem solves. The one-class machine takes two classes, and learns from the
    /// second alone. Regression takes [values](Self::fit_values).
    #[must_use]
    pub fn formulation(self, formulation: Formulation) -> Self {
        Self { formulation, ..self }
    }

    /// Multiplies `C` for each class. Under [`Strategy::MultiLabel`], a label's weight counts only
    /// in its own subproblem, for the samples that have it.
    #[must_use]
    pub fn class_weights(self, weights: &'a [f64]) -> Self {
        Self { class_weights: Some(weights), ..self }
    }

    /// Multiplies `C` for each sample. A weight of 2 equals a duplicate, and 0 holds a sample out.
    #[must_use]
    pub fn sample_weights(self, weights: &'a [f64]) -> Self {
        Self { sample_weights: Some(weights), ..self }
    }

    /// Sets the engine, the tolerance and the memory.
    #[must_use]
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Sends progress, one note and at most one warning to `monitor`, which can also cancel.
    #[must_use]
    pub fn monitor(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Trains on one label for each sample of `gram`. Labels count from 0 and are below `classes`.
    pub fn fit(&self, gram: &dyn Gram, labels: &[usize], classes: usize) -> Result<Fit> {
        check_length("labels", labels.len(), gram.size())?;
        let needs_all = self.formulation.task() != Task::OneClass;
        if !Rule::new(self.strategy, classes)?.is_multi_label() && needs_all {
            // With more classes than samples, one of the first `samples + 1` is empty.
            let mut empty = vec![true; classes.min(labels.len() + 1)];
            for (&label, weight) in labels.iter().zip(self.weights(labels.chunks(1), classes)?) {
                if let Some(empty) = empty.get_mut(label) {
                    *empty &= weight == 0.0;
                }
            }
            if let Some(class) = empty.iter().position(|&empty| empty) {
                return Err(Error::EmptyClass { class });
            }
        }
        self.fit_subproblems(gram, &self.subproblems(labels, classes)?)
    }

    /// Trains on a set of labels for each sample of `gram`, under [`Strategy::MultiLabel`]. Labels
    /// count from 0 and are below `labels`, and a set may be empty.
    ///
    /// A label that every sample has gives the constant 1, and one that none has gives −1.
    pub fn fit_sets(&self, gram: &dyn Gram, sets: &[Vec<usize>], labels: usize) -> Result<Fit> {
        check_length("sets of labels", sets.len(), gram.size())?;
        self.fit_subproblems(gram, &self.subproblems_of_sets(sets, labels)?)
    }

    /// Trains a regression on one number for each sample of `gram`. It has one subproblem, as two
    /// classes have.
    pub fn fit_values(&self, gram: &dyn Gram, values: &[f64]) -> Result<Fit> {
        check_length("values", values.len(), gram.size())?;
        self.fit_subproblems(gram, &self.subproblems_of_values(values)?)
    }

    /// The problem that [`fit_values`](Self::fit_values) solves.
    pub fn subproblems_of_values(&self, values: &[f64]) -> Result<Subproblems> {
        let machine = Self { strategy: Strategy::OneVsRest, ..*self };
        let all = machine.split(std::iter::repeat_n(&[1][..], values.len()), 2)?;
        Ok(Subproblems { values: Some(values.into()), ..all })
    }

    /// The problems that [`fit`](Self::fit) solves. Here a class may be empty, as in a small fold.
    pub fn subproblems(&self, labels: &[usize], classes: usize) -> Result<Subproblems> {
        self.split(labels.chunks(1), classes)
    }

    /// The problems that [`fit_sets`](Self::fit_sets) solves.
    pub fn subproblems_of_sets(&self, sets: &[Vec<usize>], labels: usize) -> Result<Subproblems> {
        if self.strategy != Strategy::MultiLabel {
            let reason = format!("must be multi-label for sets of labels, not {}", self.strategy);
            return Err(mercer_gram::Error::parameter("the strategy", reason).into());
        }
        self.split(sets.iter().map(Vec::as_slice), labels)
    }

    fn split<'s>(
        &self,
        sets: impl ExactSizeIterator<Item = &'s [usize]> + Clone,
        classes: usize,
    ) -> Result<Subproblems> {
        let rule = Rule::new(self.strategy, classes)?;
        let weights = self.weights(sets.clone(), classes)?;
        let mut members = Vec::new();
        if members.try_reserve_exact(classes).is_err() {
            return Err(mercer_gram::Error::Limit(format!("{classes} classes are too many")).into());
        }
        members.resize(classes, Vec::new());
        for (i, set) in sets.enumerate() {
            set.iter().for_each(|&label| members[label].push(i));
        }
        Ok(Subproblems {
            rule,
            formulation: self.formulation,
            values: None,
            members: members.into(),
            weights: weights.into(),
            positive_weights: self.class_weights.filter(|_| rule.is_multi_label()).map(Into::into),
            held_out: Default::default(),
        })
    }

    /// Trains on subproblems of the samples of `gram`. A class that has no weight loses all its
    /// subproblems, where [`fit`](Self::fit) would refuse it.
    pub fn fit_subproblems(&self, gram: &dyn Gram, subproblems: &Subproblems) -> Result<Fit> {
        check_length("samples of the subproblems", subproblems.weights.len(), gram.size())?;
        subproblems.check_nu()?;
        if subproblems.rule().strategy() == Strategy::OneVsOne {
            let pairs = subproblems.rule().outputs() as u64;
            let what = format_args!("{pairs} pairs of classes");
            check_memory(pairs * PAIR_BYTES, what, "use one-vs-rest (--multiclass ovr)")?;
        }
        let (rule, problem) = (subproblems.rule(), |output| subproblems.problem(output));
        let keep = |output, solution| Machine::new(&solution, subproblems.rows(output));
        let machines = self.solver.solve_each(gram, rule.outputs(), problem, keep, self.monitor)?;
        Fit::join(rule, machines, gram.size())
    }

    /// Each sample's weight, times its class's if it has just one class.
    fn weights<'s>(
        &self,
        sets: impl ExactSizeIterator<Item = &'s [usize]>,
        classes: usize,
    ) -> Result<Vec<f64>> {
        let is_bad = |weight: &f64| !(0.0..f64::INFINITY).contains(weight);
        if let Some(weights) = self.class_weights {
            check_length("class weights", weights.len(), classes)?;
            if let Some(bad) = weights.iter().copied().find(is_bad) {
                let reason = format!("must be finite and not negative, not {bad}");
                return Err(mercer_gram::Error::parameter("a class weight", reason).into());
            }
        }
        if let Some(weights) = self.sample_weights {
            check_length("sample weights", weights.len(), sets.len())?;
        }
        let by_class = self.class_weights.filter(|_| self.strategy != Strategy::MultiLabel);
        let weight = |(i, set): (usize, &[usize])| {
            let own = self.sample_weights.map_or(1.0, |weights| weights[i]);
            let reason = if let Some(label) = set.iter().find(|&&label| label >= classes) {
                format!("has the label {label}, but there are {classes} classes")
            } else if is_bad(&own) {
                format!("has the weight {own}: it must be finite and not negative")
            } else {
                return Ok(own * by_class.map_or(1.0, |weights| weights[set[0]]));
            };
            Err(mercer_gram::Error::sample(i, reason).into())
        };
        sets.enumerate().map(weight).collect()
    }
}

impl fmt::Debug for Multiclass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Multiclass")
            .field("strategy", &self.strategy)
            .field("formulation", &self.formulation)
            .field("solver", &self.solver)
            .finish_non_exhaustive()
    }
}
