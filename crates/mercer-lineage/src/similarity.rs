//! How alike a read is to each reference.

use std::fmt;
use std::ops::RangeInclusive;

use mercer_gram::{Event, Monitor, Result};
use mercer_kernels::Kernel;
use mercer_seq::Sequences;
use rayon::prelude::*;

use crate::word_index::{LONGEST_WORD, Scratch, WordIndex};

/// The most kernel values that are worked on between two reports of progress.
const CHUNK_ENTRIES: usize = 1 << 23;

/// A normalised kernel, and what else is known of it.
#[derive(Clone, Copy)]
#[must_use]
pub struct Similarity<'a> {
    kernel: &'a dyn Kernel<Sequences>,
    word: Option<usize>,
    pub(crate) has_fragments: bool,
}

impl<'a> Similarity<'a> {
    /// Compares whole sequences by this kernel.
    pub fn new(kernel: &'a dyn Kernel<Sequences>) -> Self {
        Self { kernel, word: None, has_fragments: false }
    }

    /// Says that the kernel counts words of DNA or RNA wherever they stand, so that a read may be a
    /// fragment of a reference.
    pub fn of_fragments(self) -> Self {
        Self { has_fragments: true, ..self }
    }

    /// Says that it is the spectrum kernel on `k` bases and both strands, which has a quicker way.
    pub fn of_spectrum(self, k: usize) -> Self {
        Self { word: (1..=LONGEST_WORD).contains(&k).then_some(k), ..self.of_fragments() }
    }
}

impl fmt::Debug for Similarity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Similarity").field("word", &self.word).finish_non_exhaustive()
    }
}

/// The letters of a sequence that tell something of it, which gaps and N do not.
pub(crate) fn length(sequence: &[u8]) -> usize {
    sequence.iter().filter(|letter| !matches!(letter, b'-' | b'.' | b'N' | b'n')).count()
}

/// References that are ready to be compared with reads.
pub(crate) struct References<'a> {
    similarity: Similarity<'a>,
    sequences: &'a Sequences,
    index: Option<WordIndex>,
    /// The root of each one's length.
    roots: Vec<f32>,
    /// The lengths of the middle nine tenths of them.
    pub usual: RangeInclusive<usize>,
    pub median: usize,
}

impl<'a> References<'a> {
    pub fn new(sequences: &'a Sequences, similarity: Similarity<'a>) -> Result<Self> {
        let index = similarity.word.map(|k| WordIndex::new(sequences, k)).transpose()?;
        let mut lengths = Vec::from_iter(sequences.iter().map(length));
        let roots = lengths.iter().map(|&length| (length as f32).sqrt()).collect();
        lengths.sort_unstable();
        let (tail, median) = (lengths.len() / 20, lengths[lengths.len() / 2]);
        let usual = lengths[tail]..=lengths[lengths.len() - 1 - tail];
        Ok(Self { similarity, sequences, index, roots, usual, median })
    }

    /// What `visit` makes of each read's place and its kernel value with each reference.
    pub fn map_rows<T: Send>(
        &self,
        reads: &Sequences,
        monitor: &dyn Monitor,
        visit: impl Fn(usize, &mut [f32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let cross = || self.similarity.kernel.cross(reads, self.sequences, monitor);
        let cross = (self.index.is_none() && !reads.is_empty()).then(cross).transpose()?;
        let (width, mut block, mut all) = (self.sequences.len(), Vec::new(), Vec::new());
        let height = (CHUNK_ENTRIES / width).max(1);
        for first in (0..reads.len()).step_by(height) {
            monitor.report(Event::progress("comparing", first as f64 / reads.len() as f64))?;
            let rows = first..reads.len().min(first + height);
            if let Some(cross) = &cross {
                block.resize(rows.len() * width, 0.0);
                cross.rows(rows.clone(), &mut block)?;
            }
            let buffers = || (Scratch::default(), vec![0.0; width]);
            all.par_extend(rows.into_par_iter().map_init(buffers, |(scratch, row), read| {
                match &self.index {
                    Some(index) => index.row(&reads[read], scratch, row),
                    None => {
                        let entries = row.iter_mut().zip(&block[(read - first) * width..]);
                        entries.for_each(|(entry, &value)| *entry = value as f32);
                    }
                }
                visit(read, row)
            }));
        }
        Ok(all)
    }

    /// Makes up for a read's unusual length. A fragment that is a share s of its gene has a cosine of
    /// only √s with it. Without that factor, the cosine is the share of its words that the gene holds.
    pub fn allow_for_length(&self, length: usize, row: &mut [f32]) {
        if !self.similarity.has_fragments || self.usual.contains(&length) || length == 0 {
            return;
        }
        let root = (length as f32).sqrt();
        if length < *self.usual.start() {
            let entries = row.iter_mut().zip(&self.roots);
            entries.for_each(|(entry, own)| *entry *= (own / root).max(1.0));
        } else {
            let entries = row.iter_mut().zip(&self.roots);
            let least = (*self.usual.end().max(&1) as f32).sqrt();
            entries.for_each(|(entry, own)| *entry *= (root / own.max(least)).max(1.0));
        }
    }
}
