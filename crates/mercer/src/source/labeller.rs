//! Finds each record's class while its file is being read.

use std::ffi::OsStr;
use std::path::Path;

use mercer_gram::Monitor;
use mercer_io::table::{Locale, is_quantity};
use mercer_io::{Input, sequence};

use super::headers::Headers;
use super::roll::Roll;
use super::spelling::{self, split};
use super::{Route, Source, first_group, warn};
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
    /// The `__label__` words of a line.
    Marks(&'a [String]),
    /// The name of a folder.
    Class(&'a str),
    /// The other records have a label here.
    Missing,
    None,
}

impl<'a> Clue<'a> {
    /// The whole header, if there is more to it than the id.
    pub fn long_header(self) -> &'a str {
        match self {
            Self::Header(record) if !record.description().is_empty() => record.header(),
            _ => "",
        }
    }
}

pub(crate) struct Labeller<'s> {
    source: &'s Source,
    /// Opened first, so that a wrong name is found before the records are read.
    table: Option<Input>,
    roll: Roll,
    numbered: bool,
    /// A record that has no label gets the empty one.
    collector: Collector,
    naming: Naming,
    files: Vec<ClassFile>,
    /// The place of each file's first record, and the line of each record.
    starts: Vec<usize>,
    lines: Vec<u64>,
    first_header: Option<String>,
    headers: Headers,
    has_marks: bool,
    has_folders: bool,
    /// The first file whose records have labels of their own, and the first that is a class.
    labelled_file: Option<usize>,
    class_file: Option<usize>,
}

