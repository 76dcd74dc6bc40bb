//! Sequences that were cut from overlapping places.

use std::collections::HashMap;

use mercer_seq::{Alphabet, Sequences, UNKNOWN, reverse_codes};
use rayon::prelude::*;

/// Only so many letters of an overlap are compared, which bounds the time on long repeats.
const COMPARED: usize = 4096;
/// The letters of DNA, RNA or proteins.
pub(crate) struct Coder {
    codes: [u8; 256],
    bits: usize,
    /// The fewest letters of an overlap. Unrelated sequences hardly ever agree on so many.
    shortest: usize,
    /// For each strand, whether it is the reverse complement.
    strands: &'static [bool],
}

impl Coder {
    pub fn of(all: &Sequences) -> Option<Self> {
        let alphabet = Alphabet::detect(all)?;
        let codes = alphabet.codes();
        Some(match alphabet.is_nucleic() {
            true => Self { codes, bits: 2, shortest: 24, strands: &[false, true] },
            false => Self { codes, bits: 5, shortest: 12, strands: &[false] },
        })
    }

    /// The pairs that overlap: on either strand, one begins within the other and they agree until
    /// one ends. Other letters at their ends, such as N, do not count.
    pub fn overlaps(&self, all: &Sequences) -> Vec<(usize, usize)> {
        let all = Vec::from_iter(all.iter().map(|sequence| self.trimmed(sequence)));
        let starts = Starts::new(self, &all);
        let partners = |(record, sequence): (usize, &&[u8])| {
            let mut found = Vec::new();
            for &reversed in self.strands {
                let own = self.strand(sequence, reversed, usize::MAX);
                for (at, word) in self.words(&own) {
                    if let Some((other, reversed)) = starts.find(word)
                        && other != record
                        && found.last() != Some(&(record, other))
                        && (own[at..].iter().zip(self.strand(all[other], reversed, COMPARED)))
                            .all(|(&a, b)| a == b)
                    {
                        found.push((record, other));
                    }
                }
            }
            found
        };
        all.par_iter().enumerate().flat_map_iter(partners).collect()
    }

    /// The least of a sequence's strands, as codes.
    pub fn least_strand(&self, sequence: &[u8]) -> Vec<u8> {
        let strands = self.strands.iter().map(|&own| self.strand(sequence, own, usize::MAX));
        strands.min().unwrap_or_default()
    }

    fn trimmed<'a>(&self, sequence: &'a [u8]) -> &'a [u8] {
        let is_known = |letter: &u8| self.codes[usize::from(*letter)] != UNKNOWN;
        let ends = sequence.iter().position(is_known).zip(sequence.iter().rposition(is_known));
        ends.map_or(&[], |(first, last)| &sequence[first..=last])
    }

    /// The codes of the first `most` letters of a strand.
    fn strand(&self, sequence: &[u8], reversed: bool, most: usize) -> Vec<u8> {
        let codes = sequence.iter().map(|&letter| self.codes[usize::from(letter)]);
        match reversed {
            false => codes.take(most).collect(),
            true => reverse_codes(codes).take(most).collect(),
        }
    }

    /// The start and the code of each word that holds only letters of the alphabet.
    fn words(&self, strand: &[u8]) -> impl Iterator<Item = (usize, u64)> {
        let Self { bits, shortest, .. } = *self;
        let (mut word, mut run, mask) = (0_u64, 0, (1 << (bits * shortest)) - 1);
        strand.iter().enumerate().filter_map(move |(at, &code)| {
            (word, run) =
                (word << bits | u64::from(code), if code == UNKNOWN { 0 } else { run + 1 });
            // Another letter spoils the bits before it, and those have left the word by now.
            (run >= shortest).then(|| (at + 1 - shortest, word & mask))
        })
    }
}

/// The first word of each strand of each sequence.
struct Starts {
    /// The first sequence that begins so, and whether on its reverse strand.
    owners: HashMap<u64, (usize, bool)>,
    /// By a hash, whether any does. It spares nearly all look-ups.
    filter: Vec<bool>,
}

impl Starts {
    fn new(letters: &Coder, all: &[&[u8]]) -> Self {
        let filter = vec![false; (32 * all.len()).next_power_of_two()];
        let mut starts = Self { owners: HashMap::new(), filter };
        for (record, sequence) in all.iter().enumerate() {
            for &reversed in letters.strands {
                let start = letters.strand(sequence, reversed, letters.shortest);
                if let Some((_, word)) = letters.words(&start).next() {
                    starts.owners.entry(word).or_insert((record, reversed));
                    let slot = starts.slot(word);
                    starts.filter[slot] = true;
                }
            }
        }
        starts
    }

    fn slot(&self, word: u64) -> usize {
        (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.filter.len() - 1)
    }

    fn find(&self, word: u64) -> Option<(usize, bool)> {
        self.filter[self.slot(word)].then(|| self.owners.get(&word).copied())?
    }
}
