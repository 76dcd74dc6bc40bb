//! Python's arrays and lists as a dataset.

use std::path::PathBuf;

use mercer::data::{self, Frame, FrameColumn};
use mercer::io::{Input, sequence};
use mercer::sprs::CsMatView;
use mercer::{Dataset, Event, Model, Monitor, Result, Source};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::job::{Job, parse};

/// The memory of a NumPy array, which stays where it is.
#[derive(FromPyObject)]
struct Memory(pyo3_bytes::PyBytes);

impl Memory {
    /// The caller has made the array aligned, and of this type.
    fn view<T: bytemuck::Pod>(&self) -> &[T] {
        match self.0.as_slice() {
            [] => &[],
            bytes => bytemuck::cast_slice(bytes),
        }
    }
}

impl AsRef<[f64]> for Memory {
    fn as_ref(&self) -> &[f64] {
        self.view()
    }
}

/// The classes of `mercer._records`, each of which has attributes of its own.
#[derive(FromPyObject)]
enum Content {
    Dense { entries: Memory, width: usize, names: Option<Vec<String>> },
    Sparse { shape: (usize, usize), starts: Memory, columns: Memory, values: Memory },
    KernelValues { kernel_values: Memory, width: usize },
    Sequences { sequences: Vec<PyBackedStr> },
    Documents { documents: Vec<PyBackedStr> },
    Nodes { nodes: Vec<PyBackedStr> },
    Frame { named_columns: Vec<(String, Column)>, roles: Roles },
}

/// `mercer._frames.Roles`.
#[derive(FromPyObject)]
struct Roles {
    labels: Vec<String>,
    text: Vec<String>,
    sequence: Vec<String>,
    id: Vec<String>,
    group: Vec<String>,
    ignored: Vec<String>,
    categorical: Vec<String>,
    kept: Vec<String>,
}

impl Roles {
    fn read(&self, mut source: Source, monitor: &dyn Monitor) -> data::Result<Dataset> {
        source = self.labels.iter().fold(source, Source::label_column);
        source = self.text.iter().fold(source, Source::text_column);
        source = self.sequence.iter().fold(source, Source::sequence_column);
        source = self.id.iter().fold(source, Source::id_column);
        source = self.group.iter().fold(source, Source::group_column);
        source = self.ignored.iter().fold(source, Source::ignore_column);
        source = self.categorical.iter().fold(source, Source::categorical_column);
        source = self.kept.iter().fold(source, Source::keep_column);
        match self.labels.is_empty() {
            true => source.read_unlabelled(monitor),
            false => source.read_labelled(monitor),
        }
    }
}

#[derive(FromPyObject)]
enum Column {
    Numbers(Memory),
    Texts(Vec<String>),
}

#[derive(FromPyObject)]
enum Targets {
    Classes { names: Vec<String>, places: Memory },
    Sets { names: Vec<String>, sets: Vec<Vec<usize>>, against: Option<Vec<Vec<String>>> },
    Columns { named_values: Vec<(String, Memory)> },
    Lineages { lineages: Vec<PyBackedStr> },
    Values(Memory),
}

/// `mercer._records.Records`.
#[derive(FromPyObject)]
pub struct Records {
    content: Content,
    targets: Option<Targets>,
    weights: Option<Memory>,
    folds: Option<Memory>,
    pub groups: Option<Vec<String>>,
    primers: Option<String>,
}

impl Records {
    /// A frame is read by the columns of `model`.
    pub fn dataset(self, model: Option<&Model>, monitor: &dyn Monitor) -> Result<Dataset> {
        self.read(&|source| model.into_iter().fold(source, Source::for_model), monitor)
    }

    /// `purpose` tells the source of a frame what its records are for.
    pub fn read(
        self,
        purpose: &dyn Fn(Source) -> Source,
        monitor: &dyn Monitor,
    ) -> Result<Dataset> {
        let mut data = self.content.read(purpose, monitor)?;
        data = match self.targets {
            Some(Targets::Classes { names, places }) => data.with_classes(names, places.view())?,
            Some(Targets::Sets { names, sets, against }) => against
                .into_iter()
                .try_fold(data.with_class_sets(names, sets)?, Dataset::with_counterexamples)?,
            Some(Targets::Values(values)) => data.with_values(values.view().iter().copied())?,
            Some(Targets::Columns { named_values }) => {
                let columns = named_values.iter().map(|(name, own)| (name.as_str(), own.view()));
                data.with_value_columns(&Vec::from_iter(columns))?
            }
            Some(Targets::Lineages { lineages }) => data.with_lineages(&lineages)?,
            None => data,
        };
        if let Some(weights) = self.weights {
            data = data.with_weights(weights.view().to_vec())?;
        }
        data = self.groups.iter().try_fold(data, Dataset::with_groups)?;
        if let Some(primers) = self.primers {
            data = data.amplicons(&primers.parse()?, monitor)?;
        }
        match self.folds {
            Some(folds) => Ok(data.with_folds(folds.view().iter().map(isize::to_string))?),
            None => Ok(data),
        }
    }
}

impl Content {
    fn read(
        self,
        purpose: &dyn Fn(Source) -> Source,
        monitor: &dyn Monitor,
    ) -> data::Result<Dataset> {
        match self {
            Self::Dense { entries, width, names } => {
                let data = Dataset::from_rows(width, entries)?;
                names.into_iter().try_fold(data, Dataset::with_feature_names)
            }
            Self::Sparse { shape, starts, columns, values } => {
                let rows = CsMatView::try_new(shape, starts.view(), columns.view(), values.view());
                let damaged =
                    |cause| data::Error::Data(format!("the sparse matrix is damaged: {cause}"));
                Dataset::from_vectors(rows.map_err(|(.., cause)| damaged(cause))?)
            }
            Self::KernelValues { kernel_values, width } => {
                Dataset::from_kernel_values(width, kernel_values)
            }
            Self::Sequences { sequences } => {
                Ok(Dataset::from_sequences(sequences.iter().map(|one| one.as_bytes())))
            }
            Self::Documents { documents } => Ok(Dataset::from_documents(&documents)),
            Self::Nodes { nodes } => Ok(Dataset::from_nodes(&nodes)),
            Self::Frame { named_columns, roles } => {
                let columns = named_columns.into_iter().map(|(name, column)| match column {
                    Column::Numbers(all) => (name, FrameColumn::Numbers(all.view().to_vec())),
                    Column::Texts(all) => (name, FrameColumn::Texts(all)),
                });
                roles.read(purpose(Source::frame(Frame::new(columns.collect())?)), monitor)
            }
        }
    }
}

/// The ids, the descriptions and the sequences of a file.
#[pyfunction]
pub fn read_sequences(
    py: Python<'_>,
    path: PathBuf,
    encoding: Option<String>,
    job: Job,
) -> PyResult<(Vec<String>, Vec<String>, Vec<String>)> {
    job.run(py, |monitor| {
        let input = Input::open(path)?.with_encoding(parse(&encoding)?.unwrap_or_default());
        let (mut reader, mut record) = (sequence::Reader::new(input)?, Default::default());
        let (mut ids, mut descriptions, mut sequences) = (Vec::new(), Vec::new(), Vec::new());
        while reader.read(&mut record)? {
            monitor.report(Event::progress("reading", 0.0))?;
            ids.push(record.id().to_owned());
            descriptions.push(record.description().to_owned());
            sequences.push(String::from_utf8_lossy(record.sequence()).into_owned());
        }
        Ok((ids, descriptions, sequences))
    })
}
