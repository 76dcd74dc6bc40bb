//! The Gram matrix of the local-alignment kernel, before normalising.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::Level;
use mercer_gram::{Cost, Gram, Result, check_block};

use super::definition::Scoring;
use super::lanes::{First, LANES, Single};
use super::scaled::{Scaled, log_add};
use crate::kernel::copy_diagonal;
use crate::parallel::{self, tasks};

/// The seconds for a cell, and for the rest of an entry.
const SECONDS: (f64, f64) = (7e-11, 3e-8);
/// The rows in a block that make laying out its columns cheap.
const BATCH: usize = 16;
/// The most rows in a task.
const TASK_ROWS: usize = 256;
/// The most entries that are kept, in four bytes each.
const MOST_KEPT: usize = 1 << 26;
/// The bits of an entry that is not yet computed. No number has them.
const OPEN: u32 = u32::MAX;

/// One sequence's strands, as codes. A sequence without a known letter has them empty.
pub type Strands = Vec<Vec<u8>>;

pub struct AlignmentGram<'a> {
    scoring: &'a Scoring,
    single: Single<'a>,
    scaled: Scaled<'a>,
    sequences: Vec<Strands>,
    /// Each sequence's place in the order of length, and then of letters. The earlier of a pair is its
    /// `x`, so an entry is the same to the last bit wherever it is computed. Copies share a place.
    ranks: Vec<usize>,
    diagonal: Vec<f64>,
    /// The entries below the diagonal, or none. They cost so much that none should be computed twice,
    /// however many problems, folds and checks ask for it.
    kept: Vec<AtomicU32>,
}

impl<'a> AlignmentGram<'a> {
    /// If the whole square is wanted, and not only a corner, it keeps its entries where they fit.
    pub fn new(scoring: &'a Scoring, sequences: Vec<Strands>, is_square: bool) -> Self {
        let mut order = Vec::from_iter(0..sequences.len());
        order.sort_by_key(|&i| (sequences[i][0].len(), &sequences[i][0]));
        let mut ranks = vec![0; order.len()];
        for (rank, copies) in order.chunk_by(|&i, &j| sequences[i] == sequences[j]).enumerate() {
            copies.iter().for_each(|&i| ranks[i] = rank);
        }
        let (single, scaled) = (Single::new(scoring), Scaled::new(scoring));
        let entries = if is_square { order.len() * order.len().saturating_sub(1) / 2 } else { 0 };
        let room = if entries <= MOST_KEPT { entries } else { 0 };
        let kept = (0..room).map(|_| AtomicU32::new(OPEN)).collect();
        let diagonal = Vec::new();
        let mut gram = Self { scoring, single, scaled, sequences, ranks, diagonal, kept };
        gram.diagonal = parallel::collect(order.len(), 1, |i| match scoring.beta {
            Some(_) => gram.in_double(i, &[i])[0],
            None => gram.in_single(&[i], &[i])[0][0],
        });
        gram
    }

    fn place(&self, i: usize, j: usize) -> Option<&AtomicU32> {
        let (high, low) = (self.ranks[i].max(self.ranks[j]), self.ranks[i].min(self.ranks[j]));
        self.kept.get(high * (high - 1) / 2 + low)
    }

    fn known(&self, i: usize, j: usize) -> Option<f64> {
        if self.ranks[i] == self.ranks[j] {
            return Some(self.diagonal[i]);
        }
        let bits = self.place(i, j)?.load(Relaxed);
        (bits != OPEN).then(|| f32::from_bits(bits).into())
    }

    fn keep(&self, i: usize, j: usize, value: f64) {
        if let Some(place) = self.place(i, j).filter(|_| value.is_finite()) {
            place.store((value as f32).to_bits(), Relaxed);
        }
    }

    /// The kernel of a pair, from its parts for the two strands of `y`. Both parts count the 1.
    fn join(&self, a: f64, b: f64) -> f64 {
        match self.scoring.beta {
            Some(_) => log_add(a, b + (-(-b).exp_m1()).ln()),
            None => a.max(b),
        }
    }

    /// The entries of each row in up to [`LANES`] columns. Those that overflow are not finite.
    fn in_single(&self, rows: &[usize], cols: &[usize]) -> Vec<[f64; LANES]> {
        let first = |i: usize, j: usize| match self.ranks[i] <= self.ranks[j] {
            true => First::Query,
            false => First::Lane,
        };
        let mut all = vec![[0.0_f64; LANES]; rows.len()];
        // Only `y` is ever reversed. The passes give the strand of the queries, and that of the lanes.
        let passes = [(0, 0, None), (0, 1, Some(First::Query)), (1, 0, Some(First::Lane))];
        for &(own, other, only) in &passes[..2 * self.sequences[cols[0]].len() - 1] {
            let sides = (0..rows.len()).flat_map(|r| [(r, First::Query), (r, First::Lane)]);
            let runs = Vec::from_iter(sides.filter(|&(r, side)| {
                only.is_none_or(|only| only == side)
                    && cols.iter().any(|&j| first(rows[r], j) == side)
            }));
            let query = |&(r, side): &(usize, First)| (&self.sequences[rows[r]][own][..], side);
            let lanes = Vec::from_iter(cols.iter().map(|&j| &self.sequences[j][other][..]));
            let found =
                self.single.run(Level::new(), &Vec::from_iter(runs.iter().map(query)), &lanes);
            for (&(r, side), found) in runs.iter().zip(found) {
                for ((out, value), &j) in all[r].iter_mut().zip(found).zip(cols) {
                    if first(rows[r], j) == side {
                        *out = if only.is_none() { value } else { self.join(*out, value) };
                    }
                }
            }
        }
        all.iter_mut().flatten().for_each(|value| *value = (*value as f32).into());
        all
    }

