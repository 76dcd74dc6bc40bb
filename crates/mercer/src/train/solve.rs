//! One fit to all the records: the kernel, its matrix, the dual solution and the model.

use mercer_data::messages::{excerpt, short, some_of};
use mercer_gram::setting::{MULTICLASS, TOLERANCE};
use mercer_gram::statistics::spread;
use mercer_gram::{Expansion, Gram, Monitor, Task, WarningKind};
use mercer_multiclass::{Calibration, Fit, Rule, Strategy};
use mercer_select::GramProfile;

use super::Job;
use super::classes::check_words;
use super::one_class::check_plane;
use crate::encode::Fold;
use crate::kernel::FittedKernel;
use crate::model::{DIRECTIONS, TYPICAL};
use crate::warnings::WarningCollector;
use crate::{Error, Formulation, Model, Result, Training};

/// What held-out scores choose for a model, or else what the user gave.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    /// The class weights, if the user left them open and some class is rare.
    pub weights: Option<Vec<f64>>,
    /// What is taken off the bias.
    pub cut: f64,
    pub calibration: Option<Calibration>,
    pub threshold: Option<f64>,
}

impl<'a> Job<'a> {
    pub fn fit_kernel(&self, monitor: &dyn Monitor) -> Result<FittedKernel> {
        self.kernel.fit(&Fold::whole(self.data, Some(&self.targets)), monitor)
    }

