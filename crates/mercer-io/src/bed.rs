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

use crate::error::quote;
use crate::lines::Lines;
use crate::{Input, Result, number};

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
    /// Column 5, if it is a number.
    pub score: Option<f64>,
    /// Whether column 6 is `-`.
    pub is_reverse: bool,
    /// Column 7 of narrowPeak and broadPeak: the enrichment.
    pub signal: Option<f64>,
    /// The position of a narrowPeak's summit on the chromosome.
    pub summit: Option<usize>,
    /// The line that it is on, from 1.
    pub line: u64,
}

/// A streaming reader of regions. It skips `track`, `browser` and `#` lines, and a row of column names.
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
    /// False if a header gives the fifth column another meaning.
    has_scores: bool,
    /// Whether a header makes the fourth column a length, as MACS and R's GRanges do.
    has_lengths: bool,
}

impl Reader {
    /// Reads `input` as BED, whatever it looks like.
    pub fn new(input: Input) -> Self {
        Self { lines: input.into_lines(), has_scores: true, has_lengths: false }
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
                self.has_scores = names(4, "score");
                self.has_lengths = names(3, "length") || names(3, "width");
                continue;
            }
            parse(&cells, record).map_err(|reason| self.lines.error(reason))?;
            if self.has_lengths && position(&record.name) == Some(record.end - record.start + 1) {
                return Err(self.lines.error(
                    "the length in column 4 shows that this table counts from 1, but BED counts \
                     from 0; give MACS's narrowPeak file, or take 1 from each start",
                ));
            }
            record.score = record.score.filter(|_| self.has_scores);
            record.line = self.lines.number();
            return Ok(true);
        }
        Ok(false)
    }
}

/// Whether the first lines are plainly regions, and not some other table with two columns of numbers.
pub fn is_plain(input: &Input) -> bool {
    let name = input.name().to_lowercase();
    let is_named = name.split('.').skip(1).any(|part| part == "bed" || part.ends_with("peak"));
    let head = input.head_text();
    let mut lines = head.lines().filter(|line| {
        !(line.trim().is_empty() || line.trim_start().starts_with('#') || is_setting(line))
    });
    let is_region = |line: &str| {
        let mut record = Record::default();
        parse(&cells(line), &mut record).is_ok()
            && (is_named || record.chromosome.starts_with("chr"))
    };
    lines.next().is_some_and(is_region) && lines.next().is_none_or(is_region)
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

/// A whole number, also as R writes it: `1e+05`. A spreadsheet's `1.23E+08` has lost digits.
pub(crate) fn position(text: &str) -> Option<usize> {
    let whole = text.parse::<u64>().ok().or_else(|| {
        let is_exact = text.contains('e') || text.ends_with(".0");
        let value = number::parse(text).ok().filter(|v| is_exact && *v >= 0.0 && v.fract() == 0.0);
        value.map(|value| value as u64)
    });
    usize::try_from(whole.filter(|&value| value < 1 << 48)?).ok()
}

fn parse(cells: &[&str], record: &mut Record) -> Result<(), String> {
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
    let cell = |at: usize| cells.get(at).copied().unwrap_or_default();
    let value = |at: usize| number::parse_cell(cell(at), b';').ok();
    // BED's own columns 7 to 12 describe a gene: its coding part, its colour and its blocks.
    let items = |at: usize| cell(at).split_terminator(',');
    let has_blocks = items(11).next() == Some("0") && position(cell(9)) == Some(items(10).count());
    let is_peak = !has_blocks && cells.len() >= 9;
    let summit = position(cell(9)).filter(|_| is_peak);
    if let Some(offset) = summit.filter(|&offset| offset > end - start) {
        return Err(format!(
            "column 10 puts the summit {offset} bases into a peak of {}; it must be an offset from \
             the start, or -1. If the file is not narrowPeak, keep only its first six columns",
            end - start
        ));
    }
    chromosome.clone_into(&mut record.chromosome);
    if cell(3) == "." { "" } else { cell(3) }.clone_into(&mut record.name);
    (record.start, record.end, record.summit) = (start, end, summit.map(|offset| start + offset));
    (record.score, record.signal) = (value(4), value(6).filter(|_| is_peak));
    record.is_reverse = cell(5) == "-";
    Ok(())
}
