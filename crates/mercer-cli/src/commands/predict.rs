//! `mercer predict`.

use std::io::{self, Write};

use mercer::io::tsv;
use mercer::{Error, Model, Prediction, Result, Source};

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
    let classes = model.classes();
    let mut classifier = model.classifier()?;
    if let Some(threshold) = args.threshold {
        if classes.len() > 2 && classes.iter().any(|class| class == UNASSIGNED) {
            return Err(Error::Usage(format!(
                "--threshold gives the label `{UNASSIGNED}`, but the model has a class of that name"
            )));
        }
        classifier = classifier.threshold(threshold);
    }

    let mut table = Table {
        writer: tsv::Writer::new(&mut output),
        classes,
        all_scores: args.all_scores,
        begun: false,
    };
    classifier.predict_files(&source, log, |batch, predictions| {
        table.begin()?;
        Ok(batch.ids().zip(predictions.iter()).try_for_each(|(id, one)| table.row(id, &one))?)
    })?;
    table.begin()?;
    Ok(output.commit()?)
}

struct Table<'a, W> {
    writer: tsv::Writer<W>,
    classes: &'a [String],
    all_scores: bool,
    begun: bool,
}

impl<W: Write> Table<'_, W> {
    /// Writes the header once. It waits for the first results, so that a refusal prints no table.
    fn begin(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.begun, true) {
            return Ok(());
        }
        let fixed = &COLUMNS[..if self.classes.len() > 2 { 5 } else { 3 }];
        let classes = if self.all_scores { self.classes } else { &[] };
        // No two columns may have one name.
        let clash = classes.iter().any(|class| fixed.contains(&class.as_str()));
        let classes =
            classes.iter().map(|class| format!("{}{class}", if clash { "score_" } else { "" }));
        self.writer.row(fixed.iter().map(|&name| name.to_owned()).chain(classes))
    }

    fn row(&mut self, id: &str, prediction: &Prediction<'_>) -> io::Result<()> {
        self.writer
            .text(id)?
            .text(prediction.label.unwrap_or(UNASSIGNED))?
            .number(prediction.score)?;
        if self.classes.len() > 2 {
            self.writer.text(prediction.runner_up)?.number(prediction.margin)?;
        }
        if self.all_scores {
            for &score in prediction.scores {
                self.writer.number(score)?;
            }
        }
        self.writer.end_row()
    }
}
