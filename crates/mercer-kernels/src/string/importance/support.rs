//! Support vectors as the words that they hold.

use std::borrow::Cow;

use mercer_gram::{Error, Result};

use crate::string::definition::Comparison;
use crate::string::simd::close::PAD;
use crate::string::words::{UNKNOWN, runs, strands};
use crate::string::{Sequences, StringKernel};

/// One strand of one sequence.
pub struct Strand {
    /// Its codes, between two stretches of [`PAD`] unknown letters.
    pub padded: Vec<u8>,
    /// How much the word at each position counts, which is zero where none starts.
    pub weights: Vec<f32>,
}

impl Strand {
    /// The first `count` strands of a sequence.
    pub fn all(comparison: &Comparison, codes: &[u8], count: usize) -> Vec<Self> {
        let length = comparison.length;
        let one = |(strand, own): (usize, Cow<'_, [u8]>)| {
            let mut weights = vec![0.0; (own.len() + 1).saturating_sub(length)];
            let mut given = comparison.word_weights(codes, strand).into_iter().flatten();
            for (start, run) in runs(&own, length) {
                let words = &mut weights[start..][..run.len() + 1 - length];
                words.fill_with(|| given.next().map_or(1.0, f32::from));
            }
            Self { padded: [&[UNKNOWN; PAD], &own[..], &[UNKNOWN; PAD]].concat(), weights }
        };
        strands(codes, count).enumerate().map(one).collect()
    }

    pub fn codes(&self) -> &[u8] {
        &self.padded[PAD..self.padded.len() - PAD]
    }

    /// The position and the weight of each word.
    pub fn words(&self) -> impl Iterator<Item = (usize, f64)> {
        self.weights
            .iter()
            .map(|&weight| f64::from(weight))
            .enumerate()
            .filter(|word| word.1 != 0.0)
    }
}

/// The strands of the support vectors.
pub struct Support {
    sequences: Vec<Vec<Strand>>,
    /// What each one's feature vector is multiplied by.
    scales: Vec<f64>,
}

impl Support {
    pub fn new(kernel: &StringKernel, support: &Sequences, coefficients: &[f64]) -> Result<Self> {
        if support.len() != coefficients.len() {
            let (sequences, given) = (support.len(), coefficients.len());
            return Err(Error::Shape(format!("{sequences} sequences have {given} coefficients")));
        }
        let (comparison, codes) = (&kernel.comparison, kernel.encode(support));
        let strands = |codes: &Vec<u8>| Strand::all(comparison, codes, comparison.right_strands);
        Ok(Self { sequences: codes.iter().map(strands).collect(), scales: kernel.scales(&codes)? })
    }

    /// Each strand, with what its words are multiplied by, given each sequence's coefficient.
    pub fn weighed<'a>(
        &'a self,
        coefficients: &'a [f64],
    ) -> impl Iterator<Item = (&'a Strand, f64)> {
        let values = coefficients.iter().zip(&self.scales).map(|(beta, scale)| beta * scale);
        let sequences = self.sequences.iter().zip(values);
        sequences.flat_map(|(strands, value)| strands.iter().map(move |strand| (strand, value)))
    }

    /// The number of letters of the first sequence.
    pub fn length(&self) -> Option<usize> {
        self.sequences.first().map(|strands| strands[0].codes().len())
    }

    /// The number of letters on all strands.
    pub fn letters(&self) -> usize {
        self.sequences.iter().flatten().map(|strand| strand.codes().len()).sum()
    }
}
