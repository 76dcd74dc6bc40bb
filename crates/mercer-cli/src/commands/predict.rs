use std::io::{self, Write};

use mercer::io::places::Region;
use mercer::io::tsv;
use mercer::multiclass::probability;
use mercer::{Classifier, Dataset, Model, Prediction, Predictions, Result, Strategy};
use mercer_args::{Predict, usage};

use super::checks::refuse_for_regression;
use super::figures::UNASSIGNED;
use super::lineages;
use crate::log::Log;
use crate::outputs::{Format, create};

/// The last columns, where the input is regions.
const REGION: [&str; 4] = ["name", "chrom", "start", "end"];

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
    if model.lineages().is_some() {
        lineages::refuse(&flags)?;
        lineages::predict(&model, &source, &args, &mut output, log)?;
        return output.commit();
    } else if args.to.is_some() {
        return Err(usage("--to applies only to lineages; the ending of -o chooses CSV or JSON"));
    }
    args.confidence.refuse()?;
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
    let (mut columns, has_regions) = (columns(&model, &args), args.peaks.cutting.genome.is_some());
    let answers = columns.len() - 1;
    columns.extend(REGION.iter().filter(|_| has_regions).map(|&name| name.into()));
    let mut table = output.table(columns);
    let mut write = |batch: &Dataset, predictions: &Predictions<'_>| {
        let mut records = batch.ids().zip(predictions.iter());
        for row in batch.rows() {
            match row.record.and_then(|_| records.next()) {
                Some((id, one)) => {
                    write_prediction(table.text(id)?, &one, &model, &args, separator)?
                }
                None => write_no_prediction(&mut table, row.region, answers)?,
            }
            if has_regions {
                write_region(&mut table, row.region)?;
            }
            table.end_row()?;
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
    let (mut fixed, mut prefix) = (vec!["id"], "value_");
    if !model.task().is_regression() {
        fixed.extend(["label", "score"]);
        fixed.extend(model.calibration().map(|_| "probability"));
        fixed.extend(["runner_up", "margin"].into_iter().filter(|_| model.multiclass().is_some()));
        prefix = if args.all_probabilities { "probability_" } else { "score_" };
    } else if model.targets().is_empty() {
        fixed.push("value");
    }
    let classes = if shows_all(model, args) { model.classes() } else { &[] };
    // No two columns may have one name.
    let last = if args.peaks.cutting.genome.is_some() { &REGION[..] } else { &[] };
    let clash = classes.iter().any(|class| fixed.iter().chain(last).any(|own| own == class));
    let classes = classes.iter().map(|class| format!("{}{class}", if clash { prefix } else { "" }));
    fixed.iter().map(|&name| name.to_owned()).chain(classes).collect()
}

/// Whether each class gets a column. Each label of peaks does, as few peaks have only one.
fn shows_all(model: &Model, args: &Predict) -> bool {
    let has_labels = model.is_multi_label() && args.peaks.cutting.genome.is_some();
    args.all_scores || args.all_probabilities || has_labels || !model.targets().is_empty()
}

/// The row of a region on a chromosome that the genome lacks.
fn write_no_prediction(
    table: &mut tsv::Writer<impl Write>,
    region: Option<&Region>,
    answers: usize,
) -> io::Result<()> {
    let id = region.map(|own| format!("{}:{}-{}", own.chromosome, own.start, own.end));
    table.text(&id.unwrap_or_default())?;
    (0..answers).try_for_each(|_| table.missing("NA").map(drop))
}

/// The region as the input has it, but counted from 0. A sequence among the input has none.
fn write_region(table: &mut tsv::Writer<impl Write>, region: Option<&Region>) -> io::Result<()> {
    let Some(Region { name, chromosome, start, end, .. }) = region else {
        return REGION.iter().try_for_each(|_| table.missing("NA").map(drop));
    };
    if name.is_empty() { table.missing(".") } else { table.text(name) }?;
    table.text(chromosome)?.number(*start as f64)?.number(*end as f64).map(drop)
}

/// Writes what is predicted of a record. `separator` joins the labels of a multi-label model.
fn write_prediction(
    table: &mut tsv::Writer<impl Write>,
    prediction: &Prediction<'_>,
    model: &Model,
    args: &Predict,
    separator: Option<&str>,
) -> io::Result<()> {
    if model.task().is_regression() {
        let values =
            if model.targets().is_empty() { &[prediction.score] } else { prediction.scores };
        return values.iter().try_for_each(|&value| table.number(value).map(drop));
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
    if shows_all(model, args) {
        for &score in prediction.scores {
            table.number(if args.all_probabilities { probability(score) } else { score })?;
        }
    }
    Ok(())
}
