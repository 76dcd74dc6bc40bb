//! `mercer eval`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mercer::io::tsv;
use mercer::select::{ClassCounts, Confusion, Ranking};
use mercer::{Evaluation, Model, Result};
use serde::{Serialize, Serializer};

use crate::args::Eval;
use crate::log::Log;
use crate::settings::create;

/// A confusion matrix of more classes than this is of no use on a screen.
const WIDEST_MATRIX: usize = 30;

pub fn run(args: Eval, log: &Log) -> Result<()> {
    let source = args.reading.apply(args.input.source()?);
    let mut output = create(args.output.as_deref(), source.paths().chain([args.model.as_path()]))?;
    let model = Model::load(&args.model)?;
    let evaluation = model.classifier()?.evaluate_files(&source, log)?;
    log.clear();

    let report = Report::new(&evaluation, model.classes());
    if args.json {
        super::write_json(&mut output, &report)?;
    } else {
        report.write_tables(&mut output)?;
        if report.classes.len() > WIDEST_MATRIX {
            log.note("the confusion matrix is too wide to print; --json has it");
        }
    }
    Ok(output.commit()?)
}

#[derive(Serialize)]
struct Report<'a> {
    records: usize,
    #[serde(flatten, serialize_with = "as_map")]
    metrics: Vec<(&'static str, f64)>,
    /// Both of two classes; of more, those that occur or were predicted.
    classes: Vec<&'a str>,
    confusion: Matrix<'a>,
    #[serde(serialize_with = "as_map")]
    per_class: Vec<(&'a str, Class)>,
    unseen_records: usize,
    unseen_classes: BTreeMap<&'a str, usize>,
}

#[derive(Serialize)]
struct Class {
    records: usize,
    precision: Option<f64>,
    recall: Option<f64>,
    f1: Option<f64>,
}

/// A row for each true class and a column for each predicted one, made as it is written.
struct Matrix<'a> {
    confusion: &'a Confusion,
    shown: Vec<usize>,
}

impl<'a> Report<'a> {
    fn new(evaluation: &'a Evaluation, names: &'a [String]) -> Self {
        let (confusion, ranking) = (evaluation.confusion(), evaluation.ranking());
        let counts = confusion.per_class();
        let positive = counts.get(1).filter(|_| names.len() == 2);
        let metrics = [
            ("accuracy", confusion.accuracy()),
            ("auroc", ranking.and_then(Ranking::auroc)),
            ("auprc", ranking.and_then(Ranking::auprc)),
            ("roc50", ranking.and_then(Ranking::roc50)),
            ("f1", positive.and_then(ClassCounts::f1)),
            ("macro_f1", confusion.macro_f1()),
            ("micro_f1", confusion.micro_f1()),
        ];
        let is_shown = |&class: &usize| names.len() == 2 || counts[class].f1().is_some();
        let shown: Vec<usize> = (0..names.len()).filter(is_shown).collect();
        let class = |counts: &ClassCounts| Class {
            records: counts.support,
            precision: counts.precision(),
            recall: counts.recall(),
            f1: counts.f1(),
        };
        Self {
            records: confusion.total().support,
            metrics: metrics.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            classes: shown.iter().map(|&at| names[at].as_str()).collect(),
            per_class: shown.iter().map(|&at| (names[at].as_str(), class(&counts[at]))).collect(),
            confusion: Matrix { confusion, shown },
            unseen_records: evaluation.unseen().map(|(_, count)| count).sum(),
            unseen_classes: evaluation.unseen().collect(),
        }
    }

    fn write_tables(&self, out: impl Write) -> io::Result<()> {
        let mut table = tsv::Writer::new(out);
        table.row(["metric", "value"])?;
        table.text("records")?.number(self.records as f64)?.end_row()?;
        if self.unseen_records > 0 {
            table.text("unseen_records")?.number(self.unseen_records as f64)?.end_row()?;
        }
        for &(name, value) in &self.metrics {
            table.text(name)?.rounded(value, 4)?.end_row()?;
        }

        table.end_row()?;
        table.row(["class", "records", "precision", "recall", "f1"])?;
        for (name, class) in &self.per_class {
            table.text(name)?.number(class.records as f64)?;
            for share in [class.precision, class.recall, class.f1] {
                match share {
                    Some(share) => table.rounded(share, 4)?,
                    None => table.text("NA")?,
                };
            }
            table.end_row()?;
        }

        if self.classes.len() <= WIDEST_MATRIX {
            table.end_row()?;
            table.text("true \\ predicted")?.row(&self.classes)?;
            for (name, row) in self.classes.iter().zip(self.confusion.rows()) {
                table.text(name)?.row(row.iter().map(usize::to_string))?;
            }
        }
        Ok(())
    }
}

impl Matrix<'_> {
    fn rows(&self) -> impl Iterator<Item = Vec<usize>> {
        self.shown.iter().map(|&truth| {
            self.shown.iter().map(|&class| self.confusion.count(truth, Some(class))).collect()
        })
    }
}

impl Serialize for Matrix<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

fn as_map<S: Serializer>(
    pairs: &[(&str, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
