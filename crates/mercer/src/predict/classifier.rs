//! Classes, scores and numbers for new records.

use std::fmt;

use mercer_kernels::string::Strands;
use mercer_seq::Sequences;

use super::batches::{BatchJob, in_batches};
use super::evaluation::Outcomes;
use super::predictions::check_finite;
use super::{Evaluation, Predictions, each_batch};
use crate::kernel::Scorer;
use crate::warnings::WarningCollector;
use crate::{Alphabet, Dataset, Error, Model, Monitor, Result, Source};

/// A [`Model`] that is ready to predict, with tables or weights in place of its support vectors
/// where the kernel allows it.
pub struct Classifier<'a> {
    pub(super) model: &'a Model,
    pub(super) scorer: Scorer<'a>,
    pub(super) threshold: Option<f64>,
}

impl<'a> Classifier<'a> {
    /// With two classes, a record is positive if it scores above `threshold`, instead of 0. With
    /// more, a record whose best score is under it gets no class. In a multi-label model, a
    /// record gets the labels that score above it. This replaces the model's own threshold.
    #[must_use]
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// Predicts records that are in memory.
    pub fn predict(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Predictions<'a>> {
        WarningCollector::run(data, monitor, |collector| self.score(data, true, collector))
    }

    /// Shows `visit` each record's decision values, one for each output of the model's
    /// [expansion](Model::expansion), before any vote, probability or threshold.
    pub fn decision_values(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        let (outputs, mut records) = (self.model.rule.outputs(), 0..);
        WarningCollector::run(data, monitor, |collector| {
            (self.scorer)(data, true, collector, &mut |all| {
                all.chunks(outputs).zip(&mut records).try_for_each(|(values, record)| {
                    check_finite(values, data, record).and_then(|()| visit(values))
                })
            })
        })
    }

    /// Predicts files of any size in constant memory, and shows each batch of records to `visit`,
    /// in order. The monitor hears each warning once, at the end. A source that leaves records out
    /// is read whole.
    pub fn predict_files(
        &self,
        source: &Source,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Dataset, &Predictions<'a>) -> Result<()>,
    ) -> Result<()> {
        each_batch(self.model, source, monitor, &mut |data, starts_file, monitor| {
            visit(data, &self.score(data, starts_file, monitor)?)
        })
    }

    /// Compares predictions with the classes of records that are in memory.
    pub fn evaluate(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Evaluation> {
        let labels = data.labels().ok_or_else(|| Error::usage("the records have no classes"))?;
        let mut outcomes = Outcomes::new(self.model, self.threshold);
        outcomes.add(&self.predict(data, monitor)?);
        outcomes.judge(labels, monitor)
    }

    /// Compares predictions with the classes of the records in files, which it reads in batches.
    pub fn evaluate_files(&self, source: &Source, monitor: &dyn Monitor) -> Result<Evaluation> {
        let mut outcomes = Outcomes::new(self.model, self.threshold);
        let job: BatchJob<'_> = &mut |data, starts_file, monitor| {
            outcomes.add(&self.score(data, starts_file, monitor)?);
            Ok(())
        };
        let labelling =
            in_batches(self.model, source, Source::read_labelled_batches, monitor, job)?;
        if let Some(kept) = &labelling.kept {
            outcomes = outcomes.select(kept);
        }
        outcomes.judge(&labelling.labels, monitor)
    }

    fn score(
        &self,
        data: &Dataset,
        starts_file: bool,
        monitor: &dyn Monitor,
    ) -> Result<Predictions<'a>> {
        if starts_file && reads_one_strand_of_dna(self.model, data) {
            monitor.warn(
                "the input is DNA, but the model was trained on RNA and reads one strand; if these \
                 sequences may come from either, add the key strands=2 to its kernel and train again",
            )?;
        }
        let mut predictions = Predictions::new(self.model, self.threshold);
        (self.scorer)(data, starts_file, monitor, &mut |values| predictions.extend(values, data))?;
        Ok(predictions)
    }
}

fn reads_one_strand_of_dna(model: &Model, data: &Dataset) -> bool {
    let strands = || model.on_sequences().ok()?.strands();
    let is_dna = |all: &Sequences| {
        let has_t = all.iter().flatten().any(|letter| letter.eq_ignore_ascii_case(&b'T'));
        has_t && Alphabet::detect(all) == Some(Alphabet::dna())
    };
    model.alphabet() == Some(&Alphabet::rna())
        && !model.is_positional()
        && data.sequences().is_some_and(is_dna)
        && strands().is_some_and(|all| !all.contains(&Strands::Two))
}

impl fmt::Debug for Classifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Classifier")
            .field("model", self.model)
            .field("threshold", &self.threshold)
            .finish_non_exhaustive()
    }
}

/// A regression [`Model`] that is ready to predict. For files of any size, use its
/// [`Classifier`], whose scores are the predicted values.
///
/// ```
/// use mercer::{Dataset, Silent, Task, Trainer};
///
/// let sequences = ["AAAAAAAA", "AAAACCCC", "CCCCCCCC"];
/// let data = Dataset::from_sequences(sequences).with_values([0.0, 1.0, 2.0])?;
/// let trainer = Trainer::new().task(Task::Svr).kernel("spectrum:k=1".parse()?).c(10.0);
/// let model = trainer.fit(&data, &Silent)?;
/// let values = model.regressor()?.predict(&Dataset::from_sequences(["ACACACAC"]), &Silent)?;
/// assert!((values[0] - 1.0).abs() <= 0.101); // within epsilon
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Debug)]
pub struct Regressor<'a>(pub(super) Classifier<'a>);

impl Regressor<'_> {
    /// The value of each record; or, with several [`targets`](Model::targets), its values in turn.
    pub fn predict(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        self.0.decision_values(data, monitor, |own| {
            values.extend(own);
            Ok(())
        })?;
        Ok(values)
    }

    /// Compares predictions with the values of records that are in memory.
    pub fn evaluate(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Evaluation> {
        self.0.evaluate(data, monitor)
    }
}
