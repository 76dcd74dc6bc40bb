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
mod date;
mod notation;
mod shape;
mod split;
mod workbook;

use std::collections::VecDeque;

pub use notation::{Locale, Notation, is_quantity};
use shape::Shape;
use split::Splitter;

use crate::{Error, Input, Result, number};

/// The most rows that are read ahead, to find the separator and the header.
const SAMPLE_ROWS: usize = 500;

/// One row. Reading into the same row again reuses its memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Row {
    text: String,
    ends: Vec<usize>,
    /// The columns that a workbook stores as numbers.
    numbers: Vec<u32>,
    line: u64,
}

impl Row {
    /// The cell in a column counted from 0, trimmed and unquoted. Past the last, it is empty.
    pub fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end].trim()
    }

    /// Whether a workbook stores the cell as a number, so that its point is surely a decimal one.
    pub fn is_number(&self, column: usize) -> bool {
        self.numbers.binary_search(&(column as u32)).is_ok()
    }

    /// All the cells.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    /// The line on which the row begins, or its number in a workbook, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    fn end_cell(&mut self) {
        self.ends.push(self.text.len());
    }

    /// The number of cells that are not empty.
    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    fn reach(&self) -> usize {
        (0..self.ends.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |at| at + 1)
    }
}

/// Whether two columns' names are the same but for letter case, and spaces or `-` for `_`.
pub fn same_name(a: &str, b: &str) -> bool {
    plain_name(a).eq(plain_name(b))
}

/// The letters of a name that [`same_name`] compares.
pub fn plain_name(name: &str) -> impl Iterator<Item = char> {
    let lower = name.trim().chars().flat_map(char::to_lowercase);
    lower.map(|c| if c == '-' || c.is_whitespace() { '_' } else { c })
}

/// Whether a cell says that its value is missing: it is empty; or `NA`, `N/A`, `NaN`, `null`, `?`,
/// `.` or the like, in any letter case; or a spreadsheet's error, such as `#DIV/0!`.
pub fn is_missing(cell: &str) -> bool {
    let marks = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "?", "."];
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(cell)) || cell == "NaT" || is_error(cell)
}

/// Whether a cell is an error of Excel, in any of its languages, of Google Sheets or of LibreOffice.
pub(crate) fn is_error(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else {
        return cell.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok());
    };
    let is_capitals = |name: &str| {
        name.contains(char::is_uppercase) && !name.contains(|c: char| c.is_lowercase() || c == ' ')
    };
    ["N/A", "NV", "N/D", "N/B", "Н/Д", "GETTING_DATA"].contains(&name)
        || name.strip_suffix(['!', '?']).is_some_and(is_capitals)
}

/// Whether a cell is a finite number, with a decimal point or comma.
pub fn is_number(cell: &str) -> bool {
    number::is_cell(cell)
}

/// What the caller knows of a table, which shows its header and its separator.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Hints {
    names: Vec<String>,
    usual_names: Vec<String>,
    spaces: bool,
    comments: bool,
}

impl Hints {
    /// Nothing is known.
    pub fn new() -> Self {
        Self::default()
    }

    /// Columns that the user has named. A row that holds one is the header, whatever is above it.
    pub fn names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names that columns often have. Any could also be a value, so it takes two of them to make a
    /// header of a row that has more than a title above it.
    pub fn usual_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { usual_names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Says that spaces separate the cells if nothing else does, as cells are single words.
    pub fn spaces(self) -> Self {
        Self { spaces: true, ..self }
    }

    /// Says that lines of text that begin with `#` or `%` are comments.
    pub fn comments(self) -> Self {
        Self { comments: true, ..self }
    }
}

/// A streaming reader of rows. Titles, empty rows and repeats of the header are skipped.
///
/// Where no [`Hints`] show a header, the first row is one if it is made of names that stand out from
/// the numbers or the recurring values below. A workbook is read whole.
#[derive(Debug)]
pub struct Reader {
    name: String,
    sheet: Option<String>,
    shape: Shape,
    ahead: VecDeque<Row>,
    /// The rest of a table in text.
    rest: Option<Splitter>,
}

impl Reader {
    /// Reads a table of which nothing is known.
    pub fn new(input: Input) -> Result<Self> {
        Self::with_hints(input, &Hints::new())
    }

    /// Reads the first rows ahead, to find the separator and the header.
    pub fn with_hints(input: Input, hints: &Hints) -> Result<Self> {
        let name = input.name().to_owned();
        let (sheet, shape, mut ahead, rest) = if input.is_zip() {
            let (sheet, shape, rows) = workbook::read(input, hints)?;
            (Some(sheet), shape, VecDeque::from(rows), None)
        } else {
            let (splitter, shape, rows) = Splitter::new(input.into_lines(), hints)?;
            (None, shape, VecDeque::from(rows), Some(splitter))
        };
        ahead.drain(..shape.skipped);
        Ok(Self { name, sheet, shape, ahead, rest })
    }

    /// The sheet of a workbook that is read: the first that the hints fit best.
    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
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
        Locale::of(texts).with_separator(self.rest.as_ref().map_or(0, Splitter::separator))
    }

    /// Reads the next row into `row`. False at the end. Too many or too few cells are an error.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            if let Some(next) = self.ahead.pop_front() {
                *row = next;
            } else if !self.rest.as_mut().map_or(Ok(false), |rest| rest.read(row))? {
                return Ok(false);
            }
            if !self.shape.repeats_header(row) {
                break;
            }
        }
        // A workbook stores no empty cells, and its cells cannot slip into the wrong column.
        if self.rest.is_none() || self.shape.fits(row) {
            return Ok(true);
        }
        let (found, width) = (row.ends.len(), self.shape.width);
        let advice = match found > width {
            true => "put quotes around a cell that holds the separator",
            false => "add the missing cells, or put quotes around a cell that holds a line break",
        };
        let cells = if found == 1 { "cell" } else { "cells" };
        let message = format!("the row has {found} {cells}, but the table has {width}; {advice}");
        Err(Error::at_line(&self.name, row.line, message))
    }
}
