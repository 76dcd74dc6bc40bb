//! What Mercer chose, as settings that can be given back to it.

use mercer_data::Content;
use mercer_gram::setting::{
    BIAS, CLASS_WEIGHT, CUT, HARD_MARGIN, KERNEL, LOSS, MULTICLASS, SCALE, TASK, TOLERANCE,
};

use super::{Choices, ClassWeights, Job, Trainer, setting_of};
use crate::{Formulation, KernelSpec, Loss, Setting, Solver, Strategy, Task};

impl Job<'_> {
    /// The trainer that leaves nothing open, and makes the model that this job and these choices do.
    pub fn settled(&self, spec: KernelSpec, problem: Formulation, choices: &Choices) -> Trainer {
        let mut trainer = Trainer { solver: self.solver, ..self.trainer.clone() };
        if let Content::Vectors(rows) = self.data.content() {
            trainer = trainer.scale(self.kernel.with_spec(spec.clone()).scaling_for(rows));
        }
        problem.parameters().for_each(|(name, value)| trainer.problem.set(name, value));
        let usual = self.kernel.with_spec(spec.clone()).usual_loss(self.data);
        if matches!(problem, Formulation::Svc { .. }) && [problem.loss(), usual] != [Loss::Hinge; 2]
        {
            trainer = trainer.loss(problem.loss());
        }
        if self.targets.columns().len() > 1 {
            trainer.problem.of_first_column.clone_from(&self.rescaled);
        }
        let has_many_classes = !self.is_pair() && !self.labels.is_multi_label();
        if problem.task().is_classification() && has_many_classes {
            trainer = trainer.multiclass(self.strategy);
        }
        if let Some(weights) = &choices.weights {
            let named = self.labels.classes().iter().cloned().zip(weights.iter().copied());
            let named = named.filter(|own| own.1 != 1.0).collect();
            trainer = trainer.class_weights(ClassWeights::Named(named));
        }
        if choices.cut != 0.0 || problem.task() == Task::OneClass {
            trainer = trainer.cut(choices.cut);
        }
        trainer.kernel(spec)
    }
}

impl Trainer {
    /// The kernel, the scaling, the problem and the cut that are set, as a message
    /// [names settings](mercer_gram::setting).
    pub fn options(&self) -> String {
        self.options_beyond(&Self::new())
    }

    /// Those that `given` does not set.
    pub(crate) fn options_beyond(&self, given: &Self) -> String {
        let is_learnt = given.kernel.spec.as_ref().is_some_and(|spec| spec.is_learnt);
        let mut given = given.each_option();
        given.retain(|own| !(is_learnt && own.0 == KERNEL));
        let is_new = |(setting, _): &(Setting, String)| given.iter().all(|own| own.0 != *setting);
        let write = |(setting, value): (Setting, String)| {
            if value.is_empty() { setting.to_string() } else { setting.to(value) }
        };
        Vec::from_iter(self.each_option().into_iter().filter(is_new).map(write)).join(" ")
    }

    /// Each setting, and its value unless it is a switch.
    #[doc(hidden)]
    pub fn each_option(&self) -> Vec<(Setting, String)> {
        let (Self { kernel, problem, .. }, mut all) = (self, Vec::new());
        let mut add = |setting, value: Option<String>| all.extend(value.map(|own| (setting, own)));
        add(KERNEL, kernel.spec.as_ref().map(KernelSpec::to_string));
        add(SCALE, kernel.scaling.map(|own| own.to_string()));
        let named = kernel.text.values().filter(|(_, value)| value.parse::<bool>().is_err());
        named.for_each(|(setting, value)| add(setting, Some(value)));
        add(TASK, problem.task.filter(|&own| own != Task::Svc).map(|own| own.to_string()));
        for name in
            Formulation::PARAMETERS.iter().filter(|own| !problem.of_first_column.contains(own))
        {
            add(setting_of(name), problem.get(name).map(|own| own.to_string()));
        }
        add(LOSS, problem.loss.map(|own| own.to_string()));
        add(HARD_MARGIN, problem.hard_margin.then(String::new));
        add(BIAS, problem.no_bias.then(|| "false".into()));
        let abbreviation = |own| if own == Strategy::OneVsOne { "ovo" } else { "ovr" };
        add(MULTICLASS, self.strategy.map(abbreviation).map(String::from));
        match &self.class_weights {
            Some(ClassWeights::Balanced) => add(CLASS_WEIGHT, Some("balanced".into())),
            Some(ClassWeights::Named(named)) => {
                for (name, weight) in named {
                    add(CLASS_WEIGHT, Some(format!("{name}={weight}")));
                }
            }
            _ => {}
        }
        add(CUT, self.cv.cut.map(|own| own.to_string()));
        let tolerance = self.solver.get_tolerance();
        add(TOLERANCE, (tolerance != Solver::new().get_tolerance()).then(|| tolerance.to_string()));
        all
    }
}
