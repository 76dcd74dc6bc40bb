//! From a [`Folding`], and a dataset's groups and relatives, to folds.

use std::collections::HashSet;

use mercer_data::Content;
use mercer_data::messages::{excerpt, short, some_of};
use mercer_data::number;
use mercer_gram::setting::{GROUPS, REPEATS};
use mercer_io::table::is_missing;
use mercer_select::{Folds, Splitter};
use mercer_seq::Sequences;

use crate::relatives::Relatives;
use crate::train::{Folding, Job, Scheme};
use crate::{Alphabet, Dataset, Error, Labels, Monitor, Result, WarningKind};

const USUAL_FOLDS: usize = 5;
const USUAL_IDENTITY: f64 = 0.9;
/// The names of the fold that is never held out, besides the −1 of scikit-learn's `PredefinedSplit`.
const NEVER: [&str; 3] = ["", "train", "training"];

/// Splits the records of a job, or those that one of its folds trains on.
pub(crate) struct Splits<'a> {
    job: &'a Job<'a>,
    folding: Folding,
    /// The user's group of each record, if there are any.
    given: Option<Vec<usize>>,
    /// Those groups, joined by relatives.
    groups: Option<Vec<usize>>,
    relatives: Option<Relatives>,
}

impl<'a> Splits<'a> {
    pub fn new(job: &'a Job<'a>, monitor: &dyn Monitor) -> Result<Self> {
        let (folding, given) = (job.trainer.cv.folding, given_groups(job.data));
        let mut splits = Self { job, folding, groups: given.clone(), given, relatives: None };
        let Some(relatives) = splits.find_relatives(monitor)? else { return Ok(splits) };
        let (joined, all) = (splits.join(&relatives), Vec::from_iter(0..job.data.len()));
        if most_folds(job, Some(&joined), &all) >= 2 {
            (splits.groups, splits.relatives) = (Some(joined), Some(relatives));
        } else if most_folds(job, splits.given.as_deref(), &all) >= 2 {
            let message = "too few of the records differ to keep their copies in one fold, so the \
                           held-out scores hold only for further copies of these";
            monitor.warn(message)?;
        }
        Ok(splits)
    }

    fn find_relatives(&self, monitor: &dyn Monitor) -> Result<Option<Relatives>> {
        let (data, given) = (self.job.data, self.job.kernel.alphabet.as_ref());
        let are_proteins = |all: &Sequences| {
            given.cloned().or_else(|| Alphabet::detect(all)).is_some_and(|own| own.is_protein())
        };
        let mut contents = data.fields().iter().map(|own| &own.content).chain([data.content()]);
        let has_proteins =
            contents.any(|own| matches!(own, Content::Sequences(all) if are_proteins(all)));
        let refuse = |reason| Err(Error::usage(format!("an identity in {GROUPS} {reason}")));
        let identity = match self.folding.identity {
            _ if !self.folding.groups_relatives => return Ok(None),
            Some(_) if !has_proteins => {
                return refuse("is for proteins; give other records a table of groups");
            }
            Some(identity) if !(0.3..=1.0).contains(&identity) => {
                return refuse(
                    "must be from 30% to 100%; unrelated proteins reach lower ones by chance",
                );
            }
            identity => identity.unwrap_or(USUAL_IDENTITY),
        };
        Relatives::in_any_field(data, |data| {
            match data.sequences().filter(|all| are_proteins(all)) {
                Some(all) => Relatives::among_proteins((data, all), identity, monitor),
                None => Ok(Relatives::find(data)),
            }
        })
    }

