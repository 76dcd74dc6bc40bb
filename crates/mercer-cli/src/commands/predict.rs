use std::io::{self, Write};

use mercer::io::tsv;
use mercer::multiclass::probability;
use mercer::{Classifier, Dataset, Model, Prediction, Predictions, Result, Strategy};
use mercer_args::{Predict, usage};

use super::checks::refuse_for_regression;
use crate::log::Log;
use crate::outputs::{Format, create};

pub(super) const UNASSIGNED: &str = "unassigned";

pub fn run(args: Predict, log: &Log) -> Result<()> {
    args.groups.refuse_if_idle()?;
    let source = args.groups.apply(args.reading.apply(args.peaks.source(&args.input)));
    let inputs = source.paths().chain([args.model.as_path()]);
    let mut output = create(args.output.as_deref(), Format::TABLES, inputs)?;
    log.make_way_for(&output);
    let model = Model::load(&args.model)?;
    let flags = [
        ("--threshold", args.threshold.is_some()),
        ("--all-scores", args.all_scores),
        ("--all-probabilities", args.all_probabilities),
    ];
    refuse_for_regression(&model, &flags)?;
    check_threshold(&model, args.threshold, log)?;
    let (classes, has_many) = (model.classes(), model.multiclass().is_some());
    if args.all_probabilities && model.calibration().is_none() {
        return Err(usage("the model has no probabilities; train with --probability"));
    }
    let (classifier, threshold) = (model.classifier()?, args.threshold.or(model.threshold()));
    let can_abstain = threshold.is_some() && has_many && !model.is_multi_label();
    if can_abstain && classes.iter().any(|class| class == UNASSIGNED) {
        return Err(usage(format!(
            "a threshold, from --threshold or --target-precision, gives the label `{UNASSIGNED}`, \
             but the model has a class of that name"
        )));
    }
    let classifier = threshold.into_iter().fold(classifier, Classifier::threshold);
    let separator = model.is_multi_label().then(|| separator(classes));
    let mut table = output.table(columns(&model, &args));
    let mut write = |batch: &Dataset, predictions: &Predictions<'_>| {
        for (id, one) in batch.ids().zip(predictions.iter()) {
            write_prediction(table.text(id)?, &one, &model, &args, separator)?;
        }
        Ok(())
    };
    match (args.input.is_empty(), model.network()) {
        (false, _) => classifier.predict_files(&source, log, write)?,
        (true, _) if args.peaks.cutting.genome.is_some() => {
            return Err(usage("--genome applies only with an INPUT"));
        }
        (true, Some(network)) if args.groups.only.is_empty() && args.groups.exclude.is_empty() => {
            let nodes = Dataset::from_nodes(network.names());
            write(&nodes, &classifier.predict(&nodes, log)?)?;
        }
        (true, _) => return Err(usage("give the records to classify: mercer predict MODEL INPUT")),
    }
    table.finish()?;
    output.commit()
}

/// In one-vs-one the winner has at least one vote, so a threshold that was meant for a probability
/// would pass every record.
pub(super) fn check_threshold(model: &Model, threshold: Option<f64>, log: &Log) -> Result<()> {
    let has_votes = model.multiclass() == Some(Strategy::OneVsOne) && model.calibration().is_none();
    match threshold.filter(|_| has_votes) {
        Some(threshold) if threshold > 0.0 && threshold <= 1.0 => {
            return Err(usage(format!(
                "--threshold {threshold} would pass every record, as this model's scores are \
                 votes; train with --probability or --target-precision, or give a number of votes"
            )));
        }
        Some(threshold) => log.note(format_args!("a record needs {threshold} votes for a label")),
        None => {}
    }
    Ok(())
}

/// A sign to put between labels, which occurs in none of their names.
pub(super) fn separator(classes: &[String]) -> &'static str {
    let is_free = |sign: &&str| !classes.iter().any(|class| class.contains(sign));
    [",", ";", "|"].into_iter().find(is_free).unwrap_or(" || ")
}

fn columns(model: &Model, args: &Predict) -> Vec<String> {
    if model.task().is_regression() {
        return vec!["id".into(), "value".into()];
    }
    let mut fixed = vec!["id", "label", "score"];
    fixed.extend(model.calibration().map(|_| "probability"));
    fixed.extend(["runner_up", "margin"].into_iter().filter(|_| model.multiclass().is_some()));
    let classes = if args.all_scores || args.all_probabilities { model.classes() } else { &[] };
    // No two columns may have one name.
    let clash = classes.iter().any(|class| fixed.contains(&class.as_str()));
    let prefix = if args.all_probabilities { "probability_" } else { "score_" };
    let classes = classes.iter().map(|class| format!("{}{class}", if clash { prefix } else { "" }));
    fixed.iter().map(|&name| name.to_owned()).chain(classes).collect()
}

/// Writes the rest of a record's row. `separator` joins the labels of a multi-label model.
fn write_prediction(
    table: &mut tsv::Writer<impl Write>,
    prediction: &Prediction<'_>,
    model: &Model,
    args: &Predict,
    separator: Option<&str>,
) -> io::Result<()> {
    if model.task().is_regression() {
        return table.number(prediction.score)?.end_row();
    }
    match separator {
        Some(between) => table.list(&Vec::from_iter(prediction.labels()), between)?,
        None => table.text(prediction.label.unwrap_or(UNASSIGNED))?,
    };
    table.number(prediction.score)?;
    if let Some(probability) = prediction.probability {
        table.number(probability)?;
    }
    if model.multiclass().is_some() {
        match prediction.runner_up {
            // With no label given, the runner-up is behind nothing.
            Some(next) if separator.is_some() && prediction.label.is_none() => {
                table.text(next)?.missing("NA")?
            }
            Some(next) => table.text(next)?.number(prediction.margin)?,
            None => table.missing("")?.missing("NA")?,
        };
    }
    if args.all_scores || args.all_probabilities {
        for &score in prediction.scores {
            table.number(if args.all_probabilities { probability(score) } else { score })?;
        }
    }
    table.end_row()
}
