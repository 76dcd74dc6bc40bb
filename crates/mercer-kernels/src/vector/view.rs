//! Any [`Vectors`](super::Vectors) as plain slices, so that the code that reads them is compiled once.

use std::borrow::Cow;

use fearless_simd::Level;

use super::math::sum_of_terms;
use crate::parallel::tasks;
use crate::simd::dispatch;

/// The rows of a matrix, borrowed wherever their layout allows.
pub struct View<'a> {
    pub(super) count: usize,
    pub(super) width: usize,
    pub(super) storage: RowStorage<'a>,
}

pub enum RowStorage<'a> {
    Double(Cow<'a, [f64]>),
    Single(Cow<'a, [f32]>),
    Sparse {
        starts: Cow<'a, [usize]>,
        columns: Cow<'a, [usize]>,
        values: Cow<'a, [f64]>,
    },
    /// Writes out a row each time that it is read.
    Computed(Box<WriteRow<'a>>),
}

type WriteRow<'a> = dyn Fn(usize, &mut [f64]) + Sync + 'a;

/// What one pass over all the values finds.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    /// The least and the greatest of the values and zero.
    pub range: (f64, f64),
    pub nonzeros: usize,
    /// The largest `‖x‖²`. It is infinite if any value is not finite.
    pub largest: f64,
}

impl View<'_> {
    /// The bytes that the values and their indices take: at least one each, if they are computed.
    pub(super) fn bytes(&self) -> usize {
        match &self.storage {
            RowStorage::Double(values) => size_of_val(&**values),
            RowStorage::Single(values) => size_of_val(&**values),
            RowStorage::Sparse { values, .. } => 2 * size_of_val(&**values),
            RowStorage::Computed(_) => self.count.saturating_mul(self.width),
        }
    }

    /// The columns and values of row `i`, if it is stored sparse.
    #[inline(always)]
    pub(super) fn sparse_row(&self, i: usize) -> Option<(&[usize], &[f64])> {
        let RowStorage::Sparse { starts, columns, values } = &self.storage else { return None };
        Some((&columns[starts[i]..starts[i + 1]], &values[starts[i]..starts[i + 1]]))
    }

    /// Row `i` with its zeros, as wide as `buffer`. Only a sparse row can be wider than that.
    #[inline(always)]
    pub(super) fn whole_row<'s>(&'s self, i: usize, buffer: &'s mut [f64]) -> &'s [f64] {
        match &self.storage {
            RowStorage::Double(values) => return &values[i * self.width..][..self.width],
            RowStorage::Single(values) => {
                let row = &values[i * self.width..][..self.width];
                buffer.iter_mut().zip(row).for_each(|(out, &value)| *out = value.into());
            }
            RowStorage::Computed(write) => write(i, buffer),
            RowStorage::Sparse { .. } => {
                buffer.fill(0.0);
                let (columns, values) = self.sparse_row(i).unwrap_or_default();
                for (&column, &value) in columns.iter().zip(values) {
                    let Some(out) = buffer.get_mut(column) else { break };
                    *out = value;
                }
            }
        }
        buffer
    }

    /// The values of row `i` from column `width` on, which [`whole_row`](Self::whole_row) leaves out.
    #[inline(always)]
    pub(super) fn beyond(&self, i: usize, width: usize) -> &[f64] {
        let (columns, values) = self.sparse_row(i).unwrap_or_default();
        let outside = columns.iter().rev().take_while(|&&column| column >= width).count();
        &values[values.len() - outside..]
    }

    /// Up to `most` rows, evenly spaced.
    pub(super) fn sample(&self, most: usize) -> impl ExactSizeIterator<Item = usize> + use<> {
        (0..self.count).step_by(self.count.div_ceil(most).max(1))
    }

    pub(super) fn survey(&self) -> Survey {
        const TASK_BYTES: usize = 1 << 18;
        let height = (TASK_BYTES * self.count / self.bytes().max(1)).max(1);
        let is_written = matches!(self.storage, RowStorage::Single(_) | RowStorage::Computed(_));
        let part = |part: usize| {
            let mut buffer = vec![0.0; if is_written { self.width } else { 0 }];
            let mut survey = Survey::default();
            dispatch!(Level::new(), _ => {
                for i in part * height..self.count.min((part + 1) * height) {
                    let values = match self.sparse_row(i) {
                        Some((_, values)) => values,
                        None => self.whole_row(i, &mut buffer),
                    };
                    survey = survey.join(Survey::of(values));
                }
            });
            survey
        };
        let parts = tasks(0..self.count.div_ceil(height)).map(part);
        parts.into_iter().fold(Survey::default(), Survey::join)
    }
}

impl Survey {
    #[inline(always)]
    fn of(values: &[f64]) -> Self {
        // Floats of one sign are ordered as their bits are, and integers reduce in any order.
        let (mut lowest, mut highest, mut nonzeros) = (0_u64, 0_i64, 0_usize);
        for value in values {
            lowest = lowest.max(value.to_bits());
            highest = highest.max(value.to_bits().cast_signed());
            nonzeros = nonzeros.wrapping_add(usize::from(*value != 0.0));
        }
        let range = (f64::from_bits(lowest).min(0.0), f64::from_bits(highest.cast_unsigned()));
        let norm = sum_of_terms(values, values, |a, b| a * b);
        Self { range, nonzeros, largest: if norm.is_nan() { f64::INFINITY } else { norm } }
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self {
            range: (self.range.0.min(other.range.0), self.range.1.max(other.range.1)),
            nonzeros: self.nonzeros + other.nonzeros,
            largest: self.largest.max(other.largest),
        }
    }
}
