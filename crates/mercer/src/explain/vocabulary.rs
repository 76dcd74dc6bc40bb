//! All words of one length, numbered in alphabetical order.

use mercer_kernels::string::Strands;
use mercer_seq::{GAPS, UNKNOWN, reverse_codes};

use super::class_score::ClassScore;
use crate::kernel::{Fitted, NamedKernel};
use crate::{Error, Model, Result};

#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub letters: Vec<u8>,
    pub length: usize,
    /// Whether a word and its reverse complement are the same thing.
    pub both_strands: bool,
    codes: [u8; 256],
}

impl Vocabulary {
    pub fn new(score: &ClassScore<'_>, length: usize) -> Self {
        let (alphabet, terms) = (score.alphabet(), score.fitted.word_terms().unwrap_or_default());
        let both_strands = terms.iter().all(|(_, kernel)| kernel.strands() == Strands::Two);
        Self { letters: alphabet.letters().into(), length, both_strands, codes: alphabet.codes() }
    }

    /// The number of words, if a `usize` holds it.
    pub fn size(&self) -> Option<usize> {
        self.letters.len().checked_pow(self.length as u32)
    }

    /// A letter's place in the alphabet.
    #[inline]
    pub fn code(&self, letter: u8) -> Option<usize> {
        Some(self.codes[usize::from(letter)]).filter(|&code| code != UNKNOWN).map(usize::from)
    }

    /// The letters of a sequence, less the gaps of an alignment.
    pub fn without_gaps(&self, sequence: &[u8]) -> impl Iterator<Item = u8> {
        let is_gap = |letter: u8| GAPS.contains(&letter) && self.code(letter).is_none();
        sequence.iter().copied().filter(move |&letter| !is_gap(letter))
    }

    pub fn spell(&self, mut word: usize) -> Vec<u8> {
        let mut spelt = vec![0; self.length];
        for letter in spelt.iter_mut().rev() {
            *letter = self.letters[word % self.letters.len()];
            word /= self.letters.len();
        }
        spelt
    }

    /// A word in the alphabet's own letters, and on the strand that comes first in alphabetical
    /// order. `None` if it holds another letter.
    pub fn canonical(&self, word: &[u8]) -> Option<Vec<u8>> {
        let codes = || word.iter().map(|&letter| self.codes[usize::from(letter)]);
        let spell = |code: u8| self.letters.get(usize::from(code)).copied();
        let forward: Vec<u8> = codes().map(spell).collect::<Option<_>>()?;
        let reverse = || reverse_codes(codes()).filter_map(spell).collect();
        Some(if self.both_strands { forward.min(reverse()) } else { forward })
    }

    /// Whether the word of this number is in its [`canonical`](Self::canonical) form.
    pub fn is_canonical(&self, word: usize) -> bool {
        let other = |other, at: usize| other << 2 | (word >> (2 * at) & 3 ^ 3);
        !self.both_strands || word <= (0..self.length).fold(0, other)
    }

    /// Each word's score less the bias, if every term of the kernel gives that in one transform.
    pub fn quick_table(&self, score: &ClassScore<'_>) -> Result<Option<Vec<f64>>> {
        let (terms, mut total) = (score.word_terms(), None::<Vec<f64>>);
        if terms.iter().any(|(kernel, _)| kernel.word_length() != self.length) {
            return Ok(None);
        }
        for (kernel, coefficients) in terms {
            let Some(table) = kernel.word_scores(&score.support, &coefficients)? else {
                return Ok(None);
            };
            match &mut total {
                Some(total) => total.iter_mut().zip(table).for_each(|(sum, x)| *sum += x),
                None => total = Some(table),
            }
        }
        Ok(total)
    }

    /// The `top` canonical words whose entries are highest and not zero, from the highest down.
    pub fn strongest(&self, table: &[f64], top: usize) -> Vec<usize> {
        let rank = |words: &mut Vec<usize>| {
            words.sort_unstable_by(|&a, &b| table[b].total_cmp(&table[a]).then(a.cmp(&b)));
            words.truncate(top);
        };
        let (mut words, mut least) = (Vec::new(), f64::NEG_INFINITY);
        for (word, &weight) in table.iter().enumerate() {
            if weight > least && weight != 0.0 && self.is_canonical(word) {
                words.push(word);
                if words.len() / 2 > top {
                    rank(&mut words);
                    least = words.last().map_or(f64::INFINITY, |&last| table[last]);
                }
            }
        }
        rank(&mut words);
        words
    }
}

/// The length of a model's longest words, if its kernel compares words wherever they lie.
pub(super) fn word_length(model: &Model) -> Result<usize> {
    let are_free = model.kernel().kernels().all(NamedKernel::has_free_words);
    let terms = model.on_sequences().ok().and_then(Fitted::word_terms).filter(|_| are_free);
    terms.iter().flatten().map(|(_, kernel)| kernel.word_length()).max().ok_or_else(|| {
        Error::usage(format!(
            "kernel {} has no words to weigh; that takes `gkm`, `spectrum`, `mismatch` or \
             `window`, on sequences",
            model.kernel()
        ))
    })
}
