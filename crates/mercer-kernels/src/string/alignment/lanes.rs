//! The dynamic programme, with one query against a sequence in each SIMD lane.
//!
//! A cell `(i,j)` has `M`, the weight of the alignments that end by pairing `xᵢ` with `yⱼ`. `X` carries
//! those along a gap in `x`, `Y` then along a gap in `y`, and `R` is all that reach the cell:
//!
//! ```text
//! M = s(xᵢ,yⱼ)·(1 + R[i−1,j−1])      X[i+1,j] = M + extend·X
//! E = M + open·X                     Y[i,j+1] = E + extend·Y
//! R = E + open·Y                     K = 1 + Σ M
//! ```
//!
//! The best alignment has the same programme, with the maximum for a sum and a sum for a product.

use fearless_simd::{Level, prelude::*};

use super::definition::Scoring;
use crate::simd::dispatch;

/// How many letters of the lanes one sweep along the query takes. Their cells stay in registers.
pub const STRIP: usize = 4;
/// No level has more lanes.
pub const LANES: usize = 16;
/// 2⁻¹⁰⁰ stands for 1 in single precision, as sums have no use for the range far below 1.
const ONE: f32 = 1.0 / (1_u128 << 100) as f32;
/// With a larger [`Scoring::steepness`], single weights come near the end of that range.
const STEEPEST: f64 = 20.0;

/// Which of two sequences is `x`. The kernel is symmetric, but its rounding is not.
#[derive(Clone, Copy, PartialEq)]
pub enum First {
    Query,
    Lane,
}

/// What a cell hands to the next in one direction.
#[derive(Clone, Copy)]
pub struct Edge<V> {
    pub reach: V,
    pub gap: V,
    /// The sum of `M` so far, in the direction of `x`.
    pub sum: V,
}

impl<V: Copy> Edge<V> {
    #[inline(always)]
    pub fn all(value: V) -> Self {
        Self { reach: value, gap: value, sum: value }
    }
}

/// For each strip of the lanes' letters and each letter of a query, the weights of their pairs.
///
/// The sequences end together. What lies before a shorter one has the weight `nothing`, so its cells stay
/// at exactly zero, and no lane's result depends on the others.
#[inline(always)]
pub fn profile<S: Simd, V: SimdBase<S>, const STRIP: usize>(
    nothing: V,
    weights: &[V::Element],
    letters: usize,
    lanes: &[&[u8]],
) -> Vec<[V; STRIP]> {
    let strips = lanes.iter().map(|own| own.len()).max().unwrap_or(0).div_ceil(STRIP);
    let mut profile = vec![[nothing; STRIP]; strips * letters];
    for (strip, rows) in profile.chunks_exact_mut(letters).enumerate() {
        for (lane, codes) in lanes.iter().enumerate() {
            for place in 0..STRIP {
                let from_end = (strips - strip) * STRIP - place;
                let Some(at) = codes.len().checked_sub(from_end) else { continue };
                let own = &weights[usize::from(codes[at]) * letters..][..letters];
                rows.iter_mut().zip(own).for_each(|(row, &weight)| row[place][lane] = weight);
            }
        }
    }
    profile
}

/// Moves one strip along some letters of the query. `above` has an edge for each of those letters.
#[inline(always)]
pub fn sweep<S: Simd, V: SimdFloat<S>, const BEST: bool, const QUERY_IS_X: bool>(
    strip: &[[V; STRIP]],
    query: &[u8],
    above: &mut [Edge<V>],
    mut left: [Edge<V>; STRIP],
    [one, open, extend]: [V; 3],
) -> [Edge<V>; STRIP] {
    #[inline(always)]
    fn step<S: Simd, V: SimdFloat<S>, const BEST: bool>(weight: V, gap: V, rest: V) -> V {
        if BEST { (weight + gap).max(rest) } else { weight.mul_add(gap, rest) }
    }
    for (&letter, stored) in query.iter().zip(above) {
        let mut above = *stored;
        for (left, &weight) in left.iter_mut().zip(&strip[usize::from(letter)]) {
            let paired =
                if BEST { weight + left.reach.max(one) } else { weight * (left.reach + one) };
            left.reach = above.reach;
            let (x, y) = if QUERY_IS_X { (left, &mut above) } else { (&mut above, left) };
            let either = step::<S, V, BEST>(open, x.gap, paired);
            let reach = step::<S, V, BEST>(open, y.gap, either);
            x.gap = step::<S, V, BEST>(extend, x.gap, paired);
            y.gap = step::<S, V, BEST>(extend, y.gap, either);
            x.sum = if BEST { x.sum.max(paired) } else { x.sum + paired };
            above.reach = reach;
        }
        (stored.reach, stored.gap) = (above.reach, above.gap);
        if !QUERY_IS_X {
            stored.sum = above.sum;
        }
    }
    left
}

