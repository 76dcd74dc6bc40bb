//! Which records a one-class model takes for its own.

use mercer_gram::{Event, Expansion, Monitor, Silent};

use crate::labels::{Naming, POSITIVE, number};
use crate::selection::{Finish, Job};
use crate::space::Basis;
use crate::tally::Tally;
use crate::words::{excerpt, records, some_classes, warn};
use crate::{Dataset, Error, Formulation, Labels, Model, Result, Trainer, classes};

const INLIER: &str = "inlier";
const OUTLIER: &str = "outlier";
/// A share of support vectors that passes ν by more than this is worth a warning.
const EXCESS: f64 = 0.25;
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
        mut known: Option<Finish>,
        monitor: &dyn Monitor,
    ) -> Result<Model> {
        let Job { data, labels, .. } = job;
        if known.is_none() && self.judging.is_needed() {
            known = Some(Tally::run(data, monitor, |tally| {
                let folds = self.judging.folding.split(job, tally)?;
                let basis = Basis::fit(&self.choice, data, tally)?;
                let (spec, gram) = (basis.space().spec(), self.gram(job, &basis, tally)?);
                Ok(job.finish(job.hold_out((spec, &*gram), &folds, false, tally)?, tally)?.0)
            })?);
        }
        let kept = Vec::from_iter((0..data.len()).filter(|&i| labels.of(i) == [1]));
        self.fit_job(&Job::new(self, &data.select(&kept)?, &Silent)?, known, monitor)
    }
}

/// Only a support vector can be refused when it is left out. If ν accounts for few of them, the
/// boundary hugs the training records.
pub(crate) fn warn_of_refusals(
    formulation: Formulation,
    support_vectors: usize,
    records: usize,
    monitor: &dyn Monitor,
) -> Result<()> {
    let nu = formulation.get("nu").unwrap_or(1.0);
    if support_vectors as f64 <= (nu + EXCESS) * records as f64 {
        return Ok(());
    }
    let message = format!(
        "{support_vectors} of {records} records are support vectors, so new records of the class \
         may be called outliers far more often than nu = {nu} suggests. Measure that with `mercer \
         cv`; then try a broader kernel, or a threshold (--target-precision, with known outliers)"
    );
    warn(monitor, message)
}

/// The bias is the plane's distance from the origin, times ‖w‖.
pub(crate) fn warn_of_no_plane(
    expansion: &Expansion,
    tolerance: f64,
    monitor: &dyn Monitor,
) -> Result<()> {
    if expansion.outputs().all(|output| output.bias.abs() > tolerance) {
        return Ok(());
    }
    let message = "the records surround the origin, so no plane parts them from it and the scores \
                   are noise; use the rbf kernel, or --scale none";
    warn(monitor, message)
}

/// For each of the labels' classes, 1 if it is the class of a model that has these two, and else 0.
pub(crate) fn places(labels: &Labels, model: &[String]) -> Result<Vec<Option<usize>>> {
    let (classes, places) = (labels.classes(), labels.places_in(model));
    let is_sign = |class: &String| number(class).is_some_and(|value| value.abs() == 1.0);
    if places.iter().any(Option::is_some) {
        // Beside `outlier` alone, another name may be either side.
        let rest = places.contains(&Some(1)).then_some(0);
        Ok(places.into_iter().map(|place| place.or(rest)).collect())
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
