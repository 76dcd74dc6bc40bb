//! The Walsh–Hadamard transform of a table, along and across its rows, and the step between a
//! transform and its inverse. Rows hold a power of two entries, at least 64.
//!
//! A step on one row also fetches the memory that lies `next` entries further on, for a later step.
//! Without that, a table that has left the cache takes half as long again.

use fearless_simd::{Level, prelude::*};

use super::ahead::fetch_later;
use crate::simd::{Float, dispatch};

/// The columns that a pass over 32 rows takes at once.
const STRIP: usize = 512;

/// The number of base-4 digits that are not zero.
#[inline(always)]
pub fn digits(index: usize) -> usize {
    let index = index as u32;
    ((index | index >> 1) & 0x5555_5555).count_ones() as usize
}

/// Transforms each stretch of `size` entries.
pub fn along<T: Float>(level: Level, row: &mut [T], size: usize, next: usize) {
    dispatch!(level, simd => along_with(simd, row, size, next));
}

/// Transforms each column of a power of two rows.
pub fn across<T: Float>(level: Level, rows: &mut [&mut [T]]) {
    dispatch!(level, simd => across_with(simd, rows));
}

/// Multiplies entry `ζ` by `factors[digits(ζ / 16)][ζ % 16]`.
pub fn scale<T: Float>(level: Level, row: &mut [T], factors: &[[T; 16]], next: usize) {
    dispatch!(level, simd => scale_with(simd, row, factors, next));
}

/// The row has one or two planes of `columns` entries. With `s` their sum, this replaces entry `ζ` of
/// each plane `t` by `own·t[ζ] + shared·(s[ζ] + s[ζ ^ xi])`. The two factors are at `[j][ζ % 16]`,
/// where `j` is `digits(ζ / 16) + digits((ζ ^ xi) / 16)`; they must be the same for `ζ` and `ζ ^ xi`.
pub fn mix<T: Float>(
    level: Level,
    row: &mut [T],
    (xi, columns): (usize, usize),
    factors: [&[[T; 16]]; 2],
    next: usize,
) {
    dispatch!(level, simd => match row.as_chunks_mut().0.split_at_mut(columns / 16) {
        (only, []) => mix_with(simd, [only], xi, factors, next),
        (first, second) => mix_with(simd, [first, second], xi, factors, next),
    });
}

/// Whether there are 32 registers, as with AVX-512.
const fn is_wide<S: Simd>() -> bool {
    S::u8s::LEN == 64
}

/// How many vectors to transform at once in registers, when `left` remain. The passes are about
/// equal.
#[inline(always)]
fn radix(left: usize) -> usize {
    1 << left.ilog2().div_ceil(left.ilog2().div_ceil(4))
}

#[inline(always)]
fn along_with<S: Simd, T: Float>(simd: S, row: &mut [T], size: usize, next: usize) {
    let lanes = T::Vector::<S>::LEN;
    // Narrow vectors would leave too many for the next pass to hold in registers.
    let mut stride = size.min(if is_wide::<S>() { 8 } else { 16 } * lanes);
    match stride / lanes {
        // Rows hold at least 64 entries, so only vectors of 16 lanes can be as few as four.
        4 if const { T::Vector::<S>::LEN == 16 } => first_pass::<S, T, 4>(simd, row, next),
        16 if const { !is_wide::<S>() } => first_pass::<S, T, 16>(simd, row, next),
        _ => first_pass::<S, T, 8>(simd, row, next),
    }
    while stride < size {
        let radix = radix(size / stride);
        match radix {
            2 => strided_pass::<S, T, 2>(simd, row, stride),
            4 => strided_pass::<S, T, 4>(simd, row, stride),
            8 => strided_pass::<S, T, 8>(simd, row, stride),
            _ => strided_pass::<S, T, 16>(simd, row, stride),
        }
        stride *= radix;
    }
}

