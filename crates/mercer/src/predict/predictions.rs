//! What a model says of some records.

use mercer_multiclass::{Decision, probability};

use crate::{Dataset, Model, Result};

/// A [`Prediction`] for each record of a [`Dataset`].
#[derive(Clone, Debug)]
pub struct Predictions<'a> {
    model: &'a Model,
    threshold: Option<f64>,
    decisions: Vec<Decision>,
    scores: Vec<f64>,
}

/// What a model says of one record.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction<'a> {
    /// The class, or `None` if there are more than two and none reaches the threshold. In a
    /// multi-label model, the first of [`labels`](Self::labels).
    pub label: Option<&'a str>,
    /// The place of that class in [`Model::classes`].
    pub class: Option<usize>,
    /// With two classes, the decision value, which is above zero for the positive class. With more,
    /// the best class's score: its decision value in one-vs-rest, and its votes in one-vs-one.
    /// In a model with probabilities, every score is log-odds instead.
    pub score: f64,
    /// What that score comes to, in a model with probabilities: the probability of the positive
    /// class of two, or of the best of more.
    pub probability: Option<f64>,
    /// The next best class. In a multi-label model, the best label that is not given, if any.
    pub runner_up: Option<&'a str>,
    /// How far the runner-up's score is behind.
    pub margin: f64,
    /// The score of each of [`Model::classes`].
    pub scores: &'a [f64],
    classes: &'a [String],
    /// In a multi-label model, the score above which a label is given.
    cut: Option<f64>,
}

impl<'a> Prediction<'a> {
    /// The places in [`Model::classes`] of all the labels that the record gets, the best first.
    pub fn places(&self) -> Vec<usize> {
        let Some(cut) = self.cut else { return self.class.into_iter().collect() };
        let mut places: Vec<_> = (0..self.scores.len()).filter(|&c| self.scores[c] > cut).collect();
        places.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
        places
    }

    /// The classes to explain: the `only` one, or else those that the record gets, or else the best
    /// by `scores`.
    pub(crate) fn to_explain(self, only: Option<usize>, scores: &[f64]) -> Vec<usize> {
        let classes = only.map_or_else(|| self.places(), |only| vec![only]);
        let best = || (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        if classes.is_empty() { Vec::from_iter(best()) } else { classes }
    }

    /// All the labels that the record gets, the best first.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let classes = self.classes;
        self.places().into_iter().map(|class| classes[class].as_str())
    }
}

impl<'a> Predictions<'a> {
    pub(crate) fn new(model: &'a Model, threshold: Option<f64>) -> Self {
        let threshold = threshold.or(model.threshold());
        Self { model, threshold, decisions: Vec::new(), scores: Vec::new() }
    }

    /// Takes the decision values of the next records of `data`.
    pub(crate) fn extend(&mut self, values: &[f64], data: &Dataset) -> Result<()> {
        for values in values.chunks(self.model.rule.outputs()) {
            check_finite(values, data, self.decisions.len())?;
            self.push(values)?;
        }
        Ok(())
    }

    /// Takes one record's decision values, which must be finite.
    pub(crate) fn push(&mut self, values: &[f64]) -> Result<()> {
        let (rule, start) = (self.model.rule, self.scores.len());
        self.scores.resize(start + rule.classes(), 0.0);
        self.decisions.push(match self.model.calibration() {
            Some(calibration) => calibration.decide(values, &mut self.scores[start..])?,
            None => rule.decide(values, &mut self.scores[start..])?,
        });
        Ok(())
    }

    /// The predictions, in the order of the records.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Prediction<'_>> {
        let classes = self.model.classes();
        let cut = self.model.is_multi_label().then(|| self.threshold.unwrap_or(0.0));
        let name = |class: Option<usize>| class.map(|class| classes[class].as_str());
        let records = self.decisions.iter().zip(self.scores.chunks(classes.len()));
        records.map(move |(decision, scores)| {
            let Decision { best, score, runner_up, .. } = *decision;
            let (class, score, runner_up) = match (scores, cut) {
                (_, Some(cut)) => {
                    let refused = (0..scores.len()).rev().filter(|&class| scores[class] <= cut);
                    let next = refused.max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
                    ((score > cut).then_some(best), score, next)
                }
                (&[_, value], None) => {
                    let class = usize::from(value > self.threshold.unwrap_or(0.0));
                    (Some(class), value, Some(1 - class))
                }
                _ => {
                    let class = self.threshold.is_none_or(|t| score >= t).then_some(best);
                    (class, score, Some(runner_up))
                }
            };
            let margin = runner_up.map_or(0.0, |next| scores[class.unwrap_or(best)] - scores[next]);
            let (label, runner_up) = (name(class), name(runner_up));
            let probability = self.model.calibration().map(|_| probability(score));
            Prediction { label, class, score, probability, runner_up, margin, scores, classes, cut }
        })
    }
}

pub(super) fn check_finite(values: &[f64], data: &Dataset, record: usize) -> Result<()> {
    if values.iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(data.error(record, "has no finite score, as the kernel overflows; scale the data").into())
}
