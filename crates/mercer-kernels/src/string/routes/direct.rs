//! Entries by comparing every pair of words. It needs no table, so it works for any word length.

use fearless_simd::Level;
use rayon::prelude::*;

use crate::string::definition::{Comparison, Similarity, shift_weight};
use crate::string::simd::hamming::{Padded, Relation, count_pairs};
use crate::string::simd::product::{Profile, sum_pairs};
use crate::string::words::{UNKNOWN, runs, strands};

/// Writes `K[rows][cols]`. There is at least one column.
pub fn block(
    comparison: &Comparison,
    sequences: &[Vec<u8>],
    rows: &[usize],
    cols: &[usize],
    out: &mut [f64],
) {
    out.par_chunks_mut(cols.len()).zip(rows).for_each(|(out, &i)| {
        let row = Prepared::new(comparison, &sequences[i]);
        out.par_iter_mut().zip(cols).with_min_len(16).for_each(|(out, &j)| {
            *out = row.against(&sequences[j], false);
        });
    });
}

pub fn self_kernel(comparison: &Comparison, codes: &[u8]) -> f64 {
    Prepared::new(comparison, codes).against(codes, true)
}

/// The strands of one sequence, in the form that its comparison with many others needs.
struct Prepared<'a> {
    comparison: &'a Comparison,
    form: Form<'a>,
}

enum Form<'a> {
    Hamming(Vec<Padded>, &'a [f64]),
    Product(Vec<Profile>),
    Aligned(Vec<Vec<u8>>, usize),
}

impl<'a> Prepared<'a> {
    fn new(comparison: &'a Comparison, codes: &[u8]) -> Self {
        let Comparison { letters, length, .. } = *comparison;
        let strands = strands(codes, comparison.right_strands);
        let form = match (&comparison.similarity, comparison.shift) {
            (_, Some(shift)) => Form::Aligned(strands.map(Into::into).collect(), shift),
            (Similarity::Hamming(profile), None) => {
                Form::Hamming(strands.map(|y| Padded::new(&y, length)).collect(), profile)
            }
            (Similarity::Product(matrix), None) => {
                Form::Product(strands.map(|y| Profile::new(&y, matrix, letters, length)).collect())
            }
            (Similarity::Markers(_), None) => unreachable!("markers always have a table"),
        };
        Self { comparison, form }
    }

    /// The kernel with another sequence, or with `itself`.
    fn against(&self, codes: &[u8], itself: bool) -> f64 {
        let (level, length) = (Level::new(), self.comparison.length);
        let with_strand = |x: &[u8]| -> f64 {
            match &self.form {
                Form::Hamming(ys, profile) => {
                    let mut counts = [0; 65];
                    let counts = &mut counts[..profile.len()];
                    for (_, run) in runs(x, length) {
                        let relations = match itself && run.len() == x.len() {
                            true => [Relation::Same, Relation::ReverseComplement],
                            false => [Relation::Unrelated; 2],
                        };
                        for (y, relation) in ys.iter().zip(relations) {
                            count_pairs(level, run, y, relation, counts);
                        }
                    }
                    counts.iter().zip(*profile).map(|(&count, c)| count as f64 * c).sum()
                }
                Form::Product(ys) => {
                    let with_run = |run| ys.iter().map(|y| sum_pairs(level, run, y)).sum::<f64>();
                    runs(x, length).map(|(_, run)| with_run(run)).fold(0.0, |sum, part| sum + part)
                }
                Form::Aligned(ys, shift) => ys.iter().map(|y| self.aligned(x, y, *shift)).sum(),
            }
        };
        let strands = strands(codes, self.comparison.left_strands);
        self.comparison.factor() * strands.map(|x| with_strand(&x)).sum::<f64>()
    }

    /// The weighted sum over the pairs of words that start at most `shift` apart.
    fn aligned(&self, x: &[u8], y: &[u8], shift: usize) -> f64 {
        let mut sum = self.diagonal(x, y);
        for distance in 1..=shift.min(x.len().saturating_sub(self.comparison.length)) {
            let both = self.diagonal(&x[distance..], y) + self.diagonal(x, &y[distance..]);
            sum += shift_weight(distance, shift) * both;
        }
        sum
    }

    /// `Σᵢ W[xᵢ][yᵢ]`, over the words that start at the same place.
    fn diagonal(&self, x: &[u8], y: &[u8]) -> f64 {
        let Comparison { letters, length, .. } = *self.comparison;
        let pairs =
            x.iter().zip(y).map(|(&a, &b)| (a != UNKNOWN && b != UNKNOWN).then_some((a, b)));
        let total = |values: &mut dyn Iterator<Item = f64>| values.fold(0.0, |sum, x| sum + x);
        match &self.comparison.similarity {
            Similarity::Hamming(profile) => {
                // An unknown letter counts as more mismatches than any profile reaches.
                let mut sum = 0;
                let sums = pairs.map(|pair| {
                    sum += pair.map_or(length + 1, |(a, b)| usize::from(a != b));
                    sum
                });
                let sums: Vec<usize> = std::iter::once(0).chain(sums).collect();
                let distances = sums.iter().skip(length).zip(&sums).map(|(end, start)| end - start);
                total(&mut distances.filter_map(|distance| profile.get(distance).copied()))
            }
            Similarity::Product(matrix) => {
                let entry = |(a, b): (u8, u8)| matrix[usize::from(a) * letters + usize::from(b)];
                let entries: Vec<f64> = pairs.map(|pair| pair.map_or(0.0, entry)).collect();
                total(&mut entries.windows(length).map(|word| word.iter().product()))
            }
            Similarity::Markers(markers) => {
                let windows = x.windows(length).zip(y.windows(length));
                let valid = windows.filter(|(u, v)| !u.contains(&UNKNOWN) && !v.contains(&UNKNOWN));
                let score = |(u, v)| markers.iter().map(|m| m.count(u) * m.count(v)).sum::<usize>();
                total(&mut valid.map(|pair| score(pair) as f64))
            }
        }
    }
}
