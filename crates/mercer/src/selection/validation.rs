//! How well some settings do on records that they were not fitted to.

use mercer_gram::{Event, Monitor, Silent};
use mercer_select::{Folds, Metric, OutOfFold, Point, Summary};

use super::grams::ProgressOnly;
use super::{Choices, Job, Splits};
use crate::space::Basis;
use crate::tally::Tally;
use crate::{Dataset, Evaluation, Formulation, KernelSpec, Labels, Result, Trainer};

/// The outcome of [cross-validation](Trainer::cross_validate).
#[derive(Clone, Debug)]
pub struct Validation {
    labels: Labels,
    kernel: KernelSpec,
    formulation: Formulation,
    folds: Folds,
    out_of_fold: OutOfFold,
    /// The place in `summaries` of the metric to go by.
    decisive: usize,
    summaries: Vec<(Metric, Summary)>,
    evaluation: Evaluation,
    has_probabilities: bool,
}

impl Trainer {
    /// Trains once for each fold, and scores the records that it holds out. All that training takes
    /// from the data is fitted inside the fold, but for the threshold of a target precision: that is
    /// fitted last, to all the held-out scores, as it is in training.
    ///
    /// ```
    /// use mercer::{Dataset, Silent, Trainer};
    ///
    /// let texts = ["red wine", "white wine", "dry wine", "green tea", "black tea", "mint tea"];
    /// let data = Dataset::from_documents(texts).with_labels(["a", "a", "a", "b", "b", "b"])?;
    /// let validation = Trainer::new().cross_validate(&data, &Silent)?;
    /// assert_eq!(validation.summary().mean, Some(1.0));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn cross_validate(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Validation> {
        let job = Job::new(self, data, monitor)?;
        job.check_outliers(self.judging.is_needed())?;
        Tally::run(data, monitor, |tally| {
            let splits = Splits::new(&job, tally)?;
            let folds = splits.all(tally)?;
            job.check_nu(Some(&folds), self.judging.probability.then_some(&splits))?;
            let basis = Basis::fit(&job.choice, data, tally)?;
            let (spec, gram) = (basis.space().spec(), self.gram(&job, &basis, tally)?);
            let held = job.with_source((spec, &*gram), tally, |source| {
                let run = |folds: &Folds, choices: Choices| {
                    let settings = job.weighted(choices.weights.as_deref(), tally);
                    let point = Point::new(job.formulation);
                    choices.apply(settings.rescale(&job.rescaled).run(source, folds, &point)?)
                };
                if !self.judging.probability && !job.has_open_choices() {
                    return run(&folds, job.given_choices());
                }
                let note = "each fold chooses as training would, by folds of its own";
                tally.report(Event::Note(note))?;
                OutOfFold::nest(&folds, |fold| {
                    let training = fold.training(0);
                    if !self.judging.probability && !splits.can_split(&training) {
                        return run(fold, job.given_choices());
                    }
                    run(
                        fold,
                        job.choose(source, &splits.within(training)?, &ProgressOnly(tally))?.0,
                    )
                })
            })?;
            let threshold = job.reach_precision(&held, tally)?;
            let held = threshold.into_iter().fold(held, OutOfFold::with_threshold);
            Validation::new(&job, (spec.clone(), job.formulation), folds, held, None)
        })
    }

    /// The folds that [`cross_validate`](Self::cross_validate) would use.
    pub fn folds(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Folds> {
        let job = Job::new(self, data, &Silent)?;
        Tally::run(data, monitor, |tally| Splits::new(&job, tally)?.all(tally))
    }

    /// Whether training on these records cross-validates: for probabilities or a target precision,
    /// for a rare class, or for the cut of a one-class model.
    pub fn cross_validates(&self, data: &Dataset) -> Result<bool> {
        Ok(self.judging.is_needed() || Job::new(self, data, &Silent)?.has_open_choices())
    }
}

impl Validation {
    /// `searched` is the metric that chose the settings, if a search did.
    pub(super) fn new(
        job: &Job<'_>,
        (kernel, formulation): (KernelSpec, Formulation),
        folds: Folds,
        out_of_fold: OutOfFold,
        searched: Option<Metric>,
    ) -> Result<Self> {
        let (mut metrics, threshold) = (Metric::all_for(&job.targets), out_of_fold.threshold());
        // Guessing the largest class can reach any accuracy, so that leads only where it is asked for.
        let usual = Some(job.metric).filter(|&own| own != Metric::Accuracy);
        let first = job.trainer.judging.metric.or(usual).unwrap_or(metrics[0]);
        metrics.retain(|&own| own != first && (own != Metric::Coverage || threshold.is_some()));
        metrics.insert(0, first);
        let summaries = metrics.iter().map(|&metric| Ok((metric, out_of_fold.summary(metric)?)));
        Ok(Self {
            decisive: metrics.iter().position(|&own| Some(own) == searched).unwrap_or(0),
            summaries: summaries.collect::<Result<_>>()?,
            evaluation: match job.values {
                Some(_) => Evaluation::of_values(out_of_fold.regression()?),
                None => Evaluation::pooled(&out_of_fold, &job.labels, threshold)?,
            },
            labels: job
                .data
                .labels()
                .filter(|_| job.values.is_some())
                .unwrap_or(&job.labels)
                .clone(),
            has_probabilities: job.trainer.judging.probability,
            kernel,
            formulation,
            folds,
            out_of_fold,
        })
    }

    /// The classes. Of two, the second is the positive one. A regression has none.
    pub fn classes(&self) -> &[String] {
        if self.formulation.task().is_regression() { &[] } else { self.labels.classes() }
    }

    /// Each record's true classes, by their places in [`classes`](Self::classes); in
    /// regression, its [value](Labels::values).
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The kernel. A value that comes from the data was a little different in each fold.
    pub fn kernel(&self) -> &KernelSpec {
        &self.kernel
    }

    /// The problem that was solved, with its C, ν or ε.
    pub fn formulation(&self) -> Formulation {
        self.formulation
    }

    /// Which records were held out together.
    pub fn folds(&self) -> &Folds {
        &self.folds
    }

    /// The prediction for each held-out record.
    pub fn out_of_fold(&self) -> &OutOfFold {
        &self.out_of_fold
    }

    /// The [metric](Trainer::metric) to go by.
    pub fn metric(&self) -> Metric {
        self.summaries[self.decisive].0
    }

    /// Its mean and spread.
    pub fn summary(&self) -> &Summary {
        &self.summaries[self.decisive].1
    }

    /// Every metric that applies, the most telling first.
    pub fn summaries(&self) -> &[(Metric, Summary)] {
        &self.summaries
    }

    /// The held-out predictions of all the folds and repeats, judged together.
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// Whether the scores are log-odds.
    pub fn has_probabilities(&self) -> bool {
        self.has_probabilities
    }

    /// The threshold that reaches the [target precision](Trainer::target_precision).
    pub fn threshold(&self) -> Option<f64> {
        self.evaluation.threshold()
    }
}
