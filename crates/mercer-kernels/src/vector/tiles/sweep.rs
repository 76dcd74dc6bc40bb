//! Blocks, weighted sums and decision values, from tiles that never leave the fastest cache.
//!
//! The short side of a job is copied into panels. The long side is read where it lies, so a
//! gathered subset of the columns costs no more than a range. Threads share the long side, and
//! each result is summed by one thread in a fixed order.

use std::ops::Range;

use fearless_simd::Level;

use super::micro::{GROUP, SPARSE_ACROSS, Tile, across};
use super::real::{Real, vector_bytes, weigh};
use super::terms::Terms;
use super::transpose::{mirror, transpose};
use super::words::{Aligned, Encoded, Panel, Word};
use crate::parallel::{TASK_SECONDS, strips, tasks};
use crate::vector::view::View;

/// The most rows in a tile.
const HEIGHT: usize = 4 * GROUP;
/// The bytes of panels that are held at once, and of rows that meet them all in one go.
const BYTES: (usize, usize) = (4 << 20, 300 << 10);

/// A way to store vectors.
pub(super) trait VectorForm: Sync {
    type Word: Word;

    fn level(&self) -> Level;

    /// The words of a row, counting zeros.
    fn width(&self) -> usize;

    /// Whether zeros are left out.
    fn is_sparse(&self) -> bool {
        false
    }

    fn encode(&self, x: &View<'_>, rows: &[usize]) -> Encoded<Self::Word>;

    fn encode_all(&self, x: &View<'_>) -> Encoded<Self::Word> {
        self.encode(x, &Vec::from_iter(0..x.count))
    }

    fn finish_panel(&self, _panel: &mut Panel<Self::Word>) {}
}

/// A form that gives kernel values of the type `T`.
pub(super) trait Evaluate<T>: VectorForm {
    /// Writes a tile's values to the start of `out`. Both slices have room for whole groups.
    fn values(&self, tile: Tile<'_, Self::Word>, scratch: &mut [Self::Word], out: &mut [T]);
}

/// Vectors, and their encoding if it is kept. If not, rows are encoded as they are needed.
#[derive(Clone, Copy)]
pub(super) struct Side<'a, W> {
    pub x: &'a View<'a>,
    pub encoded: Option<&'a Encoded<W>>,
}

impl<W: Word> Side<'_, W> {
    /// Shows `work` an encoding, and where `rows` are in it.
    fn with<R>(
        self,
        form: &impl VectorForm<Word = W>,
        rows: &[usize],
        work: impl FnOnce(&Encoded<W>, &[usize]) -> R,
    ) -> R {
        match self.encoded {
            Some(encoded) => work(encoded, rows),
            None => work(&form.encode(self.x, rows), &Vec::from_iter(0..rows.len())),
        }
    }
}

/// Takes a panel, the place of a tile's first row, and the tile.
type Visit<'a, W, T> = &'a mut dyn FnMut(&Panel<W>, usize, &[T]);

/// The kernel between two sides, in one form.
pub(super) struct Sweep<'a, F: VectorForm> {
    pub form: &'a F,
    pub rows: Side<'a, F::Word>,
    pub cols: Side<'a, F::Word>,
    /// Estimated seconds for one entry.
    pub seconds: f64,
}

