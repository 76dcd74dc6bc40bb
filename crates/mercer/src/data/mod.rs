//! Records in memory: their content, their names and their classes.

mod numbers;
mod origins;
mod schema;
mod subset;
mod vectors;

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::sync::Arc;

use mercer_kernels::string::Sequences;
use ndarray::ArrayView2;
use sprs::CsMatView;

pub(crate) use numbers::Numbers;
pub(crate) use origins::{Origins, Texts};
pub(crate) use schema::{Schema, Variable};
pub(crate) use vectors::{Columns, Form, Values, Vectors};

use crate::{Error, Labels, Result};

/// What the records of a [`Dataset`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// DNA, RNA, proteins or other strings of letters.
    Sequences,
    /// Texts in a natural language.
    Documents,
    /// Nodes of a [`Network`](crate::Network), known by their ids.
    Nodes,
    /// Rows of numbers, rows of a table, or images.
    Vectors,
    /// Rows of a precomputed matrix: a record's kernel value with each training record.
    KernelValues,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sequences => "sequences",
            Self::Documents => "documents",
            Self::Nodes => "nodes of a graph",
            Self::Vectors => "vectors",
            Self::KernelValues => "rows of a kernel matrix",
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Sequences(Sequences),
    Documents(Texts),
    /// A node is all in its id.
    Nodes,
    Vectors(Arc<Vectors>),
    KernelValues {
        width: usize,
        entries: Numbers,
    },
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
    pub(crate) fn new(content: Content, origins: Origins) -> Self {
        Self { content, origins, labels: None, weights: None }
    }

    /// One record for each sequence.
    pub fn from_sequences(sequences: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let sequences: Sequences = sequences.into_iter().collect();
        let origins = Origins::numbered(sequences.len());
        Self::new(Content::Sequences(sequences), origins)
    }

    /// One record for each window of `width` letters that begins at one of `starts`, from 0.
    /// Overlapping windows in rising order are quicker to score than their copies.
    pub fn from_windows(sequence: &[u8], width: usize, starts: &[usize]) -> Result<Self> {
        let windows = Sequences::windows(sequence, width, starts)?;
        Ok(Self::new(Content::Sequences(windows), Origins::numbered(starts.len())))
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

    /// One record for each row of a sparse matrix. Columns count from 1 in what Mercer reads and
    /// writes, so that column 0 here is feature 1 of a LIBSVM file.
    pub fn from_vectors(rows: CsMatView<'_, f64>) -> Result<Self> {
        check_finite(rows.data())?;
        let mut vectors = Vectors::default();
        vectors.least_span = rows.cols() as u64;
        let turned = rows.is_csc().then(|| rows.to_csr());
        for row in turned.as_ref().map_or(rows, |all| all.view()).outer_iterator() {
            vectors.push(row.iter().map(|(column, &value)| (column as u64 + 1, value)));
        }
        Ok(Self::new(Content::Vectors(Arc::new(vectors)), Origins::numbered(rows.rows())))
    }

    /// One record for each row of a dense array, of any layout. NaN is a missing value, which takes
    /// its column's mean in training. The [trainer](crate::Trainer::scale) says how they are
    /// scaled.
    ///
    /// ```
    /// use mercer::{Dataset, Scaling, Silent, Trainer, ndarray::array};
    ///
    /// let x = array![[1.0, 900.0], [2.0, 100.0], [8.0, 200.0], [9.0, f64::NAN]];
    /// let data = Dataset::from_array(x.view())?.with_labels(["low", "low", "high", "high"])?;
    /// let model = Trainer::new().scale(Scaling::Standard).fit(&data, &Silent)?;
    /// assert_eq!(model.scaling(), Some(Scaling::Standard));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn from_array<T: Copy + Into<f64>>(rows: ArrayView2<'_, T>) -> Result<Self> {
        if rows.ncols() == 0 {
            return Err(Error::data("the array has no columns"));
        }
        let mut vectors = Vectors::dense(Form::Plain, rows.ncols(), Values::default());
        let mut values: Vec<f64> = Vec::new();
        for row in rows.rows() {
            values.clear();
            values.extend(row.iter().map(|&value| value.into()));
            check_finite(values.iter().find(|value| value.is_infinite()).copied().as_slice())?;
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
        let all = entries.as_ref();
        check_finite(all.iter().find(|value| value.is_infinite()).copied().as_slice())?;
        let origins = Origins::numbered(count_rows(width, all)?);
        let values = Values::Floats(Numbers::Shared(Arc::new(entries)));
        let vectors = Vectors::dense(Form::Plain, width, values);
        Ok(Self::new(Content::Vectors(Arc::new(vectors)), origins))
    }

    /// One record for each row of a precomputed matrix, which has a column for each of `width`
    /// training records. It is not copied.
    pub fn from_kernel_values(
        width: usize,
        entries: impl AsRef<[f64]> + Send + Sync + 'static,
    ) -> Result<Self> {
        check_finite(entries.as_ref())?;
        let origins = Origins::numbered(count_rows(width, entries.as_ref())?);
        let entries = Numbers::Shared(Arc::new(entries));
        Ok(Self::new(Content::KernelValues { width, entries }, origins))
    }

    /// Makes dense rows a table with these names for its columns, by which a model then finds them
    /// in files. Like any table, it is standardised unless the [trainer](crate::Trainer::scale)
    /// says otherwise.
    pub fn with_feature_names(
        mut self,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self> {
        let variable =
            |(place, name): (_, _)| Variable { name, place, categories: None, notation: None };
        let variables = Vec::from_iter(names.into_iter().map(Into::into).enumerate().map(variable));
        let width = variables.len();
        check_distinct("feature", variables.iter().map(|one| one.name.as_str()))?;
        match &mut self.content {
            Content::Vectors(rows) if rows.width() == Some(width) && rows.schema().is_none() => {
                let schema = Schema { variables, has_header: true, width, label: None };
                Arc::make_mut(rows).form = Form::Table(Arc::new(schema));
                Ok(self)
            }
            _ => Err(Error::data(format!(
                "the records are not dense rows of {width} unnamed values"
            ))),
        }
    }

    /// Names the records.
    pub fn with_ids(mut self, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let ids: Texts = ids.into_iter().collect();
        self.check_count("ids", ids.len())?;
        self.origins.ids = ids;
        Ok(self)
    }

    /// Gives each record its class.
    pub fn with_labels(self, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.labelled(labels.into_iter().collect())
    }

    /// Gives each record any number of labels. If any has several or none, a model learns to say
    /// of each label whether it applies.
    pub fn with_label_sets(
        self,
        sets: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Result<Self> {
        self.labelled(Labels::from_sets(sets))
    }

    /// Gives each record the class at its place in `names`. A model keeps them in that order.
    ///
    /// ```
    /// let data = mercer::Dataset::from_documents(["hot", "ice", "sun"]);
    /// let data = data.with_classes(["warm", "cold"], &[0, 1, 0])?;
    /// assert_eq!(data.labels().unwrap().classes(), ["warm", "cold"]);
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn with_classes(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
        places: &[usize],
    ) -> Result<Self> {
        let names = names.into_iter().map(Into::into).collect();
        self.labelled(Labels::in_order(names, places.to_vec(), None)?)
    }

    /// Gives each record the labels at any number of places in `names`. A model keeps them in that
    /// order, and learns to say of each whether it applies.
    pub fn with_class_sets(
        self,
        names: impl IntoIterator<Item = impl Into<String>>,
        sets: impl IntoIterator<Item = impl IntoIterator<Item = usize>>,
    ) -> Result<Self> {
        let (mut places, mut ends) = (Vec::new(), Vec::new());
        for set in sets {
            places.extend(BTreeSet::from_iter(set));
            ends.push(places.len());
        }
        let names = names.into_iter().map(Into::into).collect();
        self.labelled(Labels::in_order(names, places, Some(ends))?)
    }

    fn labelled(self, labels: Labels) -> Result<Self> {
        self.check_count("labels", labels.len())?;
        Ok(Self { labels: Some(labels), ..self })
    }

    /// Gives each record a factor on C. A record of weight zero has no effect on the solution.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        self.check_count("weights", weights.len())?;
        match weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0)) {
            Some(at) => Err(self.error(
                at,
                format!("has the weight {}; a weight must be a number, 0 or more", weights[at]),
            )),
            None => Ok(Self { weights: Some(weights), ..self }),
        }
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
        match self.content {
            Content::Sequences(_) => Kind::Sequences,
            Content::Documents(_) => Kind::Documents,
            Content::Nodes => Kind::Nodes,
            Content::Vectors(_) => Kind::Vectors,
            Content::KernelValues { .. } => Kind::KernelValues,
        }
    }

    /// The records' ids.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.origins.ids.iter()
    }

    /// The records' classes, if they are known.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// The records as sequences, if they are that.
    pub fn sequences(&self) -> Option<&Sequences> {
        match &self.content {
            Content::Sequences(sequences) => Some(sequences),
            _ => None,
        }
    }

    /// The records as texts, if they are documents.
    pub fn documents(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        match &self.content {
            Content::Documents(documents) => Some(documents.iter()),
            _ => None,
        }
    }

    /// An error about one record. `reason` continues a sentence that begins with its name.
    pub(crate) fn error(&self, index: usize, reason: impl fmt::Display) -> Error {
        Error::data(format!("record {} {reason}", self.origins.describe(index)))
    }

    /// Puts a record's name in place of its index in a kernel's error.
    pub(crate) fn name_record(&self, error: Error) -> Error {
        match error {
            Error::Gram(mercer_gram::Error::Sample { index, reason, .. }) if index < self.len() => {
                self.error(index, reason)
            }
            other => other,
        }
    }

    fn check_count(&self, what: &str, count: usize) -> Result<()> {
        if count == self.len() {
            return Ok(());
        }
        Err(Error::data(format!("there are {count} {what} for {} records", self.len())))
    }
}

fn check_finite(values: &[f64]) -> Result<()> {
    match values.iter().find(|value| !value.is_finite()) {
        Some(bad) => Err(Error::data(format!("the matrix holds {bad}; entries must be finite"))),
        None => Ok(()),
    }
}

fn count_rows(width: usize, entries: &[f64]) -> Result<usize> {
    let count = entries.len();
    let rows = count.checked_div(width).filter(|rows| rows * width == count);
    rows.ok_or_else(|| Error::data(format!("{count} entries do not make rows of {width}")))
}

pub(crate) fn check_distinct<'a>(
    what: &str,
    mut names: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let mut seen = HashSet::new();
    let twice = names.find(|&name| !seen.insert(name));
    twice.map_or(Ok(()), |name| Err(Error::data(format!("the {what} `{name}` is named twice"))))
}
