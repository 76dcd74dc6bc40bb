//! How many pairs of words, from two sequences, lie at each small Hamming distance.
//!
//! Each lane follows one diagonal of the table of pairs. From one pair to the next, one letter
//! enters both words and one leaves, so the number of matches costs two comparisons, whatever the
//! length of the words and the size of the alphabet.

use fearless_simd::{Level, prelude::*};

use super::close::{PAD, equal};
use crate::simd::{dispatch, ones};
use crate::string::centre::PositionWeights;
use crate::string::comparison::Comparison;
use crate::string::words::{UNKNOWN, runs, strands};

/// One strand of a sequence, with room on both sides for the lanes that run past its ends.
pub struct Strand {
    /// Its codes, between two stretches of [`PAD`] unknown letters.
    pub padded: Vec<u8>,
    /// Where a word starts in `padded`, its weight; elsewhere 0.
    starts: Vec<u8>,
    /// The number of places at which a word could start.
    pub positions: usize,
    length: usize,
}

impl Strand {
    pub fn new(codes: &[u8], length: usize, mut weights: PositionWeights<'_>) -> Self {
        let padded = [&[UNKNOWN; PAD], codes, &[UNKNOWN; PAD]].concat();
        let mut starts = vec![0; padded.len()];
        for (start, run) in runs(codes, length) {
            let starts = &mut starts[PAD + start..][..run.len() + 1 - length];
            match weights.several(starts.len()) {
                Some(weights) => starts.copy_from_slice(weights),
                None => starts.fill(1),
            }
        }
        Self { padded, starts, positions: (codes.len() + 1).saturating_sub(length), length }
    }

    /// The first `count` strands of a sequence.
    pub fn all(comparison: &Comparison, codes: &[u8], count: usize) -> Vec<Self> {
        let all = strands(codes, count).enumerate().map(|(number, strand)| {
            let weights = comparison.word_weights(codes, number);
            Self::new(&strand, comparison.length, PositionWeights::new(&weights))
        });
        all.collect()
    }

    pub fn codes(&self) -> &[u8] {
        &self.padded[PAD..self.padded.len() - PAD]
    }

    /// How much the word at a position counts, which is zero where none starts.
    pub fn weight(&self, position: usize) -> f64 {
        self.starts[PAD + position].into()
    }
}

/// What is known of the two sequences. A symmetry halves the work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Unrelated,
    /// The table of pairs is symmetric about its diagonal.
    Same,
    /// The table of pairs is symmetric about its other diagonal.
    ReverseComplement,
}

/// Adds to `counts[h]` the number of pairs at distance `h`. `x` is a run: it holds a word, and no
/// unknown letter. If its words have `weights`, a pair counts as the product of its two.
pub fn count_pairs(
    level: Level,
    (x, weights): (&[u8], Option<&[u8]>),
    y: &Strand,
    relation: Relation,
    counts: &mut [u64],
) {
    if y.positions == 0 {
        return;
    }
    let lowest = y.length as isize - x.len() as isize;
    let (lowest, times) = match relation {
        Relation::Unrelated => (lowest, 1),
        Relation::Same => {
            let squares = |weights: &[u8]| weights.iter().map(|&w| u64::from(w).pow(2)).sum();
            counts[0] += weights.map_or(y.positions as u64, squares);
            (1, 2)
        }
        Relation::ReverseComplement => {
            return dispatch!(level, s => walk::<_, true>(s, (x, weights), y, lowest, 1, counts));
        }
    };
    dispatch!(level, s => walk::<_, false>(s, (x, weights), y, lowest, times, counts));
}

/// Counts, `times` over, the pairs `(i, j)` with `j − i ≥ lowest`. With `MIRROR` it stops at the
/// other diagonal, and counts the pairs before it twice.
#[inline(always)]
fn walk<S: Simd, const MIRROR: bool>(
    simd: S,
    (x, weights): (&[u8], Option<&[u8]>),
    y: &Strand,
    lowest: isize,
    times: u64,
    counts: &mut [u64],
) {
    let (lanes, length) = (S::u8s::LEN, y.length);
    let (height, width) = ((x.len() + 1 - length) as isize, y.positions as isize);
    let too_few = S::i8s::splat(simd, length as i8 - counts.len() as i8);
    for diagonal in (lowest..width).step_by(lanes) {
        let first = (1 - lanes as isize - diagonal).max(0);
        let mut end = height.min(width - diagonal);
        if MIRROR {
            end = end.min((width - 1 - diagonal) / 2 + 1);
        }
        let offset = (first + diagonal + PAD as isize) as usize;
        let (x, codes, starts) = (&x[first as usize..], &y.padded[offset..], &y.starts[offset..]);

        let mut matches = S::i8s::splat(simd, 0);
        for (&letter, others) in x[..length - 1].iter().zip(codes.windows(lanes)) {
            matches -= equal(simd, letter, others);
        }
        let steps = (end - first).max(0) as usize;
        let (x_in, x_out) = (&x[length - 1..][..steps], &x[..steps]);
        let (y_in, y_out) = (&codes[length - 1..][..steps + lanes], &codes[..steps + lanes]);
        for step in 0..steps {
            matches -= equal(simd, x_in[step], &y_in[step..step + lanes]);
            if matches.simd_gt(too_few).any_true() {
                let words = S::u8s::from_slice(simd, &starts[step..step + lanes]);
                let words = words.simd_ne(0).to_bitmask();
                // The lane that lies on the other diagonal.
                let mirror = width - 1 - diagonal - 2 * (first + step as isize);
                for (distance, count) in counts.iter_mut().enumerate() {
                    let hits = matches.simd_eq((length - distance) as i8).to_bitmask() & words;
                    let total = |hits: u64| match weights {
                        None => u64::from(hits.count_ones()),
                        Some(weights) => {
                            let others = ones(hits).map(|lane| u64::from(starts[step + lane]));
                            u64::from(weights[first as usize + step]) * others.sum::<u64>()
                        }
                    };
                    let before = |lane| total(hits & low_bits(lane));
                    *count += match MIRROR {
                        true => before(mirror) + before(mirror + 1),
                        false => times * total(hits),
                    };
                }
            }
            matches += equal(simd, x_out[step], &y_out[step..step + lanes]);
        }
    }
}

#[inline(always)]
fn low_bits(count: isize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};
    use crate::string::words::strands;

    #[test]
    fn every_level_and_symmetry_counts_like_a_double_loop() {
        for (size, length, distances) in [(5, 5, 6), (70, 4, 2), (150, 11, 4), (201, 64, 65)] {
            let x: Vec<u8> = noise(size, 4).collect();
            let other =
                noise(size + 30, 20).map(|c| if c == 19 { UNKNOWN } else { c % 4 }).collect();
            let reverse = strands(&x, 2).nth(1).unwrap().into_owned();
            let cases = [
                (other, Relation::Unrelated),
                (x.clone(), Relation::Same),
                (reverse, Relation::ReverseComplement),
            ];
            for (y, relation) in cases {
                let mut expected = vec![0; length + 1];
                for u in x.windows(length) {
                    for v in y.windows(length).filter(|v| !v.contains(&UNKNOWN)) {
                        expected[u.iter().zip(v).filter(|(a, b)| a != b).count()] += 1;
                    }
                }
                for level in levels() {
                    let mut counts = vec![0; distances];
                    let y = Strand::new(&y, length, PositionWeights::new(&None));
                    count_pairs(level, (&x, None), &y, relation, &mut counts);
                    assert_eq!(counts, expected[..distances], "{relation:?} at {level:?}");
                }
            }
        }
    }
}
