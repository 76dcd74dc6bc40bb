//! The sum over alignments in double precision, safe from overflow at any length.
//!
//! One scale for a whole row would not do: far from a strong alignment the sums are small, and a
//! stronger one may start there. But neighbouring cells differ by a bounded factor. So the query is cut
//! into stretches, and each has a scale of its own in each lane.

use fearless_simd::{Level, prelude::*};

use super::definition::Scoring;
use super::lanes::{Edge, STRIP, profile, sweep};
use crate::simd::dispatch;

/// A stretch gets a new scale when its last cell is this far from 1, either way.
const DRIFT: f64 = 1e20;
/// The logarithm of the range that the cells of a stretch may span, and that of the number of ways in
/// which a step can be taken.
const RANGE: (f64, f64) = (550.0, 3.0);
/// The most letters in a stretch.
const WIDEST: usize = 32;
/// Beside a scale whose logarithm is above this, 1 counts for nothing.
const FAR_ABOVE_ONE: f64 = 650.0;

#[derive(Clone, Copy)]
struct Stretch<V> {
    /// The logarithm of what a stored 1 stands for.
    scale: V,
    /// What stands for 1.
    one: V,
    /// The factor from the scale of the stretch before to this one's.
    ratio: V,
    /// The sum of `M` since the scale last changed.
    sum: V,
}

/// `ln(eᵃ + eᵇ)`.
pub fn log_add(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

pub struct Scaled<'a> {
    scoring: &'a Scoring,
    weights: Vec<f64>,
    /// The letters in a stretch.
    width: usize,
}

impl<'a> Scaled<'a> {
    pub fn new(scoring: &'a Scoring) -> Self {
        let steps = (RANGE.0 / (scoring.steepness() + RANGE.1)) as usize;
        let weights = scoring.scores.iter().map(|&score| scoring.weight(score)).collect();
        Self { scoring, weights, width: steps.saturating_sub(STRIP).clamp(1, WIDEST) }
    }

    /// The kernel of the query with each sequence. Neighbours should have similar lengths.
    pub fn run(&self, level: Level, query: &[u8], others: &[&[u8]]) -> Vec<f64> {
        let mut all = vec![0.0; others.len()];
        dispatch!(level, simd => self.run_with(simd, query, others, &mut all));
        all
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, query: &[u8], others: &[&[u8]], all: &mut [f64]) {
        let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
        let open = S::f64s::splat(simd, self.scoring.weight(-self.scoring.open));
        let extend = S::f64s::splat(simd, self.scoring.weight(-self.scoring.extend));
        for (lanes, logs) in others.chunks(S::f64s::LEN).zip(all.chunks_mut(S::f64s::LEN)) {
            let mut above = vec![Edge::all(zero); query.len()];
            let first = Stretch { scale: zero, one, ratio: one, sum: zero };
            let mut stretches = vec![first; query.len().div_ceil(self.width)];
            let profile = profile::<S, _, STRIP>(zero, &self.weights, self.scoring.letters, lanes);
            for strip in profile.chunks_exact(self.scoring.letters) {
                let (mut left, mut has_drifted) = ([Edge::all(zero); STRIP], false);
                let parts = query.chunks(self.width).zip(above.chunks_mut(self.width));
                for ((letters, above), own) in parts.zip(&mut stretches) {
                    for edge in &mut left {
                        let (reach, gap) = (edge.reach * own.ratio, edge.gap * own.ratio);
                        *edge = Edge { reach, gap, sum: zero };
                    }
                    let constants = [own.one, open, extend];
                    left = sweep::<S, _, false, true>(strip, letters, above, left, constants);
                    for edge in left {
                        own.sum += edge.sum;
                    }
                    let last = above[above.len() - 1].reach + own.one;
                    has_drifted |= (last.simd_gt(DRIFT) | last.simd_lt(1.0 / DRIFT)).any_true();
                }
                for (lane, log) in logs.iter_mut().enumerate().filter(|_| has_drifted) {
                    self.rescale::<S>(&mut above, &mut stretches, lane, log);
                }
            }
            for (lane, log) in logs.iter_mut().enumerate() {
                let parts = stretches.iter().map(|own| own.sum[lane].ln() + own.scale[lane]);
                *log = parts.fold(*log, log_add);
            }
        }
    }

    /// Brings the stretches of a lane that have drifted back to 1. Their sums move into `log`.
    fn rescale<S: Simd>(
        &self,
        above: &mut [Edge<S::f64s>],
        stretches: &mut [Stretch<S::f64s>],
        lane: usize,
        log: &mut f64,
    ) {
        let (mut before, mut has_moved) = (0.0, false);
        for (cells, own) in above.chunks_mut(self.width).zip(stretches) {
            let last = cells[cells.len() - 1].reach[lane] + own.one[lane];
            let moves = !(1.0 / DRIFT..=DRIFT).contains(&last);
            if moves {
                *log = log_add(*log, own.sum[lane].ln() + own.scale[lane]);
                for cell in cells {
                    cell.reach[lane] /= last;
                    cell.gap[lane] /= last;
                }
                let scale = own.scale[lane] + last.ln();
                (own.scale[lane], own.sum[lane]) = (scale, 0.0);
                own.one[lane] = if scale < FAR_ABOVE_ONE { (-scale).exp() } else { 0.0 };
            }
            if moves || has_moved {
                own.ratio[lane] = (before - own.scale[lane]).exp();
            }
            (before, has_moved) = (own.scale[lane], moves);
        }
    }
}
