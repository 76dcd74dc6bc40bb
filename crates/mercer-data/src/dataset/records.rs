//! Records in memory: their content, their names and their classes.

use std::fmt;
use std::sync::Arc;

use mercer_gram::Targets;
use mercer_io::places::Region;
use mercer_seq::Sequences;
use ndarray::ArrayView2;
use sprs::CsMatView;

use super::numbers::Numbers;
use crate::labels::check_distinct;
use crate::{
    Error, Labels, Origins, Result, RowKind, TableSchema, Texts, Values, Variable, Vectors,
};

/// What the records of a [`Dataset`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// DNA, RNA, proteins or other strings of letters.
    Sequences,
    /// Texts in a natural language.
    Documents,
    /// Nodes of a network, known by their ids.
    Nodes,
    /// Rows of numbers, rows of a table, or images.
    Vectors,
    /// Rows of a precomputed matrix: a record's kernel value with each training record.
    KernelValues,
    /// Rows of a table with several kinds of column: numbers and categories, texts, or sequences.
    Fields,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sequences => "sequences",
            Self::Documents => "documents",
            Self::Nodes => "nodes of a graph",
            Self::Vectors => "vectors",
            Self::KernelValues => "rows of a kernel matrix",
            Self::Fields => "rows with several kinds of column",
        })
    }
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Content {
    Sequences(Arc<Sequences>),
    Documents(Texts),
    /// A node is all in its id.
    Nodes,
    Vectors(Arc<Vectors>),
    KernelValues {
        width: usize,
        entries: Numbers,
    },
    /// The numbers and categories come first, then the texts, and then the sequences.
    Fields(Vec<Field>),
}

/// One column of text or of sequences, or all the columns of numbers and categories.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Field {
    /// The column's name; empty for the numbers and categories.
    pub name: String,
    pub content: Content,
}

impl Content {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Sequences(_) => Kind::Sequences,
            Self::Documents(_) => Kind::Documents,
            Self::Nodes => Kind::Nodes,
            Self::Vectors(_) => Kind::Vectors,
            Self::KernelValues { .. } => Kind::KernelValues,
            Self::Fields(_) => Kind::Fields,
        }
    }

    fn select(&self, records: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Sequences(all) => Self::Sequences(all.select(records)?.into()),
            Self::Documents(all) => Self::Documents(all.select(records)),
            Self::Nodes => Self::Nodes,
            Self::Vectors(all) => Self::Vectors(all.select(records).into()),
            &Self::KernelValues { width, ref entries } => {
                let rows = records.iter().flat_map(|row| &entries[row * width..][..width]);
                Self::KernelValues { width, entries: Vec::from_iter(rows.copied()).into() }
            }
            Self::Fields(all) => {
                let select = |Field { name, content }: &Field| {
                    Ok(Field { name: name.clone(), content: content.select(records)? })
                };
                Self::Fields(all.iter().map(select).collect::<Result<_>>()?)
            }
        })
    }
}

/// A row of the input.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The place of its record. A region has none if the genome lacks its chromosome.
    pub record: Option<usize>,
    /// The region as its file has it, if the record was cut from a genome.
    pub region: Option<&'a Region>,
}

/// Records to train on or to predict, from a [`Source`](crate::Source) or from memory.
///
/// Records from memory are numbered from 1, unless they are given ids.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) content: Content,
    pub(crate) origins: Origins,
    pub(crate) labels: Option<Labels>,
    pub(crate) weights: Option<Vec<f64>>,
}

impl Dataset {
    #[doc(hidden)]
    pub fn new(content: Content, origins: Origins) -> Self {
        Self { content, origins, labels: None, weights: None }
    }

    /// One record for each sequence.
    pub fn from_sequences(sequences: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let sequences: Sequences = sequences.into_iter().collect();
        let origins = Origins::numbered(sequences.len());
        Self::new(Content::Sequences(sequences.into()), origins)
    }

    /// One record for each window of `width` letters that begins at one of `starts`, from 0.
    /// Overlapping windows in rising order are quicker to score than their copies.
    pub fn from_windows(sequence: &[u8], width: usize, starts: &[usize]) -> Result<Self> {
        let windows = Sequences::windows(sequence, width, starts)?;
        Ok(Self::new(Content::Sequences(windows.into()), Origins::numbered(starts.len())))
    }

