//! Arrays of numbers: NumPy's `.npy` and `.npz`, and IDX, the format of MNIST.
//!
//! The first axis counts the records. The others are flattened, the last one fastest.
//!
//! ```
//! use mercer_io::{Input, array};
//!
//! // IDX: bytes, in two dimensions, 1 × 3.
//! let input = Input::new("row", &b"\0\0\x08\x02\0\0\0\x01\0\0\0\x03\x07\x08\x09"[..])?;
//! let (mut reader, mut row) = (array::Reader::new(input)?, Vec::new());
//! assert_eq!(reader.shape(), [1, 3]);
//! assert!(reader.read(&mut row)?);
//! assert_eq!(row, [7.0, 8.0, 9.0]);
//! # Ok::<(), mercer_io::Error>(())
//! ```

mod element;
mod header;
mod npz;

use std::fmt;
use std::io::{BufReader, ErrorKind, Read};

use header::Header;
use mercer_gram::setting::LABELS;

use crate::compression::Stream;
use crate::error::read_error;
use crate::{Error, Input, MAX_LENGTH, Result};

pub(crate) use header::write_npy_header;

/// A streaming reader of records. Only an `.npz` file, or an array in Fortran order, is held in
/// memory.
pub struct Reader {
    name: String,
    header: Header,
    stream: BufReader<Stream>,
    /// An array in Fortran order, and where each value of the first record is in it.
    whole: Option<(Vec<u8>, Vec<usize>)>,
    rows_read: usize,
    /// The record at hand, as it is stored.
    bytes: Vec<u8>,
    labels: Option<(String, Vec<String>)>,
}

impl Reader {
    /// Reads an array of two or more dimensions. An `.npz` file must hold just one, unless its
    /// [path](Input::open) names it.
    pub fn new(input: Input) -> Result<Self> {
        let (input, labels) = npz::records(input)?;
        let mut reader = Self::open(input)?;
        let (shape, element) = (reader.shape(), reader.header.element);
        if shape.len() < 2 || shape[1..].contains(&0) {
            return Err(reader.error(format!(
                "the array has shape {shape:?}; save one with rows and columns or, if these are \
                 labels, give them with {LABELS}"
            )));
        }
        if element.is_text() {
            return Err(reader.error("the array holds text; save it with `.astype(float)`"));
        }
        if let Some((name, input)) = labels {
            reader.labels = Some((name, read_column(input)?));
        }
        Ok(reader)
    }

    fn open(input: Input) -> Result<Self> {
        let name = input.name().to_owned();
        let (header, stream) = Header::read(input)?;
        let (whole, bytes, labels) = (None, Vec::new(), None);
        let mut reader = Self { name, header, stream, whole, rows_read: 0, bytes, labels };
        let (rows, size) = (reader.rows(), reader.header.element.size);
        let length = reader.width() * size;
        if length > MAX_LENGTH {
            let limit = "a record is over the limit of 1 GiB; the first axis must count them";
            return Err(reader.error(limit));
        }
        if reader.header.is_fortran && rows > 0 {
            reader.fill(rows * length)?;
            let (mut offsets, mut stride) = (vec![0], rows * size);
            for &axis in reader.shape().iter().skip(1) {
                let along = |&start: &usize| (0..axis).map(move |at| start + at * stride);
                offsets = offsets.iter().flat_map(along).collect();
                stride *= axis;
            }
            reader.whole = Some((std::mem::take(&mut reader.bytes), offsets));
        }
        Ok(reader)
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.header.shape
    }

    /// The number of values in a record.
    fn width(&self) -> usize {
        self.shape().iter().skip(1).product()
    }

    /// Whether the values are stored as bytes, from 0 to 255.
    pub fn holds_bytes(&self) -> bool {
        self.header.element.is_byte()
    }

    /// The name and the values of the array beside this one in an `.npz` file that is plainly its
    /// labels: it has a value for each record, and a name such as `y`, or `y_test` beside `x_test`.
    pub fn labels(&self) -> Option<(&str, &[String])> {
        self.labels.as_ref().map(|(name, values)| (name.as_str(), values.as_slice()))
    }

    /// The number of records that have been read.
    pub fn position(&self) -> usize {
        self.rows_read
    }

    /// Replaces `row` by the next record, in which NaN may stand for a missing value. False at the
    /// end. An infinite value is an error.
    pub fn read(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        row.clear();
        if !self.advance()? {
            return Ok(false);
        }
        self.header.element.decode(&self.bytes, row);
        self.refuse(row, f64::is_infinite).map(|()| true)
    }

    /// Moves to the next record, and gives it as it is stored. That is quicker than
    /// [`read`](Self::read) where the array [holds bytes](Self::holds_bytes).
    pub fn read_bytes(&mut self) -> Result<Option<&[u8]>> {
        Ok(self.advance()?.then_some(&self.bytes))
    }

    /// Refuses the record at hand if any of its values is bad.
    pub(crate) fn refuse(&self, row: &[f64], is_bad: impl Fn(f64) -> bool) -> Result<()> {
        let Some(at) = row.iter().position(|&value| is_bad(value)) else { return Ok(()) };
        let (number, column, value) = (self.rows_read, at + 1, row[at]);
        Err(self.error(format!("row {number}, column {column} is {value}; give finite numbers")))
    }

    fn rows(&self) -> usize {
        self.shape().first().copied().unwrap_or(1)
    }

    fn advance(&mut self) -> Result<bool> {
        if self.rows_read == self.rows() {
            // An archive's checksum is verified only at its end.
            return match self.stream.read(&mut [0]).map_err(|e| read_error(&self.name, &e))? {
                0 => Ok(false),
                _ => Err(self.error("more data follows the array; keep one array in a file")),
            };
        }
        let size = self.header.element.size;
        match &self.whole {
            None => self.fill(self.width() * size)?,
            Some((all, offsets)) => {
                self.bytes.clear();
                let all = &all[self.rows_read * size..];
                offsets.iter().for_each(|&at| self.bytes.extend_from_slice(&all[at..at + size]));
            }
        }
        self.rows_read += 1;
        Ok(true)
    }

    /// Memory grows with the bytes that really arrive, never with what the header claims.
    fn fill(&mut self, length: usize) -> Result<()> {
        self.bytes.clear();
        match self.stream.by_ref().take(length as u64).read_to_end(&mut self.bytes) {
            Ok(found) if found == length => Ok(()),
            Ok(_) => Err(read_error(&self.name, &ErrorKind::UnexpectedEof.into())),
            Err(error) => Err(read_error(&self.name, &error)),
        }
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::in_file(&self.name, message)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, row {}", self.name, self.rows_read)
    }
}

/// The values of an array that has one for each record, such as labels, as text. A missing
/// one is empty.
pub(crate) fn read_column(input: Input) -> Result<Vec<String>> {
    let mut reader = Reader::open(npz::column(input)?)?;
    if reader.width() != 1 {
        return Err(reader.error(format!(
            "the array has shape {:?}, but must have one value for each record; give the file of \
             the labels or, if they are one-hot, save their `.argmax(1)`",
            reader.shape()
        )));
    }
    let mut values = Vec::new();
    while reader.advance()? {
        let text = reader.header.element.text(&reader.bytes);
        let fault = || format!("value {} is not valid; mend it", reader.rows_read);
        values.push(text.ok_or_else(|| reader.error(fault()))?);
    }
    Ok(values)
}
