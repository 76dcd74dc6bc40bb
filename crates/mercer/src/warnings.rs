//! Joins the warnings of several batches and several kernels, and names their records.

use std::mem::take;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, MutexGuard, PoisonError};

use mercer_data::messages::{SHOWN, records, some_of};

use crate::{Dataset, Event, Monitor, Result, Warning, WarningKind};

/// A monitor that holds warnings back until [`flush`](Self::flush), and passes the rest on.
pub(crate) struct WarningCollector<'a> {
    outer: &'a dyn Monitor,
    /// In a stream, the name of the job and the part of it that the batch at hand makes.
    stage: Option<(&'static str, Range<f64>)>,
    entries: Mutex<Vec<Entry>>,
}

struct Entry {
    /// Its samples are those of the batch at hand.
    warning: Warning,
    count: usize,
    names: Vec<String>,
}

impl<'a> WarningCollector<'a> {
    pub fn new(outer: &'a dyn Monitor) -> Self {
        Self { outer, stage: None, entries: Mutex::default() }
    }

    /// From now on, progress moves from where the last batch ended up to `end`.
    pub fn next_stage(&mut self, name: &'static str, end: f64) {
        self.stage = Some((name, self.stage.as_ref().map_or(0.0, |(_, last)| last.end)..end));
    }

    /// Runs `job` on one dataset, with its warnings and errors in terms of the records' names.
    pub fn run<T>(
        data: &Dataset,
        outer: &dyn Monitor,
        job: impl FnOnce(&WarningCollector<'_>) -> Result<T>,
    ) -> Result<T> {
        let collector = WarningCollector::new(outer);
        let result = job(&collector).map_err(|error| error.in_terms_of(data));
        collector.count(data);
        collector.flush()?;
        result
    }

    /// Counts the samples that were warned of since the last call, as records of `batch`.
    pub fn count(&self, batch: &Dataset) {
        for entry in self.entries().iter_mut() {
            let mut samples = take(&mut entry.warning.samples);
            samples.retain(|&index| index < batch.len());
            samples.sort_unstable();
            samples.dedup();
            entry.count += samples.len();
            let named = samples.iter().take(SHOWN - entry.names.len());
            entry.names.extend(named.map(|&index| batch.origins().describe(index)));
        }
    }

    /// The samples, not yet counted, that warnings of this kind concern.
    pub fn concerned(&self, kind: WarningKind) -> Vec<usize> {
        let entries = self.entries();
        let warnings = entries.iter().map(|entry| &entry.warning);
        warnings.filter(|w| w.kind == kind).flat_map(|w| w.samples.iter().copied()).collect()
    }

    /// Sends each warning once.
    pub fn flush(&self) -> Result<()> {
        for Entry { mut warning, count, names } in take(&mut *self.entries()) {
            if count > 0 {
                let (records, names) = (records(count), some_of(names, count));
                warning.message = format!("{}\n  {records}: {names}", warning.message);
            }
            self.outer.report(Event::Warning(&warning))?;
        }
        Ok(())
    }

    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for WarningCollector<'_> {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        match (*event, &self.stage) {
            (Event::Warning(new), _) => {
                let mut entries = self.entries();
                match entries.iter_mut().find(|entry| entry.warning.message == new.message) {
                    Some(entry) => entry.warning.samples.extend(&new.samples),
                    None => {
                        entries.push(Entry { warning: new.clone(), count: 0, names: Vec::new() })
                    }
                }
                ControlFlow::Continue(())
            }
            (Event::Progress(progress), Some((name, Range { start, end }))) => {
                self.outer.event(&Event::progress(name, start + progress.fraction * (end - start)))
            }
            _ => self.outer.event(event),
        }
    }
}
