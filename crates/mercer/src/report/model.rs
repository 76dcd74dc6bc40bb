//! The page of a model.

use mercer_report::{Report, Section};
use mercer_select::{Confusion, Diagnosis, Ranking};

use super::figures::{count, number, share};
use super::outcomes::{Outcomes, Scale, Shape};
use super::{boundary, fit, kernel, margin, motifs, positions, regression, sentence};
use crate::{Evaluation, Model, Monitor, MotifDatabase, Result, Review, Strategy, Task};

/// What to say of a model whose solver did not converge.
pub const NOT_CONVERGED: &str = "the solver stopped before it reached the tolerance, so the model \
                                 may be far from the best. Scale the data, or try a smaller C";

/// All that a model tells of itself and, with a review, how it does on those records.
///
/// `name` is its title, and the `database` names its motifs.
pub fn of_model(
    name: &str,
    model: &Model,
    review: Option<&Review<'_>>,
    database: Option<&MotifDatabase>,
    monitor: &dyn Monitor,
) -> Result<Report> {
    let diagnosis = model.training().map(|_| model.diagnose()).transpose()?;
    let (mut report, records) = (Report::new(name), model.training().map(|own| count(own.records)));
    let what = describe(model.task(), model.classes(), model.is_multi_label());
    let mut subtitle = match &records {
        Some(records) => format!("{what}, learnt from {records} {}", model.kind()),
        None => format!("{what}, for {}, reduced or from another program", model.kind()),
    };
    let has_sides = model.task().is_classification();
    let outcomes = review.filter(|_| !model.task().is_regression());
    let outcomes = outcomes.map(|review| self::outcomes(model, review));
    if let Some(review) = review {
        subtitle += &format!(", and judged on {}", count(review.data.len()));
        for (label, value) in metrics(&review.evaluation) {
            report = value.into_iter().fold(report, |r, v| r.headline(label, share(Some(v))));
        }
        let whose =
            "These figures are for the input; if the model was trained on it, they flatter.";
        report = outcomes.iter().fold(report, |report, all| all.show(report, whose));
        if model.task().is_regression() {
            let (all, ids) = (&review.evaluation, Vec::from_iter(review.data.ids()));
            report = regression::show(regression::headlines(report, all), &ids, all, whose);
        }
    } else if let Some((records, diagnosis)) = records.zip(diagnosis.as_ref()) {
        report = report.headline("Training records", records);
        if has_sides && model.multiclass().is_none() {
            report = report.headline("Misclassified", count(diagnosis.records.misclassified));
        }
    }
    report = report
        .subtitle(subtitle)
        .headline("Support vectors", count(model.expansion().support_vectors()));
    if let Some(diagnosis) = diagnosis.as_ref().filter(|_| has_sides) {
        let label = if diagnosis.machines.len() > 1 { "Median margin" } else { "Margin" };
        report = report.headline(label, margin(diagnosis).map_or("none".into(), number));
    }

    let suspects = match &diagnosis {
        Some(diagnosis) => suspects(model, diagnosis),
        None => Section::new("Suspect records", "Records of the input to check by hand."),
    };
    let suspects = outcomes.iter().map(Outcomes::mistakes).fold(suspects, Section::table);
    let report =
        with_model(report, model, diagnosis.as_ref(), review, database, monitor)?.section(suspects);
    Ok(fit::settings(report, model))
}

fn suspects(model: &Model, diagnosis: &Diagnosis) -> Section {
    let guide = "Records to check by hand. Doubt ranks the training records by how much \
                 the model has to bend for them; it is no probability. A hard record can be as doubtful as a \
                 mislabelled one.";
    let suspects = fit::suspects("Most likely mislabelled in training", model.suspects(diagnosis));
    match model.task().is_classification() {
        true => Section::new("Suspect records", guide).table(suspects),
        false => regression::outliers(model, model.suspects(diagnosis)),
    }
}

