//! Which records a one-class model takes for its own.

use mercer_data::messages::{excerpt, records};
use mercer_data::{Dataset, Labels, Naming, POSITIVE_CLASS};
use mercer_gram::setting::{POSITIVE, POSITIVE_LABEL, SCALE};
use mercer_gram::{Expansion, Monitor, Targets};

use super::classes::find_class;
use crate::model::SIDES;
use crate::{Error, Result};

/// Two classes: the outliers, and the records to learn from. Those are of the `positive` class, or
/// else all.
pub(crate) fn sides_of(
    data: &Dataset,
    positive: Option<&str>,
    monitor: &dyn Monitor,
) -> Result<Labels> {
    let given = data.labels().map(Labels::to_classes);
    let labels = given.as_ref();
    let class = match (labels, positive) {
        (None, Some(_)) => {
            return Err(Error::usage(format!(
                "{POSITIVE_LABEL} does not apply, as the records have no labels"
            )));
        }
        (Some(labels), Some(name)) => Some(find_class(labels, POSITIVE_LABEL, name)?),
        (Some(labels), None) if labels.naming() == Naming::Sides => {
            Some(find_class(labels, POSITIVE, POSITIVE_CLASS)?)
        }
        (_, None) => None,
    };
    let ([outlier, inlier], named) = (SIDES, labels.zip(class));
    let is_inlier = |i| named.is_none_or(|(labels, class)| labels.of(i).contains(&class));
    let inliers = Vec::from_iter((0..data.len()).map(is_inlier));
    let counts = |i: usize| inliers[i] && data.weights().is_none_or(|all| all[i] > 0.0);
    if !(0..data.len()).any(counts) {
        return Err(Error::data("there is no record with a weight above zero to train on"));
    }
    let name = named.filter(|_| positive.is_some()).map_or(inlier, |(all, at)| &all.classes()[at]);
    let own = inliers.iter().filter(|&&is| is).count();
    let mut note = format!("{} of one class, `{}`", records(own), excerpt(name));
    if own < data.len() {
        note += &format!("; the {} others are not learnt from", data.len() - own);
    } else if labels.is_some_and(|labels| labels.classes().len() > 1) {
        note += &format!("; their labels are not used ({POSITIVE_LABEL} would pick one class)");
    }
    monitor.note(&note)?;
    let classes = [if name == outlier { "other" } else { outlier }, name].map(String::from);
    let places = Vec::from_iter(inliers.into_iter().map(usize::from));
    Ok(Labels::named(classes.into(), Targets::classes(&places, 2)?)?)
}

/// Refuses a plane through the origin. The bias is its distance from there, times ‖w‖.
pub(crate) fn check_plane(expansion: &Expansion, tolerance: f64) -> Result<()> {
    if expansion.outputs().all(|output| output.bias.abs() > tolerance) {
        return Ok(());
    }
    Err(Error::data(format!(
        "the records surround the origin, so no plane parts them from it and the scores would be \
         noise; use the rbf kernel, or if scaling has centred them, {}",
        SCALE.to("none")
    )))
}
