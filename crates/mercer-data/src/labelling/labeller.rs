//! Finds each record's class while its file is being read.

use std::ffi::OsStr;
use std::path::Path;

use mercer_gram::setting::*;
use mercer_gram::{Monitor, Targets, Task};
use mercer_io::table::{self, Locale, is_quantity};
use mercer_io::{Input, sequence};

use super::headers::Headers;
use super::record_names::RecordNames;
use super::spelling::{self, split};
use crate::labels::{ClassFile, Collector, NEGATIVE_CLASS, boolean, twins};
use crate::messages::{excerpt, records};
use crate::source::{COMPRESSED, LabelSource, first_group};
use crate::{ColumnRoles, Error, Labels, Naming, POSITIVE_CLASS, Result, Source, number};

/// Endings that are no part of a class's name, besides those of compression.
const ENDINGS: &str = "fa fasta fas fsa fna faa ffn frn mfa afa aln pep seq fq fastq \
                       txt tsv csv npy npz xlsx json jsonl ndjson bed narrowpeak broadpeak \
                       gappedpeak xls gff gff3 gtf";

const FLAGS: &str = "the labels are a row of 0s and 1s; list the names or the numbers of those that \
                     apply instead, as in [\"grain\", \"ship\"] or [1, 4]";

/// What a record itself holds that may tell its class.
#[derive(Clone, Copy)]
pub(crate) enum RawLabel<'a> {
    Header(&'a sequence::Record),
    /// The start of a LIBSVM row.
    Label(&'a str),
    /// A cell, which holds a list if there is a separator.
    Cell(&'a str),
    /// The cells of several columns of numbers.
    Cells(&'a [String]),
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

impl<'a> RawLabel<'a> {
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
    names: RecordNames,
    /// A record that has no label gets the empty one.
    collector: Collector,
    /// The names of the columns of labels, and the cells of all but the first.
    columns: Vec<String>,
    further: Vec<Collector>,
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
#[doc(hidden)]
pub struct Labelling {
    pub labels: Labels,
    /// The places of those records, unless they are all.
    pub kept: Option<Vec<usize>>,
}

impl<'s> Labeller<'s> {
    pub fn new(source: &'s Source) -> Result<Self> {
        let (naming, table) = match &source.label_source {
            LabelSource::Default => (Naming::Files, None),
            LabelSource::Sides(_) => (Naming::Sides, None),
            LabelSource::Header | LabelSource::Pattern(_) => (Naming::Text, None),
            LabelSource::Table(path) => (Naming::Text, Some(source.open_table(path)?)),
        };
        Ok(Self {
            source,
            table,
            names: RecordNames::default(),
            collector: Collector::default(),
            columns: Vec::new(),
            further: Vec::new(),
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

    pub fn begin_file(&mut self, name: &str, has_ids: bool, roles: &ColumnRoles) {
        if self.files.is_empty() {
            self.columns.extend(roles.labels().cloned());
            self.further.extend(roles.more_labels.iter().map(|_| Collector::default()));
        }
        self.names.has_ids |= has_ids;
        self.starts.push(self.lines.len());
        self.headers.begin_file();
        let stem = class_of_file(Path::new(name));
        let class = match self.source.label_source {
            LabelSource::Sides(positives) if self.files.len() < positives => POSITIVE_CLASS.into(),
            LabelSource::Sides(_) => NEGATIVE_CLASS.into(),
            _ => stem.clone(),
        };
        self.files.push(ClassFile { name: name.to_owned(), stem, class });
    }

    pub fn push(&mut self, id: &str, raw_label: RawLabel<'_>, line: u64) -> Result<()> {
        let file = self.files.len() - 1;
        if let (None, RawLabel::Header(record)) = (&self.first_header, raw_label) {
            self.first_header = Some(record.header().to_owned());
        }
        self.lines.push(line);
        let raw_label = match raw_label {
            RawLabel::Label("") if self.source.task == Task::OneClass => RawLabel::None,
            other => other,
        };
        let label = match (&self.source.label_source, raw_label) {
            (LabelSource::Table(_), _) => {
                let header = raw_label.long_header();
                let key = self.source.key(id).or_else(|error| match header {
                    "" => Err(error),
                    _ => self.source.key(header),
                });
                key.map_err(|error| Error::at(&self.files[file].name, line, error.to_string()))?;
                self.names.push(id, header);
                return Ok(());
            }
            (LabelSource::Default, RawLabel::Header(record)) if self.source.has_lineages => {
                self.naming = Naming::Text;
                self.headers.class(record)
            }
            (LabelSource::Default, RawLabel::Header(_) | RawLabel::None)
            | (LabelSource::Sides(_), _) => {
                self.class_file.get_or_insert(file);
                self.refuse_separator(file)?;
                self.collector.push(&self.files[file].class);
                return Ok(());
            }
            (LabelSource::Default, _) => return self.push_own(raw_label, file, line),
            (LabelSource::Header, RawLabel::Header(record)) => self.headers.class(record),
            (LabelSource::Pattern(pattern), RawLabel::Header(record)) => {
                match first_group(pattern, record.header()) {
                    Some(label) => label,
                    None if pattern.is_match(record.header()) => "",
                    None => {
                        self.collector.push("");
                        return Ok(());
                    }
                }
            }
            (LabelSource::Header | LabelSource::Pattern(_), _) => {
                return Err(Error::usage(format!(
                    "{} has no headers, so {LABEL_FROM} and {LABEL_PATTERN} do not apply; give \
                     the classes with {LABELS}",
                    self.files[file].name
                )));
            }
        };
        self.collector.push_set(split(label, self.source.separator()));
        Ok(())
    }

    /// Takes the labels that a record has in its file.
    fn push_own(&mut self, raw_label: RawLabel<'_>, file: usize, line: u64) -> Result<()> {
        let fault = |reason: &str| Err(Error::at(&self.files[file].name, line, reason));
        let separator = self.source.separator();
        self.labelled_file.get_or_insert(file);
        self.naming =
            if let RawLabel::Label(_) = raw_label { Naming::Numbers } else { Naming::Text };
        match raw_label {
            RawLabel::Cells(cells) if cells.len() == self.columns.len() => {
                // A record that lacks one of its numbers is left out.
                let is_whole = !cells.iter().any(|cell| table::is_missing(cell) || cell == "None");
                let collectors = [&mut self.collector].into_iter().chain(&mut self.further);
                collectors
                    .zip(cells)
                    .for_each(|(own, cell)| own.push(if is_whole { cell } else { "" }));
            }
            _ if !self.further.is_empty() || matches!(raw_label, RawLabel::Cells(_)) => {
                return fault(
                    "the columns of the labels are not those of the first file; add them",
                );
            }
            RawLabel::Label("") => self.collector.push_set([""; 0]),
            RawLabel::Label(label) => {
                let is_list = label.split(',').all(|part| number(part).is_some());
                self.collector.push_set(split(label, separator.or(is_list.then_some(","))));
            }
            RawLabel::Missing => self.collector.push(""),
            RawLabel::Cell(cell) if are_flags(split(cell, separator)) => return fault(FLAGS),
            RawLabel::List(labels) if are_flags(labels) => return fault(FLAGS),
            RawLabel::Cell(cell) => self.collector.push_set(split(cell, separator)),
            RawLabel::List([only]) if only.is_empty() => self.collector.push(""),
            RawLabel::List(labels) | RawLabel::Marks(labels) => {
                self.has_marks |= matches!(raw_label, RawLabel::Marks(_));
                self.collector.push_set(labels.iter().flat_map(|label| split(label, separator)));
            }
            RawLabel::Class(class) => {
                self.refuse_separator(file)?;
                self.has_folders = true;
                self.collector.push(class);
            }
            RawLabel::Header(_) | RawLabel::Cells(_) | RawLabel::None => {
                unreachable!("these are no labels")
            }
        }
        Ok(())
    }

    fn refuse_separator(&self, file: usize) -> Result<()> {
        if self.source.asked.separator.is_none() {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{LABEL_SEPARATOR} does not apply, as {} has no column of labels; name one with \
             {LABEL_COLUMN}, or give {LABELS}",
            self.files[file].name
        )))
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
        if self.source.has_lineages {
            if self.class_file.is_some() {
                return Err(Error::usage(format!(
                    "the records have no lineages; give them in the headers, with {LABEL_COLUMN} \
                     or with {LABELS}"
                )));
            }
            Labelling { labels, kept } = self.leave_out_missing(labels.into_lineages(), monitor)?;
        } else if self.class_file.is_none() {
            Labelling { labels, kept } = self.leave_out_missing(labels, monitor)?;
            labels = match self.source.task.is_regression() {
                true => self.read_columns(labels, kept.as_deref())?,
                false => self.settle_spellings(labels, monitor)?,
            };
        }
        (labels.naming, labels.first_header) = (self.naming, self.first_header);
        labels.files = self.files;
        Ok(Labelling { labels, kept })
    }

    fn read_table(&mut self) -> Result<()> {
        let Some(input) = self.table.take() else { return Ok(()) };
        let table = self.names.read_labels(self.source, input)?;
        // If records go by number, a lacking row could mean that all the numbers are one off.
        let may_lack_rows = self.names.has_ids && table.names_only_samples();
        let separator = self.source.separator();
        for record in 0..self.names.len() {
            let key = self.names.key_in(&table, self.source, record);
            match table.is_blank(key) {
                true => self.collector.push_set(split("", separator)),
                false if may_lack_rows && !table.contains(key) => self.collector.push(""),
                false => {
                    let cell = table.text(key)?;
                    let pattern = self.source.table_pattern.as_ref();
                    match pattern.map_or(Some(cell), |pattern| first_group(pattern, cell)) {
                        Some(label) => self.collector.push_set(split(label, separator)),
                        None => self.collector.push(""),
                    }
                }
            }
        }
        Ok(())
    }

    fn leave_out_missing(&self, labels: Labels, monitor: &dyn Monitor) -> Result<Labelling> {
        let (classes, total) = (labels.classes(), labels.len());
        let mut is_missing = are_missing(self.source, classes);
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
        let mut message = match total - kept.len() {
            0 => "a missing label is dropped from the records that have others too".to_owned(),
            1 => format!("1 of the {} has no label, and is left out", records(total)),
            count => format!("{count} of the {total} records have no label, and are left out"),
        };
        let may_be_class = |mark: &&String| !mark.is_empty() && !self.source.task.is_regression();
        if let Some(mark) = marks.into_iter().find(may_be_class).map(|mark| excerpt(mark)) {
            message += &format!("; if `{mark}` is a class, give {}", KEEP_LABEL.to(&mark));
        }
        message.extend(first.map(|record| format!("\n  the first: {}", self.place(record))));
        monitor.warn(&message)?;
        let names = classes.iter().zip(is_missing).map(|(name, is)| (!is).then(|| name.clone()));
        let names = Vec::from_iter(names);
        let labels = labels.rename(&names).select(&kept)?;
        Ok(Labelling { labels, kept: Some(kept).filter(|kept| kept.len() < total) })
    }

    fn no_labels(&self, marks: &[&String]) -> Error {
        let reason = match (&self.source.label_source, &self.first_header, marks.last()) {
            (_, _, Some(mark)) if !mark.is_empty() => {
                format!("no record has a label, as `{}` means a missing one", excerpt(mark))
            }
            (LabelSource::Pattern(pattern), Some(header), _) => format!(
                "{LABEL_PATTERN} `{pattern}` finds no label in any header, such as `{}`",
                excerpt(header)
            ),
            (LabelSource::Table(table), ..) if self.source.table_pattern.is_some() => {
                format!("{LABEL_PATTERN} finds no label in any cell of {}", table.display())
            }
            _ => format!(
                "no record has a label; fill them in, or leave their column out with {IGNORE_COLUMN}"
            ),
        };
        Error::at(&self.files[0].name, 0, reason)
    }

    /// The numbers of the records that are kept, in the `first` column and any further ones.
    fn read_columns(&mut self, first: Labels, kept: Option<&[usize]>) -> Result<Labels> {
        let mut all = vec![self.read_numbers(first, kept)?];
        for column in std::mem::take(&mut self.further) {
            let labels =
                kept.into_iter().try_fold(column.finish(), |all, kept| all.select(kept))?;
            all.push(self.read_numbers(labels, kept)?);
        }
        if all.len() == 1 {
            return Ok(all.remove(0));
        }
        let columns = Vec::from_iter(all.iter().filter_map(|own| own.targets().numbers()));
        Labels::named(self.columns.clone(), Targets::value_columns(&columns)?)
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
        labels.to_numbers().map_err(|(record, reason)| self.fault(kept, record, &reason))
    }

    fn settle_spellings(&self, labels: Labels, monitor: &dyn Monitor) -> Result<Labels> {
        let labels = match self.naming {
            Naming::Numbers => labels.merge_equal_numbers(),
            // Each spelling is matched with the model's classes.
            _ if self.source.is_new_data => return Ok(labels),
            _ => spelling::merge(labels, monitor)?,
        };
        let classes = labels.classes();
        if self.has_marks {
            spelling::check_commas(classes, &self.source.kept_labels)?;
        }
        spelling::check_lists(classes, &self.source.kept_labels, monitor)?;
        if let Some([a, b]) = twins(classes.iter()) {
            monitor.warn(&format!(
                "`{a}` and `{b}` are two classes; if they are one, spell them alike"
            ))?;
        }
        self.headers.warn_of_no_ids(monitor)?;
        Ok(labels)
    }

    fn file_of(&self, record: usize) -> &str {
        &self.files[self.starts.partition_point(|&start| start <= record) - 1].name
    }

    fn place(&self, record: usize) -> String {
        match (&self.source.label_source, self.lines[record]) {
            (LabelSource::Table(path), _) => {
                format!("`{}` in {}", excerpt(self.names.id(record)), path.display())
            }
            (_, 0) => format!("{}, record {}", self.file_of(record), record + 1),
            (_, line) => format!("{}, line {line}", self.file_of(record)),
        }
    }

    /// An error about the label of one of the records that are kept, in the file that holds the label.
    fn fault(&self, kept: Option<&[usize]>, record: usize, reason: &str) -> Error {
        let record = kept.map_or(record, |kept| kept[record]);
        if let LabelSource::Table(path) = &self.source.label_source {
            let id = excerpt(self.names.id(record));
            return Error::at(&path.display().to_string(), 0, format!("`{id}` {reason}"));
        }
        Error::at(self.file_of(record), self.lines[record], format!("the record {reason}"))
    }
}

/// For each of these labels, whether it is missing. The classes of a model never are.
fn are_missing(source: &Source, labels: &[String]) -> Vec<bool> {
    // Greengenes writes only the mark of a rank, such as `g__`, for an unknown genus.
    let is_rank = |label: &str| matches!(label.as_bytes(), [b'a'..=b'z', b'_', b'_']);
    // `Na` is sodium. `None` is Python's missing value, but among words it is a class.
    let is_mark = |label: &str| (table::is_missing(label) && label != "Na") || is_rank(label);
    let is_value = |label: &String| {
        is_mark(label) || label == "None" || number(label).is_some() || boolean(label).is_some()
    };
    let are_values =
        || source.task.is_regression() || (labels.len() > 2 && labels.iter().all(is_value));
    let is_kept = |label| source.kept_labels.contains(label) || source.classes.contains(label);
    let is_missing = |label: &String| is_mark(label) || (label == "None" && are_values());
    labels.iter().map(|label| label.is_empty() || (is_missing(label) && !is_kept(label))).collect()
}

/// Whether a list says yes or no for each label, as `[0, 1, 0]` does.
fn are_flags(labels: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    let is_flag = |label: &str| matches!(label, "0" | "1" | "0.0" | "1.0" | "true" | "false");
    let count =
        labels.into_iter().try_fold(0, |count, one| is_flag(one.as_ref()).then_some(count + 1));
    count.is_some_and(|count| count > 2)
}

/// `data/train.kinase.fa.gz` is `train.kinase`.
#[doc(hidden)]
pub fn class_of_file(mut path: &Path) -> String {
    let endings = || ENDINGS.split(' ').chain(COMPRESSED.iter().copied());
    let is_known = |ending: &OsStr| endings().any(|known| ending.eq_ignore_ascii_case(known));
    while path.extension().is_some_and(is_known) {
        path = path.file_stem().map_or(path, Path::new);
    }
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_class_is_named_without_the_ending_of_any_compression() {
        for ending in ["gz", "bgz", "zst", "bz2", "xz"] {
            let path = format!("data/train.kinase.fa.{ending}");
            assert_eq!(super::class_of_file(path.as_ref()), "train.kinase");
        }
    }
}
