//! The instructions that portable SIMD lacks: dot products of bytes, and a table in registers.

use std::arch::x86_64::{
    _mm256_add_epi32, _mm256_madd_epi16, _mm512_dpbusd_epi32, _mm512_permutex2var_pd,
    _mm512_permutex2var_ps,
};

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, Level, f32x16, f64x8, kernel, u32x8, u32x16, u64x8};

use super::micro::Tile;
use super::words::Packing;

type Wide = u32x16<Avx512>;
type Narrow = u32x8<Avx2>;
type Floats = f32x16<Avx512>;

kernel!(
    #[inline(always)]
    fn add_bytes(simd: Avx512, sum: Wide, signed: Wide, unsigned: Wide) -> Wide {
        _mm512_dpbusd_epi32(sum.into(), unsigned.into(), signed.into()).simd_into(simd)
    }
);

kernel!(
    #[inline(always)]
    fn add_pairs(simd: Avx2, sum: Narrow, a: Narrow, b: Narrow) -> Narrow {
        _mm256_add_epi32(sum.into(), _mm256_madd_epi16(a.into(), b.into())).simd_into(simd)
    }
);

kernel!(
    #[inline(always)]
    fn pick(simd: Avx512, table: &[f32; 32], places: Wide) -> Floats {
        let low = Floats::from_slice(simd, &table[..16]);
        let high = Floats::from_slice(simd, &table[16..]);
        _mm512_permutex2var_ps(low.into(), places.into(), high.into()).simd_into(simd)
    }
);

kernel!(
    #[inline(always)]
    fn pick_double(simd: Avx512, table: &[f64; 16], places: u64x8<Avx512>) -> f64x8<Avx512> {
        let (low, high) =
            (f64x8::from_slice(simd, &table[..8]), f64x8::from_slice(simd, &table[8..]));
        _mm512_permutex2var_pd(low.into(), places.into(), high.into()).simd_into(simd)
    }
);

/// How [`byte_dots`] wants its bytes, if it can run.
pub fn packing(level: Level) -> Option<Packing> {
    level.as_avx512().map(|_| Packing::Bytes).or(level.as_avx2().map(|_| Packing::Pairs))
}

/// Writes `factor · dot product + offsets`, modulo 2³².
pub fn byte_dots(level: Level, tile: Tile<'_, u32>, factor: u32, out: &mut [u32]) {
    macro_rules! reduce {
        ($simd:ident, $add:ident) => {
            $simd.vectorize(
                #[inline(always)]
                || {
                    tile.reduce(
                        $simd,
                        out,
                        #[inline(always)]
                        |sum, a, b| $add($simd, sum, a, b),
                        #[inline(always)]
                        |sum, offsets| sum * factor + offsets,
                    );
                },
            )
        };
    }
    if let Some(simd) = level.as_avx512() {
        reduce!(simd, add_bytes);
    } else if let Some(simd) = level.as_avx2() {
        reduce!(simd, add_pairs);
    }
}

/// Writes `tables[0][count % 32] · tables[1][count / 32]`, or returns false if it cannot.
pub fn look_up_f32(level: Level, tables: &[[f32; 32]; 2], counts: &[u32], out: &mut [f32]) -> bool {
    let Some(simd) = level.as_avx512() else { return false };
    simd.vectorize(
        #[inline(always)]
        || {
            let [ones, runs] = *tables;
            for (out, &counts) in out.as_chunks_mut().0.iter_mut().zip(counts.as_chunks().0) {
                let counts = Wide::load_array(simd, counts);
                (pick(simd, &ones, counts) * pick(simd, &runs, counts >> 5)).store_array(out);
            }
        },
    );
    true
}

/// The same in double precision, with three digits in base 16.
pub fn look_up(level: Level, tables: &[[f64; 16]; 3], counts: &[u32], out: &mut [f64]) -> bool {
    let Some(simd) = level.as_avx512() else { return false };
    simd.vectorize(
        #[inline(always)]
        || {
            let [ones, runs, long_runs] = *tables;
            for (out, &counts) in out.as_chunks_mut::<16>().0.iter_mut().zip(counts.as_chunks().0) {
                let halves: [_; 2] = Wide::load_array(simd, counts).widen().into();
                for (out, counts) in out.as_chunks_mut().0.iter_mut().zip(halves) {
                    let short =
                        pick_double(simd, &ones, counts) * pick_double(simd, &runs, counts >> 4);
                    (short * pick_double(simd, &long_runs, counts >> 8)).store_array(out);
                }
            }
        },
    );
    true
}
