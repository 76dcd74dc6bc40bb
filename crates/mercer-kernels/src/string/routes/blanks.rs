//! A Hamming profile as a weighted sum of exact-match kernels on words with positions blanked.
//!
//! It serves any alphabet and long words, as long as the ways to blank are few. Only the words that
//! occur are indexed.

use std::hash::Hash;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Weights;
use crate::string::counting::blank_weights;
use crate::string::definition::{Comparison, Similarity};
use crate::string::words::{Packing, strands};

/// The packing of a comparison that the plan has found fit for this route.
pub fn packing(comparison: &Comparison) -> Packing {
    Packing::new(comparison.letters, comparison.length).expect("the plan checks the word length")
}

/// Each way to blank that has a weight, as a mask, with that weight. Equal weights are neighbours.
fn masks(comparison: &Comparison) -> Vec<(u128, f64)> {
    let Similarity::Hamming(profile) = &comparison.similarity else {
        unreachable!("the plan takes this route only for Hamming profiles")
    };
    let packing = packing(comparison);
    let of_level = |(blanks, weight)| packing.blanks(blanks).into_iter().map(move |m| (m, weight));
    blank_weights(comparison.length, profile).into_iter().flat_map(of_level).collect()
}

/// Gives each different key a number, in order of appearance.
pub fn number<K: Hash + Eq>(numbers: &mut FxHashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

/// The words of a table, grouped by what one mask leaves of them.
pub struct Groups {
    pub weight: f64,
    /// Each word's group.
    pub of_word: Vec<u32>,
    pub count: usize,
}

/// Groups the packed `words` by each mask.
pub fn group(comparison: &Comparison, words: &[u128]) -> Vec<Groups> {
    fn by<K: Hash + Eq>(words: &[u128], key: impl Fn(u128) -> K) -> (Vec<u32>, usize) {
        let mut numbers = FxHashMap::with_capacity_and_hasher(words.len() / 2, Default::default());
        (words.iter().map(|&word| number(&mut numbers, key(word))).collect(), numbers.len())
    }
    let narrow = words.iter().all(|word| word >> 64 == 0);
    let groups = |(mask, weight): (u128, f64)| {
        let (of_word, count) = match mask {
            0 => ((0..words.len() as u32).collect(), words.len()),
            _ if narrow => by(words, |word| (word & !mask) as u64),
            _ => by(words, |word| word & !mask),
        };
        Groups { weight, of_word, count }
    };
    masks(comparison).into_par_iter().map(groups).collect()
}

/// Writes `W·from` to `to`: under each mask, every word gets the sum over its group.
pub fn apply(masks: &[Groups], from: &[f64], to: &mut [f64]) {
    const TASK: usize = 1 << 14;
    to.fill(0.0);
    // Each word takes the masks in order, however many are summed at once.
    for masks in masks.chunks(rayon::current_num_threads()) {
        let sum = |groups: &Groups| {
            let mut sums = vec![0.0; groups.count];
            groups.of_word.iter().zip(from).for_each(|(&group, x)| sums[group as usize] += x);
            sums
        };
        let sums: Vec<Vec<f64>> = masks.par_iter().map(sum).collect();
        to.par_chunks_mut(TASK).enumerate().for_each(|(task, to)| {
            for (groups, sums) in masks.iter().zip(&sums) {
                for (to, &group) in to.iter_mut().zip(&groups.of_word[task * TASK..]) {
                    *to += groups.weight * sums[group as usize];
                }
            }
        });
    }
}

/// `K(x,x)` by counting, in time linear in the length.
pub fn self_kernel(comparison: &Comparison, codes: &[u8]) -> f64 {
    let (mut words, mut forward) = (Vec::with_capacity(codes.len()), None);
    for strand in strands(codes, comparison.right_strands) {
        packing(comparison).for_each(&strand, |_, word| words.push(word));
        forward.get_or_insert(words.len());
    }
    let mut counts =
        FxHashMap::<u128, u64>::with_capacity_and_hasher(words.len(), Default::default());
    let mut under = |mask: u128| -> u64 {
        counts.clear();
        words.iter().for_each(|word| *counts.entry(word & !mask).or_default() += 1);
        words[..forward.unwrap_or(0)].iter().map(|word| counts[&(word & !mask)]).sum()
    };
    masks(comparison).into_iter().map(|(mask, weight)| weight * under(mask) as f64).sum()
}

/// For each mask, the weights of the blanked words that the support vectors hold.
pub struct Folded {
    packing: Packing,
    masks: Vec<FoldedMask>,
}

struct FoldedMask {
    mask: u128,
    numbers: FxHashMap<u128, u32>,
    /// For each blanked word, a weight for each output.
    weights: Vec<f64>,
}

impl Folded {
    pub fn new(
        comparison: &Comparison,
        support: &[Vec<u8>],
        coefficients: impl ExactSizeIterator<Item = Vec<f64>>,
    ) -> Self {
        let (packing, outputs) = (packing(comparison), coefficients.len());
        let mut terms = vec![Vec::new(); support.len()];
        for (output, values) in coefficients.enumerate() {
            let used = terms.iter_mut().zip(values).filter(|(_, value)| *value != 0.0);
            used.for_each(|(terms, value)| terms.push((output, value)));
        }
        let fold = |(mask, weight): (u128, f64)| {
            let (mut numbers, mut weights) = (FxHashMap::default(), Vec::new());
            for (codes, terms) in support.iter().zip(&terms) {
                for strand in strands(codes, comparison.right_strands) {
                    packing.for_each(&strand, |_, word| {
                        let first = number(&mut numbers, word & !mask) as usize * outputs;
                        weights.resize(numbers.len() * outputs, 0.0);
                        terms.iter().for_each(|(output, x)| weights[first + output] += weight * x);
                    });
                }
            }
            FoldedMask { mask, numbers, weights }
        };
        Self { packing, masks: masks(comparison).into_par_iter().map(fold).collect() }
    }
}

impl Weights for Folded {
    fn sums(&self, codes: &[u8], found: &mut Vec<u32>, out: &mut [f64]) {
        out.fill(0.0);
        for FoldedMask { mask, numbers, weights } in &self.masks {
            found.clear();
            self.packing.for_each(codes, |_, word| found.extend(numbers.get(&(word & !mask))));
            for &number in found.iter() {
                let weights = &weights[number as usize * out.len()..];
                out.iter_mut().zip(weights).for_each(|(out, weight)| *out += weight);
            }
        }
    }
}
