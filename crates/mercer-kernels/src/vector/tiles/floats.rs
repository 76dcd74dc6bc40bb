//! Vectors as floating-point numbers, whole or sparse.

use std::marker::PhantomData;

use fearless_simd::{Level, prelude::*};

use super::micro::Tile;
use super::real::Real;
use super::sweep::{Evaluate, VectorForm};
use super::words::{Encoded, Summary};
use crate::simd::{dispatch, ones};
use crate::vector::formula::{Argument, Formula};
use crate::vector::math::sum_of_terms;
use crate::vector::packed::CANCELLATION;
use crate::vector::view::View;

/// How the argument is summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Term by term, as it is defined. No digits cancel.
    Terms,
    /// From a dot product and the norms: one operation for each feature.
    Dots,
    /// The same, with zeros left out.
    SparseDots,
}

pub(super) struct Floats<T> {
    pub level: Level,
    pub formula: Formula,
    pub method: Method,
    /// What is taken from each vector before it is rounded, one value for each feature.
    centre: Vec<f64>,
    precision: PhantomData<T>,
}

impl<T: Real> Floats<T> {
    pub fn new(level: Level, formula: Formula, method: Method, centre: Vec<f64>) -> Self {
        Self { level, formula, method, centre, precision: PhantomData }
    }

    /// Whether an argument is `‖x‖² + ‖z‖² − 2x·z`.
    fn has_norms(&self) -> bool {
        self.method != Method::Terms && self.formula.argument() == Argument::SquaredDistance
    }

    #[inline(always)]
    fn summary(&self, x: &View<'_>, i: usize, words: &[T]) -> Summary<T> {
        let argument = self.formula.argument();
        let beyond = x.beyond(i, self.centre.len()).iter();
        let beyond = beyond.fold(0.0, |sum, &value| sum + argument.term(value, 0.0));
        let norm = if self.has_norms() { sum_of_terms(words, words, |a, b| a * b) } else { 0.0 };
        Summary {
            in_panel: T::from_f64(norm + beyond),
            in_place: T::from_f64(norm),
            beyond: T::from_f64(beyond),
            ..Summary::default()
        }
    }

    #[inline(always)]
    fn encode_sparse<S: Simd>(&self, simd: S, x: &View<'_>, rows: &[usize], out: &mut Encoded<T>) {
        let width = self.centre.len();
        let (mut places, mut words) = (Vec::new(), Vec::new());
        let mut buffer = vec![0.0; width];
        for &i in rows {
            places.clear();
            words.clear();
            if let Some((columns, values)) = x.sparse_row(i) {
                let inside = values.len() - x.beyond(i, width).len();
                places.extend(columns[..inside].iter().map(|&column| column as u32));
                words.extend(values[..inside].iter().map(|&value| T::from_f64(value)));
            } else {
                let values = x.whole_row(i, &mut buffer);
                nonzero_places(simd, values, &mut places);
                words.extend(places.iter().map(|&place| T::from_f64(values[place as usize])));
            }
            out.push(&places, &words, self.summary(x, i, &words));
        }
    }

    #[inline(always)]
    fn arguments<S: Simd>(&self, simd: S, tile: Tile<'_, T>, out: &mut [T]) {
        let factor = T::from_f64(if self.has_norms() { -2.0 } else { 1.0 });
        if self.is_sparse() {
            tile.sparse_dots::<S, T::Vector<S>>(simd, factor, out);
            if self.has_norms() && size_of::<T>() == size_of::<f64>() {
                mend_close_pairs(tile, out);
            }
            return;
        }
        let factor = T::Vector::<S>::splat(simd, factor);
        let tiny = T::Vector::<S>::splat(simd, T::TINY);
        macro_rules! reduce {
            (|$sum:ident, $a:ident, $b:ident| $step:expr) => {
                tile.reduce::<S, T::Vector<S>>(
                    simd,
                    out,
                    #[inline(always)]
                    |$sum, $a, $b| $step,
                    #[inline(always)]
                    |sum, offsets| sum.mul_add(factor, offsets),
                )
            };
        }
        match (self.method, self.formula.argument()) {
            (Method::Terms, Argument::SquaredDistance) => {
                reduce!(|sum, a, b| (a - b).mul_add(a - b, sum));
            }
            (_, Argument::Dot | Argument::SquaredDistance) => {
                reduce!(|sum, a, b| a.mul_add(b, sum))
            }
            (_, Argument::Manhattan) => reduce!(|sum, a, b| sum + (a - b).abs()),
            (_, Argument::ChiSquared) => {
                reduce!(|sum, a, b| sum + (a - b) * (a - b) / (a + b).max(tiny));
            }
        }
    }
}

