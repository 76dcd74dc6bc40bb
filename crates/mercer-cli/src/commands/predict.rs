//! `mercer predict`.

use std::io::{self, Write};

use mercer::io::tsv;
use mercer::{Dataset, Error, Model, Prediction, Predictions, Result, Source};

use crate::args::Predict;
use crate::log::Log;
use crate::settings::create;

const UNASSIGNED: &str = "unassigned";
const COLUMNS: [&str; 5] = ["id", "label", "score", "runner_up", "margin"];

pub fn run(args: Predict, log: &Log) -> Result<()> {
    let source = args.reading.apply(Source::files(&args.input));
    let mut output = create(args.output.as_deref(), source.paths().chain([args.model.as_path()]))?;
    log.make_way_for(&output);
    let model = Model::load(&args.model)?;
    let (classes, has_many) = (model.classes(), model.multiclass().is_some());
    let mut classifier = model.classifier()?;
    if let Some(threshold) = args.threshold {
        if has_many && !model.is_multi_label() && classes.iter().any(|class| class == UNASSIGNED) {
            return Err(Error::Usage(format!(
                "--threshold gives the label `{UNASSIGNED}`, but the model has a class of that name"
            )));
        }
        classifier = classifier.threshold(threshold);
    }

    let mut table = Table {
        writer: tsv::Writer::new(&mut output),
        classes,
        has_many,
        separator: model.is_multi_label().then(|| separator(classes)),
        all_scores: args.all_scores,
        begun: false,
    };
    let mut write = |batch: &Dataset, predictions: &Predictions<'_>| {
        table.begin()?;
        Ok(batch.ids().zip(predictions.iter()).try_for_each(|(id, one)| table.row(id, &one))?)
    };
    match (args.input.is_empty(), model.network()) {
        (false, _) => classifier.predict_files(&source, log, write)?,
        (true, Some(network)) => {
            let nodes = Dataset::from_nodes(network.names());
            write(&nodes, &classifier.predict(&nodes, log)?)?;
        }
        (true, None) => {
            return Err(Error::Usage(
                "give the records to classify: mercer predict MODEL INPUT".into(),
            ));
        }
    }
    table.begin()?;
    Ok(output.commit()?)
}

/// The first of a few signs that no label holds.
fn separator(classes: &[String]) -> &'static str {
    let is_free = |sign: &&str| !classes.iter().any(|class| class.contains(sign));
    [",", ";", "|"].into_iter().find(is_free).unwrap_or(" || ")
}

struct Table<'a, W> {
    writer: tsv::Writer<W>,
    classes: &'a [String],
    has_many: bool,
    /// What joins the labels of a multi-label model.
    separator: Option<&'static str>,
    all_scores: bool,
    begun: bool,
}

impl<W: Write> Table<'_, W> {
    /// Writes the header once. It waits for the first results, so that a refusal prints no table.
    fn begin(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.begun, true) {
            return Ok(());
        }
        let fixed = &COLUMNS[..if self.has_many { 5 } else { 3 }];
        let classes = if self.all_scores { self.classes } else { &[] };
        // No two columns may have one name.
        let clash = classes.iter().any(|class| fixed.contains(&class.as_str()));
        let classes =
            classes.iter().map(|class| format!("{}{class}", if clash { "score_" } else { "" }));
        self.writer.row(fixed.iter().map(|&name| name.to_owned()).chain(classes))
    }

    fn row(&mut self, id: &str, prediction: &Prediction<'_>) -> io::Result<()> {
        self.writer.text(id)?;
        match self.separator {
            Some(between) => {
                self.writer.text(&prediction.labels().collect::<Vec<_>>().join(between))?
            }
            None => self.writer.text(prediction.label.unwrap_or(UNASSIGNED))?,
        };
        self.writer.number(prediction.score)?;
        if self.has_many {
            match prediction.runner_up {
                Some(next) => self.writer.text(next)?.number(prediction.margin)?,
                None => self.writer.text("")?.text("NA")?,
            };
        }
        if self.all_scores {
            for &score in prediction.scores {
                self.writer.number(score)?;
            }
        }
        self.writer.end_row()
    }
}
