//! `mercer predict`.

use std::io::{self, Write};

use mercer::io::tsv;
use mercer::multiclass::probability;
use mercer::{Dataset, Error, Model, Prediction, Predictions, Result, Strategy};

use crate::args::Predict;
use crate::log::Log;
use crate::outputs::{Format, create};
use crate::settings::refuse_for_regression;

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
    let has_probabilities = model.calibration().is_some();
    if args.all_probabilities && !has_probabilities {
        return Err(Error::Usage(
            "the model has no probabilities; train with --probability".into(),
        ));
    }
    let mut classifier = model.classifier()?;
    if let Some(threshold) = args.threshold.or(model.threshold()) {
        if has_many && !model.is_multi_label() && classes.iter().any(|class| class == UNASSIGNED) {
            return Err(Error::Usage(format!(
                "a threshold, from --threshold or --target-precision, gives the label \
                 `{UNASSIGNED}`, but the model has a class of that name"
            )));
        }
        classifier = classifier.threshold(threshold);
    }

    let columns = Columns {
        classes,
        has_many,
        is_regression: model.task().is_regression(),
        separator: model.is_multi_label().then(|| separator(classes)),
        has_probabilities,
        all_scores: args.all_scores || args.all_probabilities,
        as_probabilities: args.all_probabilities,
    };
    let mut table = output.table(columns.names());
    let mut write = |batch: &Dataset, predictions: &Predictions<'_>| {
        let mut rows = batch.ids().zip(predictions.iter());
        Ok(rows.try_for_each(|(id, one)| columns.write(&mut table, id, &one))?)
    };
    match (args.input.is_empty(), model.network()) {
        (false, _) => classifier.predict_files(&source, log, write)?,
        (true, _) if args.peaks.cutting.genome.is_some() => {
            return Err(Error::Usage("--genome applies only with an INPUT".into()));
        }
        (true, Some(network)) if args.groups.only.is_empty() && args.groups.exclude.is_empty() => {
            let nodes = Dataset::from_nodes(network.names());
            write(&nodes, &classifier.predict(&nodes, log)?)?;
        }
        (true, _) => {
            return Err(Error::Usage(
                "give the records to classify: mercer predict MODEL INPUT".into(),
            ));
        }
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
            return Err(Error::Usage(format!(
                "--threshold {threshold} would pass every record, as this model's scores are \
                 votes; train with --probability or --target-precision, or give a number of votes"
            )));
        }
        Some(threshold) => log.note(format_args!("a record needs {threshold} votes for a label")),
        None => {}
    }
    Ok(())
}

/// The first of a few signs that no label holds.
pub(super) fn separator(classes: &[String]) -> &'static str {
    let is_free = |sign: &&str| !classes.iter().any(|class| class.contains(sign));
    [",", ";", "|"].into_iter().find(is_free).unwrap_or(" || ")
}

struct Columns<'a> {
    classes: &'a [String],
    has_many: bool,
    is_regression: bool,
    /// What joins the labels of a multi-label model.
    separator: Option<&'static str>,
    has_probabilities: bool,
    all_scores: bool,
    as_probabilities: bool,
}

impl Columns<'_> {
    fn names(&self) -> Vec<String> {
        if self.is_regression {
            return vec!["id".into(), "value".into()];
        }
        let mut fixed = vec!["id", "label", "score"];
        fixed.extend(self.has_probabilities.then_some("probability"));
        fixed.extend(["runner_up", "margin"].into_iter().filter(|_| self.has_many));
        let classes = if self.all_scores { self.classes } else { &[] };
        // No two columns may have one name.
        let clash = classes.iter().any(|class| fixed.contains(&class.as_str()));
        let prefix = if self.as_probabilities { "probability_" } else { "score_" };
        let classes =
            classes.iter().map(|class| format!("{}{class}", if clash { prefix } else { "" }));
        fixed.iter().map(|&name| name.to_owned()).chain(classes).collect()
    }

    fn write(
        &self,
        table: &mut tsv::Writer<impl Write>,
        id: &str,
        prediction: &Prediction<'_>,
    ) -> io::Result<()> {
        table.text(id)?;
        if self.is_regression {
            return table.number(prediction.score)?.end_row();
        }
        match self.separator {
            Some(between) => table.list(&Vec::from_iter(prediction.labels()), between)?,
            None => table.text(prediction.label.unwrap_or(UNASSIGNED))?,
        };
        table.number(prediction.score)?;
        if let Some(probability) = prediction.probability {
            table.number(probability)?;
        }
        if self.has_many {
            match prediction.runner_up {
                // With no label given, the runner-up is behind nothing.
                Some(next) if self.separator.is_some() && prediction.label.is_none() => {
                    table.text(next)?.missing("NA")?
                }
                Some(next) => table.text(next)?.number(prediction.margin)?,
                None => table.missing("")?.missing("NA")?,
            };
        }
        if self.all_scores {
            for &score in prediction.scores {
                table.number(if self.as_probabilities { probability(score) } else { score })?;
            }
        }
        table.end_row()
    }
}
