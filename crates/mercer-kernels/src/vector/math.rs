//! Elementary functions in SIMD, without a branch or a call.
//!
//! A value's bits do not depend on its place in a slice.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

/// The SIMD vectors that go through a polynomial together, as each step must wait for the last.
const ABREAST: usize = 4;

/// Turns each `x` into `exp(−gamma·x)`, within two units in the last place, where `gamma·x ≥ 0`.
/// Results under about 10⁻³⁰⁷ become zero.
///
/// With `−gamma·x = k·ln 2 + r` and `|r| ≤ ½ ln 2`, it is `2ᵏ` times a polynomial for `eʳ`.
#[inline(always)]
pub(super) fn decay<S: Simd>(simd: S, gamma: f64, values: &mut [f64]) {
    /// Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUND: f64 = (3_u64 << 51) as f64;
    /// `ln 2` in two parts, of which the first is short enough for `k` times it to be exact.
    const LN_2: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);
    /// From the highest power down. The terms past `1 + r` interpolate at Chebyshev's nodes.
    const SERIES: [f64; 12] = [
        2.510_038_319_586_702e-8,
        2.762_008_545_501_841_4e-7,
        2.755_726_846_483_162_7e-6,
        2.480_152_130_224_108_2e-5,
        0.000_198_412_698_630_505_06,
        0.001_388_888_891_720_967,
        0.008_333_333_333_330_063,
        0.041_666_666_666_624_136,
        0.166_666_666_666_666_69,
        0.500_000_000_000_000_1,
        1.0,
        1.0,
    ];
    in_fours::<S, S::f64s>(
        simd,
        values,
        #[inline(always)]
        |x| {
            let (mut shifted, mut r) = (*x, *x);
            for v in 0..ABREAST {
                x[v] *= -gamma;
                shifted[v] = x[v].mul_add(LOG2_E, ROUND);
                let k = shifted[v] - ROUND;
                r[v] = k.mul_add(-LN_2.1, k.mul_add(-LN_2.0, x[v]));
            }
            let near_one = horner(simd, &SERIES, r);
            for v in 0..ABREAST {
                let value =
                    S::f64s::from_bits(near_one[v].to_bits() + (shifted[v].to_bits() << 52));
                x[v] = x[v].simd_lt(-707.0).select(S::f64s::splat(simd, 0.0), value);
            }
        },
    );
}

/// [`decay`] in single precision, with an error under 2·10⁻⁷. No result is under 2⁻⁸⁰, which keeps
/// products with it from being slow subnormal numbers.
///
/// With `−gamma·x·log₂e = k + r` and `|r| ≤ ½`, it is `2ᵏ` times a polynomial for `2ʳ`.
#[inline(always)]
pub(super) fn decay_f32<S: Simd>(simd: S, gamma: f64, values: &mut [f32]) {
    const ROUND: f32 = (3 << 22) as f32;
    /// From the highest power down; fitted for the least largest relative error, with `p(0) = 1`.
    #[expect(clippy::approx_constant, reason = "a fitted coefficient, which is only near ln 2")]
    const SERIES: [f32; 6] =
        [1.326_472_7e-3, 9.671_513e-3, 5.550_733_6e-2, 2.402_224_2e-1, 6.931_47e-1, 1.0];
    let (rate, limit) = ((-gamma * LOG2_E) as f32, (80.0 / LOG2_E / gamma) as f32);
    in_fours::<S, S::f32s>(
        simd,
        values,
        #[inline(always)]
        |x| {
            let (mut shifted, mut r) = (*x, *x);
            for v in 0..ABREAST {
                let x = x[v].min(limit);
                shifted[v] = x.mul_add(rate, ROUND);
                r[v] = x.mul_sub(rate, shifted[v] - ROUND);
            }
            let near_one = horner(simd, &SERIES, r);
            for v in 0..ABREAST {
                x[v] = S::f32s::from_bits(near_one[v].to_bits() + (shifted[v].to_bits() << 23));
            }
        },
    );
}

