//! What a trained model's own coefficients say of it.

mod advice;
mod figures;
mod profile;

use mercer_gram::{Expansion, check_length};
use mercer_multiclass::Rule;
use mercer_solver::{Loss, Task};

pub use self::advice::Concern;
pub use self::figures::{MachineFigures, SlackCounts, Suspect};
pub use self::profile::GramProfile;
use crate::Result;

/// What is known of a model's training, besides its support vectors. None of it needs the records.
///
/// ```
/// use mercer_gram::Matrix;
/// use mercer_multiclass::{Multiclass, Strategy};
/// use mercer_select::Inspector;
///
/// // The linear kernel of the points 1, 3 and 4 on a line, which gives f(x) = x − 2.
/// let gram = Matrix::new(3, vec![1.0, 3.0, 4.0, 3.0, 9.0, 12.0, 4.0, 12.0, 16.0])?;
/// let fit = Multiclass::new(Strategy::OneVsRest).c(10.0).fit(&gram, &[0, 1, 1], 2)?;
/// let inspector = Inspector::new(fit.rule(), &[1, 2], 3);
/// let diagnosis = inspector.diagnose(fit.expansion(), fit.slacks(), &|_, _| 10.0)?;
/// assert_eq!(diagnosis.machines[0].margin, Some(1.0));
/// assert_eq!((diagnosis.records.on_margin, diagnosis.records.outside), (2, 1));
/// # Ok::<(), mercer_select::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Inspector<'a> {
    rule: Rule,
    task: Task,
    loss: Loss,
    class_sizes: &'a [usize],
    records: usize,
    counterexamples: &'a [usize],
    tolerance: f64,
    profile: Option<GramProfile>,
}

/// The figures of a fit, and the doubts that they raise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// One for each subproblem.
    pub machines: Vec<MachineFigures>,
    /// The support vectors that are at their bound in no subproblem.
    pub free: usize,
    /// The other support vectors.
    pub at_bound: usize,
    /// The training records, each by its largest slack in any subproblem.
    pub records: SlackCounts,
    /// The reasons to doubt the fit.
    pub concerns: Vec<Concern>,
    /// The support vectors that would likely be misclassified had they been left out, the most
    /// likely to be mislabelled first. Their indices are places in the list of support vectors.
    pub suspects: Vec<Suspect>,
}

impl<'a> Inspector<'a> {
    /// Takes the number of training records of each class or label, and in all.
    pub fn new(rule: Rule, class_sizes: &'a [usize], records: usize) -> Self {
        Self {
            rule,
            task: Task::Svc,
            loss: Loss::Hinge,
            class_sizes,
            records,
            counterexamples: &[],
            tolerance: 1e-3,
            profile: None,
        }
    }

    /// Takes the number of records that each label was learnt against, if not all that lack it.
    pub fn counterexamples(self, sizes: &'a [usize]) -> Self {
        Self { counterexamples: sizes, ..self }
    }

    /// The task, if it was not classification. A regression and a one-class machine have no margin
    /// between classes: a record with any slack counts as [misclassified](SlackCounts::misclassified),
    /// being outside the tube or taken for an outlier, and is a suspect by that slack.
    pub fn task(self, task: Task) -> Self {
        Self { task, ..self }
    }

