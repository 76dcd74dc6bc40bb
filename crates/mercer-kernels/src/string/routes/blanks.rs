//! A Hamming profile as a weighted sum of exact-match kernels on words with positions blanked.
//!
//! It serves any alphabet and long words, as long as the ways to blank are few. Only the words that
//! occur are indexed.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::parallel::tasks;
use crate::string::centre::PositionWeights;
use crate::string::comparison::Comparison;
use crate::string::counting::blank_weights;
use crate::string::words::{Packing, Weights, number, strands};

/// The packing of a comparison that the plan has found fit for this route.
pub(super) fn packing(comparison: &Comparison) -> Packing {
    Packing::new(comparison.letters, comparison.length).expect("the plan checks the word length")
}

/// Each way to blank that has a weight, as a mask, with that weight. The fewest blanks come first.
fn masks(comparison: &Comparison) -> Vec<(u128, f64)> {
    let packing = packing(comparison);
    let of_level = |(blanks, weight)| packing.blanks(blanks).into_iter().map(move |m| (m, weight));
    let levels = blank_weights(comparison.length, comparison.profile());
    levels.into_iter().rev().flat_map(of_level).collect()
}

/// The words of a table, grouped by what one mask leaves of them.
///
/// Where another mask blanks only some of the same positions, it is the parent, and its groups are
/// grouped instead of the words: there are fewer of them.
#[derive(Clone)]
pub struct Groups {
    pub weight: f64,
    pub count: usize,
    parent: Option<usize>,
    /// The group of each of the parent's groups, or of each word.
    of_member: Vec<u32>,
    children: Vec<usize>,
}

impl Groups {
    /// `count` groups with no parent, given the group of each word.
    pub fn new(weight: f64, count: usize, of_word: Vec<u32>) -> Self {
        Self { weight, count, parent: None, of_member: of_word, children: Vec::new() }
    }
}

/// Groups the packed `words` by each mask.
pub fn group(comparison: &Comparison, words: &[u128]) -> Vec<Groups> {
    let masks = masks(comparison);
    let mut done: Vec<(Groups, Vec<u128>)> = Vec::new();
    for level in masks.chunk_by(|a, b| a.0.count_ones() == b.0.count_ones()) {
        let is_last = done.len() + level.len() == masks.len();
        let one = |&(mask, weight): &(u128, f64)| {
            let parent =
                masks[..done.len()].iter().rposition(|&(own, _)| own != 0 && own & !mask == 0);
            let members = parent.map_or(words, |parent| &done[parent].1);
            let (of_member, count) = number_members(comparison, members, mask);
            let mut examples = vec![0; if is_last { 0 } else { count }];
            if !is_last {
                let pairs = of_member.iter().zip(members);
                pairs.for_each(|(&group, &word)| examples[group as usize] = word);
            }
            (Groups { weight, count, parent, of_member, children: Vec::new() }, examples)
        };
        let level = tasks(level).map(one);
        done.extend(level);
    }
    let mut all: Vec<Groups> = done.into_iter().map(|(groups, _)| groups).collect();
    for child in 0..all.len() {
        if let Some(parent) = all[child].parent {
            all[parent].children.push(child);
        }
    }
    all
}

/// Numbers what `mask` leaves of each word, and counts the different ones.
fn number_members(comparison: &Comparison, words: &[u128], mask: u128) -> (Vec<u32>, usize) {
    let (letters, packing) = (comparison.letters, packing(comparison));
    let kept: Vec<usize> = packing.offsets().filter(|&at| packing.code(mask, at) == 0).collect();
    let possible = (letters as f64).powi(kept.len() as i32);
    if mask == 0 {
        ((0..words.len() as u32).collect(), words.len())
    } else if possible <= 16.0 * words.len() as f64 {
        let key = |&word: &u128| {
            kept.iter().fold(0, |key, &at| key * letters as u32 + u32::from(packing.code(word, at)))
        };
        let mut keys: Vec<u32> = words.iter().map(key).collect();
        let (mut numbers, mut count) = (vec![0; possible as usize], 0);
        keys.iter().for_each(|&key| numbers[key as usize] = 1);
        numbers.iter_mut().for_each(|number| count += std::mem::replace(number, count));
        keys.iter_mut().for_each(|key| *key = numbers[*key as usize]);
        (keys, count as usize)
    } else {
        let mut numbers = FxHashMap::with_capacity_and_hasher(words.len(), Default::default());
        (words.iter().map(|word| number(&mut numbers, word & !mask)).collect(), numbers.len())
    }
}

/// Each word's group under one of `masks`.
pub fn of_words(masks: &[Groups], mask: usize) -> Cow<'_, [u32]> {
    let Groups { parent, of_member, .. } = &masks[mask];
    match parent {
        None => of_member.into(),
        Some(parent) => of_words(masks, *parent).iter().map(|&m| of_member[m as usize]).collect(),
    }
}

/// How many values [`apply`] scatters, and gathers again.
pub fn members(masks: &[Groups]) -> usize {
    masks.iter().map(|groups| groups.of_member.len()).sum()
}

