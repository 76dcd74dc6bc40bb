use std::collections::{BTreeMap, BTreeSet};
use std::io;

use mercer::gram::statistics::sort_down;
use mercer::select::{Point, Trial, Value};
use mercer::{Formulation, Result, Tuned, Tuner};
use mercer_args::{Tune, spell};
use serde::Serialize;
use serde_json::Map;

use super::cv::{Figures, headline, open_results, spread, write_predictions};
use super::figures::write_figures;
use crate::log::Log;
use crate::outputs::{Format, Outputs, Tables, summary_formats};

pub fn run(args: Tune, log: &Log) -> Result<()> {
    let (source, trainer) = args.fitting.prepare(args.results.metric)?;
    let others = args.fitting.kernel.kernel.iter().skip(1).cloned();
    let tuner = others.fold(Tuner::new(trainer), Tuner::kernel).nested(args.search.nested);
    let tuner = args.search.grid.iter().cloned().fold(tuner, Tuner::grid);
    let tuner = args.search.random.iter().fold(tuner, |tuner, points| tuner.random(points.get()));
    tuner.check()?;
    let mut outputs = Outputs::new(source.paths().chain(args.fitting.kernel.files()));
    let formats = summary_formats(args.results.json);
    let screen = outputs.open("-o", None, formats)?;
    // Under a table's name, -o takes the trials and no model.
    let either = [&[Format::Model], formats].concat();
    let (output, model_file) = match outputs.open_if_named("-o", args.output.as_deref(), &either)? {
        Some(file) if file.format != Format::Model => (file, None),
        file => (screen, file),
    };
    let (predictions, page) = open_results(&args.results, &mut outputs)?;

    let data = source.read(log)?;
    let tuned = tuner.search(&data, log)?;
    let report = Report::new(&tuned);
    log.note(format_args!("best: {}: {}", tuned.trainer().options(), headline(tuned.validation())));
    if let Some(nested) = tuned.nested() {
        log.note(format_args!("nested cross-validation: {}", headline(nested)));
    }
    let model = model_file.is_some().then(|| tuned.fit(log)).transpose()?;
    let mut saved = vec![match model.as_ref().zip(model_file) {
        Some((model, file)) => super::train::fill(&mut outputs, file, model)?,
        None if output.is_stdout() => "-o MODEL would train the winner and save it".into(),
        None => format!("saved the trials in {}; -o NAME.model would save a model", output.name()),
    }];
    if let Some(file) = predictions {
        let validation = tuned.nested().unwrap_or(tuned.validation());
        outputs.fill(file, |out| write_predictions(out, &data, validation))?;
    }
    if let Some(page) = page {
        let drawn = mercer::report::of_search(&data, &tuned, model.as_ref(), log)?;
        saved.push(page.fill(&mut outputs, drawn, log)?);
    }
    log.clear();
    outputs.fill(output, |out| out.summary(&report, |out| report.write_tables(out)))?;
    outputs.commit()?;
    saved.iter().for_each(|note| log.note(note));
    Ok(())
}

#[derive(Serialize)]
pub(super) struct Report<'a> {
    metric: String,
    best: Row,
    /// The winner, and then the best first.
    trials: Vec<Row>,
    validation: Figures<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nested: Option<Nested<'a>>,
}

#[derive(Serialize)]
struct Nested<'a> {
    winners: Vec<Setting>,
    #[serde(flatten)]
    figures: Figures<'a>,
}

#[derive(Serialize)]
struct Setting {
    kernel: String,
    #[serde(skip)]
    formulation: Formulation,
    #[serde(flatten)]
    parameters: Map<String, serde_json::Value>,
    /// The keys that varied.
    values: Map<String, serde_json::Value>,
    /// Those of them that the kernel does not show.
    #[serde(skip)]
    others: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    setting: Setting,
    mean: Option<f64>,
    spread: Option<f64>,
    converged: bool,
    /// Whether it is what `train` would choose.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    start: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Setting {
    fn new(tuned: &Tuned<'_>, point: &Point) -> Self {
        let json = |value: &Value| value.number().map_or(value.to_string().into(), Into::into);
        let values = point.candidate.values.iter().map(|(key, value)| (key.clone(), json(value)));
        let (kernel, formulation) = (tuned.kernel_at(point).to_string(), point.formulation);
        let own = formulation.parameters().map(|(name, value)| (name.to_lowercase(), value.into()));
        let others = tuned.others_at(point).map(|(key, value)| (key.to_owned(), value)).collect();
        Self { kernel, formulation, parameters: own.collect(), values: values.collect(), others }
    }
}

impl<'a> Report<'a> {
    pub fn new(tuned: &'a Tuned<'_>) -> Self {
        let row = |trial: &Trial| Row {
            setting: Setting::new(tuned, &trial.point),
            mean: trial.estimate(),
            spread: trial.outcome.as_ref().ok().and_then(spread),
            converged: trial.converged,
            start: tuned.tuning().start().is_some_and(|start| start.point == trial.point),
            error: trial.outcome.as_ref().err().map(spell),
        };
        let (best, mut trials) = (tuned.tuning().best(), Vec::from_iter(tuned.tuning().trials()));
        let rank = |trial: &&Trial| match trial.point == best.point {
            true => f64::INFINITY,
            false => trial.merit().unwrap_or(f64::NEG_INFINITY),
        };
        sort_down(&mut trials, rank);
        Self {
            metric: tuned.tuning().metric().to_string(),
            best: row(best),
            trials: trials.into_iter().map(row).collect(),
            validation: Figures::new(tuned.validation()),
            nested: tuned.nested().map(|nested| Nested {
                winners: tuned.nested_winners().iter().map(|p| Setting::new(tuned, p)).collect(),
                figures: Figures::new(nested),
            }),
        }
    }

    fn write_tables(&self, mut table: Tables) -> io::Result<()> {
        let others = self.trials.iter().flat_map(|row| row.setting.others.keys());
        let others = BTreeSet::from_iter(others.map(String::as_str));
        let figures = [self.metric.as_str(), "spread", "note"];
        let parameters = self.best.setting.formulation.parameters().map(|(name, _)| name);
        table.row(["kernel"].into_iter().chain(parameters).chain(others.clone()).chain(figures))?;
        for (place, row) in self.trials.iter().enumerate() {
            table.text(&row.setting.kernel)?;
            for (_, value) in row.setting.formulation.parameters() {
                table.number(value)?;
            }
            for &key in &others {
                table.text(row.setting.others.get(key).map_or("default", String::as_str))?;
            }
            write_figures(&mut table, &self.metric, [row.mean, row.spread])?;
            let note = match (&row.error, place, row.converged) {
                (Some(error), ..) => &format!("failed: {error}"),
                (_, 0, true) => "best",
                (_, 0, false) => "best, but not converged",
                (_, _, false) => "not converged",
                _ if row.start => "train's choice",
                _ => "",
            };
            table.text(note)?.end_row()?;
        }
        let Some(nested) = &self.nested else { return Ok(()) };
        table.end_row()?;
        table.row(["nested", "mean", "spread"])?;
        let summary = nested.figures.validation.summary();
        let figures = [summary.estimate, spread(summary)];
        write_figures(table.text(&self.metric)?, &self.metric, figures)?;
        table.end_row()
    }
}
