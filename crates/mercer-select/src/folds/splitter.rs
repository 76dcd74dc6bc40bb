//! Making folds.

use mercer_gram::random::draw;
use mercer_gram::{Monitor, check_length};

use super::Folds;
use super::deal::deal;
use crate::{Error, Result, Targets};

/// The most folds, short of leaving one out, and the most repeats.
const MOST: usize = 1000;

/// How to split records into stratified [`Folds`].
///
/// Every record is held out once. One whose class has no other member is then of a class that its
/// fold never saw, as some new records will be. A seed gives the same folds in every release.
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

    /// A fold for each record, or for each group.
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

    /// Splits all the records. The monitor hears how many are of a class that their fold lacks.
    pub fn split(&self, targets: &Targets, monitor: &dyn Monitor) -> Result<Folds> {
        let folds = self.split_within(targets, (0..targets.records()).collect())?;
        let totals = targets.counts(&folds.members);
        let unseen = |held: &Vec<usize>| -> usize {
            let mut classes = Vec::from_iter(held.iter().map(|&i| targets.of(i)[0]));
            classes.sort_unstable();
            let whole = classes.chunk_by(|a, b| a == b).filter(|all| all.len() == totals[all[0]]);
            whole.map(<[usize]>::len).sum()
        };
        if targets.has_classes()
            && let count @ 1.. =
                folds.held_out[..folds.per_repeat].iter().map(unseen).sum::<usize>()
        {
            monitor.note(&format!(
                "held out with all of their class, and so sure to be wrong: {count} of {} records",
                targets.records()
            ))?;
        }
        Ok(folds)
    }

    /// Splits `members`, such as the training records of another fold. The other records are
    /// neither trained on nor held out.
    pub fn split_within(&self, targets: &Targets, mut members: Vec<usize>) -> Result<Folds> {
        members.sort_unstable();
        members.dedup();
        if members.last() >= Some(&targets.records()) {
            return Err(Error::parameter("the records to split", "must be among the targets"));
        }
        self.check(targets)?;
        let group = |&i: &usize| self.groups.map_or(i, |groups| groups[i]);
        let mut sorted = members.clone();
        sorted.sort_by_key(group);
        let units = Vec::from_iter(sorted.chunk_by(|a, b| group(a) == group(b)));
        self.check_units(units.len())?;

        let (needed, counts) = (self.folds.unwrap_or(2), targets.counts(&members));
        let common = counts.iter().filter(|&&count| count >= needed).count();
        if targets.has_classes() && common < 2 {
            let advice = if needed > 2 { "use fewer folds, or give" } else { "give" };
            return Err(Error::Folds(format!(
                "cross-validation needs two classes of at least {needed} records each, and {} so \
                 many: {advice} more records",
                if common == 0 { "none has" } else { "only one has" }
            )));
        }

        let held_out: Vec<Vec<usize>> = match self.folds {
            None => units.into_iter().map(Vec::from).collect(),
            Some(folds) => (0..self.repeats)
                .flat_map(|repeat| {
                    deal(targets, &members, &units, folds, draw(self.seed, repeat), repeat > 0)
                })
                .collect(),
        };
        Ok(Folds::new(targets.records(), members, held_out, self.repeats))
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
        let groups = self.groups.map_or(targets.records(), <[_]>::len);
        Ok(check_length("the list of groups", groups, targets.records())?)
    }

    /// Every fold needs a record, or a group.
    fn check_units(&self, units: usize) -> Result<()> {
        let needed = self.folds.unwrap_or(2);
        let message = match (self.groups, units) {
            _ if units >= needed => return Ok(()),
            (Some(_), 1) => String::from(
                "all the records are in a single group, so none can be held out: group \
                 them more finely, or not at all",
            ),
            (Some(_), 2..) => format!(
                "{needed} folds need {needed} groups, but there are {units}: use {units} \
                 folds, or group the records more finely"
            ),
            _ => format!("{needed} folds need at least {needed} records, not {units}"),
        };
        Err(Error::Folds(message))
    }
}