    /// One record for each text.
    pub fn from_documents(documents: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let documents: Texts = documents.into_iter().collect();
        let origins = Origins::numbered(documents.len());
        Self::new(Content::Documents(documents), origins)
    }

    /// One record for each name of a node, which is also its id.
    pub fn from_nodes(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let ids: Texts = names.into_iter().collect();
        Self::new(Content::Nodes, Origins { lines: vec![0; ids.len()], ids, ..Origins::default() })
    }

    /// One record for each row of a sparse matrix. Features count from 1 in what Mercer reads and
    /// writes, so that column 0 here is feature 1 of a LIBSVM file.
    pub fn from_vectors(rows: CsMatView<'_, f64>) -> Result<Self> {
        refuse(rows.data(), |value| !value.is_finite())?;
        let mut vectors = Vectors::default();
        vectors.least_span = rows.cols() as u64;
        let turned = rows.is_csc().then(|| rows.to_csr());
        for row in turned.as_ref().map_or(rows, |all| all.view()).outer_iterator() {
            vectors.push(row.iter().map(|(column, &value)| (column as u64 + 1, value)));
        }
        Ok(Self::new(Content::Vectors(Arc::new(vectors)), Origins::numbered(rows.rows())))
    }

    /// One record for each row of a dense array, of any layout. NaN is a missing value, which takes
    /// its column's mean in training. The trainer says how the columns are scaled.
    ///
    /// ```
    /// let x = mercer_data::ndarray::array![[1.0, 900.0], [2.0, 100.0], [9.0, f64::NAN]];
    /// let data = mercer_data::Dataset::from_array(x.view())?.with_labels(["low", "low", "high"])?;
    /// assert_eq!(data.len(), 3);
    /// # Ok::<(), mercer_data::Error>(())
    /// ```
    pub fn from_array<T: Copy + Into<f64>>(rows: ArrayView2<'_, T>) -> Result<Self> {
        if rows.ncols() == 0 {
            return Err(Error::data("the array has no columns"));
        }
        let mut vectors = Vectors::dense(RowKind::Plain, rows.ncols(), Values::default());
        let mut values: Vec<f64> = Vec::new();
        for row in rows.rows() {
            values.clear();
            values.extend(row.iter().map(|&value| value.into()));
            refuse(&values, f64::is_infinite)?;
            vectors.push_dense(&values);
        }
        Ok(Self::new(Content::Vectors(Arc::new(vectors)), Origins::numbered(rows.nrows())))
    }

    /// [`from_array`](Self::from_array) without a copy, for rows of `width` values that stand end to
    /// end. `entries` may be a `Vec`, an `Arc<[f64]>`, or another program's memory.
    pub fn from_rows(
        width: usize,
        entries: impl AsRef<[f64]> + Send + Sync + 'static,
    ) -> Result<Self> {
        refuse(entries.as_ref(), f64::is_infinite)?;
        let origins = Origins::numbered(count_rows(width, entries.as_ref())?);
        let values = Values::Floats(Numbers::Shared(Arc::new(entries)));
        let vectors = Vectors::dense(RowKind::Plain, width, values);
        Ok(Self::new(Content::Vectors(Arc::new(vectors)), origins))
    }

    /// One record for each row of a precomputed matrix, which has a column for each of `width`
    /// training records. It is not copied.
    pub fn from_kernel_values(
        width: usize,
        entries: impl AsRef<[f64]> + Send + Sync + 'static,
    ) -> Result<Self> {
        refuse(entries.as_ref(), |value| !value.is_finite())?;
        let origins = Origins::numbered(count_rows(width, entries.as_ref())?);
        let entries = Numbers::Shared(Arc::new(entries));
        Ok(Self::new(Content::KernelValues { width, entries }, origins))
    }

