//! The cells of a table or of JSON lines, a row at a time.

use std::borrow::Cow;
use std::mem::swap;
use std::sync::Arc;

use mercer_gram::setting::IGNORE_COLUMN;
use mercer_io::json::{self, Field};
use mercer_io::table::{self, Locale};
use mercer_io::{Format, Input};

use super::survey::Column;
use crate::{Error, Frame, Result, Source};

pub(crate) struct Cells {
    rows: Rows,
    /// Whether a row follows the one at hand, once that has been read.
    has_next: Option<bool>,
    /// The blank lines so far in a table of one column, where each stands for a cell.
    pub gaps: usize,
}

/// A reader, the row at hand, and the one after it.
enum Rows {
    Table(Box<table::Reader>, table::Row, table::Row),
    Json(Box<json::Reader>, json::Record, json::Record),
    /// A frame, and the number of its rows so far.
    Frame(Arc<Frame>, usize),
}

impl Cells {
    pub fn new(source: &Source, input: Input) -> Result<Self> {
        let features = || source.learnt.features().map(String::as_str);
        let rows = match input.format()? {
            Some(Format::JsonLines) => {
                let mut reader = json::Reader::new(input)?;
                let asked = source.asked.options().map(|(_, name)| name.as_str());
                reader.seek_keys(asked.chain(features()))?;
                Rows::Json(Box::new(reader), Default::default(), Default::default())
            }
            _ => {
                let hints = source.hints_for(&input);
                let mut reader = table::Reader::with_hints(input, &hints)?;
                reader.expect_header(&Vec::from_iter(features()));
                Rows::Table(Box::new(reader), Default::default(), Default::default())
            }
        };
        Ok(Self { rows, has_next: None, gaps: 0 })
    }

    pub fn of_frame(frame: Arc<Frame>) -> Self {
        Self { rows: Rows::Frame(frame, 0), has_next: None, gaps: 0 }
    }

    /// Whether columns have an order, as the keys of JSON lines do not.
    pub fn is_table(&self) -> bool {
        !matches!(self.rows, Rows::Json(..))
    }

    /// The number of columns, or of keys so far.
    pub fn width(&self) -> usize {
        match &self.rows {
            Rows::Table(reader, ..) => reader.width(),
            Rows::Json(reader, ..) => reader.keys().len(),
            Rows::Frame(frame, _) => frame.columns.len(),
        }
    }

    /// The name of a column, unless the table has no header.
    pub fn name(&self, place: usize) -> Option<&str> {
        match &self.rows {
            Rows::Table(reader, ..) => reader.header().map(|row| row.cell(place)),
            Rows::Json(reader, ..) => Some(&reader.keys()[place]),
            Rows::Frame(frame, _) => Some(frame.columns[place].0.trim()),
        }
    }

