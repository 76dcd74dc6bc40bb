//! What training, cross-validation and search all start from, and what they all end with.

use mercer_gram::{Event, Gram, Monitor, Silent};
use mercer_multiclass::{Calibration, Multiclass, Strategy, Subproblems, probability};
use mercer_select::{CrossValidation, Folds, GramSource, Metric, OutOfFold, Point, Targets};
use mercer_solver::{Formulation, NuSvc, Task};

use super::Folding;
use super::grams::{Grams, is_fitted};
use crate::data::Content;
use crate::form::misfit;
use crate::space::Nodes;
use crate::trainer::check_vectors;
use crate::{
    ClassWeights, Dataset, Error, KernelSpec, Kind, Labels, Result, Trainer, classes, one_class,
    regression,
};

/// The settings that concern held-out scores.
#[derive(Clone, Debug, Default)]
pub(crate) struct Judging {
    pub folding: Folding,
    pub metric: Option<Metric>,
    pub probability: bool,
    pub target_precision: Option<f64>,
}

impl Judging {
    /// Whether a model needs held-out scores.
    pub fn is_needed(&self) -> bool {
        self.probability || self.target_precision.is_some()
    }
}

/// What a model does with its decision values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finish {
    pub calibration: Option<Calibration>,
    pub threshold: Option<f64>,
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
    pub formulation: Formulation,
    pub class_weights: Vec<f64>,
    pub strategy: Strategy,
    pub metric: Metric,
    /// Each record's group, numbered in the order of their names.
    pub groups: Option<Vec<usize>>,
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
        if let Content::Vectors(vectors) = &data.content {
            check_vectors(&trainer.choice, vectors, monitor)?;
        }
        let (metric, all) = (trainer.judging.metric, Metric::all_for(&targets));
        if let Some(metric) = metric.filter(|metric| !all.contains(metric)) {
            let names = all.iter().map(Metric::to_string).collect::<Vec<_>>().join(", ");
            let what = if values.is_some() { "regression" } else { "these classes" };
            return Err(Error::usage(format!(
                "--metric {metric} does not apply to {what}; use one of {names}"
            )));
        }
        if data.kind() == Kind::Nodes
            && formulation.penalty().is_some()
            && !trainer.form.has_penalty()
        {
            let c = Nodes::usual_c(&trainer.choice, data)?;
            formulation = formulation.with("C", c).unwrap_or(formulation);
        }
        let groups: Labels = data.origins.groups.iter().collect();
        Ok(Self {
            formulation,
            class_weights: match values {
                Some(_) => vec![1.0; 2],
                None => trainer.class_weights.resolve(&labels)?,
            },
            strategy: trainer.strategy(data.kind(), &labels)?,
            metric: metric.unwrap_or_else(|| Metric::default_for(&targets)),
            groups: groups.indices().filter(|all| !all.is_empty()).map(Vec::from),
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
            None => data.labels().map_or(Ok(()), |labels| regression::suggest(labels, monitor))?,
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

    /// Judges the parameters of a regression against its targets.
    pub fn check_scale(&self, monitor: &dyn Monitor) -> Result<()> {
        let (Some(values), false) = (&self.values, self.trainer.is_lenient) else { return Ok(()) };
        regression::check_scale(
            (self.formulation, &self.trainer.form),
            (values, self.data),
            monitor,
        )
    }

    /// The largest ν that ν-SVC can take on all the records, in each fold, and in its `inner` folds.
    pub fn largest_nu(&self, folds: Option<&Folds>, inner: bool) -> Result<f64> {
        let whole = self.subproblems()?.largest_nu();
        let Some(folds) = folds else { return Ok(whole) };
        let inner = inner.then(|| self.trainer.judging.folding.inner(self, folds));
        Ok(whole.min(self.settings(&Silent).largest_nu(folds, inner.as_ref())?))
    }

    /// Refuses a ν above the [largest](Self::largest_nu).
    pub fn check_nu(&self, folds: Option<&Folds>, inner: bool) -> Result<()> {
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
        let (machine, classes) = (self.machine(), self.labels.classes().len());
        Ok(match (&self.values, self.labels.indices()) {
            (Some(values), _) => machine.subproblems_of_values(values),
            (_, Some(indices)) => machine.subproblems(indices, classes),
            (_, None) => machine.subproblems_of_sets(&self.labels.to_sets(), classes),
        }?)
    }

    pub(super) fn settings<'s>(&'s self, monitor: &'s dyn Monitor) -> CrossValidation<'s> {
        let settings = CrossValidation::new(&self.targets).strategy(self.strategy);
        let settings = settings.solver(self.trainer.solver).monitor(monitor);
        let settings = match self.trainer.class_weights {
            _ if self.values.is_some() => settings,
            ClassWeights::Balanced => settings.balanced(),
            _ => settings.class_weights(&self.class_weights),
        };
        self.data.weights.as_deref().map_or(settings, |weights| settings.sample_weights(weights))
    }

    /// Cross-validates the trainer's settings. `whole` is the matrix of `built`, which was fitted to
    /// all the records; it serves every fold if that fitted nothing.
    pub fn hold_out(
        &self,
        (built, whole): (&KernelSpec, &dyn Gram),
        folds: &Folds,
        calibrated: bool,
        monitor: &dyn Monitor,
    ) -> Result<OutOfFold> {
        let spec = self.trainer.choice.spec.clone().unwrap_or_else(|| built.bare());
        let grams;
        let source: &dyn GramSource = if is_fitted(&spec, self) {
            let note = "what the kernel takes from the data is fitted again in each fold";
            monitor.report(Event::Note(note))?;
            grams = Grams::new(self, vec![spec], monitor)?;
            &grams
        } else {
            &whole
        };
        let (settings, point) = (self.settings(monitor), Point::new(self.formulation));
        if !calibrated {
            return Ok(settings.run(source, folds, &point)?);
        }
        let inner = self.trainer.judging.folding.inner(self, folds);
        Ok(settings.run_calibrated(source, folds, &point, &inner)?)
    }

    /// Fits the probabilities and the threshold that were asked for, and applies them.
    pub fn finish(&self, held: OutOfFold, monitor: &dyn Monitor) -> Result<(Finish, OutOfFold)> {
        let calibration = self.trainer.judging.probability.then(|| held.calibrate()).transpose()?;
        let held = match &calibration {
            Some(calibration) => held.with_calibration(calibration)?,
            None => held,
        };
        let (threshold, held) = self.fit_threshold(held, monitor)?;
        Ok((Finish { calibration, threshold }, held))
    }

    pub(super) fn fit_threshold(
        &self,
        held: OutOfFold,
        monitor: &dyn Monitor,
    ) -> Result<(Option<f64>, OutOfFold)> {
        let judging = &self.trainer.judging;
        let Some(target) = judging.target_precision else { return Ok((None, held)) };
        let found =
            held.ranking()?.threshold_for_precision(target).map_err(|error| match error {
                mercer_select::Error::Precision { .. } => {
                    let by_votes =
                        self.strategy == Strategy::OneVsOne && self.labels.classes().len() > 2;
                    let advice = match by_votes && !judging.probability {
                        true => "add --probability, as votes are too coarse",
                        false => "find a better model",
                    };
                    Error::data(format!("{error}; lower --target-precision, or {advice}"))
                }
                other => other.into(),
            })?;
        let mut note = format!("threshold: {:.6}", found.value);
        if judging.probability {
            note += &format!(" (probability {:.4})", probability(found.value));
        }
        let counts = found.counts;
        note += &format!(
            ", fitted to the held-out scores, of which {} pass it and {} of those are right",
            counts.predicted, counts.correct
        );
        monitor.report(Event::Note(&note))?;
        Ok((Some(found.value), held.with_threshold(found.value)))
    }
}
