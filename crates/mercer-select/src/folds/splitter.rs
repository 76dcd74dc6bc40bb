//! Making folds.

use mercer_gram::Monitor;

use super::Folds;
use super::deal::deal;
use crate::error::check_length;
use crate::random::draw;
use crate::{Error, Result, Targets, warn};

/// The most folds, short of leaving one out, and the most repeats.
const MOST: usize = 1000;

/// How to split records into stratified [`Folds`].
///
/// The records of a class that has fewer members than there are folds stay in training, with a
/// warning, unless they share a group with others. A seed gives the same folds in every release.
///
/// ```
/// use mercer_gram::Silent;
/// use mercer_select::{Splitter, Targets};
///
/// let targets = Targets::classes(&[0, 1, 0, 1, 0, 1], 2)?;
/// let chromosomes = [7, 7, 7, 7, 9, 9];
/// let folds = Splitter::new(2).groups(&chromosomes).split(&targets, &Silent)?;
/// assert_eq!(folds.held_out(1), [4, 5]);
/// assert_eq!(folds.training(1), [0, 1, 2, 3]);
/// # Ok::<(), mercer_select::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Splitter<'a> {
    /// `None` leaves one out.
    folds: Option<usize>,
    repeats: usize,
    seed: u64,
    groups: Option<&'a [usize]>,
}

impl<'a> Splitter<'a> {
    /// From 2 to 1,000 folds, once, with the seed 0.
    pub fn new(folds: usize) -> Self {
        Self { folds: Some(folds), ..Self::leave_one_out() }
    }

    /// A fold for each record, or for each group. Only a class of one stays in training.
    pub fn leave_one_out() -> Self {
        Self { folds: None, repeats: 1, seed: 0, groups: None }
    }

    /// Splits up to 1,000 times over, each time differently.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Sets the seed of the shuffle.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps records with the same number together, and stratifies as far as that allows.
    pub fn groups(self, groups: &'a [usize]) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// Splits all the records.
    pub fn split(&self, targets: &Targets, monitor: &dyn Monitor) -> Result<Folds> {
        self.split_within(targets, (0..targets.records()).collect(), monitor)
    }

    /// Splits `members`. The other records are neither trained on nor held out.
    pub(crate) fn split_within(
        &self,
        targets: &Targets,
        members: Vec<usize>,
        monitor: &dyn Monitor,
    ) -> Result<Folds> {
        self.check(targets)?;
        let group = |&i: &usize| self.groups.map_or(i, |groups| groups[i]);
        let mut sorted = members.clone();
        sorted.sort_by_key(group);
        let units = sorted.chunk_by(|a, b| group(a) == group(b));
        self.check_units(units.clone().count(), "")?;

        let (needed, counts) = (self.folds.unwrap_or(2), targets.counts(&members));
        let is_rare = |&i: &usize| targets.has_classes() && counts[targets.sets[i][0]] < needed;
        let common = counts.iter().filter(|&&count| count >= needed).count();
        if targets.has_classes() && common < 2 {
            let advice = if needed > 2 { "use fewer folds, or give" } else { "give" };
            return Err(Error::Folds(format!(
                "cross-validation needs two classes of at least {needed} records each, and {} so \
                 many: {advice} more records",
                if common == 0 { "none has" } else { "only one has" }
            )));
        }
        let (staying, units): (Vec<_>, Vec<_>) = units.partition(|unit| unit.iter().all(is_rare));
        self.check_units(units.len(), ", besides those of the rarest classes")?;
        if !staying.is_empty() {
            let mut staying = staying.concat();
            staying.sort_unstable();
            let message = format!(
                "classes with fewer than {needed} records stay in training, so that no figure \
                 counts their records"
            );
            warn(monitor, &message, staying)?;
        }

        let held_out: Vec<Vec<usize>> = match self.folds {
            None => units.into_iter().map(Vec::from).collect(),
            Some(folds) => (0..self.repeats)
                .flat_map(|repeat| {
                    deal(targets, &units, folds, draw(self.seed, repeat), repeat > 0)
                })
                .collect(),
        };
        let per_repeat = held_out.len() / self.repeats;
        Ok(Folds { records: targets.records(), members, held_out, per_repeat })
    }

    fn check(&self, targets: &Targets) -> Result<()> {
        if let Some(folds) = self.folds.filter(|folds| !(2..=MOST).contains(folds)) {
            let reason = format!("must be from 2 to {MOST}, or leave-one-out, not {folds}");
            return Err(Error::parameter("the number of folds", reason));
        }
        let reason = match (self.folds, self.repeats) {
            (_, 1) | (Some(_), 2..=MOST) => None,
            (Some(_), repeats) => Some(format!("must be from 1 to {MOST}, not {repeats}")),
            (None, _) => Some("must be 1 for leave-one-out, whose folds never vary".into()),
        };
        if let Some(reason) = reason {
            return Err(Error::parameter("the number of repeats", reason));
        }
        let what = format!("{} repeats of {} records", self.repeats, targets.records());
        // Each time that a record is held out, it has a place and a decision value.
        let bytes = 16 * self.repeats as u64 * targets.records() as u64;
        mercer_gram::check_memory(bytes, what, "use fewer repeats")?;
        self.groups.map_or(Ok(()), |groups| check_length("groups", groups.len(), targets.records()))
    }

    /// Every fold needs a record, or a group.
    fn check_units(&self, units: usize, besides: &str) -> Result<()> {
        let needed = self.folds.unwrap_or(2);
        let message = match (self.groups, units) {
            _ if units >= needed => return Ok(()),
            (Some(_), 1) => format!(
                "all the records are in a single group{besides}, so none can be held out: group \
                 them more finely, or not at all"
            ),
            (Some(_), 2..) => format!(
                "{needed} folds need {needed} groups, but there are {units}{besides}: use {units} \
                 folds, or group the records more finely"
            ),
            _ => format!("{needed} folds need at least {needed} records, not {units}"),
        };
        Err(Error::Folds(message))
    }
}
