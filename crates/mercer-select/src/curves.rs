//! Points for plots, and the threshold for a precision.

use crate::{ClassCounts, Error, Ranking, Result};

/// A point of a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The false positive rate of a ROC curve, or the recall of a precision-recall curve.
    pub x: f64,
    /// The true positive rate, or the precision.
    pub y: f64,
    /// The lowest score that counts as positive here; infinity where none does.
    pub score: f64,
}

/// A threshold, and what it gave on the records that it was chosen on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// It lies between two scores, so that "above" and "at least" take the same records.
    pub value: f64,
    /// The precision and recall there.
    pub counts: ClassCounts,
}

/// Records with about the same predicted probability.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReliabilityBin {
    /// Their mean probability.
    pub probability: f64,
    /// The share of them for which it came true.
    pub frequency: f64,
    /// How many they are.
    pub count: usize,
}

impl Ranking {
    /// The ROC curve from (0, 0) to (1, 1). It is empty unless both classes occur.
    ///
    /// A point within `spacing` of the last one given is left out: 0 keeps all, and 0.001 keeps at
    /// most about 4,000 however many records there are.
    pub fn roc_curve(&self, spacing: f64) -> Vec<CurvePoint> {
        let all = self.descend().last().map(|(_, counts)| counts).unwrap_or_default();
        let negatives = all.predicted - all.correct;
        let point = |(score, counts): (f64, ClassCounts)| {
            let x = crate::confusion::ratio(counts.predicted - counts.correct, negatives)?;
            Some(CurvePoint { x, y: counts.recall()?, score })
        };
        thin(0.0, self.descend().filter_map(point), spacing)
    }

    /// The precision at each recall, from (0, 1), and thinned as in [`roc_curve`](Self::roc_curve).
    /// It is empty if there is no positive.
    pub fn precision_recall_curve(&self, spacing: f64) -> Vec<CurvePoint> {
        let point = |(score, counts): (f64, ClassCounts)| {
            Some(CurvePoint { x: counts.recall()?, y: counts.precision()?, score })
        };
        thin(1.0, self.descend().filter_map(point), spacing)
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

/// Puts (0, `start`) first. Both ends of a long stride are kept, as they are corners.
fn thin(start: f64, points: impl Iterator<Item = CurvePoint>, spacing: f64) -> Vec<CurvePoint> {
    let near = |a: &CurvePoint, b: &CurvePoint| (a.x - b.x).abs() + (a.y - b.y).abs() < spacing;
    let mut points = points.peekable();
    let first = CurvePoint { x: 0.0, y: start, score: f64::INFINITY };
    let mut kept = Vec::from_iter(points.peek().map(|_| first));
    while let Some(point) = points.next() {
        if !near(&kept[kept.len() - 1], &point)
            || points.peek().is_none_or(|next| !near(&point, next))
        {
            kept.push(point);
        }
    }
    kept
}

/// The reliability curve of `(came true, probability)` records, in from 1 to 1,000 bins of equal
/// width. Empty bins are left out. Well-calibrated probabilities equal their frequencies.
pub fn reliability_curve(
    records: impl IntoIterator<Item = (bool, f64)>,
    bins: usize,
) -> Result<Vec<ReliabilityBin>> {
    if !(1..=1000).contains(&bins) {
        let reason = format!("must be from 1 to 1000, not {bins}");
        return Err(Error::parameter("the number of bins", reason));
    }
    let mut sums = vec![ReliabilityBin { probability: 0.0, frequency: 0.0, count: 0 }; bins];
    for (index, (came_true, probability)) in records.into_iter().enumerate() {
        if !(0.0..=1.0).contains(&probability) {
            let reason = format!("has the probability {probability}, which is not from 0 to 1");
            return Err(mercer_gram::Error::sample(index, reason).into());
        }
        let bin = &mut sums[((probability * bins as f64).ceil() as usize).saturating_sub(1)];
        bin.probability += probability;
        bin.frequency += f64::from(came_true);
        bin.count += 1;
    }
    sums.retain(|bin| bin.count > 0);
    for bin in &mut sums {
        bin.probability /= bin.count as f64;
        bin.frequency /= bin.count as f64;
    }
    Ok(sums)
}
