//! Dense matrices: bare rows of numbers, or NumPy's `.npy`.
//!
//! ```
//! use mercer_io::{Input, matrix::Matrix};
//!
//! let matrix = Matrix::read(Input::new("gram.csv", &b"1;0,5\n0,5;1\n"[..])?)?;
//! assert_eq!((matrix.rows(), matrix.columns()), (2, 2));
//! assert_eq!(matrix.values(), [1.0, 0.5, 0.5, 1.0]);
//! # Ok::<(), mercer_io::Error>(())
//! ```

pub(crate) mod npy;
mod text;

use std::io::{self, Write};

use crate::{Input, OutputFormat, Result, array, tsv};

/// A whole matrix of finite numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    pub(crate) fn new(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        Self { rows, columns, values }
    }

    /// Reads all the rows of `input`.
    pub fn read(input: Input) -> Result<Self> {
        let mut reader = Reader::new(input)?;
        let mut matrix = Self::new(0, 0, Vec::new());
        let mut row = Vec::new();
        while reader.read(&mut row)? {
            matrix.rows += 1;
            matrix.columns = row.len();
            matrix.values.extend_from_slice(&row);
        }
        Ok(matrix)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The values, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Takes the values, row after row.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }
}

/// A streaming reader of rows. Only an `.npy` file in Fortran order is held in memory.
#[derive(Debug)]
pub struct Reader(Source);

#[derive(Debug)]
enum Source {
    Text(text::Rows),
    Npy(Box<array::Reader>),
}

impl Reader {
    /// Reads `input` as an [`array`](mod@crate::array) if it begins as one, and otherwise as text.
    pub fn new(input: Input) -> Result<Self> {
        Ok(Self(match input.is_array() {
            true => Source::Npy(Box::new(array::Reader::new(input)?)),
            false => Source::Text(text::Rows::new(input.into_lines())),
        }))
    }

    /// Replaces `row` by the next row, which is finite and as long as the first. False at the end.
    pub fn read(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        row.clear();
        match &mut self.0 {
            Source::Text(rows) => rows.read(row),
            Source::Npy(rows) => {
                let found = rows.read(row)?;
                rows.refuse(row, f64::is_nan).map(|()| found)
            }
        }
    }

    /// The line of the row last read, from 1. An `.npy` file has no lines.
    pub fn line(&self) -> Option<u64> {
        match &self.0 {
            Source::Text(rows) => Some(rows.line()),
            Source::Npy(_) => None,
        }
    }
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
    /// Writes bare tab-separated rows to `out`, which should be buffered.
    pub fn tsv(out: W) -> Self {
        Self::text(out, OutputFormat::Tsv)
    }

    /// Writes bare rows as one of [`OutputFormat::TABLES`].
    pub fn text(out: W, format: OutputFormat) -> Self {
        Self(Sink::Text(tsv::Writer::with_format(out, format)))
    }

    /// Writes an `.npy` file of doubles. Its header comes first, and holds the shape.
    pub fn npy(mut out: W, rows: usize, columns: usize) -> io::Result<Self> {
        npy::write_header(&mut out, "<f8", &[rows, columns])?;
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
