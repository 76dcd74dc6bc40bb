//! A trained model: its file, its parts and its scores.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use mercer::data::Schema;
use mercer::multiclass::Rule;
use mercer::sprs::CsMat;
use mercer::{Assigner, Classifier, Kind, Result, Strategy};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::job::{Job, parameters};
use crate::records::Records;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// What `scipy.sparse.csr_array` takes: the values, their columns and the rows' starts; the shape.
pub type Csr<'py> = ((Array<'py, f64>, Array<'py, usize>, Array<'py, usize>), (usize, usize));

pub fn csr(py: Python<'_>, matrix: CsMat<f64>) -> Csr<'_> {
    let shape = matrix.shape();
    let (starts, columns, values) = matrix.into_csr().into_raw_storage();
    ((values.into_pyarray(py), columns.into_pyarray(py), starts.into_pyarray(py)), shape)
}

type Lazy<'a> = (OnceLock<Classifier<'a>>, OnceLock<Assigner<'a>>);

self_cell::self_cell!(
    /// A classifier or an assigner takes a while to make, so the first prediction keeps it.
    struct Kept {
        owner: mercer::Model,
        #[not_covariant]
        dependent: Lazy,
    }
);

#[pyclass(frozen, module = "mercer._core")]
pub struct Model(Kept);

impl From<mercer::Model> for Model {
    fn from(model: mercer::Model) -> Self {
        Self(Kept::new(model, |_| Lazy::default()))
    }
}

/// The terms of all the decision functions, end to end.
#[derive(IntoPyObject)]
pub struct Terms<'py> {
    function: Array<'py, usize>,
    vector: Array<'py, usize>,
    coefficient: Array<'py, f64>,
    biases: Array<'py, f64>,
    /// For each support vector, its record's id and the place of its class.
    ids: Vec<String>,
    classes: Vec<usize>,
}

impl Model {
    pub fn get(&self) -> &mercer::Model {
        self.0.borrow_owner()
    }

    pub fn with_classifier<T>(&self, work: impl FnOnce(&Classifier<'_>) -> Result<T>) -> Result<T> {
        self.0.with_dependent(|model, (kept, _)| work(get_or_make(kept, || model.classifier())?))
    }

    pub fn with_assigner<T>(&self, work: impl FnOnce(&Assigner<'_>) -> Result<T>) -> Result<T> {
        self.0.with_dependent(|model, (_, kept)| work(get_or_make(kept, || model.assigner())?))
    }
}

fn get_or_make<T>(kept: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    kept.get().map_or_else(|| make().map(|made| kept.get_or_init(|| made)), Ok)
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, job: Job) -> PyResult<Self> {
        job.run(py, |_| Ok(mercer::Model::load(path)?.into()))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8], job: Job) -> PyResult<Self> {
        job.run(py, |_| Ok(mercer::Model::read(bytes)?.into()))
    }

