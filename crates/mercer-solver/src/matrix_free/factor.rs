//! Some rows of the tall matrix `A`, whose columns are the fixed sums and then `U`.
//!
//! Entries are stored in single precision and used in double: rounding them merely gives a slightly
//! different metric. Columns come in panels of one cache line a row, so that memory is taken as the
//! rank grows, and a pass over few rows reads only those.

use fearless_simd::{Level, f64x8, prelude::*};
use mercer_gram::dispatch;
use nalgebra::DMatrix;

use crate::lanes::{LANES, Lanes};

/// The columns in a panel.
pub(super) const PANEL: usize = 2 * LANES;
/// The rows that a matrix product works on at once.
const BATCH: usize = 32;

/// The bytes of one panel, for so many variables.
pub(super) fn panel_bytes(variables: usize) -> u64 {
    // Parts are padded to whole SIMD blocks.
    ((variables + variables / 256 + 16) * PANEL * size_of::<f32>()) as u64
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([[f32; LANES]; 2]);

impl Line {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> [f64x8<S>; 2] {
        [f32::load(simd, &self.0[0]), f32::load(simd, &self.0[1])]
    }
}

pub(super) struct Factor {
    level: Level,
    height: usize,
    width: usize,
    /// Columns past `width` hold stale values, which are only ever multiplied by zeros.
    panels: Vec<Vec<Line>>,
}

impl Factor {
    pub fn new(level: Level, height: usize) -> Self {
        Self { level, height, width: 0, panels: Vec::new() }
    }

    /// These rows of factors as wide as this one, and then zeros up to `height`.
    pub fn of_rows<'a>(
        &self,
        rows: impl Iterator<Item = (&'a Self, usize)> + Clone,
        height: usize,
    ) -> Self {
        let panel = |p: usize| {
            let mut lines = Vec::with_capacity(height);
            lines.extend(rows.clone().map(|(factor, row)| factor.panels[p][row]));
            lines.resize(height, Line::default());
            lines
        };
        Self { height, panels: (0..self.in_use().len()).map(panel).collect(), ..*self }
    }

    pub fn bytes(&self) -> u64 {
        (self.panels.len() * self.height * size_of::<Line>()) as u64
    }

    pub fn truncate(&mut self, width: usize) {
        self.width = width;
    }

    pub fn push(&mut self, column: impl Iterator<Item = f64>) {
        let (panel, place) = (self.width / PANEL, self.width % PANEL);
        if panel == self.panels.len() {
            self.panels.push(vec![Line::default(); self.height]);
        }
        for (line, entry) in self.panels[panel].iter_mut().zip(column) {
            line.0.as_flattened_mut()[place] = entry as f32;
        }
        self.width += 1;
    }

    /// The entries of the last column in these rows.
    pub fn last_column(&self, rows: &[usize]) -> Vec<f64> {
        let (panel, place) = ((self.width - 1) / PANEL, (self.width - 1) % PANEL);
        rows.iter().map(|&i| self.panels[panel][i].0.as_flattened()[place].into()).collect()
    }

    /// Subtracts `A[row]·z` from the entry of `out` for each of `rows`.
    pub fn subtract_dots(
        &self,
        rows: impl Iterator<Item = usize> + Clone,
        z: &[f64],
        out: &mut [f64],
    ) {
        // Four panels at a time, to spend less on adding up lanes.
        for (panels, z) in self.in_use().chunks(4).zip(z.chunks(4 * PANEL)) {
            let mut padded = [[0.0; LANES]; 8];
            padded.as_flattened_mut()[..z.len()].copy_from_slice(z);
            let rows = rows.clone();
            dispatch!(self.level, simd => match panels {
                [a, b, c, d] => subtract_dots(simd, [a, b, c, d], rows, &padded, out),
                [a, b, c] => subtract_dots(simd, [a, b, c], rows, &padded, out),
                [a, b] => subtract_dots(simd, [a, b], rows, &padded, out),
                _ => subtract_dots(simd, [&panels[0]], rows, &padded, out),
            });
        }
    }

    /// `Σ weight·A[row]`.
    pub fn combine(&self, rows: &[usize], weights: &[f64]) -> Vec<f64> {
        let mut sums = Vec::with_capacity(self.width + PANEL);
        for panel in self.in_use() {
            dispatch!(self.level, simd => {
                let (mut low, mut high) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
                for (&row, &weight) in rows.iter().zip(weights) {
                    let [a, b] = panel[row].load(simd);
                    (low, high) = (a.mul_add(weight, low), b.mul_add(weight, high));
                }
                sums.extend([low.to_array(), high.to_array()].as_flattened());
            });
        }
        sums.truncate(self.width);
        sums
    }

    /// `Σ weight·A[row]ᵀA[row]`, of which only the lower triangle is complete.
    pub fn outer(&self, rows: &[usize], weights: &[f64]) -> DMatrix<f64> {
        let stride = self.in_use().len() * PANEL;
        let mut sums = DMatrix::zeros(stride, stride);
        let (mut plain, mut weighted) = (vec![0.0; BATCH * stride], vec![0.0; BATCH * stride]);
        for (rows, weights) in rows.chunks(BATCH).zip(weights.chunks(BATCH)) {
            let plain = &mut plain[..rows.len() * stride];
            dispatch!(self.level, simd => {
                self.unpack(simd, rows, plain);
                let pairs = weighted.chunks_mut(stride).zip(plain.chunks(stride));
                for ((weighted, plain), weight) in pairs.zip(weights) {
                    weighted.iter_mut().zip(plain).for_each(|(out, entry)| *out = weight * entry);
                }
                for j in (0..self.width).step_by(4) {
                    for i in (j / LANES * LANES..self.width).step_by(LANES) {
                        let tile = tile(simd, plain, &weighted, stride, [i, j]);
                        for (k, part) in tile.into_iter().enumerate() {
                            let out = &mut sums.as_mut_slice()[(j + k) * stride + i..][..LANES];
                            (f64x8::from_slice(simd, out) + part).store_slice(out);
                        }
                    }
                }
            });
        }
        sums
    }

    /// Replaces `A` with `A·map`, which has no more columns.
    pub fn transform(&mut self, map: &DMatrix<f64>) {
        let all: Vec<usize> = (0..self.height).collect();
        let (stride, width) = (self.in_use().len() * PANEL, map.ncols());
        let by_rows = map.transpose().resize(width.next_multiple_of(PANEL), self.width, 0.0);
        let mut old = vec![0.0; BATCH * stride];
        for rows in all.chunks(BATCH) {
            dispatch!(self.level, simd => {
                self.unpack(simd, rows, &mut old);
                for (p, panel) in self.panels[..width.div_ceil(PANEL)].iter_mut().enumerate() {
                    for (&row, old) in rows.iter().zip(old.chunks(stride)) {
                        let mut sums = [f64x8::splat(simd, 0.0); 2];
                        for (map, &entry) in by_rows.as_slice().chunks(by_rows.nrows()).zip(old) {
                            let (low, high) = map[p * PANEL..][..PANEL].split_at(LANES);
                            sums[0] = f64x8::from_slice(simd, low).mul_add(entry, sums[0]);
                            sums[1] = f64x8::from_slice(simd, high).mul_add(entry, sums[1]);
                        }
                        let sums = [sums[0].to_array(), sums[1].to_array()];
                        panel[row] = Line(sums.map(|half| half.map(|entry| entry as f32)));
                    }
                }
            });
        }
        self.width = width;
    }

    fn in_use(&self) -> &[Vec<Line>] {
        &self.panels[..self.width.div_ceil(PANEL)]
    }

    /// Writes whole rows end to end, in double precision.
    #[inline(always)]
    fn unpack<S: Simd>(&self, simd: S, rows: &[usize], out: &mut [f64]) {
        let mut out = out.as_chunks_mut::<LANES>().0.as_chunks_mut::<2>().0.iter_mut();
        for &row in rows {
            for (panel, out) in self.in_use().iter().zip(&mut out) {
                let [low, high] = panel[row].load(simd);
                *out = [low.to_array(), high.to_array()];
            }
        }
    }
}

#[inline(always)]
fn subtract_dots<S: Simd, const N: usize>(
    simd: S,
    panels: [&Vec<Line>; N],
    rows: impl Iterator<Item = usize>,
    z: &[[f64; LANES]; 8],
    out: &mut [f64],
) {
    let panels = panels.map(Vec::as_slice);
    for (row, out) in rows.zip(out) {
        let mut sum = f64x8::splat(simd, 0.0);
        for (panel, z) in panels.iter().zip(z.as_chunks::<2>().0) {
            let [low, high] = panel[row].load(simd);
            sum = high.mul_add(f64::load(simd, &z[1]), low.mul_add(f64::load(simd, &z[0]), sum));
        }
        *out -= sum.reduce_sum();
    }
}

/// Eight rows and four columns of `leftᵀ·right`, from the corner `[i, j]`.
#[inline(always)]
fn tile<S: Simd>(
    simd: S,
    left: &[f64],
    right: &[f64],
    stride: usize,
    [i, j]: [usize; 2],
) -> [f64x8<S>; 4] {
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (left, right) in left.chunks_exact(stride).zip(right.chunks_exact(stride)) {
        let left = f64x8::from_slice(simd, &left[i..i + LANES]);
        for (sum, &right) in sums.iter_mut().zip(&right[j..j + 4]) {
            *sum = left.mul_add(right, *sum);
        }
    }
    sums
}
