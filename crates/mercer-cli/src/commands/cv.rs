use std::io;

use mercer::gram::statistics::sort_down;
use mercer::io::tsv;
use mercer::multiclass::probability;
use mercer::select::{HeldOut, Summary};
use mercer::{Dataset, Result, Validation};
use mercer_args::{Cv, Results};
use serde::Serialize;
use serde_json::{Map, Value};

use super::eval::Report;
use super::figures::{UNASSIGNED, decimals, write_figures};
use super::lineages;
use super::predict::separator;
use crate::log::Log;
use crate::outputs::{Format, Outputs, Tables, Target, summary_formats};
use crate::page::Destination;

pub fn run(args: Cv, log: &Log) -> Result<()> {
    let (source, trainer) = args.fitting.prepare(args.results.metric)?;
    let mut outputs = Outputs::new(source.paths().chain(args.fitting.kernel.files()));
    let output = outputs.open("-o", args.output.as_deref(), summary_formats(args.results.json))?;
    let (predictions, page) = open_results(&args.results, &mut outputs)?;

    let data = source.read(log)?;
    if data.has_lineages() {
        let validation = trainer.cross_validate_lineages(&data, args.confidence.get(), log)?;
        log.clear();
        let draw = || mercer::report::of_lineage_validation(&data, &validation);
        let saved = page.map(|page| page.fill(&mut outputs, draw()?, log)).transpose()?;
        if let Some(file) = predictions {
            outputs.fill(file, |out| lineages::write_held_out(out, &data, &validation))?;
        }
        outputs.fill(output, |out| lineages::write_evaluation(out, &validation.evaluation))?;
        return outputs.commit().map(|()| saved.iter().for_each(|note| log.note(note)));
    }
    args.confidence.refuse()?;
    let validation = trainer.cross_validate(&data, log)?;
    log.clear();
    let setting = validation.formulation().to_string().replace('=', " = ");
    log.note(format_args!("{setting}: {}", headline(&validation)));

    let draw = || mercer::report::of_validation(&data, &validation);
    let saved = page.map(|page| page.fill(&mut outputs, draw(), log)).transpose()?;
    if let Some(file) = predictions {
        outputs.fill(file, |out| write_predictions(out, &data, &validation))?;
    }
    let figures = Figures::new(&validation);
    outputs.fill(output, |out| out.summary(&figures, |out| figures.write_tables(out, log)))?;
    outputs.commit()?;
    saved.iter().for_each(|note| log.note(note));
    Ok(())
}

/// Opens `--predictions` and `--report`.
pub fn open_results(
    args: &Results,
    outputs: &mut Outputs,
) -> Result<(Option<Target>, Option<Destination>)> {
    let predictions =
        outputs.open_if_named("--predictions", args.predictions.as_deref(), Format::TABLES)?;
    let open = |path| Destination::open(outputs, "--report", path, args.page.svg.as_deref());
    Ok((predictions, args.page.report.as_deref().map(open).transpose()?))
}

/// Such as `auroc 0.9312 ± 0.0101`.
pub(super) fn headline(validation: &Validation) -> String {
    let (metric, summary) = (validation.metric(), validation.summary());
    let remark = if validation.threshold().is_some() { " at the threshold" } else { "" };
    let places = decimals(&metric.to_string(), summary.estimate.unwrap_or(0.0));
    match (summary.estimate, spread(summary)) {
        (Some(value), Some(sd)) => format!("{metric} {value:.places$} ± {sd:.places$}{remark}"),
        (Some(value), None) => format!("{metric} {value:.places$}{remark}"),
        (None, _) if validation.formulation().task().is_regression() => {
            format!("{metric} is undefined, as the values or their predictions are all equal")
        }
        (None, _) => format!("{metric} is undefined, as the held-out records lack a class"),
    }
}

/// The standard deviation over the folds, unless the estimate is the pooled figure.
pub(super) fn spread(summary: &Summary) -> Option<f64> {
    summary.spread.filter(|_| summary.estimate == summary.mean)
}

/// What `eval` reports, with the folds' means in place of its figures.
#[derive(Serialize)]
pub(super) struct Figures<'a> {
    #[serde(skip)]
    pub validation: &'a Validation,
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

    fn write_tables(&self, mut table: Tables, log: &Log) -> io::Result<()> {
        table.row(["metric", "mean", "spread", "pooled"])?;
        for (metric, summary) in self.validation.summaries() {
            let name = metric.to_string();
            let figures = [summary.estimate, spread(summary), summary.pooled];
            write_figures(table.text(&name)?, &name, figures)?;
            table.end_row()?;
        }
        self.report.write_classes(&mut table, log)
    }
}

/// Each time that a record was held out, in the order of the records: its place, its fold, the
/// places of its predicted labels, and its score.
pub fn held_out_rows(validation: &Validation) -> Vec<(usize, usize, Vec<usize>, f64)> {
    let is_regression = validation.formulation().task().is_regression();
    let mut rows = Vec::new();
    for HeldOut { record, fold, score, scores, mut predicted, decision_values, .. } in
        validation.out_of_fold().predictions()
    {
        if is_regression {
            // Each column of numbers gets a row, which names it as a row of classes does its label.
            rows.extend((0..).zip(decision_values).map(|(at, &own)| (record, fold, vec![at], own)));
        } else {
            sort_down(&mut predicted, |&class| scores[class]);
            rows.push((record, fold, predicted, score));
        }
    }
    rows.sort_by_key(|&(record, ..)| record);
    rows
}

/// A table of those rows.
pub fn write_predictions(out: &mut Target, data: &Dataset, validation: &Validation) -> Result<()> {
    let (labels, folds) = (validation.labels(), validation.folds());
    let classes = labels.classes();
    let between = separator(classes);
    let is_regression = validation.formulation().task().is_regression();
    let (ids, per_repeat) = (Vec::from_iter(data.ids()), folds.per_repeat());
    let (is_repeated, is_calibrated) = (folds.count() > per_repeat, validation.has_probabilities());
    let more = [is_calibrated.then_some("probability"), Some("truth"), Some("fold")];
    let more = more.into_iter().flatten().chain(is_repeated.then_some("repeat"));
    let first: &[_] = match (is_regression, classes) {
        (true, []) => &["id", "value"],
        (true, _) => &["id", "target", "value"],
        (false, _) => &["id", "label", "score"],
    };
    let mut table = out.table(first.iter().copied().chain(more));
    let write_label = |table: &mut tsv::Writer<_>, places: &[usize]| {
        let names = Vec::from_iter(places.iter().map(|&at| classes[at].as_str()));
        match labels.is_multi_label() {
            true => table.list(&names, between).map(drop),
            false => table.text(names.first().unwrap_or(&UNASSIGNED)).map(drop),
        }
    };
    for (record, fold, predicted, score) in held_out_rows(validation) {
        table.text(ids[record])?;
        if !classes.is_empty() {
            write_label(&mut table, &predicted)?;
        }
        table.number(score)?;
        if is_calibrated {
            table.number(probability(score))?;
        }
        match predicted.first().and_then(|&at| labels.targets().columns().nth(at)) {
            Some(values) => table.number(values[record]).map(drop)?,
            None => write_label(&mut table, labels.of(record))?,
        }
        table.number((fold % per_repeat + 1) as f64)?;
        if is_repeated {
            table.number((fold / per_repeat + 1) as f64)?;
        }
        table.end_row()?;
    }
    Ok(table.finish().map(drop)?)
}
