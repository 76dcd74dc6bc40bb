//! A fitted kernel, as a model of lineages compares reads with its references.

use mercer_kernels::string::Strands;
use mercer_lineage::Similarity;

use super::{Fitted, NamedKernel, SequenceKernel};
use crate::encode::Letters;

impl Fitted<Letters> {
    pub fn similarity(&self) -> Similarity<'_> {
        let similarity = Similarity::new(&*self.kernel);
        if !self.encoder.alphabet.is_nucleic()
            || self.spec.kernels().any(NamedKernel::is_positional)
        {
            return similarity;
        }
        match &self.spec.terms[..] {
            [only] if let Some(k) = only.kernel.plain_spectrum() => similarity.of_spectrum(k),
            _ if self.strands().is_some() => similarity.of_fragments(),
            _ => similarity,
        }
    }

    /// The strands that each term reads, if all count patterns of letters.
    pub fn strands(&self) -> Option<Vec<Strands>> {
        let strands = |(_, term)| match term {
            SequenceKernel::Words(own) => Some(own.strands()),
            SequenceKernel::Mapped(own) => Some(own.strands()),
            _ => None,
        };
        self.terms().ok()?.into_iter().map(strands).collect()
    }
}
