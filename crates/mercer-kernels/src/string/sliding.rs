//! A primal form's sums for overlapping windows of one sequence.
//!
//! Each word is looked up once, however many windows hold it. A window's self-kernel is its
//! neighbour's, with the close pairs of words that enter and without those that leave.

use std::ops::Range;

use fearless_simd::Level;
use mercer_gram::Result;

use super::Sequences;
use super::comparison::Comparison;
use super::options::StringOptions;
use super::routes::{self, Sliding, choose_sliding, weigh};
use super::simd::band::Band;
use super::simd::own::OwnPairs;
use super::words::{UNKNOWN, Weights};
use crate::normalize::unit_scale;
use crate::parallel::tasks;

/// Windows of one width, each with at least one word and only known letters.
pub(super) struct Windows<'a> {
    comparison: &'a Comparison,
    normalize: bool,
    width: usize,
    chains: Vec<Chain>,
}

/// Windows of which each overlaps the one before.
struct Chain {
    codes: Vec<u8>,
    /// In rising order.
    starts: Vec<usize>,
}

impl<'a> Windows<'a> {
    /// `None` unless the sequences are such windows, and the kernel can share its work on them.
    pub fn new(options: &StringOptions, comparison: &'a Comparison, x: &Sequences) -> Option<Self> {
        let (letters, spans) = x.shared().filter(|_| comparison.ignores_place())?;
        let width = spans[0].len();
        if width < comparison.length || spans.iter().any(|span| span.len() != width) {
            return None;
        }
        let chain = |spans: &[Range<usize>]| {
            let whole = spans[0].start..spans[spans.len() - 1].end;
            let starts = spans.iter().map(|span| span.start - whole.start).collect();
            let codes = options.encode(&letters[whole.clone()]);
            let is_known = codes.len() == whole.len() && !codes.contains(&UNKNOWN);
            is_known.then_some(Chain { codes, starts })
        };
        let chains = spans.chunk_by(|a, b| a.contains(&b.start)).map(chain);
        let chains = chains.collect::<Option<_>>()?;
        Some(Self { comparison, normalize: options.normalize, width, chains })
    }

    /// Writes, for each window in turn, the sum of each output.
    pub fn sums(&self, weights: &dyn Weights, outputs: usize, out: &mut [f64]) -> Result<()> {
        let sums = tasks(&self.chains).map(|chain| self.word_sums(chain, weights, outputs));
        out.copy_from_slice(&sums.concat());
        for (sums, scale) in out.chunks_mut(outputs.max(1)).zip(self.scales()?) {
            sums.iter_mut().for_each(|sum| *sum *= scale);
        }
        Ok(())
    }

    /// The number of words in a window.
    fn words(&self) -> usize {
        self.width + 1 - self.comparison.length
    }

    /// A window's sum is the running total where its words end, less that where they begin.
    fn word_sums(&self, chain: &Chain, weights: &dyn Weights, outputs: usize) -> Vec<f64> {
        let (Chain { codes, starts }, words) = (chain, self.words());
        // Where any window's words begin or end, and which of those cuts are each window's.
        let (mut cuts, mut begins, mut ends) = (vec![0], Vec::new(), Vec::new());
        while ends.len() < starts.len() {
            let end = starts[ends.len()] + words;
            let (cut, list) = match starts.get(begins.len()) {
                Some(&start) if start < end => (start, &mut begins),
                _ => (end, &mut ends),
            };
            if cuts.last() != Some(&cut) {
                cuts.push(cut);
            }
            list.push((cuts.len() - 1) * outputs);
        }
        let mut totals = vec![0.0; cuts.len() * outputs];
        weights.sums_between(codes, self.comparison.length, &cuts, &mut totals[outputs..]);
        (outputs..totals.len()).for_each(|at| totals[at] += totals[at - outputs]);
        let mut sums = Vec::with_capacity(starts.len() * outputs);
        for (begin, end) in begins.into_iter().zip(ends) {
            sums.extend((0..outputs).map(|output| totals[end + output] - totals[begin + output]));
        }
        sums
    }

