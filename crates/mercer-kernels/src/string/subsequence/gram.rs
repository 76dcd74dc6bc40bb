//! The Gram matrix of the subsequence kernel, before normalising.

use mercer_gram::{Cost, Gram, Monitor, Result, WarningKind, check_block};
use rayon::prelude::*;

use super::definition::{LEAST_WEIGHT, Subsequence};
use super::lanes::Programme;
use super::pairs::{Batch, Strings};
use crate::kernel::{copy_diagonal, samples_where};

/// The most pairs in a task. They are sorted by size, so more of them waste fewer lanes.
const TASK_PAIRS: usize = 128;
/// Tasks of long strings have fewer pairs, so that they hold about this many symbols on a side.
const TASK_SYMBOLS: usize = 1 << 15;
/// How many pairs the cost is estimated from.
const TRIALS: usize = 64;

pub struct SubsequenceGram {
    k: usize,
    programme: Programme,
    strings: Strings,
    factor: f64,
    diagonal: Vec<f64>,
    /// How many pairs a task takes.
    share: usize,
    cost: Cost,
}

impl SubsequenceGram {
    /// A matrix that is `to_be_normalized` goes without the factor `λ^2k`, which would cancel.
    pub fn new(subsequence: Subsequence, strings: Strings, to_be_normalized: bool) -> Self {
        let (k, size) = (subsequence.k, strings.all.len() / strings.strands);
        let length = strings.all.iter().map(Vec::len).sum::<usize>() / size.max(1);
        let trials = (0..TRIALS.min(size)).map(|t| (t * 7919 % size, (t * 104_729 + 1) % size));
        let cells = Batch::new(&strings, k).cells(trials) / TRIALS.min(size).max(1) as f64;
        let mut gram = Self {
            k,
            programme: Programme::new(subsequence),
            strings,
            factor: if to_be_normalized { 1.0 } else { subsequence.factor() },
            diagonal: Vec::new(),
            share: (TASK_SYMBOLS / length.max(1)).clamp(8, TASK_PAIRS).next_multiple_of(8),
            cost: Cost::per_entry(1e-9 * (20.0 + 3.0 * length as f64 + 0.12 * k as f64 * cells)),
        };

        let order = gram.by_length(&(0..size).collect::<Vec<_>>());
        let mut sums = vec![0.0; size];
        let tasks = order.chunks(gram.share).zip(sums.chunks_mut(gram.share));
        gram.run(tasks.map(|(samples, out)| (None, samples, out)).collect());
        gram.diagonal = vec![0.0; size];
        // Unknown letters can leave only subsequences whose weights are as small as those dropped.
        for (&i, sum) in order.iter().zip(sums).filter(|(_, sum)| *sum >= LEAST_WEIGHT) {
            gram.diagonal[i] = gram.factor * sum;
        }
        gram
    }

    /// Warns of those among the first `count` samples that have no subsequence.
    pub fn warn_of_short(&self, count: usize, unit: &str, monitor: &dyn Monitor) -> Result<()> {
        let k = self.k;
        let message =
            format!("a sample of fewer than {k} {unit} has no features and scores the bias");
        let short = samples_where(count, &|i| self.diagonal[i] == 0.0);
        monitor.warn_of(short, WarningKind::NoFeatures, &message)
    }

    /// The places in `samples`, from that of the longest to that of the shortest.
    fn by_length(&self, samples: &[usize]) -> Vec<usize> {
        let length = |at: usize| self.strings.all[samples[at] * self.strings.strands].len();
        let mut order: Vec<usize> = (0..samples.len()).collect();
        order.sort_by_cached_key(|&at| std::cmp::Reverse(length(at)));
        order
    }

    /// Each task compares some samples with a row, or else each with itself.
    fn run(&self, tasks: Vec<(Option<usize>, &[usize], &mut [f64])>) {
        let batch = || Batch::new(&self.strings, self.k);
        tasks.into_par_iter().for_each_init(batch, |batch, (row, samples, out)| {
            batch.compare(&self.programme, samples.iter().map(|&j| (row.unwrap_or(j), j)), out);
        });
    }
}

impl Gram for SubsequenceGram {
    fn size(&self) -> usize {
        self.diagonal.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        let (width, order) = (cols.len().max(1), self.by_length(cols));
        let sorted: Vec<usize> = order.iter().map(|&at| cols[at]).collect();
        let mut rank = vec![0; cols.len()];
        order.iter().enumerate().for_each(|(place, &at)| rank[at] = place);

        // In a square block, a row goes only as far as itself, and the rest is mirrored.
        let (square, mut tasks) = (rows == cols, Vec::new());
        for (r, out) in out.chunks_mut(width).enumerate() {
            let end = if square { rank[r] + 1 } else { width };
            let parts = sorted[..end].chunks(self.share).zip(out[..end].chunks_mut(self.share));
            tasks.extend(parts.map(|(samples, out)| (Some(rows[r]), samples, out)));
        }
        self.run(tasks);

        let mut sums = vec![0.0; cols.len()];
        for (&i, out) in rows.iter().zip(out.chunks_mut(width)) {
            sums.copy_from_slice(out);
            for ((out, &j), &rank) in out.iter_mut().zip(cols).zip(&rank) {
                let has_features = self.diagonal[i] > 0.0 && self.diagonal[j] > 0.0;
                *out = if has_features { self.factor * sums[rank] } else { 0.0 };
            }
        }
        for (place, &r) in order.iter().enumerate().filter(|_| square) {
            order[place + 1..].iter().for_each(|&c| out[r * width + c] = out[c * width + r]);
        }
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        copy_diagonal(&self.diagonal, out)
    }

    fn cost(&self) -> Cost {
        self.cost
    }
}
