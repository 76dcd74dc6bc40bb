//! Which records a one-class model takes for its own.

use mercer_gram::{Event, Expansion, Monitor, Silent};

use crate::labels::{Naming, POSITIVE, number};
use crate::selection::{Choices, Job, Splits};
use crate::space::Basis;
use crate::tally::Tally;
use crate::words::{excerpt, records, some_classes};
use crate::{Dataset, Error, Labels, Model, Result, Trainer, classes};

const INLIER: &str = "inlier";
const OUTLIER: &str = "outlier";
/// The classes of a model whose records had no label.
pub(crate) const SIDES: [&str; 2] = [OUTLIER, INLIER];

/// Two classes: the outliers, and the records to learn from. Those are of the `positive` class, or
/// else all.
pub(crate) fn for_training(
    data: &Dataset,
    positive: Option<&str>,
    monitor: &dyn Monitor,
) -> Result<Labels> {
    let (labels, class) = match (data.labels(), positive) {
        (None, Some(_)) => {
            return Err(Error::usage(
                "--positive-label does not apply, as the records have no labels",
            ));
        }
        (Some(labels), Some(name)) => {
            (Some(labels), Some(classes::find(labels, "--positive-label", name)?))
        }
        (Some(labels), None) if labels.naming == Naming::Sides => {
            (Some(labels), Some(classes::find(labels, "--positive", POSITIVE)?))
        }
        (labels, None) => (labels, None),
    };
    let named = labels.zip(class);
    let inliers = Vec::from_iter(
        (0..data.len()).map(|i| named.is_none_or(|(labels, class)| labels.of(i).contains(&class))),
    );
    let counts = |i: usize| inliers[i] && data.weights.as_ref().is_none_or(|all| all[i] > 0.0);
    if !(0..data.len()).any(counts) {
        return Err(Error::data("there is no record with a weight above zero to train on"));
    }
    let name = named.filter(|_| positive.is_some()).map_or(INLIER, |(all, at)| &all.classes()[at]);
    let own = inliers.iter().filter(|&&is| is).count();
    let mut note = format!("{} of one class, `{}`", records(own), excerpt(name));
    if own < data.len() {
        note += &format!("; the {} others are not learnt from", data.len() - own);
    } else if labels.is_some_and(|labels| labels.classes().len() > 1) {
        note += "; their labels are not used (--positive-label would pick one class)";
    }
    monitor.report(Event::Note(&note))?;
    Ok(Labels::of_two([if name == OUTLIER { "other" } else { OUTLIER }, name], &inliers))
}

impl Trainer {
    /// Learns from the inliers alone, so that no outlier has a say even in the kernel's parameters.
    /// The outliers serve only to fit probabilities and a threshold, unless those are `known`.
    pub(crate) fn fit_inliers(
        &self,
        job: &Job<'_>,
        mut known: Option<Choices>,
        monitor: &dyn Monitor,
    ) -> Result<Model> {
        let Job { data, labels, .. } = job;
        if known.is_none() && self.judging.is_needed() {
            known = Some(Tally::run(data, monitor, |tally| {
                let folds = Splits::new(job, tally)?.all(tally)?;
                let basis = Basis::fit(&job.choice, data, tally)?;
                let (spec, gram) = (basis.space().spec(), self.gram(job, &basis, tally)?);
                job.choose_for_all((spec, &*gram), &folds, tally)
            })?);
        }
        let kept = Vec::from_iter((0..data.len()).filter(|&i| labels.of(i) == [1]));
        self.fit_job(&Job::new(self, &data.select(&kept)?, &Silent)?, known, monitor)
    }
}

/// Refuses a plane through the origin. The bias is its distance from there, times ‖w‖.
pub(crate) fn check_plane(expansion: &Expansion, tolerance: f64) -> Result<()> {
    if expansion.outputs().all(|output| output.bias.abs() > tolerance) {
        return Ok(());
    }
    Err(Error::data(
        "the records surround the origin, so no plane parts them from it and the scores would be \
         noise; use the rbf kernel, or --scale none",
    ))
}

/// For each of the labels' classes, 1 if it is the class of a model that has these two, and else 0.
pub(crate) fn places(labels: &Labels, model: &[String]) -> Result<Vec<Option<usize>>> {
    let (classes, places) = (labels.classes(), labels.places_in(model));
    let is_sign = |class: &String| number(class).is_some_and(|value| value.abs() == 1.0);
    // Beside `outlier` alone, another name may be either side.
    if places.contains(&Some(1)) || places.iter().all(Option::is_some) {
        Ok(places.into_iter().map(|place| place.or(Some(0))).collect())
    } else if model[1] == INLIER && classes.iter().all(is_sign) {
        Ok(classes.iter().map(|class| Some(usize::from(number(class) == Some(1.0)))).collect())
    } else if labels.naming == Naming::Files && classes.len() == 1 {
        Ok(vec![Some(1)])
    } else {
        Err(Error::usage(format!(
            "it is not plain which of {} is the model's class, `{}`; label its records so, or give \
             them with --positive and the outliers with --negative",
            some_classes(classes),
            excerpt(&model[1])
        )))
    }
}
