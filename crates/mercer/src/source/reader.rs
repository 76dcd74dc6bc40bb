//! One open file or folder, of any format.

use std::fs;
use std::io::Seek;
use std::path::Path;
use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_io::{Format, Input, document, libsvm, matrix, sequence};
use mercer_kernels::string::Sequences;

use super::Source;
use super::fields::Fields;
use super::folder::Documents;
use super::labeller::Clue;
use super::rows::{self, Rows};
use crate::data::{Content, Form, Origins, Texts};
use crate::{Dataset, Error, Kind, Result};

pub(super) struct File {
    pub name: String,
    pub reader: Reader,
    /// A second handle on a regular file, which shares the reader's position.
    gauge: Option<fs::File>,
    pub records: usize,
}

pub(super) enum Reader {
    Sequences(Box<sequence::Reader>, sequence::Record),
    /// What a [`Resolver`](super::Resolver) made of the file.
    Resolved(std::vec::IntoIter<sequence::Record>, sequence::Record),
    Vectors(libsvm::Reader, libsvm::Record),
    GramRows(libsvm::Reader, libsvm::Record),
    Matrix(matrix::Reader, Vec<f64>),
    Rows(Box<Rows>),
    Fields(Box<Fields>),
    Lines(document::Reader, document::Record),
    LabelledLines(document::Reader, document::Record),
    /// The input until it has been read, and then its text.
    Whole(Option<Input>, String),
    Folder(Box<Documents>),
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
            let reader =
                Reader::Folder(Box::new(Documents::new(source, path, with_labels, monitor)?));
            return Ok(Self { name, reader, gauge: None, records: 0 });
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
        let reader = match format {
            Format::Libsvm if source.kind == Some(Kind::KernelValues) => {
                Reader::GramRows(libsvm::Reader::new(input), Default::default())
            }
            Format::Libsvm => Reader::Vectors(libsvm::Reader::new(input), Default::default()),
            Format::Matrix | Format::Array if source.kind == Some(Kind::KernelValues) => {
                Reader::Matrix(matrix::Reader::new(input)?, Vec::new())
            }
            Format::Matrix | Format::Array => {
                Reader::Rows(Box::new(Rows::new(input, with_labels, monitor)?))
            }
            Format::Table | Format::JsonLines => {
                Reader::Fields(Box::new(Fields::new(source, input, with_labels, monitor)?))
            }
            Format::Lines => Reader::Lines(document::Reader::new(input), Default::default()),
            Format::FastText => {
                Reader::LabelledLines(document::Reader::labelled(input), Default::default())
            }
            Format::Text => Reader::Whole(Some(input), String::new()),
            _ => {
                let reader =
                    sequence::Reader::new(input)?.with_letters(source.letters().as_bytes());
                Reader::Sequences(Box::new(reader), Default::default())
            }
        };
        Ok(Self { name, reader, gauge, records: 0 })
    }

    pub fn resolved(source: &Source, path: &Path, records: Vec<sequence::Record>) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        refuse_columns(source, &name, "read as regions of a genome")?;
        let reader = Reader::Resolved(records.into_iter(), Default::default());
        Ok(Self { name, reader, gauge: None, records: 0 })
    }

    pub fn share_unread(&self) -> Option<f64> {
        if let Reader::Resolved(rest, _) = &self.reader {
            return Some(rest.len() as f64 / (rest.len() + self.records).max(1) as f64);
        }
        if let Reader::Folder(folder) = &self.reader {
            return Some(folder.share_unread());
        }
        if let Reader::Rows(rows) = &self.reader
            && let Some(share) = rows.share_unread()
        {
            return Some(share);
        }
        let mut gauge = self.gauge.as_ref()?;
        let (position, length) = (gauge.stream_position().ok()?, gauge.metadata().ok()?.len());
        Some(1.0 - position as f64 / length.max(1) as f64)
    }

    /// Adds the content of the record at hand to `data`.
    pub fn add_to(&self, data: &mut Dataset) -> Result<Seen<'_>> {
        let add = |documents: &mut Texts, text: &str| {
            documents.push(text);
            text.len()
        };
        let (id, clue, line, size) = match (&self.reader, data.kind(), &mut data.content) {
            (Reader::Sequences(reader, record), _, Content::Sequences(sequences)) => {
                sequences.push(record.sequence());
                let (id, clue) = match reader.format() {
                    Format::List => ("", Clue::None),
                    _ => (record.id(), Clue::Header(record)),
                };
                (id, clue, record.line(), record.sequence().len())
            }
            (Reader::Resolved(_, record), _, Content::Sequences(sequences)) => {
                sequences.push(record.sequence());
                (record.id(), Clue::Header(record), record.line(), record.sequence().len())
            }
            (Reader::Vectors(_, record), _, Content::Vectors(vectors)) => {
                rows::sparse(vectors, &self.name)?.push(record.features().iter().copied());
                ("", Clue::Label(record.label()), record.line(), record.features().len())
            }
            (Reader::Rows(rows), _, Content::Vectors(vectors)) => {
                let (clue, line, size) = rows.add_to(vectors, &self.name)?;
                ("", clue, line, size)
            }
            (Reader::GramRows(_, record), _, Content::KernelValues { width, entries }) => {
                let row = record.features().iter().map(|&(_, value)| value);
                push_row(width, entries.to_mut(), row, &self.name, record.line())?;
                ("", Clue::Label(record.label()), record.line(), *width)
            }
            (Reader::Matrix(reader, row), _, Content::KernelValues { width, entries }) => {
                let line = reader.line().unwrap_or(0);
                push_row(width, entries.to_mut(), row.iter().copied(), &self.name, line)?;
                ("", Clue::None, line, *width)
            }
            (Reader::Fields(fields), kind, content) if kind == fields.kind() => {
                match content {
                    Content::Sequences(sequences) => sequences.push(fields.content.as_bytes()),
                    Content::Documents(documents) => documents.push(&fields.content),
                    Content::Vectors(all) => {
                        // The schema follows when the categories are known.
                        let form = Form::Table(all.schema().cloned().unwrap_or_default());
                        rows::dense(all, form, fields.values.len(), &self.name)?
                            .push_dense(&fields.values);
                    }
                    _ => {}
                }
                fields.group.iter().for_each(|name| data.origins.groups.push(name));
                let size = fields.content.len() + fields.values.len();
                (&*fields.id, fields.clue(), fields.line(), size)
            }
            (Reader::Lines(_, record), _, Content::Documents(all)) => {
                ("", Clue::None, record.line(), add(all, record.text()))
            }
            (Reader::LabelledLines(_, record), _, Content::Documents(all)) => {
                ("", Clue::Marks(record.labels()), record.line(), add(all, record.text()))
            }
            (Reader::Whole(_, text), _, Content::Documents(all)) => {
                (&*self.name, Clue::None, 0, add(all, text))
            }
            (Reader::Folder(folder), _, Content::Documents(all)) => {
                (&*folder.id, folder.clue(), 0, add(all, &folder.text))
            }
            (reader, before, _) => {
                let (name, kind) = (&self.name, reader.empty_dataset().kind());
                return Err(Error::data(format!(
                    "{name} holds {kind}, but the files before it hold {before}"
                )));
            }
        };
        Ok(Seen { id, clue, line, size })
    }
}

