//! Blocks of eight numbers, which are the same on every instruction set.

use fearless_simd::{f32x8, f64x8, prelude::*};

pub(crate) const LANES: usize = 8;

/// A stored number that is widened to double precision for arithmetic.
pub(crate) trait Lanes: Copy + Default + Into<f64> {
    fn load<S: Simd>(simd: S, entries: &[Self; LANES]) -> f64x8<S>;
}

impl Lanes for f64 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, entries: &[f64; LANES]) -> f64x8<S> {
        f64x8::load_array_ref(simd, entries)
    }
}

impl Lanes for f32 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, entries: &[f32; LANES]) -> f64x8<S> {
        let (low, high) = simd.widen_f32x8(f32x8::load_array_ref(simd, entries));
        simd.combine_f64x4(low, high)
    }
}

/// Packs the values at some positions side by side.
pub(crate) fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position]).collect()
}
