//! How the terms of a LIBSVM model correspond to Mercer's.

use mercer_gram::Task;
use mercer_multiclass::Rule;

/// The values of `svm_type`.
pub(crate) const TASKS: [(&str, Task); 5] = [
    ("c_svc", Task::Svc),
    ("nu_svc", Task::NuSvc),
    ("one_class", Task::OneClass),
    ("epsilon_svr", Task::Svr),
    ("nu_svr", Task::NuSvr),
];

/// LIBSVM's decision functions are above zero for the earlier class of a pair, and Mercer's for the
/// later. So either the sign turns, or, of two classes, their order.
#[derive(Clone, Copy)]
pub(crate) struct Pairs {
    pub rule: Rule,
    /// Whether the order of two classes turns, and not the sign.
    pub is_turned: bool,
}

impl Pairs {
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
pub(crate) fn column(own: usize, other: usize) -> usize {
    other - usize::from(other > own)
}
