//! Finds each record's class while its file is being read.

use std::ffi::OsStr;
use std::path::Path;

use mercer_io::{Input, sequence};

use super::{Route, Source, first_group};
use crate::data::Texts;
use crate::labels::{ClassFile, Collector, NEGATIVE, Naming, POSITIVE, number};
use crate::words::excerpt;
use crate::{Error, Labels, Result};

/// Endings that are no part of a class's name.
const ENDINGS: &str =
    "gz bgz zst bz2 fa fasta fas fsa fna faa ffn frn mfa afa aln pep seq fq fastq txt tsv csv npy";

/// What a record itself holds that may tell its class.
#[derive(Clone, Copy)]
pub(super) enum Clue<'a> {
    Header(&'a sequence::Record),
    Label(&'a str),
    None,
}

pub(crate) struct Labeller<'s> {
    source: &'s Source,
    /// Opened first, so that a wrong name is found before the records are read.
    table: Option<Input>,
    keys: Texts,
    numbered: bool,
    collector: Collector,
    naming: Naming,
    files: Vec<ClassFile>,
    first_header: Option<String>,
    /// The place, file and line of each header that holds only an id.
    bare_headers: Vec<(usize, usize, u64)>,
    records: usize,
}

impl<'s> Labeller<'s> {
    pub fn new(source: &'s Source) -> Result<Self> {
        source.check()?;
        let (naming, table) = match &source.route {
            Route::Default => (Naming::Files, None),
            Route::Sides(_) => (Naming::Sides, None),
            Route::Header | Route::Pattern(_) => (Naming::Text, None),
            Route::Table(path) => (Naming::Text, Some(source.open_table(path)?)),
        };
        Ok(Self {
            source,
            table,
            keys: Texts::default(),
            numbered: false,
            collector: Collector::default(),
            naming,
            files: Vec::new(),
            first_header: None,
            bare_headers: Vec::new(),
            records: 0,
        })
    }

    pub(super) fn begin_file(&mut self, index: usize, name: &str, numbered: bool) {
        self.numbered = numbered;
        let stem = class_of_file(Path::new(name));
        let class = match self.source.route {
            Route::Sides(positives) => if index < positives { POSITIVE } else { NEGATIVE }.into(),
            _ => stem.clone(),
        };
        self.files.push(ClassFile { name: name.to_owned(), stem, class });
    }

    pub(super) fn push(&mut self, id: &str, clue: Clue<'_>, line: u64) -> Result<()> {
        let file = self.files.len() - 1;
        let fault = |reason: String| Error::at(&self.files[file].name, line, reason);
        if let (None, Clue::Header(record)) = (&self.first_header, clue) {
            self.first_header = Some(record.header().to_owned());
        }
        let label = match (&self.source.route, clue) {
            (Route::Table(_), _) => {
                self.keys.push(self.source.key(id).map_err(|error| fault(error.to_string()))?);
                return Ok(());
            }
            (Route::Default, Clue::Label("")) => {
                return Err(fault("the row has no label; begin it with its class".into()));
            }
            (Route::Default, Clue::Label(label))
                if label.contains(',') && label.split(',').all(|part| number(part).is_some()) =>
            {
                return Err(fault(format!(
                    "the row has several labels, `{}`; give each row one class",
                    excerpt(label)
                )));
            }
            (Route::Default, Clue::Label(label)) => {
                self.naming = Naming::Numbers;
                label
            }
            (Route::Default | Route::Sides(_), _) => &self.files[file].class,
            (Route::Header, Clue::Header(record)) if record.description().is_empty() => {
                self.bare_headers.push((self.records, file, line));
                id
            }
            (Route::Header, Clue::Header(record)) => record.description(),
            (Route::Pattern(pattern), Clue::Header(record)) => {
                first_group(pattern, record.header()).ok_or_else(|| {
                    let header = excerpt(record.header());
                    fault(format!(
                        "--label-pattern `{pattern}` finds no label in the header `{header}`"
                    ))
                })?
            }
            (Route::Header | Route::Pattern(_), _) => {
                return Err(Error::usage(format!(
                    "{} has no headers, so --label-from and --label-pattern do not apply; give \
                     the classes with --labels",
                    self.files[file].name
                )));
            }
        };
        self.collector.push(label);
        self.records += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Labels> {
        if let Some(input) = self.table.take() {
            let table = self.source.table(input, &self.keys, self.numbered)?;
            for key in self.keys.iter() {
                self.collector.push(table.text(key)?);
            }
        }
        let mut labels = std::mem::take(&mut self.collector).finish();
        labels.naming = self.naming;
        labels.first_header = self.first_header.take();
        self.check_bare_headers(&labels)?;
        labels.files = self.files;
        Ok(if self.naming == Naming::Numbers { labels.merge_equal_numbers() } else { labels })
    }

    /// Among headers that name a class after the id, a bare id that is no other record's class has
    /// lost its label.
    fn check_bare_headers(&self, labels: &Labels) -> Result<()> {
        if 2 * self.bare_headers.len() > self.records {
            return Ok(());
        }
        let counts = labels.counts();
        for &(record, file, line) in &self.bare_headers {
            let class = labels.of(record)[0];
            if counts[class] == 1 {
                let id = excerpt(&labels.classes()[class]);
                let reason = format!(
                    "the header `{id}` has no label after its id, as the others do; add its class"
                );
                return Err(Error::at(&self.files[file].name, line, reason));
            }
        }
        Ok(())
    }
}

/// `data/train.kinase.fa.gz` is `train.kinase`.
fn class_of_file(mut path: &Path) -> String {
    let is_known =
        |ending: &OsStr| ENDINGS.split(' ').any(|known| ending.eq_ignore_ascii_case(known));
    while path.extension().is_some_and(is_known) {
        path = path.file_stem().map_or(path, Path::new);
    }
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
