//! The targets of a regression, and the parameters that are in their units.

use mercer_data::messages::{excerpt, records, short};
use mercer_gram::setting::EPSILON;
use mercer_gram::statistics::deviation;

use super::formulation::FormulationOptions;
use crate::{Dataset, Error, Formulation, Labels, Loss, Monitor, Result, Solver};

/// The default ε, in standard deviations of the targets.
pub(crate) const TUBE: f64 = 0.1;
/// Parameters that come from the targets are rounded to so many digits.
pub(crate) const DIGITS: usize = 6;
/// The targets of a training set.
pub(crate) fn numbers_of(data: &Dataset, lenient: bool, monitor: &dyn Monitor) -> Result<Labels> {
    let labels = Labels::for_regression(data.labels())?.to_numbers();
    let labels = labels.map_err(|(record, reason)| data.error(record, reason))?;
    if (0..data.len()).all(|record| data.weights().is_some_and(|all| all[record] <= 0.0)) {
        return Err(Error::data("there is no record with a weight above zero to train on"));
    }
    for (column, values) in labels.targets().columns().enumerate() {
        let name = labels
            .classes()
            .get(column)
            .map_or(String::new(), |own| format!(" in `{}`", excerpt(own)));
        let (low, high) = range(values, data);
        if low == high && !lenient {
            return Err(Error::data(format!(
                "every value{name} is {low}, so there is nothing to learn"
            )));
        }
        if let Some(record) = values.iter().position(|value| value.abs() > 1e100) {
            return Err(data
                .error(record, "has a value too large to square; scale the values")
                .into());
        }
        let deviation = short(deviation(values, data.weights()).unwrap_or(0.0), 3);
        monitor.note(&format!(
            "{}, with values{name} from {low} to {high}, standard deviation {deviation}",
            records(values.len())
        ))?;
    }
    Ok(labels)
}

/// The least and the greatest value of the records that have weight.
fn range(values: &[f64], data: &Dataset) -> (f64, f64) {
    let counts = |&i: &usize| data.weights().is_none_or(|weights| weights[i] > 0.0);
    let widen = |(low, high): (f64, f64), i: usize| (low.min(values[i]), high.max(values[i]));
    (0..values.len()).filter(counts).fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The size of a regression's targets. C, ε and the tolerance are in their units.
pub(crate) struct Unit {
    deviation: f64,
    span: f64,
}

impl Unit {
    pub fn new(values: &[f64], data: &Dataset) -> Self {
        let ((low, high), deviation) = (range(values, data), deviation(values, data.weights()));
        Self { deviation: deviation.filter(|own| own.is_normal()).unwrap_or(1.0), span: high - low }
    }

    /// Gives the parameters that are open the values that LIBSVM's defaults have for standardised
    /// targets, and names them. Beside a given cost, ε stays LIBSVM's unless that would ignore most
    /// of the targets.
    pub fn fill(
        &self,
        mut formulation: Formulation,
        given: &FormulationOptions,
    ) -> (Formulation, Vec<&'static str>) {
        let is_too_wide = |epsilon: f64| epsilon > self.deviation || 2.0 * epsilon >= self.span;
        let is_unfit = |epsilon: f64| !given.has_penalty() || is_too_wide(epsilon);
        let has_open_tube =
            given.get("epsilon").is_none() && formulation.get("epsilon").is_some_and(is_unfit);
        // A squared loss is in the units of ‖w‖², so that its C has none.
        let has_open_cost = !given.has_penalty() && formulation.loss() == Loss::Hinge;
        let open = [("C", 1.0, has_open_cost), ("epsilon", TUBE, has_open_tube)];
        let mut names = Vec::new();
        for (name, share, _) in open.into_iter().filter(|&(.., is_open)| is_open) {
            let value = short(share * self.deviation, DIGITS);
            formulation = formulation.with(name, value).unwrap_or(formulation);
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
                 learn; give a smaller one, such as {}",
                EPSILON.to(short(TUBE * self.deviation, 1))
            ))),
        }
    }
}
