//! `mercer cv`.

use std::io::{self, Write};

use mercer::io::tsv;
use mercer::multiclass::probability;
use mercer::select::{HeldOut, Summary};
use mercer::{Dataset, Result, Validation};
use serde::Serialize;
use serde_json::{Map, Value};

use super::eval::Report;
use super::predict::{UNASSIGNED, separator};
use crate::args::{Cv, Results};
use crate::log::Log;
use crate::outputs::{Format, Outputs, Target, summary_formats};
use crate::pages::{self, Destination};

pub fn run(args: Cv, log: &Log) -> Result<()> {
    let (source, trainer) = args.fitting.prepare(args.results.metric)?;
    let mut outputs = Outputs::new(source.paths().chain(args.fitting.kernel.files()));
    let output = outputs.open("-o", args.output.as_deref(), summary_formats(args.results.json))?;
    let (predictions, page) = args.results.open(&mut outputs)?;

    let data = source.read(log)?;
    let validation = trainer.cross_validate(&data, log)?;
    log.clear();
    let setting = validation.formulation().to_string().replace('=', " = ");
    log.note(format_args!("{setting}: {}", headline(&validation)));

    let mut saved = Vec::new();
    if let Some(page) = page {
        saved.push(page.fill(&mut outputs, pages::of_validation(&data, &validation), log)?);
    }
    if let Some(file) = predictions {
        outputs.fill(file, |out| write_predictions(out, &data, &validation))?;
    }
    let figures = Figures::new(&validation);
    outputs.fill(output, |out| out.summary(&figures, |out| figures.write_tables(out, log)))?;
    outputs.commit()?;
    saved.iter().for_each(|note| log.note(note));
    Ok(())
}

impl Results {
    /// Opens `--predictions` and `--report`.
    pub(super) fn open(
        &self,
        outputs: &mut Outputs,
    ) -> Result<(Option<Target>, Option<Destination>)> {
        let predictions =
            outputs.open_if_named("--predictions", self.predictions.as_deref(), Format::TABLES)?;
        let open = |path| Destination::open(outputs, "--report", path, self.page.svg.as_deref());
        Ok((predictions, self.page.report.as_deref().map(open).transpose()?))
    }
}

/// Such as `auroc 0.9312 ± 0.0101`.
pub(super) fn headline(validation: &Validation) -> String {
    let (metric, summary) = (validation.metric(), validation.summary());
    let remark = if validation.threshold().is_some() { " at the threshold" } else { "" };
    let places = decimals(&metric.to_string(), summary.estimate.unwrap_or(0.0));
    match (summary.estimate, spread(summary)) {
        (Some(value), Some(spread)) => {
            format!("{metric} {value:.places$} ± {spread:.places$}{remark}")
        }
        (Some(value), None) => format!("{metric} {value:.places$}{remark}"),
        (None, _) if validation.classes().is_empty() => {
            format!("{metric} is undefined, as the values or their predictions are all equal")
        }
        (None, _) => format!("{metric} is undefined, as the held-out records lack a class"),
    }
}

/// A pooled figure has none.
pub(super) fn spread(summary: &Summary) -> Option<f64> {
    summary.spread.filter(|_| summary.estimate == summary.mean)
}

/// What `eval` reports, with the folds' means in place of its figures.
#[derive(Serialize)]
pub(super) struct Figures<'a> {
    #[serde(skip)]
    validation: &'a Validation,
    metric: String,
    folds: usize,
    repeats: usize,
    converged: bool,
    #[serde(flatten)]
    means: Map<String, Value>,
    spread: Map<String, Value>,
    pooled: Map<String, Value>,
    per_fold: Map<String, Value>,
    #[serde(flatten)]
    report: Report<'a>,
}

impl<'a> Figures<'a> {
    pub fn new(validation: &'a Validation) -> Self {
        let each = |part: fn(&Summary) -> Value| {
            let defined = validation.summaries().iter().filter(|(_, s)| s.estimate.is_some());
            defined.map(|(metric, summary)| (metric.to_string(), part(summary))).collect()
        };
        let folds = validation.folds();
        let repeats = folds.count() / folds.per_repeat();
        let mut report = Report::new(validation.evaluation());
        report.metrics.clear();
        report.records /= repeats;
        Self {
            validation,
            metric: validation.metric().to_string(),
            folds: folds.per_repeat(),
            repeats,
            converged: validation.out_of_fold().converged(),
            means: each(|summary| summary.estimate.into()),
            spread: each(|summary| spread(summary).into()),
            pooled: each(|summary| summary.pooled.into()),
            per_fold: each(|summary| summary.folds.clone().into()),
            report,
        }
    }

