//! The ways to compute `K = Φ W Φᵀ`, where `Φ` counts each sequence's words. All are exact.
//!
//! | route | for | gives |
//! |---|---|---|
//! | [`direct`] | any word length | entries, self-kernels |
//! | [`hadamard`] | four letters, `W` by Hamming distance, lengths 7 to 13 | products, rows, primal forms |
//! | [`halves`] | four letters, `W` by Hamming distance, lengths 8 to 16 | rows, self-kernels |
//! | [`table`] | a table of all words, or of those that occur | products, rows, primal forms |
//! | [`blanks`] | `W` by Hamming distance, with few mismatches | `W` for a table, self-kernels, primal forms |
//! | [`postings`] | the same | rows |
//!
//! [`plan`] chooses among them, and [`gram`] puts the choice behind the `Gram` trait.

pub mod blanks;
mod convolution;
mod costs;
mod direct;
mod gram;
mod hadamard;
pub mod halves;
mod plan;
pub mod postings;
pub mod table;
#[cfg(test)]
mod tests;

use mercer_gram::{Error, Gram, Result};

use blanks::BlankedWeights;
pub(super) use costs::{corner_seconds, look_up_seconds};
pub(super) use direct::weigh;
pub(super) use gram::WordGram;
use hadamard::Hadamard;
pub(super) use plan::{Demand, Sliding, choose_primal, choose_sliding};
use plan::{Index, OwnRoute, OwnRoutes, Rows};
use table::Table;

use super::comparison::Comparison;
use super::words::Weights;
use crate::parallel::{collect, fill};

/// The primal form of the support vectors, given each output's coefficients.
pub(super) fn primal(
    index: Index,
    comparison: &Comparison,
    support: &[Vec<u8>],
    coefficients: impl ExactSizeIterator<Item = Vec<f64>>,
) -> Result<Box<dyn Weights>> {
    Ok(match index {
        Index::Hadamard => Box::new(Hadamard::new(comparison, support).primal(coefficients)?),
        Index::AllWords => Box::new(Table::of_all_words(comparison, support).primal(coefficients)),
        Index::SeenWords => Box::new(BlankedWeights::new(comparison, support, coefficients)),
    })
}

/// Each `K(x,x)`. Comparing all pairs of words is quadratic, so long sequences go another way.
pub(super) fn self_kernels(comparison: &Comparison, sequences: &[Vec<u8>]) -> Result<Vec<f64>> {
    let routes = OwnRoutes::new(comparison);
    let plans = collect(sequences.len(), 1024, |i| routes.plan(sequences[i].len()));
    let plans = plans.into_iter().enumerate().map(|(i, plan)| {
        plan.ok_or_else(|| {
            let reason = format!(
                "has {} letters, too many to compare word by word: \
                 cut it into pieces, or use shorter words or fewer mismatches",
                sequences[i].len()
            );
            Error::sample(i, reason)
        })
    });
    let plans = plans.collect::<Result<Vec<_>>>()?;
    // Groups and halves count pairs exactly, so a value does not depend on the other sequences.
    let may_join = |&i: &usize| plans[i].route == OwnRoute::Direct && plans[i].in_a_group.is_some();
    let by_halves =
        |i: usize| halves::own::self_kernel(comparison, &sequences[i], plans[i].patience?);
    let direct = (0..plans.len()).filter(may_join).collect();
    let mut known = vec![None; plans.len()];
    for (i, value) in direct::grouped_self_kernels(comparison, sequences, direct) {
        known[i] = Some(value);
    }
    let one = |i: usize| match plans[i].route {
        _ if let Some(value) = known[i].or_else(|| by_halves(i)) => Ok(value),
        OwnRoute::Direct => Ok(direct::self_kernel(comparison, &sequences[i])),
        OwnRoute::Counting => Ok(blanks::self_kernel(comparison, &sequences[i])),
        OwnRoute::Row(index) => {
            let mut value = [0.0];
            let alone =
                WordGram::by_route(comparison, sequences[i..=i].to_vec(), Some(index), Rows::Table);
            alone.block(&[0], &[0], &mut value)?;
            Ok(value[0])
        }
    };
    let mut values = Vec::from_iter(sequences.iter().map(|_| Ok(0.0)));
    fill(&mut values, 1, |i, value| *value = one(i));
    let values = values.into_iter().collect::<Result<Vec<f64>>>()?;
    let Some(i) = values.iter().position(|value| !(0.0..).contains(value)) else {
        return Ok(values);
    };
    let reason = format!(
        "has the negative self-kernel {:.3e}, as this kernel is indefinite: \
         use filter=truncated or filter=none",
        values[i]
    );
    Err(Error::sample(i, reason))
}
