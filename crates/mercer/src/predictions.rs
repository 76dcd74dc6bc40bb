//! What a model says of some records.

use mercer_multiclass::Decision;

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
    /// The class, or `None` if there are more than two and none reaches the threshold.
    pub label: Option<&'a str>,
    /// The place of that class in [`Model::classes`].
    pub class: Option<usize>,
    /// With two classes, the decision value, which is above zero for the positive class. With more,
    /// the best class's score: its decision value in one-vs-rest, and its votes in one-vs-one.
    pub score: f64,
    /// The next best class.
    pub runner_up: &'a str,
    /// How far the runner-up's score is behind.
    pub margin: f64,
    /// The score of each of [`Model::classes`].
    pub scores: &'a [f64],
}

impl<'a> Predictions<'a> {
    pub(crate) fn new(model: &'a Model, threshold: Option<f64>) -> Self {
        Self { model, threshold, decisions: Vec::new(), scores: Vec::new() }
    }

    /// Takes the decision values of the next records of `data`.
    pub(crate) fn extend(&mut self, values: &[f64], data: &Dataset) -> Result<()> {
        let rule = self.model.rule;
        for values in values.chunks(rule.outputs()) {
            if !values.iter().all(|value| value.is_finite()) {
                let reason = "has no finite score, as the kernel overflows; scale the data";
                return Err(data.error(self.decisions.len(), reason));
            }
            let start = self.scores.len();
            self.scores.resize(start + rule.classes(), 0.0);
            self.decisions.push(rule.decide(values, &mut self.scores[start..])?);
        }
        Ok(())
    }

    /// The predictions, in the order of the records.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Prediction<'_>> {
        let classes = self.model.classes();
        self.decisions.iter().zip(self.scores.chunks(classes.len())).map(|(decision, scores)| {
            let Decision { best, score, runner_up, margin, .. } = *decision;
            let (class, score, runner_up, margin) = match *scores {
                [_, value] => {
                    let class = usize::from(value > self.threshold.unwrap_or(0.0));
                    (Some(class), value, 1 - class, scores[class] - scores[1 - class])
                }
                _ => (
                    self.threshold.is_none_or(|t| score >= t).then_some(best),
                    score,
                    runner_up,
                    margin,
                ),
            };
            let label = class.map(|class| classes[class].as_str());
            Prediction { label, class, score, runner_up: &classes[runner_up], margin, scores }
        })
    }
}