    fn write_tables(&self, out: impl Write, log: &Log) -> io::Result<()> {
        let mut table = tsv::Writer::new(out);
        table.row(["metric", "mean", "spread", "pooled"])?;
        for (metric, summary) in self.validation.summaries() {
            let name = metric.to_string();
            write_figures(
                table.text(&name)?,
                &name,
                [summary.estimate, spread(summary), summary.pooled],
            )?;
            table.end_row()?;
        }
        self.report.write_classes(&mut table, log)
    }
}

/// Four, or more for an error, which is in the values' units and may be small.
pub(super) fn decimals(metric: &str, value: f64) -> usize {
    match metric {
        "rmse" | "mae" if value > 0.0 => (3.0 - value.log10().floor()).max(4.0) as usize,
        _ => 4,
    }
}

pub(super) fn write_shares(
    table: &mut tsv::Writer<impl Write>,
    shares: impl IntoIterator<Item = Option<f64>>,
) -> io::Result<()> {
    write_figures(table, "", shares)
}

/// All with the decimals that the first needs.
pub(super) fn write_figures(
    table: &mut tsv::Writer<impl Write>,
    metric: &str,
    figures: impl IntoIterator<Item = Option<f64>>,
) -> io::Result<()> {
    let mut places = None;
    for figure in figures {
        match figure {
            Some(figure) => {
                table.rounded(figure, *places.get_or_insert(decimals(metric, figure)))?
            }
            None => table.text("NA")?,
        };
    }
    Ok(())
}

/// A row for each time that a record was held out, in the order of the records.
pub(super) fn write_predictions(
    out: &mut Target,
    data: &Dataset,
    validation: &Validation,
) -> Result<()> {
    let (labels, folds) = (validation.labels(), validation.folds());
    let classes = labels.classes();
    let between = separator(classes);
    let row = |HeldOut { record, fold, score, scores, mut predicted, .. }| {
        predicted.sort_by(|&a, &b| f64::total_cmp(&scores[b], &scores[a]));
        (record, fold, predicted, score)
    };
    let mut rows: Vec<_> = validation.out_of_fold().predictions().map(row).collect();
    rows.sort_by_key(|&(record, ..)| record);

    let (ids, per_repeat) = (Vec::from_iter(data.ids()), folds.per_repeat());
    let (is_repeated, is_calibrated) = (folds.count() > per_repeat, validation.has_probabilities());
    let more = [is_calibrated.then_some("probability"), Some("truth"), Some("fold")];
    let more = more.into_iter().flatten().chain(is_repeated.then_some("repeat"));
    let is_regression = validation.formulation().task().is_regression();
    let first = if is_regression { &["id", "value"][..] } else { &["id", "label", "score"] };
    let mut table = out.table(first.iter().copied().chain(more));
    let write_label = |table: &mut tsv::Writer<_>, places: &[usize]| {
        let names = Vec::from_iter(places.iter().map(|&at| classes[at].as_str()));
        let written = match names[..] {
            _ if labels.is_multi_label() => table.list(&names, between),
            [name] if is_regression && let Ok(value) = name.parse() => table.number(value),
            _ => table.text(names.first().unwrap_or(&UNASSIGNED)),
        };
        written.map(drop)
    };
    for (record, fold, predicted, score) in rows {
        table.text(ids[record])?;
        if !is_regression {
            write_label(&mut table, &predicted)?;
        }
        table.number(score)?;
        if is_calibrated {
            table.number(probability(score))?;
        }
        write_label(&mut table, labels.of(record))?;
        table.number((fold % per_repeat + 1) as f64)?;
        if is_repeated {
            table.number((fold / per_repeat + 1) as f64)?;
        }
        table.end_row()?;
    }
    Ok(table.finish().map(drop)?)
}
