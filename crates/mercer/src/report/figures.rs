//! Numbers and names as a page shows them.

use mercer_gram::statistics::sort_down;
use mercer_select::Metric;

use crate::Model;

/// How many classes get a curve or a plot of their own.
pub const FEATURED: usize = 6;

/// With a comma between thousands.
pub fn count(n: usize) -> String {
    match n {
        ..1000 => n.to_string(),
        _ => format!("{},{:03}", count(n / 1000), n % 1000),
    }
}

pub fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// A metric that is at most 1.
pub fn share(value: Option<f64>) -> String {
    value.map_or("n/a".into(), |value| format!("{value:.3}").replace('-', "−"))
}

/// A metric's value. An error is in the units of the targets.
pub fn figure(metric: Metric, value: Option<f64>) -> String {
    value.filter(|_| metric.is_error()).map_or_else(|| share(value), number)
}

/// With three digits or so, whatever its size.
pub fn number(value: f64) -> String {
    let text = match value.abs() {
        0.0 => "0".to_owned(),
        ..1e-3 | 1e6.. => format!("{value:.2e}"),
        size => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
    };
    text.replace('-', "−")
}

pub fn metric_name(metric: Metric) -> String {
    match metric {
        Metric::Accuracy => "Accuracy",
        Metric::BalancedAccuracy => "Balanced accuracy",
        Metric::R2 => "R²",
        Metric::MacroF1 => "Macro F1",
        Metric::MicroF1 => "Micro F1",
        Metric::BreakEven => "Break-even",
        Metric::Coverage => "Coverage",
        Metric::Pearson => "Pearson",
        Metric::Spearman => "Spearman",
        other => return other.to_string().to_uppercase(),
    }
    .into()
}

/// The places of the [`FEATURED`] largest classes, the largest first.
pub fn largest(sizes: &[usize]) -> Vec<usize> {
    let mut places: Vec<_> = (0..sizes.len()).filter(|&class| sizes[class] > 0).collect();
    sort_down(&mut places, |&class| sizes[class] as f64);
    places.truncate(FEATURED);
    places
}

/// A model's [`largest`] classes, or its first if it does not know their sizes.
pub fn featured(model: &Model) -> Vec<usize> {
    let even = vec![1; model.classes().len()];
    largest(model.training().map_or(&even, |training| &training.class_sizes))
}

/// The classes that get logos of their own. The only score of a model has no name.
pub fn shown_classes(model: &Model) -> Vec<Option<&str>> {
    const MOST_LABELS: usize = 50;
    let name = |class: usize| Some(model.classes()[class].as_str());
    match model.multiclass() {
        _ if model.is_multi_label() => {
            (0..model.classes().len()).take(MOST_LABELS).map(name).collect()
        }
        Some(_) => featured(model).into_iter().map(name).collect(),
        None => vec![None],
    }
}

/// A message of the monitor, begun with a capital and ended with a stop.
pub fn sentence(message: &str) -> String {
    let message = message.replace("\n  ", ". ");
    let mut rest = message.chars();
    let first: String = rest.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}.", rest.as_str().trim_end_matches('.'))
}
