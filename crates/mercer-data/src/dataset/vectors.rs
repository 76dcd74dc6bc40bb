//! Vectors as they were read: dense or sparse, and a byte a value for as long as that is exact.

use std::ops::Range;
use std::sync::Arc;

use mercer_gram::check_memory;
use rayon::prelude::*;

use super::numbers::Numbers;
use crate::{Result, TableSchema};

/// Rows of values. The features of dense rows are numbered from 1, and NaN is a missing value.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Vectors {
    pub row_kind: RowKind,
    /// The width of the sparse matrix that the rows came from, whose last columns may be empty.
    pub least_span: u64,
    shape: Shape,
    values: Values,
}

/// What the rows are, which decides how they are scaled unless the user says.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub enum RowKind {
    /// LIBSVM rows, or a matrix from memory.
    #[default]
    Plain,
    /// Measurements that have no names.
    Array,
    Images,
    Table(Arc<TableSchema>),
}

#[derive(Clone, Debug)]
enum Shape {
    Dense {
        rows: usize,
        width: usize,
    },
    /// For each row, where its values end and its features begin. A row shares the features of the
    /// one before it if they are the same.
    Sparse {
        rows: Vec<(usize, usize)>,
        features: Features,
    },
}

/// The numbers of features, in halves. The high halves end at the last that is not zero.
#[derive(Clone, Debug, Default)]
struct Features {
    low: Vec<u32>,
    high: Vec<u32>,
}

impl Features {
    fn len(&self) -> usize {
        self.low.len()
    }

    #[inline]
    fn get(&self, at: usize) -> u64 {
        u64::from(self.low[at]) | self.high.get(at).map_or(0, |&high| u64::from(high) << 32)
    }

    fn iter(&self) -> impl Iterator<Item = u64> {
        (0..self.len()).map(|at| self.get(at))
    }

    fn push(&mut self, feature: u64) {
        if feature >> 32 > 0 {
            self.high.resize(self.low.len(), 0);
            self.high.push((feature >> 32) as u32);
        }
        self.low.push(feature as u32);
    }

    fn truncate(&mut self, length: usize) {
        self.low.truncate(length);
        self.high.truncate(length);
    }
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Values {
    Bytes(Vec<u8>),
    Floats(Numbers),
}

/// The features that get a column of a matrix, in rising order.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct FeatureIndex {
    features: Vec<u64>,
    /// For each number up to the last feature, the first column that is not before it. Empty if
    /// the features are far apart.
    places: Vec<u32>,
}

impl Default for Shape {
    fn default() -> Self {
        Self::Sparse { rows: Vec::new(), features: Features::default() }
    }
}

impl Default for Values {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

#[expect(clippy::len_without_is_empty, reason = "no caller asks whether it is empty")]
impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Bytes(all) => all.len(),
            Self::Floats(all) => all.len(),
        }
    }

    #[inline]
    pub fn get(&self, at: usize) -> f64 {
        self.getter()(at)
    }

    /// [`get`](Self::get) for a loop, which should not ask each time where shared numbers are.
    #[inline]
    pub fn getter(&self) -> impl Fn(usize) -> f64 + Copy {
        let (bytes, floats): (&[u8], Option<&[f64]>) = match self {
            Self::Bytes(all) => (all, None),
            Self::Floats(all) => (&[], Some(all)),
        };
        move |at| floats.map_or_else(|| bytes[at].into(), |all| all[at])
    }

    fn extend(&mut self, more: impl Iterator<Item = f64> + Clone) {
        match self {
            Self::Floats(all) => all.to_mut().extend(more),
            Self::Bytes(all) if more.clone().all(|value| f64::from(value as u8) == value) => {
                all.extend(more.map(|value| value as u8));
            }
            Self::Bytes(all) => {
                let mut floats = Vec::new();
                _ = floats.try_reserve_exact(all.capacity());
                floats.extend(all.iter().copied().map(f64::from).chain(more));
                *self = Self::Floats(floats.into());
            }
        }
    }

    /// Some of the rows of `width` values.
    fn select(&self, rows: &[usize], width: usize) -> Self {
        fn gather<T: Copy>(all: &[T], rows: &[usize], width: usize) -> Vec<T> {
            Vec::from_iter(rows.iter().map(|row| &all[row * width..][..width])).concat()
        }
        match self {
            Self::Bytes(all) => Self::Bytes(gather(all, rows, width)),
            Self::Floats(all) => Self::Floats(gather(all, rows, width).into()),
        }
    }
}

impl Vectors {
    /// Dense rows. `values` holds whole ones.
    pub fn dense(row_kind: RowKind, width: usize, values: Values) -> Self {
        let rows = values.len().checked_div(width).unwrap_or(0);
        Self { row_kind, least_span: 0, shape: Shape::Dense { rows, width }, values }
    }

