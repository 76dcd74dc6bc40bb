//! Vectors copied into the form in which they are quickest to compare.
//!
//! One side of a comparison is always spread out into a dense array, a [`Probe`]. Against a sparse
//! row, a dot product is then one look-up for each of that row's values, with no branch.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use mercer_gram::{Error, Result};

use super::Vectors;
use super::checks::not_finite;
use super::formula::Argument;
use super::math::sum_of_terms;

/// Rows are stored whole when at least one value in this many is not zero.
const DENSE_RATIO: usize = 3;

/// `‖x‖² + ‖z‖² − 2x·z` is trusted while it is above this share of `‖x‖² + ‖z‖²`, so that
/// cancellation takes at most four of its sixteen digits.
pub(super) const CANCELLATION: f64 = 1e-4;

/// Gives each column of the input a slot in a dense array.
pub(super) enum Slots {
    /// Each of this many columns is its own slot.
    All(usize),
    /// Only these columns have one, so that the array is never larger than the data.
    Used(Vec<usize>),
}

impl Slots {
    pub fn new(x: &impl Vectors) -> Self {
        let columns = || (0..x.count()).flat_map(|i| x.nonzeros(i)).map(|(column, _)| column);
        if columns().take(x.features()).count() == x.features() {
            return Self::All(x.features());
        }
        let mut used: Vec<usize> = columns().collect();
        used.sort_unstable();
        used.dedup();
        Self::Used(used)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::All(count) => *count,
            Self::Used(columns) => columns.len(),
        }
    }

    pub fn of(&self, column: usize) -> Option<usize> {
        match self {
            Self::All(count) => (column < *count).then_some(column),
            Self::Used(columns) => columns.binary_search(&column).ok(),
        }
    }

    /// The `(slot, value)` pairs of row `i`, without the columns that have no slot.
    pub fn row(&self, x: &impl Vectors, i: usize) -> impl Iterator<Item = (usize, f64)> {
        x.nonzeros(i).filter_map(|(column, value)| Some((self.of(column)?, value)))
    }
}

/// The rows of a matrix, end to end, with their squared lengths.
pub(super) struct Packed {
    pub width: usize,
    starts: Vec<usize>,
    values: Vec<f64>,
    /// The slot of each value, or `None` if the rows are stored whole.
    slots: Option<Vec<u32>>,
    pub squared_norms: Vec<f64>,
    /// Cleared probes. A fresh one, as wide as a vocabulary, could cost more than the block.
    spare: Mutex<Vec<Probe>>,
}

/// One vector, spread over the slots of a [`Packed`].
#[derive(Default)]
pub(super) struct Probe {
    values: Vec<f64>,
    filled: Vec<usize>,
    squared_norm: f64,
    /// The sums of the squares and of the sizes of the values that have no slot.
    outside: (f64, f64),
}

impl Packed {
    pub fn new(x: &impl Vectors) -> Result<(Self, Slots)> {
        x.check_layout()?;
        let columns = Slots::new(x);
        let (count, width) = (x.count(), columns.len());
        if u32::try_from(width).is_err() {
            return Err(Error::Limit(format!("{width} features are in use; the limit is 2³² − 1")));
        }
        let nonzeros: usize = (0..count).map(|i| x.nonzeros(i).count()).sum();
        let dense = count.saturating_mul(width) <= DENSE_RATIO * nonzeros;
        let mut values = vec![0.0; if dense { count * width } else { nonzeros }];
        let mut slots = (!dense).then(|| vec![0; nonzeros]);
        let (mut starts, mut squared_norms) = (vec![0; count + 1], vec![0.0; count]);
        for i in 0..count {
            let (mut end, mut sum) = (starts[i], 0.0);
            for (slot, value) in columns.row(x, i) {
                match &mut slots {
                    Some(slots) => (slots[end], values[end]) = (slot as u32, value),
                    None => values[i * width + slot] = value,
                }
                (end, sum) = (end + 1, sum + value * value);
            }
            starts[i + 1] = if dense { (i + 1) * width } else { end };
            squared_norms[i] = if sum.is_finite() { sum } else { return Err(not_finite(x, i)) };
        }
        Ok((Self { width, starts, values, slots, squared_norms, spare: Mutex::default() }, columns))
    }

