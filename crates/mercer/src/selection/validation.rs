//! How well some settings do on records that they were not fitted to.

use mercer_gram::Monitor;
use mercer_select::{Folds, Metric, OutOfFold, Summary};

use super::Job;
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
    summaries: Vec<(Metric, Summary)>,
    evaluation: Evaluation,
    pub(super) has_probabilities: bool,
}

impl Trainer {
    /// Trains once for each fold, and scores the records that it holds out. The vocabulary, idf,
    /// `gamma=scale`, balanced weights and probabilities are all fitted inside the fold. A
    /// threshold is fitted last, to all the held-out scores, as it is in training.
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
        job.check_scale(monitor)?;
        job.check_outliers(self.judging.is_needed())?;
        Tally::run(data, monitor, |tally| {
            let folds = self.judging.folding.split(&job, tally)?;
            job.check_nu(Some(&folds), self.judging.probability)?;
            let basis = Basis::fit(&self.choice, data, tally)?;
            let (spec, gram) = (basis.space().spec(), self.gram(&job, &basis, tally)?);
            let held = job.hold_out((spec, &*gram), &folds, self.judging.probability, tally)?;
            let (threshold, held) = job.fit_threshold(held, tally)?;
            Validation::new(&job, (spec.clone(), job.formulation), folds, held, threshold)
        })
    }
}

impl Validation {
    pub(super) fn new(
        job: &Job<'_>,
        (kernel, formulation): (KernelSpec, Formulation),
        folds: Folds,
        out_of_fold: OutOfFold,
        threshold: Option<f64>,
    ) -> Result<Self> {
        let mut metrics = Metric::all_for(&job.targets);
        metrics
            .retain(|&own| own != job.metric && (own != Metric::Coverage || threshold.is_some()));
        let summaries = [job.metric].into_iter().chain(metrics);
        let summaries = summaries.map(|metric| Ok((metric, out_of_fold.summary(metric)?)));
        Ok(Self {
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
        self.summaries[0].0
    }

    /// Its mean and spread.
    pub fn summary(&self) -> &Summary {
        &self.summaries[0].1
    }

    /// That metric, and then every other that applies.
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
