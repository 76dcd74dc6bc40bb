//! One node's values in one vector, or in eight.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f64x8, prelude::*};

/// How many vectors go through the series at once.
pub const LANES: usize = 8;

/// A node's values in eight vectors. They fill one cache line, so an edge costs one miss at most.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Wide(pub [f64; LANES]);

/// A node's value in each of the vectors that are multiplied together.
pub trait Lanes: Copy + Default + Send + Sync {
    /// The values in SIMD registers.
    type Vector<S: Simd>: Copy
        + Add<Output = Self::Vector<S>>
        + Sub<Output = Self::Vector<S>>
        + Mul<Output = Self::Vector<S>>
        + Mul<f64, Output = Self::Vector<S>>;

    fn load<S: Simd>(&self, simd: S) -> Self::Vector<S>;
    fn store<S: Simd>(vector: Self::Vector<S>) -> Self;
    fn values(&self) -> &[f64];
    fn values_mut(&mut self) -> &mut [f64];
}

impl Lanes for f64 {
    type Vector<S: Simd> = f64;

    #[inline(always)]
    fn load<S: Simd>(&self, _: S) -> f64 {
        *self
    }

    #[inline(always)]
    fn store<S: Simd>(vector: f64) -> Self {
        vector
    }

    fn values(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    fn values_mut(&mut self) -> &mut [f64] {
        std::slice::from_mut(self)
    }
}

impl Lanes for Wide {
    type Vector<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(vector: f64x8<S>) -> Self {
        Self(vector.to_array())
    }

    fn values(&self) -> &[f64] {
        &self.0
    }

    fn values_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}
