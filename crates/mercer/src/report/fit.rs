//! What a model's own coefficients say of it.

use mercer_report::{Histogram, Plot, Report, Section, Table};
use mercer_select::Diagnosis;

use super::figures::{count, number, percent};
use super::outcomes::LISTED;
use crate::{Formulation, Loss, Model, Strategy, Suspect, Task};

/// The margin, or the median of the subproblems' margins.
pub fn margin(diagnosis: &Diagnosis) -> Option<f64> {
    let mut margins: Vec<f64> = diagnosis.machines.iter().filter_map(|one| one.margin).collect();
    margins.sort_by(f64::total_cmp);
    let last = margins.len().checked_sub(1)?;
    Some(margins[last / 2].midpoint(margins[last.div_ceil(2)]))
}

pub fn section(model: &Model, diagnosis: &Diagnosis) -> Section {
    let (slack, records) = (diagnosis.records, model.training().map_or(0, |own| own.records));
    let (task, others) = (model.task(), [slack.outside, slack.on_margin, slack.misclassified]);
    let mut rows: Vec<_> = match task {
        Task::Svr | Task::NuSvr => {
            ["Inside the tube", "On its edge", "Outside it"].into_iter().zip(others).collect()
        }
        Task::OneClass => {
            ["Inside the boundary", "On it", "Outside it"].into_iter().zip(others).collect()
        }
        _ => vec![
            ("Outside the margin", slack.outside),
            ("On the margin (slack 0)", slack.on_margin),
            ("Inside the margin", slack.inside),
            ("On the boundary (slack 1)", slack.on_boundary),
            ("On the wrong side", slack.misclassified),
        ],
    };
    let has_bound = model.training().is_none_or(|own| own.formulation.loss() == Loss::Hinge);
    if has_bound {
        rows.push(("Support vectors: free", diagnosis.free));
        rows.push(("Support vectors: at the bound", diagnosis.at_bound));
    }
    let table = Table::new("Training records", ["Place", "Records", "Share"]);
    let table = rows.into_iter().fold(table, |table, (place, part)| {
        table.row([place, &count(part), &percent(part, records)])
    });
    if !task.is_classification() {
        let edge =
            if task.is_regression() { "the edge of the tube of ±epsilon" } else { "its boundary" };
        let guide = format!(
            "The model rests on its support vectors: the training records on {edge}, \
             or outside. Slack is how far outside."
        );
        let slacks = model.support_vectors().filter_map(|vector| vector.slack);
        let plot =
            Histogram::new("Slack of the support vectors", "Slack").series("records", slacks);
        return Section::new("The support vectors", guide).plot(plot.draw()).table(table);
    }
    let pull = match has_bound {
        true => "one with slack is at the bound, where C limits its pull",
        false => "as the loss is squared, each pulls in proportion to it",
    };
    let mut guide = format!(
        "The model rests on its support vectors: the training records on the margin or past it. \
         Slack is how far past; {pull}."
    );
    if diagnosis.machines.len() > 1 {
        let all = count(diagnosis.machines.len());
        guide += &format!(" The table counts a record by its worst of {all} two-class problems.");
        if !model.is_multi_label() {
            guide += " One that is on the wrong side there may still be given its class.";
        }
    }
    Section::new("The margin", guide).plot(slacks(model)).table(table)
}

fn slacks(model: &Model) -> Plot {
    let mut sides = [Vec::new(), Vec::new()];
    for vector in model.support_vectors() {
        sides[usize::from(vector.label == Some(vector.positive))].extend(vector.slack);
    }
    let [negative, positive] = sides;
    let histogram = Histogram::new("Slack of the support vectors", "Slack").mark("boundary", 1.0);
    let classes = model.classes();
    let histogram = match model.multiclass() {
        None => {
            return histogram.series(&classes[0], negative).series(&classes[1], positive).draw();
        }
        Some(Strategy::OneVsOne) => {
            histogram.series("all pairs of classes", [negative, positive].concat())
        }
        Some(_) => histogram.series("the rest", negative).series("the class", positive),
    };
    histogram.draw().note("A record counts once for each problem that rests on it.")
}

/// The first few of the suspects.
pub fn suspects<'a>(title: &str, suspects: impl Iterator<Item = Suspect<'a>>) -> Table {
    let table = Table::new(title, ["Record", "Labelled", "Looks like", "Doubt"]);
    suspects.take(LISTED).fold(table, |table, Suspect { id, label, looks_like, doubt }| {
        let name = |own: Option<&str>, other: Option<&str>| {
            own.map_or_else(|| format!("not {}", other.unwrap_or_default()), str::to_owned)
        };
        table.row([id, &name(label, looks_like), &name(looks_like, label), &number(doubt)])
    })
}

pub fn formulation(report: Report, formulation: Formulation) -> Report {
    let task = match formulation {
        Formulation::HardMargin => "svc, hard margin".into(),
        _ if formulation.has_bias() => formulation.task().to_string(),
        _ => format!("{}, no bias", formulation.task()),
    };
    let add = |report: Report, (name, value): (_, f64)| report.setting(name, value.to_string());
    let loss = if formulation.loss() == Loss::Squared { ", squared loss" } else { "" };
    formulation.parameters().fold(report.setting("Task", task + loss), add)
}

pub fn settings(mut report: Report, model: &Model) -> Report {
    let (training, classes) = (model.training(), model.classes());
    let weights = classes.iter().zip(training.iter().flat_map(|own| &own.class_weights));
    let weights = weights.filter(|one| *one.1 != 1.0);
    let weights: Vec<_> = weights.map(|(name, weight)| format!("{name}={weight}")).collect();
    let is_pair = model.multiclass().is_none() && !model.task().is_regression();
    report = match training {
        Some(own) => formulation(report, own.formulation),
        None => report.setting("Task", model.task().to_string()),
    };
    let epsilon = training.and_then(|own| own.epsilon).filter(|_| model.task() == Task::NuSvr);
    let settings = [
        ("Kernel", Some(model.kernel().to_string())),
        ("Kernel, in words", model.describe_kernel()),
        ("Alphabet", model.alphabet().map(ToString::to_string)),
        ("Text", model.describe_text()),
        ("Features", model.describe_features()),
        ("Graph", model.network().map(ToString::to_string)),
        ("Epsilon, from nu", epsilon.map(number)),
        ("Cut", training.map(|own| own.cut).filter(|&cut| cut != 0.0).map(|cut| cut.to_string())),
        ("Class weights", (!weights.is_empty()).then(|| weights.join(", "))),
        ("Positive class", is_pair.then(|| classes[1].clone())),
        ("Scheme", model.multiclass().map(|strategy| strategy.to_string())),
        ("Probabilities", model.calibration().map(|_| "Platt scaling".into())),
        ("Threshold", model.threshold().map(|threshold| threshold.to_string())),
        ("Tolerance", training.and_then(|own| Some(own.tolerance?.to_string()))),
        ("Objective", training.map(|own| own.objective.to_string())),
    ];
    for (name, value) in settings {
        report = value.into_iter().fold(report, |report, value| report.setting(name, value));
    }
    report
}
