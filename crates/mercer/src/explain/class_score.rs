//! One class's score, as a sum over its own support vectors.

use std::borrow::Cow;

use mercer_gram::Expansion;
use mercer_gram::statistics::sort_down;
use mercer_seq::Sequences;

use super::term_scorer::TermScorer;
use crate::encode::Letters;
use crate::kernel::Fitted;
use crate::{Alphabet, Model, Result};

/// `Σᵢ βᵢ·K(supportᵢ, x) + bias`: the mean of the subproblems that are for or against a class.
pub(crate) struct ClassScore<'a> {
    pub model: &'a Model,
    pub fitted: &'a Fitted<Letters>,
    pub support: Sequences,
    /// The places of those among the model's support vectors.
    pub places: Vec<usize>,
    pub coefficients: Vec<f64>,
    pub bias: f64,
}

impl<'a> ClassScore<'a> {
    /// The subproblems that are for or against a class, each with its factor in the class's score.
    pub fn shares_of(model: &Model, class: usize) -> Vec<(usize, f64)> {
        let is_pair = model.multiclass().is_none();
        let sign = |problem| match model.rule.sides(problem) {
            (_, positive) if positive == class => Some((problem, 1.0)),
            (negative, _) if is_pair || negative == Some(class) => Some((problem, -1.0)),
            _ => None,
        };
        let signs: Vec<_> = (0..model.expansion.outputs().len()).filter_map(sign).collect();
        signs.iter().map(|&(problem, sign)| (problem, sign / signs.len() as f64)).collect()
    }

    pub fn new(model: &'a Model, class: usize) -> Result<Self> {
        let fitted = model.on_sequences()?;
        let outputs: Vec<_> = model.expansion.outputs().collect();
        let (mut sums, mut bias) = (vec![0.0; model.ids.len()], 0.0);
        for (problem, share) in Self::shares_of(model, class) {
            let output = outputs[problem];
            bias += share * output.bias;
            output.indices.iter().zip(output.coefficients).for_each(|(&i, b)| sums[i] += share * b);
        }
        let terms = sums.into_iter().enumerate().filter(|&(_, sum)| sum != 0.0);
        let (places, coefficients): (Vec<_>, _) = terms.unzip();
        let support = fitted.samples.select(&places)?;
        Ok(Self { model, fitted, support, places, coefficients, bias })
    }

    pub fn alphabet(&self) -> &'a Alphabet {
        &self.fitted.encoder.alphabet
    }

    /// The coefficients of a term that has this weight.
    pub fn coefficients_times(&self, weight: f64) -> Vec<f64> {
        self.coefficients.iter().map(|beta| weight * beta).collect()
    }

    /// The support vectors that speak for the class, from the largest coefficient down.
    pub fn heaviest(&self) -> impl Iterator<Item = &[u8]> {
        let mut own: Vec<_> =
            self.support.iter().zip(&self.coefficients).filter(|one| *one.1 > 0.0).collect();
        sort_down(&mut own, |one| *one.1);
        own.into_iter().map(|(sequence, _)| sequence)
    }

    /// What gives the sum of the terms whose places are `wanted`, without the bias.
    pub(super) fn scorer(&self, wanted: &dyn Fn(usize) -> bool) -> Result<TermScorer<'static>> {
        let mut expansion = Expansion::new(self.support.len());
        expansion.push(self.coefficients.iter().copied().enumerate(), 0.0)?;
        TermScorer::new(
            self.fitted,
            wanted,
            Cow::Owned(self.support.clone()),
            Cow::Owned(expansion),
        )
    }
}
