//! The innermost loops: a panel against a few rows, with all the running sums in registers.
//!
//! Each sum takes its terms by rising feature, in one lane. So its bits do not depend on the tile
//! that it is in, nor on which of its two vectors is in the panel.

use fearless_simd::prelude::*;

use super::words::{Encoded, Panel, Word};

/// The rows that meet a panel together.
pub(super) const GROUP: usize = 6;

/// The SIMD vectors across a full panel: what fills 32 registers of 64 bytes, or 16 smaller ones.
pub(super) const fn across(vector_bytes: usize) -> usize {
    if vector_bytes == 64 { 4 } else { 2 }
}

/// A panel against the rows `picked`. Its values are stored as one panel's width for each row.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, W> {
    pub panel: &'a Panel<W>,
    pub rows: &'a Encoded<W>,
    pub picked: &'a [usize],
}

impl<W: Word> Tile<'_, W> {
    pub fn size(&self) -> usize {
        self.panel.lanes * self.picked.len()
    }

    /// Runs `step(sum, panel's word, row's word)` along whole rows, and writes
    /// `finish(sum, offsets)`. `out` must have room for a whole number of groups.
    #[inline(always)]
    pub fn reduce<S: Simd, V: SimdBase<S, Element = W>>(
        self,
        simd: S,
        out: &mut [W],
        step: impl Fn(V, V, V) -> V,
        finish: impl Fn(V, V) -> V,
    ) {
        match self.panel.lanes / V::LEN {
            1 => self.reduce_across::<S, V, 1>(simd, out, step, finish),
            4 if const { across(V::LEN * size_of::<W>()) == 4 } => {
                self.reduce_across::<S, V, 4>(simd, out, step, finish);
            }
            _ => self.reduce_across::<S, V, 2>(simd, out, step, finish),
        }
    }

    #[inline(always)]
    fn reduce_across<S: Simd, V: SimdBase<S, Element = W>, const N: usize>(
        self,
        simd: S,
        out: &mut [W],
        step: impl Fn(V, V, V) -> V,
        finish: impl Fn(V, V) -> V,
    ) {
        let (lanes, width, zero) = (N * V::LEN, self.rows.width, V::splat(simd, W::default()));
        let lines = &self.panel.words[..width * lanes];
        for (picked, out) in self.picked.chunks(GROUP).zip(out.chunks_exact_mut(GROUP * lanes)) {
            let (mut rows, mut own) = ([&lines[..width]; GROUP], [W::default(); GROUP]);
            for r in 0..GROUP {
                let i = picked[r.min(picked.len() - 1)];
                rows[r] = &self.rows.words[i * width..][..width];
                own[r] = self.rows.summaries[i].in_place;
            }
            let mut sums = [[zero; N]; GROUP];
            for (k, line) in (0..width).zip(lines.chunks_exact(lanes)) {
                let line = load::<S, V, N>(simd, line);
                for r in 0..GROUP {
                    let word = V::splat(simd, rows[r][k]);
                    for v in 0..N {
                        sums[r][v] = step(sums[r][v], line[v], word);
                    }
                }
            }
            let offsets = load::<S, V, N>(simd, &self.panel.offsets);
            for r in 0..GROUP {
                for v in 0..N {
                    let value = finish(sums[r][v], offsets[v] + V::splat(simd, own[r]));
                    value.store_slice(&mut out[r * lanes + v * V::LEN..][..V::LEN]);
                }
            }
        }
    }

    /// Writes `factor · dot product + offsets` for sparse rows, whose zeros cost nothing.
    #[inline(always)]
    pub fn sparse_dots<S: Simd, V: SimdFloat<S, Element = W>>(
        self,
        simd: S,
        factor: W,
        out: &mut [W],
    ) {
        match self.panel.lanes / V::LEN {
            1 => self.sparse_across::<S, V, 1>(simd, factor, out),
            2 => self.sparse_across::<S, V, 2>(simd, factor, out),
            4 => self.sparse_across::<S, V, 4>(simd, factor, out),
            _ => self.sparse_across::<S, V, SPARSE_ACROSS>(simd, factor, out),
        }
    }

    #[inline(always)]
    fn sparse_across<S: Simd, V: SimdFloat<S, Element = W>, const N: usize>(
        self,
        simd: S,
        factor: W,
        out: &mut [W],
    ) {
        let lanes = N * V::LEN;
        let lines = self.panel.words.chunks_exact(lanes);
        let (offsets, factor) = (&self.panel.offsets[..lanes], V::splat(simd, factor));
        for (&i, out) in self.picked.iter().zip(out.chunks_exact_mut(lanes)) {
            let (places, words) = self.rows.sparse_row(i).unwrap_or_default();
            let mut sums = [V::splat(simd, W::default()); N];
            for (&place, &word) in places.iter().zip(words) {
                let Some(line) = lines.clone().nth(place as usize) else { break };
                let line = load::<S, V, N>(simd, line);
                for v in 0..N {
                    sums[v] = line[v].mul_add(V::splat(simd, word), sums[v]);
                }
            }
            let own = V::splat(simd, self.rows.summaries[i].in_place);
            let offsets = load::<S, V, N>(simd, offsets);
            for v in 0..N {
                let value = sums[v].mul_add(factor, offsets[v] + own);
                value.store_slice(&mut out[v * V::LEN..][..V::LEN]);
            }
        }
    }
}

/// The SIMD vectors across a full panel for sparse rows, which meet it one at a time.
pub(super) const SPARSE_ACROSS: usize = 8;

#[inline(always)]
fn load<S: Simd, V: SimdBase<S>, const N: usize>(simd: S, words: &[V::Element]) -> [V; N] {
    let mut vectors = [V::from_slice(simd, &words[..V::LEN]); N];
    for (v, vector) in vectors.iter_mut().enumerate() {
        *vector = V::from_slice(simd, &words[v * V::LEN..][..V::LEN]);
    }
    vectors
}
