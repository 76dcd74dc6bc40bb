//! All that a solver told its cache.

mod file;

use mercer_gram::{Error, Result};

pub use self::file::{TraceError, TraceReader, TraceWriter};
use crate::{Hint, State};

const MAX_SAMPLES: usize = 10_000_000;
/// So many records take 2.4 GB.
const MAX_RECORDS: usize = 100_000_000;

/// One call of a solver to its [`RowCache`](crate::RowCache).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Record {
    /// What follows belongs to another binary problem.
    Problem {
        /// Its number. A trace begins with problem 0.
        problem: usize,
    },
    /// The columns have changed, so that no row is of use any more.
    Clear {
        /// The entries in a row from now on.
        length: usize,
        /// The bytes of an entry: 4 or 8.
        entry_bytes: usize,
    },
    /// Columns have been set aside.
    Shorten {
        /// The entries in a row from now on.
        length: usize,
    },
    /// The solver needs a row.
    Request {
        /// The index of its sample.
        row: usize,
        /// Its variable, before the step.
        hint: Hint,
    },
    /// The state of a row's variable has changed.
    Hint {
        /// The index of its sample.
        row: usize,
        /// The variable, after the change.
        hint: Hint,
    },
}

/// The records of one run of a solver, over all its binary problems.
///
/// The solver never looks at its cache to choose a step, so one trace serves every policy and
/// budget. It may have ten million samples and a hundred million records.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    samples: usize,
    shrinking: bool,
    records: Vec<Record>,
    requests: usize,
    /// The length of a row after the last record.
    length: usize,
    /// The bytes of the longest row.
    pub(crate) longest: u64,
}

impl Trace {
    /// An empty trace, for a Gram matrix of so many samples and a solver with or without shrinking.
    pub fn new(samples: usize, shrinking: bool) -> Result<Self> {
        if samples > MAX_SAMPLES {
            let limit = format!("a trace may have {MAX_SAMPLES} samples, not {samples}");
            return Err(Error::Limit(limit));
        }
        Ok(Self { samples, shrinking, records: Vec::new(), requests: 0, length: 0, longest: 0 })
    }

    /// Adds a record, if it can follow the others.
    pub fn push(&mut self, record: Record) -> Result<()> {
        if self.records.len() == MAX_RECORDS {
            let limit = format!("a trace may have {MAX_RECORDS} records; study a smaller problem");
            return Err(Error::Limit(limit));
        }
        if let Some(fault) = self.fault(record) {
            return Err(Error::Shape(fault));
        }
        match record {
            Record::Clear { length, entry_bytes } => {
                self.length = length;
                self.longest = self.longest.max((length * entry_bytes) as u64);
            }
            Record::Shorten { length } => self.length = length,
            Record::Request { .. } => self.requests += 1,
            Record::Problem { .. } | Record::Hint { .. } => {}
        }
        self.records.push(record);
        Ok(())
    }

    /// The size of the Gram matrix.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// Whether the solver was allowed to shrink.
    pub fn shrinking(&self) -> bool {
        self.shrinking
    }

    /// The records, in order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// How many of the records are requests.
    pub fn requests(&self) -> usize {
        self.requests
    }

    fn fault(&self, record: Record) -> Option<String> {
        let Self { samples, length: now, .. } = *self;
        Some(match record {
            Record::Clear { entry_bytes, .. } if !matches!(entry_bytes, 4 | 8) => {
                format!("an entry takes 4 or 8 bytes, not {entry_bytes}")
            }
            // Regression has two variables for each sample.
            Record::Clear { length, .. } if length > 2 * MAX_SAMPLES => {
                format!("a row may have {} entries, not {length}", 2 * MAX_SAMPLES)
            }
            Record::Shorten { length } if length > now => {
                format!("rows of {now} entries cannot be shortened to {length}")
            }
            Record::Request { row, .. } | Record::Hint { row, .. } if row >= samples => {
                format!("row {row} is out of range for {samples} samples")
            }
            Record::Request { row, .. } if now == 0 => {
                format!("row {row} is requested before a `clear` has given rows a length")
            }
            Record::Request { row, hint } if hint.state == State::Shrunk => {
                format!("row {row} is requested, but is shrunk")
            }
            _ => return None,
        })
    }
}
