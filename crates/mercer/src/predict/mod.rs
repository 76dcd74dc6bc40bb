//! Scores and labels for new records, and how they compare with the truth.

mod assigner;
mod batches;
mod classifier;
mod evaluation;
mod predictions;

use mercer_gram::setting::TASK;

use self::evaluation::{Outcomes, places_of, with_unseen};
use crate::{Dataset, Error, Model, Monitor, Result, Source};

pub use assigner::Assigner;
pub(crate) use assigner::lineages_of;
pub(crate) use batches::each_batch;
pub use classifier::{Classifier, Regressor};
pub use evaluation::{Evaluation, Review};
pub use predictions::{Prediction, Predictions};

impl Model {
    /// Prepares to predict. That can take as long as scoring thousands of records, so keep it.
    ///
    /// Of a regression model, the scores are the predicted values.
    pub fn classifier(&self) -> Result<Classifier<'_>> {
        Ok(Classifier { model: self, scorer: self.scorer()?, threshold: self.threshold })
    }

    /// Prepares a regression model to predict. That can take as long as scoring thousands of
    /// records, so keep it.
    pub fn regressor(&self) -> Result<Regressor<'_>> {
        if !self.task.is_regression() {
            return Err(Error::usage(format!(
                "the model predicts classes; train with {} for values",
                TASK.to("svr")
            )));
        }
        self.classifier().map(Regressor)
    }

    /// Reads labelled files into memory, and predicts and judges their records.
    pub fn review(&self, source: &Source, monitor: &dyn Monitor) -> Result<Review<'_>> {
        self.review_records(source.clone().for_model(self).read_labelled(monitor)?, monitor)
    }

    /// Predicts and judges labelled records that are in memory.
    pub fn review_records(&self, data: Dataset, monitor: &dyn Monitor) -> Result<Review<'_>> {
        let labels = data.labels().ok_or_else(|| Error::usage("the records have no classes"))?;
        let predictions = self.classifier()?.predict(&data, monitor)?;
        let mut outcomes = Outcomes::new(self, self.threshold);
        outcomes.add(&predictions);
        let evaluation = outcomes.judge(labels, monitor)?;
        let places = with_unseen(&places_of(labels, self)?, self.classes.len()).collect();
        Ok(Review { data, predictions, evaluation, places })
    }
}
