//! A kernel's matrix and its feature vectors.

use mercer::{Error, Exporter};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::job::Job;
use crate::model::{Array, Csr, csr};
use crate::records::Records;
use crate::training::Settings;

#[pyfunction]
pub fn gram<'py>(
    py: Python<'py>,
    rows: Records,
    columns: Option<Records>,
    settings: Settings,
    job: Job,
) -> PyResult<Array<'py, f64>> {
    let mut entries = Vec::new();
    job.run(py, |monitor| {
        let (rows, trainer) = settings.prepare(rows, monitor)?;
        let columns = columns.map(|own| own.dataset(None, monitor)).transpose()?;
        let (height, width) = (rows.len(), columns.as_ref().unwrap_or(&rows).len());
        entries.try_reserve_exact(height.saturating_mul(width)).map_err(|_| {
            let message = format!("a matrix of {height} by {width} does not fit in memory");
            Error::Write(std::io::Error::new(std::io::ErrorKind::OutOfMemory, message))
        })?;
        let exporter = Exporter::from(trainer);
        let keep = |row: &[f64]| {
            entries.extend_from_slice(row);
            Ok(())
        };
        match &columns {
            Some(columns) => exporter.gram_against(&rows, columns, monitor, keep),
            None => exporter.gram(&rows, monitor, keep),
        }
    })?;
    Ok(entries.into_pyarray(py))
}

#[pyfunction]
pub fn features<'py>(
    py: Python<'py>,
    records: Records,
    against: Option<Records>,
    settings: Settings,
    job: Job,
) -> PyResult<(Csr<'py>, Vec<String>)> {
    let (matrix, names) = job.run(py, |monitor| {
        let (data, trainer) = settings.prepare(records, monitor)?;
        let exporter = Exporter::from(trainer);
        let features = match against {
            Some(own) => exporter.features_against(&data, &own.dataset(None, monitor)?, monitor),
            None => exporter.features(&data, monitor),
        }?;
        Ok((features.matrix().clone(), features.names().map(String::from).collect()))
    })?;
    Ok((csr(py, matrix), names))
}
