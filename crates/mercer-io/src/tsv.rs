//! Tables in which users' text stays text: tab-separated, or as CSV or JSON.
//!
//! ```
//! use mercer_io::{OutputFormat, tsv::Writer};
//!
//! let write = |format| {
//!     let mut table = Writer::with_format(Vec::new(), format).header(["id", "label", "score"]);
//!     table.text("=1,1")?.text("-1")?.number(0.25)?.end_row()?;
//!     table.finish()
//! };
//! assert_eq!(write(OutputFormat::Tsv)?, b"id\tlabel\tscore\n'=1,1\t-1\t0.25\n");
//! assert_eq!(write(OutputFormat::Csv)?, b"id,label,score\n\"'=1,1\",-1,0.25\n");
//! assert_eq!(write(OutputFormat::JsonLines)?, b"{\"id\":\"=1,1\",\"label\":\"-1\",\"score\":0.25}\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod cell;

use std::io::{self, Write};
use std::mem;

use crate::{OutputFormat, number};

/// A streaming writer of cells.
///
/// In JSON a row is an object with the [header](Self::header)'s keys, or an array if there is none.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    format: OutputFormat,
    /// The header of TSV or CSV, until it is written.
    header: Vec<String>,
    /// What comes before each value of a JSON object.
    keys: Vec<String>,
    /// The number of cells in this row so far.
    column: usize,
    has_rows: bool,
}

/// The first cells of many rows, spelt once by [`Writer::prefix`].
#[derive(Debug)]
pub struct Prefix {
    bytes: Vec<u8>,
    columns: usize,
}

impl<W: Write> Writer<W> {
    /// Writes TSV to `out`, which should be buffered. Every row is one line, whatever it holds.
    pub fn new(out: W) -> Self {
        Self::with_format(out, OutputFormat::Tsv)
    }

    /// Writes one of [`OutputFormat::TABLES`], which needs [`finish`](Self::finish). Any other
    /// format, such as BED, gets tabs.
    pub fn with_format(out: W, format: OutputFormat) -> Self {
        Self { out, format, header: Vec::new(), keys: Vec::new(), column: 0, has_rows: false }
    }

    /// Names the columns. Nothing is written before the first row, so that a job that is refused
    /// prints no table. BED and bedGraph have no header.
    #[must_use]
    pub fn header(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        if self.is_json() {
            let key = |(at, name): (usize, String)| {
                format!("{}{}:", if at == 0 { '{' } else { ',' }, serde_json::Value::from(name))
            };
            self.keys = names.enumerate().map(key).collect();
        } else if !matches!(self.format, OutputFormat::Bed | OutputFormat::BedGraph) {
            self.header = names.collect();
        }
        self
    }

