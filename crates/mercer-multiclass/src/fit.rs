//! Training the subproblems, and joining their support vectors.

use std::fmt;

use mercer_gram::{Expansion, Gram, Monitor, Silent};
use mercer_solver::{Problem, Solution, Solver, Svc};

use crate::error::check_length;
use crate::{Error, Result, Rule, Strategy};

/// A C-SVC for two or more classes.
///
/// A sample's `C` is `c` times its own weight and the weight of its own class, in every subproblem
/// and on either side. The subproblems run in parallel, and share rows and one cache size.
#[derive(Clone, Copy)]
pub struct Multiclass<'a> {
    strategy: Strategy,
    c: f64,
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
            c: 1.0,
            class_weights: None,
            sample_weights: None,
            solver,
            monitor: &Silent,
        }
    }

    /// The price of a sample inside the margin.
    #[must_use]
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Multiplies `C` for each class.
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
        let rule = Rule::new(self.strategy, classes)?;
        check_length("labels", labels.len(), gram.size())?;
        let weights = self.weights(labels, classes)?;
        let members = members(labels, &weights, classes)?;
        // The samples of a pair of classes; the other subproblems have all the samples.
        let pair = |output| match rule.sides(output) {
            (Some(negative), positive) => {
                Some([&members[negative][..], &members[positive]].concat())
            }
            (None, _) => None,
        };

        let problem = |output| -> mercer_gram::Result<Problem> {
            let (svc, positive) = (Svc::new().c(self.c), rule.sides(output).1);
            let Some(rows) = pair(output) else {
                let signs: Vec<bool> = labels.iter().map(|&label| label == positive).collect();
                return svc.sample_weights(&weights).problem(&signs);
            };
            let (signs, weights): (Vec<_>, Vec<_>) =
                rows.iter().map(|&i| (labels[i] == positive, weights[i])).unzip();
            svc.sample_weights(&weights).problem(&signs)?.with_rows(rows)
        };
        let keep = |output, solution: Solution| {
            let rows = pair(output);
            let sample = |variable: usize| rows.as_ref().map_or(variable, |rows| rows[variable]);
            let (gradient, bias) = (solution.gradient(), solution.bias());
            // As f = gradient + y + bias, the slack 1 − y·f is −y·(gradient + bias).
            let term = |(i, beta): (usize, f64)| Term {
                sample: sample(i),
                beta,
                slack: (0.0 - beta.signum() * (gradient[i] + bias)).max(0.0),
            };
            Machine {
                terms: solution.support_vectors().map(term).collect(),
                bias,
                objective: solution.objective(),
                converged: solution.converged(),
            }
        };
        let machines = self.solver.solve_each(gram, rule.outputs(), problem, keep, self.monitor)?;
        Fit::join(rule, machines, labels.len())
    }

    /// Each sample's weight times its class's.
    fn weights(&self, labels: &[usize], classes: usize) -> Result<Vec<f64>> {
        let is_bad = |weight: &f64| !(0.0..f64::INFINITY).contains(weight);
        if let Some(weights) = self.class_weights {
            check_length("class weights", weights.len(), classes)?;
            if let Some(bad) = weights.iter().copied().find(is_bad) {
                let reason = format!("must be finite and not negative, not {bad}");
                return Err(mercer_gram::Error::parameter("a class weight", reason).into());
            }
        }
        if let Some(weights) = self.sample_weights {
            check_length("sample weights", weights.len(), labels.len())?;
        }
        let weight = |(i, &label): (usize, &usize)| {
            let own = self.sample_weights.map_or(1.0, |weights| weights[i]);
            let reason = if label >= classes {
                format!("has the label {label}, but there are {classes} classes")
            } else if is_bad(&own) {
                format!("has the weight {own}: it must be finite and not negative")
            } else {
                return Ok(own * self.class_weights.map_or(1.0, |weights| weights[label]));
            };
            Err(mercer_gram::Error::sample(i, reason).into())
        };
        labels.iter().enumerate().map(weight).collect()
    }
}

impl fmt::Debug for Multiclass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Multiclass")
            .field("strategy", &self.strategy)
            .field("c", &self.c)
            .field("solver", &self.solver)
            .finish_non_exhaustive()
    }
}

/// The samples of each class that have a weight.
fn members(labels: &[usize], weights: &[f64], classes: usize) -> Result<Vec<Vec<usize>>> {
    // With more classes than samples, one of the first `samples + 1` is empty.
    let mut members = vec![Vec::new(); classes.min(labels.len() + 1)];
    for (i, &label) in labels.iter().enumerate().filter(|&(i, _)| weights[i] > 0.0) {
        if let Some(members) = members.get_mut(label) {
            members.push(i);
        }
    }
    match members.iter().position(Vec::is_empty) {
        Some(class) => Err(Error::EmptyClass { class }),
        None => Ok(members),
    }
}

/// What is kept of one subproblem's solution.
struct Machine {
    terms: Box<[Term]>,
    bias: f64,
    objective: f64,
    converged: bool,
}

struct Term {
    sample: usize,
    beta: f64,
    slack: f64,
}

/// The trained subproblems, over one list of support vectors.
#[derive(Clone, Debug)]
pub struct Fit {
    support_vectors: Vec<usize>,
    expansion: Expansion,
    slacks: Vec<f64>,
    rule: Rule,
    objective: f64,
    converged: bool,
}

impl Fit {
    fn join(rule: Rule, machines: Vec<Machine>, samples: usize) -> Result<Self> {
        let mut used = vec![false; samples];
        machines
            .iter()
            .flat_map(|machine| &machine.terms)
            .for_each(|term| used[term.sample] = true);
        let support_vectors: Vec<usize> = (0..samples).filter(|&i| used[i]).collect();
        let mut places = vec![0; samples];
        support_vectors.iter().enumerate().for_each(|(place, &i)| places[i] = place);

        let expansion = Expansion::new(support_vectors.len());
        let mut fit = Self {
            support_vectors,
            expansion,
            slacks: Vec::new(),
            rule,
            objective: 0.0,
            converged: true,
        };
        for Machine { terms, bias, objective, converged } in machines {
            fit.expansion.push(terms.iter().map(|term| (places[term.sample], term.beta)), bias)?;
            fit.slacks.extend(terms.iter().map(|term| term.slack));
            fit.objective += objective;
            fit.converged &= converged;
        }
        Ok(fit)
    }

    /// The samples that are support vectors in any subproblem, in rising order.
    pub fn support_vectors(&self) -> &[usize] {
        &self.support_vectors
    }

    /// One decision function for each subproblem, in the order that [`Rule`] gives. Its indices
    /// are places in [`support_vectors`](Self::support_vectors).
    pub fn expansion(&self) -> &Expansion {
        &self.expansion
    }

    /// [`expansion`](Self::expansion), without a copy.
    pub fn into_expansion(self) -> Expansion {
        self.expansion
    }

    /// The slack `max(0, 1 − y·f(x))` of each term of the expansion, with the outputs end to end.
    /// Above 1, the subproblem misclassifies that support vector.
    pub fn slacks(&self) -> &[f64] {
        &self.slacks
    }

    /// The rule that turns decision values into a class.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The sum of the subproblems' dual objectives.
    pub fn objective(&self) -> f64 {
        self.objective
    }

    /// Whether every subproblem reached the tolerance.
    pub fn converged(&self) -> bool {
        self.converged
    }
}
