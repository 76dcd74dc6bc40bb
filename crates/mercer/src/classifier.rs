//! Classes and scores for new records.

use std::fmt;

use mercer_gram::{Event, Monitor, Warning, WarningKind};
use mercer_kernels::Predictor;
use mercer_kernels::string::Sequences;
use sprs::CsMat;

use crate::data::Content;
use crate::evaluation::Outcomes;
use crate::model::Basis;
use crate::source::{Labeller, Limit, Stream};
use crate::tally::Tally;
use crate::{Dataset, Error, Evaluation, Model, Predictions, Result, Source, alphabets};

/// The most records in a batch of a stream, and the most letters, numbers or scores.
const BATCH: Limit = Limit { records: 1 << 14, values: 1 << 22 };

/// A [`Model`] that is ready to predict, with its support vectors folded into tables where the
/// kernel allows it.
pub struct Classifier<'a> {
    model: &'a Model,
    scorer: Scorer<'a>,
    threshold: Option<f64>,
}

enum Scorer<'a> {
    Sequences(Predictor<'a, Sequences>),
    Vectors(Predictor<'a, CsMat<f64>>),
    Precomputed,
}

impl<'a> Classifier<'a> {
    pub(crate) fn new(model: &'a Model) -> Result<Self> {
        let scorer = match &model.basis {
            Basis::Sequences { built, support, .. } => {
                Scorer::Sequences(Predictor::new(&built.kernel, support, &model.expansion)?)
            }
            Basis::Vectors { built, support, .. } => {
                Scorer::Vectors(Predictor::new(&built.kernel, support, &model.expansion)?)
            }
            Basis::Precomputed { .. } => Scorer::Precomputed,
        };
        Ok(Self { model, scorer, threshold: None })
    }

    /// With two classes, a record is positive if it scores above `threshold`, instead of 0. With
    /// more, a record whose best score is under it gets no class.
    #[must_use]
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// Predicts records that are in memory.
    pub fn predict(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Predictions<'a>> {
        Tally::run(data, monitor, |tally| self.score(data, true, tally))
    }

    /// Predicts files of any size in constant memory, and shows each batch of records to `visit`,
    /// in order. The monitor hears each warning once, at the end.
    pub fn predict_files(
        &self,
        source: &Source,
        monitor: &dyn Monitor,
        visit: impl FnMut(&Dataset, &Predictions<'a>) -> Result<()>,
    ) -> Result<()> {
        let source = source.clone().for_model(self.model);
        let mut stream = Stream::new(&source, None, monitor)?;
        self.drain(&mut stream, monitor, visit)?;
        for name in stream.empty_files() {
            let warning = Warning::new(WarningKind::Other, format!("{name} holds no records"));
            monitor.report(Event::Warning(&warning))?;
        }
        Ok(())
    }

    /// Compares predictions with the classes of records that are in memory.
    pub fn evaluate(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Evaluation> {
        let labels = data.labels().ok_or_else(|| Error::usage("the records have no classes"))?;
        let mut outcomes = Outcomes::default();
        outcomes.add(&self.predict(data, monitor)?);
        outcomes.judge(labels, self.model.classes(), monitor)
    }

    /// Compares predictions with the classes of the records in files, which it reads in batches.
    pub fn evaluate_files(&self, source: &Source, monitor: &dyn Monitor) -> Result<Evaluation> {
        let source = source.clone().for_model(self.model);
        let (mut labeller, mut outcomes) = (Labeller::new(&source)?, Outcomes::default());
        let mut stream = Stream::new(&source, Some(&mut labeller), monitor)?;
        self.drain(&mut stream, monitor, |_, predictions| {
            outcomes.add(predictions);
            Ok(())
        })?;
        stream.refuse_empty_files()?;
        outcomes.judge(&labeller.finish(monitor)?, self.model.classes(), monitor)
    }

    fn drain(
        &self,
        stream: &mut Stream<'_, '_>,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Dataset, &Predictions<'a>) -> Result<()>,
    ) -> Result<()> {
        let records = (BATCH.values / self.model.classes.len()).clamp(1, BATCH.records);
        let mut tally = Tally::new(monitor);
        while let Some(batch) = stream.next_batch(Limit { records, ..BATCH })? {
            tally.next_stage("predicting", batch.progress);
            let predictions = self.score(&batch.data, batch.starts_file, &tally);
            let predictions = predictions.map_err(|error| batch.data.name_record(error))?;
            tally.count(&batch.data);
            tally.report(Event::progress("predicting", 1.0))?;
            visit(&batch.data, &predictions)?;
        }
        tally.flush()
    }

    /// A file's alphabet is judged by its start: its last batch may be one odd record.
    fn score(
        &self,
        data: &Dataset,
        starts_file: bool,
        monitor: &dyn Monitor,
    ) -> Result<Predictions<'a>> {
        let model = self.model;
        let mut predictions = Predictions::new(model, self.threshold);
        let mut take = |values: &[f64]| predictions.extend(values, data);
        match (&self.scorer, &model.basis, &data.content) {
            (
                Scorer::Sequences(predictor),
                Basis::Sequences { alphabet, lengths, .. },
                Content::Sequences(x),
            ) => {
                if starts_file {
                    alphabets::check_like(alphabet, x, &data.origins, monitor)?;
                }
                alphabets::check_lengths(lengths, x, monitor)?;
                predictor.for_each_chunk(x, monitor, take)?;
            }
            (Scorer::Vectors(predictor), Basis::Vectors { columns, .. }, Content::Vectors(x)) => {
                let x = x.pack(columns);
                check_features(&x, monitor)?;
                predictor.for_each_chunk(&x, monitor, take)?;
            }
            (
                _,
                Basis::Precomputed { width, support, .. },
                Content::KernelValues { width: found, entries },
            ) => {
                if found != width {
                    return Err(Error::data(format!(
                        "{} has {found} columns, but the model was trained on {width} records; \
                         give a row for each new record and a column for each training record",
                        data.origins.parts()[0].0
                    )));
                }
                let mut values = vec![0.0; model.rule.outputs()];
                for row in entries.chunks(*width) {
                    let row: Vec<f64> = support.iter().map(|&column| row[column]).collect();
                    model.expansion.evaluate(&row, &mut values)?;
                    take(&values)?;
                }
            }
            _ => return Err(model.wrong_kind(data)),
        }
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

impl Model {
    pub(crate) fn wrong_kind(&self, data: &Dataset) -> Error {
        let (file, found, expected) =
            (data.origins.parts()[0].0, data.kind(), self.kernel().kind());
        Error::data(format!("{file} holds {found}, but the model was trained on {expected}"))
    }
}

/// Warns of packed rows whose only entry is the one for features that the model does not have.
fn check_features(x: &CsMat<f64>, monitor: &dyn Monitor) -> Result<()> {
    let rows = x.outer_iterator().enumerate();
    let foreign: Vec<_> =
        rows.filter(|(_, row)| row.indices() == [x.cols() - 1]).map(|(i, _)| i).collect();
    if foreign.is_empty() {
        return Ok(());
    }
    let message =
        "rows that share no feature with the model's support vectors get scores that mean little";
    let warning = Warning::new(WarningKind::UnlikeTraining, message).with_samples(foreign);
    Ok(monitor.report(Event::Warning(&warning))?)
}
