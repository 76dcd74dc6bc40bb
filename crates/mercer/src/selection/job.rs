//! What training, cross-validation and search all start from.

use mercer_gram::{Event, Gram, Monitor, Silent};
use mercer_multiclass::{Multiclass, Strategy, Subproblems};
use mercer_select::{CrossValidation, Folds, GramSource, Metric, Targets};
use mercer_solver::{Formulation, NuSvc, Solver, Task};

use super::grams::{Grams, is_fitted};
use super::{Folding, Splits};
use crate::form::misfit;
use crate::kernel::Choice;
use crate::regression::DIGITS;
use crate::space::Nodes;
use crate::{
    ClassWeights, Dataset, Error, KernelSpec, Kind, Labels, Result, Trainer, classes, one_class,
    regression, scaling,
};

/// The settings that concern held-out scores.
#[derive(Clone, Debug, Default)]
pub(crate) struct Judging {
    pub folding: Folding,
    pub metric: Option<Metric>,
    pub probability: bool,
    pub target_precision: Option<f64>,
    pub cut: Option<f64>,
}

impl Judging {
    /// Whether the user asks for something that needs held-out scores.
    pub fn is_needed(&self) -> bool {
        self.probability || self.target_precision.is_some()
    }
}

/// Records and settings that have been checked against each other.
pub(crate) struct Job<'a> {
    pub trainer: &'a Trainer,
    pub data: &'a Dataset,
    /// The classes. A one-class machine has two, and a regression its [`regression::quantiles`].
    pub labels: Labels,
    /// The targets of a regression.
    pub values: Option<Vec<f64>>,
    pub targets: Targets,
    /// The trainer's, with what the data decide of them.
    pub choice: Choice,
    pub formulation: Formulation,
    pub solver: Solver,
    /// The parameters that were taken from the standard deviation of the targets.
    pub(super) rescaled: Vec<&'static str>,
    pub class_weights: Vec<f64>,
    pub strategy: Strategy,
    pub metric: Metric,
}

impl<'a> Job<'a> {
    pub fn new(trainer: &'a Trainer, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Self> {
        trainer.choice.check(data.kind())?;
        let mut formulation = trainer.formulation()?;
        if formulation == Formulation::HardMargin && data.weights.is_some() {
            return Err(misfit("--sample-weights", "", formulation));
        }
        if let Some(p) = trainer.judging.target_precision.filter(|&p| !(p > 0.0 && p <= 1.0)) {
            return Err(Error::usage(format!(
                "--target-precision must be above 0 and at most 1, such as 0.95, not {p}"
            )));
        }
        let (labels, values, targets) = Self::read_labels(trainer, data, monitor)?;
        let choice = scaling::settle(trainer, data, monitor)?;
        let (mut solver, mut rescaled) = (trainer.solver, Vec::new());
        if let Some(values) = &values {
            let unit = regression::Unit::new(values, &targets, data);
            (formulation, rescaled) = unit.fill(formulation, &trainer.form);
            if !trainer.form.has_penalty() {
                solver = solver.or_tolerance(unit.tolerance());
            }
            if !trainer.is_lenient {
                unit.check(formulation)?;
            }
        }
        let (metric, all) = (trainer.judging.metric, Metric::all_for(&targets));
        if trainer.judging.cut.is_some() && (labels.classes().len() > 2 || labels.is_multi_label())
        {
            return Err(Error::usage("--cut applies only to two classes, or to one"));
        }
        if let Some(metric) = metric.filter(|metric| !all.contains(metric)) {
            let names = all.iter().map(Metric::to_string).collect::<Vec<_>>().join(", ");
            let what = if values.is_some() { "regression" } else { "these classes" };
            return Err(Error::usage(format!(
                "--metric {metric} does not apply to {what}; use one of {names}"
            )));
        }
        if data.kind() == Kind::Nodes
            && let Some(unit) = formulation.get("C")
            && !trainer.form.has_penalty()
        {
            let c = regression::short(unit * Nodes::usual_c(&trainer.choice, data)?, DIGITS);
            formulation = formulation.with("C", c).unwrap_or(formulation);
        }
        Ok(Self {
            formulation,
            class_weights: match &trainer.class_weights {
                Some(given) if values.is_none() => {
                    given.resolve(&labels, data.weights.as_deref())?
                }
                _ => vec![1.0; if values.is_some() { 2 } else { labels.classes().len() }],
            },
            strategy: trainer.strategy(data.kind(), &labels)?,
            metric: metric.unwrap_or_else(|| Metric::default_for(&targets)),
            choice,
            solver,
            rescaled,
            trainer,
            data,
            labels,
            values,
            targets,
        })
    }

