//! What training, cross-validation and search all start from, and what they all end with.

use mercer_gram::{Event, Gram, Monitor};
use mercer_multiclass::{Calibration, Strategy, probability};
use mercer_select::{CrossValidation, Folds, GramSource, Metric, OutOfFold, Point, Targets};

use super::Folding;
use super::grams::{Grams, is_fitted};
use crate::data::Content;
use crate::space::Nodes;
use crate::trainer::check_vectors;
use crate::{ClassWeights, Dataset, Error, KernelSpec, Labels, Result, Trainer, classes};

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
    pub labels: Labels,
    pub targets: Targets,
    pub c: f64,
    pub class_weights: Vec<f64>,
    pub strategy: Strategy,
    pub metric: Metric,
    /// Each record's group, numbered in the order of their names.
    pub groups: Option<Vec<usize>>,
}

impl<'a> Job<'a> {
    pub fn new(trainer: &'a Trainer, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Self> {
        trainer.choice.check(data.kind())?;
        if let Some(p) = trainer.judging.target_precision.filter(|&p| !(p > 0.0 && p <= 1.0)) {
            return Err(Error::usage(format!(
                "--target-precision must be above 0 and at most 1, such as 0.95, not {p}"
            )));
        }
        let labels = classes::for_training(data, trainer.positive_label.as_deref())?;
        monitor.report(Event::Note(&classes::describe(&labels)))?;
        classes::warn_of_doubts(&labels, monitor)?;
        classes::check_weights(&labels, data.weights.as_deref())?;
        if let Content::Vectors(vectors) = &data.content {
            check_vectors(vectors, monitor)?;
        }
        let targets = labels.targets()?;
        let (metric, all) = (trainer.judging.metric, Metric::all_for(&targets));
        if let Some(metric) = metric.filter(|metric| !all.contains(metric)) {
            let names = all.iter().map(Metric::to_string).collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!(
                "--metric {metric} does not apply to these classes; use one of {names}"
            )));
        }
        let groups: Labels = data.origins.groups.iter().collect();
        Ok(Self {
            c: match (trainer.c, &data.content) {
                (None, Content::Nodes) => Nodes::usual_c(&trainer.choice, data)?,
                (c, _) => c.unwrap_or(1.0),
            },
            class_weights: trainer.class_weights.resolve(&labels)?,
            strategy: trainer.strategy(data.kind(), &labels)?,
            metric: metric.unwrap_or_else(|| Metric::default_for(&targets)),
            groups: groups.indices().filter(|all| !all.is_empty()).map(Vec::from),
            trainer,
            data,
            labels,
            targets,
        })
    }

    pub(super) fn settings<'s>(&'s self, monitor: &'s dyn Monitor) -> CrossValidation<'s> {
        let settings = CrossValidation::new(&self.targets).strategy(self.strategy);
        let settings = settings.solver(self.trainer.solver).monitor(monitor);
        let settings = match self.trainer.class_weights {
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
        let source: &dyn GramSource = if is_fitted(&spec, self.data.kind()) {
            let note = "what the kernel takes from the data is fitted again in each fold";
            monitor.report(Event::Note(note))?;
            grams = Grams::new(self, vec![spec], monitor)?;
            &grams
        } else {
            &whole
        };
        let (settings, point) = (self.settings(monitor), Point::new(self.c));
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
