//! The figures of a diagnosis: for each subproblem, and for the training records.

use mercer_gram::statistics::sort_down;

/// One two-class subproblem. Its counts are `[negative side, positive side]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MachineFigures {
    /// `1/‖w‖`: the distance in feature space from the boundary to the nearest records outside the
    /// margin. `None` if `‖w‖²` is not above zero, as for a constant or on an indefinite matrix.
    pub margin: Option<f64>,
    /// The training records.
    pub records: [usize; 2],
    /// The support vectors below their bound.
    pub free: [usize; 2],
    /// The support vectors at their bound.
    pub at_bound: [usize; 2],
}

/// Training records by their slack `ξ = max(0, 1 − y·f(x))`, to within the solver's tolerance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlackCounts {
    /// Outside the margin: no support vectors.
    pub outside: usize,
    /// Support vectors with `ξ = 0`.
    pub on_margin: usize,
    /// Inside the margin, on the right side: `0 < ξ < 1`.
    pub inside: usize,
    /// On the decision boundary: `ξ = 1`.
    pub on_boundary: usize,
    /// On the wrong side: `ξ > 1`.
    pub misclassified: usize,
}

/// A record that may be mislabelled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// Its place.
    pub index: usize,
    /// About how far on the wrong side it is for a model that has not seen it, as a decision value.
    pub doubt: f64,
    /// The class that it looks like, if that is known. For sets of labels, the label that seems
    /// wrongly given or missing.
    pub looks_like: Option<usize>,
}

impl Suspect {
    /// Those on the wrong side, the furthest first.
    pub(crate) fn ranked(all: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut all: Vec<Self> = all.filter(|suspect| suspect.doubt > 0.0).collect();
        sort_down(&mut all, |one| one.doubt);
        all
    }
}
