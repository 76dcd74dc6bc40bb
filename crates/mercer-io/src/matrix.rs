//! Dense matrices: bare rows of numbers, or NumPy's `.npy`.
//!
//! ```
//! use mercer_io::{Input, matrix};
//!
//! let mut reader = matrix::Reader::new(Input::new("gram.csv", &b"1;0,5\n0,5;1\n"[..])?)?;
//! let mut row = Vec::new();
//! assert!(reader.read(&mut row)? && row == [1.0, 0.5]);
//! # Ok::<(), mercer_io::Error>(())
//! ```

use std::io::{self, Write};

use crate::lines::{Lines, is_comment};
use crate::{Input, OutputFormat, Result, array, number, tsv};

/// A streaming reader of rows. Only an `.npy` file in Fortran order is held in memory.
#[derive(Debug)]
pub struct Reader(Source);

#[derive(Debug)]
enum Source {
    /// With the separator and the number of columns, which the first row settles.
    Text(Lines, Option<(u8, usize)>),
    Npy(Box<array::Reader>),
}

impl Reader {
    /// Reads `input` as an [`array`](mod@crate::array) if it begins as one, and otherwise as text.
    pub fn new(input: Input) -> Result<Self> {
        Ok(Self(match input.is_array() {
            true => Source::Npy(Box::new(array::Reader::new(input)?)),
            false => Source::Text(input.into_lines(), None),
        }))
    }

    /// Replaces `row` by the next row, which is finite and as long as the first. False at the end.
    pub fn read(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        row.clear();
        match &mut self.0 {
            Source::Text(lines, layout) => read_text(lines, layout, row),
            Source::Npy(rows) => {
                let found = rows.read(row)?;
                rows.refuse(row, f64::is_nan).map(|()| found)
            }
        }
    }

    /// The line of the row last read, from 1. An `.npy` file has no lines.
    pub fn line(&self) -> Option<u64> {
        if let Source::Text(lines, _) = &self.0 { Some(lines.number()) } else { None }
    }
}

/// Reads a row of numbers between tabs, semicolons, commas or spaces.
fn read_text(
    lines: &mut Lines,
    layout: &mut Option<(u8, usize)>,
    row: &mut Vec<f64>,
) -> Result<bool> {
    // Spreadsheets pad rows with empty cells, and save an empty row as its separators.
    let is_padding = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
    let has_numbers = |line: &str| !line.is_empty() && !is_comment(line);
    if !lines.advance_to(|line| has_numbers(line.trim_end_matches(is_padding)))? {
        return Ok(false);
    }
    let separator = layout.map_or_else(|| separator(lines.line()), |(separator, _)| separator);
    let cells = lines.line().trim_end_matches(is_padding).split(char::from(separator));
    for cell in cells.filter(|cell| separator != b' ' || !cell.is_empty()) {
        let value = number::parse_cell(cell.trim().trim_matches('"'), separator);
        row.push(value.map_err(|reason| {
            let advice = "a matrix holds plain numbers only, with no title, header or row names";
            lines.error(format!("in column {}, {reason}; {advice}", row.len() + 1))
        })?);
    }
    let (found, (_, columns)) = (row.len(), *layout.get_or_insert((separator, row.len())));
    if found != columns {
        let fault = format!("this row has {found} numbers, but the first has {columns}");
        return Err(lines.error(fault + "; give every row in full"));
    }
    Ok(true)
}

/// A comma may be a decimal comma, so it separates only where no tab or semicolon does.
fn separator(line: &str) -> u8 {
    b"\t;,".iter().copied().find(|&byte| line.trim().contains(char::from(byte))).unwrap_or(b' ')
}

/// A streaming writer of rows, in full double precision.
#[derive(Debug)]
pub struct Writer<W>(Sink<W>);

#[derive(Debug)]
enum Sink<W> {
    Text(tsv::Writer<W>),
    /// With the rows still owed and their length, as the header has promised them.
    Npy {
        out: W,
        rows: usize,
        columns: usize,
    },
}

impl<W: Write> Writer<W> {
    /// Writes bare rows as one of [`OutputFormat::TABLES`] to `out`, which should be buffered.
    pub fn text(out: W, format: OutputFormat) -> Self {
        Self(Sink::Text(tsv::Writer::with_format(out, format)))
    }

    /// Writes an `.npy` file of doubles. Its header comes first, and holds the shape.
    pub fn npy(mut out: W, rows: usize, columns: usize) -> io::Result<Self> {
        array::write_npy_header(&mut out, "<f8", &[rows, columns])?;
        Ok(Self(Sink::Npy { out, rows, columns }))
    }

    /// Writes one row.
    pub fn write(&mut self, row: &[f64]) -> io::Result<()> {
        match &mut self.0 {
            Sink::Npy { rows, columns, .. } if *rows == 0 || *columns != row.len() => {
                Err(wrong_shape())
            }
            Sink::Npy { out, rows, .. } => {
                *rows -= 1;
                row.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))
            }
            Sink::Text(table) => {
                row.iter().try_for_each(|&value| table.number(value).map(drop))?;
                table.end_row()
            }
        }
    }

    /// Ends the matrix, checks that every promised row was written, and gives `out` back.
    pub fn finish(self) -> io::Result<W> {
        match self.0 {
            Sink::Npy { rows: 1.., .. } => Err(wrong_shape()),
            Sink::Npy { out, .. } => Ok(out),
            Sink::Text(table) => table.finish(),
        }
    }
}

fn wrong_shape() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "the rows do not fit the shape in the .npy header")
}
