//! Metrics of how well scores put positives above negatives.

use crate::{ClassCounts, Error, Result};

/// Records of two classes, sorted by score. The order of the input never matters, even among ties.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// One for each distinct score, from the highest down.
    levels: Vec<Counts>,
    /// The score of each level.
    scores: Vec<f64>,
    total: Counts,
}

// No score is NaN.
impl Eq for Ranking {}

/// A threshold, and what it gave on the records that it was chosen on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// It lies between two scores, so that "above" and "at least" take the same records.
    pub value: f64,
    /// The precision and recall there.
    pub counts: ClassCounts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Counts {
    positives: usize,
    negatives: usize,
}

impl Counts {
    fn of(records: &[(bool, f64)]) -> Self {
        let positives = records.iter().filter(|(positive, _)| *positive).count();
        Self { positives, negatives: records.len() - positives }
    }
}

impl Ranking {
    /// Ranks `(is positive, score)` records, where a higher score speaks for the positive class.
    pub fn new(records: impl IntoIterator<Item = (bool, f64)>) -> Result<Self> {
        let mut records: Vec<_> = records.into_iter().collect();
        if let Some(index) = records.iter().position(|(_, score)| score.is_nan()) {
            return Err(Error::Score { index });
        }
        records.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let ties = records.chunk_by(|a, b| a.1 == b.1);
        let (levels, scores) = ties.map(|tied| (Counts::of(tied), tied[0].1)).unzip();
        Ok(Self { levels, scores, total: Counts::of(&records) })
    }

    /// How the positive class fares if it is given to the records that score above `threshold`.
    pub fn above(&self, threshold: f64) -> ClassCounts {
        let taken = self.scores.partition_point(|&score| score > threshold);
        let last = self.descend().take(taken).last().map(|(_, counts)| counts);
        last.unwrap_or(ClassCounts { support: self.total.positives, ..ClassCounts::default() })
    }

    /// The area under the ROC curve: the chance that a positive scores above a negative, with a tie
    /// counting half. `None` unless both classes occur.
    pub fn auroc(&self) -> Option<f64> {
        self.roc_area(self.total.negatives)
    }

    /// Whether the AUROC is one that a random order would reach less than once in twenty.
    pub(crate) fn beats_chance(&self) -> bool {
        let (positives, negatives) = (self.total.positives as f64, self.total.negatives as f64);
        let error = ((positives + negatives + 1.0) / (12.0 * positives * negatives)).sqrt();
        self.auroc().is_some_and(|area| area > 0.5 + 1.645 * error)
    }

    /// The area under the ROC curve up to 50 false positives, scaled to 1 (Gribskov and Robinson
    /// 1996): the mean, over the 50 best-scoring negatives, of the share of positives above each.
    ///
    /// With 50 negatives or fewer, the mean is over all of them, which gives the AUROC. The curve
    /// crosses tied records in a straight line, so a tie counts half, or less where the 50th
    /// negative falls inside it. `None` unless both classes occur.
    pub fn roc50(&self) -> Option<f64> {
        self.roc_area(self.total.negatives.min(50))
    }

    /// The area under the precision-recall curve, as average precision: the mean, over the
    /// positives, of the precision among all records that score at least as high. Chance gives
    /// about the share of positives. `None` if there is no positive.
    pub fn auprc(&self) -> Option<f64> {
        let (mut hits, mut records, mut sum) = (0, 0, 0.0);
        for level in &self.levels {
            hits += level.positives;
            records += level.positives + level.negatives;
            sum += level.positives as f64 * hits as f64 / records as f64;
        }
        (hits > 0).then(|| sum / hits as f64)
    }

    /// The precision/recall break-even: the share of positives among the `R` best-scoring records,
    /// where `R` is the number of positives. Where the cut falls among tied records, they count in
    /// proportion, which is the mean over their orders. `None` if there is no positive.
    pub fn break_even(&self) -> Option<f64> {
        (self.total.positives > 0).then(|| self.hits_at_break_even() / self.total.positives as f64)
    }

    pub(crate) fn hits_at_break_even(&self) -> f64 {
        let (mut left, mut hits) = (self.total.positives, 0.0);
        for level in &self.levels {
            let tied = level.positives + level.negatives;
            let taken = tied.min(left);
            hits += level.positives as f64 * taken as f64 / tied as f64;
            left -= taken;
        }
        hits
    }

    /// Each distinct score from the highest down, with the counts of the records at or above it.
    pub(crate) fn descend(&self) -> impl Iterator<Item = (f64, ClassCounts)> {
        let none = ClassCounts { support: self.total.positives, ..ClassCounts::default() };
        self.scores.iter().zip(&self.levels).scan(none, |counts, (&score, level)| {
            counts.correct += level.positives;
            counts.predicted += level.positives + level.negatives;
            Some((score, *counts))
        })
    }

    /// The mean height of the ROC curve over its first `negatives` false positives.
    fn roc_area(&self, negatives: usize) -> Option<f64> {
        let (mut above, mut left, mut area) = (0, negatives, 0.0);
        for level in &self.levels {
            let taken = level.negatives.min(left);
            if taken > 0 {
                let rise = level.positives as f64 * (taken as f64 / level.negatives as f64);
                area += taken as f64 * (above as f64 + rise / 2.0);
            }
            above += level.positives;
            left -= taken;
        }
        (above > 0 && negatives > 0).then(|| area / (above as f64 * negatives as f64))
    }

    /// The threshold with the most recall among those whose precision is at least `target`, and of
    /// those the most precise. If there is none, [`Error::Precision`] gives the best precision.
    pub fn threshold_for_precision(&self, target: f64) -> Result<Threshold> {
        if !(target > 0.0 && target <= 1.0) {
            let reason = format!("must be above 0 and at most 1, such as 0.95, not {target}");
            return Err(Error::parameter("the target precision", reason));
        }
        let (mut chosen, mut best) = (None::<Threshold>, 0.0_f64);
        let mut levels = self.descend().filter(|&(score, _)| score > f64::MIN).peekable();
        while let Some((score, counts)) = levels.next() {
            let precision = counts.precision().unwrap_or(0.0);
            best = best.max(precision);
            if precision >= target && chosen.is_none_or(|last| counts.correct > last.counts.correct)
            {
                let next = levels.peek().map_or(score, |&(next, _)| next);
                chosen =
                    Some(Threshold { value: score.midpoint(next).min(score.next_down()), counts });
            }
        }
        chosen.ok_or(Error::Precision { target, best })
    }
}
