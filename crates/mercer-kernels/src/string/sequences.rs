//! A collection of sequences.

use std::ops::Index;

use mercer_gram::{Error, Result};
use rayon::prelude::*;

use crate::Samples;

/// Sequences as they were typed, end to end in one buffer. A kernel's alphabet gives them meaning.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequences {
    letters: Vec<u8>,
    ends: Vec<usize>,
}

impl Sequences {
    /// No sequences.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a sequence.
    pub fn push(&mut self, sequence: &[u8]) {
        self.letters.extend_from_slice(sequence);
        self.ends.push(self.letters.len());
    }

    /// Removes all the sequences and keeps the memory, for the next batch of a stream.
    pub fn clear(&mut self) {
        self.letters.clear();
        self.ends.clear();
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no sequences.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The sum of the sequences' lengths.
    pub fn total_letters(&self) -> usize {
        self.letters.len()
    }

    /// The sequence at `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        (index < self.len()).then(|| &self[index])
    }

    /// The sequences, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|i| &self[i])
    }

    /// A copy of the sequences at `indices`, such as a model's support vectors.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        let missing = |i| Error::Shape(format!("no sequence {i} among {}", self.len()));
        indices.iter().map(|&i| self.get(i).ok_or_else(|| missing(i))).collect()
    }

    pub(super) fn par_iter(&self) -> impl IndexedParallelIterator<Item = &[u8]> {
        (0..self.len()).into_par_iter().map(|i| &self[i])
    }

    /// How often each byte occurs.
    pub(super) fn histogram(&self) -> [u64; 256] {
        let count = |letters: &[u8]| {
            let mut counts = [0; 256];
            letters.iter().for_each(|&letter| counts[usize::from(letter)] += 1);
            counts
        };
        let add = |a: [u64; 256], b: [u64; 256]| std::array::from_fn(|i| a[i] + b[i]);
        self.letters.par_chunks(1 << 18).map(count).reduce(|| [0; 256], add)
    }
}

impl Index<usize> for Sequences {
    type Output = [u8];

    fn index(&self, index: usize) -> &[u8] {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.letters[start..self.ends[index]]
    }
}

impl<T: AsRef<[u8]>> Extend<T> for Sequences {
    fn extend<I: IntoIterator<Item = T>>(&mut self, sequences: I) {
        sequences.into_iter().for_each(|sequence| self.push(sequence.as_ref()));
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Sequences {
    fn from_iter<I: IntoIterator<Item = T>>(sequences: I) -> Self {
        let mut all = Self::new();
        all.extend(sequences);
        all
    }
}

impl Samples for Sequences {
    fn count(&self) -> usize {
        self.len()
    }
}
