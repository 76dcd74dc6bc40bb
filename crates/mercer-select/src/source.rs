//! Where Gram matrices come from. This crate knows no kernel and no preprocessing.

use std::fmt;

use mercer_gram::{Error, Gram, Result};
use mercer_solver::Formulation;

/// Lends the Gram matrix of each [`Candidate`]. Any [`Gram`] is a source, of itself alone.
pub trait GramSource: Sync {
    /// Fits whatever is fitted to data on the records `train`, and calls `lend` with each
    /// candidate's place and its matrix over **all** the records, in the order of the candidates.
    ///
    /// Candidates come together so that they can share work, such as dot products. An error counts
    /// against the first that was not lent, and the later ones are asked for again. An error from
    /// `lend` must be returned as it is.
    fn visit(
        &self,
        train: &[usize],
        candidates: &[&Candidate],
        lend: &mut dyn FnMut(usize, &dyn Gram) -> Result<()>,
    ) -> Result<()>;

    /// Whether a candidate's matrix depends on `train`. If not, one matrix serves all the folds.
    fn is_fitted(&self, candidate: &Candidate) -> bool;

    /// Whether a candidate takes [balanced](crate::CrossValidation::balanced) class weights, in
    /// place of those of the settings. This lets a search try both.
    fn is_balanced(&self, _candidate: &Candidate) -> bool {
        false
    }
}

impl<G: Gram> GramSource for G {
    fn visit(
        &self,
        _: &[usize],
        candidates: &[&Candidate],
        lend: &mut dyn FnMut(usize, &dyn Gram) -> Result<()>,
    ) -> Result<()> {
        candidates.iter().enumerate().try_for_each(|(place, &candidate)| {
            if *candidate != Candidate::default() {
                return Err(Error::parameter("a plain Gram matrix", "has nothing to vary but C"));
            }
            lend(place, self)
        })
    }

    fn is_fitted(&self, _: &Candidate) -> bool {
        false
    }
}

/// The value of a parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A number.
    Number(f64),
    /// A choice that has no order.
    Text(String),
}

impl Value {
    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

/// A whole number has no point, and every number reads back exactly.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.pad(text),
        }
    }
}

/// One of a source's kernels, with values for some of its parameters. The default is the first
/// kernel, as it stands.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The kernel's place among those of the [`Search`](crate::Search).
    pub kernel: usize,
    /// The name of each of its axes, and the value on it.
    pub values: Vec<(String, Value)>,
}

impl Candidate {
    /// The value of a parameter.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|(its, _)| its == name).map(|(_, value)| value)
    }
}

/// All that is chosen for a model. It prints as `C=10, gamma=0.5`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The problem that is solved, with its `C`, ν or ε.
    pub formulation: Formulation,
    /// What the Gram matrix is made from.
    pub candidate: Candidate,
}

impl Point {
    /// C-SVC with this `C`, and the default candidate.
    pub fn svc(c: f64) -> Self {
        Self::new(Formulation::svc(c))
    }

    /// This formulation, and the default candidate.
    pub fn new(formulation: Formulation) -> Self {
        Self { formulation, candidate: Candidate::default() }
    }

    /// The value of a parameter of the formulation, or of the candidate.
    pub fn get(&self, name: &str) -> Option<Value> {
        let own = self.formulation.get(name).map(Value::Number);
        own.or_else(|| self.candidate.get(name).cloned())
    }

    /// How closely it fits the training records, for ordering the points of one search: `C`, or
    /// else the inverse of λ or ν.
    pub(crate) fn closeness(&self) -> f64 {
        let form = self.formulation;
        let c = form.penalty().map(|penalty| penalty.c(1.0));
        c.or(form.get("nu").map(f64::recip)).unwrap_or(f64::INFINITY)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.formulation)?;
        self.candidate.values.iter().try_for_each(|(name, value)| write!(f, ", {name}={value}"))
    }
}