    /// Relatives share a group unless that leaves the folds too uneven: windows that tile a
    /// chromosome are cut into stretches, and the user's groups are joined only within one fold's
    /// share.
    fn join(&self, relatives: &Relatives) -> Vec<usize> {
        let total = self.job.data.len();
        let share = total / self.wanted().max(1);
        match &self.given {
            Some(given) if self.folding.scheme == Scheme::LeaveOneOut => given.clone(),
            Some(given) => relatives.join(given, [share; 2]),
            None => {
                let alone = Vec::from_iter(0..total);
                let (whole, mut sizes) = (relatives.join(&alone, [total; 2]), vec![0; total]);
                whole.iter().for_each(|&group| sizes[group] += 1);
                match sizes.iter().any(|size| 2 * size > total) {
                    true => relatives.join(&alone, [total, share / 2]),
                    false => whole,
                }
            }
        }
    }

    /// Splits all the records, and tells the log how.
    pub fn all(&self, monitor: &dyn Monitor) -> Result<Folds> {
        let Folding { scheme, repeats, seed, .. } = self.folding;
        let all = Vec::from_iter(0..self.job.data.len());
        let splitter = match scheme {
            Scheme::Usual => Splitter::new(self.fitting(&all)),
            Scheme::Count(folds) => Splitter::new(folds),
            Scheme::LeaveOneOut => Splitter::leave_one_out(),
            Scheme::Given => return self.as_given(monitor),
        };
        let folds = self.set(splitter.repeats(repeats)).split(&self.job.targets, monitor);
        let folds = folds.map_err(|error| match (error, &self.relatives) {
            (mercer_select::Error::Folds(cause), Some(_)) if self.groups != self.given => {
                Error::data(format!("{cause}. Copies and overlapping sequences are one group, unless {GROUPS} is none"))
            }
            (other, _) => other.into(),
        })?;
        let mut note = format!("cross-validation: {} folds", folds.per_repeat());
        if repeats > 1 {
            note += &format!(", {repeats} times");
        }
        if let Some(groups) = &self.groups {
            note += &format!(", of {} groups", HashSet::<_>::from_iter(groups).len());
        }
        if scheme != Scheme::LeaveOneOut {
            note += &format!(", seed {seed}");
        }
        if let Some(relatives) = &self.relatives {
            note += "; no fold trains on a copy or an overlap of a record that it holds out";
            if let Some(identity) = relatives.identity {
                note +=
                    &format!(", nor on a protein {}% identical to it", short(100.0 * identity, 4));
            }
        }
        monitor.note(&note)?;
        if self.given.as_ref().is_some_and(|own| HashSet::<_>::from_iter(own).len() == all.len()) {
            monitor.warn(&format!(
                "each record is a group of its own, so {GROUPS} keeps nothing together"
            ))?;
        }
        Ok(self.purge(folds))
    }

    /// Splits the records that a fold trains on, as they would be split on their own.
    pub fn within(&self, records: Vec<usize>) -> Result<Folds> {
        let splitter = self.set(Splitter::new(self.fitting(&records)));
        match splitter.split_within(&self.job.targets, records) {
            Err(mercer_select::Error::Folds(cause)) => {
                Err(Error::data(format!("among the training records of a fold, {cause}")))
            }
            other => Ok(self.purge(other?)),
        }
    }

    /// Whether these records fill two folds.
    pub fn can_split(&self, records: &[usize]) -> bool {
        most_folds(self.job, self.groups.as_deref(), records) >= 2
    }

    /// The number of folds, where the records allow it.
    fn wanted(&self) -> usize {
        if let Scheme::Count(folds) = self.folding.scheme { folds } else { USUAL_FOLDS }
    }

    fn fitting(&self, records: &[usize]) -> usize {
        most_folds(self.job, self.groups.as_deref(), records).min(self.wanted()).max(2)
    }

    fn set<'s>(&'s self, splitter: Splitter<'s>) -> Splitter<'s> {
        self.groups.as_deref().into_iter().fold(splitter.seed(self.folding.seed), Splitter::groups)
    }

    /// Where relatives do not share a group, a fold trains on none of those that it holds out.
    fn purge(&self, folds: Folds) -> Folds {
        match self.relatives.as_ref().zip(self.groups.as_ref()) {
            Some((all, groups)) if !all.are_within(groups) => folds.purge(|held| all.of(held)),
            _ => folds,
        }
    }

