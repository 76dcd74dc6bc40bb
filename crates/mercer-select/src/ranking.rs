//! Metrics of how well scores put positives above negatives.

use crate::{Error, Result};

/// Records of two classes, sorted by score. The order of the input never matters, even among ties.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranking {
    /// One for each distinct score, from the highest down.
    levels: Vec<Counts>,
    total: Counts,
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
        let levels = records.chunk_by(|a, b| a.1 == b.1).map(Counts::of).collect();
        Ok(Self { levels, total: Counts::of(&records) })
    }

    /// The area under the ROC curve: the chance that a positive scores above a negative, with a tie
    /// counting half. `None` unless both classes occur.
    pub fn auroc(&self) -> Option<f64> {
        self.roc_area(self.total.negatives)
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
}
