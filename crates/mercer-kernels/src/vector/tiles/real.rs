//! What differs between tiles of `f32` and of `f64`.

use fearless_simd::{Level, prelude::*};

use super::words::Word;
use super::x86;
use crate::simd::{Float, dispatch};
use crate::vector::formula::Formula;
use crate::vector::math::decay_f32;

/// The exponential of a count of bits is the product of those of its digits, which are looked up.
pub(super) struct Tables {
    /// For each of two digits in base 32.
    pub single: [[f32; 32]; 2],
    /// For each of three digits in base 16.
    pub double: [[f64; 16]; 3],
}

impl Tables {
    pub fn new(rate: f64) -> Self {
        // The floors keep products away from the slow subnormal numbers.
        let decay = |count: usize| if count == 0 { 1.0 } else { (-rate * count as f64).exp() };
        let single = |count| decay(count).max(1e-15) as f32;
        let double = |count| Some(decay(count)).filter(|&value| value > 1e-100).unwrap_or(0.0);
        Self {
            single: [1, 32].map(|unit| std::array::from_fn(|digit| single(unit * digit))),
            double: [1, 16, 256].map(|unit| std::array::from_fn(|digit| double(unit * digit))),
        }
    }
}

pub(super) trait Real: Float + Word {
    /// The least positive value that has full precision.
    const TINY: Self;

    /// Adds the lanes of `v` to those of `sums`.
    fn add_wide<S: Simd>(v: Self::Vector<S>, sums: S::f64s) -> S::f64s;

    fn apply(formula: Formula, level: Level, values: &mut [Self]);

    /// Looks up the value for each count, or returns false if this machine cannot.
    fn look_up(level: Level, tables: &Tables, counts: &[u32], out: &mut [Self]) -> bool;
}

impl Real for f32 {
    const TINY: Self = Self::MIN_POSITIVE;

    #[inline(always)]
    fn add_wide<S: Simd>(v: S::f32s, sums: S::f64s) -> S::f64s {
        let (low, high) = v.widen();
        sums + (low + high)
    }

    fn apply(formula: Formula, level: Level, values: &mut [Self]) {
        if let Formula::Decay { gamma, .. } = formula {
            return dispatch!(level, simd => decay_f32(simd, gamma, values));
        }
        let mut wide = [0.0; 256];
        dispatch!(level, _ => for values in values.chunks_mut(wide.len()) {
            let wide = &mut wide[..values.len()];
            wide.iter_mut().zip(&*values).for_each(|(wide, &value)| *wide = value.into());
            formula.apply(level, wide);
            values.iter_mut().zip(&*wide).for_each(|(value, &wide)| *value = wide as f32);
        });
    }

    fn look_up(level: Level, tables: &Tables, counts: &[u32], out: &mut [Self]) -> bool {
        x86::look_up_f32(level, &tables.single, counts, out)
    }
}

impl Real for f64 {
    const TINY: Self = Self::MIN_POSITIVE;

    #[inline(always)]
    fn add_wide<S: Simd>(v: S::f64s, sums: S::f64s) -> S::f64s {
        sums + v
    }

    fn apply(formula: Formula, level: Level, values: &mut [Self]) {
        formula.apply(level, values);
    }

    fn look_up(level: Level, tables: &Tables, counts: &[u32], out: &mut [Self]) -> bool {
        x86::look_up(level, &tables.double, counts, out)
    }
}

/// The size of a SIMD vector.
pub(super) fn vector_bytes(level: Level) -> usize {
    fn bytes<S: Simd>(_: S) -> usize {
        S::u8s::LEN
    }
    dispatch!(level, simd => bytes(simd))
}

/// Estimated seconds for one multiply-add of a 32-bit word.
pub(super) fn word_seconds(level: Level) -> f64 {
    6e-10 / vector_bytes(level) as f64
}

/// Adds each row of a tile, times `weights`, to that row's one SIMD vector of `sums`.
pub(super) fn weigh<T: Real>(level: Level, tile: &[T], weights: &[T], sums: &mut [f64]) {
    dispatch!(level, simd => weigh_with(simd, tile, weights, sums));
}

#[inline(always)]
fn weigh_with<S: Simd, T: Real>(simd: S, tile: &[T], weights: &[T], sums: &mut [f64]) {
    let length = T::Vector::<S>::LEN;
    for (row, sums) in tile.chunks_exact(weights.len()).zip(sums.chunks_exact_mut(S::f64s::LEN)) {
        let mut sum = T::Vector::<S>::splat(simd, T::default());
        for (values, weights) in row.chunks_exact(length).zip(weights.chunks_exact(length)) {
            let weights = T::Vector::<S>::from_slice(simd, weights);
            sum = T::Vector::<S>::from_slice(simd, values).mul_add(weights, sum);
        }
        T::add_wide::<S>(sum, S::f64s::from_slice(simd, sums)).store_slice(sums);
    }
}
