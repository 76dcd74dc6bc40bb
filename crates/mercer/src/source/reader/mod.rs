//! One open file or folder, of any format.

mod documents;
mod kernel_values;
mod sequences;
mod sparse;

use std::any::Any;
use std::fs;
use std::io::Seek;
use std::path::Path;
use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_io::{Format, Input, sequence};
use mercer_kernels::string::Sequences;

pub(super) use documents::{Whole, add_document};
pub(super) use kernel_values::GramRows;

use super::Source;
use super::fields::Fields;
use super::folder::Documents;
use super::labeller::Clue;
use super::rows::{self, Rows};
use crate::data::{Content, Origins, Texts};
use crate::{Dataset, Error, Kind, Result};

pub(super) struct File {
    pub name: String,
    pub reader: Box<dyn Reader>,
    /// A second handle on a regular file, which shares the reader's position.
    gauge: Option<fs::File>,
    pub records: usize,
    /// Whether a whole header is a record's id.
    pub has_long_ids: bool,
}

/// The records of one format. Each has an arm in [`File::open`].
pub(super) trait Reader: Any {
    fn kind(&self) -> Kind;

    /// Moves to the next record. False at the end.
    fn advance(&mut self, monitor: &dyn Monitor) -> Result<bool>;

    /// Adds the content of the record at hand to `data`, unless that is of another kind.
    fn add_to<'a>(&'a self, data: &mut Dataset, file: &'a str) -> Result<Option<Seen<'a>>>;

    fn has_ids(&self) -> bool {
        false
    }

    /// How many lines or rows so far are no records, but count in the numbers of those after them.
    fn skipped(&self) -> usize {
        0
    }

    /// What is left after so many records, if it knows better than the position in the file.
    fn share_unread(&self, _records: usize) -> Option<f64> {
        None
    }
}

/// What there is to a record besides its content.
pub(super) struct Seen<'a> {
    /// Empty if it has none.
    pub id: &'a str,
    pub clue: Clue<'a>,
    pub line: u64,
    pub size: usize,
}

impl File {
    pub fn open(
        source: &Source,
        path: &Path,
        with_labels: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        if path != Path::new("-") && path.is_dir() {
            let name = path.display().to_string();
            if source.format.is_some_and(|format| format != Format::Text) {
                return Err(Error::usage(format!(
                    "--format does not apply to the folder {name}, in which each file is one \
                     document; name the files instead"
                )));
            }
            refuse_columns(source, &name, "a folder")?;
            let reader = Box::new(Documents::new(source, path, with_labels, monitor)?);
            return Ok(Self { name, reader, gauge: None, records: 0, has_long_ids: false });
        }
        let (input, gauge) = open(path)?;
        let input = input.with_encoding(source.encoding);
        let name = input.name().to_owned();
        source.refuse_regions(&input)?;
        let format = source.format_of(path, &input, with_labels, monitor)?;
        if !matches!(format, Format::Table | Format::JsonLines) {
            refuse_columns(source, &name, &format!("in the format {format}"))?;
        }
        let input = input.with_format(format);
        let is_gram = source.kind == Some(Kind::KernelValues);
        let reader: Box<dyn Reader> = match format {
            Format::Libsvm if is_gram => Box::new(GramRows::new(input)),
            Format::Libsvm => Box::new(sparse::Sparse::new(input)),
            Format::Matrix | Format::Array if is_gram => {
                Box::new(kernel_values::Matrix::new(input)?)
            }
            Format::Matrix | Format::Array => Box::new(Rows::new(input, with_labels, monitor)?),
            Format::Table | Format::JsonLines => {
                Box::new(Fields::new(source, input, with_labels, monitor)?)
            }
            Format::Lines | Format::FastText => Box::new(documents::Lines::new(input, format)),
            Format::Text => Box::new(Whole::new(input)),
            _ => Box::new(sequences::Sequences::new(input, source)?),
        };
        Ok(Self { name, reader, gauge, records: 0, has_long_ids: false })
    }

    pub fn resolved(source: &Source, path: &Path, records: Vec<sequence::Record>) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        refuse_columns(source, &name, "read as regions of a genome")?;
        let reader = Box::new(sequences::Resolved::new(records));
        Ok(Self { name, reader, gauge: None, records: 0, has_long_ids: false })
    }

    pub fn share_unread(&self) -> Option<f64> {
        if let Some(share) = self.reader.share_unread(self.records) {
            return Some(share);
        }
        let mut gauge = self.gauge.as_ref()?;
        let (position, length) = (gauge.stream_position().ok()?, gauge.metadata().ok()?.len());
        Some(1.0 - position as f64 / length.max(1) as f64)
    }

    /// Adds the content of the record at hand to `data`.
    pub fn add_to(&self, data: &mut Dataset) -> Result<Seen<'_>> {
        self.reader.add_to(data, &self.name)?.ok_or_else(|| {
            let (name, kind, before) = (&self.name, self.reader.kind(), data.kind());
            Error::data(format!("{name} holds {kind}, but the files before it hold {before}"))
        })
    }

    /// The reader, if it is one of these.
    pub fn reader_as<R: Reader>(&mut self) -> Option<&mut R> {
        (&mut *self.reader as &mut dyn Any).downcast_mut()
    }

    pub fn empty_dataset(&mut self) -> Dataset {
        let mut origins = Origins::default();
        if let Some(fields) = self.reader_as::<Fields>() {
            origins.layout = fields.layout.clone();
        }
        let content = match self.reader.kind() {
            Kind::Sequences => Content::Sequences(Sequences::new()),
            Kind::Documents => Content::Documents(Texts::default()),
            Kind::Nodes => Content::Nodes,
            Kind::Vectors => Content::Vectors(Arc::default()),
            Kind::KernelValues => Content::KernelValues { width: 0, entries: Vec::new().into() },
        };
        Dataset::new(content, origins)
    }
}

fn refuse_columns(source: &Source, name: &str, what: &str) -> Result<()> {
    if let Some(column) = &source.asked.group {
        return Err(Error::usage(format!(
            "--groups takes `chromosome`, a table or a column, but there is no file `{column}`, \
             and {name} has no columns"
        )));
    }
    source.asked.options().next().map_or(Ok(()), |(option, _)| {
        Err(Error::usage(format!(
            "{option} applies to tables and JSON lines, but {name} is {what}"
        )))
    })
}

fn open(path: &Path) -> Result<(Input, Option<fs::File>)> {
    if path != Path::new("-")
        && path.is_file()
        && let Ok(file) = fs::File::open(path)
    {
        let gauge = file.try_clone().ok();
        return Ok((Input::new(path.display().to_string(), file)?, gauge));
    }
    Ok((Input::open(path)?, None))
}
