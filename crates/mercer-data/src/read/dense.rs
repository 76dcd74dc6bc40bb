//! Dense rows, from arrays and bare matrices.

use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_gram::setting::KERNEL;
use mercer_io::{Input, array, matrix};

use super::reader::{Item, Reader, Reading, Record};
use crate::labelling::RawLabel;
use crate::{Content, Dataset, Error, Result, RowKind, Source};

/// Bare numbers, which are vectors or the rows of a kernel matrix.
pub(super) struct Matrix {
    reader: matrix::Reader,
    row: Vec<f64>,
    is_gram: bool,
}

impl Matrix {
    pub fn new(input: Input, is_gram: bool) -> Result<Self> {
        Ok(Self { reader: matrix::Reader::new(input)?, row: Vec::new(), is_gram })
    }
}

impl Reader for Matrix {
    fn read(&mut self, _: &dyn Monitor) -> Result<Option<Record<'_>>> {
        let (found, row) = (self.reader.read(&mut self.row)?, &self.row);
        let item =
            if self.is_gram { Item::KernelValues(row) } else { Item::Dense(RowKind::Array, row) };
        Ok(found.then(|| Record::new(item, RawLabel::None, self.reader.line().unwrap_or(0))))
    }
}

/// Vectors or images from an array.
pub(super) struct Array {
    reader: array::Reader,
    row_kind: RowKind,
    values: Vec<f64>,
    bytes: Vec<u8>,
}

impl Array {
    pub fn new(input: Input, reading: Reading) -> Result<Self> {
        let name = input.name().to_owned();
        let reader = array::Reader::new(input)?;
        let axes: Vec<_> = reader.shape().iter().map(usize::to_string).collect();
        // Rows of bytes are images that have been flattened.
        let is_images = axes.len() > 2 || reader.holds_bytes();
        let (row_kind, what) =
            if is_images { (RowKind::Images, "images") } else { (RowKind::Array, "rows") };
        let mut note = format!("{name}: {} {what} of {}", axes[0], axes[1..].join(" × "));
        if let Some((labels, _)) = reader.labels().filter(|_| reading.with_labels) {
            note += &format!("; the array `{labels}` is the label");
        }
        reading.monitor.note(&note)?;
        Ok(Self { reader, row_kind, values: Vec::new(), bytes: Vec::new() })
    }
}

impl Reader for Array {
    fn read(&mut self, _: &dyn Monitor) -> Result<Option<Record<'_>>> {
        let Self { reader, row_kind, values, bytes } = self;
        let item = if reader.holds_bytes() {
            let Some(row) = reader.read_bytes()? else { return Ok(None) };
            row.clone_into(bytes);
            Item::Image(bytes)
        } else if reader.read(values)? {
            Item::Dense(row_kind.clone(), values)
        } else {
            return Ok(None);
        };
        let label = reader.labels().map(|(_, all)| RawLabel::Cell(&all[reader.position() - 1]));
        Ok(Some(Record::new(item, label.unwrap_or(RawLabel::None), 0)))
    }

    fn share_unread(&self) -> Option<f64> {
        Some(1.0 - self.reader.position() as f64 / self.reader.shape()[0].max(1) as f64)
    }
}

impl Source {
    /// Takes a square of bare numbers for a kernel matrix, unless something says what they are or they
    /// are plainly none.
    pub(super) fn settle_square(&self, data: &mut Dataset, monitor: &dyn Monitor) -> Result<()> {
        let (width, is_open) = (data.len(), self.kind.is_none() && !self.has_vector_kernel);
        let rows = match &mut data.content {
            Content::Vectors(rows) if is_open && rows.width() == Some(width) => rows,
            _ => return Ok(()),
        };
        let value = |row, column| rows.values().get(row * width + column);
        if rows.schema().is_some_and(|own| !own.has_header)
            && (0..width).all(|row| (0..row).all(|at| value(row, at) == value(at, row)))
        {
            return Err(Error::usage(format!(
                "the table is square and symmetric; if it is a kernel matrix, keep only its \
                 numbers and give {}, and if its rows are vectors, name a {KERNEL}",
                KERNEL.to("precomputed")
            )));
        }
        if !matches!(rows.row_kind, RowKind::Array) || is_plainly_no_kernel(width, value) {
            return Ok(());
        }
        let entries = Arc::unwrap_or_clone(std::mem::take(rows)).into_floats();
        data.content = Dataset::from_kernel_values(width, entries)?.content;
        let note = "the numbers are square, so they are taken for a kernel matrix";
        Ok(monitor.note(&format!("{note}; if they are vectors, name a {KERNEL}"))?)
    }
}

/// Whether a square's entries say little of their mirror images, and its diagonal does not bound them
/// as a kernel's does. A kernel matrix with a slip in it is thus still refused, and not misread.
fn is_plainly_no_kernel(size: usize, value: impl Fn(usize, usize) -> f64) -> bool {
    let places = || (0..size).flat_map(|i| (0..i).map(move |j| (i, j)));
    let is_unbounded =
        |(i, j)| value(i, j).powi(2).max(value(j, i).powi(2)) > value(i, i) * value(j, j);
    if !places().any(is_unbounded) {
        return false;
    }
    let pairs =
        || places().map(|(i, j)| (value(i, j), value(j, i))).filter(|(a, b)| !(a + b).is_nan());
    let mean = pairs().map(|(a, b)| a + b).sum::<f64>() / (2 * pairs().count()) as f64;
    let spread: f64 = pairs().map(|(a, b)| (a - mean).powi(2) + (b - mean).powi(2)).sum();
    // This is the spread times one less the correlation of the two triangles.
    let mismatch: f64 = pairs().map(|(a, b)| (a - b).powi(2)).sum();
    mismatch > 0.5 * spread
}
