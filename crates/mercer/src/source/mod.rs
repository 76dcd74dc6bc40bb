//! Files of records, and the ways to say what class each record has.

mod cells;
mod choose;
mod columns;
mod counters;
mod features;
mod fields;
mod folder;
mod format;
mod groups;
mod headers;
mod labeller;
mod layout;
mod look;
mod missing;
mod nodes;
mod reader;
mod resolver;
mod roll;
mod rows;
mod spelling;
mod stream;
mod tabulator;
mod totals;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_io::{Encoding, Format, Input};
use mercer_kernels::string::Alphabet;
use regex::Regex;

pub(crate) use labeller::Labeller;
pub(crate) use layout::Layout;
pub use resolver::Resolver;
pub(crate) use stream::{Limit, Stream};

use crate::data::{Content, Texts};
use crate::labels::Naming;
use crate::words::warn;
use crate::{Dataset, Error, KernelSpec, Kind, Model, Result, Task};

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
/// let source = mercer::Source::files(["uniprot.fa.gz"]);
/// let data = source.labels_from_table("families.tsv").id_pattern(r"\|(.+)\|")?.read(&mercer::Silent)?;
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    paths: Vec<PathBuf>,
    route: Route,
    id_pattern: Option<Regex>,
    weights: Option<PathBuf>,
    format: Option<Format>,
    encoding: Encoding,
    kind: Option<Kind>,
    /// Whether the kernel is known to be one that takes vectors.
    has_vector_kernel: bool,
    alphabet: Option<Alphabet>,
    /// Whether the records are for a trained model, so that a `0:row` matrix need not be square.
    is_new_data: bool,
    /// The columns that the user named.
    asked: Layout,
    /// The columns and the classes of the model's training data.
    learnt: Layout,
    classes: Vec<String>,
    /// Whether the model is one of several labels a record.
    is_multi_label: bool,
    /// Labels that are classes, whatever they look like.
    kept_labels: Vec<String>,
    keeps_totals: bool,
    task: Task,
    selection: groups::Selection,
    resolver: Option<Arc<dyn Resolver>>,
    /// Its records, once they have been read, if tables are to be joined to them.
    roll: Option<Arc<roll::Roll>>,
}

#[derive(Clone, Debug)]
enum Route {
    Default,
    /// The first so many files are positive, and the rest negative.
    Sides(usize),
    Header,
    Pattern(Regex),
    Table(PathBuf),
}

