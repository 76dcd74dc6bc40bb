//! The ways to compute `K = Φ W Φᵀ`, where `Φ` counts each sequence's words. All are exact.
//!
//! | route | for | gives |
//! |---|---|---|
//! | [`direct`] | any word length | entries, self-kernels |
//! | [`hadamard`] | four letters, `W` by Hamming distance, lengths 7 to 13 | products, rows, folds |
//! | [`table`] | a table of all words, or of those that occur | products, rows, folds |
//! | [`blanks`] | `W` by Hamming distance, with few mismatches | `W` for a table, self-kernels, folds |
//! | [`postings`] | the same | rows |
//!
//! [`plan`] chooses among them, and [`gram`] puts the choice behind the `Gram` trait.

pub mod blanks;
mod convolution;
mod direct;
mod gram;
mod hadamard;
mod plan;
pub mod postings;
pub mod table;
#[cfg(test)]
mod tests;

use mercer_gram::{Error, Gram, Result};
use rayon::prelude::*;

pub(super) use gram::WordGram;
pub(super) use plan::{Demand, choose_fold, sliding_pays};
use plan::{Index, OwnRoute, OwnRoutes, Rows};

use super::definition::Comparison;

/// A folded model: for each output, the weight `(W Φᵀ β)[u]` of every word `u`.
pub(super) trait Weights: Send + Sync {
    /// Writes, for each output, the sum of the weights of one sequence's words.
    fn sums(&self, codes: &[u8], scratch: &mut Vec<u32>, out: &mut [f64]);
}

/// Folds the support vectors, given each output's coefficients.
pub(super) fn fold(
    index: Index,
    comparison: &Comparison,
    support: &[Vec<u8>],
    coefficients: impl ExactSizeIterator<Item = Vec<f64>>,
) -> Result<Box<dyn Weights>> {
    Ok(match index {
        Index::Hadamard => {
            Box::new(hadamard::Hadamard::new(comparison, support).fold(coefficients)?)
        }
        Index::AllWords => {
            Box::new(table::Table::of_all_words(comparison, support).fold(coefficients))
        }
        Index::SeenWords => Box::new(blanks::Folded::new(comparison, support, coefficients)),
    })
}

/// Each `K(x,x)`. Comparing all pairs of words is quadratic, so long sequences go another way.
pub(super) fn self_kernels(comparison: &Comparison, sequences: &[Vec<u8>]) -> Result<Vec<f64>> {
    let routes = OwnRoutes::new(comparison);
    let chosen = sequences.iter().enumerate().map(|(i, codes)| {
        routes.choose(codes.len()).ok_or_else(|| {
            let reason = format!(
                "has {} letters, too many to compare word by word: \
                 cut it into pieces, or use shorter words or fewer mismatches",
                codes.len()
            );
            Error::sample(i, reason)
        })
    });
    let chosen = chosen.collect::<Result<Vec<_>>>()?;
    let direct = (0..chosen.len()).filter(|&i| chosen[i] == OwnRoute::Direct).collect();
    let mut known = vec![None; chosen.len()];
    for (i, value) in direct::grouped_self_kernels(comparison, sequences, direct) {
        known[i] = Some(value);
    }
    let one = |((codes, route), known): ((&Vec<u8>, OwnRoute), Option<f64>)| match route {
        OwnRoute::Direct => Ok(known.unwrap_or_else(|| direct::self_kernel(comparison, codes))),
        OwnRoute::Counting => Ok(blanks::self_kernel(comparison, codes)),
        OwnRoute::Row(index) => {
            let mut value = [0.0];
            let alone =
                WordGram::by_route(comparison, vec![codes.clone()], Some(index), Rows::Table);
            alone.block(&[0], &[0], &mut value)?;
            Ok(value[0])
        }
    };
    let values: Vec<Result<f64>> = sequences.par_iter().zip(chosen).zip(known).map(one).collect();
    let check = |(i, value): (usize, Result<f64>)| match value? {
        value if value >= 0.0 => Ok(value),
        value => {
            let reason = format!(
                "has the negative self-kernel {value:.3e}, as this kernel is indefinite: \
                 use filter=truncated or filter=none"
            );
            Err(Error::sample(i, reason))
        }
    };
    values.into_iter().enumerate().map(check).collect()
}
