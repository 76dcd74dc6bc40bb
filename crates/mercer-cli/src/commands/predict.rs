//! `mercer predict`.

use std::io::{self, Write};

use mercer::io::tsv;
use mercer::multiclass::probability;
use mercer::{Dataset, Error, Model, Prediction, Predictions, Result, Strategy};

use crate::args::Predict;
use crate::log::Log;
use crate::outputs::create;
use crate::settings::refuse_for_regression;

pub(super) const UNASSIGNED: &str = "unassigned";

pub fn run(args: Predict, log: &Log) -> Result<()> {
    args.groups.refuse_if_idle()?;
    let source = args.groups.apply(args.reading.apply(args.peaks.source(&args.input)));
    let mut output = create(args.output.as_deref(), source.paths().chain([args.model.as_path()]))?;
    log.make_way_for(&output);
    let model = Model::load(&args.model)?;
    let flags = [
        ("--threshold", args.threshold.is_some()),
        ("--all-scores", args.all_scores),
        ("--all-probabilities", args.all_probabilities),
    ];
    refuse_for_regression(&model, &flags)?;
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
        if model.multiclass() == Some(Strategy::OneVsOne) && !has_probabilities {
            let message = "the threshold applies to the scores, which in this model are votes; for \
                           one on probabilities, train with --probability";
            log.warn(message);
        }
        classifier = classifier.threshold(threshold);
    }

    let mut table = Table {
        writer: tsv::Writer::new(&mut output),
        classes,
        has_many,
        is_regression: model.task().is_regression(),
        separator: model.is_multi_label().then(|| separator(classes)),
        has_probabilities,
        all_scores: args.all_scores || args.all_probabilities,
        as_probabilities: args.all_probabilities,
        begun: false,
    };
    let mut write = |batch: &Dataset, predictions: &Predictions<'_>| {
        table.begin()?;
        Ok(batch.ids().zip(predictions.iter()).try_for_each(|(id, one)| table.row(id, &one))?)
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
    table.begin()?;
    Ok(output.commit()?)
}

/// The first of a few signs that no label holds.
pub(super) fn separator(classes: &[String]) -> &'static str {
    let is_free = |sign: &&str| !classes.iter().any(|class| class.contains(sign));
    [",", ";", "|"].into_iter().find(is_free).unwrap_or(" || ")
}

struct Table<'a, W> {
    writer: tsv::Writer<W>,
    classes: &'a [String],
    has_many: bool,
    is_regression: bool,
    /// What joins the labels of a multi-label model.
    separator: Option<&'static str>,
    has_probabilities: bool,
    all_scores: bool,
    as_probabilities: bool,
    begun: bool,
}

impl<W: Write> Table<'_, W> {
    /// Writes the header once. It waits for the first results, so that a refusal prints no table.
    fn begin(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.begun, true) {
            return Ok(());
        }
        if self.is_regression {
            return self.writer.row(["id", "value"]);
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
        self.writer.row(fixed.iter().map(|&name| name.to_owned()).chain(classes))
    }

    fn row(&mut self, id: &str, prediction: &Prediction<'_>) -> io::Result<()> {
        self.writer.text(id)?;
        if self.is_regression {
            return self.writer.number(prediction.score)?.end_row();
        }
        match self.separator {
            Some(between) => {
                self.writer.text(&prediction.labels().collect::<Vec<_>>().join(between))?
            }
            None => self.writer.text(prediction.label.unwrap_or(UNASSIGNED))?,
        };
        self.writer.number(prediction.score)?;
        if let Some(probability) = prediction.probability {
            self.writer.number(probability)?;
        }
        if self.has_many {
            match prediction.runner_up {
                // With no label given, the runner-up is behind nothing.
                Some(next) if self.separator.is_some() && prediction.label.is_none() => {
                    self.writer.text(next)?.text("NA")?
                }
                Some(next) => self.writer.text(next)?.number(prediction.margin)?,
                None => self.writer.text("")?.text("NA")?,
            };
        }
        if self.all_scores {
            for &score in prediction.scores {
                self.writer.number(if self.as_probabilities {
                    probability(score)
                } else {
                    score
                })?;
            }
        }
        self.writer.end_row()
    }
}
