//! Files of any size, a batch of records at a time.

use mercer_data::Batch;

use crate::warnings::WarningCollector;
use crate::{Dataset, Event, Model, Monitor, Result, Source};

/// The most records in a batch, and the most scores.
const MOST_RECORDS: usize = 1 << 14;
const MOST_SCORES: usize = 1 << 22;

/// Works on a batch of records, given whether it is the start of a file.
pub(super) type BatchJob<'j> = &'j mut dyn FnMut(&Dataset, bool, &dyn Monitor) -> Result<()>;

/// [`Source::read_batches`], or its twin that also reads labels.
type Read<T> = fn(&Source, usize, &dyn Monitor, &mut dyn FnMut(&Batch) -> Result<()>) -> Result<T>;

/// Runs `job` on each batch of new records for the model, which need no classes.
pub(crate) fn each_batch(
    model: &Model,
    source: &Source,
    monitor: &dyn Monitor,
    job: BatchJob<'_>,
) -> Result<()> {
    in_batches(model, source, Source::read_batches, monitor, job)
}

/// Runs `job` on each batch that `read` gives. The monitor hears each of the job's warnings once,
/// at the end.
pub(super) fn in_batches<T>(
    model: &Model,
    source: &Source,
    read: Read<T>,
    monitor: &dyn Monitor,
    job: BatchJob<'_>,
) -> Result<T> {
    // A read is scored for only a few of the taxa.
    let scores = if model.lineages().is_some() { 1 } else { model.classes.len() };
    let records = (MOST_SCORES / scores).clamp(1, MOST_RECORDS);
    let mut collector = WarningCollector::new(monitor);
    let result = read(&source.clone().for_model(model), records, monitor, &mut |batch| {
        collector.next_stage("predicting", batch.progress);
        job(&batch.data, batch.starts_file, &collector)
            .map_err(|error| error.in_terms_of(&batch.data))?;
        collector.count(&batch.data);
        Ok(collector.report(Event::progress("predicting", 1.0))?)
    })?;
    collector.flush().map(|()| result)
}
