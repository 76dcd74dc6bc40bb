//! How long the sequences are that a model expects.

use crate::Model;
use crate::kernel::Term;
use crate::space::Basis;

impl Model {
    /// The median length of the support vectors, if they are sequences.
    pub fn sequence_length(&self) -> Option<usize> {
        let Basis::Sequences(space) = &self.basis else { return None };
        let mut lengths: Vec<usize> = space.samples.iter().map(<[u8]>::len).collect();
        lengths.sort_unstable();
        lengths.get(lengths.len() / 2).copied()
    }

    /// Whether it compares sequences position by position, and so takes only those of
    /// [`sequence_length`](Self::sequence_length).
    pub fn is_positional(&self) -> bool {
        self.kernel().terms.iter().any(Term::is_aligned)
    }
}
