//! Regions of a genome, from BED and narrowPeak files.
//!
//! ```
//! use mercer_io::{Input, bed};
//!
//! let text = "track name=peaks\nchr1\t100\t300\tpeak1\t850\t.\t7.5\t-1\t-1\t40\n";
//! let mut reader = bed::Reader::new(Input::new("a.narrowPeak", text.as_bytes())?);
//! let mut peak = bed::Record::default();
//! assert!(reader.read(&mut peak)?);
//! assert_eq!((peak.start, peak.end, peak.summit), (100, 300, Some(140)));
//! # Ok::<(), mercer_io::Error>(())
//! ```

mod layout;

use crate::error::quote;
use crate::lines::Lines;
use crate::number::{parse_cell, position};
use crate::{Input, Result};
use layout::{Layout, stretch};

/// One region. Positions count from 0, and the end is left out.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The chromosome, as typed.
    pub chromosome: String,
    /// The first position.
    pub start: usize,
    /// The position after the last.
    pub end: usize,
    /// Column 4, or nothing if that is absent or `.`.
    pub name: String,
    /// Column 5, if it is a number and the file is plainly BED.
    pub score: Option<f64>,
    /// Whether its strand is `-`.
    pub is_reverse: bool,
    /// The enrichment, in narrowPeak, broadPeak and gappedPeak.
    pub signal: Option<f64>,
    /// In the same formats, −log₁₀ of the p-value, or else of the q-value.
    pub significance: Option<f64>,
    /// The position on the chromosome of a summit, from narrowPeak or SEACR.
    pub summit: Option<usize>,
    /// The line that it is on, from 1.
    pub line: u64,
}

/// A streaming reader of regions. It skips `track`, `browser` and `#` lines, and a row of column names.
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
    layout: Layout,
    /// Whether a header makes the fourth column a length, as MACS and R's GRanges do.
    has_lengths: bool,
}

impl Reader {
    /// Reads `input` as BED, whatever it looks like.
    pub fn new(input: Input) -> Self {
        let head = input.head_text();
        // The last line of the head may be cut short.
        let whole = head.rsplit_once('\n').map_or(&*head, |(whole, _)| whole);
        let mut rows = Vec::from_iter(data_lines(whole).map(cells));
        rows.retain(|row| region(row).is_ok());
        let layout = Layout::prove(&rows, has_ending(&input, |ending| ending.ends_with("peak")));
        Self { lines: input.into_lines(), layout, has_lengths: false }
    }

    /// The name that errors give the file.
    pub fn name(&self) -> &str {
        self.lines.name()
    }

    /// Reads the next region into `record`. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        while self.lines.advance_to_data()? {
            let line = self.lines.line();
            let cells = cells(line);
            if is_setting(line) || cells.iter().all(|cell| cell.is_empty()) {
                continue;
            }
            let names = |at: usize, word: &str| {
                cells.get(at).is_some_and(|cell| cell.to_lowercase().contains(word))
            };
            if cells.get(1).is_some_and(|cell| position(cell).is_none()) && names(1, "start") {
                self.layout.follow(&Vec::from_iter(cells.iter().map(|name| name.to_lowercase())));
                self.has_lengths = names(3, "length") || names(3, "width");
                continue;
            }
            parse(&cells, &self.layout, record).map_err(|reason| self.lines.error(reason))?;
            if self.has_lengths && position(&record.name) == Some(record.end - record.start + 1) {
                return Err(self.lines.error(
                    "the length in column 4 shows that this table counts from 1, but BED counts \
                     from 0; give MACS's narrowPeak file, or take 1 from each start",
                ));
            }
            record.line = self.lines.number();
            return Ok(true);
        }
        Ok(false)
    }
}

/// Whether the first lines are plainly regions, and not some other table with two columns of numbers.
pub fn is_plain(input: &Input) -> bool {
    let is_named = has_ending(input, |ending| ending == "bed" || ending.ends_with("peak"));
    let head = input.head_text();
    let mut lines = data_lines(&head);
    let is_region = |line: &str| {
        region(&cells(line)).is_ok_and(|(chromosome, ..)| is_named || chromosome.starts_with("chr"))
    };
    lines.next().is_some_and(is_region) && lines.next().is_none_or(is_region)
}

fn has_ending(input: &Input, is_wanted: impl Fn(&str) -> bool) -> bool {
    input.name().to_lowercase().split('.').skip(1).any(is_wanted)
}

fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    text.split(['\n', '\r']).filter(move |line| !is_blank(line) && !is_setting(line))
}

fn is_setting(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("track" | "browser"))
}

/// Tabs come first, as a name between them may hold spaces.
fn cells(line: &str) -> Vec<&str> {
    let split = |separator| line.trim().split(separator).map(|c| c.trim().trim_matches('"'));
    let has_positions = |cells: &Vec<&str>| cells.len() >= 3 && !cells[0].contains(' ');
    ['\t', ';', ',']
        .into_iter()
        .map(|separator| split(separator).collect())
        .find(has_positions)
        .unwrap_or_else(|| line.split_whitespace().map(|cell| cell.trim_matches('"')).collect())
}

/// The chromosome, the start and the end.
fn region<'a>(cells: &[&'a str]) -> Result<(&'a str, usize, usize), String> {
    let &[chromosome, start, end, ..] = cells else {
        return Err(format!(
            "expected a chromosome, a start and an end, not {}; give BED or narrowPeak, and begin \
             other lines with `#`",
            quote(&cells.join(" "))
        ));
    };
    let place = |what: &str, text: &str| {
        position(text).ok_or_else(|| {
            format!(
                "the {what} {} is not a whole number from 0; BED has a chromosome, a start and an \
                 end on each line, and other lines begin with `#`",
                quote(text)
            )
        })
    };
    let (start, end) = (place("start", start)?, place("end", end)?);
    if end < start {
        return Err(format!("the end {end} is before the start {start}; swap them"));
    }
    if chromosome.is_empty() || chromosome.contains(char::is_whitespace) {
        return Err(format!("the chromosome {} is not one word", quote(chromosome)));
    }
    Ok((chromosome, start, end))
}

fn parse(cells: &[&str], layout: &Layout, record: &mut Record) -> Result<(), String> {
    let (chromosome, start, end) = region(cells)?;
    let cell = |at: Option<usize>| at.and_then(|at| cells.get(at).copied()).unwrap_or_default();
    let value = |at: Option<usize>| parse_cell(cell(at), b';').ok();
    let offset = cell(layout.summit);
    record.summit = match position(offset) {
        Some(offset) if offset <= end - start => Some(start + offset),
        _ if value(layout.summit).is_none_or(|offset| offset == -1.0) => {
            stretch(cell(layout.crest)).map(|(first, last)| first.midpoint(last))
        }
        _ => {
            return Err(format!(
                "column 10 puts the summit {offset} bases into a peak of {}; it must be an offset \
                 from the start, or -1. If the file is not narrowPeak, keep only its first six columns",
                end - start
            ));
        }
    };
    chromosome.clone_into(&mut record.chromosome);
    if cell(layout.name) == "." { "" } else { cell(layout.name) }.clone_into(&mut record.name);
    (record.start, record.end, record.is_reverse) = (start, end, cell(layout.strand) == "-");
    (record.score, record.signal) = (value(layout.score), value(layout.signal));
    let given = |after: usize| value(layout.signal.map(|at| at + after)).filter(|&own| own >= 0.0);
    record.significance = given(1).or(given(2));
    Ok(())
}
