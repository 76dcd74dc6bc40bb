//! The close pairs among each sequence's own words, for 512 sequences of four letters at once.
//!
//! Each sequence has one bit of a vector, so all walk the diagonals of their tables of pairs
//! together. As in [`sliced`](super::sliced), the mismatches are a binary counter with one vector
//! for each digit. So are the counts of pairs, and nothing branches on the letters: repeats, where
//! close pairs are common, cost no more than other sequences.

use bytemuck::{bytes_of, bytes_of_mut};
use fearless_simd::{Level, prelude::*, u64x8};

use super::sliced::{Bits, advance};
use crate::simd::dispatch;

/// The most sequences in a group.
pub const GROUP: usize = 512;
/// Pairs are counted at the distances below this.
pub const DISTANCES: usize = 4;
/// The longest words, whose mismatches fill four digits.
pub const LONGEST: usize = 15;
/// How many steps are added up together.
const WAITING: usize = 64;

/// One position of every sequence.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The two bits of the letter.
    letter: [Bits; 2],
    /// Whether a word starts here.
    start: Bits,
}

/// For each sequence, how many ordered pairs of its words lie at each distance. With `both_strands`,
/// a pair's second word may also be from the reverse complement.
pub fn count_own_pairs(
    level: Level,
    group: &[&[u8]],
    length: usize,
    both_strands: bool,
) -> Vec<[u64; DISTANCES]> {
    assert!(group.len() <= GROUP && (1..=LONGEST).contains(&length));
    let forward = transpose(group, length);
    let words = (forward.len() + 1).saturating_sub(length);
    let complement = |at: usize| Place {
        letter: forward[forward.len() - 1 - at].letter.map(|bits| Bits(bits.0.map(|own| !own))),
        start: words.checked_sub(at + 1).map_or(Bits::default(), |word| forward[word].start),
    };
    let reverse = Vec::from_iter((0..forward.len()).filter(|_| both_strands).map(complement));

    // Both tables are symmetric. The pairs on the line of symmetry count once, and those on one
    // side of it twice.
    let (x, y) = (&forward[..], &reverse[..]);
    let mut once = Vec::from_iter((words > 0).then_some((x, x, words)));
    let mut twice = Vec::from_iter((1..words).map(|at| (x, &x[at..], words - at)));
    if both_strands {
        once.extend((0..words).map(|at| (&x[at..], &y[words - 1 - at..], 1)));
        twice.extend((0..words).map(|at| (&x[at..], y, (words - at) / 2)));
        twice.extend((1..words).map(|at| (x, &y[at..], (words - at) / 2)));
    }
    let mut digits =
        vec![[Bits::default(); DISTANCES]; (2 * words * words + 2).ilog2() as usize + 1];
    for (lowest, diagonals) in [once, twice].iter().enumerate() {
        dispatch!(level, simd => walk(simd, diagonals, length, &mut digits[lowest..]));
    }

    let count = |sequence: usize, distance: usize| {
        let bit = |bits: &Bits| u64::from(bytes_of(&bits.0)[sequence / 8] >> (sequence % 8) & 1);
        digits.iter().rev().fold(0, |count, digit| 2 * count + bit(&digit[distance]))
    };
    (0..group.len()).map(|own| std::array::from_fn(|distance| count(own, distance))).collect()
}

fn transpose(group: &[&[u8]], length: usize) -> Vec<Place> {
    let longest = group.iter().map(|codes| codes.len()).max().unwrap_or(0);
    let mut places = vec![Place::default(); longest];
    let [mut low, mut high, mut known] = [(); 3].map(|()| vec![0_u8; longest]);
    for (byte, eight) in group.chunks(8).enumerate() {
        for (bit, codes) in eight.iter().enumerate() {
            for (((low, high), known), &code) in
                low.iter_mut().zip(&mut high).zip(&mut known).zip(*codes)
            {
                *low |= (code & 1) << bit;
                *high |= (code >> 1 & 1) << bit;
                *known |= u8::from(code < 4) << bit;
            }
        }
        for (at, Place { letter: [first, second], start }) in places.iter_mut().enumerate() {
            for (bits, bytes) in [(first, &mut low), (second, &mut high), (start, &mut known)] {
                bytes_of_mut(&mut bits.0)[byte] = std::mem::take(&mut bytes[at]);
            }
        }
    }
    // So far `start` says whether the letter is known. A word needs all of its own to be.
    for at in 0..longest {
        let both = |all: [u64; 8], own: &Place| std::array::from_fn(|k| all[k] & own.start.0[k]);
        let word = places.get(at..at + length);
        places[at].start.0 = word.map_or([0; 8], |word| word.iter().fold([u64::MAX; 8], both));
    }
    places
}

