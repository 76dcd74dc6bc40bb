//! All words of one length, numbered in alphabetical order.

use mercer_seq::{GAPS, UNKNOWN, reverse_codes};

use crate::Alphabet;

/// The most words in a table, which then takes 128 MiB.
const MOST_IN_TABLE: usize = 1 << 24;

#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub letters: Vec<u8>,
    pub length: usize,
    /// Whether a word and its reverse complement are the same thing.
    pub both_strands: bool,
    codes: [u8; 256],
}

impl Vocabulary {
    pub fn new(alphabet: &Alphabet, length: usize, both_strands: bool) -> Self {
        Self { letters: alphabet.letters().into(), length, both_strands, codes: alphabet.codes() }
    }

    /// The number of words, if a `usize` holds it.
    pub fn size(&self) -> Option<usize> {
        self.letters.len().checked_pow(self.length as u32)
    }

    /// Whether a table can hold all the words.
    pub fn fits_a_table(&self) -> bool {
        self.size().is_some_and(|words| words <= MOST_IN_TABLE)
    }

    /// A letter's place in the alphabet.
    #[inline]
    pub fn code(&self, letter: u8) -> Option<usize> {
        Some(self.codes[usize::from(letter)]).filter(|&code| code != UNKNOWN).map(usize::from)
    }

    /// Whether a letter is a gap of an alignment.
    pub fn is_gap(&self, letter: u8) -> bool {
        GAPS.contains(&letter) && self.code(letter).is_none()
    }

    pub fn without_gaps(&self, sequence: &[u8]) -> impl Iterator<Item = u8> {
        sequence.iter().copied().filter(|&letter| !self.is_gap(letter))
    }

    /// The stretches of known letters that hold at least one word.
    pub fn runs<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
        text.split(|&letter| self.code(letter).is_none()).filter(|run| run.len() >= self.length)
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