    /// The matrix of all the records, if there is something in it to learn from.
    pub fn gram(
        &self,
        kernel: &'a FittedKernel,
        collector: &WarningCollector<'_>,
    ) -> Result<Box<dyn Gram + 'a>> {
        let gram = kernel.gram(self.data, collector)?;
        let wordless = collector.concerned(WarningKind::NoFeatures);
        check_words(&self.labels, &wordless, self.data.kind(), self.formulation.task())?;
        // The kernel's warnings should not have to wait for the solver.
        collector.count(self.data);
        collector.flush()?;
        Ok(gram)
    }

    /// Solves the dual problems. `chosen` replaces the job's class weights.
    pub fn solve(
        &self,
        gram: &dyn Gram,
        chosen: Option<&[f64]>,
        monitor: &dyn Monitor,
    ) -> Result<Fit> {
        let &Self { ref labels, ref targets, strategy, formulation, .. } = self;
        let class_weights = chosen.unwrap_or(&self.class_weights);
        let classes = labels.classes();
        let mut note = formulation.to_string().replace('=', " = ");
        if formulation.task() != Task::Svc {
            note = format!("{}, {note}", formulation.task());
        }
        if targets.columns().len() > 1 && !self.rescaled.is_empty() {
            note += &format!(
                " for `{}`; the others' follow their own deviations",
                excerpt(&classes[0])
            );
        } else if labels.is_multi_label() || (targets.has_classes() && classes.len() > 2) {
            note += &format!(", {strategy}");
        }
        if targets.counterexamples().is_some() {
            note += &format!(
                ", each against its own negatives ({} adds the other records)",
                MULTICLASS.to("ovr")
            );
        }
        if self.trainer.has_class_weights() {
            let weights =
                classes.iter().zip(class_weights).map(|(name, w)| format!("`{name}` {w:.4}"));
            note += &format!(", class weights {}", some_of(weights, classes.len()));
        }
        monitor.note(&note)?;

        let machine = self.machine(class_weights).solver(self.solver).monitor(monitor);
        let fit = match self.trainer.is_lenient || targets.numbers().is_some() {
            true => machine.fit_subproblems(gram, &self.subproblems(class_weights)?),
            false => machine.fit_targets(gram, targets),
        };
        let fit = fit.map_err(|error| name_sides(error.into(), strategy, classes))?;
        if let (Formulation::NuSvr { .. }, Some(epsilon)) = (formulation, fit.epsilon()) {
            monitor.note(&format!("this nu gives epsilon = {}", short(epsilon, 6)))?;
        }
        // At β = 0 the violation is 2, so a tolerance of that much is met before the first step.
        let may_be_constant = self.trainer.is_lenient || formulation.task() == Task::NuSvr;
        if fit.converged() && fit.support_vectors().is_empty() && !may_be_constant {
            return Err(Error::usage(format!(
                "the tolerance is so large that nothing is learnt; give a {TOLERANCE} well below 2, \
                 such as 0.001"
            )));
        }
        Ok(fit)
    }

    /// The model of a solution, which keeps only the support vectors, or only their sums.
    pub fn model(
        &self,
        kernel: &FittedKernel,
        fit: Fit,
        choices: Choices,
        profile: Option<GramProfile>,
    ) -> Result<Model> {
        let (Self { trainer, data, labels, .. }, task) = (self, self.formulation.task());
        let support = fit.support_vectors();
        if task == Task::OneClass && !trainer.is_lenient {
            check_plane(fit.expansion(), self.solver.get_tolerance())?;
        }
        let some = Vec::from_iter(spread(0..support.len(), TYPICAL).map(|at| support[at]));
        let Choices { weights, cut, calibration, threshold } = choices;
        let (classes, class_sizes) = match labels.classes() {
            [] => (DIRECTIONS.map(String::from).into(), vec![0; 2]),
            names => (names.to_vec(), labels.counts()),
        };
        Ok(Model {
            roles: data.origins().roles.clone(),
            kernel: kernel.for_model((support, fit.expansion()), &|| Ok(data.select(&some)?))?,
            calibration,
            threshold,
            lineages: None,
            estimator: None,
            rule: fit.rule(),
            task,
            classes,
            ids: support.iter().map(|&record| &data.origins().ids[record]).collect(),
            labels: match labels.indices().filter(|_| !fit.rule().is_multi_label()) {
                _ if task.is_regression() && !fit.rule().is_multi_label() => {
                    let all = fit.expansion().outputs().flat_map(|output| output.coefficients);
                    all.map(|&beta| usize::from(beta > 0.0)).collect()
                }
                Some(indices) => support.iter().map(|&record| indices[record]).collect(),
                None => Vec::new(),
            },
            slacks: fit.slacks().to_vec(),
            iterations: Some(fit.iterations().to_vec()),
            training: Some(Training {
                records: data.len(),
                class_sizes,
                counterexamples: self.targets.counterexamples().map_or(Vec::new(), |all| {
                    all.sizes(None).0.into_iter().map(|size| size as usize).collect()
                }),
                formulation: self.formulation,
                epsilon: fit.epsilon(),
                cut,
                class_weights: weights.unwrap_or_else(|| self.class_weights.clone()),
                objective: fit.objective(),
                converged: fit.converged(),
                tolerance: Some(self.solver.get_tolerance()),
                profile,
            }),
            expansion: less_cut(fit.into_expansion(), cut)?,
        })
    }
}

fn less_cut(expansion: Expansion, cut: f64) -> Result<Expansion> {
    if cut == 0.0 {
        return Ok(expansion);
    }
    let mut moved = Expansion::new(expansion.support_vectors());
    for output in expansion.outputs() {
        let terms = output.indices.iter().copied().zip(output.coefficients.iter().copied());
        moved.push(terms, output.bias - cut)?;
    }
    Ok(moved)
}

/// Says which of several subproblems has no margin.
fn name_sides(error: Error, strategy: Strategy, classes: &[String]) -> Error {
    match (&error, Rule::new(strategy, classes.len())) {
        (&Error::Gram(mercer_gram::Error::Inseparable { problem, .. }), Ok(rule))
            if rule.outputs() > 1 =>
        {
            let name = |class: usize| format!("`{}`", excerpt(&classes[class]));
            let (negative, positive) = rule.sides(problem);
            let other = negative.map_or_else(|| "the rest".into(), name);
            Error::data(format!("{} against {other}: {error}", name(positive)))
        }
        _ => error,
    }
}