    /// The user's own folds stay as they are.
    fn as_given(&self, monitor: &dyn Monitor) -> Result<Folds> {
        if self.folding.repeats != 1 {
            return Err(Error::usage(format!("{REPEATS} does not apply to folds from a table")));
        }
        let (data, mut leaks) = (self.job.data, Vec::new());
        let folds = given_folds(data, monitor)?;
        for fold in 0..folds.count() {
            let (held, training) = (folds.held_out(fold), folds.training(fold));
            if let Some(groups) = &self.given {
                let trained = HashSet::<_>::from_iter(training.iter().map(|&i| groups[i]));
                if let Some(&parted) = held.iter().find(|&&i| trained.contains(&groups[i])) {
                    let reason = format!(
                        "is in another fold than others of its group; mend the table of \
                                  folds, or drop it or {GROUPS}"
                    );
                    return Err(data.error(parted, reason).into());
                }
            }
            if let Some(known) = self.relatives.as_ref().map(|all| all.of(&training)) {
                leaks.extend(held.iter().filter(|&&record| known[record]));
            }
        }
        let message = "the given folds hold records out while they train on a duplicate or an \
                       overlap, which flatters the figures; let Mercer make the folds";
        monitor.warn_of(leaks, WarningKind::Other, message)?;
        Ok(folds)
    }
}

/// Groups are numbered in the order of their names. A record whose group is missing is one alone.
fn given_groups(data: &Dataset) -> Option<Vec<usize>> {
    let names: Labels = data.origins().groups.iter().collect();
    let mut groups = names.indices().filter(|all| !all.is_empty())?.to_vec();
    let (mut next, mut seen) = (names.classes().len().., HashSet::new());
    for group in &mut groups {
        if is_missing(&names.classes()[*group]) && !seen.insert(*group) {
            *group = next.next()?;
        }
    }
    Some(groups)
}

/// The most folds that these records can fill, with two classes in each.
fn most_folds(job: &Job<'_>, groups: Option<&[usize]>, records: &[usize]) -> usize {
    let classes = job.labels.indices().filter(|_| job.has_classes());
    let unit = |&i: &usize| (groups.map_or(i, |all| all[i]), classes.map_or(0, |all| all[i]));
    let mut units = Vec::from_iter(records.iter().map(unit));
    units.sort_unstable();
    units.dedup();
    let mut counts = vec![0; job.targets.class_count()];
    units.iter().for_each(|&(_, class)| counts[class] += 1);
    counts.sort_unstable();
    counts.into_iter().rev().nth(usize::from(classes.is_some())).unwrap_or(0)
}

fn given_folds(data: &Dataset, monitor: &dyn Monitor) -> Result<Folds> {
    let given = &data.origins().folds;
    if given.is_empty() {
        return Err(Error::usage("the records have no folds of their own; give them a table"));
    }
    if let Some(record) = given.iter().position(|own| !own.is_empty() && is_missing(own)) {
        let name = &given[record];
        let reason =
            format!("has the fold `{name}`; give it a fold, or `train` never to hold it out");
        return Err(data.error(record, reason).into());
    }
    let names = given.iter().collect::<Labels>().merge_equal_numbers();
    let is_held = |name: &str| {
        number(name) != Some(-1.0) && !NEVER.iter().any(|never| never.eq_ignore_ascii_case(name))
    };
    let sizes = names.classes().iter().zip(names.counts()).filter(|(name, _)| is_held(name));
    let sizes: Vec<_> = sizes.map(|(name, size)| format!("`{}` ({size})", excerpt(name))).collect();
    monitor.note(&format!("held out in turn: {}", some_of(&sizes, sizes.len())))?;
    let fold = |own: &[usize]| Some(own[0]).filter(|&fold| is_held(&names.classes()[fold]));
    Ok(Folds::given(&names.iter().map(fold).collect::<Vec<_>>())?)
}
