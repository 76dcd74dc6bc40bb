//! Held-out and new records, judged as `mercer cv`, `tune` and `eval` judge them.

use mercer::{Result, Tuner, Validation, report};
use mercer_cli::{held_out_rows, json};
use pyo3::prelude::*;

use crate::job::{Job, parameters, spell};
use crate::lineages::{Rank, ranks};
use crate::model::Model;
use crate::records::Records;
use crate::training::Settings;

/// What `mercer._validation.Validation` is made of.
#[derive(IntoPyObject)]
pub struct Outcome {
    figures: String,
    page: String,
    /// The record, the fold through all the repeats, the places of the labels, and the score.
    rows: Vec<(usize, usize, Vec<usize>, f64)>,
    folds: usize,
}

impl Outcome {
    fn new(figures: String, page: String, validation: &Validation) -> Self {
        let (rows, folds) = (held_out_rows(validation), validation.folds().per_repeat());
        Self { figures, page: spell(page), rows, folds }
    }
}

#[pyfunction]
pub fn cross_validate(
    py: Python<'_>,
    records: Records,
    settings: Settings,
    job: Job,
) -> PyResult<Outcome> {
    job.run(py, |monitor| {
        let (data, trainer) = settings.prepare(records, monitor)?;
        let validation = trainer.cross_validate(&data, monitor)?;
        let page = report::of_validation(&data, &validation).to_html();
        Ok(Outcome::new(json::of_validation(&validation)?, page, &validation))
    })
}

/// The same for lineages, whose rows have a lineage and its confidence.
#[derive(IntoPyObject)]
pub struct LineageOutcome {
    ranks: Vec<(String, Rank)>,
    page: String,
    rows: Vec<(usize, usize, Option<String>, f64)>,
    folds: usize,
}

#[pyfunction]
pub fn cross_validate_lineages(
    py: Python<'_>,
    records: Records,
    settings: Settings,
    confidence: f64,
    job: Job,
) -> PyResult<LineageOutcome> {
    job.run(py, |monitor| {
        let (data, trainer) = settings.prepare(records, monitor)?;
        let validation = trainer.cross_validate_lineages(&data, confidence, monitor)?;
        let page = spell(report::of_lineage_validation(&data, &validation)?.to_html());
        let held = validation.held_out().zip(&validation.evaluation.outcomes);
        let rows = held.map(|((at, fold), own)| (at, fold, own.label.clone(), own.confidence));
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|row| row.0);
        let folds = validation.folds.per_repeat();
        Ok(LineageOutcome { ranks: ranks(validation.evaluation), page, rows, folds })
    })
}

/// `mercer._validation.Plan`.
#[derive(FromPyObject)]
pub struct Plan {
    kernels: Vec<String>,
    grids: Vec<String>,
    random: Option<usize>,
    nested: bool,
}

impl Plan {
    fn apply(&self, mut tuner: Tuner) -> Result<Tuner> {
        for kernel in &self.kernels {
            tuner = tuner.kernel(kernel.parse()?);
        }
        for grid in &self.grids {
            tuner = tuner.grid(grid.parse()?);
        }
        Ok(self.random.into_iter().fold(tuner, Tuner::random).nested(self.nested))
    }
}

/// The search, and the winner's parameters.
#[pyfunction]
pub fn tune(
    py: Python<'_>,
    records: Records,
    settings: Settings,
    plan: Plan,
    job: Job,
) -> PyResult<(Outcome, Vec<(String, String)>)> {
    job.run(py, |monitor| {
        let (data, trainer) = settings.prepare(records, monitor)?;
        let tuned = plan.apply(Tuner::new(trainer))?.search(&data, monitor)?;
        let page = report::of_search(&data, &tuned, None, monitor)?.to_html();
        let shown = tuned.nested().unwrap_or(tuned.validation());
        let outcome = Outcome::new(json::of_search(&tuned)?, page, shown);
        Ok((outcome, parameters(tuned.trainer().each_option())))
    })
}

#[pyfunction]
pub fn evaluate(py: Python<'_>, model: &Model, records: Records, job: Job) -> PyResult<String> {
    job.run(py, |monitor| {
        let data = records.dataset(Some(model.get()), monitor)?;
        json::of_evaluation(&model.with_classifier(|own| own.evaluate(&data, monitor))?)
    })
}