    /// The records' labels, as the task takes them.
    fn read_labels(
        trainer: &Trainer,
        data: &Dataset,
        monitor: &dyn Monitor,
    ) -> Result<(Labels, Option<Vec<f64>>, Targets)> {
        let positive = trainer.positive_label.as_deref();
        match trainer.choice.task {
            Some(task) if task.is_regression() => {
                let values = regression::for_training(data, trainer.is_lenient, monitor)?;
                let targets = Targets::values(&values)?;
                return Ok((regression::quantiles(&values)?, Some(values), targets));
            }
            Some(Task::OneClass) => {
                if trainer.choice.text.given().any(|(flag, _)| flag == "--top-terms") {
                    return Err(Error::usage("--top-terms does not apply to --task one-class"));
                }
                let labels = one_class::for_training(data, positive, monitor)?;
                let has_outliers = labels.counts()[0] > 0;
                let targets =
                    if has_outliers { labels.targets()? } else { Targets::inliers(data.len()) };
                return Ok((labels, None, targets));
            }
            Some(_) => {}
            None => data.labels().map_or(Ok(()), regression::refuse_as_classes)?,
        }
        let labels = classes::for_training(data, positive, trainer.is_lenient)?;
        monitor.report(Event::Note(&classes::describe(&labels)))?;
        classes::warn_of_doubts(&labels, monitor)?;
        if !trainer.is_lenient {
            classes::check_weights(&labels, data.weights.as_deref())?;
        }
        let targets = labels.targets()?;
        Ok((labels, None, targets))
    }

    /// Whether the folds must each train on two classes.
    pub(super) fn has_classes(&self) -> bool {
        self.values.is_none() && !self.labels.counts().starts_with(&[0])
    }

    /// Whether each record has one of two classes.
    pub fn is_pair(&self) -> bool {
        self.labels.classes().len() == 2 && !self.labels.is_multi_label()
    }

    /// Refuses one class alone, if outliers are `needed`.
    pub fn check_outliers(&self, needed: bool) -> Result<()> {
        if needed && self.formulation.task() == Task::OneClass && !self.has_classes() {
            return Err(Error::usage(
                "with one class, a search, probabilities and a threshold need known outliers; give \
                 some with --positive FILE --negative FILE, or name the class to learn with \
                 --positive-label",
            ));
        }
        Ok(())
    }

    /// The largest ν that ν-SVC can take on all the records, in each fold, and in the folds that
    /// `inner` makes within each.
    pub fn largest_nu(&self, folds: Option<&Folds>, inner: Option<&Splits<'_>>) -> Result<f64> {
        let (mut largest, settings) = (self.subproblems()?.largest_nu(), self.settings(&Silent));
        let Some(folds) = folds else { return Ok(largest) };
        for (splits, fold) in
            inner.iter().flat_map(|own| (0..folds.count()).map(move |at| (own, at)))
        {
            largest = largest.min(settings.largest_nu(&splits.within(folds.training(fold))?)?);
        }
        Ok(largest.min(settings.largest_nu(folds)?))
    }

    /// Refuses a ν above the [largest](Self::largest_nu).
    pub fn check_nu(&self, folds: Option<&Folds>, inner: Option<&Splits<'_>>) -> Result<()> {
        let Formulation::NuSvc { nu, .. } = self.formulation else { return Ok(()) };
        Ok(NuSvc::check_feasible(nu, self.largest_nu(folds, inner)?)?)
    }

    /// The settings of a fit to all the records.
    pub fn machine(&self) -> Multiclass<'_> {
        let machine = Multiclass::new(self.strategy).formulation(self.formulation);
        let machine = machine.class_weights(&self.class_weights);
        self.data.weights.as_deref().map_or(machine, |weights| machine.sample_weights(weights))
    }

    /// The problems of that fit.
    pub fn subproblems(&self) -> Result<Subproblems> {
        self.subproblems_of(self.machine())
    }

    pub fn subproblems_of(&self, machine: Multiclass<'_>) -> Result<Subproblems> {
        let classes = self.labels.classes().len();
        Ok(match (&self.values, self.labels.indices()) {
            (Some(values), _) => machine.subproblems_of_values(values),
            (_, Some(indices)) => machine.subproblems(indices, classes),
            (_, None) => machine.subproblems_of_sets(&self.labels.to_sets(), classes),
        }?)
    }

    pub(super) fn settings<'s>(&'s self, monitor: &'s dyn Monitor) -> CrossValidation<'s> {
        let settings = CrossValidation::new(&self.targets).strategy(self.strategy);
        let settings = settings.solver(self.solver).monitor(monitor);
        let settings = match self.trainer.class_weights {
            _ if self.values.is_some() => settings,
            Some(ClassWeights::Balanced) => settings.balanced(),
            _ => settings.class_weights(&self.class_weights),
        };
        self.data.weights.as_deref().map_or(settings, |weights| settings.sample_weights(weights))
    }

    /// Lends the folds' matrices of the trainer's kernel. `whole` is the matrix of `built`, which
    /// was fitted to all the records; it serves every fold if that fitted nothing.
    pub fn with_source<T>(
        &self,
        (built, whole): (&KernelSpec, &dyn Gram),
        monitor: &dyn Monitor,
        visit: impl FnOnce(&dyn GramSource) -> Result<T>,
    ) -> Result<T> {
        let spec = self.choice.spec.clone().unwrap_or_else(|| built.bare());
        if !is_fitted(&spec, self) {
            return visit(&whole);
        }
        let note = "what the kernel takes from the data is fitted again in each fold";
        monitor.report(Event::Note(note))?;
        visit(&Grams::new(self, vec![spec], monitor)?)
    }
}
