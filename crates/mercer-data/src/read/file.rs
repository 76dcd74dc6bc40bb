//! One open file or folder, of any format.

use std::fs;
use std::io::Seek;
use std::path::Path;
use std::sync::Arc;

use mercer_gram::setting::{FORMAT, GROUPS, SEQUENCE_COLUMN, TEXT_COLUMN};
use mercer_io::table::plain_name;
use mercer_io::{Format, Input};

use super::dense::{Array, Matrix};
use super::documents::{Lines, Whole};
use super::folder::Documents;
use super::reader::{Reader, Reading};
use super::sequences::{ResolvedFile, SequenceFile};
use super::sparse::Sparse;
use super::table::Table;
use crate::columns::Cells;
use crate::{
    ColumnRoles, Content, Dataset, Error, Field, Kind, Origins, Resolved, Result, Source, Texts,
};

pub(super) struct File {
    pub name: String,
    pub kind: Kind,
    pub reader: Box<dyn Reader>,
    /// A second handle on a regular file, which shares the reader's position.
    gauge: Option<fs::File>,
    pub records: usize,
    /// How many lines or rows before the last record were no records.
    pub skipped: usize,
    /// Whether the whole file is read as one document.
    pub is_document: bool,
    /// Whether a whole header is a record's id.
    pub has_long_ids: bool,
}

impl File {
    fn new(name: String, kind: Kind, reader: impl Reader + 'static) -> Self {
        let (records, skipped, is_document, has_long_ids) = Default::default();
        let reader = Box::new(reader);
        Self { name, kind, reader, gauge: None, records, skipped, is_document, has_long_ids }
    }

    pub fn open(source: &Source, path: &Path, reading: Reading) -> Result<Self> {
        let table = |name: String, cells| {
            let table = Table::new(source, &name, cells, reading)?;
            Ok::<_, Error>(Self::new(name, table.kind(), table))
        };
        let name = path.display().to_string();
        if let Some(frame) = source.frame.clone() {
            return table(name, Cells::of_frame(frame));
        }
        let is_stdin = path == Path::new("-");
        if !is_stdin && path.is_dir() {
            if source.format.is_some_and(|format| format != Format::Text) {
                return Err(Error::usage(format!(
                    "{FORMAT} does not apply to the folder {name}, in which each file is one \
                     document; name the files instead"
                )));
            }
            refuse_columns(&source.asked, &name, "a folder")?;
            return Ok(Self::new(name, Kind::Documents, Documents::new(source, path, reading)?));
        }
        let (gauge, input) = match (!is_stdin && path.is_file()).then(|| fs::File::open(path)) {
            Some(Ok(file)) => (file.try_clone().ok(), Input::new(name, file)?),
            _ => (None, Input::open(path)?),
        };
        let input = source
            .format
            .into_iter()
            .fold(input.with_encoding(source.encoding), Input::with_format);
        input.refuse_foreign()?;
        let name = input.name().to_owned();
        source.refuse_regions(&input)?;
        let format = source.format_of(path, &input, reading)?;
        if !matches!(format, Format::Table | Format::JsonLines) {
            refuse_columns(&source.asked, &name, &format!("in the format {format}"))?;
        }
        let input = input.with_format(format);
        let is_gram = source.kind == Some(Kind::KernelValues);
        let numbers = if is_gram { Kind::KernelValues } else { Kind::Vectors };
        let file = match format {
            Format::Libsvm => Self::new(name, numbers, Sparse::new(input, is_gram)),
            Format::Matrix | Format::Array if input.is_array() && !is_gram => {
                Self::new(name, numbers, Array::new(input, reading)?)
            }
            Format::Matrix | Format::Array => {
                Self::new(name, numbers, Matrix::new(input, is_gram)?)
            }
            Format::Table | Format::JsonLines => table(name, Cells::new(source, input)?)?,
            Format::Lines | Format::FastText => {
                Self::new(name, Kind::Documents, Lines::new(input, format))
            }
            Format::Text => Self::new(name, Kind::Documents, Whole::new(input)),
            _ => Self::new(name, Kind::Sequences, SequenceFile::new(input, source)?),
        };
        Ok(Self { gauge, is_document: format == Format::Text, ..file })
    }

    pub fn resolved(source: &Source, path: &Path, resolved: Resolved) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let asked =
            ColumnRoles { id: None, label: None, more_labels: Vec::new(), ..source.asked.clone() };
        refuse_columns(&asked, &name, "read as regions of a genome")?;
        Ok(Self::new(name, Kind::Sequences, ResolvedFile::new(resolved)))
    }

    pub fn share_unread(&self) -> Option<f64> {
        if let Some(share) = self.reader.share_unread() {
            return Some(share);
        }
        let mut gauge = self.gauge.as_ref()?;
        let (position, length) = (gauge.stream_position().ok()?, gauge.metadata().ok()?.len());
        Some(1.0 - position as f64 / length.max(1) as f64)
    }

    pub fn empty_dataset(&self) -> Dataset {
        let origins = Origins { roles: self.reader.roles(), ..Origins::default() };
        let content = match self.kind {
            Kind::Sequences => Content::Sequences(Arc::default()),
            Kind::Documents => Content::Documents(Texts::default()),
            Kind::Nodes => Content::Nodes,
            Kind::Vectors => Content::Vectors(Arc::default()),
            Kind::KernelValues => Content::KernelValues { width: 0, entries: Vec::new().into() },
            Kind::Fields => Content::no_fields(&origins.roles, self.reader.schema().is_some()),
        };
        Dataset::new(content, origins)
    }

    /// Refuses fields that differ from those of the files before.
    pub fn check_fields(&self, before: &Dataset) -> Result<()> {
        let key =
            |field: &Field| (field.content.kind(), String::from_iter(plain_name(&field.name)));
        if self.empty_dataset().fields().iter().map(key).eq(before.fields().iter().map(key)) {
            return Ok(());
        }
        Err(Error::data(format!(
            "{} and the file before it differ in their kinds of column; give them the same, or name \
             the one to read with {TEXT_COLUMN} or {SEQUENCE_COLUMN}",
            self.name
        )))
    }
}

fn refuse_columns(asked: &ColumnRoles, name: &str, what: &str) -> Result<()> {
    if let Some(column) = &asked.group {
        return Err(Error::usage(format!(
            "{GROUPS} takes `chromosome`, an identity such as 40%, a table or a column, but there is \
             no file `{column}`, and {name} has no columns"
        )));
    }
    let Some((option, _)) = asked.options().next() else { return Ok(()) };
    Err(Error::usage(format!("{option} applies to tables and JSON lines, but {name} is {what}")))
}
