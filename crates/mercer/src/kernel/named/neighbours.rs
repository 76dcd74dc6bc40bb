//! `neighbours`: the landmarks that a protein aligns with best.

use std::sync::Arc;

use mercer_kernels::string::{AlignmentKernel, KnownNeighbours, NeighbourKernel};
use mercer_seq::{Sequences, Substitution};

use super::alignment::Alignment;
use crate::kernel::{MatrixFile, NamedKernel, SequenceKernel, keys};
use crate::{Alphabet, Result};

keys!(Neighbours { k: usize, ..alignment: Alignment });

impl NamedKernel for Neighbours {
    fn usual_landmarks(&self) -> Option<usize> {
        Some(6000)
    }

    fn finds_neighbours(&self) -> bool {
        true
    }

    fn approximate(
        &mut self,
        alphabet: &Alphabet,
        landmarks: Arc<Sequences>,
        known: KnownNeighbours,
    ) -> Result<SequenceKernel> {
        let kernel = NeighbourKernel::new(self.alignment.fit(alphabet)?, self.k.or(96), landmarks)?;
        Ok(SequenceKernel::Other(Box::new(kernel.knowing(known))))
    }

    fn subject(&self) -> &'static str {
        self.alignment.subject()
    }

    fn aligner(&self, alphabet: &Alphabet) -> Option<AlignmentKernel> {
        self.alignment.aligner(alphabet)
    }

    fn matrix(&self) -> Option<&MatrixFile> {
        self.alignment.matrix()
    }

    fn set_matrix(&mut self, scores: Substitution) {
        self.alignment.set_matrix(scores);
    }
}
