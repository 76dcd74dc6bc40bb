//! The values of one parameter.

use std::ops::RangeInclusive;

use crate::{Error, Result, Value};

/// A parameter's name, and the values to try. They are checked when the search starts.
///
/// ```
/// use mercer_select::Axis;
///
/// let gamma = Axis::numbers("gamma", [0.01, 0.1, 1.0]).grows_by_factor(10.0, 1e-6..=1e3);
/// let length = Axis::numbers("k", [4.0, 5.0, 6.0]).grows_by_step(1.0, 1.0..=12.0);
/// let strands = Axis::choices("strands", ["one", "both"]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Axis {
    name: String,
    pub(super) values: Vec<Value>,
    growth: Option<(Growth, RangeInclusive<f64>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Growth {
    Factor(f64),
    Step(f64),
}

impl Axis {
    /// Numbers, which are sorted. Repeats are dropped.
    pub fn numbers(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let values = values.into_iter().map(Value::Number).collect();
        Self { name: name.into(), values, growth: None }
    }

    /// Choices, of which the earlier wins a tie. Repeats are dropped.
    pub fn choices(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let mut seen = std::collections::HashSet::new();
        let values =
            values.into_iter().map(Into::into).filter(|text: &String| seen.insert(text.clone()));
        Self { name: name.into(), values: values.map(Value::Text).collect(), growth: None }
    }

    /// When the best value is at an end, adds one that is `factor` times further, within `bounds`.
    pub fn grows_by_factor(self, factor: f64, bounds: RangeInclusive<f64>) -> Self {
        Self { growth: Some((Growth::Factor(factor), bounds)), ..self }
    }

    /// When the best value is at an end, adds one that is `step` further, within `bounds`.
    pub fn grows_by_step(self, step: f64, bounds: RangeInclusive<f64>) -> Self {
        Self { growth: Some((Growth::Step(step), bounds)), ..self }
    }

    /// The parameter's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values, with numbers in rising order.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub(super) fn check(&self) -> Result<()> {
        let all = |test: fn(f64) -> bool| {
            self.values.iter().all(|value| value.number().is_some_and(test))
        };
        let reason = match self.growth {
            _ if self.values.is_empty() => "has no values",
            _ if self.values[0].number().is_some() && !all(f64::is_finite) => {
                "must have finite values"
            }
            _ if ["C", "lambda"].contains(&self.name()) && !all(|c| c > 0.0) => {
                "must have numbers above zero"
            }
            _ if self.name == "nu" && !all(|nu| nu > 0.0 && nu <= 1.0) => {
                "must have numbers above zero, up to 1"
            }
            _ if self.name == "epsilon" && !all(|epsilon| epsilon >= 0.0) => {
                "must have numbers, zero or more"
            }
            Some((Growth::Factor(factor), _)) if !(factor > 1.0 && all(|value| value > 0.0)) => {
                "can grow only by a factor above 1, from numbers above zero"
            }
            Some((Growth::Step(step), _)) if !(step > 0.0 && all(f64::is_finite)) => {
                "can grow only by a step above zero, from numbers"
            }
            _ => return Ok(()),
        };
        Err(Error::parameter("the grid", format!("for `{}` {reason}", self.name)))
    }

    pub(super) fn grows(&self) -> bool {
        self.growth.is_some()
    }

    /// If `value` is a number at an end, the one beside it.
    pub(super) fn inside(&self, value: &Value) -> Option<&Value> {
        value.number()?;
        match &self.values[..] {
            [end, next, ..] if end == value => Some(next),
            [.., next, end] if end == value => Some(next),
            _ => None,
        }
    }

    /// The value past the one at an end, if the axis may grow so far.
    pub(super) fn beyond(&self, end: &Value) -> Option<f64> {
        let ((growth, bounds), from) = (self.growth.as_ref()?, end.number()?);
        let next = match (*growth, self.values[0] == *end) {
            (Growth::Factor(factor), true) => from / factor,
            (Growth::Factor(factor), false) => from * factor,
            (Growth::Step(step), true) => from - step,
            (Growth::Step(step), false) => from + step,
        };
        // Twelve digits make 0.3 of 0.1 + 0.2.
        let next: f64 = format!("{next:.11e}").parse().ok()?;
        (bounds.contains(&next) && next != from).then_some(next)
    }

    /// Adds a number at the end where it belongs.
    pub(super) fn push(&mut self, number: f64) {
        let place = self.values.partition_point(|value| value.number() < Some(number));
        self.values.insert(place, Value::Number(number));
    }
}