    /// The rows `keep`, in the same form, so that their kernel values stay the same to the last bit.
    pub fn select(&self, keep: &[usize]) -> Self {
        let ranges = || keep.iter().map(|&i| self.range(i));
        let mut starts = vec![0];
        ranges().for_each(|range| starts.push(starts[starts.len() - 1] + range.len()));
        Self {
            width: self.width,
            starts,
            values: ranges().flat_map(|range| &self.values[range]).copied().collect(),
            slots: self.slots.as_ref().map(|all| ranges().flat_map(|r| &all[r]).copied().collect()),
            squared_norms: keep.iter().map(|&i| self.squared_norms[i]).collect(),
            spare: Mutex::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.squared_norms.len()
    }

    /// Estimated seconds to go once through an average row.
    pub fn row_seconds(&self) -> f64 {
        let per_value = if self.slots.is_some() { 1e-9 } else { 0.7e-9 };
        6e-9 + per_value * self.values.len() as f64 / self.len().max(1) as f64
    }

    /// How many rows have a value in each slot, unless the rows are stored whole.
    pub fn column_counts(&self) -> Option<Vec<usize>> {
        let (slots, mut counts) = (self.slots.as_ref()?, vec![0; self.width]);
        slots.iter().for_each(|&slot| counts[slot as usize] += 1);
        Some(counts)
    }

    /// The values of row `i`, and their slots unless it is stored whole.
    #[inline]
    pub fn row(&self, i: usize) -> (&[f64], Option<&[u32]>) {
        let range = self.range(i);
        (&self.values[range.clone()], self.slots.as_ref().map(|slots| &slots[range]))
    }

    /// The places of row `i` among all the values.
    #[inline]
    pub fn range(&self, i: usize) -> Range<usize> {
        self.starts[i]..self.starts[i + 1]
    }

    /// For each value of sparse rows, the rank of its slot, from the commonest down.
    pub fn ranks(&self) -> Vec<u32> {
        let counts = self.column_counts().unwrap_or_default();
        let (mut order, mut ranks) = (Vec::from_iter(0..counts.len()), vec![0; counts.len()]);
        order.sort_by_key(|&slot| Reverse(counts[slot]));
        order.into_iter().zip(0..).for_each(|(slot, rank)| ranks[slot] = rank);
        self.slots.iter().flatten().map(|&slot| ranks[slot as usize]).collect()
    }

    /// `xᵢ·w`
    #[inline]
    pub fn dot(&self, i: usize, w: &[f64]) -> f64 {
        match self.row(i) {
            (values, None) => sum_of_terms(values, w, |a, b| a * b),
            (values, Some(slots)) => {
                slots.iter().zip(values).fold(0.0, |sum, (&at, value)| sum + w[at as usize] * value)
            }
        }
    }

    /// `xᵢ·xᵢ`, rounded exactly as [`dot`](Self::dot) would round it.
    pub fn dot_with_itself(&self, i: usize) -> f64 {
        if let (values, None) = self.row(i) { self.dot(i, values) } else { self.squared_norms[i] }
    }

    /// `w += factor·xᵢ`
    #[inline]
    pub fn add_to(&self, i: usize, factor: f64, w: &mut [f64]) {
        match self.row(i) {
            (values, None) => w.iter_mut().zip(values).for_each(|(w, value)| *w += factor * value),
            (values, Some(slots)) => {
                slots.iter().zip(values).for_each(|(&at, value)| w[at as usize] += factor * value);
            }
        }
    }

    /// `‖xᵢ − probe‖²`, accurate also for close points that are far from the origin.
    #[inline]
    fn squared_distance(&self, i: usize, probe: &Probe) -> f64 {
        let (values, slots) = self.row(i);
        let Some(slots) = slots else {
            return sum_of_terms(values, &probe.values, |a, b| (a - b) * (a - b)) + probe.outside.0;
        };
        let norms = self.squared_norms[i] + probe.squared_norm;
        let distance = norms - 2.0 * self.dot(i, &probe.values);
        if distance > CANCELLATION * norms {
            return distance;
        }
        probe.merged_distance(Argument::SquaredDistance, slots, values)
    }

    /// The argument of a formula for `xᵢ` and the probe.
    #[inline]
    pub fn argument(&self, argument: Argument, i: usize, probe: &Probe) -> f64 {
        match (argument, self.row(i)) {
            (Argument::Dot, _) => self.dot(i, &probe.values),
            (Argument::SquaredDistance, _) => self.squared_distance(i, probe),
            (_, (values, Some(slots))) => probe.merged_distance(argument, slots, values),
            (_, (values, None)) => {
                sum_of_terms(values, &probe.values, |a, b| argument.term(a, b)) + probe.outside.1
            }
        }
    }

    /// Turns the probe's dot products with some sparse rows into what
    /// [`squared_distance`](Self::squared_distance) gives. `norms` are those rows'.
    #[inline(always)]
    pub fn to_distances(&self, probe: &Probe, rows: &[usize], norms: &[f64], dots: &mut [f64]) {
        const RUN: usize = 256;
        for ((dots, norms), rows) in
            dots.chunks_mut(RUN).zip(norms.chunks(RUN)).zip(rows.chunks(RUN))
        {
            let trusted = |distance, norm| distance > CANCELLATION * (norm + probe.squared_norm);
            let mut all_trusted = true;
            for (value, &norm) in dots.iter_mut().zip(norms) {
                *value = (norm + probe.squared_norm) - 2.0 * *value;
                all_trusted &= trusted(*value, norm);
            }
            if all_trusted {
                continue;
            }
            for ((value, &norm), &i) in dots.iter_mut().zip(norms).zip(rows) {
                if !trusted(*value, norm) {
                    *value = self.squared_distance(i, probe);
                }
            }
        }
    }

    /// Lends `work` a probe of zeros.
    pub fn with_probe<T>(&self, work: impl FnOnce(&mut Probe) -> T) -> T {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = spare().pop();
        let zeros = || Probe { values: vec![0.0; self.width], ..Probe::default() };
        let mut probe = reused.unwrap_or_else(zeros);
        let result = work(&mut probe);
        probe.clear();
        spare().push(probe);
        result
    }

    /// Copies row `i` to a probe of zeros.
    pub fn spread(&self, i: usize, probe: &mut Probe) {
        match self.row(i) {
            (values, None) => {
                probe.values.copy_from_slice(values);
                probe.filled.extend(0..self.width);
            }
            (values, Some(slots)) => {
                slots.iter().zip(values).for_each(|(&at, &value)| probe.set(at as usize, value));
            }
        }
        probe.squared_norm = self.squared_norms[i];
    }
}

impl Probe {
    /// The `(slot, value)` pairs that were set, by rising slot.
    pub fn nonzeros(&self) -> impl Iterator<Item = (usize, f64)> {
        self.filled.iter().map(|&slot| (slot, self.values[slot]))
    }

