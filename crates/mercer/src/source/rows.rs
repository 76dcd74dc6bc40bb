//! Dense rows from arrays, bare matrices and tables, and how several files of them are joined.

use std::sync::Arc;

use mercer_gram::{Event, Monitor};
use mercer_io::{Input, array, matrix};

use super::Source;
use super::labeller::Clue;
use super::reader::{Reader, Seen};
use crate::data::{Content, Form, Values, Vectors};
use crate::{Dataset, Error, Kind, Result};

/// Records that have no names for their values.
pub(super) struct Rows {
    reader: Origin,
    values: Vec<f64>,
    bytes: Vec<u8>,
}

enum Origin {
    Array(Box<array::Reader>),
    Text(matrix::Reader),
}

impl Rows {
    pub fn new(input: Input, with_labels: bool, monitor: &dyn Monitor) -> Result<Self> {
        let (values, bytes) = Default::default();
        if !input.is_array() {
            return Ok(Self { reader: Origin::Text(matrix::Reader::new(input)?), values, bytes });
        }
        let name = input.name().to_owned();
        let reader = array::Reader::new(input)?;
        let axes: Vec<_> = reader.shape().iter().map(usize::to_string).collect();
        let what = if is_images(&reader) { "images" } else { "rows" };
        let mut note = format!("{name}: {} {what} of {}", axes[0], axes[1..].join(" × "));
        if let Some((labels, _)) = reader.labels().filter(|_| with_labels) {
            note += &format!("; the array `{labels}` is the label");
        }
        monitor.report(Event::Note(&note))?;
        Ok(Self { reader: Origin::Array(Box::new(reader)), values, bytes })
    }
}

impl Reader for Rows {
    fn kind(&self) -> Kind {
        Kind::Vectors
    }

    fn advance(&mut self, _: &dyn Monitor) -> Result<bool> {
        Ok(match &mut self.reader {
            Origin::Array(reader) if reader.holds_bytes() => {
                self.bytes.clear();
                reader.read_bytes()?.map(|row| self.bytes.extend_from_slice(row)).is_some()
            }
            Origin::Array(reader) => reader.read(&mut self.values)?,
            Origin::Text(reader) => reader.read(&mut self.values)?,
        })
    }

    fn share_unread(&self, _: usize) -> Option<f64> {
        let Origin::Array(reader) = &self.reader else { return None };
        Some(1.0 - reader.position() as f64 / reader.shape()[0].max(1) as f64)
    }

    fn add_to(&self, data: &mut Dataset, file: &str) -> Result<Option<Seen<'_>>> {
        let Content::Vectors(all) = &mut data.content else { return Ok(None) };
        let (form, clue, line) = match &self.reader {
            Origin::Text(reader) => (Form::Array, Clue::None, reader.line().unwrap_or(0)),
            Origin::Array(reader) => {
                let label = reader.labels().map(|(_, all)| Clue::Cell(&all[reader.position() - 1]));
                let form = if is_images(reader) { Form::Images } else { Form::Array };
                (form, label.unwrap_or(Clue::None), 0)
            }
        };
        let width = self.values.len() + self.bytes.len();
        let all = dense(all, form, width, file)?;
        match self.bytes.is_empty() {
            true => all.push_dense(&self.values),
            false => all.push_bytes(&self.bytes),
        }
        Ok(Some(Seen { id: "", clue, line, size: width }))
    }
}

/// Rows of bytes are images that have been flattened.
fn is_images(reader: &array::Reader) -> bool {
    reader.shape().len() > 2 || reader.holds_bytes()
}

/// `all`, if it can take dense rows of this form and width.
pub(super) fn dense<'a>(
    all: &'a mut Arc<Vectors>,
    form: Form,
    width: usize,
    file: &str,
) -> Result<&'a mut Vectors> {
    let (all, is_table) = (Arc::make_mut(all), matches!(form, Form::Table(_)));
    match all.width() {
        _ if all.len() == 0 => *all = Vectors::dense(form, width, Values::default()),
        Some(own) if is_table == all.schema().is_some() && own != width => {
            return Err(Error::data(format!(
                "{file} has {width} values a record, but the files before it have {own}"
            )));
        }
        Some(_) if is_table == all.schema().is_some() => {}
        _ => return Err(other_format(file)),
    }
    Ok(all)
}

/// `all`, if it can take sparse rows.
pub(super) fn sparse<'a>(all: &'a mut Arc<Vectors>, file: &str) -> Result<&'a mut Vectors> {
    all.width().map_or(Ok(Arc::make_mut(all)), |_| Err(other_format(file)))
}

fn other_format(file: &str) -> Error {
    Error::data(format!(
        "{file} is not in the format of the files before it; give all as tables, all as arrays or \
         all as LIBSVM rows"
    ))
}

impl Source {
    /// Takes a square of bare numbers for a kernel matrix, unless something says what they are.
    pub(super) fn settle_square(&self, data: &mut Dataset, monitor: &dyn Monitor) -> Result<()> {
        let (width, is_open) = (data.len(), self.kind.is_none() && !self.has_vector_kernel);
        let Content::Vectors(rows) = &mut data.content else { return Ok(()) };
        let value = |row, column| rows.values().get(row * width + column);
        if is_open
            && rows.width() == Some(width)
            && rows.schema().is_some_and(|own| !own.has_header)
            && (0..width).all(|row| (0..row).all(|at| value(row, at) == value(at, row)))
        {
            return Err(Error::usage(
                "the table is square and symmetric; if it is a kernel matrix, keep only its \
                 numbers and give --kernel precomputed, and if its rows are vectors, name a --kernel",
            ));
        }
        if !(is_open && matches!(rows.form, Form::Array) && rows.width() == Some(width)) {
            return Ok(());
        }
        let entries = Arc::unwrap_or_clone(std::mem::take(rows)).into_floats();
        data.content = Dataset::from_kernel_values(width, entries)?.content;
        let note = "the numbers are square, so they are taken for a kernel matrix; if they are \
                    vectors, name a --kernel";
        Ok(monitor.report(Event::Note(note))?)
    }
}
