//! Labels as numbers, and models that predict them.

use mercer_gram::{Event, Monitor};
use mercer_select::Targets;
use mercer_solver::Formulation;

use crate::form::Form;
use crate::labels::{Naming, number};
use crate::words::{excerpt, records, warn};
use crate::{Classifier, Dataset, Error, Evaluation, Labels, Model, Predictions, Result, Source};

/// What stands for classes in a regression model: the two ways in which a term can move the value.
pub(crate) const DIRECTIONS: [&str; 2] = ["lower", "higher"];
/// A C of 1 can hardly reach targets that have a larger standard deviation.
const WIDE: f64 = 30.0;
/// Labels with fractions are suspect if there are more than the first count, and refused past the second.
const FRACTIONS: (usize, usize) = (10, 200);
/// So many whole numbers are suspect if those at both ends are rare, as in a measurement.
const WHOLE: usize = 15;

/// A regression [`Model`] that is ready to predict.
///
/// ```
/// use mercer::{Dataset, Silent, Task, Trainer};
///
/// let sequences = ["AAAAAAAA", "AAAACCCC", "CCCCCCCC"];
/// let data = Dataset::from_sequences(sequences).with_values([0.0, 1.0, 2.0])?;
/// let trainer = Trainer::new().task(Task::Svr).kernel("spectrum:k=1".parse()?).c(10.0);
/// let model = trainer.fit(&data, &Silent)?;
/// let values = model.regressor()?.predict(&Dataset::from_sequences(["ACACACAC"]), &Silent)?;
/// assert!((values[0] - 1.0).abs() <= 0.101); // within epsilon
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Debug)]
pub struct Regressor<'a>(Classifier<'a>);

impl Model {
    /// Prepares a regression model to predict. That can take as long as scoring thousands of
    /// records, so keep it.
    pub fn regressor(&self) -> Result<Regressor<'_>> {
        if !self.task.is_regression() {
            return Err(Error::usage(
                "the model predicts classes; train with --task svr for values",
            ));
        }
        self.classifier().map(Regressor)
    }
}

impl Regressor<'_> {
    /// The value of each record.
    pub fn predict(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        Ok(values(&self.0.predict(data, monitor)?))
    }

    /// Predicts files of any size in constant memory, and shows each batch of records to `visit`,
    /// in order and with its values.
    pub fn predict_files(
        &self,
        source: &Source,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Dataset, &[f64]) -> Result<()>,
    ) -> Result<()> {
        self.0.predict_files(source, monitor, |data, predictions| visit(data, &values(predictions)))
    }

    /// Compares predictions with the values of records that are in memory.
    pub fn evaluate(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Evaluation> {
        self.0.evaluate(data, monitor)
    }

    /// Compares predictions with the values of the records in files, which it reads in batches.
    pub fn evaluate_files(&self, source: &Source, monitor: &dyn Monitor) -> Result<Evaluation> {
        self.0.evaluate_files(source, monitor)
    }
}

fn values(predictions: &Predictions<'_>) -> Vec<f64> {
    predictions.iter().map(|prediction| prediction.score).collect()
}

impl Dataset {
    /// Gives each record a number as its label, for regression.
    pub fn with_values(self, values: impl IntoIterator<Item = f64>) -> Result<Self> {
        self.with_labels(values.into_iter().map(|value| format!("{value:?}")))
    }
}

impl Labels {
    /// Each record's label as a number, if each has one label and all are numbers.
    pub fn values(&self) -> Option<Vec<f64>> {
        self.numbers().ok()
    }

    /// [`values`](Self::values), or the first record that has none and the rest of a sentence on it.
    pub(crate) fn numbers(&self) -> Result<Vec<f64>, (usize, String)> {
        let numbers = Vec::from_iter(self.classes().iter().map(|class| number(class)));
        let value = |own: &[usize]| match *own {
            [class] => numbers[class].ok_or_else(|| {
                let label = &self.classes()[class];
                let advice = match number(&label.replace(',', ".")) {
                    Some(_) => "write it with a decimal point",
                    None => "give it one, or delete the record",
                };
                format!(
                    "has the label `{}`, but regression needs a number; {advice}",
                    excerpt(label)
                )
            }),
            _ => Err(format!("has {} labels, but regression needs one number", own.len())),
        };
        self.iter().enumerate().map(|(at, own)| value(own).map_err(|why| (at, why))).collect()
    }
}

