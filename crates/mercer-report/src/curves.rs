//! Curves made from true classes and scores: ROC, precision-recall and calibration.

use crate::axis::Axis;
use crate::chart::Chart;
use crate::number::count;
use crate::path::Point;

/// How well scores put positives above negatives, for one or several classifiers, classes or folds.
///
/// Tied scores make one point, so the areas under the curves are the AUROC and the average
/// precision. A series that lacks either class has no curve.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Curves {
    /// Each name, and the negatives and positives at or above each distinct score.
    series: Vec<(String, Vec<Point>)>,
    left_out: usize,
    one_sided: usize,
}

impl Curves {
    /// No series yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `(is positive, score)` records, where a higher score speaks for the positive class.
    pub fn series(
        mut self,
        name: impl Into<String>,
        records: impl IntoIterator<Item = (bool, f64)>,
    ) -> Self {
        let (mut records, rest): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|record| !record.1.is_nan());
        self.left_out += rest.len();
        records.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let (mut negatives, mut positives) = (0.0, 0.0);
        let level = |ties: &[(bool, f64)]| {
            for &(positive, _) in ties {
                *(if positive { &mut positives } else { &mut negatives }) += 1.0;
            }
            (negatives, positives)
        };
        let levels = records.chunk_by(|a, b| a.1 == b.1).map(level).collect();
        if negatives > 0.0 && positives > 0.0 {
            self.series.push((name.into(), levels));
        } else {
            self.one_sided += 1;
        }
        self
    }

    /// Each name, its levels and its totals.
    fn each(&self) -> impl Iterator<Item = (&String, &[Point], Point)> {
        self.series.iter().filter_map(|(name, levels)| Some((name, &levels[..], *levels.last()?)))
    }

    fn chart(&self, title: &str, x: &str, y: &str) -> Chart {
        let mut chart = unit_square(title, x, y).without(self.left_out);
        chart.note = (self.one_sided > 0).then(|| {
            format!("No curve for {} series without both classes.", count(self.one_sided))
        });
        chart
    }

    /// The true against the false positive rate.
    pub fn roc(&self) -> Chart {
        let mut chart = self.chart("ROC curve", "False positive rate", "True positive rate");
        for (name, levels, all) in self.each() {
            let rates = levels.iter().map(|level| (level.0 / all.0, level.1 / all.1));
            chart = chart.line(name, [(0.0, 0.0)].into_iter().chain(rates));
        }
        chart.guide("chance", (0.0, 0.0), (1.0, 1.0))
    }

    /// Precision against recall. Chance is shown if the series agree on it to within 0.01.
    pub fn precision_recall(&self) -> Chart {
        let precision = |(negatives, positives): Point| positives / (negatives + positives);
        let mut chart = self.chart("Precision-recall curve", "Recall", "Precision");
        for (name, levels, all) in self.each() {
            // A level's precision holds for all the recall that it adds.
            let recalls = || levels.iter().map(|level| level.1 / all.1);
            let spans = [0.0].into_iter().chain(recalls()).zip(recalls()).zip(levels);
            let step = |((from, to), &level)| [(from, precision(level)), (to, precision(level))];
            chart = chart.line(name, spans.flat_map(step));
        }
        let chances: Vec<f64> = self.each().map(|(_, _, all)| precision(all)).collect();
        if let Some(&chance) = chances.first()
            && chances.iter().all(|other| (other - chance).abs() <= 0.01)
        {
            chart = chart.guide("chance", (0.0, chance), (1.0, chance));
        }
        chart
    }
}

impl Chart {
    /// A reliability diagram of `(is positive, predicted probability)` records, in ten bins of equal
    /// width, each with the 95% interval of Wilson (1927).
    pub fn calibration(records: impl IntoIterator<Item = (bool, f64)>) -> Self {
        let (mut bins, mut left_out) = ([[0.0; 3]; 10], 0);
        for (positive, probability) in records {
            if (0.0..=1.0).contains(&probability) {
                let [n, sum, hits] =
                    &mut bins[((probability * 10.0).ceil() as usize).saturating_sub(1)];
                (*n, *sum, *hits) = (*n + 1.0, *sum + probability, *hits + f64::from(positive));
            } else {
                left_out += 1;
            }
        }
        let rows = bins.into_iter().filter(|bin| bin[0] > 0.0).map(|[n, sum, hits]| {
            let z2 = 1.96 * 1.96;
            let centre = (hits + z2 / 2.0) / (n + z2);
            let half = (z2 * (hits * (n - hits) / n + z2 / 4.0)).sqrt() / (n + z2);
            [sum / n, hits / n, centre - half, centre + half]
        });
        unit_square("Calibration", "Predicted probability", "Share of positives")
            .banded("observed, with 95% interval".into(), rows.collect())
            .guide("perfect", (0.0, 0.0), (1.0, 1.0))
            .without(left_out)
    }
}

fn unit_square(title: &str, x: &str, y: &str) -> Chart {
    Chart::new(title, Axis::linear(x).range(0.0, 1.0), Axis::linear(y).range(0.0, 1.0))
}
