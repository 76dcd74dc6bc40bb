//! Importances from the support vectors' words that are close to a sequence's own, which an index
//! finds. It serves DNA words that are too long for tables, and coefficients that change.

use std::sync::OnceLock;

use super::pairs::{self, shares};
use crate::parallel::once;
use crate::simd::ones;
use crate::string::comparison::{Comparison, Similarity};
use crate::string::counting::chance_within;
use crate::string::routes::halves::Halves;
use crate::string::simd::hamming::Strand;
use crate::string::simd::walsh::digits;
use crate::string::support::Support;
use crate::string::words::for_each_number;

pub struct CloseWords {
    /// The nanoseconds that it takes for each letter.
    pub cost: f64,
    /// For the letters that are there, and for all. One changed letter brings a pair within reach
    /// from a step beyond it.
    indexes: [OnceLock<Halves>; 2],
}

impl CloseWords {
    /// `None` unless it is quicker than comparing all pairs.
    pub fn new(comparison: &Comparison, support: &Support) -> Option<Self> {
        let Similarity::Hamming(profile) = &comparison.similarity else { return None };
        let size @ (_, words) = (support.codes().len() as f64, support.letters() as f64);
        let (_, search) = Halves::cost(comparison, size, profile.len())?;
        let cost =
            search + 10.0 * words * chance_within(comparison.length, 0.25, profile.len() + 1);
        (cost < pairs::cost(comparison, support))
            .then(|| Self { cost, indexes: Default::default() })
    }

    /// Adds to the row of each letter of `x`.
    pub fn add(
        &self,
        comparison: &Comparison,
        (support, coefficients): (&Support, &[f64]),
        x: &Strand,
        only_own: bool,
        rows: &mut [f64],
    ) {
        let (length, profile, beyond) =
            (comparison.length, comparison.profile(), usize::from(!only_own));
        let index = once(&self.indexes[beyond], || {
            let sequences = Vec::from_iter(support.codes().map(<[u8]>::to_vec));
            Halves::new(comparison, &sequences, profile.len() - 1 + beyond)
        });
        let (factors, shares) =
            (Vec::from_iter(support.factors(coefficients)), shares(profile, length));
        let mut found = index.scratch();
        for_each_number(x.codes(), length, 4, |start, word| {
            // What a position gets where all pairs match. Then for each position from the last, what
            // it loses to those that do not, and what each change of its letter would gain.
            let (mut all, mut changes) = (0.0, [[0.0; 4]; 16]);
            index.for_each_close(word, &mut found, |sequence, weight, difference| {
                let (factor, distance) = (weight * factors[sequence], digits(difference));
                let [now, changed] = [distance, distance.max(1) - 1].map(|h| factor * shares[h].0);
                all += now;
                for bit in ones((difference | difference >> 1) as u64 & 0x5555_5555) {
                    changes[bit / 2 % 16][0] -= now;
                    changes[bit / 2 % 16][difference >> bit & 3] += changed;
                }
            });
            for (at, mut changes) in (start..start + length).rev().zip(changes) {
                changes[0] += all;
                for (change, value) in changes.into_iter().enumerate() {
                    rows[4 * at + (usize::from(x.codes()[at]) ^ change)] += x.weight(start) * value;
                }
            }
        });
    }
}