impl<F: VectorForm> Sweep<'_, F> {
    /// The lanes of one SIMD vector, and of a full panel.
    fn lanes(&self) -> (usize, usize) {
        let bytes = vector_bytes(self.form.level());
        let vector = bytes / size_of::<F::Word>();
        (vector, vector * if self.form.is_sparse() { SPARSE_ACROSS } else { across(bytes) })
    }

    fn row_bytes(&self) -> usize {
        self.form.width() * size_of::<F::Word>()
    }

    /// How many rows are in panels at once.
    fn slab(&self) -> usize {
        (BYTES.0 / self.row_bytes()).clamp(1, 4096).next_multiple_of(self.lanes().1)
    }

    /// How many rows meet each panel while it is in cache.
    fn run(&self) -> usize {
        (BYTES.1 / self.row_bytes() / HEIGHT).clamp(2, 10) * HEIGHT
    }

    /// The fewest runs that are worth a thread, when the panels hold this many `rows`.
    fn task(&self, run: usize, rows: usize) -> usize {
        let entries = rows.next_multiple_of(self.lanes().0) * run;
        (TASK_SECONDS / (entries as f64 * self.seconds)).ceil() as usize
    }

    fn panels(&self, side: Side<'_, F::Word>, rows: &[usize]) -> Vec<Panel<F::Word>> {
        let ((vector, full), mut shapes, mut first) = (self.lanes(), Vec::new(), 0);
        while first < rows.len() {
            // A narrow panel is slower for each lane, so a quarter of a wider one may stay empty.
            let vectors = (rows.len() - first).div_ceil(vector) * 4 / 3;
            let lanes = full.min(vector << vectors.ilog2());
            shapes.push((first..rows.len().min(first + lanes), lanes));
            first += lanes;
        }
        let panel = |(span, lanes): (Range<usize>, usize)| {
            let mut panel = side.with(self.form, &rows[span.clone()], |encoded, rows| {
                Panel::new(self.form.level(), encoded, rows, span, lanes)
            });
            self.form.finish_panel(&mut panel);
            panel
        };
        let task = (TASK_SECONDS / (5e-10 * (full * self.form.width()) as f64)).ceil() as usize;
        tasks(shapes).with_min_len(task).map(panel)
    }

    /// Shows `visit` each panel's tiles against `picked`, with their first place there.
    /// `start` says from which place on a panel is wanted.
    fn tiles<T: Real>(
        &self,
        panels: &[Panel<F::Word>],
        (side, picked): (Side<'_, F::Word>, &[usize]),
        start: &dyn Fn(&Panel<F::Word>) -> usize,
        visit: Visit<'_, F::Word, T>,
    ) where
        F: Evaluate<T>,
    {
        let room = HEIGHT * panels.first().map_or(0, |panel| panel.lanes);
        let (mut scratch, mut values) = (Aligned::zeros(room), Aligned::zeros(room));
        side.with(self.form, picked, |rows, picked| {
            for panel in panels {
                for first in (start(panel)..picked.len()).step_by(HEIGHT) {
                    let picked = &picked[first..picked.len().min(first + HEIGHT)];
                    let tile = Tile { panel, rows, picked };
                    self.form.values(tile, &mut scratch, &mut values);
                    visit(panel, first, &values[..tile.size()]);
                }
            }
        });
    }

    /// A block of a Gram matrix, whose two sides are the same.
    pub fn block<T: Real>(&self, rows: &[usize], cols: &[usize], out: &mut [T])
    where
        F: Evaluate<T>,
    {
        // Either the columns' words are transposed into panels, or the values out of tiles.
        if rows.len() < cols.len().min(self.form.width().max(self.lanes().1)) {
            return self.cross(rows, cols, out);
        }
        let (width, slab) = (cols.len().max(1), self.slab());
        let by_halves = self.seconds > 1e-9 && rows == cols;
        // While all the panels stay in cache, a few rows at a time are written the quickest.
        let most = if cols.len() * self.row_bytes() < 2 * BYTES.1 { HEIGHT } else { self.run() };
        let run = most.min(rows.len().div_ceil(8).next_multiple_of(HEIGHT)).max(1);
        for (left, cols) in (0..).step_by(slab).zip(cols.chunks(slab)) {
            let panels = self.panels(self.cols, cols);
            let runs = out.chunks_mut(run * width).zip(rows.chunks(run)).enumerate();
            tasks(runs).with_min_len(self.task(run, cols.len())).for_each(|(part, (out, rows))| {
                let diagonal =
                    |panel: &Panel<_>| (left + panel.span.start).saturating_sub(part * run);
                let start = |panel: &Panel<_>| if by_halves { diagonal(panel) } else { 0 };
                self.tiles(&panels, (self.rows, rows), &start, &mut |panel, first, tile| {
                    let lines = out[first * width..].chunks_exact_mut(width);
                    for (out, values) in lines.zip(tile.chunks_exact(panel.lanes)) {
                        out[left..][panel.span.clone()]
                            .copy_from_slice(&values[..panel.span.len()]);
                    }
                });
            });
        }
        if by_halves {
            mirror(self.form.level(), out, width);
        }
    }

    /// Each of `rows` against all the columns.
    pub fn whole_rows(&self, rows: &[usize]) -> Vec<f64>
    where
        F: Evaluate<f64>,
    {
        let mut values = vec![0.0; rows.len() * self.cols.x.count];
        self.cross(rows, &Vec::from_iter(0..self.cols.x.count), &mut values);
        values
    }

    /// A block, with its rows in panels.
    fn cross<T: Real>(&self, rows: &[usize], cols: &[usize], out: &mut [T])
    where
        F: Evaluate<T>,
    {
        let (width, slab, run) = (cols.len().max(1), self.slab(), self.run());
        for (rows, out) in rows.chunks(slab).zip(out.chunks_mut(slab * width)) {
            let panels = self.panels(self.rows, rows);
            let runs = strips(out, width, run).into_iter().zip(cols.chunks(run));
            tasks(runs).with_min_len(self.task(run, rows.len())).for_each(|(mut strip, cols)| {
                self.tiles(&panels, (self.cols, cols), &|_| 0, &mut |panel, first, tile| {
                    let rows = &mut strip[panel.span.clone()];
                    transpose(self.form.level(), (tile, panel.lanes), rows, first);
                });
            });
        }
    }

    /// Adds `Σᵣ coefficients[r] · K[rows[r]][cols[c]]` to each `out[c]`.
    pub fn accumulate<T: Real>(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) where
        F: Evaluate<T>,
    {
        let (level, slab, run) = (self.form.level(), self.slab(), self.run());
        let partial = vector_bytes(level) / size_of::<f64>();
        for (rows, coefficients) in rows.chunks(slab).zip(coefficients.chunks(slab)) {
            let panels = self.panels(self.rows, rows);
            // A power of two brings the coefficients into the range of `f32` and changes no digit.
            let largest = coefficients.iter().fold(f64::MIN_POSITIVE, |a, b| a.max(b.abs()));
            let scale = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
            let mut weights = Aligned::zeros(rows.len() + self.lanes().1);
            weights.iter_mut().zip(coefficients).for_each(|(w, c)| *w = T::from_f64(c / scale));
            let runs = out.chunks_mut(run).zip(cols.chunks(run));
            tasks(runs).with_min_len(self.task(run, rows.len())).for_each(|(out, cols)| {
                let mut sums = Aligned::zeros(cols.len() * partial);
                self.tiles(&panels, (self.cols, cols), &|_| 0, &mut |panel, first, tile| {
                    let weights = &weights[panel.span.start..][..panel.lanes];
                    weigh(level, tile, weights, &mut sums[first * partial..]);
                });
                for (out, sums) in out.iter_mut().zip(sums.chunks_exact(partial)) {
                    *out += scale * sums.iter().sum::<f64>();
                }
            });
        }
    }

    /// For each of `rows` in turn, each output's sum over all the columns.
    pub fn sums<T: Real>(&self, rows: &[usize], terms: &Terms) -> Vec<f64>
    where
        F: Evaluate<T>,
    {
        let (outputs, full) = (terms.outputs, self.lanes().1);
        let (all, mut out) =
            (Vec::from_iter(0..self.cols.x.count), vec![0.0; rows.len() * outputs]);
        // Several panels share each run of columns, as those come from further away.
        let height = rows.len().div_ceil(4 * rayon::current_num_threads());
        let height = height.clamp(1, (1 << 14) / outputs + 1).min(256).next_multiple_of(full);
        let bands = out.chunks_mut(height * outputs).zip(rows.chunks(height));
        tasks(bands).for_each(|(out, rows)| {
            let panels = self.panels(self.rows, rows);
            let mut sums = Aligned::zeros(height * outputs);
            for cols in all.chunks(self.run()) {
                self.tiles(&panels, (self.cols, cols), &|_| 0, &mut |panel, first, tile| {
                    let sums = &mut sums[panel.span.start * outputs..];
                    terms.add(self.form.level(), cols[first], (tile, panel.lanes), sums);
                });
            }
            for panel in &panels {
                for (lane, row) in panel.span.clone().enumerate() {
                    let sums =
                        sums[panel.span.start * outputs + lane..].iter().step_by(panel.lanes);
                    let out = &mut out[row * outputs..][..outputs];
                    out.iter_mut().zip(sums).for_each(|(out, sum)| *out = *sum);
                }
            }
        });
        out
    }
}
