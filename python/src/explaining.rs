//! What a model has learnt, as arrays.

use std::ops::Range;
use std::path::PathBuf;

use mercer::{Enrichment, Error, Mode, MotifDatabase};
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
        explainer.explain(&records.dataset(Some(model.get()), monitor)?, monitor, |one| {
            all.push(one.values.to_vec());
            Ok(())
        })
    })?;
    Ok(all.into_iter().map(|values| values.into_pyarray(py)).collect())
}

/// An entry of `mercer`'s `homologues`.
#[derive(IntoPyObject)]
pub struct Homologue {
    id: String,
    label: Option<String>,
    contribution: f64,
    identity: f64,
    spans: [(usize, usize); 2],
    is_reversed: bool,
    rows: [String; 2],
}

/// For each sequence, the training sequences with the most say in its score.
#[pyfunction]
pub fn homologues(
    py: Python<'_>,
    model: &Model,
    records: Records,
    name: Option<&str>,
    job: Job,
) -> PyResult<Vec<Vec<Homologue>>> {
    job.run(py, |monitor| {
        if !model.get().has_homologues() {
            return Err(Error::Usage("homologues need a kernel that aligns".into()));
        }
        let (explainer, mut all) = (model.get().letter_explainer(Mode::Observed)?, Vec::new());
        let explainer = name.into_iter().try_fold(explainer, |own, name| own.class(name))?;
        let entry = |own: mercer::Homologue| Homologue {
            id: own.id,
            label: own.class,
            contribution: own.contribution,
            identity: own.alignment.identity(),
            spans: own.alignment.spans.map(|span| (span.start, span.end)),
            is_reversed: own.alignment.is_reversed,
            rows: own.alignment.rows,
        };
        explainer.explain(&records.dataset(Some(model.get()), monitor)?, monitor, |one| {
            all.push(one.homologues.iter().cloned().map(entry).collect());
            Ok(())
        })?;
        Ok(all)
    })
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

/// For each position, a weight for each letter of the alphabet.
#[pyfunction]
pub fn position_weights<'py>(
    py: Python<'py>,
    model: &Model,
    name: Option<&str>,
    job: Job,
) -> PyResult<Array<'py, f64>> {
    Ok(job.run(py, |monitor| model.get().position_weights(name, monitor))?.into_pyarray(py))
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

/// The fields of `mercer.Motif`.
#[derive(IntoPyObject)]
pub struct Motif {
    consensus: String,
    probabilities: Vec<f64>,
    sites: usize,
    weight: f64,
    e_value: f64,
    id: String,
    name: Option<String>,
    matches: Vec<(String, String, f64, f64)>,
    positive_share: f64,
    negative_share: f64,
    p_value: f64,
    counted_in: String,
    is_repeat: bool,
}

impl From<mercer::Motif> for Motif {
    fn from(own: mercer::Motif) -> Self {
        let Enrichment { positive_share, negative_share, p_value, among, .. } = own.enrichment;
        let name = own.name().map(str::to_owned);
        let matches =
            own.matches.into_iter().map(|one| (one.name, one.id, one.p_value, one.q_value));
        Self {
            consensus: own.consensus,
            probabilities: own.probabilities,
            sites: own.sites,
            weight: own.weight,
            e_value: own.e_value,
            id: own.id,
            name,
            matches: matches.collect(),
            positive_share,
            negative_share,
            p_value,
            counted_in: among.to_string(),
            is_repeat: own.is_repeat,
        }
    }
}

#[pyfunction]
pub fn motifs(
    py: Python<'_>,
    model: &Model,
    name: Option<&str>,
    database: Option<PathBuf>,
    records: Option<Records>,
    job: Job,
) -> PyResult<Vec<Motif>> {
    job.run(py, |monitor| {
        let database = database.map(MotifDatabase::open).transpose()?;
        let model = model.get();
        let mut found = model.motifs(name, monitor)?;
        if let Some(records) = records {
            let review = model.review_records(records.dataset(Some(model), monitor)?, monitor)?;
            model.count_motifs(&mut found, &review, monitor)?;
        }
        database.map(|database| found.name(&database)).transpose()?;
        Ok(found.motifs.into_iter().map(Motif::from).collect())
    })
}

/// The record, the start, the end, the name, the importance, the strand, the motif, the place of its
/// class among the model's, the log-odds and the letters.
type Site = (usize, usize, usize, String, f64, char, String, usize, f64, String);

#[pyfunction]
pub fn sites(
    py: Python<'_>,
    model: &Model,
    records: Records,
    names: Vec<Option<String>>,
    database: Option<PathBuf>,
    top: usize,
    job: Job,
) -> PyResult<Vec<Site>> {
    job.run(py, |monitor| {
        let (database, mut all) = (database.map(MotifDatabase::open).transpose()?, Vec::new());
        for name in names {
            let mut found = model.get().motifs(name.as_deref(), monitor)?;
            found.motifs.truncate(top);
            database.as_ref().map(|database| found.name(database)).transpose()?;
            all.push(found);
        }
        let sites =
            model.get().sites(&all, &records.dataset(Some(model.get()), monitor)?, monitor)?;
        let row = |site: mercer::Site<'_>| {
            let (id, name) = (site.motif.id.clone(), site.name().to_owned());
            let class = model.get().classes().iter().position(|own| own == site.class).unwrap_or(0);
            let (Range { start, end }, strand) =
                (site.letters, if site.is_reverse { '-' } else { '+' });
            (
                site.record,
                start,
                end,
                name,
                site.importance,
                strand,
                id,
                class,
                site.log_odds,
                site.word,
            )
        };
        Ok(sites.into_iter().map(row).collect())
    })
}

/// The page of `mercer report`.
#[pyfunction]
pub fn report(
    py: Python<'_>,
    model: &Model,
    title: &str,
    records: Option<Records>,
    database: Option<PathBuf>,
    job: Job,
) -> PyResult<String> {
    job.run(py, |monitor| {
        let database = database.map(MotifDatabase::open).transpose()?;
        let model = model.get();
        let data = records.map(|own| own.dataset(Some(model), monitor)).transpose()?;
        if model.lineages().is_some() {
            let (data, confidence) = (data.as_ref(), mercer::lineage::CONFIDENCE);
            let page = mercer::report::of_lineages(title, model, data, confidence, monitor)?;
            return Ok(spell(page.to_html()));
        }
        let review = data.map(|data| model.review_records(data, monitor)).transpose()?;
        let page =
            mercer::report::of_model(title, model, review.as_ref(), database.as_ref(), monitor)?;
        Ok(spell(page.to_html()))
    })
}