#[inline(always)]
fn across_with<S: Simd, T: Float>(simd: S, rows: &mut [&mut [T]]) {
    if const { is_wide::<S>() }
        && let Ok(rows) = <&mut [_; 32]>::try_from(&mut *rows)
        && rows[0].len().is_multiple_of(STRIP)
    {
        return single_pass::<S, T>(simd, rows);
    }
    let mut stride = 1;
    while stride < rows.len() {
        let radix = radix(rows.len() / stride);
        match radix {
            2 => rows_pass::<S, T, 2>(simd, rows, stride),
            4 => rows_pass::<S, T, 4>(simd, rows, stride),
            8 => rows_pass::<S, T, 8>(simd, rows, stride),
            _ => rows_pass::<S, T, 16>(simd, rows, stride),
        }
        stride *= radix;
    }
}

/// Transforms each column of 32 rows in one go. Strips of a fixed width need no bounds checks,
/// around which the compiler would spill the vectors.
#[inline(always)]
fn single_pass<S: Simd, T: Float>(simd: S, rows: &mut [&mut [T]; 32]) {
    let lanes = T::Vector::<S>::LEN;
    for strip in 0..rows[0].len() / STRIP {
        let mut strips = rows.each_mut().map(|row| &mut row.as_chunks_mut::<STRIP>().0[strip]);
        for at in (0..STRIP / lanes).map(|vector| vector * lanes) {
            let mut x = [T::Vector::<S>::splat(simd, T::zeroed()); 32];
            for (x, strip) in x.iter_mut().zip(&strips) {
                *x = T::Vector::<S>::from_slice(simd, &strip[at..at + lanes]);
            }
            butterflies::<S, T, 32>(simd, &mut x);
            for (x, strip) in x.iter().zip(&mut strips) {
                x.store_slice(&mut strip[at..at + lanes]);
            }
        }
    }
}

/// Transforms each `R` neighbouring vectors, within their lanes too.
#[inline(always)]
fn first_pass<S: Simd, T: Float, const R: usize>(simd: S, row: &mut [T], next: usize) {
    let lanes = T::Vector::<S>::LEN;
    for block in row.chunks_exact_mut(R * lanes) {
        fetch_later(block, next);
        let mut x = [T::Vector::<S>::splat(simd, T::zeroed()); R];
        for (x, from) in x.iter_mut().zip(block.chunks_exact(lanes)) {
            *x = T::Vector::<S>::from_slice(simd, from);
            *x = lane_step::<S, T, 1>(simd, *x);
            *x = lane_step::<S, T, 2>(simd, *x);
            *x = lane_step::<S, T, 4>(simd, *x);
            *x = lane_step::<S, T, 8>(simd, *x);
        }
        butterflies::<S, T, R>(simd, &mut x);
        for (x, to) in x.iter().zip(block.chunks_exact_mut(lanes)) {
            x.store_slice(to);
        }
    }
}

#[inline(always)]
fn strided_pass<S: Simd, T: Float, const R: usize>(simd: S, row: &mut [T], stride: usize) {
    for block in row.chunks_exact_mut(R * stride) {
        columns_pass::<S, T, R>(simd, block.chunks_exact_mut(stride), stride);
    }
}

#[inline(always)]
fn rows_pass<S: Simd, T: Float, const R: usize>(simd: S, rows: &mut [&mut [T]], stride: usize) {
    let size = rows[0].len();
    for block in rows.chunks_exact_mut(R * stride) {
        for first in 0..stride {
            let parts = block[first..].iter_mut().step_by(stride).map(|row| &mut **row);
            columns_pass::<S, T, R>(simd, parts, size);
        }
    }
}

/// Transforms each column of `R` slices of `size` entries.
#[inline(always)]
fn columns_pass<'a, S: Simd, T: Float, const R: usize>(
    simd: S,
    mut parts: impl Iterator<Item = &'a mut [T]>,
    size: usize,
) {
    let lanes = T::Vector::<S>::LEN;
    let mut slices: [&mut [T]; R] = std::array::from_fn(|_| Default::default());
    for slice in &mut slices {
        *slice = &mut parts.next().expect("a pass has R parts")[..size];
    }
    let mut at = 0;
    while at + lanes <= size {
        let mut x = [T::Vector::<S>::splat(simd, T::zeroed()); R];
        for (x, slice) in x.iter_mut().zip(&slices) {
            *x = T::Vector::<S>::from_slice(simd, &slice[at..at + lanes]);
        }
        butterflies::<S, T, R>(simd, &mut x);
        for (x, slice) in x.iter().zip(&mut slices) {
            x.store_slice(&mut slice[at..at + lanes]);
        }
        at += lanes;
    }
}

