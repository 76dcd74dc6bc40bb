//! The self-kernel of a long sequence, from the pairs of its words that nearly share a half.
//!
//! Two words within `r` of each other have first halves within `⌊r/2⌋`, or last halves, or both. The
//! last halves are the first ones on the other strand. So each strand is searched by first halves
//! alone, and a pair counts double unless the other strand's search finds it too.

use fearless_simd::Level;

use super::LENGTHS;
use crate::simd::dispatch;
use crate::string::comparison::Comparison;
use crate::string::counting::{chance_within, words_within};
use crate::string::routes::direct::{has_groups, weigh};
use crate::string::simd::planes::{Planes, SLACK};
use crate::string::simd::tally::Counts;
use crate::string::words::runs;

/// The nanoseconds for a pair of words that are compared.
const PAIR: f64 = 0.06;

/// The high bits of a word's letters, and their low bits.
type Word = [u16; 2];

/// The nanoseconds for a sequence, for each of its letters, and for each pair of them. `None` if this
/// does not suit the kernel.
pub fn cost(comparison: &Comparison) -> Option<[f64; 3]> {
    if !has_groups(comparison) || !LENGTHS.contains(&comparison.length) {
        return None;
    }
    let (half, near) = (comparison.length / 2, comparison.profile().len().div_ceil(2));
    let buckets = 4_f64.powi(half as i32) * (5.0 + 6.0 * words_within(half, near));
    let partners = comparison.right_strands as f64 * chance_within(half, 0.3, near);
    Some([buckets, 16.0, PAIR * partners])
}

/// `None` if it would take more than so many nanoseconds, as when a repeat fills a few buckets.
pub fn self_kernel(comparison: &Comparison, codes: &[u8], patience: f64) -> Option<f64> {
    let (length, profile) = (comparison.length, comparison.profile());
    let [forward, reverse] = words(codes, length);
    let lists = match comparison.right_strands {
        1 => vec![forward, reverse],
        _ => vec![[forward, reverse].concat()],
    };
    let (mut counts, most) = (Counts::default(), patience / PAIR / lists.len() as f64);
    for words in &lists {
        let found = search(words, length, (profile.len() - 1) / 2, most as usize)?;
        counts.iter_mut().zip(found).for_each(|(count, more)| *count += more);
    }
    Some(weigh(&counts.map(|count| count / 2), profile))
}

/// The words of either strand.
fn words(codes: &[u8], length: usize) -> [Vec<Word>; 2] {
    let mut strands = [(); 2].map(|()| Vec::with_capacity(codes.len()));
    let whole = u16::MAX >> (16 - length);
    for (_, run) in runs(codes, length) {
        let (mut forward, mut reverse) = ([0; 2], [0; 2]);
        for (&code, seen) in run.iter().zip(1..) {
            for (plane, bit) in [code >> 1, code & 1].map(u16::from).into_iter().enumerate() {
                forward[plane] = (forward[plane] << 1 | bit) & whole;
                reverse[plane] = reverse[plane] >> 1 | (bit ^ 1) << (length - 1);
            }
            if seen >= length {
                strands[0].push(forward);
                strands[1].push(reverse);
            }
        }
    }
    strands
}

/// Counts the ordered pairs of words whose first halves differ in at most `near` places, which is 0
/// or 1. `None` if that takes more than `most` comparisons.
fn search(words: &[Word], length: usize, near: usize, mut most: usize) -> Option<Counts> {
    let (half, rest) = (length / 2, length.div_ceil(2));
    let key = |[high, low]: Word| usize::from(high >> rest << half | low >> rest);
    let (keys, last_half) = (1 << (2 * half), (1 << half) - 1);
    let mut starts = vec![0; keys + 1];
    words.iter().for_each(|&word| starts[key(word)] += 1);
    (0..keys).for_each(|key| starts[key + 1] += starts[key]);
    let (mut high, mut low) = (vec![0; words.len() + SLACK], vec![0; words.len() + SLACK]);
    for &word in words {
        let start = &mut starts[key(word)];
        *start -= 1;
        [high[*start], low[*start]] = word.map(|plane| (plane & !(!0 << rest)) as u8);
    }
    let bucket = |key: usize| starts[key]..starts[key + 1];
    let is_near = |flip: &usize| ((flip | flip >> half) & last_half).count_ones() as usize <= near;
    let flips = Vec::from_iter((1..keys).filter(is_near));
    dispatch!(Level::new(), simd => {
        let mut partners = Planes::new(simd, words.len());
        for key in (0..keys).filter(|&key| !bucket(key).is_empty()) {
            partners.extend([&high, &low], bucket(key), false);
            // Two buckets meet once.
            for other in flips.iter().map(|flip| key ^ flip).filter(|&other| other > key) {
                partners.extend([&high, &low], bucket(other), true);
            }
            most = most.checked_sub(partners.size() * bucket(key).len())?;
            partners.meet([&high[bucket(key)], &low[bucket(key)]], (last_half as u8, near as u8));
        }
        Some(partners.counts())
    })
}