    /// What each window's feature vector is multiplied by.
    fn scales(&self) -> Result<Vec<f64>> {
        let count = |of: fn(&Chain) -> usize| self.chains.iter().map(of).sum();
        let (windows, letters) = (count(|own| own.starts.len()), count(|own| own.codes.len()));
        if !self.normalize {
            return Ok(vec![1.0; windows]);
        }
        if let Some(way) =
            choose_sliding(self.comparison, (self.width, self.step()), windows, letters)
        {
            let all = match way {
                Sliding::Band => tasks(&self.chains).map(|chain| self.by_band(chain)).concat(),
                Sliding::Tiles { step } => self.by_tiles(step),
            };
            // An indefinite kernel can give a negative self-kernel, which is reported below.
            if all.iter().all(|&own| own > 0.0) {
                return Ok(all.into_iter().map(unit_scale).collect());
            }
        }
        let cut = self.chains.iter().flat_map(|Chain { codes, starts }| {
            starts.iter().map(|&start| codes[start..][..self.width].to_vec())
        });
        let self_kernels = routes::self_kernels(self.comparison, &cut.collect::<Vec<_>>())?;
        Ok(self_kernels.into_iter().map(unit_scale).collect())
    }

    /// The shortest distance between two windows of a chain, if it divides all the others.
    fn step(&self) -> Option<usize> {
        let pairs = self.chains.iter().flat_map(|chain| chain.starts.windows(2));
        let mut distances = pairs.map(|pair| pair[1] - pair[0]).filter(|&distance| distance > 0);
        let step = distances.clone().min()?;
        distances.all(|distance| distance == step || distance % step == 0).then_some(step)
    }

    /// The self-kernels, from the chains laid end to end, each at a multiple of the step.
    fn by_tiles(&self, step: usize) -> Vec<f64> {
        let &Comparison { length, right_strands, .. } = self.comparison;
        let (mut all, mut windows) = (Vec::new(), Vec::new());
        for Chain { codes, starts } in &self.chains {
            all.resize(all.len().next_multiple_of(step), 0);
            windows.extend(starts.iter().map(|start| (all.len() + start) / step));
            all.extend(codes);
        }
        let pairs = OwnPairs { length, both_strands: right_strands == 2 };
        let counts = pairs.of_windows(Level::new(), &all, self.words(), step);
        windows
            .into_iter()
            .map(|window| weigh(&counts[window], self.comparison.profile()))
            .collect()
    }

    /// The self-kernels of one chain. Only for a Hamming profile.
    fn by_band(&self, Chain { codes, starts }: &Chain) -> Vec<f64> {
        let (comparison, words) = (self.comparison, self.words());
        let profile = comparison.profile();
        let band = Band { length: comparison.length, reach: words, distances: profile.len() };
        // For each word, the place in `changes` of the first window that ends after it, and of the
        // first that starts after it.
        let (mut entering, mut leaving) = (Vec::new(), Vec::new());
        for (place, &start) in (0_u32..).step_by(profile.len()).zip(starts) {
            entering.resize(start + words, place);
            leaving.resize(start, place);
        }
        leaving.resize(entering.len(), (starts.len() * profile.len()) as u32);

        // Whole counts add up without rounding, however long the chain.
        let mut changes = vec![0_i64; (starts.len() + 1) * profile.len()];
        let (entering, leaving, counters) = (&entering[..], &leaving[..], &mut changes[..]);
        let mut add = move |i: usize, j: usize, distance: usize| {
            let both_orders = 1 + i64::from(i != j);
            counters[entering[j] as usize + distance] += both_orders;
            counters[leaving[i] as usize + distance] -= both_orders;
        };
        band.forward(Level::new(), codes, &mut add);
        if comparison.right_strands == 2 {
            band.reverse(Level::new(), codes, &mut add);
        }
        let mut counts = vec![0; profile.len()];
        counts[0] = words as i64;
        let next = |changes: &[i64]| {
            counts.iter_mut().zip(changes).for_each(|(count, change)| *count += change);
            counts.iter().zip(profile).map(|(&count, c)| count as f64 * c).sum()
        };
        changes.chunks(profile.len()).take(starts.len()).map(next).collect()
    }
}
