//! Predicted values against true ones.

use mercer::select::RegressionMetrics;
use mercer::{Model, Review};
use mercer_report::{Axis, Chart, Histogram, Report, Section, Table};

use super::figures::{count, number, share};
use super::outcomes::LISTED;

/// A record's id, its true value and its predicted one.
pub type Estimate<'a> = (&'a str, f64, f64);

pub fn of_review<'a>(review: &'a Review<'_>) -> Option<Vec<Estimate<'a>>> {
    let pairs = review.evaluation.regression()?.pairs();
    Some(review.data.ids().zip(pairs).map(|(id, (truth, value))| (id, truth, value)).collect())
}

pub fn headlines(report: Report, metrics: &RegressionMetrics) -> Report {
    report
        .headline("RMSE", metrics.rmse().map_or("n/a".into(), number))
        .headline("R²", share(metrics.r2()))
        .headline("MAE", metrics.mae().map_or("n/a".into(), number))
        .headline("Pearson", share(metrics.pearson()))
        .headline("Spearman", share(metrics.spearman()))
}

/// `whose` says which records these are.
pub fn section(all: &[Estimate<'_>], whose: &str) -> Section {
    let truths = || all.iter().map(|&(_, truth, _)| truth);
    let low = truths().fold(f64::INFINITY, f64::min);
    let high = truths().fold(f64::NEG_INFINITY, f64::max);
    let axes = (Axis::linear("True value"), Axis::linear("Predicted value"));
    let chart = Chart::new("Predicted against true", axes.0, axes.1)
        .scatter("", all.iter().map(|&(_, truth, value)| (truth, value)))
        .guide("no error", (low, low), (high, high));
    let errors = Histogram::new("Errors", "Predicted minus true value")
        .series("records", all.iter().map(|&(_, truth, value)| value - truth))
        .mark("no error", 0.0);
    let guide = format!(
        "{whose} The nearer the points lie to the dashed line, the better. A cloud that is flatter \
         than the line is usual: what the model cannot explain, it predicts as average."
    );
    let mut worst = all.to_vec();
    worst.sort_by(|a, b| (b.2 - b.1).abs().total_cmp(&(a.2 - a.1).abs()));
    let title = format!("The largest errors of {}", count(all.len()));
    let table = Table::new(title, ["Record", "True", "Predicted", "Error"]);
    let table = worst.into_iter().take(LISTED).fold(table, |table, (id, truth, value)| {
        table.row([id, &number(truth), &number(value), &number(value - truth)])
    });
    Section::new("How close the predictions are", guide)
        .plot(chart.draw())
        .plot(errors.draw())
        .table(table)
}

/// The training records with the most slack, in a model that has no classes to confuse.
pub fn outliers<'a>(model: &Model, suspects: impl Iterator<Item = mercer::Suspect<'a>>) -> Section {
    let (title, column) = match model.task().is_regression() {
        true => ("Furthest outside the tube in training", "Error beyond epsilon"),
        false => ("Least like the others in training", "Score below zero"),
    };
    let table = suspects.take(LISTED).fold(Table::new(title, ["Record", column]), |table, one| {
        table.row([one.id, &number(one.doubt)])
    });
    Section::new("Suspect records", "Training records to check by hand.").table(table)
}