impl Source {
    /// These files, in this order.
    pub fn files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self {
            paths: paths.into_iter().map(|path| path.as_ref().to_owned()).collect(),
            route: Route::Default,
            id_pattern: None,
            weights: None,
            format: None,
            encoding: Encoding::default(),
            kind: None,
            has_vector_kernel: false,
            alphabet: None,
            is_new_data: false,
            asked: Layout::default(),
            learnt: Layout::default(),
            classes: Vec::new(),
            is_multi_label: false,
            kept_labels: Vec::new(),
            keeps_totals: false,
            task: Task::Svc,
            selection: Default::default(),
            resolver: None,
            roll: None,
        }
    }

    /// Files of the classes `positive` and `negative`. In an evaluation they stand for the model's
    /// positive and negative class, whatever those are called.
    pub fn two_classes(
        positive: impl IntoIterator<Item = impl AsRef<Path>>,
        negative: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Self {
        let mut source = Self::files(positive);
        source.route = Route::Sides(source.paths.len());
        source.paths.extend(Self::files(negative).paths);
        source
    }

    /// The class is all that follows the id in a header, or the id where nothing follows. A
    /// lineage, as DADA2 and SINTAX write it, is taken whole.
    pub fn labels_from_headers(self) -> Self {
        Self { route: Route::Header, ..self }
    }

    /// The class is what the first group of a regular expression matches in the header.
    pub fn labels_from_pattern(self, pattern: &str) -> Result<Self> {
        Ok(Self { route: Route::Pattern(compile("--label-pattern", pattern)?), ..self })
    }

    /// The class is in a table of id and class. Numbered rows may also have one class on each line,
    /// and any records one in each row of an `.npy`, `.npz` or IDX file.
    pub fn labels_from_table(self, path: impl AsRef<Path>) -> Self {
        Self { route: Route::Table(path.as_ref().to_owned()), ..self }
    }

    /// The labels are in this column.
    pub fn label_column(mut self, column: impl Into<String>) -> Self {
        self.asked.label = Some(column.into());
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
        Ok(Self { id_pattern: Some(compile("--id-pattern", pattern)?), ..self })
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

    /// Says that the records are for this kernel, which may tell their [kind](Self::kind). A square
    /// of bare numbers is a kernel matrix, unless the kernel takes vectors.
    pub fn for_kernel(self, spec: &KernelSpec) -> Self {
        let has_vector_kernel = spec.takes(Kind::Vectors);
        Self { kind: self.kind.or(spec.kind()), has_vector_kernel, ..self }
    }

    /// Says that these records are to be compared with `training`: they are of its kind and, if it
    /// is a table, have its columns.
    pub fn like(mut self, training: &Dataset) -> Self {
        if let Content::Vectors(rows) = &training.content {
            self.learnt =
                Layout { table: rows.schema().cloned(), ..training.origins.layout.clone() };
            (self.asked, self.is_new_data) = (Layout::default(), true);
        }
        self.kind(training.kind())
    }

    /// Admits an alphabet's digits and signs, which would else be taken for damage to the file.
    pub fn alphabet(self, alphabet: Alphabet) -> Self {
        Self { alphabet: Some(alphabet), ..self }
    }

    /// Says that these are new records for `model`: of its kind, in its alphabet, in the columns
    /// of its training file and, if it is precomputed, with a column for each of its training records.
    pub fn for_model(self, model: &Model) -> Self {
        let (kind, alphabet) = (Some(model.kind()), model.alphabet().cloned());
        let (learnt, classes) = (model.columns(), model.classes().to_vec());
        let is_multi_label = model.is_multi_label();
        Self { kind, alphabet, is_new_data: true, learnt, classes, is_multi_label, ..self }
            .task(model.task())
    }

    /// Every file that will be read, tables included.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let labels = if let Route::Table(path) = &self.route { Some(path) } else { None };
        let tables = labels.into_iter().chain(&self.weights).chain(self.selection.paths());
        self.paths.iter().chain(tables).chain(self.resolver_paths()).map(PathBuf::as_path)
    }

    /// Reads all the records, with their classes. A lone file is not taken for a class. The monitor
    /// hears how columns are read, and what is skipped.
    pub fn read(&self, monitor: &dyn Monitor) -> Result<Dataset> {
        self.read_labelled(self.paths.len() > 1, monitor)
    }

    /// `by_files` lets a file's name be a class.
    pub(crate) fn read_labelled(&self, by_files: bool, monitor: &dyn Monitor) -> Result<Dataset> {
        let mut labeller = Labeller::new(self)?;
        let mut stream = Stream::new(self, Some(&mut labeller), monitor)?;
        let mut data = stream.read_all()?;
        let (source, numbered) = (stream.source_with_roll(), stream.is_numbered());
        let labeller::Labelling { labels, kept } = labeller.finish(monitor)?;
        if let Some(kept) = kept {
            data = data.select(&kept)?;
        }
        data.origins.layout.separator = self.separator().map(str::to_owned);
        data.labels = (labels.naming != Naming::Files || by_files).then_some(labels);
        if data.kind() == Kind::Nodes {
            data = nodes::merge_rows(data, monitor)?;
        }
        let Some(path) = &self.weights else { return source.select(data, numbered, monitor) };
        let keys: Texts = data.ids().map(|id| self.key(id)).collect::<Result<_>>()?;
        let table = source.table(self.open_table(path)?, &keys, numbered)?;
        let weights = keys.iter().map(|key| table.number(key)).collect::<Result<_, _>>()?;
        source.select(data.with_weights(weights)?, numbered, monitor)
    }

    /// Reads all the records, and does not look for their classes.
    pub fn read_unlabelled(&self, monitor: &dyn Monitor) -> Result<Dataset> {
        let mut stream = Stream::new(self, None, monitor)?;
        let data = stream.read_all()?;
        stream.source_with_roll().select(data, stream.is_numbered(), monitor)
    }

    fn separator(&self) -> Option<&str> {
        self.asked.separator.as_deref().or(self.learnt.separator.as_deref())
    }

    fn letters(&self) -> &str {
        self.alphabet.as_ref().map_or("", Alphabet::letters)
    }

    fn open_table(&self, path: &Path) -> Result<Input> {
        Ok(Input::open(path)?.with_encoding(self.encoding))
    }

    fn check(&self) -> Result<()> {
        if self.paths.is_empty() {
            return Err(Error::usage("no input file is given"));
        }
        if self.paths().filter(|path| *path == Path::new("-")).count() > 1 {
            return Err(Error::usage("standard input (`-`) can be read only once"));
        }
        let others = self.paths.len() + self.resolver_paths().len();
        if self.id_pattern.is_some() && self.paths().count() == others {
            return Err(Error::usage(
                "--id-pattern applies only with --labels or --sample-weights, or a table of groups \
                 or folds",
            ));
        }
        self.check_columns()?;
        if let Route::Sides(positives) = self.route {
            let (positive, negative) = self.paths.split_at(positives);
            let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
            let negative: Vec<_> = negative.iter().map(real).collect();
            if let Some(both) = positive.iter().find(|path| negative.contains(&real(path))) {
                return Err(Error::usage(format!(
                    "{} is both positive and negative",
                    both.display()
                )));
            }
        }
        Ok(())
    }
}

/// Whether a file's name has one of these endings, before any of an archive.
fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let ends = |path: &Path, endings: &[&str]| {
        path.extension().is_some_and(|own| endings.iter().any(|one| own.eq_ignore_ascii_case(one)))
    };
    ends(path, endings)
        || (ends(path, &["gz", "bgz", "zst", "bz2"]) && ends(&path.with_extension(""), endings))
}

fn compile(option: &str, pattern: &str) -> Result<Regex> {
    let regex = Regex::new(pattern).map_err(|error| Error::usage(format!("{option}: {error}")))?;
    if regex.captures_len() < 2 {
        return Err(Error::usage(format!(
            "{option} `{pattern}` has no group; put brackets around the part to keep, as in `name=(\\w+)`"
        )));
    }
    Ok(regex)
}

fn first_group<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    Some(pattern.captures(text)?.get(1)?.as_str().trim()).filter(|group| !group.is_empty())
}