/// Refuses labels that are the names of files, unless those are numbers.
pub(crate) fn check_given(labels: Option<&Labels>) -> Result<&Labels> {
    let is_given = |labels: &&Labels| match labels.naming {
        Naming::Files | Naming::Sides => labels.values().is_some(),
        Naming::Text | Naming::Numbers => true,
    };
    labels.filter(is_given).ok_or_else(|| {
        Error::usage(
            "regression needs a number for each record; give them with --label-from header, \
             --label-pattern REGEX, --label-column NAME or --labels TABLE",
        )
    })
}

/// The targets of a training set.
pub(crate) fn for_training(
    data: &Dataset,
    is_lenient: bool,
    monitor: &dyn Monitor,
) -> Result<Vec<f64>> {
    let numbers = check_given(data.labels())?.numbers();
    let values = numbers.map_err(|(record, reason)| data.error(record, reason))?;
    let (low, high) = range(&values, data);
    if low > high {
        return Err(Error::data("there is no record with a weight above zero to train on"));
    }
    if low == high && !is_lenient {
        return Err(Error::data(format!("every value is {low}, so there is nothing to learn")));
    }
    if let Some(record) = values.iter().position(|value| value.abs() > 1e100) {
        return Err(data.error(record, "has a value too large to square; scale the values"));
    }
    let deviation = Targets::values(&values)?.deviation().unwrap_or(0.0);
    let (count, deviation) = (records(values.len()), short(deviation, 3));
    let note = format!("{count}, with values from {low} to {high}, standard deviation {deviation}");
    monitor.report(Event::Note(&note))?;
    Ok(values)
}

/// The least and the greatest value of the records that have weight.
fn range(values: &[f64], data: &Dataset) -> (f64, f64) {
    let counts = |&i: &usize| data.weights.as_ref().is_none_or(|weights| weights[i] > 0.0);
    let widen = |(low, high): (f64, f64), i: usize| (low.min(values[i]), high.max(values[i]));
    (0..values.len()).filter(counts).fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// Rounded to so many significant digits.
pub(crate) fn short(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// ε and C are in the targets' units, which the defaults know nothing of.
pub(crate) fn check_scale(
    (formulation, form): (Formulation, &Form),
    (values, data): (&[f64], &Dataset),
    monitor: &dyn Monitor,
) -> Result<()> {
    let (low, high) = range(values, data);
    let deviation = Targets::values(values)?.deviation().unwrap_or(0.0);
    let (size, epsilon) = (short(deviation, 1), formulation.get("epsilon").unwrap_or(0.0));
    let tenth = short(deviation / 10.0, 1);
    if 2.0 * epsilon >= high - low {
        return Err(Error::usage(format!(
            "a constant is within epsilon = {epsilon} of every value, so there is nothing to \
             learn; give a smaller one, such as --epsilon {tenth}"
        )));
    }
    let message = if epsilon > deviation && form.get("epsilon").is_none() {
        format!("epsilon = {epsilon} is wider than the values' spread; try --epsilon {tenth}")
    } else if deviation > WIDE && !form.has_penalty() {
        format!("the default C is small for values that spread so far; try -C {size}")
    } else {
        return Ok(());
    };
    warn(monitor, message + ", or `mercer tune`")
}

/// For what needs classes, such as choosing terms: the tenth of the records that each is in.
pub(crate) fn quantiles(values: &[f64]) -> Result<Labels> {
    let strata = Targets::values(values)?.stratum_of_each().unwrap_or_default();
    Ok(strata.iter().map(usize::to_string).collect())
}

/// Where no task is set, refuses labels that are plainly measurements, and warns of those that may be.
pub(crate) fn suggest(labels: &Labels, monitor: &dyn Monitor) -> Result<()> {
    let Some(values) = labels.values().filter(|_| labels.naming != Naming::Files) else {
        return Ok(());
    };
    let (classes, counts) = (labels.classes(), labels.counts());
    let (count, most) = (counts.len(), counts.iter().copied().max().unwrap_or(0));
    let has_fractions = values.iter().any(|value| value.fract() != 0.0);
    let is_mostly_distinct = 2 * count > values.len();
    let has_tails = count >= WHOLE && 10 * counts[0].max(counts[count - 1]) <= most;
    if count <= 2 || !(is_mostly_distinct || has_tails || (has_fractions && count > FRACTIONS.0)) {
        return Ok(());
    }
    let message = format!(
        "the labels are {count} different numbers, from {} to {}, and look like measurements. To \
         predict a number give --task svr; if they are classes, give --task svc",
        excerpt(&classes[0]),
        excerpt(&classes[count - 1])
    );
    if (has_fractions && count > FRACTIONS.1) || counts.iter().all(|&count| count == 1) {
        return Err(Error::data(message));
    }
    warn(monitor, message)
}