/// Lets `change` work on the values, [`ABREAST`] vectors at a time. Zeros fill the last ones.
#[inline(always)]
fn in_fours<S: Simd, V: SimdFloat<S, Element: Default>>(
    simd: S,
    values: &mut [V::Element],
    change: impl Fn(&mut [V; ABREAST]),
) {
    let zeros = [V::splat(simd, Default::default()); ABREAST];
    let mut whole = values.chunks_exact_mut(ABREAST * V::LEN);
    for values in &mut whole {
        let mut x = zeros;
        for (v, x) in x.iter_mut().enumerate() {
            *x = V::from_slice(simd, &values[v * V::LEN..][..V::LEN]);
        }
        change(&mut x);
        for (v, x) in x.iter().enumerate() {
            x.store_slice(&mut values[v * V::LEN..][..V::LEN]);
        }
    }
    let (rest, mut x) = (whole.into_remainder(), zeros);
    if !rest.is_empty() {
        rest.iter().enumerate().for_each(|(k, &value)| x[k / V::LEN][k % V::LEN] = value);
        change(&mut x);
        rest.iter_mut().enumerate().for_each(|(k, value)| *value = x[k / V::LEN][k % V::LEN]);
    }
}

/// A polynomial whose coefficients start at the highest power.
#[inline(always)]
fn horner<S: Simd, V: SimdFloat<S>, const N: usize>(
    simd: S,
    series: &[V::Element; N],
    x: [V; ABREAST],
) -> [V; ABREAST] {
    let mut sums = [V::splat(simd, series[0]); ABREAST];
    for &coefficient in &series[1..] {
        for v in 0..ABREAST {
            sums[v] = sums[v].mul_add(x[v], coefficient);
        }
    }
    sums
}

/// Turns each `x` into `tanh x`, to about fourteen digits. Near zero, where `1 − e⁻²ˣ` would cancel,
/// it is a series.
#[inline(always)]
pub(super) fn tanh<S: Simd>(simd: S, values: &mut [f64]) {
    const SERIES: [f64; 4] = [1.0, -1.0 / 3.0, 2.0 / 15.0, -17.0 / 315.0];
    let mut decayed = [0.0; 128];
    for values in values.chunks_mut(decayed.len()) {
        let decayed = &mut decayed[..values.len()];
        decayed.iter_mut().zip(&*values).for_each(|(size, x)| *size = x.abs());
        decay(simd, 2.0, decayed);
        for (x, decayed) in values.iter_mut().zip(&*decayed) {
            let far = ((1.0 - decayed) / (1.0 + decayed)).copysign(*x);
            let near = *x * polynomial(&SERIES, *x * *x);
            *x = if x.abs() < 0.02 { near } else { far };
        }
    }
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

/// `Σₖ term(aₖ, bₖ)`, in eight running sums that the compiler keeps in SIMD registers.
#[inline(always)]
pub(super) fn sum_of_terms<T: Copy + Into<f64>>(
    a: &[T],
    b: &[T],
    term: impl Fn(f64, f64) -> f64,
) -> f64 {
    let term = |a: T, b: T| term(a.into(), b.into());
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|k| sums[k] + term(a[k], b[k]));
    }
    let [s0, s1, s2, s3] = std::array::from_fn(|k| sums[k] + sums[k + 4]);
    a_rest.iter().zip(b_rest).fold((s0 + s2) + (s1 + s3), |sum, (&a, &b)| sum + term(a, b))
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::simd::dispatch;

    #[test]
    fn each_function_matches_the_standard_library_on_every_instruction_set() {
        let on_grid = |top: f64, f: fn(f64) -> f64| {
            (0..=20_000)
                .map(move |i| top * (f64::from(i) / 20_000.0).powi(4))
                .map(move |x| (x, f(x)))
        };
        for level in [Level::new(), Level::baseline()] {
            let (mut found, expected): (Vec<f64>, Vec<f64>) = on_grid(-707.0, f64::exp).unzip();
            dispatch!(level, simd => decay(simd, -1.0, &mut found));
            assert!(
                found.iter().zip(expected).all(|(a, b)| a.to_bits().abs_diff(b.to_bits()) <= 2)
            );
            let mut ends = [0.0, 708.0, 1e300, f64::INFINITY];
            dispatch!(level, simd => decay(simd, 1.0, &mut ends));
            assert_eq!(ends, [1.0, 0.0, 0.0, 0.0]);

            let (mut found, expected): (Vec<f32>, Vec<f64>) =
                on_grid(500.0, |x| (-0.7 * x).exp()).map(|(x, y)| (x as f32, y)).unzip();
            dispatch!(level, simd => decay_f32(simd, 0.7, &mut found));
            assert_eq!(found[0], 1.0);
            assert!(found.iter().zip(expected).all(|(&a, b)| (f64::from(a) - b).abs() < 2e-7));

            let both_sides = on_grid(-30.0, f64::tanh).chain(on_grid(30.0, f64::tanh));
            let (mut found, expected): (Vec<f64>, Vec<f64>) = both_sides.unzip();
            dispatch!(level, simd => tanh(simd, &mut found));
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-14 * b.abs()));
        }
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