    /// Writes a whole row of text.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        for cell in cells {
            self.text(cell.as_ref())?;
        }
        self.end_row()
    }

    /// Writes a cell of text, which JSON holds exactly.
    ///
    /// In TSV and CSV, what a spreadsheet would run as a formula gets a `'` in front; numbers such
    /// as `-1` do not. Control characters are spelled out, as in `\t`, but CSV quotes tabs and line
    /// breaks instead.
    pub fn text(&mut self, text: &str) -> io::Result<&mut Self> {
        self.begin_cell()?;
        match self.format {
            _ if self.is_json() => serde_json::to_writer(&mut self.out, text)?,
            _ if cell::is_plain(text) => self.out.write_all(text.as_bytes())?,
            OutputFormat::Csv => cell::write_csv(&mut self.out, text)?,
            _ => cell::write_tsv(&mut self.out, text)?,
        }
        Ok(self)
    }

    /// Writes several texts in one cell: as an array in JSON, and otherwise joined by `between`.
    pub fn list(&mut self, texts: &[&str], between: &str) -> io::Result<&mut Self> {
        if !self.is_json() {
            return self.text(&texts.join(between));
        }
        self.begin_cell()?;
        serde_json::to_writer(&mut self.out, texts)?;
        Ok(self)
    }

    /// Writes a cell that has no value: `null` in JSON, and otherwise `spelling`, such as `NA`.
    pub fn missing(&mut self, spelling: &str) -> io::Result<&mut Self> {
        self.begin_cell()?;
        let text = if self.is_json() { "null" } else { spelling };
        self.out.write_all(text.as_bytes())?;
        Ok(self)
    }

    /// Writes a number as the shortest text that reads back the same.
    pub fn number(&mut self, value: f64) -> io::Result<&mut Self> {
        self.numeral(value.is_finite(), |out| number::write(out, value))
    }

    /// Writes a number, or `NA`.
    pub fn optional(&mut self, value: Option<f64>) -> io::Result<&mut Self> {
        match value {
            Some(value) => self.number(value),
            None => self.missing("NA"),
        }
    }

    /// Writes a number in single precision, which takes half the digits.
    pub fn single(&mut self, value: f32) -> io::Result<&mut Self> {
        self.numeral(value.is_finite(), |out| number::write(out, value))
    }

    /// Writes a number with a fixed count of decimals.
    pub fn rounded(&mut self, value: f64, decimals: usize) -> io::Result<&mut Self> {
        self.numeral(value.is_finite(), |out| write!(out, "{value:.decimals$}"))
    }

    /// Spells the cells with which many rows will [begin](Self::begin_with).
    pub fn prefix(
        &self,
        write: impl FnOnce(&mut Writer<Vec<u8>>) -> io::Result<()>,
    ) -> io::Result<Prefix> {
        // JSON lines have the same rows as JSON, with nothing before them.
        let format = if self.is_json() { OutputFormat::JsonLines } else { self.format };
        let mut row = Writer { keys: self.keys.clone(), ..Writer::with_format(Vec::new(), format) };
        write(&mut row)?;
        Ok(Prefix { bytes: row.out, columns: row.column })
    }

    /// Begins a row with these cells.
    pub fn begin_with(&mut self, prefix: &Prefix) -> io::Result<&mut Self> {
        self.begin_row()?;
        self.out.write_all(&prefix.bytes)?;
        self.column = prefix.columns;
        Ok(self)
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        if self.is_json() {
            if self.column == 0 {
                self.begin_cell()?;
            }
            self.out.write_all(if self.keys.is_empty() { b"]" } else { b"}" })?;
        }
        self.column = 0;
        if self.format == OutputFormat::Json { Ok(()) } else { self.out.write_all(b"\n") }
    }

    /// Ends the table, which may have no rows, and gives `out` back.
    pub fn finish(mut self) -> io::Result<W> {
        match self.format {
            OutputFormat::Json if self.has_rows => self.out.write_all(b"\n]\n")?,
            OutputFormat::Json => self.out.write_all(b"[]\n")?,
            _ => self.write_header()?,
        }
        Ok(self.out)
    }

    /// Gives `out` back as it is.
    pub fn into_inner(self) -> W {
        self.out
    }

    fn is_json(&self) -> bool {
        matches!(self.format, OutputFormat::Json | OutputFormat::JsonLines)
    }

    fn numeral(
        &mut self,
        is_finite: bool,
        write: impl FnOnce(&mut W) -> io::Result<()>,
    ) -> io::Result<&mut Self> {
        if self.is_json() && !is_finite {
            return self.missing("");
        }
        self.begin_cell()?;
        write(&mut self.out)?;
        Ok(self)
    }

    #[cold]
    fn write_header(&mut self) -> io::Result<()> {
        let names = mem::take(&mut self.header);
        if names.is_empty() { Ok(()) } else { self.row(names) }
    }

    fn begin_row(&mut self) -> io::Result<()> {
        match (self.format, mem::replace(&mut self.has_rows, true)) {
            (OutputFormat::Json, false) => self.out.write_all(b"[\n"),
            (OutputFormat::Json, true) => self.out.write_all(b",\n"),
            (_, false) => self.write_header(),
            (_, true) => Ok(()),
        }
    }

    #[inline]
    fn begin_cell(&mut self) -> io::Result<()> {
        let column = self.column;
        if column == 0 {
            self.begin_row()?;
        }
        self.column = column + 1;
        match self.format {
            _ if self.is_json() => self.write_key(column),
            _ if column == 0 => Ok(()),
            OutputFormat::Csv => self.out.write_all(b","),
            _ => self.out.write_all(b"\t"),
        }
    }

    fn write_key(&mut self, column: usize) -> io::Result<()> {
        let bare = if column == 0 { "[" } else { "," };
        self.out.write_all(self.keys.get(column).map_or(bare, String::as_str).as_bytes())
    }
}
