//! The spectrum and mismatch kernels over a large alphabet.
//!
//! A *word* is a run of `k` symbols. As for sequences, the kernel is a weighted sum of exact matches
//! of words with some places blanked. But these words fit in no integer, so a [`Dictionary`] numbers
//! them; products and rows then come from the same table and postings.

mod dictionary;
mod features;
mod folded;
mod gram;

use mercer_gram::{Error, Monitor, Result, WarningKind};
use rayon::prelude::*;

pub use features::Features;
pub use folded::FoldedWords;
pub use gram::WordGram;

use super::Symbols;
use crate::kernel::warn;
use crate::string::counting::{binomial, blank_weights};
use crate::string::definition::Comparison;
use crate::string::routes::table::Bag;
use dictionary::Dictionary;

/// The most ways to blank a word.
const MAX_MASKS: f64 = 2048.0;
/// The most pairs of a different word and a way to blank it, at 4 bytes each.
const MAX_MASKED: usize = 1 << 28;
/// The most symbols in the different words, at 4 bytes each.
const MAX_SYMBOLS: usize = 1 << 29;

/// How words are compared.
#[derive(Clone, Debug)]
pub struct Words {
    comparison: Comparison,
    /// Those with the fewest blanks come first.
    masks: Vec<Mask>,
}

/// One way to blank a word.
#[derive(Clone, Debug)]
struct Mask {
    /// The places that are not blank.
    kept: Vec<usize>,
    weight: f64,
}

/// The different words of some strings, and the numbers of each string's words.
struct Index {
    dictionary: Dictionary,
    bags: Vec<Bag>,
}

impl Words {
    pub fn new(comparison: Comparison) -> Result<Self> {
        let k = comparison.length;
        let weights = blank_weights(k, comparison.profile());
        let count: f64 = weights.iter().map(|&(blanks, _)| binomial(k, blanks)).sum();
        if count > MAX_MASKS {
            let reason = format!(
                "is too large for text with k = {k}: it needs {count:.0} ways to blank a run of \
                 characters, and the limit is {MAX_MASKS}"
            );
            return Err(Error::parameter("m", reason));
        }
        let mut masks = Vec::new();
        for (blanks, weight) in weights.into_iter().rev() {
            // What is kept so far, and the first place in it that may still be blanked.
            let mut partial = vec![((0..k).collect::<Vec<usize>>(), 0)];
            for _ in 0..blanks {
                let blank_one = |(kept, first): (Vec<usize>, usize)| {
                    (first..kept.len()).map(move |at| ([&kept[..at], &kept[at + 1..]].concat(), at))
                };
                partial = partial.into_iter().flat_map(blank_one).collect();
            }
            masks.extend(partial.into_iter().map(|(kept, _)| Mask { kept, weight }));
        }
        Ok(Self { comparison, masks })
    }

    /// Whether only equal words count.
    pub fn is_spectrum(&self) -> bool {
        self.comparison.profile() == [1.0]
    }

    pub fn warn_of_short(&self, x: &Symbols, monitor: &dyn Monitor) -> Result<()> {
        let k = self.comparison.length;
        let message = format!(
            "a sample of fewer than {k} characters or words has no features and scores the bias"
        );
        warn(monitor, (WarningKind::NoFeatures, message), x.len(), &|i| x[i].len() < k)
    }

    fn index(&self, strings: &[&[u32]]) -> Result<Index> {
        let k = self.comparison.length;
        let limit = (MAX_MASKED / self.masks.len()).min(MAX_SYMBOLS / k);
        let (mut dictionary, mut bags) = (Dictionary::new(k, 0), Vec::with_capacity(strings.len()));
        for string in strings {
            let mut slots = Vec::with_capacity(string.windows(k).len());
            for word in string.windows(k) {
                slots.push(dictionary.number(word));
                if dictionary.len() > limit {
                    return Err(Error::Limit(format!(
                        "the texts hold more than {limit} different runs of {k} characters, too \
                         many for this kernel: use a smaller k, fewer mismatches or less text"
                    )));
                }
            }
            bags.push(Bag::new(slots));
        }
        Ok(Index { dictionary, bags })
    }

    /// Each `K(x,x)`, given for each mask the number of groups and each word's group.
    fn self_kernels(&self, bags: &[Bag], groups: &[(usize, Vec<u32>)]) -> Vec<f64> {
        let (mut sums, mut first) = (vec![0.0; bags.len()], 0);
        for masks in self.masks.chunk_by(|a, b| a.weight == b.weight) {
            let each = groups[first..][..masks.len()].par_iter();
            let pairs = each.map(|(count, of_word)| equal_pairs(bags, *count, of_word));
            let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
            for (sum, pairs) in sums.iter_mut().zip(pairs.reduce_with(add).unwrap_or_default()) {
                *sum += masks[0].weight * pairs as f64;
            }
            first += masks.len();
        }
        sums
    }
}

/// For each bag, the ordered pairs of its words that are in one group.
fn equal_pairs(bags: &[Bag], groups: usize, of_word: &[u32]) -> Vec<u64> {
    let (mut counts, mut own) = (vec![0_u32; groups], Vec::new());
    let of_bag = |bag: &Bag| {
        own.clear();
        own.extend(bag.left().iter().map(|&word| of_word[word as usize]));
        own.iter().for_each(|&group| counts[group as usize] += 1);
        own.iter().map(|&group| u64::from(std::mem::take(&mut counts[group as usize])).pow(2)).sum()
    };
    bags.iter().map(of_bag).collect()
}

impl Mask {
    /// What it leaves of the words, and each word's number among those.
    fn group(&self, words: &Dictionary) -> (Dictionary, Vec<u32>) {
        if self.kept.len() == words.length() {
            return (words.clone(), (0..words.len() as u32).collect());
        }
        let (mut blanked, mut rest) = (Dictionary::new(self.kept.len(), words.len()), Vec::new());
        let number = |word: &[u32]| {
            rest.clear();
            rest.extend(self.kept.iter().map(|&at| word[at]));
            blanked.number(&rest)
        };
        let of_word = words.iter().map(number).collect();
        (blanked, of_word)
    }
}