/// Writes `W·from` to `to`: under each mask, every word gets the sum over its group.
pub fn apply(masks: &[Groups], from: &[f64], to: &mut [f64]) {
    let roots: Vec<usize> = (0..masks.len()).filter(|&mask| masks[mask].parent.is_none()).collect();
    to.fill(0.0);
    add_masks(masks, &roots, from, to);
}

/// Adds what the `chosen` masks and their descendants give each member.
fn add_masks(masks: &[Groups], chosen: &[usize], from: &[f64], to: &mut [f64]) {
    const TASK: usize = 1 << 14;
    let for_groups = |&mask: &usize| {
        let groups = &masks[mask];
        let mut sums = vec![0.0; groups.count];
        // Loads that run ahead of the stores do not have to wait for them.
        let ((eights, rest), values) = (groups.of_member.as_chunks::<8>(), from.as_chunks::<8>());
        for (&eight, &values) in eights.iter().zip(values.0) {
            eight.into_iter().zip(values).for_each(|(group, x)| sums[group as usize] += x);
        }
        rest.iter().zip(values.1).for_each(|(&group, x)| sums[group as usize] += x);
        if groups.children.is_empty() {
            return (groups.weight, sums);
        }
        let mut totals: Vec<f64> = sums.iter().map(|sum| groups.weight * sum).collect();
        add_masks(masks, &groups.children, &sums, &mut totals);
        (1.0, totals)
    };
    // Each member takes the masks in order, however many are summed at once.
    for chosen in chosen.chunks(rayon::current_num_threads()) {
        let results: Vec<(f64, Vec<f64>)> = tasks(chosen).map(for_groups);
        tasks(to.chunks_mut(TASK).enumerate()).for_each(|(task, to)| {
            for (&mask, (weight, sums)) in chosen.iter().zip(&results) {
                for (to, &group) in to.iter_mut().zip(&masks[mask].of_member[task * TASK..]) {
                    *to += weight * sums[group as usize];
                }
            }
        });
    }
}

/// `K(x,x)` by counting, in time linear in the length.
pub fn self_kernel(comparison: &Comparison, codes: &[u8]) -> f64 {
    let packing = packing(comparison);
    let reverse = strands(codes, comparison.right_strands).nth(1);
    let mut counts =
        FxHashMap::<u128, u64>::with_capacity_and_hasher(2 * codes.len(), Default::default());
    let weights = [0, 1].map(|strand| comparison.word_weights(codes, strand));
    let mut under = |mask: u128| {
        let (mut pairs, mut weights) = (0, weights.each_ref().map(PositionWeights::new));
        counts.clear();
        packing.for_each(codes, |_, word| {
            let count = counts.entry(word & !mask).or_default();
            let weight = u64::from(weights[0].one());
            pairs += (2 * *count + weight) * weight;
            *count += weight;
        });
        if let Some(reverse) = &reverse {
            packing.for_each(reverse, |_, word| {
                pairs += u64::from(weights[1].one()) * counts.get(&(word & !mask)).unwrap_or(&0);
            });
        }
        pairs as f64
    };
    masks(comparison).into_iter().map(|(mask, weight)| weight * under(mask)).sum()
}

/// For each mask, the weights of the blanked words that the support vectors hold.
pub struct BlankedWeights {
    comparison: Comparison,
    packing: Packing,
    masks: Vec<MaskWeights>,
}

struct MaskWeights {
    mask: u128,
    numbers: FxHashMap<u128, u32>,
    /// For each blanked word, a weight for each output.
    weights: Vec<f64>,
}

impl BlankedWeights {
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
        let weigh = |(mask, weight): (u128, f64)| {
            let (mut numbers, mut weights) = (FxHashMap::default(), Vec::new());
            for (codes, terms) in support.iter().zip(&terms) {
                for (side, strand) in strands(codes, comparison.right_strands).enumerate() {
                    let of_words = comparison.word_weights(codes, side);
                    let mut of_words = PositionWeights::new(&of_words);
                    packing.for_each(&strand, |_, word| {
                        let weight = weight * f64::from(of_words.one());
                        let first = number(&mut numbers, word & !mask) as usize * outputs;
                        weights.resize(numbers.len() * outputs, 0.0);
                        terms.iter().for_each(|(output, x)| weights[first + output] += weight * x);
                    });
                }
            }
            MaskWeights { mask, numbers, weights }
        };
        let masks = tasks(masks(comparison)).map(weigh);
        Self { comparison: comparison.clone(), packing, masks }
    }
}

impl Weights for BlankedWeights {
    fn sums(&self, codes: &[u8], found: &mut Vec<u32>, out: &mut [f64]) {
        out.fill(0.0);
        let of_words = self.comparison.word_weights(codes, 0);
        for MaskWeights { mask, numbers, weights } in &self.masks {
            found.clear();
            let mut of_words = PositionWeights::new(&of_words);
            self.packing.for_each(codes, |_, word| {
                let times = u32::from(of_words.one());
                if let Some(&number) = numbers.get(&(word & !mask)) {
                    found.extend([number, times]);
                }
            });
            for &[number, times] in found.as_chunks().0 {
                let (weights, times) = (&weights[number as usize * out.len()..], f64::from(times));
                out.iter_mut().zip(weights).for_each(|(out, weight)| *out += times * weight);
            }
        }
    }
}