#[inline(always)]
fn butterflies<S: Simd, T: Float, const R: usize>(simd: S, x: &mut [T::Vector<S>; R]) {
    butterfly_step::<S, T, R, 1>(simd, x);
    butterfly_step::<S, T, R, 2>(simd, x);
    butterfly_step::<S, T, R, 4>(simd, x);
    butterfly_step::<S, T, R, 8>(simd, x);
    butterfly_step::<S, T, R, 16>(simd, x);
}

/// With AVX2 or AVX-512 the difference is `(a + b) − 2b`, which needs no spare register and keeps the
/// multipliers as busy as the adders.
#[inline(always)]
fn butterfly_step<S: Simd, T: Float, const R: usize, const BIT: usize>(
    simd: S,
    x: &mut [T::Vector<S>; R],
) {
    let minus_two = T::Vector::<S>::splat(simd, T::from_f64(-2.0));
    for pair in 0..if BIT < R { R / 2 } else { 0 } {
        let i = pair / BIT * 2 * BIT + pair % BIT;
        let (a, b) = (x[i], x[i + BIT]);
        x[i] = a + b;
        x[i + BIT] = if S::u8s::LEN >= 32 { b.mul_add(minus_two, x[i]) } else { a - b };
    }
}

/// The butterflies between the lanes that differ in `BIT`, if the vector has that many.
#[inline(always)]
fn lane_step<S: Simd, T: Float, const BIT: usize>(simd: S, x: T::Vector<S>) -> T::Vector<S> {
    if BIT >= T::Vector::<S>::LEN {
        return x;
    }
    let sign = |lane| T::from_f64(if lane & BIT == 0 { 1.0 } else { -1.0 });
    let partners = partner_bytes::<S, T>(simd, BIT);
    let swapped = match BIT * size_of::<T>() < 16 {
        true => x.swizzle_dyn_within_blocks(partners & 15),
        false => x.swizzle_dyn(partners),
    };
    x.mul_add(T::Vector::<S>::from_fn(simd, sign), swapped)
}

/// The shuffle of bytes that gives lane `i` the value of lane `i ^ flip`.
#[inline(always)]
fn partner_bytes<S: Simd, T>(simd: S, flip: usize) -> S::u8s {
    S::u8s::from_fn(simd, |byte| byte as u8) ^ (flip * size_of::<T>()) as u8
}

#[inline(always)]
fn scale_with<S: Simd, T: Float>(simd: S, row: &mut [T], factors: &[[T; 16]], next: usize) {
    let lanes = T::Vector::<S>::LEN;
    for (high, block) in row.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        fetch_later(block, next);
        let factors = factors[digits(high)].chunks_exact(lanes);
        for (entries, factors) in block.chunks_exact_mut(lanes).zip(factors) {
            let x = T::Vector::<S>::from_slice(simd, entries);
            (x * T::Vector::<S>::from_slice(simd, factors)).store_slice(entries);
        }
    }
}

