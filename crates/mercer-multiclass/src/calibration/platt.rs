//! A sigmoid from decision values to probabilities.

use crate::error::check_weight;
use crate::{Error, Result};

/// Newton's method takes about ten.
const STEPS: usize = 100;
/// A rise in log-odds over a standard deviation of the values that is only rounding.
const FLAT: f64 = 1e-8;

/// Platt scaling: the log-odds of the positive class are `slope · value + intercept`.
///
/// The slope is above zero, so the probability always rises with the decision value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platt {
    slope: f64,
    intercept: f64,
}

/// The probability that goes with these log-odds.
pub fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// `ln(1 + eˣ)`, without overflow.
pub(super) fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Whether a record is positive, its decision value, and its weight.
pub(super) type Record = (bool, f64, f64);

/// Whether a record has a weight and a finite decision value.
pub(super) fn counts(&(_, value, weight): &Record) -> bool {
    weight > 0.0 && value.is_finite()
}

pub(super) fn check(index: usize, values: &[f64], weight: f64) -> Result<()> {
    if values.iter().any(|value| value.is_nan()) {
        let reason = "has a decision value that is not a number";
        return Err(mercer_gram::Error::sample(index, reason).into());
    }
    check_weight(index, weight)
}

impl Platt {
    /// A sigmoid that was fitted earlier.
    pub fn new(slope: f64, intercept: f64) -> Result<Self> {
        if slope > 0.0 && slope.is_finite() && intercept.is_finite() {
            return Ok(Self { slope, intercept });
        }
        let reason = format!("must rise and be finite, not {slope} · value + {intercept}");
        Err(Error::parameter("a sigmoid", reason))
    }

    /// Fits `(is positive, decision value, weight)` records that the model was not trained on.
    /// A weight of 2 equals a duplicate. Infinite values are left out.
    ///
    /// It minimises the cross-entropy against the targets `(N₊ + 1)/(N₊ + 2)` and `1/(N₋ + 2)`,
    /// which keep the slope finite (Platt 1999), by Newton's method with backtracking (Lin, Lin and
    /// Weng 2007). If the best sigmoid does not rise, the result is [`Error::NotRising`].
    pub fn fit(records: impl IntoIterator<Item = (bool, f64, f64)>) -> Result<Self> {
        let mut records: Vec<Record> = records.into_iter().collect();
        for (index, &(_, value, weight)) in records.iter().enumerate() {
            check(index, &[value], weight)?;
        }
        records.retain(counts);
        Self::fit_checked(records)
    }

    /// The rise in log-odds for each unit of decision value.
    pub fn slope(&self) -> f64 {
        self.slope
    }

    /// The log-odds at a decision value of zero.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// The log-odds of the positive class.
    pub fn log_odds(&self, decision_value: f64) -> f64 {
        self.slope * decision_value + self.intercept
    }

    pub(super) fn fit_checked(mut records: Vec<Record>) -> Result<Self> {
        let mut sides = [0.0; 2];
        records.iter().for_each(|&(positive, _, weight)| sides[usize::from(positive)] += weight);
        if let Some(class) = sides.iter().position(|&weight| weight == 0.0) {
            return Err(Error::EmptyClass { class });
        }
        // On standardised values and weights, the same thresholds suit any scale.
        let total = sides[0] + sides[1];
        records.iter_mut().for_each(|record| record.2 /= total);
        let first = records[0].1;
        let mean = first + records.iter().map(|(_, x, w)| w * (x - first)).sum::<f64>();
        let spread = records.iter().map(|(_, x, w)| w * (x - mean).powi(2)).sum::<f64>().sqrt();
        if !spread.is_normal() {
            return Err(Error::NotRising);
        }
        records.iter_mut().for_each(|record| record.1 = (record.1 - mean) / spread);

        let [slope, intercept] = newton(&records, sides);
        if slope <= FLAT {
            return Err(Error::NotRising);
        }
        Self::new(slope / spread, intercept - slope * mean / spread)
    }
}

/// The slope and intercept of least cross-entropy, given the weights of the two `sides`.
fn newton(records: &[Record], sides: [f64; 2]) -> [f64; 2] {
    let targets = [1.0 / (sides[0] + 2.0), (sides[1] + 1.0) / (sides[1] + 2.0)];
    let terms = |[a, b]: [f64; 2]| {
        records.iter().map(move |&(side, x, w)| (targets[usize::from(side)], x, w, a * x + b))
    };
    let loss = |at| terms(at).map(|(t, _, w, z)| w * (softplus(z) - t * z)).sum::<f64>();

    let mut at = [0.0, ((sides[1] + 1.0) / (sides[0] + 1.0)).ln()];
    let mut present = loss(at);
    for _ in 0..STEPS {
        // A small ridge keeps the Hessian invertible.
        let (mut ga, mut gb, mut haa, mut hab, mut hbb) = (0.0, 0.0, 1e-12, 0.0, 1e-12);
        for (target, x, weight, z) in terms(at) {
            let p = probability(z);
            let (g, h) = (weight * (p - target), weight * p * (1.0 - p));
            (ga, gb) = (ga + g * x, gb + g);
            (haa, hab, hbb) = (haa + h * x * x, hab + h * x, hbb + h);
        }
        let determinant = haa * hbb - hab * hab;
        let step = [(hab * gb - hbb * ga) / determinant, (hab * ga - haa * gb) / determinant];
        let gain = -(ga * step[0] + gb * step[1]);
        let along = |length: f64| [at[0] + length * step[0], at[1] + length * step[1]];
        // The loss cannot show so small a gain, but this near the minimum the whole step is right.
        if gain < 1e-10 * present {
            return along(1.0);
        }
        let found = (0..34).map(|halvings| 0.5_f64.powi(halvings)).find_map(|length| {
            let value = loss(along(length));
            (value < present - 1e-4 * length * gain).then(|| (along(length), value))
        });
        let Some(better) = found else { break };
        (at, present) = better;
    }
    at
}
