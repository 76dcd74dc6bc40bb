//! The ways to blank a word, and the words of some strings under each.

use mercer_gram::{Error, Monitor, Result, WarningKind};
use rayon::prelude::*;

use super::dictionary::Dictionary;
use crate::kernel::samples_where;
use crate::string::comparison::Comparison;
use crate::string::counting::{binomial, blank_weights};
use crate::string::routes::table::Bag;
use crate::string::words::Packing;
use crate::text::Symbols;

/// The most ways to blank a word.
const MAX_MASKS: f64 = 2048.0;
/// The most pairs of a different word and a way to blank it, at 4 bytes each.
pub const MAX_MASKED: usize = 1 << 28;
/// The most symbols in the different words, at 4 bytes each.
const MAX_SYMBOLS: usize = 1 << 29;

/// How words are compared.
#[derive(Clone, Debug)]
pub struct Words {
    pub comparison: Comparison,
    /// Those with the fewest blanks come first.
    pub masks: Vec<Mask>,
}

/// One way to blank a word.
#[derive(Clone, Debug)]
pub struct Mask {
    /// The places that are not blank.
    kept: Vec<usize>,
    pub weight: f64,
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
        let (bits, mut masks) = (Packing::new(2, k).expect("k is at most 64"), Vec::new());
        for (blanks, weight) in weights.into_iter().rev() {
            let kept = |mask| (0..k).filter(|&at| bits.code(mask, at) == 0).collect();
            masks.extend(bits.blanks(blanks).into_iter().map(|m| Mask { kept: kept(m), weight }));
        }
        Ok(Self { comparison, masks })
    }

    pub fn warn_of_short(&self, x: &Symbols, monitor: &dyn Monitor) -> Result<()> {
        let k = self.comparison.length;
        let message = format!(
            "a sample of fewer than {k} characters or words has no features and scores the bias"
        );
        let short = samples_where(x.len(), &|i| x[i].len() < k);
        monitor.warn_of(short, WarningKind::NoFeatures, &message)
    }

    /// The different words of some strings, and the numbers of each string's words.
    pub fn index(&self, strings: &[&[u32]]) -> Result<(Dictionary, Vec<Bag>)> {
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
        Ok((dictionary, bags))
    }

    /// Each `K(x,x)`, given for each mask the number of groups and each word's group.
    pub fn self_kernels(&self, bags: &[Bag], groups: &[(usize, Vec<u32>)]) -> Vec<f64> {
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
    /// The different blanked words, and the number of each word's blanked form.
    pub fn group(&self, words: &Dictionary) -> (Dictionary, Vec<u32>) {
        if self.kept.len() == words.length {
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
