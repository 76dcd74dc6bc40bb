//! Metrics of out-of-fold predictions.

use std::ops::Range;

use mercer_multiclass::probability;

use super::OutOfFold;
use crate::{
    Confusion, Error, LabelMetrics, Metric, Ranking, RegressionMetrics, ReliabilityBin, Result,
    Summary, mean, reliability_curve,
};

impl OutOfFold {
    /// A metric in each fold, its mean and spread, and its pooled value.
    pub fn summary(&self, metric: Metric) -> Result<Summary> {
        metric.check(&self.targets)?;
        let in_runs_of = |length: usize| -> Result<Vec<Option<f64>>> {
            self.all()
                .step_by(length)
                .map(|first| self.figure(metric, first..first + length))
                .collect()
        };
        let pooled = mean(in_runs_of(self.per_repeat)?.into_iter().flatten());
        let smallest = self.folds.iter().map(|fold| fold.records.len()).min().unwrap_or(0);
        Ok(Summary::new(in_runs_of(1)?, pooled, smallest))
    }

    /// The confusion matrix of all the folds and repeats. Sets of labels have none.
    pub fn confusion(&self) -> Result<Confusion> {
        self.check_classes("a confusion matrix")?;
        if self.targets.multi_label {
            return Err(Error::parameter("a confusion matrix", "needs one class for each record"));
        }
        self.confusion_of(self.all())
    }

    /// Each label or class against the rest, over all the folds and repeats.
    pub fn label_metrics(&self) -> Result<LabelMetrics> {
        self.check_classes("a figure for each label")?;
        self.label_metrics_of(self.all())
    }

    /// The true and predicted values of all the folds and repeats, if the targets are numbers.
    pub fn regression(&self) -> Result<RegressionMetrics> {
        self.regression_of(self.all())
    }

    /// What a threshold acts on, for [curves](Ranking::roc_curve) and
    /// [`threshold_for_precision`](Ranking::threshold_for_precision):
    ///
    /// | | ranked | positive if |
    /// |---|---|---|
    /// | two classes | each record, by the score of class 1 | it is of class 1 |
    /// | more classes | each record, by its best score | the best class is right |
    /// | sets of labels | each record and label, by its score | the record has the label |
    pub fn ranking(&self) -> Result<Ranking> {
        self.check_classes("a ranking")?;
        Ranking::new(self.claims(self.all()))
    }

    /// How often the probabilities of the things in [`ranking`](Self::ranking) came true. It needs
    /// a calibration.
    pub fn reliability_curve(&self, bins: usize) -> Result<Vec<ReliabilityBin>> {
        if self.folds.iter().any(|fold| fold.calibration.is_none()) {
            return Err(Error::parameter("a reliability curve", "needs calibrated scores"));
        }
        let claims = self.claims(self.all()).into_iter();
        reliability_curve(claims.map(|(holds, score)| (holds, probability(score))), bins)
    }

    fn all(&self) -> Range<usize> {
        0..self.folds.len()
    }

    fn figure(&self, metric: Metric, folds: Range<usize>) -> Result<Option<f64>> {
        if self.targets.multi_label {
            let labels = self.label_metrics_of(folds)?;
            return Ok(match metric {
                Metric::Accuracy => labels.subset_accuracy(),
                Metric::Auroc => labels.macro_average(Ranking::auroc),
                Metric::Auprc => labels.macro_average(Ranking::auprc),
                Metric::Roc50 => labels.macro_average(Ranking::roc50),
                Metric::MacroF1 => labels.macro_f1(),
                Metric::MicroF1 => labels.micro_f1(),
                Metric::BreakEven => labels.break_even(),
                _ => None,
            });
        }
        let confusion = || self.confusion_of(folds.clone());
        let ranking = || Ranking::new(self.claims(folds.clone()));
        Ok(match metric {
            Metric::Accuracy => confusion()?.accuracy(),
            Metric::Mcc => confusion()?.mcc(),
            Metric::BalancedAccuracy => confusion()?.balanced_accuracy(),
            Metric::Auroc => ranking()?.auroc(),
            Metric::Auprc => ranking()?.auprc(),
            Metric::Roc50 => ranking()?.roc50(),
            Metric::MacroF1 => confusion()?.macro_f1(),
            Metric::MicroF1 => confusion()?.micro_f1(),
            Metric::BreakEven => ranking()?.break_even(),
            Metric::Coverage => confusion()?.coverage(),
            Metric::Rmse => self.regression_of(folds)?.rmse(),
            Metric::R2 => self.regression_of(folds)?.r2(),
            Metric::Mae => self.regression_of(folds)?.mae(),
            Metric::Pearson => self.regression_of(folds)?.pearson(),
            Metric::Spearman => self.regression_of(folds)?.spearman(),
        })
    }

    fn regression_of(&self, folds: Range<usize>) -> Result<RegressionMetrics> {
        let refusal = || Error::parameter("a figure of regression", "needs numbers, not classes");
        let truths = self.targets.values.as_ref().ok_or_else(refusal)?;
        let held = folds.flat_map(|fold| self.fold(fold));
        RegressionMetrics::new(held.map(|held| (truths[held.record], held.score)))
    }

    fn confusion_of(&self, folds: Range<usize>) -> Result<Confusion> {
        let (sets, held) = (&self.targets.sets, folds.flat_map(|fold| self.fold(fold)));
        let records = held.map(|held| (sets[held.record][0], held.predicted.first().copied()));
        Confusion::new(self.targets.classes, records)
    }

    fn label_metrics_of(&self, folds: Range<usize>) -> Result<LabelMetrics> {
        let held = folds.flat_map(|fold| self.fold(fold));
        let records = held.map(|held| (&self.targets.sets[held.record], held.scores));
        LabelMetrics::new(self.targets.classes, self.threshold.unwrap_or(0.0), records)
    }

    /// The table of [`ranking`](Self::ranking).
    fn claims(&self, folds: Range<usize>) -> Vec<(bool, f64)> {
        let mut claims = Vec::new();
        for held in folds.flat_map(|fold| self.fold(fold)) {
            let claim = |class: usize| {
                (self.targets.sets[held.record].contains(&class), held.scores[class])
            };
            if self.targets.multi_label {
                claims.extend((0..self.targets.classes).map(claim));
            } else {
                claims.push(claim(if self.rule.classes() == 2 { 1 } else { held.decision.best }));
            }
        }
        claims
    }
}
