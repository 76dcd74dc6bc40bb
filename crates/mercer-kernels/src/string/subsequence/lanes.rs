//! The dynamic programme, with a pair of strings in each SIMD lane.
//!
//! Let `M_l(i,j)` weigh the common subsequences of length `l` that end at `xᵢ = yⱼ` by `λ` for each
//! place that they skip, and let `T_l(i,j)` be the sum of `M_l` up to `i` and `j`, decayed by the
//! distance. Then `M_l(i,j)` is `T_{l−1}(i−1,j−1)` times the weights of the gaps before `i` and `j`,
//! and the kernel is `λ^2k Σ M_k`. Only one row of each `T_l` is kept.

use fearless_simd::{Level, prelude::*};

use super::definition::{LEAST_WEIGHT, MAX_LENGTH, Subsequence};
use crate::simd::dispatch;

/// It is added to every `M_l`, so that no sum decays into subnormal numbers, which are slow. All that
/// it adds to a result is less than [`ZERO`].
const FLOOR: f64 = 1e-240;
/// A smaller result is zero.
const ZERO: f64 = 1e-100;
/// How many of the `T_l` one sweep updates: their running sums stay in registers.
const DEPTH: usize = 4;

/// A symbol and its place in its string.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub symbol: u32,
    pub place: u32,
}

/// The string that gives the rows, and the one that gives the columns.
pub type Pair<'a> = [&'a [Step]; 2];

pub struct Programme {
    k: usize,
    lambda: f64,
    /// The weight of a gap of each length. The last serves all longer gaps.
    gaps: Vec<f64>,
}

/// One step of each lane's string.
#[derive(Clone, Copy)]
struct Steps<V> {
    symbol: V,
    /// The weight of the gap before it.
    gap: V,
}

impl Programme {
    pub fn new(Subsequence { k, lambda }: Subsequence) -> Self {
        let powers = std::iter::successors(Some(1.0), |power| Some(power * lambda));
        let gaps = powers.take(MAX_LENGTH).take_while(|&power| power >= LEAST_WEIGHT);
        Self { k, lambda, gaps: gaps.chain([0.0]).collect() }
    }

    /// Each pair's `Σ M_k`. Neighbours should have similar lengths, but do not change the result.
    pub fn run(&self, level: Level, pairs: &[Pair<'_>]) -> Vec<f64> {
        dispatch!(level, simd => self.run_with(simd, pairs))
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, pairs: &[Pair<'_>]) -> Vec<f64> {
        let (zero, depth) = (S::f64s::splat(simd, 0.0), self.k - 1);
        let (mut xs, mut ys, mut table) = (Vec::new(), Vec::new(), Vec::new());
        let mut results = Vec::with_capacity(pairs.len());
        for pairs in pairs.chunks(S::f64s::LEN) {
            self.interleave(simd, pairs, 0, &mut xs);
            self.interleave(simd, pairs, 1, &mut ys);
            table.clear();
            table.resize(ys.len() * depth.max(1), zero);
            let mut total = zero;
            for &x in &xs {
                // Longer subsequences go first, as they read the old row of the shorter.
                let mut first = depth.saturating_sub(1) / DEPTH * DEPTH;
                total += match depth - first {
                    0 => self.sweep::<S, 0>(simd, x, &ys, &mut table, first),
                    1 => self.sweep::<S, 1>(simd, x, &ys, &mut table, first),
                    2 => self.sweep::<S, 2>(simd, x, &ys, &mut table, first),
                    3 => self.sweep::<S, 3>(simd, x, &ys, &mut table, first),
                    _ => self.sweep::<S, DEPTH>(simd, x, &ys, &mut table, first),
                };
                while first > 0 {
                    first -= DEPTH;
                    self.sweep::<S, DEPTH>(simd, x, &ys, &mut table, first);
                }
            }
            let sums = &total.as_slice()[..pairs.len()];
            results.extend(sums.iter().map(|&sum| if sum < ZERO { 0.0 } else { sum }));
        }
        results
    }

    /// Lays one side of each pair in a lane. Each side is padded with a symbol that matches nothing.
    #[inline(always)]
    fn interleave<S: Simd>(
        &self,
        simd: S,
        pairs: &[Pair<'_>],
        side: usize,
        out: &mut Vec<Steps<S::f64s>>,
    ) {
        let symbol = S::f64s::splat(simd, -1.0 - side as f64);
        let longest = pairs.iter().map(|pair| pair[side].len()).max().unwrap_or(0);
        out.clear();
        out.resize(longest, Steps { symbol, gap: S::f64s::splat(simd, 0.0) });
        for (lane, pair) in pairs.iter().enumerate() {
            let mut next = 0;
            for (out, step) in out.iter_mut().zip(pair[side]) {
                let gap = (step.place - next) as usize;
                out.symbol[lane] = f64::from(step.symbol);
                out.gap[lane] = self.gaps[gap.min(self.gaps.len() - 1)];
                next = step.place + 1;
            }
        }
    }

    /// Moves `T_l` down to the row of `x`, for the `N` lengths after `first`, and gives the row's sum
    /// of the next `M`. For each column `j`, the table holds `T_l(·, j − 1)` of every `l` below `k`.
    #[inline(always)]
    fn sweep<S: Simd, const N: usize>(
        &self,
        simd: S,
        x: Steps<S::f64s>,
        ys: &[Steps<S::f64s>],
        table: &mut [S::f64s],
        first: usize,
    ) -> S::f64s {
        let (zero, one) = (S::f64s::splat(simd, 0.0), S::f64s::splat(simd, 1.0));
        let (floor, lambda) = (S::f64s::splat(simd, FLOOR), S::f64s::splat(simd, self.lambda));
        let (down, mut total, mut running) = (x.gap * lambda, zero, [zero; N]);
        for (y, column) in ys.iter().zip(table.chunks_exact_mut((self.k - 1).max(1))) {
            let equal = x.symbol.simd_eq(y.symbol);
            let (weight, across) = (equal.select(x.gap * y.gap, zero), y.gap * lambda);
            let mut ending = match first {
                0 => equal.select(one, floor),
                _ => weight.mul_add(column[first - 1], floor),
            };
            let column = &mut column[first..first + N];
            for l in 0..N {
                let above = column[l];
                column[l] = down.mul_add(above, running[l]);
                running[l] = across.mul_add(running[l], ending);
                ending = weight.mul_add(above, floor);
            }
            total += ending;
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_gives_what_the_portable_one_does() {
        let string = |length: usize| -> Vec<Step> {
            let steps = noise(length, 3).zip(0..);
            steps.map(|(symbol, at)| Step { symbol: symbol.into(), place: at + at / 5 }).collect()
        };
        let strings: Vec<Vec<Step>> = (30..42).map(string).collect();
        let pairs: Vec<Pair<'_>> = strings.windows(2).map(|s| [&s[0][..], &s[1][..]]).collect();
        for k in 1..=10 {
            let programme = Programme::new(Subsequence::new(k).lambda(0.7));
            let alone = |pair: &Pair<'_>| programme.run(Level::baseline(), &[*pair])[0];
            let expected: Vec<f64> = pairs.iter().map(alone).collect();
            for level in levels() {
                for (found, expected) in programme.run(level, &pairs).iter().zip(&expected) {
                    assert!((found / expected - 1.0).abs() < 1e-13, "{found} is not {expected}");
                }
            }
        }
    }
}
