//! Predictions against the truth.

use mercer_data::messages::{excerpt, records, some_classes, some_of};
use mercer_data::{Dataset, Labels, Naming, number};
use mercer_gram::setting::{LABEL_COLUMN, LABEL_FROM, LABEL_PATTERN, LABELS, NEGATIVE, POSITIVE};
use mercer_gram::statistics::mean;
use mercer_select::{Confusion, LabelMetrics, OutOfFold, Ranking, RegressionMetrics};

use super::Predictions;
use crate::model::SIDES;
use crate::{Error, Event, Model, Monitor, Result, Task, Warning, WarningKind};

/// How well a model did on records whose classes or values are known.
///
/// A record of a class that the model never saw counts as an error, and such a label as missed.
/// The figures of ranking are of the classes and labels that have scores.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    classes: Vec<String>,
    confusion: Option<Confusion>,
    label_metrics: Option<LabelMetrics>,
    ranking: Option<Ranking>,
    regressions: Vec<RegressionMetrics>,
    unseen: Vec<(String, usize)>,
    known: Option<Box<Self>>,
    threshold: Option<f64>,
}

impl Evaluation {
    /// Of all the held-out predictions together.
    pub(crate) fn pooled(
        held: &OutOfFold,
        labels: &Labels,
        threshold: Option<f64>,
    ) -> Result<Self> {
        let has_sets = labels.is_multi_label();
        let confusion = (!has_sets).then(|| held.confusion()).transpose()?;
        let is_ranked = confusion.as_ref().is_some_and(has_both);
        Ok(Self {
            label_metrics: has_sets.then(|| held.label_metrics()).transpose()?,
            ranking: is_ranked.then(|| held.ranking()).transpose()?,
            confusion,
            classes: labels.classes().to_vec(),
            threshold,
            ..Self::default()
        })
    }

    pub(crate) fn of_values(names: &[String], regressions: Vec<RegressionMetrics>) -> Self {
        Self { classes: names.to_vec(), regressions, ..Self::default() }
    }

    /// The model's classes, and then those that it [never saw](Self::unseen).
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The figures of the model's own classes alone, if there are others.
    pub fn known(&self) -> Option<&Self> {
        self.known.as_deref()
    }

    /// The errors and the correlations, if the model is a regression. It has no other figures.
    pub fn regression(&self) -> Option<&RegressionMetrics> {
        self.regressions.first()
    }

    /// The same for each column of a regression on several, which [`classes`](Self::classes) names.
    pub fn regressions(&self) -> &[RegressionMetrics] {
        &self.regressions
    }

    /// A figure of regression: its mean over the columns, if there are several.
    pub fn mean(&self, figure: fn(&RegressionMetrics) -> Option<f64>) -> Option<f64> {
        mean(self.regressions.iter().filter_map(figure))
    }

    /// The threshold that was applied, if any.
    pub fn threshold(&self) -> Option<f64> {
        self.threshold
    }

    /// Accuracy, F1 and the confusion matrix, by places in [`classes`](Self::classes), unless the model is
    /// multi-label.
    pub fn confusion(&self) -> Option<&Confusion> {
        self.confusion.as_ref()
    }

    /// Each label's figures and their averages, if the model is multi-label.
    pub fn label_metrics(&self) -> Option<&LabelMetrics> {
        self.label_metrics.as_ref()
    }

    /// AUROC, AUPRC and ROC50, if the model has two classes and both occur. They are of the records
    /// of those two.
    pub fn ranking(&self) -> Option<&Ranking> {
        self.ranking.as_ref()
    }

    /// The classes that the model never saw, with their numbers of records.
    pub fn unseen(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.unseen.iter().map(|(name, count)| (name.as_str(), *count))
    }
}

/// Each record's predicted class and score, kept until the labels are known.
pub(super) struct Outcomes<'a> {
    model: &'a Model,
    threshold: Option<f64>,
    best: Vec<(Option<usize>, f64)>,
    /// For a multi-label model, every label's score instead.
    scores: Vec<f64>,
}

impl<'a> Outcomes<'a> {
    pub fn new(model: &'a Model, threshold: Option<f64>) -> Self {
        Self { model, threshold, best: Vec::new(), scores: Vec::new() }
    }
    pub fn add(&mut self, predictions: &Predictions<'_>) {
        match self.model.is_multi_label() {
            true => self.scores.extend(predictions.iter().flat_map(|one| one.scores)),
            false => self.best.extend(predictions.iter().map(|one| (one.class, one.score))),
        }
    }

