//! Traces as CSV, written and read a line at a time.

use std::io::{self, Read, Write};
use std::str::FromStr;

use csv::{ByteRecord, ReaderBuilder};

use crate::{Hint, Record, State, Trace};

const COLUMNS: [&str; 7] = ["event", "problem", "row", "length", "bytes", "state", "violation"];
const STATES: [(&str, State); 4] = [
    ("free", State::Free),
    ("zero", State::Zero),
    ("bound", State::Bound),
    ("shrunk", State::Shrunk),
];
const MODES: [(&str, bool); 2] = [("shrinking", true), ("no-shrinking", false)];

/// Why a trace cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// The source failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The text is not a whole trace.
    #[error("line {line}: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// The line, from 1.
        line: u64,
        /// What is wrong with it.
        reason: String,
    },
}

/// Writes traces, one after another, under one header.
///
/// ```text
/// event,problem,row,length,bytes,state,violation
/// start,,,270,,shrinking,
/// clear,0,,270,4,,
/// request,0,17,270,,zero,1
/// hint,0,17,,,shrunk,-1
/// shorten,0,,180,,,
/// end,,,,,,
/// ```
///
/// A run lies between `start`, whose `length` is the number of samples, and `end`. The other events
/// are the [`Record`]s. `bytes` is the size of an entry.
///
/// `problem` and `row` count from 0. `state` is `free`, `zero`, `bound` (at C) or `shrunk`, and
/// `violation` is that of the [`Hint`], to three decimals.
#[derive(Debug)]
pub struct TraceWriter<W: Write>(io::BufWriter<W>);

impl<W: Write> TraceWriter<W> {
    /// Writes the header.
    pub fn new(out: W) -> io::Result<Self> {
        let mut out = io::BufWriter::new(out);
        writeln!(out, "{}", COLUMNS.join(","))?;
        Ok(Self(out))
    }

    /// Writes one run, and flushes.
    pub fn write(&mut self, trace: &Trace) -> io::Result<()> {
        let (out, mut problem, mut now) = (&mut self.0, 0, 0);
        writeln!(out, "start,,,{},,{},", trace.samples, name(&MODES, trace.shrinking))?;
        for record in &trace.records {
            match *record {
                Record::Problem { problem: next } => problem = next,
                Record::Clear { length, entry_bytes } => {
                    now = length;
                    writeln!(out, "clear,{problem},,{length},{entry_bytes},,")?;
                }
                Record::Shorten { length } => {
                    now = length;
                    writeln!(out, "shorten,{problem},,{length},,,")?;
                }
                Record::Request { row, hint: Hint { state, violation } } => {
                    let state = name(&STATES, state);
                    writeln!(out, "request,{problem},{row},{now},,{state},{violation}")?;
                }
                Record::Hint { row, hint: Hint { state, violation } } => {
                    writeln!(out, "hint,{problem},{row},,,{},{violation}", name(&STATES, state))?;
                }
            }
        }
        writeln!(out, "end,,,,,,")?;
        out.flush()
    }
}

fn name<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|(_, other)| *other == value).map_or("", |(name, _)| name)
}

/// Reads what a [`TraceWriter`] wrote: an iterator over the runs, which ends at the first error.
///
/// A trace that is cut short, or has a line that does not fit, is refused with that line's number.
/// Lost requests cannot be told.
#[derive(Debug)]
pub struct TraceReader<R> {
    csv: csv::Reader<R>,
    cells: ByteRecord,
    line: u64,
    runs: usize,
    failed: bool,
}