#[inline(always)]
fn mix_with<S: Simd, T: Float, const PLANES: usize>(
    simd: S,
    mut planes: [&mut [[T; 16]]; PLANES],
    xi: usize,
    factors: [&[[T; 16]]; 2],
    next: usize,
) {
    let (lanes, blocks) = (T::Vector::<S>::LEN, planes[0].len());
    let swap = partner_bytes::<S, T>(simd, xi % lanes);
    for high in 0..blocks {
        planes.iter().for_each(|plane| fetch_later(&plane[high], next));
        let other = high ^ (xi / 16);
        if other < high {
            continue;
        }
        let j = digits(high) + digits(other);
        let (own, shared) = (&factors[0][j], &factors[1][j]);
        for vector in 0..16 / lanes {
            let (at, to) = (vector * lanes, (vector ^ (xi % 16 / lanes)) * lanes);
            if other == high && to < at {
                continue;
            }
            let mut pairs = [[T::Vector::<S>::splat(simd, T::zeroed()); 2]; PLANES];
            for (pair, plane) in pairs.iter_mut().zip(&planes) {
                *pair = [load(simd, &plane[high], at), load(simd, &plane[other], to)];
            }
            let [mut near, mut far] = pairs[0];
            for pair in &pairs[1..] {
                (near, far) = (near + pair[0], far + pair[1]);
            }
            let here = load(simd, shared, at) * (near + far.swizzle_dyn(swap));
            let there = here.swizzle_dyn(swap);
            let (own_here, own_there) = (load(simd, own, at), load(simd, own, to));
            for ([near, far], plane) in pairs.into_iter().zip(&mut planes) {
                near.mul_add(own_here, here).store_slice(&mut plane[high][at..at + lanes]);
                far.mul_add(own_there, there).store_slice(&mut plane[other][to..to + lanes]);
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd, T: Float>(simd: S, block: &[T; 16], at: usize) -> T::Vector<S> {
    T::Vector::<S>::from_slice(simd, &block[at..at + T::Vector::<S>::LEN])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    /// Small integers, on which every step is exact.
    fn integers<T: Float>(count: usize) -> Vec<T> {
        noise(count, 7).map(|x| T::from_f64(x.into())).collect()
    }

    fn transforms_by_definition<T: Float + PartialEq>() {
        for (height, size) in
            [(1, 64), (2, 256), (8, 64), (32, 64), (32, 512), (1, 1024), (1, 2048)]
        {
            let table = integers::<T>(height * size);
            let sign = |i: usize, j: usize| 1.0 - f64::from((i & j).count_ones() % 2 * 2);
            let entry = |i| table.iter().enumerate().map(|(j, &x)| sign(i, j) * x.into()).sum();
            // The definition takes quadratic time, so only the largest table is sampled.
            let step = if table.len() > 2048 { 65 } else { 1 };
            let expected = (0..table.len()).step_by(step).map(|i| T::from_f64(entry(i)));
            let expected = Vec::from_iter(expected);
            for level in levels() {
                let mut result = table.clone();
                along(level, &mut result, size, size);
                across(level, &mut result.chunks_mut(size).collect::<Vec<_>>());
                assert!(
                    result.iter().step_by(step).eq(&expected),
                    "{height} × {size} at {level:?}"
                );
            }
        }
    }

    fn mixes_and_scales_by_definition<T: Float + PartialEq>() {
        let row = integers::<T>(128);
        let value = |at: usize| -> f64 { row[at].into() };
        let factors = |base: usize, xi: usize| -> Vec<[T; 16]> {
            let entry =
                |j, low| T::from_f64((base + j + digits(low) + digits(low ^ (xi % 16))) as f64);
            (0..3).map(|j| std::array::from_fn(|low| entry(j, low))).collect()
        };
        for (level, xi) in levels().into_iter().flat_map(|level| (0..64).map(move |xi| (level, xi)))
        {
            let (mut mixed, mut scaled) = (row.clone(), row[..64].to_vec());
            mix(level, &mut mixed, (xi, 64), [&factors(1, xi), &factors(5, xi)], 128);
            let mut alone = scaled.clone();
            mix(level, &mut alone, (xi, 64), [&factors(1, xi), &factors(5, xi)], 64);
            for (at, &result) in alone.iter().enumerate() {
                let (j, sum) = ((digits(at) + digits(at ^ xi)) as f64, value(at) + value(at ^ xi));
                assert_eq!(result.into(), (1.0 + j) * value(at) + (5.0 + j) * sum);
            }
            scale(level, &mut scaled, &factors(1, 0), 64);
            for (at, &result) in mixed.iter().enumerate() {
                let (zeta, other) = (at % 64, (at % 64) ^ xi);
                let j = (digits(zeta) + digits(other)) as f64;
                let sum = value(zeta) + value(64 + zeta) + value(other) + value(64 + other);
                assert_eq!(result.into(), (1.0 + j) * value(at) + (5.0 + j) * sum);
            }
            for (at, &result) in scaled.iter().enumerate() {
                assert_eq!(result.into(), (1 + digits(at) + digits(at % 16)) as f64 * value(at));
            }
        }
    }

    #[test]
    fn every_level_and_precision_follows_the_definitions() {
        transforms_by_definition::<f32>();
        transforms_by_definition::<f64>();
        mixes_and_scales_by_definition::<f32>();
        mixes_and_scales_by_definition::<f64>();
    }
}
