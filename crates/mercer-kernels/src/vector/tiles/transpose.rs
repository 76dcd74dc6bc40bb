//! Rows into columns, in squares of four by four.

use bytemuck::Pod;
use fearless_simd::{Level, prelude::*, u32x4};

use crate::simd::dispatch;

type Square<W> = [[W; 4]; 4];

/// The transpose of the first four words of four rows.
#[inline(always)]
fn square<S: Simd, W: Pod>(simd: S, rows: [&[W]; 4]) -> Square<W> {
    if size_of::<W>() != size_of::<u32>() {
        return [0, 1, 2, 3].map(|k| [rows[0][k], rows[1][k], rows[2][k], rows[3][k]]);
    }
    let mut lines = [u32x4::splat(simd, 0); 4];
    for (line, row) in lines.iter_mut().zip(rows) {
        *line = u32x4::from_slice(simd, bytemuck::cast_slice(&row[..4]));
    }
    let ((a, b), (c, d)) = (lines[0].interleave(lines[2]), lines[1].interleave(lines[3]));
    let ((a, c), (b, d)) = (a.interleave(c), b.interleave(d));
    let mut out = [[W::zeroed(); 4]; 4];
    for (out, line) in out.iter_mut().zip([a, c, b, d]) {
        line.store_slice(bytemuck::cast_slice_mut(out));
    }
    out
}

/// Spelt out, as `array::map` is not always inlined.
#[inline(always)]
fn four_rows<W>(words: &[W], stride: usize) -> [&[W]; 4] {
    [words, &words[stride..], &words[2 * stride..], &words[3 * stride..]]
}

/// Writes word `k` of each row to that row's lane of line `k`.
pub(super) fn interleave<W: Pod>(level: Level, rows: &[&[W]], (lines, lanes): (&mut [W], usize)) {
    /// So many lines are filled at a time, for them to stay in cache.
    const RUN: usize = 64;
    let (fours, last) = rows.as_chunks::<4>();
    dispatch!(level, simd => for (first, lines) in (0..).step_by(RUN).zip(lines.chunks_mut(RUN * lanes)) {
        let whole = lines.len() / lanes / 4 * 4;
        for (lane, [a, b, c, d]) in (0..).step_by(4).zip(fours) {
            for (k, lines) in (first..).step_by(4).zip(lines.chunks_exact_mut(4 * lanes)) {
                let square = square(simd, [&a[k..], &b[k..], &c[k..], &d[k..]]);
                for (line, words) in square.iter().enumerate() {
                    lines[line * lanes + lane..][..4].copy_from_slice(words);
                }
            }
        }
        for (lane, row) in rows.iter().enumerate() {
            let done = if lane + last.len() < rows.len() { whole } else { 0 };
            for (line, &word) in lines[done * lanes..].chunks_exact_mut(lanes).zip(&row[first + done..]) {
                line[lane] = word;
            }
        }
    });
}

/// Writes each lane of `lines` to one of `rows`, from its place `first` on.
pub(super) fn transpose<W: Pod>(
    level: Level,
    (lines, lanes): (&[W], usize),
    rows: &mut [&mut [W]],
    first: usize,
) {
    let (whole, in_fours) = (lines.len() / lanes / 4 * 4, rows.len() / 4 * 4);
    dispatch!(level, simd => for (lane, rows) in (0..).step_by(4).zip(rows.as_chunks_mut::<4>().0) {
        for (k, lines) in (first..).step_by(4).zip(lines.chunks_exact(4 * lanes)) {
            let square = square(simd, four_rows(&lines[lane..], lanes));
            for (row, words) in rows.iter_mut().zip(&square) {
                row[k..][..4].copy_from_slice(words);
            }
        }
    });
    for (lane, row) in rows.iter_mut().enumerate() {
        let done = if lane < in_fours { whole } else { 0 };
        for (word, line) in row[first + done..].iter_mut().zip(lines[done * lanes..].chunks(lanes))
        {
            *word = line[lane];
        }
    }
}

/// Copies the lower triangle of a matrix to the upper.
pub(super) fn mirror<W: Pod>(level: Level, matrix: &mut [W], size: usize) {
    /// So many rows are written at a time: a cache line of each row that is read.
    const BAND: usize = 16;
    dispatch!(level, simd => for top in (0..size).step_by(BAND) {
        let bottom = size.min(top + BAND);
        let whole = bottom + (size - bottom) / 4 * 4;
        for j in (bottom..whole).step_by(4) {
            for i in (top..bottom).step_by(4) {
                let square = square(simd, four_rows(&matrix[j * size + i..], size));
                for (k, words) in square.iter().enumerate() {
                    matrix[(i + k) * size + j..][..4].copy_from_slice(words);
                }
            }
        }
        for i in top..bottom {
            for j in (i + 1..bottom).chain(whole..size) {
                matrix[i * size + j] = matrix[j * size + i];
            }
        }
    });
}