impl<R: Read> TraceReader<R> {
    /// A reader of UTF-8 text.
    pub fn new(text: R) -> Self {
        // With the line feed alone as the terminator, the reader's line numbers also hold for CRLF.
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).terminator(csv::Terminator::Any(b'\n'));
        let csv = builder.from_reader(text);
        Self { csv, cells: ByteRecord::new(), line: 1, runs: 0, failed: false }
    }

    fn run(&mut self) -> Result<Option<Trace>, TraceError> {
        if self.runs == 0 {
            self.header()?;
        }
        if !self.advance()? {
            return if self.runs == 0 { Err(self.damage("there is no run")) } else { Ok(None) };
        }
        if !self.is(0, "start") {
            return Err(self.unexpected(0, "`start`"));
        }
        let trace = Trace::new(self.number(3)?, self.choice(5, &MODES)?);
        let (mut trace, mut problem) = (trace.map_err(|error| self.damage(error))?, 0);
        while self.advance()? {
            if self.is(0, "end") {
                self.runs += 1;
                return Ok(Some(trace));
            }
            let (record, next) = (self.record(trace.length)?, self.number(1)?);
            if std::mem::replace(&mut problem, next) != next {
                trace.push(Record::Problem { problem }).map_err(|error| self.damage(error))?;
            }
            trace.push(record).map_err(|error| self.damage(error))?;
        }
        Err(self.damage("the run has no `end`, so the file was cut short; record it again"))
    }

    fn header(&mut self) -> Result<(), TraceError> {
        if self.advance()? && COLUMNS.iter().enumerate().all(|(at, name)| self.is(at, name)) {
            return Ok(());
        }
        let header = COLUMNS.join(",");
        Err(self.damage(format!("a trace begins with the header `{header}`, with commas")))
    }

    fn record(&self, now: usize) -> Result<Record, TraceError> {
        if self.is(0, "hint") {
            Ok(Record::Hint { row: self.number(2)?, hint: self.hint()? })
        } else if self.is(0, "request") {
            if self.number(3)? != now && now > 0 {
                return Err(self.unexpected(3, &format!("{now}, as last cleared or shortened")));
            }
            Ok(Record::Request { row: self.number(2)?, hint: self.hint()? })
        } else if self.is(0, "shorten") {
            Ok(Record::Shorten { length: self.number(3)? })
        } else if self.is(0, "clear") {
            Ok(Record::Clear { length: self.number(3)?, entry_bytes: self.number(4)? })
        } else {
            Err(self.unexpected(0, "request, hint, shorten, clear or end"))
        }
    }

    fn hint(&self) -> Result<Hint, TraceError> {
        let state = self.choice(5, &STATES)?;
        let violation = self.parse(6).filter(|share| (-1.0..=1.0).contains(share));
        Ok(Hint::new(state, violation.ok_or_else(|| self.unexpected(6, "from -1 to 1"))?))
    }

    /// Moves to the next line that is not empty, if there is one.
    fn advance(&mut self) -> io::Result<bool> {
        while self.csv.read_byte_record(&mut self.cells)? {
            // Empty lines before this one have been counted, and so has its own end, if it has one.
            let first = self.cells.position().map_or(1, csv::Position::line);
            self.line = first.max(self.csv.position().line() - 1);
            if !self.cells.as_slice().trim_ascii().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default().trim_ascii()
    }

    fn is(&self, column: usize, word: &str) -> bool {
        self.cell(column).eq_ignore_ascii_case(word.as_bytes())
    }

    fn parse<T: FromStr>(&self, column: usize) -> Option<T> {
        str::from_utf8(self.cell(column)).ok()?.parse().ok()
    }

    fn number(&self, column: usize) -> Result<usize, TraceError> {
        self.parse(column).ok_or_else(|| self.unexpected(column, "a whole number, 0 or more"))
    }

    fn choice<T: Copy>(&self, column: usize, names: &[(&str, T)]) -> Result<T, TraceError> {
        let found = names.iter().find(|(name, _)| self.is(column, name));
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<&str> = names.iter().map(|&(name, _)| name).collect();
            self.unexpected(column, &format!("one of {}", names.join(", ")))
        })
    }

    fn unexpected(&self, column: usize, expected: &str) -> TraceError {
        let (name, found) = (COLUMNS[column], String::from_utf8_lossy(self.cell(column)));
        self.damage(match &*found {
            "" => format!("the column `{name}` must be {expected}, but is empty"),
            _ => format!("the column `{name}` must be {expected}, not `{found:.40}`"),
        })
    }

    fn damage(&self, reason: impl ToString) -> TraceError {
        TraceError::Damaged { line: self.line, reason: reason.to_string() }
    }
}

impl<R: Read> Iterator for TraceReader<R> {
    type Item = Result<Trace, TraceError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        self.run().inspect_err(|_| self.failed = true).transpose()
    }
}
