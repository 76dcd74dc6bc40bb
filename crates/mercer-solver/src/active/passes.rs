//! The two passes over the active variables that make up a step.
//!
//! Neither has a branch: a variable that cannot rise has `up = ∞` added to its gradient, and one
//! that cannot fall has `down = −∞`, so that neither can win. Ties go to the lowest position and
//! nothing is fused or reordered, so every instruction set takes the same steps.

use fearless_simd::{f64x8, prelude::*};

use crate::lanes::{LANES, Lanes};
use crate::problem::Extremes;

/// Stands in for a curvature that is not positive, as in LIBSVM.
const TAU: f64 = 1e-12;

/// The least value seen in each lane, and the block in which it was first seen.
struct Least<S: Simd> {
    value: f64x8<S>,
    block: f64x8<S>,
    current: f64x8<S>,
}

impl<S: Simd> Least<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f64x8::splat(simd, 0.0);
        Self { value: f64x8::splat(simd, f64::INFINITY), block: zero, current: zero }
    }

    #[inline(always)]
    fn see(&mut self, value: f64x8<S>) {
        self.block = value.simd_lt(self.value).select(self.current, self.block);
        self.value = value.min(self.value);
        self.current += 1.0;
    }

    /// The least value of all, and its first position.
    #[inline(always)]
    fn finish(self, simd: S) -> (f64, usize) {
        let least = self.value.reduce_min();
        let lanes = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let position = self.block * LANES as f64 + lanes;
        let first = self.value.simd_gt(least).select(f64x8::splat(simd, f64::MAX), position);
        (least, first.reduce_min() as usize)
    }
}

/// Adds `step · (rising − falling)` to the gradient. Returns the new extremes, and the position of
/// the least gradient among the variables that can rise.
#[inline(always)]
pub(super) fn update_and_find_first<S: Simd, T: Lanes>(
    simd: S,
    gradient: &mut [f64],
    [up, down]: [&[f64]; 2],
    [rising, falling]: [&[T]; 2],
    step: f64,
) -> (Extremes, usize) {
    let (mut least, mut most) = (Least::new(simd), f64x8::splat(simd, f64::NEG_INFINITY));
    let (blocks, tail) = gradient.as_chunks_mut::<LANES>();
    let bounds = up.as_chunks().0.iter().zip(down.as_chunks().0);
    let rows = rising.as_chunks().0.iter().zip(falling.as_chunks().0);
    for ((block, (up, down)), (rising, falling)) in blocks.iter_mut().zip(bounds).zip(rows) {
        let g = f64::load(simd, block) + (T::load(simd, rising) - T::load(simd, falling)) * step;
        g.store_array(block);
        least.see(g + f64::load(simd, up));
        most = (g + f64::load(simd, down)).max(most);
    }
    let (least, mut first) = least.finish(simd);
    let mut extremes = Extremes { up: least, down: most.reduce_max() };
    for (t, g) in (blocks.len() * LANES..).zip(tail) {
        *g += (rising[t].into() - falling[t].into()) * step;
        first = if *g + up[t] < extremes.up { t } else { first };
        extremes = extremes.join(Extremes { up: *g + up[t], down: *g + down[t] });
    }
    (extremes, first)
}

/// The position of the variable whose fall, paired with the rise of the first, lowers the objective
/// most: the greatest `slope² / curvature`.
#[inline(always)]
pub(super) fn find_second<S: Simd, T: Lanes>(
    simd: S,
    [gradient, down, diagonal]: [&[f64]; 3],
    row: &[T],
    [first_gradient, first_diagonal]: [f64; 2],
) -> Option<usize> {
    let mut least = Least::new(simd);
    let slopes = gradient.as_chunks().0.iter().zip(down.as_chunks().0);
    let curvatures = diagonal.as_chunks().0.iter().zip(row.as_chunks().0);
    for ((g, down), (diagonal, row)) in slopes.zip(curvatures) {
        let slope = (f64::load(simd, g) + f64::load(simd, down) - first_gradient).max(0.0);
        let curvature = f64::load(simd, diagonal) + first_diagonal - T::load(simd, row) * 2.0;
        least.see(-(slope * slope / curvature.max(TAU)));
    }
    let (mut least, mut second) = least.finish(simd);
    for t in gradient.len() / LANES * LANES..gradient.len() {
        let slope = (gradient[t] + down[t] - first_gradient).max(0.0);
        let curvature = diagonal[t] + first_diagonal - row[t].into() * 2.0;
        let change = -(slope * slope / curvature.max(TAU));
        (least, second) = if change < least { (change, t) } else { (least, second) };
    }
    (least < 0.0).then_some(second)
}
