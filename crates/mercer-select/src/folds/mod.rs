//! Which records are held out together.

mod deal;
mod splitter;

use std::ops::Range;

pub use self::splitter::Splitter;
use crate::{Error, Result};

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
    /// The records that each fold neither holds out nor trains on, in rising order.
    purged: Vec<Vec<usize>>,
    per_repeat: usize,
}

impl Folds {
    fn new(records: usize, members: Vec<usize>, held_out: Vec<Vec<usize>>, repeats: usize) -> Self {
        let (purged, per_repeat) = (vec![Vec::new(); held_out.len()], held_out.len() / repeats);
        Self { records, members, held_out, purged, per_repeat }
    }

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
            _ => Ok(Self::new(folds.len(), (0..folds.len()).collect(), held_out, 1)),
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

    /// The records that are split, in rising order.
    pub fn members(&self) -> &[usize] {
        &self.members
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
        let [mut held, mut purged] =
            [&self.held_out[fold], &self.purged[fold]].map(|own| own.iter().peekable());
        let is_trained = |i: &&usize| held.next_if_eq(i).or_else(|| purged.next_if_eq(i)).is_none();
        self.members.iter().filter(is_trained).copied().collect()
    }

    /// Some of the folds, as one repeat.
    ///
    /// # Panics
    ///
    /// If `folds` ends past [`count`](Self::count).
    #[must_use]
    pub fn part(&self, folds: Range<usize>) -> Self {
        let (held_out, purged) = (&self.held_out[folds.clone()], &self.purged[folds]);
        let plain = Self::new(self.records, self.members.clone(), held_out.to_vec(), 1);
        Self { purged: purged.to_vec(), ..plain }
    }

    /// Keeps each fold from training on the `relatives` of the records that it holds out. They are
    /// given as a mark for every record. This serves where relatives cannot share a fold.
    #[must_use]
    pub fn purge(mut self, relatives: impl Fn(&[usize]) -> Vec<bool>) -> Self {
        for fold in 0..self.count() {
            let (marks, mut training) = (relatives(&self.held_out[fold]), self.training(fold));
            training.retain(|&record| marks.get(record) == Some(&true));
            self.purged[fold].append(&mut training);
            self.purged[fold].sort_unstable();
        }
        self
    }
}