/// The labels of the records that have one.
pub(crate) struct Labelling {
    pub labels: Labels,
    /// The places of those records, unless they are all.
    pub kept: Option<Vec<usize>>,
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
            roll: Roll::default(),
            numbered: false,
            collector: Collector::default(),
            naming,
            files: Vec::new(),
            starts: Vec::new(),
            lines: Vec::new(),
            first_header: None,
            headers: Headers::default(),
            has_marks: false,
            has_folders: false,
            labelled_file: None,
            class_file: None,
        })
    }

    pub(super) fn begin_file(&mut self, index: usize, name: &str, numbered: bool) {
        self.numbered = numbered;
        self.starts.push(self.lines.len());
        self.headers.begin_file();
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
        self.lines.push(line);
        let clue = match clue {
            Clue::Label("") if self.source.task == Task::OneClass => Clue::None,
            other => other,
        };
        let label = match (&self.source.route, clue) {
            (Route::Table(_), _) => {
                let header = clue.long_header();
                let key = self.source.key(id).or_else(|error| match header {
                    "" => Err(error),
                    _ => self.source.key(header),
                });
                key.map_err(|error| fault(error.to_string()))?;
                self.roll.push(id, header);
                return Ok(());
            }
            (Route::Default, Clue::Header(_) | Clue::None) | (Route::Sides(_), _) => {
                self.class_file.get_or_insert(file);
                self.refuse_separator(file)?;
                self.collector.push(&self.files[file].class);
                return Ok(());
            }
            (Route::Default, _) => return self.push_own(clue, file, line),
            (Route::Header, Clue::Header(record)) => self.headers.class(record),
            (Route::Pattern(pattern), Clue::Header(record)) => {
                match first_group(pattern, record.header()) {
                    Some(label) => label,
                    None if pattern.is_match(record.header()) => "",
                    None => {
                        self.collector.push("");
                        return Ok(());
                    }
                }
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
        Ok(())
    }

    /// Takes the labels that a record has in its file.
    fn push_own(&mut self, clue: Clue<'_>, file: usize, line: u64) -> Result<()> {
        let fault = |reason: &str| Err(Error::at(&self.files[file].name, line, reason.into()));
        let separator = self.source.separator();
        self.labelled_file.get_or_insert(file);
        self.naming = if let Clue::Label(_) = clue { Naming::Numbers } else { Naming::Text };
        match clue {
            Clue::Label("") => self.collector.push_set([""; 0]),
            Clue::Label(label) => {
                let is_list = label.split(',').all(|part| number(part).is_some());
                self.collector.push_set(split(label, separator.or(is_list.then_some(","))));
            }
            Clue::Missing => self.collector.push(""),
            Clue::Cell(cell) if are_flags(split(cell, separator)) => return fault(FLAGS),
            Clue::List(labels) if are_flags(labels) => return fault(FLAGS),
            Clue::Cell(cell) => self.collector.push_set(split(cell, separator)),
            Clue::List([only]) if only.is_empty() => self.collector.push(""),
            Clue::List(labels) => {
                self.collector.push_set(labels.iter().flat_map(|label| split(label, separator)));
            }
            Clue::Marks(labels) => {
                self.has_marks = true;
                self.collector.push_set(labels.iter().flat_map(|label| split(label, separator)));
            }
            Clue::Class(class) => {
                self.refuse_separator(file)?;
                self.has_folders = true;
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

    /// Leaves out the records that have no label, and makes one class of a label's spellings.
    pub fn finish(mut self, monitor: &dyn Monitor) -> Result<Labelling> {
        self.read_table()?;
        if let (Some(labelled), Some(class)) = (self.labelled_file, self.class_file) {
            return Err(Error::data(format!(
                "the records of {} have labels, but those of {} have none; add them",
                self.files[labelled].name, self.files[class].name
            )));
        }
        let (mut labels, mut kept) = (std::mem::take(&mut self.collector).finish(), None);
        if self.class_file.is_none() {
            Labelling { labels, kept } = self.leave_out_missing(labels, monitor)?;
            labels = match self.source.task.is_regression() {
                true => self.read_numbers(labels, kept.as_deref())?,
                false => self.settle_spellings(labels, monitor)?,
            };
        }
        (labels.naming, labels.first_header) = (self.naming, self.first_header);
        labels.files = self.files;
        Ok(Labelling { labels, kept })
    }

    fn read_table(&mut self) -> Result<()> {
        let Some(input) = self.table.take() else { return Ok(()) };
        let table = self.roll.read_table(self.source, input, self.numbered)?;
        // Where numbers are lacking, all of them could be one off.
        let may_lack_rows = !self.numbered && table.names_only_samples();
        for record in 0..self.roll.len() {
            let (key, separator) =
                (self.roll.key_in(&table, self.source, record), self.source.separator());
            match table.is_blank(key) {
                true => self.collector.push_set(split("", separator)),
                false if may_lack_rows && !table.contains(key) => self.collector.push(""),
                false => self.collector.push_set(split(table.text(key)?, separator)),
            }
        }
        Ok(())
    }

    fn leave_out_missing(&self, labels: Labels, monitor: &dyn Monitor) -> Result<Labelling> {
        let (classes, total) = (labels.classes(), labels.len());
        let mut is_missing = self.source.are_missing(classes);
        let marks = Vec::from_iter(classes.iter().zip(&is_missing).filter(|x| *x.1).map(|x| x.0));
        self.headers.lone_ids(&labels).into_iter().for_each(|class| is_missing[class] = true);
        // These formats write an empty set just as they write no label.
        let are_sets = !(self.has_marks || self.naming == Naming::Numbers)
            || self.source.is_multi_label
            || labels.iter().any(|own| own.len() > 1);
        let is_known = |&record: &usize| match labels.of(record) {
            [] => are_sets,
            own => !own.iter().all(|&class| is_missing[class]),
        };
        let first = (0..total).find(|record| !is_known(record));
        if self.has_folders || (first.is_none() && !is_missing.contains(&true)) {
            return Ok(Labelling { labels, kept: None });
        }
        let kept = Vec::from_iter((0..total).filter(is_known));
        if kept.is_empty() {
            return Err(self.no_labels(&marks));
        }
        let counts = (total - kept.len(), total);
        let first = first.map(|record| self.place(record));
        warn(monitor, self.source.describe_missing(counts, first, marks.into_iter()))?;
        let names = classes.iter().zip(is_missing).map(|(name, is)| (!is).then(|| name.clone()));
        let names = Vec::from_iter(names);
        let labels = labels.rename(&names).select(&kept);
        Ok(Labelling { labels, kept: Some(kept).filter(|kept| kept.len() < total) })
    }

    fn no_labels(&self, marks: &[&String]) -> Error {
        let reason = match (&self.source.route, &self.first_header, marks.last()) {
            (_, _, Some(mark)) if !mark.is_empty() => {
                format!("no record has a label, as `{}` means a missing one", excerpt(mark))
            }
            (Route::Pattern(pattern), Some(header), _) => format!(
                "--label-pattern `{pattern}` finds no label in any header, such as `{}`",
                excerpt(header)
            ),
            _ => "no record has a label; fill them in, or leave their column out with --ignore-column".to_owned(),
        };
        Error::at(&self.files[0].name, 0, reason)
    }

    /// Writes amounts and percentages as plain numbers, and refuses a label that is none of these.
    fn read_numbers(&self, mut labels: Labels, kept: Option<&[usize]>) -> Result<Labels> {
        let classes = Vec::from_iter(labels.classes().iter().map(String::as_str));
        if classes.iter().any(|class| number(class).is_none() && is_quantity(class)) {
            let notation = Locale::default().notation(&classes, None);
            let values = Vec::from_iter(classes.iter().map(|class| notation.read(class)));
            let fault = |(record, own): (usize, &[usize])| {
                Some((record, own.iter().find_map(|&class| values[class].as_ref().err())?))
            };
            if let Some((record, reason)) = labels.iter().enumerate().find_map(fault) {
                return Err(self.fault(kept, record, &format!("needs a number, but {reason}")));
            }
            let names =
                Vec::from_iter(values.iter().map(|one| one.as_ref().ok().map(f64::to_string)));
            labels = labels.rename(&names);
        }
        labels.numbers().map_err(|(record, reason)| self.fault(kept, record, &reason))?;
        Ok(labels)
    }

    fn settle_spellings(&self, labels: Labels, monitor: &dyn Monitor) -> Result<Labels> {
        let labels = match self.naming {
            Naming::Numbers => labels.merge_equal_numbers(),
            // Each spelling is matched with the model's classes.
            _ if self.source.is_new_data => return Ok(labels),
            _ => spelling::merge(labels, monitor)?,
        };
        let classes = labels.classes();
        let doubted = || classes.iter().filter(|class| !self.source.kept_labels.contains(class));
        if self.has_marks {
            spelling::check_commas(classes, doubted())?;
        }
        spelling::check_lists(classes, doubted(), monitor)?;
        spelling::warn_of_twins(classes, monitor)?;
        self.headers.warn_of_no_ids(monitor)?;
        Ok(labels)
    }

    fn file_of(&self, record: usize) -> &str {
        &self.files[self.starts.partition_point(|&start| start <= record) - 1].name
    }

    fn place(&self, record: usize) -> String {
        match (&self.source.route, self.lines[record]) {
            (Route::Table(path), _) => {
                format!("`{}` in {}", excerpt(self.roll.id(record)), path.display())
            }
            (_, 0) => format!("{}, record {}", self.file_of(record), record + 1),
            (_, line) => format!("{}, line {line}", self.file_of(record)),
        }
    }

    /// An error about the label of one of the records that are kept, in the file that holds the label.
    fn fault(&self, kept: Option<&[usize]>, record: usize, reason: &str) -> Error {
        let record = kept.map_or(record, |kept| kept[record]);
        if let Route::Table(path) = &self.source.route {
            let id = excerpt(self.roll.id(record));
            return Error::at(&path.display().to_string(), 0, format!("`{id}` {reason}"));
        }
        Error::at(self.file_of(record), self.lines[record], format!("the record {reason}"))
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
