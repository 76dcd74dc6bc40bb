//! How a model was trained, in a model file.

use mercer_select::GramProfile;
use serde::{Deserialize, Serialize};

use super::arrays::{Floats, Integers, misfit, require};
use crate::{Formulation, Loss, Result, Task, Training};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTraining {
    /// Absent where it is the sum of the class sizes.
    records: Option<usize>,
    class_sizes: Integers,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexamples: Option<Integers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    c: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lambda: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nu: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    epsilon: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loss: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hard_margin: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_bias: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<f64>,
    class_weights: Floats,
    objective: f64,
    converged: bool,
    tolerance: Option<f64>,
    /// The variance and the overlap.
    profile: Option<(f64, f64)>,
}

impl StoredTraining {
    pub fn new(training: &Training) -> Self {
        Self {
            records: Some(training.records),
            class_sizes: Integers::new(&training.class_sizes),
            counterexamples: (!training.counterexamples.is_empty())
                .then(|| Integers::new(&training.counterexamples)),
            c: training.c(),
            lambda: training.formulation.get("lambda"),
            nu: training.formulation.get("nu"),
            epsilon: training.epsilon,
            loss: Some(training.formulation.loss())
                .filter(|&own| own != Loss::Hinge)
                .map(|own| own.to_string()),
            hard_margin: (training.formulation == Formulation::HardMargin).then_some(true),
            no_bias: (!training.formulation.has_bias()).then_some(true),
            cut: Some(training.cut).filter(|&cut| cut != 0.0),
            class_weights: Floats::new(&training.class_weights),
            objective: training.objective,
            converged: training.converged,
            tolerance: training.tolerance,
            profile: training.profile.map(|gram| (gram.variance(), gram.overlap())),
        }
    }

    pub fn into_training(self, task: Task, classes: usize) -> Result<Training> {
        let formulation = self.formulation(task).ok_or_else(|| misfit("task and parameters"))?;
        let profile = self.profile.map(|(variance, overlap)| GramProfile::new(variance, overlap));
        let profile = profile.transpose()?;
        let class_sizes = self.class_sizes.below(usize::MAX / classes)?;
        let class_weights = self.class_weights.values()?;
        let lengths = [class_sizes.len(), class_weights.len()];
        require(lengths == [classes; 2], "class sizes and weights")?;
        Ok(Training {
            records: self.records.unwrap_or_else(|| class_sizes.iter().sum()),
            class_sizes,
            counterexamples: self
                .counterexamples
                .map_or(Ok(Vec::new()), |all| all.below(usize::MAX / classes))?,
            formulation,
            epsilon: self.epsilon,
            cut: self.cut.unwrap_or(0.0),
            class_weights,
            objective: self.objective,
            converged: self.converged,
            tolerance: self.tolerance,
            profile,
        })
    }

    /// `None` unless it holds just the parameters that the task has.
    fn formulation(&self, task: Task) -> Option<Formulation> {
        let is_hard = self.hard_margin == Some(true);
        let mut formulation =
            if is_hard { Formulation::HardMargin } else { Formulation::new(task) };
        if self.no_bias == Some(true) {
            formulation = formulation.without_bias()?;
        }
        if let Some(loss) = &self.loss {
            formulation = formulation.with_loss(loss.parse().ok()?)?;
        }
        let values = [self.c, self.lambda, self.nu, self.epsilon.filter(|_| task != Task::NuSvr)];
        let stored = Formulation::PARAMETERS.iter().copied().zip(values);
        let stored = Vec::from_iter(stored.filter_map(|(name, value)| Some((name, value?))));
        for &(name, value) in &stored {
            formulation = formulation.with(name, value)?;
        }
        (formulation.task() == task && formulation.parameters().eq(stored)).then_some(formulation)
    }
}
