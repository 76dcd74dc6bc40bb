//! Reads files one after another, into one dataset or into batches.

use std::fs;
use std::io::Seek;
use std::path::Path;

use mercer_io::{Format, Input, libsvm, matrix, sequence};
use mercer_kernels::string::Sequences;

use super::Source;
use super::labeller::{Clue, Labeller};
use crate::data::{Content, Origins, Vectors};
use crate::{Dataset, Error, Kind, Result};

/// A batch ends when it reaches either of these.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub records: usize,
    /// Letters or numbers.
    pub values: usize,
}

/// Some records, all from one file.
pub(crate) struct Batch {
    pub data: Dataset,
    pub starts_file: bool,
    /// The share of the input that has been read.
    pub progress: f64,
}

pub(crate) struct Stream<'a, 's> {
    source: &'s Source,
    labeller: Option<&'a mut Labeller<'s>>,
    opened: usize,
    file: Option<File>,
    records: usize,
    numbered: bool,
    empty_files: Vec<String>,
}

struct File {
    name: String,
    reader: Reader,
    /// A second handle on a regular file, which shares the reader's position.
    gauge: Option<fs::File>,
    records: usize,
}

enum Reader {
    Sequences(Box<sequence::Reader>, sequence::Record),
    Vectors(libsvm::Reader, libsvm::Record),
    GramRows(libsvm::Reader, libsvm::Record),
    Matrix(matrix::Reader, Vec<f64>),
}

impl<'a, 's> Stream<'a, 's> {
    pub fn new(source: &'s Source, labeller: Option<&'a mut Labeller<'s>>) -> Result<Self> {
        source.check()?;
        let empty_files = Vec::new();
        Ok(Self {
            source,
            labeller,
            opened: 0,
            file: None,
            records: 0,
            numbered: true,
            empty_files,
        })
    }

    /// Whether every record so far is known only by its number.
    pub fn is_numbered(&self) -> bool {
        self.numbered
    }

    /// The files so far that held no record.
    pub fn empty_files(&self) -> &[String] {
        &self.empty_files
    }

    pub fn refuse_empty_files(&self) -> Result<()> {
        match self.empty_files.first() {
            Some(name) => Err(Error::data(format!("{name} holds no records"))),
            None => Ok(()),
        }
    }

    pub fn read_all(&mut self) -> Result<Dataset> {
        let mut all: Option<Dataset> = None;
        while let Some(mut file) = self.open_next()? {
            if !self.source.is_new_data
                && let Reader::GramRows(reader, _) = file.reader
            {
                return self.read_gram(file.name, reader);
            }
            let data = all.get_or_insert_with(|| file.reader.empty_dataset());
            self.fill(&mut file, data, Limit { records: usize::MAX, values: usize::MAX })?;
        }
        self.refuse_empty_files()?;
        all.ok_or_else(|| Error::data("the input holds no records"))
    }

    pub fn next_batch(&mut self, limit: Limit) -> Result<Option<Batch>> {
        loop {
            let file = if self.file.is_some() { self.file.take() } else { self.open_next()? };
            let Some(mut file) = file else { return Ok(None) };
            let (mut data, starts_file) = (file.reader.empty_dataset(), file.records == 0);
            let mut unread = 0.0;
            if self.fill(&mut file, &mut data, limit)? {
                unread = file.share_unread().unwrap_or(1.0);
                self.file = Some(file);
            }
            if !data.is_empty() {
                let progress = (self.opened as f64 - unread) / self.source.paths.len() as f64;
                return Ok(Some(Batch { data, starts_file, progress }));
            }
        }
    }

    fn open_next(&mut self) -> Result<Option<File>> {
        let source = self.source;
        let Some(path) = source.paths.get(self.opened) else { return Ok(None) };
        let (input, gauge) = open(path)?;
        let mut input = input.with_encoding(source.encoding);
        let name = input.name().to_owned();
        let letters = source.alphabet.as_ref().map_or("", |alphabet| alphabet.letters());
        let detected = match source.format {
            None => match input.format()? {
                // In an alphabet of digits, sequences look like numbers.
                Some(Format::Matrix) if letters.contains(char::is_numeric) => Some(Format::List),
                other => other,
            },
            given => given,
        };
        let format = detected.unwrap_or(match source.kind {
            Some(Kind::Vectors) => Format::Libsvm,
            Some(Kind::KernelValues) => Format::Matrix,
            _ => Format::Fasta,
        });
        input = input.with_format(format);
        let reader = match format {
            Format::Libsvm if source.kind == Some(Kind::KernelValues) => {
                Reader::GramRows(libsvm::Reader::new(input), Default::default())
            }
            Format::Libsvm => Reader::Vectors(libsvm::Reader::new(input), Default::default()),
            Format::Matrix => Reader::Matrix(matrix::Reader::new(input)?, Vec::new()),
            _ => {
                let reader = sequence::Reader::new(input)?.with_letters(letters.as_bytes());
                Reader::Sequences(Box::new(reader), Default::default())
            }
        };
        self.numbered &= !matches!(format, Format::Fasta | Format::Fastq);
        if let Some(labeller) = &mut self.labeller {
            labeller.begin_file(self.opened, &name, self.numbered);
        }
        self.opened += 1;
        Ok(Some(File { name, reader, gauge, records: 0 }))
    }

