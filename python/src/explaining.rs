//! What a model has learnt, as arrays.

use mercer::{Error, Mode};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::job::{Job, spell};
use crate::model::{Array, Model};
use crate::records::Records;

/// For each sequence, a value for each of its letters and each letter of the alphabet.
#[pyfunction]
pub fn importances<'py>(
    py: Python<'py>,
    model: &Model,
    records: Records,
    mode: &str,
    name: Option<&str>,
    job: Job,
) -> PyResult<Vec<Array<'py, f64>>> {
    let mut all = Vec::new();
    job.run(py, |monitor| {
        let mode = match mode {
            "observed" => Mode::Observed,
            "hypothetical" => Mode::Hypothetical,
            "ism" => Mode::Mutagenesis,
            _ => {
                let message = format!("mode must be observed, hypothetical or ism, not `{mode}`");
                return Err(Error::Usage(message));
            }
        };
        let explainer = model.get().letter_explainer(mode)?;
        let explainer = name.into_iter().try_fold(explainer, |own, name| own.class(name))?;
        explainer.explain(&records.dataset(None, monitor)?, monitor, |one| {
            all.push(one.values.to_vec());
            Ok(())
        })
    })?;
    Ok(all.into_iter().map(|values| values.into_pyarray(py)).collect())
}

/// All the words end to end, and the weight of each.
#[pyfunction]
pub fn word_weights<'py>(
    py: Python<'py>,
    model: &Model,
    name: Option<&str>,
    job: Job,
) -> PyResult<(Array<'py, u8>, Array<'py, f64>)> {
    let (mut words, mut weights) = (Vec::new(), Vec::new());
    job.run(py, |monitor| {
        model.get().word_weights(name)?.for_each(monitor, |word, weight| {
            words.extend_from_slice(word.as_bytes());
            weights.push(weight);
            Ok(())
        })
    })?;
    Ok((words.into_pyarray(py), weights.into_pyarray(py)))
}

#[pyfunction]
pub fn term_weights(
    py: Python<'_>,
    model: &Model,
    name: &str,
    job: Job,
) -> PyResult<(Vec<String>, Vec<f64>)> {
    job.run(py, |monitor| {
        let weights = model.get().explainer()?.class(name)?.weights(monitor)?;
        Ok(weights.into_iter().map(|one| (one.term.into_owned(), one.weight)).unzip())
    })
}

/// The consensus, the probabilities, the number of sites, the weight and the E-value.
type Motif = (String, Vec<f64>, usize, f64, f64);

#[pyfunction]
pub fn motifs(py: Python<'_>, model: &Model, name: Option<&str>, job: Job) -> PyResult<Vec<Motif>> {
    let found = job.run(py, |monitor| model.get().motifs(name, monitor))?.motifs.into_iter();
    Ok(found
        .map(|one| (one.consensus, one.probabilities, one.sites, one.weight, one.e_value))
        .collect())
}

/// The page of `mercer report`.
#[pyfunction]
pub fn report(
    py: Python<'_>,
    model: &Model,
    title: &str,
    records: Option<Records>,
    job: Job,
) -> PyResult<String> {
    job.run(py, |monitor| {
        let model = model.get();
        let data = records.map(|own| own.dataset(Some(model), monitor)).transpose()?;
        let review = data.map(|data| model.review_records(data, monitor)).transpose()?;
        Ok(spell(mercer::report::of_model(title, model, review.as_ref(), monitor)?.to_html()))
    })
}