/// The programme in single precision. That holds sums up to about e¹⁵⁰, and so all but close relatives.
pub struct Single<'a> {
    scoring: &'a Scoring,
    weights: Vec<f32>,
}

impl<'a> Single<'a> {
    pub fn new(scoring: &'a Scoring) -> Self {
        let weights = scoring.scores.iter().map(|&score| scoring.weight(score) as f32);
        Self { scoring, weights: weights.collect() }
    }

    /// For each query, the kernel with each of up to [`LANES`] sequences. It is not finite where it
    /// overflows.
    pub fn run(
        &self,
        level: Level,
        queries: &[(&[u8], First)],
        lanes: &[&[u8]],
    ) -> Vec<[f64; LANES]> {
        let mut all = vec![[f64::INFINITY; LANES]; queries.len()];
        if self.scoring.steepness() <= STEEPEST {
            dispatch!(level, simd => self.run_with(simd, queries, lanes, &mut all));
        }
        all
    }

    #[inline(always)]
    fn run_with<S: Simd>(
        &self,
        simd: S,
        queries: &[(&[u8], First)],
        lanes: &[&[u8]],
        all: &mut [[f64; LANES]],
    ) {
        let nothing = S::f32s::splat(simd, self.scoring.weight(f64::NEG_INFINITY) as f32);
        let mut above = Vec::new();
        for (part, lanes) in lanes.chunks(S::f32s::LEN).enumerate() {
            let profile =
                profile::<S, _, STRIP>(nothing, &self.weights, self.scoring.letters, lanes);
            for (&(query, first), out) in queries.iter().zip(&mut *all) {
                let totals = match (self.scoring.beta, first) {
                    (None, _) => self.total::<S, true, true>(simd, &profile, query, &mut above),
                    (_, First::Query) => {
                        self.total::<S, false, true>(simd, &profile, query, &mut above)
                    }
                    (_, First::Lane) => {
                        self.total::<S, false, false>(simd, &profile, query, &mut above)
                    }
                };
                let out = &mut out[part * S::f32s::LEN..][..lanes.len()];
                for (out, &total) in out.iter_mut().zip(totals.as_slice()) {
                    *out = match self.scoring.beta {
                        Some(_) => (f64::from(total) / f64::from(ONE)).ln_1p(),
                        None => total.max(0.0).into(),
                    };
                }
            }
        }
    }

    /// Each lane's `Σ M`.
    #[inline(always)]
    fn total<S: Simd, const BEST: bool, const QUERY_IS_X: bool>(
        &self,
        simd: S,
        profile: &[[S::f32s; STRIP]],
        query: &[u8],
        above: &mut Vec<Edge<S::f32s>>,
    ) -> S::f32s {
        let Scoring { open, extend, letters, .. } = *self.scoring;
        let (zero, one) = if BEST { (f32::NEG_INFINITY, 0.0) } else { (0.0, ONE) };
        let constants = [
            S::f32s::splat(simd, one),
            S::f32s::splat(simd, self.scoring.weight(-open) as f32),
            S::f32s::splat(simd, self.scoring.weight(-extend) as f32),
        ];
        let mut total = S::f32s::splat(simd, zero);
        let start = Edge::all(total);
        above.clear();
        above.resize(query.len(), start);
        for strip in profile.chunks_exact(letters) {
            let ends =
                sweep::<S, _, BEST, QUERY_IS_X>(strip, query, above, [start; STRIP], constants);
            for end in ends {
                total = if BEST { total.max(end.sum) } else { total + end.sum };
            }
        }
        if !QUERY_IS_X {
            for end in &*above {
                total += end.sum;
            }
        }
        total
    }
}
