//! Probabilities from decision values.

mod coupling;
mod platt;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use mercer_gram::check_length;

pub use self::platt::{Platt, probability};
use self::platt::{Record, softplus};
use crate::{Decision, Error, Result, Rule, Strategy};

/// Of several subproblems, one needs this many records on each side for a sigmoid of its own.
const ENOUGH: usize = 10;

/// Turns a sample's decision values into the log-odds of each class or label.
///
/// Each subproblem has a [`Platt`] sigmoid. One-vs-rest scales their probabilities to a sum of 1;
/// one-vs-one couples them (Wu, Lin and Weng 2004); each label of a set stands alone. The log-odds
/// are the scores from which the class is picked, so it is always the most probable one.
///
/// ```
/// use mercer_multiclass::{Calibration, Rule, Strategy, probability};
///
/// // Classes and decision values of records that the model was not trained on.
/// let (labels, values) = ([0, 0, 1, 1], [-1.0, -1.0, 1.0, 1.0]);
/// let calibration = Calibration::fit(Rule::new(Strategy::OneVsRest, 2)?, &labels, &values, None)?;
/// let mut log_odds = [0.0; 2];
/// let decision = calibration.decide(&[1.0], &mut log_odds)?;
/// assert_eq!(decision.best, 1);
/// assert!((probability(decision.score) - 0.75).abs() < 1e-9); // (2 + 1) / (2 + 2)
/// # Ok::<(), mercer_multiclass::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    rule: Rule,
    sigmoids: Vec<Platt>,
}

impl Calibration {
    /// A calibration that was fitted earlier, from its [`rule`](Self::rule) and its
    /// [`sigmoids`](Self::sigmoids).
    pub fn new(rule: Rule, sigmoids: Vec<Platt>) -> Result<Self> {
        check_length("the list of sigmoids", sigmoids.len(), rule.outputs())?;
        Ok(Self { rule, sigmoids })
    }

    /// Fits records that the model was not trained on: a class for each, their decision values end
    /// to end, and perhaps a weight for each.
    ///
    /// A subproblem with fewer than ten records on a side, or whose own sigmoid would not rise,
    /// takes the one fitted to all the subproblems together. So every class gets a probability, or
    /// the result is [`Error::NotRising`].
    pub fn fit(
        rule: Rule,
        labels: &[usize],
        decision_values: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        Self::fit_to(rule, &labels.chunks(1).collect::<Vec<_>>(), decision_values, weights)
    }

    /// [`fit`](Self::fit), for records that each have a set of labels, under
    /// [`Strategy::MultiLabel`].
    pub fn fit_sets(
        rule: Rule,
        sets: &[Vec<usize>],
        decision_values: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        rule.strategy().check_takes_sets()?;
        let sets: Vec<_> = sets.iter().map(Vec::as_slice).collect();
        Self::fit_to(rule, &sets, decision_values, weights)
    }

    fn fit_to(
        rule: Rule,
        sets: &[&[usize]],
        values: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let (count, outputs) = (sets.len(), rule.outputs());
        check_length("the list of decision values", values.len(), count.saturating_mul(outputs))?;
        check_length("the list of weights", weights.map_or(count, <[f64]>::len), count)?;
        let weight = |i: usize| weights.map_or(1.0, |weights| weights[i]);
        for (i, row) in values.chunks(outputs).enumerate() {
            platt::check(i, row, weight(i))?;
        }
        let mut members: HashMap<usize, Vec<usize>> = HashMap::new();
        for (i, set) in sets.iter().enumerate() {
            if let Some(label) = set.iter().find(|&&label| label >= rule.classes()) {
                let reason =
                    format!("has the label {label}, but there are {} classes", rule.classes());
                return Err(mercer_gram::Error::sample(i, reason).into());
            }
            set.iter().for_each(|&label| members.entry(label).or_default().push(i));
        }
        let of = |class| members.get(&class).into_iter().flatten().copied();
        let records = |output: usize| -> Vec<Record> {
            let (negative, positive) = rule.sides(output);
            let samples: Vec<usize> = match negative {
                Some(negative) => of(negative).chain(of(positive)).collect(),
                None => (0..count).collect(),
            };
            let record =
                |i: usize| (sets[i].contains(&positive), values[i * outputs + output], weight(i));
            samples.into_iter().map(record).filter(platt::counts).collect()
        };
        Self::new(rule, fit_sigmoids(outputs, &records)?)
    }

    /// How the classes were split into subproblems.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The sigmoid of each subproblem.
    pub fn sigmoids(&self) -> &[Platt] {
        &self.sigmoids
    }

    /// [`Rule::decide`], with each class's log-odds as its score. [`probability`] turns them into
    /// probabilities.
    pub fn decide(&self, decision_values: &[f64], scores: &mut [f64]) -> Result<Decision> {
        check_length("the list of decision values", decision_values.len(), self.sigmoids.len())?;
        let each = self.sigmoids.iter().zip(decision_values).map(|(s, &value)| s.log_odds(value));
        let logs: Vec<f64> = match self.rule.strategy() {
            Strategy::OneVsRest if self.rule.classes() > 2 => each.map(|z| -softplus(-z)).collect(),
            Strategy::OneVsOne if self.rule.classes() > 2 => {
                let mut shares = vec![0.0; self.rule.classes()];
                coupling::couple(&each.map(probability).collect::<Vec<_>>(), &mut shares);
                shares.into_iter().map(f64::ln).collect()
            }
            _ => return self.rule.decide(&each.collect::<Vec<_>>(), scores),
        };
        let highest = Rule::new(Strategy::OneVsRest, self.rule.classes())?;
        let top = highest.decide(&logs, scores)?;
        highest.decide(&log_odds(logs, top), scores)
    }
}

/// Turns the logarithms of unscaled shares into log-odds: each against the sum of the others.
fn log_odds(logs: Vec<f64>, Decision { best, score, runner_up, .. }: Decision) -> Vec<f64> {
    // The other classes are summed relative to the runner-up, as 1 − p would round to zero.
    let second = logs[runner_up].max(f64::MIN);
    let others = logs.iter().enumerate().filter(|&(class, _)| class != best);
    let rest = second + others.map(|(_, log)| (log - second).exp()).sum::<f64>().ln();
    let total = score + softplus(rest - score);
    let lesser = |log_p: f64| (log_p - (-log_p.exp()).ln_1p()).min(score - rest);
    logs.into_iter()
        .map(|log| if log == score { log - rest } else { lesser(log - total) })
        .collect()
}

/// A sigmoid for each subproblem: its own if it has records enough, or else one fitted to them all.
fn fit_sigmoids(outputs: usize, records: &dyn Fn(usize) -> Vec<Record>) -> Result<Vec<Platt>> {
    if outputs == 1 {
        return Ok(vec![Platt::fit_checked(records(0))?]);
    }
    let own = |records: Vec<Record>| {
        let positives = records.iter().filter(|record| record.0).count();
        let enough = positives.min(records.len() - positives) >= ENOUGH;
        enough.then(|| Platt::fit_checked(records).ok()).flatten()
    };
    let own: Vec<Option<Platt>> = (0..outputs).map(records).map(own).collect();
    if let Some(all) = own.iter().copied().collect() {
        return Ok(all);
    }
    let shared = Platt::fit_checked((0..outputs).flat_map(records).collect());
    let shared = shared.map_err(|_| Error::NotRising)?;
    Ok(own.into_iter().map(|own| own.unwrap_or(shared)).collect())
}
