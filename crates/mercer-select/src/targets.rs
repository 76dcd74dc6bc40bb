//! What is to be predicted of each record.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::random::draw;
use crate::regression::ranks;
use crate::{Error, Result};

/// The most classes or labels.
const MOST_CLASSES: usize = 1 << 24;
/// Numbers are stratified by so many quantiles.
const QUANTILES: usize = 10;

/// Each record's class, its set of labels, or its number. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    /// Sorted, and without repeats. For a number, its quantile.
    pub(crate) sets: Arc<[Vec<usize>]>,
    pub(crate) classes: usize,
    pub(crate) multi_label: bool,
    pub(crate) values: Option<Arc<[f64]>>,
    /// Whether all records are of the one class that a one-class machine learns.
    pub(crate) are_inliers: bool,
}

impl Targets {
    /// One of the classes `0..classes` for each record. Of two, class 1 is the positive one.
    pub fn classes(labels: &[usize], classes: usize) -> Result<Self> {
        Self::new(labels.iter().map(|&label| vec![label]).collect(), classes, false)
    }

    /// Any number of the labels `0..labels` for each record.
    pub fn label_sets(
        sets: impl IntoIterator<Item = impl AsRef<[usize]>>,
        labels: usize,
    ) -> Result<Self> {
        Self::new(sets.into_iter().map(|set| set.as_ref().to_vec()).collect(), labels, true)
    }

    /// A number for each record, for regression. Folds and samples get their share of each tenth
    /// of the records, from the lowest to the highest.
    pub fn values(values: &[f64]) -> Result<Self> {
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            return Err(Error::Score { index });
        }
        let quantile = |rank: f64| vec![rank as usize * QUANTILES / values.len()];
        let strata =
            Self::new(ranks(values).into_iter().map(quantile).collect(), QUANTILES, false)?;
        Ok(Self { values: Some(values.into()), ..strata })
    }

    /// So many records for a one-class machine, which are all of class 1. Where outliers are known,
    /// give them as class 0 of two [`classes`](Self::classes) instead.
    pub fn inliers(records: usize) -> Self {
        let sets = vec![vec![1]; records].into();
        Self { sets, classes: 2, multi_label: false, values: None, are_inliers: true }
    }

    /// The standard deviation of the numbers, if they are numbers and any has weight. A weight
    /// counts as so many copies of a record.
    #[doc(hidden)]
    pub fn deviation(&self, weights: Option<&[f64]>) -> Option<f64> {
        let values = self.values.as_deref()?;
        let weight = |i: usize| weights.map_or(1.0, |all| all[i]);
        let records = (0..values.len()).filter(|&i| weight(i) > 0.0);
        let total: f64 = records.clone().map(weight).sum();
        let mean = |of: &dyn Fn(f64) -> f64| -> f64 {
            records.clone().map(|i| weight(i) / total * of(values[i])).sum()
        };
        // The mean of equal values may be rounded away from them, but that of zeros is not.
        let first = values[records.clone().next()?];
        let centre = mean(&|value| value - first);
        Some(mean(&|value| (value - first - centre).powi(2)).sqrt())
    }

    /// Each record's class or, if it has a number, the tenth of the records that it is in.
    #[doc(hidden)]
    pub fn stratum_of_each(&self) -> Option<Vec<usize>> {
        (!self.multi_label).then(|| self.sets.concat())
    }

    fn new(mut sets: Vec<Vec<usize>>, classes: usize, multi_label: bool) -> Result<Self> {
        if classes > MOST_CLASSES {
            let reason = format!("must be at most {MOST_CLASSES}, not {classes}");
            return Err(Error::parameter("the number of classes", reason));
        }
        for (index, set) in sets.iter_mut().enumerate() {
            set.sort_unstable();
            set.dedup();
            if let Some(&class) = set.last().filter(|&&class| class >= classes) {
                return Err(Error::Class { index, class, classes });
            }
        }
        Ok(Self { sets: sets.into(), classes, multi_label, values: None, are_inliers: false })
    }

    /// The number of records.
    pub fn records(&self) -> usize {
        self.sets.len()
    }

    /// A stratified sample of `size` records, or all if there are no more, in rising order.
    ///
    /// Each class gets one record, the largest classes first, and then its share of the rest. A
    /// record with several labels counts for the rarest. With the same seed, a larger sample holds a
    /// smaller one.
    pub fn sample(&self, size: usize, seed: u64) -> Vec<usize> {
        let mut records: Vec<usize> = (0..self.records()).collect();
        let counts = self.counts(&records);
        let stratum = |&i: &usize| self.strata(i).min_by_key(|&stratum| counts[stratum]);
        records.sort_by_cached_key(|i| (stratum(i), draw(seed, *i)));
        let mut turns = Vec::with_capacity(records.len());
        for members in records.chunk_by(|a, b| stratum(a) == stratum(b)) {
            // Sainte-Laguë's divisors. The bits of positive numbers sort as the numbers do.
            let turn =
                |k: usize| if k == 0 { 0.0 } else { (k as f64 + 0.5) / members.len() as f64 };
            let key = |(k, &i)| (turn(k).to_bits(), Reverse(members.len()), draw(seed, i), i);
            turns.extend(members.iter().enumerate().map(key));
        }
        turns.sort_unstable();
        let mut sample: Vec<usize> = turns.into_iter().take(size).map(|turn| turn.3).collect();
        sample.sort_unstable();
        sample
    }

    /// The records of each class or label, and in all. A weight counts as so many copies of one.
    pub fn sizes(&self, weights: Option<&[f64]>) -> (Vec<f64>, f64) {
        let (mut sizes, mut total) = (vec![0.0; self.classes], 0.0);
        for (record, set) in self.sets.iter().enumerate() {
            let weight = weights.and_then(|all| all.get(record)).map_or(1.0, |&own| own);
            set.iter().for_each(|&class| sizes[class] += weight);
            total += weight;
        }
        (sizes, total)
    }

    /// Class weights with which each class counts the same in all: `records / (classes × records
    /// of the class)`. For a label, the records without it over those with it. Records are counted
    /// as in [`sizes`](Self::sizes).
    pub fn balanced_weights(&self, weights: Option<&[f64]>) -> Vec<f64> {
        let (sizes, total) = self.sizes(weights);
        let present = sizes.iter().filter(|&&size| size > 0.0).count();
        let weight = |size: f64| match size {
            _ if size == 0.0 || size == total => 1.0,
            _ if self.multi_label => (total - size) / size,
            _ => total / present as f64 / size,
        };
        sizes.into_iter().map(weight).collect()
    }

    /// A record's labels. Having none is a stratum too, numbered after the labels.
    pub(crate) fn strata(&self, record: usize) -> impl Iterator<Item = usize> {
        let set = &self.sets[record];
        set.iter().copied().chain(set.is_empty().then_some(self.classes))
    }

    /// How many of these records each stratum has.
    pub(crate) fn counts(&self, records: &[usize]) -> Vec<usize> {
        let mut counts = vec![0; self.classes + 1];
        records.iter().flat_map(|&i| self.strata(i)).for_each(|stratum| counts[stratum] += 1);
        counts
    }

    /// Whether each record has one of just two classes.
    pub(crate) fn is_binary(&self) -> bool {
        self.has_classes() && self.classes == 2
    }

    /// Whether each record has one of several classes, which are to be told apart.
    pub(crate) fn has_classes(&self) -> bool {
        !self.multi_label && self.values.is_none() && !self.are_inliers
    }
}
