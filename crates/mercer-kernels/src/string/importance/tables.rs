//! Importances from tables that are built once.
//!
//! Write `u[p←a]` for the word `u` with the letter `a` at offset `p`. What that offset gets is
//! `A(u[p←a]) − Σ_b B(u[p←b])`, with the same two tables for every offset. Each is the support's
//! words times a matrix that depends on Hamming distance. The sum over `b` cannot see the letter at
//! `p`, so `A`'s profile is chosen to give the difference between a match and a mismatch there, and
//! `B`'s to take away the rest.

use super::pairs::shares;
use crate::string::comparison::{Comparison, Similarity, shift_weight};
use crate::string::dense::Dense;
use crate::string::markers::{Marker, for_each_occurrence};
use crate::string::simd::hamming::Strand;
use crate::string::support::Support;
use crate::string::words::for_each_number;

pub enum WordTables {
    /// `A` and `B` of each word.
    Words { a: Vec<f64>, b: Vec<f64> },
    /// The markers, and the weight of each: at each position, if the kernel is positional.
    Markers(Vec<Marker>, Vec<f64>),
}

impl WordTables {
    /// The nanoseconds that building them takes, or `None` if there are none.
    pub fn cost(comparison: &Comparison, support: &Support) -> Option<f64> {
        let transforms = match comparison.similarity {
            Similarity::Markers(_) => return Some(0.0),
            Similarity::Hamming(_) => 3.0,
            Similarity::Product(_) => 1.0,
        };
        let entry =
            transforms * comparison.length as f64 * (0.5 + 0.05 * comparison.letters as f64);
        Some(Dense::new(comparison)?.words as f64 * (entry + 5.0) + 4.0 * support.letters() as f64)
    }

    pub fn new(comparison: &Comparison, support: &Support, coefficients: &[f64]) -> Option<Self> {
        let Comparison { letters, length, .. } = *comparison;
        if let Similarity::Markers(markers) = &comparison.similarity {
            let weights = marker_weights(comparison, markers, support, coefficients);
            return Some(Self::Markers(markers.clone(), weights));
        }
        let dense = Dense::new(comparison)?;
        let counts = dense.counts(support, coefficients);
        let Similarity::Hamming(profile) = &comparison.similarity else {
            let a = dense.weigh(counts).into_iter().map(|weight| weight / length as f64).collect();
            return Some(Self::Words { a, b: vec![0.0; dense.words] });
        };
        let (mut a, mut b) = (vec![0.0; length + 1], vec![0.0; length + 1]);
        for (h, (same, other)) in shares(profile, length).into_iter().enumerate().rev() {
            a[h] = a[h + 1] + same - other;
            b[h] = a[h + 1] - other - (letters - 1) as f64 * b[h + 1];
        }
        let [a, b] = dense.convolve(counts, [&a, &b]);
        Some(Self::Words { a, b })
    }

    /// Adds to the row of each letter of a strand.
    pub fn add(&self, comparison: &Comparison, x: &Strand, rows: &mut [f64]) {
        let Comparison { letters, length, .. } = *comparison;
        match self {
            // With the size a constant, the loops over bases unroll.
            Self::Words { a, b } if letters == 4 => add_words(a, b, 4, length, x, rows),
            Self::Words { a, b } => add_words(a, b, letters, length, x, rows),
            Self::Markers(markers, weights) => add_markers(comparison, markers, weights, x, rows),
        }
    }
}

#[inline(always)]
fn add_words(a: &[f64], b: &[f64], letters: usize, length: usize, x: &Strand, rows: &mut [f64]) {
    let mut words = Vec::with_capacity(x.positions);
    for_each_number(x.codes(), length, letters, |start, word| words.push((start, word)));
    for offset in 0..length {
        let (stride, codes) = (letters.pow((length - 1 - offset) as u32), x.codes());
        for &(start, word) in &words {
            let first = word - usize::from(codes[start + offset]) * stride;
            let common: f64 = (0..letters).map(|letter| b[first + letter * stride]).sum();
            let (row, weight) =
                (&mut rows[(start + offset) * letters..][..letters], x.weight(start));
            for (letter, value) in row.iter_mut().enumerate() {
                *value += weight * (a[first + letter * stride] - common);
            }
        }
    }
}

fn marker_weights(
    comparison: &Comparison,
    markers: &[Marker],
    support: &Support,
    coefficients: &[f64],
) -> Vec<f64> {
    let positions = comparison.shift.and(support.length()).unwrap_or(1);
    let mut weights = vec![0.0; positions * markers.len()];
    for (strand, value) in support.weighed(coefficients) {
        for_each_occurrence(markers, strand.codes(), comparison.length, |start, marker| {
            let Some(shift) = comparison.shift else { return weights[marker] += value };
            let end = positions.min(start.saturating_add(shift).saturating_add(1));
            for near in start.saturating_sub(shift)..end {
                let weight = shift_weight(start.abs_diff(near), shift);
                weights[near * markers.len() + marker] += weight * value;
            }
        });
    }
    weights
}

fn add_markers(
    comparison: &Comparison,
    markers: &[Marker],
    weights: &[f64],
    x: &Strand,
    rows: &mut [f64],
) {
    let Comparison { letters, length, shift, .. } = *comparison;
    for start in (0..x.positions).filter(|&start| x.weight(start) != 0.0) {
        let weights = weights.iter().skip(shift.map_or(0, |_| start * markers.len()));
        let mut window = x.codes()[start..][..length].to_vec();
        for (offset, row) in rows[start * letters..].chunks_mut(letters).take(length).enumerate() {
            let own = window[offset];
            for (value, letter) in row.iter_mut().zip(0..) {
                window[offset] = letter;
                let terms = markers.iter().zip(weights.clone());
                let sum: f64 = terms.map(|(marker, w)| w * marker.count(&window) as f64).sum();
                *value += sum / length as f64;
            }
            window[offset] = own;
        }
    }
}
