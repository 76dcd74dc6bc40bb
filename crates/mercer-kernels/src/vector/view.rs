//! Any [`Vectors`] as plain slices, so that the code that reads them is compiled once.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use mercer_gram::Result;
use rayon::prelude::*;

use super::Vectors;
use super::vectors::squared_norms;
use crate::Samples;

/// The rows of a matrix, borrowed wherever their layout allows.
pub struct View<'a> {
    pub(super) count: usize,
    pub(super) width: usize,
    pub(super) layout: Layout<'a>,
}

pub enum Layout<'a> {
    Double(Cow<'a, [f64]>),
    Single(Cow<'a, [f32]>),
    Sparse { starts: Cow<'a, [usize]>, columns: Cow<'a, [usize]>, values: Cow<'a, [f64]> },
    Computed(&'a dyn Computed),
}

/// Rows that are written out each time that they are read.
pub trait Computed: Sync {
    fn write(&self, i: usize, out: &mut [f64]);
}

impl<S: Vectors> Computed for S {
    fn write(&self, i: usize, out: &mut [f64]) {
        self.write_row(i, out);
    }
}

/// What one pass over all the values finds.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    /// The least and the greatest of the values and zero.
    pub range: (f64, f64),
    pub nonzeros: usize,
    /// The largest `‖x‖²`.
    pub largest: f64,
}

impl View<'_> {
    pub(super) fn sparse_copy(x: &impl Vectors) -> Self {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for i in 0..x.count() {
            for (column, value) in x.nonzeros(i) {
                columns.push(column);
                values.push(value);
            }
            starts.push(values.len());
        }
        let layout = Layout::Sparse {
            starts: starts.into(),
            columns: columns.into(),
            values: values.into(),
        };
        View { count: x.count(), width: x.features(), layout }
    }

    /// The same rows, in a layout that can be compared with rows of this width.
    pub(super) fn against(self, width: usize) -> Self {
        match self.layout {
            Layout::Computed(_) if self.width != width => Self::sparse_copy(&self),
            _ => self,
        }
    }

    /// The bytes that the values and their indices take: at least one each, if they are computed.
    pub(super) fn bytes(&self) -> usize {
        match &self.layout {
            Layout::Double(values) => size_of_val(&**values),
            Layout::Single(values) => size_of_val(&**values),
            Layout::Sparse { values, .. } => 2 * size_of_val(&**values),
            Layout::Computed(_) => self.count.saturating_mul(self.width),
        }
    }

    /// The columns and values of row `i`, if it is stored sparse.
    #[inline(always)]
    pub(super) fn sparse_row(&self, i: usize) -> Option<(&[usize], &[f64])> {
        let Layout::Sparse { starts, columns, values } = &self.layout else { return None };
        Some((&columns[starts[i]..starts[i + 1]], &values[starts[i]..starts[i + 1]]))
    }

    /// Row `i` with its zeros, as wide as `buffer`. Only a sparse row can be wider than that.
    #[inline(always)]
    pub(super) fn whole_row<'s>(&'s self, i: usize, buffer: &'s mut [f64]) -> &'s [f64] {
        match &self.layout {
            Layout::Double(values) => return &values[i * self.width..][..self.width],
            Layout::Single(values) => {
                let row = &values[i * self.width..][..self.width];
                buffer.iter_mut().zip(row).for_each(|(out, &value)| *out = value.into());
            }
            Layout::Computed(rows) => rows.write(i, buffer),
            Layout::Sparse { .. } => {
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

    /// Fails on a value that is not finite, or whose square is not.
    pub(super) fn survey(&self) -> Result<Survey> {
        const TASK_BYTES: usize = 1 << 18;
        let height = (TASK_BYTES * self.count / self.bytes().max(1)).max(1);
        let is_written = matches!(self.layout, Layout::Single(_) | Layout::Computed(_));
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
        let parts = (0..self.count.div_ceil(height)).into_par_iter().map(part);
        let survey = parts.reduce(Survey::default, Survey::join);
        if survey.largest.is_infinite() {
            squared_norms(self)?;
        }
        Ok(survey)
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
        let norm = super::packed::sum_of_terms(values, values, |a, b| a * b);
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

impl Samples for View<'_> {
    fn count(&self) -> usize {
        self.count
    }
}

impl Vectors for View<'_> {
    const SPARSE: bool = true;

    fn features(&self) -> usize {
        self.width
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        let (columns, values) = self.sparse_row(i).unwrap_or_default();
        let is_sparse = matches!(self.layout, Layout::Sparse { .. });
        let mut computed = Vec::new();
        if let Layout::Computed(rows) = self.layout {
            computed.resize(self.width, 0.0);
            rows.write(i, &mut computed);
        }
        let entry = move |k: usize| match &self.layout {
            Layout::Double(all) => (k, all[i * self.width + k]),
            Layout::Single(all) => (k, all[i * self.width + k].into()),
            Layout::Sparse { .. } => (columns[k], values[k]),
            Layout::Computed(_) => (k, computed[k]),
        };
        let length = if is_sparse { values.len() } else { self.width };
        (0..length).map(entry).filter(|&(_, value)| value != 0.0)
    }

    fn slices(&self) -> Result<View<'_>> {
        let layout = match &self.layout {
            Layout::Double(values) => Layout::Double(Cow::Borrowed(values)),
            Layout::Single(values) => Layout::Single(Cow::Borrowed(values)),
            Layout::Sparse { starts, columns, values } => Layout::Sparse {
                starts: Cow::Borrowed(starts),
                columns: Cow::Borrowed(columns),
                values: Cow::Borrowed(values),
            },
            Layout::Computed(rows) => Layout::Computed(*rows),
        };
        Ok(View { layout, ..*self })
    }
}