    /// The outcomes of these records alone.
    pub fn select(self, records: &[usize]) -> Self {
        let classes = self.model.classes.len();
        let scores =
            records.iter().filter_map(|at| self.scores.get(at * classes..(at + 1) * classes));
        let best = records.iter().filter_map(|&at| self.best.get(at).copied()).collect();
        Self { best, scores: scores.flatten().copied().collect(), ..self }
    }

    pub fn judge(self, labels: &Labels, monitor: &dyn Monitor) -> Result<Evaluation> {
        let (model, classes) = (self.model, self.model.classes());
        if model.lineages().is_some() {
            return Err(Error::usage(
                "a model of lineages is judged rank by rank, by its assigner",
            ));
        } else if model.task.is_regression() {
            let numbers = Labels::for_regression(Some(labels))?.to_numbers();
            let numbers =
                numbers.map_err(|(at, why)| Error::data(format!("record {} {why}", at + 1)))?;
            return self.judge_values(&numbers);
        }
        let labels = &labels.to_classes();
        if !model.is_multi_label()
            && let Some(record) = labels.iter().position(|own| own.len() != 1)
        {
            return Err(Error::data(format!(
                "record {} has {} labels, but the model gives each record one class; leave such \
                 records out, or train on records like them",
                record + 1,
                labels.of(record).len()
            )));
        }
        labels.check_sides(classes)?;
        let places = places_of(labels, model)?;
        if places.iter().all(Option::is_none) {
            return Err(no_class_in_common(labels, classes));
        }
        let mut unseen = Vec::new();
        for ((name, place), count) in labels.classes().iter().zip(&places).zip(labels.counts()) {
            match place.map(|place| &classes[place]) {
                Some(known) if known == name => {}
                Some(_) if model.task == Task::OneClass && *place == Some(0) => {}
                Some(known) => monitor.note(&format!("`{name}` is the model's class `{known}`"))?,
                None => unseen.push((name.clone(), count)),
            }
        }
        let known = self.count(labels, &places, classes.len())?;
        let is_inverted = known.ranking().and_then(Ranking::auroc).is_some_and(|area| area < 0.5);
        if is_inverted && labels.naming() == Naming::Sides {
            let message = format!(
                "the AUROC is below 0.5: {POSITIVE} stands for the model's class `{}` and \
                 {NEGATIVE} for `{}`; check that they are not swapped",
                classes[1], classes[0]
            );
            monitor.warn(&message)?;
        }
        if unseen.is_empty() {
            return Ok(known);
        }

        let what = match model.is_multi_label() {
            true => "the labels that".to_owned(),
            false => records(unseen.iter().map(|(_, count)| count).sum()) + " whose class",
        };
        let names = unseen.iter().map(|(name, count)| format!("`{}` ({count})", excerpt(name)));
        let names = some_of(names, unseen.len());
        let message = format!("the figures count as errors {what} the model never saw: {names}");
        monitor.report(Event::Warning(&Warning::new(WarningKind::UnlikeTraining, message)))?;
        let places = Vec::from_iter(with_unseen(&places, classes.len()).map(Some));
        let mut all = self.count(labels, &places, classes.len() + unseen.len())?;
        all.classes.extend(unseen.iter().map(|(name, _)| name.clone()));
        Ok(Evaluation { ranking: known.ranking.clone(), known: Some(known.into()), unseen, ..all })
    }

    /// Columns are paired with the model's by their names, or else by their order.
    fn judge_values(&self, labels: &Labels) -> Result<Evaluation> {
        let (names, columns) = (self.model.targets(), Vec::from_iter(labels.targets().columns()));
        if columns.len() != names.len().max(1) {
            let (found, own) = (columns.len(), names.len().max(1));
            return Err(Error::usage(format!(
                "the records have {found} values each, but the model predicts {own}; name as many columns with {LABEL_COLUMN}"
            )));
        }
        let named = names.iter().map(|name| labels.classes().iter().position(|own| own == name));
        let named = named.collect::<Option<Vec<_>>>().unwrap_or_default();
        let of_output = |output: usize| {
            let several = self.scores.iter().copied().skip(output).step_by(columns.len());
            let values = self.best.iter().map(|&(_, value)| value).chain(several);
            let truths = columns[named.get(output).copied().unwrap_or(output)];
            RegressionMetrics::new(truths.iter().copied().zip(values))
        };
        Ok(Evaluation::of_values(
            names,
            (0..columns.len()).map(of_output).collect::<Result<_, _>>()?,
        ))
    }

