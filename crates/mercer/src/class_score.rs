//! One class's score, as a sum over its own support vectors.

use mercer_gram::{Expansion, Silent};
use mercer_kernels::string::{Alphabet, Sequences, StringKernel};
use mercer_kernels::{Folded, Kernel, Predictor};

use crate::space::{Basis, Letters, Space};
use crate::words::some_classes;
use crate::{Error, Model, Result};

/// The most bytes of folded tables.
const BUDGET: u64 = 512 << 20;

/// `Σᵢ βᵢ·K(supportᵢ, x) + bias`: the mean of the subproblems that are for or against a class.
pub(crate) struct ClassScore<'a> {
    pub space: &'a Space<Letters>,
    pub support: Sequences,
    pub coefficients: Vec<f64>,
    pub bias: f64,
    folded: Option<Box<dyn Folded<Sequences>>>,
}

impl Model {
    /// The kernel and the support vectors, if the model takes sequences.
    pub(crate) fn sequence_space(&self) -> Result<&Space<Letters>> {
        match &self.basis {
            Basis::Sequences(space) => Ok(space),
            _ => Err(Error::usage(format!(
                "this takes a model of sequences, not of {}",
                self.kind()
            ))),
        }
    }

    /// The class of that name; or else the one whose score `predict` gives, if it is always the same.
    pub(crate) fn class_or_only(&self, name: Option<&str>) -> Result<usize> {
        match name {
            Some(name) => self.find_class(name),
            None if self.expansion.outputs().len() == 1 => Ok(self.classes.len() - 1),
            None => Err(Error::usage(format!(
                "the model has a score for each class; choose one of {} with --class",
                some_classes(&self.classes)
            ))),
        }
    }

    /// The subproblems that are for or against a class, each with its factor in the class's score.
    fn shares_of(&self, class: usize) -> Vec<(usize, f64)> {
        let is_pair = self.multiclass().is_none();
        let sign = |problem| match self.rule.sides(problem) {
            (_, positive) if positive == class => Some((problem, 1.0)),
            (negative, _) if is_pair || negative == Some(class) => Some((problem, -1.0)),
            _ => None,
        };
        let signs: Vec<_> = (0..self.expansion.outputs().len()).filter_map(sign).collect();
        signs.iter().map(|&(problem, sign)| (problem, sign / signs.len() as f64)).collect()
    }

    pub(crate) fn class_score(&self, class: usize) -> Result<ClassScore<'_>> {
        let space = self.sequence_space()?;
        let outputs: Vec<_> = self.expansion.outputs().collect();
        let (mut sums, mut bias) = (vec![0.0; self.ids.len()], 0.0);
        for (problem, share) in self.shares_of(class) {
            let output = outputs[problem];
            bias += share * output.bias;
            output.indices.iter().zip(output.coefficients).for_each(|(&i, b)| sums[i] += share * b);
        }
        let terms = sums.into_iter().enumerate().filter(|&(_, sum)| sum != 0.0);
        let (places, coefficients): (Vec<_>, _) = terms.unzip();
        let support = space.samples.select(&places)?;
        Ok(ClassScore { space, support, coefficients, bias, folded: None })
    }
}

impl<'a> ClassScore<'a> {
    pub fn alphabet(&self) -> &'a Alphabet {
        &self.space.encoder.alphabet
    }

    /// The support vectors that speak for the class, from the largest coefficient down.
    pub fn heaviest(&self) -> impl Iterator<Item = &[u8]> {
        let mut own: Vec<_> =
            self.support.iter().zip(&self.coefficients).filter(|one| *one.1 > 0.0).collect();
        own.sort_by(|a, b| b.1.total_cmp(a.1));
        own.into_iter().map(|(sequence, _)| sequence)
    }

    /// Each term of the kernel with its weight, if all compare words.
    pub fn word_terms(&self) -> Option<Vec<(f64, StringKernel)>> {
        Some(self.space.built.spec.word_terms(self.alphabet()).ok()?.1)
    }

    /// Puts tables in place of the support vectors, where the kernel has them.
    pub fn folded(mut self) -> Result<Self> {
        self.folded = self.space.built.kernel.fold(&self.support, &self.expansion()?, BUDGET)?;
        Ok(self)
    }

    pub fn is_folded(&self) -> bool {
        self.folded.is_some()
    }

    /// How many letters to score at once, so that it takes well under a second.
    pub fn batch(&self) -> usize {
        let letters = self.support.total_letters().max(1);
        if self.is_folded() {
            1 << 20
        } else {
            ((1 << 33) / letters as u64).clamp(1 << 12, 1 << 20) as usize
        }
    }

    /// The score of each sequence, less the bias.
    pub fn sums(&self, x: &Sequences) -> Result<Vec<f64>> {
        let Some(folded) = &self.folded else {
            let (kernel, expansion) = (&self.space.built.kernel, self.expansion()?);
            let predictor = Predictor::with_budget(kernel, &self.support, &expansion, 0)?;
            return Ok(predictor.decision_values(x, &Silent)?);
        };
        let mut sums = vec![0.0; x.len()];
        folded.sums(x, &Silent, &mut sums)?;
        Ok(sums)
    }

    fn expansion(&self) -> Result<Expansion> {
        let mut expansion = Expansion::new(self.support.len());
        expansion.push(self.coefficients.iter().copied().enumerate(), 0.0)?;
        Ok(expansion)
    }
}