    /// The fewest bytes that a further value takes.
    pub(crate) fn bytes_per_value(&self) -> usize {
        if matches!(self.values, Values::Bytes(_)) { 1 } else { 8 }
    }

    /// Makes room to grow to so many times the size, if that can be had. Room that is never used
    /// takes no memory, whereas growing later holds the values twice.
    pub(crate) fn expect(&mut self, times: f64) {
        fn widen<T>(all: &mut Vec<T>, times: f64) {
            _ = all.try_reserve_exact((all.len() as f64 * (times - 1.0)) as usize);
        }
        match &mut self.values {
            Values::Bytes(all) => widen(all, times),
            Values::Floats(all) => widen(all.to_mut(), times),
        }
        if let Shape::Sparse { features, .. } = &mut self.shape {
            widen(&mut features.low, times);
        }
    }

    /// Adds a sparse row, in rising order of feature.
    pub fn push(&mut self, row: impl IntoIterator<Item = (u64, f64)>) {
        let before = self.len().checked_sub(1).map_or(0, |last| self.range(last).len());
        let Shape::Sparse { rows, features } = &mut self.shape else {
            unreachable!("dense rows take `push_dense`")
        };
        let mut start = features.len();
        for (feature, value) in row {
            features.push(feature);
            self.values.extend([value].into_iter());
        }
        let is_repeated = |at: usize| features.get(at - before) == features.get(at);
        if features.len() == start + before && (start..features.len()).all(is_repeated) {
            features.truncate(start);
            start -= before;
        }
        rows.push((self.values.len(), start));
    }

    /// Adds a dense row of the right width.
    pub fn push_dense(&mut self, row: &[f64]) {
        self.count_dense(row.len());
        self.values.extend(row.iter().copied());
    }

    /// [`push_dense`](Self::push_dense), with nothing to convert.
    pub(crate) fn push_bytes(&mut self, row: &[u8]) {
        self.count_dense(row.len());
        match &mut self.values {
            Values::Bytes(all) => all.extend_from_slice(row),
            Values::Floats(all) => all.to_mut().extend(row.iter().copied().map(f64::from)),
        }
    }

    fn count_dense(&mut self, length: usize) {
        match &mut self.shape {
            Shape::Dense { rows, width } if *width == length => *rows += 1,
            _ => unreachable!("the caller has checked the width"),
        }
    }

