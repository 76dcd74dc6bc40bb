//! The matrix and the primal form, from each sequence's counts of the pairs that occur.

use std::sync::Arc;

use mercer_gram::{Cost, Error, Gram, Operator, Precision, Result, check_block, check_indices};
use rustc_hash::FxHashMap;

use crate::kernel::{Terms, copy_diagonal, operator};
use crate::parallel::{self, fill, tasks};
use crate::string::gappy_pairs::Gappy;
use crate::string::words::{Weights, number, strands};

/// The most counts in a matrix, at 8 bytes each.
const MAX_COUNTS: usize = 1 << 29;
/// The rows that are computed in one pass over the columns.
const LANES: usize = 8;

/// The column and the count of each different pair of a sequence.
type Row = Arc<[(u32, u32)]>;

/// Counts the pairs of encoded sequences.
#[derive(Clone, Copy)]
pub struct PairCounter {
    pub gappy: Gappy,
    pub letters: usize,
    pub strands: usize,
}

impl PairCounter {
    /// How often each pair occurs, on all strands.
    fn counts(self, codes: &[u8]) -> FxHashMap<u64, u32> {
        let mut counts = FxHashMap::with_capacity_and_hasher(256, Default::default());
        for strand in strands(codes, self.strands) {
            self.gappy.for_each(&strand, self.letters, |key| *counts.entry(key).or_default() += 1);
        }
        counts
    }

    /// What the inner product of two sequences' counts is multiplied by.
    fn factor(self) -> f64 {
        1.0 / self.strands as f64
    }

    pub fn self_kernel(self, codes: &[u8]) -> f64 {
        let squares = self.counts(codes).into_values().map(|count| f64::from(count).powi(2));
        self.factor() * squares.sum::<f64>()
    }
}

/// `factor·ΦΦᵀ`. Counts are whole numbers, so an entry is exact in any order.
pub struct CountGram {
    rows: Vec<Row>,
    width: usize,
    factor: f64,
}

impl CountGram {
    pub fn new(counter: PairCounter, sequences: &[Vec<u8>]) -> Result<Self> {
        let (mut columns, mut rows, mut total) = (FxHashMap::default(), Vec::new(), 0);
        for batch in sequences.chunks(256) {
            for counts in tasks(batch).map(|codes| counter.counts(codes)) {
                total += counts.len();
                if total > MAX_COUNTS {
                    return Err(Error::Limit(format!(
                        "the sequences hold more than {} million gappy pairs: \
                         use a smaller k or m, or fewer sequences",
                        MAX_COUNTS / 1_000_000
                    )));
                }
                let row = counts.into_iter().map(|(key, count)| (number(&mut columns, key), count));
                rows.push(row.collect());
            }
        }
        Ok(Self { rows, width: columns.len(), factor: counter.factor() })
    }
}

fn entries(row: &Row) -> impl Iterator<Item = (usize, f64)> {
    row.iter().map(|&(column, count)| (column as usize, f64::from(count)))
}

impl Gram for CountGram {
    fn size(&self) -> usize {
        self.rows.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        // Each column of Φ that the rows hold has a line of their counts; the rest share line 0.
        let mut places = vec![0_u32; self.width];
        for (rows, out) in rows.chunks(LANES).zip(out.chunks_mut(LANES * cols.len().max(1))) {
            let mut lines = vec![[0.0; LANES]];
            for (lane, &i) in rows.iter().enumerate() {
                for (column, count) in entries(&self.rows[i]) {
                    if places[column] == 0 {
                        places[column] = lines.len() as u32;
                        lines.push([0.0; LANES]);
                    }
                    lines[places[column] as usize][lane] = count;
                }
            }
            let against = |c: usize| {
                entries(&self.rows[cols[c]]).fold([0.0; LANES], |sums, (column, count)| {
                    let line = &lines[places[column] as usize];
                    std::array::from_fn(|lane| sums[lane] + count * line[lane])
                })
            };
            let sums = parallel::collect(cols.len(), 64, against);
            for (lane, out) in out.chunks_mut(cols.len()).enumerate() {
                out.iter_mut().zip(&sums).for_each(|(out, sums)| *out = self.factor * sums[lane]);
            }
            rows.iter().flat_map(|&i| entries(&self.rows[i])).for_each(|(at, _)| places[at] = 0);
        }
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        let own = |row| self.factor * entries(row).map(|(_, count)| count * count).sum::<f64>();
        copy_diagonal(&self.rows.iter().map(own).collect::<Vec<_>>(), out)
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_indices(keep, self.size())?;
        let rows = keep.iter().map(|&i| self.rows[i].clone()).collect();
        Ok(Some(Box::new(Self { rows, ..*self })))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        let mut table = vec![0.0; self.width];
        Ok(Some(operator(self.size(), move |v, out| {
            table.fill(0.0);
            for (row, value) in self.rows.iter().zip(v).filter(|(_, value)| **value != 0.0) {
                entries(row).for_each(|(column, count)| table[column] += value * count);
            }
            fill(out, 256, |i, out| {
                let terms = entries(&self.rows[i]).map(|(column, count)| count * table[column]);
                *out = self.factor * terms.sum::<f64>();
            });
            Ok(())
        })))
    }

    fn cost(&self) -> Cost {
        let counts = self.rows.iter().map(|row| row.len() as f64).sum::<f64>();
        let (each, width) = (counts / self.size().max(1) as f64, self.width as f64);
        Cost::per_entry(2e-9 + 3e-10 * each)
            .with_row(1e-8 * each + 1e-11 * width)
            .with_batch(LANES)
            .with_product(2e-9 * counts + 3e-10 * width)
            .with_restrict(3e-8 * self.size() as f64)
    }
}

/// For each pair that the support vectors hold, a weight for each output.
pub struct PairWeights {
    counter: PairCounter,
    numbers: FxHashMap<u64, u32>,
    weights: Vec<f64>,
}

impl PairWeights {
    /// `None` if it would take more than `budget` bytes.
    pub fn new(
        counter: PairCounter,
        support: &[Vec<u8>],
        terms: &Terms,
        outputs: usize,
        budget: u64,
    ) -> Option<Self> {
        let (mut numbers, mut weights) = (FxHashMap::default(), Vec::new());
        for (codes, terms) in support.iter().zip(terms) {
            let counts = counter.counts(codes);
            if (numbers.len() + counts.len()) as u64 * (32 + 8 * outputs as u64) >= budget {
                return None;
            }
            for (key, count) in counts {
                let first = number(&mut numbers, key) as usize * outputs;
                weights.resize(numbers.len() * outputs, 0.0);
                terms.iter().for_each(|(o, x)| weights[first + o] += f64::from(count) * x);
            }
        }
        Some(Self { counter, numbers, weights })
    }
}

impl Weights for PairWeights {
    /// The weights hold both strands, so one strand of the new sequence is enough.
    fn sums(&self, codes: &[u8], _: &mut Vec<u32>, out: &mut [f64]) {
        out.fill(0.0);
        self.counter.gappy.for_each(codes, self.counter.letters, |key| {
            if let Some(&number) = self.numbers.get(&key) {
                let weights = &self.weights[number as usize * out.len()..];
                out.iter_mut().zip(weights).for_each(|(out, weight)| *out += weight);
            }
        });
    }
}
