//! Functions without a branch or a call, which the compiler can turn into SIMD.
//!
//! Nothing is fused or reordered, so every lane and every instruction set gives the same bits.

use std::f64::consts::LOG2_E;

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
        for power in 1..20 {
            let mut values = [-3.0; 70];
            raise(&mut values, power);
            assert_eq!(values, [(-3_i64).pow(power) as f64; 70]);
        }
    }
}
