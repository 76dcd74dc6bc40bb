//! The part of `mercer inspect` that says whether to trust a model.

use std::io;

use mercer::report::{NOT_CONVERGED, margin};
use mercer::select::{Concern, Diagnosis};
use mercer::{Model, Task};
use serde::Serialize;

use super::figures::as_map;
use crate::outputs::Tables;

#[derive(Serialize)]
pub struct Findings<'a> {
    margin: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    margins: Option<Vec<Option<f64>>>,
    free: usize,
    at_bound: usize,
    #[serde(serialize_with = "as_map")]
    slack: Vec<(&'static str, usize)>,
    warnings: Vec<Warning>,
    suspects: Vec<Suspect<'a>>,
    #[serde(skip)]
    task: Task,
}

#[derive(Serialize)]
struct Warning {
    kind: &'static str,
    message: String,
}

#[derive(Serialize)]
struct Suspect<'a> {
    id: &'a str,
    label: Option<&'a str>,
    looks_like: Option<&'a str>,
    doubt: f64,
}

impl<'a> Findings<'a> {
    pub fn new(model: &'a Model, diagnosis: &'a Diagnosis, top: usize) -> Self {
        let (records, machines) = (diagnosis.records, &diagnosis.machines);
        let stopped = model.training().is_some_and(|own| !own.converged);
        let stopped =
            stopped.then(|| Warning { kind: "not_converged", message: NOT_CONVERGED.into() });
        let warning = |&concern| Warning { kind: kind(concern), message: format!("{concern}") };
        let suspect = |mercer::Suspect { id, label, looks_like, doubt, .. }| Suspect {
            id,
            label: label.filter(|_| !model.task().is_regression()),
            looks_like,
            doubt,
        };
        Self {
            margin: margin(diagnosis),
            margins: (machines.len() > 1).then(|| machines.iter().map(|m| m.margin).collect()),
            free: diagnosis.free,
            at_bound: diagnosis.at_bound,
            task: model.task(),
            slack: match model.task() {
                Task::Svr | Task::NuSvr => vec![
                    ("inside_tube", records.outside),
                    ("on_tube", records.on_margin),
                    ("outside_tube", records.misclassified),
                ],
                Task::OneClass => vec![
                    ("inside_boundary", records.outside),
                    ("on_boundary", records.on_margin),
                    ("outside_boundary", records.misclassified),
                ],
                _ => vec![
                    ("outside_margin", records.outside),
                    ("on_margin", records.on_margin),
                    ("inside_margin", records.inside),
                    ("on_boundary", records.on_boundary),
                    ("misclassified", records.misclassified),
                ],
            },
            warnings: stopped.into_iter().chain(diagnosis.concerns.iter().map(warning)).collect(),
            suspects: model.suspects(diagnosis).take(top).map(suspect).collect(),
        }
    }

    /// Rows for the table of properties.
    pub fn write_figures(&self, table: &mut Tables) -> io::Result<()> {
        table.text("free")?.number(self.free as f64)?.end_row()?;
        table.text("at_bound")?.number(self.at_bound as f64)?.end_row()?;
        if !self.task.is_classification() {
            return Ok(());
        }
        let name = if self.margins.is_some() { "median_margin" } else { "margin" };
        table.text(name)?.optional(self.margin)?.end_row()
    }

    pub fn write_tables(&self, table: &mut Tables) -> io::Result<()> {
        table.end_row()?;
        table.row(["slack", "records"])?;
        for &(place, count) in &self.slack {
            table.text(place)?.number(count as f64)?.end_row()?;
        }
        if !self.suspects.is_empty() {
            table.end_row()?;
            match self.task.is_classification() {
                true => table.row(["suspect", "label", "looks_like", "doubt"])?,
                false => table.row(["suspect", "slack"])?,
            }
        }
        for Suspect { id, label, looks_like, doubt } in &self.suspects {
            if self.task.is_classification() {
                table.text(id)?.text(label.unwrap_or("(rest)"))?;
                table.text(looks_like.unwrap_or("(rest)"))?.rounded(*doubt, 3)?.end_row()?;
            } else {
                table.text(id)?.number(*doubt)?.end_row()?;
            }
        }
        if !self.warnings.is_empty() {
            table.end_row()?;
            table.row(["warning", "message"])?;
        }
        self.warnings.iter().try_for_each(|one| table.row([one.kind, &one.message]))
    }
}

fn kind(concern: Concern) -> &'static str {
    match concern {
        Concern::NearDiagonal => "near_diagonal",
        Concern::TinyMargin => "tiny_margin",
        Concern::ClassAtBound => "class_at_bound",
        _ => "other",
    }
}
