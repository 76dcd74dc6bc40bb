//! Functions without a branch or a call, which the compiler can turn into SIMD.
//!
//! In double precision nothing is fused or reordered, so every instruction set gives the same bits.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

/// `eˣ` for `x ≤ 0`, within one unit in the last place. Results under about 10⁻³⁰⁷ become zero.
///
/// With `x = k·ln 2 + r` and `|r| ≤ ½ ln 2`, it is `2ᵏ` times the Taylor series of `eʳ`.
#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    /// Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUND: f64 = (3_u64 << 51) as f64;
    /// `ln 2` in two parts, of which the first is short enough for `k` times it to be exact.
    const LN_2: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);
    /// `1/2!` to `1/13!`
    const SERIES: [f64; 12] = {
        let (mut series, mut k) = ([0.5; 12], 1);
        while k < series.len() {
            series[k] = series[k - 1] / (k + 2) as f64;
            k += 1;
        }
        series
    };
    let shifted = x * LOG2_E + ROUND;
    let k = shifted - ROUND;
    let (high, low) = (x - k * LN_2.0, k * LN_2.1);
    let r = high - low;
    let near_one = 1.0 + (high + (r * r * polynomial(&SERIES, r) - low));
    let value = f64::from_bits(near_one.to_bits().wrapping_add(shifted.to_bits() << 52));
    if x < -707.0 { 0.0 } else { value }
}

/// Turns each `x ≥ 0` of a whole number of SIMD vectors into `exp(−gamma·x)`, with an error under
/// 2·10⁻⁷. No result is under 2⁻⁸⁰, which keeps products with it from being slow subnormal numbers.
///
/// With `−gamma·x·log₂e = k + r` and `|r| ≤ ½`, it is `2ᵏ` times a polynomial for `2ʳ`.
#[inline(always)]
pub(super) fn decay<S: Simd>(simd: S, gamma: f64, values: &mut [f32]) {
    const ROUND: f32 = (3 << 22) as f32;
    /// From the highest power down; fitted for the least largest relative error, with `p(0) = 1`.
    const SERIES: [f32; 6] =
        [1.326_472_7e-3, 9.671_513e-3, 5.550_733_6e-2, 2.402_224_2e-1, 6.931_47e-1, 1.0];
    let splat = |value: f32| S::f32s::splat(simd, value);
    let (rate, limit) = (splat((-gamma * LOG2_E) as f32), splat((80.0 / LOG2_E / gamma) as f32));
    let (round, series) = (splat(ROUND), SERIES);
    for values in values.chunks_exact_mut(S::f32s::LEN) {
        let x = S::f32s::from_slice(simd, values).min(limit);
        let shifted = x.mul_add(rate, round);
        let r = x.mul_add(rate, round - shifted);
        let mut near_one = S::f32s::splat(simd, series[0]);
        for &coefficient in &series[1..] {
            near_one = near_one.mul_add(r, coefficient);
        }
        S::f32s::from_bits(near_one.to_bits() + (shifted.to_bits() << 23)).store_slice(values);
    }
}

/// `tanh x`, to about fourteen digits. Near zero, where `1 − e⁻²ˣ` would cancel, it is a series.
#[inline(always)]
pub(super) fn tanh(x: f64) -> f64 {
    const SERIES: [f64; 4] = [1.0, -1.0 / 3.0, 2.0 / 15.0, -17.0 / 315.0];
    let decayed = exp(-2.0 * x.abs());
    let far = ((1.0 - decayed) / (1.0 + decayed)).copysign(x);
    let near = x * polynomial(&SERIES, x * x);
    if x.abs() < 0.02 { near } else { far }
}

/// The squared angle between two unit vectors, from the square `u ≤ 2` of the chord between them.
///
/// That is `(2 arcsin(√u/2))² = 2 Σₖ uᵏ / (k² C(2k, k))`. The series is summed for half the angle,
/// where its terms fall sevenfold each. Unlike an arccosine, it is accurate for small angles.
#[inline(always)]
pub(super) fn squared_angle(u: f64) -> f64 {
    const SERIES: [f64; 18] = {
        let (mut series, mut k) = ([1.0; 18], 1);
        while k < series.len() {
            series[k] = series[k - 1] * (k * k) as f64 / ((2 * k + 1) * (2 * k + 2)) as f64;
            k += 1;
        }
        series
    };
    let halved = u / (2.0 + (4.0 - u).sqrt());
    4.0 * halved * polynomial(&SERIES, halved)
}

/// `Σₖ coefficients[k]·xᵏ` for an even number of terms, as two chains that run side by side.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, coefficients[N - 2], coefficients[N - 1]);
    for k in (0..N / 2 - 1).rev() {
        even = even * square + coefficients[2 * k];
        odd = odd * square + coefficients[2 * k + 1];
    }
    even + x * odd
}

/// Raises each value to a power of at least 1, by repeated squaring.
#[inline(always)]
pub(super) fn raise(values: &mut [f64], power: u32) {
    for values in values.chunks_mut(64) {
        let mut bases = [0.0; 64];
        bases[..values.len()].copy_from_slice(values);
        for bit in (0..power.ilog2()).rev() {
            values.iter_mut().for_each(|value| *value *= *value);
            if power >> bit & 1 == 1 {
                values.iter_mut().zip(&bases).for_each(|(value, base)| *value *= base);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn each_function_matches_the_standard_library_on_every_instruction_set() {
        let on_grid = |top: f64, f: fn(f64) -> f64| {
            (0..=20_000)
                .map(move |i| top * (f64::from(i) / 20_000.0).powi(4))
                .map(move |x| (x, f(x)))
        };
        let (mut exps, expected): (Vec<f64>, Vec<f64>) = on_grid(-707.0, f64::exp).unzip();
        let mut portable = exps.clone();
        dispatch!(Level::new(), _ => exps.iter_mut().for_each(|x| *x = exp(*x)));
        portable.iter_mut().for_each(|x| *x = exp(*x));
        assert_eq!(exps, portable);
        assert!(exps.iter().zip(expected).all(|(a, b)| a.to_bits().abs_diff(b.to_bits()) <= 1));
        assert_eq!([-0.0, -708.0, -1e300, f64::NEG_INFINITY].map(exp), [1.0, 0.0, 0.0, 0.0]);

        for (u, expected) in on_grid(2.0, |u| (2.0 * (u.sqrt() / 2.0).asin()).powi(2)) {
            assert!((squared_angle(u) - expected).abs() <= 1e-15 * expected, "{u}");
        }
        for (x, expected) in on_grid(-30.0, f64::tanh) {
            assert!((tanh(x) - expected).abs() <= -1e-14 * expected && tanh(-x) == -tanh(x), "{x}");
        }
        for level in [Level::new(), Level::baseline()] {
            let xs = Vec::from_iter((0..1 << 14).map(|i| (i as f32 / 2000.0).powi(3)));
            let mut found = xs.clone();
            dispatch!(level, simd => decay(simd, 0.7, &mut found));
            assert_eq!(found[0], 1.0);
            for (&x, &found) in xs.iter().zip(&found) {
                assert!((f64::from(found) - (-0.7 * f64::from(x)).exp()).abs() < 2e-7, "{x}");
            }
        }
        for power in 1..20 {
            let mut values = [-3.0; 70];
            raise(&mut values, power);
            assert_eq!(values, [(-3_i64).pow(power) as f64; 70]);
        }
    }
}