    /// Copies row `i` of another collection to a probe of zeros.
    pub fn load(&mut self, x: &impl Vectors, i: usize, slots: &Slots) {
        for (column, value) in x.nonzeros(i) {
            self.squared_norm += value * value;
            match slots.of(column) {
                Some(slot) => self.set(slot, value),
                None => {
                    self.outside = (self.outside.0 + value * value, self.outside.1 + value.abs())
                }
            }
        }
    }

    fn set(&mut self, slot: usize, value: f64) {
        self.values[slot] = value;
        self.filled.push(slot);
    }

    fn clear(&mut self) {
        self.filled.drain(..).for_each(|slot| self.values[slot] = 0.0);
        (self.squared_norm, self.outside) = (0.0, (0.0, 0.0));
    }

    /// The distance to a sparse row, term by term, in rising order of the slots.
    fn merged_distance(&self, distance: Argument, slots: &[u32], values: &[f64]) -> f64 {
        let mut sum = if distance.is_euclidean() { self.outside.0 } else { self.outside.1 };
        let mut own = self.filled.iter().copied().peekable();
        for (&slot, value) in slots.iter().zip(values) {
            let slot = slot as usize;
            while let Some(earlier) = own.next_if(|&at| at < slot) {
                sum += distance.term(self.values[earlier], 0.0);
            }
            own.next_if_eq(&slot);
            sum += distance.term(self.values[slot], *value);
        }
        own.fold(sum, |sum, later| sum + distance.term(self.values[later], 0.0))
    }
}