impl Reader {
    /// Moves to the next record. False at the end.
    pub fn advance(&mut self, monitor: &dyn Monitor) -> Result<bool> {
        Ok(match self {
            Self::Sequences(reader, record) => reader.read(record)?,
            Self::Resolved(rest, record) => rest.next().map(|next| *record = next).is_some(),
            Self::Vectors(reader, record) => reader.read(record)?,
            Self::GramRows(reader, record) => reader.read_gram_row(record)?,
            Self::Matrix(reader, row) => reader.read(row)?,
            Self::Rows(rows) => rows.advance()?,
            Self::Fields(fields) => fields.advance(monitor)?,
            Self::Lines(reader, record) | Self::LabelledLines(reader, record) => {
                reader.read(record)?
            }
            Self::Whole(input, text) => {
                let Some(input) = input.take() else { return Ok(false) };
                *text = document::read(input)?;
                true
            }
            Self::Folder(folder) => folder.advance(monitor)?,
        })
    }

    pub fn has_ids(&self) -> bool {
        match self {
            Self::Sequences(reader, _) => reader.format() != Format::List,
            Self::Resolved(..) => true,
            Self::Fields(fields) => fields.layout.id.is_some(),
            _ => matches!(self, Self::Whole(..) | Self::Folder(_)),
        }
    }

    pub fn empty_dataset(&self) -> Dataset {
        let (mut origins, mut kind) = (Origins::default(), Kind::Documents);
        if let Self::Fields(fields) = self {
            (origins.layout, kind) = (fields.layout.clone(), fields.kind());
        }
        let content = match (self, kind) {
            (Self::Sequences(..), _) | (_, Kind::Sequences) => Content::Sequences(Sequences::new()),
            (Self::Resolved(..), _) => Content::Sequences(Sequences::new()),
            (Self::Vectors(..) | Self::Rows(_), _) | (_, Kind::Vectors) => {
                Content::Vectors(Arc::default())
            }
            (Self::GramRows(..) | Self::Matrix(..), _) => {
                Content::KernelValues { width: 0, entries: Vec::new().into() }
            }
            (_, Kind::Nodes) => Content::Nodes,
            _ => Content::Documents(Texts::default()),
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

fn push_row(
    width: &mut usize,
    entries: &mut Vec<f64>,
    row: impl ExactSizeIterator<Item = f64>,
    file: &str,
    line: u64,
) -> Result<()> {
    if entries.is_empty() {
        *width = row.len();
    }
    let reason = match row.len() {
        0 => "the row has no kernel values".to_owned(),
        found if found != *width => {
            format!("the row has {found} kernel values, but the rows before it have {width}")
        }
        _ => {
            entries.extend(row);
            return Ok(());
        }
    };
    Err(Error::at(file, line, reason))
}
