//! Scores beside the truth, from an input or from held-out folds.

use std::collections::BTreeMap;

use mercer_gram::setting::PROBABILITY;
use mercer_gram::statistics::sort_down;
use mercer_multiclass::probability;
use mercer_report::{Chart, ConfusionMatrix, Curves, Histogram, Plot, Report, Section, Table};
use mercer_select::ClassCounts;

use super::figures::{count, largest, number, share};

/// How many records a table of mistakes or suspects lists.
pub const LISTED: usize = 20;

/// What a record is given: one of two classes, one of many, or any labels.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Two,
    Many,
    Labels,
}

impl Shape {
    pub fn new(classes: usize, is_multi_label: bool) -> Self {
        match (is_multi_label, classes) {
            (true, _) => Self::Labels,
            (false, 2) => Self::Two,
            (false, _) => Self::Many,
        }
    }
}

/// What the scores are.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    DecisionValues,
    Votes,
    LogOdds,
}

struct Mistake<'a> {
    id: &'a str,
    truth: Option<usize>,
    predicted: Option<usize>,
    /// How far the scores are from giving the right answer.
    gap: f64,
}

pub struct Outcomes<'a> {
    classes: &'a [String],
    shape: Shape,
    scale: Scale,
    threshold: Option<f64>,
    /// Whether a class is true, and its score: the positive class of two, the best of many, or
    /// each label.
    claims: Vec<(bool, f64)>,
    /// The same for each of the largest classes against the rest.
    featured: Vec<(usize, Vec<(bool, f64)>)>,
    cells: BTreeMap<(usize, Option<usize>), usize>,
    counts: Vec<ClassCounts>,
    mistakes: Vec<Mistake<'a>>,
}

impl<'a> Outcomes<'a> {
    /// `sizes` has the number of records of each class.
    pub fn new(
        classes: &'a [String],
        sizes: &[usize],
        shape: Shape,
        scale: Scale,
        threshold: Option<f64>,
    ) -> Self {
        let featured = if shape == Shape::Two { Vec::new() } else { largest(sizes) };
        let featured = featured.into_iter().map(|class| (class, Vec::new())).collect();
        let (claims, cells, mistakes) = Default::default();
        let counts = vec![ClassCounts::default(); classes.len()];
        Self { classes, shape, scale, threshold, claims, featured, cells, counts, mistakes }
    }

    /// Takes what a model said of one record. The classes that have `scores` come first.
    pub fn add(&mut self, id: &'a str, truth: &[usize], predicted: &[usize], scores: &[f64]) {
        let score = |class: usize| scores.get(class).copied().unwrap_or(f64::NEG_INFINITY);
        let claim = |class: usize| (truth.contains(&class), score(class));
        let gap = |class: usize| (scores[class] - self.threshold.unwrap_or(0.0)).abs();
        match (self.shape, truth) {
            (Shape::Labels, _) => {
                self.claims.extend((0..scores.len()).map(claim));
                let missed =
                    truth.iter().filter(|&&own| own < scores.len() && !predicted.contains(&own));
                let extra = predicted.iter().filter(|label| !truth.contains(label));
                let wrong = missed.map(|&label| (Some(label), None, gap(label)));
                let wrong = wrong.chain(extra.map(|&label| (None, Some(label), gap(label))));
                let mistake = |(truth, predicted, gap)| Mistake { id, truth, predicted, gap };
                self.mistakes.extend(wrong.map(mistake));
            }
            (shape, &[own]) => {
                let all = (0..scores.len()).rev();
                let best = all.max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(own);
                match shape {
                    Shape::Two => self.claims.extend((own < 2).then(|| claim(1))),
                    _ => self.claims.push(claim(best)),
                }
                let predicted = predicted.first().copied();
                *self.cells.entry((own, predicted)).or_default() += 1;
                let gap = if shape == Shape::Two { gap(1) } else { score(best) - score(own) };
                // A class that the model was not trained on has no score.
                if predicted != Some(own) && gap.is_finite() {
                    self.mistakes.push(Mistake { id, truth: Some(own), predicted, gap });
                }
            }
            _ => return,
        }
        self.featured.iter_mut().for_each(|(class, claims)| claims.push(claim(*class)));
        truth.iter().for_each(|&class| self.counts[class].support += 1);
        for &class in predicted {
            self.counts[class].predicted += 1;
            self.counts[class].correct += usize::from(truth.contains(&class));
        }
    }

    /// Adds the sections on ranking and on answers. `whose` says which records these are.
    pub fn show(&self, report: Report, whose: &str) -> Report {
        // One class alone has no ranking.
        if self.shape == Shape::Two && self.counts[..2].iter().any(|class| class.support == 0) {
            return report.section(self.answers(&format!("{whose} ")));
        }
        report.section(self.ranking(whose)).section(self.answers(""))
    }

