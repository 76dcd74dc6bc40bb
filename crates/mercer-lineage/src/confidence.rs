//! From the evidence for a taxon to the probability that it is right.

use mercer_gram::{Error, Result};
use nalgebra::{SMatrix, SVector};

use crate::evidence::{Evidence, TERMS};

type Vector = SVector<f64, TERMS>;

/// What a reference that is too small to tell is taken to be like. They are about the weights of a
/// thousand genera of 16S genes.
const PRIOR: Weights = [-1.9, 1.1, 0.3, 0.4, 0.8, 1.4, 0.3, -0.2];
/// One over the variance of each weight around that.
const PRECISION: f64 = 1.0;
/// Newton's method takes about ten.
const STEPS: usize = 100;

/// The log-odds of a taxon are the dot product of these with the evidence for it:
///
/// 1. the constant 1;
/// 2. its SVM's decision value;
/// 3. the lead of that over its rivals', which are the other candidates of its rank, or over −1;
/// 4. the closeness of its nearest member, which is minus the logarithm of their distance;
/// 5. the lead of that over the closeness of the nearest reference outside it;
/// 6. its share of the near references;
/// 7. the logarithm of its size;
/// 8. the logarithm of one more than the number of its rivals.
pub type Weights = [f64; TERMS];

/// The weights of each rank, for reads of some lengths. Between those they are interpolated.
#[derive(Clone, Debug)]
pub struct Calibration {
    lengths: Vec<usize>,
    weights: Vec<Weights>,
}

impl Calibration {
    /// Takes falling lengths and, for each in turn, the weights of so many ranks.
    pub fn new(lengths: Vec<usize>, weights: Vec<Weights>, ranks: usize) -> Result<Self> {
        let fall = lengths.is_sorted_by(|a, b| a > b) && lengths.last() > Some(&0);
        if !fall || lengths.len().checked_mul(ranks) != Some(weights.len()) {
            return Err(Error::Shape("the confidences do not fit the lengths and ranks".into()));
        }
        Ok(Self { lengths, weights })
    }

    /// The lengths of the reads that it was fitted to, the longest first.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// For each length in turn, the weights of each rank.
    pub fn weights(&self) -> &[Weights] {
        &self.weights
    }

    pub(crate) fn confidence(&self, length: usize, rank: usize, evidence: &Evidence) -> f64 {
        let ranks = self.weights.len() / self.lengths.len();
        let log_odds =
            |at: usize| Vector::from(self.weights[at * ranks + rank]).dot(&Vector::from(*evidence));
        logistic(match self.lengths.partition_point(|&own| own > length) {
            0 => log_odds(0),
            next if next == self.lengths.len() => log_odds(next - 1),
            next => {
                let over_next = |own: usize| (own as f64 / self.lengths[next] as f64).ln();
                let share = over_next(length) / over_next(self.lengths[next - 1]);
                share * log_odds(next - 1) + (1.0 - share) * log_odds(next)
            }
        })
    }
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Logistic regression with a normal prior, on the evidence for some calls and whether each was right.
pub(crate) fn fit(calls: &[(Evidence, bool)]) -> Weights {
    let prior = Vector::from(PRIOR);
    let signed = |&(evidence, is_right): &(Evidence, bool)| {
        Vector::from(evidence) * if is_right { 1.0 } else { -1.0 }
    };
    let calls = Vec::from_iter(calls.iter().map(signed));
    let loss = |weights: &Vector| {
        let errors = calls.iter().map(|x| -logistic(weights.dot(x)).ln());
        errors.sum::<f64>() + PRECISION / 2.0 * (weights - prior).norm_squared()
    };
    let mut weights = prior;
    for _ in 0..STEPS {
        let mut gradient = PRECISION * (weights - prior);
        let mut hessian = PRECISION * SMatrix::<f64, TERMS, TERMS>::identity();
        for x in &calls {
            let miss = logistic(-weights.dot(x));
            gradient -= miss * x;
            hessian.ger(miss * (1.0 - miss), x, x, 1.0);
        }
        let Some(factor) = hessian.cholesky() else { break };
        let (step, enough) = (factor.solve(&gradient), loss(&weights) - 1e-9);
        let mut trials = (0..20).map(|halvings| weights - step * 0.5_f64.powi(halvings));
        let Some(better) = trials.find(|trial| loss(trial) < enough) else { break };
        weights = better;
    }
    weights.into()
}

#[cfg(test)]
mod tests {
    use mercer_gram::random::uniform;

    use super::*;

    #[test]
    fn many_calls_outweigh_the_prior() {
        let truth = [1.0, -2.0, 0.5, 0.0, 3.0, -1.0, 0.0, 1.0];
        let call = |call: usize| {
            let term = |at| if at == 0 { 1.0 } else { 2.0 * uniform(at as u64, call) - 1.0 };
            let evidence: Evidence = std::array::from_fn(term);
            let log_odds = evidence.iter().zip(truth).map(|(x, weight)| x * weight).sum();
            (evidence, uniform(9, call) < logistic(log_odds))
        };
        let weights = fit(&Vec::from_iter((0..20_000).map(call)));
        assert!(weights.iter().zip(truth).all(|(a, b)| (a - b).abs() < 0.12), "{weights:?}");
        assert_eq!(fit(&[]), PRIOR);
    }
}
