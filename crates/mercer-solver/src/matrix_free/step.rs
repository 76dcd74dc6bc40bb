//! The passes of a Newton iteration over the variables that may move in one step.

use fearless_simd::{Level, f64x8, prelude::*};
use mercer_gram::dispatch;

use super::factor::Factor;
use crate::lanes::{LANES, Lanes};

/// One part's share of the step `d = clip(x)`. The arrays are padded with fixed zeros.
pub(super) struct Step {
    level: Level,
    /// The variables' places in their part.
    pub chosen: Vec<usize>,
    gradient: Vec<f64>,
    /// The bounds on `d`.
    lo: Vec<f64>,
    hi: Vec<f64>,
    x: Vec<f64>,
    dx: Vec<f64>,
    pub d: Vec<f64>,
    /// The positions found by [`corrections`](Self::corrections).
    corrected: Vec<usize>,
}

/// The falling polyline `b ↦ Σ clip(x − b)` at one point.
#[derive(Clone, Copy)]
pub(super) struct Polyline {
    pub sum: f64,
    /// The sum of the terms' sizes.
    pub size: f64,
    /// The number of terms that are not clipped, which is minus the slope.
    pub free: f64,
    /// It is flat outside these ends.
    pub ends: [f64; 2],
}

impl Polyline {
    pub fn join(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            size: self.size + other.size,
            free: self.free + other.free,
            ends: [self.ends[0].min(other.ends[0]), self.ends[1].max(other.ends[1])],
        }
    }
}

impl Step {
    pub fn new(level: Level) -> Self {
        let (chosen, gradient, lo, hi, x, dx, d, corrected) = Default::default();
        Self { level, chosen, gradient, lo, hi, x, dx, d, corrected }
    }

    /// Packs the gradient and the two bounds of each chosen variable.
    pub fn load(&mut self, values: impl Fn(usize) -> [f64; 3]) {
        let Self { chosen, gradient, lo, hi, x, dx, d, .. } = self;
        for array in [&mut *gradient, &mut *lo, &mut *hi, x, dx, d] {
            array.resize(chosen.len().next_multiple_of(LANES), 0.0);
            array[chosen.len()..].fill(0.0);
        }
        for ((&i, g), (lo, hi)) in chosen.iter().zip(gradient).zip(lo.iter_mut().zip(hi)) {
            [*g, *lo, *hi] = values(i);
        }
    }

    /// What [`load`](Self::load) gave the chosen variable `k`.
    pub fn loaded(&self, k: usize) -> [f64; 3] {
        [self.gradient[k], self.lo[k], self.hi[k]]
    }

    /// Sets `x = −(g + b)/σ`.
    pub fn begin(&mut self, b: f64, sigma: f64) {
        let scale = -sigma.recip();
        self.x.iter_mut().zip(&self.gradient).for_each(|(x, g)| *x = (g + b) * scale);
    }

    pub fn polyline(&self, b: f64) -> Polyline {
        dispatch!(self.level, simd => {
            let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
            let (mut sum, mut size, mut free, mut left, mut right) = (zero, zero, zero, zero, zero);
            for (x, (lo, hi)) in self.x.as_chunks().0.iter().zip(self.bounds()) {
                let (x, lo, hi) = (f64::load(simd, x), f64::load(simd, lo), f64::load(simd, hi));
                let shifted = x - b;
                let clipped = shifted.max(lo).min(hi);
                sum += clipped;
                size += clipped.abs();
                free += (lo.simd_lt(shifted) & shifted.simd_lt(hi)).select(one, zero);
                (left, right) = ((x - hi).min(left), (x - lo).max(right));
            }
            let (sum, size, free) = (sum.reduce_sum(), size.reduce_sum(), free.reduce_sum());
            Polyline { sum, size, free, ends: [left.reduce_min(), right.reduce_max()] }
        })
    }

    /// Lowers `x` by `b` and sets `d = clip(x)`. Returns `gᵀd` and `dᵀd`.
    pub fn clip(&mut self, b: f64) -> [f64; 2] {
        dispatch!(self.level, simd => {
            let (mut slope, mut square) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
            let outputs = self.x.as_chunks_mut().0.iter_mut().zip(self.d.as_chunks_mut().0);
            let bounds = self.lo.as_chunks().0.iter().zip(self.hi.as_chunks().0);
            for (((x, d), (lo, hi)), g) in outputs.zip(bounds).zip(self.gradient.as_chunks().0) {
                let shifted = f64::load(simd, x) - b;
                let clipped = shifted.max(f64::load(simd, lo)).min(f64::load(simd, hi));
                shifted.store_array(x);
                clipped.store_array(d);
                slope = clipped.mul_add(f64::load(simd, g), slope);
                square = clipped.mul_add(clipped, square);
            }
            [slope.reduce_sum(), square.reduce_sum()]
        })
    }

    /// The places and values at which `d` is not `x` on the counted variables and zero on the rest.
    pub fn corrections(&mut self, counted: &[bool]) -> (Vec<usize>, Vec<f64>) {
        let correction = |i: usize, x: f64, d: f64| d - x * f64::from(counted[i]);
        self.corrected.resize(self.chosen.len(), 0);
        let mut count = 0;
        for (k, ((&i, &x), &d)) in self.chosen.iter().zip(&self.x).zip(&self.d).enumerate() {
            self.corrected[count] = k;
            count += usize::from(correction(i, x, d) != 0.0);
        }
        self.corrected.truncate(count);
        let entry = |&k: &usize| (self.chosen[k], correction(self.chosen[k], self.x[k], self.d[k]));
        self.corrected.iter().map(entry).unzip()
    }

    /// Each corrected variable, and whether the step leaves it strictly inside its bounds.
    pub fn freedom(&self) -> impl Iterator<Item = (usize, bool)> {
        let is_free = |k: usize| (self.lo[k] < self.x[k]) & (self.x[k] < self.hi[k]);
        self.corrected.iter().map(move |&k| (self.chosen[k], is_free(k)))
    }

    /// Sets `dx = −A·w`.
    pub fn aim(&mut self, factor: &Factor, w: &[f64]) {
        self.dx.fill(0.0);
        factor.subtract_dots(self.chosen.iter().copied(), w, &mut self.dx);
    }

    /// `dxᵀ clip(x + length·dx)`.
    pub fn probe(&self, length: f64) -> f64 {
        dispatch!(self.level, simd => {
            let mut sum = f64x8::splat(simd, 0.0);
            let line = self.x.as_chunks().0.iter().zip(self.dx.as_chunks().0);
            for ((x, dx), (lo, hi)) in line.zip(self.bounds()) {
                let dx = f64::load(simd, dx);
                let trial = dx.mul_add(length, f64::load(simd, x));
                sum = dx.mul_add(trial.max(f64::load(simd, lo)).min(f64::load(simd, hi)), sum);
            }
            sum.reduce_sum()
        })
    }

    pub fn follow(&mut self, length: f64) {
        self.x.iter_mut().zip(&self.dx).for_each(|(x, dx)| *x += length * dx);
    }

    #[inline(always)]
    fn bounds(&self) -> impl Iterator<Item = (&[f64; LANES], &[f64; LANES])> {
        self.lo.as_chunks().0.iter().zip(self.hi.as_chunks().0)
    }
}
