//! What a search tried.

use std::collections::BTreeMap;

use mercer_gram::statistics::sort_down;
use mercer_report::{Axis, Chart, HeatMap, Plot, Section, Table};
use mercer_select::{Point, Trial, Value};

use super::figures::{metric_name, number};
use crate::Tuned;
use crate::selection::WEIGHTING;

pub fn section(tuned: &Tuned<'_>) -> Section {
    let (tuning, kernels) = (tuned.tuning(), tuned.kernels());
    let metric = metric_name(tuning.metric());
    let guide = "Each setting was cross-validated on the same folds. A broad plateau around the \
                 best means that the choice matters little, as do differences within the spread.";
    let rule =
        " What `train` would choose wins, unless another setting is better by more than that.";
    let guide = format!("{guide}{}", tuning.start().map_or("", |_| rule));
    let mut section = Section::new("The search", guide);
    let best = tuning.best();
    // C, or what stands for it. A hard margin has nothing that does.
    let Some((main, at_best)) = best.point.formulation.parameters().next() else {
        return section.table(table(tuned, &metric));
    };
    let mut chart =
        Chart::new(format!("{metric} against {main}"), Axis::log(main), Axis::linear(&metric));
    for (kernel, axes) in tuning.axes().enumerate() {
        let is_own = |trial: &&Trial| trial.point.candidate.kernel == kernel;
        let trials: Vec<_> = tuning.trials().iter().filter(is_own).collect();
        let varied: Vec<_> = axes[1..].iter().filter(|axis| axis.values().len() > 1).collect();
        for axis in &varied {
            let title = format!("{}: {main} and {}", kernels[kernel], axis.name());
            let map = heat_map(HeatMap::new(title, &metric), [&axes[0], axis], &trials, best);
            section = section.plot(match varied.len() {
                1 => map,
                _ => map.note("A cell is the best over the other parameters."),
            });
        }
        // Each kernel's line passes through its own best point.
        let Some(leader) = ranked(trials.iter().copied()).into_iter().next() else { continue };
        let is_on_grid = axes.iter().all(|axis| best.point.get(axis.name()).is_some());
        let leader = if is_own(&best) && is_on_grid { best } else { leader };
        let is_along = |trial: &&&Trial| {
            let mut names = axes[1..].iter().map(|axis| axis.name());
            names.all(|name| trial.point.get(name) == leader.point.get(name))
        };
        let points = trials.iter().filter(is_along).filter_map(|t| {
            Some((t.point.formulation.get(main)?, t.estimate()?, spread(t).unwrap_or(0.0)))
        });
        chart = chart.spread(describe(tuned, &leader.point), points);
    }
    let chart = chart.highlight("best", (at_best, best.estimate().unwrap_or(f64::NAN)));
    let note = "The band is the standard deviation over the folds.";
    section.plot(chart.draw().note(note)).table(table(tuned, &metric))
}

fn heat_map(
    map: HeatMap,
    [c, other]: [&mercer_select::Axis; 2],
    trials: &[&Trial],
    best: &Trial,
) -> Plot {
    let cell = |point: &Point| {
        let place = |axis: &mercer_select::Axis| {
            let own = point.get(axis.name())?;
            axis.values().iter().position(|value| *value == own)
        };
        place(c).zip(place(other))
    };
    let mut cells = BTreeMap::new();
    // The best of a cell's trials comes first.
    for trial in ranked(trials.iter().copied()) {
        if let Some(at) = cell(&trial.point) {
            cells.entry(at).or_insert(trial.estimate());
        }
    }
    let map = map
        .columns(c.name(), c.values().iter().map(short))
        .rows(other.name(), other.values().iter().map(short))
        .cells(cells.into_iter().map(|((column, row), score)| (column, row, score)));
    match cell(&best.point).filter(|_| trials.iter().any(|trial| trial.point == best.point)) {
        Some((column, row)) => map.winner(column, row).draw(),
        None => map.draw(),
    }
}

fn table(tuned: &Tuned<'_>, metric: &str) -> Table {
    let (best, trials) = (tuned.tuning().best(), tuned.tuning().trials());
    let start = tuned.tuning().start().map(|trial| &trial.point);
    let others = ranked(trials.iter().filter(|trial| trial.point != best.point));
    let names = best.point.formulation.parameters().map(|(name, _)| name);
    let headers = ["Kernel"].into_iter().chain(names).chain([metric, "Spread"]);
    let table = Table::new("Every setting, the winner first", headers);
    [best].into_iter().chain(others).fold(table, |table, trial| {
        let figure = |value: Option<f64>| match value {
            Some(value) if tuned.tuning().metric().is_error() && value < 0.1 => number(value),
            Some(value) => format!("{value:.4}"),
            None => "n/a".into(),
        };
        let mut setting = describe(tuned, &trial.point);
        match &trial.outcome {
            Err(cause) => setting += &format!(" (failed: {cause})"),
            Ok(_) if !trial.converged => setting += " (did not converge)",
            Ok(_) if start == Some(&trial.point) => setting += " (as `train` would choose)",
            Ok(_) => {}
        }
        let values = trial.point.formulation.parameters().map(|(_, v)| short(&Value::Number(v)));
        let figures = [trial.estimate(), spread(trial)].map(figure);
        table.row([setting].into_iter().chain(values).chain(figures))
    })
}

/// The best first, and failures last.
fn ranked<'a>(trials: impl Iterator<Item = &'a Trial>) -> Vec<&'a Trial> {
    let mut trials: Vec<_> = trials.collect();
    let key = |trial: &Trial| trial.merit().unwrap_or(f64::NEG_INFINITY);
    sort_down(&mut trials, |trial| key(trial));
    trials
}

fn spread(trial: &Trial) -> Option<f64> {
    trial.outcome.as_ref().ok()?.spread
}

/// All of a point but its formulation.
fn describe(tuned: &Tuned<'_>, point: &Point) -> String {
    let others = tuned.others_at(point).map(|(key, value)| match key {
        WEIGHTING => format!(", {value} class weights"),
        _ => format!(", {key} {value}"),
    });
    tuned.kernel_at(point).to_string() + &String::from_iter(others)
}

fn short(value: &Value) -> String {
    match (value.number(), value.to_string()) {
        (Some(value), text) if text.len() > 6 => number(value),
        (_, text) => text,
    }
}