    #[staticmethod]
    fn from_planes(
        py: Python<'_>,
        planes: Records,
        biases: Vec<f64>,
        classes: Vec<String>,
        job: Job,
    ) -> PyResult<Self> {
        job.run(py, |monitor| {
            let planes = planes.dataset(None, monitor)?;
            Ok(mercer::Model::from_planes(&planes, &biases, classes)?.into())
        })
    }

    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        estimator: Option<&str>,
        job: Job,
    ) -> PyResult<()> {
        job.run(py, |_| self.get().save_for(estimator.or(self.get().estimator()), &path))
    }

    fn to_bytes<'py>(&self, py: Python<'py>, job: Job) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        job.run(py, |_| self.get().write(&mut bytes))?;
        Ok(PyBytes::new(py, &bytes))
    }

    #[getter]
    fn task(&self) -> String {
        self.get().task().to_string()
    }

    #[getter]
    fn kind(&self) -> &'static str {
        match self.get().kind() {
            Kind::Sequences => "sequences",
            Kind::Documents => "documents",
            Kind::Nodes => "nodes",
            Kind::Fields => "fields",
            Kind::KernelValues => "precomputed",
            _ => "vectors",
        }
    }

    #[getter]
    fn kernel(&self) -> String {
        self.get().kernel().to_string()
    }

    #[getter]
    fn alphabet(&self) -> Option<(String, String)> {
        self.get().alphabet().map(|own| (own.to_string(), own.letters().to_owned()))
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.get().classes().to_vec()
    }

    #[getter]
    fn multiclass(&self) -> Option<String> {
        self.get().multiclass().map(|strategy| strategy.to_string())
    }

    #[getter]
    fn has_probabilities(&self) -> bool {
        self.get().calibration().is_some()
    }

    #[getter]
    fn has_lineages(&self) -> bool {
        self.get().lineages().is_some()
    }

    #[getter]
    fn threshold(&self) -> Option<f64> {
        self.get().threshold()
    }

    #[getter]
    fn feature_names(&self) -> Option<Vec<&str>> {
        self.get().feature_names().map(Iterator::collect)
    }

    /// The names of the columns in which it reads numbers.
    #[getter]
    fn numeric_columns(&self) -> Vec<String> {
        let table = Schema::from(self.get()).columns.table;
        let numeric =
            table.iter().flat_map(|own| &own.variables).filter(|v| v.categories.is_none());
        numeric.map(|variable| variable.name.clone()).collect()
    }

    #[getter]
    fn options(&self) -> Vec<(String, String)> {
        parameters(self.get().options())
    }

    #[getter]
    fn estimator(&self) -> Option<&str> {
        self.get().estimator()
    }

    /// Whether it was trained on columns that have names.
    #[getter]
    fn has_columns(&self) -> bool {
        let columns = Schema::from(self.get()).columns;
        columns.table.is_some_and(|own| own.has_header)
            || self.get().kind() == Kind::Fields
            || columns.sequence.is_some()
            || !columns.text.is_empty()
    }

    #[getter]
    fn converged(&self) -> bool {
        self.get().training().is_none_or(|training| training.converged)
    }

    #[getter]
    fn iterations(&self) -> Vec<u64> {
        self.get().iterations().unwrap_or_default().to_vec()
    }

    fn terms<'py>(&self, py: Python<'py>) -> Terms<'py> {
        let (model, outputs) = (self.get(), self.get().expansion().outputs());
        let places: HashMap<_, _> = model.classes().iter().map(String::as_str).zip(0..).collect();
        let vectors = Vec::from_iter(outputs.clone().flat_map(|own| own.indices).copied());
        let count = model.expansion().support_vectors();
        let (mut ids, mut classes) = (vec![String::new(); count], vec![0; count]);
        for (&vector, own) in vectors.iter().zip(model.support_vectors()) {
            own.id.clone_into(&mut ids[vector]);
            classes[vector] = own.label.map_or(0, |label| places[label]);
        }
        let functions =
            outputs.clone().enumerate().flat_map(|(at, own)| vec![at; own.indices.len()]);
        let coefficients = outputs.clone().flat_map(|own| own.coefficients).copied();
        Terms {
            function: PyArray1::from_iter(py, functions),
            vector: vectors.into_pyarray(py),
            coefficient: PyArray1::from_iter(py, coefficients),
            biases: PyArray1::from_iter(py, outputs.map(|own| own.bias)),
            ids,
            classes,
        }
    }

    fn vectors<'py>(&self, py: Python<'py>, job: Job) -> PyResult<Option<Csr<'py>>> {
        Ok(job.run(py, |_| Ok(self.get().vectors()))?.map(|matrix| csr(py, matrix)))
    }

    /// Each record's class, or -1 if it gets none, and its score for each class.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        records: Records,
        job: Job,
    ) -> PyResult<(Array<'py, isize>, Array<'py, f64>)> {
        let (classes, scores) = job.run(py, |monitor| {
            let data = records.dataset(Some(self.get()), monitor)?;
            self.with_classifier(|classifier| {
                let all = classifier.predict(&data, monitor)?;
                let classes = all.iter().map(|one| one.class.map_or(-1, |class| class as isize));
                let scores = all.iter().flat_map(|one| one.scores).copied();
                Ok((Vec::from_iter(classes), Vec::from_iter(scores)))
            })
        })?;
        Ok((classes.into_pyarray(py), scores.into_pyarray(py)))
    }

    /// Each record's class by the plain decision values alone, and those values if they are wanted.
    /// A value of zero votes for the later class, as in scikit-learn.
    fn decide<'py>(
        &self,
        py: Python<'py>,
        records: Records,
        with_values: bool,
        job: Job,
    ) -> PyResult<(Array<'py, usize>, Array<'py, f64>)> {
        let (model, mut classes, mut all) = (self.get(), Vec::new(), Vec::new());
        job.run(py, |monitor| {
            let data = records.dataset(Some(model), monitor)?;
            let strategy = model.multiclass().unwrap_or(Strategy::OneVsOne);
            let rule = Rule::new(strategy, model.classes().len())?;
            let (mut scores, mut votes) = (vec![0.0; rule.classes()], Vec::new());
            self.with_classifier(|classifier| {
                classifier.decision_values(&data, monitor, |values| {
                    votes.clear();
                    votes.extend(values.iter().map(|&own| if own == 0.0 { 1.0 } else { own }));
                    classes.push(rule.decide(&votes, &mut scores)?.best);
                    all.extend_from_slice(if with_values { values } else { &[] });
                    Ok(())
                })
            })
        })?;
        Ok((classes.into_pyarray(py), all.into_pyarray(py)))
    }
}