    /// The figures of `total` classes, of which the model's come first. A label that has no place
    /// among them is left out.
    fn count(&self, labels: &Labels, places: &[Option<usize>], total: usize) -> Result<Evaluation> {
        let &Self { model, threshold, .. } = self;
        let base =
            Evaluation { classes: model.classes.clone(), threshold, ..Evaluation::default() };
        if model.is_multi_label() {
            let truths =
                labels.iter().map(|own| Vec::from_iter(own.iter().filter_map(|&at| places[at])));
            let (known, cut) = (model.classes.len(), threshold.unwrap_or(0.0));
            let records = truths.zip(self.scores.chunks(known));
            let metrics = LabelMetrics::with_unscored(known, total - known, cut, records)?;
            return Ok(Evaluation { label_metrics: Some(metrics), ..base });
        }
        let truths = labels.iter().map(|own| places[own[0]]);
        let counted = truths.zip(&self.best).filter_map(|(truth, outcome)| Some((truth?, outcome)));
        let confusion = Confusion::new(total, counted.clone().map(|(truth, o)| (truth, o.0)))?;
        let ranking =
            has_both(&confusion).then(|| Ranking::new(counted.map(|(truth, o)| (truth == 1, o.1))));
        Ok(Evaluation { confusion: Some(confusion), ranking: ranking.transpose()?, ..base })
    }
}

/// Places among a model's `known` classes, with the classes that it lacks numbered after those.
pub(super) fn with_unseen(places: &[Option<usize>], known: usize) -> impl Iterator<Item = usize> {
    let mut further = known..;
    places.iter().filter_map(move |place| place.or_else(|| further.next()))
}

/// For each of the labels' classes, its place among the model's, if it is one of them.
pub(super) fn places_of(labels: &Labels, model: &Model) -> Result<Vec<Option<usize>>> {
    match model.task {
        Task::OneClass => sides_of(labels, &model.classes),
        _ => Ok(labels.places_in(&model.classes)),
    }
}

/// For each of the labels' classes, 1 if it is the class of a model that has these two, and else 0.
fn sides_of(labels: &Labels, model: &[String]) -> Result<Vec<Option<usize>>> {
    let (classes, places) = (labels.classes(), labels.places_in(model));
    let is_sign = |class: &String| number(class).is_some_and(|value| value.abs() == 1.0);
    // Beside `outlier` alone, another name may be either side.
    if places.contains(&Some(1)) || places.iter().all(Option::is_some) {
        Ok(places.into_iter().map(|place| place.or(Some(0))).collect())
    } else if model[1] == SIDES[1] && classes.iter().all(is_sign) {
        Ok(classes.iter().map(|class| Some(usize::from(number(class) == Some(1.0)))).collect())
    } else if labels.naming() == Naming::Files && classes.len() == 1 {
        Ok(vec![Some(1)])
    } else {
        Err(Error::usage(format!(
            "it is not plain which of {} is the model's class, `{}`; label its records so, or give \
             them with {POSITIVE} and the outliers with {NEGATIVE}",
            some_classes(classes),
            excerpt(&model[1])
        )))
    }
}

/// Whether there are two classes, and both occur.
fn has_both(confusion: &Confusion) -> bool {
    matches!(confusion.per_class(), [a, b] if a.support > 0 && b.support > 0)
}

fn no_class_in_common(labels: &Labels, classes: &[String]) -> Error {
    let (found, known) = (some_classes(labels.classes()), some_classes(classes));
    match labels.naming() {
        Naming::Sides => Error::usage(format!(
            "{POSITIVE} and {NEGATIVE} apply to a model of two classes, but this one has {}: {known}",
            classes.len()
        )),
        Naming::Files => Error::usage(format!(
            "with no other option, a file is one class and is named after it, but the model has no \
             class {found}; it has {known}. Name the files so, or give the classes with {POSITIVE} \
             and {NEGATIVE}, {}, {LABEL_PATTERN} or {LABELS}",
            LABEL_FROM.to("header")
        )),
        Naming::Text | Naming::Numbers => Error::data(format!(
            "no record is of a class that the model knows: the input has {found}, and the model {known}"
        )),
    }
}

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
    /// The evaluation's place for each class of the input.
    pub(super) places: Vec<usize>,
}

impl Review<'_> {
    /// For each record, its true class or labels, as places in [`Evaluation::classes`].
    pub fn truths(&self) -> impl Iterator<Item = Vec<usize>> {
        let sets = self.data.labels().into_iter().flat_map(|labels| labels.iter());
        sets.map(|own| own.iter().map(|&class| self.places[class]).collect())
    }
}