    /// Makes columns of these keys, if any record has them.
    pub fn seek_keys<'a>(&mut self, keys: impl Iterator<Item = &'a str>) -> Result<()> {
        let Rows::Json(reader, ..) = &mut self.rows else { return Ok(()) };
        Ok(reader.seek_keys(keys)?)
    }

    /// Makes columns of the new keys of the record at hand.
    pub fn add_keys(&mut self) {
        if let Rows::Json(reader, record, _) = &mut self.rows {
            reader.add_keys(record);
        }
    }

    pub fn columns(&self, source: &Source) -> Vec<Column> {
        let column = |place| {
            let cells = Vec::from_iter(self.sample(place).into_iter().map(|(cell, _)| cell));
            let column = Column::new(self.name(place), &cells, &source.classes);
            Column { is_nested: self.is_nested(place), ..column }
        };
        (0..self.width()).map(column).collect()
    }

    fn is_nested(&self, place: usize) -> bool {
        let Rows::Json(reader, ..) = &self.rows else { return false };
        let mut values = reader.sample().filter_map(|record| record.get(&reader.keys()[place]));
        values.any(|value| !matches!(value, Field::One(_)))
    }

    /// A column's first cells, each with whether the file stores it as a number.
    pub fn sample(&self, place: usize) -> Vec<(Cow<'_, str>, bool)> {
        match &self.rows {
            Rows::Table(reader, ..) => {
                reader.sample().map(|row| (row.cell(place).into(), row.is_number(place))).collect()
            }
            Rows::Json(reader, ..) => {
                let key = &reader.keys()[place];
                let cells = reader.sample().flat_map(|record| match record.get(key) {
                    Some(Field::One(cell)) => vec![(cell, record.is_number(key))],
                    Some(Field::List(all)) => all.into_iter().map(|one| (one, true)).collect(),
                    _ => Vec::new(),
                });
                cells.collect()
            }
            Rows::Frame(frame, _) => {
                let rows = 0..frame.rows.min(table::SAMPLE_ROWS);
                rows.map(|row| (frame.cell(row, place), frame.has_numbers(place))).collect()
            }
        }
    }

    /// Those of a column's first cells that can show how it writes numbers.
    pub fn texts(&self, place: usize) -> Vec<&str> {
        let texts = self.sample(place).into_iter().filter_map(|cell| match cell {
            (Cow::Borrowed(text), false) if !table::is_missing(text) => Some(text.trim()),
            _ => None,
        });
        texts.collect()
    }

    pub fn locale(&self) -> Locale {
        match &self.rows {
            Rows::Table(reader, ..) => reader.locale(),
            _ => Locale::of((0..self.width()).flat_map(|place| self.texts(place))),
        }
    }

    /// Where the table is in its file, unless it is simply under a header on the first line.
    pub fn place(&self) -> String {
        let Rows::Table(reader, ..) = &self.rows else { return String::new() };
        let sheet = reader.sheets().map(|sheets| format!(", {sheets}")).unwrap_or_default();
        let first = reader.sample().next().map(table::Row::line);
        match (reader.header().map(table::Row::line), first) {
            (Some(1), _) => sheet,
            (Some(line), _) => format!("{sheet}, header on line {line}"),
            (None, None | Some(1)) => format!("{sheet}, no header"),
            (None, Some(line)) => format!("{sheet}, no header, from line {line}"),
        }
    }

    /// Moves to the next row. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        let has_row = self.has_next.map_or_else(|| self.read_next(), Ok)?;
        match &mut self.rows {
            Rows::Table(reader, row, next) => {
                let above = if row.line() == 0 { reader.header() } else { Some(&*row) };
                if let Some(above) = above.filter(|_| has_row && reader.width() == 1) {
                    let end = above.line() as usize + above.cell(0).matches('\n').count();
                    self.gaps += (next.line() as usize).saturating_sub(end + 1);
                }
                swap(row, next);
            }
            Rows::Json(_, record, next) => swap(record, next),
            Rows::Frame(_, done) => *done += 1,
        }
        self.has_next = Some(has_row && self.read_next()?);
        Ok(has_row)
    }

    fn read_next(&mut self) -> Result<bool> {
        Ok(match &mut self.rows {
            Rows::Table(reader, _, next) => reader.read(next)?,
            Rows::Json(reader, _, next) => reader.read(next)?,
            Rows::Frame(frame, done) => *done < frame.rows,
        })
    }

    pub fn is_last(&self) -> bool {
        self.has_next == Some(false)
    }

    pub fn line(&self) -> u64 {
        match &self.rows {
            Rows::Table(_, row, _) => row.line(),
            Rows::Json(_, record, _) => record.line(),
            Rows::Frame(..) => 0,
        }
    }

    /// An error about the row at hand.
    pub fn fault(&self, file: &str, reason: String) -> Error {
        match self.rows {
            Rows::Frame(_, row) => Error::data(format!("{file}, row {row}: {reason}")),
            _ => Error::at(file, self.line(), reason),
        }
    }

    #[inline]
    pub fn field(&self, place: usize) -> Option<Field<'_>> {
        match &self.rows {
            Rows::Table(_, row, _) => Some(Field::One(row.cell(place).into())),
            Rows::Json(reader, record, _) => record.get(&reader.keys()[place]),
            Rows::Frame(frame, done) => Some(Field::One(frame.cell(done - 1, place))),
        }
    }

    /// Whether the file stores a cell as a number.
    pub fn is_number(&self, place: usize) -> bool {
        match &self.rows {
            Rows::Table(_, row, _) => row.is_number(place),
            Rows::Json(reader, record, _) => record.is_number(&reader.keys()[place]),
            Rows::Frame(frame, _) => frame.has_numbers(place),
        }
    }

    /// A cell that must be no list. `None` if the record lacks its key.
    #[inline]
    pub fn text(&self, place: usize) -> Result<Option<Cow<'_, str>>, String> {
        match self.field(place) {
            Some(Field::One(text)) => Ok(Some(text)),
            Some(_) => Err(format!(
                "`{}` is an array or an object; make it a string or a number, or leave it out \
                 with {IGNORE_COLUMN}",
                self.name(place).unwrap_or_default()
            )),
            None => Ok(None),
        }
    }

    /// Shows a trimmed cell, which is empty if the record lacks it.
    #[inline]
    pub fn with_cell<T>(
        &self,
        place: usize,
        see: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, String> {
        let text;
        see(match &self.rows {
            Rows::Table(_, row, _) => row.cell(place),
            _ => {
                text = self.text(place)?.unwrap_or_default();
                text.trim()
            }
        })
    }
}