#[inline(always)]
fn nonzero_places<S: Simd>(simd: S, values: &[f64], places: &mut Vec<u32>) {
    for (first, values) in (0..).step_by(64).zip(values.chunks(64)) {
        let (vectors, mut mask) = (values.chunks_exact(S::f64s::LEN), 0);
        let rest = values.len() - vectors.remainder().len();
        for (k, vector) in vectors.enumerate() {
            mask |=
                S::f64s::from_slice(simd, vector).simd_ne(0.0).to_bitmask() << (k * S::f64s::LEN);
        }
        for (k, &value) in values.iter().enumerate().skip(rest) {
            mask |= u64::from(value != 0.0) << k;
        }
        ones(mask).for_each(|k| places.push(first + k as u32));
    }
}

/// Sums again, term by term, the squared distances of sparse rows in which too many digits cancel.
#[inline(always)]
fn mend_close_pairs<T: Real>(tile: Tile<'_, T>, distances: &mut [T]) {
    let panel = tile.panel;
    for (&i, distances) in tile.picked.iter().zip(distances.chunks_exact_mut(panel.lanes)) {
        let own: f64 = tile.rows.summaries[i].in_place.into();
        let trusted = |distance: T, norm: T| distance.into() >= CANCELLATION * (norm.into() + own);
        let mut all_trusted = true;
        for (&distance, &norm) in distances.iter().zip(&panel.offsets) {
            all_trusted &= trusted(distance, norm);
        }
        if all_trusted {
            continue;
        }
        let (places, words) = tile.rows.sparse_row(i).unwrap_or_default();
        for (lane, distance) in distances.iter_mut().enumerate() {
            if trusted(*distance, panel.offsets[lane]) {
                continue;
            }
            let mut row = places.iter().zip(words).peekable();
            let mut sum = panel.beyond[lane].into();
            for (k, line) in (0..).zip(panel.words.chunks_exact(panel.lanes)) {
                let value = row.next_if(|&(&place, _)| place == k).map_or(0.0, |(_, &w)| w.into());
                sum += Argument::SquaredDistance.term(line[lane].into(), value);
            }
            *distance = T::from_f64(sum);
        }
    }
}

impl<T: Real> VectorForm for Floats<T> {
    type Word = T;

    fn level(&self) -> Level {
        self.level
    }

    fn width(&self) -> usize {
        self.centre.len()
    }

    fn is_sparse(&self) -> bool {
        self.method == Method::SparseDots
    }

    fn encode(&self, x: &View<'_>, rows: &[usize]) -> Encoded<T> {
        if self.is_sparse() {
            return Encoded::sparse(self.width(), rows, &|rows, out| {
                dispatch!(self.level, simd => self.encode_sparse(simd, x, rows, out));
            });
        }
        let width = self.width();
        Encoded::whole(width, rows, |rows, words, summaries| {
            let mut buffer = vec![0.0; width];
            let rows = rows.iter().zip(words.chunks_exact_mut(width)).zip(summaries);
            dispatch!(self.level, _ => for ((&i, words), summary) in rows {
                let values = x.whole_row(i, &mut buffer).iter().zip(&self.centre);
                for (word, (value, centre)) in words.iter_mut().zip(values) {
                    *word = T::from_f64(value - centre);
                }
                *summary = self.summary(x, i, words);
            });
        })
    }
}

impl<T: Real> Evaluate<T> for Floats<T> {
    fn values(&self, tile: Tile<'_, T>, _: &mut [T], out: &mut [T]) {
        dispatch!(self.level, simd => self.arguments(simd, tile, out));
        T::apply(self.formula, self.level, &mut out[..tile.size()]);
    }
}