/// Adds the pairs along each diagonal: the places of its first two words, and how many pairs it has.
#[inline(always)]
fn walk<S: Simd>(
    simd: S,
    diagonals: &[(&[Place], &[Place], usize)],
    length: usize,
    digits: &mut [[Bits; DISTANCES]],
) {
    let nothing = u64x8::splat(simd, 0);
    // The spare slot pads an odd number of waiting steps with zeros.
    let (mut waiting, mut count) = ([[nothing; DISTANCES]; WAITING + 1], 0);
    for &(x, y, steps) in diagonals {
        let (mut counter, mut left) = ([nothing; 4], nothing);
        for (a, b) in x[..length - 1].iter().zip(y) {
            advance(&mut counter, differ(simd, a, b), nothing);
        }
        let entering = x[length - 1..][..steps].iter().zip(&y[length - 1..]);
        for ((a, b), (first_a, first_b)) in entering.zip(x.iter().zip(y)) {
            advance(&mut counter, differ(simd, a, b), left);
            left = differ(simd, first_a, first_b);
            let [ones, twos, fours, eights] = counter;
            let close = load(simd, &first_a.start) & load(simd, &first_b.start) & !(fours | eights);
            let (near, far) = (close & !twos, close & twos);
            waiting[count % WAITING] = [near & !ones, near & ones, far & !ones, far & ones];
            count += 1;
            if count == WAITING {
                add_up(simd, &mut waiting, std::mem::take(&mut count), digits);
            }
        }
    }
    add_up(simd, &mut waiting, count, digits);
}

/// Adds the first `count` of `waiting` to the counters. Two at a time go into a digit, and leave one
/// carry for the next.
#[inline(always)]
fn add_up<S: Simd>(
    simd: S,
    waiting: &mut [[u64x8<S>; DISTANCES]; WAITING + 1],
    mut count: usize,
    digits: &mut [[Bits; DISTANCES]],
) {
    let nothing = [u64x8::splat(simd, 0); DISTANCES];
    for digit in digits {
        let mut sums = nothing;
        sums.iter_mut().zip(&*digit).for_each(|(sum, bits)| *sum = load(simd, bits));
        waiting[count] = nothing;
        count = count.div_ceil(2).min(WAITING / 2);
        for pair in 0..count {
            for (distance, sum) in sums.iter_mut().enumerate() {
                let (a, b) = (waiting[2 * pair][distance], waiting[2 * pair + 1][distance]);
                (*sum, waiting[pair][distance]) = (*sum ^ a ^ b, a & b | *sum & (a ^ b));
            }
        }
        sums.iter().zip(digit).for_each(|(sum, bits)| sum.store_array(&mut bits.0));
    }
}

#[inline(always)]
fn differ<S: Simd>(simd: S, a: &Place, b: &Place) -> u64x8<S> {
    let ([a_low, a_high], [b_low, b_high]) = (&a.letter, &b.letter);
    (load(simd, a_low) ^ load(simd, b_low)) | (load(simd, a_high) ^ load(simd, b_high))
}

#[inline(always)]
fn load<S: Simd>(simd: S, bits: &Bits) -> u64x8<S> {
    u64x8::load_array_ref(simd, &bits.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};
    use crate::string::words::{UNKNOWN, strands};

    #[test]
    fn every_level_counts_like_a_double_loop() {
        let code = |own: u8| if own == 40 { UNKNOWN } else { own % 4 };
        let mut all: Vec<Vec<u8>> =
            (3..GROUP).map(|n| noise(n % 61, 41).map(code).collect()).collect();
        all.extend([vec![0; 60], [0, 3].repeat(30), [1, 1, 2].repeat(20)]);
        let cases =
            [(1, true, 9), (2, false, 1), (6, false, GROUP), (11, true, GROUP), (15, true, 13)];
        for (length, both_strands, size) in cases {
            let expected = |x: &&[u8]| {
                let mut counts = [0; LONGEST + 1];
                for y in strands(x, 1 + usize::from(both_strands)) {
                    let words = |z| <[u8]>::windows(z, length).filter(|u| !u.contains(&UNKNOWN));
                    for (u, v) in words(x).flat_map(|u| words(&y).map(move |v| (u, v))) {
                        counts[u.iter().zip(v).filter(|(a, b)| a != b).count()] += 1;
                    }
                }
                *counts.first_chunk().unwrap()
            };
            let group = Vec::from_iter(all[..size].iter().map(Vec::as_slice));
            let expected: Vec<[u64; DISTANCES]> = group.iter().map(expected).collect();
            for level in levels() {
                let found = count_own_pairs(level, &group, length, both_strands);
                assert_eq!(found, expected, "length {length} at {level:?}");
            }
        }
    }
}