    /// The entries of a row, at any size. They are rounded as the others are, which also hides which
    /// sequence was the query.
    fn in_double(&self, row: usize, cols: &[usize]) -> Vec<f64> {
        let lanes = Vec::from_iter(cols.iter().map(|&j| &self.sequences[j][0][..]));
        let strands = self.sequences[row].iter();
        let parts = strands.map(|query| self.scaled.run(Level::new(), query, &lanes));
        let join = |a: Vec<f64>, b: Vec<f64>| {
            Vec::from_iter(a.into_iter().zip(b).map(|(a, b)| self.join(a, b)))
        };
        parts.reduce(join).into_iter().flatten().map(|value| (value as f32).into()).collect()
    }

    /// The entries of these rows in up to [`LANES`] columns, but for those that overflow.
    fn panel(&self, rows: &[usize], cols: &[usize]) -> Vec<[f64; LANES]> {
        let known = |&i: &usize| {
            std::array::from_fn(|c| {
                cols.get(c).map_or(0.0, |&j| self.known(i, j).unwrap_or(f64::NAN))
            })
        };
        let mut all: Vec<[f64; LANES]> = rows.iter().map(known).collect();
        let open = Vec::from_iter((0..rows.len()).filter(|&r| all[r].iter().any(|k| k.is_nan())));
        let queries = Vec::from_iter(open.iter().map(|&r| rows[r]));
        for (&r, found) in open.iter().zip(self.in_single(&queries, cols)) {
            for ((out, value), &j) in all[r].iter_mut().zip(found).zip(cols) {
                if out.is_nan() {
                    *out = value;
                    self.keep(rows[r], j, value);
                }
            }
        }
        all
    }

    /// Computes the entries of a row that have overflowed. `order` sorts the columns by length.
    fn mend(&self, row: usize, cols: &[usize], order: &[usize], out: &mut [f64]) {
        let mut open = Vec::from_iter(order.iter().copied().filter(|&c| !out[c].is_finite()));
        open.retain(|&c| self.known(row, cols[c]).map(|value| out[c] = value).is_none());
        let found = tasks(open.chunks(LANES))
            .map(|places| self.in_double(row, &Vec::from_iter(places.iter().map(|&c| cols[c]))));
        for (&c, value) in open.iter().zip(found.into_iter().flatten()) {
            out[c] = value;
            self.keep(row, cols[c], value);
        }
    }
}

impl Gram for AlignmentGram<'_> {
    fn size(&self) -> usize {
        self.sequences.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        let width = cols.len().max(1);
        for (&i, out) in rows.iter().zip(out.chunks_mut(width)) {
            let known = cols.iter().map(|&j| self.known(i, j).unwrap_or(f64::NAN));
            out.iter_mut().zip(known).for_each(|(out, value)| *out = value);
        }
        for (rows, out) in rows.chunks(TASK_ROWS).zip(out.chunks_mut(TASK_ROWS * width)) {
            let is_open = |&c: &usize| out[c..].iter().step_by(width).any(|entry| entry.is_nan());
            let mut order = Vec::from_iter((0..cols.len()).filter(is_open));
            order.sort_unstable_by_key(|&c| std::cmp::Reverse(self.ranks[cols[c]]));
            let panels = tasks(order.chunks(LANES))
                .with_max_len(1)
                .map(|places| self.panel(rows, &Vec::from_iter(places.iter().map(|&c| cols[c]))));
            for (places, panel) in order.chunks(LANES).zip(panels) {
                for (out, found) in out.chunks_mut(width).zip(panel) {
                    places.iter().zip(found).for_each(|(&c, value)| out[c] = value);
                }
            }
            tasks(rows.iter().zip(out.chunks_mut(width)))
                .for_each(|(&row, out)| self.mend(row, cols, &order, out));
        }
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        copy_diagonal(&self.diagonal, out)
    }

    fn cost(&self) -> Cost {
        let mean = |letters: usize| letters as f64 / self.size().max(1) as f64;
        let strand = mean(self.sequences.iter().map(|own| own[0].len()).sum());
        let all = mean(self.sequences.iter().flatten().map(Vec::len).sum());
        Cost::per_entry(SECONDS.0 * strand * all + SECONDS.1).with_batch(BATCH)
    }
}