    /// Adds records to `data`. False once the file has ended.
    fn fill(&mut self, file: &mut File, data: &mut Dataset, limit: Limit) -> Result<bool> {
        let (first, mut values, mut more) = (data.len(), 0, true);
        while more && data.len() < limit.records && values < limit.values {
            match self.read_record(file, data)? {
                Some(size) => values += size,
                None => more = false,
            }
        }
        file.records += data.len() - first;
        data.origins.files.push((file.name.clone(), first..data.len()));
        if file.records == 0 {
            self.empty_files.push(file.name.clone());
        }
        Ok(more)
    }

    /// Adds one record to `data`, and gives its size.
    fn read_record(&mut self, file: &mut File, data: &mut Dataset) -> Result<Option<usize>> {
        if !file.reader.advance()? {
            return Ok(None);
        }
        let (clue, line, size) = match (&file.reader, &mut data.content) {
            (Reader::Sequences(reader, record), Content::Sequences(sequences)) => {
                sequences.push(record.sequence());
                let has_header = reader.format() != Format::List;
                let clue = if has_header { Clue::Header(record) } else { Clue::None };
                (clue, record.line(), record.sequence().len())
            }
            (Reader::Vectors(_, record), Content::Vectors(vectors)) => {
                vectors.push(record.features().iter().copied());
                (Clue::Label(record.label()), record.line(), record.features().len())
            }
            (Reader::GramRows(_, record), Content::KernelValues { width, entries }) => {
                let row = record.features().iter().map(|&(_, value)| value);
                push_row(width, entries, row, &file.name, record.line())?;
                (Clue::Label(record.label()), record.line(), *width)
            }
            (Reader::Matrix(reader, row), Content::KernelValues { width, entries }) => {
                let line = reader.line().unwrap_or(0);
                push_row(width, entries, row.iter().copied(), &file.name, line)?;
                (Clue::None, line, *width)
            }
            (reader, _) => {
                let (name, kind) = (&file.name, reader.empty_dataset().kind());
                let before = data.kind();
                return Err(Error::data(format!(
                    "{name} holds {kind}, but the files before it hold {before}"
                )));
            }
        };
        self.register(&mut data.origins, clue, line)?;
        Ok(Some(size))
    }

    fn register(&mut self, origins: &mut Origins, clue: Clue<'_>, line: u64) -> Result<()> {
        self.records += 1;
        match clue {
            Clue::Header(record) => origins.ids.push(record.id()),
            Clue::Label(_) | Clue::None => origins.ids.push_display(self.records),
        }
        origins.lines.push(line);
        match &mut self.labeller {
            Some(labeller) => labeller.push(&origins.ids[origins.ids.len() - 1], clue, line),
            None => Ok(()),
        }
    }

    /// A training matrix in LIBSVM's format, whose rows may come in any order.
    fn read_gram(&mut self, name: String, reader: libsvm::Reader) -> Result<Dataset> {
        if self.source.paths.len() > 1 {
            return Err(Error::usage("a precomputed matrix with `0:row` numbers must be one file"));
        }
        let (labels, matrix) = reader.read_gram()?;
        let mut origins = Origins::default();
        labels.iter().try_for_each(|label| self.register(&mut origins, Clue::Label(label), 0))?;
        origins.files.push((name, 0..labels.len()));
        let (width, entries) = (matrix.columns(), matrix.into_values());
        Ok(Dataset::new(Content::KernelValues { width, entries }, origins))
    }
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

impl File {
    fn share_unread(&self) -> Option<f64> {
        let mut gauge = self.gauge.as_ref()?;
        Some(
            1.0 - gauge.stream_position().ok()? as f64 / gauge.metadata().ok()?.len().max(1) as f64,
        )
    }
}

impl Reader {
    fn advance(&mut self) -> mercer_io::Result<bool> {
        match self {
            Self::Sequences(reader, record) => reader.read(record),
            Self::Vectors(reader, record) => reader.read(record),
            Self::GramRows(reader, record) => reader.read_gram_row(record),
            Self::Matrix(reader, row) => reader.read(row),
        }
    }

    fn empty_dataset(&self) -> Dataset {
        let content = match self {
            Self::Sequences(..) => Content::Sequences(Sequences::new()),
            Self::Vectors(..) => Content::Vectors(Vectors::default()),
            Self::GramRows(..) | Self::Matrix(..) => {
                Content::KernelValues { width: 0, entries: Vec::new() }
            }
        };
        Dataset::new(content, Origins::default())
    }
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
