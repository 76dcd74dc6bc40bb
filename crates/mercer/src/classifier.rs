//! Classes and scores for new records.

use std::fmt;

use mercer_gram::{Event, Monitor};

use crate::evaluation::Outcomes;
use crate::predictions::check_finite;
use crate::source::{Labeller, Limit, Stream};
use crate::space::Scorer;
use crate::tally::Tally;
use crate::words::warn;
use crate::{Dataset, Error, Evaluation, Model, Predictions, Result, Source};

/// The most records in a batch of a stream, and the most letters, numbers or scores.
const BATCH: Limit = Limit { records: 1 << 14, values: 1 << 22 };

/// A [`Model`] that is ready to predict, with its support vectors folded into tables where the
/// kernel allows it.
pub struct Classifier<'a> {
    model: &'a Model,
    scorer: Scorer<'a>,
    threshold: Option<f64>,
}

impl<'a> Classifier<'a> {
    pub(crate) fn new(model: &'a Model) -> Result<Self> {
        let scorer = model.scorer()?;
        Ok(Self { model, scorer, threshold: model.threshold() })
    }

    /// With two classes, a record is positive if it scores above `threshold`, instead of 0. With
    /// more, a record whose best score is under it gets no class. In a multi-label model, a
    /// record gets the labels that score above it. This replaces the model's own threshold.
    #[must_use]
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// Predicts records that are in memory.
    pub fn predict(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Predictions<'a>> {
        Tally::run(data, monitor, |tally| self.score(data, true, tally))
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
        Tally::run(data, monitor, |tally| {
            (self.scorer)(data, true, tally, &mut |all| {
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
        drain(self.model, source, monitor, &mut |data, starts_file, monitor| {
            visit(data, &self.score(data, starts_file, monitor)?)
        })
    }

    /// Compares predictions with the classes of records that are in memory.
    pub fn evaluate(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Evaluation> {
        let labels = data.labels().ok_or_else(|| Error::usage("the records have no classes"))?;
        let mut outcomes = Outcomes::default();
        outcomes.add(&self.predict(data, monitor)?);
        outcomes.judge(labels, self.model, self.threshold, monitor)
    }

    /// Compares predictions with the classes of the records in files, which it reads in batches.
    pub fn evaluate_files(&self, source: &Source, monitor: &dyn Monitor) -> Result<Evaluation> {
        let source = source.clone().for_model(self.model);
        // A node's rows, one for each of its labels, may be far apart.
        if source.selects() || self.model.network().is_some() {
            return self.evaluate(&source.read_labelled(true, monitor)?, monitor);
        }
        let (mut labeller, mut outcomes) = (Labeller::new(&source)?, Outcomes::default());
        let mut stream = Stream::new(&source, Some(&mut labeller), monitor)?;
        each_batch(self.model, &mut stream, monitor, &mut |data, starts_file, monitor| {
            outcomes.add(&self.score(data, starts_file, monitor)?);
            Ok(())
        })?;
        stream.refuse_empty_files()?;
        let labelling = labeller.finish(monitor)?;
        if let Some(kept) = &labelling.kept {
            outcomes = outcomes.select(kept, self.model.classes().len());
        }
        outcomes.judge(&labelling.labels, self.model, self.threshold, monitor)
    }

    fn score(
        &self,
        data: &Dataset,
        starts_file: bool,
        monitor: &dyn Monitor,
    ) -> Result<Predictions<'a>> {
        let mut predictions = Predictions::new(self.model, self.threshold);
        (self.scorer)(data, starts_file, monitor, &mut |values| predictions.extend(values, data))?;
        Ok(predictions)
    }
}

impl fmt::Debug for Classifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Classifier")
            .field("model", self.model)
            .field("threshold", &self.threshold)
            .finish_non_exhaustive()
    }
}

/// Works on a batch of records, given whether it is the start of a file.
type Job<'j> = &'j mut dyn FnMut(&Dataset, bool, &dyn Monitor) -> Result<()>;

/// Runs `job` on each batch of the files, which need no classes.
pub(crate) fn drain(
    model: &Model,
    source: &Source,
    monitor: &dyn Monitor,
    job: Job<'_>,
) -> Result<()> {
    let source = source.clone().for_model(model);
    if source.selects() {
        let data = source.read_unlabelled(monitor)?;
        return Tally::run(&data, monitor, |tally| job(&data, true, tally));
    }
    let mut stream = Stream::new(&source, None, monitor)?;
    each_batch(model, &mut stream, monitor, job)?;
    for name in stream.empty_files() {
        warn(monitor, format!("{name} holds no records"))?;
    }
    Ok(())
}

fn each_batch(
    model: &Model,
    stream: &mut Stream<'_, '_>,
    monitor: &dyn Monitor,
    job: Job<'_>,
) -> Result<()> {
    let records = (BATCH.values / model.classes.len()).clamp(1, BATCH.records);
    let mut tally = Tally::new(monitor);
    while let Some(batch) = stream.next_batch(Limit { records, ..BATCH })? {
        tally.next_stage("predicting", batch.progress);
        job(&batch.data, batch.starts_file, &tally)
            .map_err(|error| batch.data.name_record(error))?;
        tally.count(&batch.data);
        tally.report(Event::progress("predicting", 1.0))?;
    }
    tally.flush()
}
