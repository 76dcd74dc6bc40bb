//! From a user's wishes, and a dataset's groups, to folds.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};

use mercer_gram::{Event, Monitor};
use mercer_kernels::string::Alphabet;
use mercer_select::{Folds, Splitter};

use super::Job;
use crate::classes::is_missing;
use crate::data::Content;
use crate::labels::number;
use crate::words::{excerpt, some_of, warn};
use crate::{Dataset, Error, Labels, Result, overlaps};

const USUAL_FOLDS: usize = 5;
/// Overlaps are worth a warning if more than one sequence in so many has one.
const MANY_OVERLAP: usize = 10;
/// The names of the fold that is never held out, besides the −1 of scikit-learn's `PredefinedSplit`.
const NEVER: [&str; 3] = ["", "train", "training"];

/// How records are split for cross-validation. Each fold gets its share of each class, and the
/// records of a [group](Dataset::with_groups) stay together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Folding {
    scheme: Scheme,
    repeats: usize,
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scheme {
    Usual,
    Count(usize),
    LeaveOneOut,
    Given,
}

impl Default for Folding {
    fn default() -> Self {
        Self { scheme: Scheme::Usual, repeats: 1, seed: 0 }
    }
}

impl Folding {
    /// Five folds, or fewer if there are not five groups, or five records of two classes.
    pub fn new() -> Self {
        Self::default()
    }

    /// So many folds.
    pub fn count(folds: usize) -> Self {
        Self { scheme: Scheme::Count(folds), ..Self::new() }
    }

    /// A fold for each record, or for each group.
    pub fn leave_one_out() -> Self {
        Self { scheme: Scheme::LeaveOneOut, ..Self::new() }
    }

    /// The dataset's [own folds](Dataset::with_folds).
    pub fn given() -> Self {
        Self { scheme: Scheme::Given, ..Self::new() }
    }

    /// Splits so many times, each time differently.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Sets the seed of the shuffle, and of a random search. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Splits the records, and warns of duplicates that lie in different folds.
    pub(crate) fn split(&self, job: &Job<'_>, monitor: &dyn Monitor) -> Result<Folds> {
        let splitter = match self.scheme {
            Scheme::Usual => {
                Some(Splitter::new(most_folds(job, 0..job.data.len()).clamp(2, USUAL_FOLDS)))
            }
            Scheme::Count(folds) => Some(Splitter::new(folds)),
            Scheme::LeaveOneOut => Some(Splitter::leave_one_out()),
            Scheme::Given => None,
        };
        let folds = match splitter {
            Some(own) => self.set(own.repeats(self.repeats), job).split(&job.targets, monitor)?,
            None if self.repeats != 1 => {
                return Err(Error::usage("--repeats does not apply to folds from a table"));
            }
            None => given(job.data, monitor)?,
        };
        let mut note = format!("{} folds", folds.per_repeat());
        if self.repeats > 1 {
            note += &format!(", {} times", self.repeats);
        }
        if let (Some(groups), Some(_)) = (&job.groups, splitter) {
            note += &format!(", of {} groups", groups.iter().max().map_or(0, |last| last + 1));
        }
        if matches!(self.scheme, Scheme::Usual | Scheme::Count(_)) {
            note += &format!(", seed {}", self.seed);
        }
        monitor.report(Event::Note(&format!("cross-validation: {note}")))?;
        let copies = folds.check_duplicates(keys(job.data), monitor)?;
        if job.groups.is_none() && splitter.is_some() {
            check_overlaps(job.data, copies.len(), monitor)?;
        }
        check_groups(job, &folds, monitor)?;
        Ok(folds)
    }

    /// How the training records of each of the `outer` folds are split again.
    pub(super) fn inner<'j>(&self, job: &'j Job<'_>, outer: &Folds) -> Splitter<'j> {
        let wanted = if let Scheme::Count(folds) = self.scheme { folds } else { USUAL_FOLDS };
        let most = (0..outer.count()).map(|fold| most_folds(job, outer.training(fold).into_iter()));
        self.set(Splitter::new(most.fold(wanted, usize::min).max(2)), job)
    }

    fn set<'j>(&self, splitter: Splitter<'j>, job: &'j Job<'_>) -> Splitter<'j> {
        let splitter = splitter.seed(self.seed);
        job.groups.as_deref().map_or(splitter, |groups| splitter.groups(groups))
    }
}

/// The most folds that these records can fill.
fn most_folds(job: &Job<'_>, records: impl ExactSizeIterator<Item = usize> + Clone) -> usize {
    let units = match &job.groups {
        Some(groups) => records.clone().map(|i| groups[i]).collect::<HashSet<_>>().len(),
        None => records.len(),
    };
    let Some(classes) = job.labels.indices().filter(|_| job.has_classes()) else { return units };
    let mut counts = vec![0; job.labels.classes().len()];
    records.for_each(|i| counts[classes[i]] += 1);
    counts.sort_unstable();
    units.min(counts.iter().rev().nth(1).copied().unwrap_or(0))
}