    pub fn len(&self) -> usize {
        match &self.shape {
            Shape::Dense { rows, .. } => *rows,
            Shape::Sparse { rows, .. } => rows.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of the rows, if they are dense.
    pub fn width(&self) -> Option<usize> {
        if let Shape::Dense { width, .. } = self.shape { Some(width) } else { None }
    }

    pub fn schema(&self) -> Option<&Arc<TableSchema>> {
        if let RowKind::Table(schema) = &self.row_kind { Some(schema) } else { None }
    }

    pub fn values(&self) -> &Values {
        &self.values
    }

    pub(crate) fn into_floats(self) -> Vec<f64> {
        match self.values {
            Values::Bytes(all) => all.into_iter().map(f64::from).collect(),
            Values::Floats(mut all) => std::mem::take(all.to_mut()),
        }
    }

    /// Where a row is in [`values`](Self::values).
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        match &self.shape {
            Shape::Dense { width, .. } => row * width..(row + 1) * width,
            Shape::Sparse { rows, .. } => {
                row.checked_sub(1).map_or(0, |before| rows[before].0)..rows[row].0
            }
        }
    }

    /// The `(feature, value)` pairs that a row stores.
    #[inline]
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (u64, f64)> {
        let features = match &self.shape {
            Shape::Dense { .. } => None,
            Shape::Sparse { rows, features } => Some((features, rows[row].1)),
        };
        let value = self.values.getter();
        self.range(row).enumerate().map(move |(place, at)| {
            (features.map_or(place as u64 + 1, |(all, start)| all.get(start + place)), value(at))
        })
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        if let Some(width) = self.width() {
            return Self::dense(self.row_kind.clone(), width, self.values.select(rows, width));
        }
        let mut some = Self { least_span: self.least_span, ..Self::default() };
        // A list that grows step by step leaves each of its earlier sizes in memory.
        let count = rows.iter().map(|&row| self.range(row).len()).sum();
        some.values = Values::Bytes(Vec::with_capacity(count));
        if let (Shape::Sparse { features: own, .. }, Shape::Sparse { features: all, .. }) =
            (&mut some.shape, &self.shape)
        {
            own.low.reserve_exact(count.min(all.len()));
        }
        rows.iter().for_each(|&row| some.push(self.row(row)));
        some
    }

    /// Adds missing values to dense rows that are narrower than this.
    pub(crate) fn widen(&mut self, wide: usize) -> Result<()> {
        if self.width().is_none_or(|width| width >= wide) {
            return Ok(());
        }
        let (size, value) = (self.len().saturating_mul(wide), self.values.getter());
        let advice = "give fewer keys, or sparse features in LIBSVM's format";
        check_memory((size as u64).saturating_mul(8), "holding a column for each key", advice)?;
        let mut all = Vec::with_capacity(size);
        for row in 0..self.len() {
            all.extend(self.range(row).map(value));
            all.resize((row + 1) * wide, f64::NAN);
        }
        *self = Self::dense(self.row_kind.clone(), wide, Values::Floats(all.into()));
        Ok(())
    }

    /// Replaces a missing value of a dense row.
    pub(crate) fn fill_in(&mut self, row: usize, place: usize, value: f64) {
        let at = self.range(row).start + place;
        if let Values::Floats(all) = &mut self.values {
            all.to_mut()[at] = value;
        }
    }

    /// Keeps these places of dense rows, which rise, without a second copy.
    pub(crate) fn retain(&mut self, places: &[usize]) {
        fn retain<T>(all: &mut Vec<T>, is_kept: &[bool]) {
            let mut is_kept = is_kept.iter().cycle();
            all.retain(|_| is_kept.next() == Some(&true));
        }
        let Shape::Dense { width, .. } = &mut self.shape else { return };
        let is_kept: Vec<_> = (0..*width).map(|at| places.binary_search(&at).is_ok()).collect();
        match &mut self.values {
            Values::Bytes(all) => retain(all, &is_kept),
            Values::Floats(all) => retain(all.to_mut(), &is_kept),
        }
        *width = places.len();
    }

    /// Whether these look like the rows of a precomputed kernel, each starting with its own `0:row`.
    pub fn are_numbered(&self) -> bool {
        let mut seen = std::collections::HashSet::new();
        (0..self.len()).all(|row| {
            let Some((0, value)) = self.row(row).next() else { return false };
            let number = value as usize;
            let has_column = (1..self.range(row).len()).contains(&number);
            number as f64 == value && (has_column || number == row + 1) && seen.insert(number)
        })
    }

    /// The first feature that has a value beyond `±bound`, with that value.
    pub fn beyond(&self, bound: f64) -> Option<(u64, f64)> {
        let Values::Floats(all) = &self.values else { return None };
        // Without an early exit this vectorises, and most data has no such value.
        if !all.iter().fold(false, |found, value| found | (value.abs() > bound)) {
            return None;
        }
        (0..self.len()).flat_map(|row| self.row(row)).find(|(_, value)| value.abs() > bound)
    }

    /// The features that occur.
    pub fn columns(&self) -> FeatureIndex {
        let features = match &self.shape {
            Shape::Dense { width, .. } => return FeatureIndex::new((1..=*width as u64).collect()),
            Shape::Sparse { features, .. } => features,
        };
        let last = features.iter().max().unwrap_or(0);
        if last / 8 < features.len() as u64 {
            let mut occurs = vec![false; last as usize + 1];
            features.iter().for_each(|feature| occurs[feature as usize] = true);
            return FeatureIndex::new((0..=last).filter(|&at| occurs[at as usize]).collect());
        }
        let mut features = Vec::from_iter(features.iter());
        features.par_sort_unstable();
        features.dedup();
        features.shrink_to_fit();
        FeatureIndex::new(features)
    }
}

#[expect(clippy::len_without_is_empty, reason = "no caller asks whether it is empty")]
impl FeatureIndex {
    /// `features` must rise.
    pub fn new(features: Vec<u64>) -> Self {
        let mut places = Vec::new();
        let limit = (16 * features.len() as u64).min(u32::MAX.into());
        if features.last().is_some_and(|&last| last < limit) {
            (0..).zip(&features).for_each(|(column, &at)| places.resize(at as usize + 1, column));
        }
        Self { features, places }
    }

    pub fn features(&self) -> &[u64] {
        &self.features
    }

    pub fn len(&self) -> usize {
        self.features.len()
    }

    /// The width of the dense matrix that holds them all: from feature 1, or 0 if that occurs.
    pub fn span(&self) -> u64 {
        self.features.last().map_or(0, |last| last.saturating_add(u64::from(self.features[0] == 0)))
    }

    #[inline]
    pub fn find(&self, feature: u64) -> Option<usize> {
        match usize::try_from(feature).ok().and_then(|at| self.places.get(at)) {
            Some(&column) => (self.features[column as usize] == feature).then_some(column as usize),
            None => self.features.binary_search(&feature).ok(),
        }
    }
}
