//! Entries, from the runs of letters in which two sequences agree.
//!
//! A run that has reached the length `r ≤ d` ends one shared word of each length up to `r`, which
//! together weigh `r(2d + 1 − r)/(d(d + 1))`. The numerators are summed as whole numbers.

use fearless_simd::Level;

use super::definition::{Degree, displaced};
use crate::simd::dispatch;
use crate::string::words::{UNKNOWN, strands};

/// The sequences that are compared at once.
pub const LANES: usize = 64;
/// The most positions whose numerators can be summed in 32 bits.
const STRETCH: usize = 1 << 16;

/// `K(x,y)` for several `y`, which are given position by position.
#[inline(always)]
fn against<const N: usize>(degree: Degree, x: &[u8], ys: &[[u8; N]]) -> [f64; N] {
    let Degree { d, shift } = degree.within(x.len());
    let mut sums = diagonal(d as u16, x, ys);
    for s in 1..=shift {
        let (ahead, behind) = (diagonal(d as u16, &x[s..], ys), diagonal(d as u16, x, &ys[s..]));
        (0..N).for_each(|lane| sums[lane] += displaced(s) * (ahead[lane] + behind[lane]));
    }
    sums.map(|sum| sum / (d * (d + 1)) as f64)
}

#[inline(always)]
fn diagonal<const N: usize>(d: u16, x: &[u8], ys: &[[u8; N]]) -> [f64; N] {
    let (mut runs, mut totals, span) = ([0_u16; N], [0.0; N], 2 * d + 1);
    for (x, ys) in x.chunks(STRETCH).zip(ys.chunks(STRETCH)) {
        let mut sums = [0_u32; N];
        for (&letter, others) in x.iter().zip(ys) {
            // Two unknown letters do not match.
            let longest = if letter == UNKNOWN { 0 } else { d };
            // With no branch and no check, this becomes vector code.
            for ((run, sum), &other) in runs.iter_mut().zip(&mut sums).zip(others) {
                let agrees = u16::from(other == letter).wrapping_neg();
                *run = run.wrapping_add(1).min(longest) & agrees;
                *sum = sum.wrapping_add(u32::from(run.wrapping_mul(span.wrapping_sub(*run))));
            }
        }
        (0..N).for_each(|lane| totals[lane] += f64::from(sums[lane]));
    }
    totals
}

/// `K(x,y)` on one strand of `x`, for each lane of `tile`.
pub fn row(degree: Degree, x: &[u8], tile: &[[u8; LANES]]) -> [f64; LANES] {
    dispatch!(Level::new(), _simd => against(degree, x, tile))
}

pub fn self_kernel(degree: Degree, codes: &[u8], strand_count: usize) -> f64 {
    let with = |strand: &[u8]| against::<1>(degree, strand, codes.as_chunks().0)[0];
    strands(codes, strand_count).map(|strand| with(&strand)).sum()
}
