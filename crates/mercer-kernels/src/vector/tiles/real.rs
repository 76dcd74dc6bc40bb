//! What differs between tiles of `f32` and of `f64`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, SimdFloatElement, dispatch};

use super::grid::Tables;
use super::words::Word;
use super::x86;
use crate::vector::formula::Formula;

pub(super) trait Real: Word + SimdFloatElement + Into<f64> {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    /// The least positive value that has full precision.
    const TINY: Self;

    fn round_from(value: f64) -> Self;

    /// Adds the lanes of `v` to those of `sums`.
    fn add_wide<S: Simd>(v: Self::Vector<S>, sums: S::f64s) -> S::f64s;

    fn apply(formula: Formula, level: Level, values: &mut [Self]);

    /// Looks up the value for each count, or returns false if this machine cannot.
    fn look_up(level: Level, tables: &Tables, counts: &[u32], out: &mut [Self]) -> bool;
}

impl Real for f32 {
    type Vector<S: Simd> = S::f32s;
    const TINY: Self = Self::MIN_POSITIVE;

    #[inline(always)]
    fn round_from(value: f64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn add_wide<S: Simd>(v: S::f32s, sums: S::f64s) -> S::f64s {
        let (low, high) = v.widen();
        sums + (low + high)
    }

    fn apply(formula: Formula, level: Level, values: &mut [Self]) {
        formula.apply_f32(level, values);
    }

    fn look_up(level: Level, tables: &Tables, counts: &[u32], out: &mut [Self]) -> bool {
        x86::look_up_f32(level, &tables.single, counts, out)
    }
}

impl Real for f64 {
    type Vector<S: Simd> = S::f64s;
    const TINY: Self = Self::MIN_POSITIVE;

    #[inline(always)]
    fn round_from(value: f64) -> Self {
        value
    }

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

/// Adds each row of a tile, times `weights`, to that row's one SIMD vector of `sums`.
#[inline(always)]
pub(super) fn weigh<S: Simd, T: Real>(simd: S, tile: &[T], weights: &[T], sums: &mut [f64]) {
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
