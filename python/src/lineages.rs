//! What a model of lineages says of reads.

use mercer::lineage::Evaluation;
use pyo3::prelude::*;

use crate::job::Job;
use crate::model::Model;
use crate::records::Records;

/// Each record's lineage down to the last rank that reaches `confidence`, and that rank's confidence.
#[pyfunction]
pub fn assign(
    py: Python<'_>,
    model: &Model,
    records: Records,
    confidence: f64,
    job: Job,
) -> PyResult<(Vec<Option<String>>, Vec<f64>)> {
    job.run(py, |monitor| {
        let data = records.dataset(Some(model.get()), monitor)?;
        model.with_assigner(|assigner| {
            let name = |(taxon, own)| (assigner.taxonomy().lineage(taxon).map(String::from), own);
            Ok(assigner
                .assign(&data, monitor)?
                .iter()
                .map(|call| name(call.at(confidence)))
                .unzip())
        })
    })
}

/// A row of what `mercer eval` prints.
#[derive(IntoPyObject)]
pub struct Rank {
    known: usize,
    right: Option<f64>,
    wrong: Option<f64>,
    unassigned: Option<f64>,
    novel: usize,
    novel_named: Option<f64>,
}

/// Each rank's name and figures, from the highest down.
#[pyfunction]
pub fn evaluate_lineages(
    py: Python<'_>,
    model: &Model,
    records: Records,
    confidence: f64,
    job: Job,
) -> PyResult<Vec<(String, Rank)>> {
    job.run(py, |monitor| {
        let data = records.dataset(Some(model.get()), monitor)?;
        model.with_assigner(|own| own.evaluate(&data, confidence, monitor)).map(ranks)
    })
}

pub fn ranks(evaluation: Evaluation) -> Vec<(String, Rank)> {
    let ranks = evaluation.ranks.into_iter().map(|own| {
        let ([right, wrong, unassigned, novel_named], known, novel) =
            (own.shares(), own.known, own.novel);
        (own.rank, Rank { known, right, wrong, unassigned, novel, novel_named })
    });
    ranks.collect()
}
