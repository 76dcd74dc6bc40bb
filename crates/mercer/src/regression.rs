//! Labels as numbers, and models that predict them.

use mercer_gram::{Event, Monitor};
use mercer_io::table::is_quantity;
use mercer_select::Targets;
use mercer_solver::{Formulation, Solver};

use crate::form::Form;
use crate::labels::{Naming, number};
use crate::words::{excerpt, records};
use crate::{Classifier, Dataset, Error, Evaluation, Labels, Model, Predictions, Result, Source};

/// What stands for classes in a regression model: the two ways in which a term can move the value.
pub(crate) const DIRECTIONS: [&str; 2] = ["lower", "higher"];
/// The default ε, in standard deviations of the targets.
pub(crate) const TUBE: f64 = 0.1;
/// Parameters that come from the targets are rounded to so many digits.
pub(crate) const DIGITS: usize = 6;
/// More different numbers than this are measurements if they have fractions, or mostly differ.
const FEW: usize = 10;
/// So many whole numbers are measurements if those at both ends are rare.
const WHOLE: usize = 15;
/// So many are measurements unless they count up in ones, as codes for classes do.
const MANY: usize = 20;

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
    let deviation = Targets::values(&values)?.deviation(data.weights.as_deref()).unwrap_or(0.0);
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

/// The size of a regression's targets. C, ε and the tolerance are in their units.
pub(crate) struct Unit {
    deviation: f64,
    span: f64,
}

impl Unit {
    pub fn new(values: &[f64], targets: &Targets, data: &Dataset) -> Self {
        let ((low, high), deviation) =
            (range(values, data), targets.deviation(data.weights.as_deref()));
        Self { deviation: deviation.filter(|own| own.is_normal()).unwrap_or(1.0), span: high - low }
    }

    /// Gives the parameters that are open the values that LIBSVM's defaults have for standardised
    /// targets, and names them. Beside a given cost, ε stays LIBSVM's unless that would ignore most
    /// of the targets.
    pub fn fill(
        &self,
        mut formulation: Formulation,
        given: &Form,
    ) -> (Formulation, Vec<&'static str>) {
        let is_too_wide = |epsilon: f64| epsilon > self.deviation || 2.0 * epsilon >= self.span;
        let has_open_tube = given.get("epsilon").is_none()
            && formulation
                .get("epsilon")
                .is_some_and(|own| !given.has_penalty() || is_too_wide(own));
        let open = [("C", 1.0, !given.has_penalty()), ("epsilon", TUBE, has_open_tube)];
        let mut names = Vec::new();
        for (name, share, _) in open.into_iter().filter(|&(.., is_open)| is_open) {
            formulation = formulation
                .with(name, short(share * self.deviation, DIGITS))
                .unwrap_or(formulation);
            names.push(name);
        }
        (formulation, names)
    }

    /// The solver's usual tolerance, for standardised targets. The solver itself takes it as a share
    /// of a span that is under 1.
    pub fn tolerance(&self) -> f64 {
        let span = if (1e-100..1.0).contains(&self.span) { self.span } else { 1.0 };
        short(Solver::new().get_tolerance() * self.deviation / span, DIGITS)
    }

    pub fn check(&self, formulation: Formulation) -> Result<()> {
        match formulation.get("epsilon").filter(|epsilon| 2.0 * epsilon >= self.span) {
            None => Ok(()),
            Some(epsilon) => Err(Error::usage(format!(
                "a constant is within epsilon = {epsilon} of every value, so there is nothing to \
                 learn; give a smaller one, such as --epsilon {}",
                short(TUBE * self.deviation, 1)
            ))),
        }
    }
}

/// For what needs classes, such as choosing terms: the tenth of the records that each is in.
pub(crate) fn quantiles(values: &[f64]) -> Result<Labels> {
    let strata = Targets::values(values)?.stratum_of_each().unwrap_or_default();
    Ok(strata.iter().map(usize::to_string).collect())
}

/// Refuses labels that look like measurements. It is for where no task is set.
pub(crate) fn refuse_as_classes(labels: &Labels) -> Result<()> {
    let (classes, counts) = (labels.classes(), labels.counts());
    let (count, most) = (counts.len(), counts.iter().copied().max().unwrap_or(0));
    let is_one_each = labels.naming != Naming::Files && !labels.is_multi_label();
    // Measurements are scarce at their ends, while classes are often gathered in like numbers.
    let is_balanced = counts.iter().all(|&own| own >= FEW.max(most / 2));
    if count <= 2 || !is_one_each || is_balanced || !classes.iter().all(|class| is_quantity(class))
    {
        return Ok(());
    }
    // An amount, a percentage or a date is no whole number here.
    let whole = classes.iter().map(|class| number(class).filter(|value| value.fract() == 0.0));
    let whole: Option<Vec<f64>> = whole.collect();
    let are_codes = whole.iter().flatten().all(|value| value.abs() <= 2.0 * count as f64);
    let has_tails = 10 * counts[0].max(counts[count - 1]) <= most;
    if most == 1
        || (count > FEW && (whole.is_none() || 2 * count > labels.len()))
        || (count >= WHOLE && has_tails)
        || (count >= MANY && !are_codes)
    {
        return Err(Error::data(format!(
            "the labels are {count} different numbers, such as {} and {}, and look like measurements. \
             To predict a number give --task svr; if they are classes, give --task svc",
            excerpt(&classes[0]),
            excerpt(&classes[count - 1])
        )));
    }
    Ok(())
}
