//! Words in buckets by one of their halves, and the search of the buckets near a word's own.

use std::ops::Range;

use fearless_simd::{Level, Simd};

use crate::simd::dispatch;
use crate::string::centre::PositionWeights;
use crate::string::comparison::Comparison;
use crate::string::simd::ahead::fetch;
use crate::string::simd::sift::{SLACK, sift};
use crate::string::simd::walsh::digits;
use crate::string::words::{for_each_number, strands};

/// How many buckets ahead the entries are fetched.
const AHEAD: usize = 4;
/// The close words that are collected before they are added up.
const WAITING: usize = 2048;

/// One of the two ways to cut a word into the key of its bucket, and the rest.
#[derive(Clone, Copy)]
pub struct Cut {
    pub key_letters: usize,
    pub rest_letters: usize,
    is_first: bool,
    radius: usize,
}

impl Cut {
    /// Exact matches need only the first.
    pub fn all(length: usize, radius: usize) -> impl ExactSizeIterator<Item = Self> {
        let (long, short) = (length.div_ceil(2), length / 2);
        let first = Self { key_letters: long, rest_letters: short, is_first: true, radius };
        let second = Self { key_letters: short, rest_letters: long, is_first: false, radius };
        [first, second].into_iter().take(1 + radius.min(1))
    }

    pub fn split(self, word: usize) -> (usize, u32) {
        let (key, rest) = match self.is_first {
            true => (word >> (2 * self.rest_letters), word & mask(self.rest_letters)),
            false => (word & mask(self.key_letters), word >> (2 * self.key_letters)),
        };
        (key, rest as u32)
    }

    pub fn join(self, key: usize, rest: usize) -> usize {
        match self.is_first {
            true => key << (2 * self.rest_letters) | rest,
            false => rest << (2 * self.key_letters) | key,
        }
    }

    /// The distances of the keys that are searched, and the least distance of the rests. With these,
    /// just one of the cuts finds each close word.
    pub fn reach(self) -> (Range<usize>, usize) {
        let near = self.radius / 2 + 1;
        if self.is_first { (0..near, 0) } else { (0..self.radius + 1 - near, near) }
    }
}

pub fn mask(letters: usize) -> usize {
    (1 << (2 * letters)) - 1
}

fn weight_bits(comparison: &Comparison) -> usize {
    if comparison.centre.is_some() { 8 } else { 0 }
}

/// As many sequences as an entry can number.
pub fn chunk_size(comparison: &Comparison) -> usize {
    1 << (32 - 2 * comparison.length.div_ceil(2) - weight_bits(comparison))
}

/// Visits each word on so many strands of a sequence, and its weight.
pub fn for_each_word(
    comparison: &Comparison,
    codes: &[u8],
    count: usize,
    mut visit: impl FnMut(usize, u8),
) {
    for (side, strand) in strands(codes, count).enumerate() {
        let weights = comparison.word_weights(codes, side);
        let mut weights = PositionWeights::new(&weights);
        for_each_number(&strand, comparison.length, 4, |_, word| visit(word, weights.one()));
    }
}

/// The words on all strands of a chunk of sequences, under one cut.
pub struct Buckets {
    pub cut: Cut,
    /// What turns a key into each of those that are searched for it.
    pub flips: Vec<usize>,
    starts: Vec<usize>,
    /// From its lowest bits up, each has the rest of a word, its weight less 1, and its sequence.
    entries: Vec<u32>,
    weight_bits: usize,
    largest: usize,
}

impl Buckets {
    pub fn new(comparison: &Comparison, sequences: &[Vec<u8>], cut: Cut) -> Self {
        let (strands, weight_bits) = (comparison.right_strands, weight_bits(comparison));
        let mut starts = vec![0; mask(cut.key_letters) + 2];
        for codes in sequences {
            for_each_word(comparison, codes, strands, |word, _| starts[cut.split(word).0 + 1] += 1);
        }
        let largest = starts.iter().copied().max().unwrap_or(0);
        (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let (mut entries, mut next) = (vec![0; starts[starts.len() - 1] + SLACK], starts.clone());
        for (codes, sequence) in sequences.iter().zip(0_u32..) {
            for_each_word(comparison, codes, strands, |word, weight| {
                let ((key, rest), tag) =
                    (cut.split(word), sequence << weight_bits | u32::from(weight - 1));
                entries[next[key]] = tag << (2 * cut.rest_letters) | rest;
                next[key] += 1;
            });
        }
        let flips = (0..=mask(cut.key_letters)).filter(|&own| cut.reach().0.contains(&digits(own)));
        Self { cut, flips: flips.collect(), starts, entries, weight_bits, largest }
    }

    /// Room for what is found of one word.
    pub fn room(&self) -> usize {
        WAITING + SLACK + self.largest
    }

    /// Sifts the bucket of the flip `at`, for a word's key and rest. With `as_distances`, the results
    /// hold those in place of the differences between the rests.
    #[inline(always)]
    pub fn sift<S: Simd>(
        &self,
        simd: S,
        (key, rest): (usize, u32),
        at: usize,
        as_distances: bool,
        out: &mut [u32],
    ) -> usize {
        let Self { cut, ref flips, ref starts, ref entries, .. } = *self;
        let later = starts[key ^ flips.get(at + AHEAD).unwrap_or(&0)];
        (0..16).for_each(|line| fetch(entries.as_ptr().wrapping_add(later + 16 * line)));
        let (start, end) = (starts[key ^ flips[at]], starts[(key ^ flips[at]) + 1]);
        let (word, more) = ((rest, mask(cut.rest_letters) as u32), digits(flips[at]) as u32);
        let distances = cut.reach().1 as u32..=cut.radius as u32 - more;
        sift(
            simd,
            (&entries[start..], end - start),
            word,
            (distances, as_distances.then_some(more)),
            out,
        )
    }

    /// The sequence and the weight of an entry.
    #[inline(always)]
    pub fn owner(&self, entry: u32) -> (usize, f64) {
        let tag = entry >> (2 * self.cut.rest_letters);
        ((tag >> self.weight_bits) as usize, f64::from(1 + (tag & ((1 << self.weight_bits) - 1))))
    }

    /// Adds to each sequence's entry of `row` what its words give with one, by their distances.
    pub fn add(&self, word: usize, terms: &[f64; 16], found: &mut [u32], row: &mut [f64]) {
        let (word, shift, mut count) = (self.cut.split(word), 2 * self.cut.rest_letters, 0);
        dispatch!(Level::new(), simd => for at in 0..self.flips.len() {
            count += self.sift(simd, word, at, true, &mut found[count..]);
            if count < WAITING && at + 1 < self.flips.len() {
                continue;
            }
            let found = found[..std::mem::take(&mut count)].iter();
            let found = found.map(|&entry| (entry, terms[entry as usize % 16]));
            if self.weight_bits == 0 {
                found.for_each(|(entry, term)| row[entry as usize >> shift] += term);
            } else {
                let found = found.map(|(entry, term)| (self.owner(entry), term));
                found.for_each(|((sequence, weight), term)| row[sequence] += weight * term);
            }
        });
    }
}
