//! The trials of a search, and how they are ranked.

use std::sync::Arc;

use super::Axis;
use super::noise::FoldFigures;
use crate::{Metric, OutOfFold, Point, Summary};

/// One point that was cross-validated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// What was tried.
    pub point: Point,
    /// The search's metric, or why a fit failed.
    pub outcome: Result<Summary, Arc<mercer_gram::Error>>,
    /// What [`Search::cut`](crate::Search::cut) took off its decision values.
    pub cut: f64,
    /// Whether every fit reached the solver's tolerance.
    pub converged: bool,
    /// What [`Search::mind_labels`](crate::Search::mind_labels) takes off its figure.
    pub penalty: f64,
    /// The factor from its [estimate](Self::estimate) to its [merit](Self::merit).
    pub(super) scale: f64,
    pub(super) fold_figures: FoldFigures,
    /// With `mind_labels`, the MCC of the predicted classes, or the micro F1 of sets of labels.
    pub(super) labelling: Option<f64>,
}

impl Trial {
    /// The [figure](Summary::estimate) by which it is ranked.
    pub fn estimate(&self) -> Option<f64> {
        self.outcome.as_ref().ok()?.estimate
    }

    /// The estimate on a scale where more is better: an error is negated, and divided by the standard
    /// deviation of the targets.
    pub fn merit(&self) -> Option<f64> {
        Some(self.scale * self.estimate()?)
    }

    /// Whether it is better than `start` by more than the noise of the folds, and labels no worse.
    pub(super) fn clearly_beats(&self, start: &Self) -> bool {
        let gain = self.fold_figures.gain_beyond_noise(&start.fold_figures);
        let is_clear = gain.is_some_and(|gain| gain > self.penalty - start.penalty);
        start.merit().is_none() || (is_clear && self.labelling >= start.labelling)
    }

    /// A better figure wins, then a smaller `C` (or a larger λ or ν), then an earlier kernel.
    pub(super) fn beats(&self, other: Option<&Self>) -> bool {
        // Equal counts that are summed in another order differ in the last bits.
        let key = |trial: &Self| {
            let loss = trial.penalty - trial.merit()?;
            Some(((loss * 1e10).round(), trial.point.closeness(), trial.point.candidate.kernel))
        };
        key(self).is_some_and(|own| other.and_then(key).is_none_or(|other| own < other))
    }
}

/// The trials of a search, and its winner.
#[derive(Clone, Debug)]
pub struct Tuning {
    pub(super) metric: Metric,
    pub(super) axes: Vec<Vec<Axis>>,
    pub(super) trials: Vec<Trial>,
    pub(super) best: usize,
    pub(super) has_start: bool,
    pub(super) out_of_fold: OutOfFold,
}

impl Tuning {
    /// The metric that decided.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The winner. Its figure is optimistic for having been chosen: see
    /// [`OutOfFold::nest`].
    pub fn best(&self) -> &Trial {
        &self.trials[self.best]
    }

    /// The trial of the [starting point](crate::Search::start), if there is one.
    pub fn start(&self) -> Option<&Trial> {
        self.trials.first().filter(|_| self.has_start)
    }

    /// Every trial, in the order in which they were made.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// For each kernel, the axes of the formulation and then its own, as far as they grew.
    pub fn axes(&self) -> impl ExactSizeIterator<Item = &[Axis]> {
        self.axes.iter().map(Vec::as_slice)
    }

    /// The winner's predictions, for other metrics, calibration and a threshold.
    pub fn out_of_fold(&self) -> &OutOfFold {
        &self.out_of_fold
    }
}
