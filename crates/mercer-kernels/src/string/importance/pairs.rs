//! Importances by comparing a sequence's words with those of each support vector. It needs no
//! table, so it serves long words, positional kernels, and coefficients that change for each sequence.

use fearless_simd::Level;

use crate::string::comparison::{Comparison, Similarity, shift_weight};
use crate::string::counting::chance_within;
use crate::string::simd::close::for_each_close;
use crate::string::simd::hamming::Strand;
use crate::string::support::Support;

/// The nanoseconds that it takes for each letter.
pub fn cost(comparison: &Comparison, support: &Support) -> f64 {
    let (length, same) = (comparison.length, 1.0 / comparison.letters as f64);
    let visited = match &comparison.similarity {
        Similarity::Hamming(profile) => chance_within(length, same, profile.len().min(length) + 1),
        _ => 1.0,
    };
    (0.05 + visited * (10.0 + 2.0 * length as f64)) * support.letters() as f64
}

/// Adds to the row of each letter of `x`, given the other strands and what each is multiplied by.
pub fn add<'a>(
    comparison: &Comparison,
    x: &Strand,
    others: impl Iterator<Item = (&'a Strand, f64)>,
    rows: &mut [f64],
) {
    let Comparison { letters, length, .. } = *comparison;
    match &comparison.similarity {
        Similarity::Hamming(profile) => {
            let shares = shares(profile, length);
            // One changed letter brings a pair within reach from a step beyond it.
            let matches = length.saturating_sub(profile.len());
            for_each_pair(comparison, x, others, matches, |start, u, v, weight| {
                let distance = u.iter().zip(v).filter(|(a, b)| a != b).count();
                let rows = rows[start * letters..].chunks_exact_mut(letters);
                for (row, (a, &b)) in rows.zip(u.iter().zip(v)) {
                    let (same, other) = shares[distance - usize::from(*a != b)];
                    row[usize::from(b)] += weight * (same - other);
                    if other != 0.0 {
                        row.iter_mut().for_each(|value| *value += weight * other);
                    }
                }
            });
        }
        Similarity::Product(matrix) => {
            // First, for each position and each letter that it meets, the product over the rest.
            let (mut met, mut before) = (vec![0.0; rows.len()], vec![0.0; length]);
            for_each_pair(comparison, x, others, 0, |start, u, v, weight| {
                let entry = |at: usize| matrix[usize::from(u[at]) * letters + usize::from(v[at])];
                let (mut product, mut after) = (weight / length as f64, 1.0);
                for (at, before) in before.iter_mut().enumerate() {
                    *before = product;
                    product *= entry(at);
                }
                for at in (0..length).rev() {
                    met[(start + at) * letters + usize::from(v[at])] += before[at] * after;
                    after *= entry(at);
                }
            });
            for (row, met) in rows.chunks_mut(letters).zip(met.chunks(letters)) {
                for (value, similar) in row.iter_mut().zip(matrix.chunks(letters)) {
                    *value += similar.iter().zip(met).map(|(s, m)| s * m).sum::<f64>();
                }
            }
        }
        Similarity::Markers(_) => unreachable!("markers always have a table"),
    }
}

/// Visits the position in `x`, the two words and the weight of each pair that the kernel compares.
/// It may pass over those that match in fewer than `matches` places.
fn for_each_pair<'a>(
    comparison: &Comparison,
    x: &Strand,
    others: impl Iterator<Item = (&'a Strand, f64)>,
    matches: usize,
    mut visit: impl FnMut(usize, &[u8], &[u8], f64),
) {
    let (level, length) = (Level::new(), comparison.length);
    for (y, value) in others {
        let (left, right) = (x.codes(), y.codes());
        let mut pair = |i: usize, j: usize, value: f64| {
            let weight = x.weight(i) * y.weight(j);
            if weight != 0.0 {
                visit(i, &left[i..i + length], &right[j..j + length], weight * value);
            }
        };
        let Some(shift) = comparison.shift else {
            for_each_close(level, left, &y.padded, length, matches, |i, j| pair(i, j, value));
            continue;
        };
        for i in 0..x.positions {
            let near =
                (i.saturating_sub(shift)..y.positions).take_while(|&j| j.abs_diff(i) <= shift);
            near.for_each(|j| pair(i, j, value * shift_weight(i.abs_diff(j), shift)));
        }
    }
}

/// What one position gets from two words that differ at `h` of their other positions, for each `h`:
/// if they match there, and if not. Words that match nowhere share their term among all positions.
pub fn shares(profile: &[f64], length: usize) -> Vec<(f64, f64)> {
    let term = |h: usize| profile.get(h).copied().unwrap_or(0.0);
    let share = |h: usize| match length - h {
        1 => (term(h), term(length) / length as f64),
        matches => (term(h) / matches as f64, 0.0),
    };
    (0..length).map(share).collect()
}