    /// The mistakes that the model was surest of.
    pub fn mistakes(&self) -> Table {
        let mut worst: Vec<_> = self.mistakes.iter().collect();
        sort_down(&mut worst, |one| one.gap);
        let title = match worst.len() {
            ..=LISTED => "Mistakes in the input".into(),
            all => format!("The worst {LISTED} of {} mistakes in the input", count(all)),
        };
        let (headers, none) = match self.shape {
            Shape::Labels => (["Record", "Missed", "Wrongly given", "Off by"], ""),
            _ => (["Record", "Labelled", "Predicted", "Off by"], "unassigned"),
        };
        let name = |class: Option<usize>| class.map_or(none, |class| self.classes[class].as_str());
        worst.into_iter().take(LISTED).fold(Table::new(title, headers), |table, one| {
            table.row([one.id, name(one.truth), name(one.predicted), &number(one.gap)])
        })
    }

    fn ranking(&self, whose: &str) -> Section {
        let mut curves = match self.shape {
            Shape::Two => Curves::new().series(&self.classes[1], self.claims.clone()),
            Shape::Many => Curves::new(),
            Shape::Labels => Curves::new().series("all labels", self.claims.clone()),
        };
        for (class, claims) in &self.featured {
            curves = curves.series(&self.classes[*class], claims.clone());
        }
        let present = self.counts.iter().filter(|class| class.support > 0).count();
        let noted = |plot: Plot| match (self.shape, self.featured.len()) {
            (Shape::Two, _) => plot,
            (_, shown) if shown == present => plot.note("Each class against the rest."),
            (_, shown) => plot.note(format!(
                "The {shown} largest of {} classes, each against the rest.",
                count(present)
            )),
        };
        let mut guide = format!(
            "{whose} The curves try every threshold on the score: the nearer to the top, the \
             better. For a rare class, go by precision and recall."
        );
        if self.scale == Scale::Votes {
            guide += &format!(
                " The scores are votes, so the curves have few steps; {PROBABILITY} refines them."
            );
        }
        Section::new("How well the scores rank", guide)
            .plot(noted(curves.roc().draw()))
            .plot(noted(curves.precision_recall().draw()))
    }

    fn answers(&self, preface: &str) -> Section {
        let guide = format!(
            "{preface}Where the two distributions of scores overlap, no threshold is right for \
             all. Precision is the share of a class's predictions that are right, and recall the \
             share of its records that are found."
        );
        let mut section = Section::new("Right and wrong answers", guide).plot(self.scores());
        if self.shape != Shape::Labels {
            let cells = self.cells.iter().map(|(&(truth, given), &n)| (truth, given, n));
            section = section.plot(ConfusionMatrix::new(self.classes, cells).draw());
        }
        if self.scale == Scale::LogOdds {
            let claims = self.claims.iter().map(|&(holds, score)| (holds, probability(score)));
            section = section.plot(Chart::calibration(claims).draw().note(match self.shape {
                Shape::Two => "The probability of the positive class.",
                Shape::Many => "The best class's probability; a positive is a right answer.",
                Shape::Labels => "The probability of each label for each record.",
            }));
        }
        section.table(self.each_class())
    }

    fn scores(&self) -> Plot {
        let (title, names) = match self.shape {
            Shape::Two => ("Scores", [self.classes[0].as_str(), &self.classes[1]]),
            Shape::Many => ("Scores of the best class", ["it is right", "it is wrong"]),
            Shape::Labels => ("Scores of all labels", ["does not apply", "applies"]),
        };
        let label = match self.scale {
            Scale::DecisionValues => "Decision value",
            Scale::Votes => "Votes",
            Scale::LogOdds => "Log-odds",
        };
        let mut histogram = Histogram::new(title, label);
        for (name, is_second) in names.into_iter().zip([false, true]) {
            let holds = is_second != (self.shape == Shape::Many);
            let own = self.claims.iter().filter(|claim| claim.0 == holds);
            histogram = histogram.series(name, own.map(|claim| claim.1));
        }
        match self.threshold.or((self.shape != Shape::Many).then_some(0.0)) {
            Some(threshold) => histogram.mark("threshold", threshold).draw(),
            None => histogram.draw(),
        }
    }

    fn each_class(&self) -> Table {
        let mut rows: Vec<_> = self.classes.iter().zip(&self.counts).collect();
        rows.retain(|(_, counts)| counts.f1().is_some());
        sort_down(&mut rows, |(_, counts)| counts.support as f64);
        let noun = if self.shape == Shape::Labels { "Label" } else { "Class" };
        let title = format!("Each {}, the largest first", noun.to_lowercase());
        let table = Table::new(title, [noun, "Records", "Precision", "Recall", "F1"]);
        rows.into_iter().fold(table, |table, (name, counts)| {
            let shares = [counts.precision(), counts.recall(), counts.f1()].map(share);
            table.row([name.clone(), count(counts.support)].into_iter().chain(shares))
        })
    }
}