/// Adds the warnings about a model, and the sections on what it has learnt.
pub(super) fn with_model(
    report: Report,
    model: &Model,
    diagnosis: Option<&Diagnosis>,
    review: Option<&Review<'_>>,
    database: Option<&MotifDatabase>,
    monitor: &dyn Monitor,
) -> Result<Report> {
    let stopped = model.training().filter(|own| !own.converged).map(|_| NOT_CONVERGED.to_owned());
    let concerns = diagnosis.iter().flat_map(|all| &all.concerns);
    let warnings = stopped.into_iter().chain(concerns.map(ToString::to_string));
    let report = warnings
        .fold(report, |report, warning| report.warning(sentence(&warning)))
        .section(boundary::section(model, review)?)
        .section(positions::section(model, monitor)?)
        .section(motifs::section(model, review, database, monitor)?)
        .section(kernel::section(model, review, monitor)?);
    Ok(diagnosis.map(|all| fit::section(model, all)).into_iter().fold(report, Report::section))
}

pub(super) fn describe(task: Task, classes: &[String], is_multi_label: bool) -> String {
    match (classes, is_multi_label) {
        _ if task.is_regression() => "A regression".into(),
        ([_, own], _) if task == Task::OneClass => format!("One class, “{own}”"),
        (labels, true) => format!("{} labels", count(labels.len())),
        ([negative, positive], _) => format!("“{positive}” against “{negative}”"),
        (classes, _) => format!("{} classes", count(classes.len())),
    }
}

fn outcomes<'a>(model: &'a Model, review: &'a Review<'_>) -> Outcomes<'a> {
    let (classes, known) = (review.evaluation.classes(), model.classes().len());
    let mut sizes = vec![0; classes.len()];
    review.truths().flatten().filter(|&class| class < known).for_each(|class| sizes[class] += 1);
    let scale = match model.multiclass() {
        _ if model.calibration().is_some() => Scale::LogOdds,
        Some(Strategy::OneVsOne) => Scale::Votes,
        _ => Scale::DecisionValues,
    };
    let shape = Shape::new(known, model.is_multi_label());
    let mut outcomes = Outcomes::new(classes, &sizes, shape, scale, model.threshold());
    let records = review.data.ids().zip(review.truths());
    for ((id, truth), one) in records.zip(review.predictions.iter()) {
        outcomes.add(id, &truth, &one.places(), one.scores);
    }
    outcomes
}

fn metrics(evaluation: &Evaluation) -> Vec<(&'static str, Option<f64>)> {
    let (confusion, ranking) = (evaluation.confusion(), evaluation.ranking());
    let labels = evaluation.label_metrics();
    // Of one class alone, the figures that weigh classes equally say no more than the accuracy.
    let several = confusion.filter(|all| all.mcc().is_some());
    let known = evaluation.known().and_then(Evaluation::confusion);
    // Guessing wins the AUPRC of a class that has most of the records.
    let has_majority = matches!(confusion.map(Confusion::per_class), Some([a, b, ..]) if b.support > 2 * a.support);
    vec![
        ("MCC", several.and_then(Confusion::mcc)),
        ("Balanced accuracy", several.and_then(Confusion::balanced_accuracy)),
        ("AUROC", ranking.and_then(Ranking::auroc)),
        ("AUPRC", ranking.filter(|_| !has_majority).and_then(Ranking::auprc)),
        ("Macro F1", several.filter(|_| ranking.is_none()).and_then(Confusion::macro_f1)),
        ("Accuracy", confusion.and_then(Confusion::accuracy)),
        ("Accuracy on known classes", known.and_then(Confusion::accuracy)),
        ("Coverage", confusion.and_then(|all| all.coverage()).filter(|&share| share < 1.0)),
        ("Break-even", labels.and_then(|all| all.break_even())),
        ("Micro F1", labels.and_then(|all| all.micro_f1())),
        ("Macro F1", labels.and_then(|all| all.macro_f1())),
    ]
}
