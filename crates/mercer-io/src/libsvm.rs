//! LIBSVM's sparse format: `label index:value index:value … # comment`.
//!
//! ```
//! use mercer_io::{Input, libsvm};
//!
//! let mut reader = libsvm::Reader::new(Input::new("rows", &b"+1 qid:7 3:0.5 1:2 # note"[..])?);
//! let mut record = libsvm::Record::default();
//! assert!(reader.read(&mut record)?);
//! assert_eq!((record.label(), record.features()), ("+1", &[(1, 2.0), (3, 0.5)][..]));
//! # Ok::<(), mercer_io::Error>(())
//! ```

use std::io::{self, Write};

use crate::error::quote;
use crate::lines::Lines;
use crate::{Error, Input, Result, number};

/// One row. Reading into the same record again reuses its memory.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    label: String,
    features: Vec<(u64, f64)>,
    line: u64,
}

impl Record {
    /// The label as typed, such as `+1`, `1.0` or `1,3`. Empty if the row begins with a feature.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Indices as typed, rising and distinct, with their finite values.
    pub fn features(&self) -> &[(u64, f64)] {
        &self.features
    }

    /// The row's line, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }
}

/// The rows of a precomputed kernel for training, in the order of their `0:row` numbers.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct GramRows {
    /// Each row's number, which is that of its own column, from 1. Some may be left out.
    pub numbers: Vec<usize>,
    /// Each row's label.
    pub labels: Vec<String>,
    /// The number of columns.
    pub width: usize,
    /// The entries, row after row.
    pub entries: Vec<f64>,
}

/// A streaming reader of LIBSVM rows.
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
}

impl Reader {
    /// Reads `input` as LIBSVM rows.
    pub fn new(input: Input) -> Self {
        Self { lines: input.into_lines() }
    }

    /// The name that errors give the file.
    pub fn name(&self) -> &str {
        self.lines.name()
    }

    /// Reads the next row into `record`. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.read_row(record, false)
    }

    /// Reads the next row of a precomputed kernel, `label 0:row 1:K 2:K …`. The record's features
    /// are then exactly the columns 1, 2, …; what follows `0:` is ignored, as in a test file.
    pub fn read_gram_row(&mut self, record: &mut Record) -> Result<bool> {
        if !self.read_row(record, true)? {
            return Ok(false);
        }
        match (1..).zip(&record.features).find(|(column, (index, _))| column != index) {
            None => Ok(true),
            Some((column, _)) => Err(self.lines.error(format!(
                "column {column} is missing; a precomputed kernel lists every value, zeros too"
            ))),
        }
    }

    /// Reads the whole of a training Gram matrix, or any subset of its rows.
    pub fn read_gram(&mut self) -> Result<GramRows> {
        let mut record = Record::default();
        let mut rows = Vec::new();
        while self.read_gram_row(&mut record)? {
            let serial = words(self.lines.line()).find_map(|word| word.strip_prefix("0:"));
            let serial = serial.and_then(|text| number::parse(text).ok()).ok_or_else(|| {
                self.lines.error("a training row of a precomputed kernel needs its number: `0:row`")
            })?;
            let values: Vec<f64> = record.features.iter().map(|&(_, value)| value).collect();
            rows.push((serial, record.line, record.label.clone(), values));
        }
        let width = rows.first().map_or(0, |(.., values)| values.len());
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut all = GramRows { width, ..GramRows::default() };
        for (serial, line, label, values) in rows {
            let number = serial as usize;
            let fault = if values.len() != width {
                format!("has {} columns, but the first has {width}", values.len())
            } else if number as f64 != serial || !(1..=width).contains(&number) {
                format!("has no column of its own among the {width}")
            } else if all.numbers.last() == Some(&number) {
                "appears twice".to_owned()
            } else {
                all.numbers.push(number);
                all.labels.push(label);
                all.entries.extend(values);
                continue;
            };
            let advice = "give rows of one square Gram matrix, each once, numbered from `0:1`";
            return Err(Error::at_line(
                self.name(),
                line,
                format!("row `0:{serial}` {fault}; {advice}"),
            ));
        }
        Ok(all)
    }

    fn read_row(&mut self, record: &mut Record, skip_index_zero: bool) -> Result<bool> {
        if !self.lines.advance_to_data()? {
            return Ok(false);
        }
        record.line = self.lines.number();
        parse_row(self.lines.line(), record, skip_index_zero).map_err(|reason| {
            self.lines.error(format!(
                "{reason}; a LIBSVM row has its parts between spaces: `label 1:0.5 7:-2`"
            ))
        })?;
        Ok(true)
    }
}

/// The words before any comment.
fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_once('#').map_or(line, |(data, _)| data).split_whitespace()
}

/// The index and the value's text, if `word` has the shape of a feature.
pub(crate) fn pair(word: &str) -> Option<(u64, &str)> {
    let colon = word.bytes().position(|byte| byte == b':')?;
    Some((word[..colon].parse().ok()?, &word[colon + 1..]))
}

/// Replaces `label` by that of a row, without the spaces around its commas, and gives the other words.
pub(crate) fn split_label<'a>(
    line: &'a str,
    label: &mut String,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut words = words(line).filter(|word| !word.starts_with("qid:")).peekable();
    // `GO:0008150` is a label, but `-1:2` is a damaged feature.
    let is_label = |word: &str| {
        word.split_once(':').is_none_or(|(before, _)| before.contains(char::is_alphabetic))
    };
    label.clear();
    while let Some(word) = words.next_if(|word| {
        (label.is_empty() || label.ends_with(',') || word.starts_with(',')) && is_label(word)
    }) {
        label.push_str(word);
    }
    words
}

fn parse_row(line: &str, record: &mut Record, skip_index_zero: bool) -> Result<(), String> {
    let Record { label, features, .. } = record;
    features.clear();
    for word in split_label(line, label) {
        match pair(word) {
            Some((0, _)) if skip_index_zero => {}
            Some((index, value)) => features.push((index, number::parse(value)?)),
            None => return Err(format!("{} is not `index:value`", quote(word))),
        }
    }
    features.sort_unstable_by_key(|&(index, _)| index);
    match features.windows(2).find(|two| two[0].0 == two[1].0) {
        Some(two) => Err(format!("index {} appears twice", two[0].0)),
        None => Ok(()),
    }
}

/// A streaming writer of LIBSVM rows.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
}

impl<W: Write> Writer<W> {
    /// Writes to `out`, which should be buffered.
    pub fn new(out: W) -> Self {
        Self { out }
    }

    /// Writes one row. LIBSVM's own tools want indices that rise from 1.
    ///
    /// The format has no quoting, so a space, `#` or `:` in the label becomes `_`.
    pub fn write(
        &mut self,
        label: &str,
        features: impl IntoIterator<Item = (u64, f64)>,
    ) -> io::Result<()> {
        let is_syntax = |c: char| c.is_whitespace() || matches!(c, '#' | ':');
        self.out.write_all(label.replace(is_syntax, "_").as_bytes())?;
        for (index, value) in features {
            write!(self.out, " {index}:")?;
            number::write(&mut self.out, value)?;
        }
        self.out.write_all(b"\n")
    }
}
