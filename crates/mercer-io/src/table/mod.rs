//! Tables: cells between commas, tabs or semicolons, and `.xlsx` workbooks.
//!
//! ```
//! use mercer_io::{Input, table};
//!
//! let input = Input::new("mail.csv", &b"Run 7\nText;Label\n\"Hi;\nall\";ham\n"[..])?;
//! let mut reader = table::Reader::with_hints(input, &table::Hints::new().names(["text"]))?;
//! assert_eq!(reader.header().unwrap().cells().collect::<Vec<_>>(), ["Text", "Label"]);
//! let mut row = table::Row::default();
//! assert!(reader.read(&mut row)?);
//! assert_eq!((row.cell(0), row.cell(1), row.line()), ("Hi;\nall", "ham", 3));
//! # Ok::<(), mercer_io::Error>(())
//! ```

mod amount;
mod comments;
mod date;
mod hints;
mod notation;
mod row;
mod shape;
mod split;
mod workbook;

use std::collections::VecDeque;

pub use hints::{Hints, plain_name, same_name};
pub use notation::{Locale, Notation, is_quantity};
pub use row::Row;
pub use shape::SAMPLE_ROWS;
use shape::Shape;
use split::Splitter;
pub use workbook::Sheets;

pub use crate::missing::is_missing;
pub use crate::number::is_number;
use crate::{Error, Input, Result};

/// A streaming reader of rows. Titles, empty rows and repeats of the header are skipped.
///
/// Where no [`Hints`] show a header, the first row is one if it is made of names that stand out from
/// the numbers or the recurring values below. A workbook is read whole.
#[derive(Debug)]
pub struct Reader {
    name: String,
    sheets: Option<Sheets>,
    shape: Shape,
    ahead: VecDeque<Row>,
    /// The rest of a table in text.
    rest: Option<Splitter>,
    /// Whether rows may differ in width.
    is_ragged: bool,
}

impl Reader {
    /// Reads a table of which nothing is known.
    pub fn new(input: Input) -> Result<Self> {
        Self::with_hints(input, &Hints::new())
    }

    /// Reads the first rows ahead, to find the separator and the header.
    pub fn with_hints(input: Input, hints: &Hints) -> Result<Self> {
        let name = input.name().to_owned();
        let (sheets, shape, mut ahead, rest) = if input.is_zip() {
            let (sheets, shape, rows) = workbook::read(input, hints)?;
            (Some(sheets), shape, VecDeque::from(rows), None)
        } else {
            let (splitter, shape, rows) = Splitter::new(input.into_lines(), hints)?;
            (None, shape, VecDeque::from(rows), Some(splitter))
        };
        ahead.drain(..shape.skipped);
        // A workbook stores no empty cells, and its cells cannot slip into the wrong column.
        let is_ragged = rest.as_ref().is_none_or(|rest| {
            hints.is_record.is_some() && (shape.header.is_none() || rest.dialect.separator == '\t')
        });
        Ok(Self { name, sheets, shape, ahead, rest, is_ragged })
    }

    /// The sheets of a workbook. That which is read is the one that its [path](Input::open) names, or
    /// else the first that the hints fit best.
    pub fn sheets(&self) -> Option<&Sheets> {
        self.sheets.as_ref()
    }

    /// The columns' names. That of an index in front, as R and pandas write, is empty.
    pub fn header(&self) -> Option<&Row> {
        self.shape.header.as_ref()
    }

    /// Takes the first row for the header, if there is none and the row has all these names.
    pub fn expect_header(&mut self, names: &[&str]) {
        let has_all = |row: &mut Row| names.iter().all(|name| row.cells().any(|own| own == *name));
        if self.shape.header.is_none() && !names.is_empty() {
            self.shape.header = self.ahead.pop_front_if(has_all);
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.shape.width
    }

    /// Whether there are several columns, and most of the first rows have just those.
    pub fn is_regular(&self) -> bool {
        self.shape.width > 1 && self.shape.is_regular()
    }

    /// The first rows under the header, until [`read`](Self::read) takes them.
    pub fn sample(&self) -> impl ExactSizeIterator<Item = &Row> {
        self.ahead.iter().take(SAMPLE_ROWS)
    }

    /// What the first rows show of how numbers are written.
    pub fn locale(&self) -> Locale {
        let texts = self.sample().flat_map(|row| {
            row.cells().enumerate().filter(|&(at, _)| !row.is_number(at)).map(|(_, cell)| cell)
        });
        let has_semicolons = self.rest.as_ref().is_some_and(|rest| rest.dialect.separator == ';');
        Locale { has_semicolons, ..Locale::of(texts) }
    }

    /// Reads the next row into `row`. False at the end. Too many or too few cells are an error.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        if !self.read_any(row)? {
            return Ok(false);
        }
        self.check_width(row).map_err(|why| Error::at_line(&self.name, row.line, why))?;
        Ok(true)
    }

    /// The same for a row of any width.
    pub(crate) fn read_any(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            if let Some(next) = self.ahead.pop_front() {
                *row = next;
            } else if !self.rest.as_mut().map_or(Ok(false), |rest| rest.read(row))? {
                return Ok(false);
            }
            if !self.shape.repeats_header(row) {
                return Ok(true);
            }
        }
    }

    pub(crate) fn check_width(&self, row: &Row) -> Result<(), String> {
        if self.is_ragged || self.shape.fits(row) {
            return Ok(());
        }
        let (found, width) = (row.ends.len(), self.shape.width);
        let advice = match found > width {
            true => "put quotes around a cell that holds the separator",
            false => "add the missing cells, or put quotes around a cell that holds a line break",
        };
        let cells = if found == 1 { "cell" } else { "cells" };
        Err(format!("the row has {found} {cells}, but the table has {width}; {advice}"))
    }
}
