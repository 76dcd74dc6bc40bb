//! Settings as the command's options, so that what Mercer chose can be given back to it.

use mercer_solver::Task;

use crate::data::Content;
use crate::form::flag;
use crate::selection::{Choices, Job};
use crate::{ClassWeights, Formulation, KernelSpec, Strategy, Trainer};

impl Job<'_> {
    /// The trainer that leaves nothing open, and makes the model that this job and these choices do.
    pub fn settled(
        &self,
        spec: KernelSpec,
        formulation: Formulation,
        choices: &Choices,
    ) -> Trainer {
        let mut trainer = Trainer { solver: self.solver, ..self.trainer.clone() };
        if let Content::Vectors(rows) = &self.data.content {
            trainer = trainer.scale(self.choice.scaling_for(rows, Some(&spec)));
        }
        formulation.parameters().for_each(|(name, value)| trainer.form.set(name, value));
        if formulation.task().is_classification()
            && !self.is_pair()
            && !self.labels.is_multi_label()
        {
            trainer = trainer.multiclass(self.strategy);
        }
        if let Some(weights) = &choices.weights {
            let named = self.labels.classes().iter().cloned().zip(weights.iter().copied());
            trainer = trainer
                .class_weights(ClassWeights::Named(named.filter(|own| own.1 != 1.0).collect()));
        }
        if choices.cut != 0.0 || formulation.task() == Task::OneClass {
            trainer = trainer.cut(choices.cut);
        }
        trainer.kernel(spec)
    }
}

impl Trainer {
    /// The options of `mercer train` for the kernel, the scaling, the problem and the cut
    /// that are set.
    pub fn options(&self) -> String {
        self.options_beyond(&Self::new())
    }

    /// Those that `given` does not set.
    pub(crate) fn options_beyond(&self, given: &Self) -> String {
        let given = given.each_option();
        let is_new = |(flag, _): &(String, String)| given.iter().all(|(own, _)| own != flag);
        let spell = |(flag, value): (String, String)| match value.is_empty() {
            true => flag,
            false => format!("{flag} {}", quoted(&value)),
        };
        Vec::from_iter(self.each_option().into_iter().filter(is_new).map(spell)).join(" ")
    }

    /// Each flag, and its value.
    fn each_option(&self) -> Vec<(String, String)> {
        let mut all = Vec::new();
        let mut add =
            |name: &str, value: Option<String>| all.extend(value.map(|own| (flag(name), own)));
        add("kernel", self.choice.spec.as_ref().map(KernelSpec::to_string));
        add("scale", self.choice.scaling.map(|own| own.to_string()));
        add("task", self.choice.task.filter(|&own| own != Task::Svc).map(|own| own.to_string()));
        for name in Formulation::PARAMETERS {
            add(name, self.form.get(name).map(|own| own.to_string()));
        }
        add("hard-margin", self.form.hard_margin.then(String::new));
        add("no-bias", self.form.no_bias.then(String::new));
        add(
            "multiclass",
            self.strategy.map(|own| if own == Strategy::OneVsOne { "ovo" } else { "ovr" }.into()),
        );
        match &self.class_weights {
            Some(ClassWeights::Balanced) => add("class-weight", Some("balanced".into())),
            Some(ClassWeights::Named(named)) => {
                named
                    .iter()
                    .for_each(|(name, own)| add("class-weight", Some(format!("{name}={own}"))));
            }
            _ => {}
        }
        add("cut", self.judging.cut.map(|own| own.to_string()));
        let tolerance = Some(self.solver.get_tolerance());
        add(
            "tolerance",
            tolerance
                .filter(|&own| own != Self::new().solver.get_tolerance())
                .map(|own| own.to_string()),
        );
        all
    }
}

/// One word, as a POSIX shell takes it.
fn quoted(text: &str) -> String {
    match text.chars().all(|c| c.is_alphanumeric() || "+,-./:=_".contains(c)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
