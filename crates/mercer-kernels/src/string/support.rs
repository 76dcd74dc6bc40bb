//! Support vectors as the words that they hold.

use mercer_gram::{Result, check_length};

use super::method::Method;
use super::simd::hamming::Strand;
use super::{Sequences, StringKernel};

/// The strands of the support vectors.
pub struct Support {
    sequences: Vec<Vec<Strand>>,
    /// What each one's feature vector is multiplied by.
    scales: Vec<f64>,
}

impl Support {
    pub fn new(kernel: &StringKernel, support: &Sequences, coefficients: &[f64]) -> Result<Self> {
        check_length("the list of coefficients", coefficients.len(), support.len())?;
        let (comparison, codes) = (&kernel.comparison, kernel.options.encode_all(support));
        let strands = |codes: &Vec<u8>| Strand::all(comparison, codes, comparison.right_strands);
        Ok(Self { sequences: codes.iter().map(strands).collect(), scales: kernel.scales(&codes)? })
    }

    /// The codes of each sequence.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.sequences.iter().map(|strands| strands[0].codes())
    }

    /// What each sequence's words are multiplied by, given its coefficient.
    pub fn factors(&self, coefficients: &[f64]) -> impl Iterator<Item = f64> {
        coefficients.iter().zip(&self.scales).map(|(beta, scale)| beta * scale)
    }

    /// Each strand, with what its words are multiplied by, given each sequence's coefficient.
    pub fn weighed(&self, coefficients: &[f64]) -> impl Iterator<Item = (&Strand, f64)> {
        let sequences = self.sequences.iter().zip(self.factors(coefficients));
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
