//! Which records are held out together.

mod deal;
mod splitter;

use std::collections::HashMap;
use std::hash::Hash;

use mercer_gram::Monitor;

pub use self::splitter::Splitter;
use crate::error::check_length;
use crate::{Error, Result, warn};

/// One or more repeats, each of which holds a record out in at most one of its folds.
///
/// A [`Splitter`] makes them, or they are [`given`](Self::given). Folds are numbered from zero,
/// through all the repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    pub(crate) records: usize,
    /// The records that take part, in rising order: all, but for the inner folds of a nest.
    members: Vec<usize>,
    /// The records that each fold holds out, in rising order.
    held_out: Vec<Vec<usize>>,
    per_repeat: usize,
}

impl Folds {
    /// Takes each record's fold, or `None` for one that stays in training. Folds keep the order of
    /// their numbers, which may have gaps. A single fold is a plain split into training and test.
    pub fn given(folds: &[Option<usize>]) -> Result<Self> {
        let mut held: Vec<usize> = (0..folds.len()).filter(|&i| folds[i].is_some()).collect();
        held.sort_by_key(|&i| folds[i]);
        let held_out: Vec<_> =
            held.chunk_by(|&a, &b| folds[a] == folds[b]).map(Vec::from).collect();
        match &held_out[..] {
            [] => Err(Error::Folds("no record is given a fold".into())),
            [only] if only.len() == folds.len() => Err(Error::Folds(
                "every record is in the same fold, which leaves none to train on".into(),
            )),
            _ => {
                let (records, per_repeat) = (folds.len(), held_out.len());
                Ok(Self { records, members: (0..records).collect(), held_out, per_repeat })
            }
        }
    }

    /// The number of folds, over all the repeats.
    pub fn count(&self) -> usize {
        self.held_out.len()
    }

    /// The number of folds in each repeat.
    pub fn per_repeat(&self) -> usize {
        self.per_repeat
    }

    /// The records that a fold holds out, in rising order.
    ///
    /// # Panics
    ///
    /// If `fold` is not below [`count`](Self::count).
    pub fn held_out(&self, fold: usize) -> &[usize] {
        &self.held_out[fold]
    }

    /// The records that a fold trains on, in rising order.
    ///
    /// # Panics
    ///
    /// If `fold` is not below [`count`](Self::count).
    pub fn training(&self, fold: usize) -> Vec<usize> {
        let mut held = self.held_out[fold].iter().peekable();
        self.members.iter().filter(|i| held.next_if_eq(i).is_none()).copied().collect()
    }

    /// The records that some fold holds out while it trains on a duplicate, in rising order. If
    /// there are any, the monitor is warned.
    ///
    /// Records are duplicates if their keys are equal. For DNA, a key may be the lesser of a
    /// sequence and its reverse complement.
    pub fn check_duplicates<K: Hash + Eq>(
        &self,
        keys: impl IntoIterator<Item = K>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<usize>> {
        let mut firsts = HashMap::new();
        let keys = keys.into_iter().enumerate().map(|(i, key)| *firsts.entry(key).or_insert(i));
        self.check_copies(&keys.collect::<Vec<_>>(), monitor)
    }

    /// `first` gives the first record that is equal to each.
    fn check_copies(&self, first: &[usize], monitor: &dyn Monitor) -> Result<Vec<usize>> {
        check_length("keys", first.len(), self.records)?;
        let (mut trained, mut leaks) = (vec![0_usize; self.records], vec![false; self.records]);
        self.members.iter().for_each(|&i| trained[first[i]] += 1);
        for held in &self.held_out {
            held.iter().for_each(|&i| trained[first[i]] -= 1);
            held.iter().for_each(|&i| leaks[i] |= trained[first[i]] > 0);
            held.iter().for_each(|&i| trained[first[i]] += 1);
        }
        let leaks: Vec<usize> = (0..self.records).filter(|&i| leaks[i]).collect();
        if !leaks.is_empty() {
            let message = "records are held out while a duplicate is trained on, which flatters the \
                           figures: remove the duplicates, or keep them together in groups";
            warn(monitor, message, leaks.clone())?;
        }
        Ok(leaks)
    }
}
