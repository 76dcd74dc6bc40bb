//! A model's answer for each labelled record, beside the truth.

use mercer_gram::Monitor;

use crate::evaluation::{Outcomes, with_unseen};
use crate::{Dataset, Error, Evaluation, Model, Predictions, Result, Source};

/// An [`Evaluation`] together with the records and the predictions that it counts.
#[derive(Debug)]
#[non_exhaustive]
pub struct Review<'a> {
    /// The records, with their classes as the input spells them.
    pub data: Dataset,
    /// What the model says of each.
    pub predictions: Predictions<'a>,
    /// The figures.
    pub evaluation: Evaluation,
    pub(crate) model: &'a Model,
    /// The evaluation's place for each class of the input.
    places: Vec<usize>,
}

impl Model {
    /// Reads labelled files into memory, and predicts and judges their records.
    pub fn review(&self, source: &Source, monitor: &dyn Monitor) -> Result<Review<'_>> {
        let data = source.clone().for_model(self).read_labelled(true, monitor)?;
        let labels = data.labels().ok_or_else(|| Error::usage("the records have no classes"))?;
        let predictions = self.classifier()?.predict(&data, monitor)?;
        let mut outcomes = Outcomes::default();
        outcomes.add(&predictions);
        let evaluation = outcomes.judge(labels, self, self.threshold(), monitor)?;
        let places = with_unseen(&self.places_of(labels)?, self.classes.len()).collect();
        Ok(Review { data, predictions, evaluation, model: self, places })
    }
}

impl Review<'_> {
    /// For each record, its true class or labels, as places in [`Evaluation::classes`].
    pub fn truths(&self) -> impl Iterator<Item = Vec<usize>> {
        let sets = self.data.labels().into_iter().flat_map(|labels| labels.iter());
        sets.map(|own| own.iter().map(|&class| self.places[class]).collect())
    }
}
