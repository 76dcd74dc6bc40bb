//! Sparse vectors by column, so that a row of dot products touches only the values that meet.
//!
//! Two documents of fifty terms share about four. Each sum still takes its terms by rising slot,
//! so it equals [`Packed::dot`] to the last bit.

use std::ops::Range;
use std::sync::OnceLock;

use super::packed::{Packed, Probe};

/// A column is stored whole, for SIMD, when at least one value in this many is not zero.
const DENSE_RATIO: usize = 6;
/// Estimated seconds to add one listed value, to add one of a whole column, and to find a column.
const SECONDS: (f64, f64, f64) = (7e-10, 1.2e-10, 3e-8);
/// An index of more values than this is read from main memory, which takes so many times as long.
const CACHED: (usize, f64) = (1 << 21, 3.0);

/// An inverted index of a [`Packed`], which is built when it is first read.
pub(super) struct Inverted {
    /// Estimated seconds for an average probe: for each row that it is compared with, and fixed.
    pub seconds: (f64, f64),
    columns: OnceLock<Columns>,
}

/// The columns end to end. One with as many values as there are rows is stored whole.
pub(super) struct Columns {
    height: usize,
    starts: Vec<usize>,
    rows: Vec<u32>,
    values: Vec<f64>,
}

impl Inverted {
    /// `None` unless `x` is stored sparse.
    pub fn new(x: &Packed) -> Option<Self> {
        u32::try_from(x.len()).ok()?;
        let (mut seconds, mut size) = ((3e-10, 0.0), 0);
        for count in x.column_counts()? {
            let share = count as f64 / x.len() as f64;
            let whole = is_whole(count, x.len());
            seconds.0 += share * if whole { SECONDS.1 } else { share * SECONDS.0 };
            seconds.1 += share * SECONDS.2;
            size += if whole { x.len() } else { count };
        }
        seconds.0 *= if size > CACHED.0 { CACHED.1 } else { 1.0 };
        Some(Self { seconds, columns: OnceLock::new() })
    }

    /// The index of `x`, which must be the vectors given to [`new`](Self::new).
    pub fn columns(&self, x: &Packed) -> &Columns {
        self.columns.get_or_init(|| Columns::new(x))
    }
}

fn is_whole(count: usize, height: usize) -> bool {
    DENSE_RATIO * count >= height
}

impl Columns {
    fn new(x: &Packed) -> Self {
        let (height, mut starts) = (x.len(), vec![0]);
        for count in x.column_counts().unwrap_or_default() {
            let length = if is_whole(count, height) { height } else { count };
            starts.push(starts[starts.len() - 1] + length);
        }
        let (total, mut next) = (starts[starts.len() - 1], starts.clone());
        let (mut rows, mut values) = (vec![0; total], vec![0.0; total]);
        for i in 0..height {
            let (row, slots) = x.row(i);
            for (&slot, &value) in slots.unwrap_or_default().iter().zip(row) {
                let slot = slot as usize;
                let whole = starts[slot + 1] - starts[slot] == height;
                let at = if whole { starts[slot] + i } else { next[slot] };
                (rows[at], values[at], next[slot]) = (i as u32, value, at + 1);
            }
        }
        Self { height, starts, rows, values }
    }

    /// The probe's dot product with each row of a range.
    #[inline(always)]
    pub fn dots(&self, probe: &Probe, range: Range<usize>) -> Vec<f64> {
        let mut sums = vec![0.0; range.len()];
        for (slot, factor) in probe.nonzeros() {
            let column = self.starts[slot]..self.starts[slot + 1];
            let (rows, values) = (&self.rows[column.clone()], &self.values[column]);
            if rows.len() == self.height {
                let values = &values[range.clone()];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
                continue;
            }
            let is_before = |&row: &u32| (row as usize) < range.start;
            let first = if range.start == 0 { 0 } else { rows.partition_point(is_before) };
            for (&row, value) in rows[first..].iter().zip(&values[first..]) {
                let Some(sum) = sums.get_mut(row as usize - range.start) else { break };
                *sum += factor * value;
            }
        }
        sums
    }
}
