//! Coded sequences, and the matrices that their aligned sites give.

use std::ops::Range;

/// How many letters on each side of a word a motif can reach.
pub const FLANK: usize = 10;
/// Two motifs are one if, at some shift and on some strand, they are this alike.
const SAME: f64 = 0.7;

/// Sequences end to end.
pub struct Text<'a> {
    /// Each letter's place in the alphabet, or the alphabet's size for any other. A margin of such
    /// codes stands before, between and after the sequences.
    pub codes: Vec<u8>,
    /// The length of a word.
    pub length: usize,
    pub both_strands: bool,
    /// The frequency of each letter.
    pub background: &'a [f64],
}

/// Where a site lies under a matrix that is a word and both flanks wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    /// The first letter under the matrix, on the text as it stands.
    pub first: usize,
    pub reversed: bool,
}

/// The columns of a matrix that tell something, each with the log-odds of each letter.
pub type Odds = Vec<(usize, Vec<f32>)>;

/// What some aligned sites have in common.
pub struct Matrix {
    pub odds: Odds,
    /// The columns from the first that tells something to the last.
    pub span: Range<usize>,
    /// The nats by which it shortens the description of their letters.
    pub saving: f64,
}

impl Text<'_> {
    /// The number of columns in a matrix.
    pub fn width(&self) -> usize {
        self.length + 2 * FLANK
    }

    /// Where in the text a column of the matrix lies.
    pub fn place(&self, placed: Placed, column: usize) -> usize {
        placed.first + if placed.reversed { self.width() - 1 - column } else { column }
    }

    /// For each strand, the columns of a matrix as they lie on the text. A row has the log-odds of
    /// every byte, which spares an inner loop its bounds check.
    pub fn tables(&self, odds: &Odds) -> Vec<Vec<(usize, [f32; 256])>> {
        let table = |reversed: bool| {
            let row = |(column, odds): &(usize, Vec<f32>)| {
                let mut row = [0.0; 256];
                row[..odds.len()].copy_from_slice(odds);
                if reversed {
                    row[..odds.len()].reverse();
                }
                (self.place(Placed { first: 0, reversed }, *column), row)
            };
            odds.iter().map(row).collect()
        };
        [false, true].into_iter().take(1 + usize::from(self.both_strands)).map(table).collect()
    }

    /// The letters in each column, given how much each site counts.
    pub fn count(&self, sites: impl Iterator<Item = (Placed, f64)>) -> Vec<Vec<f64>> {
        let letters = self.background.len();
        let mut counts = vec![vec![0.0; letters]; self.width()];
        for (placed, share) in sites {
            for (column, counts) in counts.iter_mut().enumerate() {
                let code = usize::from(self.codes[self.place(placed, column)]);
                if code < letters {
                    counts[if placed.reversed { letters - 1 - code } else { code }] += share;
                }
            }
        }
        counts
    }

    /// The matrix of some whole counts. A column tells something if it shortens the description.
    pub fn matrix(&self, counts: &[Vec<f64>]) -> Matrix {
        let savings: Vec<f64> = counts.iter().map(|counts| self.saving(counts)).collect();
        let span = best_span(&savings);
        let telling = span.clone().filter(|&column| savings[column] > 0.0);
        let odds = telling.clone().map(|at| (at, self.log_odds(&self.estimate(&counts[at]))));
        Matrix { odds: odds.collect(), span, saving: telling.map(|at| savings[at]).sum() }
    }

    /// Probabilities from counts, with one more site that is spread like the background.
    pub fn estimate(&self, counts: &[f64]) -> Vec<f64> {
        let total = counts.iter().sum::<f64>() + 1.0;
        counts.iter().zip(self.background).map(|(count, p)| (count + p) / total).collect()
    }

    pub fn log_odds(&self, column: &[f64]) -> Vec<f32> {
        column.iter().zip(self.background).map(|(own, p)| (own / p).ln() as f32).collect()
    }

    /// The nats by which a column's letters are cheaper than under the background, when each is
    /// coded by the [`estimate`](Self::estimate) from those before it.
    fn saving(&self, counts: &[f64]) -> f64 {
        let rising = |from: f64, count: f64| {
            (0..count as usize).map(|i| (from + i as f64).ln()).sum::<f64>()
        };
        let letters = counts.iter().zip(self.background);
        letters.map(|(&n, &p)| rising(p, n) - n * p.ln()).sum::<f64>()
            - rising(1.0, counts.iter().sum())
    }

    /// Whether two motifs are one, by the highest cosine, over shifts and strands, between the
    /// departures from the background of the weaker and of the part of the other that lies under it.
    pub fn are_alike(&self, a: &[Vec<f64>], b: &[Vec<f64>]) -> bool {
        let letters = self.background.len();
        let departures = |columns: &[Vec<f64>]| -> Vec<f64> {
            let all = columns.iter().flatten().zip(self.background.iter().cycle());
            all.map(|(own, p)| own - p).collect()
        };
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (a, b) = (departures(a), departures(b));
        let (mut weak, strong) = if dot(&a, &a) < dot(&b, &b) { (a, b) } else { (b, a) };
        let padded = [vec![0.0; weak.len()], strong, vec![0.0; weak.len()]].concat();
        let mut best: f64 = 0.0;
        for _ in 0..=usize::from(self.both_strands) {
            for under in padded.windows(weak.len().max(1)).step_by(letters) {
                best = best.max(dot(&weak, under) / (dot(&weak, &weak) * dot(under, under)).sqrt());
            }
            weak.reverse();
        }
        best >= SAME
    }
}

/// The run of values with the highest sum.
fn best_span(values: &[f64]) -> Range<usize> {
    let (mut best, mut start, mut sum) = ((0.0, 0..0), 0, 0.0);
    for (at, value) in values.iter().enumerate() {
        if sum <= 0.0 {
            (start, sum) = (at, 0.0);
        }
        sum += value;
        if sum > best.0 {
            best = (sum, start..at + 1);
        }
    }
    best.1
}
