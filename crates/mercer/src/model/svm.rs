//! How the terms of a LIBSVM model correspond to Mercer's.

use mercer_multiclass::Rule;

use crate::Task;

/// The values of `svm_type`.
pub(super) const TASKS: [(&str, Task); 5] = [
    ("c_svc", Task::Svc),
    ("nu_svc", Task::NuSvc),
    ("one_class", Task::OneClass),
    ("epsilon_svr", Task::Svr),
    ("nu_svr", Task::NuSvr),
];

/// The values of `kernel_type`, each with Mercer's name and the keys, which both spell alike.
pub(super) const VECTOR_KERNELS: [(&str, &str, &[&str]); 4] = [
    ("linear", "linear", &[]),
    ("polynomial", "poly", &["degree", "gamma", "coef0"]),
    ("rbf", "rbf", &["gamma"]),
    ("sigmoid", "sigmoid", &["gamma", "coef0"]),
];

/// LIBSVM's decision functions are above zero for the earlier class of a pair, and Mercer's for the
/// later. So either the sign turns, or, of two classes, their order.
#[derive(Clone, Copy)]
pub(super) struct Pairs {
    rule: Rule,
    is_turned: bool,
}

impl Pairs {
    pub fn new(rule: Rule, is_turned: bool) -> Self {
        Self { rule, is_turned }
    }

    /// Turns one program's decision value into the other's.
    pub fn sign(self) -> f64 {
        if self.is_turned { 1.0 } else { -1.0 }
    }

    /// Turns one program's place for a class into the other's.
    pub fn place(self, class: usize) -> usize {
        if self.is_turned { 1 - class } else { class }
    }

    /// For each decision function, its two places in the file's `label`.
    pub fn places(self) -> impl Iterator<Item = (usize, usize)> {
        let sides = (0..self.rule.outputs()).map(move |output| self.rule.sides(output));
        sides.map(|(first, second)| (first.unwrap_or(0), second))
    }
}

/// Which of the coefficients of a support vector of the class `own` counts against `other`.
pub(super) fn column(own: usize, other: usize) -> usize {
    other - usize::from(other > own)
}
