//! Predictions against the truth.

use mercer_gram::{Event, Monitor, Warning, WarningKind};
use mercer_select::{Confusion, Ranking};

use crate::labels::{Naming, POSITIVE};
use crate::words::{excerpt, records, some_classes, some_of};
use crate::{Error, Labels, Predictions, Result};

/// How well a model did on records whose classes are known.
#[derive(Clone, Debug)]
pub struct Evaluation {
    confusion: Confusion,
    ranking: Option<Ranking>,
    unseen: Vec<(String, usize)>,
}

impl Evaluation {
    /// Accuracy, F1 and the confusion matrix, by places in [`Model::classes`](crate::Model::classes).
    pub fn confusion(&self) -> &Confusion {
        &self.confusion
    }

    /// AUROC, AUPRC and ROC50, if the model has two classes and both occur.
    pub fn ranking(&self) -> Option<&Ranking> {
        self.ranking.as_ref()
    }

    /// The classes that the model never saw, with their numbers of records. No figure counts them.
    pub fn unseen(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.unseen.iter().map(|(name, count)| (name.as_str(), *count))
    }
}

/// Each record's predicted class and score.
#[derive(Default)]
pub(crate) struct Outcomes(Vec<(Option<usize>, f64)>);

impl Outcomes {
    pub fn add(&mut self, predictions: &Predictions<'_>) {
        self.0.extend(predictions.iter().map(|prediction| (prediction.class, prediction.score)));
    }

    pub fn judge(
        self,
        labels: &Labels,
        classes: &[String],
        monitor: &dyn Monitor,
    ) -> Result<Evaluation> {
        labels.check_sides(classes)?;
        let places = labels.places_in(classes);
        if places.iter().all(Option::is_none) {
            return Err(no_class_in_common(labels, classes));
        }
        let mut unseen = Vec::new();
        for ((name, place), count) in labels.classes().iter().zip(&places).zip(labels.counts()) {
            match place.map(|place| &classes[place]) {
                Some(known) if known == name => {}
                Some(known) => monitor
                    .report(Event::Note(&format!("`{name}` is the model's class `{known}`")))?,
                None => unseen.push((name.clone(), count)),
            }
        }
        if !unseen.is_empty() {
            let total = records(unseen.iter().map(|(_, count)| count).sum());
            let names = unseen.iter().map(|(name, count)| format!("`{}` ({count})", excerpt(name)));
            let message = format!(
                "the figures leave out {total} whose class the model never saw: {}",
                some_of(names, unseen.len())
            );
            monitor.report(Event::Warning(&Warning::new(WarningKind::UnlikeTraining, message)))?;
        }

        let truths = labels.iter().map(|own| places[own[0]]);
        let known = truths.zip(&self.0).filter_map(|(truth, outcome)| Some((truth?, outcome)));
        let confusion =
            Confusion::new(classes.len(), known.clone().map(|(truth, o)| (truth, o.0)))?;
        let has_both = matches!(confusion.per_class(), [a, b] if a.support > 0 && b.support > 0);
        let ranking = has_both.then(|| Ranking::new(known.map(|(truth, o)| (truth == 1, o.1))));
        let ranking = ranking.transpose()?;
        let is_inverted = ranking.as_ref().and_then(Ranking::auroc).is_some_and(|area| area < 0.5);
        if is_inverted && labels.naming == Naming::Sides && classes[1] != POSITIVE {
            let message = format!(
                "the AUROC is below 0.5: --positive stands for the model's class `{}` and \
                 --negative for `{}`; check that they are not swapped",
                classes[1], classes[0]
            );
            monitor.report(Event::Warning(&Warning::new(WarningKind::Other, message)))?;
        }
        Ok(Evaluation { confusion, ranking, unseen })
    }
}

fn no_class_in_common(labels: &Labels, classes: &[String]) -> Error {
    let (found, known) = (some_classes(labels.classes()), some_classes(classes));
    match labels.naming {
        Naming::Sides => Error::usage(format!(
            "--positive and --negative apply to a model of two classes, but this one has {}: {known}",
            classes.len()
        )),
        Naming::Files => Error::usage(format!(
            "with no other option, a file is one class and is named after it, but the model has no \
             class {found}; it has {known}. Name the files so, or give the classes with --positive \
             and --negative, --label-from header, --label-pattern or --labels"
        )),
        Naming::Text | Naming::Numbers => Error::data(format!(
            "no record is of a class that the model knows: the input has {found}, and the model {known}"
        )),
    }
}