    /// The loss, if it was not the hinge. A squared one has no bound.
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// The solver's tolerance, if it was not 0.001.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Lets it see a near-diagonal matrix and a tiny margin, and rank suspects better.
    pub fn profile(self, profile: GramProfile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Takes a fit's expansion and [slacks](mercer_multiclass::Fit::slacks). `bound` gives the `C`
    /// of a subproblem and a place in the list of support vectors, weights included. A support
    /// vector with a slack is at its bound in any case, so unknown weights matter little.
    pub fn diagnose(
        &self,
        expansion: &Expansion,
        slacks: &[f64],
        bound: &dyn Fn(usize, usize) -> f64,
    ) -> Result<Diagnosis> {
        check_length("the list of class sizes", self.class_sizes.len(), self.rule.classes())?;
        check_length("the list of subproblems", expansion.outputs().len(), self.rule.outputs())?;
        let terms = expansion.outputs().map(|output| output.indices.len()).sum();
        check_length("the list of slacks", slacks.len(), terms)?;
        let (count, has_sides) = (expansion.support_vectors(), self.task.is_classification());
        let has_bound = self.loss == Loss::Hinge;
        let (mut worst, mut bounded) = (vec![0.0_f64; count], vec![false; count]);
        let mut suspects: Vec<_> =
            (0..count).map(|index| Suspect { index, doubt: 0.0, looks_like: None }).collect();
        let (mut machines, mut slacks) = (Vec::new(), slacks.iter());
        for (place, output) in expansion.outputs().enumerate() {
            let (records, free, at_bound) = (self.sides(place), [0; 2], [0; 2]);
            let (mut machine, mut norm) =
                (MachineFigures { margin: None, records, free, at_bound }, 0.0);
            for ((&i, &beta), &slack) in
                output.indices.iter().zip(output.coefficients).zip(&mut slacks)
            {
                let (alpha, side) = (beta.abs(), usize::from(beta > 0.0));
                let is_bounded = has_bound
                    && (slack > 2.0 * self.tolerance || alpha >= bound(place, i) * (1.0 - 1e-9));
                (if is_bounded { &mut machine.at_bound } else { &mut machine.free })[side] += 1;
                (worst[i], bounded[i]) = (worst[i].max(slack), bounded[i] || is_bounded);
                // ‖w‖² = Σ α·y·f(x), as Σβ = 0 cancels the bias. Under a bound, a free vector's
                // slack is only error.
                norm += alpha * if is_bounded || !has_bound { 1.0 - slack } else { 1.0 };
                // An estimate of −y·f(x) with the record left out (after Jaakkola and Haussler 1999).
                let score = slack - 1.0 + alpha * self.profile.map_or(0.0, |gram| gram.variance());
                if !has_sides {
                    suspects[i].doubt = if slack > self.tolerance { slack } else { 0.0 };
                } else if score > suspects[i].doubt {
                    let looks_like = self.other_side(place, side);
                    suspects[i] = Suspect { index: i, doubt: score, looks_like };
                }
            }
            machine.margin = (has_sides && norm > 0.0).then(|| norm.sqrt().recip());
            machines.push(machine);
        }
        let at_bound = bounded.into_iter().filter(|&is| is).count();
        let mut concerns = Concern::find(&machines, self.profile);
        concerns.retain(|&concern| has_sides || concern == Concern::NearDiagonal);
        Ok(Diagnosis {
            concerns,
            machines,
            free: count - at_bound,
            at_bound,
            records: self.count(&worst),
            suspects: Suspect::ranked(suspects.into_iter()),
        })
    }

    fn sides(&self, output: usize) -> [usize; 2] {
        let (negative, positive) = self.rule.sides(output);
        let rest = self.records.saturating_sub(self.class_sizes[positive]);
        let rest = self.counterexamples.get(positive).copied().unwrap_or(rest);
        [negative.map_or(rest, |class| self.class_sizes[class]), self.class_sizes[positive]]
    }

    /// The class across the boundary from a side of a subproblem.
    fn other_side(&self, output: usize, side: usize) -> Option<usize> {
        let (negative, positive) = self.rule.sides(output);
        if side == 0 || self.rule.is_multi_label() {
            return Some(positive);
        }
        negative.or((self.rule.classes() == 2).then_some(0))
    }

    fn count(&self, slacks: &[f64]) -> SlackCounts {
        let outside = self.records.saturating_sub(slacks.len());
        let mut counts = SlackCounts { outside, ..SlackCounts::default() };
        for &slack in slacks {
            *match slack {
                _ if slack <= self.tolerance => &mut counts.on_margin,
                _ if !self.task.is_classification() => &mut counts.misclassified,
                _ if (slack - 1.0).abs() <= self.tolerance => &mut counts.on_boundary,
                ..1.0 => &mut counts.inside,
                _ => &mut counts.misclassified,
            } += 1;
        }
        counts
    }
}
