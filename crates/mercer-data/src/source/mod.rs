//! What a user says of the input. Nothing is read here.

mod frame;
mod resolver;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mercer_gram::setting::*;
use mercer_gram::{Monitor, Setting, Task};
use mercer_io::{Encoding, Format, Input};
use mercer_seq::Alphabet;
use regex::Regex;

use crate::{ColumnRoles, Content, Dataset, Error, Kind, Primers, Result};

pub use frame::{Frame, FrameColumn};
pub use resolver::{Request, Resolved, Resolver};

/// Files of sequences, documents, nodes, vectors or precomputed kernel values, plain or compressed,
/// and folders of documents. `-` is standard input.
///
/// Unless told otherwise, LIBSVM rows, `__label__` lines and tables have their own labels, each
/// folder inside a lone folder is a class, and any other file or folder is one class, named after
/// it. Rows that have no id are numbered from 1, on through all the files. A record whose label is
/// missing is left out, with a warning.
///
/// Columns of tables and keys of JSON lines go by name, in any letter case, and columns also by
/// number, from 1. Where none is named, those with names like `text`, `label` and `id` are taken.
/// A table that has no text or sequences holds vectors: its other columns are numbers or categories.
///
/// ```no_run
/// let source = mercer_data::Source::files(["uniprot.fa.gz"]);
/// let data = source.labels_from_table("families.tsv").id_pattern(r"\|(.+)\|")?.read(&mercer_data::Silent)?;
/// # Ok::<(), mercer_data::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Source {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) label_source: LabelSource,
    /// Where a label is in a table of labels: its column, and its part of the cell.
    pub(crate) table_column: Option<String>,
    pub(crate) table_pattern: Option<Regex>,
    pub(crate) has_lineages: bool,
    pub(crate) primers: Option<Primers>,
    pub(crate) id_pattern: Option<Regex>,
    pub(crate) weights: Option<PathBuf>,
    pub(crate) format: Option<Format>,
    pub(crate) encoding: Encoding,
    pub(crate) kind: Option<Kind>,
    /// Whether the kernel is known to be one that takes vectors.
    pub(crate) has_vector_kernel: bool,
    /// Whether a table gives only its main kind of column.
    pub(crate) is_unmixed: bool,
    pub(crate) alphabet: Option<Alphabet>,
    /// Whether the records are for a trained model, so that a `0:row` matrix need not be square.
    pub(crate) is_new_data: bool,
    /// The columns that the user named.
    pub(crate) asked: ColumnRoles,
    /// The columns and the classes of the model's training data.
    pub(crate) learnt: ColumnRoles,
    pub(crate) classes: Vec<String>,
    /// Whether the model is one of several labels a record.
    pub(crate) is_multi_label: bool,
    /// Labels that are classes, whatever they look like.
    pub(crate) kept_labels: Vec<String>,
    pub(crate) keeps_totals: bool,
    pub(crate) task: Task,
    pub(crate) selection: Selection,
    pub(crate) resolver: Option<Arc<dyn Resolver>>,
    pub(crate) frame: Option<Arc<Frame>>,
}

/// How to read more records like those that a model was trained on.
#[derive(Clone, Debug)]
pub struct Schema {
    /// What the records are.
    pub kind: Kind,
    /// The letters of sequences.
    pub alphabet: Option<Alphabet>,
    #[doc(hidden)]
    pub columns: ColumnRoles,
    /// The model's classes, which are never taken for missing labels.
    pub classes: Vec<String>,
    /// Whether a record may have several labels or none.
    pub is_multi_label: bool,
    /// Whether labels are lineages.
    pub has_lineages: bool,
    /// Whether labels are classes or numbers.
    pub task: Task,
}

/// Where labels come from.
#[derive(Clone, Debug, Default)]
pub(crate) enum LabelSource {
    #[default]
    Default,
    /// The first so many files are positive, and the rest negative.
    Sides(usize),
    Header,
    Pattern(Regex),
    Table(PathBuf),
}