fn given(data: &Dataset, monitor: &dyn Monitor) -> Result<Folds> {
    if data.origins.folds.len() == 0 {
        return Err(Error::usage("the records have no folds of their own; give them a table"));
    }
    if let Some(record) = data.origins.folds.iter().position(is_missing) {
        let name = &data.origins.folds[record];
        let reason =
            format!("has the fold `{name}`; give it a fold, or `train` never to hold it out");
        return Err(data.error(record, reason));
    }
    let names = data.origins.folds.iter().collect::<Labels>().merge_equal_numbers();
    let is_held = |name: &str| {
        number(name) != Some(-1.0) && !NEVER.iter().any(|never| never.eq_ignore_ascii_case(name))
    };
    let sizes = names.classes().iter().zip(names.counts()).filter(|(name, _)| is_held(name));
    let sizes: Vec<_> = sizes.map(|(name, size)| format!("`{}` ({size})", excerpt(name))).collect();
    monitor.report(Event::Note(&format!("held out in turn: {}", some_of(&sizes, sizes.len()))))?;
    let fold = |own: &[usize]| Some(own[0]).filter(|&fold| is_held(&names.classes()[fold]));
    Ok(Folds::given(&names.iter().map(fold).collect::<Vec<_>>())?)
}

/// Warns if many sequences overlap, besides the `copies` that have had their warning.
fn check_overlaps(data: &Dataset, copies: usize, monitor: &dyn Monitor) -> Result<()> {
    let Some(firsts) = data.sequences().and_then(overlaps::groups) else { return Ok(()) };
    let mut sizes = vec![0; firsts.len()];
    firsts.iter().for_each(|&first| sizes[first] += 1);
    let joined: usize = sizes.iter().filter(|&&size| size > 1).sum();
    if joined.saturating_sub(copies) * MANY_OVERLAP <= data.len() {
        return Ok(());
    }
    let message = format!(
        "{joined} of the {} sequences overlap another, which flatters the figures and favours long \
         exact words; keep them together with --groups overlap",
        data.len()
    );
    warn(monitor, message)
}

/// Warns of groups that keep nothing together.
fn check_groups(job: &Job<'_>, folds: &Folds, monitor: &dyn Monitor) -> Result<()> {
    let Some(groups) = &job.groups else { return Ok(()) };
    let mut sizes = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
    groups.iter().for_each(|&group| sizes[group] += 1);
    let splits_a_group = |fold| {
        let held = folds.held_out(fold);
        let met: HashSet<usize> = held.iter().map(|&record| groups[record]).collect();
        job.trainer.judging.folding.scheme == Scheme::Given
            && met.iter().map(|&group| sizes[group]).sum::<usize>() > held.len()
    };
    let message = if sizes.len() == groups.len() {
        "each record is a group of its own, so --groups keeps nothing together".to_owned()
    } else if (0..folds.count()).any(splits_a_group) {
        "the table of folds parts records of one group, which can make the figures too good"
            .to_owned()
    } else if let Some(name) = job.data.origins.groups.iter().find(|name| is_missing(name)) {
        format!("`{name}` is taken for one group; if it means unknown, give each record its own")
    } else {
        return Ok(());
    };
    warn(monitor, message)
}

/// For each record, bytes that it shares only with its duplicates.
fn keys(data: &Dataset) -> Vec<Vec<u8>> {
    let records = 0..data.len();
    match &data.content {
        Content::Sequences(all) if Alphabet::detect(all).is_some_and(|own| own.is_nucleic()) => {
            all.iter().map(lesser_strand).collect()
        }
        Content::Sequences(all) => all.iter().map(<[u8]>::to_ascii_uppercase).collect(),
        Content::Documents(all) => all.iter().map(|text| text.trim().into()).collect(),
        Content::Nodes => data.ids().map(Vec::from).collect(),
        // A hash, as the rows themselves would be a second copy of the data.
        Content::Vectors(all) => {
            let hash = |row| {
                let (mut bytes, mut hasher) = (Vec::new(), DefaultHasher::new());
                for (feature, value) in all.row(row).filter(|&(_, value)| value != 0.0) {
                    bytes.extend([feature.to_le_bytes(), value.to_le_bytes()].as_flattened());
                }
                hasher.write(&bytes);
                hasher.finish().to_le_bytes().into()
            };
            records.map(hash).collect()
        }
        // Keys would be a second copy of the matrix.
        Content::KernelValues { .. } => records.map(|row| row.to_le_bytes().into()).collect(),
    }
}

/// The lesser of a sequence and its reverse complement.
fn lesser_strand(sequence: &[u8]) -> Vec<u8> {
    let translate = |to: &[u8; 5], letter: &u8| {
        let place = b"ACGTU".iter().position(|base| base.eq_ignore_ascii_case(letter));
        place.map_or(b'N', |place| to[place])
    };
    let forward: Vec<u8> = sequence.iter().map(|letter| translate(b"ACGTT", letter)).collect();
    forward.min(sequence.iter().rev().map(|letter| translate(b"TGCAA", letter)).collect())
}
