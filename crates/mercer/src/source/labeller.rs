//! Finds each record's class while its file is being read.

use std::ffi::OsStr;
use std::path::Path;

use mercer_gram::Monitor;
use mercer_io::{Input, sequence};

use super::spelling::{split, warn_of_lists, warn_of_twins};
use super::{Route, Source, first_group};
use crate::data::Texts;
use crate::labels::{ClassFile, Collector, NEGATIVE, Naming, POSITIVE, number};
use crate::words::excerpt;
use crate::{Error, Labels, Result, Task};

/// Endings that are no part of a class's name.
const ENDINGS: &str = "gz bgz zst bz2 fa fasta fas fsa fna faa ffn frn mfa afa aln pep seq fq fastq \
                       txt tsv csv npy npz xlsx json jsonl ndjson bed narrowpeak broadpeak";

const FLAGS: &str = "the labels are a row of 0s and 1s; list the names or the numbers of those that \
                     apply instead, as in [\"grain\", \"ship\"] or [1, 4]";

/// What a record itself holds that may tell its class.
#[derive(Clone, Copy)]
pub(super) enum Clue<'a> {
    Header(&'a sequence::Record),
    /// The start of a LIBSVM row.
    Label(&'a str),
    /// A cell, which holds a list if there is a separator.
    Cell(&'a str),
    /// An array, in which no label means that none applies.
    List(&'a [String]),
    /// The `__label__` words of a line, which must have one.
    Marks(&'a [String]),
    /// The name of a folder.
    Class(&'a str),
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
    /// The file and line of the first LIBSVM row without a label.
    unlabelled: Option<(usize, u64)>,
    /// The first file whose records have labels of their own, and the first that is a class.
    labelled_file: Option<usize>,
    class_file: Option<usize>,
    records: usize,
    /// For regression, the file and line of each record.
    lines: Vec<(usize, u64)>,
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
            unlabelled: None,
            labelled_file: None,
            class_file: None,
            records: 0,
            lines: Vec::new(),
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
        self.lines.extend(self.source.task.is_regression().then_some((file, line)));
        let clue = match clue {
            Clue::Label("") if self.source.task == Task::OneClass => Clue::None,
            other => other,
        };
        let label = match (&self.source.route, clue) {
            (Route::Table(_), _) => {
                self.keys.push(self.source.key(id).map_err(|error| fault(error.to_string()))?);
                return Ok(());
            }
            (Route::Default, Clue::Header(_) | Clue::None) | (Route::Sides(_), _) => {
                self.class_file.get_or_insert(file);
                self.refuse_separator(file)?;
                self.collector.push(&self.files[file].class);
                return Ok(());
            }
            (Route::Default, _) => return self.push_own(clue, file, line),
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
        self.collector.push_set(split(label, self.source.separator()));
        self.records += 1;
        Ok(())
    }

    /// Takes the labels that a record has in its file.
    fn push_own(&mut self, clue: Clue<'_>, file: usize, line: u64) -> Result<()> {
        let fault = |reason: &str| Err(Error::at(&self.files[file].name, line, reason.into()));
        let separator = self.source.separator();
        self.labelled_file.get_or_insert(file);
        self.naming = if let Clue::Label(_) = clue { Naming::Numbers } else { Naming::Text };
        match clue {
            Clue::Label("") => {
                self.unlabelled.get_or_insert((file, line));
                self.collector.push_set([""; 0]);
            }
            Clue::Label(label) => {
                let is_list = label.split(',').all(|part| number(part).is_some());
                self.collector.push_set(split(label, separator.or(is_list.then_some(","))));
            }
            Clue::Cell("") if separator.is_none() => {
                return fault(
                    "the record has no label; fill it in or, if records may have several labels \
                     or none, give --label-separator",
                );
            }
            Clue::Cell(cell) if are_flags(split(cell, separator)) => return fault(FLAGS),
            Clue::List(labels) if are_flags(labels) => return fault(FLAGS),
            Clue::Cell(cell) => self.collector.push_set(split(cell, separator)),
            Clue::List(labels) if labels.iter().any(String::is_empty) => {
                return fault("a label is empty; write `[]` for a record that has none");
            }
            Clue::List(labels) => {
                self.collector.push_set(labels.iter().flat_map(|label| split(label, separator)));
            }
            Clue::Marks([]) => {
                return fault("the line has no label; begin it with `__label__NAME`");
            }
            Clue::Marks(labels) => {
                self.refuse_separator(file)?;
                self.collector.push_set(labels);
            }
            Clue::Class(class) => {
                self.refuse_separator(file)?;
                self.collector.push(class);
            }
            Clue::Header(_) | Clue::None => unreachable!("these are no labels"),
        }
        Ok(())
    }

    fn refuse_separator(&self, file: usize) -> Result<()> {
        self.source.asked.separator.as_ref().map_or(Ok(()), |_| {
            Err(Error::usage(format!(
                "--label-separator does not apply, as {} has no column of labels; name one with \
                 --label-column, or give --labels",
                self.files[file].name
            )))
        })
    }

    pub fn finish(mut self, monitor: &dyn Monitor) -> Result<Labels> {
        if let Some(input) = self.table.take() {
            let table = self.source.table(input, &self.keys, self.numbered)?;
            for key in self.keys.iter() {
                match self.source.separator() {
                    Some(_) if table.is_blank(key) => self.collector.push_set([""; 0]),
                    separator => self.collector.push_set(split(table.text(key)?, separator)),
                }
            }
        }
        if let (Some(labelled), Some(class)) = (self.labelled_file, self.class_file) {
            return Err(Error::data(format!(
                "the records of {} have labels, but those of {} have none; add them",
                self.files[labelled].name, self.files[class].name
            )));
        }
        let mut labels = std::mem::take(&mut self.collector).finish();
        if let Some((file, line)) = self.unlabelled
            && !(self.source.is_multi_label || labels.iter().any(|own| own.len() > 1))
        {
            let reason = "the row has no label; begin it with its class";
            return Err(Error::at(&self.files[file].name, line, reason.into()));
        }
        if self.class_file.is_none() && self.source.task.is_regression() {
            self.check_bare_headers(&labels)?;
            labels.numbers().map_err(|(record, reason)| self.fault(record, &reason))?;
        } else if self.class_file.is_none() {
            warn_of_lists(labels.classes(), monitor)?;
            warn_of_twins(labels.classes(), monitor)?;
        }
        labels.naming = self.naming;
        labels.first_header = self.first_header.take();
        self.check_bare_headers(&labels)?;
        labels.files = self.files;
        Ok(if self.naming == Naming::Numbers { labels.merge_equal_numbers() } else { labels })
    }

    /// An error about a record's label, in the file that holds the label.
    fn fault(&self, record: usize, reason: &str) -> Error {
        if let Route::Table(path) = &self.source.route {
            let key = excerpt(&self.keys[record]);
            return Error::at(&path.display().to_string(), 0, format!("`{key}` {reason}"));
        }
        let (file, line) = self.lines[record];
        Error::at(&self.files[file].name, line, format!("the record {reason}"))
    }

    /// Among headers that name a class after the id, a bare id that is no other record's class has
    /// lost its label.
    fn check_bare_headers(&self, labels: &Labels) -> Result<()> {
        if 2 * self.bare_headers.len() > self.records {
            return Ok(());
        }
        let counts = labels.counts();
        for &(record, file, line) in &self.bare_headers {
            let &[class] = labels.of(record) else { continue };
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

/// Whether a list says yes or no for each label, as `[0, 1, 0]` does.
fn are_flags(labels: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    let is_flag = |label: &str| matches!(label, "0" | "1" | "0.0" | "1.0" | "true" | "false");
    let count =
        labels.into_iter().try_fold(0, |count, one| is_flag(one.as_ref()).then_some(count + 1));
    count.is_some_and(|count| count > 2)
}

/// `data/train.kinase.fa.gz` is `train.kinase`.
pub(super) fn class_of_file(mut path: &Path) -> String {
    let is_known =
        |ending: &OsStr| ENDINGS.split(' ').any(|known| ending.eq_ignore_ascii_case(known));
    while path.extension().is_some_and(is_known) {
        path = path.file_stem().map_or(path, Path::new);
    }
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
