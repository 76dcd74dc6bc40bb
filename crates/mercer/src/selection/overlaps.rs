//! Sequences of DNA that were cut from overlapping places.

use std::collections::HashMap;

use mercer_kernels::string::Sequences;
use rayon::prelude::*;

/// The fewest bases of an overlap. Their code fills a `u64`.
const SHORTEST: usize = 32;
/// Only so many bases of an overlap are compared, which bounds the time on long repeats.
const COMPARED: usize = 4096;

/// The pairs that overlap: on either strand, one begins within the other and they agree until one
/// ends.
pub(super) fn pairs(all: &Sequences) -> Vec<(usize, usize)> {
    let all = Vec::from_iter(all.iter());
    let starts = Starts::new(&all);
    let partners = |(record, sequence): (usize, &&[u8])| {
        let mut found = Vec::new();
        for own in [false, true].map(|reversed| strand(sequence, reversed, usize::MAX)) {
            for (at, word) in words(&own) {
                if let Some((other, reversed)) = starts.find(word)
                    && other != record
                    && found.last() != Some(&(record, other))
                    && own[at..]
                        .iter()
                        .zip(strand(all[other], reversed, COMPARED))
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

/// The lesser of a sequence and its reverse complement, with one code for all other letters.
pub(super) fn lesser_strand(sequence: &[u8]) -> Vec<u8> {
    strand(sequence, false, usize::MAX).min(strand(sequence, true, usize::MAX))
}

/// The first word of each strand of each sequence.
struct Starts {
    /// The first sequence that begins so, and whether on its reverse strand.
    owners: HashMap<u64, (usize, bool)>,
    /// By a hash, whether any does. It spares nearly all look-ups.
    filter: Vec<bool>,
}

impl Starts {
    fn new(all: &[&[u8]]) -> Self {
        let filter = vec![false; (32 * all.len()).next_power_of_two()];
        let mut starts = Self { owners: HashMap::new(), filter };
        for (record, sequence) in all.iter().enumerate() {
            for reversed in [false, true] {
                if let Some((_, word)) = words(&strand(sequence, reversed, SHORTEST)).next() {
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

/// The first `most` bases of a strand, as 0 to 3, or 4 for any other letter.
fn strand(sequence: &[u8], reversed: bool, most: usize) -> Vec<u8> {
    const CODES: [u8; 256] = {
        let (mut codes, mut at) = ([4; 256], 0);
        while at < 10 {
            codes[b"ACGTUacgtu"[at] as usize] = [0, 1, 2, 3, 3][at % 5];
            at += 1;
        }
        codes
    };
    let codes = sequence.iter().map(|&letter| CODES[usize::from(letter)]);
    match reversed {
        false => codes.take(most).collect(),
        true => codes.rev().take(most).map(|code| if code < 4 { 3 - code } else { code }).collect(),
    }
}

/// The start and the code of each word that holds only bases.
fn words(strand: &[u8]) -> impl Iterator<Item = (usize, u64)> {
    let (mut word, mut run) = (0_u64, 0);
    strand.iter().enumerate().filter_map(move |(at, &code)| {
        (word, run) = (word << 2 | u64::from(code & 3), if code < 4 { run + 1 } else { 0 });
        (run >= SHORTEST).then(|| (at + 1 - SHORTEST, word))
    })
}
