//! Training and cross-validation, from the records to the result.

use std::borrow::Cow;

use mercer_gram::ProgressOnly;
use mercer_select::{Folds, GramProfile, OutOfFold, Point};

use crate::encode::Fold;
use crate::selection::Splits;
use crate::train::{Choices, Job, Trainer};
use crate::warnings::WarningCollector;
use crate::{Dataset, Error, Kind, Model, Monitor, Result, Silent, Task, Validation};

impl Trainer {
    /// Trains. The monitor hears every value that was chosen, the progress, and warnings that name
    /// the records they concern.
    pub fn fit(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Model> {
        if data.has_lineages() {
            return self.fit_lineages(data, monitor);
        }
        let (trainer, data) = self.useful_fields(data, monitor)?;
        let job = Job::new(&trainer, &data, monitor)?;
        job.check_outliers(self.cv.is_needed())?;
        match job.fit(None, monitor) {
            Err(error)
                if self.is_lenient && self.cv.probability && !matches!(error, Error::Cancelled) =>
            {
                let model = job.fit(Some(job.base_rates()?), monitor)?;
                monitor
                    .warn(&format!("the probabilities are only the classes' shares: {error}"))?;
                Ok(model)
            }
            outcome => outcome,
        }
    }

    /// The records without the fields that would get no weight. If one is left, its model is an
    /// ordinary one of that kind.
    pub(crate) fn useful_fields<'a>(
        &self,
        data: &'a Dataset,
        monitor: &dyn Monitor,
    ) -> Result<(Self, Cow<'a, Dataset>)> {
        if data.kind() != Kind::Fields {
            return Ok((self.clone(), Cow::Borrowed(data)));
        }
        let Job { kernel, targets, .. } = Job::new(self, data, &Silent)?;
        let kept = kernel.useful_fields(&Fold::whole(data, Some(&targets)), monitor);
        let data = data.with_fields(&kept.map_err(|error| error.in_terms_of(data))?);
        Ok((Self { kernel: self.kernel.only_for(&data), ..self.clone() }, Cow::Owned(data)))
    }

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
        job.check_outliers(self.cv.is_needed())?;
        WarningCollector::run(data, monitor, |collector| {
            let splits = Splits::new(&job, collector)?;
            let folds = splits.all(collector)?;
            job.check_nu(Some(&folds), self.cv.probability.then_some(&splits))?;
            let kernel = job.fit_kernel(collector)?;
            let gram = job.gram(&kernel, collector)?;
            let held = job.with_source(&*gram, collector, |source| {
                let run = |folds: &Folds, choices: Choices| {
                    let settings = job.weighted(choices.weights.as_deref(), collector);
                    let point = Point::new(job.formulation);
                    choices.apply(settings.rescale(&job.rescaled).run(source, folds, &point)?)
                };
                if !self.cv.probability && !job.has_open_choices() {
                    return run(&folds, job.given_choices());
                }
                collector.note("each fold chooses as training would, by folds of its own")?;
                OutOfFold::nest(&folds, |fold| {
                    let training = fold.training(0);
                    if !self.cv.probability && !splits.can_split(&training) {
                        return run(fold, job.given_choices());
                    }
                    let inner = splits.within(training)?;
                    run(fold, job.choose(source, &inner, &ProgressOnly(collector))?.0)
                })
            })?;
            let held = job.reach_precision(held, collector)?;
            Validation::new(&job, (kernel.spec().clone(), job.formulation), folds, held, None)
        })
    }

    /// The folds that [`cross_validate`](Self::cross_validate) would use.
    pub fn folds(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Folds> {
        let job = Job::new(self, data, &Silent)?;
        WarningCollector::run(data, monitor, |collector| {
            Splits::new(&job, collector)?.all(collector)
        })
    }

    /// Whether training on these records cross-validates: for probabilities or a target precision,
    /// for a rare class, or for the cut of a one-class model.
    pub fn cross_validates(&self, data: &Dataset) -> Result<bool> {
        let is_open = || Job::new(self, data, &Silent).map(|job| job.has_open_choices());
        Ok(!data.has_lineages() && (self.cv.is_needed() || is_open()?))
    }
}

impl Job<'_> {
    /// Trains on all the records. Choices that are `known` save cross-validating again.
    pub fn fit(&self, known: Option<Choices>, monitor: &dyn Monitor) -> Result<Model> {
        if self.formulation.task() == Task::OneClass && !self.targets.are_inliers() {
            return self.fit_inliers(known, monitor);
        }
        WarningCollector::run(self.data, monitor, |collector| {
            let folds = if known.is_none() { self.folds_to_choose_by(collector)? } else { None };
            self.check_nu(folds.as_ref(), None)?;
            let kernel = self.fit_kernel(collector)?;
            let gram = self.gram(&kernel, collector)?;
            let choices = match &folds {
                Some(folds) => self.choose_for_all(&*gram, folds, collector)?,
                None => known.unwrap_or_else(|| self.given_choices()),
            };
            let settled = self.settled(kernel.spec().clone(), self.formulation, &choices);
            let chosen = settled.options_beyond(self.trainer);
            if !chosen.is_empty() {
                collector.note(&format!("chosen: {chosen}"))?;
            }
            let fit = self.solve(&gram, choices.weights.as_deref(), collector)?;
            // A model is worth having even if its profile overflows.
            let profile = GramProfile::estimate(&gram).ok();
            drop(gram);
            self.model(&kernel, fit, choices, profile)
        })
    }

    /// Learns from the inliers alone, so that no outlier has a say even in the kernel's parameters.
    /// The outliers serve only to fit probabilities and a threshold, unless those are `known`.
    fn fit_inliers(&self, mut known: Option<Choices>, monitor: &dyn Monitor) -> Result<Model> {
        let Job { trainer, data, labels, .. } = self;
        if known.is_none() && trainer.cv.is_needed() {
            known = Some(WarningCollector::run(data, monitor, |collector| {
                let folds = Splits::new(self, collector)?.all(collector)?;
                let kernel = self.fit_kernel(collector)?;
                self.choose_for_all(&*self.gram(&kernel, collector)?, &folds, collector)
            })?);
        }
        let kept = Vec::from_iter((0..data.len()).filter(|&i| labels.of(i) == [1]));
        Job::new(trainer, &data.select(&kept)?, &Silent)?.fit(known, monitor)
    }

    /// The folds, if training needs any. With too few records, no weights or cut are chosen.
    fn folds_to_choose_by(&self, monitor: &dyn Monitor) -> Result<Option<Folds>> {
        let is_asked = self.trainer.cv.is_needed();
        if !is_asked && !self.has_open_choices() {
            return Ok(None);
        }
        let splits = Splits::new(self, monitor)?;
        if !is_asked && !splits.can_split(&Vec::from_iter(0..self.data.len())) {
            monitor.note("too few records or groups to choose weights or a cut by")?;
            return Ok(None);
        }
        splits.all(monitor).map(Some)
    }
}