    /// Makes dense rows a table with these names for its columns, by which a model then finds them
    /// in files. Like any table, it is standardised unless the trainer says otherwise.
    pub fn with_feature_names(
        mut self,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self> {
        let variable = |(name, place)| Variable::new(name, place);
        let variables = Vec::from_iter(names.into_iter().map(Into::into).zip(0..).map(variable));
        let width = variables.len();
        check_distinct("feature", variables.iter().map(|one| one.name.as_str()))?;
        match &mut self.content {
            Content::Vectors(rows) if rows.width() == Some(width) && rows.schema().is_none() => {
                let schema = TableSchema { variables, has_header: true, width, label: None };
                Arc::make_mut(rows).row_kind = RowKind::Table(Arc::new(schema));
                Ok(self)
            }
            _ => Err(Error::data(format!(
                "the records are not dense rows of {width} unnamed values"
            ))),
        }
    }

    /// Names the records.
    pub fn with_ids(mut self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.origins.ids = self.one_each("ids", ids)?;
        Ok(self)
    }

    /// Gives each record its class.
    pub fn with_labels(self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.labelled(labels.into_iter().collect())
    }

    /// Gives each record its lineage, such as `Bacteria; Firmicutes; Bacilli`, in any of the
    /// [usual spellings](crate::Source::lineages).
    pub fn with_lineages(self, lineages: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let labels = Labels::from_iter(lineages).into_lineages();
        self.check_count("lineages", labels.len())?;
        let nameless = labels.firsts().position(str::is_empty);
        match nameless {
            Some(record) => Err(self.error(record, "has no name at any rank; leave it out")),
            None => self.labelled(labels),
        }
    }

    /// Gives each record the class at its place in `names`. A model keeps them in that order.
    ///
    /// ```
    /// let data = mercer_data::Dataset::from_documents(["hot", "ice", "sun"]);
    /// let data = data.with_classes(["warm", "cold"], &[0, 1, 0])?;
    /// assert_eq!(data.labels().unwrap().classes(), ["warm", "cold"]);
    /// # Ok::<(), mercer_data::Error>(())
    /// ```
    pub fn with_classes(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
        places: &[usize],
    ) -> Result<Self> {
        let names = Vec::from_iter(names.into_iter().map(Into::into));
        let targets = Targets::classes(places, names.len())?;
        self.labelled(Labels::named(names, targets)?)
    }

    /// Gives each record the labels at any number of places in `names`. A model keeps them in that
    /// order, and learns to say of each whether it applies.
    pub fn with_class_sets(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
        sets: impl IntoIterator<Item = impl IntoIterator<Item = usize>>,
    ) -> Result<Self> {
        let names = Vec::from_iter(names.into_iter().map(Into::into));
        let targets = Targets::label_sets(sets.into_iter().map(Vec::from_iter), names.len())?;
        self.labelled(Labels::named(names, targets)?)
    }

    /// Names, for each record, the labels that are learnt against it. A label is then learnt from the
    /// records that have it and from these alone, as peaks are from their own negatives.
    pub fn with_counterexamples(mut self, labels: Vec<Vec<String>>) -> Result<Self> {
        self.check_count("lists of labels", labels.len())?;
        self.origins.against = labels;
        Ok(self)
    }

    /// Gives each record a number, for regression.
    pub fn with_values(self, values: impl IntoIterator<Item = f64>) -> Result<Self> {
        let values = Vec::from_iter(values);
        self.check_count("values", values.len())?;
        let targets = Targets::values(&values).map_err(|error| self.name_record(error))?;
        self.labelled(Labels::named(Vec::new(), targets)?)
    }

    /// Gives each record a number in each of these named columns, which a regression learns at once.
    pub fn with_value_columns(self, columns: &[(&str, &[f64])]) -> Result<Self> {
        let (names, values): (Vec<_>, Vec<_>) = columns.iter().copied().unzip();
        let targets = Targets::value_columns(&values).map_err(|error| self.name_record(error))?;
        let names = names.iter().filter(|_| names.len() > 1).map(|&name| name.to_owned());
        self.labelled(Labels::named(names.collect(), targets)?)
    }

    fn labelled(self, labels: Labels) -> Result<Self> {
        self.check_count("labels", labels.len())?;
        Ok(Self { labels: Some(labels), ..self })
    }

    /// Gives each record a factor on C. A record of weight zero has no effect on the solution.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        self.check_count("weights", weights.len())?;
        if let Some(at) = weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0))
        {
            let advice = "a weight must be a number, 0 or more";
            return Err(self.error(at, format!("has the weight {}; {advice}", weights[at])));
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Gives each record a group, such as its chromosome or its family. Cross-validation keeps the
    /// records of a group together.
    pub fn with_groups(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.origins.groups = self.one_each("groups", names)?;
        Ok(self)
    }

    /// Names each record's fold, for cross-validation on given folds. One whose fold is
    /// empty, `-1` or `train` is never held out.
    pub fn with_folds(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.origins.folds = self.one_each("folds", names)?;
        Ok(self)
    }

    /// The records at these places, which must rise. A class that has none of them is dropped. The
    /// rows of a precomputed matrix keep all their columns.
    pub fn select(&self, records: &[usize]) -> Result<Self> {
        if !records.is_sorted_by(|a, b| a < b) || records.last() >= Some(&self.len()) {
            let count = self.len();
            return Err(Error::usage(format!("places of records must rise, and be below {count}")));
        }
        Ok(Self {
            content: self.content.select(records)?,
            origins: self.origins.select(records),
            labels: self.labels.as_ref().map(|labels| labels.select(records)).transpose()?,
            weights: self.weights.as_ref().map(|all| records.iter().map(|&i| all[i]).collect()),
        })
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.origins.ids.len()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What the records are.
    pub fn kind(&self) -> Kind {
        self.content.kind()
    }

    /// The records' ids.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.origins.ids.iter()
    }

    /// The rows of the input in order: each record, with the region that it was cut for, and each
    /// region that has no record.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let (mut regions, mut records) =
            (self.origins.regions.iter().peekable(), (0..self.len()).peekable());
        std::iter::from_fn(move || {
            match regions.next_if(|(_, own)| own.is_none() || own.as_ref() == records.peek()) {
                Some((region, None)) => Some(Row { region: Some(region), record: None }),
                own => Some(Row {
                    region: own.map(|(region, _)| region),
                    record: Some(records.next()?),
                }),
            }
        })
    }

    /// The records' classes, if they are known.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// Whether the records' labels are [lineages](crate::Source::lineages).
    pub fn has_lineages(&self) -> bool {
        self.labels().is_some_and(Labels::are_lineages)
    }

    /// Each record's factor on C, if they have any.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    #[doc(hidden)]
    pub fn content(&self) -> &Content {
        &self.content
    }

    #[doc(hidden)]
    pub fn origins(&self) -> &Origins {
        &self.origins
    }

    /// The records as sequences, if they are that.
    pub fn sequences(&self) -> Option<&Sequences> {
        if let Content::Sequences(all) = &self.content { Some(all) } else { None }
    }

    /// The records as texts, if they are documents.
    pub fn documents(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        if let Content::Documents(all) = &self.content { Some(all.iter()) } else { None }
    }

    /// An error about one record. `reason` continues a sentence that begins with its name.
    #[doc(hidden)]
    pub fn error(&self, index: usize, reason: impl fmt::Display) -> Error {
        Error::data(format!("record {} {reason}", self.origins.describe(index)))
    }

    /// Puts a record's name in place of its index in a kernel's error.
    #[doc(hidden)]
    pub fn name_record(&self, error: mercer_gram::Error) -> Error {
        match error {
            mercer_gram::Error::Sample { index, reason, .. } if index < self.len() => {
                self.error(index, reason)
            }
            other => other.into(),
        }
    }

    fn one_each(&self, what: &str, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Texts> {
        let names = Texts::from_iter(names);
        self.check_count(what, names.len()).map(|()| names)
    }

    fn check_count(&self, what: &str, count: usize) -> Result<()> {
        if count == self.len() {
            return Ok(());
        }
        Err(Error::data(format!("there are {count} {what} for {} records", self.len())))
    }
}

fn refuse(values: &[f64], is_bad: impl Fn(f64) -> bool) -> Result<()> {
    let Some(bad) = values.iter().find(|&&value| is_bad(value)) else { return Ok(()) };
    Err(Error::data(format!("the matrix holds {bad}; entries must be finite")))
}

fn count_rows(width: usize, entries: &[f64]) -> Result<usize> {
    let count = entries.len();
    let rows = count.checked_div(width).filter(|rows| rows * width == count);
    rows.ok_or_else(|| Error::data(format!("{count} entries do not make rows of {width}")))
}
