//! What a search tried.

use std::collections::BTreeMap;

use mercer::Tuned;
use mercer::select::{Point, Trial, Value};
use mercer_report::{Axis, Chart, HeatMap, Plot, Section, Table};

use super::figures::{metric_name, number};

pub fn section(tuned: &Tuned<'_>) -> Section {
    let (tuning, kernels) = (tuned.tuning(), tuned.kernels());
    let metric = metric_name(tuning.metric());
    let guide = "Each setting was cross-validated on the same folds. A broad plateau around the \
                 best means that the choice matters little, as do differences within the spread.";
    let mut section = Section::new("The search", guide);
    let mut chart =
        Chart::new(format!("{metric} against C"), Axis::log("C"), Axis::linear(&metric));
    let best = tuning.best();
    for (kernel, axes) in tuning.axes().enumerate() {
        let is_own = |trial: &&Trial| trial.point.candidate.kernel == kernel;
        let trials: Vec<_> = tuning.trials().iter().filter(is_own).collect();
        let varied: Vec<_> = axes[1..].iter().filter(|axis| axis.values().len() > 1).collect();
        for axis in &varied {
            let title = format!("{}: C and {}", kernels[kernel], axis.name());
            let map = heat_map(HeatMap::new(title, &metric), [&axes[0], axis], &trials, best);
            section = section.plot(match varied.len() {
                1 => map,
                _ => map.note("A cell is the best over the other parameters."),
            });
        }
        // Each kernel's line passes through its own best point.
        let Some(leader) = ranked(trials.iter().copied()).into_iter().next() else { continue };
        let leader = if is_own(&best) { best } else { leader };
        let along = trials.iter().filter(|trial| trial.point.candidate == leader.point.candidate);
        let points =
            along.filter_map(|t| Some((t.point.c, t.estimate()?, spread(t).unwrap_or(0.0))));
        chart = chart.spread(describe(tuned, &leader.point), points);
    }
    let chart = chart.highlight("best", (best.point.c, best.estimate().unwrap_or(f64::NAN)));
    let note = "The band is the standard deviation over the folds.";
    section.plot(chart.draw().note(note)).table(table(tuned, &metric))
}

fn heat_map(
    map: HeatMap,
    [c, other]: [&mercer::select::Axis; 2],
    trials: &[&Trial],
    best: &Trial,
) -> Plot {
    let cell = |point: &Point| {
        let column = c.values().iter().position(|value| value.number() == Some(point.c))?;
        let own = point.candidate.get(other.name())?;
        Some((column, other.values().iter().position(|value| value == own)?))
    };
    let mut cells = BTreeMap::new();
    // The best of a cell's trials comes first.
    for trial in ranked(trials.iter().copied()) {
        if let Some(at) = cell(&trial.point) {
            cells.entry(at).or_insert(trial.estimate());
        }
    }
    let map = map
        .columns("C", c.values().iter().map(short))
        .rows(other.name(), other.values().iter().map(short))
        .cells(cells.into_iter().map(|((column, row), score)| (column, row, score)));
    match cell(&best.point).filter(|_| trials.iter().any(|trial| trial.point == best.point)) {
        Some((column, row)) => map.winner(column, row).draw(),
        None => map.draw(),
    }
}

fn table(tuned: &Tuned<'_>, metric: &str) -> Table {
    let (best, trials) = (tuned.tuning().best(), tuned.tuning().trials());
    let others = ranked(trials.iter().filter(|trial| trial.point != best.point));
    let table = Table::new("Every setting, the best first", ["Kernel", "C", metric, "Spread"]);
    [best].into_iter().chain(others).fold(table, |table, trial| {
        let figure = |value: Option<f64>| value.map_or("n/a".into(), |v| format!("{v:.4}"));
        let mut setting = describe(tuned, &trial.point);
        match &trial.outcome {
            Err(cause) => setting += &format!(" (failed: {cause})"),
            Ok(_) if !trial.converged => setting += " (did not converge)",
            Ok(_) => {}
        }
        let c = short(&Value::Number(trial.point.c));
        table.row([setting, c, figure(trial.estimate()), figure(spread(trial))])
    })
}

/// The best first, and failures last.
fn ranked<'a>(trials: impl Iterator<Item = &'a Trial>) -> Vec<&'a Trial> {
    let mut trials: Vec<_> = trials.collect();
    let key = |trial: &Trial| trial.estimate().unwrap_or(f64::NEG_INFINITY);
    trials.sort_by(|a, b| key(b).total_cmp(&key(a)));
    trials
}

fn spread(trial: &Trial) -> Option<f64> {
    trial.outcome.as_ref().ok()?.spread
}

/// All of a point but its C.
fn describe(tuned: &Tuned<'_>, point: &Point) -> String {
    match point.candidate.get("class_weight") {
        Some(weights) => format!("{}, {weights} class weights", tuned.kernel_at(point)),
        None => tuned.kernel_at(point).to_string(),
    }
}

fn short(value: &Value) -> String {
    match (value.number(), value.to_string()) {
        (Some(value), text) if text.len() > 6 => number(value),
        (_, text) => text,
    }
}