/// The groups and the folds of the records, and which records are kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub by_chromosome: bool,
    pub groups: Option<PathBuf>,
    pub folds: Option<PathBuf>,
    pub only: Vec<String>,
    pub exclude: Vec<String>,
    pub sample: Option<(usize, u64)>,
}

impl Selection {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.groups.iter().chain(&self.folds)
    }

    pub fn names_groups(&self) -> bool {
        !(self.only.is_empty() && self.exclude.is_empty())
    }
}

impl Source {
    /// These files, in this order.
    pub fn files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Self { paths, ..Self::default() }
    }

    /// A table that is in memory. It is read as a file with the same cells would be.
    pub fn frame(frame: Frame) -> Self {
        Self { frame: Some(Arc::new(frame)), ..Self::files(["the data frame"]) }
    }

    /// Files of the classes `positive` and `negative`. In an evaluation they stand for the model's
    /// positive and negative class, whatever those are called.
    pub fn two_classes(
        positive: impl IntoIterator<Item = impl AsRef<Path>>,
        negative: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Self {
        let mut source = Self::files(positive);
        source.label_source = LabelSource::Sides(source.paths.len());
        source.paths.extend(Self::files(negative).paths);
        source
    }

    /// The class is all that follows the id in a header, or the id where nothing follows. A
    /// lineage, as DADA2 and SINTAX write it, is taken whole.
    pub fn labels_from_headers(self) -> Self {
        Self { label_source: LabelSource::Header, ..self }
    }

    /// The class is what the first group of a regular expression matches in the header.
    pub fn labels_from_pattern(self, pattern: &str) -> Result<Self> {
        Ok(Self { label_source: LabelSource::Pattern(compile(LABEL_PATTERN, pattern)?), ..self })
    }

    /// The class is in a table of id and class. Numbered rows may also have one class on each line,
    /// and any records one in each row of an `.npy`, `.npz` or IDX file.
    pub fn labels_from_table(self, path: impl AsRef<Path>) -> Self {
        Self { label_source: LabelSource::Table(path.as_ref().to_owned()), ..self }
    }

    /// The [table of classes](Self::labels_from_table) has them in this column, by its name or its
    /// number. Otherwise it has two columns, or one named `Taxon`.
    pub fn table_column(self, column: impl Into<String>) -> Self {
        Self { table_column: Some(column.into()), ..self }
    }

    /// The class is what the first group of a regular expression matches in that table's cell.
    pub fn table_pattern(self, pattern: &str) -> Result<Self> {
        Ok(Self { table_pattern: Some(compile(LABEL_PATTERN, pattern)?), ..self })
    }

    /// Each label is a path of ranks, as QIIME 2, DADA2, SINTAX, mothur, SILVA, GTDB or UNITE write
    /// it. It is in the header, unless it is said to be elsewhere. A rank is missing if it is empty,
    /// or a placeholder such as `NA` or `uncultured`.
    pub fn lineages(self) -> Self {
        Self { has_lineages: true, ..self }
    }

    /// Cuts labelled sequences to their [amplicons](Dataset::amplicons).
    pub fn primers(self, primers: Primers) -> Self {
        Self { primers: Some(primers), ..self }
    }

    /// The labels are in this column. A regression may have several, and then learns each.
    pub fn label_column(mut self, column: impl Into<String>) -> Self {
        match self.asked.label {
            None => self.asked.label = Some(column.into()),
            Some(_) => self.asked.more_labels.push(column.into()),
        }
        self
    }

    /// A cell holds any number of labels, with this between them.
    pub fn label_separator(mut self, separator: impl Into<String>) -> Self {
        self.asked.separator = Some(separator.into());
        self
    }

    /// The records are documents, and this column is added to their text, as a new line.
    pub fn text_column(mut self, column: impl Into<String>) -> Self {
        self.asked.text.push(column.into());
        self
    }

    /// The records are the sequences in this column.
    pub fn sequence_column(mut self, column: impl Into<String>) -> Self {
        self.asked.sequence = Some(column.into());
        self
    }

    /// The ids, or the names of nodes, are in this column.
    pub fn id_column(mut self, column: impl Into<String>) -> Self {
        self.asked.id = Some(column.into());
        self
    }

    /// This column is not read.
    pub fn ignore_column(mut self, column: impl Into<String>) -> Self {
        self.asked.ignored.push(column.into());
        self
    }

    /// This column holds categories, even if they are numbers or very many.
    pub fn categorical_column(mut self, column: impl Into<String>) -> Self {
        self.asked.categorical.push(column.into());
        self
    }

    /// This column is a feature, even if it counts the rows or is named like an id.
    pub fn keep_column(mut self, column: impl Into<String>) -> Self {
        self.asked.kept.push(column.into());
        self
    }

    /// A row that is the sum of those above it is a record like any other.
    pub fn keep_totals(self) -> Self {
        Self { keeps_totals: true, ..self }
    }

    /// This label is a class, even if it is spelt like a missing value, as `NA` is.
    pub fn keep_label(mut self, label: impl Into<String>) -> Self {
        self.kept_labels.push(label.into());
        self
    }

    /// Each record's factor on C is in a table of id and weight.
    pub fn weights_from_table(self, path: impl AsRef<Path>) -> Self {
        Self { weights: Some(path.as_ref().to_owned()), ..self }
    }

    /// Records are looked up in tables by the part of their id that the first group matches.
    pub fn id_pattern(self, pattern: &str) -> Result<Self> {
        Ok(Self { id_pattern: Some(compile(ID_PATTERN, pattern)?), ..self })
    }

    /// A record's group is the chromosome in its id, as in `chr1:10-20(+)` or `chr1_10_20`,
    /// unless there is a column named `chromosome`.
    pub fn groups_from_chromosomes(mut self) -> Self {
        self.selection.by_chromosome = true;
        self
    }

    /// The groups are in this column.
    pub fn group_column(mut self, column: impl Into<String>) -> Self {
        self.asked.group = Some(column.into());
        self
    }

    /// The groups are in a table of id and group, in either order.
    pub fn groups_from_table(mut self, path: impl AsRef<Path>) -> Self {
        self.selection.groups = Some(path.as_ref().to_owned());
        self
    }

    /// The [folds](Dataset::with_folds) are in a table of id and fold.
    pub fn folds_from_table(mut self, path: impl AsRef<Path>) -> Self {
        self.selection.folds = Some(path.as_ref().to_owned());
        self
    }

    /// Adds a group to those that alone are kept. Unless others are given, groups are chromosomes.
    pub fn only(mut self, group: impl Into<String>) -> Self {
        self.selection.only.push(group.into());
        self
    }

    /// Leaves a group out. Unless others are given, groups are chromosomes.
    pub fn exclude(mut self, group: impl Into<String>) -> Self {
        self.selection.exclude.push(group.into());
        self
    }

    /// Keeps a random sample of so many records, in which each class has its share.
    pub fn sample(mut self, records: usize, seed: u64) -> Self {
        self.selection.sample = Some((records, seed));
        self
    }

    /// Whether records may be left out, for which all must be read first.
    pub(crate) fn selects(&self) -> bool {
        self.selection.names_groups() || self.selection.sample.is_some() || self.primers.is_some()
    }

    /// Sets the format, instead of telling it from the content.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Sets the encoding of text that has no byte-order mark. The default is UTF-8.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Says what the records are, where the format does not: LIBSVM rows are vectors, unless this
    /// is [`Kind::KernelValues`]. With [`Kind::Nodes`], a file is a list of nodes or a table of node
    /// and label. With [`Kind::Documents`], a file that does not show that it holds records is one
    /// document.
    pub fn kind(self, kind: Kind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// Says what the records are for. For regression their labels must be numbers, and for one class
    /// they need none.
    pub fn task(self, task: Task) -> Self {
        Self { task, ..self }
    }

    /// Says that the records are for a kernel that takes these [kinds](Self::kind). A square of bare
    /// numbers is a kernel matrix, unless the kernel takes vectors.
    pub fn for_kinds(self, kinds: &[Kind]) -> Self {
        let only = if let [kind] = *kinds { Some(kind) } else { None };
        Self { kind: self.kind.or(only), has_vector_kernel: kinds.contains(&Kind::Vectors), ..self }
    }

    /// Reads only the text, the sequences or else the numbers and categories of a table that has
    /// several kinds of column.
    pub fn unmixed(self) -> Self {
        Self { is_unmixed: true, ..self }
    }

    /// Says that these records are to be compared with `training`: they are of its kind and, if it
    /// is a table, have its columns.
    pub fn like(mut self, training: &Dataset) -> Self {
        if let Content::Vectors(rows) = &training.content {
            self.learnt =
                ColumnRoles { table: rows.schema().cloned(), ..training.origins.roles.clone() };
            (self.asked, self.is_new_data) = (ColumnRoles::default(), true);
        }
        self.kind(training.kind())
    }

    /// Admits an alphabet's digits and signs, which would else be taken for damage to the file.
    pub fn alphabet(self, alphabet: Alphabet) -> Self {
        Self { alphabet: Some(alphabet), ..self }
    }

    /// Says that these are new records for `model`: of its kind, in its alphabet, in the columns
    /// of its training file and, if it is precomputed, with a column for each of its training records.
    pub fn for_model(self, model: impl Into<Schema>) -> Self {
        let Schema { kind, alphabet, columns: learnt, classes, is_multi_label, has_lineages, task } =
            model.into();
        let (kind, has_lineages) = (Some(kind), has_lineages || self.has_lineages);
        let new = Self { is_new_data: true, ..self };
        Self { kind, alphabet, learnt, classes, is_multi_label, has_lineages, task, ..new }
    }

    /// Takes the records of its files from `resolver`, each time that they are read. Their classes,
    /// groups and weights are found as those of FASTA records are.
    #[doc(hidden)]
    pub fn resolver(self, resolver: impl Resolver + 'static) -> Self {
        Self { resolver: Some(Arc::new(resolver)), ..self }
    }

    pub(crate) fn resolver_paths(&self) -> &[PathBuf] {
        self.resolver.as_deref().map_or(&[], Resolver::paths)
    }

    pub(crate) fn resolve(
        &self,
        with_labels: bool,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Resolved>> {
        match (&self.resolver, self.kind) {
            (None, _) => Ok(Vec::new()),
            _ if self.format.is_some() => {
                Err(Error::usage(format!("{FORMAT} does not apply with {GENOME}")))
            }
            (Some(resolver), None | Some(Kind::Sequences)) => {
                let is_asked = self.asked.label.is_some()
                    || !matches!(self.label_source, LabelSource::Default);
                let roles = if is_asked { Some(&self.asked) } else { self.learnt.of_regions() };
                let request = Request {
                    encoding: self.encoding,
                    labels: &Vec::from_iter(
                        roles
                            .filter(|_| with_labels)
                            .into_iter()
                            .flat_map(ColumnRoles::labels)
                            .cloned(),
                    ),
                    id: self.asked.id.as_deref(),
                    is_regression: self.task.is_regression(),
                    classes: &self.classes,
                };
                Ok(resolver.resolve(request, monitor)?)
            }
            (_, Some(kind)) => Err(Error::usage(format!("{GENOME} does not apply to {kind}"))),
        }
    }

    /// Every file that will be read, tables included.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let labels =
            if let LabelSource::Table(path) = &self.label_source { Some(path) } else { None };
        let tables = labels.into_iter().chain(&self.weights).chain(self.selection.paths());
        self.paths.iter().chain(tables).chain(self.resolver_paths()).map(PathBuf::as_path)
    }

    pub(crate) fn separator(&self) -> Option<&str> {
        self.asked.separator.as_deref().or(self.learnt.separator.as_deref())
    }

    pub(crate) fn letters(&self) -> &str {
        self.alphabet.as_ref().map_or("", Alphabet::letters)
    }

    pub(crate) fn open_table(&self, path: &Path) -> Result<Input> {
        Ok(Input::open(path)?.with_encoding(self.encoding))
    }

    fn check_columns(&self) -> Result<()> {
        let ColumnRoles { label, separator, .. } = &self.asked;
        let fault = match self.label_source {
            _ if self.kind == Some(Kind::Nodes) && self.asked.content().next().is_some() => {
                format!(
                    "nodes have no {TEXT_COLUMN} or {SEQUENCE_COLUMN}; name theirs with {ID_COLUMN}"
                )
            }
            _ if !self.asked.more_labels.is_empty() && !self.task.is_regression() => {
                format!("several of {LABEL_COLUMN} apply only to numbers, with {}", TASK.to("svr"))
            }
            _ if separator.as_deref() == Some("") => format!("{LABEL_SEPARATOR} must not be empty"),
            _ if self.has_lineages && separator.is_some() => {
                format!("{LABEL_SEPARATOR} does not apply to lineages")
            }
            _ if self.has_lineages && self.task != Task::Svc => {
                format!("{} does not apply to lineages", TASK.to(self.task))
            }
            LabelSource::Default => return Ok(()),
            _ if label.is_some() => {
                format!("{LABEL_COLUMN} does not apply, as another option gives the classes")
            }
            LabelSource::Sides(_) if separator.is_some() => {
                format!("{LABEL_SEPARATOR} does not apply to {POSITIVE} and {NEGATIVE}")
            }
            _ => return Ok(()),
        };
        Err(Error::usage(fault))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.paths.is_empty() {
            return Err(Error::usage("no input file is given"));
        }
        if self.paths().filter(|path| *path == Path::new("-")).count() > 1 {
            return Err(Error::usage("standard input (`-`) can be read only once"));
        }
        let others = self.paths.len() + self.resolver_paths().len();
        if self.id_pattern.is_some() && self.paths().count() == others {
            return Err(Error::usage(format!(
                "{ID_PATTERN} applies only with {LABELS} or {SAMPLE_WEIGHTS}, or a table of groups \
                 or folds"
            )));
        }
        self.check_columns()?;
        if let LabelSource::Sides(positives) = self.label_source {
            let (positive, negative) = self.paths.split_at(positives);
            let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
            let negative: Vec<_> = negative.iter().map(real).collect();
            if let Some(both) = positive.iter().find(|path| negative.contains(&real(path))) {
                let both = both.display();
                return Err(Error::usage(format!("{both} is both positive and negative")));
            }
        }
        Ok(())
    }
}

/// The endings of the compressed files that are read.
pub(crate) const COMPRESSED: &[&str] = &["gz", "bgz", "zst", "bz2", "xz"];

/// Whether a file's name has one of these endings, before any of an archive.
pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let ends = |path: &Path, endings: &[&str]| {
        path.extension().is_some_and(|own| endings.iter().any(|one| own.eq_ignore_ascii_case(one)))
    };
    ends(path, endings) || (ends(path, COMPRESSED) && ends(&path.with_extension(""), endings))
}

fn compile(option: Setting, pattern: &str) -> Result<Regex> {
    let regex = Regex::new(pattern).map_err(|error| Error::usage(format!("{option}: {error}")))?;
    if regex.captures_len() < 2 {
        return Err(Error::usage(format!(
            "{option} `{pattern}` has no group; put brackets around the part to keep, as in `name=(\\w+)`"
        )));
    }
    Ok(regex)
}

pub(crate) fn first_group<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    Some(pattern.captures(text)?.get(1)?.as_str().trim()).filter(|group| !group.is_empty())
}
